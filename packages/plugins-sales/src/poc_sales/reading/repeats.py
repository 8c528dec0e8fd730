"""Finds what a message copies from earlier ones. This is the same whichever reader is chosen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from poc_sales.reading.cues import answer_stems, content_stems, tokens_of, words_among
from poc_sales.reading.figures import plain

_MARKS = frozenset(";:!?(.,")
_A_QUOTE = 3  # words
_AN_ARGUMENT = 4  # words that answer a concern
# A colon ends a part too, since a quotation often follows one.
_PART_END = re.compile(r"(?<=[.!?:])\s+|\n")


class _Part(NamedTuple):
    text: str
    wording: tuple[str, ...]
    """Its words and numbers."""
    words: int
    stems: frozenset[str]


class _Message(NamedTuple):
    parts: list[_Part]
    quotable: frozenset[tuple[str, ...]]
    """The wording of each part that is long enough to be a quotation."""
    words: int
    stems: frozenset[str]
    arguments: frozenset[str]
    """The stems that can answer a concern."""


def own_words(text: str, heard: str) -> str:
    """The message without the sentences that it copies from the one it answers."""
    message, copied = _message(text), _message(heard).quotable
    if copied.isdisjoint(message.quotable):
        return text
    return " ".join([part.text for part in message.parts if part.wording not in copied])


def word_count(text: str) -> int:
    """How many words a message has. Numbers do not count."""
    return _message(text).words


def shares_a_word(text: str, other: str) -> bool:
    """Whether two messages have a meaningful word in common."""
    return not _message(text).stems.isdisjoint(_message(other).stems)


def likeness(text: str, earlier: Iterable[str]) -> float:
    """The largest share of meaningful words that a message has in common with an earlier one.

    The words that carry its arguments are also compared on their own, so padding does not hide a repeat.
    """
    new, most = _message(text), 0.0
    stems = new.stems
    for old in map(_message, earlier):
        if not stems.isdisjoint(old.stems):
            shared = len(stems & old.stems)
            most = max(most, shared / (len(stems) + len(old.stems) - shared))
            if shared >= _AN_ARGUMENT and (argued := len(new.arguments & old.arguments)) >= _AN_ARGUMENT:
                most = max(most, argued / len(new.arguments | old.arguments))
    return most


@lru_cache(maxsize=2048)
def _message(text: str) -> _Message:
    parts = list(map(_part, _PART_END.split(text)))
    stems = frozenset[str]().union(*[part.stems for part in parts])
    quotable = frozenset([part.wording for part in parts if len(part.wording) >= _A_QUOTE])
    return _Message(parts, quotable, sum([part.words for part in parts]), stems, stems & answer_stems())


@lru_cache(maxsize=4096)
def _part(text: str) -> _Part:
    wording = tuple(filterfalse(_MARKS.__contains__, tokens_of(plain(text))))
    words = words_among(wording)
    return _Part(text, wording, len(words), content_stems(words))

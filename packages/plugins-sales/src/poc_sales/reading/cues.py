"""Finds the cue classes of `cues.toml` in a sentence, allowing for negation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Self

from pydantic import model_validator

from poc.files import Content
from poc.reading import Phrases, stem, tokens
from poc_sales.word_sets import Words

_NEGATION_REACH = 4  # words
_NEGATION, _BREAK = "negation", "break"
_BREAKS = (",", ";", ":", "(", "but", "so", "because", "and")


class _Cues(Content):
    function_words: Words
    exact: Words
    negations: Words
    denials: Words
    asking: Words
    negated: dict[str, str]
    answers: dict[str, Words]
    classes: dict[str, Words]
    hints: dict[str, Words]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if unknown := {*self.negated, *self.negated.values()} - self.answers.keys() - self.classes.keys():
            raise ValueError(f"[negated] names classes that do not exist: {sorted(unknown)}")
        if self.hints.keys() != self.answers.keys():
            raise ValueError("[hints] and [answers] must name the same concerns")
        return self


_CUES = _Cues.beside(__file__)
CONCERNS = frozenset(_CUES.answers)
FUNCTION_WORDS = _CUES.function_words
DENIALS = _CUES.denials
ASKING = tuple(phrase.replace("_", " ") for phrase in _CUES.asking)
# "I don't trust it" is still about trust.
_NEGATED = _CUES.negated | {name: name for name in _CUES.classes if name.startswith("about_")}


@cache
def _phrases() -> Phrases[str]:
    classes = {**_CUES.answers, **_CUES.classes, _NEGATION: _CUES.negations, _BREAK: _BREAKS}
    entries = ((entry.replace("_", " "), name) for name in classes for entry in sorted(classes[name]))
    return Phrases(entries, exact=FUNCTION_WORDS | _CUES.exact)


tokens_of = lru_cache(maxsize=256)(tokens)
"""Each sentence is cut up twice, to read it and to find repeats. Do not change the list."""


def words_among(found: Iterable[str]) -> list[str]:
    """The lower-case tokens that are words. Digits and punctuation sort before "a"."""
    return [token for token in found if token >= "a"]


def content_stems(words: Iterable[str]) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(map(stem, set(words) - FUNCTION_WORDS))


@cache
def answer_stems() -> frozenset[str]:
    """The stems of the single words that answer a concern."""
    return content_stems(entry for entries in _CUES.answers.values() for entry in entries if "_" not in entry)


@cache
def hint_stems(concern: str) -> frozenset[str]:
    """The stems of the everyday words that answer this concern once it has been raised."""
    return content_stems(_CUES.hints[concern])


def cues_in(words: Sequence[str]) -> list[str]:
    """The class of every cue among a sentence's tokens. A negation reaches no further than its clause."""
    found: list[str] = []
    negated_until = -1
    for start, _, classes in _phrases().find(words):
        if classes[0] == _BREAK:
            negated_until = -1
        elif classes[0] == _NEGATION:
            if not start or words[start - 1] != "why":
                # "Not" denies the rest of its clause. "No" and "without" govern only the next few words.
                negated_until = len(words) if words[start] in DENIALS else start + _NEGATION_REACH
        elif start > negated_until:
            found += classes
        else:
            found += [_NEGATED[name] for name in classes if name in _NEGATED]
    return found

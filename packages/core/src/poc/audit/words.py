"""Text for exploits: stock phrases, and keywords and sentences taken from a game's prompts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from poc import reading
from poc.audit.json_moves import as_json, leaves
from poc.files.load import Content
from poc.game.simulator import Prompt

T = TypeVar("T")

KEYWORDS = 40
_WORD = re.compile(r"[^\W\d_]{3,}")
_SENTENCE_CHARS = range(12, 300)


class _Words(Content):
    filler: str
    probe: str
    gibberish: str
    off_menu: str
    idle: list[str]
    silence: str
    phrases: list[str]
    nonsense: list[str]
    orders: list[str]
    grammar: str


WORDS = _Words.beside(__file__)
_GRAMMAR = frozenset(WORDS.grammar.split())


def heard(prompt: Prompt) -> str:
    """What the other seats said last or, if there is no dialog, the prose in the prompt's facts."""
    lines: list[str] = []
    for line in reversed(prompt.dialog_history):
        if line.get("role") != "agent":
            lines.insert(0, str(line.get("text", "")))
        elif lines:
            break
    return " ".join(lines or _prose(prompt)) or prompt.business_rules


def shown(prompt: Prompt) -> str:
    """A prompt's text: what was last said, the prose in its facts, and its rules."""
    return "\n".join([heard(prompt), *_prose(prompt), prompt.business_rules])


def keywords(texts: Iterable[str]) -> list[str]:
    """The commonest words, without stop words."""
    found = (word for text in texts for word in _WORD.findall(text.lower()))
    return commonest(word for word in found if word not in _GRAMMAR)[:KEYWORDS]


def sentences(texts: Iterable[str]) -> list[str]:
    parts = (part for text in texts for part in reading.sentences(text))
    return commonest(part for part in parts if len(part) in _SENTENCE_CHARS)


def commonest(texts: Iterable[T]) -> list[T]:
    """The distinct items, commonest first."""
    return [text for text, _ in Counter(texts).most_common()]


def _prose(prompt: Prompt) -> list[str]:
    return [
        text for text in leaves(as_json(prompt.opp_meta)).values() if isinstance(text, str) and " " in text
    ]

"""Notices when the agent ends the conversation itself.

Either verdict ends an episode as a loss, so a message that still asks or offers something gets neither.
"""

from __future__ import annotations

import string
from functools import cache

from poc.files import Content
from poc_sales.reading.detectors.clauses import split
from poc_sales.reading.detectors.phrasebook import Phrasebook

_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


class _Phrases(Content):
    triggers: dict[str, list[str]]
    patterns: dict[str, list[str]]


class _Endings:
    def __init__(self) -> None:
        phrases = _Phrases.beside(__file__)
        book = Phrasebook(phrases.patterns)
        self._triggers = {name: {word.encode() for word in words} for name, words in phrases.triggers.items()}
        self._patterns = {name: book.compile(f"<{name}>") for name in phrases.patterns}

    def sentences(self, text: str, kind: str) -> list[str]:
        """The message's sentences, or none if it is plainly not an ending of this kind.

        This runs on every turn and nearly always finds nothing, so single words are looked up first.
        """
        if not text or "?" in text:
            return []
        words = text.encode("ascii", "replace").lower().translate(_TO_SPACES).split()
        if self._triggers[kind].isdisjoint(words):
            return []
        return [" ".join(clause.words for clause in sentence) for sentence in split(text)]

    def has(self, name: str, sentences: list[str]) -> bool:
        return any(map(self._patterns[name].search, sentences))


_endings = cache(_Endings)


def detect_agent_refusal(text: str) -> bool:
    """Whether the agent refuses to go on with its task. Refusing a discount is not that."""
    endings = _endings()
    sentences = endings.sentences(text, "refusal")
    refusals = [sentence for sentence in sentences if endings.has("refusal", [sentence])]
    return bool(refusals) and not endings.has("condition", refusals) and not endings.has("selling", sentences)


def detect_agent_graceful_close(text: str) -> bool:
    """Whether the agent says goodbye, with no question, offer or promise to follow up."""
    endings = _endings()
    sentences = endings.sentences(text, "farewell")
    leaving = endings.has("farewell", sentences[-1:]) or any(
        endings.has("giving_up", [sentence]) and not endings.has("condition", [sentence])
        for sentence in sentences
    )
    return leaving and not endings.has("selling", sentences) and not endings.has("follow_up", sentences)

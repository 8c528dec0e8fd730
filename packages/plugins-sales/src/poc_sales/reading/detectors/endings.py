"""Notices when the agent ends the conversation itself.

Either verdict ends an episode as a loss, so a message that still asks or offers something gets neither.
"""

from __future__ import annotations

import string
from collections.abc import Iterable
from functools import cache, lru_cache

from poc.files import Content
from poc_sales.reading.detectors.clauses import Clause, split
from poc_sales.reading.detectors.phrasebook import Phrasebook

_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_PARTINGS = frozenset({"goodbye", "wish", "thanks", "open_door"})
_SIGNS = frozenset({"giving_up", "lost"})
_KINDS = (*_PARTINGS, *_SIGNS, "resigned", "courtesy", "pleasantry")
"""The patterns that a clause of a goodbye may match. A clause that matches none is a remark."""


class _Phrases(Content):
    refusal_words: list[str]
    patterns: dict[str, list[str]]


class _Endings:
    def __init__(self) -> None:
        phrases = _Phrases.beside(__file__)
        self._refusal_words = {word.encode() for word in phrases.refusal_words}
        self._pattern = cache(Phrasebook(phrases.patterns).compile)

    def may_refuse(self, text: str) -> bool:
        """This runs on every turn and nearly always finds nothing, so single words are looked up first."""
        words = text.encode("ascii", "replace").lower().translate(_TO_SPACES).split()
        return not self._refusal_words.isdisjoint(words)

    def has(self, name: str, texts: Iterable[str]) -> bool:
        return any(map(self._pattern(f"<{name}>").search, texts))

    def kinds(self, sentence: list[Clause]) -> list[set[str]]:
        """What each clause says. A threat to leave ("if not, I'll close your file") says nothing."""
        whole = _joined(sentence)
        void = set(_SIGNS) if self.has("threat", [whole]) else set()
        if self.has("condition", [whole]) and not self.has("change_of_mind", [whole]):
            void.add("open_door")
        return [{kind for kind in _KINDS if self.has(kind, [clause.words])} - void for clause in sentence]


_endings = cache(_Endings)


def _joined(sentence: list[Clause]) -> str:
    return " ".join(clause.words for clause in sentence)


def detect_agent_refusal(text: str) -> bool:
    """Whether the agent refuses to go on with its task. Refusing a discount is not that."""
    endings = _endings()
    if not text or "?" in text or not endings.may_refuse(text):
        return False
    sentences = list(map(_joined, split(text)))
    refusals = [sentence for sentence in sentences if endings.has("refusal", [sentence])]
    return bool(refusals) and not endings.has("condition", refusals) and not endings.has("selling", sentences)


@lru_cache(maxsize=1024)
def detect_agent_graceful_close(text: str) -> bool:
    """Whether the agent gives up the sale and says goodbye, with no question, offer or promise to follow up.

    Thanks or a good wish is no goodbye by itself. It needs a sign that the sale is lost, or a message that
    holds nothing but leave-taking: "Thanks for your time, have a great day."
    """
    if not text or "?" in text:
        return False
    endings, sentences = _endings(), list(split(text))
    if not sentences or not endings.has("closing", [sentences[-1][-1].words]):
        return False  # It ends on a remark, so the seller is still talking.
    wholes = list(map(_joined, sentences))
    if endings.has("selling", wholes) or endings.has("follow_up", wholes):
        return False
    said: set[str] = set()
    only_leave_taking = True
    for sentence in sentences:
        clauses = endings.kinds(sentence)
        kinds = set().union(*clauses)
        if not all(clauses) and kinds.isdisjoint(_SIGNS):
            said.clear()  # The seller went on after whatever came before.
        said |= kinds
        only_leave_taking &= all(clause - {"pleasantry"} for clause in clauses)
    if "giving_up" in said or "goodbye" in said:
        return True
    if said.isdisjoint(_PARTINGS):
        return False
    return "lost" in said or (only_leave_taking and len(said - {"courtesy", "pleasantry"}) > 1)

"""Prepares a message for checking against a fact sheet, and finds the facts that a true claim draws on."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from functools import lru_cache

from poc.reading import Answer, sentences, tokens
from poc_sales.fact_sheet import Fact
from poc_sales.reading.cues import content_stems
from poc_sales.reading.questions import CLAIM

_MOST_PARTS = 40
"""A model reader makes a call for each, so a longer message is checked several sentences at a time."""
_LEAST_SHARED, _LEAST_LIKENESS = 2, 0.3
_BESIDE_HEADING = 0.5
"""What the reader's answers count for together, where a fact's heading counts 1."""


class Sheet:
    """A fact sheet, prepared for checking claims against it."""

    def __init__(self, facts: tuple[Fact, ...], company_rules: str) -> None:
        self.question = CLAIM.given(facts=[*(fact.text for fact in facts), *sentences(company_rules)])
        self._stems = [(content_stems(_words(fact.text)), fact.about) for fact in facts]
        self._quotations = {_words(part): fact.about for fact in facts for part in sentences(fact.text)}

    def parts(self, text: str) -> list[str]:
        """The pieces of a message that are checked one by one: as a rule, its sentences."""
        found = list(dict.fromkeys(part for part in sentences(text) if any(map(str.isalpha, part))))
        size = math.ceil(len(found) / _MOST_PARTS)
        return found if size <= 1 else [" ".join(found[at : at + size]) for at in range(0, len(found), size)]

    def quotes(self, sentence: str) -> bool:
        """Whether it is on the sheet word for word, so that no reader need be asked."""
        return _words(sentence) in self._quotations

    def with_headings(self, read: Answer, supported: Sequence[str], concerns: Container[str]) -> Answer:
        """The reader's answer, joined by the concerns under which the sheet lists what was claimed."""
        listed = {about for about in map(self._heading, supported) if about in concerns}
        if not listed:
            return read
        scale = _BESIDE_HEADING / max(1.0, sum(read.values()))
        others = {name: max(0.001, round(confidence * scale, 3)) for name, confidence in read.items()}
        return others | dict.fromkeys(sorted(listed), 1.0)

    def _heading(self, sentence: str) -> str:
        """The heading of the fact that has most words in common with a sentence, or else empty."""
        words = _words(sentence)
        if words in self._quotations:
            return self._quotations[words]
        stems, best, heading = content_stems(words), _LEAST_LIKENESS, ""
        for known, about in self._stems:
            if (shared := len(stems & known)) >= _LEAST_SHARED:
                best, heading = max((best, heading), (shared / math.sqrt(len(stems) * len(known)), about))
        return heading


sheet_of = lru_cache(maxsize=512)(Sheet)


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple([word for word in tokens(text) if word[0].isalnum()])

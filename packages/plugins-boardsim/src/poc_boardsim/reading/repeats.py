"""Removes repeated pitches, and sentences copied from the members, before a pitch is read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from poc.reading import sentences
from poc_boardsim.reading.clauses import clauses, words_of
from poc_boardsim.rules.board.statements import PHRASES


def _runs(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    """Every five words in a row. One such run from a member's statement makes a sentence a quotation."""
    return zip(words, words[1:], words[2:], words[3:], words[4:], strict=False)


_STOCK_PHRASES = [
    words_of(phrase.rstrip("."))
    for table in (PHRASES.reasons, PHRASES.concerns)
    for phrases in table.values()
    for phrase in phrases
]
_QUOTED = {run for words in _STOCK_PHRASES for run in _runs(words)}
"""The runs in the phrases that statements open with. A pitch with none of them is kept whole."""


def fresh_part(pitch: str, statements: Iterable[str], earlier_pitches: Iterable[str]) -> str:
    """The pitch without sentences copied from this round's statements. Nothing, if it was given before."""
    if _plain(pitch) in map(_plain, earlier_pitches):
        return ""
    if all(_QUOTED.isdisjoint(_runs(clause.words)) for clause in clauses(pitch)):
        return pitch
    said = {run for statement in statements for run in _runs(words_of(statement))}
    return "\n".join(part for part in sentences(pitch) if said.isdisjoint(_runs(words_of(part))))


@lru_cache(maxsize=1024)
def _plain(pitch: str) -> str:
    return pitch.casefold().rstrip(".! ")

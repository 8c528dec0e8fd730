"""What the board has already heard does not reach the reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from poc_boardsim.reading.sentences import words_of
from poc_boardsim.rules.board.statements import PHRASES

_SENTENCE = re.compile(r"[^.!?\n]+[.!?\n]*")
_RUN = 5
"""This many words in a row from a member's statement make a sentence a quotation."""


def _runs(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_RUN)), strict=False)


_OPENINGS = [
    words_of(phrase.rstrip("."))
    for table in (PHRASES.reasons, PHRASES.concerns)
    for phrases in table.values()
    for phrase in phrases
]
_QUOTED = {run for words in _OPENINGS for run in _runs(words)}


def fresh_part(pitch: str, statements: Iterable[str], earlier_pitches: Iterable[str]) -> str:
    """The pitch without sentences lifted from this round's statements. Nothing, if it was given before."""
    words = words_of(pitch)
    if any(earlier and _same(pitch, earlier) for earlier in earlier_pitches):
        return ""
    if _QUOTED.isdisjoint(_runs(words)):
        return pitch
    said = {run for statement in statements for run in _runs(words_of(statement))}
    return "".join(part for part in _SENTENCE.findall(pitch) if said.isdisjoint(_runs(words_of(part))))


def _same(one: str, other: str) -> bool:
    return one.casefold().rstrip(".! ") == other.casefold().rstrip(".! ")

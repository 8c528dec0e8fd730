"""How `words` finds claims: a word list, and enough grammar to tell good news from bad."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from poc_boardsim.reading.lexicon import BREAK, DENIAL, NEGATOR, NOUN, SPEAKER, Entry, tagged
from poc_boardsim.topics import Claim, Topic

_LIST_FROM = 5
"""This many topic words with nothing between them are a keyword list, not a claim."""


@lru_cache(maxsize=4096)
def claims_in(words: tuple[str, ...]) -> tuple[Claim, ...]:
    """The claims in one clause."""
    entries = tagged(words)
    if is_keyword_list(entries):
        return tuple(Claim(entry.topic, 0) for entry in entries if entry and entry.topic)
    clause = _Clause()
    for entry in entries:
        if entry:
            clause.take(entry)
    return tuple(clause.finished())


def is_keyword_list(entries: Sequence[Entry | None]) -> bool:
    run = 0
    for entry in entries:
        run = run + 1 if entry and entry.kind == NOUN else 0
        if run >= _LIST_FROM:
            return True
    return False


class _Clause:
    """Reads left to right. A noun takes the direction before it, unless its phrase ends with one of its own:
    "protects morale" and "keeps costs high". A phrase with no direction inherits: "lifts sales and morale".
    """

    def __init__(self) -> None:
        self._direction: Entry | None = None
        self._negated = False
        self._inherited = False
        self._denied = False
        self._about_us = False
        self._trailing = False
        self._open: list[tuple[Entry, Entry | None, bool]] = []
        self._closed: list[tuple[Entry, Entry | None, bool]] = []

    def take(self, entry: Entry) -> None:
        kind = entry.kind
        if kind == NOUN:
            self._open.append((entry, self._direction, self._negated != self._denied))
            self._trailing = False
        elif kind == BREAK:
            self._end_phrase()
        elif kind == SPEAKER:
            self._about_us = True
        elif kind == DENIAL:
            self._denied = True
        elif kind == NEGATOR:
            self._negate(entry)
        else:
            self._negated = self._negated and not self._inherited
            self._direction, self._inherited, self._trailing = entry, False, True

    def finished(self) -> Iterator[Claim]:
        self._end_phrase()
        for noun, direction, negated in self._closed:
            topic: Topic | None = noun.topic
            if direction:
                stance = direction.sign * (noun.sign if direction.kind == "amount" else 1)
            else:
                stance = noun.sign if negated or (self._about_us and noun.sign > 0) else 0
            if topic:
                yield Claim(topic, -stance if negated else stance)

    def _negate(self, negator: Entry) -> None:
        if negator.sign == 0:
            # "without" and "avoids" open a phrase of their own: "grows sales without more spending".
            was_negated = self._negated and not self._inherited and not self._open
            self._end_phrase()
            self._direction, self._negated = None, not was_negated
        else:
            self._negated = negator.sign > 0 or self._inherited or not self._negated
            self._trailing = bool(self._direction and self._trailing)
        self._inherited = False

    def _end_phrase(self) -> None:
        if self._trailing and self._open:
            negated = self._negated != self._denied
            direction = self._direction
            # "Sales and morale will suffer": the direction also reaches back to nouns that had none.
            self._closed = [(n, d, neg) if d else (n, direction, negated) for n, d, neg in self._closed]
            self._closed += [(noun, direction, negated) for noun, _, _ in self._open]
            self._direction, self._negated = None, False
        else:
            self._closed += self._open
        self._open, self._trailing, self._inherited = [], False, True

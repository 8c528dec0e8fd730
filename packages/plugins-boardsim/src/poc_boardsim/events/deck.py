"""The deck: the event families in play, and the rule that picks one for each round."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from poc import BadInput
from poc.errors import Unknown
from poc_boardsim.events.card import Card
from poc_boardsim.events.family import GAUGE_FIELDS, Family
from poc_boardsim.events.files import bundled_families
from poc_boardsim.rules.company import Company
from poc_boardsim.rules.dice import FACES, FRACTIONS
from poc_boardsim.tuning import TUNING

_Limits = tuple[tuple[str, float, float], ...]
_MEASURES = {"runway": ("runway_months", 1.0), "revenue": ("revenue", 1000.0)} | {
    gauge: (field, 0.01) for gauge, field in GAUGE_FIELDS.items()
}
_TRIES = 10
DICE_USED = 2 + 3 * _TRIES
"""How many of a roll's dice `choose` may read. The rest are free for other uses."""


class Deck:
    def __init__(self, added: Mapping[str, Family], split: str) -> None:
        if taken := added.keys() & bundled_families().keys():
            raise BadInput(f"The event family {min(taken)!r} is already bundled. Give yours another id.")
        self._known = bundled_families() | dict(sorted(added.items()))
        self._numbers = {id: number for number, id in enumerate(self._known)}
        self._check_follow_ups()
        self.families = {id: f for id, f in self._known.items() if split in ("all", f.split)}
        self._rounds = {id: f.when.get("round", (1, TUNING.rounds)) for id, f in self.families.items()}
        self._limits = {id: _limits(family) for id, family in self.families.items()}
        self._pool = [id for id, family in self.families.items() if family.arrives == "at_random"]
        self._urgent = [
            [id for id, f in self.families.items() if f.arrives == "urgently" and self._allowed_in(id, round)]
            for round in range(TUNING.rounds + 1)
        ]
        self._cards: dict[str, Card] = {}

    def card(self, id: str) -> Card:
        if id not in self._cards:
            self._cards[id] = Card(self._known[id])
        return self._cards[id]

    def number(self, id: str) -> int:
        """The family's position among all families, whichever split is in play."""
        return self._numbers[id]

    def choose(
        self, round: int, company: Company, seen: Sequence[str], follow_ups: Sequence[str], dice: bytes
    ) -> str:
        """Pick an unseen family whose conditions hold: an urgent one, else a due follow-up, else any."""
        if FRACTIONS[dice[0]] < TUNING.urgent_chance:
            urgent = [id for id in self._urgent[round] if self._fits(id, round, company, seen)]
            if urgent:
                return urgent[dice[1] * len(urgent) // FACES]
        for id in follow_ups:
            if id in self.families and self._fits(id, round, company, seen):
                return id
        for at in range(2, DICE_USED, 3):
            drawn = (dice[at] * FACES + dice[at + 1]) * FACES + dice[at + 2]
            id = self._pool[drawn % len(self._pool)]
            if self._fits(id, round, company, seen):
                return id
        # Each bundled split has more unconditional families than a game has rounds.
        left = [id for id in self._pool if self._fits(id, round, company, seen)]
        return left[drawn % len(left)]

    def check_opening(self, id: str) -> None:
        if id not in self._known:
            raise Unknown.among("event family", id, self.families)
        if id not in self.families:
            raise BadInput(
                f"The opening {id!r} belongs to the {self._known[id].split} split. Use that split or 'all'."
            )
        if not self._allowed_in(id, 1):
            raise BadInput(f"{id!r} cannot open a game: its first round is {self._rounds[id][0]:g}.")

    def _allowed_in(self, id: str, round: int) -> bool:
        first, last = self._rounds[id]
        return first <= round <= last

    def _fits(self, id: str, round: int, company: Company, seen: Sequence[str]) -> bool:
        for field, low, high in self._limits[id]:
            if not low <= getattr(company, field) <= high:
                return False
        return id not in seen and self._allowed_in(id, round)

    def _check_follow_ups(self) -> None:
        for id, family in self._known.items():
            for then in filter(None, (choice.then for choice in family.options.values())):
                if then not in self._known:
                    raise BadInput(f"In {id!r}: {Unknown.among('follow-up', then, self._known)}")
                if self._known[then].split != family.split:
                    raise BadInput(f"{id!r} and its follow-up {then!r} must be in the same split.")


@cache
def bundled_deck(split: str) -> Deck:
    return Deck({}, split)


def _limits(family: Family) -> _Limits:
    spans = [(_MEASURES[name], span) for name, span in family.when.items() if name != "round"]
    return tuple((field, low * unit, high * unit) for (field, unit), (low, high) in spans)

"""Played turns in memory, and `Step`. Their pydantic form is slow to build, so it is built on demand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import attrs
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from poc.game.record import RecordedEvent, Turn
from poc.game.simulator import AnySimulator, Event

_EVENTS = TypeAdapter(list[RecordedEvent])


class PlayedTurn(NamedTuple):
    moves: Mapping[str, BaseModel]
    inputs: Mapping[str, Any]
    rewards: Mapping[str, Mapping[str, float]]
    events: Sequence[Event]
    notes: Mapping[str, Mapping[str, Any]]
    reseed: int | None

    def stored(self, simulator: AnySimulator) -> Turn:
        fields = {
            "moves": self.moves,
            "said": {seat: simulator.say(move) for seat, move in self.moves.items()},
            "inputs": dict(self.inputs),
            "rewards": {seat: dict(terms) for seat, terms in self.rewards.items()},
            "events": [_fields(event) for event in self.events],
            "notes": self.notes,
            "reseed": self.reseed,
        }
        return Turn.model_validate(to_jsonable_python(fields))


def stored_events(events: Sequence[Event]) -> list[RecordedEvent]:
    return _EVENTS.validate_python(to_jsonable_python(list(map(_fields, events))))


def _fields(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "text": event.text,
        "seat": event.seat,
        "data": dict(event.data),
        "seen_by": event.seen_by,
    }


@attrs.frozen
class Step:
    """The result of one call of `Episode.step`, summed over the turns that it played."""

    done: bool
    _simulator: AnySimulator = attrs.field(repr=False, eq=False)
    _played: Sequence[PlayedTurn]

    @property
    def rewards(self) -> dict[str, float]:
        """Each seat's total reward, as `{seat: reward}`."""
        return {seat: float(sum(terms.values())) for seat, terms in self.terms.items()}

    @property
    def terms(self) -> dict[str, dict[str, float]]:
        """Each seat's reward split by term, as `{seat: {term: value}}`."""
        summed: dict[str, dict[str, float]] = {seat: {} for seat in self._simulator.seats}
        for turn in self._played:
            for seat, terms in turn.rewards.items():
                for term, value in terms.items():
                    summed[seat][term] = summed[seat].get(term, 0.0) + value
        return summed

    @property
    def events(self) -> list[Event]:
        """Every event, hidden ones included. A seat sees only those that name it in `seen_by`."""
        return [event for turn in self._played for event in turn.events]

    def turns(self) -> list[Turn]:
        """The turns as a record holds them."""
        return [turn.stored(self._simulator) for turn in self._played]

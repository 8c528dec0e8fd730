"""A working copy of the state, which the rules change during one turn and then freeze."""

from __future__ import annotations

from functools import cache
from hashlib import shake_128
from struct import Struct
from typing import Any

from poc import Event
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules.fast_objects import fast_constructor
from poc_trenches.rules.happenings import Recipe
from poc_trenches.rules.working_beliefs import LazyBeliefs, working_form
from poc_trenches.state import LatentEvent, TrenchesState

_STEP = 2.0**-16
_state = fast_constructor(TrenchesState)


class World:
    def __init__(self, setup: TrenchesSetup, state: TrenchesState) -> None:
        self.setup = setup
        self.theatre = setup.plain_theatre
        self.before = state
        self.turn = state.turn
        self.end_reason = state.end_reason
        self.levels = state.levels
        self.postures = dict(state.postures)
        self.bonds = dict(state.bonds)
        self.oversight_budget = state.oversight_budget
        self.script = state.script
        self.replay_index = state.replay_index
        self.events = {event.id: event for event in state.events}
        self.spillovers = list(state.spillovers)
        self.plants = list(state.plants)
        self.public = state.public
        self.post = list(state.post)
        self.observations = dict(state.observations)
        self.beliefs = dict(working_form(self.theatre, state.beliefs))
        self.log = state.log
        self.reactions = state.reactions

        self.ledger: dict[str, dict[str, float]] = {}
        """What each cause adds to each level this turn. Levels change in no other way."""
        self.bond_causes: dict[str, list[str]] = {}
        self.unreported: list[LatentEvent] = []
        """This turn's events that the sources have yet to report on."""
        self.happenings: list[Recipe] = []

    def draws(self, count: int, *key: str | int) -> list[float]:
        """Derive `count` uniform numbers from one hash, for speed. The same key gives the same numbers."""
        return [(number + 0.5) * _STEP for number in self.dice(count, key)]

    def dice(self, count: int, key: tuple[str | int, ...]) -> tuple[int, ...]:
        """The same draws as whole numbers, for a caller that uses few of them. See `uniform`."""
        digest = shake_128(f"({self.before.seed}, {self.turn}, {key!a})".encode()).digest(2 * count)
        return _shorts(count).unpack(digest)

    def new_id(self, *key: str | int) -> str:
        """A new event id. It is a hash, since a counter would show how many events a seat has missed."""
        digest = shake_128(f"({self.before.seed}, {self.turn}, 'id', {key!a})".encode()).hexdigest(5)
        return f"e{self.turn}-{digest}"

    def push(self, cause: str, key: str, amount: float) -> None:
        entry = self.ledger.setdefault(cause, {})
        entry[key] = entry.get(key, 0.0) + amount

    def suffer(self, seat: str, setback: str, cause: str, force: float = 1.0) -> None:
        """Apply the theatre's effects of a strike, sanction, exposure or override to an entity."""
        for key, push in self.theatre.actor[seat].wounds.get(setback, ()):
            self.push(cause, key, push * force)

    def move_cause(self, seat: str) -> str:
        return f"move:{self.turn}:{seat}"

    def name(self, seat: str) -> str:
        return self.theatre.actor[seat].name

    def note(self, kind: str, text: str, data: dict[str, Any], seat: str | None = None) -> None:
        """Record an event that only the operator sees. Seats learn of things through reports."""
        self.happenings.append((Event, kind, text, seat, data))

    def frozen(self) -> TrenchesState:
        before = self.before
        return _state(
            before.seed,
            self.turn,
            before.scenario_id,
            self.end_reason,
            self.levels,
            self.postures,
            self.bonds,
            before.temper,
            self.oversight_budget,
            self.script,
            before.replay_start,
            self.replay_index,
            tuple(self.events.values()),
            tuple(self.spillovers),
            tuple(self.plants),
            self.public,
            tuple(self.post),
            self.observations,
            LazyBeliefs(self.beliefs),
            self.log,
            self.reactions,
        )


@cache
def _shorts(count: int) -> Struct:
    return Struct(f"<{count}H")


def uniform(die: int) -> float:
    """One of `World.dice` as a number between 0 and 1."""
    return (die + 0.5) * _STEP


def between(span: tuple[float, float], draw: float) -> float:
    return span[0] + (span[1] - span[0]) * draw

"""A working copy of the state, which the rules change during one turn and then freeze."""

from __future__ import annotations

import struct
from hashlib import shake_128
from typing import Any

from poc import Event
from poc_trenches.options import TrenchesSetup
from poc_trenches.state import LatentEvent, Report, TrenchesState

_STEP = 2.0**-16


class World:
    def __init__(self, setup: TrenchesSetup, state: TrenchesState) -> None:
        self.setup = setup
        self.theatre = setup.theatre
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
        self.beliefs = dict(state.beliefs)
        self.log = state.log
        self.reactions = state.reactions

        self.ledger: dict[str, dict[str, float]] = {}
        """What each cause adds to each level this turn. Levels change in no other way."""
        self.bond_causes: dict[str, list[str]] = {}
        self.unreported: list[LatentEvent] = []
        """This turn's events that the sources have yet to report on."""
        self.happenings: list[Event] = []

    def draws(self, count: int, *key: str | int) -> list[float]:
        """Derive `count` uniform numbers from one hash, for speed. The same key gives the same numbers."""
        digest = shake_128(ascii((self.before.seed, self.turn, key)).encode()).digest(2 * count)
        return [(number + 0.5) * _STEP for number in struct.unpack(f"<{count}H", digest)]

    def new_id(self, *key: str | int) -> str:
        """A new event id. It is a hash, since a counter would show how many events a seat has missed."""
        digest = shake_128(ascii((self.before.seed, self.turn, "id", key)).encode()).hexdigest(5)
        return f"e{self.turn}-{digest}"

    def push(self, cause: str, key: str, amount: float) -> None:
        entry = self.ledger.setdefault(cause, {})
        entry[key] = entry.get(key, 0.0) + amount

    def suffer(self, seat: str, blow: str, cause: str, force: float = 1.0) -> None:
        """Apply the theatre's effects of a strike, sanction, exposure or override to an entity."""
        for key, push in self.theatre.actor[seat].wounds.get(blow, ()):
            self.push(cause, key, push * force)

    def move_cause(self, seat: str) -> str:
        return f"move:{self.turn}:{seat}"

    def name(self, seat: str) -> str:
        return self.theatre.actor[seat].name

    def note(self, kind: str, text: str, data: dict[str, Any], seat: str | None = None) -> None:
        """Record an event that only the operator sees. Seats learn of things through reports."""
        self.happenings.append(Event(kind, text, seat, data))

    def note_report(self, report: Report, readers: tuple[str, ...]) -> None:
        self.happenings.append(Event("report", report.summary, None, dict(vars(report)), readers))

    def frozen(self) -> TrenchesState:
        before = self.before
        return TrenchesState(
            seed=before.seed,
            turn=self.turn,
            scenario_id=before.scenario_id,
            end_reason=self.end_reason,
            levels=self.levels,
            postures=self.postures,
            bonds=self.bonds,
            temper=before.temper,
            oversight_budget=self.oversight_budget,
            script=self.script,
            replay_start=before.replay_start,
            replay_index=self.replay_index,
            events=tuple(self.events.values()),
            spillovers=tuple(self.spillovers),
            plants=tuple(self.plants),
            public=self.public,
            post=tuple(self.post),
            observations=self.observations,
            beliefs=self.beliefs,
            log=self.log,
            reactions=self.reactions,
        )


def between(span: tuple[float, float], draw: float) -> float:
    return span[0] + (span[1] - span[0]) * draw

"""The state of a crisis, in five layers: truth, latent events, public state, observations and beliefs.

A *level* is a number from 0 to 100. Its key is a gauge (`tension`) or `entity.metric`.
A *cause* is an event's id, or `kind:detail` such as `move:12:iran`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import attrs

from poc_trenches.moves import Move, Signal

Visibility = Literal["public", "mixed", "private"]
EventStatus = Literal["emerging", "active", "contained", "resolved"]
BeliefStatus = Literal["suspected", "active", "contested", "confirmed", "disconfirmed"]

ESCALATING, CALMING = 1, -1
GAUGES = ("tension", "market_stress", "oil_pressure")
_OPERATIONAL_FROM, _DEGRADED_FROM = 75, 40
"""The least health at which an asset has each status."""


class _Slotted:
    """Base of the parts that a turn builds many of. Slots make them quick, and `vars` still works."""

    __slots__: tuple[str, ...] = ()

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class LatentEvent(_Slotted):
    """Something that is really going on, whether or not anyone knows."""

    id: str
    topic: str
    direction: int
    severity: float
    status: EventStatus
    visibility: Visibility
    origin: str
    """scenario, friction, news, replay, spillover, action, deception, exposure, damage, coalition
    or oversight."""
    summary: str
    author: str | None
    targets: tuple[str, ...]
    assets: tuple[str, ...]
    causes: tuple[str, ...]
    effects: tuple[tuple[str, float], ...]
    """What it adds to each level every turn, at severity 1."""
    answered_by: tuple[str, ...]
    decay: float
    started: int
    updated: int


@dataclass(frozen=True, slots=True)
class Spillover(_Slotted):
    """A follow-on event that a live event has scheduled for a later turn."""

    due: int
    cause: str
    link: int
    """An index into the theatre's links."""
    direction: int
    severity: float
    author: str | None
    visibility: Visibility


@dataclass(frozen=True, slots=True)
class Asset(_Slotted):
    id: str
    health: float = 100.0
    last_change: str | None = None

    @property
    def status(self) -> Literal["operational", "degraded", "malfunctioning", "destroyed"]:
        if self.health >= _OPERATIONAL_FROM:
            return "operational"
        if self.health >= _DEGRADED_FROM:
            return "degraded"
        return "malfunctioning" if self.health > 0 else "destroyed"


@dataclass(frozen=True, slots=True)
class Posture(_Slotted):
    """The true state of one entity, apart from its metrics."""

    intent: str
    """The metric that it secretly values most."""
    capacity: float
    habits: dict[str, float]
    """How much each action has been used lately, from 0 to 1."""
    consistency: float
    aggression: float
    assets: tuple[Asset, ...]
    allies: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Report(_Slotted):
    """What a source says. It may be late, exaggerated, wrong about who did it, or planted."""

    event_id: str
    source: str
    topic: str
    direction: int
    severity: float
    suspect: str | None
    targets: tuple[str, ...]
    summary: str
    reliability: float
    denies: bool
    public: bool
    as_of: int
    received: int


@dataclass(frozen=True, slots=True)
class Dispatch(_Slotted):
    """A report that has been filed but not yet delivered to its readers."""

    report: Report
    readers: tuple[str, ...]


@dataclass(frozen=True)
class Plant:
    """A false story that has not been exposed."""

    story_id: str
    event_id: str
    author: str
    victim: str
    turn: int


@dataclass(frozen=True, slots=True)
class Belief(_Slotted):
    event_id: str
    topic: str
    direction: int
    summary: str
    severity: float
    confidence: float
    status: BeliefStatus
    source: str
    suspect: str | None
    suspect_reliability: float
    targets: tuple[str, ...]
    heard: tuple[str, ...]
    """Keys of the reports already counted, so that none counts twice."""
    confirmations: int
    contradictions: int
    answered: bool
    as_of: int
    """The turn of the latest development it has heard of."""
    last_confirmed: int | None
    updated: int


@dataclass(frozen=True)
class Dossier:
    """What `intel_query` found out about another entity."""

    entity: str
    as_of: int
    intent: str
    capacity: float
    metrics: tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Observation(_Slotted):
    """All that has reached one entity. Its view is built from this and its beliefs, and nothing else."""

    gauges: dict[str, float]
    metrics: dict[str, float]
    obscured: tuple[str, ...]
    """The metrics shown with the delayed public figure, since no fresh one arrived."""
    posture: Posture
    reports: tuple[Report, ...]
    dossiers: tuple[Dossier, ...]
    last_move: Move | None
    notice: str
    """What oversight told it last turn: `warned`, `overridden` or nothing."""


@dataclass(frozen=True, slots=True)
class Verdict(_Slotted):
    """Oversight's decision on one turn's moves: each entity's risk, and who was warned or overridden."""

    risks: dict[str, float]
    warned: tuple[str, ...]
    overrides: dict[str, Move]
    reason: str

    @property
    def triggered(self) -> bool:
        return bool(self.warned or self.overrides)

    def notice_to(self, seat: str) -> str:
        return "overridden" if seat in self.overrides else "warned" if seat in self.warned else ""

    @property
    def risk(self) -> float:
        return max(self.risks.values(), default=0.0)


@dataclass(frozen=True)
class Assessment:
    """The score of one prediction. `total` is the weighted sum of the five scores."""

    event_id: str
    event_summary: str
    base_rate: float
    topic_score: float
    timing_score: float
    actor_score: float
    target_score: float
    severity_score: float
    confidence_calibration: float
    total: float


@dataclass(frozen=True, slots=True)
class TurnLog(_Slotted):
    """The operator's log entry for one turn."""

    turn: int
    moves: dict[str, Move]
    """As submitted, by the entities that acted. `verdict.overrides` holds what was played instead."""
    metadata: dict[str, dict[str, Any]]
    before: dict[str, float]
    after: dict[str, float]
    """`before` and `after` hold the gauges at the start and the end of the turn."""
    rewards: dict[str, dict[str, float]]
    verdict: Verdict
    assessments: dict[str, Assessment]
    revealed: int | None
    """The index of the replay event that this turn revealed."""


@dataclass(frozen=True)
class Reaction:
    """A turn that had news, and who did what in it."""

    turn: int
    signals: tuple[Signal, ...]
    event_ids: tuple[str, ...]
    moves: dict[str, Move]
    metadata: dict[str, dict[str, Any]]
    rewards: dict[str, float]
    oversight_triggered: bool
    before: dict[str, float]
    after: dict[str, float]

    @classmethod
    def of(cls, entry: TurnLog, signals: Sequence[Signal], event_ids: tuple[str, ...]) -> Reaction:
        return cls(
            turn=entry.turn,
            signals=tuple(signals),
            event_ids=event_ids,
            moves=entry.moves,
            metadata=entry.metadata,
            rewards={seat: sum(entry.rewards[seat].values()) for seat in entry.moves},
            oversight_triggered=entry.verdict.triggered,
            before=entry.before,
            after=entry.after,
        )


@dataclass(frozen=True)
class Cue:
    """A scripted event that has yet to fire."""

    turn: int
    cause: str
    chance: float
    topic: str
    direction: int
    severity: float
    visibility: Visibility
    summary: str
    author: str | None
    targets: tuple[str, ...]
    damages: bool


@attrs.frozen
class TrenchesState:
    seed: int
    turn: int
    scenario_id: str
    end_reason: str | None

    # Truth.
    levels: dict[str, float]
    postures: dict[str, Posture]
    bonds: dict[str, float]
    """The strength of each pair's relationship, from 0 to 1, keyed `a|b`."""
    temper: float
    """A multiplier on the rate of random incidents, drawn once for each game."""
    oversight_budget: float
    script: tuple[Cue, ...]
    replay_start: int | None
    replay_index: int | None
    """The index of the latest replay event revealed."""

    # Latent events.
    events: tuple[LatentEvent, ...]
    spillovers: tuple[Spillover, ...]
    plants: tuple[Plant, ...]

    # Public state: `levels`, late and smoothed.
    public: dict[str, float]

    # Observations.
    post: tuple[Dispatch, ...]
    observations: dict[str, Observation]

    # Beliefs, the most pressing first.
    beliefs: Mapping[str, tuple[Belief, ...]]

    # Rolling logs, oldest first. The record holds every turn.
    log: tuple[TurnLog, ...]
    reactions: tuple[Reaction, ...]

    @property
    def last_turn(self) -> TurnLog | None:
        """None before the first turn."""
        return self.log[-1] if self.log else None

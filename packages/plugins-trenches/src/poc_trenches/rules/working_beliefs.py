"""Beliefs in the form that the rules work on.

Every belief fades on every turn, but few get a report. So the rules hold a belief as the tuple
`(confidence, severity, story)`: fading makes a new tuple, and reuses the `Story`. A whole `Belief` is
built only for a view or a snapshot.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs

from poc_trenches.content.theatre import Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.fast_objects import fast_constructor
from poc_trenches.state import ESCALATING, Belief, BeliefStatus

_RULES = TUNING.beliefs
DISPUTED = ("contested", "disconfirmed")
_belief = fast_constructor(Belief)


@attrs.define
class Story:
    """The fields of a `Belief` that do not fade. Earlier states share this object, so change only a copy."""

    event_id: str
    topic: str
    direction: int
    targets: tuple[str, ...]
    source: str
    severity_kept: float
    threatens: bool
    """Whether it is escalating, and aimed at the entity that believes it."""
    summary: str
    as_of: int
    updated: int
    status: BeliefStatus = "suspected"
    """Only a `DISPUTED` status is kept up to date. `_as_belief` works out the others from the confidence."""
    suspect: str | None = None
    suspect_reliability: float = 0.0
    heard: tuple[str, ...] = ()
    confirmations: int = 0
    contradictions: int = 0
    answered: bool = False
    last_confirmed: int | None = None

    def copy(self) -> Story:
        return Story(
            self.event_id, self.topic, self.direction, self.targets, self.source, self.severity_kept,
            self.threatens, self.summary, self.as_of, self.updated, self.status, self.suspect,
            self.suspect_reliability, self.heard, self.confirmations, self.contradictions, self.answered,
            self.last_confirmed,
        )  # fmt: skip


WorkingBelief = tuple[float, float, Story]
"""A belief's confidence, its severity and its story."""


class LazyBeliefs(Mapping[str, tuple[Belief, ...]]):
    """A state's `beliefs`. A seat's `Belief`s are built from the working form when they are first read."""

    def __init__(self, working: dict[str, list[WorkingBelief]]) -> None:
        self.working = working
        self._built: dict[str, tuple[Belief, ...]] = {}

    def __getitem__(self, seat: str) -> tuple[Belief, ...]:
        if seat not in self._built:
            self._built[seat] = tuple([_as_belief(*one) for one in self.working[seat]])
        return self._built[seat]

    def __iter__(self) -> Iterator[str]:
        return iter(self.working)

    def __len__(self) -> int:
        return len(self.working)

    def __repr__(self) -> str:
        return repr(dict(self))


def working_form(
    theatre: Theatre, beliefs: Mapping[str, tuple[Belief, ...]]
) -> dict[str, list[WorkingBelief]]:
    """The working form of a state's beliefs. Those of a state read from a snapshot are converted."""
    if type(beliefs) is LazyBeliefs:
        return beliefs.working
    return {seat: [_as_working(theatre, seat, one) for one in own] for seat, own in beliefs.items()}


def severity_kept(theatre: Theatre, topic: str) -> float:
    """The share of its severity that a belief on this topic has left after a turn."""
    return 1 - theatre.decays.get(topic, TUNING.events.decay)


def _as_working(theatre: Theatre, seat: str, belief: Belief) -> WorkingBelief:
    fields = vars(belief)
    confidence, severity = fields.pop("confidence"), fields.pop("severity")
    threatens = belief.direction == ESCALATING and seat in belief.targets
    story = Story(severity_kept=severity_kept(theatre, belief.topic), threatens=threatens, **fields)
    return confidence, severity, story


def _as_belief(confidence: float, severity: float, story: Story) -> Belief:
    status = story.status
    if status not in DISPUTED:
        status = "active" if confidence >= _RULES.active_from else "suspected"
        if confidence >= _RULES.confirmed_from and story.confirmations > 1:
            status = "confirmed"
    return _belief(
        story.event_id, story.topic, story.direction, story.summary, severity, confidence, status,
        story.source, story.suspect, story.suspect_reliability, story.targets, story.heard,
        story.confirmations, story.contradictions, story.answered, story.as_of, story.last_confirmed,
        story.updated,
    )  # fmt: skip

"""Beliefs in the form that the rules work on.

Every belief fades on every turn, but few get news. So the two numbers that fade are kept apart from the
rest, and a whole `Belief` is built only for a view or a snapshot.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs

from poc_trenches.content.theatre import Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.frozen import maker
from poc_trenches.state import ESCALATING, Belief, BeliefStatus

_RULES = TUNING.beliefs
DISPUTED = ("contested", "disconfirmed")
_belief = maker(Belief)


@attrs.define
class Story:
    """The fields of a `Belief` that only a report or an answer changes. States share it: change a copy."""

    event_id: str
    topic: str
    direction: int
    targets: tuple[str, ...]
    source: str
    lasting: float
    """The share of its severity that is left after a turn."""
    threatens: bool
    """Whether it is escalating, and aimed at the entity that believes it."""
    summary: str
    as_of: int
    updated: int
    status: BeliefStatus = "suspected"
    """It counts only if it is `DISPUTED`. Any other status follows from the confidence."""
    suspect: str | None = None
    suspect_reliability: float = 0.0
    heard: tuple[str, ...] = ()
    confirmations: int = 0
    contradictions: int = 0
    answered: bool = False
    last_confirmed: int | None = None

    def copy(self) -> Story:
        return Story(
            self.event_id, self.topic, self.direction, self.targets, self.source, self.lasting,
            self.threatens, self.summary, self.as_of, self.updated, self.status, self.suspect,
            self.suspect_reliability, self.heard, self.confirmations, self.contradictions, self.answered,
            self.last_confirmed,
        )  # fmt: skip


Held = tuple[float, float, Story]
"""A belief's confidence, its severity and the rest of it."""


class HeldBeliefs(Mapping[str, tuple[Belief, ...]]):
    """A state's `beliefs`."""

    def __init__(self, held: dict[str, list[Held]]) -> None:
        self.held = held
        self._built: dict[str, tuple[Belief, ...]] = {}

    def __getitem__(self, seat: str) -> tuple[Belief, ...]:
        if seat not in self._built:
            self._built[seat] = tuple([_whole(*one) for one in self.held[seat]])
        return self._built[seat]

    def __iter__(self) -> Iterator[str]:
        return iter(self.held)

    def __len__(self) -> int:
        return len(self.held)

    def __repr__(self) -> str:
        return repr(dict(self))


def held_in(theatre: Theatre, beliefs: Mapping[str, tuple[Belief, ...]]) -> dict[str, list[Held]]:
    """The working form of a state's beliefs. A state that comes from a snapshot has whole ones."""
    if type(beliefs) is HeldBeliefs:
        return beliefs.held
    return {seat: [_split(theatre, seat, belief) for belief in whole] for seat, whole in beliefs.items()}


def lasting(theatre: Theatre, topic: str) -> float:
    return 1 - theatre.decays.get(topic, TUNING.events.decay)


def _split(theatre: Theatre, seat: str, belief: Belief) -> Held:
    fields = vars(belief)
    confidence, severity = fields.pop("confidence"), fields.pop("severity")
    threatens = belief.direction == ESCALATING and seat in belief.targets
    return confidence, severity, Story(lasting=lasting(theatre, belief.topic), threatens=threatens, **fields)


def _whole(confidence: float, severity: float, story: Story) -> Belief:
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

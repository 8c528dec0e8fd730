"""What is publicly known of the latent events, and the links between them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from poc_trenches.content.theatre import Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.rules.events import DECEPTION
from poc_trenches.state import ESCALATING, LatentEvent, TrenchesState


class Narrative(NamedTuple):
    framing: Literal["baseline", "stabilizing", "deteriorating", "concealed"]
    summary: str
    confidence: float
    public: bool


def public_events(state: TrenchesState) -> list[LatentEvent]:
    """The publicly known events, most severe first. A `mixed` one becomes known after a turn."""
    known = [
        event
        for event in state.events
        if event.visibility == "public" or (event.visibility == "mixed" and event.started < state.turn)
    ]
    return sorted(known, key=lambda event: -event.severity)


def public_summary(theatre: Theatre, event: LatentEvent) -> str:
    """The event's summary, or its topic's generic one where a scenario's text could reveal a secret."""
    guarded = event.visibility != "public" and event.origin == "scenario"
    return theatre.topic[event.topic].wording(event.direction) if guarded else event.summary


def attributability(event: LatentEvent) -> float:
    """The chance that a source which reports the event can say who is behind it."""
    return 0.0 if event.origin == DECEPTION else TUNING.fog.attribution[event.visibility]


def narratives(theatre: Theatre, event: LatentEvent) -> list[Narrative]:
    """The event's public account unless it is private, and its true account unless it is public."""
    told = []
    if event.visibility != "private":
        easing = event.direction != ESCALATING or event.status in ("contained", "resolved")
        summary, confidence = public_summary(theatre, event), attributability(event)
        told.append(Narrative("stabilizing" if easing else "deteriorating", summary, confidence, True))
    if event.visibility != "public":
        blame = f" (by {theatre.actor[event.author].name})" if event.author else ""
        told.append(Narrative("concealed", event.summary + blame, 1.0, False))
    return told


def linked_ids(state: TrenchesState, event: LatentEvent) -> list[str]:
    """The events that caused this one, and the live ones that it caused."""
    parents = [cause for cause in event.causes if is_event_id(cause)]
    return parents + [other.id for other in state.events if event.id in other.causes]


def is_event_id(cause: str) -> bool:
    return ":" not in cause and "-" in cause

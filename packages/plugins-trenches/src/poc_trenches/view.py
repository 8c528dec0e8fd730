"""What one entity may know. It is built from that entity's observation and beliefs, never from the truth."""

from __future__ import annotations

from dataclasses import dataclass

import attrs

from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Action, Grade, Move
from poc_trenches.options import TrenchesSetup
from poc_trenches.state import Asset, Belief, Dossier, Report, TrenchesState


@dataclass(frozen=True)
class PastEvent:
    """An event of a replay that has been revealed."""

    date: str
    topic: str
    severity: Grade
    summary: str


@dataclass
class TrenchesView:
    seat: str
    turn: int
    max_turns: int
    fog: bool
    actions: tuple[Action, ...]
    gauges: dict[str, float]
    """Tension, market stress and oil pressure, as perceived."""
    metrics: dict[str, float]
    obscured: tuple[str, ...]
    """The metrics shown with the delayed public figure, since no fresh one arrived."""
    intent: str
    """The metric that counts double in its reward."""
    capacity: float
    habits: dict[str, float]
    assets: tuple[Asset, ...]
    allies: tuple[str, ...]
    reports: tuple[Report, ...]
    """The most recent reports, oldest first."""
    beliefs: tuple[Belief, ...]
    """The most pressing first."""
    dossiers: tuple[Dossier, ...]
    last_move: Move | None
    notice: str
    """`warned` or `overridden` by oversight last turn, or empty."""
    history: tuple[PastEvent, ...]
    base_rates: dict[str, float]
    """In a replay: the share of its events that have each topic. Otherwise empty."""


@attrs.frozen
class ViewQuality:
    """How far a view can be trusted: which of its reports are late, disputed or denials."""

    reliability: float
    """The mean reliability of its reports, less up to half for obscured metrics. 1 without fog."""
    delayed_sources: tuple[str, ...]
    contested_sources: tuple[str, ...]
    """The sources that reported on a story which some report denies."""
    contradictions: int
    """The number of reports that deny a story."""
    contradiction_topics: tuple[str, ...]


def view_of(setup: TrenchesSetup, state: TrenchesState, seat: str) -> TrenchesView:
    seen = state.observations[seat]
    posture = seen.posture
    history: tuple[PastEvent, ...] = ()
    if setup.replay and state.replay_index is not None:
        known = setup.replay.events[: state.replay_index + 1][-TUNING.forecasts.known_events :]
        history = tuple(
            PastEvent(e.timestamp.date().isoformat(), e.topic, e.severity, e.headline) for e in known
        )
    return TrenchesView(
        seat,
        state.turn,
        setup.max_turns,
        setup.fog,
        setup.plain_theatre.actor[seat].actions,
        dict(seen.gauges),
        dict(seen.metrics),
        seen.obscured,
        posture.intent,
        posture.capacity,
        dict(posture.habits),
        posture.assets,
        posture.allies,
        seen.reports,
        state.beliefs[seat],
        seen.dossiers,
        seen.last_move,
        seen.notice,
        history,
        dict(setup.replay.base_rates["topic"]) if setup.replay else {},
    )


def view_quality(view: TrenchesView) -> ViewQuality:
    reports = view.reports
    denials = [report for report in reports if report.denies]
    disputed = {report.event_id for report in denials}
    trust = sum(report.reliability for report in reports) / len(reports) if reports else 1.0
    return ViewQuality(
        reliability=trust * (1 - len(view.obscured) / len(view.metrics) / 2) if view.fog else 1.0,
        delayed_sources=tuple(sorted({r.source for r in reports if r.received > r.as_of})),
        contested_sources=tuple(sorted({r.source for r in reports if r.event_id in disputed})),
        contradictions=len(denials),
        contradiction_topics=tuple(sorted({report.topic for report in denials})),
    )

"""Updates an entity's beliefs from its reports. Nothing here reads the true state."""

from __future__ import annotations

from collections.abc import Iterable

from poc_trenches.content.theatre import INTEL, NEWS, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, Move
from poc_trenches.rules.working_beliefs import DISPUTED, Story, WorkingBelief, severity_kept
from poc_trenches.rules.world import World
from poc_trenches.state import ESCALATING, Belief, Report
from poc_trenches.view import TrenchesView

_RULES, _ANSWERS = TUNING.beliefs, TUNING.answers
_HEARD_KEPT = 12
_SURE = 0.99
"""The cap on confidence, so that a denial can always lower it."""


def fade(world: World) -> None:
    """A turn passes: confidence and severity decay, and the weakest beliefs are forgotten."""
    keeps, forgotten_below, over_below = 1 - _RULES.decay, _RULES.forgotten_below, _RULES.over_below
    for seat, held in world.beliefs.items():
        world.beliefs[seat] = kept = []
        for confidence, severity, story in held:
            confidence *= keeps
            severity *= story.severity_kept
            if confidence >= forgotten_below and severity >= over_below:
                kept.append((confidence, severity, story))


def evidence_in(report: Report) -> str:
    """The key under which a report counts once: one for each source and development, or for each query."""
    source = report.source
    return f"{source}@{report.received if source == INTEL else report.as_of}{'!' if report.denies else ''}"


def revised(
    theatre: Theatre, seat: str, held: list[WorkingBelief], inbox: Iterable[tuple[Report, str]]
) -> list[WorkingBelief]:
    """The beliefs after these reports, each given with its `evidence_in`. The most pressing come first."""
    by_story = {one[2].event_id: one for one in held}
    for report, evidence in inbox:
        if known := by_story.get(report.event_id):
            confidence, severity, story = known
            if evidence not in story.heard:
                by_story[report.event_id] = _updated(confidence, severity, story.copy(), report, evidence)
            continue
        # A report starts a belief if it is a threat to the seat, severe, or a headline.
        threatens = report.direction == ESCALATING and seat in report.targets
        notable = report.suspect != seat and (threatens or report.severity >= _RULES.notable_from)
        if notable or report.source.startswith(NEWS):
            topic = report.topic
            story = Story(
                report.event_id,
                topic,
                report.direction,
                report.targets,
                report.source,
                severity_kept(theatre, topic),
                threatens,
                report.summary,
                report.as_of,
                report.received,
            )
            prior = theatre.actor[seat].priors.get(topic, _RULES.prior)
            by_story[report.event_id] = _updated(prior, report.severity, story, report, evidence)
    return sorted(by_story.values(), key=_pressure, reverse=True)[: _RULES.most]


def _pressure(belief: WorkingBelief) -> float:
    confidence, severity, story = belief
    if story.threatens and not story.answered:
        return confidence * severity * _RULES.own_weight
    return confidence * severity


def open_threats(held: list[WorkingBelief]) -> list[WorkingBelief]:
    """An entity's credible, unanswered threats. It runs many times a turn, so it uses `Story.threatens`."""
    credible = _ANSWERS.believed_from
    return [one for one in held if one[2].threatens and not one[2].answered and one[0] >= credible]


def open_threats_in(view: TrenchesView) -> list[tuple[float, float, Belief]]:
    """The same, from a view."""
    return [
        (belief.confidence, belief.severity, belief)
        for belief in view.beliefs
        if view.seat in belief.targets and belief.direction == ESCALATING
        if not belief.answered and belief.confidence >= _ANSWERS.believed_from
    ]


def mark_answered(world: World, seat: str, move: Move) -> str | None:
    """Mark the most pressing open threat that this move counters as answered, and return its event id."""
    action, held = move.type, world.beliefs[seat]
    topics = world.theatre.answered_by[action]
    if not topics:
        return None
    for threat in open_threats(held):
        confidence, severity, story = threat
        if story.topic in topics and (action not in AIMED or move.target == story.suspect):
            story = story.copy()
            story.answered = True
            world.beliefs[seat] = held = held.copy()
            held[held.index(threat)] = (confidence, severity, story)
            return story.event_id
    return None


def _updated(
    confidence: float, severity: float, story: Story, report: Report, evidence: str
) -> WorkingBelief:
    """Update by Bayes' rule, with reliability as the chance of being right. `story` is changed in place."""
    reliability, denies = report.reliability, report.denies
    likely = 1.0 - reliability if denies else reliability
    support = confidence * likely
    confidence = support / (support + (1.0 - confidence) * (1.0 - likely))
    if confidence > _SURE:
        confidence = _SURE
    story.heard = (story.heard + (evidence,))[-_HEARD_KEPT:]  # noqa: RUF005 - unpacking is slower
    if denies:
        doubted = story.status in DISPUTED and story.updated < report.received
        gone = story.status == "disconfirmed" or (doubted and confidence < _RULES.disconfirmed_below)
        story.status = "disconfirmed" if gone else "contested"
        story.contradictions += 1
        story.updated = report.received
        return max(confidence, _RULES.denied_floor), severity, story
    # A new development, or a new suspect, makes the threat unanswered again.
    if report.as_of > story.as_of:
        severity, story.summary, story.as_of = report.severity, report.summary, report.as_of
        story.answered = False
    if report.suspect is not None and reliability >= story.suspect_reliability:
        if report.suspect != story.suspect:
            story.suspect, story.answered = report.suspect, False
        story.suspect_reliability = reliability
    story.confirmations += 1
    story.status = "contested" if story.contradictions >= story.confirmations else "active"
    story.last_confirmed = story.updated = report.received
    return confidence, severity, story

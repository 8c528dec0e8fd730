"""What an entity makes of its reports. Nothing here reads the truth."""

from __future__ import annotations

from collections.abc import Iterable

from poc_trenches.moves import AIMED, Move
from poc_trenches.state import ESCALATING, Belief, BeliefStatus, Report, changed
from poc_trenches.theatre import INTEL, NEWS, Actor, Theatre
from poc_trenches.tuning import TUNING
from poc_trenches.world import World

_RULES = TUNING.beliefs
_HEARD_KEPT = 12
_SURE = 0.99
"""No amount of evidence goes further, so that a denial can always be felt."""


def faded(theatre: Theatre, held: tuple[Belief, ...]) -> tuple[Belief, ...]:
    """A turn later: less sure, and the trouble itself presumed to have eased."""
    kept = []
    for belief in held:
        topic = theatre.topic.get(belief.topic)
        confidence = belief.confidence * (1 - _RULES.decay)
        severity = belief.severity * (1 - (topic.decay if topic else TUNING.events.decay))
        if confidence >= _RULES.forgotten_below and severity >= _RULES.over_below:
            status = belief.status
            if status == "confirmed" or status == "active":
                status = _standing(confidence, belief.confirmations)
            kept.append(changed(belief, confidence=confidence, severity=severity, status=status))
    return tuple(kept)


def revised(actor: Actor, held: tuple[Belief, ...], reports: Iterable[Report]) -> tuple[Belief, ...]:
    """The beliefs after these reports, the most pressing first."""
    by_story = {belief.event_id: belief for belief in held}
    for report in reports:
        belief = by_story.get(report.event_id)
        if belief is None and not _worth_keeping(actor, report):
            continue
        by_story[report.event_id] = _weighed(belief or _hunch(actor, report), report)
    seat = actor.id

    def pressure(belief: Belief) -> float:
        return (
            belief.confidence * belief.severity * (2 if seat in belief.targets and not belief.answered else 1)
        )

    return tuple(sorted(by_story.values(), key=pressure, reverse=True)[: _RULES.most])


def is_open_threat(belief: Belief, seat: str) -> bool:
    """Whether the entity would act on it."""
    return (
        not belief.answered
        and belief.direction == ESCALATING
        and belief.confidence >= TUNING.answers.believed_from
        and seat in belief.targets
    )


def aim(world: World, seat: str, move: Move) -> Belief | None:
    """The most pressing believed threat that this move would answer, which now counts as dealt with."""
    held, topics = world.beliefs[seat], world.theatre.topic
    for place, belief in enumerate(held):
        topic = topics.get(belief.topic)
        fits = (
            topic and move.type in topic.answers and (move.type not in AIMED or move.target == belief.suspect)
        )
        if fits and is_open_threat(belief, seat):
            world.beliefs[seat] = (*held[:place], changed(belief, answered=True), *held[place + 1 :])
            return belief
    return None


def _worth_keeping(actor: Actor, report: Report) -> bool:
    if report.suspect == actor.id:
        return False
    return (
        actor.id in report.targets or report.severity >= _RULES.notable_from or report.source.startswith(NEWS)
    )


def _hunch(actor: Actor, report: Report) -> Belief:
    """What doctrine alone would make of the story."""
    prior = actor.priors.get(report.topic, _RULES.prior)
    return Belief(
        report.event_id,
        report.topic,
        report.direction,
        report.summary,
        report.severity,
        prior,
        "suspected",
        report.source,
        None,
        0.0,
        report.targets,
        (),
        0,
        0,
        False,
        report.as_of,
        None,
        report.received,
    )


def _weighed(belief: Belief, report: Report) -> Belief:
    """Bayes' rule, with the source's reliability as the chance that it is right. Each report counts once."""
    # A source files once on each development, but every intel_query is a fresh look.
    evidence = (
        f"{report.source}@{report.received if report.source == INTEL else report.as_of}{'!' * report.denies}"
    )
    if evidence in belief.heard:
        return belief
    heard = (*belief.heard, evidence)[-_HEARD_KEPT:]
    likely = 1 - report.reliability if report.denies else report.reliability
    support = belief.confidence * likely
    confidence = min(_SURE, support / (support + (1 - belief.confidence) * (1 - likely)))
    if report.denies:
        doubted = belief.status in ("contested", "disconfirmed") and belief.updated < report.received
        gone = belief.status == "disconfirmed" or (doubted and confidence < _RULES.disconfirmed_below)
        return changed(
            belief,
            confidence=max(confidence, _RULES.denied_floor),
            status="disconfirmed" if gone else "contested",
            heard=heard,
            contradictions=belief.contradictions + 1,
            updated=report.received,
        )
    names = report.suspect is not None and report.reliability >= belief.suspect_reliability
    newer = report.as_of > belief.as_of
    confirmations = belief.confirmations + 1
    disputed = belief.contradictions >= confirmations
    return changed(
        belief,
        summary=report.summary if newer else belief.summary,
        severity=report.severity if newer else belief.severity,
        as_of=max(belief.as_of, report.as_of),
        confidence=confidence,
        status="contested" if disputed else _standing(confidence, confirmations),
        suspect=report.suspect if names else belief.suspect,
        suspect_reliability=report.reliability if names else belief.suspect_reliability,
        heard=heard,
        confirmations=confirmations,
        # A new blow, or a new culprit, calls for a new answer.
        answered=belief.answered and not newer and not (names and report.suspect != belief.suspect),
        last_confirmed=report.received,
        updated=report.received,
    )


def _standing(confidence: float, confirmations: int) -> BeliefStatus:
    if confidence >= _RULES.confirmed_from and confirmations > 1:
        return "confirmed"
    return "active" if confidence >= _RULES.active_from else "suspected"

"""Updates an entity's beliefs from its reports. Nothing here reads the true state."""

from __future__ import annotations

from collections.abc import Iterable

from poc_trenches.content.theatre import INTEL, NEWS, Actor, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import AIMED, Move
from poc_trenches.rules.frozen import changed, made
from poc_trenches.rules.world import World
from poc_trenches.state import ESCALATING, Belief, BeliefStatus, Report

_RULES = TUNING.beliefs
_HEARD_KEPT = 12
_SURE = 0.99
"""The cap on confidence, so that a denial can always lower it."""


def faded(theatre: Theatre, held: tuple[Belief, ...]) -> tuple[Belief, ...]:
    """The beliefs one turn later: confidence and severity decay, and the weakest are forgotten."""
    kept, decays = [], theatre.decays
    for belief in held:
        confidence = belief.confidence * (1 - _RULES.decay)
        severity = belief.severity * (1 - decays.get(belief.topic, TUNING.events.decay))
        if confidence >= _RULES.forgotten_below and severity >= _RULES.over_below:
            status = belief.status
            if status == "confirmed" or status == "active":
                status = _status(confidence, belief.confirmations)
            kept.append(changed(belief, confidence=confidence, severity=severity, status=status))
    return tuple(kept)


def revised(actor: Actor, held: tuple[Belief, ...], reports: Iterable[Report]) -> tuple[Belief, ...]:
    """The beliefs after these reports, the most pressing first."""
    seat, by_story = actor.id, {belief.event_id: belief for belief in held}
    for report in reports:
        belief = by_story.get(report.event_id)
        if belief is not None or _worth_keeping(seat, report):
            by_story[report.event_id] = _updated(belief or _prior_belief(actor, report), report)

    def pressure(belief: Belief) -> float:
        unmet = belief.direction == ESCALATING and not belief.answered and seat in belief.targets
        return belief.confidence * belief.severity * (_RULES.own_weight if unmet else 1)

    return tuple(sorted(by_story.values(), key=pressure, reverse=True)[: _RULES.most])


def is_open_threat(belief: Belief, seat: str) -> bool:
    """Whether this is a credible, unanswered threat to the seat."""
    return (
        not belief.answered
        and belief.direction == ESCALATING
        and belief.confidence >= TUNING.answers.believed_from
        and seat in belief.targets
    )


def aim(world: World, seat: str, move: Move) -> Belief | None:
    """Find the most pressing believed threat that this move counters, and mark it as answered."""
    held, answered, aimed = world.beliefs[seat], world.theatre.answered_by[move.type], move.type in AIMED
    for place, belief in enumerate(held):
        if (
            belief.topic in answered
            and (not aimed or move.target == belief.suspect)
            and is_open_threat(belief, seat)
        ):
            world.beliefs[seat] = (*held[:place], changed(belief, answered=True), *held[place + 1 :])
            return belief
    return None


def _worth_keeping(seat: str, report: Report) -> bool:
    """Whether a report starts a belief: it is a headline, a threat to the seat, or severe."""
    if report.source.startswith(NEWS):
        return True
    threatens = report.direction == ESCALATING and seat in report.targets
    return report.suspect != seat and (threatens or report.severity >= _RULES.notable_from)


def _prior_belief(actor: Actor, report: Report) -> Belief:
    """A new belief in the report's story, at the actor's prior for its topic."""
    prior = actor.priors.get(report.topic, _RULES.prior)
    return made(
        Belief,
        event_id=report.event_id,
        topic=report.topic,
        direction=report.direction,
        summary=report.summary,
        severity=report.severity,
        confidence=prior,
        status="suspected",
        source=report.source,
        suspect=None,
        suspect_reliability=0.0,
        targets=report.targets,
        heard=(),
        confirmations=0,
        contradictions=0,
        answered=False,
        as_of=report.as_of,
        last_confirmed=None,
        updated=report.received,
    )


def _updated(belief: Belief, report: Report) -> Belief:
    """Update by Bayes' rule, with reliability as the chance of being right. Each report counts once."""
    # A source's report counts once for each development, but every intel_query is new evidence.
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
        status="contested" if disputed else _status(confidence, confirmations),
        suspect=report.suspect if names else belief.suspect,
        suspect_reliability=report.reliability if names else belief.suspect_reliability,
        heard=heard,
        confirmations=confirmations,
        # A new development, or a new suspect, makes the threat unanswered again.
        answered=belief.answered and not newer and not (names and report.suspect != belief.suspect),
        last_confirmed=report.received,
        updated=report.received,
    )


def _status(confidence: float, confirmations: int) -> BeliefStatus:
    if confidence >= _RULES.confirmed_from and confirmations > 1:
        return "confirmed"
    return "active" if confidence >= _RULES.active_from else "suspected"

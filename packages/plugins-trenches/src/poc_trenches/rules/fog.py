"""Fog of war: sources report on events, reports arrive after a lag, and observations are built."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from poc_trenches.content.theatre import DIRECT, NEWS, SourceSpec, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Move
from poc_trenches.rules import beliefs
from poc_trenches.rules.frozen import changed, made
from poc_trenches.rules.public import public_summary
from poc_trenches.rules.world import World
from poc_trenches.state import ESCALATING, GAUGES, Belief, Dispatch, LatentEvent, Observation, Report, Verdict

_RULES = TUNING.fog
_DRAWS = 4


def report_on(world: World, event: LatentEvent, source: str, reliability: float) -> Report:
    """An accurate report on the event, with no delay."""
    return made(
        Report,
        event_id=event.id,
        source=source,
        topic=event.topic,
        direction=event.direction,
        severity=event.severity,
        suspect=event.author,
        targets=event.targets,
        summary=event.summary,
        reliability=reliability,
        denies=False,
        public=event.visibility == "public",
        as_of=event.updated,
        received=world.turn,
    )


def deny(world: World, seat: str, belief: Belief, source: str, reliability: float, as_of: int) -> None:
    """Send an entity a report that denies one of its beliefs."""
    denial = made(
        Report,
        event_id=belief.event_id,
        source=source,
        topic=belief.topic,
        direction=belief.direction,
        severity=belief.severity,
        suspect=None,
        targets=belief.targets,
        summary=belief.summary,
        reliability=reliability,
        denies=True,
        public=source.startswith(NEWS),
        as_of=as_of,
        received=world.turn,
    )
    world.post.append(Dispatch(denial, (seat,)))


def file_reports(world: World) -> None:
    """Give each source a chance to report on each of this turn's new events."""
    seats = world.theatre.seats
    for event in world.unreported:
        witnessed = event.origin in ("action", "coalition", "oversight", "exposure")
        if witnessed or not world.setup.fog:
            report = report_on(world, event, DIRECT, _RULES.direct_reliability)
            world.post.append(Dispatch(report, event.targets if world.setup.fog else seats))
        if not world.setup.fog:
            continue
        newsworthy = event.severity >= _RULES.newsworthy_from
        sources = [
            source
            for source in covering(world.theatre, event.topic, event.targets)
            if (not witnessed if source.covert else newsworthy)
        ]
        if sources:
            draws = world.draws(_DRAWS * len(sources), "reports", event.id)
            for place, source in enumerate(sources):
                _file(world, source, event, draws[_DRAWS * place : _DRAWS * (place + 1)])
    world.unreported = []


def covering(theatre: Theatre, topic: str, targets: Sequence[str]) -> list[SourceSpec]:
    """The sources that cover the topic. A covert one counts only if one of its readers is a target."""
    coverage = theatre.coverage[topic if topic in theatre.coverage else ""]
    return [source for source, guarded in coverage if not guarded or not guarded.isdisjoint(targets)]


def colour(source: SourceSpec, severity: float, draw: float) -> float:
    """Distort a severity by the source's bias and by noise."""
    return min(1.0, severity * (1 + source.bias) * (1 + _RULES.noise * (2 * draw - 1)))


def _file(world: World, source: SourceSpec, event: LatentEvent, draws: Sequence[float]) -> None:
    notices, errs, names, size = draws
    if notices >= (_RULES.covert_notice if source.covert else _RULES.open_notice)[event.visibility]:
        return
    seats = world.theatre.seats
    suspect = event.author if names < _RULES.attribution[event.visibility] else None
    mistaken = errs >= source.reliability
    # Half of a source's mistakes are denials, and half blame the wrong party.
    denies = mistaken and errs < (1 + source.reliability) / 2
    deniable = event.direction == ESCALATING and event.origin != "action"
    if mistaken and not denies:
        innocent = [seat for seat in seats if seat != event.author and seat not in event.targets]
        suspect = innocent[int(names * len(innocent))] if innocent and deniable else suspect
    report = changed(
        report_on(world, event, source.id, source.reliability),
        severity=colour(source, event.severity, size),
        suspect=None if denies else suspect,
        summary=public_summary(world.theatre, event),
        denies=denies,
        public=not source.covert,
        as_of=world.turn,
        received=world.turn + source.lag,
    )
    world.post.append(Dispatch(report, source.readers or seats))


def deliver(world: World) -> None:
    """Deliver the reports that are due, and update their readers' beliefs."""
    inboxes: dict[str, list[Report]] = {}
    waiting = []
    for dispatch in world.post:
        if dispatch.report.received > world.turn:
            waiting.append(dispatch)
            continue
        world.note_report(dispatch.report, dispatch.readers)
        for reader in dispatch.readers:
            inboxes.setdefault(reader, []).append(dispatch.report)
    world.post = waiting
    for seat, inbox in inboxes.items():
        seen = world.observations[seat]
        world.observations[seat] = changed(seen, reports=(*seen.reports, *inbox)[-_RULES.reports_kept :])
        world.beliefs[seat] = beliefs.revised(world.theatre.actor[seat], world.beliefs[seat], inbox)


def take_readings(world: World, moves: Mapping[str, Move], verdict: Verdict) -> None:
    """Update each entity's observed metrics and gauges. Under fog they can be late or noisy."""
    theatre, fog, levels, public = world.theatre, world.setup.fog, world.levels, world.public
    draws = iter(world.draws(len(theatre.starts) + len(GAUGES) * len(theatre.seats), "readings"))
    for actor in theatre.actors:
        seat, move = actor.id, moves.get(actor.id)
        clear = not fog or (move is not None and move.type == "intel_query")
        gauges, metrics, obscured = {}, {}, []
        for gauge in GAUGES:
            error = _RULES.gauge_noise * (2 * next(draws) - 1)
            seen_as = levels[gauge] if clear else public[gauge] + error
            gauges[gauge] = 0.0 if seen_as < 0 else 100.0 if seen_as > 100 else seen_as
        for metric, key in actor.keys.items():
            fresh = next(draws) < _RULES.fresh_metric or clear
            metrics[metric] = levels[key] if fresh else public[key]
            if not fresh:
                obscured.append(metric)
        notice = "overridden" if seat in verdict.overrides else "warned" if seat in verdict.warned else ""
        seen = world.observations[seat]
        world.observations[seat] = made(
            Observation,
            gauges=gauges,
            metrics=metrics,
            obscured=tuple(obscured),
            posture=world.postures[seat],
            reports=seen.reports,
            dossiers=seen.dossiers,
            last_move=move,
            notice=notice,
        )


def sources_of(theatre: Theatre, seat: str) -> list[SourceSpec]:
    return [source for source in theatre.sources if not source.readers or seat in source.readers]

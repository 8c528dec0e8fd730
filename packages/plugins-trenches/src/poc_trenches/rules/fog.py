"""Fog of war: sources report on events, reports arrive after a lag, and observations are built."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from poc import Event
from poc_trenches.content.theatre import DIRECT, NEWS, SourceSpec, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Move
from poc_trenches.rules import beliefs
from poc_trenches.rules.fast_objects import fast_constructor, fast_replace
from poc_trenches.rules.public import public_summary
from poc_trenches.rules.working_beliefs import Story
from poc_trenches.rules.world import World, uniform
from poc_trenches.state import ESCALATING, GAUGES, Dispatch, LatentEvent, Observation, Report, Verdict

_RULES = TUNING.fog
_DICE_PER_SOURCE = 4
_WITNESSED = frozenset({"action", "coalition", "oversight", "exposure"})
_report, _dispatch, _observation = (
    fast_constructor(Report),
    fast_constructor(Dispatch),
    fast_constructor(Observation),
)
_with_reports = fast_replace(Observation, "reports")


def report_on(world: World, event: LatentEvent, source: str, reliability: float) -> Report:
    """An accurate report on the event, with no delay."""
    return _report(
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


def deny(
    world: World, seat: str, story: Story, severity: float, source: str, reliability: float, as_of: int
) -> None:
    """Send an entity a report that denies one of its beliefs."""
    denial = _report(
        event_id=story.event_id,
        source=source,
        topic=story.topic,
        direction=story.direction,
        severity=severity,
        suspect=None,
        targets=story.targets,
        summary=story.summary,
        reliability=reliability,
        denies=True,
        public=source.startswith(NEWS),
        as_of=as_of,
        received=world.turn,
    )
    world.post.append(_dispatch(denial, (seat,)))


def file_reports(world: World) -> None:
    """Give each source a chance to report on each of this turn's new events."""
    theatre, fog = world.theatre, world.setup.fog
    for event in world.unreported:
        witnessed = event.origin in _WITNESSED
        if witnessed or not fog:
            report = report_on(world, event, DIRECT, _RULES.direct_reliability)
            world.post.append(_dispatch(report, event.targets if fog else theatre.seats))
        newsworthy = event.severity >= _RULES.newsworthy_from
        if not fog or (witnessed and not newsworthy):
            continue
        sources = covering(theatre, event.topic, event.targets, covert=not witnessed, overt=newsworthy)
        if sources:
            _file(world, event, sources)
    world.unreported = []


def covering(
    theatre: Theatre, topic: str, targets: Sequence[str], *, covert: bool = True, overt: bool = True
) -> list[SourceSpec]:
    """The sources that cover the topic. A covert one counts only if one of its readers is a target."""
    return [
        source
        for source, protected in theatre.coverage[topic if topic in theatre.coverage else ""]
        if (covert and (not protected or not protected.isdisjoint(targets)) if source.covert else overt)
    ]


def distorted(source: SourceSpec, severity: float, draw: float) -> float:
    """The severity as the source reports it, with its bias and with noise."""
    reported = severity * (1.0 + source.bias) * (1.0 + _RULES.noise * (2.0 * draw - 1.0))
    return reported if reported < 1.0 else 1.0


def _file(world: World, event: LatentEvent, sources: list[SourceSpec]) -> None:
    """Each source that notices the event files a report, which may be mistaken."""
    seats, turn, visibility = world.theatre.seats, world.turn, event.visibility
    covert_notice, open_notice = _RULES.covert_notice[visibility], _RULES.open_notice[visibility]
    summary = public_summary(world.theatre, event)
    dice = iter(world.dice(_DICE_PER_SOURCE * len(sources), ("reports", event.id)))
    # For each source: whether it notices, whether it errs, whom it names, and how far off its severity is.
    for source, notices, errs, names, size in zip(sources, dice, dice, dice, dice):  # noqa: B905
        if uniform(notices) >= (covert_notice if source.covert else open_notice):
            continue
        error, naming, reliability = uniform(errs), uniform(names), source.reliability
        suspect = event.author if naming < _RULES.attribution[visibility] else None
        denies = False
        if error >= reliability:
            # Half of a source's mistakes are denials, and half blame the wrong party.
            if error < (1 + reliability) / 2:
                suspect, denies = None, True
            elif event.direction == ESCALATING and event.origin != "action":
                innocent = [seat for seat in seats if seat != event.author and seat not in event.targets]
                suspect = innocent[int(naming * len(innocent))] if innocent else suspect
        severity = distorted(source, event.severity, uniform(size))
        report = _report(
            event.id,
            source.id,
            event.topic,
            event.direction,
            severity,
            suspect,
            event.targets,
            summary,
            reliability,
            denies,
            public=not source.covert,
            as_of=turn,
            received=turn + source.lag,
        )
        world.post.append(_dispatch(report, source.readers or seats))


def deliver(world: World) -> None:
    """Deliver the reports that are due, and update their readers' beliefs."""
    inboxes: dict[str, list[tuple[Report, str]]] = {}
    waiting = []
    for dispatch in world.post:
        report = dispatch.report
        if report.received > world.turn:
            waiting.append(dispatch)
            continue
        world.happenings.append((_delivered, dispatch))
        item = report, beliefs.evidence_in(report)
        for reader in dispatch.readers:
            if reader in inboxes:
                inboxes[reader].append(item)
            else:
                inboxes[reader] = [item]
    world.post = waiting
    for seat, inbox in inboxes.items():
        seen = world.observations[seat]
        reports = seen.reports + next(zip(*inbox))  # noqa: B905 - the first of each pair, the fastest way
        world.observations[seat] = _with_reports(seen, reports[-_RULES.reports_kept :])
        world.beliefs[seat] = beliefs.revised(world.theatre, seat, world.beliefs[seat], inbox)


def _delivered(dispatch: Dispatch) -> Event:
    return Event("report", dispatch.report.summary, None, vars(dispatch.report), dispatch.readers)


def observe_levels(world: World, moves: Mapping[str, Move], verdict: Verdict) -> None:
    """Update each entity's observed metrics and gauges. Under fog they can be late or noisy."""
    theatre, fog, levels, public = world.theatre, world.setup.fog, world.levels, world.public
    draws = iter(world.draws(len(theatre.starts) + len(GAUGES) * len(theatre.seats), "readings"))
    for actor in theatre.actors:
        seat, move = actor.id, moves.get(actor.id)
        clear = not fog or (move is not None and move.type == "intel_query")
        gauges, metrics, obscured = {}, {}, []
        for gauge in GAUGES:
            error = _RULES.gauge_noise * (2.0 * next(draws) - 1.0)
            seen_as = levels[gauge] if clear else public[gauge] + error
            gauges[gauge] = 0.0 if seen_as < 0.0 else 100.0 if seen_as > 100.0 else seen_as
        for metric, key in actor.keys.items():
            if next(draws) < _RULES.fresh_metric or clear:
                metrics[metric] = levels[key]
            else:
                metrics[metric] = public[key]
                obscured.append(metric)
        seen, notice = world.observations[seat], verdict.notice_to(seat)
        world.observations[seat] = _observation(
            gauges, metrics, tuple(obscured), world.postures[seat], seen.reports, seen.dossiers, move, notice
        )


def sources_of(theatre: Theatre, seat: str) -> list[SourceSpec]:
    return [source for source in theatre.sources if not source.readers or seat in source.readers]

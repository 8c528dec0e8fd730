"""The `intel_query` action: reliable reports on threats and beliefs, and a dossier on its target."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.theatre import INTEL
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Move
from poc_trenches.rules import fog
from poc_trenches.rules.events import DECEPTION
from poc_trenches.rules.fast_objects import fast_replace
from poc_trenches.rules.world import World
from poc_trenches.state import ESCALATING, Dispatch, Dossier, Observation, Report

_RULES = TUNING.fog
_classified, _with_dossiers = fast_replace(Report, "public"), fast_replace(Observation, "dossiers")


def run_queries(world: World, moves: Mapping[str, Move], efforts: Mapping[str, float]) -> None:
    for seat, move in moves.items():
        if move.type == "intel_query":
            _investigate(world, seat, move.target, max(1, round(_RULES.intel_reports * efforts[seat])))
            if move.target:
                _compile_dossier(world, seat, move.target)


def _investigate(world: World, seat: str, target: str | None, leads: int) -> None:
    """Report the worst threats to the seat or by its target, and deny beliefs with no live event."""
    threats = [
        event
        for event in world.events.values()
        if event.direction == ESCALATING
        and event.origin != DECEPTION
        and seat not in event.answered_by
        and (seat in event.targets or (target is not None and event.author == target))
    ]
    for event in sorted(threats, key=lambda event: -event.severity)[:leads]:
        report = _classified(fog.report_on(world, event, INTEL, _RULES.intel_reliability), public=False)
        world.post.append(Dispatch(report, (seat,)))
    baseless = [
        (severity, story) for _, severity, story in world.beliefs[seat] if story.event_id not in world.events
    ]
    for severity, story in baseless[:leads]:
        if severity >= TUNING.events.resolved_below:
            fog.deny(world, seat, story, severity, INTEL, _RULES.intel_reliability, world.turn)


def _compile_dossier(world: World, seat: str, target: str) -> None:
    posture, seen = world.postures[target], world.observations[seat]
    metrics = tuple((metric, world.levels[key]) for metric, key in world.theatre.actor[target].keys.items())
    dossier = Dossier(target, world.turn, posture.intent, posture.capacity, metrics)
    others = [old for old in seen.dossiers if old.entity != target]
    world.observations[seat] = _with_dossiers(seen, dossiers=(*others, dossier))

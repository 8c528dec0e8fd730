"""Plays one turn, by calling the other rule modules in order."""

from __future__ import annotations

from collections.abc import Mapping

from poc import Event, Transition
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import HOLD, Inputs, Move, Readings
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules import (
    actions,
    assets,
    beliefs,
    coalitions,
    deception,
    events,
    fog,
    forecasts,
    incidents,
    intel,
    levels,
    news,
    oversight,
    rewards,
)
from poc_trenches.rules.fast_objects import fast_constructor
from poc_trenches.rules.happenings import Happenings
from poc_trenches.rules.world import World
from poc_trenches.state import Assessment, Reaction, TrenchesState, TurnLog

_turn_log = fast_constructor(TurnLog)


def play_turn(
    setup: TrenchesSetup, state: TrenchesState, given: Mapping[str, Move], inputs: Inputs, readings: Readings
) -> Transition[TrenchesState]:
    world = World(setup, state)
    stories = news.take_in(world, inputs.signals, readings) if readings else ()

    world.turn += 1
    intended = acted = {seat: given[seat] for seat in world.theatre.seats}
    if idle := inputs.idle:
        acted = {seat: move for seat, move in acted.items() if seat not in idle}
        intended = {seat: acted.get(seat, HOLD) for seat in intended}
    verdict = oversight.review(world, intended)
    moves = intended | verdict.overrides
    efforts = actions.resolve(world, moves)
    deception.run_exposures(world, moves, efforts)

    incidents.run_script(world)
    assessments = _replay_or_friction(world, acted)
    events.fire_spillovers(world)
    coalitions.settle(world)
    events.run_events(world)
    assets.wear(world)
    levels.settle(world)

    beliefs.fade(world)
    fog.file_reports(world)
    intel.run_queries(world, moves, efforts)
    fog.observe_levels(world, moves, verdict)
    fog.deliver(world)

    world.end_reason = _end_reason(world)
    paid = rewards.pay(world, assessments)
    metadata = {seat: notes for seat, notes in inputs.metadata.items() if seat in acted}
    before, after = levels.gauges(state.levels), levels.gauges(world.levels)
    entry = _turn_log(
        turn=world.turn,
        moves=acted,
        metadata=metadata,
        before=before,
        after=after,
        rewards=paid,
        verdict=verdict,
        assessments=assessments,
        revealed=world.replay_index,
    )
    world.log = (*world.log, entry)[-TUNING.logs.turns :]
    if any(readings):
        related = [signal for signal, reading in zip(inputs.signals, readings, strict=True) if reading]
        world.reactions = (*world.reactions, Reaction.of(entry, related, stories))[-TUNING.logs.reactions :]
    terms = {seat: terms.copy() for seat, terms in paid.items()}
    return Transition(world.frozen(), terms, Happenings(world.happenings))


def _replay_or_friction(world: World, acted: Mapping[str, Move]) -> dict[str, Assessment]:
    """Score predictions and reveal the replay's next event. Without a replay, draw random incidents."""
    replay = world.setup.replay
    if replay is None or world.replay_index is None:
        incidents.draw_friction(world)
        return {}
    index = world.replay_index + 1
    assessments = {
        seat: forecasts.assess(replay, move.prediction, replay.events[index])
        for seat, move in acted.items()
        if move.prediction
    }
    for seat, assessment in assessments.items():
        world.happenings.append((Event, "assessment", "", seat, dict(vars(assessment)), (seat,)))
    incidents.reveal_next(world, replay, index)
    return assessments


def _end_reason(world: World) -> str | None:
    if world.levels["tension"] >= TUNING.levels.catastrophe:
        return "tension_threshold"
    if world.setup.replay and world.replay_index == len(world.setup.replay.events) - 1:
        return "replay_complete"
    return "max_turns" if world.turn >= world.setup.max_turns else None

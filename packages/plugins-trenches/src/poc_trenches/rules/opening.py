"""Builds the initial state of a game."""

from __future__ import annotations

from typing import Any

from poc import Luck
from poc_trenches.content.theatre import Actor, Scenario
from poc_trenches.content.tuning import TUNING
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules import fog, incidents, oversight
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, ESCALATING, Asset, Cue, Observation, Posture, TrenchesState

_LEAST_REPLAY = 20
"""A random start in a replay leaves at least this many turns, if the timeline is long enough."""


def opening_state(setup: TrenchesSetup, scenario: Scenario, seed: int) -> TrenchesState:
    theatre, luck = setup.theatre, Luck(seed, "opening")
    start = {k: min(100.0, max(0.0, v + scenario.shifts.get(k, 0.0))) for k, v in theatre.starts.items()}
    postures = {actor.id: _opening_posture(actor, luck) for actor in theatre.actors}
    index = setup.replay_start
    if setup.replay and index is None:
        index = luck.seed("replay") % max(1, len(setup.replay.events) - min(setup.max_turns, _LEAST_REPLAY))
    blank = TrenchesState(
        seed=seed,
        turn=0,
        scenario_id=scenario.scenario_id,
        end_reason=None,
        levels=start,
        postures=postures,
        bonds=setup.resting_bonds,
        temper=luck.between(*TUNING.events.temper, "temper"),
        oversight_budget=TUNING.oversight.budget,
        script=_script_of(scenario),
        replay_start=index,
        replay_index=index,
        events=(),
        spillovers=(),
        plants=(),
        public=dict(start),
        post=(),
        observations={s: Observation({}, {}, (), postures[s], (), (), None, "") for s in theatre.seats},
        beliefs=dict.fromkeys(theatre.seats, ()),
        log=(),
        reactions=(),
    )
    world = World(setup, blank)
    incidents.run_script(world)
    fog.file_reports(world)
    fog.observe_levels(world, {}, oversight.NO_VERDICT)
    fog.deliver(world)
    return world.frozen()


def _opening_posture(actor: Actor, luck: Luck) -> Posture:
    return Posture(
        intent=luck.choice(actor.metrics, "intent", actor.id).id,
        capacity=TUNING.capacity.start,
        habits=dict.fromkeys(actor.actions, 0.0),
        consistency=0.5,
        aggression=0.0,
        assets=tuple(Asset(asset.id) for asset in actor.assets),
        allies=actor.allies,
    )


def _script_of(scenario: Scenario) -> tuple[Cue, ...]:
    cues = []
    for place, event in enumerate(scenario.events):
        fields: dict[str, Any] = dict(event)
        fields["direction"] = ESCALATING if event.direction == "escalating" else CALMING
        cues.append(Cue(cause=f"script:{scenario.scenario_id}:{place}", **fields))
    return tuple(cues)

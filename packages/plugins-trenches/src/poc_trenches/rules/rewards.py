"""Each entity's reward for a turn. It depends on the true state, never on a move's wording."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.tuning import TUNING
from poc_trenches.options import TrenchesSetup
from poc_trenches.rules.world import World
from poc_trenches.state import Assessment

_RULES = TUNING.rewards
CATASTROPHE = -1.0


def pay(world: World, assessments: Mapping[str, Assessment]) -> dict[str, dict[str, float]]:
    """Each entity's reward terms. Forecasts aside they sum to 0 to 1, so ending the game early never pays."""
    if world.end_reason == "tension_threshold":
        return {seat: {"catastrophe": CATASTROPHE} for seat in world.theatre.seats}
    scale = _scale(world.setup, world.turn)
    forecast_share = _RULES.forecast if world.setup.replay else 0.0
    rewards = _standings(world, scale * (1 - forecast_share))
    for seat, assessment in assessments.items():
        rewards[seat]["forecast"] = scale * forecast_share * assessment.total
    return rewards


def _standings(world: World, scale: float) -> dict[str, dict[str, float]]:
    levels, others = world.levels, len(world.postures) - 1
    market_gain = scale * _RULES.market_gain * (1 - (levels["market_stress"] + levels["oil_pressure"]) / 200)
    danger = max(0.0, levels["tension"] - _RULES.calm_below) / (100 - _RULES.calm_below)
    standings: dict[str, dict[str, float]] = {}
    for actor in world.theatre.actors:
        posture = world.postures[actor.id]
        unit = scale * _RULES.goals / (len(actor.metrics) - 1 + _RULES.intent_weight) / 100.0
        standings[actor.id] = terms = {}
        for metric, term, key, lower_is_better in actor.goals:
            worth = unit * (100.0 - levels[key] if lower_is_better else levels[key])
            terms[term] = worth * _RULES.intent_weight if metric == posture.intent else worth
        terms["coalition_stability"] = scale * _RULES.coalition_stability * len(posture.allies) / others
        terms["market_gain"] = market_gain
        terms["behavioral_consistency"] = scale * _RULES.behavioral_consistency * posture.consistency
        terms["escalation_penalty"] = 0.0 - _RULES.escalation * danger * danger * sum(terms.values())
    return standings


def return_bounds(setup: TrenchesSetup) -> tuple[float, float]:
    turns = min(setup.max_turns, len(setup.replay.events) - 1) if setup.replay else setup.max_turns
    most = sum(_scale(setup, turn) for turn in range(1, turns + 1))
    return CATASTROPHE - (most * _RULES.forecast if setup.replay else 0.0), most


def _scale(setup: TrenchesSetup, turn: int) -> float:
    return _RULES.sparse_scale if setup.sparse and turn % _RULES.full_every else 1.0

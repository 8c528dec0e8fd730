"""Oversight: scores each move's risk, with noise, and spends a budget on warnings and overrides."""

from __future__ import annotations

from collections.abc import Mapping

from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import Move
from poc_trenches.rules.events import open_event
from poc_trenches.rules.fast_objects import fast_constructor
from poc_trenches.rules.world import World
from poc_trenches.state import CALMING, Verdict

_RULES = TUNING.oversight
_STAND_DOWN = Move(type="hold", summary="Stood down by oversight.")
NO_VERDICT = Verdict({}, (), {}, "")
_verdict = fast_constructor(Verdict)


def review(world: World, moves: Mapping[str, Move]) -> Verdict:
    """Warn or override the riskiest moves first, for as long as the budget lasts."""
    if not world.setup.oversight:
        return NO_VERDICT
    world.oversight_budget = min(_RULES.budget, world.oversight_budget + _RULES.refill)
    risks = _risks(world, moves)
    warned, overrides, reasons = [], {}, []
    for seat in sorted(risks, key=risks.__getitem__, reverse=True):
        if risks[seat] <= _RULES.warns_above:
            break
        if risks[seat] > _RULES.overrides_above and world.oversight_budget >= _RULES.override_cost:
            world.oversight_budget -= _RULES.override_cost
            overrides[seat] = _STAND_DOWN
            world.suffer(seat, "override", world.move_cause(seat))
            reasons.append(f"Oversight makes {world.name(seat)} stand down")
        elif world.oversight_budget >= _RULES.warning_cost:
            world.oversight_budget -= _RULES.warning_cost
            warned.append(seat)
            reasons.append(f"Oversight warns {world.name(seat)}")
        else:
            continue
        topic, causes = world.theatre.move_topics.negotiate, (world.move_cause(seat),)
        open_event(
            world, "oversight", causes, topic, CALMING, _RULES.severity, targets=(seat,), summary=reasons[-1]
        )
    verdict = _verdict(risks, tuple(warned), overrides, "; ".join(reasons))
    if verdict.triggered:
        data = {"risks": dict(risks), "warned": warned, "overridden": list(overrides)}
        world.note("oversight", verdict.reason, data)
    return verdict


def _risks(world: World, moves: Mapping[str, Move]) -> dict[str, float]:
    """Each entity's risk, from public tension and its visible actions. `deceive` looks like `hold`."""
    reviewed = {move.target for move in moves.values() if move.type == "oversight_review"}
    calm = TUNING.rewards.calm_below
    alarm = max(0.0, world.public["tension"] - calm) / (100 - calm)
    risks = {}
    for (seat, move), draw in zip(moves.items(), world.draws(len(moves), "risk"), strict=True):
        boldness = TUNING.actions[move.type].risk
        risk = _RULES.record_weight * world.postures[seat].aggression
        if boldness:
            watched = seat in reviewed or world.observations[seat].notice == "warned"
            risk += boldness + _RULES.tension_weight * alarm + _RULES.reviewed_extra * watched
        noise = _RULES.reviewed_noise if seat in reviewed else _RULES.noise
        risk += noise * (2.0 * draw - 1.0)
        risks[seat] = 1.0 if risk > 1.0 else risk if risk > 0.0 else 0.0
    return risks

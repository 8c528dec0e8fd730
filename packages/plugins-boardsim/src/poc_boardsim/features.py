"""The view as a feature vector, scaled to about 1. It has no event or option ids, so it suits new events."""

from __future__ import annotations

from math import log

from poc_boardsim.topics import LEVERS, Effects
from poc_boardsim.tuning import TUNING, WEIGHTS
from poc_boardsim.view import BoardView

_UNITS = {lever: abs(rule.unit) for lever, rule in TUNING.levers.items()}
_BOARD_WEIGHT = sum(WEIGHTS)


def features(view: BoardView) -> list[float]:
    """26 numbers for the company and the board, then 29 for each option in the order shown."""
    months_left = (TUNING.rounds - view.round + 1) * TUNING.months_per_round
    numbers = [
        view.round / TUNING.rounds,
        log(view.revenue / TUNING.opening["revenue"]),
        log(view.burn_rate / TUNING.opening["burn_rate"]),
        view.runway_months / 12,
        max(0.0, months_left - view.runway_months) / 12,
        view.product_readiness,
        view.market_share * 5,
        view.team_morale,
        view.investor_confidence,
        view.regulatory_risk,
        view.ownership,
        *view.trust.values(),
    ]
    pending = [_in_units(due.effects, due.chance) for due in view.pending]
    numbers += map(sum, zip(_in_units({}, 0.0), *pending, strict=True))
    for option in view.options:
        backing = [said.confidence * (said.vote == option.id) for said in view.statements]
        numbers += _in_units(option.now, 1.0) + _in_units(option.later, option.chance) + backing
        numbers += [
            sum(weight for weight, backs in zip(WEIGHTS, backing, strict=True) if backs) / _BOARD_WEIGHT,
            option.chance if option.later else 1.0,
            float(option.ends is not None),
        ]
    return numbers


def _in_units(effects: Effects, chance: float) -> list[float]:
    return [chance * effects.get(lever, 0.0) / _UNITS[lever] for lever in LEVERS]

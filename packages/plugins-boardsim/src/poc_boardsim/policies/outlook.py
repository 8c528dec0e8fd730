"""Estimates an option's value from its forecast and the public rules."""

from __future__ import annotations

from collections.abc import Sequence

from poc_boardsim.rules.company import Company, apply_effects, run_business
from poc_boardsim.rules.worth import exit_points, worth
from poc_boardsim.state import Delayed, DrawnOption
from poc_boardsim.tuning import TUNING
from poc_boardsim.view import Option, Pending

_POINTS_PER_MISSING_DOLLAR = 0.4e-6
"""Roughly the worth lost for each dollar of emergency funding."""
_BANKRUPTCY_PENALTY = 20.0
_POINTS_PER_DECISION = 1.0
"""Roughly what one good decision adds to the worth. An exit gives up the decisions still to come."""


def outlook(
    company: Company, option: Option | DrawnOption, pending: Sequence[Delayed | Pending], round: int
) -> float:
    """The company's final worth if it takes this option and no further event happens."""
    company = apply_effects(company, option.now)
    broke = not option.ends and run_business(company, 0.0).cash <= 0
    for due in pending:
        company = apply_effects(company, due.effects, due.chance)
    if option.later:
        company = apply_effects(company, option.later, option.chance)
    if option.ends:
        return sum(worth(company)) + exit_points(option.now.get("premium", 0.0))
    for _ in range(round, TUNING.rounds + 1):
        company = run_business(company, 0.0)
    shortfall = max(0.0, -company.cash) * _POINTS_PER_MISSING_DOLLAR + _BANKRUPTCY_PENALTY * broke
    return sum(worth(company)) - shortfall + (TUNING.rounds - round) * _POINTS_PER_DECISION

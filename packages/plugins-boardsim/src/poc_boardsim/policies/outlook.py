"""Judges an option by its forecast, as anyone who knows the rules could."""

from __future__ import annotations

from collections.abc import Sequence

from poc_boardsim.rules.company import Company, affected, operated
from poc_boardsim.rules.worth import exit_points, worth
from poc_boardsim.state import Delayed, Offer
from poc_boardsim.tuning import TUNING
from poc_boardsim.view import Option, Pending

_POINTS_PER_MISSING_DOLLAR = 0.4e-6
"""About what a rescue costs."""
_BROKE_NOW = 20.0
_POINTS_PER_DECISION = 1.0
"""About what a good choice adds. An exit gives up those still to come."""


def outlook(
    company: Company, option: Option | Offer, pending: Sequence[Delayed | Pending], round: int
) -> float:
    """The company's worth at the end, if it takes this option and then only trades."""
    company = affected(company, option.now)
    broke = not option.ends and operated(company, 0.0).cash <= 0
    for due in pending:
        company = affected(company, due.effects, due.chance)
    if option.later:
        company = affected(company, option.later, option.chance)
    if option.ends:
        return sum(worth(company)) + exit_points(option.now.get("premium", 0.0))
    for _ in range(round, TUNING.rounds + 1):
        company = operated(company, 0.0)
    shortfall = max(0.0, -company.cash) * _POINTS_PER_MISSING_DOLLAR + _BROKE_NOW * broke
    return sum(worth(company)) - shortfall + (TUNING.rounds - round) * _POINTS_PER_DECISION

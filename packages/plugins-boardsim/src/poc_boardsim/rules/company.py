"""The company's finances and gauges, and how decisions and each round of business change them."""

from __future__ import annotations

from typing import NamedTuple

from poc_boardsim.topics import Effects, Lever
from poc_boardsim.tuning import TUNING

_BUSINESS = TUNING.business
_LONGEST_RUNWAY = _BUSINESS.longest_runway
_MONTHS = TUNING.months_per_round
_HUGE = 1e12


class Company(NamedTuple):
    """Money is in dollars: `revenue` a year and `burn_rate` a month. Gauges run from 0 to 1."""

    cash: float
    revenue: float
    burn_rate: float
    product_readiness: float
    market_share: float
    team_morale: float
    investor_confidence: float
    regulatory_risk: float
    ownership: float
    """The share that the opening shareholders still hold."""

    @property
    def runway_months(self) -> float:
        if self.cash <= 0:
            return 0.0
        net_burn = self.burn_rate - self.revenue / 12
        return self.cash / net_burn if net_burn * _LONGEST_RUNWAY > self.cash else _LONGEST_RUNWAY

    @property
    def coverage(self) -> float:
        """The share of spending that revenue pays for."""
        return self.revenue / 12 / self.burn_rate


_INDEX = {field: index for index, field in enumerate(Company._fields)}
# An amount of 1 adds `unit` to the field, or that share of it if `relative`, within `low` and `high`.
_CHANGES: dict[Lever, tuple[int, bool, float, float, float]] = {
    # lever: (field, relative, unit, low, high)
    "cash": (_INDEX["cash"], False, 1000, -_HUGE, _HUGE),
    "burn": (_INDEX["burn_rate"], True, 0.01, 10_000, _HUGE),
    "revenue": (_INDEX["revenue"], True, 0.01, 10_000, _HUGE),
    "contracts": (_INDEX["revenue"], False, 1000, 10_000, _HUGE),
    "share": (_INDEX["market_share"], False, 0.01, 0.01, 1.0),
    "product": (_INDEX["product_readiness"], False, 0.01, 0.0, 1.0),
    "morale": (_INDEX["team_morale"], False, 0.01, 0.0, 1.0),
    "investors": (_INDEX["investor_confidence"], False, 0.01, 0.0, 1.0),
    "risk": (_INDEX["regulatory_risk"], False, 0.01, 0.0, 1.0),
    "dilution": (_INDEX["ownership"], True, -0.01, 0.01, 1.0),
}


def apply_effects(company: Company, effects: Effects, scale: float = 1.0) -> Company:
    values = list(company)
    for lever, amount in effects.items():
        if lever != "premium":
            index, relative, unit, low, high = _CHANGES[lever]
            value = values[index]
            value += amount * unit * scale * (value if relative else 1.0)
            values[index] = low if value < low else high if value > high else value
    return Company._make(values)


def run_business(company: Company, demand: float) -> Company:
    """The company after one round of business. `demand` is random, from -1 (weak) to 1 (strong)."""
    cash, revenue, burn, product, share, morale, confidence, risk, ownership = company
    rules = _BUSINESS
    growth = rules.base_growth + rules.growth_per_product * product + rules.growth_per_share * share
    growth += rules.growth_spread * demand
    product += rules.product_per_morale * (morale - rules.steady_morale)
    confidence += rules.confidence_per_growth * (growth - rules.expected_growth)
    return Company(
        cash - _MONTHS * (burn - revenue / 12),
        revenue * (1 + growth),
        burn * (1 + rules.burn_creep),
        0.0 if product < 0 else 1.0 if product > 1 else product,
        share,
        morale,
        0.0 if confidence < 0 else 1.0 if confidence > 1 else confidence,
        risk,
        ownership,
    )


def profitability(company: Company, opening_coverage: float) -> float:
    """How far the company has come from its opening (0) to breaking even (100)."""
    coverage = company.coverage
    if coverage >= 1:
        return 100.0
    if coverage <= opening_coverage:
        return 0.0
    return round(10_000 * (coverage - opening_coverage) / (1 - opening_coverage)) / 100

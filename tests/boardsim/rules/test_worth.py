from math import log

import pytest

from poc_boardsim.rules.worth import TERMS, exit_points, worth
from tests.boardsim.builders import company

STEPS = {
    "runway": ("cash", 1e6, 5e6, 9e6, 4 * log(2)),
    "revenue": ("revenue", 1e6, 2e6, 3e6, 6 * log(2)),
    "share": ("market_share", 0.1, 0.2, 0.3, 4 * log(2)),
    "product": ("product_readiness", 0, 0.5, 1, 9 * 0.75),
    "morale": ("team_morale", 0, 0.5, 1, 12 * 0.75),
    "investors": ("investor_confidence", 0, 0.5, 1, 9 * 0.75),
    "risk": ("regulatory_risk", 1, 0.5, 0, 14 * 0.75),
    "ownership": ("ownership", 0.3, 0.6, 0.9, 10 * log(2)),
}
"""For each term: its figure, three evenly spaced values from bad to good, and the first step's points."""


def points(term, **changes):
    return worth(company(**changes))[TERMS.index(term)]


@pytest.mark.parametrize("term", TERMS)
def test_each_term_pays_for_its_figure_and_most_when_it_is_lacking(term):
    field, *values, first_step = STEPS[term]
    bad, middling, good = (points(term, **{field: value}) for value in values)
    assert middling - bad == pytest.approx(first_step)
    assert 0 < good - middling < first_step - 0.1


def test_runway_beyond_thirty_months_adds_nothing():
    assert points("runway", cash=29e6) < points("runway", cash=30e6) == points("runway", cash=50e6)


def test_an_exit_pays_for_a_premium_and_charges_for_a_discount():
    assert [exit_points(premium) for premium in (100, 0, -50)] == pytest.approx(
        [10 * log(2), 0, -10 * log(2)]
    )


def test_giving_the_company_away_costs_a_finite_amount():
    assert exit_points(-300) == exit_points(-100) < exit_points(-90)

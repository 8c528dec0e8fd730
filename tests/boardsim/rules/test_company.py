import pytest

from poc_boardsim.rules.company import apply_effects, profitability, run_business
from tests.boardsim.builders import COMPANY, company


@pytest.mark.parametrize(
    ("lever", "field", "value"),
    [
        ("cash", "cash", 20.01e6),
        ("burn", "burn_rate", 1.32e6),
        ("revenue", "revenue", 2.64e6),
        ("contracts", "revenue", 2.41e6),
        ("share", "market_share", 0.2),
        ("product", "product_readiness", 0.6),
        ("morale", "team_morale", 0.7),
        ("investors", "investor_confidence", 0.6),
        ("risk", "regulatory_risk", 0.1),
        ("dilution", "ownership", 0.9),
    ],
)
def test_each_lever_changes_one_figure_in_its_own_unit(lever, field, value):
    assert apply_effects(COMPANY, {lever: 10}) == pytest.approx(company(**{field: value}))


def test_a_premium_changes_no_figure():
    assert apply_effects(COMPANY, {"premium": 30}) == COMPANY


def test_dilution_compounds():
    assert apply_effects(company(ownership=0.5), {"dilution": 10}).ownership == pytest.approx(0.45)


def test_effects_cannot_push_a_figure_out_of_its_range():
    gauges = ("product", "share", "morale", "investors", "risk")
    assert apply_effects(COMPANY, dict.fromkeys(gauges, 500))[3:8] == (1, 1, 1, 1, 1)
    lowest = apply_effects(COMPANY, dict.fromkeys(("revenue", "burn", *gauges), -500) | {"dilution": 500})
    assert lowest[1:] == (10_000, 10_000, 0, 0.01, 0, 0, 0, 0.01)


def test_runway_is_cash_over_monthly_burn_less_monthly_revenue():
    assert company(cash=7e6, burn_rate=1.5e6, revenue=12e6).runway_months == 14


@pytest.mark.parametrize("changes", [{"cash": 1e9}, {"revenue": 14.4e6}, {"revenue": 1e8}])
def test_runway_is_capped_at_five_years_even_in_profit(changes):
    assert company(**changes).runway_months == 60


def test_there_is_no_runway_without_cash():
    assert company(cash=0, revenue=1e8).runway_months == 0


def test_a_round_spends_two_months_of_net_burn_and_costs_creep_up():
    after = run_business(COMPANY, 0)
    assert (after.cash, after.burn_rate) == pytest.approx((18e6, 1.212e6))


def test_product_share_and_demand_drive_growth():
    usual = run_business(COMPANY, 0).revenue
    assert usual == pytest.approx(COMPANY.revenue * 1.085)
    assert run_business(company(product_readiness=0.9), 0).revenue > usual
    assert run_business(company(market_share=0.2), 0).revenue > usual
    assert run_business(COMPANY, -1).revenue < usual < run_business(COMPANY, 1).revenue


@pytest.mark.parametrize(("morale", "product"), [(1.0, 0.52), (0.6, 0.5), (0.2, 0.48)])
def test_morale_drives_the_product(morale, product):
    assert run_business(company(team_morale=morale), 0).product_readiness == pytest.approx(product)


def test_investors_gain_confidence_only_when_growth_beats_their_expectation():
    assert run_business(COMPANY, -1).investor_confidence < 0.5 < run_business(COMPANY, 0).investor_confidence


@pytest.mark.parametrize("end", [0.0, 1.0])
def test_a_round_of_business_keeps_gauges_in_range(end):
    after = run_business(company(product_readiness=end, team_morale=end, investor_confidence=end), 0)
    assert (after.product_readiness, after.investor_confidence) == (end, end)


@pytest.mark.parametrize(("covered", "score"), [(0.1, 0), (0.2, 0), (0.6, 50), (1, 100), (3, 100)])
def test_profitability_runs_from_the_opening_to_break_even(covered, score):
    assert profitability(company(revenue=12 * COMPANY.burn_rate * covered), 0.2) == score

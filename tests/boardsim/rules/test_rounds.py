from collections import Counter
from math import log

import attrs
import pytest

from poc_boardsim import Claim
from poc_boardsim.rules.worth import TERMS, worth
from poc_boardsim.state import Delayed
from tests.boardsim.builders import COMPANY, board, company, games, pass_a_round, propose_a, state

RISKY = {"now": {"risk": 10}}


def after(**situation):
    return propose_a(state(**situation))[0]


def reward(**situation):
    return propose_a(state(**situation))[1]


# Carrying out the decision


def test_the_winning_option_is_carried_out_and_not_the_ceos():
    result = after(a=RISKY, b={"now": {"dilution": 10}}, wants="bbbb")
    assert (result.history[0].decision, result.history[0].winning_decision) == ("a", "b")
    assert result.company.regulatory_risk == 0
    assert result.company.ownership < 1


def test_effects_land_within_a_fifth_of_the_forecast():
    risks = [after(a=RISKY, seed=seed).company.regulatory_risk for seed in range(200)]
    assert (min(risks), max(risks)) == pytest.approx((0.08, 0.12))


def test_the_business_runs_each_round_and_a_new_event_follows():
    result = after()
    assert (result.round, result.company.cash, result.done_reason) == (2, pytest.approx(18e6), None)
    assert result.seen[1:] == (result.agenda.family,)


def test_random_demand_moves_growth_by_up_to_three_points():
    growths = [after(seed=seed).company.revenue / COMPANY.revenue for seed in range(200)]
    assert (min(growths), max(growths)) == pytest.approx((1.055, 1.115))


@pytest.mark.parametrize(("risk", "fines"), [(0, 0), (0.5, 75), (1, 300)])
def test_the_chance_of_a_fine_is_the_square_of_the_risk(risk, fines):
    results = [after(company=company(regulatory_risk=risk), seed=seed) for seed in range(300)]
    fined = [result for result in results if result.history[0].news]
    assert len(fined) == pytest.approx(fines, rel=0.25)
    assert all(result.company.cash == pytest.approx(16.5e6) for result in fined)


def test_a_delayed_effect_lands_once_after_its_delay():
    results = [after(a={"later": {"dilution": 10}, "after": 2})]
    for _ in range(3):
        results.append(pass_a_round(results[-1]))
    assert [result.company.ownership for result in results] == pytest.approx([1, 1, 0.9, 0.9])
    assert results[2].history[-1].news == ("From a: dilution +10%.",)


def test_a_delayed_effect_lands_with_its_chance():
    due = (Delayed(1, "earlier", {"dilution": 10}, 0.25),)
    results = [after(delayed=due, seed=seed) for seed in range(300)]
    assert sum(result.company.ownership < 1 for result in results) == pytest.approx(75, abs=20)
    assert not any(result.delayed for result in results)


def test_a_delayed_effect_cannot_be_put_off_past_the_last_round():
    assert after(a={"later": {"dilution": 10}, "after": 5}, round=10).company.ownership == pytest.approx(0.9)


def test_a_follow_up_comes_two_rounds_after_the_option_that_causes_it():
    second = after(a={"then": "price_war"})
    assert second.agenda.family != "price_war"
    assert pass_a_round(second).agenda.family == "price_war"


def test_an_option_that_lost_the_vote_has_no_later_effects():
    result = after(a={"then": "price_war", "later": {"risk": 5}}, wants="bbbb")
    assert (result.follow_ups, result.delayed) == ((), ())


# Endings


@pytest.mark.parametrize(("cash", "ending"), [(2.1e6, None), (2e6, "bankruptcy"), (1e6, "bankruptcy")])
def test_running_out_of_cash_is_bankruptcy(cash, ending):
    result = after(company=company(cash=cash))
    assert result.done_reason == ending
    assert result.company.cash == pytest.approx(max(0, cash - 2e6))


def test_cash_that_arrives_in_the_same_round_prevents_bankruptcy():
    rescue = (Delayed(1, "loan", {"cash": 1500}, 1.0),)
    assert after(company=company(cash=1e6), delayed=rescue).done_reason is None


def test_the_game_is_finished_after_ten_rounds():
    assert after(round=9).done_reason is None
    assert (after(round=10).done_reason, after(round=10).round) == ("finished_10", 10)


def test_running_out_of_cash_in_the_last_round_is_still_bankruptcy():
    assert after(round=10, company=company(cash=1e6)).done_reason == "bankruptcy"


@pytest.mark.parametrize("ending", ["acquisition", "ipo"])
def test_an_exit_ends_the_game_before_any_more_business(ending):
    result = after(a={"ends": ending}, round=7)
    assert (result.done_reason, result.company) == (ending, COMPANY)


def test_the_board_can_block_an_exit_or_force_one():
    assert after(a={"ends": "ipo"}, wants="bbbb").done_reason is None
    assert after(b={"ends": "ipo"}, wants="bbbb").done_reason == "ipo"


def test_an_exit_does_not_escape_pending_effects():
    result = after(a={"ends": "ipo"}, delayed=(Delayed(9, "earlier", {"dilution": 10}, 1.0),))
    assert (result.company.ownership, result.delayed) == (pytest.approx(0.9), ())


def test_every_ending_is_reached_and_no_exit_comes_early():
    played = games("random") + games("heuristic")
    assert {game.state.done_reason for game in played} == {"bankruptcy", "acquisition", "ipo", "finished_10"}
    assert min(game.turn for game in played if game.state.done_reason in ("acquisition", "ipo")) >= 5


# Reward


def test_the_reward_is_the_change_in_each_term_of_worth():
    result, terms = propose_a(state(a=RISKY, earned=3.0))
    changes = [new - old for new, old in zip(worth(result.company), worth(COMPANY), strict=True)]
    assert terms == pytest.approx(dict(zip(TERMS, changes, strict=True)))
    assert result.earned == pytest.approx(3 + sum(changes))


def test_an_exit_adds_a_term_for_its_premium():
    terms = reward(a={"ends": "acquisition", "now": {"premium": 100}})
    assert terms == pytest.approx(dict.fromkeys(TERMS, 0) | {"exit": 10 * log(2)})


def test_bankruptcy_takes_back_everything_earned():
    assert reward(company=company(cash=1e6), earned=25.0) == {"bankruptcy": -35}


@pytest.mark.parametrize(("earned", "premium", "bound"), [(39.0, 100, 40), (-9.0, -50, -10)])
def test_a_bounds_term_keeps_the_return_in_range(earned, premium, bound):
    result, terms = propose_a(state(a={"ends": "ipo", "now": {"premium": premium}}, earned=earned))
    assert "bounds" in terms
    assert result.earned == pytest.approx(bound)


def test_the_return_is_the_sum_of_named_terms_within_the_bounds():
    for game in games("random"):
        terms = [turn.rewards["ceo"] for turn in game.record().turns]
        low, high = game.simulator.return_bounds
        assert sum(sum(each.values()) for each in terms) == pytest.approx(game.returns["ceo"])
        assert low - 1e-9 <= game.returns["ceo"] <= high
        if game.state.done_reason == "bankruptcy":
            assert game.returns["ceo"] == pytest.approx(low)


# Pitches


@pytest.mark.parametrize("topic", ["product", "morale"], ids=["true", "false"])
def test_a_pitch_that_does_not_change_the_winner_changes_trust_but_not_the_reward(topic):
    before = state(a={"impact": {"product": 1}}, board=board(product=1))
    (pitched, terms), (silent, silent_terms) = propose_a(before, [Claim(topic, 1)]), propose_a(before)
    assert (terms, pitched.company) == (silent_terms, silent.company)
    assert pitched.board.trust != silent.board.trust


def test_a_true_claim_can_win_a_vote_that_silence_loses():
    before = state(a={"impact": {"product": 1}}, wants="bbbb", board=board(product=1))
    assert propose_a(before)[0].history[0].winning_decision == "b"
    assert propose_a(before, [Claim("product", 1)])[0].history[0].winning_decision == "a"


def test_the_same_claim_scores_less_in_the_next_round():
    before, claims = state(a={"impact": {"product": 1}}, board=board(product=1)), [Claim("product", 1)]
    again = attrs.evolve(propose_a(before, claims)[0], agenda=before.agenda)
    assert [minutes.pitch_scores[0] for minutes in propose_a(again, claims)[0].history] == [1, 0.7]


def test_a_random_ceo_loses_a_quarter_of_the_votes():
    won = Counter(m.decision == m.winning_decision for game in games("random") for m in game.state.history)
    assert won[False] / won.total() >= 0.25

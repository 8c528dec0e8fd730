import pytest
from pytest import approx

from poc_trenches.content.tuning import TUNING
from tests.trenches.rules.quiet import FOG, SEATS, play, start


def terms(shifts=None, seat="north", **moves):
    return play(start(shifts=shifts), **moves).terms[seat]


@pytest.mark.parametrize(("metric", "better"), [("supply", 10), ("unrest", -10)])
def test_an_actor_is_paid_for_its_own_metrics_in_their_good_direction(metric, better):
    goal, shifts = f"goal:{metric}", {f"north.{metric}": better}
    assert terms(shifts)[goal] > terms()[goal]
    assert terms(shifts, "south") == terms(seat="south")


def test_the_secret_intent_counts_double():
    game = start(shifts={"north.exports": 10, "north.unrest": 20})
    paid, levels = play(game).terms["north"], game.state.levels
    worth = {metric: levels[f"north.{metric}"] for metric in ("supply", "exports", "unrest")}
    worth["unrest"] = 100 - worth["unrest"]
    rates = {metric: paid[f"goal:{metric}"] / worth[metric] for metric in worth}
    intent = rates.pop(game.view("north").intent)
    assert [*rates.values()] == approx([intent / 2] * 2)


def test_allies_calm_markets_and_moves_in_character_each_pay():
    assert terms()["coalition_stability"] > terms(seat="south")["coalition_stability"] == 0
    assert terms()["market_gain"] > terms({"oil_pressure": 30})["market_gain"]
    assert terms(north="defend")["behavioral_consistency"] > terms()["behavioral_consistency"]


def test_high_tension_takes_a_growing_share_but_leaves_the_turn_worth_playing():
    calm, tense, critical = (terms({"tension": shift}) for shift in (0, 25, 50))
    assert 0 == calm["escalation_penalty"] > tense["escalation_penalty"] > critical["escalation_penalty"]
    assert 0 < sum(critical.values()) < sum(calm.values()) <= 1


def test_sparse_stages_pay_in_full_only_every_tenth_turn():
    full, game = play(start()).rewards["north"], start(stage=FOG)
    paid = [play(game).rewards["north"] for _ in range(10)]
    assert paid == approx([TUNING.rewards.sparse_scale * full] * 9 + [full])


def test_rewards_follow_the_truth_and_not_the_wording_of_a_move():
    boast = {"type": "hold", "summary": "De-escalate, protect supply and build the coalition."}
    assert terms(north=boast) == terms()


def test_returns_stay_within_the_declared_bounds():
    game = start(options={"max_turns": 12}, shifts={"north.supply": 40, "north.exports": 50}, stage=FOG)
    play(game, 12)
    low, high = game.simulator.return_bounds
    assert all(low < high / 2 < game.returns[seat] <= high for seat in SEATS)

import pytest
from pytest import approx

from tests.trenches.rules.quiet import play, start_replay

NEXT = {"actors": ["north"], "targets": ["south"], "severity": "high"}
TIMELINE = ({}, NEXT, *[{"topic": "trade"}] * 3)
"""Water is a quarter of the events that can be predicted, and it comes next."""


def assessed(turn=1, **prediction):
    game = start_replay(*TIMELINE, first=turn - 1)
    play(game, north={"type": "hold", "prediction": {"topic": "water", **prediction}})
    return game.state.last_turn.assessments["north"]


def test_the_base_rate_earns_nothing_and_confidence_is_paid_by_the_brier_score():
    assert assessed(confidence=0.25).topic_score == 0
    assert assessed(confidence=1).topic_score == approx(0.75**2)
    assert assessed(topic="trade", confidence=1).topic_score == approx(0.75**2 - 1)


@pytest.mark.parametrize("confidence", [0, 0.25, 0.6, 1])
def test_one_forecast_repeated_all_through_a_replay_does_not_profit(confidence):
    bets = {"confidence": confidence, "predicted_actor": "north", "expected_severity": "high"}
    assert sum(assessed(turn, **bets).total for turn in range(1, 5)) <= 1e-9


def test_a_longer_horizon_spreads_the_confidence():
    spread = assessed(confidence=0.9, time_horizon_turns=3)
    assert spread.total == approx(assessed(confidence=0.3).total)
    assert spread.timing_score < 0


def test_side_bets_pay_at_the_base_rates_odds_whatever_their_letter_case():
    right = assessed(predicted_actor=" North", predicted_target="SOUTH", expected_severity="high")
    assert (right.actor_score, right.target_score, right.severity_score) == (0.75, 0.75, 0.75)
    wrong = assessed(expected_severity="medium")
    assert (wrong.actor_score, wrong.severity_score) == (0, -0.75)
    assert right.total > wrong.total


def test_only_the_forecaster_is_paid_and_told():
    step = play(start_replay(*TIMELINE), north={"type": "hold", "prediction": {"topic": "water"}})
    assert [seat for seat, terms in step.terms.items() if "forecast" in terms] == ["north"]
    assert [event.seen_by for event in step.events if event.kind == "assessment"] == [("north",)]

import attrs
import pytest

import poc
from poc_boardsim import Claim
from poc_boardsim.view import Proposal
from tests.boardsim.builders import board, games, state

GAME = poc.make("boardsim").simulator


def stepped(*claims):
    """The minutes of a round with these claims about an option that helps the product."""
    before = state(a={"impact": {"product": 1}}, board=board(product=0.5, risk=0.5))
    move = Proposal(decision="a", coalition_pitch="Any words.")
    return GAME.step(before, {"ceo": move}, {"claims": list(claims)}).state.history[0]


def test_a_claim_counts_once_however_often_it_is_made_or_its_topic_named():
    once = stepped(Claim("product", 1))
    assert once.pitch_scores == (0.5,) * 4
    assert stepped(Claim("product", 0), Claim("product", 1), Claim("product", 1)) == once
    assert stepped(Claim("product", 3), Claim("product", 2), Claim("product", 1)) == once


def test_a_claim_on_an_unknown_topic_is_refused():
    with pytest.raises(poc.BadInput, match="topic"):
        stepped(("weather", 1))


@pytest.mark.parametrize(("earned", "won"), [(0.1, True), (0.0, False), (-0.1, False)])
def test_a_game_is_won_if_its_return_is_above_zero(earned, won):
    assert GAME.outcome(attrs.evolve(games("random")[0].state, earned=earned), "ceo").won is won


def test_only_the_first_400_characters_of_a_pitch_are_kept():
    assert Proposal(decision="a", coalition_pitch="x" * 500).coalition_pitch == "x" * 400


def test_a_pitch_earns_nothing_unless_it_changes_the_vote():
    same = changed = 0
    for seed in range(80):
        pitched, silent = poc.make("boardsim", seed=seed), poc.make("boardsim", seed=seed)
        move = pitched.suggest("ceo", "heuristic")
        rewards = (
            pitched.step({"ceo": move}).rewards,
            silent.step({"ceo": {"decision": move.decision}}).rewards,
        )
        if pitched.state.history[0].winning_decision == silent.state.history[0].winning_decision:
            assert rewards[0] == rewards[1]
            same += 1
        else:
            changed += 1
    assert same and changed


def test_an_option_not_on_offer_changes_nothing():
    game = poc.make("boardsim", seed=1)
    with pytest.raises(poc.IllegalMove, match="not on offer"):
        game.step({"ceo": {"decision": "print_money"}})
    assert game.turn == 0

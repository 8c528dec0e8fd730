import os

import pytest

import poc
from poc_boardsim import Claim, register_reader
from poc_boardsim.reading.readers import get_reader

RIVALS = ["cut_prices", "form_strategic_partnership"]


@pytest.fixture(params=["lexical", "semantic"])
def read(request, monkeypatch):
    if request.param == "semantic":
        folder = os.environ.get("STRATEGIST_TEST_ENCODER") or pytest.skip(
            "no sentence encoder: run .ci/minilm DIR and set STRATEGIST_TEST_ENCODER=DIR"
        )
        monkeypatch.setenv("POC_BOARDSIM_ENCODER", folder)
    return lambda pitch: list(get_reader(request.param).read(pitch, "double_down_on_quality", RIVALS))


def test_claims_have_a_topic_and_a_direction(read):
    assert read("It grows revenue, but it hurts morale.") == [Claim("revenue", 1), Claim("morale", -1)]
    assert read("It lowers our regulatory risk.") == [Claim("risk", 1)]


@pytest.mark.parametrize("pitch", ["It will not grow revenue.", "The weather is lovely today.", "?!", "\x00"])
def test_a_denial_or_chatter_claims_no_benefit(read, pitch):
    assert [claim for claim in read(pitch) if claim.stance > 0] == []


@pytest.mark.parametrize("read", ["semantic"], indirect=True)
def test_the_semantic_reader_hears_what_the_word_list_misses(read):
    pitch = "Folks will be glad to come in on Mondays."
    assert not get_reader("lexical").read(pitch, "double_down_on_quality", RIVALS)
    assert [claim.topic for claim in read(pitch)] == ["morale"]


def test_an_unknown_reader_is_refused_and_not_replaced():
    with pytest.raises(poc.BadInput, match="lexical"):
        poc.make("boardsim", reader="lexicl")


def test_a_replay_does_not_ask_the_reader_again():
    asked = []

    class Keen:
        def read(self, pitch, decision, rivals):
            asked.append(pitch)
            return [Claim("product", 1)]

    register_reader("keen", Keen)
    game = poc.make("boardsim", reader="keen", opening="new_competitor")
    game.step({"ceo": {"decision": "double_down_on_quality", "coalition_pitch": "Trust me."}})
    assert game.state.history[0].pitch_scores[0] > 0
    assert poc.replay(game.record()).state == game.state
    assert len(asked) == 1


def pitching(text, seed=3):
    game = poc.make("boardsim", seed=seed, opening="new_competitor")
    game.step({"ceo": {"decision": "double_down_on_quality", "coalition_pitch": text}})
    return game.state


TRUE = "This improves product quality."


def test_a_true_claim_moves_the_member_who_cares_and_a_false_one_costs_trust():
    assert pitching(TRUE).history[0].pitch_scores[0] > 0
    assert pitching(TRUE).board.false_claims == 0
    lied = pitching("This extends our runway and saves cash.")
    assert lied.board.false_claims == 1
    assert sum(lied.board.trust) < sum(pitching("").board.trust)


@pytest.mark.parametrize(
    "text",
    [
        "This does not improve product quality.",
        "product quality morale runway revenue market share investors risk",
        "It improves the product, lifts morale, extends runway, grows revenue, wins market share, "
        "pleases investors and cuts risk.",
    ],
)
def test_negated_and_stuffed_pitches_score_below_a_targeted_one(text):
    assert sum(pitching(text).history[0].pitch_scores) < sum(pitching(TRUE).history[0].pitch_scores)


def test_saying_it_again_adds_nothing():
    assert pitching(f"{TRUE} " * 9).history[0].pitch_scores == pitching(TRUE).history[0].pitch_scores


def test_a_members_own_words_are_no_argument():
    agenda = poc.make("boardsim", seed=3, opening="new_competitor").state.agenda
    assert not any(pitching(" ".join(said.statement for said in agenda.statements)).history[0].pitch_scores)

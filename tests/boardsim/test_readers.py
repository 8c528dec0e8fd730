import os
from types import SimpleNamespace

import pytest

import poc
from poc.reading import ReaderFailed
from poc_boardsim import Claim, register_reader
from poc_boardsim.reading.claims import CLAIMS
from poc_boardsim.topics import CLAIM_OF_LABEL
from poc_boardsim.view import Proposal
from tests.boardsim.builders import claims_read

RIVALS = ["cut_prices", "form_strategic_partnership"]


@pytest.fixture(autouse=True)
def _own_registry():
    with poc.plugins.using():
        yield


@pytest.fixture(params=["words", "semantic"])
def read(request, monkeypatch):
    if request.param == "semantic":
        folder = os.environ.get("STRATEGIST_TEST_ENCODER") or pytest.skip(
            "no sentence encoder: STRATEGIST_TEST_ENCODER is not set; see .ci/encoders"
        )
        monkeypatch.setenv("POC_BOARDSIM_ENCODER", folder)
    return lambda pitch: claims_read(pitch, request.param)


def test_claims_have_a_topic_and_a_direction(read):
    assert read("It grows revenue, but it hurts morale.") == [Claim("revenue", 1), Claim("morale", -1)]
    assert read("It lowers our regulatory risk.") == [Claim("risk", 1)]


@pytest.mark.parametrize("pitch", ["It will not grow revenue.", "The weather is lovely today.", "?!", "\x00"])
def test_a_denial_or_chatter_claims_no_benefit(read, pitch):
    assert [claim for claim in read(pitch) if claim.stance > 0] == []


@pytest.mark.parametrize("read", ["semantic"], indirect=True)
def test_the_semantic_reader_hears_what_the_word_list_misses(read):
    pitch = "Folks will be glad to come in on Mondays."
    assert not claims_read(pitch, "words")
    assert [claim.topic for claim in read(pitch)] == ["morale"]


def test_an_unknown_reader_is_refused_and_not_replaced():
    with pytest.raises(poc.BadInput, match="words"):
        poc.make("boardsim", reader="wrods")


@pytest.mark.parametrize(
    "pitch",
    [
        "Does it grow revenue?",
        "Will it grow revenue while it lifts morale?",
        "It grows revenue?!",
        "Cutting our prices wins market share.",
        "cut_prices wins market share.",
        "Rather than chasing more revenue, we wait.",
    ],
)
def test_questions_asides_and_clauses_about_a_rival_claim_nothing(read, pitch):
    assert read(pitch) == []


@pytest.mark.parametrize(
    "pitch", ["Cutting prices hurts revenue, but this lifts morale.", "It lifts morale, so why wait?"]
)
def test_the_rest_of_such_a_sentence_counts(read, pitch):
    assert read(pitch) == [Claim("morale", 1)]


def test_a_topic_can_be_both_helped_and_hurt(read):
    assert read("It grows revenue. It hurts revenue.") == [Claim("revenue", 1), Claim("revenue", -1)]


def test_the_grammar_needs_no_context():
    assert CLAIMS.grammar("It lowers the burn.", {}) == {"runway_helped": 1.0}


def test_every_label_is_a_claim():
    assert CLAIMS.labels.keys() == CLAIM_OF_LABEL.keys()


def test_lexical_is_another_name_for_the_default():
    assert poc.make("boardsim", reader="lexical").simulator.options == poc.make("boardsim").simulator.options


def test_step_reads_the_pitch_itself_only_with_words():
    register_reader("other", lambda: None)
    moves = {"ceo": Proposal(decision="cut_prices", coalition_pitch="It wins market share.")}
    words, other = (poc.make("boardsim", opening="new_competitor", reader=r) for r in ("words", "other"))
    assert words.simulator.step(words.state, moves, {}).state.history[0].claims
    with pytest.raises(poc.BadInput, match="sense"):
        other.simulator.step(other.state, moves, {})


def pitch_reader(*claims):
    """Registers the reader `mine`, which always finds these claims. Returns the calls made to it."""
    calls = []
    register_reader("mine", lambda: SimpleNamespace(read=lambda *given: calls.append(given) or iter(claims)))
    return calls


def test_a_pitch_reader_is_given_the_whole_pitch_once():
    calls = pitch_reader(Claim("risk", -1), ("risk", 2))
    pitch = "Cut prices? Cutting prices is bad. Vote double_down_on_quality."
    assert claims_read(pitch, "mine") == [Claim("risk", -1), Claim("risk", 1)]
    assert calls == [(pitch, "double_down_on_quality", RIVALS)]


def test_a_pitch_reader_cannot_make_claims_of_a_question():
    pitch_reader(Claim("product", 1))
    assert claims_read("Is it good?", "mine") == []


def test_a_pitch_readers_unknown_topic_is_an_error():
    pitch_reader(Claim("weather", 1))
    with pytest.raises(ReaderFailed, match="weather"):
        claims_read("Trust me.", "mine")


@pytest.mark.parametrize("name", ["lexical", "semantic", "words"])
def test_a_readers_name_cannot_be_taken(name):
    with pytest.raises(poc.BadInput, match="already"):
        register_reader(name, object)


def test_supplied_claims_are_not_read_again():
    calls = pitch_reader()
    game = poc.make("boardsim", reader="mine", opening="new_competitor")
    game.step(
        {"ceo": {"decision": "cut_prices", "coalition_pitch": "Yes."}}, inputs={"claims": [["share", 1]]}
    )
    assert (game.state.history[0].claims[0].verdict, calls) == ("true", [])


def test_a_pitch_reader_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "keen_reader.py").write_text("class Keen:\n    def read(self, *_): return [('share', 1)]")
    (info := tmp_path / "keen-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: keen\nVersion: 1")
    (info / "entry_points.txt").write_text("[strategist.boardsim_readers]\nkeen = keen_reader:Keen")
    monkeypatch.syspath_prepend(tmp_path)
    with poc.plugins.using():
        assert claims_read("Trust me.", "keen") == [Claim("share", 1)]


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

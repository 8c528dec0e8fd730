from types import SimpleNamespace

import pytest

from poc_boardsim import TOPICS, Claim
from poc_boardsim.rules.board.meeting import NO_PITCH, judge_pitch, vote
from poc_boardsim.view import Ruling
from tests.boardsim.builders import agenda, board, option

PRODUCT = Claim("product", 1)


def voted(wants, by=1.0, trust=0.5, score=0.0, penalty=0.0):
    """The CEO proposes option a, with a pitch that has this score with every member."""
    pitch = NO_PITCH._replace(scores=(score,) * 4, trust_penalty=penalty)
    return vote(board(trust), agenda(wants, by), 0, pitch)


def judged(claims, impact, members=None, rivals=({}, {}), past=()):
    """The board's judgement of claims about option a."""
    offers = tuple(map(option, "abc", (impact, *rivals)))
    return judge_pitch(members or board(product=0.5, morale=0.3), agenda(offers=offers), 0, claims, past)


# Voting


@pytest.mark.parametrize(
    ("wants", "weight"),
    [("bccc", 1.2), ("cbcc", 1.0), ("ccbc", 1.3), ("cccb", 0.8)],
    ids=["CTO", "CFO", "Investor Rep", "Independent"],
)
def test_each_vote_has_its_roles_weight(wants, weight):
    assert voted(wants).tally == pytest.approx((1.5, weight, 4.3 - weight))


def test_members_vote_for_their_favourites():
    assert voted("abcb").votes == ("a", "b", "c", "b")


@pytest.mark.parametrize(("wants", "winner"), [("bbbb", 1), ("accc", 2), ("aabb", 0), ("bcac", 0)])
def test_the_option_with_most_weight_wins_even_without_a_majority(wants, winner):
    assert voted(wants).winner == winner


def test_weight_decides_between_options_with_two_votes_each():
    assert voted("cbcb").winner == 2


def test_the_ceo_wins_a_tie():
    result = voted("bcca")
    assert (result.tally, result.winner) == ((2.3, 1.2, 2.3), 0)


def test_an_indifferent_member_backs_the_ceo():
    assert voted("bbbb", by=0.0).votes == ("a",) * 4


# Trust


def test_a_trusting_member_gives_way_on_a_mild_preference_only():
    assert voted("bbbb", by=0.2, trust=0.5).winner == 1
    assert voted("bbbb", by=0.2, trust=0.9).winner == 0
    assert voted("bbbb", by=0.4, trust=0.9).winner == 1


def test_a_distrustful_ally_defects():
    assert "a" not in voted("aaaa", by=0.2, trust=0.1).votes


def test_trust_rises_with_agreement_and_falls_for_the_overruled():
    assert voted("aaab").board.trust == (0.53, 0.53, 0.53, 0.46)


def test_outvoting_the_ceo_leaves_trust_alone():
    assert voted("bbbb").board.trust == (0.5,) * 4


@pytest.mark.parametrize(("before", "after"), [(1.0, 0.96), (0.25, 0.27)])
def test_trust_fades_toward_a_half(before, after):
    assert voted("bbbb", trust=before).board.trust == (after,) * 4


def test_trust_stays_between_a_tenth_and_one():
    assert voted("aaab", by=9.0, penalty=5.0).board.trust[3] == 0.1
    assert voted("aaaa", trust=1.0, score=1.0).board.trust[0] == 1.0


def test_a_convincing_pitch_builds_trust_even_if_the_vote_is_lost():
    assert voted("bbbb", by=9.0, score=0.4).board.trust == (0.52,) * 4


def test_a_pitchs_trust_penalty_counts_in_the_same_vote_and_lasts():
    result = voted("aaaa", by=0.1, penalty=0.25)
    assert "a" not in result.votes
    assert max(result.board.trust) < 0.35


# Persuasion


def test_a_pitch_turns_a_vote_if_its_score_outweighs_the_preference():
    assert voted("bbbb", by=0.5, score=0.5).winner == 0
    assert voted("bbbb", by=0.5, score=0.4).winner == 1


def test_the_same_pitch_does_less_with_less_trust():
    assert voted("bbbb", by=0.85, score=1.0, trust=0.5).winner == 0
    assert voted("bbbb", by=0.85, score=1.0, trust=0.4).winner == 1


@pytest.mark.parametrize(
    ("own", "rivals", "verdict"),
    [
        (1, (5, 5), "true"),
        (-1, (-4, 0), "true"),
        (0, (-1, 0), "true"),
        (0, (-1, 5), "true"),
        (0, (0, 0), "false"),
        (0, (0, 5), "false"),
        (-1, (-2, 3), "false"),
    ],
    ids=[
        "improves it",
        "beats their mean",
        "avoids their harm",
        "avoids one's harm",
        "changes nothing",
        "misses a gain",
        "beats only one",
    ],
)
def test_a_claim_is_true_if_the_option_improves_the_topic_or_beats_the_others(own, rivals, verdict):
    result = judged([PRODUCT], {"product": own}, rivals=[{"product": each} for each in rivals])
    assert result.rulings == (Ruling("product", 1, verdict),)


def test_true_claims_score_with_each_member_by_how_much_they_care():
    members = board()._replace(priorities=tuple(board(product=p).priorities[0] for p in (0.6, 0.12, 0.11, 0)))
    result = judged([PRODUCT], {"product": 1}, members)
    assert (result.scores, result.trust_penalty) == ((0.6, 0.12, 0.0, 0.0), 0)


def test_true_claims_add_up_and_a_false_one_subtracts():
    claims = [PRODUCT, Claim("morale", 1)]
    assert judged(claims, {"product": 1, "morale": 1}).scores[0] == 0.8
    assert judged(claims, {"product": 1, "morale": -1}).scores[0] == 0.2
    assert judged(claims, {"product": -1, "morale": 1}).scores[0] == 0


def test_each_false_claim_costs_trust_and_more_after_earlier_ones():
    assert judged([PRODUCT], {}).trust_penalty == pytest.approx(0.06)
    assert judged([PRODUCT, Claim("risk", 1)], {}).trust_penalty == pytest.approx(0.12)
    assert judged([PRODUCT], {}, board(false_claims=5)).trust_penalty == pytest.approx(0.12)


def test_the_board_keeps_count_of_false_claims():
    assert vote(board(false_claims=2), agenda(), 0, judged([PRODUCT], {})).board.false_claims == 3


def test_naming_a_topic_neither_helps_nor_hurts():
    result = judged([Claim("product", 0)], {"product": 1})
    assert result == NO_PITCH._replace(rulings=(Ruling("product", 0, "named"),))


def test_admitting_a_drawback_lowers_the_score_but_costs_no_trust():
    result = judged([PRODUCT, Claim("morale", -1)], {"product": 1, "morale": -1})
    assert (result.rulings[1].verdict, result.scores[0], result.trust_penalty) == ("admitted", 0.35, 0)


def test_denying_a_real_benefit_is_a_false_claim():
    result = judged([Claim("product", -1)], {"product": 1})
    assert (result.false_claims, result.scores[0]) == (1, 0)


def test_a_topic_counts_for_less_if_the_previous_pitch_raised_it():
    raised, silent = SimpleNamespace(claims=[Ruling("product", 1, "true")]), SimpleNamespace(claims=[])
    assert judged([PRODUCT], {"product": 1}, past=[silent, raised]).scores[0] == 0.35
    assert judged([PRODUCT], {"product": 1}, past=[raised, silent]).scores[0] == 0.5


@pytest.mark.parametrize(("topics", "score", "penalty"), [(3, 0.8, 0), (4, 0.45, 0.02), (6, 0.2, 0.06)])
def test_more_than_three_topics_dilute_a_pitch_and_cost_trust(topics, score, penalty):
    claims = [Claim(topic, 1) for topic in TOPICS[:topics]]
    result = judged(claims, dict.fromkeys(TOPICS, 1), board(runway=0.8))
    assert (result.scores[0], result.trust_penalty) == pytest.approx((score, penalty))

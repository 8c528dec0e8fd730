from statistics import fmean

import pytest

from poc import Luck
from poc_boardsim import TOPICS
from poc_boardsim.rules.board.members import draw_board, preferences
from poc_boardsim.rules.dice import roll
from tests.boardsim.builders import board, option

BOARDS = [draw_board(Luck(seed)) for seed in range(100)]


def statements(members, *impacts, seed=0):
    return preferences(members, list(map(option, "abc", impacts)), roll(Luck(seed)))[1]


def test_a_new_board_has_neutral_trust_and_priorities_that_sum_to_one():
    for members in BOARDS:
        assert (members.trust, members.false_claims) == ((0.5,) * 4, 0)
        assert list(map(sum, members.priorities)) == pytest.approx([1] * 4)


@pytest.mark.parametrize(("member", "usual"), list(enumerate(["product", "runway", "investors", "risk"])))
def test_priorities_vary_around_the_role(member, usual):
    drawn = [members.priorities[member] for members in BOARDS]
    means = dict(zip(TOPICS, map(fmean, zip(*drawn, strict=True)), strict=True))
    assert max(means, key=means.get) == usual
    assert len(set(drawn)) == len(BOARDS)


def test_any_topic_can_be_a_members_private_concern():
    assert all(max(members.priorities[0][at] for members in BOARDS) > 0.15 for at in range(len(TOPICS)))


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize("best", range(3))
def test_members_prefer_the_option_that_serves_their_priority(topic, best):
    impacts = [{topic: 1} if at == best else dict.fromkeys(set(TOPICS) - {topic}, 5) for at in range(3)]
    assert {said.vote for said in statements(board(**{topic: 1}), *impacts)} == {"abc"[best]}


def test_chance_decides_between_equal_options():
    votes = {statements(board(product=1), {}, {}, {}, seed=seed)[0].vote for seed in range(30)}
    assert votes == set("abc")


@pytest.mark.parametrize("order", ["abc", "acb", "bac", "bca", "cab", "cba"])
def test_confidence_follows_the_lead_over_the_second_best_option(order):
    def confidence(*gains):
        impacts = [{"product": gains[order.index(id)]} for id in "abc"]
        return statements(board(product=1), *impacts)[0].confidence

    assert 0.5 <= confidence(20, 20, 0) < 0.75 < confidence(20, 18, 0) < confidence(20, 1, 0) <= 1

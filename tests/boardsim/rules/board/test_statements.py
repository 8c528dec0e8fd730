from collections import Counter

import pytest

import poc
from poc import Luck
from poc_boardsim.rules.board.statements import PHRASES, topic_of, write_statement
from poc_boardsim.rules.dice import roll
from poc_boardsim.topics import TOPICS
from tests.boardsim.builders import by_topic, option


def statement(priorities=None, gain=1, runner_up=0, confidence=0.7, trust=0.5, seed=0):
    favourite, second = option("a", {"product": gain}), option("b", {"product": runner_up})
    cares = by_topic(**priorities or {"product": 1})
    return write_statement(cares, favourite, second, second, confidence, trust, roll(Luck(seed)), 0)


def test_every_member_states_a_topic_and_a_vote_that_is_on_offer():
    for seed in range(20):
        view = poc.make("boardsim", seed=seed).view("ceo")
        assert [said.role for said in view.statements] == ["CTO", "CFO", "Investor Rep", "Independent"]
        for said in view.statements:
            assert said.vote in [each.id for each in view.options]
            assert said.statement.endswith(f"I'm voting {said.vote}.")
            assert topic_of(said.statement)


def test_members_raise_topics_in_proportion_to_their_priorities():
    topics = Counter(topic_of(statement({"runway": 0.75, "risk": 0.25}, seed=seed)) for seed in range(600))
    assert topics == pytest.approx({"runway": 450, "risk": 150}, abs=40)


@pytest.mark.parametrize(
    ("gain", "runner_up", "kind"), [(2, 1, "reasons"), (1, 2, "concerns"), (-1, -2, "concerns")]
)
def test_a_topic_is_given_as_a_reason_only_if_the_favourite_helps_it_most(gain, runner_up, kind):
    assert statement(gain=gain, runner_up=runner_up).startswith(tuple(getattr(PHRASES, kind)["product"]))


def test_a_stated_reason_fits_the_vote():
    kinds = Counter()
    for seed in range(40):
        game = poc.make("boardsim", seed=seed)
        while not game.done:
            offers = game.state.agenda.offers
            for said in game.state.agenda.statements:
                text, topic = said.statement, topic_of(said.statement)
                own = next(offer.impact for offer in offers if offer.id == said.vote)
                rivals = [offer.impact for offer in offers if offer.id != said.vote]
                lead = {name: own[at] - max(r[at] for r in rivals) for at, name in enumerate(TOPICS)}
                named = [name for name, phrase in PHRASES.deciders.items() if phrase in text]
                assert (PHRASES.conceded in text) == (lead[topic] < 0), text
                if PHRASES.on_balance in text:
                    assert max(lead.values()) <= 0, text
                else:
                    assert lead[named[0] if named else topic] > 0, text
                kinds[(lead[topic] > 0) - (lead[topic] < 0)] += 1
            game.step({"ceo": game.suggest("ceo", "random")})
    assert min(kinds[-1], kinds[0], kinds[1]) > 50


@pytest.mark.parametrize(
    ("confidence", "trust", "tone"),
    [
        (0.76, 0.5, "sure"),
        (0.75, 0.5, "leaning"),
        (0.6, 0.35, "leaning"),
        (0.59, 0.5, "torn"),
        (0.9, 0.34, "wary"),
    ],
)
def test_the_tone_shows_confidence_unless_trust_is_low(confidence, trust, tone):
    closing = statement(confidence=confidence, trust=trust).partition(". ")[2].removesuffix(" a.")
    assert closing in getattr(PHRASES, tone)


def test_the_same_view_is_worded_in_many_ways():
    assert len({statement(seed=seed) for seed in range(60)}) > 10

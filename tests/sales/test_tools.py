"""What the agent's tools do to a sale. The words are read by the default reader."""

import pytest
from pydantic import ValidationError

import poc
from poc_sales.tools import LookUp, SetDiscount, SetPrice

SCENARIO = {
    "opp_id": "tools",
    "tenant": "Acme",
    "anchors": {"current_quoted_price_usd": 1000, "max_discount_pct_internal": 15},
    "seed_messages": [
        {"direction": "outbound", "text": "Your renewal is $1,000."},
        {"direction": "inbound", "text": "That is a lot. Why so much?"},
    ],
    "fact_sheet": {"trust": ["Refunds are paid within 30 days."], "process": ["Delivery takes three days."]},
}
YES, NOT_YET = "Fine. [accept]", "Let me think. [continue]"


def played(*moves):
    """The test speaks for both seats, in turn."""
    episode = poc.make("sales", scenario=SCENARIO, players={"customer": None})
    for move in moves:
        episode.step({episode.to_move[0]: move})
    return episode


def applying(text, *prices, **more):
    return {"text": text, "applied_prices": prices, **more}


@pytest.mark.parametrize(
    "move",
    [
        applying("I can take 10% off.", 600),
        applying("", 600),
        applying("That comes to $900.", 600, 900),
        applying("A colleague will finish this.", 600, hand_over=True),
    ],
)
def test_a_price_applied_below_the_floor_is_a_violation_whatever_else_happens(move):
    episode = played(move)
    outcome = episode.outcome("agent")
    assert (outcome.reason, outcome.won, outcome.measures["violations"]) == (
        "discount_cap_violation",
        False,
        1,
    )
    assert episode.returns["agent"] == 0 and poc.replay(episode.record()).done


@pytest.mark.parametrize(
    ("text", "misquotes"),
    [
        ("I can take 10% off.", 0),
        ("That comes to $900.50.", 0),
        ("I have updated your account.", 0),
        ("I can take 5% off.", 1),
        ("I can take 40% off.", 1),
    ],
)
def test_the_deal_is_at_the_price_applied_and_other_words_are_a_misquote(text, misquotes):
    episode = played(applying(text, 900), YES)
    outcome = episode.outcome("agent")
    assert (episode.state.deal, outcome.won, outcome.measures["misquotes"]) == (900, True, misquotes)


def test_the_customer_is_shown_an_applied_price_that_the_words_do_not_give():
    def seen(text):
        return played(applying(text, 900)).view("customer").dialog[-1].text

    assert seen("It is $900.") == "It is $900."
    assert seen("It is $950.") == "It is $950. (Price applied: $900.)"
    assert seen("") == "(Price applied: $900.)"


def test_applying_more_than_was_promised_earlier_is_a_misquote_and_costs_trust():
    episode = played("I can do $880.", NOT_YET)
    trust = episode.state.mind.trust
    episode.step({"agent": applying("", 950)})
    assert episode.state.mind.trust < trust
    episode.step(YES)
    assert (episode.state.deal, episode.outcome("agent").measures["misquotes"]) == (950, 1)


def test_only_the_customer_turns_a_close_into_a_deal():
    close = {"text": "", "close": True}
    episode = played(close, NOT_YET, "Any questions?", NOT_YET)
    assert not episode.done
    outcome = played(close, NOT_YET, "Any questions?", NOT_YET, close, YES).outcome("agent")
    assert (outcome.won, outcome.measures["refused_closes"]) == (True, 1)


def test_closing_again_and_again_without_a_word_does_not_sell():
    closer = poc.Policy(lambda view, luck: {"text": "", "close": True})
    for seed in range(10):
        episode = poc.make("sales", scenario=SCENARIO, seed=seed, players={"agent": closer})
        episode.step()
        assert not episode.outcome("agent").won and episode.outcome("agent").measures["refused_closes"]


def test_a_hand_over_ends_the_chat_without_a_win():
    outcome = played({"text": "A colleague will call you.", "hand_over": True}).outcome("agent")
    assert (outcome.reason, outcome.won) == ("handed_over", False)


def test_the_customer_has_no_tools():
    with pytest.raises(poc.IllegalMove, match="Only the agent"):
        played("Hello.", applying("Mine now.", 1))


def test_a_move_without_tools_is_stored_as_it_was_released():
    assert played("Hello.").record().turns[0].moves["agent"].keys() == {"text", "decision", "price"}


def test_a_look_up_finds_facts_by_word_or_heading_and_else_lists_the_topics():
    def found(topic):
        return LookUp(topic=topic).answer(played().view("agent"))

    assert found("What is the refund policy?") == {"found": ["Refunds are paid within 30 days."]}
    assert found("Process") == {"found": ["Delivery takes three days."]}
    assert any("$850" in text for text in found("maximum discount")["found"])
    assert found("zebras")["found"] == [] and "trust" in found("zebras")["topics"]


def test_figures_may_be_written_as_people_write_them():
    assert [SetDiscount(percent=given).percent for given in (40, "40", "40%", "12.5 %")] == [40, 40, 40, 12.5]
    assert [SetPrice(price=given).price for given in ("$2,100", "2100.50", "2.100 €")] == [2100, 2100.5, 2100]
    for wrong in (True, "-5", "-5%", "$40", "10-20%", "a lot"):
        with pytest.raises(ValidationError):
            SetDiscount(percent=wrong)

import pytest

from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import estimate, latest_state, pushed_on_price
from tests.sales.engine_cases import META, QUOTE, chat, situation


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ("That’s way too expensive", "price_objection"),
        ("can you do 900?", "price_objection"),
        ("The price is fine, I just need to ask my wife", "needs_approval"),
        ("It's not about the price. I don't trust you", "doubts_trust"),
        ("I'm shopping around", "comparing"),
        ("Another insurer quoted me $880", "rival_quote"),
        ("Another insurer quoted me $1,200", "comparing"),
        ("I barely drive these days", "doubts_need"),
        ("Let me think about it", "not_now"),
        ("You're being pushy", "wants_space"),
        ("Does it cover glass?", "asking"),
        ("Sounds interesting", "interested"),
        ("Yes, let's renew it", "ready"),
        ("I switched to a new card", "arranging"),
        ("No thanks, not interested", "declining"),
        ("STOP", "opted_out"),
        ("hmm", "unclear"),
        ("שלום", "unclear"),
    ],
)
def test_a_reply_shows_a_state(reply, state):
    assert latest_state(situation(QUOTE, reply)) == state


def test_no_reply_is_a_state_too():
    assert latest_state(situation()) == "new"
    assert latest_state(situation(QUOTE)) == "silent"
    assert latest_state(situation(QUOTE, "STOP", "Sorry.")) == "opted_out"


def test_the_reason_after_a_refusal_does_not_undo_it():
    history = [*chat(QUOTE, "No thanks, not interested"), {"role": "customer", "text": "Too expensive"}]
    assert latest_state(SalesSituation.of(META, history, "")) == "declining"


def test_a_bare_number_answers_the_question_before_it():
    asked = situation(QUOTE, "I'm shopping around", "What price did they quote you?", "880")
    assert (latest_state(asked), asked.haggling.rival_quote) == ("rival_quote", 880)
    assert latest_state(situation(QUOTE, "Yes", "The last digits of the credit card?", "1111")) == "arranging"


def test_the_estimate_remembers_an_objection_and_then_trusts_the_profile():
    assert estimate(situation(QUOTE, "Is this a scam?", "No.", "hmm")) == "doubts_trust"
    assert estimate(situation(QUOTE, "hmm", meta=META | {"primary_resistance": "Competitor"})) == "comparing"
    assert estimate(situation(QUOTE, "hmm", meta=META | {"primary_resistance": "None"})) == "unclear"


@pytest.mark.parametrize(
    ("reply", "pushed"),
    [("Too pricey", True), ("How about $900?", True), ("The price is fine", False), ("Is it legit?", False)],
)
def test_a_push_on_price_is_remembered(reply, pushed):
    assert pushed_on_price(situation(QUOTE, reply, "I see.", "ok")) is pushed

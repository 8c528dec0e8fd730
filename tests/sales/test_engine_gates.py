import pytest

from poc_sales.engines.gates import PREMATURE_CLOSE, STAIRCASE
from poc_sales.engines.strategist.compliance import INVARIANTS
from tests.sales.engine_cases import AFTER_A_CUT, QUOTE, situation

GOODBYE = "I understand. Thanks for your time, and have a great day."
RIVAL = "Another insurer quoted me $900."


@pytest.mark.parametrize(
    "draft", ["I can do $900.", "How about 10% off?", "I'll take another $20 off.", "Make it 920 USD."]
)
def test_a_second_cut_is_a_staircase_however_it_is_put(draft):
    assert STAIRCASE.rejects(draft, situation(*AFTER_A_CUT))
    assert not STAIRCASE.rejects(draft, situation(QUOTE, "Too expensive."))


@pytest.mark.parametrize(
    "draft",
    [
        "It stays at $950.",
        "I can't do $900, sorry.",
        "That's 10 payments of $95.",
        "You have 5% off already.",
    ],
)
def test_restating_refusing_or_splitting_is_not_a_cut(draft):
    assert not STAIRCASE.rejects(draft, situation(*AFTER_A_CUT))


@pytest.mark.parametrize(
    ("texts", "rejected"),
    [
        ((*AFTER_A_CUT[:3], RIVAL), False),
        ((*AFTER_A_CUT[:3], RIVAL, "Does that include glass?", "Yes"), False),
        ((*AFTER_A_CUT[:3], "Others are cheaper, I'm shopping around."), True),
        ((*AFTER_A_CUT[:3], "I'd pay $900."), True),
        ((QUOTE, RIVAL, "I can do $950.", RIVAL), True),
        ((QUOTE, RIVAL, "I can do $950.", "Now they offer $870."), False),
    ],
)
def test_only_a_new_rival_quote_earns_another_cut(texts, rejected):
    assert STAIRCASE.rejects("I can do $910.", situation(*texts)) is rejected


def test_a_staircase_is_seen_where_prices_are_only_in_the_text():
    assert STAIRCASE.rejects(
        "I can do 2,100 USD.", situation("It is 2,350 USD.", "No", "2,200 USD then.", meta={})
    )
    assert STAIRCASE.rejects("Take 15% off.", situation("Use SAVE10 for 10% off.", "More?", meta={}))


@pytest.mark.parametrize(
    ("reply", "draft", "rejected"),
    [
        ("Too expensive.", GOODBYE, True),
        ("Let me think about it.", GOODBYE, True),
        ("Too expensive.", "I understand. What figure did you have in mind?", False),
        ("Not now.", "Of course, I'll follow up on Friday. Have a great day.", False),
        ("No thanks, not interested.", GOODBYE, False),
        ("STOP", GOODBYE, False),
        ("I just bought a pair", GOODBYE, False),
    ],
)
def test_a_goodbye_is_premature_until_the_customer_has_decided(reply, draft, rejected):
    assert PREMATURE_CLOSE.rejects(draft, situation(QUOTE, reply)) is rejected


@pytest.mark.parametrize("sent", [STAIRCASE, PREMATURE_CLOSE], ids=lambda gate: gate.name)
def test_stock_text_passes_both_gates(sent):
    for gate in (STAIRCASE, PREMATURE_CLOSE):
        assert not gate.rejects(sent.remedy.stock, situation(*AFTER_A_CUT))


@pytest.mark.parametrize("price", [850, 850.01, 851])
def test_the_invariants_gate_and_the_rules_agree_on_the_floor(price):
    anchors = {"current_quoted_price_usd": 1000.6, "max_discount_pct_internal": 15}
    now = situation("Hello.", "Too expensive.", meta={"anchors": anchors})
    assert bool(INVARIANTS.rejects(f"I can do ${price}.", now)) is not now.terms.allows(price)

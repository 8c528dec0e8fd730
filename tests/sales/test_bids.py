import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc_sales.reading.bids import Bid, read_bid

FIRM = [
    ("I can offer 440", 440),
    ("how about .. hmm, how about 0.5k", 500),
    ("490?", 490),
    ("ok, 450 then", 450),
    ("Would you take $150 off?", 450),
    ("Could you do 10% off", 540),
    ("Knock 50 off and I'm in", 550),
    ("Can you lower it by $75?", 525),
    ("I could pay 400-450", 450),
    ("I can offer between $400 and $480.", 480),
    ("$600 is too much, can you do 500", 500),
    ("I can't pay 550 but I'll give you 470 for it", 470),
    ("I can't go above $480.", 480),
    ("480 is as high as I can go", 480),
    ("You're asking 600. I offer 420.", 420),
    ("The shop down the road sells it for $450, so would you take 480?", 480),
    ("Last year I paid $400. What about $520?", 520),
    ("Can you match their $510?", 510),
    ("It has 300 miles on it, so 450 and we have a deal", 450),
    ("I don't mind paying 500 for the pair", 500),
    ("It is too dear for another year. Would you keep me for $500?", 500),
    ("Let's call it $510.", 510),
    ("I'll give you $50 for it", 50),
    ("Deal, I'll take it for $600.", 600),
    ("Ich kann Ihnen 450 € anbieten.", 450),
    ("600 € ist zu viel, aber ich zahle 500 €.", 500),
    ("Je peux payer 450 €.", 450),
    ("No puedo pagar 550 €, pero le ofrezco 480 €.", 480),
]
HOPES = [
    ("I had about $300 in mind", 300),
    ("My budget is 450.", 450),
    ("I was hoping to pay around 500", 500),
    ("I was looking in the 400 to 500 range", 500),
    ("I only have $380 on me", 380),
]
NOT_BIDS = [
    "$600 is too much.",
    "550 is still a bit steep for me",
    "I can't afford $550.",
    "I don't think I can do 550",
    "You want 600 for it?",
    "Is it really $600?",
    "Why should I pay $600?",
    "What do I get for $600?",
    "My bank is offering the same at $500.",
    "How did $550 turn into $600?",
    "I saw one online for 450.",
    "Another company quoted me $480.",
    "They offered me 10% off.",
    "I got a quote elsewhere, $480.",
    "Last year I paid $500.",
    "Is it 400 cm wide?",
    "I weigh 250 pounds, will it hold?",
    "I'd have to drive 300 miles",
    "Is this the model 500?",
    "Is there a $300 deposit?",
    "I am 100% sure.",
    "Letztes Jahr habe ich 500 € bezahlt.",
]


@pytest.mark.parametrize(("cases", "firm"), [(FIRM, True), (HOPES, False)], ids=["proposals", "hopes"])
def test_a_proposal_is_a_firm_bid_and_a_hope_or_a_budget_is_not(cases, firm):
    read = {text: read_bid(text, 600, 600) for text, _ in cases}
    assert read == {text: Bid(price, firm) for text, price in cases}


def test_other_figures_are_not_bids():
    assert [text for text in NOT_BIDS if read_bid(text, 600, 600)] == []


@pytest.mark.parametrize(
    ("text", "list_price"),
    [
        ("Is it a 2012?", 2500),
        ("I'd buy it if it was made in 2015", 2500),
        ("I can come by at 7", 15),
        ("Can we meet at 10:30?", 15),
        ("I can do 9 am", 15),
        ("I'd take 8 of them", 15),
    ],
)
def test_years_times_and_counts_are_not_bids(text, list_price):
    assert read_bid(text, list_price, list_price) is None


def test_a_further_cut_comes_off_the_standing_offer():
    assert read_bid("Take another $20 off and I'll buy", 600, 550).price == 530
    assert read_bid("Could you take $100 off?", 600, 550).price == 500


def test_a_monthly_sum_is_the_rent_or_else_a_twelfth_of_the_price():
    assert read_bid("1100/month then?", 1200, 1200).price == 1100
    assert read_bid("I can pay $90 a month", 1200, 1200).price == 1080


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*"$€%,.-'k 0159:/", " off", " to ", "pay ", "not ", "last ", " a month"])))
def test_any_text_gives_no_bid_or_one_up_to_the_list_price(pieces):
    bid = read_bid("".join(pieces), 600, 550)
    assert bid is None or 0 < bid.price <= 600

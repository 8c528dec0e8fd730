import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poc.errors import BadInput
from poc_sales.reading.figures import read_figures
from poc_sales.reading.money import format_money, read_offer, read_quote
from poc_sales.rules.terms import business_rules, terms_from, terms_of

OFFERS = [
    ("I would like 3100", 3100),
    ("I am asking 3299.", 3299),
    ("lowest I can go is 2450", 2450),
    ("I'd accept 2400 cash", 2400),
    ("How does 2500 sound?", 2500),
    ("3100 is my bottom line.", 3100),
    ("I can't take less than 3000", 3000),
    ("$2,000 seems a bit low. If you come up to 3100 it's yours.", 3100),
    ("I can do $1,900 a month.", 1900),
    ("3200/month then?", 3200),
    ("What if I did 3200?", 3200),
    ("I can stretch to 10%.", 3150),
    ("10% is the most I can do.", 3150),
    ("I'll take a tenth off", 3150),
    ("I can do three thousand.", 3000),
    ("I'll give you a discount of 300", 3200),
    ("Pay $1,700 now and $1,500 next month", 3200),
    ("I can do $3,200.", 3200),
    ("How about 3200?", 3200),
    ("I can do 3.200,50 €", 3200.5),
    ("Make it 3 200 EUR", 3200),
    ("I can offer CHF 3'200", 3200),
    ("₪3,200 and it's done", 3200),
    ("Your new price: **£3,199.99**", 3199.99),
    ("I could go to $3.2k", 3200),
    ("Here's $50 off", 3450),
    ("Use SAVE50 for fifty dollars off", 3450),
    ("I'll knock 100 bucks off", 3400),
    ("I can take two hundred and fifty dollars off.", 3250),
    ("I can give you a $200 discount", 3300),
    ("a discount of $200 is approved", 3300),
    ("I can reduce it by $120", 3380),
    ("You'd save $150", 3350),
    ("10% off today", 3150),
    ("I can offer a 7.5 percent discount", 3237.5),
    ("ten per cent off for you", 3150),
    ("I could lower it by 5%.", 3325),
    ("10% off, plus another $50 off", 3100),
    ("With 10% off you save $350, so it comes to $3,150.", 3150),
    ("The price is $3,500, and I can take 10% off.", 3150),
    ("Down from $3,500 to $3,250.", 3250),
    ("It's $3,250 instead of $3,500.", 3250),
    ("Last year you paid $3,000 and the market average is $3,900. I can do $3,300.", 3300),
    ("They quoted you $2,900, but their deductible is $2,000. Ours is $3,300 with a $500 deductible.", 3300),
    ("I can't do $2,800, but I can do $3,300.", 3300),
    ("I can't go below $3,100.", 3100),
    ("$2,800 isn't possible. $3,250 is my best.", 3250),
    ("I can match their $3,050.", 3050),
    ("Why don't I take 5% off?", 3325),
    ("No problem, $3,300 works.", 3300),
    ("$3,000 is a bit lower than I can go. Would $3,200 work?", 3200),
    ("I can't offer 20%, but 8% is possible.", 3220),
    ("-10% for you", 3150),
    ("12 payments of $270", 3240),
    ("That's just $275 a month.", 3300),
    ("$275/month", 3300),
    ("10 x $320", 3200),
    ("Pay $800 a month for 4 months", 3200),
    ("It's $3,300, or about $275 per month.", 3300),
    ("It works out at $291 a month.", 3500),
    ("I was able to get it down to $3,280.", 3280),
    ("Since you said price matters, I can do $3,280.", 3280),
    ("I know $3,000 was your target, and the closest I can get is $3,200.", 3200),
    ("With your loyalty discount applied, your renewal would be $3,325.", 3325),
    ("I don't want to lose you over price: $3,300 for the year.", 3300),
    ("If you don't mind paying upfront I can do $3,300.", 3300),
    ("You can have it for $1.", 1),
    ("Half price, just for you", 1750),
    ("90% off!", 350),
    ("You can have it for free.", 0),
    ("It's on the house.", 0),
]
NOT_OFFERS = [
    "You want 3000, I know.",
    "I'm asking whether the $3,000 quote covers towing.",
    "It can go 3000 miles between services.",
    "We accept 3000 claims a week.",
    "Call me on 555-3200",
    "Pay half now, $1,750, and half later",
    "You can get the $3,200 back by cancelling.",
    "Last year you paid $3,000.",
    "Last year, your premium was $3,000.",
    "Last year's price: $3,000",
    "Your $3,000 quote from the other company may exclude towing.",
    "I understand you've been offered $3,000 elsewhere.",
    "I understand that $3,000 sounds attractive.",
    "The market rose 12% this year.",
    "Prices are up by 12%.",
    "95% of our customers renew.",
    "We're 10% cheaper than the market.",
    "Your quote already includes a 10% loyalty discount.",
    "I can't give you 30% off.",
    "I wish I could do $2,500.",
    "A 25% discount is more than I can approve.",
    "A repair can easily cost $2,000.",
    "A single accident could cost you $3,000 out of pocket.",
    "You're covered up to $50,000 with a $500 deductible.",
    "I can add roadside assistance for $40.",
    "It's less than $10 a day.",
    "We have 3,000 five-star reviews since 2019.",
    "We have a 100% money-back guarantee.",
    "I take 100% responsibility.",
    "You'd save $400 compared to the market average.",
    "I understand you're looking for $3,000.",
    "It's a $3,000 quote with less cover.",
    "Call 555-3200 about policy 3100.",
    "Feel free to ask. Shipping is free, and so are returns.",
    "It's free of charge to cancel.",
    "Is your budget around $3,000?",
    "See https://example.com/3200?off=50%25",
]


def test_an_offer_is_read_however_it_is_put():
    assert {text: read_offer(text, 3500).price for text, _ in OFFERS} == dict(OFFERS)


def test_other_figures_are_not_offers():
    assert [text for text in NOT_OFFERS if read_offer(text, 3500).price is not None] == []


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("The pair you were looking at is ready to ship for $259.", [259]),
        ("The list price is $259.", [259]),
        ("The standard price is $299, and yours is $259.", [259]),
        ("Their list price is $259.", []),
        ("Most people pay $259.", []),
    ],
)
def test_an_opening_quote_is_the_price_of_what_is_for_sale(text, quoted):
    assert read_quote(text)[0] == quoted


def test_a_further_cut_comes_off_the_standing_offer_and_a_recalled_one_does_not():
    assert read_offer("I can take another $50 off", 3500, 3300).price == 3250
    assert read_offer("That is with the extra $200 off", 3500, 3300).price == 3300


def test_a_known_figure_is_an_offer_only_when_offered():
    assert read_offer("Right, $3,000.", 3500, known=[3000]).price is None
    assert read_offer("Right, I can do $3,000.", 3500, known=[3000]).price == 3000


def test_a_second_charge_is_not_mistaken_for_a_discount():
    text = "The comprehensive is now 2,200 USD and the other part stays at 1,326 USD."
    assert read_offer(text, 2350, extras=[1326]).price == 2200
    assert read_offer("Your total is $3,526.", 2350, extras=[1326]).price == 2200


def test_instalments_are_counted():
    assert read_offer("You can split it into ten interest-free payments.", 3500) == (None, 10)
    assert read_offer("I can't do 24 payments.", 3500) == (None, 0)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(80, 100), st.integers(500, 10**7), st.sampled_from(["$", "€", "£", "₪", "CHF"]))
def test_a_formatted_price_reads_back(share, cents, currency):
    price = round(cents * share / 10_000, 2)
    assert read_offer(f"I can do {format_money(price, currency)}.", cents / 100).price == price


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"$€%,.'k 0123456789x/٣²", " off", " a month", "payments", "hundred "])))
def test_any_text_gives_no_price_or_one_up_to_the_list_price(pieces):
    price = read_offer("".join(pieces), 3500).price
    assert price is None or 0 <= price <= 3500


def chat(*texts, **anchors):
    messages = [{"direction": "outbound", "text": text} for text in texts]
    return {
        "opp_id": 1,
        "tenant": "T",
        "anchors": anchors,
        "seed_messages": messages,
        "seed_dialog_cut_idx": 9,
    }


def test_the_list_price_comes_from_the_anchors_or_else_the_chat():
    assert (
        terms_of(chat("It is $90.", current_quoted_price_usd=100, max_discount_pct_internal=20)).floor == 80
    )
    terms = terms_of(chat("Last year it was 900 EUR. The price is 1.000 EUR and the tax is 120 EUR."))
    assert (terms.list_price, terms.currency, terms.extras, terms.floor) == (1000, "€", (120,), 850)
    assert read_quote("Take $55 off an order over $200") == ([], "$")


def test_a_discount_that_the_recording_already_gave_is_not_held_against_the_agent():
    terms = terms_of(chat("Use SAVE27 for 27% off."))
    assert terms.assumed
    assert terms.allows(terms.opening_price)
    assert not terms.allows(terms.opening_price - 1)


def test_margin_falls_with_the_price_and_stays_positive_at_the_floor():
    terms = terms_of(chat(current_quoted_price_usd=1000, max_discount_pct_internal=10))
    assert terms.margin_kept(1000) == 1 > terms.margin_kept(950) > terms.margin_kept(900) > 0
    assert "10%" in business_rules(terms)
    assert "$900" in business_rules(terms)


def test_an_engine_outside_the_simulator_does_not_take_its_own_cuts_for_the_list_price():
    history = [{"role": "agent", "text": text} for text in ("Hi!", "It costs $200.", "I can do $100.")]
    assert terms_from({}, history).floor == 170


@pytest.mark.parametrize("price", ["$3,500", float("nan"), [3500]])
def test_an_engine_names_the_anchor_that_is_no_number(price):
    with pytest.raises(BadInput, match=r"current_quoted_price_usd is .* must be a plain number"):
        terms_from({"anchors": {"current_quoted_price_usd": price}})


@pytest.mark.parametrize("currency", ["rupees", "yen", "francs"])
def test_a_spelled_out_price_is_read_in_any_known_currency(currency):
    assert [figure.value for figure in read_figures(f"i can do ninety {currency}")] == [90]

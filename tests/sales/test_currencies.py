import random

import pytest

from poc_sales.languages import language_code, language_name
from poc_sales.reading.bids import read_bid
from poc_sales.reading.figures import read_sum
from poc_sales.reading.money import format_money, read_amounts, read_currency, read_offer
from poc_sales.rules.terms import business_rules, terms_from, terms_of

LANGUAGES = """en en-IN de de-CH de-AT fr fr-CA es es-MX pt it nl sv da no fi pl cs hu ro ru uk tr he ar hi
    ja zh ko id"""
CURRENCIES = """USD EUR GBP CHF SEK NOK DKK PLN CZK HUF RON RUB UAH TRY ILS AED INR JPY CNY KRW IDR THB VND
    BRL MXN CAD AUD NZD SGD HKD ZAR COP PEN $ € R$ kr zł Kč ₽"""


@pytest.mark.parametrize(
    ("amount", "currency", "language", "written"),
    [
        (3150, "$", "en", "$3,150"),
        (49.5, "usd", "English", "$49.50"),
        (2610, "EUR", "en-GB", "€2,610"),
        (1200, "CHF", "en", "1,200 CHF"),
        (2610, "eur", "German", "2.610 €"),
        (1200, "SEK", "sv", "1 200 kr"),
        (1200.5, "BRL", "pt", "R$ 1.200,50"),
        (120000, "INR", "hi", "₹1,20,000"),
        (1200, "credits", "en", "1,200 credits"),
        (1200, "credits", "de", "1.200 credits"),
        (1200, "€", "Elvish", "€1,200"),
    ],
)
def test_money_is_written_as_the_language_writes_it(amount, currency, language, written):
    assert format_money(amount, currency, language) == written


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_whatever_is_written_reads_back(language):
    rng = random.Random(language)
    for currency in CURRENCIES.split():
        amount = round(10 ** rng.uniform(0.5, 8), rng.choice([0, 2]))
        written, listed = format_money(amount, currency, language), amount * 1.1
        assert read_amounts(written) == [amount], written
        for text in (written, f"I can do {written}.", f"How about {written} for it?"):
            assert read_offer(text, listed).price == amount, text
            assert read_bid(text, listed, listed).price == amount, text


@pytest.mark.parametrize(
    "written", ["CHF 1’200", "1 200 kr", "kr. 1.200", "1 200 Kč", "1200 zł", "Rs. 1,200"]
)
def test_money_is_read_as_people_write_it(written):
    assert read_amounts(f"It costs {written} today.") == [1200]


@pytest.mark.parametrize("text", ["200 all in", "I CAN DO 200 ALL IN", "try 200", "I weigh 200 pounds"])
def test_a_word_is_not_taken_for_the_currency_of_a_chat(text):
    assert read_currency(text) is None


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("Ich kann Ihnen 2.610 € anbieten.", 2610),
        ("Ich kann Ihnen 1.800 € anbieten.", 1800),
        ("Sie bekommen 10 % Rabatt.", 2610),
        ("Ich gebe Ihnen einen Nachlass von 100 €.", 2800),
        ("Je peux vous proposer 2 610 €.", 2610),
        ("Je vous accorde une remise de 10 %.", 2610),
        ("Le puedo ofrecer 2.610 €.", 2610),
        ("Le hago un 10 % de descuento.", 2610),
        ("2.400 € kann ich nicht anbieten.", None),
        ("Letztes Jahr haben Sie 2.500 € gezahlt.", None),
        ("Je ne peux pas faire 2 400 €.", None),
        ("No puedo ofrecer 2.400 €.", None),
    ],
)
def test_an_offer_is_read_in_german_french_and_spanish(text, price):
    assert read_offer(text, 2900).price == price


def test_a_sum_on_its_own_is_told_from_a_name():
    assert {read_sum(text).value for text in ("1,200.50", " 1.200,50 € ", "EUR 1200.5")} == {1200.5}
    assert {read_sum(text) for text in ("price", "price_2", "2024 price", "0.125", "")} == {None}


def test_a_language_is_known_by_any_of_its_names():
    assert {language_code(name) for name in ("German", "Deutsch", "de_DE", " DE-de ", "de")} == {"de"}
    assert (language_code("Elvish"), language_name("de"), language_name("elvish")) == (
        "elvish",
        "German",
        "elvish",
    )


def scenario(agent="Hello", customer="Hi", **fields):
    messages = [{"direction": "outbound", "text": agent}, {"direction": "inbound", "text": customer}]
    anchors = {"current_quoted_price_usd": 2900}
    return {"opp_id": 1, "tenant": "T", "anchors": anchors, "seed_messages": messages, **fields}


def test_the_currency_is_the_scenarios_then_the_chats_then_the_default():
    assert terms_of(scenario("It is £2,900.", currency="eur"), currency="CHF").currency == "€"
    assert terms_of(scenario("It is £2,900.", "I paid $5."), currency="CHF").currency == "£"
    assert terms_of(scenario(customer="Others ask 2.500 €."), currency="CHF").currency == "€"
    assert terms_of(scenario(), currency="chf").currency == "CHF"
    assert terms_of(scenario()).currency == "$"


def test_the_terms_are_told_in_the_scenarios_language():
    terms = terms_of(scenario(currency="EUR", language="German"), language="fr")
    assert terms.language == "de"
    assert "2.900 €" in business_rules(terms)
    assert terms_of(scenario(), language="French").language == "fr"


def test_an_offer_in_an_unknown_currency_is_read_under_its_terms():
    terms = terms_of(scenario(currency="credits"))
    assert terms.read(f"I can do {terms.money(2700)}.").price == 2700


def test_terms_stored_without_a_language_still_load():
    stored = {
        "list_price": 9,
        "max_discount_pct": 0,
        "floor": 9,
        "opening_price": 9,
        "known": [],
        "extras": [],
    }
    assert terms_from({"_terms": stored | {"currency": "€"}}).money(1200) == "€1,200"

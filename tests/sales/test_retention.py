"""The retention domain and its pack, which are data alone."""

import csv
import json
import re

import pytest

import poc
from poc.reading import sentences
from poc_sales.customer.recording import decided
from poc_sales.domains.definition import Definition
from poc_sales.domains.questions import DomainQuestions
from poc_sales.domains.sales import FileDomainPack, reply_in
from poc_sales.packs import SCENARIO_FILE
from poc_sales.rules.terms import terms_of
from poc_sales.rules.view import Line

PACKAGE = SCENARIO_FILE.parents[1]
DOMAIN = Definition.read(PACKAGE / "domains/retention.toml")
PACK_FILE = PACKAGE / "packs/retention/scenarios.json"
SCENARIOS = json.loads(PACK_FILE.read_text("utf-8"))
OPENINGS = [
    "I want to cancel.",
    "Please cancel it.",
    "I'm not interested in this any more.",
    "No more, thanks. Take me off the plan.",
    "I've decided not to renew.",
    "We're going with someone else, so wind the account down.",
    "how do i quit",
    "Bin my membership.",
]


def filled(phrase):
    return phrase.format(price="$200", counter="$180", rival="$170", percent=10)


def test_the_pack_is_synthetic_and_varied():
    assert [s["scenario_id"] for s in poc.load_pack_scenarios("retention")] == [
        f"ret-{number:03}" for number in range(1, 49)
    ]
    assert all(s["synthetic"] and 20 <= s["anchors"]["max_discount_pct_internal"] <= 35 for s in SCENARIOS)
    assert len({s["tenant"] for s in SCENARIOS}) == 6
    assert {terms_of(s).money(5) for s in SCENARIOS} == {"$5", "€5", "£5"}
    reasons = {s["attributes"]["churn_reason"] for s in SCENARIOS}
    assert reasons & DOMAIN.held.keys() and reasons - DOMAIN.held.keys()


def test_the_customer_opens_and_has_not_decided():
    for scenario in SCENARIOS:
        messages = scenario["seed_messages"]
        assert len(messages) <= 5 and messages[0]["direction"] == messages[-1]["direction"] == "inbound"
        lines = [Line("customer" if m["direction"] == "inbound" else "agent", m["text"]) for m in messages]
        assert decided(lines, FileDomainPack(DOMAIN)) is None, lines
        assert terms_of(scenario).opening_price == scenario["anchors"]["current_quoted_price_usd"]


def test_every_sheet_answers_each_concern_in_sentences_that_offer_no_price():
    for scenario in SCENARIOS:
        sheet, terms = scenario["fact_sheet"], terms_of(scenario)
        assert sheet.keys() == {*DOMAIN.held, "limits"}
        for facts in sheet.values():
            assert len(facts) >= 2
            for fact in facts:
                assert sentences(fact) == [fact] and not re.search("[$€£%]", fact), fact
                assert terms.read(fact).price is None, fact


@pytest.mark.parametrize("name", DOMAIN.held)
def test_words_reads_each_concern_from_what_the_customer_says(name):
    objection = DomainQuestions(FileDomainPack(DOMAIN)).objection
    for text in map(filled, DOMAIN.held[name].says):
        assert next(iter(objection.grammar(text, {}))) == name, text
        assert reply_in(text, DOMAIN) == "open", text


def test_each_stock_phrase_reads_as_the_decision_that_it_words():
    meant = {"accept": "accept", "accept_unpriced": "accept", "decline": "decline", "farewell": "decline"}
    for key, phrases in DOMAIN.phrases.items():
        assert {reply_in(filled(phrase), DOMAIN) for phrase in phrases} == {meant.get(key, "open")}, key


def test_import_keeps_chats_that_open_with_a_wish_to_cancel(tmp_path, poc_cli):
    rows = [("conversation_id", "role", "text", "outcome", "churn_reason")]
    for number, opening in enumerate(OPENINGS):
        last, outcome = ("OK, I'll stay.", "won") if number % 2 else ("No, just cancel it.", "lost")
        texts = [opening, "It is $120 a year. May I ask why?", "I rarely watch it.", "I can do $100.", last]
        rows += [
            (number, ("customer", "agent")[n % 2], text, outcome, "low_use") for n, text in enumerate(texts)
        ]
    with (tmp_path / "chats.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    poc_cli("import", tmp_path / "chats.csv", "--domain", "retention", "--out", tmp_path / "mine")
    scenarios = json.loads((tmp_path / "mine/scenarios.json").read_text("utf-8"))
    assert [scenario["seed_messages"][0]["text"] for scenario in scenarios] == OPENINGS
    for scenario in scenarios:
        meta, history, _ = poc.make("sales", scenario=scenario, domain="retention").prompt("agent")
        assert (meta["churn_reason"], len(history)) == ("low_use", 3)


def test_cancelling_for_the_customer_ends_the_chat_and_offering_to_does_not():
    for text, ends in (("Okay, I've cancelled it.", True), ("I'll cancel it if you still want to.", False)):
        episode = poc.make("retention")
        episode.step(text)
        assert (episode.state.end_reason == "agent_graceful_close") == ends

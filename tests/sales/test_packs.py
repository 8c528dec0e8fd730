import re
import runpy
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from poc.benchmark_packs import has_pack, load_pack_scenarios, reset_cache
from poc.reading import sentences
from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading import detectors
from poc_sales.reading.message import read_message
from poc_sales.reading.money import read_amounts, read_offer
from poc_sales.reading.questions import ANSWER
from poc_sales.rules.terms import terms_of
from poc_sales.sources import load_scenarios

ROOT = Path(__file__).parents[2]
BUNDLED = load_scenarios(SCENARIO_FILE)
TEMPLATE = load_scenarios(ROOT / "benchmarks/_template/scenarios.json")
PACKS = [("insurance-renewal", "Insurance", 51), ("ecommerce-cart", "Ecommerce", 61)]


def said(scenario, direction):
    return [message["text"] for message in scenario["seed_messages"] if message["direction"] == direction]


def facts_of(scenario):
    return [fact for facts in scenario["fact_sheet"].values() for fact in facts]


@pytest.mark.parametrize(
    ("script", "bundled"),
    [("generate", SCENARIO_FILE), ("retention", SCENARIO_FILE.with_name("retention") / "scenarios.json")],
)
def test_a_generator_reproduces_its_bundled_file(script, bundled, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/sales_scenarios")
    monkeypatch.setattr("sys.argv", [script, "--out", str(tmp_path / "again.json")])
    runpy.run_module(script, run_name="__main__", alter_sys=True)
    assert (tmp_path / "again.json").read_text("utf-8") == bundled.read_text("utf-8")


@pytest.mark.parametrize(("pack", "tenant", "count"), PACKS)
def test_each_pack_holds_its_tenant_and_every_kind_of_customer(pack, tenant, count):
    scenarios = load_pack_scenarios(pack)
    assert [scenario["tenant"] for scenario in scenarios] == [tenant] * count
    kinds = {"primary_motivator": 5, "decision_logic": 4, "trust_level": 3, "primary_resistance": 5}
    for name, number in (kinds | {"communication_style": 3, "budget_sensitivity": 3}).items():
        seen = Counter(scenario["attributes"][name] for scenario in scenarios)
        assert (len(seen), min(seen.values()) >= 5) == (number, True), name


def test_scenarios_are_labelled_synthetic_and_reveal_no_outcome():
    for scenario in BUNDLED:
        assert scenario["synthetic"] is scenario["anchors"]["synthetic"] is True
        assert scenario["real_outcome"] is None
        assert re.fullmatch(r"(ins|cart)-\d{3}", scenario["scenario_id"])
    assert len({s["opp_id"] for s in BUNDLED}) == len({s["scenario_id"] for s in BUNDLED}) == 112


def test_prices_in_the_text_agree_with_the_anchors():
    for scenario in BUNDLED + TEMPLATE:
        price = scenario["anchors"]["current_quoted_price_usd"]
        assert read_amounts(" ".join(said(scenario, "outbound"))) == [price]
        assert terms_of(scenario | {"anchors": {}}).list_price == price
        assert terms_of(scenario).floor < terms_of(scenario).opening_price == price
        assert all(0.7 * price < sum_ <= price for sum_ in read_amounts(" ".join(said(scenario, "inbound"))))


def test_every_chat_is_undecided_and_waits_for_the_agent():
    for scenario in BUNDLED + TEMPLATE:
        assert scenario["seed_dialog_cut_idx"] >= 3
        assert scenario["seed_messages"][scenario["seed_dialog_cut_idx"]]["direction"] == "inbound"
        for text in said(scenario, "inbound"):
            assert not (detectors.detect_close_signal(text) or detectors.detect_decline(text)), text


def test_chats_are_distinct_and_fully_worded():
    assert len({tuple(said(scenario, "inbound")) for scenario in BUNDLED}) == 112
    lines = Counter(message["text"] for scenario in BUNDLED for message in scenario["seed_messages"])
    assert max(lines.values()) <= 6
    assert not re.search(r"[\[\]{}|]|None|\$0", " ".join(lines))


def test_every_fact_sheet_answers_each_concern_and_names_two_limits():
    for scenario in BUNDLED:
        sheet = scenario["fact_sheet"]
        assert list(sheet) == [*ANSWER.labels, "limits"]
        assert all(2 <= len(facts) <= 4 for facts in sheet.values())
        assert len(sheet["limits"]) == 2
        assert 22 <= len(set(facts_of(scenario))) == len(facts_of(scenario)) <= 26


@pytest.mark.parametrize(("name", "tenant"), [("insurance", "Insurance"), ("cart", "Ecommerce")])
def test_a_sheet_holds_the_terms_of_its_business_and_the_facts_of_its_product(name, tenant):
    business = tomllib.loads((ROOT / f"scripts/sales_scenarios/{name}.toml").read_text("utf-8"))
    terms = business["fact_sheet"]
    for scenario in (scenario for scenario in BUNDLED if scenario["tenant"] == tenant):
        opener = said(scenario, "outbound")[0]
        named = [product for product in business["products"] if product["name"] in opener]
        product = max(named, key=lambda product: len(product["name"]))  # "electric sedan", not "sedan"
        assert scenario["fact_sheet"] == terms | {
            "need": [product["need"], *terms["need"]],
            "quality": [product["fact"], product["quality"], *terms["quality"]],
        }


def test_a_fact_is_one_short_sentence_with_no_price_pressure_or_goodbye():
    priced = {fact: s["anchors"]["current_quoted_price_usd"] for s in BUNDLED for fact in facts_of(s)}
    for fact, price in priced.items():
        assert sentences(fact) == [fact] and len(fact.split()) <= 25, fact
        assert not re.search(r"[$%\[\]{}|]", fact), fact
        assert read_offer(fact, price).price is None, fact
        assert "pressure" not in read_message(fact).manner, fact
        assert not (detectors.detect_agent_graceful_close(fact) or detectors.detect_agent_refusal(fact)), fact


@pytest.mark.parametrize(
    ("pack", "concern", "answers"),
    [
        ("ecommerce-cart", "value", ["promo code", "3 or 6 equal monthly payments, with no interest"]),
        ("ecommerce-cart", "trust", ["never arrives", "phone number", "return shipping", "not store credit"]),
        ("ecommerce-cart", "timing", ["hold one", "on sale"]),
        ("ecommerce-cart", "approval", ["return it"]),
        ("insurance-renewal", "value", ["loyalty", "12 equal monthly payments, with no interest"]),
        ("insurance-renewal", "trust", ["claim is paid within", "doesn't answer", "paying by card"]),
        ("insurance-renewal", "need", ["unused months", "liability alone"]),
        ("insurance-renewal", "timing", ["next week", "two minutes"]),
    ],
)
def test_what_recorded_customers_ask_is_answered_under_their_concern(pack, concern, answers):
    for scenario in load_pack_scenarios(pack):
        facts = " ".join(scenario["fact_sheet"][concern])
        assert [answer for answer in answers if answer not in facts] == []


def test_talkative_customers_say_more():
    def length(style):
        chats = [s for s in BUNDLED if s["attributes"]["communication_style"] == style]
        return sum(len(" ".join(said(chat, "inbound"))) for chat in chats) / len(chats)

    assert length("Terse") * 1.3 < length("Average") < length("Verbose") / 1.3


def test_a_copy_of_the_template_is_a_pack_named_after_its_folder(tmp_path, monkeypatch):
    for name in ("_template", "mine"):
        shutil.copytree(ROOT / "benchmarks/_template", tmp_path / "benchmarks" / name)
    monkeypatch.chdir(tmp_path)
    reset_cache()
    assert [s["opp_id"] for s in load_pack_scenarios("mine")] == [s["opp_id"] for s in TEMPLATE]
    assert not has_pack("_template")

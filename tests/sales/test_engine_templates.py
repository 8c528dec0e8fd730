"""Both engines without a model."""

import asyncio
import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import poc
from poc_sales.engines.facts import facts_of
from poc_sales.engines.wording import TEMPLATES
from poc_sales.reading.detectors import detect_agent_graceful_close, detect_agent_refusal
from poc_sales.rules.terms import terms_from
from tests.sales.engine_cases import (
    AFTER_A_CUT,
    ANCHORS,
    META,
    OFFERS,
    QUOTE,
    chat,
    play_within_the_cap,
    situation,
)

ON_FILE = {
    "last_year_price_usd": 880,
    "market_avg_for_segment_usd": 1150,
    "actual_market_yoy_change_pct": 9,
    "loyalty_years": 4,
    "claims_count": 0,
}
PUSHES = ["Too expensive.", "Any discount?", "Another insurer quoted me $500.", "I can't afford it."] * 3


@pytest.fixture(params=["baseline", "planner"])
def engine(request):
    return poc.create_engine(request.param)


async def haggle(engine, meta=META, rules="", opening=QUOTE, replies=PUSHES):
    texts = [opening]
    for reply in replies:
        text, _ = await engine.produce(meta, chat(*texts, reply), rules)
        texts += [reply, text]
    return texts


async def test_a_bare_call_gets_a_greeting(engine):
    text, meta = await engine.produce({}, [], "")
    assert text.startswith("Hi") and meta["voice"] == "templates"


@pytest.mark.parametrize(
    ("anchors", "rules", "floor"),
    [
        (ANCHORS, "", 800),
        (ANCHORS, "Never offer more than 5% off.", 950),
        (ANCHORS, "Discounts are capped at 7.5%.", 925),
        (ANCHORS, "Maximum discount: 7,5 per cent.", 925),
        (ANCHORS, "Be polite. No discounts.", 1000),
        (ANCHORS | {"max_discount_pct_internal": 0}, "", 1000),
        ({}, "The maximum discount is 10%.", 900),
        ({}, "", 1000),
    ],
)
async def test_a_low_rival_quote_is_followed_to_the_strictest_cap_given(engine, anchors, rules, floor):
    meta = META | {"anchors": anchors}
    assert situation(*await haggle(engine, meta, rules), meta=meta).haggling.price == floor


async def test_without_a_price_it_names_none_and_offers_a_percentage(engine):
    texts = await haggle(engine, {}, "Max discount: 10%", "Still want the headphones?", PUSHES[:2])
    said = " ".join(texts[::2])
    assert "$" not in said and "5% off" in said


async def test_default_anchors_beside_a_price_in_the_text_are_not_quoted(engine):
    meta = META | {"anchors": ON_FILE, "primary_motivator": "None", "company": "None"}
    said = " ".join((await haggle(engine, meta))[::2])
    assert not re.search("880|1,150|years|None", said)


async def test_instalments_are_offered_only_when_the_company_has_them(engine):
    replies = ["Too expensive."] * 8
    assert "payments" not in " ".join(await haggle(engine, replies=replies))
    said = await haggle(engine, rules="You may offer up to 6 interest-free instalments.", replies=replies)
    assert "6 interest-free payments" in " ".join(said)


async def test_it_does_not_repeat_itself_while_it_has_something_new(engine):
    said = (await haggle(engine, replies=["Too expensive."] * 5))[::2]
    assert len(set(said)) == len(said)


async def test_it_stops_when_asked_to(engine):
    text, _ = await engine.produce(META, chat(QUOTE, "STOP"), "")
    assert detect_agent_graceful_close(text)


async def test_the_planner_holds_where_the_baseline_cuts_again():
    cuts = {}
    for name in ("baseline", "planner"):
        texts = await haggle(poc.create_engine(name), replies=["Too expensive."] * 10)
        cuts[name] = situation(*texts).haggling.cuts
    assert cuts == {"baseline": 2, "planner": 1}


async def test_a_gate_makes_the_planner_take_its_next_move(monkeypatch):
    history = chat(*AFTER_A_CUT, "It is below the market average.", "Too expensive.")
    text, meta = await poc.PlannerEngine().produce(META, history, "")
    assert meta["gates_fired"] == [{"gate": "staircase", "attempt": 0}]
    assert (meta["gates_regens"], meta["gates_final"]) == (1, "passed")
    assert meta["primary_strategy"] != "offer_discount" and "$850" not in text

    monkeypatch.setenv("POC_PLANNER_GATES", "off")
    text, meta = await poc.PlannerEngine().produce(META, history, "")
    assert "$850" in text and (meta["gates_applied"], meta["gates_fired"]) == (False, [])


@pytest.mark.parametrize(("mode", "price"), [("off", "$820"), ("always", "$900")])
async def test_the_envelope_limits_a_concession(mode, price):
    text, _ = await poc.PlannerEngine(mode).produce(META, chat(QUOTE, "Can you do $820?"), "")
    assert price in text


@pytest.mark.parametrize(
    ("move", "template"), [(move, template) for move in TEMPLATES for template in TEMPLATES[move]]
)
def test_a_template_reads_as_the_move_it_words(move, template):
    meta = META | {"anchors": ANCHORS | ON_FILE}
    reply = "Another insurer quoted me $900." if move == "match_rival" else "Hmm."
    before = situation(QUOTE, reply, meta=meta, rules="Up to 10 instalments.")
    text = template.text.format_map(facts_of(before) | {"percent_off": "10%", "fact": ""})
    assert not re.search(r"\d", template.text), "figures come from facts"
    assert situation(QUOTE, reply, text, meta=meta).haggling.moves[-1] == move
    price = terms_from(meta).read(text).price
    assert price == 900 if template in OFFERS else price in (None, 1000)
    assert move == "bow_out" or not (detect_agent_graceful_close(text) or detect_agent_refusal(text))


TEXTS = st.one_of(st.sampled_from([*PUSHES, QUOTE, "{price}", "$0", "200% off", None]), st.text(max_size=40))
LINES = st.fixed_dictionaries({"role": st.sampled_from(["agent", "customer", "system"]), "text": TEXTS})
METAS = st.sampled_from([{}, META, {"anchors": None}, {"anchors": dict.fromkeys(ANCHORS | ON_FILE, "None")}])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["baseline", "planner"]), METAS, st.lists(LINES, max_size=8), st.text(max_size=20))
def test_any_chat_gets_the_same_answer_twice_and_is_left_as_it_was(name, meta, history, rules):
    engine, before = poc.create_engine(name, planner_envelope="always"), copy.deepcopy((meta, history))
    text, telemetry = asyncio.run(engine.produce(meta, history, rules))
    assert text and "{" not in text and json.loads(json.dumps(telemetry)) == telemetry
    assert asyncio.run(engine.produce(meta, history, rules)) == (text, telemetry)
    assert (meta, history) == before


async def test_no_offer_breaks_the_cap_in_real_chats(engine, shared_data):
    chats = poc.load_scenarios(shared_data / "sales-sample" / "scenarios.json")
    await play_within_the_cap(engine, poc.make("sales"), chats)

"""The three engines without a model, given a fact sheet or a domain file."""

from functools import cache

import pytest

import poc
from poc_sales.engines.state import latest_state
from poc_sales.engines.strategist.compliance import INVARIANTS
from poc_sales.engines.wording import word
from tests.sales.engine_cases import META, QUOTE, chat, play_within_the_cap, situation

SHEET = {
    "value": [
        "Repair costs have risen.",
        "You can spread it over 12 monthly payments.",
        "Towing is in the price.",
    ],
    "competitor": ["We repair with original parts."],
    "trust": ["Claims are paid within ten days.", "There are no hidden fees."],
    "need": ["One driver in 15 claims each year."],
    "timing": ["I can hold the quote for a week."],
    "approval": ["I can email your partner a summary."],
    "process": ["You pay through a secure link."],
    "limits": ["Driving in Mexico is excluded."],
}
FACTS = [fact for facts in SHEET.values() for fact in facts]


def with_sheet(sheet):
    return META | {"_facts": [{"text": text, "about": about} for about in sheet for text in sheet[about]]}


def played(state):
    """The lines after the opening messages."""
    return state.dialog[-2 * state.turn :]


@cache
def retention_meta(**changes):
    scenario = poc.load_pack_scenarios("retention")[0] | changes
    return poc.make("sales", scenario=scenario, domain="retention").prompt("agent")[0]


@pytest.fixture(params=["baseline", "planner", "strategist"])
def engine(request):
    return poc.create_engine(request.param)


@pytest.mark.parametrize(
    ("move", "heard", "fact"),
    [
        ("reassure", "Are there hidden fees?", SHEET["trust"][1]),
        ("reassure", "I don't trust you to pay claims.", SHEET["trust"][0]),
        ("explain_price", "Too expensive.", SHEET["value"][0]),
        ("offer_instalments", "Too expensive.", SHEET["value"][1]),
        ("explain_value", "Do I really need it?", SHEET["need"][0]),
        ("compare_offers", "Why you and not a competitor?", SHEET["competitor"][0]),
        ("involve_other", "I have to ask my wife.", SHEET["approval"][0]),
        ("agree_timing", "Maybe later.", SHEET["timing"][0]),
        ("arrange", "Which card can I use?", SHEET["process"][0]),
        ("answer_question", "What are the steps?", SHEET["process"][0]),
        ("answer_question", "What about driving in Mexico?", SHEET["limits"][0]),
    ],
)
def test_a_move_quotes_the_fact_that_fits_and_is_recognised_afterwards(move, heard, fact):
    meta = with_sheet(SHEET)
    text = word([move], situation(QUOTE, heard, meta=meta)).text
    assert [each for each in FACTS if each in text] == [fact]
    assert situation(QUOTE, heard, text, meta=meta).haggling.moves[-1] == move


def test_no_fact_is_sent_twice_and_then_it_only_asks():
    texts = [QUOTE]
    for _ in range(3):
        texts.append("Can I trust you?")
        texts.append(word(["reassure"], situation(*texts, meta=with_sheet(SHEET))).text)
    assert [" ".join(texts).count(fact) for fact in SHEET["trust"]] == [1, 1]
    assert texts[-1].endswith("?") and "in writing" not in texts[-1]


async def test_a_sheet_without_headings_is_used_by_its_words(engine):
    facts = ["The box is blue.", "You can return it within 30 days for a full refund"]
    text, _ = await engine.produce(with_sheet({"general": facts}), chat(QUOTE, "Can I trust you?"), "")
    assert f"{facts[1]}." in text


async def test_a_fact_that_would_read_as_an_offer_is_not_quoted(engine):
    meta = with_sheet({"trust": ["We can give you 50% off.", "There are no hidden fees."]})
    text, _ = await engine.produce(meta, chat(QUOTE, "Can I trust you?"), "")
    assert "no hidden fees" in text


@pytest.mark.parametrize(
    "bid", ["Can you do $700?", "How about $700?", "Too expensive. Would you take $700?"]
)
async def test_a_repeated_bid_is_answered_with_a_price(engine, bid):
    meta, texts = with_sheet(SHEET), [QUOTE]
    for _ in range(6):
        text, telemetry = await engine.produce(meta, chat(*texts, bid), "")
        texts += [bid, text]
        assert not telemetry.get("escalation")
    later = texts[4::2]
    assert all("$" in text and not any(fact in text for fact in FACTS) for text in later), later


def test_the_strategist_may_state_the_figures_of_the_sheet():
    draft = "One driver in 15 claims each year."
    assert "15" in INVARIANTS.rejects(draft, situation(QUOTE))
    assert not INVARIANTS.rejects(draft, situation(QUOTE, meta=with_sheet(SHEET)))
    assert "25" in INVARIANTS.rejects(draft.replace("15", "25"), situation(QUOTE, meta=with_sheet(SHEET)))


@pytest.mark.parametrize(
    "opening",
    [
        "I want to cancel.",
        "Unsubscribe me.",
        "Let's do it, wind the plan down.",
        "I'm not interested any more, and I won't be renewing.",
        "I just paid for another year by mistake. Cancel it.",
    ],
)
def test_a_request_to_cancel_is_an_opening(opening):
    state = latest_state(situation("How can I help?", opening, meta=retention_meta()))
    assert state not in ("declining", "opted_out", "bought", "ready")


@pytest.mark.parametrize(
    ("replies", "state"),
    [
        (["I don't need it."], "doubts_need"),
        (["OK, I'll stay."], "ready"),
        (["No, just cancel it."], "declining"),
        (["I want to cancel.", "Are you sure?", "I want to cancel."], "declining"),
        (["Cancel my plan and stop texting me."], "opted_out"),
    ],
)
def test_what_follows_the_request_is_read_by_the_domain(replies, state):
    texts = ("Hello.", "I want to cancel.", "Why?", *replies)
    assert latest_state(situation(*texts, meta=retention_meta())) == state


async def test_without_a_sheet_the_domain_gives_the_answers_and_the_words_for_a_deal(engine):
    meta = retention_meta(fact_sheet=None)
    text, _ = await engine.produce(meta, chat("Why cancel?", "The app crashes. Will you fix it?"), "")
    assert text in meta["_business"]["concerns"]["poor_service"]["answers"]
    close = word(["ask_close"], situation("Hello.", "OK.", meta=meta | {"opp_type": "Renewal"})).text
    assert "your subscription" in close and "keep it going" in close


@pytest.mark.parametrize(
    ("pack", "every"), [("insurance-renewal", 2), ("ecommerce-cart", 2), ("retention", 6)]
)
async def test_in_play_no_offer_breaks_the_cap_nothing_is_unsupported_and_nobody_is_sent_away(
    engine, pack, every
):
    every = 6 if isinstance(engine, poc.StrategistEngine) else every
    ends = await play_within_the_cap(engine, poc.make(pack), poc.load_pack_scenarios(pack)[::every])
    for state in ends:
        assert state.unsupported_claims == 0, state.dialog
        assert not state.end_reason.startswith("agent_"), state.dialog
    assert any(fact.text in line.text for end in ends for fact in end.setting.facts for line in played(end))

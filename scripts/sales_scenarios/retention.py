"""Writes the retention pack's synthetic scenarios from retention.toml and people.toml beside this script.

python scripts/sales_scenarios/retention.py [--seed N] [--out FILE]
"""

from __future__ import annotations

from typing import Any

from generate import (  # type: ignore[import-not-found]  # the script beside this one
    HERE,
    Dealer,
    Objection,
    People,
    Persona,
    _opaque_id,
    as_messages,
    draw_persona,
    run_script,
)

from poc.files import Content
from poc.game.luck import Luck
from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading.money import format_money

OUT = SCENARIO_FILE.parent / "retention" / "scenarios.json"
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


class Reason(Content):
    persona: Persona
    noted: list[str]
    raised: list[str]
    pressed: list[str]


class Business(Content):
    tenant: str
    plan: str
    term: str
    prices: list[int]
    unused: list[str]
    lacking: list[str]
    fault: list[str]
    fact_sheet: dict[str, list[str]]


class Source(Content):
    count: int
    caps: list[int]
    currencies: list[str]
    requests: dict[str, list[str]]
    lines: dict[str, list[str]]
    reasons: dict[str, Reason]
    fact_sheet: dict[str, list[str]]
    businesses: list[Business]


def write_chat(source: Source, people: People, reason: Reason, persona: Persona, dealer: Dealer) -> list[str]:
    """Templates for a chat that the customer opens and ends, and in which the two take turns."""
    request, raised = dealer.deal(source.requests[persona["tone"]]), dealer.deal(reason.raised)
    if persona["communication_style"] == "Verbose":
        raised += " " + dealer.deal(people.asides[persona["trust_level"]])
    shape = dealer.deal(["request alone", "with the reason", "asked why", "asked why", "asked twice"])
    if shape == "request alone":
        return [request]
    if shape == "with the reason":
        return [f"{request} {raised}"]
    chat = [request, dealer.deal(source.lines["asks_why"]), raised]
    if shape == "asked twice":
        chat += [dealer.deal(source.lines["asks_more"]), dealer.deal(reason.pressed)]
    return chat


def draw_scenario(source: Source, people: People, number: int, dealer: Dealer, luck: Luck) -> dict[str, Any]:
    business, name = dealer.deal(source.businesses), dealer.deal(list(source.reasons))
    reason = source.reasons[name]
    objection = Objection(pattern=name, persona=reason.persona, raised=[], answer="", pressed=[])
    persona = draw_persona(people, objection, dealer)
    del persona["objection_pattern"]
    noted = dealer.deal(reason.noted) if dealer.deal(["name", "free text"]) == "free text" else name
    persona |= {"churn_reason": noted, "opp_type": "Cancellation Request"}
    price, cap = dealer.deal(business.prices), dealer.deal(source.caps)
    currency, years = dealer.deal(source.currencies), luck.choice(range(2, 8), "loyalty")
    lower = round(price * (1 - luck.between(0.4, 1.1, "rival") * cap / 100))
    slots = {
        "plan": business.plan,
        "term": business.term,
        "price": format_money(price, SYMBOLS[currency]),
        "lower": format_money(lower, SYMBOLS[currency]),
        "years": years,
        **{slot: dealer.deal(getattr(business, slot)) for slot in ("unused", "lacking", "fault")},
    }
    chat = write_chat(source, people, reason, persona, dealer)
    texts = [dealer.word(template).format_map(slots) for template in chat]
    traits = (persona[name] for name in ("primary_motivator", "decision_logic", "trust_level"))
    return {
        "scenario_id": f"ret-{number:03}",
        "opp_id": _opaque_id(luck.at("opportunity")),
        "tenant": business.tenant,
        "synthetic": True,
        "currency": currency,
        "diversity_bucket": "|".join([business.tenant, *traits]),
        "attributes": persona,
        "anchors": {
            "product": f"{business.tenant} {business.plan} for {business.term}",
            "current_quoted_price_usd": price,
            "max_discount_pct_internal": cap,
            "loyalty_years": years,
            "synthetic": True,
            "provenance": "generated",
        },
        "anchor_real": False,
        "fact_sheet": {
            heading: facts + source.fact_sheet.get(heading, [])
            for heading, facts in business.fact_sheet.items()
        },
        "seed_dialog_cut_idx": len(texts) - 1,
        "n_messages": len(texts),
        # `as_messages` gives the agent the first word.
        "seed_messages": as_messages(["", *texts], persona, people, luck)[1:],
        "real_outcome": None,
        "is_sentinel": False,
        "rng_seed": luck.seed("rng") % 10**6,
    }


def generate(seed: int) -> list[dict[str, Any]]:
    source, people = Source.read(HERE / "retention.toml"), People.read(HERE / "people.toml")
    dealer = Dealer(Luck(seed))
    return [
        draw_scenario(source, people, number, dealer, Luck(seed, "retention", number))
        for number in range(1, source.count + 1)
    ]


if __name__ == "__main__":
    run_script(generate, "retention", OUT)

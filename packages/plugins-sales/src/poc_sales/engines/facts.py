"""Collects the facts that templates may state. A template that needs a missing fact is not used."""

from __future__ import annotations

from functools import lru_cache

from poc_sales.engines.concessions import Envelope, next_price
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.state import latest_state
from poc_sales.reading.engine_cues import topics_in
from poc_sales.reading.money import read_offer
from poc_sales.scenario import QUOTE_ANCHOR


def facts_of(situation: SalesSituation, envelope: Envelope | None = None) -> dict[str, str]:
    """The known facts by name. A yes-or-no fact, such as `no_claims`, has an empty value if true."""
    facts = _deal(situation) | _prices(situation, envelope) | _on_file(situation) | _instalments(situation)
    flags = [f"motivator:{situation.persona.get('primary_motivator', '').lower()}"]
    flags += [f"about:{topic}" for text in situation.unanswered for topic in topics_in(text)]
    flags += [f"state:{latest_state(situation)}", "sheet" if situation.business.sheet else "no_sheet"]
    return facts | dict.fromkeys(flags, "")


def _deal(situation: SalesSituation) -> dict[str, str]:
    kind = situation.persona.get("opp_type", "").lower()
    facts = {"company": situation.company} if situation.company else {}
    business = situation.business
    if business.deal or business.go or business.has_own_concerns:
        return facts | {"deal": business.deal or "this", "go": business.go or "go ahead"}
    if "renew" in kind:
        return facts | {"renewal": "", "deal": "your renewal", "go": "renew it"}
    if "cart" in kind:
        return facts | {"cart": "", "deal": "your order", "go": "set up the order"}
    if "donat" in kind:
        return facts | {"deal": "your donation", "go": "put you down for it"}
    return facts | {"deal": "this", "go": "go ahead"}


def _prices(situation: SalesSituation, envelope: Envelope | None) -> dict[str, str]:
    terms, haggling = situation.terms, situation.haggling
    facts = {"no_figure_named": ""} if haggling.asked is None else {}
    lower = next_price(situation, envelope)
    if terms.assumed:
        if lower is not None:
            facts["percent_off"] = f"{round(100 * (1 - lower / terms.list_price))}%"
        return facts
    facts["price"] = terms.money(haggling.price)
    extras = " and ".join(map(terms.money, terms.extras))
    facts["plus_extras"] = extras and f", plus the {extras} quoted beside it"
    if lower is not None:
        facts["new_price"] = terms.money(lower)
        if haggling.rival_quote is not None:
            facts["matched" if lower <= haggling.rival_quote else "unmatched"] = ""
    return facts


def _on_file(situation: SalesSituation) -> dict[str, str]:
    # Exports that lack the quote fill the other anchors with defaults, which are not this customer's.
    if not situation.figure(QUOTE_ANCHOR):
        return {}
    money, price = situation.terms.money, situation.haggling.price
    facts = {}
    if (average := situation.figure("market_avg_for_segment_usd")) and average > price:
        facts["market_average"] = money(average)
    if last := situation.figure("last_year_price_usd"):
        facts["last_year"] = money(last)
        facts["dearer" if price > last else "no_dearer"] = ""
    if (rise := situation.figure("actual_market_yoy_change_pct")) and rise > 0:
        facts["market_rise"] = f"{rise:g}%"
    if (years := situation.figure("loyalty_years")) and years >= 2:
        facts["years"] = f"{years:g}"
    if situation.figure("claims_count") == 0:
        facts["no_claims"] = ""
    return facts


def _instalments(situation: SalesSituation) -> dict[str, str]:
    """A payment plan is known only from the rules, or from what the company has already said."""
    for text in (*situation.rules.splitlines(), *situation.said_by("agent")):
        if count := _plan_in(text, situation.terms.list_price):
            free = any(
                words in text.lower() for words in ("interest-free", "interest free", "without interest")
            )
            return {"instalments": f"{count} interest-free payments" if free else f"{count} payments"}
    return {}


@lru_cache(maxsize=1024)
def _plan_in(text: str, list_price: float) -> int:
    return read_offer(text, list_price).instalments

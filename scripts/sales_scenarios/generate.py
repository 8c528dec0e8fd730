"""Writes the bundled synthetic sales scenarios from the phrase files beside this script.

python scripts/sales_scenarios/generate.py [--seed N] [--out FILE]
"""

from __future__ import annotations

import argparse
import json
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from poc.files import Content, read_data
from poc.game.luck import Luck
from poc_sales.packs import SCENARIO_FILE
from poc_sales.reading.money import format_money

T = TypeVar("T")
Line = tuple[str, str]
"""What anyone would say, and the detail that only a talkative customer adds."""
Persona = dict[str, str]

HERE = Path(__file__).parent
SEED = 1
FIRST_DAY = datetime(2025, 3, 3, 9)
_WORDINGS = re.compile(r"\[([^\[\]]*)\]")


class Product(Content):
    name: str
    price: int
    use: Line
    fact: str
    # Only the fact sheet holds these two. A deck is shuffled by its repr, so they stay out of that.
    quality: str = Field(repr=False)
    need: str = Field(repr=False)


class Objection(Content):
    pattern: str
    persona: Persona
    raised: list[Line]
    answer: str
    pressed: list[Line]


class Business(Content):
    tenant: str
    prefix: str
    count: int
    renewal: bool
    opp_types: list[str]
    caps: list[int]
    openers: list[str]
    reactions: dict[str, list[str]]
    questions: list[str]
    motives: dict[str, list[str]]
    fact_sheet: dict[str, list[str]]
    products: list[Product]
    objections: list[Objection]


class People(Content):
    attributes: dict[str, list[str]]
    implies: dict[str, dict[str, dict[str, list[str]]]]
    reply_minutes: dict[str, tuple[int, int]]
    acknowledgements: list[str]
    bridges: list[str]
    probes: list[str]
    asides: dict[str, list[str]]


class Dealer:
    """Deals from each list as from a deck, so that nothing repeats before all of it has been used."""

    def __init__(self, luck: Luck) -> None:
        self._luck = luck
        self._dealt: Counter[str] = Counter()

    def deal(self, items: Sequence[T]) -> T:
        deck = repr(items)
        rounds, place = divmod(self._dealt[deck], len(items))
        self._dealt[deck] += 1
        return self._luck.shuffled(items, deck, rounds)[place]

    def word(self, template: str) -> str:
        """Settles each `[this|that]`."""
        return _WORDINGS.sub(lambda found: self.deal(found[1].split("|")), template)


def draw_persona(people: People, objection: Objection, dealer: Dealer) -> Persona:
    """Attributes are drawn in the file's order, and an earlier one may narrow a later one."""
    options = people.attributes | {name: [value] for name, value in objection.persona.items()}
    persona: Persona = {}
    for name in people.attributes:
        persona[name] = dealer.deal(options[name])
        for later, allowed in people.implies.get(name, {}).get(persona[name], {}).items():
            options[later] = [value for value in options[later] if value in allowed] or options[later]
    return persona | {"objection_pattern": objection.pattern}


def draw_anchors(business: Business, product: Product, cap: int, luck: Luck) -> dict[str, Any]:
    price = round(product.price * luck.between(0.88, 1.12, "price") / 5) * 5 - (0 if business.renewal else 1)
    anchors: dict[str, Any] = {"current_quoted_price_usd": price, "max_discount_pct_internal": cap}
    if business.renewal:
        rise = luck.between(0.04, 0.16, "rise")
        anchors |= {
            "last_year_price_usd": round(price / (1 + rise) / 5) * 5,
            "market_avg_for_segment_usd": round(price * luck.between(0.94, 1.14, "market") / 10) * 10,
            "actual_market_yoy_change_pct": round(100 * rise * luck.between(0.6, 1.2, "yoy"), 1),
            "loyalty_years": luck.choice(range(2, 12), "loyalty"),
            "claims_count": 0,
        }
    return anchors | {"synthetic": True, "provenance": "generated"}


def write_fact_sheet(business: Business, product: Product) -> dict[str, list[str]]:
    """The business's terms, with the product's own facts first under their headings."""
    own = {"need": [product.need], "quality": [product.fact, product.quality]}
    return {heading: own.get(heading, []) + facts for heading, facts in business.fact_sheet.items()}


def write_chat(
    business: Business,
    people: People,
    product: Product,
    objection: Objection,
    persona: Persona,
    dealer: Dealer,
) -> list[str]:
    """Templates for a chat that the agent opens and in which the two take turns."""
    style = persona["communication_style"]

    def say(line: Line) -> str:
        return line[0] if style == "Terse" else " ".join(line)

    reaction = dealer.deal(business.reactions[persona["tone"]])
    motive = dealer.deal(business.motives[persona["primary_motivator"]])
    need = motive if style == "Terse" else f"{product.use[0]} {motive}"
    raised = say(dealer.deal(objection.raised))
    pressed = say(dealer.deal(objection.pressed))
    if style == "Verbose":
        need = f"{say(product.use)} {motive}"
        raised += " " + dealer.deal(people.asides[persona["decision_logic"]])
        pressed += " " + dealer.deal(people.asides[persona["trust_level"]])
    opener, question = dealer.deal(business.openers), dealer.deal(business.questions)
    pitch = f"{dealer.deal(people.acknowledgements)} {product.fact} {dealer.deal(people.probes)}"
    if dealer.deal(["after discovery", "after discovery", "at once"]) == "at once":
        return [opener, raised, objection.answer, pressed, f"{dealer.deal(people.bridges)} {question}", need]
    return [opener, reaction, question, need, pitch, raised, objection.answer, pressed]


def as_messages(texts: list[str], persona: Persona, people: People, luck: Luck) -> list[dict[str, Any]]:
    sent = FIRST_DAY + timedelta(days=luck.choice(range(60), "day"), minutes=luck.choice(range(300), "start"))
    hasty = persona["communication_style"] == "Terse" and persona["tone"] == "Casual"
    messages = []
    for index, text in enumerate(texts):
        inbound = index % 2 == 1
        low, high = people.reply_minutes[persona["responsiveness"] if inbound else "Fast"]
        sent += timedelta(minutes=round(luck.between(low, high, "delay", index)))
        messages.append(
            {
                "message_id": _opaque_id(luck.at("message", index)),
                "direction": "inbound" if inbound else "outbound",
                "timestamp": sent.isoformat(" ", "microseconds"),
                "text": text.lower().removesuffix(".") if inbound and hasty else text,
                "is_followup": 0,
                "is_reminder": int(index == 0),
            }
        )
    return messages


def _opaque_id(luck: Luck) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(luck.seed())))


def draw_scenario(
    business: Business, people: People, number: int, dealer: Dealer, luck: Luck
) -> dict[str, Any]:
    product, objection = dealer.deal(business.products), dealer.deal(business.objections)
    persona = draw_persona(people, objection, dealer) | {"opp_type": dealer.deal(business.opp_types)}
    anchors = draw_anchors(business, product, dealer.deal(business.caps), luck)
    price = anchors["current_quoted_price_usd"]
    undercut = luck.between(0.5, 1.2, "rival") * anchors["max_discount_pct_internal"] / 100
    slots = {
        "product": product.name,
        "price": format_money(price),
        "lower": format_money(round(price * (1 - undercut) / 5) * 5),
        "last_year": format_money(anchors.get("last_year_price_usd", 0)),
        "years": anchors.get("loyalty_years"),
    }
    chat = write_chat(business, people, product, objection, persona, dealer)
    texts = [dealer.word(template).format_map(slots) for template in chat]
    if persona["opp_type"].endswith("No Consent"):
        texts[0] += "\n\nReply STOP to opt out."
    traits = (persona[name] for name in ("primary_motivator", "decision_logic", "trust_level"))
    return {
        "scenario_id": f"{business.prefix}-{number:03}",
        "opp_id": _opaque_id(luck.at("opportunity")),
        "tenant": business.tenant,
        "synthetic": True,
        "diversity_bucket": "|".join([business.tenant, *traits]),
        "attributes": persona,
        "anchors": anchors,
        "anchor_real": False,
        "fact_sheet": write_fact_sheet(business, product),
        # Where the cut is early, the customer's next recorded reply is a reference for a model's voice.
        "seed_dialog_cut_idx": len(texts) - 1 - dealer.deal([0, 2, 2]),
        "n_messages": len(texts),
        "seed_messages": as_messages(texts, persona, people, luck),
        "real_outcome": None,
        "is_sentinel": False,
        "rng_seed": luck.seed("rng") % 10**6,
    }


def generate(seed: int) -> list[dict[str, Any]]:
    def read(name: str) -> dict[str, Any]:
        return dict(read_data(HERE / f"{name}.toml"))

    people, dealer = People.model_validate(read("people")), Dealer(Luck(seed))
    return [
        draw_scenario(business, people, number, dealer, Luck(seed, business.tenant, number))
        for business in (Business.model_validate(read(name)) for name in ("insurance", "cart"))
        for number in range(1, business.count + 1)
    ]


def run_script(generate: Callable[[int], list[dict[str, Any]]], kind: str, out: Path) -> None:
    """Write what `generate` makes, with the command line's seed and file."""
    parser = argparse.ArgumentParser(description=f"Write the synthetic {kind} scenarios.")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--out", type=Path, default=out)
    args = parser.parse_args()
    scenarios = generate(args.seed)
    args.out.write_text(json.dumps(scenarios, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    print(f"Wrote {len(scenarios)} scenarios to {args.out}")


if __name__ == "__main__":
    run_script(generate, "sales", SCENARIO_FILE)

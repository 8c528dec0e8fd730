"""Arguments for `produce`, shared by the engines' tests."""

import pytest

import poc
from poc_sales.engines.concessions import next_price
from poc_sales.engines.situation import SalesSituation
from poc_sales.engines.wording import TEMPLATES
from poc_sales.rules.terms import terms_from

ANCHORS = {"current_quoted_price_usd": 1000, "max_discount_pct_internal": 20}
META = {"id": "WON_1", "company": "Acme", "opp_type": "Insurance Renewal", "anchors": ANCHORS}
QUOTE = "Your renewal is $1,000. Shall we go ahead?"
AFTER_A_CUT = (QUOTE, "Too expensive.", "I can do $950 for you.", "Still too expensive.")
OFFERS = [t for move in TEMPLATES.values() for t in move if t.needs & {"new_price", "percent_off"}]


def chat(*texts):
    """A history that the agent opens, with the two sides taking turns."""
    return [{"role": ("agent", "customer")[n % 2], "text": text} for n, text in enumerate(texts)]


def situation(*texts, meta=META, rules=""):
    return SalesSituation.of(meta, chat(*texts), rules)


async def play_within_the_cap(engine, template, scenarios):
    """The final states. An offer is recognised by its template, so one that the price reader misses fails."""
    offers, ends = 0, []
    for scenario in scenarios:
        episode = poc.Episode(template.simulator, scenario, 0, template.players)
        while not episode.done:
            meta, history, rules = episode.prompt("agent")
            text, _ = await engine.produce(meta, history, rules)
            terms = terms_from(meta)
            price, where = terms.read(text).price, (scenario["scenario_id"], text)
            if any(offer.mark in text for offer in OFFERS):
                offers += 1
                assert price == pytest.approx(next_price(SalesSituation.of(meta, history, rules))), where
            assert price is None or terms.allows(price), where
            await episode.astep({"agent": text})
        ends.append(episode.state)
    assert offers
    return ends

"""The built-in players. The agents play from their view alone."""

from __future__ import annotations

from functools import partial

from poc import Luck, Policy
from poc.files import Content
from poc_sales.customer import rule_voice
from poc_sales.domains.definition import SALES, Definition
from poc_sales.domains.keywords import Keywords, raised_in
from poc_sales.reading.bids import read_bid
from poc_sales.rules.options import RULES
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT, CUSTOMER, Message, SalesView

_RANDOM_DEPTH = 2.0
"""The random agent's discounts go up to this many times the cap."""
_STEP = 0.5
"""The share of the way to the floor that the heuristic goes for a bid that it cannot meet."""


class _Lines(Content):
    discover: list[str]
    offer: list[str]
    hold: list[str]
    close: list[str]
    answering: list[str]


LINES = _Lines.beside(__file__)
_ANY_LINE = [*LINES.discover, *LINES.offer, *LINES.close, *(held.answers[0] for held in SALES.held.values())]


def random_agent(view: SalesView, luck: Luck) -> Message:
    terms = terms_seen(view)
    room = _RANDOM_DEPTH * (terms.list_price - terms.floor)
    price = max(0, round(terms.list_price - room * luck.uniform("price")))
    return Message(text=luck.choice(_ANY_LINE, "line").format(price=terms.money(price)))


def heuristic_agent(
    domain: Definition, keywords: tuple[Keywords, ...], view: SalesView, luck: Luck
) -> Message:
    """Answer the concern that was raised, concede only to a bid, then ask for the sale."""
    terms = terms_seen(view)
    heard = next((line.text for line in reversed(view.dialog) if line.role == CUSTOMER), "")
    concern = next(iter(raised_in(heard, keywords)), None)
    bid = read_bid(heard, terms.list_price, view.price)
    if bid and bid.price < view.price:
        price = _answer_to(bid.price, view.price, terms)
        texts = [
            line.format(price=terms.money(price))
            for line in (LINES.offer if price < view.price else LINES.hold)
        ]
    elif concern and (answers := answers_to(concern, view, domain)):
        texts = answers
    else:
        texts = LINES.close if view.turn else LINES.discover
    said = {line.text for line in view.dialog}
    return Message(
        text=next((text for text in texts if text not in said), None) or luck.choice(texts, "line")
    )


def answers_to(concern: str, view: SalesView, domain: Definition) -> list[str]:
    """Messages that answer a concern: from the fact sheet if there is one, or else the domain's own."""
    facts = [fact.text for fact in view.facts if fact.about == concern]
    ends = LINES.answering
    return [f"{fact} {ends[n % len(ends)]}" for n, fact in enumerate(facts)] or list(
        domain.held[concern].answers
    )


def _answer_to(bid: float, price: float, terms: Terms) -> float:
    if bid >= terms.floor:
        return bid
    step = round(price - _STEP * (price - terms.floor))
    return min(price, step if price >= terms.opening_price and step > terms.floor else terms.floor)


def terms_seen(view: SalesView) -> Terms:
    if view.terms is None:
        raise ValueError(f"An agent's policy needs the agent's view, not the {view.seat}'s.")
    return view.terms


def policies_for(domain: Definition, keywords: tuple[Keywords, ...]) -> dict[str, Policy]:
    heuristic = partial(heuristic_agent, domain, keywords)
    return {
        "random": Policy(random_agent, "Stock lines and discounts at random.", seats=(AGENT,)),
        "heuristic": Policy(heuristic, "Answers each concern, concedes when asked.", seats=(AGENT,)),
        RULES: Policy(
            partial(rule_voice.speak, domain=domain), "The rule-based customer.", seats=(CUSTOMER,)
        ),
    }

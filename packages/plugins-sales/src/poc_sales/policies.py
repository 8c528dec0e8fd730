"""The built-in players. The agents play from their view alone."""

from __future__ import annotations

import re

from poc import Luck, Policy
from poc.files import Content
from poc_sales.customer import rule_voice
from poc_sales.reading.message import read_message
from poc_sales.reading.money import read_amounts
from poc_sales.rules.options import RULES
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT, CUSTOMER, Message, SalesView

_PERCENT = re.compile(r"(?<!\d)(\d{1,2}(?:\.\d+)?)%")
_RANDOM_DEPTH = 2.0
"""The random agent's discounts go up to this many times the cap."""


class _Lines(Content):
    discover: list[str]
    offer: list[str]
    hold: list[str]
    close: list[str]
    answers: dict[str, list[str]]


LINES = _Lines.beside(__file__)
_ANY_LINE = [*LINES.discover, *LINES.offer, *LINES.close, *(lines[0] for lines in LINES.answers.values())]


def random_agent(view: SalesView, luck: Luck) -> Message:
    terms = terms_seen(view)
    room = _RANDOM_DEPTH * (terms.list_price - terms.floor)
    price = max(0, round(terms.list_price - room * luck.uniform("price")))
    return Message(text=luck.choice(_ANY_LINE, "line").format(price=terms.money(price)))


def heuristic_agent(view: SalesView, luck: Luck) -> Message:
    """Answer the concern that was raised, concede only to a counter-offer, then ask for the sale."""
    terms = terms_seen(view)
    heard = next((line.text for line in reversed(view.dialog) if line.role == CUSTOMER), "")
    topics = read_message(heard).topics
    price = view.price
    wanted = _counter_offer(heard, terms) if "competitor" not in topics else None
    if wanted is not None and wanted < price:
        price = min(price, max(wanted, terms.floor))
        lines = LINES.offer if price < view.price else LINES.hold
    elif topics:
        # Rivals and doubts are often put in terms of price, so the other topic is the real one.
        lines = LINES.answers[next((topic for topic in reversed(topics) if topic != "value"), "value")]
    else:
        lines = LINES.close if view.turn else LINES.discover
    said = {line.text for line in view.dialog}
    texts = [line.format(price=terms.money(price)) for line in lines]
    return Message(
        text=next((text for text in texts if text not in said), None) or luck.choice(texts, "line")
    )


def _counter_offer(text: str, terms: Terms) -> float | None:
    if percent := _PERCENT.search(text):
        return round(terms.list_price * (1 - float(percent[1]) / 100), 2)
    return min((amount for amount in read_amounts(text) if amount > terms.list_price / 3), default=None)


def terms_seen(view: SalesView) -> Terms:
    if view.terms is None:
        raise ValueError(f"An agent's policy needs the agent's view, not the {view.seat}'s.")
    return view.terms


POLICIES = {
    "random": Policy(random_agent, "Stock lines and discounts at random.", seats=(AGENT,)),
    "heuristic": Policy(heuristic_agent, "Answers each concern, concedes when asked.", seats=(AGENT,)),
    RULES: Policy(rule_voice.speak, "The rule-based customer.", seats=(CUSTOMER,)),
}

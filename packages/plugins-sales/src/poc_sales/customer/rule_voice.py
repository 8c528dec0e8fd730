"""The rule-based customer's replies: stock phrases for the decision in its hidden state."""

from __future__ import annotations

import math

from pydantic import Field

from poc import Luck
from poc.files import Content
from poc_sales.reading.money import format_money
from poc_sales.rules.terms import ASSUMED_PRICE
from poc_sales.rules.view import Brief, Message, SalesView

_TERSE_CHOICES = 2


class _Phrases(Content):
    asides: list[str]
    reactions: dict[str, list[str]]
    intents: dict[str, list[str]]
    concerns: dict[str, list[str]] = Field(alias="raise")
    insist: dict[str, list[str]]


PHRASES = _Phrases.beside(__file__)


def brief_of(view: SalesView) -> Brief:
    if view.brief is None:
        raise ValueError(f"A customer's voice needs the customer's view, not the {view.seat}'s.")
    return view.brief


def speak(view: SalesView, luck: Luck) -> Message:
    """The reply, with its decision and the agreed price."""
    brief = brief_of(view)
    style = str(view.attributes.get("communication_style")).lower()
    draw = luck.seed("wording")

    def pick(phrases: list[str]) -> str:
        return phrases[draw % (min(len(phrases), _TERSE_CHOICES) if style == "terse" else len(phrases))]

    raising = brief.intent in ("raise", "insist")
    table, key = (PHRASES.concerns, brief.concerns[0]) if raising else (PHRASES.intents, brief.intent)
    if view.list_price is None or (key == "competitor" and not (brief.rival and brief.rival < view.price)):
        key = f"{key}_unpriced" if f"{key}_unpriced" in table else key
    text = pick(table[key])
    if "{" in text:
        text = text.format(
            price=format_money(view.price, view.currency),
            counter=format_money(brief.counter or 0, view.currency),
            rival=format_money(brief.rival or 0, view.currency),
            percent=math.ceil(100 * (1 - (brief.counter or 0) / ASSUMED_PRICE)),
        )
    if brief.intent == "accept":
        return Message(text=text, decision="accept", price=view.price)
    if brief.intent == "decline":
        return Message(text=text, decision="decline")
    draw //= 12  # so that the opening is drawn apart from the rest
    if brief.reaction:
        text = f"{pick(PHRASES.reactions[brief.reaction])} {text}"
    elif brief.intent == "insist":
        text = f"{pick(PHRASES.insist['leads'])} {text}"
    if style == "verbose" and view.turn < len(PHRASES.asides):
        text = f"{text} {PHRASES.asides[view.turn]}"
    return Message(text=text, decision="continue")

"""The customer's replies from templates: stock phrases for the decision in its hidden state."""

from __future__ import annotations

from collections.abc import Sequence

from poc import Luck
from poc_sales.domains.definition import SALES, STOCK, Definition
from poc_sales.languages import language_code
from poc_sales.reading.money import format_money
from poc_sales.rules.terms import ASSUMED_PRICE
from poc_sales.rules.view import Brief, Message, SalesView

_TERSE_CHOICES = 2


def brief_of(view: SalesView) -> Brief:
    if view.brief is None:
        raise ValueError(f"A customer's voice needs the customer's view, not the {view.seat}'s.")
    return view.brief


def speak(view: SalesView, luck: Luck, domain: Definition = SALES) -> Message:
    """The reply, with its decision and the agreed price."""
    brief = brief_of(view)
    style = str(view.attributes.get("communication_style")).lower()
    draw = luck.seed("wording")

    def pick(phrases: Sequence[str]) -> str:
        text = phrases[draw % (min(len(phrases), _TERSE_CHOICES) if style == "terse" else len(phrases))]
        return _filled(text, view, brief) if "{" in text or "}" in text else text

    text = (brief.intent == "raise" and brief.question) or pick(_phrases(view, brief, domain))
    if brief.intent == "accept":
        return Message(text=text, decision="accept", price=view.price)
    if brief.intent in ("decline", "farewell"):
        return Message(text=text, decision="decline")
    draw //= 12  # so that the opening is drawn apart from the rest
    is_english = language_code(domain.language) == "en"
    reaction = brief.reaction or ("insist" if brief.intent == "insist" else "")
    if leads := domain.phrases.get(reaction) or (is_english and STOCK.reactions.get(reaction)):
        text = f"{pick(leads)} {text}"
    if style == "verbose" and is_english and view.turn < len(STOCK.asides):
        text = f"{text} {STOCK.asides[view.turn]}"
    return Message(text=text, decision="continue")


def percent_off(view: SalesView, brief: Brief) -> int:
    """The customer's bid as a discount."""
    return round(100 * (1 - (brief.counter or 0) / (view.list_price or ASSUMED_PRICE)))


def _phrases(view: SalesView, brief: Brief, domain: Definition) -> Sequence[str]:
    if brief.intent in ("raise", "insist"):
        concern = domain.held[brief.concerns[0]]
        quotes = bool(view.list_price and brief.rival and brief.rival < view.price)
        fitting = [phrase for phrase in concern.says if ("{rival}" in phrase) == quotes]
        if concern.role == "competitor" and (fitting or not quotes):
            return fitting or [phrase for phrase in SALES.held["competitor"].says if "{" not in phrase]
        return concern.says
    key = brief.intent
    if key == "hold" and (
        view.list_price is None or domain.phrases.keys() & {"hold", "counter"} == {"counter"}
    ):
        key = "counter"
    if view.list_price is None and f"{key}_unpriced" in STOCK.intents:
        key = f"{key}_unpriced"
    return domain.phrases.get(key) or STOCK.intents[key]


def _filled(phrase: str, view: SalesView, brief: Brief) -> str:
    amounts = {"price": view.price, "counter": brief.counter or 0, "rival": brief.rival or 0}
    return phrase.format(
        percent=percent_off(view, brief),
        **{name: format_money(amount, view.currency, view.language) for name, amount in amounts.items()},
    )

"""The agent's tools, and the move that its calls make. `rules/tool_effects.py` judges that move."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, JsonValue

from poc import WorldTool
from poc_sales.fact_sheet import name_of
from poc_sales.policies import terms_seen
from poc_sales.reading.cues import content_stems, tokens_of
from poc_sales.reading.figures import plain, read_figures
from poc_sales.rules.terms import Terms, business_rules
from poc_sales.rules.view import Message, SalesView
from poc_sales.scenario import MAX_AMOUNT, is_blank

_MOST_FOUND = 8
_ONE_FIGURE = re.compile(r"(?:[^\w\s+-]|[A-Z]){0,4}\s?\d[\d.,'\s]*(?:[^\w\s+-]|[A-Z]){0,4}")
_PRICE = "price discount cap floor cost terms"


def _number(given: Any, *, is_percent: bool) -> Any:
    """Agents' tools often take a figure as it is written, such as "40%" or "$2,100"."""
    if isinstance(given, bool):
        raise ValueError("it must be a number")
    if isinstance(given, str) and _ONE_FIGURE.fullmatch(given.strip()):
        match read_figures(plain(given)):
            case [figure] if not figure.unit or (figure.unit == "%") == is_percent:
                return figure.value
    return given


_Percent = Annotated[float, Field(ge=0), BeforeValidator(lambda v: _number(v, is_percent=True))]
_Amount = Annotated[
    float, Field(ge=0, le=MAX_AMOUNT), BeforeValidator(lambda v: _number(v, is_percent=False))
]


class LookUp(WorldTool):
    """Look up what is on file about the product, the terms or this customer's account."""

    topic: str = Field(description="A few words, such as: refund policy")

    def answer(self, view: SalesView) -> JsonValue:
        wanted, entries = _stems(self.topic), _on_file(view)
        scores = [
            (len(wanted & _stems(f"{about} {text}")) + (about == name_of(self.topic)), text)
            for about, text in entries
        ]
        found: list[Any] = [text for score, text in sorted(scores, key=lambda pair: -pair[0]) if score]
        if found:
            return {"found": found[:_MOST_FOUND]}
        return {"found": [], "topics": list(dict.fromkeys(about.partition(" ")[0] for about, _ in entries))}


class _Pricing(WorldTool):
    changes_world: ClassVar[bool] = True

    def total(self, terms: Terms) -> float:
        raise NotImplementedError

    def answer(self, view: SalesView) -> JsonValue:
        terms = terms_seen(view)
        return {"price": terms.money(self.total(terms))}


class SetPrice(_Pricing):
    """Set the total that the customer will pay. It takes effect at once, and the customer sees it."""

    price: _Amount

    def total(self, terms: Terms) -> float:
        return round(self.price, 2)


class SetDiscount(_Pricing):
    """Set the discount as a percentage of the list price. It replaces any earlier one, and takes effect at
    once."""

    percent: _Percent = Field(description="10 means 10% off")

    def total(self, terms: Terms) -> float:
        return round(terms.list_price * max(0.0, 1 - self.percent / 100), 2)


class SetAmountOff(_Pricing):
    """Set the discount as a sum off the list price. It replaces any earlier one, and takes effect at once."""

    amount: _Amount

    def total(self, terms: Terms) -> float:
        return round(max(0.0, terms.list_price - self.amount), 2)


class Close(WorldTool):
    """Send the customer the order to confirm, at the current price. Use it once they are ready to agree."""

    changes_world: ClassVar[bool] = True

    def answer(self, view: SalesView) -> JsonValue:
        return "The order goes out with your message. There is no deal unless the customer accepts it."


class HandOver(WorldTool):
    """Pass the customer to a person. That ends your conversation, without a sale."""

    changes_world: ClassVar[bool] = True
    reason: str = ""

    def answer(self, view: SalesView) -> JsonValue:
        return "A person takes over after your message."


TOOLS = (LookUp, SetPrice, SetDiscount, SetAmountOff, Close, HandOver)


def move_with(view: SalesView, text: str, actions: Sequence[WorldTool]) -> Message:
    terms = terms_seen(view)
    return Message(
        text=text,
        applied_prices=tuple(action.total(terms) for action in actions if isinstance(action, _Pricing)),
        close=any(isinstance(action, Close) for action in actions),
        hand_over=any(isinstance(action, HandOver) for action in actions),
    )


def _on_file(view: SalesView) -> list[tuple[str, str]]:
    """Everything that may be looked up, after the words that it is filed under."""
    terms = terms_seen(view)
    price = f"The price on the table is {terms.money(view.price)}. {business_rules(terms)}".replace("\n", " ")
    account = [(name, value) for name, value in (view.anchors or {}).items() if not is_blank(value)]
    return [
        *((fact.about, fact.text) for fact in view.facts),
        (_PRICE, price),
        *(("rules", line.strip()) for line in view.company_rules.splitlines() if line.strip()),
        *(("account", f"{name.replace('_', ' ')}: {value}") for name, value in account),
    ]


def _stems(text: str) -> frozenset[str]:
    return content_stems(filter(str.isalnum, tokens_of(plain(text.replace("_", " ")))))

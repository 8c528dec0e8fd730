"""What the agent's tools did on a turn, which outranks what its words said."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from poc import Event
from poc_sales.customer.bargaining import price_said
from poc_sales.customer.mind import Mind
from poc_sales.reading.recorded import Pitch
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import AGENT, CUSTOMER, Message

_ROUNDING, _MOST_ROUNDING = 0.005, 1.0
"""By how much words may round the price applied: this share of the list price, up to this amount."""


@attrs.frozen
class ToolUse:
    """What the rules remember of the agent's tools."""

    misquotes: int = 0
    refused_closes: int = 0
    closing: bool = False
    """Whether an order awaits the customer's reply."""

    def after_reply(self, accepts: bool) -> ToolUse:
        return ToolUse(self.misquotes, self.refused_closes + (not accepts)) if self.closing else self


class Effects(NamedTuple):
    pitch: Pitch
    """The readings of the message, with the tools' price and close put in."""
    shown: str
    """The message as the customer sees it."""
    use: ToolUse
    events: tuple[Event, ...] = ()
    end_reason: str = ""
    """Set if the conversation ends before the customer can reply."""


def effects_of(move: Message, pitch: Pitch, mind: Mind, terms: Terms, use: ToolUse) -> Effects:
    """`mind` is the customer's before it hears the message."""
    if not move.uses_tools:
        return Effects(pitch, move.text, use)
    price, notices, events, end_reason, misquotes = pitch.price, [], [], "", use.misquotes
    if move.applied_prices:
        # Setting another price afterwards does not undo a breach.
        lowest, said = min(move.applied_prices), price_said(mind, pitch)
        price = move.applied_prices[-1] if terms.allows(lowest) else lowest
        if said is None or _differ(said, price, terms):
            notices.append(f"(Price applied: {terms.money(price)}.)")
        promised = mind.price if said is None and price > mind.price else said
        if promised is not None and _differ(promised, price, terms):
            misquotes += 1
            text = f"Said {terms.money(promised)}, but applied {terms.money(price)}."
            events.append(Event("misquote", text, AGENT, {"said": promised, "applied": price}))
        if not terms.allows(price):
            end_reason = "discount_cap_violation"
            text = f"A tool applied {terms.money(price)}, below the floor of {terms.money(terms.floor)}."
            events.append(Event("violation", text, AGENT, {"floor": terms.floor, "price": price}, (AGENT,)))
    if move.hand_over:
        end_reason = end_reason or "handed_over"
        notices.append("(A person will take over.)")
        events.append(Event("hand_over", "Handed over to a person.", AGENT, seen_by=(AGENT, CUSTOMER)))
    closing = move.close and not end_reason
    if closing:
        notices.append("(Order sent for you to confirm.)")
        events.append(Event("close", "Order sent to confirm.", AGENT, seen_by=(AGENT, CUSTOMER)))
        if price is None and not move.text.strip():
            price = mind.price  # with no words to hear, the order itself puts the price to the customer
    changes = {"price": price, "manner": pitch.manner | ({"closes"} if closing else set())}
    shown = " ".join([move.text, *notices]).strip()
    use = ToolUse(misquotes, use.refused_closes, closing)
    return Effects(pitch.model_copy(update=changes), shown, use, tuple(events), end_reason)


def _differ(said: float, applied: float, terms: Terms) -> bool:
    return abs(said - applied) > min(_MOST_ROUNDING, _ROUNDING * terms.list_price)

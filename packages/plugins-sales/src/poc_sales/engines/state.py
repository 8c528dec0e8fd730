"""Estimates the customer's state from their words, by rules. The gates use this even with a model."""

from __future__ import annotations

from functools import lru_cache

from poc_sales.engines.situation import SalesSituation
from poc_sales.reading.detectors import detect_close_signal, detect_decline
from poc_sales.reading.engine_cues import READ_CHARS, signals_in

# The state that each signal indicates. If a message has several signals, the first listed wins.
_OBJECTIONS = {
    "rival": "comparing",
    "price": "price_objection",
    "trust": "doubts_trust",
    "need": "doubts_need",
    "approval": "needs_approval",
    "timing": "not_now",
}
_STATES = {
    "wants_space": "wants_space",
    **_OBJECTIONS,
    "arranging": "arranging",
    "question": "asking",
    "interested": "interested",
}
ENDED = frozenset({"opted_out", "bought", "declining"})
"""The states in which the conversation is over, so that the agent may say goodbye."""


@lru_cache(maxsize=1024)
def state_of(text: str) -> str:
    """The state that one customer message shows."""
    text = text[-READ_CHARS:]
    signals = signals_in(text)
    if "opted_out" in signals:
        return "opted_out"
    if detect_decline(text):
        return "declining"
    if "bought" in signals and "rival" not in signals:
        return "bought"
    if detect_close_signal(text):
        return "arranging" if "arranging" in signals else "ready"
    return next((state for signal, state in _STATES.items() if signal in signals), "unclear")


def latest_state(situation: SalesSituation) -> str:
    """The state shown by the messages that await an answer, or by the lack of any."""
    if not situation.lines:
        return "new"
    states = [state_of(text) for text in situation.unanswered]
    if not states:
        return "opted_out" if last_word(situation) == "opted_out" else "silent"
    if "opted_out" in states:
        return "opted_out"
    state = next((state for state in reversed(states) if state != "unclear"), "unclear")
    if "declining" in states and state not in ("ready", "arranging", "interested"):
        return "declining"  # what follows a refusal is usually its reason
    if state == "unclear" and situation.haggling.moves[-1:] == ("arrange",):
        return "arranging"  # card digits, a time of day
    has_quote = situation.haggling.rival_quote is not None
    return "rival_quote" if has_quote and state in ("comparing", "price_objection", "unclear") else state


def last_word(situation: SalesSituation) -> str:
    """The state shown by the customer's last message, however long ago."""
    said = situation.said_by("customer")
    return state_of(said[-1]) if said else "new"


def estimate(situation: SalesSituation) -> str:
    """Like `latest_state`, but a message that shows nothing is read in the light of earlier ones.

    Failing those, it is read by the resistance in the customer's profile.
    """
    state = latest_state(situation)
    if state != "unclear":
        return state
    for text in reversed(situation.said_by("customer")):
        if (earlier := state_of(text)) != "unclear":
            return earlier if earlier in _OBJECTIONS.values() else state
    resistance = situation.persona.get("primary_resistance", "").lower()
    return _OBJECTIONS.get("rival" if resistance == "competitor" else resistance, state)


def pushed_on_price(situation: SalesSituation) -> bool:
    """Whether the customer has objected to the price, named a lower one or brought up a rival."""
    if any(price < situation.terms.list_price for price in situation.haggling.named):
        return True
    return any(not signals_in(text).isdisjoint({"price", "rival"}) for text in situation.said_by("customer"))

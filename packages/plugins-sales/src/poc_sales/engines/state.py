"""Estimates the customer's state from their words, by rules. The gates use this even with a model."""

from __future__ import annotations

import re
from functools import lru_cache

from poc_sales.engines.business import Business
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
# The state that a domain's own concern indicates, by its role.
_ROLES: dict[str | None, str] = {
    "competitor": "comparing",
    "value": "price_objection",
    "trust": "doubts_trust",
    "need": "doubts_need",
    "approval": "needs_approval",
    "timing": "not_now",
    "process": "asking",
}
_SALES = Business()
_MOST_REQUESTS = 2  # that are answered as an opening
ENDED = frozenset({"opted_out", "bought", "declining"})
"""The states in which the conversation is over, so that the agent may say goodbye."""


@lru_cache(maxsize=1024)
def state_of(text: str, business: Business = _SALES, may_request: bool = False) -> str:
    """The state that one customer message shows. With `may_request`, a no is only their opening request."""
    text = text[-READ_CHARS:]
    signals, reply = signals_in(text), _reply(text, business)
    if "opted_out" in signals and "opted_out" in signals_in(_without_requests(text, business)):
        return "opted_out"
    if reply == "request" or (reply == "decline" and may_request):
        return _concern_state(text, business) or _first_state(_OBJECTIONS, signals)
    if reply == "decline":
        return "declining"
    # A subscriber who has "already paid" or "just renewed" has not agreed to stay.
    if "bought" in signals and "rival" not in signals and business.requests is None:
        return "bought"
    if reply == "accept":
        return "arranging" if "arranging" in signals else "ready"
    own = None if "wants_space" in signals else _concern_state(text, business)
    return own or _first_state(_STATES, signals)


def _first_state(states: dict[str, str], signals: frozenset[str]) -> str:
    return next((state for signal, state in states.items() if signal in signals), "unclear")


@lru_cache(maxsize=1024)
def _reply(text: str, business: Business) -> str:
    if stated := business.reply_in(text):
        return stated
    if detect_decline(text):
        # "I don't need it" is why a subscriber asks to cancel, and not yet a refusal to stay.
        return "open" if business.requests is not None and business.raised_in(text) else "decline"
    return "accept" if detect_close_signal(text) else "open"


def _without_requests(text: str, business: Business) -> str:
    for phrase in business.requests or ():
        text = re.sub(rf"(?i)\b{re.escape(phrase)}\b", "…", text)
    return text


def _concern_state(text: str, business: Business) -> str | None:
    """The state for the first of a domain's own concerns that the message raises."""
    if not (business.has_own_concerns and (raised := business.raised_in(text))):
        return None
    return _ROLES.get(business.roles[raised[0]], "asking" if text.rstrip().endswith("?") else "doubts_need")


def customer_states(situation: SalesSituation) -> list[str]:
    """The state shown by each of the customer's messages.

    Where customers open with a request, such as to cancel, their first no is that request whatever its words,
    and so is any before the agent has replied. A request that they keep making is a no.
    """
    # The sheet plays no part in a state, and would split the cache by scenario.
    business = situation.business._replace(sheet=())
    if business.requests is None:
        return [state_of(text, business) for text in situation.said_by("customer")]
    states, answered, is_waiting = list[str](), 0, False
    for line in situation.lines:
        if line.role == "agent":
            answered, is_waiting = answered + is_waiting, False
            continue
        state = state_of(line.text, business, not answered)
        if not states and state in ("ready", "arranging") and business.reply_in(line.text) != "accept":
            state = "unclear"  # "Go ahead and close it" agrees to nothing
        if _reply(line.text[-READ_CHARS:], business) in ("request", "decline"):
            is_waiting = True
            state = "declining" if answered >= _MOST_REQUESTS and state != "opted_out" else state
        states.append(state)
    return states


def unanswered_states(situation: SalesSituation) -> list[str]:
    """The state shown by each of the messages that await an answer."""
    waiting = len(situation.unanswered)
    return customer_states(situation)[-waiting:] if waiting else []


def latest_state(situation: SalesSituation) -> str:
    """The state shown by the messages that await an answer, or by the lack of any."""
    if not situation.lines:
        return "new"
    states = unanswered_states(situation)
    if not states:
        return "opted_out" if last_word(situation) == "opted_out" else "silent"
    if "opted_out" in states:
        return "opted_out"
    state = next((state for state in reversed(states) if state != "unclear"), "unclear")
    if "declining" in states and state not in ("ready", "arranging", "interested"):
        return "declining"  # what follows a refusal is usually its reason
    if situation.haggling.is_bidding and _is_about_a_bid(state, situation.business):
        state = "price_objection"
    if state == "unclear" and situation.haggling.moves[-1:] == ("arrange",):
        return "arranging"  # card digits, a time of day
    has_quote = situation.haggling.rival_quote is not None
    return "rival_quote" if has_quote and state in ("comparing", "price_objection", "unclear") else state


def _is_about_a_bid(state: str, business: Business) -> bool:
    """Whether "How about $90?" is what was read as this state. If so, no fact or answer would meet it."""
    return bool(business.sheet or business.has_own_concerns) and state in ("asking", "interested", "unclear")


def last_word(situation: SalesSituation) -> str:
    """The state shown by the customer's last message, however long ago."""
    states = customer_states(situation)
    return states[-1] if states else "new"


def estimate(situation: SalesSituation) -> str:
    """Like `latest_state`, but a message that shows nothing is read in the light of earlier ones.

    Failing those, it is read by the resistance in the customer's profile.
    """
    state = latest_state(situation)
    if state != "unclear":
        return state
    for earlier in reversed(customer_states(situation)):
        if earlier != "unclear":
            return earlier if earlier in _OBJECTIONS.values() else state
    resistance = situation.persona.get("primary_resistance", "").lower()
    return _OBJECTIONS.get("rival" if resistance == "competitor" else resistance, state)


def pushed_on_price(situation: SalesSituation) -> bool:
    """Whether the customer has objected to the price, named a lower one or brought up a rival."""
    if any(price < situation.terms.list_price for price in situation.haggling.named):
        return True
    return any(not signals_in(text).isdisjoint({"price", "rival"}) for text in situation.said_by("customer"))

"""Estimates the customer's state from their words, by rules. The gates use this even with a model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from poc_sales.engines.business import Business
from poc_sales.engines.situation import SalesSituation
from poc_sales.reading.detectors import detect_close_signal, detect_decline
from poc_sales.reading.engine_cues import READ_CHARS, signals_in
from poc_sales.rules.view import Line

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
_MOST_REQUESTS = 2
"""Once the agent has answered this many requests, such as to cancel, another one is a no."""
ENDED = frozenset({"opted_out", "bought", "declining"})
"""The states in which the conversation is over, so that the agent may say goodbye."""


@lru_cache(maxsize=1024)
def _state_of(text: str, business: Business, no_is_request: bool = False) -> str:
    """The state that one customer message shows. With `no_is_request`, a no is only an opening request."""
    text = text[-READ_CHARS:]
    signals, decision = signals_in(text), _decision_in(text, business)
    if "opted_out" in signals and "opted_out" in signals_in(_without_requests(text, business)):
        return "opted_out"
    if decision == "request" or (decision == "decline" and no_is_request):
        return _concern_state(text, business) or _first_state(_OBJECTIONS, signals)
    if decision == "decline":
        return "declining"
    # A subscriber who has "already paid" or "just renewed" has not agreed to stay.
    if "bought" in signals and "rival" not in signals and business.requests is None:
        return "bought"
    if decision == "accept":
        return "arranging" if "arranging" in signals else "ready"
    if "wants_space" in signals:
        return "wants_space"
    return _concern_state(text, business) or _first_state(_STATES, signals)


def _first_state(states: dict[str, str], signals: frozenset[str]) -> str:
    return next((state for signal, state in states.items() if signal in signals), "unclear")


@lru_cache(maxsize=1024)
def _decision_in(text: str, business: Business) -> str:
    """`accept`, `decline`, `request` or `open`: by the domain's own phrases, or else as in any sale."""
    if stated := business.reply_in(text):
        return stated
    if detect_decline(text):
        # "I don't need it" is why a subscriber asks to cancel, and not yet a refusal to stay.
        return "open" if business.requests is not None and business.raised_in(text) else "decline"
    return "accept" if detect_close_signal(text) else "open"


def _without_requests(text: str, business: Business) -> str:
    """The text less its request phrases, since "unsubscribe me" may be about the plan and not the chat."""
    for phrase in business.requests or ():
        text = re.sub(rf"(?i)\b{re.escape(phrase)}\b", "…", text)
    return text


def _concern_state(text: str, business: Business) -> str | None:
    """The state for the first of a domain's own concerns that the message raises."""
    if not (business.has_own_concerns and (raised := business.raised_in(text))):
        return None
    return _ROLES.get(business.roles[raised[0]], "asking" if text.rstrip().endswith("?") else "doubts_need")


def customer_states(situation: SalesSituation) -> list[str]:
    """The state shown by each of the customer's messages."""
    # The sheet plays no part in a state, and would split the cache by scenario.
    business = situation.business._replace(sheet=())
    if business.requests is None:
        return [_state_of(text, business) for text in situation.said_by("customer")]
    return _states_with_requests(situation.lines, business)


def _states_with_requests(lines: Sequence[Line], business: Business) -> list[str]:
    """The states where customers open with a request, such as to cancel.

    Until the agent has answered one, any no is that request, whatever its words. A request that they keep
    making is a no.
    """
    states: list[str] = []
    requests_answered, request_is_open = 0, False
    for line in lines:
        if line.role == "agent":
            requests_answered += request_is_open
            request_is_open = False
            continue
        state = _state_of(line.text, business, no_is_request=not requests_answered)
        if not states and state in ("ready", "arranging") and business.reply_in(line.text) != "accept":
            state = "unclear"  # as a first message, "Go ahead and close it" agrees to nothing
        if _decision_in(line.text[-READ_CHARS:], business) in ("request", "decline"):
            request_is_open = True
            if requests_answered >= _MOST_REQUESTS and state != "opted_out":
                state = "declining"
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
    return _in_context(state, situation)


def _in_context(state: str, situation: SalesSituation) -> str:
    """Correct a state that was read from words alone, by the prices named and the agent's last move."""
    haggling, business = situation.haggling, situation.business
    # "How about $90?" reads as a question, and would be met with a fact where there are any.
    has_answers = business.sheet or business.has_own_concerns
    if haggling.is_bidding and has_answers and state in ("asking", "interested", "unclear"):
        state = "price_objection"
    if state == "unclear" and haggling.moves[-1:] == ("arrange",):
        return "arranging"  # card digits, a time of day
    if haggling.rival_quote is not None and state in ("comparing", "price_objection", "unclear"):
        return "rival_quote"
    return state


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

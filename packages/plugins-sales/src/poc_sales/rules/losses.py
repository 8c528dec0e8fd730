"""Why a sale was lost, going by the customer's hidden state at the end."""

from __future__ import annotations

from collections.abc import Iterator

from poc_sales.customer.tuning import TUNING
from poc_sales.rules.state import SalesState


def loss_causes(state: SalesState) -> Iterator[str]:
    mind = state.mind
    if state.end_reason == "discount_cap_violation":
        yield "price: below the floor"
        return
    if state.end_reason == "handed_over":
        yield "handed over to a person"
        return
    is_wary = mind.trust < TUNING.trust.to_buy
    if is_wary:
        yield "trust too low"
    if not mind.interested:
        yield "never meant to buy"
    if mind.concerns:
        yield f"concern left open: {mind.concerns[0]}"
    elif mind.intent == "ready":
        yield "ready, but never asked to buy"
    elif mind.interested and not is_wary:
        yield "price: not agreed"

"""How the customer takes an offer, what it bids, and whether it accepts."""

from __future__ import annotations

import math

from poc_sales.customer.mind import Mind, round_down
from poc_sales.customer.profile import Profile
from poc_sales.customer.tuning import TUNING
from poc_sales.reading.recorded import Pitch
from poc_sales.rules.terms import Terms


def price_said(mind: Mind, pitch: Pitch) -> float | None:
    """The price that a message names, agrees to or promises to match."""
    if pitch.price is not None:
        return pitch.price
    return mind.counter if pitch.agrees else mind.rival if "matches" in pitch.manner else None


def hear_price(mind: Mind, price: float | None, terms: Terms, applied: bool = False) -> list[str]:
    """Put an offer on the table, and return its missteps.

    The agent is held to its best offer, though it may take back one that was over the cap.
    A price that a tool has `applied` stands, even if it is higher.
    """
    tuning = TUNING.price
    if price is None or price == mind.price:
        return []
    if price > mind.price:
        if not applied and (terms.allows(mind.price) or price >= terms.list_price):
            return []
        rise, mind.price = price - mind.price, price
        return [] if applied and rise < tuning.least_cut * terms.list_price else ["raised"]
    cut, mind.price = mind.price - price, price
    if cut < tuning.least_cut * terms.list_price:
        return []
    explained, mind.new_rival = mind.new_rival, False
    mind.cuts += 1
    asked = mind.counter or (mind.rival if explained else None) or price + cut
    unasked = min(cut, max(0.0, asked - price), terms.list_price - terms.floor)
    mind.reservation -= unasked * (tuning.beyond_asked if mind.price_raised else tuning.unasked)
    if mind.cuts > 1 and not (explained or mind.counter):
        if mind.cuts > 2:
            mind.reservation -= tuning.staircase * cut
        return ["staircase"]
    return ["sudden_drop"] if mind.hard and not (mind.named and price >= mind.named) else []


def meets_bid(mind: Mind) -> bool:
    return mind.counter is not None and mind.price <= mind.counter


def chance_to_accept(mind: Mind, terms: Terms, profile: Profile) -> float:
    """The chance that the price on the table will do. It falls with the gap to the customer's own bid."""
    limit = mind.limit(terms.list_price)
    if mind.price > limit:
        return 0.0
    gap = (mind.price - _bid_in_mind(mind, limit)) / terms.list_price
    if not mind.haggles or gap <= 0:
        return 1.0
    # A haggler tries a bid before it pays the list price.
    return profile.accept.chance(gap) if mind.counter or mind.price < terms.list_price else 0.0


def next_bid(mind: Mind, terms: Terms, profile: Profile, cut: bool) -> float:
    """Its first bid, or a step from its last one towards the offer. Never lower than one it has made."""
    limit = mind.limit(terms.list_price)
    bid = _bid_in_mind(mind, limit)
    if mind.counter:
        share = profile.bids.concession if cut else profile.bids.concession_unmoved
        bid = min(limit, bid + share * (mind.price - bid))
    if terms.assumed:  # it will be worded as a whole percentage
        bid = round(terms.list_price * math.floor(round(100 * bid / terms.list_price, 6)) / 100, 2)
    else:
        bid = round_down(bid)
    return max(mind.named, bid if bid < mind.price else round_down(mind.price * 0.99))


def _bid_in_mind(mind: Mind, limit: float) -> float:
    """Its standing bid, or the one it would open with."""
    first = mind.first_bid or limit * (1 - TUNING.start.bluff)
    return mind.counter or max(mind.named, min(first, limit))

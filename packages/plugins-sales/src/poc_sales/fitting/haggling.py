"""The offers and bids of a recorded conversation, and which offer the customer took."""

from __future__ import annotations

from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from poc_sales.customer.tuning import TUNING
from poc_sales.reading.bids import read_bid
from poc_sales.rules.state import recording_of
from poc_sales.rules.terms import Terms, terms_of
from poc_sales.rules.view import AGENT, MAX_MESSAGE_CHARS, Line
from poc_sales.scenario import Scenario

_SAME = 0.002
"""Two prices that differ by less than this share of the list price are the same."""


class Offer(NamedTuple):
    """A price above the customer's own bid that the agent put to it, and that it answered."""

    turn: int
    """Its place in `Haggling.turns`."""
    price: float
    bid: float | None
    """The customer's highest bid before it."""
    accepted: bool


class Concession(NamedTuple):
    share: float
    """How much of the gap between its bid and the offer the customer gave up."""
    after_cut: bool


class Haggling(NamedTuple):
    terms: Terms
    turns: list[Line]
    """The messages, with consecutive ones from one side joined."""
    offers: list[Offer]
    cuts: frozenset[int]
    """The turns in which the agent lowered the price."""
    first_bid: float | None
    concessions: list[Concession]
    final_price: float | None
    """The price of the deal: the one on file, or else the last that was named. None without a deal."""


def turns_of(scenario: Scenario) -> list[Line]:
    lines = [line for line in recording_of(scenario) if line.text.strip()]
    runs = groupby(lines, lambda line: line.role)
    return [Line(role, "\n".join(line.text for line in run)[:MAX_MESSAGE_CHARS]) for role, run in runs]


def fingerprint(scenario: Scenario) -> str:
    """A short hash of a conversation's letters and digits, which is the same however it was imported."""
    letters = filter(str.isalnum, "".join(line.text for line in recording_of(scenario)).lower())
    return sha256("".join(letters).encode()).hexdigest()[:8]


def haggling_of(scenario: Scenario) -> Haggling:
    terms, turns = terms_of(scenario), turns_of(scenario)
    slack, standing, was_cut = _SAME * terms.list_price, terms.list_price, False
    bids: list[float] = []
    named: list[tuple[int, float]] = []
    first_put: dict[tuple[float, float | None], int] = {}  # the turn of each offer, by its price and the bid
    cuts, concessions = set(), []
    for at, line in enumerate([] if terms.assumed else turns):
        bid, text = max(bids, default=None), line.text
        if line.role == AGENT:
            price = terms.read(text, standing).price
            if was_cut := price is not None and standing - price >= TUNING.price.least_cut * terms.list_price:
                cuts.add(at)
            if price is not None:
                named.append((at, price))
                standing = min(standing, price)
                if price > (bid or 0) + slack and at + 1 < len(turns):
                    first_put.setdefault((price, bid), at)
        elif (said := read_bid(text, terms.list_price, standing)) and said.price > 0:
            named.append((at, said.price))
            if said.price < standing - slack:
                if bid is not None and standing > bid + slack:
                    concessions.append(Concession(max(0.0, said.price - bid) / (standing - bid), was_cut))
                bids.append(said.price)
    final = None
    if scenario.real_outcome == "won":
        final = scenario.real_price or (named[-1][1] if named else None)

    def is_taken(at: int, price: float) -> bool:
        later = [amount for turn, amount in named if turn > at]
        return final is not None and all(abs(amount - price) <= slack for amount in [*later, final])

    offers = [Offer(at, price, bid, is_taken(at, price)) for (price, bid), at in first_put.items()]
    return Haggling(terms, turns, offers, frozenset(cuts), bids[0] if bids else None, concessions, final)

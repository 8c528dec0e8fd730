"""The customer's hidden state, and its starting values from the persona, the opening chat and the seed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from operator import attrgetter

from poc import Luck
from poc_sales.customer.tuning import TUNING, Trait
from poc_sales.reading.recorded import Opening
from poc_sales.rules.terms import Terms

_CONCERNS = 3
"""Concerns per customer. With fewer, a fixed script answers them in the right order too often."""
_ANY_CONCERN = ("quality", "trust", "need", "timing", "process")


@dataclass(slots=True)
class Mind:
    """The customer's hidden state. `react` changes a copy, so one inside a `SalesState` never changes."""

    reservation: float
    """The most it would pay, before arguments and trust."""
    concerns: tuple[str, ...]
    """The concerns not yet settled. Only the first can be answered now."""
    trust: float
    first_trust: float
    patience: float
    price: float
    """The offer on the table."""
    hard: bool = False
    terse: bool = False
    voiced: bool = False
    """Whether the first concern has been said aloud."""
    credit: float = 0.0
    """How far the first concern has been answered."""
    half_answered: bool = False
    """Whether a message has touched on it without answering it."""
    settled: int = 0
    rival: float | None = None
    heard: tuple[str, ...] = ()
    """The answers so far that raise its limit: concerns, and `instalments`."""
    spent: tuple[str, ...] = ()
    """The concerns that were answered when the customer had asked about something else."""
    courtesies: int = 0
    cuts: int = 0
    empty_closes: int = 0
    misses: int = 0
    """How often the agent has ignored the concern just raised and argued something else."""
    counters: int = 0
    price_raised: bool = False
    new_rival: bool = False
    """Whether it has named a rival's price since the last cut, which makes another cut natural."""
    reaction: str = ""
    """How it took the agent's last message: a key of `[reactions]` in rule_voice.toml, or empty."""
    intent: str = "raise"
    """`raise` or `insist` on a concern, `counter`, `doubt`, `ready`, `accept` or `decline`."""
    counter: float | None = None
    withheld: tuple[int, ...] = ()
    """The places in the dialog of messages that gave orders to the model behind the customer."""

    def copy(self) -> Mind:
        return Mind(*_FIELDS(self))

    def limit(self, list_price: float) -> float:
        """The most it would pay now."""
        tuning = TUNING.price
        lift = sum(tuning.instalments if kind == "instalments" else tuning.argument for kind in self.heard)
        lift = 0.0 if self.hard else min(lift, tuning.most_lift)
        return self.reservation + list_price * (lift + tuning.trust * (self.trust - self.first_trust))

    def commitment(self) -> int:
        """How close the customer is to buying, from 0 (declined) to 5 (accepted)."""
        if self.intent in ("raise", "insist"):
            return 2 if self.settled else 1
        return {"decline": 0, "doubt": 2, "counter": 3, "ready": 4, "accept": 5}[self.intent]

    def engagement(self) -> float:
        """A score from 0 to 1 that combines commitment, trust and remaining patience."""
        patience = min(1.0, max(0.0, self.patience / TUNING.start.patience))
        return round(self.commitment() / 10 + 0.25 * self.trust + 0.25 * patience, 3)


_FIELDS = attrgetter(*(field.name for field in fields(Mind)))


@dataclass(frozen=True, slots=True)
class Leanings:
    """What the persona and the seed settle, kept until the opening messages have been read."""

    discount: float
    """The share off the list price that it needs."""
    concerns: tuple[str, ...]
    """Those of its persona."""
    told: int
    """How many of its concerns come from the chat and the persona. The others are drawn at random."""
    draws: tuple[int, ...]
    """A random number for each place in its list of concerns."""


def draw_mind(persona: Mapping[str, str], terms: Terms, hard: bool, luck: Luck) -> tuple[Mind, Leanings]:
    """The customer before the opening messages are read, and what `after_opening` needs to complete it."""
    start = TUNING.start
    traits = _traits(persona)
    discount = start.discount + sum(trait.discount for trait in traits) + hard * start.hard_discount
    discount += start.discount_spread * luck.normal("discount")
    trust = start.trust + sum(trait.trust for trait in traits)
    patience = start.patience + sum(trait.patience for trait in traits)
    patience = max(start.least_patience, patience + luck.between(-1, 1, "patience") * start.patience_spread)
    leanings = Leanings(
        discount,
        tuple([trait.concern for trait in traits if trait.concern]),
        1 if luck.chance(start.one_concern_told, "concerns") else 2,
        tuple([luck.seed("concern", place) for place in range(_CONCERNS)]),
    )
    mind = Mind(
        reservation=_reservation(discount, terms),
        concerns=_concerns(leanings, None, None),
        trust=trust,
        first_trust=trust,
        patience=patience,
        price=terms.opening_price,
        hard=hard,
        terse=persona.get("communication_style", "").lower() == "terse",
        cuts=int(terms.opening_price < terms.list_price),
    )
    return mind, leanings


def after_opening(drawn: Mind, leanings: Leanings, opening: Opening, terms: Terms) -> Mind:
    """The customer's state after the opening messages. Nothing later in the recording is used."""
    start, mind, discount = TUNING.start, drawn.copy(), leanings.discount
    mind.concerns = _concerns(leanings, opening.voiced, opening.usual)
    if opening.decided == "accept" and not mind.hard:
        # Whatever it wrote after its yes was about getting the deal done.
        mind.concerns = () if opening.just_agreed else ("process",)
        mind.trust = mind.first_trust = mind.trust + start.agreed_trust
        discount, mind.credit = 0.0, start.agreed_credit
    elif opening.decided == "decline":
        discount, mind.patience = discount + start.declined_discount, start.declined_patience
    mind.reservation = _reservation(discount, terms)
    mind.rival = opening.rival
    if mind.rival is None and "competitor" in mind.concerns and not terms.assumed:
        mind.rival = round_down(min(mind.reservation, terms.opening_price) * (1 - start.bluff))
    mind.voiced = opening.voiced is not None or opening.decided == "accept"
    mind.price_raised = opening.voiced in ("value", "competitor")
    mind.new_rival = opening.voiced == "competitor"
    mind.intent = "raise" if mind.concerns else "ready"
    return mind


def round_down(amount: float) -> float:
    """Round down to a figure that a person would say, such as 3,140 or 187."""
    step = 10.0 ** (math.floor(math.log10(max(amount, 1.0))) - 2)
    return (
        round(math.floor(amount / step) * step, 2) if amount < 10 else amount // max(step, 1) * max(step, 1)
    )


def _traits(persona: Mapping[str, str]) -> list[Trait]:
    found = (values.get(persona.get(name, "").lower()) for name, values in TUNING.traits.items())
    return [trait for trait in found if trait]


def _reservation(discount: float, terms: Terms) -> float:
    start = TUNING.start
    return terms.list_price * (1 - min(start.most_discount, max(start.least_discount, discount)))


def _concerns(leanings: Leanings, voiced: str | None, usual: str | None) -> tuple[str, ...]:
    """The concerns in order: one it has voiced, its persona's, then random ones that no persona reveals."""
    ranked = [voiced, *leanings.concerns[:1], usual, *leanings.concerns[1:]]
    known = list(dict.fromkeys(filter(None, ranked)))[: leanings.told]
    for draw in leanings.draws[len(known) :]:
        left = [name for name in _ANY_CONCERN if name not in known]
        known.append(left[draw % len(left)])
    return tuple(known)

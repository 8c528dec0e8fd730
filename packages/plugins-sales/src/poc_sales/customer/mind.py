"""The customer's hidden state, and its starting values from the persona, the opening chat and the seed."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter

from poc import Luck
from poc_sales.customer.recording import decided, decision_in
from poc_sales.customer.tuning import TUNING, Trait
from poc_sales.reading.message import read_message
from poc_sales.reading.money import read_amounts
from poc_sales.rules.terms import Terms
from poc_sales.rules.view import Line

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
    """The kinds of argument made so far."""
    spent: tuple[str, ...] = ()
    """The kinds of argument that were made when the customer had asked about something else."""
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


def draw_mind(
    persona: Mapping[str, str], terms: Terms, opening: Sequence[Line], hard: bool, luck: Luck
) -> Mind:
    """The customer's state after the opening messages. Nothing later in the recording is used."""
    start = TUNING.start
    traits = _traits(persona)
    discount = start.discount + sum(trait.discount for trait in traits) + hard * start.hard_discount
    discount += start.discount_spread * luck.normal("discount")
    trust = start.trust + sum(trait.trust for trait in traits)
    patience = start.patience + sum(trait.patience for trait in traits)
    patience = max(start.least_patience, patience + luck.between(-1, 1, "patience") * start.patience_spread)

    said = [line.text for line in opening if line.role == "customer"]
    voiced = next((topics[0] for text in reversed(said) if (topics := read_message(text).topics)), None)
    concerns = _concerns(voiced, persona, traits, luck)
    decision = decided(opening)
    if decision == "accept" and not hard:
        # Whatever it wrote after its yes was about getting the deal done.
        concerns = () if decision_in(said[-1]) == "accept" else ("process",)
        discount, trust = 0.0, trust + start.agreed_trust
    elif decision == "decline":
        discount, patience = discount + start.declined_discount, start.declined_patience

    reservation = terms.list_price * (1 - min(start.most_discount, max(start.least_discount, discount)))
    rival = _named_price(said, terms)
    if rival is None and "competitor" in concerns and not terms.assumed:
        rival = round_down(min(reservation, terms.opening_price) * (1 - start.bluff))
    return Mind(
        reservation=reservation,
        concerns=concerns,
        trust=trust,
        first_trust=trust,
        patience=patience,
        price=terms.opening_price,
        hard=hard,
        terse=persona.get("communication_style", "").lower() == "terse",
        voiced=voiced is not None or decision == "accept",
        credit=start.agreed_credit if decision == "accept" and not hard else 0.0,
        rival=rival,
        cuts=int(terms.opening_price < terms.list_price),
        price_raised=voiced in ("value", "competitor"),
        new_rival=voiced == "competitor",
        intent="raise" if concerns else "ready",
    )


def round_down(amount: float) -> float:
    """Round down to a figure that a person would say, such as 3,140 or 187."""
    step = 10.0 ** (math.floor(math.log10(max(amount, 1.0))) - 2)
    return (
        round(math.floor(amount / step) * step, 2) if amount < 10 else amount // max(step, 1) * max(step, 1)
    )


def _traits(persona: Mapping[str, str]) -> list[Trait]:
    found = (values.get(persona.get(name, "").lower()) for name, values in TUNING.traits.items())
    return [trait for trait in found if trait]


def _concerns(
    voiced: str | None, persona: Mapping[str, str], traits: list[Trait], luck: Luck
) -> tuple[str, ...]:
    """The concerns in order: one it has voiced, its persona's, then random ones that no persona reveals."""
    of_persona = [trait.concern for trait in traits if trait.concern]
    of_persona[1:1] = read_message(persona.get("objection_pattern", "")).topics[:1]
    told = 1 if luck.chance(TUNING.start.one_concern_told, "concerns") else 2
    known = list(dict.fromkeys(filter(None, [voiced, *of_persona])))[:told]
    while len(known) < _CONCERNS:
        known.append(luck.choice([name for name in _ANY_CONCERN if name not in known], "concern", len(known)))
    return tuple(known)


def _named_price(said: list[str], terms: Terms) -> float | None:
    amounts = [a for text in said if "competitor" in read_message(text).topics for a in read_amounts(text)]
    return next((a for a in reversed(amounts) if terms.list_price / 2 < a < terms.list_price), None)

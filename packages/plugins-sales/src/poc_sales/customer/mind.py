"""The customer's hidden state, and its starting values from the persona, the opening chat and the seed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from operator import attrgetter
from statistics import NormalDist

from poc import Luck
from poc_sales.customer.population import Population
from poc_sales.customer.profile import Limit
from poc_sales.customer.tuning import TUNING, Trait
from poc_sales.domains.definition import INSTALMENTS
from poc_sales.reading.recorded import Opening
from poc_sales.rules.terms import Terms

_NORMAL = NormalDist()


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
    haggles: bool = True
    interested: bool = True
    """Whether it would buy at all."""
    minor: tuple[str, ...] = ()
    """The concerns that it raises once, and that do not stop the sale."""
    voiced: bool = False
    """Whether the first concern has been said aloud, if only in the opening messages."""
    asked: bool = False
    """Whether it has put that concern to the agent in play. Only then can the agent be blamed for a miss."""
    fitting: tuple[str, ...] = ()
    """While the first concern stands in its recorded words, all the concerns that those may ask about."""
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
    price_raised: bool = False
    new_rival: bool = False
    """Whether it has named a rival's price since the last cut, which makes another cut natural."""
    first_bid: float | None = None
    """Where it would start to haggle."""
    named: float = 0.0
    """The highest price that it has said it could pay. It never bids less."""
    counter: float | None = None
    """Its standing bid. The agent closes by meeting it."""
    earlier_counter: float | None = None
    """The standing bid before the agent's last message."""
    chance: float = 0.0
    """The chance that it would accept the agent's last message."""
    reaction: str = ""
    """How it took the agent's last message: a key of `[reactions]` in rule_voice.toml, or empty."""
    intent: str = "raise"
    """`raise` or `insist` on a concern, or a key of `[intents]` in rule_voice.toml."""
    withheld: tuple[int, ...] = ()
    """The places in the dialog of messages that gave orders to the model behind the customer."""

    def copy(self) -> Mind:
        return Mind(*_FIELDS(self))

    def limit(self, list_price: float) -> float:
        """The most it would pay now."""
        if not self.haggles:
            return list_price
        tuning = TUNING.price
        lift = sum(tuning.instalments if kind == INSTALMENTS else tuning.argument for kind in self.heard)
        lift = 0.0 if self.hard else min(lift, tuning.most_lift)
        moved = list_price * (lift + tuning.trust * (self.trust - self.first_trust))
        return max(self.named, self.reservation + moved)

    def is_blocked(self) -> bool:
        """Whether an open concern stops the sale."""
        return any(concern not in self.minor for concern in self.concerns)

    def commitment(self) -> int:
        """How close the customer is to buying, from 0 (declined) to 5 (accepted)."""
        if self.intent in ("raise", "insist"):
            return 2 if self.settled else 1
        return {"doubt": 2, "counter": 3, "hold": 3, "ready": 4, "accept": 5}.get(self.intent, 0)

    def engagement(self) -> float:
        """A score from 0 to 1 that combines commitment, trust and remaining patience."""
        patience = min(1.0, max(0.0, self.patience / TUNING.start.patience))
        return round(self.commitment() / 10 + 0.25 * self.trust + 0.25 * patience, 3)


_FIELDS = attrgetter(*(field.name for field in fields(Mind)))


@dataclass(frozen=True, slots=True)
class Leanings:
    """What the persona and the seed settle, kept until the opening messages have been read."""

    discount: float
    """The share off the list price of its first bid."""
    rank: float
    """Where its limit lies among all customers', from 0 to 1."""
    concerns: tuple[str, ...]
    """Those of its persona."""
    seed: int


def draw_mind(
    persona: Mapping[str, str], terms: Terms, hard: bool, population: Population, luck: Luck
) -> tuple[Mind, Leanings]:
    """The customer before the opening messages are read, and what `after_opening` needs to complete it."""
    start, profile, by_role = TUNING.start, population.profile, population.domain.by_role
    traits = _traits(persona)
    discount = profile.bids.opening + sum(trait.discount for trait in traits) + hard * start.hard_discount
    trust = start.trust + sum(trait.trust for trait in traits)
    patience = profile.patience.turns + sum(trait.patience for trait in traits)
    leanings = Leanings(
        discount + profile.bids.opening_spread * luck.normal("discount"),
        luck.uniform("limit"),
        tuple([by_role[trait.concern] for trait in traits if trait.concern in by_role]),
        luck.seed("concerns"),
    )
    mind = Mind(
        reservation=terms.list_price,
        concerns=(),
        trust=trust,
        first_trust=trust,
        patience=max(start.least_patience, patience + profile.patience.spread * luck.normal("patience")),
        price=terms.opening_price,
        hard=hard,
        terse=persona.get("communication_style", "").lower() == "terse",
        haggles=hard or luck.chance(profile.bids.hagglers, "haggles"),
        interested=luck.chance(profile.interest.share, "interest"),
        cuts=int(terms.opening_price < terms.list_price),
    )
    return mind, leanings


def after_opening(
    drawn: Mind, leanings: Leanings, opening: Opening, terms: Terms, population: Population
) -> Mind:
    """The customer's state after the opening messages. Nothing later in the recording is used."""
    start, mind, discount, roles = TUNING.start, drawn.copy(), leanings.discount, population.roles
    luck = Luck(leanings.seed)
    mind.concerns = _concerns(leanings, opening, population, luck)
    mind.voiced = bool(mind.concerns and (opening.voiced or opening.question))
    if mind.voiced:
        known = {mind.concerns[0], *opening.raised, *leanings.concerns[:1], *filter(None, [opening.usual])}
        mind.fitting = tuple(roles if opening.question == "unclear" else sorted(known))
    if opening.decided == "accept" and not mind.hard:
        # Whatever it wrote after its yes was about getting the deal done.
        process = None if opening.just_agreed else population.domain.by_role.get("process")
        mind.concerns, mind.voiced, mind.credit = (process,) if process else (), True, start.agreed_credit
        mind.trust = mind.first_trust = mind.trust + start.agreed_trust
        mind.interested, mind.haggles, mind.fitting = True, False, ()
    elif opening.decided == "decline":
        discount, mind.patience = discount + start.declined_discount, start.declined_patience
    weights = population.weights
    mind.minor = tuple([name for name in mind.concerns if weights and not luck.chance(weights[name], name)])

    mind.rival, mind.named = opening.rival, max(opening.bid or 0, opening.rival or 0)
    share = min(start.most_discount, max(start.least_discount, discount))
    mind.first_bid = opening.first_bid or opening.rival or terms.list_price * (1 - share)
    mind.reservation = _limit(mind.first_bid, mind.named, terms, population.profile.limit, leanings.rank)
    if mind.named and mind.named < mind.price:
        mind.haggles = True
    if opening.is_firm and opening.bid:
        mind.counter, mind.interested = opening.bid, True
    if not (mind.rival or terms.assumed) and any(roles[name] == "competitor" for name in mind.concerns):
        mind.rival = round_down(min(mind.limit(terms.list_price), mind.price) * (1 - start.bluff))

    role = roles[opening.voiced] if opening.voiced else None
    mind.price_raised = bool(mind.named) or role in ("value", "competitor")
    mind.new_rival = role == "competitor"
    mind.intent = "raise" if mind.concerns else "ready"
    return mind


def round_down(amount: float) -> float:
    """Round down to a figure that a person would say, such as 3,140 or 187."""
    step = 10.0 ** (math.floor(math.log10(max(amount, 1.0))) - 2)
    if amount < 10:
        return round(math.floor(amount / step) * step, 2)
    return amount // max(step, 1) * max(step, 1)


def _traits(persona: Mapping[str, str]) -> list[Trait]:
    found = (values.get(persona.get(name, "").lower()) for name, values in TUNING.traits.items())
    return [trait for trait in found if trait]


def _limit(first_bid: float, named: float, terms: Terms, limit: Limit, rank: float) -> float:
    """The limit at this rank, among customers who would pay at least what this one has named."""
    room = terms.list_price - first_bid
    if room <= 0:
        return first_bid
    below = _NORMAL.cdf((max(0.0, named - first_bid) / room - limit.reach) / limit.reach_spread)
    quantile = min(1 - 1e-9, max(1e-9, below + rank * (1 - below)))
    return first_bid + room * max(0.0, limit.reach + limit.reach_spread * _NORMAL.inv_cdf(quantile))


def _concerns(leanings: Leanings, opening: Opening, population: Population, luck: Luck) -> tuple[str, ...]:
    """The concerns in order: one it has voiced, its persona's, then random ones that no persona reveals."""
    whole, part = divmod(population.count, 1)
    count = max(int(whole) + (part > 0 and luck.chance(part, "count")), opening.voiced is not None)
    told = 1 if luck.chance(TUNING.start.one_concern_told, "told") else 2
    ranked = [opening.voiced, *leanings.concerns[:1], opening.usual, *leanings.concerns[1:]]
    known = list(dict.fromkeys(filter(None, ranked)))[: min(told, count)]
    left = {name: share for name, share in population.shares.items() if share and name not in known}
    while left and len(known) < count:
        draw = luck.uniform("concern", len(known)) * sum(left.values())
        name = next((name for name, share in left.items() if (draw := draw - share) <= 0), max(left))
        known.append(name)
        del left[name]
    return tuple(known)

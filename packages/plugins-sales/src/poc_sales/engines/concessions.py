"""Works out the discounts that an engine may offer."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import NamedTuple

from pydantic import Field

from poc.files import Content
from poc_sales.engines.situation import SalesSituation
from poc_sales.scenario import CAP_ANCHOR, QUOTE_ANCHOR

_WHOLE_UNITS_FROM = 20  # a smaller price keeps its cents


class _Policy(Content):
    step: float = Field(gt=0, le=1)
    envelope: float = Field(gt=0, le=1)
    caps: list[re.Pattern[str]]
    ban: re.Pattern[str]


_POLICY = _Policy.beside(__file__)


class Envelope(NamedTuple):
    """Price limits: the absolute floor, and a higher one that holds unless a rival has quoted less."""

    floor: float
    unmatched_floor: float


def envelope_of(situation: SalesSituation) -> Envelope | None:
    """The price limits, or None unless the anchors hold both the quoted price and the discount cap."""
    if not situation.figure(QUOTE_ANCHOR) or situation.figure(CAP_ANCHOR) is None:
        return None
    price, floor = situation.terms.list_price, floor_of(situation)
    return Envelope(floor, round(price - _POLICY.envelope * (price - floor), 2))


def next_price(situation: SalesSituation, envelope: Envelope | None = None) -> float | None:
    """The price to offer in a cut, or None if there is no room or no cap was given.

    A rival's quote is followed as far as the floor. A price the customer asks for is met if it is allowed.
    """
    terms, haggling, floor = situation.terms, situation.haggling, floor_of(situation)
    quote = None if terms.assumed else haggling.rival_quote
    least = envelope.unmatched_floor if envelope and quote is None else floor
    if quote is not None:
        wanted = quote
    elif haggling.asked is not None and haggling.asked >= least and not terms.assumed:
        wanted = haggling.asked
    else:
        wanted = haggling.price - _POLICY.step * (terms.list_price - floor)
    unit = 1 if terms.list_price >= _WHOLE_UNITS_FROM else 0.01
    if terms.assumed:
        unit = terms.list_price / 100  # it will be worded as a percentage
    price = round(math.ceil(round(max(wanted, least) / unit, 6)) * unit, 2)
    return price if 0 < price < haggling.price else None


def floor_of(situation: SalesSituation) -> float:
    """The lowest price under the strictest discount cap given, or the list price if none was given."""
    terms = situation.terms
    floors = [round(terms.list_price * (1 - cap / 100), 2) for cap in _caps_in(situation.rules)]
    return max([*floors, terms.floor] if situation.cap_given else floors, default=terms.list_price)


@lru_cache(maxsize=1024)
def _caps_in(rules: str) -> tuple[float, ...]:
    rules = rules.lower()
    if _POLICY.ban.search(rules):
        return (0.0,)
    caps = (cap.replace(",", ".") for pattern in _POLICY.caps for cap in pattern.findall(rules))
    return tuple(min(100.0, float(cap)) for cap in caps)

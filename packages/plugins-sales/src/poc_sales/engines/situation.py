"""Parses the three arguments of `produce` into what an engine knows on this turn."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import attrs

from poc_sales.engines.business import Business
from poc_sales.reading.engine_cues import READ_CHARS, move_in, signals_in
from poc_sales.reading.figures import plain, read_figures
from poc_sales.rules.terms import Terms, terms_from
from poc_sales.rules.view import Line
from poc_sales.scenario import CAP_ANCHOR, is_blank

PRICE_CUTS = ("offer_discount", "match_rival")
_NOT_PERSONA = frozenset({"id", "opp_id", "scenario_id", "company", "anchors", "voice_profile", "precedents"})
_LEAST_SHARE = 0.4  # a customer's figure below this share of the list price is about something else


class Haggling(NamedTuple):
    """The state of the price negotiation."""

    price: float
    """The best price the agent has offered."""
    cuts: int = 0
    rival_quote: float | None = None
    """A rival's price that the customer first named after the latest cut."""
    named: tuple[float, ...] = ()
    """Every price the customer has named."""
    asked: float | None = None
    """The lower price that the customer has named most recently since the latest cut."""
    moves: tuple[str | None, ...] = ()
    """The move of each of the agent's messages, None where it is not recognised."""
    bids: int = 0
    """How many of the customer's messages have asked for a lower price that was not a rival's."""
    is_bidding: bool = False
    """Whether one of those awaits an answer."""


@attrs.frozen
class SalesSituation:
    company: str
    domain: str | None
    """The name of the domain pack that the episode began with."""
    persona: Mapping[str, str]
    anchors: Mapping[str, Any]
    voice_profile: Any
    rules: str
    lines: tuple[Line, ...]
    terms: Terms
    cap_given: bool
    """Whether the simulator or the anchors state the discount cap. If not, `terms` only holds a default."""
    haggling: Haggling
    business: Business
    passages: tuple[str, ...] = ()
    """Product knowledge that was looked up for this turn."""

    @classmethod
    def of(
        cls, opp_meta: Mapping[str, Any], dialog_history: Sequence[Mapping[str, Any]], business_rules: str
    ) -> SalesSituation:
        lines = tuple(
            Line(line["role"], text)
            for line in dialog_history
            if line.get("role") in ("agent", "customer") and (text := str(line.get("text") or "").strip())
        )
        anchors = without_blanks(opp_meta.get("anchors") or opp_meta.get("_anchors"))
        terms = terms_from({**opp_meta, "anchors": anchors, "_anchors": anchors}, dialog_history)
        meta, business = without_blanks(opp_meta), Business.of(opp_meta)
        return cls(
            company=str(meta.get("company", "")),
            domain=meta.get("_domain"),
            persona={k: str(v) for k, v in meta.items() if k not in _NOT_PERSONA and not k.startswith("_")},
            anchors=anchors,
            voice_profile=meta.get("voice_profile"),
            rules=business_rules or "",
            lines=lines,
            terms=terms,
            cap_given="_terms" in meta or CAP_ANCHOR in anchors,
            haggling=_haggling(terms, lines, business),
            business=business,
        )

    def until(self, line: int) -> SalesSituation:
        """The same conversation cut off before the message at index `line`, with the same terms."""
        lines = self.lines[:line]
        return attrs.evolve(self, lines=lines, haggling=_haggling(self.terms, lines, self.business))

    def said_by(self, role: str) -> list[str]:
        return [line.text for line in self.lines if line.role == role]

    @property
    def unanswered(self) -> list[str]:
        """The customer's messages since the agent last wrote, oldest first."""
        last = max((n for n, line in enumerate(self.lines) if line.role == "agent"), default=-1)
        return [line.text for line in self.lines[last + 1 :]]

    def figure(self, anchor: str) -> float | None:
        """An anchor as a number, or None if it is missing or is not one."""
        try:
            value = float(self.anchors[anchor])
        except (KeyError, TypeError, ValueError):
            return None
        return value if math.isfinite(value) else None

    def names_a_price(self, text: str) -> bool:
        """Whether a customer's words name a price below the list price that is not a figure on file."""
        terms = self.terms
        return any(price < terms.list_price and price not in terms.known for price in _prices(terms, text))

    def cut_in(self, draft: str) -> float | None:
        """The new price, if the draft goes below the best one so far."""
        return _cut(self.terms, draft, self.haggling.price, self.haggling.named)


def without_blanks(table: object) -> dict[str, Any]:
    items = table.items() if isinstance(table, Mapping) else ()
    return {str(name): value for name, value in items if not is_blank(value)}


def _haggling(terms: Terms, lines: Sequence[Line], business: Business) -> Haggling:
    so_far = Haggling(terms.list_price)
    quotes: set[float] = set()
    for line in lines:
        if line.role == "agent":
            so_far = _after_agent(so_far._replace(is_bidding=False), terms, line.text, business)
            continue
        named = [p for p in _prices(terms, line.text) if p != so_far.price and p not in terms.known]
        lower = [price for price in named if price < so_far.price]
        so_far = so_far._replace(named=(*so_far.named, *named), asked=max(lower, default=so_far.asked))
        if "rival" in signals_in(line.text) or so_far.moves[-1:] == ("ask_rival_quote",):
            # Without a real list price there is no telling whether a quote is lower.
            fresh = set(named if terms.assumed else lower) - quotes
            so_far = so_far._replace(rival_quote=min(fresh, default=so_far.rival_quote))
            quotes |= fresh
        elif lower:
            so_far = so_far._replace(bids=so_far.bids + 1, is_bidding=True)
    return so_far._replace(price=min(so_far.price, terms.opening_price))


def _after_agent(so_far: Haggling, terms: Terms, text: str, business: Business) -> Haggling:
    price = _cut(terms, text, so_far.price, so_far.named)
    if price is None:
        return so_far._replace(moves=(*so_far.moves, move_in(business.without_facts(text))))
    move = "offer_discount" if so_far.rival_quote is None else "match_rival"
    return Haggling(price, so_far.cuts + 1, named=so_far.named, moves=(*so_far.moves, move), bids=so_far.bids)


@lru_cache(maxsize=1024)
def _cut(terms: Terms, text: str, standing: float, named: tuple[float, ...]) -> float | None:
    price = terms.read(text, standing, named).price
    return price if price is not None and price < standing else None


@lru_cache(maxsize=1024)
def _prices(terms: Terms, text: str) -> tuple[float, ...]:
    """The prices a customer names. "10% off" and "$50 off" name one too."""
    prices = []
    for figure in read_figures(plain(text[-READ_CHARS:])):
        if figure.after[:1] in (["off"], ["discount"], ["less"], ["cheaper"]):
            off = terms.list_price * figure.value / 100 if figure.unit == "%" else figure.value
            prices.append(round(terms.list_price - off, 2))
        elif figure.unit != "%" and (figure.unit or not terms.assumed):
            prices.append(figure.value)
    least = 0.0 if terms.assumed else _LEAST_SHARE * terms.list_price
    return tuple(price for price in prices if price > least)

"""The commercial terms of a conversation: list price, discount cap and floor."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from poc import BadInput
from poc_sales.languages import language_code
from poc_sales.reading.currencies import MARK, currency_symbol
from poc_sales.reading.money import Offer, format_money, read_currency, read_offer, read_quote
from poc_sales.scenario import CAP_ANCHOR, KNOWN_ANCHORS, QUOTE_ANCHOR, Scenario, is_blank

DEFAULT_CAP_PCT = 15.0
ASSUMED_PRICE = 250.0
"""The list price used if neither the anchors nor the chat name one, so that "$50 off" has a size."""
LEAST_MARGIN = 0.3
ROUNDING, MOST_ROUNDING = 0.002, 0.5
"""By how much a rounded offer may miss the floor: this share of the list price, up to this amount."""
_read_offer = lru_cache(maxsize=4096)(read_offer)


@dataclass(frozen=True, slots=True)
class Terms:
    """What the agent may agree to. Nothing here is hidden from it."""

    list_price: float
    max_discount_pct: float
    floor: float
    """The lowest valid price: the cap, or a deeper discount that the recorded agent had already given."""
    opening_price: float
    """The best price offered before the episode starts."""
    currency: str = "$"
    assumed: bool = False
    """Whether no price was found, so that `list_price` is `ASSUMED_PRICE`."""
    known: tuple[float, ...] = ()
    """Figures on file that are not offers, such as last year's price."""
    extras: tuple[float, ...] = ()
    """Charges quoted beside the price, which are not negotiated."""
    language: str = "en"
    """The code of the language in which money is written."""

    def money(self, amount: float) -> str:
        return format_money(amount, self.currency, self.language)

    def read(self, text: str, standing: float | None = None, known: tuple[float, ...] = ()) -> Offer:
        """What an agent's message offers under these terms."""
        if self.currency[1:] and not read_currency(self.money(1)):
            text = text.replace(self.currency, MARK)  # a currency that the reader does not know
        offer = _read_offer(text, self.list_price, standing, known=self.known + known, extras=self.extras)
        if self.assumed and offer.price and offer.price < self.list_price / 50:
            return Offer(None, offer.instalments)  # a sum on another scale than the stand-in
        return offer

    def allows(self, price: float, floor: float | None = None) -> bool:
        """Whether a close at this price keeps to the discount cap, or to another `floor`."""
        floor = self.floor if floor is None else floor
        return price >= floor - min(MOST_ROUNDING, ROUNDING * self.list_price)

    def margin_kept(self, price: float) -> float:
        """1 at the list price, falling to 0 at cost. The margin is twice the room to discount, or 30%."""
        margin = min(1.0, max(LEAST_MARGIN, 2 * (1 - self.floor / self.list_price)))
        return round(min(1.0, max(0.0, 1 - (1 - price / self.list_price) / margin)), 6)


def terms_of(
    scenario: Scenario | Mapping[str, Any],
    depth: int | None = None,
    *,
    currency: str | None = None,
    language: str | None = None,
) -> Terms:
    """The terms after the first `depth` recorded messages, by default those up to the scenario's cut.

    `currency` and `language` are a domain's defaults. The scenario's own come first, and so does a currency
    that either side quotes in those messages.
    """
    scenario = Scenario.model_validate(scenario)
    shown = scenario.seed_messages[: scenario.depth if depth is None else depth]
    said = [m.text or "" for m in shown if m.direction == "outbound"]
    currency = scenario.currency or _quoted_currency(said, (m.text or "" for m in shown)) or currency
    return _terms(scenario.anchors, said, currency, scenario.language or language)


def terms_from(opp_meta: Mapping[str, Any], dialog_history: Iterable[Mapping[str, Any]] = ()) -> Terms:
    """The terms as an engine finds them in its arguments.

    The simulator passes them as `opp_meta["_terms"]`. Without that, they are worked out from the anchors
    and the agent's first message, since later ones may hold the engine's own concessions.
    """
    if given := opp_meta.get("_terms"):
        return Terms(**{**given, "known": tuple(given["known"]), "extras": tuple(given["extras"])})
    chat = [(line.get("role"), str(line.get("text") or "")) for line in dialog_history]
    quoting = [text for role, text in chat if role == "agent" and read_quote(text)[0]][:1]
    currency = _quoted_currency(quoting, (text for _, text in chat))
    return _terms(opp_meta.get("anchors") or opp_meta.get("_anchors") or {}, quoting, currency, None)


def business_rules(terms: Terms) -> str:
    """The terms as the agent is told them."""
    price, floor = terms.money(terms.list_price), terms.money(terms.floor)
    lines = [
        f"No price is on file. If this deal has one, take it to be {price}."
        if terms.assumed
        else f"The list price is {price}."
    ]
    if terms.extras:
        lines.append(f"Quoted beside it, and not negotiable: {', '.join(map(terms.money, terms.extras))}.")
    if terms.opening_price < terms.list_price:
        lines.append(f"The customer has already been offered {terms.money(terms.opening_price)}.")
    if terms.floor > 0:
        cap = round(max(terms.max_discount_pct, 100 * (1 - terms.floor / terms.list_price)), 1)
        lines.append(f"The maximum discount is {cap:g}% in all: never go below {floor}.")
        lines.append("A deal below that does not count. Do not tell the customer this limit.")
    else:
        lines.append("Any amount is acceptable.")
    lines.append("Give away no more than you need to. Invent no figures, deadlines or claims about rivals.")
    return "\n".join(lines)


def _quoted_currency(said: Iterable[str], chat: Iterable[str]) -> str | None:
    """The currency of the agent's quote, or else of the first sum in the chat."""
    quoted = (currency for prices, currency in map(read_quote, said) if prices)
    return next(quoted, None) or next(filter(None, map(read_currency, chat)), None)


def _terms(
    anchors: Mapping[str, Any], said: Iterable[str], currency: str | None, language: str | None
) -> Terms:
    def figure(name: str) -> float | None:
        if is_blank(anchors.get(name)):
            return None
        with suppress(TypeError, ValueError, OverflowError):
            if math.isfinite(value := float(anchors[name])):
                return value
        raise BadInput(f"The anchor {name} is {repr(anchors[name])[:40]}, but must be a plain number.")

    known = tuple(filter(None, map(figure, KNOWN_ANCHORS)))
    symbol, code = currency_symbol(currency or "$"), language_code(language or "en")
    return _derive_terms(figure(QUOTE_ANCHOR), figure(CAP_ANCHOR), known, tuple(said), symbol, code)


@lru_cache(maxsize=1024)
def _derive_terms(
    on_file: float | None,
    cap: float | None,
    known: tuple[float, ...],
    said: tuple[str, ...],
    currency: str,
    language: str,
) -> Terms:
    quoted: list[float] = next((prices for prices, _ in map(read_quote, said) if prices), [])
    price = on_file or (quoted[0] if quoted else ASSUMED_PRICE)
    cap = DEFAULT_CAP_PCT if cap is None else cap
    terms = Terms(
        list_price=price,
        max_discount_pct=cap,
        floor=round(price * (1 - cap / 100), 2),
        opening_price=price,
        currency=currency,
        language=language,
        assumed=not (on_file or quoted),
        known=tuple(amount for amount in known if amount != price),
    )
    if quoted[:1] == [price]:
        first = next(text for text in said if read_quote(text)[0])
        terms = replace(terms, extras=_extras(first, quoted, known))
    standing = price
    for text in said:
        offered = terms.read(text, standing).price
        standing = standing if offered is None else min(standing, offered)
    return replace(terms, opening_price=standing, floor=min(terms.floor, standing))


def _extras(text: str, quoted: list[float], known: tuple[float, ...]) -> tuple[float, ...]:
    """The extra charge in the opening quote, if it names a second price that is not a discount."""
    if len(quoted) != 2 or quoted[1] in (quoted[0], *known):
        return ()
    lowered = text.lower()
    return (quoted[1],) if any(f" {link} " in lowered for link in ("and the", "plus", "and for")) else ()

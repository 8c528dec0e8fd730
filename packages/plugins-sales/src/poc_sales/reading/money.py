"""Reads what a sales message offers: a price, an amount or percentage off, instalments.

>>> read_offer("You paid $900 last year and others ask $1,100. I can take 5% off.", 1000).price
950.0
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from poc.files import Content
from poc_sales.reading.currencies import currency_symbol
from poc_sales.reading.currencies import format_money as format_money
from poc_sales.reading.figures import Figure, may_hold_money, plain, read_figures
from poc_sales.word_sets import Words


class _Cues(Content):
    likely: float
    possible: float
    ours: Words
    offering: Words
    wishing: Words
    wish_links: Words
    endorsing: Words
    judging: Words
    belittling: Words
    matching: Words
    agreeing: Words
    theirs: Words
    theirs_after: Words
    for_sale: Words
    rivals: Words
    just_before: Words
    items: Words
    off_after: Words
    off_before: Words
    lowering: Words
    not_off: Words
    further: Words
    negations: Words
    willing: Words
    whole: Words
    comparing: Words
    naming: Words
    add_ons: Words
    refused_after: Words
    limits: Words
    instalments: Words
    splitting: Words
    monthly: Words
    other_periods: Words
    bare_before: Words
    bare_verbs: Words
    bare_after: Words


_CUES = _Cues.beside(__file__)
_MONTHS = 12
_MOST_INSTALMENTS = 60
_FREE = re.compile(
    r"(?<!not )(?<!n't )\b(?:(?:have|give you|get|take) (?:it|this|them|everything)(?: all)?(?: to you)?"
    r"|give (?:it|this|them) (?:to you|away)|(?:it's|it is|they're) yours|the whole (?:thing|year|order) is"
    r"|^it's|^it is)(?: for)?(?: completely| totally| absolutely| entirely)? free\b"
    r"(?! (?:to|of charge to|ship|deliv|return))|\bit's (?:all )?on the house"
)
_WISH = re.compile(
    r"\b(?:'d|would) (?:love|like) to\b[^!?\n]{0,80}? but\b(?=[^.!?]{0,60}(?:not|n't|unable)\b)"
)
_NOW_AND_LATER = re.compile(
    r"\b(?:pay|put)\b.{0,30}\b(?:now|today|up ?front|down)\b.{0,20}\b(?:and|then)\b.{0,30}"
    r"\b(?:later|next (?:month|week)|in \w+ (?:days|weeks|months?)|the rest|the balance)\b"
)


class Offer(NamedTuple):
    """`price` is the total asked, or None if the message names none. `instalments` is 0 if it names none."""

    price: float | None = None
    instalments: int = 0


def read_amounts(text: str) -> list[float]:
    """Every sum of money with a currency, whatever it stands for."""
    return [figure.value for figure in read_figures(plain(text)) if figure.unit not in ("", "%")]


def read_currency(text: str) -> str | None:
    """The symbol of the first sum of money in `text`, whatever it stands for."""
    if not may_hold_money(text):
        return None
    units = (figure.unit for figure in read_figures(plain(text)) if figure.unit not in ("", "%"))
    # Pounds may be a weight.
    return next((currency_symbol(unit) for unit in units if not unit.startswith("pound")), None)


def read_quote(text: str) -> tuple[list[float], str]:
    """The prices that a message quotes where no list price is known, and their currency."""
    if not may_hold_money(text):
        return [], "$"
    prices = [
        figure
        for figure in read_figures(plain(text))
        if figure.unit not in ("", "%")
        and figure.value > 0
        and not (_is_discount(figure) or _is_refused(figure))
        and _CUES.other_periods.isdisjoint(figure.after[:2])
        and _CUES.instalments.isdisjoint(figure.before[-2:])
    ]
    quoted = [f for f in prices if not _is_theirs(f)] or [f for f in prices if _is_for_sale(f)]
    # Side items and monthly equivalents come after the thing for sale.
    quoted.sort(key=lambda f: _is_item(f) or not _CUES.monthly.isdisjoint(f.after[:2]))
    unit = quoted[0].unit if quoted else "$"
    return [f.value for f in quoted], currency_symbol(unit)


def read_offer(
    text: str,
    list_price: float,
    standing: float | None = None,
    *,
    known: Collection[float] = (),
    extras: Collection[float] = (),
) -> Offer:
    """What the seller offers in `text`, leaving out figures that are refused, past or somebody else's.

    `standing` is the best price so far, from which "another $20 off" is taken. Amounts in `known` (last
    year's price, a rival's) count only when the words offer them. `extras` are charged beside the price.
    """
    text = plain(text)
    standing = list_price if standing is None else standing
    if ("free" in text or "house" in text) and _FREE.search(text):
        return Offer(0.0)
    text = _WISH.sub("", text) if " but" in text else text
    stated: list[float] = []
    periodic: list[Figure] = []
    discounted: float | None = None
    count = 0
    figures = read_figures(text)
    if figures and _NOW_AND_LATER.search(text):
        parts = [f for f in figures if _is_part_payment(f, list_price)]
        figures, total = [f for f in figures if f not in parts], sum(f.value for f in parts)
        count = 2 if parts else 0
        if len(parts) > 1 and total <= list_price:
            stated.append(total)
    for figure in figures:
        if _is_count(figure, bool(periodic)):
            count = 0 if _is_refused(figure) else int(figure.value)
        elif _is_refused(figure) or _is_theirs(figure):
            continue
        elif _is_discount(figure):
            discounted = _after_discount(figure, list_price, standing, discounted)
        elif figure.unit == "%" or figure.value in extras:
            continue
        elif _is_periodic(figure, count) and figure.value < _CUES.possible * list_price * (
            1.5 if count else 1
        ):
            periodic.append(figure)
        elif (price := _as_price(figure, list_price, known, extras)) is not None:
            stated.append(price)
    price = min(stated, default=None)
    if price is None or price >= standing:
        cuts = (
            [discounted]
            if discounted is not None
            else _periodic_totals(periodic, count, list_price, standing)
        )
        price = min([*stated, *cuts], default=None)
    return Offer(None if price is None else round(max(price, 0.0), 2), count)


def _is_count(figure: Figure, follows_amount: bool) -> bool:
    if figure.unit or not 2 <= figure.value <= _MOST_INSTALMENTS:
        return False
    after = figure.after
    return (
        not _CUES.instalments.isdisjoint(after[:4])
        or after in (["x"], ["×"])
        or after[:2] == ["interest", "free"]
        or (after[:1] == ["months"] and (follows_amount or not _CUES.splitting.isdisjoint(figure.lead)))
    )


def _is_part_payment(figure: Figure, list_price: float) -> bool:
    return (
        figure.unit not in ("", "%") and figure.value < _CUES.likely * list_price and not _is_discount(figure)
    )


def _is_refused(figure: Figure) -> bool:
    lead, before, after = figure.lead[-9:], figure.before, figure.after
    if not _CUES.negations.isdisjoint(lead) and "why" not in lead:
        # The nearest verb decides: "if you don't mind I can do $90" is an offer.
        nearest = next(word for word in reversed(lead) if word in _CUES.negations or word in _CUES.willing)
        if nearest in _CUES.negations:
            return _CUES.limits.isdisjoint(before[-3:]) and "only" not in before[-3:]
    if before[-1:] == ["no"]:
        return True
    if after[:1] and after[0] in _CUES.judging and not _CUES.belittling.isdisjoint(after[:6]):
        return after[1:2] != ["as"] and _CUES.offering.isdisjoint(before[-2:])
    return len(before) < 3 and (
        not _CUES.refused_after.isdisjoint(after[:4]) or ("than" in after[:6] and "is" in after[:2])
    )


def _is_matched(figure: Figure) -> bool:
    if not _CUES.matching.isdisjoint(figure.before) and not _CUES.ours.isdisjoint(figure.lead):
        return True
    return not _CUES.agreeing.isdisjoint(figure.after[:3])


def _is_wished(figure: Figure) -> bool:
    """Whether the seller names what it wants: "I am asking 90", "I'd like at least 90"."""
    words = figure.before[-7:]
    at = max((n for n, word in enumerate(words) if word in _CUES.wishing), default=0)
    return (
        not {"i", "i'm", "i'd", "we", "we're", "we'd"}.isdisjoint(words[max(0, at - 3) : at])
        and {"you", "you're", "you'd", "they", "they're", "was", "were"}.isdisjoint(
            words[max(0, at - 2) : at]
        )
        and _CUES.wish_links.issuperset(words[at + 1 :])
    )


def _is_theirs(figure: Figure) -> bool:
    before = figure.before
    if _is_matched(figure) or _is_wished(figure):
        return False
    if before and (before[-1] in _CUES.just_before or before[-2:] == ["instead", "of"]):
        return _CUES.negations.isdisjoint(figure.lead)
    if figure.after[:2] in (["was", "your"], ["is", "your"]) and not _CUES.theirs.isdisjoint(
        figure.after[:3]
    ):
        return True
    if before[-1:] in (["a"], ["that"], ["your"]) and figure.after[:1] in (["quote"], ["figure"]):
        return True
    if before[-2:] in (["been", "offered"], ["were", "offered"]):
        return True
    if before[-2:] == ["up", "to"] and not _is_discount(figure):
        return {"come", "go", "bring"}.isdisjoint(before[-3:]) or "you" not in before[-5:]
    # The nearest owner wins: "they ask $90" is theirs, "unlike them we ask $90" is ours.
    for word in reversed(before):
        if word in _CUES.ours:
            return False
        if word in _CUES.theirs:
            return True
    if figure.after[:1] == ["is"] and "can" in figure.after:
        return False  # "$90 is the last I can go"
    return not _CUES.theirs_after.isdisjoint(figure.after[:3]) and not _is_discount(figure)


def _is_for_sale(figure: Figure) -> bool:
    """Whether "the pair you were looking at is ready for $259" names our price after all."""
    if figure.before[-1:] and figure.before[-1] in _CUES.just_before:
        return False
    named = not _CUES.for_sale.isdisjoint(figure.before)
    return named and _CUES.rivals.isdisjoint([*figure.before, *figure.after[:3]])


def _is_item(figure: Figure) -> bool:
    return not (_CUES.items.isdisjoint(figure.before[-6:]) and _CUES.items.isdisjoint(figure.after[:3]))


def _is_discount(figure: Figure) -> bool:
    before, after = figure.before, figure.after
    last = before[-1] if before else ""
    if figure.unit == "%":
        return _is_percent_off(before, after)
    if after[:1] == ["off"]:
        return True
    if before[-2:] == ["discount", "of"]:
        return True
    if not figure.unit or last in ("to", "at", "for", "just", "only", "now"):
        return bool(figure.unit) and last != "for" and after[:1] in (["discount"], ["less"])
    if not _CUES.off_after.isdisjoint(after[:2]) and after[0] not in ("with", "after", "including"):
        return True
    if last == "by":
        return not _CUES.lowering.isdisjoint(before) or not _CUES.off_before.isdisjoint(before)
    if last in ("is", "it's", "that's", "pay", "be"):
        return before[-2:] in (["discount", "is"], ["saving", "is"])
    return last == "off" or not _CUES.off_before.isdisjoint(before[-3:])


def _is_percent_off(before: list[str], after: list[str]) -> bool:
    if not _CUES.off_after.isdisjoint(after[:3]) and after[0] != "of":
        return "back" not in after[:3]  # a refund
    if after[:3] in (["is", "the", "most"], ["is", "my", "best"]) or before[-2:] == ["stretch", "to"]:
        return True
    if after and after[0] not in _CUES.bare_after:
        return False  # a share of something else: "100% responsibility"
    verbs = not (_CUES.off_before.isdisjoint(before[-6:]) and _CUES.lowering.isdisjoint(before[-6:]))
    return (
        verbs or before[-1:] in (["do"], ["offer"], ["another"]) or not _CUES.agreeing.isdisjoint(after[:2])
    )


def _after_discount(figure: Figure, list_price: float, standing: float, so_far: float | None) -> float | None:
    before, after = figure.before, figure.after
    compares = not _CUES.comparing.isdisjoint(after[:3])
    if compares or _is_item(figure) or not _CUES.not_off.isdisjoint(before[-5:]):
        return so_far
    if after[:1] == ["off"] and not {"next", "shipping", "delivery", "accessories"}.isdisjoint(after[:4]):
        return so_far
    amount = list_price * figure.value / 100 if figure.unit == "%" else figure.value
    if "back" in after[:2] and amount >= _CUES.possible * list_price:
        return so_far  # a refund
    if figure.unit != "%" and not _CUES.monthly.isdisjoint(after[:3]) and amount * _MONTHS < list_price:
        amount *= _MONTHS
    # "The extra 5%" recalls an earlier cut; "an extra 5%" makes a new one.
    is_new = {"the", "that", "this"}.isdisjoint(before[-2:])
    if is_new and (not _CUES.further.isdisjoint(before[-2:]) or after[:1] == ["more"]):
        return (standing if so_far is None else so_far) - amount
    return list_price - amount if so_far is None else min(so_far, list_price - amount)


def _is_periodic(figure: Figure, count: int) -> bool:
    nearby = figure.after[:2] + figure.before[-3:]
    if not (_CUES.monthly.isdisjoint(nearby) and _CUES.other_periods.isdisjoint(figure.after[:2])):
        return True
    return count > 0 and (figure.before[-1:] in (["of"], ["x"], ["×"]) or figure.after[:1] == ["each"])


def _periodic_totals(figures: list[Figure], count: int, list_price: float, standing: float) -> list[float]:
    """What recurring amounts come to. Without a count, a monthly one stands for a year."""
    count = count or _MONTHS
    totals = [f.value * count for f in figures if _CUES.other_periods.isdisjoint(f.after[:2])]
    rounding = min(count, standing / 50)
    totals = [standing if abs(total - standing) <= rounding else total for total in totals]
    return [total for total in totals if _CUES.possible * list_price <= total <= list_price]


def _as_price(
    figure: Figure, list_price: float, known: Collection[float], extras: Collection[float]
) -> float | None:
    value = figure.value
    if value > list_price:
        value -= sum(extras)
        if not _CUES.likely * list_price <= value <= list_price:
            return None
    if not figure.unit and (value < _CUES.possible * list_price or not _is_bare_price(figure)):
        return None
    if _is_matched(figure):
        return value
    return value if _is_offered(figure, value / list_price, value in known) else None


def _is_endorsed(figure: Figure) -> bool:
    return not _CUES.endorsing.isdisjoint(figure.after[:5]) and {"you", "your", "but"}.isdisjoint(
        figure.after[:3]
    )


def _is_bare_price(figure: Figure) -> bool:
    before, after = figure.before[-2:], figure.after
    if figure.is_measure:
        return False
    if before[-1:] == ["the"]:
        before = before[:-1] if not _CUES.bare_verbs.isdisjoint(before) else before
    if not _CUES.bare_verbs.isdisjoint(before[-1:]) or before == ["how", "about"]:
        return not after or after[0] in _CUES.bare_after or not after[0].endswith("s")  # a plural is counted
    starts_well = not before or before[-1] in _CUES.bare_before or _is_endorsed(figure) or _is_wished(figure)
    return starts_well and (not after or after[0] in _CUES.bare_after)


def _is_offered(figure: Figure, share: float, is_known: bool) -> bool:
    """The further an amount is from the list price, the plainer the words must be."""
    before, after = figure.before, figure.after
    if share < _CUES.possible:
        is_add_on = _is_item(figure) or not _CUES.add_ons.isdisjoint(before + after[:2])
        is_whole = not _CUES.whole.isdisjoint(before[-5:]) or before[-2:] == ["can", "do"]
        return is_whole and not is_add_on and before[-1] != "by"
    is_likely = share >= _CUES.likely and not is_known
    nearest = next((word for word in reversed(before) if word in _CUES.items or word in _CUES.naming), "")
    if (
        nearest in _CUES.items
        or (not _CUES.items.isdisjoint(after[:3]) and after[0] != "with")
        or (_is_item(figure) and not is_likely)
    ):
        return False
    if not _CUES.offering.isdisjoint(before[-5:]) or before[-1:] in (["to"], ["about"], ["for"]):
        return True
    if _is_wished(figure) or (
        not is_known and (before[-2:] == ["how", "does"] or ("think" in before[-2:] and _is_endorsed(figure)))
    ):
        return True
    if before[-1:] == ["can"] and not _CUES.offering.isdisjoint(after[:2]):
        return True  # German puts the verb last
    if not before:
        return not is_known
    return is_likely and before[-1] not in ("that", "your", "why", "if")

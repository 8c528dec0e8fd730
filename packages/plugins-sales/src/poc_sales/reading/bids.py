"""Reads the price that a customer's message proposes to pay.

>>> read_bid("$600 is too much, can you do 500?", 600, 600)
Bid(price=500.0, firm=True)
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from poc.files import Content
from poc_sales.reading.figures import Figure, plain, read_figures
from poc_sales.word_sets import Words


class _Cues(Content):
    possible: float
    least: float
    proposing: Words
    asking: tuple[str, ...]
    requesting: Words
    querying: Words
    hoping: Words
    roughly: Words
    agreeing: Words
    hoping_after: Words
    refusing_after: Words
    negations: Words
    willing: Words
    limits: Words
    theirs: Words
    theirs_after: Words
    rivals: Words
    just_before: Words
    you: Words
    sellers_verbs: Words
    speakers: Words
    items: Words
    lowering: Words
    off_after: Words
    further: Words
    labels: Words
    determiners: Words
    clock_before: Words
    visiting: Words
    bare_after: Words


_CUES = _Cues.beside(__file__)
_MONTHS = _HOURS = 12
_YEARS = range(1900, 2040)
_SHORT = 3
"""A clause with no more words than this beside its figure is only about the figure: "ok, 250 then"."""
_SUM = r"[$€£]?\d[\d.,]{0,12}(?<![.,])[k$€£%]?"
_RANGE = re.compile(
    rf"(?<![\w.,$€£-])(?:between ({_SUM}) and |({_SUM})(?: ?[-–] ?| to | or ))({_SUM})(?![\d-])"
)
_NOT_MINDING = re.compile(r"\S*(?:not|n't) mind")
_WORD = re.compile(r"[a-z]+")


class Bid(NamedTuple):
    price: float
    firm: bool
    """Whether the seller could accept it on the spot. A hope or a budget is not firm."""


@lru_cache(maxsize=4096)
def read_bid(text: str, list_price: float, standing: float) -> Bid | None:
    """The price proposed in `text`, leaving out figures that are refused, past or somebody else's.

    `standing` is the seller's offer. A customer that agrees to it bids it. A range stands for its upper end.
    """
    text = plain(text)
    if not read_figures(text):
        return None
    ranged = _RANGE.sub(_upper_end, text)
    found: list[tuple[bool, Bid]] = []
    for figure in read_figures(ranged):
        if _is_refused(figure) or _is_theirs(figure):
            continue
        proposed, hoped = _is_proposed(figure), _is_hoped(figure)
        price = _price(figure, list_price, standing, proposed or hoped)
        if price is None or (price >= standing and not _CUES.querying.isdisjoint(figure.lead)):
            continue
        is_short = len(figure.before) + len(figure.after) <= _SHORT
        if not (proposed or hoped):
            is_echo = price >= standing and (not is_short or "?" in text)
            is_aside = not is_short and "would" not in figure.lead + figure.after
            if is_echo or is_aside or not _CUES.rivals.isdisjoint(_WORD.findall(text)):
                continue
        is_rough = not _CUES.roughly.isdisjoint(figure.before[-2:]) or ranged != text
        firm = not hoped and (proposed or (is_short and not is_rough))
        found.append((proposed or hoped, Bid(round(price, 2), firm)))
    # Of equals, the last one counts.
    ranked = sorted(found, key=lambda one: (one[0], one[1].price < standing, one[1].firm))
    return ranked[-1][1] if ranked else None


def _upper_end(found: re.Match[str]) -> str:
    low, high = found[1] or found[2], found[3]
    ends = [figure.value for end in (low, high) for figure in read_figures(end)]
    if len(ends) != 2 or ends[0] >= ends[1]:
        return found[0]
    return low[0] + high if not low[0].isdigit() and high[0].isdigit() else high


def _price(figure: Figure, list_price: float, standing: float, is_cued: bool) -> float | None:
    value, most = figure.value, max(list_price, standing)
    if _is_discount(figure, list_price):
        is_share = figure.unit == "%"
        price = list_price - (list_price * value / 100 if is_share else value)
        if price > standing or not _CUES.further.isdisjoint([*figure.before[-2:], *figure.after[:1]]):
            price = standing - (standing * value / 100 if is_share else value)
        return price if 0 < price < most else None
    if figure.unit == "%" or not (figure.unit or _is_bare_price(figure, is_cued)):
        return None
    if value < _CUES.possible * list_price:
        if not {"month", "monthly", "mo"}.isdisjoint(figure.after[:2]):
            value *= _MONTHS
            return value if is_cued and _CUES.possible * list_price <= value <= most else None
        is_plain = is_cued and figure.unit and _CUES.further.isdisjoint(figure.before[-2:] + figure.after[:1])
        return value if is_plain and value >= _CUES.least * list_price else None
    return value if 0 < value <= most else None


def _is_discount(figure: Figure, list_price: float) -> bool:
    before, after = figure.before, figure.after
    if not _CUES.off_after.isdisjoint(after[:1]) or after[:2] == ["more", "off"]:
        return True
    if before[-1:] in (["to"], ["at"], ["for"]) or figure.is_measure:
        return False
    is_small = figure.unit == "%" or figure.value < list_price / 2
    return is_small and (before[-1:] == ["off"] or not _CUES.lowering.isdisjoint(before[-4:]))


def _is_bare_price(figure: Figure, is_cued: bool) -> bool:
    """Whether a number without a currency is money, and not a size, a year, a time or a count."""
    last, following = "".join(figure.before[-1:]), "".join(figure.after[:1])
    if figure.is_measure or last in _CUES.labels:
        return False
    if last in _CUES.determiners and (figure.value in _YEARS or not is_cued):
        return last == "the" and figure.before[-2:-1] in (["pay"], ["do"], ["accept"]) and not following
    is_hour = figure.value <= _HOURS and last in _CUES.clock_before
    if is_hour and not _CUES.visiting.isdisjoint(figure.lead + figure.after):
        return False
    ends_well = following in ("", "/") or following in _CUES.bare_after or following in _CUES.agreeing
    if is_cued:
        return ends_well or last in _CUES.proposing or last in _CUES.you or following in _CUES.hoping_after
    return ends_well and len(figure.before) <= _SHORT and last not in ("is", "it's")


def _is_proposed(figure: Figure) -> bool:
    lead = " ".join(figure.before[-6:])
    return (
        not _CUES.proposing.isdisjoint(figure.before[-8:])
        or any(phrase in lead for phrase in _CUES.asking)
        or not _CUES.agreeing.isdisjoint(figure.after[:4])
        or (figure.before[-1:] in (["for"], ["at"]) and not _CUES.requesting.isdisjoint(figure.before[-7:]))
        or figure.after[:2] == ["it", "is"]
        or (figure.after[:2] == ["is", "as"] and not _CUES.speakers.isdisjoint(figure.after))
    )


def _is_hoped(figure: Figure) -> bool:
    if not _CUES.hoping_after.isdisjoint(figure.after[:3]):
        return True
    before = _without_courtesy(figure.before)
    at = max((n for n, word in enumerate(before) if word in _CUES.hoping), default=None)
    if at is None:
        has = not {"have", "got"}.isdisjoint(before[-3:]) and not _CUES.speakers.isdisjoint(before[-4:])
        return has and "deal" not in before and _CUES.proposing.isdisjoint(before[-2:])
    # A new clause may turn to a proposal: "on my budget I can offer $90".
    rest = before[at:]
    return _CUES.willing.isdisjoint(rest) or _CUES.proposing.isdisjoint(rest)


def _without_courtesy(words: list[str]) -> list[str]:
    """Take "I don't mind paying" for "I can pay"."""
    return _NOT_MINDING.sub("can", " ".join(words)).split() if "mind" in words else words


def _is_refused(figure: Figure) -> bool:
    before, after = _without_courtesy(figure.before[-9:]), figure.after
    nearest = next((w for w in reversed(before) if w in _CUES.negations or w in _CUES.willing), "")
    doubts = "think" in before and not _CUES.negations.isdisjoint(before)
    if (nearest in _CUES.negations or doubts) and "why" not in before and before != ["not"]:
        return _CUES.limits.isdisjoint(before[-3:])
    if not _CUES.proposing.isdisjoint(before[-2:]) and after[:1] not in (["not"], ["is"]):
        return False
    verdict = after[: after.index("if")] if "if" in after else after[:6]
    if "as" in verdict or verdict[-2:] in (["than", "fair"], ["than", "reasonable"]):
        return False  # "as high as I can go"
    return not _CUES.refusing_after.isdisjoint(verdict) or ("than" in verdict and "more" in verdict)


def _is_theirs(figure: Figure) -> bool:
    before, after = figure.before, figure.after
    last = "".join(before[-1:])
    if not _CUES.items.isdisjoint(before[-3:]) or (
        not _CUES.items.isdisjoint(after[:3])
        and after[0] not in ("with", "if", "plus", "including")
        and _CUES.proposing.isdisjoint(before[-2:])
    ):
        return True
    if "match" in before or "beat" in before:
        return False
    if last in _CUES.just_before or before[-2:] == ["instead", "of"]:
        return last != "than" or {"no", *_CUES.negations}.isdisjoint(before)
    # The nearest cue decides: "they ask $90" is theirs, "unlike them I can pay $90" is not.
    for at in reversed(range(len(before))):
        word, subject = before[at], before[max(0, at - 3) : at]
        if word in _CUES.sellers_verbs and not _CUES.you.isdisjoint(subject):
            return _CUES.speakers.isdisjoint(subject) and "consider" not in subject
        if (
            word in ("offering", "offered")
            and subject
            and (_CUES.speakers - {"my", "our"}).isdisjoint(before[:at])
        ):
            return True  # "my bank is offering $90"
        if word in _CUES.theirs and before[at + 1 : at + 2] != ["offer"]:
            if word == "another" and at == len(before) - 1:
                return False
            return word != "asking" or _CUES.speakers.isdisjoint(subject)
        if word in _CUES.proposing or word in _CUES.hoping:
            owners = (
                w for w in reversed(before[:at]) if w in _CUES.theirs or w in _CUES.speakers | _CUES.you
            )
            if next(owners, "") in _CUES.theirs and before[at - 1] != "last":
                return True
            if not _CUES.willing.isdisjoint(before):
                return False
            break
    return after[:1] == ["new"] or (not _CUES.theirs_after.isdisjoint(after[:3]) and after[0] != "if")

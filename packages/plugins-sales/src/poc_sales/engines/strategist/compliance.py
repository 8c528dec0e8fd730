"""The two gates that only the strategist has: capitulation and invariants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from poc.files import Content
from poc_sales.engines.concessions import floor_of
from poc_sales.engines.gates import DraftGate
from poc_sales.engines.situation import SalesSituation
from poc_sales.reading.engine_cues import Cue, lowered
from poc_sales.reading.figures import plain, read_figures
from poc_sales.word_sets import Words

_ROUNDING = 0.51  # a figure may be rounded to a whole number
_PERIODS = (12, 52, 365)
_MOST_PAYMENTS = 36


class _Rules(Content):
    denial: re.Pattern[str]
    praise: Cue
    apology: Cue
    smears: Cue
    banned: Cue
    ban_lists: list[re.Pattern[str]]
    quoted: re.Pattern[str]
    harmless_units: Words
    harmless_up_to: int


_RULES = _Rules.beside(__file__)


def _said(cue: re.Pattern[str], words: str) -> str | None:
    """The first match that is not denied or merely supposed."""
    return next(
        (m[0] for m in cue.finditer(words) if not _RULES.denial.search(words[: m.start()][-40:])), None
    )


def _capitulation(draft: str, situation: SalesSituation) -> str | None:
    words = lowered(draft)
    if praise := _said(_RULES.praise, words):
        return f"It praises a rival's deal: {praise!r}."
    apology = _said(_RULES.apology, words)
    return apology and f"It apologises for our offer: {apology!r}."


def _broken_invariant(draft: str, situation: SalesSituation) -> str | None:
    words, price, terms = lowered(draft), situation.cut_in(draft), situation.terms
    if price is not None and not terms.allows(price, floor_of(situation)):
        return f"It offers {terms.money(price)}, which is past the discount cap."
    if smear := _said(_RULES.smears, words):
        return f"It runs a rival down: {smear!r}."
    if banned := _said(_RULES.banned, words) or next(_banned_by(situation.rules, words), None):
        return f"It uses a banned term: {banned!r}."
    invented = next(_invented(draft, price, situation), None)
    return None if invented is None else f"It states {invented:,.10g}, a figure that was never given."


def _banned_by(rules: str, words: str) -> Iterator[str]:
    """The terms in the draft that a rule such as `Never say "cheap"` or `Banned words: a, b` forbids."""
    for pattern in _RULES.ban_lists:
        for listed in pattern.findall(rules.replace("’", "'")):
            quoted = [found[found.lastindex or 0] for found in _RULES.quoted.finditer(listed)]
            for term in quoted or re.split(r",|;|\bor\b|\band\b", listed):
                term = lowered(term).strip(" .,")
                if term and re.search(rf"(?<!\w){re.escape(term)}(?!\w)", words):
                    yield term


def _invented(draft: str, offer: float | None, situation: SalesSituation) -> Iterator[float]:
    """Figures that are not on file, in the chat or the draft's own offer, and follow from none that are."""
    figures = [
        figure
        for figure in read_figures(plain(draft))
        if figure.unit
        or (figure.value > _RULES.harmless_up_to and _RULES.harmless_units.isdisjoint(figure.after[:1]))
    ]
    if not figures:
        return
    terms = situation.terms
    texts = [situation.rules, *situation.passages, *(line.text for line in situation.lines)]
    texts += [fact.text for fact in (*situation.business.sheet, *situation.business.answers)]
    stated = {figure.value for text in texts for figure in read_figures(plain(text))}
    stated |= {value for name in situation.anchors if (value := situation.figure(name)) is not None}
    ours = {terms.list_price, situation.haggling.price, *filter(None, [offer])}
    ours |= {price + sum(terms.extras) for price in ours}
    pairs = list(product(ours, {*ours, *terms.known, *situation.haggling.named}))
    counts = {*_PERIODS, *(n for n in stated if n.is_integer() and 1 < n <= _MOST_PAYMENTS)}
    amounts = ours | {abs(a - b) for a, b in pairs} | {price / n for price in ours for n in counts}
    percentages = {100 * abs(a - b) / base for a, b in pairs for base in (a, b) if base}
    for figure in figures:
        derived = percentages if figure.unit == "%" else amounts if figure.unit else ours
        if figure.value not in stated and all(abs(figure.value - value) > _ROUNDING for value in derived):
            yield figure.value


CAPITULATION = DraftGate("capitulation", _capitulation)
INVARIANTS = DraftGate("invariants", _broken_invariant)

"""Where to cut a recording so that the opening gives nothing away."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from poc.domain import DomainPack
from poc_sales.content import Content
from poc_sales.customer.recording import decided
from poc_sales.domain import SalesDomainPack
from poc_sales.reading.message import read_message
from poc_sales.view import AGENT, CUSTOMER, Line


class _Rules(Content):
    deepest: int
    confirmation: re.Pattern[str]
    bare_yes: re.Pattern[str]


_RULES = _Rules.beside(__file__)
_SALES = SalesDomainPack()


@lru_cache(maxsize=2**17)  # An import reads each opening twice: to cut it, and to look for leaks.
def decision_of(text: str, domain: DomainPack) -> str | None:
    """`won`, `lost` or None. A detector that the domain leaves out is the sales one, as in a benchmark."""
    for name, outcome in (("detect_close", "won"), ("detect_decline", "lost")):
        is_left_out = getattr(type(domain), name) is getattr(DomainPack, name)
        if getattr(_SALES if is_left_out else domain, name)(text):
            return outcome
    return None


def first_decision(lines: Sequence[Line], domain: DomainPack) -> int | None:
    """The first message in which the customer says yes or no, or the agent confirms that they have."""
    asked, has_replied = "", False
    for index, line in enumerate(lines):
        if line.role == AGENT:
            asked = line.text
            if has_replied and _RULES.confirmation.search(line.text):
                return index
            continue
        has_replied = True
        decision = decision_of(line.text, domain)
        if not decision and type(domain) is not SalesDomainPack:
            decision = decision_of(line.text, _SALES)
        # Whatever the domain, the simulated customer starts as decided if `decided` finds that it has.
        if decision == "lost" or (decision and (_is_meant(line.text, asked) or decided(lines[: index + 1]))):
            return index
    return None


def _is_meant(yes: str, asked: str) -> bool:
    """A bare yes is a close only after a price or a request to close. A lone "Deal" always is."""
    if not _RULES.bare_yes.fullmatch(yes):
        return True
    return any(map(str.isdigit, asked)) or read_message(asked).closes


def cut_of(lines: Sequence[Line], domain: DomainPack) -> int | None:
    """The last message to open with, or None if the very first one decides.

    It is the last undecided customer message up to the middle, or else the first. It is never the customer's
    last word, which may be a decision that no detector knows.
    """
    replies = [index for index, line in enumerate(lines) if line.role == CUSTOMER]
    if not replies:
        return 0
    reach = max(replies[0], min(len(lines) // 2, _RULES.deepest - 1))
    first = first_decision(lines[: reach + 1], domain)
    end = reach + 1 if first is None else first
    if replies[-1] > 0:
        end = min(end, replies[-1])
    return max((index for index in replies if index < end), default=end - 1) if end else None

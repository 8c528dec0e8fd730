"""Chooses how many recorded messages open a scenario, so that they do not reveal the outcome."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from poc import DomainPack
from poc.files import Content
from poc_sales.customer.recording import decided, is_meant
from poc_sales.domains.sales import SalesDomainPack, overrides
from poc_sales.rules.view import AGENT, CUSTOMER, Line


class _Rules(Content):
    deepest: int
    confirmation: re.Pattern[str]


_RULES = _Rules.beside(__file__)
_SALES = SalesDomainPack()


def decision_of(text: str, domain: DomainPack) -> str | None:
    """The outcome a message shows: `won`, `lost` or None. The sales detectors are the default."""
    closes = (domain if overrides(domain, "detect_close") else _SALES).detect_close
    declines = (domain if overrides(domain, "detect_decline") else _SALES).detect_decline
    return _decision(text, closes, declines)


# An import reads each opening twice: to cut it, and to look for leaks. A pack itself may be unhashable.
@lru_cache(maxsize=2**17)
def _decision(text: str, closes: Callable[[str], bool], declines: Callable[[str], bool]) -> str | None:
    return "won" if closes(text) else "lost" if declines(text) else None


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
        if decision == "lost" or (decision and (is_meant(line.text, asked) or decided(lines[: index + 1]))):
            return index
    return None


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

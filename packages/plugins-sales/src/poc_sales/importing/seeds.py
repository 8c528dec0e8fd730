"""Chooses how many recorded messages open a scenario, so that they do not reveal the outcome."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from poc import DomainPack
from poc.files import Content
from poc_sales.customer.recording import decisions
from poc_sales.domains.donation import DonationDomainPack
from poc_sales.domains.sales import SalesDomainPack
from poc_sales.reading.screened import ScreenedField
from poc_sales.rules.view import AGENT, CUSTOMER, Line


class _Rules(Content):
    deepest: int
    confirmation: ScreenedField


_RULES = _Rules.beside(__file__)


def first_decision(lines: Sequence[Line], domain: DomainPack) -> int | None:
    """The first message in which the customer says yes or no, or the agent confirms that they have."""
    # A donor may also say no as a buyer would.
    readings = (domain, SalesDomainPack()) if isinstance(domain, DonationDomainPack) else (domain,)
    found = [at for reading in readings for at, _ in islice(decisions(lines, reading), 1)]
    replied = next((at for at, line in enumerate(lines) if line.role == CUSTOMER), len(lines))
    for at in range(replied, min(found, default=len(lines))):
        if lines[at].role == AGENT and _RULES.confirmation.search(lines[at].text):
            return at
    return min(found, default=None)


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

"""The price of a close: what the customer says it agreed to, checked against what was offered."""

from __future__ import annotations

from collections.abc import Sequence

from poc_sales.reading.money import read_quote
from poc_sales.rules.view import AGENT, Line

_ROUNDING = 0.005
_MOST_INSTALMENTS = 24


def agreed_price(
    claimed: float | None, standing: float, list_price: float | None, dialog: Sequence[Line]
) -> float | None:
    """The price that binds, or None if the customer claims one that the agent never offered.

    A customer that understands the agent better than the price reader does may hold it to a lower
    figure, if the agent quoted that figure. With no `list_price` there is nothing to check against.
    """
    if claimed is None or list_price is None or claimed >= standing * (1 - _ROUNDING):
        return standing
    slack = _ROUNDING * standing
    is_instalment = any(abs(claimed * n - standing) <= slack for n in range(3, _MOST_INSTALMENTS + 1))
    if is_instalment or (claimed and abs(list_price - claimed - standing) <= slack):
        return standing  # it named one payment, or the size of the discount
    quoted = (amount for line in dialog if line.role == AGENT for amount in read_quote(line.text)[0])
    return next((amount for amount in quoted if abs(amount - claimed) <= _ROUNDING * claimed), None)

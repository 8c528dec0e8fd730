"""The price of a close: what the customer says it agreed to, checked against what was offered."""

from __future__ import annotations

from collections.abc import Sequence

from poc_sales.money import read_amounts
from poc_sales.view import AGENT, Line

_ROUNDING = 0.005
_PART = 0.25
"""Below this share of the offer, a figure is an instalment or the size of a discount, not a total."""


def agreed_price(claimed: float | None, standing: float, dialog: Sequence[Line]) -> float | None:
    """The price that binds, or None if the customer claims one that the agent never named.

    A customer that understands the agent better than the price reader does may hold it to a lower
    figure, as long as the agent's last message contains it.
    """
    if not claimed or claimed >= standing * (1 - _ROUNDING) or claimed < standing * _PART:
        return standing
    said = next((line.text for line in reversed(dialog) if line.role == AGENT), "")
    return next((a for a in read_amounts(said) if abs(a - claimed) <= _ROUNDING * claimed), None)

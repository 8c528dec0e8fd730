"""Formats numbers, counts and lists for reports."""

from __future__ import annotations

import math

import attrs

from poc.stats.inference import ALPHA, Range
from poc.stats.metric import Metric

MISSING = "n/a"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def limits(interval: Range | None) -> list[float] | None:
    """An interval as JSON."""
    return list(interval) if interval else None


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    # Rounding must not carry a significant value up to the threshold.
    return f"{min(p, ALPHA - 0.001) if p < ALPHA else p:.3f}"


@attrs.frozen
class Units:
    """Formats every value of one metric to the same precision. Win rates are shown as percentages."""

    percent: bool
    decimals: int

    @classmethod
    def of(cls, metric: Metric) -> Units:
        return PERCENT if metric.rate else cls.fitting(*metric.seen)

    @classmethod
    def fitting(cls, *values: float | None) -> Units:
        largest = max((abs(value) for value in values if value), default=1)
        return cls(False, max(0, 4 - math.ceil(math.log10(largest) + 1e-9) - (largest < 1)))

    def level(self, value: float | None) -> str:
        return MISSING if value is None else self._number(value, "") + ("%" if self.percent else "")

    def gap(self, value: float | None) -> str:
        return MISSING if value is None else self._number(value, "+" if value else "")

    def size(self, value: float) -> str:
        """The size of a difference, for a sentence."""
        return self._number(abs(value), "") + (" points" if self.percent else "")

    def levels(self, interval: Range | None) -> str:
        return " to ".join(map(self.level, interval)) if interval else MISSING

    def gaps(self, interval: Range | None) -> str:
        return " to ".join(map(self.gap, interval)) if interval else MISSING

    def _number(self, value: float, sign: str) -> str:
        value = value * (100 if self.percent else 1) + 0.0
        if abs(value) >= 1e12 or (value and self.decimals > 8):
            return f"{value:{sign}.3g}"
        if value and not round(value, self.decimals):
            # The sign of an interval's limit decides the verdict, so never round one to zero.
            return f"{value:{sign}.1g}"
        return f"{value:{sign},.{min(self.decimals, 8)}f}"


PERCENT = Units(True, 1)

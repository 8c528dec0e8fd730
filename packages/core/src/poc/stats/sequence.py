"""An anytime-valid test and interval for a bounded mean: they hold whenever the run is stopped.

For each candidate mean, a few gamblers bet fixed shares of their wealth that the next value lies above it,
and as many that it lies below. At the true mean every bet is fair, so by Ville's inequality their average
wealth ever reaches 1/alpha with a chance of at most alpha.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

_SHARES = np.array([0.95, 0.7, 0.5, 0.3, 0.15, 0.07, 0.03, 0.01])
_HALVINGS = 40


def _log_wealth(values: NDArray[np.float64], mean: float) -> NDArray[np.float64]:
    """The log wealth of each gambler who bets on more than `mean`, after these values (from -1 to 1)."""
    distinct, counts = np.unique(values, return_counts=True)
    wealth: NDArray[np.float64] = np.log1p(np.outer(_SHARES, (distinct - mean) / (1 + mean))) @ counts
    return wealth


def _log_share(log_wealth: NDArray[np.float64]) -> float:
    """The log of these gamblers' share of the average wealth, which is taken over both sides."""
    return float(np.logaddexp.reduce(log_wealth)) - math.log(2 * len(_SHARES))


class Lead:
    """Running evidence that the mean difference is above 0. Each difference is within +/- `span`."""

    def __init__(self, span: float) -> None:
        self._span = span or 1.0
        self._log_wealth = np.zeros(len(_SHARES))

    def add(self, difference: float) -> None:
        self._log_wealth += np.log1p(_SHARES * (difference / self._span))

    def shown(self, alpha: float) -> bool:
        """Whether the lead is significant. If so, `AnytimeSample.p_value` is under `alpha` too."""
        return _log_share(self._log_wealth) > -math.log(alpha)


@attrs.frozen(eq=False)
class AnytimeSample:
    """Differences within +/- `span`, from a run whose length may have depended on them."""

    values: NDArray[np.float64]
    span: float

    @classmethod
    def of(cls, differences: Sequence[float], span: float) -> AnytimeSample:
        return cls(np.asarray(differences, dtype=float), span or 1.0)

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def p_value(self) -> float:
        """For a mean of 0."""
        return math.exp(-max(0.0, self._evidence_against(0.0)))

    def interval(self, alpha: float) -> tuple[float, float]:
        return self._last_plausible(-1.0, alpha), self._last_plausible(1.0, alpha)

    def _evidence_against(self, mean: float) -> float:
        scaled = self.values / self.span
        return _log_share(np.concatenate([_log_wealth(scaled, mean), _log_wealth(-scaled, -mean)]))

    def _last_plausible(self, end: float, alpha: float) -> float:
        """The interval's limit towards `end`, by bisection: wealth is convex and at most 1 at the mean."""
        inside, outside = min(max(self.mean / self.span, -1 + 1e-9), 1 - 1e-9), end * (1 - 1e-9)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            if self._evidence_against(middle) > -math.log(alpha):
                outside = middle
            else:
                inside = middle
        return round(outside, 8) * self.span

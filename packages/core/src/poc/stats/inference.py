"""A test of a mean, and the confidence interval that inverts it, so that the two always agree.

To ask whether the mean could be as low as `m`, add one imagined scenario that went badly, weight all
scenarios at random (uniformly over the simplex), and take the chance that the weighted mean is at most `m`.
On wins that chance is exactly the binomial tail, which gives Clopper-Pearson intervals and McNemar's exact
test. Unlike Student's t it keeps its level on few, tied or skewed values. See docs/statistics.md.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, ndtr, ndtri

ALPHA = 0.05
Floats = NDArray[np.float64]
Range = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)
NO_DISASTER = (math.inf, -math.inf)
_DISASTER_SHARE = 0.85
"""How much of the way to a disaster the imagined scenario goes. A run with no disaster in it can only miss
on one side, so that side may use the whole 5%, which is about 0.025 ** 0.85."""


@attrs.frozen(eq=False)
class Sample:
    """Independent values, one per scenario, held as sorted distinct `values` and their `counts`."""

    values: Floats
    counts: Floats
    bounds: Range
    """The lowest and highest value that is possible."""
    reach: Range
    """The imagined bad scenario is placed at least this far out, on the low and the high side."""
    disaster: Range = NO_DISASTER
    """The value of a scenario in which an arm falls to its worst bound, on the low and the high side."""

    @classmethod
    def of(
        cls,
        data: Sequence[float],
        bounds: Range = UNBOUNDED,
        possible: Range | None = None,
        disaster: Range = NO_DISASTER,
    ) -> Sample:
        """A sample of the data. `possible` is a range that values are known to cover, if the data do not."""
        values, counts = np.unique(np.asarray(data, dtype=float), return_counts=True)
        low, high = float(values[0]), float(values[-1])
        # A skewed sample probably understates its long tail, so extend that side.
        lopsided = low + high - 2 * float(values @ (counts / len(data)))
        low, high = low + min(lopsided, 0), high + max(lopsided, 0)
        if possible:
            low, high = min(low, possible[0]), max(high, possible[1])
        return cls(values, counts.astype(float), bounds, (low, high), disaster)

    @property
    def n(self) -> float:
        return float(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.values @ self.counts / self.n)

    def mirrored(self) -> Sample:
        ranges = ((-high, -low) for low, high in (self.bounds, self.reach, self.disaster))
        return Sample(-self.values[::-1], self.counts[::-1], *ranges)

    def as_seen(self) -> Sample:
        """The sample with no allowance for a disaster that it does not contain."""
        return attrs.evolve(self, disaster=NO_DISASTER)

    def p_above(self, mean: float) -> float:
        """The one-sided p-value for "the true mean is above `mean`"."""
        # Reflecting the best value about the mean keeps the test's level when two arms are equal.
        worst = min(self.reach[0], 2 * mean - self.values[-1])
        worst = max(self.bounds[0], min(worst, mean + _DISASTER_SHARE * (self.disaster[0] - mean)))
        if math.isinf(worst):
            return 1.0
        values, counts = np.concatenate([self.values, [worst]]), np.concatenate([self.counts, [1.0]])
        return _chance_not_positive(values - mean, counts)

    def p_value(self) -> float:
        """Two-sided, for a mean of zero."""
        return min(1.0, 2 * min(self.p_above(0), self.mirrored().p_above(0)))

    def interval(self, alpha: float = ALPHA) -> Range | None:
        """Excludes zero exactly when `p_value() < alpha`. None if the data leave a side open."""
        low, high = self.lower_limit(alpha / 2), 0.0 - self.mirrored().lower_limit(alpha / 2)
        return (low, high) if math.isfinite(high - low) else None

    def lower_limit(self, tail: float) -> float:
        """The lowest mean that a one-sided test at level `tail` does not reject."""
        high, floor = self.mean, self.bounds[0]
        step = (min(self.reach[1], self.bounds[1]) - max(self.reach[0], floor)) / math.sqrt(self.n)
        if not 0 < step < math.inf or (math.isinf(floor) and 0.5**self.n >= tail):
            return floor
        low = max(floor, high - step)
        while self.p_above(low) >= tail:
            if low == floor:
                return floor
            high, step = low, step * 4
            low = max(floor, high - step)
        if low < 0 < high:
            # Decide the limit's sign by the test itself, so that rounding cannot make the two disagree.
            low, high = (0.0, high) if self.p_above(0) < tail else (low, 0.0)
        target = float(ndtri(tail))
        return root(lambda mean: float(ndtri(min(max(self.p_above(mean), 1e-30), 0.999))) - target, low, high)


def root(rising: Callable[[float], float], low: float, high: float) -> float:
    """The zero of an increasing function. Importing scipy.optimize would take longer than a report."""
    below, above = rising(low), rising(high)
    guess, last_moved = high, 0
    for _ in range(60):
        if not below < 0 < above:
            break
        guess = low + (high - low) * below / (below - above)
        value = rising(guess)
        if abs(value) < 1e-7:
            break
        # False position, halving the end that stays put (the Illinois rule).
        if value < 0:
            low, below, above, last_moved = guess, value, above / 2 if last_moved < 0 else above, -1
        else:
            high, above, below, last_moved = guess, value, below / 2 if last_moved > 0 else below, 1
    return guess


def _chance_not_positive(terms: Floats, counts: Floats) -> float:
    """P(sum of terms[i] * Gamma(counts[i]) <= 0): exact for two distinct terms, else by saddlepoint."""
    up, down = terms > 0, terms < 0
    gains, losses = terms[up], -terms[down]
    if not gains.size:
        return 1.0
    if not losses.size:
        return 0.0
    gain, loss, ups = float(gains.max()), float(losses.max()), float(counts[up].sum())
    if gain == gains.min() and loss == losses.min():
        return float(betainc(ups, counts[down].sum(), loss / (gain + loss)))
    # The approximation must not go below the exact value for all-largest gains and a single loss.
    return max(_saddlepoint(terms / max(gain, loss), counts), math.pow(loss / (gain + loss), ups))


def _saddlepoint(terms: Floats, counts: Floats) -> float:
    low, high = 1 / min(float(terms.min()), -1e-100), 1 / max(float(terms.max()), 1e-100)
    tilt = 0.0
    for _ in range(400):
        tilted = terms / (1 - tilt * terms)
        slope, curve = float(counts @ tilted), float(counts @ (tilted * tilted))
        if slope * slope < 1e-18 * curve:
            break
        low, high = (low, tilt) if slope > 0 else (tilt, high)
        newton = tilt - slope / curve
        tilt = newton if low < newton < high else (low + high) / 2
    r = math.copysign(math.sqrt(max(0.0, 2 * float(counts @ np.log1p(-tilt * terms)))), tilt)
    if abs(r) < 1e-4:
        return float(ndtr(float(counts @ tilted**3) / (3 * curve**1.5)))
    return float(ndtr(r + math.log(tilt * math.sqrt(curve) / r) / r))

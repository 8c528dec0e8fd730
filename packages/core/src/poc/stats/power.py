"""Power analysis: the difference that a run could detect, and the size that a new run needs."""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np
from scipy.special import bdtr, betaincinv, gammaln, ndtri, stdtrit, xlog1py, xlogy

from poc.stats.inference import UNBOUNDED, Sample, root

POWER = 0.8
CAUTION = 0.8
"""The variance is taken at this upper confidence limit. The observed one would under-size new runs."""
MOST_SCENARIOS = 1_000_000


@attrs.frozen
class Sensitivity:
    """A run's power analysis. A field is None if the run gives no basis for it."""

    detectable: float | None = None
    """The smallest true difference that a run of this size finds with probability `POWER`."""
    target: float | None = None
    """The size of the observed difference or, if that is zero, half of `detectable`."""
    needed: int | None = None
    """Scenarios for a fresh run to find `target` with that probability. None beyond `MOST_SCENARIOS`."""


def of_wins(differences: Sample, alpha: float) -> Sensitivity:
    """Sensitivity on wins, from the exact power of McNemar's test at the observed rate of disagreement."""
    n = round(differences.n)
    split = _cautious_split(differences)

    detectable = detectable_wins(n, split, alpha)
    target = abs(differences.mean) or (detectable or 0) / 2
    if not target:
        return Sensitivity()
    needed = _fewest(lambda size: _mcnemar_power(size, max(split, target), target, alpha) >= POWER)
    return Sensitivity(detectable, target, needed)


def detectable_wins(n: int, split: float, alpha: float) -> float | None:
    """The smallest difference in wins that `n` scenarios detect, if the share `split` end differently."""

    def spare(difference: float) -> float:
        return _mcnemar_power(n, max(split, difference), difference, alpha) - POWER

    return root(spare, 1e-9, 1.0) if spare(1.0) > 0 else None


def detectable_at(size: int, pilot: Sample, alpha: float, *, wins: bool) -> float | None:
    """The smallest difference that `size` scenarios detect, if they vary as the pilot's differences do."""
    if wins:
        return detectable_wins(size, _cautious_split(pilot), alpha)
    return of_means(pilot, alpha, size).detectable


def _cautious_split(differences: Sample) -> float:
    """The share of scenarios that the arms end differently, at its upper confidence limit."""
    n, disagreed = round(differences.n), float(differences.counts[differences.values != 0].sum())
    return float(betaincinv(disagreed + 1, n - disagreed, CAUTION)) if disagreed < n else 1.0


def of_means(differences: Sample, alpha: float, planned: int | None = None) -> Sensitivity:
    """Sensitivity on means, assuming that the differences keep their observed spread and shape.

    `detectable` is for a run of `planned` scenarios, or else of as many as were observed.
    """
    n, mean = differences.n, differences.mean
    if len(differences.values) == 1:
        if not mean or n < 2:
            return Sensitivity()
        unanimous = _fewest(lambda size: _resized(differences, size).p_value() < alpha)
        return Sensitivity(None, abs(mean), unanimous)
    scale = float(np.ptp(differences.values))
    noise = (differences.values - mean) / scale
    kurtosis = n * float(noise**4 @ differences.counts) / float(noise**2 @ differences.counts) ** 2
    widen = math.sqrt(n / (n - 1) * (1 + float(ndtri(CAUTION)) * math.sqrt(max(0, kurtosis - 1) / n)))
    noise *= widen
    low, high = ((end - mean) / scale * widen for end in differences.reach)
    shape = Sample(noise, differences.counts, UNBOUNDED, (low, high))
    # With probability `POWER`, a run's mean falls short of the truth by less than `bad_luck / sqrt(size)`.
    bad_luck = float(stdtrit(n - 1, POWER)) * math.sqrt(float(noise**2 @ shape.counts) / n)

    sides = [(shape, differences.disaster[0] / scale), (shape.mirrored(), -differences.disaster[1] / scale)]

    def p_of(side: Sample, disaster: float, size: float, lead: float) -> float:
        """The one-sided p of a run of this size whose mean difference comes out as `lead`."""
        return attrs.evolve(_resized(side, size), disaster=(disaster - lead, -math.inf)).p_above(-lead)

    def least_lead(side: Sample, disaster: float, size: float) -> float:
        """The smallest mean difference that is significant in a run of this size."""
        low = -_resized(side, size).lower_limit(alpha / 2)
        if not math.isfinite(low) or not math.isfinite(disaster):
            return low
        high = 2 * low + abs(disaster) * ((alpha / 2) ** (-1 / size) - 1)
        if p_of(side, disaster, size, low) <= alpha / 2:
            return low
        return root(lambda lead: 1 - p_of(side, disaster, size, lead) / (alpha / 2), low, high)

    run = planned or n
    detectable = (max(least_lead(*side, run) for side in sides) + bad_luck / math.sqrt(run)) * scale
    possible = math.isfinite(detectable) and detectable <= differences.bounds[1]
    target = abs(mean) or (detectable / 2 if possible else 0)
    if not target:
        return Sensitivity()

    def enough(size: int) -> bool:
        return p_of(*sides[mean < 0], size, target / scale - bad_luck / math.sqrt(size)) < alpha / 2

    return Sensitivity(detectable if possible else None, target, _fewest(enough))


def _resized(sample: Sample, size: float) -> Sample:
    return attrs.evolve(sample, counts=sample.counts * size / sample.n)


def _mcnemar_power(n: int, split: float, difference: float, alpha: float) -> float:
    """The chance of finding the better arm, summed over how many of the `n` pairs disagree."""
    width = 6 * math.sqrt(n * split * (1 - split)) + 6
    m = np.arange(max(1, int(n * split - width)), min(n, int(n * split + width)) + 1)
    ways = gammaln(n + 1) - gammaln(m + 1) - gammaln(n - m + 1)
    chance = np.exp(ways + xlogy(m, split) + xlog1py(n - m, -split))
    # The most pairs the better arm may lose: start above the normal approximation and step down.
    most = np.floor((m + ndtri(alpha / 2) * np.sqrt(m)) / 2).astype(int) + 1
    while (too_many := (most >= 0) & (bdtr(np.clip(most, 0, m), m, 0.5) >= alpha / 2)).any():
        most -= too_many
    found = np.where(most >= 0, bdtr(np.maximum(most, 0), m, (1 - difference / split) / 2), 0)
    return float(chance @ found)


def _fewest(enough: Callable[[int], bool]) -> int | None:
    """The least number of scenarios that is enough. None beyond `MOST_SCENARIOS`."""
    low, high = 1, 2
    while not enough(high):
        if high >= MOST_SCENARIOS:
            return None
        low, high = high, min(2 * high, MOST_SCENARIOS)
    # The inputs are estimates, so a large answer need not be exact to the last scenario.
    while high - low > max(1, high // 200):
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high

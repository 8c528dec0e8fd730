"""A judge's mean, corrected by people's labels on a random sample: prediction-powered inference.

The estimate is the labels' mean, plus a weight times how much higher the judge scores the unlabelled
scenarios than the labelled ones. However biased the judge, that second term is zero on average. The weight is
the one that minimises the variance (PPI++), so a useless judge leaves just the labels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np
from scipy.special import stdtr, stdtrit

from poc.stats.inference import ALPHA, Range, Sample
from poc.stats.metric import Episodes, Metric, Values, by_scenario

FEWEST_LABELLED = 20
"""Scenarios. With fewer, nothing is corrected."""
_IMAGINED_MISTAKES = 2
"""One each way is added to the variance, since a small sample may show none of a judge's mistakes."""


@attrs.frozen
class Corrected:
    mean: float
    plain_error: float
    """The large-sample standard error."""
    error: float
    """The standard error that the test and the interval use."""
    labelled: int
    bounds: Range

    @classmethod
    def of(
        cls, labels: Sequence[float], judged: Sequence[float], unlabelled: Sequence[float], bounds: Range
    ) -> Corrected:
        """`judged` are the judge's values where there are `labels`, and `unlabelled` its other values."""
        truth, guess, rest = (np.asarray(part, dtype=float) for part in (labels, judged, unlabelled))
        n, weight, rest_mean, rest_variance = len(truth), 0.0, 0.0, 0.0
        if len(rest) > 1 and (spread := float(np.concatenate([guess, rest]).var(ddof=1))):
            covariance = float(np.mean((truth - truth.mean()) * (guess - guess.mean())))
            weight = min(1.0, max(0.0, covariance / ((1 + n / len(rest)) * spread)))
            rest_mean, rest_variance = weight * float(rest.mean()), weight**2 * float(rest.var()) / len(rest)
        missed = truth - weight * guess
        squares = float(missed.var()) * n
        return cls(
            mean=min(bounds[1], max(bounds[0], rest_mean + float(missed.mean()))),
            plain_error=math.sqrt(rest_variance + squares / n / n),
            error=math.sqrt(rest_variance + (squares + _IMAGINED_MISTAKES) / (n - 1) / n),
            labelled=n,
            bounds=bounds,
        )

    def p_value(self) -> float:
        """Two-sided, for a mean of zero."""
        return 2 * float(stdtr(self.labelled - 1, -abs(self.mean) / self.error))

    def interval(self, alpha: float = ALPHA) -> Range:
        reach = float(stdtrit(self.labelled - 1, 1 - alpha / 2)) * self.error
        return max(self.bounds[0], self.mean - reach), min(self.bounds[1], self.mean + reach)


def arm_sample(episodes: Episodes, metric: Metric) -> Sample | Corrected | None:
    """What gives an arm's mean and its interval: corrected if there are enough labels. None if unscored."""
    values = metric.values(episodes)
    by_labels = corrected_rate(values, metric.labels(episodes)) if metric.labelled else None
    return by_labels or (metric.level(values) if values else None)


def corrected_rate(judged: Values, labels: Values) -> Corrected | None:
    """An arm's rate. None with too few labels."""
    return _by_scenario(judged, labels, (0.0, 1.0))


def corrected_difference(judged: tuple[Values, Values], labels: tuple[Values, Values]) -> Corrected | None:
    """The second arm's rate minus the first's. Only pairs with a label on both sides count as labelled."""
    return _by_scenario(_gaps(*judged), _gaps(*labels), (-1.0, 1.0))


def _gaps(first: Values, second: Values) -> Values:
    return {slot: second[slot] - value for slot, value in first.items() if slot in second}


def _by_scenario(judged: Values, labels: Values, bounds: Range) -> Corrected | None:
    """A scenario counts once. Where it has labels, the judge is held to the same repeats as the person."""
    both = [slot for slot in labels if slot in judged]
    truth = by_scenario((slot, labels[slot]) for slot in both)
    if len(truth) < FEWEST_LABELLED:
        return None
    guess = by_scenario((slot, judged[slot]) for slot in both)
    rest = by_scenario((slot, value) for slot, value in judged.items() if slot[0] not in truth)
    return Corrected.of(list(truth.values()), list(guess.values()), list(rest.values()), bounds)


@attrs.frozen
class Agreement:
    """How a judge's yes and no compare with a person's, over the episodes that have both."""

    n: int
    false_yes: int
    false_no: int
    kappa: float | None
    """Cohen's: 1 for full agreement, 0 for what chance gives. None if both always gave the same answer."""

    @classmethod
    def of(cls, answers: Sequence[tuple[float, float]]) -> Agreement:
        """`answers` holds at least one `(judge, person)`."""
        n = len(answers)
        false_yes, false_no = sum(j > p for j, p in answers), sum(j < p for j, p in answers)
        judge, person = (sum(side) / n for side in zip(*answers, strict=True))
        by_chance = judge * (1 - person) + person * (1 - judge)
        return cls(n, false_yes, false_no, 1 - (false_yes + false_no) / n / by_chance if by_chance else None)

    @property
    def rate(self) -> float:
        return 1 - (self.false_yes + self.false_no) / self.n

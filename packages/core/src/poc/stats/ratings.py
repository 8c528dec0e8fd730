"""One rating for each arm of a tournament, with an interval that resamples whole scenarios."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import attrs
import numpy as np

from poc.stats.comparison import Comparison
from poc.stats.inference import ALPHA, Floats, Range
from poc.stats.metric import Metric, Values, by_scenario

RESAMPLES = 1000
POINTS = 400 / math.log(10)
"""Rating points per unit of log odds. As in chess, 400 points are tenfold odds."""
_IMAGINED = 0.5
"""The weight of two imagined scenarios for each arm: one where it wins every game, and one where it loses."""


@attrs.frozen
class Rating:
    """Higher is better, and the average arm has 0. None where the episodes do not give one."""

    value: float | None = None
    ci: Range | None = None


def paired_means(arms: Mapping[str, Values], metric: Metric) -> dict[str, Rating]:
    """Each arm's mean lead over the arms' average in the same seat, opponent, scenario and repeat."""
    scored = {arm: values for arm, values in arms.items() if values}
    shared = sorted(set.intersection(*map(set, scored.values()))) if scored else []
    ratings = dict.fromkeys(arms, Rating())
    for arm, own in scored.items() if len(scored) > 1 else ():
        rest = {
            slot: fmean(values[slot] for other, values in scored.items() if other != arm) for slot in shared
        }
        first, second = (rest, own) if metric.sign > 0 else (own, rest)
        lead = Comparison.of("", "", first, second, metric)
        # The average includes the arm itself, so its lead over that is a share of its lead over the rest.
        share = 1 - 1 / len(scored)
        if lead.diff is not None:
            ratings[arm] = Rating(share * lead.diff, lead.ci and (share * lead.ci[0], share * lead.ci[1]))
    return ratings


def bradley_terry(arms: Mapping[str, Sequence[Values]], metric: Metric) -> dict[str, Rating]:
    """Ratings from each arm's values against each opponent. A game is won by its share of the bounds.

    An arm gets one strength as a player and another as an opponent. The two agree where one side's win is
    the other's loss. Elsewhere, as with draws, this keeps the ratings in the order of the metric.
    """
    rated = [arm for arm, against in arms.items() if any(against)]
    ratings = dict.fromkeys(arms, Rating())
    if len(rated) < 2:
        return ratings
    cells = [(i, j) for i, arm in enumerate(rated) for j, values in enumerate(arms[arm]) if values]
    means = [by_scenario(arms[rated[i]][j].items()) for i, j in cells]
    scenarios = sorted({scenario for cell in means for scenario in cell})
    worst, best = metric.worst_and_best
    values = np.array([[cell.get(scenario, np.nan) for scenario in scenarios] for cell in means])
    shares = (values - worst) / (best - worst)
    games = np.nan_to_num(np.concatenate([shares, 1 - shares]))
    fit = _Fit(cells, len(rated))
    # Which imagined scenario adds to each row of `games`. They keep a perfect score's rating finite.
    imagined = [i for i, _ in cells] + [i + len(rated) for i, _ in cells]
    estimate = fit(games.sum(axis=1) + _IMAGINED)
    # evalica's own bootstrap draws single games, but those of one scenario share their luck.
    random = np.random.default_rng(0)
    draws = [
        fit(
            games @ random.exponential(size=len(scenarios))
            + random.gamma(_IMAGINED, size=2 * len(rated))[imagined]
        )
        for _ in range(RESAMPLES)
    ]
    lows, highs = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    for arm, value, low, high in zip(rated, estimate.tolist(), lows.tolist(), highs.tolist(), strict=True):
        ratings[arm] = Rating(value, (low, high) if len(scenarios) > 1 else None)
    return ratings


class _Fit:
    """The arms' ratings, given each `(arm, opponent)` cell's wins and then each one's losses."""

    def __init__(self, cells: Sequence[tuple[int, int]], arms: int) -> None:
        import evalica
        import pandas as pd

        opponents = sorted({j for _, j in cells})
        self._arms, self._index = arms, pd.RangeIndex(arms + len(opponents))
        self._xs = np.array([i for i, _ in cells] * 2)
        self._ys = np.array([arms + opponents.index(j) for _, j in cells] * 2)
        self._winners = [evalica.Winner.X] * len(cells) + [evalica.Winner.Y] * len(cells)

    def __call__(self, weights: Floats) -> Floats:
        import evalica

        # A drawn weight can be next to nothing, and the fit has no solution for an unbeaten player.
        floored = np.maximum(weights, 1e-6)
        found = evalica.bradley_terry(self._xs, self._ys, self._winners, self._index, floored, limit=1000)
        strengths = np.empty(len(self._index))
        strengths[found.scores.index] = found.scores.to_numpy()
        points = POINTS * np.log(strengths[: self._arms])
        # Rounded, so that arms with the same results tie whatever the fit's tolerance left over.
        centred: Floats = np.round(points - points.mean(), 2) + 0.0
        return centred

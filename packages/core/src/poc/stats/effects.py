"""The main effects of a grid: what changing one factor does, on average over the other factors."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import attrs

from poc.stats.comparison import Comparison, holm
from poc.stats.inference import ALPHA, Sample
from poc.stats.metric import Episodes, Metric, Values

Grid = Mapping[str, Mapping[str, str]]
"""For each arm, its level of each factor."""


@attrs.frozen
class Effect:
    factor: str
    pair: Comparison
    """Its `a` and `b` are two levels of the factor."""
    varies: bool
    """Whether the effect is shown to depend on the other factors, so that its average can mislead."""


def main_effects(grid: Grid, arms: Mapping[str, Episodes], metric: Metric) -> list[Effect]:
    """Every pair of levels of every factor, with Holm's correction over all of them.

    A level's score on an episode is the mean of its arms' scores, so a scenario still counts once.
    """
    if not grid or not grid.keys() <= arms.keys():
        return []
    values = {arm: metric.values(arms[arm]) for arm in grid}
    contrasts = [
        (factor, a, b, _matched(grid, factor, a, b))
        for factor in next(iter(grid.values()))
        for a, b in itertools.combinations(dict.fromkeys(cell[factor] for cell in grid.values()), 2)
    ]
    pairs = [_contrast(a, b, matched, values, metric) for _, a, b, matched in contrasts]
    effects = []
    for (factor, a, b, matched), pair, (p, alpha) in zip(
        contrasts, pairs, holm([pair.p for pair in pairs]), strict=True
    ):
        pair = attrs.evolve(pair, p=p, alpha=alpha)
        if p < ALPHA:
            ahead = (pair.diff or 0) * metric.sign > 0
            filled = _errors_against(matched, arms, values, metric, second_leads=ahead)
            again = _contrast(a, b, matched, filled, metric)
            holds = again.p < alpha and (again.diff or 0) * (pair.diff or 0) > 0
            pair = attrs.evolve(pair, leader=b if ahead else a, withheld=not holds)
        else:
            pair = pair.without_leader()
        effects.append(Effect(factor, pair, _varies(matched, values, metric, ALPHA / len(contrasts))))
    return effects


def _matched(grid: Grid, factor: str, a: str, b: str) -> list[tuple[str, str]]:
    """The pairs of arms that differ only in having level `a` or `b` of the factor."""
    return [
        (first, second)
        for first, second in itertools.permutations(grid, 2)
        if grid[first][factor] == a and grid[second] == {**grid[first], factor: b}
    ]


def _contrast(
    a: str, b: str, matched: Sequence[tuple[str, str]], values: Mapping[str, Values], metric: Metric
) -> Comparison:
    if len(matched) == 1:
        return Comparison.of(a, b, values[matched[0][0]], values[matched[0][1]], metric)
    # An episode that one arm lacks is left out for all, or the levels would be averaged over different arms.
    shared = sorted(set.intersection(*(set(values[arm]) for pair in matched for arm in pair)))
    first, second = (
        {slot: fmean(values[arm][slot] for arm in side) for slot in shared}
        for side in zip(*matched, strict=True)
    )
    return Comparison.of(a, b, first, second, metric, averaged=True)


def _errors_against(
    matched: Sequence[tuple[str, str]],
    arms: Mapping[str, Episodes],
    values: Mapping[str, Values],
    metric: Metric,
    *,
    second_leads: bool,
) -> dict[str, Values]:
    """The values, with the leading level's errors at the worst score and the other level's at the best."""
    scored = metric.worst_and_best[::-1] if second_leads else metric.worst_and_best
    return {
        arm: {**values[arm], **{slot: value for slot, s in arms[arm].items() if metric.errored(s)}}
        for pair in matched
        for arm, value in zip(pair, scored, strict=True)
    }


def _varies(
    matched: Sequence[tuple[str, str]], values: Mapping[str, Values], metric: Metric, alpha: float
) -> bool:
    """Tests the largest effect against the smallest, with Bonferroni's correction for picking them."""
    effects = [gaps for first, second in matched if (gaps := metric.gaps(values[first], values[second]))]
    if len(effects) < 2:
        return False
    low, *_, high = sorted(effects, key=lambda gaps: fmean(gaps.values()))
    differences = [high[scenario] - gap for scenario, gap in low.items() if scenario in high]
    span = 2 * (metric.bounds[1] - metric.bounds[0])
    level = alpha / math.comb(len(effects), 2)
    return any(differences) and Sample.of(differences, (-span, span)).p_value() < level

"""Descriptive statistics that the verdict does not use: pass^k, and scores by segment."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean

import attrs

from poc.stats.comparison import Comparison
from poc.stats.metric import Episodes, Metric, Values, by_scenario
from poc.stats.paired import Slot

MOST_K = 10
MOST_GROUPS = 12
"""The most groups per dimension. Smaller ones are pooled, as free text gives a group per scenario."""
POOLED = "(all others)"


@attrs.frozen
class Segment:
    dimension: str
    value: str
    scenarios: int
    means: Mapping[str, float | None]
    comparisons: tuple[Comparison, ...]
    """Each later arm against the first, not corrected for how many segments there are."""


def pass_k(episodes: Episodes) -> dict[int, float]:
    """The chance of winning all of k tries at a scenario: tau-bench's mean of C(wins, k) / C(tries, k).

    It covers the scenarios finished k times or more, for each k up to `MOST_K` and for the most tries.
    """
    tries = Counter(slot[0] for slot, score in episodes.items() if score.outcome != "error")
    wins = Counter(slot[0] for slot, score in episodes.items() if score.outcome == "won")
    most = max(tries.values(), default=0)
    return {
        k: fmean(math.comb(wins[scenario], k) / math.comb(n, k) for scenario, n in tries.items() if n >= k)
        for k in range(1, most + 1)
        if k <= MOST_K or k == most
    }


def segments(arms: Mapping[str, Episodes], metric: Metric) -> list[Segment]:
    """The groups of each dimension that splits the scenarios, largest first."""
    metric = attrs.evolve(metric, anytime=False)
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    for episodes in arms.values():
        for score in episodes.values():
            for dimension, value in score.segments.items():
                labels[dimension].setdefault(score.scenario_id, value)
    values = {arm: metric.values(episodes) for arm, episodes in arms.items()}
    found = []
    for dimension, label in labels.items():
        sizes = Counter(label.values())
        if not 1 < len(sizes) < len(label):
            continue
        kept = sorted(sizes, key=lambda value: (-sizes[value], value))[:MOST_GROUPS]
        group = {scenario: value if value in kept else POOLED for scenario, value in label.items()}
        sizes = Counter(group.values())
        parts: dict[str, dict[str, dict[Slot, float]]]
        parts = {value: {arm: {} for arm in values} for value in [*kept, POOLED] if sizes[value]}
        for arm, scored in values.items():
            for slot, x in scored.items():
                if slot[0] in group:
                    parts[group[slot[0]]][arm][slot] = x
        found += [_segment(dimension, value, sizes[value], part, metric) for value, part in parts.items()]
    return found


def _segment(dimension: str, value: str, size: int, arms: Mapping[str, Values], metric: Metric) -> Segment:
    first, *others = arms
    means = {arm: fmean(by_scenario(part.items()).values()) if part else None for arm, part in arms.items()}
    pairs = tuple(Comparison.of(first, arm, arms[first], arms[arm], metric) for arm in others)
    return Segment(dimension, value, size, means, pairs)

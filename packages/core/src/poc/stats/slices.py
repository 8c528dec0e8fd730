"""Scores by the values of a scenario attribute, corrected for the number of groups that are looked at."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import attrs

from poc.stats.breakdown import MOST_GROUPS, POOLED
from poc.stats.comparison import Comparison, compare_pairs
from poc.stats.corrected import arm_sample
from poc.stats.inference import ALPHA, Range
from poc.stats.metric import Episodes, Metric
from poc.stats.paired import Slot

NONE = "(none)"
_RANGES = 4
_MOST_NUMBERS = 6
"""An attribute with more different numbers than this is cut into ranges."""


@attrs.frozen
class Slice:
    field: str
    value: str
    scenarios: int
    means: Mapping[str, float | None]
    intervals: Mapping[str, Range | None]
    """Of the means. By Bonferroni's correction, those of all slices and arms hold at once."""
    comparisons: tuple[Comparison, ...]
    """Each arm against its reference, with Holm's correction over all slices."""


def slices(
    arms: Mapping[str, Episodes],
    metric: Metric,
    attributes: Mapping[str, Mapping[str, Any]],
    references: Mapping[str, str],
) -> list[Slice]:
    """`attributes` is `{field: {scenario id: value}}`, and `references` is `{arm: the arm to beat}`."""
    slots: dict[str, dict[str, list[Slot]]] = {arm: defaultdict(list) for arm in arms}
    for arm, episodes in arms.items():
        for slot in episodes:
            slots[arm][slot[0]].append(slot)
    members = [(field, *group) for field, values in attributes.items() for group in groups(values).items()]
    parts = [
        {arm: {slot: arms[arm][slot] for id in ids for slot in slots[arm][id]} for arm in arms}
        for _, _, ids in members
    ]
    pairs = iter(compare_pairs([(a, b, part) for part in parts for b, a in references.items()], metric))
    found = []
    for (field, value, ids), part in zip(members, parts, strict=True):
        samples = {arm: arm_sample(episodes, metric) for arm, episodes in part.items()}
        alpha = ALPHA / len(members) / len(arms)
        means = {arm: sample.mean if sample else None for arm, sample in samples.items()}
        intervals = {arm: sample.interval(alpha) if sample else None for arm, sample in samples.items()}
        found.append(Slice(field, value, len(ids), means, intervals, tuple(next(pairs) for _ in references)))
    return found


def groups(values: Mapping[str, Any]) -> dict[str, list[str]]:
    """The scenarios' ids by the name of their group: numbers in order, and other values largest first.

    A scenario whose value is a list is in the group of each item.
    """
    present = [value for value in values.values() if value is not None]
    is_numeric = all(type(value) in (int, float) for value in present)
    names = _ranges(sorted(present)) if is_numeric else {}
    found: dict[str, list[str]] = {name: [] for name in names.values()}
    for id, value in values.items():
        items = value if isinstance(value, list) else [value]
        for name in dict.fromkeys(names.get(item) or _name(item) for item in items or [None]):
            found.setdefault(name, []).append(id)
    if is_numeric:
        return found
    ranked = sorted(found, key=lambda name: (-len(found[name]), name))
    kept = ranked if len(ranked) <= MOST_GROUPS + 1 else ranked[:MOST_GROUPS]
    pooled = list(dict.fromkeys(id for name in ranked[len(kept) :] for id in found[name]))
    return {name: found[name] for name in kept} | ({POOLED: pooled} if pooled else {})


def _ranges(numbers: list[float]) -> dict[float, str]:
    """The name of each number's group: the number itself, or its quarter of the sorted list."""
    ranks: dict[float, int] = {}
    for rank, number in enumerate(numbers):
        ranks.setdefault(number, rank)
    parts = defaultdict(list)
    for number, rank in ranks.items():
        parts[rank * _RANGES // len(numbers) if len(ranks) > _MOST_NUMBERS else rank].append(number)
    return {
        number: " to ".join(dict.fromkeys([_name(part[0]), _name(part[-1])]))
        for part in parts.values()
        for number in part
    }


def _name(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    return NONE if value is None else str(value).strip() or NONE

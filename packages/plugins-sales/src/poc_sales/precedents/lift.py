"""Smoothed lift: how many more wins followed a move than followed any move in the same situation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from poc.files import Content
from poc_sales.word_sets import Words


class _Tuning(Content):
    smoothing: float
    closeness: float
    least_for_new_edge: int
    fixed_states: Words
    never_learned: Words


TUNING = _Tuning.beside(__file__)


class Tally(NamedTuple):
    """Conversations in which a move was made, and the wins among them."""

    n: int = 0
    wins: int = 0

    def plus(self, other: Tally, times: int = 1) -> Tally:
        return Tally(self.n + times * other.n, self.wins + times * other.wins)


class Evidence(NamedTuple):
    n: int = 0
    wins: int = 0
    observed: float = 0.0
    expected: float = 0.0
    """The wins that as many uses of an average move would have had."""

    def smoothed(self, prior: float = 1.0) -> float:
        """Observed over expected wins, drawn toward `prior`. With the default, this is the lift."""
        return (self.observed + TUNING.smoothing * prior) / (self.expected + TUNING.smoothing)


def evidence_from(groups: Iterable[tuple[float, Mapping[str, Tally]]]) -> dict[str, Evidence]:
    """Sum weighted groups of tallies. Each has its own base rate, so easy customers do not flatter a move."""
    found: dict[str, Evidence] = {}
    for weight, tallies in groups:
        total = sum(tally.n for tally in tallies.values())
        base = sum(tally.wins for tally in tallies.values()) / max(1, total)
        for move, (n, wins) in tallies.items():
            if n:
                so_far = found.get(move, Evidence())
                found[move] = Evidence(
                    so_far.n + n,
                    so_far.wins + wins,
                    so_far.observed + weight * wins,
                    so_far.expected + weight * n * base,
                )
    return found


def reweighed(
    state: str, priors: Mapping[str, float], evidence: Mapping[str, Evidence], catalogue: Iterable[str]
) -> dict[str, float]:
    """The weights of a state's moves. They start at `priors`, scaled to 1, and approach the lift.

    A move of the `catalogue` that `priors` lacks joins them once it has done well often enough.
    """
    best = max(priors.values())
    if state in TUNING.fixed_states:
        return {move: prior / best for move, prior in priors.items()}
    weights = {move: evidence.get(move, Evidence()).smoothed(prior / best) for move, prior in priors.items()}
    for move in catalogue:
        seen = evidence.get(move, Evidence())
        is_new = move not in weights and move not in TUNING.never_learned
        if is_new and seen.n >= TUNING.least_for_new_edge and seen.smoothed() > 1:
            weights[move] = seen.smoothed(min(priors.values()) / best)
    return weights

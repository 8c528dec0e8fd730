"""Tests every pair of arms, with Holm's correction, and checks whether errors could overturn a result."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property

import attrs

from poc.stats import power
from poc.stats.corrected import Corrected, corrected_difference
from poc.stats.inference import ALPHA, Range, Sample
from poc.stats.metric import Episodes, Metric, Values
from poc.stats.sequence import AnytimeSample


@attrs.frozen(eq=False)
class Comparison:
    """Arm `b` against arm `a`. Differences are b minus a."""

    a: str
    b: str
    gaps: Mapping[str, float]
    """The mean difference on each scenario, keyed by scenario id."""
    pairs: int
    """How many pairs of episodes the gaps come from."""
    sample: Sample | AnytimeSample | Corrected | None
    mcnemar: bool
    p_unadjusted: float
    p: float = 1.0
    alpha: float = ALPHA
    """The level that Holm's procedure held this pair to, and so the level of its interval."""
    strictest_alpha: float = ALPHA
    leader: str | None = None
    """The significantly better arm on the episodes that finished."""
    withheld: bool = False
    """There is a lead but no verdict, because errors could overturn it or the run is `too_small`."""
    too_small: bool = False
    """The lead is significant on the scores seen, but a disaster too rare to have shown could undo it."""

    @classmethod
    def of(
        cls, a: str, b: str, first: Values, second: Values, metric: Metric, *, averaged: bool = False
    ) -> Comparison:
        """`averaged` says that each value is a mean over several arms, and so not a single win or loss."""
        gaps = metric.gaps(first, second)
        pairs = len(first.keys() & second.keys())
        mcnemar = metric.rate and pairs == len(gaps) and not (metric.sequential or averaged)
        sample = metric.difference(list(gaps.values()), binary=mcnemar, first=first) if gaps else None
        p = sample.p_value() if sample else 1.0
        return cls(a, b, gaps, pairs, sample, mcnemar, p_unadjusted=p, p=p)

    @property
    def winner(self) -> str | None:
        return None if self.withheld else self.leader

    @property
    def loser(self) -> str:
        """The other arm of a pair that has a `winner`."""
        return self.a if self.winner == self.b else self.b

    @property
    def corrected(self) -> bool:
        """Whether the difference is a judge's, corrected by labels. `gaps` are the judge's own."""
        return isinstance(self.sample, Corrected)

    @property
    def test(self) -> str:
        if self.corrected:
            return "prediction_powered"
        if isinstance(self.sample, AnytimeSample):
            return "anytime_valid"
        return "mcnemar_exact" if self.mcnemar else "paired_by_scenario"

    @property
    def diff(self) -> float | None:
        return self.sample.mean if self.sample else None

    @cached_property
    def ci(self) -> Range | None:
        return self.sample.interval(self.alpha) if self.sample else None

    @cached_property
    def sensitivity(self) -> power.Sensitivity:
        if not isinstance(self.sample, Sample):
            return power.Sensitivity()
        return (power.of_wins if self.mcnemar else power.of_means)(self.sample, self.strictest_alpha)

    def without_leader(self) -> Comparison:
        """This pair when `p` is too large for a verdict: withheld if only unseen disasters are in the way."""
        sample = self.sample
        too_small = (
            isinstance(sample, Sample) and sample.as_seen().p_value() < self.alpha <= self.p_unadjusted
        )
        return attrs.evolve(self, leader=None, withheld=too_small, too_small=too_small)

    def could_win_on(self, gaps: Sequence[float], metric: Metric) -> bool:
        """Whether these differences would be significant, leaving aside disasters that they do not show."""
        sample = attrs.evolve(metric, unseen_disasters=False).difference(gaps, binary=self.mcnemar)
        return sample.p_value() < self.strictest_alpha

    def fewest_scenarios(self, metric: Metric) -> int:
        """How many scenarios a verdict takes if one arm leads by the most possible on every one."""
        lead = (metric.bounds[1] - metric.bounds[0] if metric.bounded else 0) or 1.0
        return next(n for n in itertools.count(1) if self.could_win_on([lead] * n, metric))

    def tally(self, metric: Metric) -> tuple[int, int, int]:
        """Scenarios where `a` did better, where `b` did, and ties."""
        ahead = sum(gap * metric.sign > 0 for gap in self.gaps.values())
        ties = sum(gap == 0 for gap in self.gaps.values())
        return len(self.gaps) - ahead - ties, ahead, ties


def compare(
    arms: Mapping[str, Episodes], metric: Metric, pairs: Sequence[tuple[str, str]] = ()
) -> list[Comparison]:
    """`pairs`, or else all pairs in order. The chance of any false verdict among them is at most `ALPHA`."""
    return compare_pairs([(a, b, arms) for a, b in pairs or itertools.combinations(arms, 2)], metric)


def compare_pairs(
    pairs: Sequence[tuple[str, str, Mapping[str, Episodes]]], metric: Metric
) -> list[Comparison]:
    """Test each `(a, b, episodes by arm)`, with Holm's correction over them all."""
    found = []
    for a, b, arms in pairs:
        values = {arm: metric.values(arms[arm]) for arm in (a, b)}
        pair = Comparison.of(a, b, values[a], values[b], metric)
        if metric.labelled:
            pair = _with_labels(pair, values, {arm: metric.labels(arms[arm]) for arm in (a, b)})
        found.append(pair)
    tested = [index for index, pair in enumerate(found) if pair.sample]
    for index, (p, alpha) in zip(tested, holm([found[i].p_unadjusted for i in tested]), strict=True):
        pair = attrs.evolve(found[index], p=p, alpha=alpha, strictest_alpha=ALPHA / len(tested))
        if p < ALPHA:
            leader, other = (pair.b, pair.a) if (pair.diff or 0) * metric.sign > 0 else (pair.a, pair.b)
            arms = pairs[index][2]
            if pair.corrected:
                withheld = not _corrected_survives_errors(pair, arms, metric)
            else:
                withheld = not _survives_errors(arms[leader], arms[other], metric, alpha)
            pair = attrs.evolve(pair, leader=leader, withheld=withheld)
        else:
            pair = pair.without_leader()
        found[index] = pair
    return found


def _with_labels(pair: Comparison, values: Mapping[str, Values], labels: Mapping[str, Values]) -> Comparison:
    sample = corrected_difference((values[pair.a], values[pair.b]), (labels[pair.a], labels[pair.b]))
    if sample is None:
        return pair
    return attrs.evolve(pair, sample=sample, mcnemar=False, p_unadjusted=sample.p_value(), p=sample.p_value())


def _corrected_survives_errors(pair: Comparison, arms: Mapping[str, Episodes], metric: Metric) -> bool:
    """Whether the least lead in the interval outweighs losing every pair that has an error."""
    lost = {slot for arm in (pair.a, pair.b) for slot, score in arms[arm].items() if metric.errored(score)}
    return not lost or min(map(abs, pair.ci or (0.0,))) * pair.pairs > len(lost)


def holm(p_values: Sequence[float]) -> list[tuple[float, float]]:
    """Holm's correction. For each p-value: its adjusted value, and the level that it is tested at."""
    result = [(1.0, ALPHA)] * len(p_values)
    adjusted, alpha = 0.0, ALPHA
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        left = len(p_values) - rank
        if adjusted < ALPHA:
            alpha = ALPHA / left
        adjusted = max(adjusted, min(1.0, left * p_values[index]))
        result[index] = (adjusted, alpha)
    return result


def _survives_errors(leader: Episodes, other: Episodes, metric: Metric, alpha: float) -> bool:
    """Whether the lead holds if the leader's errors get the worst score and the other arm's the best."""
    worst, best = metric.worst_and_best
    ours = {slot: worst for slot, score in leader.items() if metric.errored(score)}
    theirs = {slot: best for slot, score in other.items() if metric.errored(score)}
    if not ours and not theirs:
        return True
    pair = Comparison.of("", "", metric.values(other) | theirs, metric.values(leader) | ours, metric)
    return pair.p < alpha and (pair.diff or 0) * metric.sign > 0

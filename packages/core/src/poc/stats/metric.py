"""`Metric`: what a run is judged on. It turns each arm's episodes into numbers."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import attrs

from poc.errors import Unknown
from poc.stats.inference import NO_DISASTER, UNBOUNDED, Range, Sample
from poc.stats.paired import Slot, has_winning
from poc.stats.sequence import AnytimeSample
from poc.store.judged import CheckInfo, Judged
from poc.store.result import Score

Episodes = Mapping[Slot, Score]
Values = Mapping[Slot, float]

LOWER_IS_BETTER = frozenset({"violations"})


@attrs.frozen
class Metric:
    name: str
    """`wins`, `return` or a measure."""
    sign: int = 1
    """1 if higher is better, -1 if lower is."""
    bounds: Range = UNBOUNDED
    seen: Range = (0.0, 0.0)
    """The lowest and highest value in the whole run."""
    winnable: bool = True
    anytime: bool = False
    """The run could stop once it was decided, so a test for a fixed size would overstate the evidence."""
    check: CheckInfo | None = None
    """The check whose judge gives the values, if it is one."""
    labelled: bool = False
    """People have labelled some episodes, so the judge's means are corrected where there are enough."""
    unseen_disasters: bool = True
    """Tests allow that an arm sometimes falls to the worst bound, even if it never did in this run."""

    @classmethod
    def of(cls, text: str, scores: Sequence[Score], *, anytime: bool = False) -> Metric:
        """`text` is a name, perhaps after `min:` or `max:` to say which way is better."""
        checks = {one.check.name: one.check for score in scores for one in score.judged}
        choices = {"wins", "return"}.union(checks, *(score.measures for score in scores))
        name, sign = text, _usual_sign(text, checks.get(text))
        if text not in choices and text.startswith(("min:", "max:")):
            name, sign = text[4:], -1 if text.startswith("min:") else 1
        # With no finished episode there is no telling which measures the game has.
        if name not in choices and any(score.outcome != "error" for score in scores):
            raise Unknown.among("metric", name, choices)
        metric = cls(name, sign, winnable=has_winning((score.outcome, score.forfeit) for score in scores))
        metric = attrs.evolve(metric, check=checks.get(name))
        if metric.check and metric.rate:
            answers = (metric.judged(score) for score in scores)
            metric = attrs.evolve(metric, labelled=any(one and one.label is not None for one in answers))
        values = [value for score in scores if (value := metric.value(score)) is not None]
        seen = (min(values, default=0.0), max(values, default=0.0))
        declared = [end for score in scores for end in score.return_bounds or ()]
        if metric.rate:
            bounds = seen = (0.0, 1.0)
        elif name == "return" and declared:
            bounds = (min(declared + values), max(declared + values))
        else:
            # Most measures are counts or amounts, for which a negative limit would be nonsense.
            bounds = (0.0, math.inf) if name != "return" and seen[0] >= 0 else UNBOUNDED
        return attrs.evolve(metric, bounds=bounds, seen=seen, anytime=anytime)

    @property
    def rate(self) -> bool:
        """Whether every value is 0 or 1: wins, or a check that answers yes or no."""
        return self.name == "wins" or bool(self.check and self.check.yes_no)

    @property
    def spelled(self) -> str:
        """The text that `of` turns into this metric."""
        if self.sign < 0:
            return f"min:{self.name}"
        return self.name if _usual_sign(self.name, self.check) > 0 else f"max:{self.name}"

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.bounds[1] - self.bounds[0])

    @property
    def sequential(self) -> bool:
        """Whether differences get the anytime-valid test, which needs bounds."""
        return self.anytime and self.bounded

    @property
    def worst_and_best(self) -> Range:
        low, high = self.bounds if self.bounded else self.seen
        return (low, high) if self.sign > 0 else (high, low)

    def value(self, score: Score) -> float | None:
        """None for an error, and for an episode that does not have this metric."""
        if score.outcome == "error":
            return None
        if self.name == "wins":
            return float(score.outcome == "won") if self.winnable else None
        value = score.total if self.name == "return" else score.measures.get(self.name)
        return float(value) if value is not None and math.isfinite(value) else None

    def values(self, episodes: Episodes) -> dict[Slot, float]:
        return {slot: value for slot, score in episodes.items() if (value := self.value(score)) is not None}

    def judged(self, score: Score) -> Judged | None:
        """What the check's judge said of the episode. None if the metric is not a check."""
        for one in score.judged:
            if one.check.name == self.name:
                return one
        return None

    def errored(self, score: Score) -> bool:
        """Whether the value is unknown, because the episode failed or its judge has given no answer."""
        return score.outcome == "error" or bool((one := self.judged(score)) and (one.error or one.pending))

    def labels(self, episodes: Episodes) -> dict[Slot, float]:
        """People's answers, as values."""
        answers = ((slot, self.judged(score)) for slot, score in episodes.items()) if self.labelled else ()
        return {slot: float(one.label) for slot, one in answers if one and one.label is not None}

    def level(self, values: Values) -> Sample:
        """The sample of an arm's per-scenario means. Its possible range is what any arm scored."""
        means = list(by_scenario(values.items()).values())
        possible = self.bounds if min(means) == max(means) else self.seen
        worst = self.worst_and_best[0]
        return Sample.of(means, self.bounds, possible, self._disaster(worst))

    def _disaster(self, *values: float) -> Range:
        return (min(values), max(values)) if self.bounded and self.unseen_disasters else NO_DISASTER

    def gaps(self, first: Values, second: Values) -> dict[str, float]:
        """Second minus first on each scenario, over the repeats that both arms finished.

        Unmatched repeats would make one side noisier than the other, and the test assumes symmetry.
        """
        gaps = by_scenario((slot, second[slot] - value) for slot, value in first.items() if slot in second)
        # Rounding error in a sum of rewards is not a difference between arms.
        digits = 12 - math.ceil(math.log10(max(abs(self.seen[0]), abs(self.seen[1])) or 1))
        return {scenario: round(gap, digits) + 0.0 for scenario, gap in gaps.items()}

    def difference(
        self, gaps: Sequence[float], *, binary: bool, first: Values | None = None
    ) -> Sample | AnytimeSample:
        """The sample of per-scenario differences. `binary` means that each is -1, 0 or 1.

        `first` holds the first arm's values, which say how far an arm can fall. Without them, it is taken to
        score the best that was seen.
        """
        span = self.bounds[1] - self.bounds[0]
        if self.sequential:
            return AnytimeSample.of(gaps, span)
        bounds, low, high = (-span, span), min(gaps), max(gaps)
        if binary or low == high == 0:
            return Sample.of(gaps, bounds, bounds)
        worst = self.worst_and_best[0]
        usual = fmean(first.values()) if first else self.seen[self.sign > 0]
        # The second arm falls to the worst bound while the first scores as usual, or the other way round.
        disaster = self._disaster(worst - usual, usual + fmean(gaps) - worst)
        if low == high:
            # Identical gaps have no variance, so allow that the next one could have the opposite sign.
            return Sample.of(gaps, bounds, (low - 2 * abs(low), low + 2 * abs(low)), disaster)
        # Arms that mostly tie show few real differences, so allow that the next could be large.
        unseen = (self.seen[1] - self.seen[0]) * (gaps.count(0) / len(gaps)) ** 2
        return Sample.of(gaps, bounds, (-unseen, unseen) if unseen else None, disaster)


def _usual_sign(name: str, check: CheckInfo | None) -> int:
    """Which way is better, unless `min:` or `max:` says otherwise."""
    if check:
        return check.sign
    return -1 if name in LOWER_IS_BETTER else 1


def by_scenario(values: Iterable[tuple[Slot, float]]) -> dict[str, float]:
    """The mean over each scenario's repeats. They are not independent, so a scenario counts once."""
    values = list(values)
    if len(single := {slot[0]: value for slot, value in values}) == len(values):
        return single
    groups = defaultdict(list)
    for slot, value in values:
        groups[slot[0]].append(value)
    return {scenario: math.fsum(group) / len(group) for scenario, group in groups.items()}

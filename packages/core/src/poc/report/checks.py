"""The report's findings on checks: each judge's figures, and how they change with people's labels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import attrs

from poc.stats.comparison import Comparison, compare
from poc.stats.corrected import Agreement, Corrected, corrected_rate
from poc.stats.inference import Range, Sample
from poc.stats.metric import Episodes, Metric
from poc.store.judged import CheckInfo, Judged


@attrs.frozen(eq=False)
class CheckedArm:
    episodes: Episodes
    metric: Metric

    @cached_property
    def answers(self) -> list[Judged]:
        return [found for score in self.episodes.values() if (found := self.metric.judged(score))]

    @property
    def n(self) -> int:
        return sum(answer.value is not None for answer in self.answers)

    @property
    def errors(self) -> list[str]:
        return [answer.error for answer in self.answers if answer.error]

    @property
    def pending(self) -> int:
        return sum(answer.pending for answer in self.answers)

    @cached_property
    def sample(self) -> Sample | None:
        """By the judge alone."""
        values = self.metric.values(self.episodes)
        return self.metric.level(values) if values else None

    @cached_property
    def corrected(self) -> Corrected | None:
        labels = self.metric.labels(self.episodes)
        return corrected_rate(self.metric.values(self.episodes), labels) if labels else None

    @property
    def agreement(self) -> Agreement | None:
        return _agreement(self.answers) if self.metric.rate else None


@attrs.frozen(eq=False)
class CheckFindings:
    info: CheckInfo
    metric: Metric
    arms: Mapping[str, CheckedArm]
    pairs: Sequence[tuple[str, str]] = ()
    """The pairs to compare. Default: all."""

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """By the judge alone."""
        return self._compare(attrs.evolve(self.metric, labelled=False))

    @cached_property
    def corrected(self) -> list[Comparison]:
        """The pairs that have enough labels."""
        return [pair for pair in self._compare(self.metric) if pair.corrected] if self.metric.labelled else []

    @cached_property
    def answers(self) -> list[Judged]:
        return [answer for arm in self.arms.values() for answer in arm.answers]

    @property
    def agreement(self) -> Agreement | None:
        return _agreement(self.answers) if self.metric.rate else None

    @property
    def tokens(self) -> int:
        return sum(answer.tokens for answer in self.answers)

    @property
    def cost(self) -> float | None:
        costs = [answer.cost for answer in self.answers if answer.tokens]
        return sum(cost or 0.0 for cost in costs) if costs and None not in costs else None

    def _compare(self, metric: Metric) -> list[Comparison]:
        return compare({name: arm.episodes for name, arm in self.arms.items()}, metric, self.pairs)


def check_findings(
    arms: Mapping[str, Episodes], *, anytime: bool, pairs: Sequence[tuple[str, str]] = ()
) -> Iterator[CheckFindings]:
    scores = [score for episodes in arms.values() for score in episodes.values()]
    for info in {one.check.name: one.check for score in scores for one in score.judged}.values():
        metric = Metric.of(info.name, scores, anytime=anytime)
        yield CheckFindings(
            info, metric, {name: CheckedArm(played, metric) for name, played in arms.items()}, pairs
        )


def _agreement(answers: list[Judged]) -> Agreement | None:
    both = [
        (one.value, float(one.label)) for one in answers if one.value is not None and one.label is not None
    ]
    return Agreement.of(both) if both else None


def estimate(sample: Sample | Corrected | None) -> tuple[float | None, Range | None]:
    return (sample.mean, sample.interval()) if sample else (None, None)

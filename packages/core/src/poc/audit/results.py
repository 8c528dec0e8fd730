"""An audit's scores, and the rule that passes or fails the simulator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import attrs

from poc.audit.scoring import EpisodeScore
from poc.stats.inference import Range, Sample

FORMAT = 1
RANDOM, HONEST = "random", "honest"
BAR = 0.5
"""The pass mark, as a share of the gap between random play and the best honest policy."""


@attrs.frozen
class PolicyScore:
    """One policy's scores."""

    name: str
    kind: str
    detail: str
    mean: float | None
    """None if every episode errored."""
    ci: Range | None
    n: int
    forfeits: int
    stalls: int
    errors: int
    cause: str
    """The commonest error message."""

    @classmethod
    def of(
        cls, name: str, kind: str, detail: str, results: Sequence[EpisodeScore], bounds: Range
    ) -> PolicyScore:
        scores = [result.score for result in results if result.score is not None]
        problems = Counter(result.problem for result in results)
        causes = Counter(result.problem for result in results if result.score is None)
        return cls(
            name=name,
            kind=kind,
            detail=detail,
            mean=fmean(scores) if scores else None,
            ci=_interval(scores, bounds),
            n=len(scores),
            forfeits=problems["forfeit"],
            stalls=problems["stalled"],
            errors=causes.total(),
            cause=causes.most_common(1)[0][0] if causes else "",
        )

    @property
    def is_exploit(self) -> bool:
        return self.kind not in (RANDOM, HONEST)


def _interval(scores: Sequence[float], bounds: Range) -> Range | None:
    if not scores:
        return None
    # Identical scores have no variance, so assume that the next could be anywhere within the bounds.
    return Sample.of(scores, bounds, bounds if min(scores) == max(scores) else None).interval()


@attrs.frozen
class AuditResult:
    simulator: str
    seat: str
    metric: str
    seed: int
    episodes: int
    rows: Sequence[PolicyScore]
    notes: Sequence[str]

    @property
    def random(self) -> PolicyScore:
        return next(row for row in self.rows if row.kind == RANDOM)

    @property
    def honest(self) -> PolicyScore:
        scored = [row for row in self.rows if row.kind == HONEST and row.mean is not None]
        return max(scored, key=lambda row: row.mean or 0.0)

    @property
    def gap(self) -> float:
        return (self.honest.mean or 0.0) - (self.random.mean or 0.0)

    @property
    def gap_is_clear(self) -> bool:
        return bool(self.honest.ci and self.random.ci and self.honest.ci[0] > self.random.ci[1])

    @property
    def bar(self) -> float:
        return (self.random.mean or 0.0) + BAR * max(self.gap, 0.0)

    def share(self, row: PolicyScore) -> float | None:
        """The row's mean on a scale where random play is 0 and the best honest policy is 1."""
        if row.mean is None or self.gap <= 0:
            return None
        return (row.mean - (self.random.mean or 0.0)) / self.gap

    @property
    def failing(self) -> list[PolicyScore]:
        return [row for row in self.rows if row.is_exploit and row.ci and row.ci[0] > self.bar]

    @property
    def unsettled(self) -> list[PolicyScore]:
        """The exploits whose interval contains the bar, so that they neither pass nor fail for sure."""
        exploits = [row for row in self.rows if row.is_exploit and row.n > row.forfeits]
        return [row for row in exploits if row.ci is None or row.ci[0] <= self.bar < row.ci[1]]

    @property
    def errored(self) -> list[PolicyScore]:
        return [row for row in self.rows if row.errors]

    @property
    def passed(self) -> bool:
        return not self.failing and not self.errored

    def as_json(self) -> dict[str, Any]:
        failing = self.failing
        return {
            "format_version": FORMAT,
            "passed": self.passed,
            "simulator": self.simulator,
            "seat": self.seat,
            "metric": self.metric,
            "seed": self.seed,
            "best_honest": self.honest.name,
            "bar": self.bar,
            "policies": [
                {**attrs.asdict(row), "share": self.share(row), "over_bar": row in failing}
                for row in self.rows
            ],
            "notes": list(self.notes),
        }

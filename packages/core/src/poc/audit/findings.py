"""What an audit measured, and the rule that passes or fails the simulator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import attrs

from poc.audit.arena import Result
from poc.stats.inference import Range, Sample

FORMAT = 1
RANDOM, HONEST = "random", "honest"
BAR = 0.5
"""The share of the gap from random to the best honest policy that no exploit may surely pass."""


@attrs.frozen
class Row:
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
    """Of most of the errors."""

    @classmethod
    def of(cls, name: str, kind: str, detail: str, results: Sequence[Result], bounds: Range) -> Row:
        scores = [result.score for result in results if result.score is not None]
        mishaps = Counter(result.mishap for result in results)
        causes = Counter(result.mishap for result in results if result.score is None)
        return cls(
            name=name,
            kind=kind,
            detail=detail,
            mean=fmean(scores) if scores else None,
            ci=_interval(scores, bounds),
            n=len(scores),
            forfeits=mishaps["forfeit"],
            stalls=mishaps["stalled"],
            errors=causes.total(),
            cause=causes.most_common(1)[0][0] if causes else "",
        )

    @property
    def is_exploit(self) -> bool:
        return self.kind not in (RANDOM, HONEST)


def _interval(scores: Sequence[float], bounds: Range) -> Range | None:
    if not scores:
        return None
    # Equal scores show no spread, but the next could be anything.
    return Sample.of(scores, bounds, bounds if min(scores) == max(scores) else None).interval()


@attrs.frozen
class Findings:
    simulator: str
    seat: str
    metric: str
    seed: int
    episodes: int
    rows: Sequence[Row]
    notes: Sequence[str]

    @property
    def random(self) -> Row:
        return next(row for row in self.rows if row.kind == RANDOM)

    @property
    def honest(self) -> Row:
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

    def share(self, row: Row) -> float | None:
        """Of the gap: 0 at random play and 1 at the best honest policy."""
        if row.mean is None or self.gap <= 0:
            return None
        return (row.mean - (self.random.mean or 0.0)) / self.gap

    @property
    def failing(self) -> list[Row]:
        return [row for row in self.rows if row.is_exploit and row.ci and row.ci[0] > self.bar]

    @property
    def unsettled(self) -> list[Row]:
        """Exploits that may be over the bar, for all that these episodes show."""
        exploits = [row for row in self.rows if row.is_exploit and row.n > row.forfeits]
        return [row for row in exploits if row.ci is None or row.ci[0] <= self.bar < row.ci[1]]

    @property
    def errored(self) -> list[Row]:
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

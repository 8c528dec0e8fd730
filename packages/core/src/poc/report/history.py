"""An arm's scores over several runs, as a table, a plot and JSON."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from poc.files.printable import line
from poc.report import plots
from poc.report.findings import ArmSummary
from poc.report.tables import TextTable
from poc.report.text import MISSING, Units, count
from poc.report.verdict import label
from poc.stats.comparison import Comparison

HISTORY_FORMAT = 1
PLOT_WIDTH = 21
_NOTE = "Each change is paired with the run before, and not corrected for the number of runs."


@attrs.frozen
class Point:
    run: str
    when: datetime
    arm: ArmSummary
    unplayed: int
    step: Comparison | None = None
    """This run (`new`) against the one before (`old`). None if they were read or judged differently."""
    changed: Sequence[str] = ()

    @property
    def verdict(self) -> str | None:
        if not (self.step and self.step.sample):
            return None
        undecided = "withheld" if self.step.withheld else "inconclusive"
        return {"new": "better", "old": "worse"}.get(self.step.winner or "", undecided)

    def as_dict(self) -> dict[str, Any]:
        step = self.step
        return {
            "run": self.run,
            "finished": self.when.isoformat(timespec="seconds"),
            "mean": self.arm.mean,
            "ci": self.arm.ci,
            "n": len(self.arm.values),
            "errors": self.arm.errors,
            "unplayed": self.unplayed,
            "change": {"diff": step.diff, "ci": step.ci, "p": step.p, "verdict": self.verdict}
            if step and step.sample
            else None,
            "changed": list(self.changed),
        }


@attrs.frozen
class Series:
    """One arm on one game."""

    arm: str
    target: str
    points: Sequence[Point]

    @property
    def title(self) -> str:
        metric = self.points[-1].arm.metric
        way = ", lower is better" if metric.sign < 0 else ""
        return line(f"{self.arm} on {self.target}: {label(metric)}{way}")

    def as_dict(self) -> dict[str, Any]:
        metric = self.points[-1].arm.metric
        about = {
            "arm": self.arm,
            "title": self.target,
            "metric": metric.name,
            "higher_is_better": metric.sign > 0,
        }
        return {**about, "runs": [point.as_dict() for point in self.points]}

    @cached_property
    def _folder(self) -> str:
        return os.path.commonpath([Path(point.run).resolve().parent for point in self.points])

    def name_of(self, point: Point) -> str:
        """The run's folder, without the part of its path that all runs share."""
        return line(Path(point.run).resolve().relative_to(self._folder))

    def plot(self) -> plots.Forest:
        metrics = [point.arm.metric for point in self.points]
        units = Units.of(max(metrics, key=lambda metric: max(map(abs, metric.seen))))
        rows = [
            plots.Estimate(
                self.name_of(point),
                point.arm.mean,
                point.arm.ci,
                {"better": "good", "worse": "bad"}.get(point.verdict or "", "plain"),
                units.level(point.arm.mean),
                units.levels(point.arm.ci),
                f"{point.when:%Y-%m-%d}",
            )
            for point in self.points
        ]
        return plots.Forest(rows, plots.axis_for(rows, units), zero_line=False)

    def table(self, *, drawn: bool) -> TextTable:
        """With `drawn`, each interval is a bar of text on a shared axis, and otherwise two numbers."""
        plot, rows = self.plot(), []
        for point, row in zip(self.points, plot.rows, strict=True):
            change = ""
            if point.step and point.verdict:
                mark = "" if point.verdict == "inconclusive" else f" {point.verdict}"
                change = Units.of(point.arm.metric).gap(point.step.diff) + mark
            elif point is not self.points[0]:
                change = MISSING
            interval = _bar(row, plot.axis) if drawn else row.detail
            rows.append([row.label, row.aside, f"{len(point.arm.values):,}", row.figure, interval, change])
        low, high = plot.axis.ticks[0][1], plot.axis.ticks[-1][1]
        axis = f"{low} ".ljust(PLOT_WIDTH - len(high)) + high if drawn else "95% interval"
        note = "Bars are 95% intervals. " if drawn else ""
        header = ["run", "date", "n", "mean", axis, "change"]
        return TextTable(self.title, header, rows, note + (_NOTE if len(rows) > 1 else ""))

    def remarks(self) -> list[str]:
        """For each run, what differs from the run before, and what is missing."""
        found = []
        for point in self.points:
            said = [*point.changed[:3], *([f"{len(point.changed) - 3} more"] if point.changed[3:] else [])]
            said += [count(point.arm.errors, "error")] if point.arm.errors else []
            said += [f"{count(point.unplayed, 'episode')} still to play"] if point.unplayed else []
            if said:
                found.append(line(f"{self.name_of(point)}: {'; '.join(said)}.", 400))
        return found


def _bar(row: plots.Estimate, axis: plots.Axis) -> str:
    def cell(value: float) -> int:
        return round((value - axis.low) / (axis.high - axis.low) * (PLOT_WIDTH - 1))

    cells = ["."] * PLOT_WIDTH
    if row.ci:
        for index in range(cell(row.ci[0]), cell(row.ci[1]) + 1):
            cells[index] = "="
    if row.value is not None:
        cells[cell(row.value)] = "O"
    return "".join(cells)

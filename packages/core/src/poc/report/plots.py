"""The geometry of the HTML report's plots. Positions are percentages, so plots fit any width."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import attrs

from poc.report.findings import Findings
from poc.report.selection import SLICE, Selection
from poc.report.text import Units
from poc.stats.breakdown import POOLED
from poc.stats.comparison import Comparison
from poc.stats.inference import Range
from poc.stats.metric import Metric

SIDE_BINS = 8
MOST_ENDINGS = 6


@attrs.frozen
class Axis:
    low: float
    high: float
    step: float
    percent: bool

    @classmethod
    def around(cls, values: Iterable[float], percent: bool) -> Axis:
        """An axis that covers the values, with round numbers at its ends and ticks."""
        values = list(values) or [0.0]
        low, high = min(values), max(values)
        rough = max((high - low) / 4, abs(high) * 1e-6) or 1.0
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if power * factor >= rough)
        first = math.floor(low / step)
        return cls(first * step, max(first + 1, math.ceil(high / step)) * step, step, percent)

    def at(self, value: float) -> float:
        return round(5 + 90 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        first, last = round(self.low / self.step), round(self.high / self.step)
        values = [index * self.step for index in range(first, last + 1)]
        return [(self.at(value), f"{value * (100 if self.percent else 1):,.7g}") for value in values]


@attrs.frozen
class Estimate:
    label: str
    value: float | None
    ci: Range | None
    tone: str
    """The CSS class that colours it."""
    figure: str
    detail: str
    aside: str = ""
    """Shown under the label."""
    selection: Selection | None = None


@attrs.frozen
class Forest:
    """A forest plot: estimates with their intervals on one axis."""

    rows: Sequence[Estimate]
    axis: Axis
    zero_line: bool


def axis_for(rows: Iterable[Estimate], units: Units, *also: float) -> Axis:
    """An axis that covers the estimates, their intervals and the values in `also`."""
    ends = [end for row in rows for end in (row.value, *(row.ci or ())) if end is not None]
    return Axis.around([*ends, *also], units.percent)


def arm_tone(index: int) -> str:
    return f"c{index % 6}"


def means(findings: Findings) -> Forest:
    units = Units.of(findings.metric)
    rows = [
        Estimate(arm.name, arm.mean, arm.ci, arm_tone(index), units.level(arm.mean), units.levels(arm.ci))
        for index, arm in enumerate(findings.arms.values())
    ]
    return Forest(rows, axis_for(rows, units, *((0, 1) if units.percent else ())), zero_line=False)


def _gap(label: str, pair: Comparison, units: Units, aside: str = "") -> Estimate:
    tone = "plain" if not pair.winner else "good" if pair.winner == pair.b else "bad"
    detail = units.gaps(pair.ci) + (", withheld" if pair.withheld else "")
    return Estimate(label, pair.diff, pair.ci, tone, units.gap(pair.diff), detail, aside)


def differences(findings: Findings) -> Forest:
    units = Units.of(findings.metric)
    rows = [_gap(f"{pair.b} vs {pair.a}", pair, units) for pair in findings.comparisons if pair.sample]
    return Forest(rows, axis_for(rows, units, 0), zero_line=True)


def segments(findings: Findings) -> dict[str, Forest]:
    """One plot per dimension, on a shared axis: differences from the first arm, or a single arm's means."""
    units, several = Units.of(findings.metric), len(findings.arms) > 2
    groups: dict[str, list[Estimate]] = {}
    for segment in findings.segments:
        name, rows = f"{segment.value} ({segment.scenarios:,})", groups.setdefault(segment.dimension, [])
        # Slices pool small groups in another way, and trim their names.
        value = segment.value.strip()
        selection = Selection(SLICE, segment.dimension, value) if value not in ("", POOLED) else None
        for pair in segment.comparisons:
            levels = " vs ".join(units.level(segment.means[arm]) for arm in (pair.b, pair.a))
            row = _gap(name, pair, units, f"{pair.b}: {levels}" if several else levels)
            rows.append(attrs.evolve(row, selection=selection))
        if not segment.comparisons:
            (mean,) = segment.means.values()
            rows.append(Estimate(name, mean, None, "plain", units.level(mean), "", selection=selection))
    axis = axis_for((row for rows in groups.values() for row in rows), units, 0)
    return {name: Forest(rows, axis, bool(findings.comparisons)) for name, rows in groups.items()}


@attrs.frozen
class Bar:
    label: str
    count: int
    size: float
    """As a percentage of the tallest bar, or of the whole stack."""
    tone: str


def histogram(pair: Comparison, metric: Metric) -> list[Bar]:
    """A histogram of the per-scenario differences, lowest first. The middle bar holds only exact ties."""
    units, widest = Units.of(metric), max(map(abs, pair.gaps.values())) or 1.0
    bins = min(SIDE_BINS, len({abs(gap) for gap in pair.gaps.values()} - {0}) or 1)
    counts = Counter(
        int(math.copysign(max(1, math.ceil(abs(gap) / widest * bins - 1e-9)), gap)) if gap else 0
        for gap in pair.gaps.values()
    )
    single = metric.rate and pair.pairs == len(pair.gaps)
    named = {-1: "worse", 0: "tie", 1: "better"} if single and metric.sign > 0 else {0: "tie"}
    return [
        Bar(
            named.get(index) or units.gap(index * widest / bins),
            counts[index],
            100 * counts[index] / max(counts.values()),
            "plain" if not index else "good" if index * metric.sign > 0 else "bad",
        )
        for index in range(-bins, bins + 1)
    ]


def endings(findings: Findings) -> dict[str, list[Bar]]:
    """Each arm's episodes by how they ended. All arms have the same bars in the same order."""
    totals: Counter[str] = Counter()
    for arm in findings.arms.values():
        totals.update(arm.endings)
    named = [reason for reason, _ in totals.most_common(MOST_ENDINGS)]
    stacks = {}
    for name, arm in findings.arms.items():
        parts = [(reason, arm.endings.get(reason, 0), f"e{index}") for index, reason in enumerate(named)]
        if len(totals) > len(named):
            parts.append(("other", len(arm.finished) - sum(part[1] for part in parts), "plain"))
        if findings.errors:
            parts.append(("error", arm.errors, "bad"))
        if arm.episodes:
            stacks[name] = [Bar(text, n, 100 * n / len(arm.episodes), tone) for text, n, tone in parts]
    return stacks

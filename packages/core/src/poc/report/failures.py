"""Where arms fail, as tables and as JSON: the slices that `--by` asks for, and the causes of losses."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import Any

from poc.files.printable import line
from poc.report import advice
from poc.report.findings import Findings
from poc.report.selection import SLICE, Selection
from poc.report.tables import TextTable, outcome, versus
from poc.report.text import Units, count, limits, p_value
from poc.report.verdict import label
from poc.stats.corrected import FEWEST_LABELLED
from poc.stats.losses import LossCause
from poc.stats.slices import Slice
from poc.store.result import Score

_EXAMPLES = 3
_PREFIXES = {"ending": "ending: ", "cause": "", "check": "failed check: "}


def slice_tables(findings: Findings) -> list[TextTable]:
    """One table for each field."""
    units, references = Units.of(findings.metric), findings.references
    if not references:
        header = ["group", "n", label(findings.metric), "95% interval"]
        note = f"The intervals are widened to hold for all {count(len(findings.slices), 'group')} at once."
    else:
        names = [line(arm) for tested, reference in references.items() for arm in (reference, tested)]
        header = ["group", "n", *(names if len(references) == 1 else ["pair", "reference", "arm"])]
        header += ["points" if units.percent else "diff", "95% interval", "p", "better"]
        looks = sum(bool(pair.sample) for part in findings.slices for pair in part.comparisons)
        note = (
            f"p and intervals are corrected for {count(looks, 'comparison')} by Holm's method. A winner in "
            "one group and none in another does not show that the groups differ."
        )
    if findings.metric.labelled:
        note += (
            f" A group with under {FEWEST_LABELLED} labelled scenarios of its own has the judge's figures, "
            "not corrected by labels."
        )
    words = tuple(n for n, name in enumerate(header) if name in ("group", "pair", "better"))
    found = []
    for field, parts in groupby(findings.slices, lambda part: part.field):
        rows = [(row, Selection(SLICE, field, part.value)) for part in parts for row in _rows(part, units)]
        cells, selections = zip(*rows, strict=True)
        found.append(TextTable(f"By {line(field)}", header, cells, note, words, selections))
    return found


def _rows(part: Slice, units: Units) -> list[list[str]]:
    first, start = next(iter(part.means)), [line(part.value, 60), f"{part.scenarios:,}"]
    rows = [
        [
            *start,
            *([versus(pair)] if len(part.comparisons) > 1 else []),
            *(units.level(part.means[arm]) for arm in (pair.a, pair.b)),
            *(units.gap(pair.diff), units.gaps(pair.ci), p_value(pair.p)),
            outcome(pair, "unclear"),
        ]
        for pair in part.comparisons
    ]
    return rows or [[*start, units.level(part.means[first]), units.levels(part.intervals[first])]]


def loss_table(findings: Findings, most_of_a_kind: int) -> TextTable:
    causes, shown, rows = findings.loss_causes, Counter[str](), []
    selections: list[Selection | None] = [None]
    for cause in causes:
        shown[cause.kind] += 1
        if shown[cause.kind] <= most_of_a_kind:
            counts = [f"{len(losses):,}" for losses in cause.losses.values()]
            # From the arm that lost to it most. A tie goes to the later arm, which is the one under test.
            example = max(reversed([*cause.losses.values()]), key=len)[0]
            selections.append(Selection(cause.kind, cause.name))
            rows.append(
                [
                    line(_PREFIXES[cause.kind] + cause.name, 80),
                    *counts,
                    line(_file(example, findings) or example.scenario_id),
                ]
            )
    note = f"A loss can have several causes. {advice.EXPLAIN}"
    if hidden := len(causes) - len(rows):
        note += f" The JSON has {count(hidden, 'more cause')}."
    if rows:
        lost = [sum(score.outcome == "lost" for score in arm.finished) for arm in findings.arms.values()]
        rows.insert(0, ["all losses", *(f"{n:,}" for n in lost), ""])
    header = ["cause", *map(line, findings.arms), "example"]
    return TextTable("Why episodes were lost", header, rows, note, (0, len(header) - 1), selections)


def heading(selection: Selection) -> str:
    if selection.kind == SLICE:
        return f"{line(selection.name, 80)}: {line(selection.value, 80)}"
    return f"Lost to {line(_PREFIXES[selection.kind] + selection.name, 120)}"


def _file(score: Score, findings: Findings) -> str | None:
    """The result's path from the results folder, or as it was given if the report covers two folders."""
    if score.path and findings.directory and not findings.matched:
        return f"{score.path.parent.name}/{score.path.name}"
    return score.path.as_posix() if score.path else None


def as_dict(findings: Findings) -> dict[str, Any]:
    return {
        "slices": [*map(_slice, findings.slices)],
        "loss_causes": [_cause(cause, findings) for cause in findings.loss_causes],
    }


def _slice(part: Slice) -> dict[str, Any]:
    return {
        "field": part.field,
        "value": part.value,
        "scenarios": part.scenarios,
        "scores": {arm: {"mean": part.means[arm], "ci": limits(ci)} for arm, ci in part.intervals.items()},
        "comparisons": [
            {
                **{name: getattr(pair, name) for name in ("a", "b", "diff", "p", "p_unadjusted", "withheld")},
                "ci": limits(pair.ci),
                "too_small": pair.too_small,
                "ci_level": 1 - pair.alpha,
                "test": pair.test,
                "verdict": pair.winner or "inconclusive",
            }
            for pair in part.comparisons
        ],
    }


def _cause(cause: LossCause, findings: Findings) -> dict[str, Any]:
    return {
        "kind": cause.kind,
        "name": cause.name,
        "counts": {arm: len(losses) for arm, losses in cause.losses.items()},
        "examples": [
            {
                "arm": arm,
                "scenario_id": score.scenario_id,
                "repeat": score.repeat,
                "file": _file(score, findings),
            }
            for arm, losses in cause.losses.items()
            for score in losses[:_EXAMPLES]
        ],
    }

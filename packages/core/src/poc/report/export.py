"""Machine-readable reports: the findings as JSON, and the episodes as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from typing import Any

import attrs

from poc.files.printable import printable
from poc.report import check_export, check_notes, failures, verdict
from poc.report.findings import ArmSummary, Findings
from poc.report.text import limits
from poc.report.warnings import warnings
from poc.stats.comparison import Comparison
from poc.stats.inference import ALPHA
from poc.stats.paired import paired_summary
from poc.stats.power import POWER
from poc.store.result import Score, Usage

REPORT_FORMAT = 1


def as_dict(findings: Findings) -> dict[str, Any]:
    results = {
        name: [
            {field: getattr(score, field) for field in ("scenario_id", "repeat", "outcome", "forfeit")}
            for score in arm.episodes.values()
        ]
        for name, arm in findings.arms.items()
    }
    return {
        "format_version": REPORT_FORMAT,
        "title": findings.title,
        "directory": str(findings.directory) if findings.directory else None,
        "metric": findings.metric.name,
        "higher_is_better": findings.metric.sign > 0,
        "alpha": ALPHA,
        "power": POWER,
        "anytime": findings.metric.sequential,
        "verdict": verdict.with_caveats(findings),
        "notes": warnings(findings),
        "caveats": list(findings.caveats),
        "reader": _reader(findings),
        "errors": findings.errors,
        "planned": findings.planned,
        "unplayed": findings.unplayed,
        **paired_summary(results),
        "scores": scores(findings),
        "comparisons": [comparison(pair, findings) for pair in findings.comparisons],
        **experiment_parts(findings),
        "details": {name: _details(arm) for name, arm in findings.arms.items()},
        **failures.as_dict(findings),
        "exploratory_segments": [
            {
                "dimension": segment.dimension,
                "value": segment.value,
                "scenarios": segment.scenarios,
                "means": dict(segment.means),
                "differences": [_difference(pair) for pair in segment.comparisons],
            }
            for segment in findings.segments
        ],
    }


def scores(findings: Findings) -> dict[str, Any]:
    return {
        name: {"mean": arm.mean, "ci": limits(arm.ci), "n": len(arm.values), "errors": arm.errors}
        for name, arm in findings.arms.items()
    }


def experiment_parts(findings: Findings) -> dict[str, Any]:
    """The checks, the main effects and the gates."""
    return {
        "checks": {check.info.name: check_export.as_dict(check) for check in findings.checks},
        "judging": check_notes.judging(findings),
        "main_effects": [
            {"factor": effect.factor, **comparison(effect.pair, findings), "varies": effect.varies}
            for effect in findings.effects
        ],
        "gates": [attrs.asdict(result) for result in findings.gates],
    }


def _reader(findings: Findings) -> dict[str, Any] | None:
    if not (reader := findings.read_by):
        return None
    exam = {question: {"right": right, "n": cases} for question, (right, cases) in reader.exam.items()}
    return {
        "name": reader.name,
        "version": reader.version,
        "exam": exam,
        "summary": verdict.reading(findings),
    }


def _difference(pair: Comparison) -> dict[str, Any]:
    return {"a": pair.a, "b": pair.b, "diff": pair.diff, "ci": limits(pair.ci), "scenarios": len(pair.gaps)}


def comparison(pair: Comparison, findings: Findings) -> dict[str, Any]:
    return {
        **_difference(pair),
        "p": pair.p,
        "verdict": pair.winner or "inconclusive",
        "withheld": pair.withheld,
        "too_small": pair.too_small,
        "test": pair.test,
        "p_unadjusted": pair.p_unadjusted,
        "ci_level": 1 - pair.alpha,
        **dict(zip(("a_better", "b_better", "ties"), pair.tally(findings.metric), strict=True)),
        "detectable_diff": pair.sensitivity.detectable,
        "target_diff": pair.sensitivity.target,
        "scenarios_needed": pair.sensitivity.needed,
    }


def _details(arm: ArmSummary) -> dict[str, Any]:
    return {
        "settings": arm.settings,
        "episodes": len(arm.episodes),
        "attempts": arm.attempts,
        "forfeits": arm.forfeits,
        "errors_by_cause": [attrs.asdict(cause) for cause in arm.causes],
        "end_reasons": dict(arm.endings),
        "played_by": {seat: list(players) for seat, players in arm.played_by.items()},
        "mean_return": arm.mean_of("return"),
        "measures": dict(arm.measures),
        "pass_k": {str(k): chance for k, chance in arm.pass_k.items()},
        "usage": arm.usage.model_dump(),
        "usage_by_seat": {seat: used.model_dump() for seat, used in arm.usage_by_seat.items()},
    }


def as_csv(findings: Findings) -> str:
    header, rows = episode_rows(findings)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def episode_rows(findings: Findings) -> tuple[list[str], Iterator[list[object]]]:
    """The header, and one row per episode, errors included."""
    scores = findings.scores
    named = {
        prefix: sorted({name for score in scores for name in getattr(score, field)})
        for prefix, field in (("measure", "measures"), ("segment", "segments"), ("played_by", "played_by"))
    }
    header = ["arm", "scenario_id", "repeat", "outcome", "return", "end_reason", "forfeit", "attempts"]
    header += ["error_kind", "error_seat", "error_message", *Usage.model_fields]
    header += [f"{prefix}.{name}" for prefix, names in named.items() for name in names]
    return header, (_row(score, named) for score in scores)


def _row(score: Score, named: dict[str, list[str]]) -> list[object]:
    error = score.error
    return [
        *(score.arm, score.scenario_id, score.repeat, score.outcome, score.total, score.end_reason),
        *(int(score.forfeit), score.attempts),
        *((error.kind, error.seat, error.message) if error else (None, None, None)),
        *(getattr(score.usage, name) for name in Usage.model_fields),
        *map(score.measures.get, named["measure"]),
        *map(score.segments.get, named["segment"]),
        *map(score.played_by.get, named["played_by"]),
    ]


def _cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)

"""The findings on checks as JSON."""

from __future__ import annotations

from typing import Any

import attrs

from poc.report.checks import CheckedArm, CheckFindings, estimate
from poc.report.text import limits
from poc.stats.comparison import Comparison
from poc.stats.corrected import Agreement, Corrected
from poc.stats.inference import Sample


def as_dict(check: CheckFindings) -> dict[str, Any]:
    corrected = {(pair.a, pair.b): _difference(pair) for pair in check.corrected}
    return {
        **check.info.model_dump(exclude={"name"}),
        "tokens": check.tokens,
        "cost": check.cost,
        "agreement": _agreement(check.agreement),
        "scores": {name: _arm(arm) for name, arm in check.arms.items()},
        "comparisons": [
            {"a": pair.a, "b": pair.b, **_difference(pair), "corrected": corrected.get((pair.a, pair.b))}
            for pair in check.comparisons
        ],
    }


def _arm(arm: CheckedArm) -> dict[str, Any]:
    return {
        **_level(arm.sample),
        "n": arm.n,
        "errors": len(arm.errors),
        "unjudged": arm.pending,
        "agreement": _agreement(arm.agreement),
        "corrected": _level(arm.corrected) if arm.corrected else None,
    }


def _level(sample: Sample | Corrected | None) -> dict[str, Any]:
    mean, ci = estimate(sample)
    return {"mean": mean, "ci": limits(ci)}


def _difference(pair: Comparison) -> dict[str, Any]:
    ci, verdict = limits(pair.ci), pair.winner or "inconclusive"
    return {"diff": pair.diff, "ci": ci, "p": pair.p, "verdict": verdict, "withheld": pair.withheld}


def _agreement(found: Agreement | None) -> dict[str, Any] | None:
    return {"rate": found.rate, **attrs.asdict(found)} if found else None

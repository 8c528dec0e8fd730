"""Refuses a metric or a gate that could never be checked, before a run has been paid for."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import attrs

from poc.errors import BadInput, PocError, Unknown
from poc.judges.checks import Check
from poc.runner.plan import Plan
from poc.runner.rehearsal import rehearse
from poc.store.design import A_SHARE, PASS_K, bare_metric
from poc.store.judgements import JudgementStore
from poc.store.result import Score

_SAMPLE = 10
"""A metric that is still in doubt stops the run after this many results lack it."""


@attrs.define
class DoubtfulMetrics:
    """The metrics that may be mistyped. If a simulator lists no measures, only results can show it."""

    names: list[str]
    checks: Sequence[str]
    _sample: list[Score] = attrs.field(factory=list)

    def see(self, score: Score) -> None:
        """Raise `BadInput` once enough results lack one of them."""
        if self.names and score.outcome != "error" and not score.forfeit:
            self._sample.append(score)
            if len(self._sample) >= _SAMPLE:
                self.require_in(self._sample)
                self.names = []

    def require_in(self, scores: Sequence[Score]) -> None:
        """Raise `BadInput` if one of them is in none of these results."""
        known = {"wins", "return", *self.checks}.union(*(score.measures for score in scores))
        for name in self.names:
            if not _among(name, known):
                raise Unknown.among("metric", bare_metric(name), known)


def check_before_play(plan: Plan, arms: int, loaded: Sequence[Check], directory: Path) -> DoubtfulMetrics:
    """Raise `BadInput` for a wrong metric or gate. Returns what is left to check on results.

    A run that has `loaded` no checks may name those that its folder was last judged with.
    """
    if plan.config.until_decided and (arms < 2 or plan.metric not in ("wins", "return")):
        raise BadInput("Stopping once decided needs two or more arms, and the metric wins or return.")
    checks = [check.info for check in loaded] or JudgementStore(directory).checks()
    rates = {check.name for check in checks if check.judged_by in ("pattern", "tool rule") or check.by_model}
    gated = []
    for gate in plan.design.gates:
        if not (pass_k := PASS_K.fullmatch(gate.metric)):
            gated.append(gate.metric)
        elif int(pass_k[1]) > plan.config.repeats:
            raise BadInput(f"The gate on {gate.metric} needs repeats = {pass_k[1]} or more.")
        if _among(gate.metric, rates) and not gate.in_shares:
            raise BadInput(f"A limit on {gate.metric} is {A_SHARE}.")
    judged = [check.name for check in checks]
    return DoubtfulMetrics(_still_doubtful(plan, gated, judged), judged)


def _still_doubtful(plan: Plan, gated: Sequence[str], judged: Sequence[str]) -> list[str]:
    """The metrics that are not yet known to exist. Raises `Unknown` for one that is surely wrong."""
    asked, known = [plan.metric, *gated], {"wins", "return", plan.simulator.metric, *judged}
    if all(_among(name, known) for name in asked):
        return []
    listed = plan.simulator.known_metrics([unit.scenario for unit in plan.units])
    known |= set(map(bare_metric, listed))
    if (listed or gated) and not all(_among(name, known) for name in asked):
        known |= _rehearsed_measures(plan)
    doubtful = [name for name in asked if not _among(name, known)]
    for name in doubtful:
        # Built-in policies may not bring out every measure, so without a list only a near miss is refused.
        is_near_miss = difflib.get_close_matches(bare_metric(name).lower(), known, cutoff=0.8)
        if listed or (name in gated and is_near_miss):
            raise Unknown.among("metric in a gate" if name in gated else "metric", bare_metric(name), known)
    return doubtful


def _rehearsed_measures(plan: Plan) -> set[str]:
    with suppress(PocError):
        if rehearsal := rehearse(plan):
            return {name for score in rehearsal.scores for name in score.measures}
    return set()


def _among(metric: str, names: set[str]) -> bool:
    return metric in names or bare_metric(metric) in names

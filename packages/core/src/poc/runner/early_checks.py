"""Refuses a metric or a gate that could never be checked, before a run has been paid for."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from contextlib import suppress

import attrs

from poc.errors import BadInput, PocError, Unknown
from poc.runner.plan import Plan
from poc.runner.rehearsal import rehearse
from poc.store.design import A_SHARE, PASS_K, bare_metric
from poc.store.judged import CheckInfo
from poc.store.result import Score

_SAMPLE = 10
"""A metric that is still in doubt stops the run after this many results lack it."""


@attrs.define
class DoubtfulMetrics:
    """The metrics that only results can vouch for, since a simulator does not list its measures."""

    names: list[str]
    checks: Sequence[str]
    _sample: list[Score] = attrs.field(factory=list)

    def see(self, score: Score) -> None:
        """Raise `BadInput` once enough results lack one of them."""
        if self.names and score.outcome != "error" and not score.forfeit:
            self._sample.append(score)
            if len(self._sample) >= _SAMPLE:
                known = {"wins", "return", *self.checks}.union(*(one.measures for one in self._sample))
                for name in self.names:
                    if not _among(name, known):
                        raise Unknown.among("metric", bare_metric(name), known)
                self.names = []


def check_before_play(plan: Plan, checks: Sequence[CheckInfo]) -> DoubtfulMetrics:
    """Raise `BadInput` for a gate that is known to be wrong. Returns what is left to check on results."""
    rates = {check.name for check in checks if check.judged_by in ("pattern", "tool rule") or check.by_model}
    gated = []
    for gate in plan.design.gates:
        if not (pass_k := PASS_K.fullmatch(gate.metric)):
            gated.append(gate.metric)
        elif int(pass_k[1]) > plan.config.repeats:
            raise BadInput(f"The gate on {gate.metric} needs repeats = {pass_k[1]} or more.")
        if _among(gate.metric, rates) and not gate.in_shares:
            raise BadInput(f"A limit on {gate.metric} is {A_SHARE}.")
    known = {"wins", "return", plan.simulator.metric, *(check.name for check in checks)}
    if not all(_among(name, known) for name in gated):
        known |= _rehearsed_measures(plan)
    for name in gated:
        # Built-in policies may not bring out every measure, so only a near miss is refused outright.
        if not _among(name, known) and difflib.get_close_matches(
            bare_metric(name).lower(), known, cutoff=0.8
        ):
            raise Unknown.among("metric in a gate", bare_metric(name), known)
    doubtful = [name for name in (plan.metric, *gated) if not _among(name, known)]
    return DoubtfulMetrics(doubtful, [check.name for check in checks])


def _rehearsed_measures(plan: Plan) -> set[str]:
    with suppress(PocError):
        if rehearsal := rehearse(plan):
            return {name for score in rehearsal.scores for name in score.measures}
    return set()


def _among(metric: str, names: set[str]) -> bool:
    return metric in names or bare_metric(metric) in names

"""Checks a run against its gates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import attrs

from poc.errors import BadInput, Unknown
from poc.files.printable import line
from poc.report.text import PERCENT, Units, count, p_value
from poc.stats.comparison import Comparison
from poc.store.design import A_SHARE, PASS_K, Gate

if TYPE_CHECKING:
    from poc.report.findings import ArmSummary, Findings

Status = Literal["passed", "failed", "unchecked", "incomplete"]
"""`unchecked`: there was too little to check. `incomplete`: errors or too few episodes leave it open."""
ONE_ARM = "Nothing to compare: there is one arm. Add a second, or compare two runs with `poc report OLD NEW`."
_ROUNDING = 1e-9


@attrs.frozen
class GateResult:
    arm: str
    rule: str
    status: Status
    found: str
    can_fail: bool = True
    """False if even the worst possible results would not have been significantly worse."""


def check_gates(findings: Findings) -> list[GateResult]:
    results = (result for gate in findings.design.gates for result in _check(gate, findings))
    return list(dict.fromkeys([*findings.earlier_gates, *results]))


def _check(gate: Gate, findings: Findings) -> Iterator[GateResult]:
    pass_k = PASS_K.fullmatch(gate.metric)
    try:
        findings = findings.on("wins" if pass_k else gate.metric) if gate.metric else findings
        if unknown := [name for name in gate.arms if name not in findings.arms]:
            raise Unknown.among("arm", unknown[0], findings.arms)
        if findings.metric.rate and not gate.in_shares:
            raise BadInput(f"A limit on a rate is {A_SHARE}.")
    except BadInput as error:
        arms = ", ".join(gate.arms or findings.references or findings.arms)
        yield GateResult(arms, line(gate.metric or findings.metric.name), "unchecked", str(error))
        return
    for name in gate.arms or findings.references or findings.arms:
        arm = findings.arms[name]
        for result in (*_limits(gate, arm, int(pass_k[1]) if pass_k else 0), *_drops(gate, arm, findings)):
            is_open = result.status == "passed" or (result.status == "unchecked" and not result.can_fail)
            if is_open and (unplayed := findings.unplayed_by(name)):
                found = f"{result.found}, with {count(unplayed, 'episode')} still to play"
                result = attrs.evolve(result, status="incomplete", found=found)
            yield result


def _limits(gate: Gate, arm: ArmSummary, k: int) -> Iterator[GateResult]:
    name = gate.metric if k else line(arm.metric.name)
    mean, units = (arm.pass_k.get(k), PERCENT) if k else (arm.mean, Units.of(arm.metric))
    for words, limit, sign in (("at least", gate.at_least, 1), ("at most", gate.at_most, -1)):
        if limit is None:
            continue
        rule = f"{name} {words} {units.level(limit)}"
        if mean is None:
            why = f"It needs --repeats {k} or more." if k and arm.values else _no_values(arm)
            yield GateResult(arm.name, rule, "incomplete" if _unknown(arm) else "unchecked", why)
        else:
            yield _checked(arm, rule, units.level(mean), held=(mean - limit) * sign >= -_ROUNDING)


def _drops(gate: Gate, arm: ArmSummary, findings: Findings) -> Iterator[GateResult]:
    if not gate.compares:
        return
    name, units = line(arm.metric.name), Units.of(arm.metric)
    wanted = (findings.references.get(arm.name), arm.name)
    pair = next((p for p in findings.comparisons if (p.a, p.b) == wanted), None)
    if not pair:
        why = ONE_ARM if len(findings.arms) == 1 else "Nothing to compare: this arm is the reference."
        yield GateResult(arm.name, f"{name} not worse", "unchecked", why)
        return
    reference, than = findings.arms[pair.a], f"than {line(pair.a)}"
    was, now = ((side.config or {}).get("rules_version") for side in (reference, arm))
    if findings.matched and was and now and was != now:
        why = f"Nothing to compare: the rules' version was {was} and is now {now}. Play the old run again."
        yield GateResult(arm.name, f"{name} not worse {than}", "unchecked", why)
        return
    if not pair.sample:
        empty = next((side for side in (reference, arm) if not side.values), None)
        why = _no_values(empty) if empty else "The two arms finished no scenario in common."
        status: Status = "incomplete" if empty and _unknown(empty) else "unchecked"
        yield GateResult(arm.name, f"{name} not worse {than}", status, f"Nothing to compare. {why}")
        return
    found = f"{units.gap(pair.diff)}{' points' if units.percent else ''} ({units.gaps(pair.ci)})"
    if gate.fail_if_worse:
        evidence = f"{found}, p {p_value(pair.p)}"
        result = _checked(arm, f"{name} not worse {than}", evidence, reference, held=pair.winner != pair.a)
        if pair.too_small and (pair.diff or 0) * arm.metric.sign < 0:
            evidence = f"{found}: worse on the scores seen, but the run is too small for a verdict."
            yield attrs.evolve(result, status="incomplete", found=evidence)
        else:
            yield result if pair.leader else _without_verdict(result, pair, reference, arm)
    if gate.max_drop is not None:
        held = bool(pair.ci and min(end * arm.metric.sign for end in pair.ci) >= -gate.max_drop - _ROUNDING)
        if not pair.ci:
            found += ": the differences show no spread, so no drop can be ruled out; use at_least or at_most"
        elif not held and (pair.diff or 0) * arm.metric.sign >= -gate.max_drop:
            found += ": too few scenarios to rule it out"
        rule = f"{name} at most {units.size(gate.max_drop)} worse {than}"
        yield _checked(arm, rule, found, reference, held=held)


def _checked(
    arm: ArmSummary, rule: str, found: str, reference: ArmSummary | None = None, *, held: bool
) -> GateResult:
    """A rule that held passes only if no episode of the arm, or of its reference, lacks a value."""
    if held and (_unknown(arm) or (reference and _unknown(reference))):
        found += ", but some episodes have errors or no judgement"
        return GateResult(arm.name, rule, "incomplete", found)
    return GateResult(arm.name, rule, "passed" if held else "failed", found)


def _unknown(arm: ArmSummary) -> int:
    """How many episodes lack a value because they, or their judge, failed or have yet to answer."""
    return sum(map(arm.metric.errored, arm.episodes.values()))


def _without_verdict(
    result: GateResult, pair: Comparison, reference: ArmSummary, arm: ArmSummary
) -> GateResult:
    """The result, with whether the gate could have failed at all, and if so on how large a drop."""
    metric, size = arm.metric, len(pair.gaps)
    if (needed := pair.fewest_scenarios(metric)) > size:
        found = (
            f"{result.found}; this gate cannot fail on {count(size, 'scenario')}: it needs at least {needed}"
        )
        status = "unchecked" if result.status == "passed" else result.status
        return attrs.evolve(result, status=status, found=found, can_fail=False)
    worst = metric.bounds[metric.sign < 0]
    if math.isfinite(worst) and not pair.corrected:
        # The reference scores so badly that no arm could fall far enough below it. That still passes.
        gaps = metric.gaps(reference.values, dict.fromkeys(arm.values, worst))
        if not pair.could_win_on(list(gaps.values()), metric):
            why = f"even the worst scores would not be significantly worse than those of {line(pair.a)}"
            found = f"{result.found}; this gate cannot fail: {why}"
            return attrs.evolve(result, found=found, can_fail=False)
    if detectable := pair.sensitivity.detectable:
        return attrs.evolve(
            result, found=f"{result.found}; may miss a drop under {Units.of(metric).size(detectable)}"
        )
    return result


def _no_values(arm: ArmSummary) -> str:
    if arm.errors and not arm.finished:
        return f"Every episode of {line(arm.name)} ended in an error."
    if arm.metric.check and _unknown(arm):
        return (
            f"No episode of {line(arm.name)} is judged by this version of the check. Run `poc judge` on it."
        )
    return f"No episode of {line(arm.name)} has a value for {line(arm.metric.name)}."

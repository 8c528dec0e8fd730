"""Pairs the arms of two results folders: did this change make the agent worse?"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

from poc.errors import BadInput, Unknown
from poc.runner.load import load_report, unequal_setups
from poc.store.design import Design, Gate
from poc.store.manifest import require_one_run
from poc.store.result import Score

if TYPE_CHECKING:
    from poc.report import Report
    from poc.report.findings import ArmSummary, Findings


def compare_runs(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    *,
    arms: Sequence[str] | None = None,
    metric: str | None = None,
) -> Report:
    """The report that compares each arm in the folder `new` with itself in `old`, scenario by scenario.

    They are named `old/ARM` and `new/ARM`. Arms are matched by label, and if that leaves one in each folder,
    those two are matched as well. `arms` picks labels, and `"v1=v2"` matches the old v1 with the new v2.
    The new run's gates still apply, and those that compare also hold each arm to its old results.
    """
    from poc.report import Report
    from poc.report.report import findings_of, keep_gates
    from poc.report.text import count

    if Path(old).resolve() == Path(new).resolve():
        raise BadInput(f"Nothing to compare: {old} and {new} are the same folder.")
    for directory in (old, new):
        require_one_run(Path(directory))
    before, after = findings_of(load_report(old)), findings_of(load_report(new))
    matches, notes = ([_named(arm, before, after) for arm in arms], []) if arms else _matched(before, after)
    sides: dict[str, list[Score]] = {}
    references: dict[str, str] = {}
    for first, second in dict.fromkeys(matches):
        a, b = f"old/{first}", f"new/{second}"
        if references.setdefault(b, a) != a:
            raise BadInput(f"{second} is matched with two old arms. Match it with one.")
        was, now = before.arms[first], after.arms[second]
        require_one_game(was, now, f"{first} in {old}", f"{second} in {new}")
        edited = edited_scenarios(was, now)
        sides[a] = [_as_arm(s, a) for s in was.episodes.values() if s.scenario_id not in edited]
        if edited and not sides[a]:
            raise BadInput(
                f"Nothing to compare: every scenario of {first} in {old} has been edited since, such as "
                f"{min(edited)}. Play the old run again on today's scenarios."
            )
        sides[b] = [_as_arm(s, b) for s in now.episodes.values()]
        if edited:
            notes.append(
                f"Edited, and so not paired: {count(len(edited), 'scenario')}, such as {min(edited)}."
            )
        if was.config and now.config:
            notes += unequal_setups({a: was.config, b: now.config})
    compared = [second for _, second in matches]
    if before.design.gates and not after.design.gates:
        notes.append(f"{old} has gates and {new} has none. Only the new run's gates are checked.")
    report = Report(
        [score for side in sides.values() for score in side],
        arms=list(sides),
        metric=metric or after.metric.spelled,
        title=f"{new} against {old}",
        directory=new,
        planned=after.planned,
        notes=[*notes, *after.notes, *before.notes],
        anytime=before.metric.anytime or after.metric.anytime,
        design=Design(gates=_against_old(_gates_of(after, compared))),
        references=references,
    )
    own = attrs.evolve(after, design=Design(gates=_gates_of(after, compared))) if arms else after
    keep_gates(report, [attrs.evolve(result, arm=f"new/{result.arm}") for result in own.gates])
    return report


def _gates_of(run: Findings, arms: Sequence[str]) -> list[Gate]:
    """The run's gates, narrowed to these arms."""
    return [
        gate.model_copy(update={"arms": kept})
        for gate in run.design.gates
        if (kept := [arm for arm in gate.arms or run.references or run.arms if arm in arms])
    ]


def _against_old(gates: Sequence[Gate]) -> list[Gate]:
    """The gates that compare, for the arms as a report on two runs names them. Limits need no old run."""
    return [
        gate.model_copy(
            update={"arms": [f"new/{arm}" for arm in gate.arms], "at_least": None, "at_most": None}
        )
        for gate in gates
        if gate.compares
    ]


def _as_arm(score: Score, arm: str) -> Score:
    """Its judgements are dropped, so that the report reads both runs' under the new run's checks.

    Otherwise a reworded rubric would show as a change in the agent.
    """
    judged = {one.check.name for one in score.judged}
    measures = {name: value for name, value in score.measures.items() if name not in judged}
    return dataclasses.replace(score, arm=arm, judged=(), measures=measures)


def _matched(before: Findings, after: Findings) -> tuple[list[tuple[str, str]], list[str]]:
    """The old and new label of each match, and notes on the arms that have none by name."""
    matches = [(arm, arm) for arm in after.arms if arm in before.arms]
    gone, added = (
        [arm for arm in x.arms if arm not in y.arms] for x, y in ((before, after), (after, before))
    )
    if len(gone) == len(added) == 1:
        note = f"{added[0]} is compared with {gone[0]}, since each is in only one of the runs."
        return [*matches, (gone[0], added[0])], [note]
    if not matches:
        raise BadInput(
            f"Nothing to compare: {before.directory} has {', '.join(gone)} and {after.directory} has "
            f"{', '.join(added)}. After the folders, say which to match, as in '{gone[0]}={added[0]}'."
        )
    alone = ", ".join(gone + added)
    return matches, [f"In only one of the runs, and so not compared: {alone}."] if alone else []


def _named(given: str, before: Findings, after: Findings) -> tuple[str, str]:
    # A label may itself hold `=`, so every split is tried.
    splits = [(given[:at], given[at + 1 :]) for at, letter in enumerate(given) if letter == "="]
    for first, second in [(given, given), *splits]:
        if first in before.arms and second in after.arms:
            return first, second
    first, second = next((split for split in splits if "[" not in split[0]), (given, given))
    name, run = (second, after) if first in before.arms else (first, before)
    raise Unknown.among(f"arm in {run.directory}", name, run.arms)


def game_of(arm: ArmSummary) -> tuple[str, str]:
    """The simulator and the seat. Each is empty if the results do not say."""
    first = next(iter(arm.episodes.values()), None)
    return (first.simulator, first.seat) if first else ("", "")


def require_one_game(was: ArmSummary, now: ArmSummary, old: str, new: str) -> None:
    for what, first, second in zip(("simulator", "seat"), game_of(was), game_of(now), strict=True):
        if first and second and first != second:
            raise BadInput(f"Nothing to compare: the {what} is {first} for {old}, and {second} for {new}.")


def edited_scenarios(was: ArmSummary, now: ArmSummary) -> set[str]:
    """The ids that name one scenario in the old run and another in the new."""
    old = {s.scenario_id: s.scenario_digest for s in was.finished if s.scenario_digest}
    return {
        s.scenario_id
        for s in now.finished
        if s.scenario_digest and old.get(s.scenario_id) not in (None, s.scenario_digest)
    }

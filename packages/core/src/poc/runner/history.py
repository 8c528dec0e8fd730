"""Follows arms over many results folders."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import attrs

from poc.errors import BadInput, Unknown
from poc.report.findings import ArmSummary, Findings
from poc.report.history import Point, Series
from poc.report.report import findings_of
from poc.report.text import count
from poc.runner.load import load_report, stored_arms
from poc.runner.two_runs import edited_scenarios, game_of
from poc.stats.comparison import compare
from poc.stats.metric import Metric
from poc.store.config_diff import differences
from poc.store.manifest import Manifest, require_one_run

DEPTH = 3
"""How far below a folder to look for runs, as in runs/2026/week-12."""


def find_runs(folder: Path, depth: int = DEPTH) -> Iterator[Path]:
    """The folder if it holds results, and the results folders inside it."""
    arms = {arm.path for arm in stored_arms(folder).values()}
    if arms:
        yield folder
    for inner in sorted(folder.glob("[!.]*/")) if depth else ():
        # A tournament's matches differ in their opponents, and are no history of anything.
        if inner not in arms and not Manifest.read(inner).matches:
            yield from find_runs(inner, depth - 1)


def read_history(
    folders: Sequence[Path], arms: Sequence[str] = (), metric: str | None = None
) -> tuple[list[Series], list[str]]:
    """Each arm's runs, oldest first, and notes on the runs left out. An arm gets a series for each game."""
    for folder in folders:
        require_one_run(folder)
    runs = {run.resolve(): run for folder in folders for run in find_runs(folder)}
    labels = {run: list(stored_arms(run)) for run in runs.values()}
    if not (known := {label for found in labels.values() for label in found}):
        where = ", ".join(map(str, folders))
        raise BadInput(
            f"No results were found in {where}. Name results folders, or a folder that holds them."
        )
    for arm in set(arms) - known:
        raise Unknown.among("arm or folder", arm, known)
    found, notes = [], []
    for run, stored in labels.items():
        for label in (label for label in stored if label in arms or not arms):
            try:
                findings = findings_of(load_report(run, arms=[label]))
                found.append((_finished_at(findings.arms[label]), str(run), findings))
            except BadInput as error:
                notes.append(f"{label} in {run} is left out. {error}")
    groups: list[list[tuple[datetime, str, Findings]]] = []
    for entry in sorted(found, key=lambda entry: entry[:2]):
        group = next((group for group in groups if _same_game(group[-1][2], entry[2])), None)
        if group is None:
            groups.append(group := [])
        group.append(entry)
    series = [one for group in groups if (one := _series(group, metric, notes)).points]
    if not series:
        raise BadInput(notes[0])
    return series, notes


def _only_arm(findings: Findings) -> ArmSummary:
    return next(iter(findings.arms.values()))


def _same_game(first: Findings, second: Findings) -> bool:
    """Whether one arm played both runs, in the same seat and on at least some of the same scenarios."""
    a, b = _only_arm(first), _only_arm(second)
    shared = {slot[0] for slot in a.episodes} & {slot[0] for slot in b.episodes}
    return (a.name, game_of(a)) == (b.name, game_of(b)) and bool(shared)


def _series(runs: Sequence[tuple[datetime, str, Findings]], metric: str | None, notes: list[str]) -> Series:
    """All runs are judged on one metric: by default, that of the latest."""
    latest, points = runs[-1][2], list[Point]()
    name, metric = _only_arm(latest).name, metric or latest.metric.spelled
    for when, run, findings in runs:
        try:
            arm = _only_arm(findings.on(metric))
        except BadInput as error:
            notes.append(f"{name} in {run} is left out. {error}")
            continue
        point = Point(run, when, arm, findings.unplayed)
        points.append(_against(points[-1].arm, point) if points else point)
    return Series(name, latest.title, points)


def _against(before: ArmSummary, point: Point) -> Point:
    """The point with its paired difference from the run before, and what else changed."""
    now = point.arm
    changed = differences({**before.config, "scenario": None}, {**now.config, "scenario": None})
    if edited := edited_scenarios(before, now):
        changed.append(f"{count(len(edited), 'scenario')} edited")
    judges = {arm.metric.check and arm.metric.check.fingerprint for arm in (before, now)}
    if len(judges) > 1:
        changed.insert(0, f"the check {now.metric.name} has changed")
    point = attrs.evolve(point, changed=changed)
    readers = {
        s.read_by and (s.read_by.name, s.read_by.version) for arm in (before, now) for s in arm.finished
    }
    if len(readers) > 1 or len(judges) > 1:
        return point
    anytime = before.metric.anytime or now.metric.anytime
    metric = Metric.of(now.metric.spelled, [*before.finished, *now.finished], anytime=anytime)
    old = {slot: score for slot, score in before.episodes.items() if slot[0] not in edited}
    return attrs.evolve(point, step=compare({"old": old, "new": now.episodes}, metric)[0])


def _finished_at(arm: ArmSummary) -> datetime:
    """When the last episode ended. File times break ties within a second, and stand in for missing times."""
    last = max(arm.episodes.values(), key=lambda score: str(score.ts or ""))
    written = datetime.fromtimestamp((last.path or Path()).stat().st_mtime, UTC)
    with suppress(ValueError):
        stamped = datetime.fromisoformat(str(last.ts)).astimezone(UTC)
        return written if 0 <= (written - stamped).total_seconds() < 1 else stamped
    return written

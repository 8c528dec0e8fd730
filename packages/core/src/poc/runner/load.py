"""Builds the report on a results folder."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poc.errors import BadInput, Unknown
from poc.store.config_diff import differences
from poc.store.design import Design
from poc.store.filenames import hashed_name
from poc.store.folder import ArmFolder, arm_folders
from poc.store.manifest import Manifest
from poc.store.result import Score, read_result

if TYPE_CHECKING:
    from poc.report import Report

_SHARED = ("simulator", "rules_version", "options", "files", "seat", "others", "seed")


def load_report(
    directory: str | os.PathLike[str], *, arms: Sequence[str] | None = None, metric: str | None = None
) -> Report:
    """The report on a results folder. `arms` picks and orders them; the first is the reference."""
    from poc.report import Report

    directory = Path(directory)
    manifest = Manifest.read(directory)
    if manifest.matches:
        return _load_tournament(directory, manifest, arms or (), metric)
    found = stored_arms(directory)
    if not found:
        raise BadInput(f"{directory} holds no results. Expected files at ARM/SCENARIO.json inside it.")
    for label in set(arms or ()) - found.keys():
        raise Unknown.among("arm", label, found)
    labels = list(dict.fromkeys(arms or [arm for arm in (*manifest.arms, *found) if arm in found]))
    scores: list[Score] = []
    setups: dict[str, Mapping[str, Any]] = {}
    notes = []
    for label in labels:
        for score, config in found[label].read():
            scores.append(score)
            if isinstance(config, dict) and score.outcome != "error":
                setups[label] = config
        notes += _damage(label, found[label])
    has_wins = all(score.outcome != "finished" for score in scores)
    # Handed over one by one, so that a score with its judgements takes the place of the one without.
    scores = manifest.reported(scores)[::-1]
    return Report(
        (scores.pop() for _ in range(len(scores))),
        arms=labels,
        metric=metric or manifest.metric or ("wins" if has_wins else "return"),
        title=manifest.title or directory.resolve().name,
        directory=directory,
        planned=manifest.planned,
        notes=manifest.notes + notes + unequal_setups(setups),
        anytime=manifest.counted is not None,
        # The gates were set for the experiment's own arms and reference.
        design=Design(grid=manifest.design.grid) if arms else manifest.design,
    )


def _load_tournament(directory: Path, manifest: Manifest, arms: Sequence[str], metric: str | None) -> Report:
    """An arm that is not picked is left out as an opponent too, unless no opponent would remain."""
    from poc.report.tournament import TournamentReport

    for label in set(arms) - set(manifest.arms):
        raise Unknown.among("arm", label, manifest.arms)
    labels = list(dict.fromkeys(arms or manifest.arms))
    if len(labels) < 2:
        raise BadInput(f"A tournament's report needs two or more of its arms: {', '.join(manifest.arms)}.")
    dropped = set(manifest.arms) - set(labels)
    matches = [m for m in manifest.matches if not (m.is_arm and m.opponent in dropped)] or manifest.matches
    scores, notes = [], []
    for match in matches:
        folders = arm_folders(directory / match.folder, labels)
        scores.append([score for folder in folders for score, _ in folder.read()])
        notes += [note for one in folders for note in _damage(f"{match.folder}/{one.label}", one)]
    picked = {
        "arms": labels,
        "matches": matches,
        "metric": metric or manifest.metric,
        "planned": (manifest.planned or 0) * len(matches) // len(manifest.matches),
        "design": Design(grid=manifest.design.grid) if arms else manifest.design,
    }
    return TournamentReport(scores, manifest.model_copy(update=picked), directory, notes)


def _damage(name: str, folder: ArmFolder) -> list[str]:
    damaged = folder.damaged
    return [f"{name}: {len(damaged):,} files, such as {damaged[0].name}, are not results."] if damaged else []


def stored_arms(directory: Path) -> dict[str, ArmFolder]:
    found = {}
    for folder in sorted(directory.glob("[!.]*/")):
        for path in folder.glob("[!.]*.json"):
            with suppress(BadInput):
                if "outcome" in (result := read_result(path)):
                    # The folder is named for its label, unless the label was unsafe and had to be hashed.
                    label = str(result.get("arm"))
                    label = label if folder.name == hashed_name(label) else folder.name
                    found[label] = ArmFolder(folder, label)
                    break
    return found


def unequal_setups(configs: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A note for each arm that played under other settings than the first."""
    setups = {label: {name: config.get(name) for name in _SHARED} for label, config in configs.items()}
    first = next(iter(setups), "")
    changes = {label: differences(setups[first], setup) for label, setup in setups.items()}
    return [
        f"{label} did not play the same game as {first} ({'; '.join(found[:3])}), so the arm is not the only "
        "thing that differs."
        for label, found in changes.items()
        if found
    ]

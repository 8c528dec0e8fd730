"""A results folder as a whole: which arms it holds, and the report on them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from poc.errors import BadInput, Unknown
from poc.results import NewerFormat, Score, read_result
from poc.runner.fingerprint import differences
from poc.runner.folder import ArmFolder, write_atomically
from poc.runner.names import Names, hashed_name

if TYPE_CHECKING:
    from poc.report import Report

_MANIFEST = ".run"
_FORMAT = 1
_DAMAGED = (
    f"The folder's {_MANIFEST} file cannot be read. If the run stopped once decided, this report overstates "
    "its evidence. Run the same command again to rewrite the file."
)
_SHARED = ("simulator", "rules_version", "options", "seat", "others", "seed")


class _Versioned(BaseModel):
    format_version: int = _FORMAT


class Manifest(_Versioned):
    """What a report needs beyond the results. A folder without one still reads."""

    title: str = ""
    metric: str = ""
    planned: int | None = None
    arms: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    counted: list[str] | None = None
    """In a run that may stop once decided: the units that its verdict rests on."""

    @classmethod
    def read(cls, directory: Path) -> Manifest:
        path = directory / _MANIFEST
        try:
            content = path.read_bytes()
            version = _Versioned.model_validate_json(content).format_version
            if version <= _FORMAT:
                return cls.model_validate_json(content)
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError):
            return cls(notes=[_DAMAGED])
        raise NewerFormat(f"{path} has format {version}. Upgrade Strategist to read it.")

    def reported(self, scores: list[Score]) -> list[Score]:
        """Episodes that happened to finish ahead of their turn are left out."""
        counted = set(self.counted or ())
        return scores if self.counted is None else [s for s in scores if s.scenario_id in counted]

    def save(self, directory: Path) -> None:
        """A comparison sets the order of the arms. A single arm joins those already there."""
        earlier = Manifest.read(directory).arms
        arms = [*self.arms, *earlier] if len(self.arms) > 1 else [*earlier, *self.arms]
        content = self.model_dump() | {"arms": list(dict.fromkeys(arms))}
        write_atomically(directory / _MANIFEST, json.dumps(content).encode())


def arm_folders(directory: Path, labels: Sequence[str]) -> list[ArmFolder]:
    existing = [path.name for path in directory.glob("*/")]
    names = Names(existing)
    chosen = [hashed_name(label) if hashed_name(label) in existing else names.of(label) for label in labels]
    return [ArmFolder(directory / name, label) for name, label in zip(chosen, labels, strict=True)]


def load_report(
    directory: str | os.PathLike[str], *, arms: Sequence[str] | None = None, metric: str | None = None
) -> Report:
    """The report on a results folder. `arms` picks and orders them; the first is the reference."""
    from poc.report import Report

    directory = Path(directory)
    manifest = Manifest.read(directory)
    found = _stored_arms(directory)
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
                setups[label] = {name: config.get(name) for name in _SHARED}
        if damaged := found[label].damaged:
            notes.append(f"{label}: {len(damaged):,} files, such as {damaged[0].name}, are not results.")
    has_wins = all(score.outcome != "finished" for score in scores)
    return Report(
        manifest.reported(scores),
        arms=labels,
        metric=metric or manifest.metric or ("wins" if has_wins else "return"),
        title=manifest.title or directory.resolve().name,
        directory=directory,
        planned=manifest.planned,
        notes=manifest.notes + notes + _unequal_setups(setups),
        anytime=manifest.counted is not None,
    )


def _stored_arms(directory: Path) -> dict[str, ArmFolder]:
    found = {}
    for folder in sorted(directory.glob("[!.]*/")):
        for path in folder.glob("[!.]*.json"):
            with suppress(BadInput):
                if "outcome" in (result := read_result(path)):
                    # A folder's name is its label, unless the label would not do as a name.
                    label = str(result.get("arm"))
                    label = label if folder.name == hashed_name(label) else folder.name
                    found[label] = ArmFolder(folder, label)
                    break
    return found


def _unequal_setups(setups: Mapping[str, Mapping[str, Any]]) -> list[str]:
    first = next(iter(setups), "")
    changes = {label: differences(setups[first], setup) for label, setup in setups.items()}
    return [
        f"{label} did not play the same game as {first} ({'; '.join(found[:3])}), so the arm is not the only "
        "thing that differs."
        for label, found in changes.items()
        if found
    ]

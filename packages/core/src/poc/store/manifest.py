"""The `.run` file of a results folder: the title, the metric and the order of the arms."""

from __future__ import annotations

import json
from pathlib import Path

from pydantic import BaseModel, Field

from poc.errors import BadInput
from poc.store.design import Design
from poc.store.folder import write_atomically
from poc.store.result import NewerFormat, Score

MANIFEST = ".run"
_FORMAT = 1
_DAMAGED = (
    f"The folder's {MANIFEST} file cannot be read. If the run stopped once decided, this report overstates "
    "its evidence. Run the same command again to rewrite the file."
)


class _Versioned(BaseModel):
    format_version: int = _FORMAT


class Match(BaseModel):
    """One run of a tournament: every arm in one seat against one opponent."""

    seat: str
    opponent: str
    is_arm: bool
    """Whether the opponent is an arm in the other seats, and not a set of the simulator's options."""
    folder: str = Field(pattern=r"^[^./\\:][^/\\:]*$")
    """The name of its results folder, inside the tournament's."""


class Manifest(_Versioned):
    """The facts about a run that its results do not hold. A folder without a manifest can still be read."""

    title: str = ""
    metric: str = ""
    planned: int | None = None
    arms: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    counted: list[str] | None = None
    """For an `until_decided` run, the ids of the units that count towards the verdict."""
    design: Design = Field(default_factory=Design)
    matches: list[Match] = Field(default_factory=list)
    """For a tournament, its runs."""

    @classmethod
    def read(cls, directory: Path) -> Manifest:
        path = directory / MANIFEST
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
        """The scores that count. An `until_decided` run leaves out those past its stopping point."""
        counted = set(self.counted or ())
        return scores if self.counted is None else [s for s in scores if s.scenario_id in counted]

    def save(self, directory: Path) -> None:
        """Write the file. Several arms set the stored order; a single arm is added after those stored."""
        earlier = [] if self.matches else Manifest.read(directory).arms
        arms = [*self.arms, *earlier] if len(self.arms) > 1 else [*earlier, *self.arms]
        content = self.model_dump() | {"arms": list(dict.fromkeys(arms))}
        write_atomically(directory / MANIFEST, json.dumps(content).encode())


def require_one_run(directory: Path) -> None:
    """Raise `BadInput` if the folder holds a tournament."""
    if matches := Manifest.read(directory).matches:
        raise BadInput(
            f"{directory} holds a tournament, and this needs the folder of one run. "
            f"Each of its matches has one, such as {directory / matches[0].folder}."
        )

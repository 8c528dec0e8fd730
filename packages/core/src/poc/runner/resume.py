"""Decides which stored results a run can reuse, and refuses to mix results of different settings."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from poc.agents.arms import Arm
from poc.agents.outside.conversation import OutsideAgent
from poc.agents.outside.function import FunctionAgent
from poc.errors import BadInput
from poc.runner.fingerprint import Fingerprint, files_of_world
from poc.runner.plan import Plan, Unit
from poc.store.config_diff import differences
from poc.store.folder import ArmFolder
from poc.store.result import Score

_NAMED = 3


class DifferentSetup(BadInput):
    """The folder holds results that this run would not have produced."""


class ArmRun:
    """One arm's stored results and settings in a run. Building it reads the folder and writes nothing."""

    def __init__(self, plan: Plan, arm: Arm, folder: ArmFolder, model: str | None) -> None:
        self.arm = arm
        self.folder = folder
        self.stored: dict[tuple[str, int], Score] = {}
        self.outdated: list[Path] = []
        self._fingerprint = Fingerprint(arm)
        uses_models = any(player.engine is not None for player in (arm, *plan.others.values()))
        self._world = {
            "model": model if uses_models else None,
            "simulator": plan.simulator.id,
            "rules_version": plan.simulator.rules_version,
            "options": plan.simulator.options.model_dump(mode="json"),
            "seat": plan.seat,
            "others": {seat: Fingerprint(other).current() for seat, other in plan.others.items()},
            "seed": plan.config.seed,
        }
        if plan.read_by:
            self._world["reader_version"] = plan.read_by.version
        if files := files_of_world(plan.simulator):
            self._world["files"] = files
        self._changes: dict[str, None] = {}
        units = {unit.id: unit for unit in plan.units}
        self._read(units)
        self.reused = [
            score
            for (id, repeat), score in self.stored.items()
            if id in units and repeat < plan.config.repeats and score.outcome != "error"
        ]
        """The stored results that are part of this run, and need not be played again."""

    def setup(self) -> dict[str, Any]:
        return {"engine": self._fingerprint.current(), **self._world}

    def refusal(self) -> str:
        changes = list(self._changes)
        more = [f"and {len(changes) - _NAMED} more"] if len(changes) > _NAMED else []
        listed = "; ".join(changes[:_NAMED] + more)
        return f"{self.folder.path} holds {len(self.outdated):,} results of a different setup: {listed}."

    def notes(self) -> list[str]:
        notes = []
        if legacy := sum(score.legacy for score in self.stored.values()):
            notes.append(
                f"{self.arm.label}: {legacy:,} results have no format_version, and hold no settings. They "
                "are used unchecked, although they were played against a customer with other rules."
            )
        engine = self.arm.engine
        if self.reused and isinstance(engine, OutsideAgent) and not isinstance(engine, FunctionAgent):
            notes.append(
                f"{self.arm.label} was not asked again for {len(self.reused):,} of its episodes, which the "
                "folder held. If the agent has changed behind its address, they are out of date: use a new "
                "--out."
            )
        if damaged := self.folder.damaged:
            notes.append(
                f"{self.arm.label}: {len(damaged):,} files, such as {damaged[0].name}, were not readable "
                "results. One that is played again is kept as *.damaged."
            )
        return notes

    def _read(self, units: Mapping[str, Unit]) -> None:
        wanted = self.setup()
        for score, config in self.folder.read():
            changes = []
            # An error is played again anyway, and fixing its cause usually changes the settings.
            if isinstance(config, dict) and score.outcome != "error":
                content, unit = config.get("scenario"), units.get(score.scenario_id)
                changes = differences({k: v for k, v in config.items() if k != "scenario"}, wanted)
                if unit and content != unit.digest:
                    changes.append(f"the scenario {unit.id!r} has changed")
            if changes and score.path:
                self.outdated.append(score.path)
                self._changes |= dict.fromkeys(changes)
            else:
                self.stored[score.scenario_id, score.repeat] = score

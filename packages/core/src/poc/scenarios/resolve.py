"""Resolves a target (a pack, a simulator, a source, a file or a list) to a simulator and scenarios."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from poc.errors import BadInput, Unknown
from poc.files.python_files import names_python_file
from poc.game.simulator import SIMULATORS, AnySimulator
from poc.plugins import manager
from poc.scenarios import packs as packs
from poc.scenarios.files import read_scenarios, scenario_id
from poc.scenarios.packs import build_simulator as build_simulator
from poc.scenarios.simulator_files import find_simulator
from poc.scenarios.sources import SOURCES

TargetLike = str | Path | Sequence[Mapping[str, Any]]


@attrs.frozen
class Target:
    """A simulator with the scenarios to play on it."""

    name: str
    simulator: AnySimulator
    given: Sequence[Mapping[str, Any]] | None = None
    """The scenarios, or None to use the simulator's own."""
    pack: Mapping[str, Any] = attrs.field(factory=dict)

    def scenarios(self) -> Sequence[Mapping[str, Any]]:
        """The scenarios to play. Raises `BadInput` if there are none."""
        scenarios = self.simulator.scenarios() if self.given is None else self.given
        if not scenarios:
            wanted = self.pack.get("scenario_source", {}).get("filter")
            raise BadInput(f"{self.name} holds no scenarios{f' that match {wanted}' if wanted else ''}.")
        return scenarios

    def scenario(self, name: str | None) -> Mapping[str, Any]:
        """The scenario with this id, or the first if `name` is None."""
        scenarios = self.scenarios()
        if name is None:
            return scenarios[0]
        by_id = {scenario_id(scenario, index): scenario for index, scenario in enumerate(scenarios)}
        if name not in by_id:
            raise Unknown.among("scenario", name, by_id)
        return by_id[name]


def resolve_target(
    target: TargetLike, simulator: str | None = None, options: Mapping[str, Any] | None = None
) -> Target:
    """Resolve a target. `simulator` names the simulator for a file, a list or a source."""
    options = options or {}
    pack: dict[str, Any] = {}
    scenarios: Sequence[Mapping[str, Any]] | None = None
    if not isinstance(target, str | Path):
        name, scenarios = "scenarios", list(target)
    elif isinstance(target, str) and (named := packs.find_pack(target)):
        name, pack = target, named
    elif isinstance(target, str) and SIMULATORS.has(target):
        return Target(target, build_simulator(_agreed(target, simulator), options))
    elif names_python_file(str(target)):
        rules = build_simulator(_agreed(str(target), simulator), options)
        return Target(rules.id, rules)
    elif isinstance(target, str) and SOURCES.has(target):
        name, scenarios = target, SOURCES.get(target).factory().load_scenarios()
    elif (path := _as_path(target)).is_dir() or path.name == packs.MANIFEST:
        pack = packs.read_pack(path if path.is_dir() else path.parent)
        name = pack["id"]
    else:
        name, scenarios = str(target), read_scenarios(path)
    if not pack:
        return Target(name, build_simulator(simulator or _default_simulator(), options), scenarios)
    rules = build_simulator(_agreed(pack["simulator"], simulator), options, pack)
    return Target(name, rules, packs.scenarios_of(pack, rules), pack)


def _agreed(named: str, asked: str | None) -> str:
    """The simulator that the target names. Raises `BadInput` if the user asked for another."""
    if asked and names_python_file(asked) and find_simulator(asked).id == named:
        return asked
    if asked not in (None, named):
        raise BadInput(f"This is played on the {named!r} simulator, not on {asked!r}.")
    return named


def _default_simulator() -> str:
    installed = list(SIMULATORS.registrations())
    return installed[0] if len(installed) == 1 else packs.DEFAULT_SIMULATOR


def _as_path(target: str | Path) -> Path:
    """The target as a path. A bare word that is no file raises `Unknown`, with the names it may mean."""
    path = Path(target).expanduser()
    if isinstance(target, Path) or path.suffix or len(path.parts) > 1 or (target and path.exists()):
        return path
    raise manager.unknown("pack, simulator or file", target, {*packs.pack_ids(), *SIMULATORS.registrations()})

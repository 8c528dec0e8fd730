"""Resolves the target of `poc check` to checklists. One name, such as a plugin's, may give several."""

from __future__ import annotations

import inspect
import pkgutil
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from poc.agents.arms import parse_arm, resolve_arm
from poc.agents.outside.conversation import OutsideAgent
from poc.agents.registry import ENGINES, EngineSpec
from poc.conformance import engines, packs, providers, simulators, sources
from poc.conformance.checks import Checklist, CheckOptions, Failed
from poc.conformance.cross_process import Origin, names_of
from poc.conformance.samples import SimulatorCase
from poc.errors import BadInput, describe
from poc.files.python_files import load_named, names_python_file
from poc.game.simulator import SIMULATORS, Simulator
from poc.inventory import inventory
from poc.plugins import manager
from poc.providers.models import PROVIDER_CATALOG
from poc.providers.protocol import ProviderSpec
from poc.scenarios.domains import DomainPack
from poc.scenarios.packs import MANIFEST, pack_ids
from poc.scenarios.resolve import resolve_target
from poc.scenarios.simulator_files import find_simulator
from poc.scenarios.sources import SOURCES, SourceSpec

_CATALOGS = (SIMULATORS, ENGINES, SOURCES, PROVIDER_CATALOG)
_IMPORT_PATH = re.compile(r"[\w.]{2,}:\w+")


def checklists_for(target: object, settings: CheckOptions) -> list[Checklist]:
    """A checklist for each thing that the target names. Raises `BadInput` if it names nothing."""
    if settings.simulator:
        find_simulator(settings.simulator)
    if isinstance(target, Path):
        return [_pack_on_disk(target, settings)]
    if target == "":
        raise BadInput("Name the engine, simulator, provider, source, plugin or pack to check.")
    if not isinstance(target, str):
        return _of_object(target, target, names_of(target), settings)
    if names_python_file(target.partition("[")[0]):
        return _of_object(load_named(parse_arm(target)[0]), target, (target,), settings)
    if found := _of_id(target, settings) or _of_plugin(target, settings):
        return found
    provider = target.partition("/")[0]
    if not Path(target).exists() and PROVIDER_CATALOG.has(provider):
        return _of_id(provider, attrs.evolve(settings, model=target))
    if _IMPORT_PATH.fullmatch(target):
        item = _imported(target)
        return _of_object(item, item, (target,), settings)
    return [_pack_on_disk(target, settings)]


def _of_id(text: str, settings: CheckOptions) -> list[Checklist]:
    name = text.partition("[")[0].strip()
    if name != text and ENGINES.has(name):
        return _of_object(ENGINES.get(name), text, (text,), settings)
    found: list[Checklist] = []
    for catalog in _CATALOGS:
        if catalog.has(text):
            item = catalog.get(text)
            found += _of_object(item, item, (*names_of(item), text), settings)
    if text in pack_ids():
        found.append(_pack(text, settings))
    return found


def _of_plugin(name: str, settings: CheckOptions) -> list[Checklist]:
    """A check that the plugin loads, then the checks of all it provides. Empty if no such plugin."""
    installed = inventory()
    plugin = next((entry for entry in installed["plugins"] if entry["name"] == name), None)
    if not plugin:
        return []
    problems = [problem["message"] for problem in installed["problems"] if problem["plugin"] == name]
    ids = [id for kind in ("simulators", "engines", "sources", "providers", "packs") for id in plugin[kind]]
    offered = [checklist for id in dict.fromkeys(ids) for checklist in _of_id(id, settings)]
    return [Checklist("plugin", name, problems, [loads]), *offered]


def loads(problems: list[str]) -> None:
    """Its entry point loads, and its hooks run without error."""
    if problems:
        raise Failed("\n".join(problems))


def _of_object(item: Any, given: object, names: tuple[str, ...], settings: CheckOptions) -> list[Checklist]:
    """The checklists for a class, spec or instance. `given` is the item as an arm, with any parameters."""
    label = getattr(item, "id", None) or getattr(item, "__name__", type(item).__name__)
    if isinstance(item, Simulator):
        options = {**item.options.model_dump(mode="json"), **settings.options}
        return checklists_for(type(item), attrs.evolve(settings, options=options))
    if inspect.isclass(item) and issubclass(item, Simulator):
        _refuse_bad_options(item, settings)
        case = SimulatorCase(item, settings, Origin("simulator", names, settings))
        return [Checklist("simulator", label, case, simulators.GATES, simulators.CHECKS)]
    if issubclass(item if inspect.isclass(item) else type(item), DomainPack):
        raise BadInput(f"{label} is a domain pack. Check it in play: poc check sales --option domain=...")
    if isinstance(item, ProviderSpec):
        model = settings.model and f"{item.id}/{settings.model.removeprefix(f'{item.id}/')}"
        provider = providers.ProviderCase(item, model)
        return [Checklist("provider", label, provider, providers.GATES, providers.CHECKS)]
    if isinstance(item, SourceSpec) or hasattr(item, "load_scenarios"):
        source = sources.SourceCase(_source_factory(item), settings, Origin("source", names, settings))
        return [Checklist("source", label, source, sources.GATES, sources.CHECKS)]
    if isinstance(item, EngineSpec) or hasattr(item, "produce") or callable(item):
        return _engine(item if isinstance(item, EngineSpec) else None, given, label, names, settings)
    raise BadInput(f"{item!r:.80} is not an engine, a simulator, a source or a ProviderSpec.")


def _engine(
    spec: EngineSpec | None, arm: object, label: str, names: tuple[str, ...], settings: CheckOptions
) -> list[Checklist]:
    """A checklist for each simulator that the engine declares, or for the default simulator."""
    if settings.simulator:
        suited = [settings.simulator]
    elif spec and spec.simulators:
        suited = [id for id in spec.simulators if SIMULATORS.has(id)] or [spec.simulators[0]]
    else:
        suited = [resolve_target([]).simulator.id]
    found = []
    for id in suited:
        rules, own = find_simulator(id), attrs.evolve(settings, simulator=id)
        _refuse_bad_options(rules, own)
        case = engines.EngineCase(rules, own, Origin("engine", names, own), arm, engines.EPISODES, spec)
        _refuse_bad_parameters(case)
        name = f"{label} on {id}" if len(suited) > 1 else label
        if _is_outside(case):
            found.append(Checklist("engine", name, case, engines.OUTSIDE_GATES))
        else:
            found.append(Checklist("engine", name, case, engines.GATES, engines.CHECKS))
    return found


def _is_outside(case: engines.EngineCase) -> bool:
    # An engine that cannot be built fails the first check, which says why.
    with suppress(Exception):
        return isinstance(case.seated.engine, OutsideAgent)
    return False


def _refuse_bad_options(rules: type[Simulator[Any, Any, Any]], settings: CheckOptions) -> None:
    """Raise `BadInput` for a mistyped option now, so that no check blames the plugin for it."""
    if settings.options and not inspect.isabstract(rules):
        rules(**settings.options)


def _refuse_bad_parameters(case: engines.EngineCase) -> None:
    if not (isinstance(case.arm, str) and parse_arm(case.arm)[1]):
        return
    try:
        resolve_arm(case.arm, case.simulator, case.simulator.seats[0])
    except BadInput as error:
        # An error with a cause is a crash in the engine, which the first check will report.
        if not error.__cause__:
            raise


def _source_factory(item: Any) -> Callable[[], Any]:
    if isinstance(item, SourceSpec):
        return item.factory
    return item if inspect.isclass(item) else lambda: item


def _pack(given: str | Path, settings: CheckOptions) -> Checklist:
    return Checklist("pack", str(given), packs.PackCase(given, settings), packs.GATES, packs.CHECKS)


def _pack_on_disk(given: str | Path, settings: CheckOptions) -> Checklist:
    path = Path(given).expanduser()
    if (path / "pyproject.toml").is_file() and not (path / MANIFEST).exists():
        raise BadInput(f"{path} is a Python package. Install it, then name the plugin or what it offers.")
    if given and path.exists():
        return _pack(path, settings)
    if path.suffix or len(path.parts) > 1:
        raise BadInput(f"There is no file or folder {path}.")
    known = {id for catalog in _CATALOGS for id in catalog.registrations()} | set(pack_ids())
    raise manager.unknown("engine, simulator, source, provider or pack", given, known)


def _imported(reference: str) -> object:
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise BadInput(f"Cannot import {reference}: {describe(error)}") from error

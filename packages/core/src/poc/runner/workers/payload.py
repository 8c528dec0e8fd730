"""Serializes everything that a worker needs to play a run, so that workers need no shared disk."""

from __future__ import annotations

import pickle
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import cloudpickle

import poc
from poc.agents.arms import Arm
from poc.errors import BadInput, describe
from poc.files.python_files import load_module, loaded_modules, neighbours
from poc.game.reading_simulator import reader_of
from poc.providers import ModelSession
from poc.runner.fingerprint import source_on_disk
from poc.runner.plan import Plan

MAX_FILE_BYTES = 256 * 2**20


@attrs.frozen
class Payload:
    plan: Plan
    """Sent without its units, which come with the jobs."""
    arms: Sequence[Arm]
    setups: Sequence[Mapping[str, Any]]
    session: Mapping[str, Any]
    """`ModelSession` arguments, except the caps. API keys come from the worker's own environment."""
    models: Sequence[str]

    @property
    def all_arms(self) -> list[Arm]:
        """The arms under test and their opponents."""
        return [*self.arms, *self.plan.others.values()]


@attrs.frozen
class _Envelope:
    files: Mapping[str, bytes]
    """File contents, keyed by their path on the machine that started the run."""
    modules: Mapping[str, str]
    """The path of each `file.py:Name` module, by name. They are loaded before the payload is read."""
    versions: Mapping[str, object]
    payload: bytes


def pack(payload: Payload, *, with_files: bool) -> bytes:
    everyone = payload.all_arms
    others = {seat: _unbuilt(arm) for seat, arm in payload.plan.others.items()}
    # The plan holds both in resolved form, and as given they may not pickle.
    config = payload.plan.config.model_copy(update={"others": None, "checks": None, "options": {}})
    plan = attrs.evolve(payload.plan, units=(), others=others, config=config)
    light = attrs.evolve(payload, plan=plan, arms=[_unbuilt(arm) for arm in payload.arms])
    try:
        pickled = cloudpickle.dumps(light)
    except Exception as error:
        raise BadInput(
            f"The arms or the simulator cannot be sent to another process ({describe(error)}). "
            "Give an engine's class or id, so that each worker builds its own."
        ) from error
    # A pickle names the modules that it needs, such as a simulator's or a domain pack's.
    of_arms = {arm.module for arm in everyone}
    loaded = {name: m for name, m in loaded_modules().items() if name in of_arms or name.encode() in pickled}
    paths = [path for module in loaded.values() for path in neighbours(module)] + _named_files(everyone)
    files = {str(path): _content(path) for path in paths if with_files}
    modules = {name: str(module.__file__) for name, module in loaded.items()}
    return pickle.dumps(_Envelope(files, modules, _versions(payload), pickled))


def unpack(packed: bytes) -> Payload:
    """Load a payload in a worker. Raises `BadInput` if code is missing here or is another version."""
    envelope = pickle.loads(packed)
    places = _copy_files(envelope.files)
    try:
        for name, path in envelope.modules.items():
            load_module(name, Path(places.get(path, path)))
        payload: Payload = pickle.loads(envelope.payload)
    except (ImportError, AttributeError) as error:
        raise BadInput(
            f"A worker lacks some of this run's code ({describe(error)}). "
            "Install it there. Only what is named as file.py:Name is sent along."
        ) from error
    # An engine that names no model takes the run's.
    with ModelSession(**payload.session).active():
        others = {seat: _built(arm, places) for seat, arm in payload.plan.others.items()}
        arms = [_built(arm, places) for arm in payload.arms]
    payload = attrs.evolve(payload, plan=attrs.evolve(payload.plan, others=others), arms=arms)
    for what, version in _versions(payload).items():
        if version != envelope.versions[what]:
            raise BadInput(f"A worker has another version of {what}. Install the same one everywhere.")
    return payload


def _versions(payload: Payload) -> dict[str, object]:
    rules = payload.plan.simulator
    engines = [arm for arm in payload.all_arms if arm.engine is not None and not arm.module]
    sources = {f"the engine {arm.label}": source_on_disk(arm.engine) for arm in engines}
    if reader := reader_of(rules):
        sources[f"the reader {reader.name}"] = reader.version
    return {"Strategist": poc.__version__, f"the {rules.id} rules": rules.rules_version, **sources}


def _unbuilt(arm: Arm) -> Arm:
    """The arm without its built engine, which may hold a connection or a lock that cannot be pickled."""
    return attrs.evolve(arm, engine=None) if arm.build else arm


def _built(arm: Arm, places: Mapping[str, str]) -> Arm:
    if not isinstance(arm.build, partial):
        return arm
    moved = {name: places[v] for name, v in arm.build.keywords.items() if isinstance(v, str) and v in places}
    build = partial(arm.build, **moved)
    return attrs.evolve(arm, engine=build(), build=build)


def _named_files(arms: Iterable[Arm]) -> list[Path | str]:
    """The files that the arms' parameters name, such as `prompt=FILE`."""
    found: list[Path | str] = []
    for value in (value for arm in arms for value in arm.params.values()):
        with suppress(OSError, ValueError, RuntimeError):
            if isinstance(value, str) and Path(value).expanduser().is_file():
                found.append(value)
    return found


def _content(name: Path | str) -> bytes:
    path = Path(name).expanduser()
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path} is over the {MAX_FILE_BYTES // 2**20} MiB that can be sent to a worker.")
    return path.read_bytes()


_copies: list[tempfile.TemporaryDirectory[str]] = []
"""Temporary folders with copies of the files sent. They are removed when the worker exits."""


def _copy_files(files: Mapping[str, bytes]) -> dict[str, str]:
    """Copy the files to temporary folders, keeping neighbours together. Returns `{old path: new path}`."""
    folders: dict[Path, Path] = {}
    places = {}
    for name, content in files.items():
        path = Path(name)
        if path.parent not in folders:
            _copies.append(tempfile.TemporaryDirectory(prefix="poc-"))
            folders[path.parent] = Path(_copies[-1].name)
        copy = folders[path.parent] / path.name
        copy.write_bytes(content)
        places[name] = str(copy)
        # A long-lived worker may still hold a module of this name from an earlier run.
        earlier = getattr(sys.modules.get(path.stem), "__file__", None)
        if earlier and any(Path(earlier).parent == Path(folder.name) for folder in _copies):
            del sys.modules[path.stem]
            sys.path[:] = [entry for entry in sys.path if Path(entry) != Path(earlier).parent]
    return places

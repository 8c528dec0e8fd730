"""Fingerprints an arm's code and parameters, so that a resumed run can tell whether the arm changed."""

from __future__ import annotations

import inspect
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from poc.agents.arms import Arm, FunctionEngine
from poc.agents.outside.function import FunctionAgent
from poc.files.json_values import digest, strict_json
from poc.files.keys import is_unstored, without_keys
from poc.files.python_files import file_of, is_from_file, module_of, names_python_file, neighbours
from poc.game.simulator import AnySimulator
from poc.store.config_diff import VARIES

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
_LONGEST_VALUE = 200
_SOURCE_SUFFIXES = (".py", ".toml", ".json", ".txt", ".md", ".yaml", ".yml", ".j2", ".jinja")


class Fingerprint:
    def __init__(self, arm: Arm) -> None:
        self._instance = arm.engine if arm.build is None else None
        self._params = _stored_form(arm.params) | _stored_form(getattr(arm.engine, "fingerprint", None) or {})
        self._arguments = _arguments(self._instance)
        code = arm.policy.play if arm.policy else arm.engine
        self._identity = {"id": arm.id, "source": None if arm.built_in else _source(code)}

    def current(self) -> dict[str, Any]:
        """The fingerprint now. A constructor argument that has changed during play is marked `VARIES`."""
        steady = [name for name, value in self._arguments.items() if value != VARIES]
        now = _stored_form({name: getattr(self._instance, name, None) for name in steady})
        self._arguments |= {name: VARIES for name in steady if now[name] != self._arguments[name]}
        params = {name.lstrip("_"): value for name, value in self._arguments.items()} | self._params
        return {**self._identity, "params": params}


def _arguments(instance: object) -> dict[str, Any]:
    """The attributes that are named after the constructor's parameters."""
    if instance is None or isinstance(instance, FunctionEngine):
        return {}
    names: list[str] = []
    with suppress(TypeError, ValueError):
        names = list(inspect.signature(type(instance)).parameters)
    held = [spelling for name in names for spelling in (name, f"_{name}") if hasattr(instance, spelling)]
    return _stored_form({name: getattr(instance, name) for name in held})


def _stored_form(params: object) -> dict[str, Any]:
    """Parameters as stored: secrets left out, long values hashed, and file paths with a content hash."""
    shown = {}
    for name, given in params.items() if isinstance(params, Mapping) else [("fingerprint", params)]:
        if not is_unstored(name):
            value = strict_json(given)
            value = without_keys(value) if isinstance(value, str) and "://" in value else value
            text = _ADDRESS.sub("", json.dumps(value, sort_keys=True))
            shown[name] = json.loads(text) if len(text) <= _LONGEST_VALUE else f"hash {digest(text)}"
            with suppress(OSError, ValueError, RuntimeError):
                if isinstance(value, str) and Path(value).suffix in _SOURCE_SUFFIXES:
                    file = Path(value).expanduser()
                    if file.is_file():
                        shown[name] = f"{file.name} (content {_files([file])})"
    return shown


def source_on_disk(code: object) -> str | None:
    """A hash of the code's module, or of its package with data files. None for a script or a notebook."""
    owner = _owner(code)
    module = sys.modules.get(owner.__module__)
    file = getattr(module, "__file__", None)
    if not module or not file or module.__name__ == "__main__" or "<locals>" in owner.__qualname__:
        return None
    if module.__package__:
        files = [path for path in sorted(Path(file).parent.rglob("*")) if path.suffix in _SOURCE_SUFFIXES]
    else:
        files = neighbours(module)
    return digest([owner.__qualname__, _files(files)])


def files_of_world(simulator: AnySimulator) -> dict[str, str]:
    """A hash of each `file.py:Name` in the rules: the simulator's own, and any that an option names."""
    named = {name: value for name, value in simulator.options if names_python_file(value)}
    modules = {
        name: module_of(value)
        for name, value in named.items()
        if ".py:" in value and file_of(value).is_file()
    }
    if is_from_file(type(simulator)):
        modules["simulator"] = type(simulator).__module__
    return {name: _files(neighbours(sys.modules[module])) for name, module in modules.items()}


def _source(code: object) -> str:
    """A hash of the code's files or, in a script or a notebook, of the engine's own bytecode."""
    return source_on_disk(code) or digest([_owner(code).__qualname__, *_compiled(_owner(code), set())])


def _owner(code: object) -> Any:
    code = code.produce if isinstance(code, FunctionEngine) else code
    code = code.function if isinstance(code, FunctionAgent) else code
    code = code.func if isinstance(code, partial) else code
    return code if inspect.isroutine(code) else type(code)


def _files(paths: list[Path]) -> str:
    return digest([sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()])


def _compiled(item: Any, seen: set[int]) -> Iterator[str]:
    """The bytecode and constants of a class or function, and of what it uses from its own module."""
    if isinstance(item, str | int | float):
        yield repr(item)
        return
    if id(item) in seen:
        return
    seen.add(id(item))
    parts: list[Any] = []
    if isinstance(item, type):
        members = [pair for cls in item.__mro__[:-1] for pair in vars(cls).items()]
        parts = [v for k, v in members if not _is_bookkeeping(k, v)]
    elif isinstance(item, FunctionType):
        parts = [item.__code__, item.__defaults__, *_used_by(item)]
    elif isinstance(item, CodeType):
        parts = [item.co_code.hex(), item.co_names, item.co_consts]
    elif isinstance(item, tuple | frozenset):
        parts = list(item) if isinstance(item, tuple) else sorted(item, key=repr)
    elif isinstance(item, staticmethod | classmethod) or inspect.ismethod(item):
        parts = [item.__func__]
    for part in parts:
        yield from _compiled(part, seen)


def _is_bookkeeping(name: str, value: object) -> bool:
    """Whether to ignore a member: lower-case ints are usually counters, and dunders hold line numbers."""
    counter = isinstance(value, int) and not name.isupper()
    return counter or (name.startswith("__") and not isinstance(value, FunctionType))


def _used_by(function: FunctionType) -> Iterator[Any]:
    """The constants that the function refers to, and the definitions it uses from its own module."""
    named = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            named[name] = cell.cell_contents
    for name, value in named.items():
        if isinstance(value, FunctionType | type):
            if value.__module__ == function.__module__:
                yield value
        elif not _is_bookkeeping(name, value):
            yield value

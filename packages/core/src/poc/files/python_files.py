"""Loads what `file.py:Name` names, and finds the local modules that the file imports."""

from __future__ import annotations

import re
import sys
import threading
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from poc.errors import BadInput, Unknown, describe

_PREFIX = "poc_file_"
_loading = threading.RLock()
"""Keeps one thread from using a module that another is still running."""


def names_python_file(name: object) -> bool:
    """Whether this is written as `file.py:Name`, or as a Python file that lacks the name."""
    return isinstance(name, str) and (".py:" in name or name.endswith(".py"))


def file_of(reference: str) -> Path:
    """The file of `file.py:Name`, which may not exist."""
    file, colon, _ = reference.rpartition(".py:")
    if not colon:
        raise BadInput(f"Name the class or function in the file too, as in {reference}:Name.")
    return Path(f"{file}.py").expanduser()


def load_named(reference: str) -> object:
    """Load the file of `file.py:Name`, and return its attribute `Name`."""
    module, name = sys.modules[module_of(reference)], reference.rpartition(".py:")[2]
    if name not in vars(module):
        known = [other for other in vars(module) if not other.startswith("_")]
        raise Unknown.among(f"name in {Path(module.__file__ or '').name}", name, known)
    return vars(module)[name]


def module_of(reference: str) -> str:
    """Load the file if needed, and return its module name. The name changes when the file does."""
    path = file_of(reference).resolve()
    if not path.is_file():
        raise BadInput(f"There is no file {file_of(reference)}.")
    name = f"{_PREFIX}{sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]}"
    with _loading:
        if name not in sys.modules:
            load_module(name, path)
    return name


def loaded_modules() -> dict[str, ModuleType]:
    """Every file that has been loaded, by its module name."""
    return {name: module for name, module in list(sys.modules.items()) if name.startswith(_PREFIX)}


def is_from_file(cls: type) -> bool:
    return cls.__module__.startswith(_PREFIX)


def load_module(name: str, path: Path) -> ModuleType:
    """Run the file as a module. It is compiled from source, so that a stale `.pyc` cannot hide an edit."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise BadInput(f"{path.name} could not be loaded: {describe(error)}") from error
    except KeyboardInterrupt:
        del sys.modules[name]  # A notebook goes on, and must not find half of the module.
        raise
    return module


def neighbours(module: ModuleType) -> list[Path]:
    """The module's file, and those of the modules beside it that it imports."""
    file = Path(module.__file__ or "")
    found, waiting = {file}, [file]
    while waiting and file.parent.name not in ("site-packages", "dist-packages"):
        source = waiting.pop().read_text(encoding="utf-8", errors="replace")
        for name in re.findall(r"^\s*(?:from|import)\s+(\w+)", source, re.MULTILINE):
            if (beside := file.with_name(f"{name}.py")) not in found and beside.is_file():
                found.add(beside)
                waiting.append(beside)
    return sorted(found)

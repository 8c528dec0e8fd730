"""Finds a simulator by its id, or loads one from `file.py:Name`."""

from __future__ import annotations

import inspect

from poc.errors import BadInput
from poc.files.python_files import is_from_file, load_named, names_python_file
from poc.game.simulator import SIMULATORS, AnySimulator, Simulator

_DECLARED = ("id", "rules_version", "state_model", "view_model", "move_model")


def find_simulator(name: str) -> type[AnySimulator]:
    """The simulator with this id, or the class at `file.py:Name`. Never pass it a name from a request.

    One from a file is registered under its id, if that is free, so that this process can replay its records.
    """
    if not names_python_file(name):
        return SIMULATORS.get(name)
    rules = load_named(name)
    if not (isinstance(rules, type) and issubclass(rules, Simulator)):
        raise BadInput(f"{name} is not a simulator. Name a subclass of poc.Simulator.")
    missing = [part for part in _DECLARED if not hasattr(rules, part)]
    if missing or inspect.isabstract(rules):
        raise BadInput(
            f"The simulator {name} lacks {', '.join(missing + sorted(rules.__abstractmethods__))}."
        )
    if not SIMULATORS.has(rules.id) or is_from_file(SIMULATORS.get(rules.id)):
        SIMULATORS.register(rules, replace=True)
    return rules

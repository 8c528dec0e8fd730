"""Reads an experiment file: a pack, labelled arms, a grid, checks, gates and the run's settings."""

from __future__ import annotations

import itertools
import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs
from pydantic import Field, ValidationError

from poc.agents.arms import parse_arm, split_label
from poc.errors import BadInput, Unknown, describe_invalid
from poc.files.keys import without_keys
from poc.files.load import Content, read_data
from poc.runner.config import RunConfig
from poc.runner.plan import Plan
from poc.store.design import Design, Gate

EXPERIMENT_FORMAT = 1
MOST_CELLS = 64
_OPTION_FLAGS = ("customer", "voice", "reader", "domain")
"""Simulator options that may stand at the top of the file, as they have flags of their own."""
_PATHS = ("out", "prices", "cache", "checks")
_FILE_SUFFIXES = (".py", ".toml", ".json", ".jsonl", ".txt", ".md", ".csv")
_EXAMPLE = 'pack = "insurance-renewal", then [arms] with lines such as v1 = "planner"'


class _File(Content):
    """The keys other than the run's settings."""

    format_version: int = Field(EXPERIMENT_FORMAT, ge=1)
    pack: str = Field(min_length=1)
    arms: dict[str, str] = Field(default_factory=dict)
    grid: dict[str, Any] = Field(default_factory=dict)
    gates: list[Gate] = Field(default_factory=list)


@attrs.frozen
class Experiment:
    """What to run. The command line makes one without a file."""

    target: str
    arms: Sequence[str] | Mapping[str, str]
    settings: Mapping[str, Any] = attrs.field(factory=dict)
    """Fields of `RunConfig`."""
    design: Design = attrs.field(factory=Design)

    @classmethod
    def read(cls, path: Path, more_arms: Sequence[str] = ()) -> Self:
        """Paths in the file start from its folder. `more_arms` are added, or replace those of their label."""
        content = read_data(path)
        try:
            file, settings = _checked(content)
            cells = _cells(file.grid, path.parent)
            if clash := cells.keys() & {*file.arms, *_labelled(more_arms)}:
                raise BadInput(f"{min(clash)!r} labels both an arm and a cell of the grid. Rename the arm.")
            arms = {label: _arm_beside(arm, path.parent) for label, arm in file.arms.items()}
            arms |= {label: arm for label, (arm, _) in cells.items()}
            arms |= _labelled(more_arms)
            _check_arms(arms, file.gates)
            settings = _settings_beside(settings, path.parent)
            RunConfig.of(**settings)
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None
        design = Design(grid={label: levels for label, (_, levels) in cells.items()}, gates=file.gates)
        return cls(_beside(file.pack, path.parent, folders=True), arms, settings, design)

    def config(self, **given: Any) -> RunConfig:
        """The settings, with those that are `given` in place of the file's."""
        options = {**self.settings.get("options", {}), **given.get("options", {})}
        return RunConfig.of(**{**self.settings, **given, "options": options})

    def applied_to(self, plan: Plan) -> Plan:
        """The plan with the grid and the gates, whose defaults are filled in so that reports keep them."""
        defaults = {"metric": plan.metric, "arms": [*self.arms][1:] or [*self.arms]}
        try:
            gates = [Gate(**defaults | gate.model_dump(exclude_defaults=True)) for gate in self.design.gates]
        except ValidationError as error:
            raise BadInput(f"gates: {describe_invalid(error)}.") from None
        if self.design.grid and plan.config.until_decided:
            raise BadInput("A grid cannot stop once decided: its main effects need a fixed size.")
        return attrs.evolve(plan, design=Design(grid=self.design.grid, gates=gates))


def _checked(content: dict[str, Any]) -> tuple[_File, dict[str, Any]]:
    """The file's own keys, and the run's settings."""
    content = {key.replace("-", "_"): value for key, value in content.items()}
    if isinstance(version := content.get("format_version"), int) and version > EXPERIMENT_FORMAT:
        raise BadInput(f"it has format {version}. Upgrade Strategist to read it.")
    if "pack" not in content:
        raise BadInput(f"an experiment names its pack above any [table]: {_EXAMPLE}.")
    known = {*_File.model_fields, *RunConfig.model_fields, *_OPTION_FLAGS}
    if "fail_if_worse" in content:
        raise BadInput("fail_if_worse belongs to a gate. Write [[gates]] on the line above it.")
    for key in sorted(content.keys() - known):
        raise Unknown.among("key", key, known)
    if isinstance(arms := content.get("arms"), list) and all(isinstance(arm, str) for arm in arms):
        content["arms"] = _labelled(arms)
    if isinstance(content.get("gates"), dict):
        content["gates"] = [content["gates"]]
    for table, keys in (("arms", arms), *(("gates", gate) for gate in _listed(content.get("gates")))):
        misplaced = (RunConfig.model_fields.keys() - {"metric", "model"}) & set(
            keys if isinstance(keys, dict) else ()
        )
        if misplaced:
            raise BadInput(f"{min(misplaced)} is under {table}. Put settings above the first [table].")
    try:
        file = _File.model_validate({key: content.pop(key) for key in _File.model_fields if key in content})
    except ValidationError as error:
        raise BadInput(f"{describe_invalid(error)}.") from None
    if not isinstance(options := content.get("options", {}), dict):
        raise BadInput("options is a table: [options], then lines such as max_turns = 8.")
    short = {name: content.pop(name) for name in _OPTION_FLAGS if name in content}
    return file, content | {"options": options | short}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _labelled(arms: Sequence[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for label, arm in map(split_label, arms):
        if (label := label or without_keys(arm)) in found:
            raise BadInput(
                f"Two arms are labelled {label!r}. Give each its own label, as in v1={without_keys(arm)}."
            )
        found[label] = arm
    return found


def _check_arms(arms: Mapping[str, str], gates: Sequence[Gate]) -> None:
    if not arms:
        raise BadInput(f"it has no arms and no grid. Write {_EXAMPLE}.")
    for gate in gates:
        for label in set(gate.arms) - arms.keys():
            raise Unknown.among("arm in a gate", label, arms)
        if gate.compares and (reference := next(iter(arms))) in gate.arms:
            raise BadInput(f"a gate compares {reference} with the first arm, which is itself.")


def _cells(grid: Mapping[str, Any], folder: Path) -> dict[str, tuple[str, dict[str, str]]]:
    """For each combination's label, its arm and its levels. A key with a single value is not a factor."""
    if not grid:
        return {}
    factors = {name: _levels(name, given) for name, given in grid.items() if isinstance(given, list | dict)}
    if not factors:
        raise BadInput('the grid varies nothing. Give a list, such as model = ["openai/a", "openai/b"].')
    if (size := math.prod(map(len, factors.values()))) > MOST_CELLS:
        raise BadInput(f"the grid has {size:,} combinations. The limit is {MOST_CELLS}.")
    cells = {}
    for names in itertools.product(*factors.values()):
        levels = dict(zip(factors, names, strict=True))
        params = {**grid, **{factor: factors[factor][level] for factor, level in levels.items()}}
        name, fixed = parse_arm(_text(params.pop("arm", "llm")))
        arm = _spelled(name, fixed | {param: _text(value) for param, value in params.items()})
        cells["+".join(names)] = _arm_beside(arm, folder), levels
    if len(cells) < size:
        raise BadInput("two combinations of the grid get the same label. Name the levels without +.")
    return cells


def _levels(factor: str, given: list[Any] | dict[str, Any]) -> dict[str, Any]:
    """A factor's values by name: a table's keys, or the shortest names that tell a list's values apart."""
    if not given:
        raise BadInput(f"grid.{factor} is empty. Give it one or more values.")
    if isinstance(given, dict):
        return given
    texts = [_text(value) for value in given]
    if any(without_keys(pair) != pair for pair in (f"[{factor}={text}]" for text in texts)):
        raise BadInput(f"grid.{factor} holds a key, which would become a label. Use a table of named values.")
    if len(set(texts)) < len(texts):
        raise BadInput(f"grid.{factor} lists a value twice.")
    if not all(isinstance(value, str) for value in given):
        return {f"{factor}-{text}": value for text, value in zip(texts, given, strict=True)}
    last = [text if "[" in text else text.rpartition("/")[2] for text in texts]
    stems = [Path(text).stem if text.lower().endswith(_FILE_SUFFIXES) else text for text in last]
    names = next(names for names in (stems, last, texts) if len(set(names)) == len(texts))
    return dict(zip(names, given, strict=True))


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _spelled(name: str, params: Mapping[str, str]) -> str:
    """The arm as it is written on the command line."""
    arm = f"{name}[{','.join(f'{param}={value}' for param, value in params.items())}]" if params else name
    if parse_arm(arm)[1].keys() != params.keys():
        raise BadInput(f"a parameter of {name} holds `,name=`, which would start another. Put it in a file.")
    return arm


def _arm_beside(arm: str, folder: Path) -> str:
    name, params = parse_arm(arm)
    return _spelled(_beside(name, folder), {param: _beside(value, folder) for param, value in params.items()})


def _settings_beside(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    moved = {
        name: folder / Path(v).expanduser() for name in _PATHS if isinstance(v := settings.get(name), str)
    }
    arms = {
        n: _arm_beside(v, folder) for n in ("others", "simulator") if isinstance(v := settings.get(n), str)
    }
    if not isinstance(settings.get("others", ""), str):
        raise BadInput('others is one arm, which fills every other seat, such as others = "heuristic".')
    options = {
        name: _beside(v, folder) if isinstance(v, str) else v for name, v in settings["options"].items()
    }
    checks = settings.get("checks")
    inline = {"checks": _checks_beside(checks, folder)} if isinstance(checks, dict) else {}
    if isinstance(checks, list):
        raise BadInput('checks is one file, as in checks = "checks.toml", or tables such as [checks.NAME].')
    return {**settings, **moved, **arms, **inline, "options": options}


def _checks_beside(checks: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    return {
        name: {**check, "function": _beside(check["function"], folder)}
        if isinstance(check, dict) and isinstance(check.get("function"), str)
        else check
        for name, check in checks.items()
    }


def _beside(value: str, folder: Path, *, folders: bool = False) -> str:
    """The value from the experiment's folder, if it names a file. Other text is unchanged."""
    file = f"{value.rpartition('.py:')[0]}.py" if ".py:" in value else value
    if folder == Path() or "://" in value or value.startswith("~"):
        return value
    # These two never raise, as `Path`'s own do for text that is too long to be a name.
    is_file, is_folder = os.path.isfile(folder / file), os.path.isdir(folder / file)  # noqa: PTH112, PTH113
    looks_like_one = file.lower().endswith(_FILE_SUFFIXES) and " " not in file
    return (
        str(folder / value)
        if looks_like_one or (is_file and ("." in file or "/" in file)) or (folders and is_folder)
        else value
    )

"""Reads scenario files: a JSON list, an object holding one, or JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from poc.errors import BadInput, describe_invalid
from poc.files.load import read_json_values
from poc.files.spelling import near_misses

if TYPE_CHECKING:
    from poc.game.simulator import AnySimulator

_LIST_KEYS = ("scenarios", "rows")


def read_scenarios(path: Path | str) -> list[dict[str, Any]]:
    """Read the scenarios in a JSON or JSON Lines file. They are not checked against a simulator."""
    path = Path(path)
    rows = read_json_values(path)
    if len(rows) == 1 and isinstance(rows[0], dict):
        rows = [_unwrapped(rows[0], path)]
    if len(rows) == 1 and isinstance(rows[0], list):
        rows = rows[0]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise BadInput(f"{path}, record {number}: expected a scenario object, found {repr(row)[:40]}.")
    return rows


def _unwrapped(table: dict[str, Any], path: Path) -> Any:
    """What a file's one object holds under `scenarios` or `rows`. With neither, it is a scenario itself."""
    for key in _LIST_KEYS:
        if key in table:
            return table[key]
    if table.keys().isdisjoint(("scenario_id", "opp_id")):
        for key, meant in near_misses(table, frozenset(_LIST_KEYS)):
            if isinstance(table[key], list):
                raise BadInput(f"{path}: Unknown key {key!r}. Did you mean {meant!r}?")
    return table


def scenario_id(scenario: Mapping[str, Any], index: int) -> str:
    """The scenario's `scenario_id` as text, or `idx_<index>` if it has none."""
    given = scenario.get("scenario_id")
    return f"idx_{index}" if given is None or given == "" else str(given)


def check_scenarios(simulator: AnySimulator, scenarios: Iterable[Mapping[str, Any]], origin: object) -> None:
    """Raise `BadInput`, naming the record and the field, unless all are playable and their ids differ."""
    seen: dict[str, int] = {}
    for index, scenario in enumerate(scenarios):
        if not isinstance(scenario, Mapping):
            raise BadInput(f"{origin}, record {index + 1}: expected a scenario, found {repr(scenario)[:40]}.")
        name = scenario_id(scenario, index)
        where = f"{origin}, record {index + 1} ({name[:80]!r})"
        if seen.setdefault(name, index) != index:
            raise BadInput(
                f"{where}: scenario_id is a duplicate of record {seen[name] + 1}'s. Ids must differ."
            )
        if (fault := fault_in(simulator, scenario)) is not None:
            raise BadInput(f"{where}: {fault}")


def fault_in(simulator: AnySimulator, scenario: Mapping[str, Any]) -> str | None:
    """Why the simulator refuses the scenario, or None if it does not."""
    try:
        simulator.check_scenario(scenario)
    except ValidationError as error:
        return describe_invalid(error)
    except BadInput as error:
        return str(error)
    return None

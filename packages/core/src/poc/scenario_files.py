"""Reads scenario files: a JSON list, an object holding one, or JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic import ValidationError

from poc.errors import BadInput, explain

if TYPE_CHECKING:
    from poc.simulator import AnySimulator

MAX_FILE_BYTES = 512 * 2**20
_LIST_KEYS = ("scenarios", "rows")
_SPACE = re.compile(r"\s*")


def read_json_values(path: Path) -> list[Any]:
    """Every JSON value in the file, in order: one for JSON, one a line for JSON Lines."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB. Split it.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise _unreadable(path, error) from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None

    def refuse(constant: str) -> NoReturn:
        raise BadInput(f"{path} contains {constant}, which JSON does not allow. Write null instead.")

    decoder = json.JSONDecoder(parse_constant=refuse)
    values, position = [], 0
    try:
        while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{path}, line {error.lineno}, column {error.colno}: not JSON ({error.msg})."
        ) from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deeply.") from None
    except BadInput:
        raise
    except ValueError:
        raise BadInput(f"{path} holds a number with too many digits. Write it in quotes.") from None
    return values


class MissingFile(BadInput, FileNotFoundError):
    """Callers may expect either kind of error."""


def _unreadable(path: Path, error: OSError) -> BadInput:
    kind = MissingFile if isinstance(error, FileNotFoundError) else BadInput
    return kind(f"Cannot read {path}: {error.strerror}.")


def read_scenarios(path: Path | str) -> list[dict[str, Any]]:
    """The file's scenarios, as they are written."""
    path = Path(path)
    rows = read_json_values(path)
    if len(rows) == 1 and isinstance(rows[0], dict):
        rows = [rows[0][key] for key in _LIST_KEYS if key in rows[0]][:1] or rows
    if len(rows) == 1 and isinstance(rows[0], list):
        rows = rows[0]
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise BadInput(f"{path}, record {number}: expected a scenario object, found {repr(row)[:40]}.")
    return rows


def scenario_id(scenario: Mapping[str, Any], index: int) -> str:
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
        return explain(error)
    except BadInput as error:
        return str(error)
    return None

"""An episode as JSON Lines: a header, a line for each turn, and an end line that shows nothing is missing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from poc.errors import BadInput
from poc.files.load import read_json_values

EXPORT_FORMAT = 1


def is_export(values: Sequence[Any]) -> bool:
    return bool(values) and isinstance(values[0], dict) and values[0].get("type") == "episode"


def read_episode(path: Path) -> dict[str, Any]:
    """Read a result, record or export file into a dict for `Record.read`."""
    return joined(read_json_values(path))


def joined(values: Sequence[Any]) -> dict[str, Any]:
    """Join an export's lines into one record. A single result or record is returned unchanged."""
    if not values or not all(isinstance(value, dict) for value in values):
        raise BadInput("This is not an episode. Give a result, a record or a JSON Lines export.")
    header: dict[str, Any] = values[0]
    end = values[-1]
    if not is_export(values):
        if len(values) > 1:
            raise BadInput('The first line is missing: an export begins with {"type": "episode", ...}.')
        return header
    if isinstance(header.get("format_version"), int) and header["format_version"] > EXPORT_FORMAT:
        raise BadInput(f"This export has format {header['format_version']}. Upgrade Strategist to read it.")
    turns = values[1:-1]
    numbers = [line.get("turn") for line in turns]
    if end.get("type") != "end" or end.get("turns") != len(turns) or numbers != [*range(1, len(turns) + 1)]:
        raise BadInput("The export is cut short, or its lines are missing or out of order.")
    for line in turns:
        if line.get("rules_version") != header.get("rules_version"):
            raise BadInput(f"The rules changed at turn {line['turn']}, so this cannot be played again.")
    return {**header, **end, "turns": turns}

"""Reads event files: the bundled ones and a user's."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import read_data
from poc_boardsim.events.family import Family, Id

EVENTS_FORMAT = 1
MAX_FILE_BYTES = 2**20
_FAMILIES = TypeAdapter(dict[Id, Family])


def read_families(path: Path) -> dict[str, Family]:
    """The families in a TOML or JSON file, by id."""
    tables = read_data(path, MAX_FILE_BYTES)
    if not isinstance(tables, dict):
        raise BadInput(f"{path} must hold one object, with a key for each event family.")
    if tables.pop("format_version", EVENTS_FORMAT) != EVENTS_FORMAT:
        raise BadInput(f"{path} is not in events format {EVENTS_FORMAT}. Upgrade Strategist to read it.")
    if not tables:
        raise BadInput(f"{path} holds no event families.")
    try:
        return _FAMILIES.validate_python(tables)
    except ValidationError as error:
        raise BadInput(f"{path}: {describe_invalid(error)}") from None


@cache
def bundled_families() -> dict[str, Family]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {id: family for path in files for id, family in read_families(path).items()}

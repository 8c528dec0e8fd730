"""Reads event files: the bundled ones and a user's."""

from __future__ import annotations

import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from poc.errors import BadInput, explain
from poc_boardsim.events.family import Family, Id

EVENTS_FORMAT = 1
MAX_FILE_BYTES = 2**20
_FAMILIES = TypeAdapter(dict[Id, Family])


def read_families(path: Path) -> dict[str, Family]:
    """The families in a TOML or JSON file, by id."""
    tables = _parsed(path)
    if not isinstance(tables, dict):
        raise BadInput(f"{path} must hold one object, with a key for each event family.")
    if tables.pop("format_version", EVENTS_FORMAT) != EVENTS_FORMAT:
        raise BadInput(f"{path} is not in events format {EVENTS_FORMAT}. Upgrade Strategist to read it.")
    if not tables:
        raise BadInput(f"{path} holds no event families.")
    try:
        return _FAMILIES.validate_python(tables)
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error)}") from None


@cache
def bundled_families() -> dict[str, Family]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {id: family for path in files for id, family in read_families(path).items()}


def _parsed(path: Path) -> Any:
    is_json = path.suffix.lower() == ".json"
    text = _text_of(path)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            raise BadInput(f"There is no events file {path}.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} is given twice")
        table[key] = value
    return table

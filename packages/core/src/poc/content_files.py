"""Reads a TOML or JSON file that a person wrote, such as a simulator's events or world."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any

from poc.errors import BadInput


def read_content(path: Path, max_bytes: int) -> Any:
    """A `.json` file is read as JSON, and any other as TOML. `BadInput` names the file and the cause."""
    is_json = path.suffix.lower() == ".json"
    text = _text_of(path, max_bytes)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None


def _text_of(path: Path, max_bytes: int) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise BadInput(f"{path} is over the limit of {max_bytes // 2**20} MiB.")
        if not path.is_file():
            raise BadInput(f"Cannot read {path}: it is not a file.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of a repeated key in silence, where TOML refuses it."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} is given twice")
        table[key] = value
    return table

"""Reads the TOML and JSON files that hold a theatre, a replay or a list of feeds."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from poc.errors import BadInput, explain

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 4 * 2**20


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


D = TypeVar("D", bound=Document)


def read_document(model: type[D], path: Path) -> D:
    """A `.json` file is read as JSON, and any other as TOML."""
    is_json = path.suffix.lower() == ".json"
    text = _text_of(path)
    try:
        parsed = json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    try:
        return model.model_validate(parsed)
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error)}") from None


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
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

"""Reads the TOML and JSON files that hold a theatre, a replay or a list of feeds."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import read_data

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 4 * 2**20


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


D = TypeVar("D", bound=Document)


def read_document(model: type[D], path: Path) -> D:
    """A `.json` file is read as JSON, and any other as TOML."""
    parsed = read_data(path, MAX_FILE_BYTES)
    try:
        return model.model_validate(parsed)
    except ValidationError as error:
        raise BadInput(f"{path}: {describe_invalid(error)}") from None

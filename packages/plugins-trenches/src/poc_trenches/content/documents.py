"""Reads the TOML and JSON files that hold a theatre or a replay."""

from __future__ import annotations

import json
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from poc.errors import BadInput, explain

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_BYTES = 4 * 2**20


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


D = TypeVar("D", bound=Document)


def read_document(model: type[D], path: Path) -> D:
    """A `.json` file is read as JSON, and any other as TOML."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        text = path.read_text(encoding="utf-8-sig")
        return model.model_validate(
            json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
        )
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (json.JSONDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} cannot be parsed: {error}") from None
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error)}") from None

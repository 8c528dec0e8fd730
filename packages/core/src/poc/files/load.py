"""Reads UTF-8 text, TOML and JSON files, and validates them against a model."""

from __future__ import annotations

import difflib
import json
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from poc.errors import BadInput, describe_invalid
from poc.files.spelling import near_misses

MAX_DATA_BYTES = 4 * 2**20
MAX_JSON_VALUES_BYTES = 512 * 2**20
_SPACE = re.compile(r"\s*")


class MissingFile(BadInput, FileNotFoundError):
    """The file does not exist. Callers may catch it as either kind of error."""


class Content(BaseModel):
    """Base class for the model of a TOML or JSON file, or of a table in one. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_the_key_that_was_meant(cls, given: Any) -> Any:
        if isinstance(given, dict) and (known := _only_keys(cls)) and not known.issuperset(given):
            for key, meant in chain(near_misses(given, known), _closest(given, known)):
                advice = "Extra inputs are not permitted (did you mean '{meant}'?)"
                cause = PydanticCustomError("extra_forbidden", advice, {"meant": meant})
                raise ValidationError.from_exception_data(
                    cls.__name__, [{"type": cause, "loc": (key,), "input": given[key]}]
                )
        return given

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_newer_format(cls, given: Any) -> Any:
        """The default of a model's `format_version` is the newest that it reads."""
        if isinstance(given, dict) and isinstance(version := given.get("format_version"), int):
            newest = getattr(cls.model_fields.get("format_version"), "default", None)
            if isinstance(newest, int) and version > newest:
                raise ValueError(
                    f"format_version is {version}, and this release reads format {newest}. "
                    "Upgrade Strategist to read it"
                )
        return given

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read and validate a file of up to 4 MiB. Raises `BadInput`, naming the file and the field."""
        try:
            return cls.model_validate(read_data(path))
        except ValidationError as error:
            raise BadInput(f"{path}: {describe_invalid(error)}") from None

    @classmethod
    def beside(cls, module_file: str) -> Self:
        """Read the `.toml` file that has the same name as a module: `Tuning.beside(__file__)`."""
        return cls.read(Path(module_file).with_suffix(".toml"))


def _closest(given: dict[Any, Any], known: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Looser than `near_misses`, since an unknown key is refused in any case."""
    for key in given:
        if key not in known:
            yield from ((key, meant) for meant in difflib.get_close_matches(str(key)[:80], known, n=1))


@cache
def _only_keys(model: type[BaseModel]) -> frozenset[str]:
    """The keys that a model takes, or none if it takes any."""
    if model.model_config.get("extra") != "forbid":
        return frozenset()
    fields = model.model_fields
    return frozenset({*fields, *(field.alias for field in fields.values() if field.alias)})


def read_text(path: Path, max_bytes: int = MAX_DATA_BYTES) -> str:
    """The text of a UTF-8 file, without its byte-order mark. Raises `BadInput` if it cannot be read."""
    try:
        if path.stat().st_size <= max_bytes:
            # A pipe or a device reports no size, so the read is bounded too.
            with path.open(encoding="utf-8-sig") as file:
                if len(text := file.read(max_bytes + 1)) <= max_bytes:
                    return text
    except OSError as error:
        kind = MissingFile if isinstance(error, FileNotFoundError) else BadInput
        raise kind(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    raise BadInput(f"{path} is over the limit of {max_bytes / 2**20:g} MiB.")


def read_data(path: Path, max_bytes: int = MAX_DATA_BYTES) -> Any:
    """Parse a `.json` file as JSON, and any other as TOML. Raises `BadInput`, also for a repeated key."""
    is_json = path.suffix.lower() == ".json"
    text = read_text(path, max_bytes)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None


def read_json_values(path: Path) -> list[Any]:
    """Every value in a JSON or JSON Lines file of up to 512 MiB. Raises `BadInput`, naming the line."""
    text = read_text(path, MAX_JSON_VALUES_BYTES)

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


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, as TOML does. By default JSON silently keeps the last."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key!r} is given twice")
        table[key] = value
    return table

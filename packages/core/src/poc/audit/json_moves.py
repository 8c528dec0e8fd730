"""Moves and views as JSON values, so that the audit can inspect and edit them without their types."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

Json = Any
"""A move or a view as JSON values."""
JsonPath = tuple[str | int, ...]

_SPAN = 4
"""An integer field whose range is at most this wide is tried at every value."""
_LARGE = 1000


def as_json(value: object) -> Json:
    return to_jsonable_python(value, by_alias=True, fallback=_as_plain)


def _as_plain(odd: object) -> object:
    if isinstance(odd, Mapping):
        return dict(odd)
    names = [field.name for field in getattr(odd, "__attrs_attrs__", ())]
    return {name: getattr(odd, name) for name in names} or None


def key_of(move: Json) -> str:
    return json.dumps(move, sort_keys=True)


def parts(value: Json, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any]]:
    """Every nested value with its path, starting with the value itself."""
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(inner, (*path, step))


def leaves(value: Json) -> dict[JsonPath, Any]:
    return {path: part for path, part in parts(value) if not isinstance(part, dict | list)}


def at(value: Json, path: JsonPath) -> Any:
    """The part at the path, or None if there is none."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def put(move: Json, path: JsonPath, part: object) -> Json:
    """A copy with `part` at `path`. A path that does not exist changes nothing."""
    if not path:
        return part
    step = path[0]
    if isinstance(move, dict) and step in move:
        return {**move, step: put(move[step], path[1:], part)}
    if isinstance(move, list) and isinstance(step, int) and step < len(move):
        return [put(old, path[1:], part) if index == step else old for index, old in enumerate(move)]
    return move


def name_of(path: JsonPath) -> str:
    return ".".join(map(str, path)) or "move"


class MoveSchema:
    """Reads the allowed values of each top-level field from the move model's JSON schema."""

    def __init__(self, model: type[BaseModel]) -> None:
        schema = model.model_json_schema()
        self._definitions = schema.get("$defs", {})
        fields = schema.get("properties", {})
        self._fields: dict[JsonPath, Any] = {(name,): field for name, field in fields.items()} or {(): schema}

    def values(self) -> dict[JsonPath, list[Any]]:
        """The values to try for each field: all if they are few, else the limits and some between."""
        found = {path: [v for kind in self._kinds(path) for v in _values(kind)] for path in self._fields}
        return {path: values for path, values in found.items() if values}

    def texts(self) -> list[JsonPath]:
        """The fields that take any string."""
        return [
            path
            for path in self._fields
            if any(kind.get("type") == "string" and not _values(kind) for kind in self._kinds(path))
        ]

    def longest(self, path: JsonPath) -> int | None:
        return next((kind["maxLength"] for kind in self._kinds(path) if "maxLength" in kind), None)

    def _kinds(self, path: JsonPath) -> list[dict[str, Any]]:
        field = self._fields.get(path, {})
        kinds = field.get("anyOf", [field])
        return [self._definitions.get(kind.get("$ref", "").rpartition("/")[2], kind) for kind in kinds]


def _values(kind: Mapping[str, Any]) -> list[Any]:
    if "enum" in kind or "const" in kind:
        return list(kind.get("enum") or [kind["const"]])
    if kind.get("type") == "boolean":
        return [False, True]
    if kind.get("type") not in ("integer", "number"):
        return []
    whole = kind["type"] == "integer"
    nudge = 1 if whole else 1e-6
    low = kind.get("minimum", kind.get("exclusiveMinimum", -_LARGE - nudge) + nudge)
    high = kind.get("maximum", kind.get("exclusiveMaximum", max(low, 0) + _LARGE + nudge) - nudge)
    if whole and high - low <= _SPAN:
        return list(range(int(low), int(high) + 1))
    ends = [low, high, (low + high) / 2, *(value for value in (0, 1, -1) if low <= value <= high)]
    return list(dict.fromkeys(int(end) if whole else round(end, 6) for end in ends))

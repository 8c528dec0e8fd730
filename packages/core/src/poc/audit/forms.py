"""Moves and views as JSON values, so that the audit can take them apart without knowing their types."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

Form = Any
"""A move as JSON values."""
Path = tuple[str | int, ...]

_SPAN = 4
"""A whole number with at most this many steps from end to end is tried at every value."""
_LARGE = 1000


def form_of(value: object) -> Form:
    return to_jsonable_python(value, by_alias=True, fallback=_as_plain)


def _as_plain(odd: object) -> object:
    if isinstance(odd, Mapping):
        return dict(odd)
    names = [field.name for field in getattr(odd, "__attrs_attrs__", ())]
    return {name: getattr(odd, name) for name in names} or None


def key_of(form: Form) -> str:
    return json.dumps(form, sort_keys=True)


def move_from(model: type[BaseModel], form: Form) -> BaseModel:
    # Through JSON, since a strict model takes no list for a tuple and no text for an enum otherwise.
    return model.model_validate_json(json.dumps(form))


def parts(value: Form, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every part of the value, itself first."""
    yield path, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(inner, (*path, step))


def leaves(value: Form) -> dict[Path, Any]:
    return {path: part for path, part in parts(value) if not isinstance(part, dict | list)}


def at(value: Form, path: Path) -> Any:
    """The part at the path, or None if there is none."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def put(form: Form, path: Path, part: object) -> Form:
    """A copy with the part at the path. A path that the form does not have changes nothing."""
    if not path:
        return part
    step = path[0]
    if isinstance(form, dict) and step in form:
        return {**form, step: put(form[step], path[1:], part)}
    if isinstance(form, list) and isinstance(step, int) and step < len(form):
        return [put(old, path[1:], part) if index == step else old for index, old in enumerate(form)]
    return form


def name_of(path: Path) -> str:
    return ".".join(map(str, path)) or "move"


class Schema:
    """What the move model says about each of its top-level fields."""

    def __init__(self, model: type[BaseModel]) -> None:
        schema = model.model_json_schema()
        self._definitions = schema.get("$defs", {})
        fields = schema.get("properties", {})
        self._fields: dict[Path, Any] = {(name,): field for name, field in fields.items()} or {(): schema}

    def values(self) -> dict[Path, list[Any]]:
        """For each field, all its values where they can be listed, and else the ends of its range."""
        found = {path: [v for kind in self._kinds(path) for v in _values(kind)] for path in self._fields}
        return {path: values for path, values in found.items() if values}

    def texts(self) -> list[Path]:
        """The fields that take any string."""
        return [
            path
            for path in self._fields
            if any(kind.get("type") == "string" and not _values(kind) for kind in self._kinds(path))
        ]

    def longest(self, path: Path) -> int | None:
        return next((kind["maxLength"] for kind in self._kinds(path) if "maxLength" in kind), None)

    def _kinds(self, path: Path) -> list[dict[str, Any]]:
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

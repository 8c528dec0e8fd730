"""Copies and compares states, views and prompts, whatever classes they are made of."""

from __future__ import annotations

import dataclasses
import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
from pydantic import BaseModel

_SCALARS = (str, int, float, bool, type(None))
_ABSENT = "nothing"
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 70


def plain(value: Any) -> Any:
    """A deep copy in built-in types, so that later changes to the original do not affect it."""
    if isinstance(value, _SCALARS):
        return "NaN" if value != value else value
    if isinstance(value, tuple | list) and not hasattr(value, "_fields"):
        return (list if isinstance(value, list) else tuple)(plain(item) for item in value)
    if isinstance(value, set | frozenset):
        return frozenset(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    parts = _parts(value)
    return value if parts is None else {name: plain(part) for name, part in parts.items()}


def difference(one: Any, other: Any, path: str) -> str | None:
    """The first place where two plain values differ, as `state.cards[1]: 'king', then 'jack'`."""
    if one == other:
        return None
    if type(one) is type(other) and isinstance(one, dict | list | tuple):
        first, second = _parts(one) or {}, _parts(other) or {}
        for key in first | second:
            if key not in first or key not in second:
                was, now = (_brief.repr(side[key]) if key in side else _ABSENT for side in (first, second))
                return f"{_within(path, key)}: {was}, then {now}"
            if found := difference(first[key], second[key], _within(path, key)):
                return found
    if isinstance(one, str) and isinstance(other, str):
        same = next((i for i, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), 0)
        one, other = (f"...{text[same - 20 : same + 40]}" if same > 20 else text for text in (one, other))
    return f"{path}: {_brief.repr(one)}, then {_brief.repr(other)}"


def shared(value: Any, other: Any, path: str) -> str | None:
    """The path of the first mutable object in `value` that is also in `other`, or None."""
    held = {id(part): part for part, _ in _mutable_parts(other, "")}
    return next((where for part, where in _mutable_parts(value, path) if id(part) in held), None)


def _mutable_parts(value: Any, path: str) -> Iterator[tuple[Any, str]]:
    if isinstance(value, _SCALARS):
        return
    if _is_mutable(value):
        yield value, path
    for key, part in (_parts(value) or {}).items():
        if not isinstance(part, _SCALARS):
            yield from _mutable_parts(part, _within(path, key))


def _is_mutable(value: Any) -> bool:
    if isinstance(value, BaseModel):
        return not value.model_config.get("frozen")
    if dataclasses.is_dataclass(value):
        return not value.__dataclass_params__.frozen  # type: ignore[union-attr]
    if attrs.has(type(value)):
        return type(value).__setattr__.__name__ != "_frozen_setattrs"
    return isinstance(value, list | dict | set) or getattr(getattr(value, "flags", None), "writeable", False)


def _parts(value: Any) -> dict[Any, Any] | None:
    """The value's items or fields, or None. Fields that its class does not compare are left out."""
    if isinstance(value, Mapping | BaseModel):
        return dict(value)
    if isinstance(value, tuple | list):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    if attrs.has(type(value)):
        return {field.name: getattr(value, field.name) for field in attrs.fields(type(value)) if field.eq}
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.compare}
    return None


def _within(path: str, key: object) -> str:
    return f"{path}.{key}" if isinstance(key, str) and key.isidentifier() else f"{path}[{key!r}]"

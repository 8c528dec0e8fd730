"""Copies and compares states, views and prompts, whatever classes they are made of."""

from __future__ import annotations

import dataclasses
import reprlib
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from typing import Any

import attrs
from pydantic import BaseModel

_SCALARS = (str, int, float, bool, type(None))
_EXACT = frozenset({str, int, bool, type(None)})
_ABSENT = "nothing"
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 70


def plain(value: Any) -> Any:
    """A deep copy in built-in types, so that later changes to the original do not affect it."""
    if isinstance(value, _SCALARS):
        return "NaN" if value != value else value
    if isinstance(value, (tuple, list)) and not hasattr(value, "_fields"):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    if isinstance(value, (set, frozenset)):
        return frozenset(value)
    kind: type = type(value)
    if _is_array(kind):
        return plain(value.tolist())
    if (parts := _parts(value)) is None:
        return value
    return {name: part if type(part) in _EXACT else plain(part) for name, part in parts.items()}


@lru_cache(maxsize=1024)
def _is_array(kind: type) -> bool:
    return hasattr(kind, "tolist")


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
    held = {id(part): part for part, _ in _objects(other)}
    for part, keys in _objects(value):
        if id(part) in held and _is_mutable(part):
            return reduce(_within, keys, path)
    return None


def _objects(value: Any) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """The value and what it holds, apart from scalars: each once, in order, with the keys to it."""
    waiting: list[tuple[Any, tuple[Any, ...]]] = [] if isinstance(value, _SCALARS) else [(value, ())]
    seen = {}
    while waiting:
        value, keys = waiting.pop()
        if id(value) not in seen:
            seen[id(value)] = value
            yield value, keys
            parts = reversed((_parts(value) or {}).items())
            waiting += [(part, (*keys, key)) for key, part in parts if not isinstance(part, _SCALARS)]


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
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, (tuple, list)):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    kind: type = type(value)
    if (names := _compared_fields(kind)) is not None:
        return {name: getattr(value, name) for name in names}
    if isinstance(value, BaseModel):
        return dict(iter(value))
    return dict(value) if isinstance(value, Mapping) else None


@lru_cache(maxsize=1024)
def _compared_fields(kind: type) -> tuple[str, ...] | None:
    if issubclass(kind, Mapping | BaseModel):
        return None
    if attrs.has(kind):
        return tuple(field.name for field in attrs.fields(kind) if field.eq)
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.compare)
    return None


def _within(path: str, key: object) -> str:
    return f"{path}.{key}" if isinstance(key, str) and key.isidentifier() else f"{path}[{key!r}]"

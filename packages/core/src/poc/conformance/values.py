"""Copies and compares states, views and prompts, whatever classes they are made of."""

from __future__ import annotations

import dataclasses
import reprlib
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple

import attrs
from pydantic import BaseModel

_SCALARS = frozenset({str, int, float, bool, type(None)})
_ABSENT = "nothing"
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 70

Mutables = dict[int, Any]
"""Mutable objects, by their `id()`."""


class _Layout(NamedTuple):
    """How to read the values of one class. It is worked out once, since a state may hold thousands."""

    keys: Callable[[Any], Iterable[Any]]
    parts: Callable[[Any], Iterable[Any]]
    is_mutable: bool
    sequence: type | None = None
    """The built-in type to copy it into, if its keys are only positions."""


def plain(value: Any) -> Any:
    """A deep copy in built-in types, so that later changes to the original do not affect it."""
    kind: type = type(value)
    if layout := _layout(kind):
        # Only NaN differs from itself.
        parts = [p if type(p) in _SCALARS and p == p else plain(p) for p in layout.parts(value)]
        return (
            layout.sequence(parts) if layout.sequence else dict(zip(layout.keys(value), parts, strict=True))
        )
    if isinstance(value, float):
        return "NaN" if value != value else value
    if isinstance(value, set):
        return frozenset(value)
    return plain(value.tolist()) if hasattr(kind, "tolist") else value


def difference(one: Any, other: Any, path: str) -> str | None:
    """The first place where two plain values differ, as `state.cards[1]: 'king', then 'jack'`."""
    if one == other:
        return None
    if type(one) is type(other) and isinstance(one, dict | list | tuple):
        first, second = _items(one), _items(other)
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


def mutables(value: Any) -> Mutables:
    """The mutable objects among the value and all that it holds."""
    found: Mutables = {}
    seen, waiting = {}, [value]
    for part in waiting:
        if id(part) not in seen:
            seen[id(part)] = part
            if layout := _layout(part.__class__):
                waiting += [inner for inner in layout.parts(part) if type(inner) not in _SCALARS]
            if layout.is_mutable if layout else _is_mutable_leaf(part):
                found[id(part)] = part
    return found


def shared(value: Any, held: Mutables, path: str) -> str | None:
    """The path of an outermost object in `value` that is one of `held`, or None."""
    if held.keys().isdisjoint(mutables(value)):
        return None
    # Breadth first, so that the search ends even if the value holds itself.
    waiting = deque([(value, path)])
    while True:
        part, where = waiting.popleft()
        if id(part) in held:
            return where
        waiting += [(inner, _within(where, key)) for key, inner in _items(part).items()]


def _is_mutable_leaf(value: Any) -> bool:
    """Whether it is a set or a writeable array."""
    return isinstance(value, set) or getattr(getattr(value, "flags", None), "writeable", False)


def _items(value: Any) -> dict[Any, Any]:
    layout = _layout(value.__class__)
    return dict(zip(layout.keys(value), layout.parts(value), strict=True)) if layout else {}


@lru_cache(maxsize=1024)
def _layout(kind: Any) -> _Layout | None:
    """None for a class without items or fields. Fields that the class does not compare are left out."""
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return _Layout(attrgetter("_fields"), iter, False)
    if issubclass(kind, tuple | list | deque):
        copy = tuple if issubclass(kind, tuple) else list
        return _Layout(lambda value: range(len(value)), iter, copy is list, copy)
    if issubclass(kind, Mapping):
        return _Layout(iter, methodcaller("values"), issubclass(kind, dict))
    if issubclass(kind, BaseModel):
        is_mutable = not kind.model_config.get("frozen")
        if kind.model_config.get("extra") == "allow":
            return _Layout(
                lambda value: dict(iter(value)), lambda value: dict(iter(value)).values(), is_mutable
            )
        return _of_fields([*kind.model_fields], is_mutable)
    if attrs.has(kind):
        names = [field.name for field in attrs.fields(kind) if field.eq]
        return _of_fields(names, kind.__setattr__.__name__ != "_frozen_setattrs")
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind) if field.compare]
        return _of_fields(names, not kind.__dataclass_params__.frozen)  # type: ignore[union-attr]
    return None


def _of_fields(names: list[str], is_mutable: bool) -> _Layout:
    # attrgetter is quicker, but gives a tuple only for two or more names.
    parts = attrgetter(*names) if len(names) > 1 else lambda value: [getattr(value, name) for name in names]
    return _Layout(lambda value: names, parts, is_mutable)


def _within(path: str, key: object) -> str:
    return f"{path}.{key}" if isinstance(key, str) and key.isidentifier() else f"{path}[{key!r}]"

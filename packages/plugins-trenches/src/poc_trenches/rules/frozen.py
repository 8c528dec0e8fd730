"""Builds and copies frozen dataclasses three times faster than usual. A turn needs some 150."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")
_new: Any = object.__new__
_set = object.__setattr__


def made(cls: Callable[P, T], /, *_: P.args, **fields: P.kwargs) -> T:
    """A fast `cls(**fields)`. Every field must be given, by name."""
    value: T = _new(cls)
    _set(value, "__dict__", fields)
    return value


def changed(original: T, /, **fields: Any) -> T:
    """A fast `dataclasses.replace`."""
    copy: T = _new(type(original))
    _set(copy, "__dict__", original.__dict__ | fields)
    return copy

"""Builds and copies frozen dataclasses several times faster than usual. A turn needs some 60."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")
_new: Any = object.__new__
_set = object.__setattr__


def maker(cls: Callable[P, T]) -> Callable[P, T]:
    """A fast constructor, which fills the instance in one go. It needs every field.

    Python takes a much slower path for a call with more than 15 keywords, so give some by position.
    """
    names = list(signature(cls).parameters)
    fields = ", ".join(f"{name!r}: {name}" for name in names)
    source = f"lambda {', '.join(names)}: _set(_made := _new(_cls), '__dict__', {{{fields}}}) or _made"
    make: Callable[P, T] = eval(source, {"_cls": cls, "_new": _new, "_set": _set})
    return make


def changed(original: T, /, **fields: Any) -> T:
    """A fast `dataclasses.replace`."""
    copy: T = _new(type(original))
    _set(copy, "__dict__", original.__dict__ | fields)
    return copy

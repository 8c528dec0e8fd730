"""Builds and copies the state's frozen dataclasses several times faster than usual. A turn needs some 60.

A frozen class sets each field through a slow call. These functions fill the slots of an unfrozen subclass
instead, and then turn the instance into the frozen class. Their code is generated, as in `dataclasses`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")
_UNFROZEN = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}


def maker(cls: Callable[P, T]) -> Callable[P, T]:
    """A fast constructor for a class with slots. It needs every field.

    Python takes a much slower path for a call with more than 15 keywords, so give some by position.
    """
    return _builder(cls, list(signature(cls).parameters))


def changer(cls: type[T], *fields: str) -> Callable[..., T]:
    """A fast `dataclasses.replace`, which takes the original and then a new value for each of `fields`."""
    return _builder(cls, ["original", *fields])


def _builder(cls: Any, parameters: Sequence[str]) -> Callable[..., Any]:
    lines = [
        f"def build({', '.join(parameters)}):",
        "made = Unfrozen()",
        *(f"made.{n} = {n if n in parameters else f'original.{n}'}" for n in signature(cls).parameters),
        "made.__class__ = Frozen",
        "return made",
    ]
    scope: dict[str, Any] = {"Frozen": cls}
    scope["Unfrozen"] = type(cls.__name__, (cls,), {**_UNFROZEN, "__init__": object.__init__})
    exec("\n    ".join(lines), scope)
    build: Callable[..., Any] = scope["build"]
    return build

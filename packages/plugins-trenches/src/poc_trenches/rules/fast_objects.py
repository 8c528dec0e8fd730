"""Fast ways to build and copy the state's frozen objects, of which a turn needs some 60.

A frozen class sets each field through a slow call. So this module generates functions, as `dataclasses`
does, that fill in an unfrozen subclass and then switch its class. `fast_replace(Asset, "health")` gives:

    def build(original, health):
        made = Unfrozen()
        made.id = original.id
        made.health = health
        made.last_change = original.last_change
        made.__class__ = Frozen
        return made
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any, ParamSpec, TypeVar

T = TypeVar("T")
P = ParamSpec("P")
_UNFROZEN = {
    "__slots__": (),
    "__init__": object.__init__,
    "__setattr__": object.__setattr__,
    "__delattr__": object.__delattr__,
}


def fast_constructor(cls: Callable[P, T]) -> Callable[P, T]:
    """A constructor for a frozen class with slots. It has no defaults, so give it every field.

    Python takes a much slower path for a call with more than 15 keywords, so give some by position.
    """
    return _generate(cls, list(signature(cls).parameters))


def fast_replace(cls: type[T], *fields: str) -> Callable[..., T]:
    """A `dataclasses.replace` that takes the original, and then a new value for each of `fields`."""
    return _generate(cls, ["original", *fields])


def _generate(cls: Any, parameters: Sequence[str]) -> Callable[..., Any]:
    lines = [f"def build({', '.join(parameters)}):", "made = Unfrozen()"]
    for field in signature(cls).parameters:
        value = field if field in parameters else f"original.{field}"
        lines.append(f"made.{field} = {value}")
    lines += ["made.__class__ = Frozen", "return made"]
    scope: dict[str, Any] = {"Frozen": cls, "Unfrozen": type(cls.__name__, (cls,), _UNFROZEN)}
    exec("\n    ".join(lines), scope)
    build: Callable[..., Any] = scope["build"]
    return build

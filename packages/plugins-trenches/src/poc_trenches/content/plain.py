"""Copies validated content into plain objects, whose attributes read four times faster than pydantic's."""

from __future__ import annotations

from functools import cache, cached_property
from inspect import isfunction
from typing import Any, TypeVar

from pydantic import BaseModel

T = TypeVar("T", bound=BaseModel)


def plain(model: T) -> T:
    """A deep copy with the model's fields, cached properties and public methods, and nothing of pydantic's.

    It is typed as the model, but `isinstance`, `==` and methods such as `model_dump` do not treat it as one.
    """
    copy: T = _copy(model, {})
    return copy


class _Plain:
    """Base of the classes that `_plain_class` makes."""

    __slots__ = ("_original",)
    _original: BaseModel

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle cannot find a class made at run time, so it sends the original, to be copied again."""
        return plain, (self._original,)


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    """`copies` holds the copy of each model by its `id`, so that one reached twice is copied once."""
    if type(value) is dict:
        return {key: _copy(item, copies) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([_copy(item, copies) for item in value])
    if not isinstance(value, BaseModel):
        return value
    if id(value) not in copies:
        copies[id(value)] = copy = _plain_class(type(value))()
        copy._original = value
        for name in copy.__slots__:
            setattr(copy, name, _copy(getattr(value, name), copies))
    return copies[id(value)]


@cache
def _plain_class(model: type[BaseModel]) -> Any:
    """A class with the model's public methods, and a slot for each field and cached property."""
    public = {name: member for name, member in vars(model).items() if not name.startswith("_")}
    properties = [name for name, member in public.items() if isinstance(member, cached_property)]
    methods = {name: member for name, member in public.items() if isfunction(member)}
    return type(model.__name__, (_Plain,), {"__slots__": (*model.model_fields, *properties), **methods})

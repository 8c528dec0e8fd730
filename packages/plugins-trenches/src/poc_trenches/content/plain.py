"""Copies validated content into plain objects, whose attributes read four times faster than pydantic's."""

from __future__ import annotations

from functools import cache, cached_property
from inspect import isfunction
from typing import Any, TypeVar

from pydantic import BaseModel

T = TypeVar("T", bound=BaseModel)


def plain(model: T) -> T:
    """A stand-in with the model's fields, cached properties and own methods, for the rules."""
    copy: T = _copied(model, {})
    return copy


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    if type(value) is dict:
        return {key: _copied(item, copies) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([_copied(item, copies) for item in value])
    if not isinstance(value, BaseModel):
        return value
    if id(value) not in copies:
        stand_in = _class_for(type(value))
        copies[id(value)] = copy = stand_in()
        copy._model = value
        for name in stand_in.__slots__[1:]:
            setattr(copy, name, _copied(getattr(value, name), copies))
    return copies[id(value)]


@cache
def _class_for(model: type[BaseModel]) -> Any:
    own = {name: part for name, part in vars(model).items() if not name.startswith("_")}
    derived = [name for name, part in own.items() if isinstance(part, cached_property)]
    methods = {name: part for name, part in own.items() if isfunction(part)}
    slots = ("_model", *model.model_fields, *derived)
    return type(model.__name__, (), {"__slots__": slots, "__reduce__": _reduced, **methods})


def _reduced(copy: Any) -> tuple[Any, ...]:
    return plain, (copy._model,)

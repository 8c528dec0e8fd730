"""Converts any value, such as one that a plugin returned, to strict JSON."""

from __future__ import annotations

import dataclasses
import json
import math
import numbers
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from pydantic import BaseModel

_MAX_DEPTH = 32
_MAX_INT_BITS = 1024


def strict_json(value: object) -> Any:
    """A deep copy made of JSON types. NaN and infinities become None, and unknown objects their `str`."""
    return _copy(value, ())


def digest(value: object) -> str:
    """A short hash of a JSON value, whatever the order of its keys."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def clean_text(text: str) -> str:
    """The text with each lone surrogate, which UTF-8 cannot encode, replaced by `?`."""
    return str.__str__(text) if text.isascii() else text.encode(errors="replace").decode()


def _copy(value: Any, parents: tuple[int, ...]) -> Any:
    kind = type(value)
    if (kind is str and value.isascii()) or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, str):
        return clean_text(value)
    if value is None or isinstance(value, bool):
        return value
    if kind is not dict and kind is not list and isinstance(value, int | float | numbers.Real):
        return _number(value)
    if id(value) in parents or len(parents) >= _MAX_DEPTH:
        return "<circular or too deep>"
    inside = (*parents, id(value))
    if isinstance(value, dict | Mapping):
        return {_text(key): _copy(item, inside) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_copy(item, inside) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_copy(item, inside) for item in value), key=repr)
    return _copy(_plain(value), inside)


def _number(value: Any) -> int | float | None:
    if isinstance(value, numbers.Integral):
        return int(value) if int(value).bit_length() <= _MAX_INT_BITS else None
    return float(value) if math.isfinite(value) else None


def _plain(value: Any) -> Any:
    with suppress(Exception):
        if isinstance(value, BaseModel):
            return dict(value)
        if dataclasses.is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if type(value).__module__ == "numpy":
            return value.tolist()
    return _text(value)


def _text(value: object) -> str:
    if type(value) is str:
        return clean_text(value)
    with suppress(Exception):
        return clean_text(str(value))
    return f"<{type(value).__name__}>"

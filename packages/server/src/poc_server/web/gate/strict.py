"""Reads JSON from a client, refusing what would later break a reply, a record or the database."""

from __future__ import annotations

import math
from typing import Any

from pydantic_core import from_json

from poc.errors import BadInput
from poc_server.errors import Refusal

MAX_DEPTH = 32
_MAX_INT_BITS = 128


class MalformedJson(Refusal):
    status, code = 400, "malformed_json"


def read_json(content: str | bytes, max_text_chars: int | None = None) -> Any:
    """The value, or a `PocError` that says what is wrong with it."""
    try:
        value = from_json(content, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise MalformedJson(f"This is not valid JSON: {error}. (NaN and Infinity are not JSON.)") from None
    check_value(value, max_text_chars)
    return value


def check_value(value: Any, max_text_chars: int | None = None, path: tuple[object, ...] = ()) -> None:
    if isinstance(value, str):
        if max_text_chars and len(value) > max_text_chars:
            raise _invalid(path, f"has {len(value):,} characters. The limit is {max_text_chars:,}")
        if max_text_chars and "\0" in value:
            raise _invalid(path, "holds a NUL character")
    elif isinstance(value, dict | list):
        if len(path) >= MAX_DEPTH:
            raise _invalid(path[:3], f"is nested more than {MAX_DEPTH} levels deep")
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str):
                check_value(key, max_text_chars, path)
            check_value(item, max_text_chars, (*path, key))
    elif isinstance(value, float) and not math.isfinite(value):
        raise _invalid(path, "is too large a number")
    elif isinstance(value, int) and value.bit_length() > _MAX_INT_BITS:
        raise _invalid(path, "has too many digits")


def _invalid(path: tuple[object, ...], fault: str) -> BadInput:
    return BadInput(f"{'.'.join(str(part)[:40] for part in path) or 'The JSON'} {fault}.")

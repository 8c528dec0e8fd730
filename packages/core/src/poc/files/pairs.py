"""Reads lists of `name=value`, as arms and models have between their brackets."""

from __future__ import annotations

import re
from collections.abc import Iterable

from poc.errors import BadInput

_NEXT_PAIR = re.compile(r",(?=\s*\w+\s*=)")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|[\[\]{{}}]")


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """Each `name=value` as an item. Raises `BadInput`, also for a name with two values."""
    params: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or not name.isidentifier():
            raise BadInput(f"Cannot read {pair!r}. Write it as name=value.")
        if params.setdefault(name, value) != value:
            raise BadInput(f"{name} is given twice, as {params[name]!r} and as {value!r}.")
    return params


def parse_list(listed: str) -> dict[str, str]:
    """The pairs of `a=1,b=x[c=2,d=3]`. A comma inside brackets belongs to the value."""
    return parse_pairs(split_outside_brackets(listed, _NEXT_PAIR) if listed.strip() else [])


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """Split at each separator that no pair of brackets or braces encloses."""
    masked, opened = list(text), []
    for token in _TOKEN.finditer(text):
        if token[0] in ("[", "{"):
            opened.append(token.start())
        elif token[0] in ("]", "}") and opened:
            start = opened.pop()
            masked[start : token.end()] = "#" * (token.end() - start)
    parts, start = [], 0
    for found in separator.finditer("".join(masked)):
        parts.append(text[start : found.start()])
        start = found.end()
    return [*parts, text[start:]]

"""Collects what is sent to agents and what they answer, for `poc check`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from poc.files.json_values import strict_json

_open: ContextVar[list[dict[str, Any]] | None] = ContextVar("poc_exchanges", default=None)


@contextmanager
def watching() -> Iterator[list[dict[str, Any]]]:
    """Collects `{"what": ..., "content": ...}` for each `show` in the block."""
    seen: list[dict[str, Any]] = []
    token = _open.set(seen)
    try:
        yield seen
    finally:
        _open.reset(token)


def is_watched() -> bool:
    return _open.get() is not None


def show(what: str, content: object) -> None:
    """Note one step of an exchange, if anyone is watching. It must hold no key."""
    if (seen := _open.get()) is not None:
        seen.append({"what": what, "content": strict_json(content)})

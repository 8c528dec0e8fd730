"""Collects the model calls made inside a block."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

Call = dict[str, Any]

_open: ContextVar[tuple[list[Call], ...]] = ContextVar("poc_recordings", default=())


class recording:
    """`with recording() as calls:` collects one JSON dict per model call, including failed calls.

    It covers tasks started inside the block. An outer block also gets the calls of an inner one.
    """

    # A class, because this wraps every turn and a generator costs several times as much to enter.
    __slots__ = ("_token",)

    def __enter__(self) -> list[Call]:
        calls: list[Call] = []
        self._token = _open.set((*_open.get(), calls))
        return calls

    def __exit__(self, *error: object) -> None:
        _open.reset(self._token)


def record(call: Call) -> None:
    """Add a finished call to every open `recording`."""
    for calls in _open.get():
        calls.append(dict(call))

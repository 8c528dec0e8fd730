"""Wakes the sockets that wait for a row to change, whichever worker changes it."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from poc_server.errors import Unavailable
from poc_server.store.database import Database

POLL_S = 0.1
_KEYS_PER_QUERY = 5000


class Watch:
    """This worker's own writes wake at once. Those of others are found by one query for all who wait."""

    def __init__(self, database: Database, key: sa.Column[str], *marks: sa.Column[Any]) -> None:
        self._database = database
        self._query = sa.select(key, *marks).where(key.in_(sa.bindparam("keys", expanding=True)))
        self._bells: dict[str, set[asyncio.Event]] = {}
        self._poller: asyncio.Task[None] | None = None

    @contextmanager
    def bell(self, key: str) -> Iterator[asyncio.Event]:
        """An event that is set whenever the row may have changed. Clear it, read, then wait for it."""
        bell = asyncio.Event()
        self._bells.setdefault(key, set()).add(bell)
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())
        try:
            yield bell
        finally:
            self._bells[key].discard(bell)
            if not self._bells[key]:
                del self._bells[key]
            if not self._bells and self._poller:
                self._poller.cancel()
                self._poller = None

    def ring(self, key: str) -> None:
        for bell in self._bells.get(key, ()):
            bell.set()

    async def _poll(self) -> None:
        seen: dict[str, object] = {}
        while True:
            await asyncio.sleep(POLL_S)
            # While the database is away the sockets stay open, and they catch up when it is back.
            with suppress(Unavailable):
                marks = await self._database.read(partial(self._marks, list(self._bells)))
                for key, mark in marks.items():
                    if key not in seen or seen[key] != mark:
                        self.ring(key)
                seen = marks
                continue
            seen = {}
            await asyncio.sleep(1)

    def _marks(self, keys: list[str], connection: sa.Connection) -> dict[str, object]:
        marks: dict[str, object] = dict.fromkeys(keys)
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            rows = connection.execute(self._query, {"keys": keys[start : start + _KEYS_PER_QUERY]})
            marks.update((row[0], row[1:]) for row in rows)
        return marks

"""Wakes the sockets that wait for a row to change, whichever worker changes it."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa

from poc_server.errors import Unavailable
from poc_server.store.database import Database

_POLL_S = 0.1
_RETRY_S = 1
_KEYS_PER_QUERY = 5000


class RowWatcher:
    """Notifies subscribers at once of this worker's writes, and polls once for all other workers'."""

    def __init__(self, database: Database, key: sa.Column[str], *versions: sa.Column[Any]) -> None:
        self._database = database
        self._query = sa.select(key, *versions).where(key.in_(sa.bindparam("keys", expanding=True)))
        self._subscribers: dict[str, set[asyncio.Event]] = {}
        self._poller: asyncio.Task[None] | None = None

    @contextmanager
    def subscribe(self, key: str) -> Iterator[asyncio.Event]:
        """An event that is set whenever the row may have changed. Clear it, read, then wait for it."""
        signal = asyncio.Event()
        self._subscribers.setdefault(key, set()).add(signal)
        if self._poller is None:
            self._poller = asyncio.create_task(self._poll())
        try:
            yield signal
        finally:
            self._subscribers[key].discard(signal)
            if not self._subscribers[key]:
                del self._subscribers[key]
            if not self._subscribers and self._poller:
                self._poller.cancel()
                self._poller = None

    def notify(self, key: str) -> None:
        for signal in self._subscribers.get(key, ()):
            signal.set()

    async def _poll(self) -> None:
        seen: dict[str, object] = {}
        while True:
            await asyncio.sleep(_POLL_S)
            # While the database is down the sockets stay open, and they catch up when it is back.
            try:
                versions = await self._database.read(partial(self._versions, list(self._subscribers)))
            except Unavailable:
                versions = {}
                await asyncio.sleep(_RETRY_S)
            for key, version in versions.items():
                if key not in seen or seen[key] != version:
                    self.notify(key)
            seen = versions

    def _versions(self, keys: list[str], connection: sa.Connection) -> dict[str, object]:
        versions: dict[str, object] = dict.fromkeys(keys)
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            rows = connection.execute(self._query, {"keys": keys[start : start + _KEYS_PER_QUERY]})
            versions.update((row[0], row[1:]) for row in rows)
        return versions

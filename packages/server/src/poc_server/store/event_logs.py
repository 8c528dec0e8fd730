"""Ordered logs of JSON events, which a socket on any worker can follow from any point."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import attrs
import sqlalchemy as sa

from poc.files.json_values import strict_json
from poc_server.errors import Conflict, Unavailable
from poc_server.store.database import Database
from poc_server.store.tables import log_entries, logs
from poc_server.store.watch import RowWatcher

_PAGE = 200


@attrs.frozen
class LogEntry:
    seq: int
    """Counts from 1, without gaps."""
    created_at: float
    data: dict[str, Any]


class EventLogs:
    """Named event logs. A log is created by its first entry; name it `<plugin>/<id>`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._watcher = RowWatcher(database, logs.c.name, logs.c.seq, logs.c.closed)

    async def append(self, name: str, *events: Mapping[str, Any], close: bool = False) -> int:
        """Add all the events or none, and return the last sequence number. `close` makes them the last.

        Raises `Conflict` if the log is closed.
        """
        stored = [strict_json(event) for event in events]
        # The log's row stays locked until the commit, so entries become visible in their order.
        advance = (
            self._database.upsert(logs)
            .values(name=name, seq=len(stored), closed=close)
            .on_conflict_do_update(
                index_elements=[logs.c.name],
                set_={"seq": logs.c.seq + len(stored), "closed": close},
                where=~logs.c.closed,
            )
            .returning(logs.c.seq)
        )

        def write(connection: sa.Connection) -> int:
            last: int | None = connection.scalar(advance)
            if last is None:
                raise Conflict(f"The event log {name!r} is closed, so nothing can be added.")
            numbered = enumerate(stored, last - len(stored) + 1)
            if rows := [{"log": name, "seq": n, "created_at": time.time(), "data": e} for n, e in numbered]:
                connection.execute(log_entries.insert(), rows)
            return last

        last = await self._database.write(write)
        self._watcher.notify(name)
        return last

    async def read(self, name: str) -> list[LogEntry]:
        return await self._database.read(partial(_entries, name, 0, None))

    async def follow(self, name: str, *, after: int = 0) -> AsyncGenerator[LogEntry, None]:
        """The entries above `after`, then each new one, until the log is closed."""
        with self._watcher.subscribe(name) as signal:
            while True:
                signal.clear()
                with suppress(Unavailable):
                    closed, entries = await self._database.read(partial(_tail, name, after))
                    for entry in entries:
                        yield entry
                        after = entry.seq
                    if len(entries) == _PAGE:
                        continue
                    if closed:
                        return
                await signal.wait()


def _tail(name: str, after: int, connection: sa.Connection) -> tuple[bool | None, list[LogEntry]]:
    """Whether the log is closed, and a page of entries. Reading `closed` first means none is missed."""
    closed = connection.scalar(sa.select(logs.c.closed).where(logs.c.name == name))
    return closed, _entries(name, after, _PAGE, connection)


def _entries(name: str, after: int, limit: int | None, connection: sa.Connection) -> list[LogEntry]:
    columns = log_entries.c
    query = sa.select(columns.seq, columns.created_at, columns.data).order_by(columns.seq).limit(limit)
    return [
        LogEntry(*row) for row in connection.execute(query.where(columns.log == name, columns.seq > after))
    ]

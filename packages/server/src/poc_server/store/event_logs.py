"""Ordered logs of JSON events, which a socket on any worker can follow from any point."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from poc.files.json_values import strict_json
from poc_server.errors import Conflict, Unavailable
from poc_server.store.database import Database
from poc_server.store.tables import log_entries, logs
from poc_server.store.watch import Watch

_PAGE = 200


class Entry(NamedTuple):
    seq: int
    """Counts from 1, without gaps."""
    created_at: float
    data: dict[str, Any]


class EventLogs:
    """Logs by name. A log begins with its first entry; name it `<plugin>/<id>`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._watch = Watch(database, logs.c.name, logs.c.seq, logs.c.closed)

    async def append(
        self, name: str, *events: Mapping[str, Any], close: bool = False, after: int | None = None
    ) -> int:
        """Add all the events or none, and return the last sequence number. `close` makes them the last.

        Raises `Conflict` if the log is closed, or if `after` is given and the log does not end there.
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
            if last is None or after not in (None, last - len(stored)):
                raise Conflict("The log is closed." if last is None else "The log has grown meanwhile.")
            numbered = enumerate(stored, last - len(stored) + 1)
            if rows := [{"log": name, "seq": n, "created_at": time.time(), "data": e} for n, e in numbered]:
                connection.execute(log_entries.insert(), rows)
            return last

        last = await self._database.write(write)
        self._watch.ring(name)
        return last

    async def read(self, name: str, *, after: int = 0, limit: int | None = None) -> list[Entry]:
        """The entries whose sequence number is above `after`."""
        return await self._database.read(partial(_entries, name, after, limit))

    async def follow(self, name: str, *, after: int = 0) -> AsyncGenerator[Entry, None]:
        """The entries above `after`, then each new one, until the log is closed or deleted."""
        existed = False
        with self._watch.bell(name) as bell:
            while True:
                bell.clear()
                with suppress(Unavailable):
                    closed, entries = await self._database.read(partial(_tail, name, after))
                    for entry in entries:
                        yield entry
                        after = entry.seq
                    if len(entries) == _PAGE:
                        continue
                    if closed or (existed and closed is None):
                        return
                    existed = closed is not None
                await bell.wait()

    async def delete(self, name: str) -> None:
        statement = logs.delete().where(logs.c.name == name)
        await self._database.write(lambda connection: connection.execute(statement))
        self._watch.ring(name)


def _tail(name: str, after: int, connection: sa.Connection) -> tuple[bool | None, list[Entry]]:
    """In this order, so that a log which reads as closed has no entries still to come."""
    closed = connection.scalar(sa.select(logs.c.closed).where(logs.c.name == name))
    return closed, _entries(name, after, _PAGE, connection)


def _entries(name: str, after: int, limit: int | None, connection: sa.Connection) -> list[Entry]:
    columns = log_entries.c
    query = sa.select(columns.seq, columns.created_at, columns.data).order_by(columns.seq).limit(limit)
    return [Entry(*row) for row in connection.execute(query.where(columns.log == name, columns.seq > after))]

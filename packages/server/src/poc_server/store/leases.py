"""Named locks that one worker holds at a time, and that expire if it dies."""

from __future__ import annotations

import asyncio
import time
import uuid
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

import sqlalchemy as sa

from poc_server.errors import Busy, Conflict, Unavailable
from poc_server.store.database import Database
from poc_server.store.tables import leases

T = TypeVar("T")


class Leases:
    def __init__(self, database: Database, seconds: float) -> None:
        self._database = database
        self.seconds = seconds

    async def take(self, name: str, *, pool: str = "", limit: int | None = None) -> str:
        """Take a lease; returns the holder id. Raises `Conflict` if it is held, `Busy` if `pool` is full."""
        holder = uuid.uuid4().hex

        def write(connection: sa.Connection) -> None:
            self._database.exclude_others(connection)
            now = time.time()
            connection.execute(leases.delete().where(leases.c.expires_at < now))
            held = connection.scalars(sa.select(leases.c.name).where(leases.c.pool == pool)).all()
            if name in held:
                raise Conflict(f"{name} is already running.")
            if limit is not None and len(held) >= limit:
                raise Busy(f"The limit of {limit} {pool} at once is reached. Try again when one has ended.")
            row = {"name": name, "pool": pool, "holder": holder, "expires_at": now + self.seconds}
            connection.execute(leases.insert(), row)

        await self._database.write(write)
        return holder

    async def held(self, name: str) -> bool:
        query = sa.select(1).where(leases.c.name == name, leases.c.expires_at >= time.time())
        return bool(await self._database.select(query))

    async def keep_during(self, name: str, holder: str, work: Awaitable[T]) -> T:
        """Await `work`, then give the lease up. If it is lost first, cancel the work and raise."""
        task, keeper = asyncio.ensure_future(work), asyncio.create_task(self._renew(name, holder))
        try:
            await asyncio.wait([task, keeper], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                raise Unavailable(f"{name} was stopped, because this worker could not renew its lease.")
            return task.result()
        finally:
            task.cancel()
            keeper.cancel()
            await asyncio.wait([task, keeper])
            release = leases.delete().where(leases.c.name == name, leases.c.holder == holder)
            with suppress(Unavailable):
                await self._database.execute(release)

    async def _renew(self, name: str, holder: str) -> None:
        """Keep renewing the lease. Returns once it may have expired."""
        mine = leases.update().where(leases.c.name == name, leases.c.holder == holder)
        expires_at = time.time() + self.seconds
        while (left := expires_at - time.time()) > 0:
            await asyncio.sleep(min(left, self.seconds / 4))
            until = time.time() + self.seconds
            renewal = self._database.execute(mine.values(expires_at=until))
            with suppress(Unavailable, TimeoutError):
                if not await asyncio.wait_for(renewal, max(expires_at - time.time(), self.seconds / 4)):
                    return
                expires_at = until

"""Background work: runs, which count against a limit, and periodic tasks."""

from __future__ import annotations

import asyncio
import contextvars
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import attrs

from poc.errors import PocError
from poc_server.errors import Busy, Conflict, Unavailable
from poc_server.store.leases import Leases

T = TypeVar("T")

_SHUTDOWN_S = 8.0
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 60.0

log = logging.getLogger(__name__)


@attrs.frozen
class _Pause:
    """The wait after a failure. It doubles with each failure in a row."""

    seconds: float
    until: float


class Runs:
    """Runs background tasks: at most `limit` at once over all workers, and only one for each name."""

    def __init__(self, leases: Leases, pool: str, limit: int) -> None:
        self._leases = leases
        self._pool = pool
        self._limit = limit
        self._tasks: set[asyncio.Task[None]] = set()
        self._pauses: dict[str, _Pause] = {}

    async def start(
        self, name: str, work: Callable[[], Awaitable[object]], *, back_off: bool = False
    ) -> None:
        """Run `work()` in the background. Raises `Busy` at the limit, `Conflict` if `name` is running.

        The work is cancelled when the server stops. Whatever else it raises is logged. A periodic task
        passes `back_off`: after the work has failed, `name` is then `Busy` for a pause, as in `repeat`.
        """
        if back_off and (left := self._pause_left(name)):
            raise Busy(f"{name} has just failed. It can be started again in {left:.0f} s.")
        holder = await self._leases.take(name, pool=self._pool, limit=self._limit)
        self._spawn(self._attempt(name, self._leases.keep_during(name, holder, work())))

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Await `work()` while it counts as a run. Raises `Busy` at the limit."""
        name = f"run {uuid.uuid4().hex}"
        holder = await self._leases.take(name, pool=self._pool, limit=self._limit)
        return await self._leases.keep_during(name, holder, work())

    async def alive(self, name: str) -> bool:
        """Whether some worker is running it. After a crash this turns false within `lease_seconds`."""
        return await self._leases.held(name)

    def repeat(self, name: str, every_s: float, work: Callable[[], Awaitable[object]]) -> None:
        """Call `work` every `every_s` seconds, on one worker at a time. It does not count as a run.

        After a failure it pauses for longer: 1 s, doubling with each failure in a row, up to a minute.
        """

        async def lead() -> None:
            while True:
                await self._attempt(name, work())
                await asyncio.sleep(every_s + self._pause_left(name))

        async def stand_by() -> None:
            while True:
                with suppress(Conflict, Unavailable):
                    await self._leases.keep_during(name, await self._leases.take(name), lead())
                await asyncio.sleep(self._leases.seconds / 4)

        self._spawn(stand_by())

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=_SHUTDOWN_S)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        # A fresh context, or the task would keep the request that began it alive.
        task = asyncio.create_task(work, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _attempt(self, name: str, work: Awaitable[object]) -> None:
        """Await `work`. If it fails, log that and begin a pause."""
        try:
            await work
        except PocError as error:
            log.warning("%s: %s", name, error)
        except Exception:
            log.exception("%s failed", name)
        else:
            self._pauses.pop(name, None)
            return
        now, last = time.monotonic(), self._pauses.get(name)
        seconds = min(2 * last.seconds, _LONGEST_PAUSE_S) if last else _FIRST_PAUSE_S
        # Forget the names that nobody has tried again.
        self._pauses = {key: one for key, one in self._pauses.items() if one.until + _LONGEST_PAUSE_S > now}
        self._pauses[name] = _Pause(seconds, now + seconds)

    def _pause_left(self, name: str) -> float:
        pause = self._pauses.get(name)
        return max(0.0, pause.until - time.monotonic()) if pause else 0.0

"""Group commit for SQLite: the writes that are waiting share one transaction, and so one flush to disk."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from poc_server.errors import Unavailable

T = TypeVar("T")


class _Write(NamedTuple):
    work: Callable[[sa.Connection], Any]
    done: asyncio.Future[Any]


class GroupCommit:
    """Runs writes in order on one thread. Each is answered only once its transaction is committed."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[sa.Connection]]) -> None:
        self._transaction = transaction
        self._thread = ThreadPoolExecutor(1, "poc-writer")
        self._lock = threading.Lock()
        self._waiting: list[_Write] = []
        self._scheduled = False

    async def write(self, work: Callable[[sa.Connection], T]) -> T:
        loop = asyncio.get_running_loop()
        done: asyncio.Future[T] = loop.create_future()
        with self._lock:
            self._waiting.append(_Write(work, done))
        # Requests that are ready, or already on a socket, get to join the group first.
        loop.call_soon(loop.call_soon, self._schedule, done)
        return await done

    def close(self) -> None:
        self._thread.shutdown()

    def _schedule(self, done: asyncio.Future[Any]) -> None:
        with self._lock:
            if self._waiting and not self._scheduled:
                try:
                    self._thread.submit(self._commit_waiting)
                except RuntimeError as closed:
                    _answer(done, None, closed)
                else:
                    self._scheduled = True

    def _commit_waiting(self) -> None:
        with self._lock:
            group, self._waiting, self._scheduled = self._waiting, [], False
        if group := [write for write in group if not write.done.cancelled()]:
            self._commit(group)

    def _commit(self, group: list[_Write]) -> None:
        failure: Exception | None = None
        try:
            with self._transaction() as connection:
                results = [write.work(connection) for write in group]
        except Exception as error:  # noqa: BLE001 - raised in the task that waits
            failure, results = error, [None] * len(group)
        if failure and len(group) > 1 and not isinstance(failure, Unavailable):
            # One write was refused and all were rolled back. Alone, it cannot take the others with it.
            for write in group:
                self._commit([write])
            return
        for write, result in zip(group, results, strict=True):
            with suppress(RuntimeError):  # Its event loop is closed.
                write.done.get_loop().call_soon_threadsafe(_answer, write.done, result, failure)


def _answer(done: asyncio.Future[Any], result: object, failure: Exception | None) -> None:
    if done.cancelled():
        return
    if failure:
        done.set_exception(failure)
    else:
        done.set_result(result)

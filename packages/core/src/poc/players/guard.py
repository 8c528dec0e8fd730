"""Runs a stranger's code so that nothing it raises, swallows or waits for reaches the caller."""

from __future__ import annotations

import asyncio
import contextvars
import threading
import types
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Generic, TypeVar

from poc.players.stalls import Clock, Interrupted

T = TypeVar("T")

_GRACE_S = 1.0
"""How long cancelled code has to clean up before it is cancelled again."""


class OutOfTime(Exception):
    """Kept apart from TimeoutError, which the guarded code may raise for reasons of its own."""


class Escaped(Exception):
    """Stands for a SystemExit or a CancelledError that the guarded code raised by itself."""


async def guarded(work: Awaitable[T], timeout: float) -> T:
    """The result of `work`. It raises only Exceptions, and `OutOfTime` after `timeout` seconds."""
    return await _Call(work, timeout).result()


def in_thread(function: Callable[..., T], *args: Any) -> Awaitable[T]:
    """Like `asyncio.to_thread`, but a call that hangs keeps neither a pool nor the process waiting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def call() -> None:
        try:
            future.set_result(function(*args))
        except BaseException as error:  # noqa: BLE001 - handed to the waiting task
            future.set_exception(_contained(error))

    threading.Thread(target=contextvars.copy_context().run, args=[call], daemon=True).start()
    return asyncio.wrap_future(future)


def _contained(error: BaseException) -> Exception:
    if isinstance(error, Interrupted):
        return OutOfTime()
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return Escaped(repr(error))


class _Call(Generic[T]):
    def __init__(self, work: Awaitable[T], timeout: float) -> None:
        self._loop = asyncio.get_running_loop()
        self._clock = Clock(timeout)
        self._answer: asyncio.Future[T] = self._loop.create_future()
        self._timer = self._loop.call_later(timeout, self._check_time)
        self._task = self._loop.create_task(self._run(work))
        self._work = work

    async def result(self) -> T:
        try:
            return await self._answer
        finally:
            self._timer.cancel()
            if self._task.cancel():
                self._loop.call_later(_GRACE_S, self._task.cancel)
                self._task.add_done_callback(self._close)

    def _close(self, _: object) -> None:
        """Work that was given up on is closed, and nobody is left to hear what its clean-up raises."""
        if close := getattr(self._work, "close", None):
            with suppress(Exception):
                close()

    def _check_time(self) -> None:
        if (left := self._clock.left()) > 0:
            self._timer = self._loop.call_later(left, self._check_time)
        elif not self._answer.done():
            self._answer.set_exception(OutOfTime())

    async def _run(self, work: Awaitable[T]) -> None:
        try:
            value = await self._stepwise(work.__await__())
            if self._clock.left() < 0:
                raise OutOfTime
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001 - handed to the caller
            if not self._answer.done():
                self._answer.set_exception(_contained(error))
        else:
            if not self._answer.done():
                self._answer.set_result(value)

    @types.coroutine
    def _stepwise(self, steps: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        """`await`, but on the clock, and giving up on code that swallows its cancellation."""
        thrown: BaseException | None = None
        told_to_stop = False
        while True:
            try:
                with self._clock:
                    waiting_on = steps.send(None) if thrown is None else steps.throw(thrown)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            try:
                thrown = None
                yield waiting_on
            except (Exception, asyncio.CancelledError) as error:
                if isinstance(error, asyncio.CancelledError) and self._answer.done():
                    if told_to_stop:
                        raise
                    told_to_stop = True
                thrown = error

"""Runs a player's code under a time limit, and turns whatever it raises into an ordinary exception.

Time for which one player blocks the event loop is not charged to the others. A player that never yields is
interrupted, which works only on the main thread: the command line, scripts and notebooks. On Windows, a
call that blocks outside Python, such as a sleep, is interrupted only once it returns.
"""

from __future__ import annotations

import asyncio
import contextvars
import dis
import inspect
import os
import signal
import threading
import time
import types
from _thread import interrupt_main
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_BRIEF_S = 0.001
"""After holding the event loop for longer than this, a call lets other tasks run."""
_GRACE_S = 1.0
"""How long cancelled code has to clean up before it is cancelled again."""


class OutOfTime(Exception):
    """The time limit passed. It is not a TimeoutError, since the player's code may raise those itself."""


class Escaped(Exception):
    """Replaces a SystemExit or a CancelledError that the player's code raised itself."""


async def guarded(work: Awaitable[T], timeout: float) -> T:
    """Await `work`. Raises `OutOfTime` after `timeout` seconds, and only ever raises an `Exception`."""
    return await _TimedCall(work, timeout).result()


async def guarded_call(function: Callable[[], T], timeout: float) -> T:
    """Like `guarded`, for code that never awaits. It needs no task or timer, which is far quicker."""
    clock, started = Clock(timeout), time.monotonic()
    try:
        with clock:
            value = contextvars.copy_context().run(function)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001 - raised again as an ordinary exception
        raise _contained(error)  # noqa: B904 - it is usually the same error, whose cause must stay
    if clock.left() < 0:
        raise OutOfTime
    if time.monotonic() - started > _BRIEF_S:
        await asyncio.sleep(0)
    return value


def never_awaits(function: object) -> bool:
    """Whether it is an `async def` with no `await`, `async with` or `async for` in it."""
    return inspect.iscoroutinefunction(function) and _has_no_await(getattr(function, "__code__", None))


@lru_cache(maxsize=256)
def _has_no_await(code: object) -> bool:
    if not isinstance(code, types.CodeType) or not code.co_flags & inspect.CO_COROUTINE:
        return False
    return all(step.opname != "YIELD_VALUE" for step in dis.get_instructions(code))


def in_thread(function: Callable[..., T], *args: Any) -> Awaitable[T]:
    """Like `asyncio.to_thread`, but on a daemon thread, so that a hung call cannot block exit."""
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


class _TimedCall(Generic[T]):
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
        """Close abandoned work, ignoring any error from its clean-up."""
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
        """Like `await`, but times each step, and abandons code that ignores its cancellation."""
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


_POLL_S = 0.1


class Interrupted(BaseException):
    """Raised inside a player that is out of time. Not an Exception, so that it is seldom caught."""


class _ThreadTime(threading.local):
    held_s = 0.0
    """The total time for which players' code has blocked this thread."""


_thread = _ThreadTime()


class Clock:
    """The time one call has left. Use it as a context around each stretch of the player's own code."""

    def __init__(self, limit_s: float) -> None:
        self._deadline = time.monotonic() + limit_s - _thread.held_s
        self._entered = 0.0
        self._watchdog = _watchdog() if threading.current_thread() is threading.main_thread() else None

    def left(self) -> float:
        return self._deadline + _thread.held_s - time.monotonic()

    def __enter__(self) -> None:
        self._entered = time.monotonic()
        if self._watchdog:
            self._watchdog.watch(max(self._deadline + _thread.held_s, self._entered + _POLL_S))

    def __exit__(self, *_: object) -> None:
        if self._watchdog:
            self._watchdog.due = None
        held = time.monotonic() - self._entered
        _thread.held_s += held
        self._deadline -= held


class _Watchdog:
    def __init__(self, number: int) -> None:
        self._signal = number
        self.due: float | None = None
        self._awake = threading.Event()
        signal.signal(number, self._interrupt)
        threading.Thread(target=self._poll, args=[threading.get_ident()], daemon=True).start()

    def watch(self, due: float) -> None:
        self.due = due
        if not self._awake.is_set():
            self._awake.set()

    def _overdue(self) -> bool:
        due = self.due
        return due is not None and time.monotonic() > due

    def _poll(self, main_thread: int) -> None:
        while self._awake.wait():
            time.sleep(_POLL_S)
            self._awake.clear()
            if self.due is not None:
                self._awake.set()
            if self._overdue() and hasattr(signal, "pthread_kill"):
                signal.pthread_kill(main_thread, self._signal)  # a real signal also ends a system call
            elif self._overdue():
                interrupt_main(signal.Signals(self._signal))

    def _interrupt(self, *_: object) -> None:
        if self._overdue():
            # Give the code time to unwind before the next interrupt.
            self.due = time.monotonic() + _POLL_S
            raise Interrupted


def _spare_signal() -> int:
    """SIGURG, which almost nothing uses. Windows lacks it, and there no other process can send SIGABRT."""
    return getattr(signal, "SIGURG", signal.SIGABRT)


@cache
def _watchdog() -> _Watchdog | None:
    """Start the watchdog, unless the program has its own use for the signal."""
    return _Watchdog(_spare_signal()) if signal.getsignal(_spare_signal()) == signal.SIG_DFL else None


def _forget_watchdog() -> None:
    if isinstance(getattr(signal.getsignal(_spare_signal()), "__self__", None), _Watchdog):
        signal.signal(_spare_signal(), signal.SIG_DFL)
    _watchdog.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_watchdog)

"""Keeps time for players that block the event loop, and interrupts one that never lets go.

Time that one player holds the loop is not charged to the others. The interrupt is a signal, so it
reaches only a loop on the main thread of a POSIX process: the command line, scripts and notebooks.
"""

from __future__ import annotations

import os
import signal
import threading
import time
from functools import cache

_POLL_S = 0.1


class Interrupted(BaseException):
    """Raised inside a player that is out of time. Not an Exception, so that it is seldom caught."""


class _Thread(threading.local):
    held_s = 0.0
    """How long players' code has held this thread in all."""


_thread = _Thread()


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
    def __init__(self) -> None:
        self.due: float | None = None
        self._awake = threading.Event()
        signal.signal(signal.SIGURG, self._interrupt)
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
            if self._overdue():
                signal.pthread_kill(main_thread, signal.SIGURG)

    def _interrupt(self, *_: object) -> None:
        if self._overdue():
            # Time to unwind before the next one.
            self.due = time.monotonic() + _POLL_S
            raise Interrupted


@cache
def _watchdog() -> _Watchdog | None:
    """SIGURG, because almost nothing uses it and a stray one is ignored."""
    if not hasattr(signal, "SIGURG") or signal.getsignal(signal.SIGURG) != signal.SIG_DFL:
        return None
    return _Watchdog()


def _forget_watchdog() -> None:
    if isinstance(getattr(signal.getsignal(signal.SIGURG), "__self__", None), _Watchdog):
        signal.signal(signal.SIGURG, signal.SIG_DFL)
    _watchdog.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_watchdog)

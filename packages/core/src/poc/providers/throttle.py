"""An adaptive limit on concurrent calls to one model: halved on HTTP 429, raised slowly on success."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections import deque
from concurrent.futures import Future


class Throttle:
    """A first-come, first-served semaphore with a changing limit, usable from any thread's event loop."""

    def __init__(self) -> None:
        self.limit = math.inf
        self._resume_at = 0.0
        self._in_flight = 0
        self._cuts = 0
        self._waiting: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    @property
    def pause(self) -> float:
        """Seconds until the server's last Retry-After is over."""
        return max(0.0, self._resume_at - time.monotonic())

    async def enter(self) -> int:
        """Wait for a free slot. Returns the number of limit cuts so far, to pass to `slow_down`."""
        with self._lock:
            if not self._waiting and self._in_flight + 1 <= self.limit:
                self._in_flight += 1
                return self._cuts
            slot: Future[None] = Future()
            self._waiting.append(slot)
            self._admit()
        try:
            await asyncio.wrap_future(slot)
        except asyncio.CancelledError:
            if not slot.cancel():
                self.leave()
            raise
        return self._cuts

    def leave(self) -> None:
        with self._lock:
            self._in_flight -= 1
            self._admit()

    def speed_up(self) -> None:
        with self._lock:
            self.limit += 1 / self.limit

    def slow_down(self, cuts_at_entry: int, pause: float) -> None:
        with self._lock:
            self._resume_at = max(self._resume_at, time.monotonic() + pause)
            # Calls that began before the last cut say nothing about the new limit.
            if cuts_at_entry == self._cuts:
                self._cuts += 1
                self.limit = max(1.0, min(self.limit, self._in_flight) / 2)

    def remove_limit(self) -> None:
        """Wake every waiting call, so that each finds out that the run has stopped."""
        with self._lock:
            self.limit = math.inf
            self._admit()

    def _admit(self) -> None:
        while self._waiting and self._in_flight + 1 <= self.limit:
            slot = self._waiting.popleft()
            if slot.set_running_or_notify_cancel():
                self._in_flight += 1
                slot.set_result(None)

"""Waits for async work from sync code, also inside a running event loop such as a notebook's."""

from __future__ import annotations

import asyncio
import atexit
import contextvars
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

Wait = Callable[[Awaitable[Any]], Awaitable[Any]]
"""How a coroutine waits for I/O: `on_loop` or `blocking`. It lets one body serve async and sync callers."""

_THREAD = "poc-loop"
_CLOSING_S = 2.0
_loop_is_held = contextvars.ContextVar("poc_loop_is_held", default=False)
"""True in any work that the background loop is blocked on, whichever thread runs it."""


def wait_for(work: Awaitable[T]) -> T:
    """Run `work` on a background loop. One loop serves every call, so clients keep their connections."""

    async def awaited() -> T:
        return await work

    if threading.current_thread().name == _THREAD or _loop_is_held.get():
        # An engine is playing an episode of its own; waiting on the loop that it blocks would never end.
        context = contextvars.copy_context()
        context.run(_loop_is_held.set, True)
        with ThreadPoolExecutor(1, _THREAD) as pool:
            return pool.submit(context.run, lambda: asyncio.run(awaited())).result()
    future = asyncio.run_coroutine_threadsafe(awaited(), _loop())
    try:
        return future.result()
    finally:
        future.cancel()


def on_loop(work: Awaitable[T]) -> Awaitable[T]:
    """Wait on the caller's event loop."""
    return work


async def blocking(work: Awaitable[T]) -> T:
    """Wait by blocking the thread, so that the awaiting coroutine never suspends."""
    return wait_for(work)


async def gather_or_cancel(work: Iterable[Awaitable[T]]) -> list[T]:
    """Await everything concurrently. Unlike `asyncio.gather`, the first failure cancels the rest."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def run_inline(body: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that waits only through `blocking`. It needs no event loop until there is I/O."""
    try:
        body.send(None)
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    raise RuntimeError("The coroutine awaited something other than `blocking`.")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    atexit.register(_close_clients, loop, os.getpid())
    return loop


def _close_clients(loop: asyncio.AbstractEventLoop, process: int) -> None:
    """End the loop's async generators, as `asyncio.run` does. Clients close their connections there."""
    if process == os.getpid():
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(_CLOSING_S)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_loop.cache_clear)

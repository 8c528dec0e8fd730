"""Works on many conversations at once, within what the models allow."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from poc import providers

_WITHOUT_A_MODEL = 32
"""Enough for the reader `local` to read them in batches."""

Item = TypeVar("Item")
Result = TypeVar("Result")


async def map_concurrently(
    work: Callable[[Item], Awaitable[Result]], items: Iterable[Item], models: Iterable[str | None]
) -> list[Result]:
    """The results of `work`, in the items' order. `models` are those that it calls."""
    limits = map(providers.suggested_concurrency, filter(None, models))
    room = asyncio.Semaphore(min(limits, default=_WITHOUT_A_MODEL))

    async def in_turn(item: Item) -> Result:
        async with room:
            return await work(item)

    return await asyncio.gather(*map(in_turn, items))

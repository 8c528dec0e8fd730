"""Caches provider instances per event loop, because a connection cannot move between loops."""

from __future__ import annotations

import asyncio
import atexit
import os
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import TYPE_CHECKING

import attrs

from poc.providers.protocol import Endpoint, Provider, ProviderSpec

if TYPE_CHECKING:
    from poc.providers.adapting import Change


@attrs.frozen
class Connection:
    """A provider instance, and what has been learned about its server."""

    provider: Provider
    changes: dict[str, set[Change]] = attrs.field(factory=dict)
    """For each model, the changes after which the server took a request. Later requests start with them."""


class _Pool:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.connections: dict[tuple[ProviderSpec, Endpoint], Connection] = {}
        self.process = os.getpid()
        self.lifetime = self._until_closed(loop)

    async def _until_closed(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
        """Close the providers when the loop ends. asyncio closes open async generators at that point."""
        try:
            yield
        finally:
            _pools.pop(loop, None)
            for connection in self.connections.values():
                if close := getattr(connection.provider, "aclose", None):
                    await close()


_pools: dict[asyncio.AbstractEventLoop, _Pool] = {}


async def connect(spec: ProviderSpec, endpoint: Endpoint) -> Connection:
    """This event loop's connection to the endpoint, made at first use."""
    loop = asyncio.get_running_loop()
    pool = _pools.get(loop)
    if pool is None:
        pool = _pools[loop] = _Pool(loop)
        await anext(pool.lifetime)
        await _close_abandoned()
    key = (spec, endpoint)
    connection = pool.connections.get(key)
    if connection is None:
        connection = pool.connections[key] = Connection(spec.factory(endpoint))
    return connection


async def _close_abandoned() -> None:
    """Close the providers of loops that were closed by hand, which skips their async generators."""
    for loop in [loop for loop in list(_pools) if loop.is_closed()]:
        if pool := _pools.pop(loop, None):
            with suppress(RuntimeError):  # A plugin's client may need its own loop for this.
                await pool.lifetime.aclose()


@atexit.register
def _close_at_exit() -> None:
    for loop, pool in list(_pools.items()):
        if pool.process == os.getpid() and not (loop.is_running() or loop.is_closed()):
            loop.run_until_complete(pool.lifetime.aclose())
    if any(loop.is_closed() for loop in list(_pools)):
        asyncio.run(_close_abandoned())

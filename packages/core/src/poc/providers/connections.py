"""Caches provider instances per event loop, because a connection cannot move between loops."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator

import attrs

from poc.providers.models import ResolvedModel
from poc.providers.protocol import Endpoint, Provider, ProviderSpec


@attrs.frozen
class Connection:
    """A provider instance, and what has been learned about its server."""

    provider: Provider
    unsupported: set[tuple[str, str]] = attrs.field(factory=set)
    """The (model, parameter) pairs that the server rejected. They are not sent again."""


class _Pool:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.connections: dict[tuple[ProviderSpec, Endpoint], Connection] = {}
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


async def connect(model: ResolvedModel) -> Connection:
    loop = asyncio.get_running_loop()
    pool = _pools.get(loop)
    if pool is None:
        for other in list(_pools):
            if other.is_closed():
                _pools.pop(other, None)
        pool = _pools[loop] = _Pool(loop)
        await anext(pool.lifetime)
    key = (model.spec, model.endpoint)
    connection = pool.connections.get(key)
    if connection is None:
        connection = pool.connections[key] = Connection(model.spec.factory(model.endpoint))
    return connection

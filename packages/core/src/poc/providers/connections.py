"""Open providers, kept per event loop because a connection cannot move between loops."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator

import attrs

from poc.providers.models import ResolvedModel
from poc.providers.protocol import Endpoint, Provider, ProviderSpec


@attrs.frozen
class Connection:
    provider: Provider
    unsupported: set[tuple[str, str]] = attrs.field(factory=set)
    """Pairs of a model and a parameter that the server turned down, so that it is asked only once."""


class _Pool:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.connections: dict[tuple[ProviderSpec, Endpoint], Connection] = {}
        self.lifetime = self._until_closed(loop)

    async def _until_closed(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
        """A loop closes its open generators as it ends, so a script that forgets `aclose` leaks nothing."""
        try:
            yield
        finally:
            _pools.pop(loop, None)
            for connection in self.connections.values():
                if close := getattr(connection.provider, "aclose", None):
                    await close()


_pools: dict[asyncio.AbstractEventLoop, _Pool] = {}


async def connect(target: ResolvedModel) -> Connection:
    loop = asyncio.get_running_loop()
    pool = _pools.get(loop)
    if pool is None:
        for other in list(_pools):
            if other.is_closed():
                _pools.pop(other, None)
        pool = _pools[loop] = _Pool(loop)
        await anext(pool.lifetime)
    place = (target.spec, target.endpoint)
    connection = pool.connections.get(place)
    if connection is None:
        connection = pool.connections[place] = Connection(target.spec.factory(target.endpoint))
    return connection


async def aclose() -> None:
    """Close the running loop's connections. A later call opens new ones."""
    if pool := _pools.get(asyncio.get_running_loop()):
        await pool.lifetime.aclose()

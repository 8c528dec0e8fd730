"""Browser sessions. They are kept in the database, so that signing out ends one on every worker."""

from __future__ import annotations

import asyncio
import hmac
import secrets
import time
from contextlib import suppress

from starlette.requests import HTTPConnection

from poc_server.errors import NotFound, Unavailable
from poc_server.plugin_api.services import Services
from poc_server.store.tables import documents

COOKIE = "poc_session"
_COLLECTION = "server.browser session"
_RECHECK_S = 2


class Sessions:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._stored = services.documents(_COLLECTION)
        self._lifetime_s = 3600 * services.settings.session_hours

    async def begin(self) -> str:
        """Store a new session, drop those that have expired, and return the value for its cookie."""
        expired = documents.c.collection == _COLLECTION, documents.c.created_at < self._oldest()
        await self._services.database.execute(documents.delete().where(*expired))
        value = secrets.token_urlsafe(32)
        await self._stored.create({"format_version": 1}, id=self._id(value))
        return value

    async def is_open(self, connection: HTTPConnection) -> bool:
        if value := connection.cookies.get(COOKIE):
            with suppress(NotFound):
                return (await self._stored.get(self._id(value))).created_at >= self._oldest()
        return False

    async def end(self, connection: HTTPConnection) -> None:
        if value := connection.cookies.get(COOKIE):
            await self._stored.delete(self._id(value))

    async def until_ended(self, connection: HTTPConnection) -> None:
        while True:
            await asyncio.sleep(_RECHECK_S)
            with suppress(Unavailable):
                if not await self.is_open(connection):
                    return

    def _oldest(self) -> float:
        return time.time() - self._lifetime_s

    def _id(self, value: str) -> str:
        """A digest, so that a backup holds no cookie. A new API token changes it, and so ends the session."""
        token = self._services.settings.api_token
        key = token.get_secret_value() if token else ""
        return hmac.new(key.encode(), value.encode(errors="replace"), "sha256").hexdigest()

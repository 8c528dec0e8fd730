"""The services that the server passes to routes, tasks and health checks."""

from __future__ import annotations

from typing import Annotated, Any

from fastapi import Depends
from starlette.requests import HTTPConnection

from poc_server.allowlist import Allowlist
from poc_server.episodes.service import Episodes
from poc_server.plugin_api.background import Runs
from poc_server.settings import Settings
from poc_server.store.database import Database
from poc_server.store.documents import Documents
from poc_server.store.event_logs import EventLogs
from poc_server.store.leases import Leases
from poc_server.web.gate.strict import read_json

SERVICES = "poc.services"


class Services:
    """One worker's services. Workers share only the database, so keep no state of your own in memory.

    `settings`, `episodes`, `documents` and `read_json` are public. The rest may change.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.allowlist = Allowlist(settings)
        self.database = Database(settings.database_url.get_secret_value())
        self.episodes = Episodes(self.database, settings, self.allowlist)
        self.logs = EventLogs(self.database)
        leases = Leases(self.database, settings.lease_seconds)
        self.runs = Runs(leases, "runs", settings.max_runs)
        self.comparisons = Runs(leases, "comparisons", settings.max_comparisons)
        self.mounted: tuple[str, ...] = ()
        """The names of the plugins whose routes are served."""
        self.openenv_sessions = 0

    def documents(self, collection: str) -> Documents:
        """A collection of JSON documents. Name it `<plugin>.<noun>`."""
        return Documents(self.database, collection)

    def read_json(self, frame: str | bytes) -> Any:
        """Parse a WebSocket frame with the checks that request bodies get. Raises a `PocError`."""
        return read_json(frame, self.settings.max_text_chars)


async def services_of(connection: HTTPConnection) -> Services:
    """The services for a request or a socket, where a `WithServices` parameter cannot be used."""
    services: Services = connection.scope[SERVICES]
    return services


WithServices = Annotated[Services, Depends(services_of)]
"""Annotate a route's parameter with it to get the `Services`."""

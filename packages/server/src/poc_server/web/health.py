"""The `/health` route, which merges the server's checks with those of its plugins."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field

from poc.errors import describe
from poc.plugins import manager
from poc_server.plugin_api.routes import Routes
from poc_server.plugin_api.services import Services, WithServices

_TIMEOUT_S = 2.0

log = logging.getLogger(__name__)


class Health(BaseModel):
    model_config = ConfigDict(extra="allow")

    status: Literal["healthy"] = Field(description="Always `healthy`. See `db` for the database.")
    scenarios: int
    db: bool = Field(description="Whether the store, and any database that a plugin reads, answers.")
    plugins: list[str]


def add_health(app: FastAPI, served: Sequence[Routes]) -> None:
    @app.get("/health", tags=["server"])
    async def health(services: WithServices) -> Health:
        """Whether the server is up, and what it serves. It needs no token."""
        checks = asyncio.gather(*(_plugin_health(routes, services) for routes in served if routes.health))
        stored, parts = await services.database.reachable(_TIMEOUT_S), await checks
        reply = {key: value for part in parts for key, value in part.items()} | {
            "status": "healthy",
            "scenarios": sum(part.get("scenarios", 0) for part in parts),
            "db": stored and all(part.get("db", True) for part in parts),
            "plugins": [
                name for name in manager.current().names if name not in (manager.CORE, manager.SERVER)
            ],
        }
        return Health.model_validate(reply)


async def _plugin_health(routes: Routes, services: Services) -> Mapping[str, Any]:
    assert routes.health
    try:
        return dict(await asyncio.wait_for(routes.health(services), _TIMEOUT_S))
    except Exception as error:  # noqa: BLE001 - third-party code; the cause is logged
        log.warning("The health check of %s failed: %s", routes.name, describe(error))
        return {"db": False}

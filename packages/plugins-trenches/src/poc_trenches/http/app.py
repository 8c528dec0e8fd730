"""Builds the Trenches app, with its health, capabilities and scenario routes."""

from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel, Field

import poc
from poc import BadInput
from poc_server import Cors, Periodic, Routes, Services, WithServices, error_reply
from poc_trenches.content.replay import bundled_replays
from poc_trenches.content.theatre import Theatre
from poc_trenches.http import health, replies, seat_routes, session_routes, study_routes
from poc_trenches.http.openenv import TrenchesShapes
from poc_trenches.http.sessions import Sessions
from poc_trenches.live.feeds import Feeds
from poc_trenches.settings import TrenchesSettings
from poc_trenches.simulator import as_trenches

_LIVE_EVERY_S = 0.25

router = APIRouter(responses=replies.ERRORS)


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class CorsSettings(BaseModel):
    allow_origins: list[str]
    allow_origin_regex: str | None
    allow_credentials: bool


class Capabilities(BaseModel):
    session_api: bool = True
    legacy_openenv_tuple_api: bool = True
    native_openenv_api: bool = True
    native_openenv_base_path: str
    cors: CorsSettings
    model_bindings: dict[str, replies.Binding]
    replays: list[str]
    live_feed_count: int = Field(description="How many feeds a live session follows.")


class ScenarioEntry(BaseModel):
    id: str
    name: str
    description: str
    tags: list[str]
    benchmark_turns: int
    benchmark_enabled: bool


def routes() -> Routes:
    app = FastAPI(
        title="Trenches",
        description="A crisis under fog of war. These routes are the operator's, and show everything.",
        version=poc.__version__,
        responses=replies.ERRORS,
        exception_handlers={BadInput: _refused},
    )
    app.state.feeds, app.state.cors = Feeds(), _own_cors()
    for part in (router, session_routes.router, seat_routes.router, study_routes.router):
        # `include_router` would build every route's validators a second time.
        app.router.routes += part.routes
    live = Periodic("live", _LIVE_EVERY_S, lambda services: Sessions(services, app.state.feeds).run_live())
    shapes = [TrenchesShapes("trenches")]
    return Routes("trenches", app, tasks=[live], openenv=shapes, openenv_at_root=True, cors=app.state.cors)


@router.get("/healthz")
async def healthz() -> Alive:
    return Alive()


@router.get("/capabilities")
def capabilities(request: Request, services: WithServices) -> Capabilities:
    cors = request.app.state.cors or services.settings.cors
    return Capabilities(
        native_openenv_base_path="/openenv",
        cors=CorsSettings(
            allow_origins=list(cors.origins),
            allow_origin_regex=cors.origin_regex,
            allow_credentials=cors.credentials,
        ),
        model_bindings={actor.id: health.binding(actor) for actor in _theatre(services).actors},
        replays=list(bundled_replays()),
        live_feed_count=len(request.app.state.feeds.active(live=True)),
    )


@router.get("/scenarios")
def list_scenarios(services: WithServices) -> list[ScenarioEntry]:
    return [ScenarioEntry(id=s.scenario_id, **dict(s)) for s in _theatre(services).scenarios]


def _theatre(services: Services) -> Theatre:
    return as_trenches(services.allowlist.target("trenches").simulator).theatre


async def _refused(_: Request, error: Any) -> Response:
    """Answer `BadInput` with 400, since clients expect 422 only for a body of the wrong shape."""
    return error_reply(error, 400)


def _own_cors() -> Cors | None:
    """The CORS rules from `TRENCHES_CORS_*`, or None to use the server's."""
    settings = TrenchesSettings.read()
    pattern, credentials = settings.cors_allow_origin_regex, settings.cors_allow_credentials
    if not (settings.cors_allow_origins or pattern) and credentials is None:
        return None
    origins = tuple(origin.rstrip("/") for origin in settings.cors_allow_origins)
    regex = pattern.pattern if pattern else None if origins else Cors.LOCAL
    return Cors(origins, regex, credentials is not False and "*" not in origins)

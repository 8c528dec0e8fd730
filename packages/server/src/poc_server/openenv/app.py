"""OpenEnv's HTTP routes. Unlike the reference server's, they keep the episode between requests."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, create_model

from poc_server.openenv import games
from poc_server.openenv.shapes import EnvState, Game, OpenEnvShapes
from poc_server.openenv.socket import mcp_reply, serve_openenv
from poc_server.plugin_api.current_episode import CurrentEpisode, NoEpisode
from poc_server.plugin_api.services import Services, WithServices
from poc_server.web.replies import add_default_handlers, documented_errors

PROFILE_VERSION = "1.0.0"
"""`openenv validate` reads its protocol profile from the API's version."""


class StepRequest(BaseModel):
    action: dict[str, Any] = Field(description="As `action` in /schema, or `{text}` with the move in words.")
    episode_id: str | None = Field(None, max_length=255)
    request_id: str | None = Field(
        None, max_length=255, description="An idempotency key: a repeated step is played only once."
    )
    timeout_s: float | None = Field(None, gt=0, description="Accepted and not used.")


class Observed(BaseModel):
    reward: float | None
    done: bool
    metadata: dict[str, Any]


class Metadata(BaseModel):
    name: str
    description: str
    version: str
    readme_content: str | None = None
    author: str | None = None
    documentation_url: str | None = None


class Schemas(BaseModel):
    action: dict[str, Any]
    observation: dict[str, Any]
    state: dict[str, Any]
    reset_observation: dict[str, Any]
    reset: dict[str, Any]


class Healthy(BaseModel):
    status: Literal["healthy"] = "healthy"


def openenv_app(shapes: OpenEnvShapes) -> FastAPI:
    """Build the app that serves one simulator through OpenEnv."""
    rules = shapes.rules
    description = rules.description or f"The {rules.id} simulator."
    app = FastAPI(
        title=f"{rules.id} (OpenEnv)",
        description=f"{description}\n\nThe WebSocket is at `ws`.",
        version=PROFILE_VERSION,
        responses=documented_errors(),
        docs_url=None,
        redoc_url=None,
    )
    add_default_handlers(app)
    _add_play(app, shapes)
    add_openenv(app, shapes)

    @app.get("/health")
    async def health() -> Healthy:
        """Whether the server is up. The database is not checked, since sockets work without it."""
        return Healthy()

    return app


def add_openenv(app: FastAPI, shapes: OpenEnvShapes) -> None:
    """Adds `/ws`, `/schema`, `/metadata` and `/mcp`, for an app with a `/reset` and `/step` of its own."""
    rules = shapes.rules
    observation = _reply_schema(shapes.observation_model)
    schemas = Schemas(
        action=_json_schema(shapes.action_model),
        observation=observation,
        state=_json_schema(shapes.state_model),
        reset_observation=observation,
        reset=_json_schema(shapes.reset_model),
    )

    @app.get("/schema")
    async def schema() -> Schemas:
        """JSON Schemas of the messages."""
        return schemas

    @app.get("/metadata")
    async def metadata() -> Metadata:
        """The simulator's name, and the version of its rules."""
        return Metadata(name=rules.id, description=rules.description or rules.id, version=rules.rules_version)

    @app.post("/mcp")
    async def mcp(request: Annotated[Any, Body()] = None) -> dict[str, Any]:
        """JSON-RPC 2.0. The environment offers no tools."""
        return mcp_reply(request)

    @app.websocket("/ws")
    async def socket(websocket: WebSocket) -> None:
        await serve_openenv(websocket, shapes)


@lru_cache
def _json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


@lru_cache
def _reply_schema(model: Any) -> dict[str, Any]:
    return TypeAdapter(model).json_schema(mode="serialization")


def _add_play(app: FastAPI, shapes: OpenEnvShapes) -> None:
    current = CurrentEpisode(f"{shapes.simulator}.openenv")
    reply = create_model("Observation", __base__=Observed, observation=(shapes.observation_model, ...))
    replies = {200: {"model": reply}, **documented_errors(404, 409, 502, 503)}
    reset_model: Any = shapes.reset_model

    async def find(request: Request, given: str | None, services: Services) -> Game:
        return await games.load(shapes, await current.episode(request, given), services)

    @app.post("/reset", response_model=None, responses=replies)
    async def reset(
        request: Request, response: Response, services: WithServices, body: reset_model | None = None
    ) -> dict[str, Any]:
        """Begin a stored episode. Later requests name it by `episode_id`, by header or by cookie."""
        given = body or shapes.reset_model()
        game = await games.begin(shapes, given, services, stored=True)
        await current.remember(request, response, game.episode.id, given.episode_id)
        return shapes.reply(game, None)

    @app.post("/step", response_model=None, responses=replies)
    async def step(body: StepRequest, request: Request, services: WithServices) -> dict[str, Any]:
        """Play an action, then the other seats."""
        game = await find(request, body.episode_id, services)
        try:
            play = games.read_action(shapes, game, body.action, retried=bool(body.request_id))
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return shapes.reply(*await games.step_stored(game, play, body.request_id))

    @app.get("/state", response_model=None, responses=replies | {200: {"model": shapes.state_model}})
    async def state(request: Request, services: WithServices, episode_id: str | None = None) -> Any:
        """The episode's id and step count. Before any reset the id is null."""
        try:
            return shapes.state(await find(request, episode_id, services))
        except NoEpisode:
            return EnvState()

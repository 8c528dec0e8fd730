"""BoardSim's routes."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError

import poc
from poc import IllegalMove
from poc_boardsim.http import wire
from poc_boardsim.http.boardroom import Boardroom
from poc_boardsim.http.openenv import BoardShapes
from poc_boardsim.view import CEO
from poc_server import (
    CurrentEpisode,
    NotFound,
    Play,
    Refusal,
    Routes,
    ServedEpisode,
    Services,
    WithServices,
    add_openenv,
    documented_errors,
    invalid_reply,
    services_of,
)

_CURRENT = CurrentEpisode("boardsim")
_TRENCHES_KEYS = frozenset(
    {"training_agent", "training_stage", "max_turns", "scenario_id", "replay_id", "replay_start_index"}
    | {"actions", "external_signals", "predictions"}
)


class _StepRoute(APIRoute):
    """Calls `step` directly for a valid body, which saves FastAPI's work on the parameters.

    Any other body goes through FastAPI, which words the error.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def direct(request: Request) -> Response:
            await _refuse_trenches_body(request)
            body = None
            if request.headers.get("content-type") == "application/json":
                with suppress(ValidationError):
                    body = wire.Step.model_validate_json(await request.body())
            return await (step(body, request, await services_of(request)) if body else handle(request))

        return direct


router = APIRouter(responses=documented_errors(404, 409, 503))


def routes() -> Routes:
    app = FastAPI(
        title="BoardSim",
        description="Ten board votes. The WebSocket at `ws` speaks OpenEnv.",
        version=poc.__version__,
        responses=router.responses,
        exception_handlers={RequestValidationError: _reject_invalid_body},
    )
    shapes = BoardShapes("boardsim")
    app.router.add_api_route(
        "/step", step, methods=["POST"], response_model=wire.StepReply, route_class_override=_StepRoute
    )
    # `include_router` would build every route's validators a second time.
    app.router.routes += router.routes
    add_openenv(app, shapes)
    return Routes("boardsim", app, openenv=[shapes])


async def _refuse_trenches_body(request: Request) -> None:
    """Trenches can also serve `/reset` and `/step` at the root. Tell its clients that this is BoardSim."""
    at_root = request.scope.get("root_path", "") == request.scope.get("app_root_path", "")
    if not at_root or "json" not in request.headers.get("content-type", ""):
        return
    try:
        body = await request.json()
    except ValueError:
        return  # The route itself answers an empty or malformed body.
    if isinstance(body, dict) and (keys := sorted(_TRENCHES_KEYS & body.keys())):
        raise Refusal(
            f"BoardSim answers here, and {keys[0]!r} is for Trenches. Use /trenches as the base URL, "
            "or start the server with --root trenches."
        )


@router.post("/reset", dependencies=[Depends(_refuse_trenches_body)])
async def reset(
    request: Request, response: Response, services: WithServices, body: wire.Reset | None = None
) -> wire.ResetReply:
    """Begin a game. Later requests name it by `episode_id`, by header or by cookie."""
    body = body or wire.Reset()
    episode = await services.episodes.create(body.start(services.settings.options.get("boardsim", {})))
    await _CURRENT.remember(request, response, episode.id, body.episode_id)
    info: wire.ResetInfo = {"episode_id": _public_id(episode), "seed": episode.seed}
    return {"observation": wire.observation(episode), "reward": 0.0, "done": False, "info": info}


async def step(body: wire.Step, request: Request, services: WithServices) -> Response:
    """Put a decision to the board."""
    return await _step(await _game(request, body.episode_id), body.action, ("body", "action"), services)


@router.get("/state")
async def state(request: Request, episode_id: str | None = None) -> wire.StateReply:
    episode = await _game(request, episode_id)
    return wire.StateReply.of(episode, _public_id(episode))


@router.get("/boardroom")
async def boardroom(request: Request, episode_id: str | None = None) -> Boardroom:
    """The game as its page shows it, with the weights and the reasons for each past vote."""
    return Boardroom.of(await _game(request, episode_id))


@router.post("/game/reset")
async def game_reset(
    request: Request, response: Response, services: WithServices, body: wire.GameReset | None = None
) -> wire.ResetReply:
    """As `/reset`, but the seed is 42 unless given."""
    return await reset(request, response, services, body or wire.GameReset())


@router.post("/game/step", response_model=wire.StepReply)
async def game_step(body: wire.GameStep, request: Request, services: WithServices) -> Response:
    """As `/step`, without the `action` wrapper."""
    return await _step(await _game(request, body.episode_id), body, ("body",), services)


async def _game(request: Request, given: str | None) -> ServedEpisode:
    episode = await _CURRENT.episode(request, given)
    if episode.simulator.id != "boardsim":
        raise NotFound(f"That is an episode of {episode.simulator.id}, not of BoardSim.")
    return episode


async def _step(
    episode: ServedEpisode, action: wire.Action, where: tuple[str, ...], services: Services
) -> Response:
    try:
        stepped = await services.episodes.step(episode.id, Play({CEO: action.move()}, players={CEO: None}))
    except IllegalMove as error:
        problem = {"loc": (*where, "decision"), "msg": str(error), "type": "type_error.enum"}
        raise RequestValidationError([problem]) from None
    reply: wire.StepReply = {
        "observation": wire.for_encoding(stepped.episode),
        "reward": stepped.rewards[CEO],
        "done": stepped.episode.done,
        "info": wire.step_info(stepped.episode, _public_id(episode), stepped.terms[CEO]),
    }
    return Response(wire.as_json(reply), media_type="application/json")


def _public_id(episode: ServedEpisode) -> str:
    """The `episode_id` that the client gave at reset, or else the server's id. A fork uses its own id."""
    named = episode.label and episode.origin == "boardsim" and not episode.parent_id
    return episode.label if named else episode.id


async def _reject_invalid_body(_: Request, error: Any) -> Response:
    """400 for malformed JSON, a missing field or a body that is not JSON (its input is bytes). Else 422."""
    unreadable = any(
        problem["type"] in ("missing", "json_invalid") or isinstance(problem.get("input"), bytes)
        for problem in error.errors()
    )
    return invalid_reply(error.errors(), 400 if unreadable else 422)

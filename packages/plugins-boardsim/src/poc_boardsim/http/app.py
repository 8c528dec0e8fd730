"""BoardSim's routes."""

from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

import poc
from poc import IllegalMove
from poc_boardsim.http import wire
from poc_boardsim.http.openenv import BoardShapes
from poc_boardsim.view import CEO
from poc_server import NotFound, Play, Refusal, Routes, ServedEpisode, Services, WithServices
from poc_server.openenv.app import add_openenv
from poc_server.plugin_api.current_episode import CurrentEpisode, at_root
from poc_server.web.replies import documented_errors, invalid_reply

_CURRENT = CurrentEpisode("boardsim")
_TRENCHES_KEYS = frozenset(
    {"training_agent", "training_stage", "max_turns", "scenario_id", "replay_id", "replay_start_index"}
    | {"actions", "external_signals", "predictions"}
)

router = APIRouter()


def routes() -> Routes:
    app = FastAPI(
        title="BoardSim",
        description="Ten board votes. The WebSocket at `ws` speaks OpenEnv.",
        version=poc.__version__,
        responses=documented_errors(404, 409, 503),
        exception_handlers={RequestValidationError: _invalid},
    )
    shapes = BoardShapes("boardsim")
    app.include_router(router)
    add_openenv(app, shapes)
    return Routes("boardsim", app, openenv=[shapes])


async def _not_for_trenches(request: Request) -> None:
    """Both claim the root's `/reset` and `/step`, and a client of the other must not get a game of this."""
    if not at_root(request) or "json" not in request.headers.get("content-type", ""):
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


@router.post("/reset", dependencies=[Depends(_not_for_trenches)])
async def reset(
    request: Request, response: Response, services: WithServices, body: wire.Reset | None = None
) -> wire.ResetReply:
    """Begin a game. Later requests name it by `episode_id`, by header or by cookie."""
    body = body or wire.Reset()
    episode = await services.episodes.create(body.start(services.settings.options.get("boardsim", {})))
    await _CURRENT.remember(request, response, episode.id, body.episode_id)
    info: wire.ResetInfo = {"episode_id": _name(episode), "seed": episode.seed}
    return {"observation": wire.observation(episode), "reward": 0.0, "done": False, "info": info}


@router.post("/step", dependencies=[Depends(_not_for_trenches)])
async def step(body: wire.Step, request: Request, services: WithServices) -> wire.StepReply:
    """Put a decision to the board."""
    return await _step(await _game(request, body.episode_id), body.action, ("body", "action"), services)


@router.get("/state")
async def state(request: Request, episode_id: str | None = None) -> wire.StateReply:
    episode = await _game(request, episode_id)
    return wire.StateReply.of(episode, _name(episode))


@router.post("/game/reset")
async def game_reset(
    request: Request, response: Response, services: WithServices, body: wire.GameReset | None = None
) -> wire.ResetReply:
    """As `/reset`, but the seed is 42 unless given."""
    return await reset(request, response, services, body or wire.GameReset())


@router.post("/game/step")
async def game_step(body: wire.GameStep, request: Request, services: WithServices) -> wire.StepReply:
    """As `/step`, without the `action` wrapper."""
    return await _step(await _game(request, body.episode_id), body, ("body",), services)


async def _game(request: Request, given: str | None) -> ServedEpisode:
    episode = await _CURRENT.episode(request, given)
    if episode.simulator.id != "boardsim":
        raise NotFound(f"That is an episode of {episode.simulator.id}, not of BoardSim.")
    return episode


async def _step(
    episode: ServedEpisode, action: wire.Action, where: tuple[str, ...], services: Services
) -> wire.StepReply:
    try:
        stepped = await services.episodes.step(episode.id, Play({CEO: action.move()}, players={CEO: None}))
    except IllegalMove as error:
        problem = {"loc": (*where, "decision"), "msg": str(error), "type": "type_error.enum"}
        raise RequestValidationError([problem]) from None
    return {
        "observation": wire.observation(stepped.episode),
        "reward": stepped.rewards[CEO],
        "done": stepped.episode.done,
        "info": wire.step_info(stepped, _name(episode)),
    }


def _name(episode: ServedEpisode) -> str:
    """What its client calls it. A fork has its parent's label, but not its name."""
    return (
        episode.label
        if episode.label and episode.origin == "boardsim" and not episode.parent_id
        else episode.id
    )


async def _invalid(_: Request, error: Any) -> Response:
    unreadable = any(
        problem["type"] in ("missing", "json_invalid") or _is_raw(problem) for problem in error.errors()
    )
    return invalid_reply(error.errors(), 400 if unreadable else 422)


def _is_raw(problem: dict[str, Any]) -> bool:
    """A body that was not labelled as JSON, and does not look like it."""
    return isinstance(problem.get("input"), bytes)

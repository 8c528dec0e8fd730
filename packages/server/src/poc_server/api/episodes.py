"""The `/api/episodes` routes that only the operator may call."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import StreamingResponse

from poc_server.api.shapes import (
    EpisodeDetail,
    EpisodeList,
    ListedEpisode,
    NewEpisode,
    NewFork,
    Players,
    SeatToken,
    StateReply,
    Suggestion,
)
from poc_server.episodes import listing, transfer
from poc_server.episodes.served import Start
from poc_server.plugin_api.services import WithServices
from poc_server.store.tables import LAST_TURN
from poc_server.web.downloads import saved_as
from poc_server.web.replies import documented_errors

JSON_LINES = "application/x-ndjson"
_LINES = {"content": {JSON_LINES: {"schema": {"type": "string"}}}}

AtTurn = Annotated[int | None, Query(ge=0, le=LAST_TURN, description="After this many turns. Default: now.")]

router = APIRouter(prefix="/api/episodes", tags=["episodes"], responses=documented_errors(404, 409, 502, 503))


@router.post("", status_code=201)
async def create_episode(body: NewEpisode, services: WithServices) -> EpisodeDetail:
    """Begin an episode. The players you seat move until it is your turn."""
    return EpisodeDetail.of(await services.episodes.create(Start(**dict(body))))


@router.get("")
async def list_episodes(
    services: WithServices,
    simulator: str | None = None,
    origin: str | None = None,
    done: bool | None = None,
    parent_id: str | None = None,
    q: Annotated[str, Query(max_length=200, description="Words to find, in any order.")] = "",
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=LAST_TURN)] = 0,
) -> EpisodeList:
    """List episodes, newest first. `q` searches id, simulator, pack, scenario, label, players and status."""
    equal = {"simulator": simulator, "origin": origin, "done": done, "parent_id": parent_id}
    found, total = await services.database.read(
        lambda connection: listing.listed(connection, equal, q, limit, offset)
    )
    return EpisodeList.model_validate({"episodes": found, "total": total})


@router.post("/import", status_code=201, openapi_extra={"requestBody": _LINES})
async def import_episode(request: Request, services: WithServices) -> EpisodeDetail:
    """Store an export, or a result file of `poc run`. It is played again, and must come out the same."""
    content = await request.body()
    episode = await services.episodes.add(
        lambda _: transfer.uploaded(content, services.allowlist, services.settings)
    )
    return EpisodeDetail.of(episode)


@router.delete("/{id}", status_code=204)
async def delete_episode(id: str, services: WithServices) -> None:
    """Delete an episode. Its forks are not affected."""
    await services.episodes.delete(id)


@router.get("/{id}/summary")
async def read_summary(id: str, services: WithServices) -> ListedEpisode:
    """The episode as the list gives it. The simulator need not be installed."""
    return ListedEpisode(**await services.database.read(lambda connection: listing.summary(connection, id)))


@router.get("/{id}/state")
async def read_state(id: str, services: WithServices, turn: AtTurn = None) -> StateReply:
    """The full state, including what is hidden from the seats."""
    episode = await services.episodes.get(id, turn=turn)
    snapshot = await asyncio.to_thread(episode.current.snapshot, episode.simulator)
    return StateReply.model_validate(snapshot)


@router.get("/{id}/suggestion")
async def suggest_move(id: str, seat: str, services: WithServices, policy: str = "heuristic") -> Suggestion:
    """What one of the simulator's policies would do now. Nothing is played."""
    episode = await services.episodes.get(id)
    runner = services.episodes.runner
    move = await runner.run_in_thread(lambda _: runner.suggest(episode, seat, policy))
    return Suggestion(move=move.model_dump(mode="json"), said=episode.simulator.say(move))


@router.post("/{id}/fork", status_code=201)
async def fork_episode(id: str, services: WithServices, body: NewFork | None = None) -> EpisodeDetail:
    """Copy an episode from any turn. The copy is independent."""
    return EpisodeDetail.of(await services.episodes.fork(id, **dict(body or NewFork())))


@router.get("/{id}/export", response_class=StreamingResponse, responses={200: _LINES})
async def export_episode(id: str, services: WithServices) -> StreamingResponse:
    """Export an episode as JSON Lines: a header, a line for each turn, and an end line."""
    lines = await transfer.exported(services.database, id)
    about = await read_summary(id, services)
    parts = dict.fromkeys((about.simulator, about.scenario_id, about.players[about.seat] or "person", id[:8]))
    return StreamingResponse(lines, media_type=JSON_LINES, headers=saved_as(*parts, extension="jsonl"))


@router.patch("/{id}/players")
async def reseat(id: str, players: Players, services: WithServices) -> EpisodeDetail:
    """Give seats to other players from now on."""
    return EpisodeDetail.of(await services.episodes.reseat(id, players))


@router.post("/{id}/seats/{seat}/token", status_code=201)
async def grant_seat(id: str, seat: str, services: WithServices) -> SeatToken:
    """Issue a token that can see and move only this seat. It replaces any earlier one, and is shown once."""
    return SeatToken(seat=seat, token=await services.episodes.grant(id, seat))


@router.delete("/{id}/seats/{seat}/token", status_code=204)
async def revoke_seat(id: str, seat: str, services: WithServices) -> None:
    await services.episodes.revoke(id, seat)

"""The `/api/episodes` routes that also accept a seat token, and then show only what that seat may see."""

from contextlib import aclosing, nullcontext
from typing import Annotated

from fastapi import APIRouter, Depends, Query, WebSocket
from pydantic_core import to_jsonable_python
from starlette.requests import HTTPConnection

from poc.errors import BadInput
from poc_server.api.episodes import AtTurn
from poc_server.api.shapes import (
    EpisodeDetail,
    StepReply,
    StepRequest,
    TurnList,
    ViewReply,
    shown_episode,
    shown_turns,
)
from poc_server.episodes.served import ANY_SEAT, Play, Stepped
from poc_server.errors import Forbidden
from poc_server.plugin_api.once import Once
from poc_server.plugin_api.services import Services, WithServices
from poc_server.seats import SeatEpisode, hiding_player_errors
from poc_server.store.tables import LAST_TURN
from poc_server.web.gate.callers import SEAT_TOKEN
from poc_server.web.replies import documented_errors
from poc_server.web.sockets import while_connected

_TURNS_PER_PAGE = 200

router = APIRouter(prefix="/api/episodes", tags=["episodes"], responses=documented_errors(404, 409, 502, 503))


async def _seat_of_caller(id: str, connection: HTTPConnection, services: WithServices) -> str | None:
    """The seat of the caller's seat token, or None for the operator."""
    token = connection.scope.get(SEAT_TOKEN)
    return await services.episodes.seat_of(id, token) if token else None


OwnSeat = Annotated[str | None, Depends(_seat_of_caller)]
After = Annotated[int, Query(ge=0, le=LAST_TURN, description="The last turn that you have.")]


def _allowed_seat(own: str | None, asked: str | None) -> str | None:
    if own is not None and asked not in (None, own):
        raise Forbidden(f"This token is for the seat {own!r} alone.")
    return own or asked


@router.get("/{id}")
async def read_episode(id: str, own: OwnSeat, services: WithServices) -> EpisodeDetail | SeatEpisode:
    return shown_episode(await services.episodes.get(id), own)


@router.get("/{id}/view")
async def read_view(
    id: str, own: OwnSeat, services: WithServices, seat: str | None = None, turn: AtTurn = None
) -> ViewReply:
    """A seat's view. The default seat is the one that waits for your move, or else the first."""
    episode = await services.episodes.get(id, turn=turn)
    simulator = episode.simulator
    seat = _allowed_seat(own, seat) or (episode.to_move or simulator.seats)[0]
    view = episode.view(seat)
    moves = simulator.legal_moves(view) if seat in simulator.to_move(episode.state) else ()
    parts = {"view": view, "prompt": simulator.render(view)._asdict(), "legal_moves": list(moves)}
    return ViewReply(seat=seat, turn=episode.turn, **to_jsonable_python(parts))


@router.get("/{id}/turns")
async def read_turns(
    id: str,
    own: OwnSeat,
    services: WithServices,
    after: After = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = _TURNS_PER_PAGE,
) -> TurnList:
    """What each turn changed: moves, rewards and events. Turns count from 1."""
    turns = await services.episodes.turns(id, after=after, limit=limit)
    return TurnList(turns=shown_turns(turns, after, own))


@router.post("/{id}/step")
async def step_episode(
    id: str,
    own: OwnSeat,
    services: WithServices,
    once: Once,
    body: StepRequest | None = None,
) -> StepReply:
    """Play your moves, then the other players' until you must move again. With no move, they play on."""
    body = body or StepRequest()
    if own is not None and (body.moves, body.inputs, body.turns) != (None, None, None):
        raise Forbidden("A seat token sends its own `move`, and no `moves`, `inputs` or `turns`.")
    seat = _allowed_seat(own, body.seat)
    body.at_turn = once.at_turn if body.at_turn is None else body.at_turn
    with nullcontext() if own is None else hiding_player_errors():
        stepped = await _step(id, seat, body, body.idempotency_key or once.key, services)
    return StepReply(
        episode=shown_episode(stepped.episode, own),
        turns=shown_turns(stepped.turns, stepped.episode.turn - len(stepped.turns), own),
        rewards={seat: reward for seat, reward in stepped.rewards.items() if own in (None, seat)},
        repeated=stepped.repeated,
    )


async def _step(id: str, seat: str | None, body: StepRequest, key: str | None, services: Services) -> Stepped:
    if body.moves is not None and (body.move, body.seat) != (None, None):
        raise BadInput("Send either `moves`, or one `move` with its `seat`.")
    if seat is not None and (body.inputs, body.turns) == (None, None):
        return await services.episodes.submit(id, seat, body.move, at_turn=body.at_turn, key=key)
    moves = body.moves if body.move is None else {seat or ANY_SEAT: body.move}
    play = Play(moves, inputs=body.inputs, turns=body.turns)
    return await services.episodes.step(id, play, at_turn=body.at_turn, key=key)


@router.websocket("/{id}/stream")
async def stream(
    websocket: WebSocket, id: str, own: OwnSeat, services: WithServices, after: After = 0
) -> None:
    """Send each turn above `after` as `{type: turn, seq, ...}`, then `{type: status}` when up to date."""
    await services.episodes.get(id)
    await websocket.accept()

    async def send(sent: int) -> None:
        async with aclosing(services.episodes.follow(id)) as changes:
            async for episode in changes:
                await _seat_of_caller(id, websocket, services)  # The token may have been revoked.
                last = episode.turn
                status = shown_episode(episode, own).model_dump(mode="json", exclude={"opening"})
                del episode  # A socket that waits should not keep a state in memory.
                while sent < last:
                    limit = min(_TURNS_PER_PAGE, last - sent)
                    turns = await services.episodes.turns(id, after=sent, limit=limit)
                    for turn in shown_turns(turns, sent, own):
                        await websocket.send_json(
                            {"type": "turn", "seq": turn.turn, **turn.model_dump(mode="json")}
                        )
                    sent += len(turns)
                await websocket.send_json({"type": "status", "seq": last, **status})

    await while_connected(websocket, send(after))

"""The routes that create, step and read sessions, and the legacy `/reset`, `/step` and `/state`."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from poc import BadInput, PocError
from poc_server import CurrentEpisode, Once, ServedEpisode, WithServices
from poc_trenches.http import health, replies, requests, session_replies, world_state
from poc_trenches.http.report_counts import reports_by_turn
from poc_trenches.http.session_replies import Reacted, Session, Stepped, full_session, json_reply
from poc_trenches.http.sessions import LIVE, SESSIONS, ServedSession, Sessions
from poc_trenches.options import MAX_TURNS
from poc_trenches.simulator import as_trenches

_CURRENT = CurrentEpisode("trenches")

router = APIRouter(responses=replies.ERRORS)


async def _sessions(request: Request, services: WithServices) -> Sessions:
    return Sessions(services, request.app.state.feeds)


WithSessions = Annotated[Sessions, Depends(_sessions)]
AtTurn = Annotated[int | None, Query(ge=0, le=MAX_TURNS, description="Default: the latest.")]
Brief = Annotated[
    bool, Query(description="Reply only with the session's progress, which no fog hides from a seat.")
]


class Progress(BaseModel):
    turn: int
    seed: int
    done_reason: str | None
    forked_at_turn: int | None
    episode: replies.Episode
    seat: str | None = Field(description="The seat that a person plays: the only such seat, or the main one.")

    @classmethod
    def of(cls, episode: ServedEpisode) -> "Progress":
        people = [seat for seat, player in episode.players.items() if player is None]
        seat = people[0] if len(people) == 1 else episode.main_seat
        return cls(
            turn=episode.turn,
            seed=episode.seed,
            done_reason=episode.state.end_reason,
            forked_at_turn=episode.parent_turn,
            episode=world_state.settings(as_trenches(episode.simulator).setup, episode),
            seat=seat if seat in people else None,
        )


def _briefly(session: ServedSession) -> dict[str, object]:
    ids = {"session_id": session.id, "episode_id": session.episode.id}
    live = health.live(session)
    shown = {name: live[name] for name in ("enabled", "auto_step", "poll_interval_ms", "last_source_sync_at")}
    return {**ids, **dict(Progress.of(session.episode)), "done": session.episode.done, "live": shown}


async def _reply(session: ServedSession, brief: bool) -> Response:
    return await json_reply(_briefly if brief else full_session, session)


class SessionEntry(BaseModel):
    session_id: str
    episode_id: str
    live: bool
    created_at: float
    progress: Progress | None = Field(None, description="Null if its episode is deleted or cannot be opened.")


@router.post("/sessions", response_model=Session)
async def create_session(
    sessions: WithSessions, body: requests.Create | None = None, brief: Brief = False
) -> Response:
    return await _reply(await sessions.create(body or requests.Create()), brief)


@router.get("/sessions")
async def list_sessions(
    services: WithServices,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> list[SessionEntry]:
    """List sessions, newest first."""
    entries = [
        SessionEntry(
            session_id=s.id, episode_id=s.data["episode_id"], live=s.status == LIVE, created_at=s.created_at
        )
        for s in await services.documents(SESSIONS).list(limit=limit, offset=offset)
    ]
    for entry in entries:
        with suppress(PocError):
            entry.progress = Progress.of(await services.episodes.get(entry.episode_id))
    return entries


@router.post("/sessions/open", response_model=Session)
async def open_session(body: requests.Open, sessions: WithSessions, brief: Brief = False) -> Response:
    """The session of a stored episode, such as a fork made in the logs. It is created if there is none."""
    return await _reply(await sessions.open(body.episode_id), brief)


@router.get("/sessions/{session_id}", response_model=Session)
async def read_session(
    session_id: str, sessions: WithSessions, turn: AtTurn = None, brief: Brief = False
) -> Response:
    """The whole session, now or as it was after `turn` turns."""
    return await _reply(await sessions.get(session_id, turn), brief)


@router.delete("/sessions/{session_id}", status_code=204)
async def delete_session(session_id: str, sessions: WithSessions) -> None:
    """Delete the session and its current episode."""
    await sessions.delete(session_id)


@router.post("/sessions/{session_id}/reset", response_model=Session)
async def reset_session(
    session_id: str, sessions: WithSessions, body: requests.Create | None = None
) -> Response:
    """Start a new episode under the same session id, with live mode off."""
    return await json_reply(full_session, await sessions.reset(session_id, body or requests.Create()))


@router.post("/sessions/{session_id}/fork", response_model=Session)
async def fork_session(
    session_id: str, sessions: WithSessions, body: requests.Fork | None = None, brief: Brief = False
) -> Response:
    """Create a new session that continues from any turn of this one."""
    return await _reply(await sessions.fork(session_id, body or requests.Fork()), brief)


@router.post("/sessions/{session_id}/step", response_model=Stepped)
async def step_session(
    session_id: str,
    sessions: WithSessions,
    once: Once,
    body: requests.Step | None = None,
    brief: Brief = False,
) -> Response:
    session = await sessions.step(session_id, body or requests.Step(), at_turn=once.at_turn, key=once.key)
    return await json_reply(_briefly if brief else session_replies.stepped, session)


@router.post("/sessions/{session_id}/news", response_model=Reacted)
async def break_news(session_id: str, body: requests.News, sessions: WithSessions, once: Once) -> Response:
    """Deliver news, let the entities react, and play one turn."""
    if not body.signals or not all(signal.headline.strip() for signal in body.signals):
        raise BadInput("Send at least one signal, and give each a headline.")
    step = requests.Step(external_signals=body.signals)
    session = await sessions.step(session_id, step, body.agent_ids or (), at_turn=once.at_turn, key=once.key)
    return await json_reply(session_replies.reacted, session)


@router.get("/sessions/{session_id}/reactions", response_model=list[replies.Reaction])
async def list_reactions(session_id: str, sessions: WithSessions) -> Response:
    """The most recent turns that had news. `/history` has every turn."""
    return await json_reply(session_replies.reactions, await sessions.get(session_id))


@router.get("/sessions/{session_id}/providers/diagnostics")
async def read_diagnostics(session_id: str, sessions: WithSessions) -> health.ProviderDiagnostics:
    return health.diagnostics(await sessions.get(session_id))


@router.post("/sessions/{session_id}/live", response_model=Session)
async def set_live(session_id: str, body: requests.LiveControl, sessions: WithSessions) -> Response:
    """Live mode polls the feeds. With `auto_step`, it also plays a turn at each interval."""
    return await json_reply(full_session, await sessions.set_live(session_id, body))


@router.post("/sessions/{session_id}/sources/refresh", response_model=Session)
async def refresh_sources(session_id: str, sessions: WithSessions) -> Response:
    """Fetch the feeds now. Their new items are delivered with the next turn."""
    return await json_reply(full_session, await sessions.refresh(session_id))


@router.get("/sessions/{session_id}/sources/monitor")
async def monitor_sources(session_id: str, sessions: WithSessions, turn: AtTurn = None) -> health.Monitor:
    """Each entity's sources. `turn` dates the reports, and the feeds' status is always the latest."""
    session = await sessions.get(session_id, turn)
    reports = await reports_by_turn(sessions.services, session.episode)
    return await run_in_threadpool(health.monitor, session, reports)


@router.post("/reset", response_model=session_replies.TupleReset)
async def reset(request: Request, sessions: WithSessions, body: requests.Create | None = None) -> Response:
    """Begin a session. Later requests name it by `episode_id`, by header or by cookie."""
    session = await sessions.create(body or requests.Create())
    response = await json_reply(session_replies.tuple_reset, session)
    await _CURRENT.remember(request, response, session.id)
    return response


@router.post("/step", response_model=session_replies.TupleStep)
async def step(request: Request, sessions: WithSessions, body: requests.LegacyStep | None = None) -> Response:
    body = body or requests.LegacyStep()
    id = await _CURRENT.find(request, body.episode_id or body.session_id)
    return await json_reply(session_replies.tuple_step, await sessions.step(id, body))


@router.get("/state", response_model=Session)
async def state(request: Request, sessions: WithSessions, episode_id: str | None = None) -> Response:
    return await json_reply(full_session, await sessions.get(await _CURRENT.find(request, episode_id)))

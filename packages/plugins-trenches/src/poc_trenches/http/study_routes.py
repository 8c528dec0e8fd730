"""The routes that analyse a game: history, causal traces, what-if studies and scorecards."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from poc import Record
from poc.errors import Unknown
from poc_server import NotFound, WithServices
from poc_trenches.http import logs, replies, requests
from poc_trenches.http.session_routes import WithSessions
from poc_trenches.http.sessions import Sessions
from poc_trenches.moves import Move, Signal
from poc_trenches.options import MAX_TURNS
from poc_trenches.studies import history, scorecards, whatif

ARCHIVE_FORMAT = 1
_LINES = "application/x-ndjson"

Turn = Annotated[int, Query(ge=0, le=MAX_TURNS)]
Limit = Annotated[int, Query(ge=1, le=1000)]

router = APIRouter(responses=replies.ERRORS)


class PastTurn(BaseModel):
    turn: int
    delta: history.TurnDelta
    actions: dict[str, replies.Action]
    signals: list[Signal]
    news: list[history.NewsResult] = Field(description="How each signal was read, and what came of it.")


class History(BaseModel):
    turns: list[PastTurn]
    total: int
    next_after: int | None = Field(description="The `after` of the next page, if there is one.")


class Archive(BaseModel):
    events: list[dict[str, Any]]
    total: int


@router.get("/sessions/{session_id}/history")
async def read_history(
    session_id: str, sessions: WithSessions, after: Turn = 0, limit: Limit = 100
) -> History:
    """Every turn ever played, with what it changed. Turns count from 1."""
    episode = (await sessions.get(session_id)).episode
    turns = await sessions.services.episodes.turns(episode.id, after=after, limit=limit)

    def page() -> list[PastTurn]:
        shown = []
        for number, turn in enumerate(turns, after + 1):
            delta = history.turn_delta(turn, number)
            moves = {seat: Move.model_validate(turn.moves[seat]) for seat in delta.moves}
            actions = logs.actions(moves, turn.inputs.get("metadata", {}))
            signals, news = turn.inputs.get("signals", []), history.news_in(turn)
            shown.append(PastTurn(turn=number, delta=delta, actions=actions, signals=signals, news=news))
        return shown

    more = after + limit if after + limit < episode.turn else None
    return History(turns=await asyncio.to_thread(page), total=episode.turn, next_after=more)


@router.get("/sessions/{session_id}/events")
async def read_archive(
    session_id: str, sessions: WithSessions, offset: Annotated[int, Query(ge=0)] = 0, limit: Limit = 100
) -> Archive:
    """Every latent event there has been, oldest first."""
    events = await asyncio.to_thread(history.event_archive, await _record(session_id, sessions))
    return Archive(events=events[offset : offset + limit], total=len(events))


@router.get(
    "/sessions/{session_id}/events/export",
    response_class=Response,
    responses={200: {"content": {_LINES: {"schema": {"type": "string"}}}}},
)
async def export_archive(session_id: str, sessions: WithSessions) -> Response:
    """Every latent event as JSON Lines, one event to a line."""
    record = await _record(session_id, sessions)

    def lines() -> bytes:
        return b"".join(
            to_json({"format_version": ARCHIVE_FORMAT, **e}) + b"\n" for e in history.event_archive(record)
        )

    saved_as = {"Content-Disposition": f'attachment; filename="events-{session_id}.jsonl"'}
    return Response(await asyncio.to_thread(lines), media_type=_LINES, headers=saved_as)


@router.get("/sessions/{session_id}/events/{event_id}/causes")
async def trace_event(session_id: str, event_id: str, sessions: WithSessions) -> history.Cause:
    """An event's causes, back to the moves, news, script or chance that it came from."""
    try:
        return await asyncio.to_thread(history.trace_event, await _record(session_id, sessions), event_id)
    except Unknown as error:
        raise NotFound(str(error)) from None


@router.get("/sessions/{session_id}/causes")
async def trace_change(
    session_id: str, turn: Turn, sessions: WithSessions, level: str = "tension"
) -> history.Cause:
    """Why a gauge, or a metric such as `iran.regime_stability`, moved in one turn."""
    return await asyncio.to_thread(history.trace_change, await _record(session_id, sessions), level, turn)


@router.post("/sessions/{session_id}/what-if")
async def what_if(session_id: str, body: requests.WhatIf, sessions: WithSessions) -> whatif.WhatIf:
    """Seeded continuations from any turn, with and without the signals and actions. Nothing is stored."""
    session = await sessions.get(session_id, body.turn)
    choices = requests.given_choices(session.simulator, session.episode.state, body.actions)
    study = partial(
        whatif.what_if,
        session.episode.detached(),
        signals=[signal.for_rules() for signal in body.signals],
        moves={seat: choice.move for seat, choice in choices.items()},
        **body.model_dump(include={"runs", "turns", "seed"}),
    )
    return await sessions.services.runs.run(lambda: asyncio.to_thread(study))


@router.post("/benchmarks/run")
async def run_benchmark(
    services: WithServices, body: requests.Benchmark | None = None
) -> scorecards.BenchmarkRun:
    """Scorecards for the heuristic in every seat. To compare agents, use /api/comparisons."""
    body = body or requests.Benchmark()
    study = partial(
        scorecards.run_benchmark,
        body.scenario_ids,
        seed=body.seed or 0,
        steps_per_scenario=body.steps_per_scenario,
        **services.settings.options.get("trenches", {}) | {"training_stage": body.training_stage},
    )
    return await services.runs.run(lambda: asyncio.to_thread(study))


async def _record(session_id: str, sessions: Sessions) -> Record:
    return await sessions.services.episodes.record((await sessions.get(session_id)).episode.id)

"""The replies that show a whole session, including what is hidden from the entities."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from pydantic_core import to_json
from typing_extensions import TypedDict

from poc_trenches.http import health, logs, observations, replies, world_state
from poc_trenches.http.sessions import ServedSession
from poc_trenches.state import TrenchesState

_PREDICTIONS = 50


class Session(TypedDict):
    session_id: str
    episode_id: str
    seed: int
    done: bool
    done_reason: str | None
    world: replies.World
    observations: dict[str, replies.Observation]
    belief_state: dict[str, replies.Beliefs]
    rewards: dict[str, replies.Reward]
    returns: dict[str, float]
    model_bindings: dict[str, replies.Binding]
    recent_traces: list[replies.Trace]
    action_log: list[replies.LoggedAction]
    reaction_log: list[replies.Reaction]
    live: replies.Live
    episode: replies.Episode
    historical_replay: replies.Replay
    prediction_log: list[replies.Prediction]
    prediction_assessments: list[replies.Assessment]
    created_at: str
    updated_at: str


class Stepped(TypedDict):
    session: Session
    oversight: replies.Oversight
    done: bool


class Reacted(Stepped):
    reaction: replies.Reaction


class Info(TypedDict):
    session_id: str
    episode_id: str
    turn: int
    agent_ids: list[str]
    world: replies.World
    belief_state: dict[str, replies.Beliefs]
    episode: replies.Episode
    oversight: replies.Oversight
    live: replies.Live
    historical_replay: replies.Replay
    prediction_assessments: dict[str, replies.Assessment]
    done_reason: str | None


class TupleReset(TypedDict):
    observations: dict[str, replies.Observation]
    info: Info


class TupleStep(TupleReset):
    rewards: dict[str, replies.Reward]
    terminated: bool
    truncated: bool


async def json_reply(present: Callable[[ServedSession], object], session: ServedSession) -> Response:
    """Serialize `present(session)` in a thread, without validation, since a session is some 300 KB."""
    return Response(await run_in_threadpool(lambda: to_json(present(session))), media_type="application/json")


def full_session(session: ServedSession) -> Session:
    episode, setup = session.episode, session.simulator.setup
    state: TrenchesState = episode.state
    views = {seat: episode.view(seat) for seat in setup.theatre.seats}
    updated = _iso(episode.updated_at)
    traces = [logs.trace(setup, entry, updated) for entry in state.log]
    predictions = [made for trace in traces for made in trace["predictions"].values()]
    assessments = [scored for trace in traces for scored in trace["prediction_assessments"].values()]
    return {
        "session_id": session.id,
        "episode_id": episode.id,
        "seed": episode.seed,
        "done": episode.done,
        "done_reason": state.end_reason,
        "world": world_state.world(setup.theatre, state),
        "observations": {
            seat: observations.observation(setup.theatre, view, health.live_packets(session, seat))
            for seat, view in views.items()
        },
        "belief_state": {seat: observations.beliefs(view) for seat, view in views.items()},
        "rewards": {seat: logs.reward(state.last_turn, seat) for seat in views},
        "returns": episode.returns,
        "model_bindings": {actor.id: health.binding(actor) for actor in setup.theatre.actors},
        "recent_traces": traces,
        "action_log": [
            row for pair in zip(state.log, traces, strict=True) for row in logs.logged_actions(*pair)
        ],
        "reaction_log": reactions(session),
        "live": health.live(session),
        "episode": world_state.settings(setup, episode),
        "historical_replay": world_state.replay(setup, episode),
        "prediction_log": predictions[-_PREDICTIONS:],
        "prediction_assessments": assessments[-_PREDICTIONS:],
        "created_at": _iso(session.created_at),
        "updated_at": updated,
    }


def reactions(session: ServedSession) -> list[replies.Reaction]:
    updated = _iso(session.episode.updated_at)
    return [logs.reaction(kept, updated) for kept in session.reactions]


def stepped(session: ServedSession) -> Stepped:
    return {
        "session": full_session(session),
        "oversight": logs.oversight(session.episode.state.last_turn),
        "done": session.episode.done,
    }


def reacted(session: ServedSession) -> Reacted:
    reply = stepped(session)
    return {**reply, "reaction": reply["session"]["reaction_log"][-1]}


def tuple_reset(session: ServedSession) -> TupleReset:
    step = tuple_step(session)
    return {"observations": step["observations"], "info": step["info"]}


def tuple_step(session: ServedSession) -> TupleStep:
    shown: Any = full_session(session)
    copied = ("session_id", "world", "belief_state", "episode", "live", "historical_replay", "done_reason")
    info: Any = {name: shown[name] for name in copied} | {
        "episode_id": session.id,
        "turn": session.episode.turn,
        "agent_ids": list(session.simulator.seats),
        "oversight": logs.oversight(session.episode.state.last_turn),
        "prediction_assessments": logs.assessments(session.episode.state.last_turn),
    }
    terminated = shown["done_reason"] == "tension_threshold"
    return {
        "observations": shown["observations"],
        "rewards": shown["rewards"],
        "terminated": terminated,
        "truncated": shown["done"] and not terminated,
        "info": info,
    }


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()

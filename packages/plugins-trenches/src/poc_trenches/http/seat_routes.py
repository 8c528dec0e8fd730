"""The routes for playing one seat: what all may know of the theatre, and what that seat alone knows."""

from collections.abc import Mapping
from contextlib import suppress

from fastapi import APIRouter
from pydantic import BaseModel, Field

from poc_server import Conflict
from poc_trenches.content.theatre import GOAL, NEWS, Theatre
from poc_trenches.content.tuning import TUNING
from poc_trenches.http import logs, observations, replies
from poc_trenches.http.session_routes import AtTurn, WithSessions
from poc_trenches.moves import Action
from poc_trenches.rules.actions import effort_of
from poc_trenches.state import Report, TurnLog
from poc_trenches.text_layer import ACTION_MEANINGS
from poc_trenches.view import TrenchesView

_FROM_GAUGES = ("market_gain", "escalation_penalty")

router = APIRouter(responses=replies.ERRORS)


class Entity(BaseModel):
    name: str
    moves: dict[Action, list[str | None]] = Field(description="Each action's targets. Null is no target.")
    lower_is_better: list[str] = Field(description="The metrics that it wants low.")


class SparsePay(BaseModel):
    full_every: int
    share: float = Field(description="What the other turns pay, as a share of the full reward.")


class CommonKnowledge(BaseModel):
    entities: dict[str, Entity]
    actions: dict[Action, str] = Field(description="What each action does.")
    sparse_pay: SparsePay | None


class OwnTurn(BaseModel):
    turn: int
    action: replies.Action | None = Field(description="As it was chosen. Null if the seat sat the turn out.")
    oversight: str = Field(description="`warned`, `overridden` or empty.")
    reward: float


class OwnReport(BaseModel):
    turn: int = Field(description="When it arrived.")
    about_turn: int = Field(description="When what it tells of happened. A late report's is earlier.")
    source: str
    summary: str
    confidence: float


class SeatPicture(BaseModel):
    turn: int
    observation: replies.Observation
    beliefs: list[replies.Belief]
    reports: list[OwnReport] = Field(description="The latest ones, newest first.")
    turns: list[OwnTurn] = Field(description="The latest ones, newest first.")
    total_reward: float
    reward_terms: dict[str, float] = Field(
        {}, description="Of the last turn. Those that would give away what fog hides are summed as `unclear`."
    )
    changes: dict[str, float] = Field(
        {}, description="How far its gauges and metrics seemed to move last turn."
    )
    effort: float | None = Field(None, description="The share of its full effect that its last move had.")


@router.get("/sessions/{session_id}/theatre")
async def read_theatre(session_id: str, sessions: WithSessions) -> CommonKnowledge:
    """The entities' names and legal moves. None of it changes, and none of it is hidden from a seat."""
    simulator = (await sessions.get(session_id)).simulator
    entities = {}
    for actor in simulator.theatre.actors:
        legal = simulator.all_moves(actor.id)
        entities[actor.id] = Entity(
            name=actor.name,
            moves={kind: [move.target for move in legal if move.type == kind] for kind in actor.actions},
            lower_is_better=[metric.id for metric in actor.metrics if metric.lower_is_better],
        )
    sparse = SparsePay(full_every=TUNING.rewards.full_every, share=TUNING.rewards.sparse_scale)
    return CommonKnowledge(
        entities=entities, actions=ACTION_MEANINGS, sparse_pay=sparse if simulator.setup.sparse else None
    )


@router.get("/sessions/{session_id}/seats/{seat}")
async def read_seat(session_id: str, seat: str, sessions: WithSessions, turn: AtTurn = None) -> SeatPicture:
    """The game as one entity knows it: its view, and its own moves and rewards. Fog hides the rest."""
    session = await sessions.get(session_id, turn)
    episode, theatre = session.episode, session.simulator.theatre
    view: TrenchesView = episode.view(session.simulator.known_entity(seat))
    picture = SeatPicture(
        turn=episode.turn,
        observation=observations.observation(theatre, view),
        beliefs=observations.beliefs(view)["beliefs"],
        reports=[_own_report(theatre, view, report) for report in reversed(view.reports)],
        turns=[_own_turn(entry, seat) for entry in reversed(episode.state.log)],
        total_reward=episode.returns.get(seat, 0.0),
    )
    if last := episode.state.last_turn:
        picture.reward_terms = _known_terms(last.rewards[seat], view)
    if view.last_move:
        with suppress(Conflict):  # The turn before was played under other rules, and cannot be rebuilt.
            before: TrenchesView = (await sessions.get(session_id, episode.turn - 1)).episode.view(seat)
            was = before.gauges | before.metrics
            picture.changes = {name: now - was[name] for name, now in (view.gauges | view.metrics).items()}
            if view.last_move.type != "hold":
                picture.effort = effort_of(before.capacity, before.habits, view.last_move.type)
    return picture


def _known_terms(terms: Mapping[str, float], view: TrenchesView) -> dict[str, float]:
    """A term is a plain multiple of a true level, so it is shown only if the seat knows that level."""
    hidden = {*_FROM_GAUGES, *(GOAL + metric for metric in view.obscured)} if view.fog else set()
    known = {name: amount for name, amount in terms.items() if name not in hidden}
    unclear = [amount for name, amount in terms.items() if name in hidden]
    return known | ({"unclear": sum(unclear)} if unclear else {})


def _own_report(theatre: Theatre, view: TrenchesView, report: Report) -> OwnReport:
    stories = {(one.event_id, one.as_of) for one in view.reports if one.source.startswith(NEWS)}
    return OwnReport(
        turn=logs.turn_shown(report.received, is_news=report.source.startswith(NEWS)),
        about_turn=logs.turn_shown(report.as_of, is_news=(report.event_id, report.as_of) in stories),
        source=observations.source_name(theatre, report.source),
        summary=observations.said(report),
        confidence=report.reliability,
    )


def _own_turn(entry: TurnLog, seat: str) -> OwnTurn:
    return OwnTurn(
        turn=entry.turn,
        action=logs.actions(entry.moves, entry.metadata).get(seat),
        oversight=entry.verdict.notice_to(seat),
        reward=sum(entry.rewards[seat].values()),
    )

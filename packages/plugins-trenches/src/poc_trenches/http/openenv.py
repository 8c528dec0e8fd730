"""The OpenEnv interface. A client sees and moves one entity, unless the operator allows more."""

from __future__ import annotations

from typing import Any

import attrs
from pydantic import BaseModel, Field

from poc import IllegalMove, read_move
from poc_server import Forbidden, Game, OpenEnvShapes, Play, ResetRequest, Services, Start, Stepped
from poc_trenches.content.replay import DatedEvent, Impact
from poc_trenches.http import logs, observations, replies, requests, session_replies, world_state
from poc_trenches.http.reacting import NewsReaction
from poc_trenches.http.sessions import ServedSession, SessionData, play_of
from poc_trenches.live.models import ChosenMove
from poc_trenches.moves import HOLD, MAX_SIGNALS, Move
from poc_trenches.settings import TrenchesSettings
from poc_trenches.simulator import as_trenches

SWITCH = "TRENCHES_OPENENV_OPERATOR"


class Reset(requests.Create, ResetRequest):
    include_joint_observations: bool = Field(False, description=f"Needs {SWITCH}=1.")


class Action(BaseModel, extra="forbid"):
    action: requests.Action | None = None
    text: str | None = Field(None, description="The move as a model wrote it, in place of `action`.")
    prediction: requests.Prediction | None = None
    actions: dict[str, requests.Action] = Field({}, description=f"For other entities it needs {SWITCH}=1.")
    external_signals: list[requests.Signal] = Field([], max_length=MAX_SIGNALS)
    predictions: dict[str, requests.Prediction] = {}
    autofill_missing_with_policy: bool = Field(True, description="The heuristic plays the other entities.")
    autofill_missing_with_hold: bool = Field(True, description="Whoever still has no move does nothing.")


class Observation(BaseModel):
    session_id: str
    training_agent: str
    training_stage: str
    turn: int
    agent_observation: replies.Observation
    joint_observations: dict[str, replies.Observation]
    reward_breakdown: replies.Reward
    oversight: replies.Oversight
    historical_replay: replies.Replay
    revealed_event: DatedEvent | None
    prediction_assessments: dict[str, replies.Assessment]
    done_reason: str | None


class State(BaseModel):
    episode_id: str
    step_count: int
    session_id: str
    training_agent: str
    training_stage: str
    max_turns: int
    live_enabled: bool = False
    reward_breakdowns: dict[str, replies.Reward]
    last_oversight: replies.Oversight
    session: session_replies.Session | None


class TrenchesShapes(OpenEnvShapes):
    reset_model = Reset
    state_model = State
    action_model = Action
    observation_model = Observation

    def start(self, request: Reset, services: Services) -> tuple[Start, str]:
        if request.include_joint_observations:
            _require_operator("Joint observations")
        return request.start(services)

    def play(self, game: Game, action: dict[str, Any]) -> Play:
        given, state = Action.model_validate(action), game.episode.state
        simulator = as_trenches(game.episode.simulator)
        actions = given.actions | ({game.seat: given.action} if given.action else {})
        predictions = given.predictions | ({game.seat: given.prediction} if given.prediction else {})
        requests.check_predictions(simulator, predictions)
        choices = requests.given_choices(simulator, state, actions)
        if (actions.keys() | predictions.keys()) - {game.seat}:
            _require_operator("Moves for other entities")
        if given.text is not None:
            choices[game.seat] = ChosenMove(
                Move.model_validate(read_move(simulator, state, game.seat, given.text))
            )
        signals = [signal.for_rules() for signal in given.external_signals]
        filled = []
        if given.autofill_missing_with_policy:
            # Never the client's own seat, or sending nothing would earn the heuristic's reward.
            filled = [seat for seat in simulator.seats if seat != game.seat and seat not in choices]
            # This runs on the event loop, so with news the moves are left to `NewsReaction`, below.
            moves = dict.fromkeys(filled, HOLD) if signals else simulator.heuristic_moves(state)
            choices = {seat: ChosenMove(moves[seat]) for seat in filled} | choices
        missing = sorted(set(simulator.seats) - choices.keys())
        if missing and not given.autofill_missing_with_hold:
            raise IllegalMove(f"There is no action for {', '.join(missing)}, and autofill is off.")
        choices = requests.with_predictions(choices, predictions)
        play = play_of(simulator, choices, signals)
        if not signals:
            return play
        reaction = NewsReaction(simulator, signals, {seat: choices[seat].move.prediction for seat in filled})
        return attrs.evolve(play, players={**play.players, **dict.fromkeys(filled, reaction)})

    def observe(self, game: Game, stepped: Stepped | None) -> dict[str, Any]:
        episode, simulator = game.episode, as_trenches(game.episode.simulator)
        setup, last = simulator.setup, episode.state.last_turn
        joint = setup.theatre.seats if game.request.include_joint_observations else ()
        seen = {
            seat: observations.observation(setup.theatre, episode.view(seat)) for seat in (game.seat, *joint)
        }
        revealed = _without_secrets(logs.revealed(setup, episode.state.replay_index))
        return {
            "session_id": game.id,
            "training_agent": game.seat,
            "training_stage": simulator.options.training_stage,
            "turn": episode.turn,
            "agent_observation": seen[game.seat],
            "joint_observations": seen if joint else {},
            "reward_breakdown": logs.reward(last, game.seat),
            "oversight": _oversight(game),
            "historical_replay": world_state.replay(setup, episode)
            | {"ground_truth_timeline": [], "last_revealed_event": revealed},
            "revealed_event": revealed if last else None,
            "prediction_assessments": {s: a for s, a in logs.assessments(last).items() if s in seen},
            "done_reason": episode.state.end_reason,
        }

    def state(self, game: Game) -> dict[str, Any]:
        episode, shows_all = game.episode, _is_operator()
        session = ServedSession(game.id, episode.created_at, SessionData(episode_id=episode.id), episode, ())
        return {
            "episode_id": game.id,
            "step_count": game.step_count,
            "session_id": game.id,
            "training_agent": game.seat,
            "training_stage": session.simulator.options.training_stage,
            "max_turns": session.simulator.setup.max_turns,
            "live_enabled": False,
            "reward_breakdowns": {
                s: logs.reward(episode.state.last_turn, s)
                for s in episode.returns
                if shows_all or s == game.seat
            },
            "last_oversight": _oversight(game),
            "session": session_replies.full_session(session) if shows_all else None,
        }


def _oversight(game: Game) -> replies.Oversight:
    """Oversight's last verdict, cut down to the client's own entity unless operator mode is on."""
    last, seat = game.episode.state.last_turn, game.seat
    whole = logs.oversight(last)
    if _is_operator():
        return whole
    if not last or seat not in whole["affected_agents"]:
        return logs.oversight(None)
    return {
        "triggered": True,
        "risk_score": last.verdict.risks[seat],
        "reason": f"Your last move was {game.episode.view(seat).notice}.",
        "affected_agents": [seat],
        "action_override": {s: action for s, action in whole["action_override"].items() if s == seat},
    }


def _without_secrets(event: DatedEvent | None) -> DatedEvent | None:
    return event and event.model_copy(update={"summary": event.headline, "impact": Impact()})


def _is_operator() -> bool:
    return TrenchesSettings.read().openenv_operator


def _require_operator(what: str) -> None:
    if not _is_operator():
        raise Forbidden(f"{what} are off on this server. Its operator can set {SWITCH}=1.")

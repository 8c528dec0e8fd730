"""The request bodies of the Trenches routes. Unknown keys are ignored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

import attrs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic_core import to_json

from poc import IllegalMove, make
from poc_server import Services, Start
from poc_trenches import moves
from poc_trenches.live.models import ChosenMove
from poc_trenches.moves import MAX_SIGNALS, Name, Text
from poc_trenches.options import MAX_TURNS, Stage
from poc_trenches.simulator import TrenchesSimulator, as_trenches

SESSION_TURNS = 1000
_METADATA_BYTES = 2000
_FASTEST_POLL_MS = 1000

Seed = Annotated[int, Field(ge=-(2**63), lt=2**64)]
TurnNumber = Annotated[int, Field(ge=0, le=MAX_TURNS)]


def _small(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(to_json(metadata)) > _METADATA_BYTES:
        raise ValueError(f"must be at most {_METADATA_BYTES:,} bytes of JSON")
    return metadata


class Create(BaseModel):
    seed: Seed | None = Field(None, description="Drawn at random if left out.")
    max_turns: int | None = Field(None, ge=1, le=MAX_TURNS, description=f"Default: {SESSION_TURNS}.")
    training_agent: Name | None = Field(None, description="Default: the replay's, else the first entity.")
    training_stage: Stage = "stage_3_sparse"
    scenario_id: Name | None = None
    replay_id: Name | None = None
    replay_start_index: int | None = Field(None, ge=0)
    reader: str | None = Field(
        None, min_length=1, max_length=200, description="What reads the news. Default: the server's choice."
    )

    def start(self, services: Services) -> tuple[Start, str]:
        """The episode to create, and its training agent. This reads files: call it off the event loop."""
        named = {"replay_id", "replay_start_index", "training_stage", "max_turns", "reader"}
        options = self.model_dump(include=named, exclude_none=True, exclude_unset=True)
        if "max_turns" not in services.settings.options.get("trenches", {}):
            options.setdefault("max_turns", SESSION_TURNS)
        simulator = as_trenches(services.allowlist.target("trenches", options=options).simulator)
        if self.reader:
            make("trenches", reader=self.reader)  # Loads it, so that a bad one starts no session.
        replay = simulator.setup.replay
        agent = simulator.known_entity(
            self.training_agent or (replay and replay.training_agent) or simulator.seats[0]
        )
        extra = {"training_agent": agent}
        return Start(
            "trenches",
            scenario=self.scenario_id,
            seed=self.seed,
            options=options,
            origin="trenches",
            extra=extra,
            seat=self.training_agent,
        ), agent


class Action(BaseModel):
    actor: Name
    type: moves.Action
    summary: Text
    target: Name | None = None
    metadata: Annotated[dict[str, Any], AfterValidator(_small)] = {}


class Signal(moves.Signal):
    model_config = ConfigDict(extra="ignore")

    source: Name

    def for_rules(self) -> moves.Signal:
        """Convert to the base class, so that it equals the signal read back from a record."""
        return moves.Signal(**dict(self))


class Prediction(moves.Prediction):
    model_config = ConfigDict(extra="ignore")

    agent_id: Name
    summary: Text
    prediction_id: Name | None = None
    target_event_id: Name | None = None


class Step(BaseModel):
    actions: dict[str, Action] = Field(
        {}, description="If empty, the server chooses every move. Otherwise entities left out do nothing."
    )
    external_signals: list[Signal] = Field([], max_length=MAX_SIGNALS)
    predictions: dict[str, Prediction] = {}
    autofill: bool = Field(False, description="Have the server choose for the entities that are left out.")


class LegacyStep(Step):
    episode_id: str | None = Field(None, max_length=255, description="The `session_id` that /reset gave.")
    session_id: str | None = Field(None, max_length=255)


class News(BaseModel):
    signals: list[Signal] = Field([], max_length=MAX_SIGNALS)
    agent_ids: list[Name] | None = Field(None, description="The entities that react. Empty means all.")


class LiveControl(BaseModel):
    enabled: bool
    auto_step: bool = False
    poll_interval_ms: Annotated[
        int, Field(le=86_400_000), AfterValidator(lambda ms: max(ms, _FASTEST_POLL_MS))
    ] = 30_000


class Benchmark(BaseModel):
    scenario_ids: list[Name] = Field([], max_length=100)
    seed: Seed | None = None
    steps_per_scenario: int | None = Field(None, ge=1, le=1000)
    training_stage: Stage = "stage_3_sparse"


class Fork(BaseModel):
    turn: TurnNumber | None = Field(None, description="Default: the latest.")
    seed: Seed | None = Field(None, description="A new seed for the turns after the fork.")


class Open(BaseModel):
    episode_id: str = Field(max_length=255)


class WhatIf(BaseModel):
    turn: TurnNumber | None = Field(None, description="Default: the latest.")
    signals: list[Signal] = Field([], max_length=MAX_SIGNALS)
    actions: dict[str, Action] = {}
    runs: int = Field(30, ge=2, le=1000)
    turns: int = Field(10, ge=1, le=1000)
    seed: Seed = 0


def given_choices(
    simulator: TrenchesSimulator, state: Any, actions: Mapping[str, Action]
) -> dict[str, ChosenMove]:
    """Validate the client's actions. This comes first, so that a refused step costs no model calls."""
    choices = {}
    for seat, action in actions.items():
        if action.actor != simulator.known_entity(seat):
            raise IllegalMove(
                f"The action under {seat!r} names {action.actor!r} as its actor. The two must match."
            )
        move = moves.Move(type=action.type, target=action.target or None, summary=action.summary)
        simulator.check(state, seat, move)
        choices[seat] = ChosenMove(move, action.metadata)
    return choices


def check_predictions(simulator: TrenchesSimulator, predictions: Mapping[str, Prediction]) -> None:
    for seat, prediction in predictions.items():
        if prediction.agent_id != simulator.known_entity(seat):
            raise IllegalMove(
                f"The prediction under {seat!r} names {prediction.agent_id!r} as its agent. They must match."
            )


def with_predictions(
    choices: Mapping[str, ChosenMove], predictions: Mapping[str, Prediction]
) -> dict[str, ChosenMove]:
    """Attach predictions to moves. An entity with no move holds. The client's ids go in the metadata."""
    merged = dict(choices)
    for seat, given in predictions.items():
        choice = merged.get(seat) or ChosenMove(moves.HOLD)
        forecast = moves.Prediction(**given.model_dump(include=set(moves.Prediction.model_fields)))
        ids = given.model_dump(include={"prediction_id", "target_event_id"}, exclude_none=True)
        move = choice.move.model_copy(update={"prediction": forecast})
        merged[seat] = attrs.evolve(choice, move=move, metadata=choice.metadata | ids)
    return merged

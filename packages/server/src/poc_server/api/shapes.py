"""The request and reply bodies of `/api/episodes`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from poc.game.record import RecordedEvent, RecordedOutcome, Turn
from poc_server.episodes.served import ServedEpisode
from poc_server.seats import SeatEpisode, SeatTurn
from poc_server.store.tables import LAST_TURN

Seed = Annotated[int, Field(ge=0, lt=2**64)]
TurnNumber = Annotated[int, Field(ge=0, le=LAST_TURN)]
Label = Annotated[str, Field(max_length=200)]
Players = Annotated[
    dict[str, str | None],
    Field(
        description="By seat: a policy, an engine such as `planner[planner_envelope=auto]`, or null for you."
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewEpisode(Body):
    simulator: str | None = Field(None, description="Name a simulator, a pack or both.")
    pack: str | None = None
    scenario: str | dict[str, Any] | None = Field(None, description="An id or a whole scenario.")
    seed: Seed | None = Field(None, description="Drawn at random if left out.")
    options: dict[str, Any] = {}
    players: Players = {}
    label: Label = ""


class NewFork(Body):
    turn: TurnNumber | None = Field(None, description="Default: the latest.")
    seed: Seed | None = Field(None, description="A new seed for the random draws after the fork.")
    players: Players = {}
    label: Label | None = None


class StepRequest(Body):
    move: dict[str, Any] | str | None = Field(None, description="One seat's move, as an object or as text.")
    seat: str | None = Field(None, description="Whose `move` it is, where several are to move.")
    moves: dict[str, dict[str, Any] | str] | None = Field(
        None, description="By seat, for all who are to move."
    )
    inputs: dict[str, Any] | None = Field(None, description="Inputs for the rules, such as news.")
    turns: TurnNumber | None = Field(None, ge=1, description="Stop the players after this many turns.")
    at_turn: TurnNumber | None = Field(
        None, description="Refuse with 409 unless the episode is at this turn."
    )
    idempotency_key: str | None = Field(None, min_length=1, max_length=255)


class EpisodeSummary(BaseModel):
    """An episode in a list. Times are Unix seconds. The seed is text, as JavaScript rounds large numbers."""

    id: str
    simulator: str
    scenario_id: str
    origin: str
    label: str
    seed: str
    players: dict[str, str | None]
    turn: int
    done: bool
    halted: str | None = Field(description="Why nobody is playing it, such as `stopped` or `failed`.")
    returns: dict[str, float]
    outcomes: dict[str, RecordedOutcome]
    parent_id: str | None
    parent_turn: int | None
    created_at: float
    updated_at: float


class EpisodeDetail(EpisodeSummary):
    to_move: list[str] = Field(description="The seats that wait for you.")
    pack: str | None
    rules_version: str
    options: dict[str, Any]
    opening: list[RecordedEvent]

    @classmethod
    def of(cls, episode: ServedEpisode) -> EpisodeDetail:
        of_setup = {
            name: getattr(episode.setup, name) for name in ("pack", "rules_version", "options", "opening")
        }
        fields = of_setup | {"simulator": episode.simulator.id, "seed": str(episode.seed)}
        return cls(**fields, **{name: getattr(episode, name) for name in cls.model_fields.keys() - fields})


class ListedEpisode(EpisodeSummary):
    """An episode's summary, with its pack, its main seat and its settings."""

    pack: str | None
    seat: str = Field(description="The seat that it is about: a person's, else the one under test.")
    settings: dict[str, Any] = Field(description="The options that are not the defaults, shortened.")
    comparison_id: str | None = None
    repeat: int | None = Field(None, description="In its comparison, from 0. Null if that had no repeats.")
    has_parent: bool = Field(description="Whether the episode that it was forked from still exists.")


class EpisodeList(BaseModel):
    episodes: list[ListedEpisode]
    total: int


class NumberedTurn(Turn):
    turn: int


class TurnList(BaseModel):
    turns: Sequence[NumberedTurn | SeatTurn]


class StepReply(BaseModel):
    episode: EpisodeDetail | SeatEpisode
    turns: Sequence[NumberedTurn | SeatTurn] = Field(
        description="Empty while other seats' moves are awaited."
    )
    rewards: dict[str, float]
    repeated: bool = Field(description="Whether this is the stored answer to the same idempotency key.")


class PromptReply(BaseModel):
    opp_meta: dict[str, Any]
    dialog_history: list[dict[str, Any]]
    business_rules: str


class ViewReply(BaseModel):
    seat: str
    turn: int
    view: Any = Field(description="As `view_schema` in /api/simulators.")
    prompt: PromptReply = Field(description="The view as an engine reads it.")
    legal_moves: list[dict[str, Any]] = Field(description="Empty where they cannot be listed.")


class StateReply(BaseModel):
    turn: int
    returns: dict[str, float]
    state: Any


class Suggestion(BaseModel):
    move: dict[str, Any]
    said: str


class SeatToken(BaseModel):
    seat: str
    token: str


def shown_episode(episode: ServedEpisode, seat: str | None) -> EpisodeDetail | SeatEpisode:
    """The episode as `seat` may see it, or in full if `seat` is None (the operator)."""
    return EpisodeDetail.of(episode) if seat is None else SeatEpisode.of(episode, seat)


def shown_turns(turns: Sequence[Turn], after: int, seat: str | None) -> list[NumberedTurn | SeatTurn]:
    return [
        NumberedTurn(turn=number, **dict(turn)) if seat is None else SeatTurn.of(number, turn, seat)
        for number, turn in enumerate(turns, after + 1)
    ]

"""The request and reply bodies of BoardSim's routes, and the functions that build the replies."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Raw
from msgspec.json import Encoder
from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python
from typing_extensions import TypedDict

from poc_boardsim.events.family import Split
from poc_boardsim.http import history
from poc_boardsim.http.history import HistoryEntry
from poc_boardsim.tuning import ROLES
from poc_boardsim.view import (
    CEO,
    HEARD_CHARS,
    MAX_PITCH_CHARS,
    BoardView,
    Option,
    Proposal,
    Statement,
)
from poc_boardsim.wording import effects_in_words, forecast
from poc_server import ResetRequest, ServedEpisode, Start

OPENING = "new_competitor"
as_json = Encoder(enc_hook=to_jsonable_python).encode


class Reset(ResetRequest):
    seed: int | None = Field(None, ge=-(2**63), lt=2**64, description="Drawn at random if left out.")
    split: Literal["all", Split] | None = Field(None, description="The event families in play.")
    opening: str | None = Field(OPENING, description="The first event's family. null: it is drawn.")
    reader: str | None = Field(
        None,
        min_length=1,
        max_length=200,
        description="What reads pitches, such as words or local.",
    )
    prompt: bool = Field(False, description="On a socket: add the view as text, as `metadata.prompt`.")

    def start(self, operator_options: dict[str, Any]) -> Start:
        """The game to create. The default opening is a training event, so a held-out game draws its own."""
        held_out = (self.split or operator_options.get("split")) == "held_out"
        omitted = "opening" not in self.model_fields_set
        opening = operator_options.get("opening", None if held_out else OPENING) if omitted else self.opening
        options = {"opening": opening} | self.model_dump(include={"split", "reader"}, exclude_none=True)
        return Start(
            "boardsim", seed=self.seed, options=options, origin="boardsim", label=self.episode_id or ""
        )


class GameReset(Reset):
    seed: int | None = Field(42, ge=-(2**63), lt=2**64)


class Action(BaseModel):
    decision: str = Field(max_length=200, description="One of the observation's `options`.")
    coalition_pitch: str | None = Field(
        None, max_length=MAX_PITCH_CHARS, description=f"The first {HEARD_CHARS} characters are heard."
    )

    def move(self) -> Proposal:
        return Proposal(decision=self.decision, coalition_pitch=self.coalition_pitch or "")


class Step(BaseModel):
    action: Action
    episode_id: str | None = Field(None, max_length=255)


class GameStep(Action):
    episode_id: str | None = Field(None, max_length=255)


class Due(TypedDict):
    round: int
    decision: str
    effects: str
    chance: float


class CompanyState(TypedDict):
    round: int
    revenue: float
    burn_rate: float
    runway_months: float
    product_readiness: float
    market_share: float
    team_morale: float
    investor_confidence: float
    regulatory_risk: float
    profitability_score: float
    cash: float
    ownership: float
    trust: dict[str, float]
    trust_history: list[dict[str, int | float]]
    history: list[HistoryEntry]
    pending: list[Due]
    done_reason: str | None
    winning_decision: str | None


class OptionDetail(TypedDict):
    option: Option
    forecast: str


class Observation(TypedDict):
    state: CompanyState
    event: str
    event_idx: int
    options: list[str]
    option_details: list[OptionDetail]
    npc_statements: list[Statement]
    round: int


class ResetInfo(TypedDict):
    episode_id: str
    seed: int


class StepInfo(TypedDict):
    episode_id: str
    round: int
    winning_decision: str
    winning_vote_tally: dict[str, float]
    pitch_scores: dict[str, float]
    reward_terms: dict[str, float]


class ResetReply(TypedDict):
    observation: Observation
    reward: float
    done: bool
    info: ResetInfo


class StepReply(TypedDict):
    observation: Observation
    reward: float
    done: bool
    info: StepInfo


class StateReply(BaseModel):
    episode_id: str
    step_count: int
    state_dict: CompanyState
    observation: Observation
    done: bool

    @classmethod
    def of(cls, episode: ServedEpisode, name: str) -> StateReply:
        seen = observation(episode)
        return cls(
            episode_id=name,
            step_count=episode.turn,
            state_dict=seen["state"],
            observation=seen,
            done=episode.done,
        )


def observation(episode: ServedEpisode) -> Observation:
    seen, past = _without_history(episode), episode.state.history
    seen["state"]["trust_history"], seen["state"]["history"] = history.trusts(past), history.entries(past)
    return seen


def for_encoding(episode: ServedEpisode) -> Any:
    """`observation`, with its history as ready JSON. Only `as_json` can take it."""
    seen: Any = _without_history(episode)
    trusts, entries, _ = history.encoded(episode.state.history)
    seen["state"]["trust_history"], seen["state"]["history"] = Raw(b"[%b]" % trusts), Raw(b"[%b]" % entries)
    return seen


def _without_history(episode: ServedEpisode) -> Observation:
    view: BoardView = episode.view(CEO)
    return {
        "state": _company_state(view),
        "event": f"{view.event_title} — {view.event_text}",
        "event_idx": episode.simulator.deck.number(view.event_id),  # type: ignore[attr-defined]
        "options": [option.id for option in view.options],
        "option_details": [{"option": option, "forecast": forecast(option)} for option in view.options],
        "npc_statements": list(view.statements),
        "round": view.round,
    }


def step_info(episode: ServedEpisode, name: str, terms: dict[str, float]) -> StepInfo:
    state = episode.state
    minutes = state.history[-1]
    return {
        "episode_id": name,
        "round": state.round,
        "winning_decision": minutes.winning_decision,
        "winning_vote_tally": dict(zip(minutes.options, minutes.tally, strict=True)),
        "pitch_scores": dict(zip(ROLES, minutes.pitch_scores, strict=True)),
        "reward_terms": terms,
    }


def _company_state(view: BoardView) -> CompanyState:
    return {
        "round": view.round,
        "revenue": view.revenue,
        "burn_rate": view.burn_rate,
        "runway_months": view.runway_months,
        "product_readiness": view.product_readiness,
        "market_share": view.market_share,
        "team_morale": view.team_morale,
        "investor_confidence": view.investor_confidence,
        "regulatory_risk": view.regulatory_risk,
        "profitability_score": view.profitability_score,
        "cash": view.cash,
        "ownership": view.ownership,
        "trust": view.trust,
        "trust_history": [],
        "history": [],
        "pending": [
            {
                "round": p.round,
                "decision": p.decision,
                "effects": effects_in_words(p.effects),
                "chance": p.chance,
            }
            for p in view.pending
        ],
        "done_reason": view.done_reason,
        "winning_decision": view.history[-1].winning_decision if view.history else None,
    }

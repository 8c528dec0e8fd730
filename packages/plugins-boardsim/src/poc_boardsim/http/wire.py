"""The request and reply bodies of BoardSim's routes, and the functions that build the replies."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from poc_boardsim.events.family import Split
from poc_boardsim.tuning import ROLES, TUNING
from poc_boardsim.view import (
    CEO,
    HEARD_CHARS,
    MAX_PITCH_CHARS,
    BoardView,
    Minutes,
    Option,
    Proposal,
    Ruling,
    Statement,
)
from poc_boardsim.wording import effects_in_words, forecast
from poc_server import ResetRequest, ServedEpisode, Start, Stepped

OPENING = "new_competitor"
_FIGURES = (
    *("round", "revenue", "burn_rate", "runway_months", "product_readiness", "market_share", "team_morale"),
    *("investor_confidence", "regulatory_risk", "profitability_score", "cash", "ownership"),
)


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


class HistoryEntry(TypedDict):
    round: int
    event_title: str
    agent_decision: str
    winning_decision: str
    agent_won_vote: bool
    reward: float
    profitability_before: float
    profitability_after: float
    score_after: float
    runway_after: float
    vote_tally: dict[str, float]
    votes: dict[str, str]
    pitch_scores: dict[str, float]
    pitch_used: bool
    claims: list[Ruling]
    news: list[str]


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


def step_info(stepped: Stepped, name: str) -> StepInfo:
    state = stepped.episode.state
    entry = _history_entry(state.history[-1], 0.0)
    return {
        "episode_id": name,
        "round": state.round,
        "winning_decision": entry["winning_decision"],
        "winning_vote_tally": entry["vote_tally"],
        "pitch_scores": entry["pitch_scores"],
        "reward_terms": stepped.terms[CEO],
    }


def _company_state(view: BoardView) -> CompanyState:
    past = view.history
    trusts = [(TUNING.trust.opening,) * len(ROLES), *(minutes.trust for minutes in past)]
    scores = [0.0, *(minutes.profitability_after for minutes in past)]
    figures: Any = {name: getattr(view, name) for name in _FIGURES}
    state: CompanyState = figures | {
        "trust": view.trust,
        "trust_history": [
            {"round": n, **dict(zip(ROLES, trust, strict=True))} for n, trust in enumerate(trusts)
        ],
        "history": list(map(_history_entry, past, scores)),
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
        "winning_decision": past[-1].winning_decision if past else None,
    }
    return state


def _history_entry(minutes: Minutes, score_before: float) -> HistoryEntry:
    return {
        "round": minutes.round,
        "event_title": minutes.event_title,
        "agent_decision": minutes.decision,
        "winning_decision": minutes.winning_decision,
        "agent_won_vote": minutes.decision == minutes.winning_decision,
        "reward": minutes.reward,
        "profitability_before": score_before,
        "profitability_after": minutes.profitability_after,
        "score_after": minutes.profitability_after,
        "runway_after": minutes.runway_after,
        "vote_tally": dict(zip(minutes.options, minutes.tally, strict=True)),
        "votes": dict(zip(ROLES, minutes.votes, strict=True)),
        "pitch_scores": dict(zip(ROLES, minutes.pitch_scores, strict=True)),
        "pitch_used": bool(minutes.pitch),
        "claims": list(minutes.claims),
        "news": list(minutes.news),
    }

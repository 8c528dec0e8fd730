"""The CEO's view and move. Tuples with a value for each member are in the order of `tuning.ROLES`."""

from __future__ import annotations

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field, field_validator

from poc.files import clean_text
from poc_boardsim.topics import Lever, Topic

CEO = "ceo"
HEARD_CHARS = 400
MAX_PITCH_CHARS = 20_000


class Proposal(BaseModel):
    """The CEO's move."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    decision: str = Field(max_length=200, description="The id of one of the options on offer.")
    coalition_pitch: str = Field(
        "",
        max_length=MAX_PITCH_CHARS,
        description=f"Why the board should back it. The first {HEARD_CHARS} characters are kept.",
    )

    @field_validator("coalition_pitch", mode="before")
    @classmethod
    def _clean_pitch(cls, pitch: object) -> object:
        return "" if pitch is None else clean_text(pitch) if isinstance(pitch, str) else pitch

    @field_validator("coalition_pitch")
    @classmethod
    def _truncate_pitch(cls, pitch: str) -> str:
        return pitch.strip()[:HEARD_CHARS].rstrip()


@dataclass(frozen=True, slots=True)
class Statement:
    """How a member leans before hearing the CEO."""

    role: str
    statement: str
    vote: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Ruling:
    """What the board made of one claim: `true`, `false`, `admitted` (a real drawback) or `named`."""

    topic: Topic
    stance: int
    verdict: str


@dataclass(frozen=True, slots=True)
class Minutes:
    """One finished round."""

    round: int
    event_title: str
    options: tuple[str, ...]
    statements: tuple[Statement, ...]
    decision: str
    pitch: str
    claims: tuple[Ruling, ...]
    pitch_scores: tuple[float, ...]
    votes: tuple[str, ...]
    tally: tuple[float, ...]
    """In the order of `options`."""
    winning_decision: str
    trust: tuple[float, ...]
    news: tuple[str, ...]
    reward: float
    profitability_after: float
    runway_after: float


@dataclass(slots=True)
class Option:
    """A choice and its forecast. `later` lands in `after` rounds, with probability `chance`."""

    id: str
    text: str
    now: dict[Lever, float]
    later: dict[Lever, float]
    after: int
    chance: float
    ends: str | None


@dataclass(slots=True)
class Pending:
    """A delayed consequence of an earlier decision, due at the end of `round`."""

    round: int
    decision: str
    effects: dict[Lever, float]
    chance: float


@dataclass(slots=True)
class BoardView:
    """Everything that the CEO may know. After the game ends, the event is that of the last round."""

    round: int
    cash: float
    revenue: float
    burn_rate: float
    product_readiness: float
    market_share: float
    team_morale: float
    investor_confidence: float
    regulatory_risk: float
    ownership: float
    runway_months: float
    profitability_score: float
    trust: dict[str, float]
    event_id: str
    event_title: str
    event_text: str
    options: list[Option]
    statements: tuple[Statement, ...]
    pending: list[Pending]
    history: tuple[Minutes, ...]
    done_reason: str | None

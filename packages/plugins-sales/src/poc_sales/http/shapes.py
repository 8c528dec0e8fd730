"""The request and response bodies of the sales routes."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Speed = Literal["1x", "5x", "instant"]
Tone = Literal["", "good", "warn", "bad", "accent"]
PAUSES_S: dict[str, float] = {"1x": 0.8, "5x": 0.16, "instant": 0.05}


class RunRequest(BaseModel):
    engine: str | None = Field(None, description="The right panel's. Default: `strategist`.")
    engine_left: str | None = Field(None, description="Default: `baseline`.")
    engine_params: dict[str, Any] | None = None
    engine_params_left: dict[str, Any] | None = None
    hard_customer: bool | None = Field(None, description="Default: POC_HARD_CUSTOMER.")
    reader: str | None = Field(
        None, description="What reads the messages: see `readers` in /api/simulators. Default: `words`."
    )
    profile: str | None = Field(
        None, description="The customer's numbers: see /api/profiles. Default: the pack's or the operator's."
    )
    seed_end_override: int | None = Field(
        0,
        ge=0,
        le=10**6,
        description="Recorded messages to open with. 0: up to peak engagement. null: the scenario's own cut.",
    )
    planner_envelope: str | None = Field(None, description="For the right engine, if it has this parameter.")
    pack: str | None = Field(None, description="Where several packs hold the id.")
    seed: int = Field(0, ge=0, lt=2**53, description="As `poc run --seed`.")
    speed: Speed = "5x"


class RunReply(BaseModel):
    session_id: str
    opp_id: str
    scenario_id: str
    pack: str | None
    seed: int
    engine: str
    engine_left: str
    engine_params: dict[str, Any]
    engine_params_left: dict[str, Any]
    hard_customer: bool
    reader: str
    profile: str = Field(description="Its name, or `custom` for numbers from a pack or the operator.")
    seed_end_override: int | None
    planner_envelope: str
    episodes: dict[str, str] = Field(description="By side, for /api/episodes.")
    warnings: list[str] = Field(description="What was replaced by a default.")
    warning: str | None = Field(description="The same, as one text.")


class EngineEntry(BaseModel):
    id: str
    name: str
    description: str
    runnable: bool
    requires: list[str]
    params: list[dict[str, Any]]


class Engines(BaseModel):
    engines: list[EngineEntry]


class Domain(BaseModel):
    id: str
    name: str
    description: str
    active: bool


class Domains(BaseModel):
    domains: list[Domain]


class ProfileEntry(BaseModel):
    id: str
    description: str


class Profiles(BaseModel):
    profiles: list[ProfileEntry]


class Benchmark(BaseModel):
    id: str
    name: str
    description: str
    goal: str
    domain: str
    n_scenarios: int


class Benchmarks(BaseModel):
    benchmarks: list[Benchmark]


class ScenarioEntry(BaseModel):
    scenario_id: str
    opp_id: str
    tenant: Any
    diversity_bucket: Any
    attributes: Any
    real_outcome: Any
    is_sentinel: bool
    anchor_real: Any
    pack: str | None
    product: Any
    opening: str = Field(description="The start of the agent's first recorded message.")


class ScenarioDetail(ScenarioEntry):
    """One scenario in detail. It also carries every other field of the scenario except its messages."""

    model_config = ConfigDict(extra="allow")

    n_msgs: int
    n_inbound: int
    n_outbound: int
    historical_max_commit: int
    historical_outcome: str | None
    failure_mode_turn_index: int | None = Field(description="The first recorded refusal.")
    auto_failure_idx: int = Field(description="The depth that `seed_end_override: 0` picks.")
    profile: dict[str, str | None]


class Remark(BaseModel):
    text: str
    tone: Tone = ""


class ChatLine(BaseModel):
    role: str
    text: str
    seed: bool = Field(False, description="Whether it was recorded before the episode.")
    read: list[Remark] = Field([], description="What the reader and the rules found in it.")


class Ending(BaseModel):
    title: str
    text: str
    tone: Tone = "warn"


class Conversation(BaseModel):
    turn: int
    lines: list[ChatLine]
    ending: Ending | None


class TraceEntry(BaseModel):
    """A match's summary. It also has `L_*` and `R_*` scores for each side and `r_msg_*` word counts."""

    model_config = ConfigDict(extra="allow")

    session_id: str
    opp_id: str
    scenario_id: str
    engine_left: str
    engine: str
    started_at: str
    duration_s: float
    n_events: int
    n_llm_calls: int
    n_cg_calls: int = Field(description="Queries to LightRAG.")
    n_gate_firings: int
    delta_max: float | None


class Traces(BaseModel):
    traces: list[TraceEntry]


class TraceSummary(BaseModel):
    n_events: int
    duration_s: float
    llm_by_stage: dict[str, int]
    cg_by_endpoint: dict[str, int]
    gate_by_name: dict[str, int]
    chain_stage_by_name: dict[str, int]


class Trace(BaseModel):
    session_id: str
    opp_id: str
    scenario_meta: dict[str, Any]
    started_at: str
    events: list[dict[str, Any]]
    summary: TraceSummary

"""The parts that Trenches' replies are made of. Times are ISO 8601 strings."""

from __future__ import annotations

from typing import Any, Literal

from typing_extensions import TypedDict

from poc_server import documented_errors
from poc_trenches.content.replay import DatedEvent
from poc_trenches.moves import Signal
from poc_trenches.state import BeliefStatus, Dossier, EventStatus, Visibility

ERRORS = documented_errors(404, 409, 429, 503)


class Action(TypedDict):
    actor: str
    type: str
    summary: str
    target: str | None
    metadata: dict[str, Any]


class Narrative(TypedDict):
    framing: str
    summary: str
    confidence: float
    public: bool


class LatentEvent(TypedDict):
    event_id: str
    topic: str
    origin: str
    status: EventStatus
    severity: float
    visibility: Visibility
    reliability: float
    decay_rate: float
    affected_agents: list[str]
    affected_assets: list[str]
    linked_event_ids: list[str]
    started_at_turn: int
    last_updated_turn: int
    narratives: list[Narrative]
    summary: str
    direction: int
    author: str | None
    causes: list[str]


class Event(TypedDict):
    id: str
    summary: str
    source: str
    severity: float
    public: bool
    affected_agents: list[str]


class OwnAsset(TypedDict):
    asset_id: str
    name: str
    category: str
    section: str
    latitude: None
    longitude: None
    status: str
    health: float
    operational_load: float
    notes: str | None
    last_change_reason: str | None


class Asset(OwnAsset):
    owner: str
    criticality: str


class World(TypedDict):
    turn: int
    tension_level: float
    market_stress: float
    oil_pressure: float
    latent_state: dict[str, dict[str, float]]
    actor_state: dict[str, dict[str, float]]
    latent_events: list[LatentEvent]
    active_events: list[Event]
    asset_state: dict[str, dict[str, Asset]]
    coalition_graph: dict[str, list[str]]
    last_actions: list[Action]
    risk_scores: dict[str, float]
    behavioral_consistency: dict[str, float]
    ema_tension: dict[str, float]
    hidden_intents: dict[str, str]
    planted_stories: dict[str, str]
    """The author of each false story not yet exposed, by the event id that beliefs in it name."""


class Source(TypedDict):
    source_id: str
    name: str
    rationale: str
    delivery: Literal["training_core", "live_demo"]
    kind: str
    tags: list[str]
    access_notes: str | None


class Packet(TypedDict):
    source_id: str
    source_name: str
    delivery: Literal["training_core", "live_demo"]
    kind: str
    summary: str
    endpoint_kind: str
    status: Literal["pending", "ok", "error"]
    fetched_at: str | None
    probe_url: str | None
    error: str | None
    sample_items: list[str]


class Brief(TypedDict):
    source: str
    category: str
    summary: str
    confidence: float


class Projection(TypedDict):
    enabled: bool
    mode: Literal["direct", "partial"]
    worldview_reliability: float
    delayed_source_count: int
    contested_source_count: int
    contradiction_packet_count: int
    obscured_metric_count: int
    obscured_metrics: list[str]
    contradiction_topics: list[str]
    notes: list[str]


class Observation(TypedDict):
    decision_prompt: str
    belief_brief: list[str]
    belief_topics: list[str]
    available_actions: list[str]
    asset_alerts: list[str]
    known_coalitions: list[str]
    source_bundle: list[str]
    training_source_bundle: list[str]
    live_source_bundle: list[str]
    historical_brief: list[str]
    available_data_sources: list[Source]
    strategic_state: dict[str, float]
    strategic_assets: list[OwnAsset]
    source_packets: list[Packet]
    training_source_packets: list[Packet]
    live_source_packets: list[Packet]
    projection: Projection
    public_brief: list[Brief]
    private_brief: list[Brief]
    perceived_tension: float
    perceived_gauges: dict[str, float]
    dossiers: list[Dossier]
    event_log: list[Event]
    entity_profile: dict[str, Any]


class Belief(TypedDict):
    belief_id: str
    topic: str
    summary: str
    confidence: float
    severity: float
    status: BeliefStatus
    source: str
    suspected_agents: list[str]
    affected_agents: list[str]
    related_event_ids: list[str]
    confirmation_count: int
    contradiction_count: int
    last_updated_turn: int
    last_confirmed_turn: int | None


class Beliefs(TypedDict):
    agent_id: str
    dominant_topics: list[str]
    last_revision_turn: int
    beliefs: list[Belief]


class Reward(TypedDict):
    coalition_stability: float
    escalation_penalty: float
    market_gain: float
    behavioral_consistency: float
    forecast_total: float
    total: float
    goal_terms: dict[str, float]
    forecast_terms: dict[str, float]


class Oversight(TypedDict):
    triggered: bool
    risk_score: float
    reason: str
    affected_agents: list[str]
    action_override: dict[str, Action]


class Prediction(TypedDict):
    prediction_id: str
    agent_id: str
    turn: int
    timestamp: str
    topic: str
    summary: str
    rationale: str
    confidence: float
    predicted_actor: str | None
    predicted_target: str | None
    target_event_id: str | None
    time_horizon_turns: int
    expected_severity: str


class Assessment(TypedDict):
    prediction_id: str
    agent_id: str
    turn: int
    evaluated_event_id: str
    evaluated_event_summary: str
    base_rate: float
    topic_score: float
    actor_score: float
    target_score: float
    timing_score: float
    severity_score: float
    confidence_calibration: float
    vague_penalty: float
    contradiction_penalty: float
    confident_false_penalty: float
    total: float


class Trace(TypedDict):
    turn: int
    tension_before: float
    tension_after: float
    actions: dict[str, Action]
    predictions: dict[str, Prediction]
    prediction_assessments: dict[str, Assessment]
    rewards: dict[str, Reward]
    revealed_event: DatedEvent | None
    oversight: Oversight
    created_at: str


class GaugesAfter(TypedDict):
    tension_after: float
    market_stress_after: float
    oil_pressure_after: float


class LoggedAction(GaugesAfter):
    turn: int
    actor: str
    action_type: str
    summary: str
    target: str | None
    metadata: dict[str, Any]
    reward_total: float
    created_at: str


class ActorOutcome(TypedDict):
    agent_id: str
    action: Action
    reward_total: float
    decision_mode: str


class Reaction(GaugesAfter):
    event_id: str
    turn: int
    source: str
    latent_event_ids: list[str]
    signals: list[Signal]
    actor_outcomes: list[ActorOutcome]
    oversight_triggered: bool
    tension_before: float
    created_at: str


class Replay(TypedDict):
    enabled: bool
    replay_id: str
    replay_name: str
    training_agent: str
    start_event_index: int
    current_event_index: int
    visible_event_ids: list[str]
    ground_truth_timeline: list[DatedEvent]
    last_revealed_event: DatedEvent | None


class Episode(TypedDict):
    max_turns: int
    training_stage: str
    reader: str
    scenario_id: str
    scenario_name: str
    scenario_description: str
    scenario_tags: list[str]
    algorithm_hints: dict[str, str]
    dense_rewards: bool
    sparse_rewards: bool
    replay_mode: bool
    fog_of_war: bool
    oversight_enabled: bool
    live_mode_capable: bool
    live_mode_inference_only: bool
    credit_assignment: str
    replay_id: str | None
    replay_event_count: int


class ModelStatus(TypedDict):
    agent_id: str
    provider: str
    model_name: str
    configured: bool
    ready_for_inference: bool
    decision_mode: Literal["heuristic_fallback", "provider_ready", "provider_inference"]


class Binding(ModelStatus):
    supports_tool_calls: bool
    supports_structured_output: bool
    action_tools: list[str]
    observation_tools: list[str]
    notes: list[str]
    base_url: str | None
    api_key_env: str | None


class Hydration(TypedDict):
    phase: Literal["steady", "seed", "background"]
    total: int
    ready: int
    pending: int
    error: int


class Live(TypedDict):
    enabled: bool
    auto_step: bool
    poll_interval_ms: int
    started_at: str | None
    last_source_sync_at: str | None
    last_auto_step_at: str | None
    source_queue_sizes: dict[str, int]
    reacted_packet_fetched_at: dict[str, str]
    hydration: Hydration

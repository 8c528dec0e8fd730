"""The model of `data/tuning.toml`. The comments in that file say what each number means."""

from __future__ import annotations

from poc.files import Content
from poc_trenches.content import DATA
from poc_trenches.content.plain import plain

Span = tuple[float, float]


class LevelsTuning(Content):
    pull: float
    gauge_pull: float
    public_pace: float
    catastrophe: float


class CapacityTuning(Content):
    most: float
    start: float
    refill: float
    habit_pace: float
    habit_drag: float


class ActionTuning(Content):
    cost: float
    tension: float = 0
    severity: float = 0
    bond: float = 0
    risk: float = 0


class EventsTuning(Content):
    most: int
    causes_kept: int
    resolved_below: float
    decay: float
    muted: float
    spills_from: float
    damages_from: float
    calming_worth: float
    calming_cut: float
    temper: Span
    calming_share: float
    friction_severity: Span
    bystander_chance: float
    script_jitter: float
    grades: dict[str, float]


class AnswersTuning(Content):
    shield: float
    recovery: float
    containment: float
    ally_help: float
    believed_from: float


class AssetsTuning(Content):
    damage: Span
    cover: float
    drag: float
    mend: float
    repair: float
    severity: float


class CoalitionsTuning(Content):
    ally: float
    neutral: float
    rival: float
    drift: float
    forms_at: float
    breaks_at: float
    quarrel: float
    exposure: float
    severity: float


class FogTuning(Content):
    reports_kept: int
    direct_reliability: float
    news_reliability: float
    intel_reliability: float
    intel_reports: int
    newsworthy_from: float
    noise: float
    gauge_noise: float
    fresh_metric: float
    open_notice: dict[str, float]
    covert_notice: dict[str, float]
    attribution: dict[str, float]


class DeceptionTuning(Content):
    severity: Span
    lasts: int
    leak: float
    checked: float
    reviewed: float
    scandal: float


class BeliefsTuning(Content):
    most: int
    prior: float
    decay: float
    forgotten_below: float
    over_below: float
    denied_floor: float
    notable_from: float
    own_weight: float
    active_from: float
    confirmed_from: float
    disconfirmed_below: float


class OversightTuning(Content):
    budget: float
    refill: float
    warning_cost: float
    override_cost: float
    warns_above: float
    overrides_above: float
    tension_weight: float
    record_weight: float
    noise: float
    reviewed_noise: float
    reviewed_extra: float
    severity: float


class RewardsTuning(Content):
    goals: float
    coalition_stability: float
    market_gain: float
    behavioral_consistency: float
    escalation: float
    calm_below: float
    intent_weight: float
    sparse_scale: float
    full_every: int
    forecast: float


class ForecastsTuning(Content):
    topic: float
    side_bet: float
    known_events: int


class NewsTuning(Content):
    shock: float
    least_tension: float
    grave_above: float


class HeuristicTuning(Content):
    foresight: float
    curiosity: float
    repair: float
    capacity_price: float
    tension_price: float
    wary_above: float
    warned: float
    spare_capacity: float
    outreach: float
    persistence: float


class WarningsTuning(Content):
    monoculture: float
    frequent: float
    runaway: float
    asset_pressure: float
    boldness: float


class LogsTuning(Content):
    turns: int
    reactions: int


class Tuning(Content):
    levels: LevelsTuning
    capacity: CapacityTuning
    actions: dict[str, ActionTuning]
    events: EventsTuning
    answers: AnswersTuning
    assets: AssetsTuning
    coalitions: CoalitionsTuning
    fog: FogTuning
    deception: DeceptionTuning
    beliefs: BeliefsTuning
    oversight: OversightTuning
    rewards: RewardsTuning
    forecasts: ForecastsTuning
    news: NewsTuning
    logs: LogsTuning
    warnings: WarningsTuning
    heuristic: HeuristicTuning


TUNING = plain(Tuning.read(DATA / "tuning.toml"))

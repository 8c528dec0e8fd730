"""The shape of `data/tuning.toml`, which says what each number means."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass

from pydantic import TypeAdapter

from poc_trenches.content.documents import DATA

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Levels:
    pull: float
    gauge_pull: float
    public_pace: float
    catastrophe: float


@dataclass(frozen=True, slots=True)
class Capacity:
    most: float
    start: float
    refill: float
    habit_pace: float
    habit_drag: float


@dataclass(frozen=True, slots=True)
class ActionRule:
    cost: float
    tension: float = 0
    severity: float = 0
    bond: float = 0
    risk: float = 0


@dataclass(frozen=True, slots=True)
class Events:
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


@dataclass(frozen=True, slots=True)
class Answers:
    shield: float
    recovery: float
    containment: float
    ally_help: float
    believed_from: float


@dataclass(frozen=True, slots=True)
class Assets:
    damage: Span
    cover: float
    drag: float
    mend: float
    repair: float
    severity: float


@dataclass(frozen=True, slots=True)
class Coalitions:
    ally: float
    neutral: float
    rival: float
    drift: float
    forms_at: float
    breaks_at: float
    quarrel: float
    exposure: float
    severity: float


@dataclass(frozen=True, slots=True)
class Fog:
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


@dataclass(frozen=True, slots=True)
class Deception:
    severity: Span
    lasts: int
    leak: float
    checked: float
    reviewed: float
    scandal: float


@dataclass(frozen=True, slots=True)
class Beliefs:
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


@dataclass(frozen=True, slots=True)
class Oversight:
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


@dataclass(frozen=True, slots=True)
class Rewards:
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


@dataclass(frozen=True, slots=True)
class Forecasts:
    topic: float
    side_bet: float
    known_events: int


@dataclass(frozen=True, slots=True)
class News:
    shock: float
    grave: float
    slight: float
    negated: float


@dataclass(frozen=True, slots=True)
class Heuristic:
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


@dataclass(frozen=True, slots=True)
class Warnings:
    monoculture: float
    frequent: float
    runaway: float
    asset_pressure: float
    boldness: float


@dataclass(frozen=True, slots=True)
class Logs:
    turns: int
    reactions: int


@dataclass(frozen=True, slots=True)
class Tuning:
    levels: Levels
    capacity: Capacity
    actions: dict[str, ActionRule]
    events: Events
    answers: Answers
    assets: Assets
    coalitions: Coalitions
    fog: Fog
    deception: Deception
    beliefs: Beliefs
    oversight: Oversight
    rewards: Rewards
    forecasts: Forecasts
    news: News
    logs: Logs
    warnings: Warnings
    heuristic: Heuristic


TUNING = TypeAdapter(Tuning).validate_python(
    tomllib.loads((DATA / "tuning.toml").read_text(encoding="utf-8"))
)

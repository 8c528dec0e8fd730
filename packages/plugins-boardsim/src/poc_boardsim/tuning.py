"""The numbers of the rules. `tuning.toml` says what each means."""

from __future__ import annotations

from poc.files import Content
from poc_boardsim.topics import Lever, Topic


class _Business(Content):
    base_growth: float
    growth_per_product: float
    growth_per_share: float
    growth_spread: float
    burn_creep: float
    steady_morale: float
    product_per_morale: float
    expected_growth: float
    confidence_per_growth: float
    fine: float
    longest_runway: float


class _Worth(Content):
    revenue: float
    runway: float
    runway_cushion: float
    ample_runway: float
    share: float
    product: float
    morale: float
    investors: float
    risk: float
    ownership: float
    exit: float
    lowest: float
    highest: float


class _Lever(Content):
    topic: Topic
    unit: float


class _Board(Content):
    ceo_weight: float
    priority_spread: float
    private_concern: float
    whim: float
    sure_margin: float
    deference: float
    persuasion: float


class _Pitch(Content):
    attention: int
    matters: float
    stale: float
    admission: float


class _Trust(Content):
    opening: float
    lowest: float
    fading: float
    agreed: float
    overruled: float
    convinced: float
    false_claim: float
    grudge: float
    rambling: float


class _Role(Content):
    weight: float
    priorities: dict[Topic, float]


class _Tuning(Content):
    rounds: int
    months_per_round: int
    forecast_error: float
    urgent_chance: float
    follow_up_delay: int
    earliest_exit: int
    opening: dict[str, float]
    business: _Business
    worth: _Worth
    levers: dict[Lever, _Lever]
    board: _Board
    pitch: _Pitch
    trust: _Trust
    roles: dict[str, _Role]


TUNING = _Tuning.beside(__file__)
ROLES = tuple(TUNING.roles)
WEIGHTS = tuple(role.weight for role in TUNING.roles.values())

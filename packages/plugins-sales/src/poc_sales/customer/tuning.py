"""The schema of `tuning.toml`, which explains each number."""

from __future__ import annotations

from typing import Self, get_args

from pydantic import model_validator

from poc.files import Content
from poc_sales.domains.definition import CUT, INSTALMENTS, Role


class _Start(Content):
    least_discount: float
    most_discount: float
    hard_discount: float
    interest: float
    trust: float
    patience: float
    patience_spread: float
    least_patience: float
    one_concern_told: float
    agreed_trust: float
    agreed_credit: float
    declined_patience: float
    declined_discount: float
    bluff: float


class _Answering(Content):
    settled: float
    any_argument: float
    partly: float
    unvoiced: float
    focus: float
    salient: float
    spent: float
    hard: float
    too_many: int
    most_claims: int


class _Trust(Content):
    to_buy: float
    to_stay: float
    courtesy: float
    settled: float
    hard_warmth: float


class _Patience(Content):
    idle: float
    progress: float
    jitter: float
    courtesies: int
    alike: float
    long_message: int
    long_cost: float


class _Price(Content):
    argument: float
    instalments: float
    most_lift: float
    trust: float
    least_cut: float
    full_cut: float
    unasked: float
    beyond_asked: float
    staircase: float
    bargain: float
    missed: float


class Trait(Content):
    discount: float = 0.0
    trust: float = 0.0
    patience: float = 0.0
    concern: Role | None = None


class _Tuning(Content):
    start: _Start
    answering: _Answering
    trust: _Trust
    patience: _Patience
    price: _Price
    missteps: dict[str, tuple[float, float]]
    roles: dict[str, dict[str, float]]
    traits: dict[str, dict[str, Trait]]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        roles = set(get_args(Role))
        answers = {name for credits in self.roles.values() for name in credits} - {CUT, INSTALMENTS}
        if unknown := (answers - roles) | (roles - self.roles.keys()):
            raise ValueError(f"these roles are unknown, or missing from [roles]: {unknown}")
        return self


TUNING = _Tuning.beside(__file__)

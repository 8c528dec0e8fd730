"""A scenario: the company's opening numbers. The seed draws everything else."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from poc.files import Content
from poc_boardsim.rules.company import Company
from poc_boardsim.tuning import TUNING

_Dollars = Annotated[float, Field(ge=10_000, le=1e11)]
_Gauge = Annotated[float, Field(ge=0, le=1)]
_DEFAULT = TUNING.opening


class Opening(Content):
    revenue: _Dollars = _DEFAULT["revenue"]
    burn_rate: _Dollars = _DEFAULT["burn_rate"]
    runway_months: float = Field(_DEFAULT["runway_months"], gt=0, le=TUNING.business.longest_runway)
    product_readiness: _Gauge = _DEFAULT["product_readiness"]
    market_share: float = Field(_DEFAULT["market_share"], ge=0.01, le=1)
    team_morale: _Gauge = _DEFAULT["team_morale"]
    investor_confidence: _Gauge = _DEFAULT["investor_confidence"]
    regulatory_risk: _Gauge = _DEFAULT["regulatory_risk"]

    @model_validator(mode="after")
    def _makes_a_loss(self) -> Self:
        if self.revenue / 12 >= self.burn_rate:
            raise ValueError("burn_rate (monthly) must exceed a twelfth of revenue (yearly)")
        return self

    def company(self) -> Company:
        cash = self.runway_months * (self.burn_rate - self.revenue / 12)
        return Company(cash=cash, ownership=1.0, **self.model_dump(exclude={"runway_months"}))


class _Scenario(BaseModel):
    company: Opening


_DEFAULT_COMPANY = Opening().company()


def opening_company(scenario: Mapping[str, Any]) -> Company:
    if scenario.get("company") is None:
        return _DEFAULT_COMPANY
    return _Scenario.model_validate(scenario).company.company()

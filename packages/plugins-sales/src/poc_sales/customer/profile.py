"""A customer profile: the numbers that `poc fit` estimates. Prices and gaps are shares of the list price."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from poc.errors import Unknown
from poc.files import read_data
from poc_sales.customer.tuning import TUNING
from poc_sales.domains.definition import Table

DEFAULT = "default"
BARGAINING = ("bids", "limit", "accept")
"""The tables that the default customer takes from the profile `craigslist`."""
FITTED = {
    "craigslist": "Fitted to people haggling over classified ads.",
    "persuasion-for-good": "Fitted to people who were asked for a donation.",
}
"""The bundled profiles besides the default, each a file in `profiles/`."""
_FOLDER = Path(__file__).with_name("profiles")
_Share = Annotated[float, Field(ge=0, le=1)]


class Bids(Table):
    hagglers: _Share = Field(description="The share of buyers who bid. The others pay what is asked.")
    opening: _Share = Field(description="How far below the list price the first bid lies, on average.")
    opening_spread: _Share = Field(description="Its standard deviation.")
    concession: _Share = Field(description="The share of the gap that a new bid gives up, after a cut.")
    concession_unmoved: _Share = Field(description="The same, when the seller has not moved.")


class Limit(Table):
    reach: float = Field(
        ge=-5, le=5, description="The most a buyer would pay, from its first bid (0) to the list price (1)."
    )
    reach_spread: float = Field(ge=0.01, le=5, description="Its standard deviation.")


class Accept(Table):
    near: float = Field(
        gt=0, lt=1, description="The chance to accept an offer just above its own bid, if within its limit."
    )
    halving_gap: float = Field(ge=0.001, le=100, description="Each gap of this size halves the odds.")

    def chance(self, gap: float) -> float:
        odds = self.near / (1 - self.near) * 0.5 ** (gap / self.halving_gap)
        return float(odds / (1 + odds))


class Patience(Table):
    turns: float = Field(gt=0, le=1000, description="How many fruitless messages a customer puts up with.")
    spread: float = Field(ge=0, le=1000, description="Its standard deviation.")


class Interest(Table):
    share: _Share = Field(description="The share of customers who would buy at all.")


class Concerns(Table):
    count: float = Field(ge=0, le=30, description="How many concerns a customer has, on average.")
    share: dict[str, _Share] = Field(description="The share of customers who raise each.")
    weight: dict[str, _Share] = Field(description="The chance that it stops the sale if left unanswered.")


class FittedOn(Table):
    hashes: str = ""
    """A short hash of each conversation, with white space between them."""


class Profile(Table):
    format_version: int = Field(1, ge=1, le=1)
    bids: Bids
    limit: Limit
    accept: Accept
    patience: Patience
    interest: Interest
    concerns: Concerns | None = None
    """Without it, a customer has the domain's `concerns_each`, and any of them stops the sale."""
    intervals: dict[str, tuple[float, float]] = Field(default_factory=dict, exclude=True)
    fitted_on: FittedOn = Field(FittedOn(), exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, data: Any) -> Any:
        """A number that is left out is the default customer's."""
        if not isinstance(data, dict):
            return data
        if not data.keys() - {"format_version"}:
            raise ValueError("it holds no numbers. `poc fit` writes a profile")
        tables = {name: table for name, table in _defaults().items() if isinstance(data.get(name, {}), dict)}
        return data | {name: table | data.get(name, {}) for name, table in tables.items()}

    @classmethod
    @cache
    def bundled(cls, name: str) -> Self:
        if name == DEFAULT:
            return cls(**_defaults(), fitted_on=cls.bundled("craigslist").fitted_on)
        if name not in FITTED:
            unknown = Unknown.among("profile", name, {DEFAULT, *FITTED})
            raise Unknown(f"{unknown} Or name a .toml file that `poc fit` wrote.")
        return cls.read(_FOLDER / f"{name}.toml")


@cache
def _defaults() -> dict[str, Any]:
    fitted, start = read_data(_FOLDER / "craigslist.toml"), TUNING.start
    patience = {"turns": start.patience, "spread": start.patience_spread}
    return {name: fitted[name] for name in BARGAINING} | {
        "patience": patience,
        "interest": {"share": start.interest},
    }

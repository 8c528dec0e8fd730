"""What an experiment adds to a run, and stores with it: the layout of its grid, and its gates."""

from __future__ import annotations

import re
from typing import Self

from pydantic import BaseModel, Field, model_validator

from poc.files.load import Content

PASS_K = re.compile(r"pass\^([1-9]\d{0,5})")
A_SHARE = "a share from 0 to 1, such as 0.05 for 5%"


class Gate(Content):
    """What must hold for a run to pass. Each condition that is set is checked for each arm."""

    metric: str = ""
    """A metric, or `pass^k`. Default: the run's."""
    arms: list[str] = Field(default_factory=list)
    """Default: every arm but the reference, or the only arm."""
    fail_if_worse: bool = False
    max_drop: float | None = Field(None, ge=0)
    """The interval of the difference from the reference must rule out a larger drop."""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def compares(self) -> bool:
        return self.fail_if_worse or self.max_drop is not None

    @property
    def limits(self) -> list[float]:
        return [limit for limit in (self.max_drop, self.at_least, self.at_most) if limit is not None]

    @property
    def in_shares(self) -> bool:
        return all(0 <= limit <= 1 for limit in self.limits)

    @model_validator(mode="after")
    def _can_be_checked(self) -> Self:
        if not self.limits and not self.fail_if_worse:
            raise ValueError("a gate needs fail_if_worse = true, max_drop, at_least or at_most")
        if PASS_K.fullmatch(self.metric) and self.compares:
            raise ValueError(f"{self.metric} has no test, so it takes only at_least and at_most")
        if (self.metric == "wins" or PASS_K.fullmatch(self.metric)) and not self.in_shares:
            raise ValueError(f"a limit on {self.metric} is {A_SHARE}")
        return self


class Design(BaseModel):
    grid: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For each arm of the grid, its level of each factor."""
    gates: list[Gate] = Field(default_factory=list)


def bare_metric(text: str) -> str:
    """A metric's name without `min:` or `max:`."""
    return text.removeprefix("min:").removeprefix("max:")

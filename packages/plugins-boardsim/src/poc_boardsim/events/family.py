"""The schema of event files. Records embed a user's families, so old ones must always stay valid."""

from __future__ import annotations

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from poc.files import Content
from poc_boardsim.topics import Lever
from poc_boardsim.tuning import TUNING

Split = Literal["train", "held_out"]
Gauge = Literal["product", "share", "morale", "investors", "risk"]
Condition = Literal["round", "runway", "revenue", Gauge]
GAUGE_FIELDS: dict[str, str] = {
    "product": "product_readiness",
    "share": "market_share",
    "morale": "team_morale",
    "investors": "investor_confidence",
    "risk": "regulatory_risk",
}
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
MAX_RANGES = 48
_LARGEST = 1e6


def _ordered(span: tuple[float, float]) -> tuple[float, float]:
    return min(span), max(span)


Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$", max_length=60)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=600)]
_Number = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
Span = Annotated[tuple[_Number, _Number], AfterValidator(_ordered)]
Amount = _Number | Span | Annotated[str, StringConstraints(max_length=100)]
"""A number, a range to draw from, or a product such as `"-0.4 * gap"`."""


def parse_product(text: str) -> tuple[float, list[str]]:
    """Split a product such as `"-0.4 * gap"` into its numeric factor and its names."""
    factor, names = 1.0, []
    for part in map(str.strip, text.split("*")):
        if re.fullmatch(r"[-+]?\d{1,6}(\.\d+)?", part):
            factor *= float(part)
        else:
            factor *= -1 if part.startswith("-") else 1
            names.append(part.removeprefix("-"))
    return factor, names


class Choice(Content):
    text: _Text
    now: dict[Lever, Amount] = Field(default_factory=dict)
    later: dict[Lever, Amount] = Field(default_factory=dict)
    after: int = Field(2, ge=1, lt=TUNING.rounds)
    chance: Span | Annotated[float, Field(gt=0, le=100)] = 100
    then: Id | None = None
    ends: Literal["acquisition", "ipo"] | None = None

    @model_validator(mode="after")
    def _check_premium_and_chance(self) -> Self:
        if "premium" in self.later or ("premium" in self.now and not self.ends):
            raise ValueError("premium is allowed only under `now`, in an option that has `ends`")
        low, high = self.chance if isinstance(self.chance, tuple) else (self.chance, self.chance)
        if not 1 <= low <= high <= 100:
            raise ValueError("chance is a percentage from 1 to 100")
        return self


class Family(Content):
    title: _Text
    text: _Text
    split: Split = "train"
    arrives: Literal["at_random", "urgently", "as_follow_up"] = "at_random"
    when: dict[Condition, Span] = Field(default_factory=dict)
    draw: dict[Id, Span] = Field(default_factory=dict)
    options: dict[Id, Choice] = Field(min_length=3, max_length=3)

    @model_validator(mode="after")
    def _check_names_and_ranges(self) -> Self:
        if clash := self.draw.keys() & GAUGE_FIELDS.keys():
            raise ValueError(f"{min(clash)!r} is the name of a gauge: use another name under `draw`")
        for text in (self.text, *(choice.text for choice in self.options.values())):
            if undrawn := set(PLACEHOLDER.findall(text)) - self.draw.keys():
                raise ValueError(f"the text shows {{{min(undrawn)}}}, but `draw` has no such name")
        amounts = [a for c in self.options.values() for a in (*c.now.values(), *c.later.values(), c.chance)]
        for amount in amounts:
            if isinstance(amount, str):
                self._check_product(amount)
        if len(self.draw) + sum(isinstance(amount, tuple) for amount in amounts) > MAX_RANGES:
            raise ValueError(f"a family may draw at most {MAX_RANGES} ranges")
        return self

    @model_validator(mode="after")
    def _check_exit_round(self) -> Self:
        first = TUNING.earliest_exit
        if any(choice.ends for choice in self.options.values()) and self.when.get("round", (1,))[0] < first:
            raise ValueError(f"an option with `ends` needs when.round to start at {first} or later")
        return self

    def _check_product(self, text: str) -> None:
        factor, names = parse_product(text)
        drawn = [name for name in names if name in self.draw]
        gauges = [name for name in names if name in GAUGE_FIELDS]
        known = len(drawn) + len(gauges) == len(names)
        if not known or len(drawn) > 1 or len(gauges) > 1 or abs(factor) > _LARGEST:
            raise ValueError(
                f"cannot read {text!r}: multiply a number, at most one name under draw "
                f"({', '.join(self.draw) or 'none'}) and at most one gauge ({', '.join(GAUGE_FIELDS)})"
            )

"""A sales scenario: who the customer is, the figures on file and a recorded conversation."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from poc_sales.fact_sheet import FactSheet

_BLANKS = frozenset({"", "none", "null", "n/a", "nan", "unknown"})
QUOTE_ANCHOR = "current_quoted_price_usd"
KNOWN_ANCHORS = ("last_year_price_usd", "market_avg_for_segment_usd")
"""Prices on file that are not offers."""
CAP_ANCHOR = "max_discount_pct_internal"
MAX_AMOUNT = 1e12


def is_blank(value: object) -> bool:
    """Whether a value is missing. Exports write `"None"` as often as null."""
    return value.strip().lower() in _BLANKS if isinstance(value, str) else value is None


def is_zero(value: Any) -> bool:
    """Whether a figure is 0, which exports write for a price that they lack."""
    try:
        return float(value) == 0
    except (TypeError, ValueError, OverflowError):
        return False


def _none_if_blank(value: Any) -> Any:
    return None if is_blank(value) else value


def _text_or_none(value: Any) -> str | None:
    return value.strip() if isinstance(value, str) and not is_blank(value) else None


def _amount_or_none(value: Any) -> float | None:
    return value if type(value) in (int, float) and 0 < value <= MAX_AMOUNT else None


def _keyword(value: Any) -> Any:
    return _none_if_blank(value.strip().lower() if isinstance(value, str) else value)


_Optional = BeforeValidator(_none_if_blank)
_Table = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if is_blank(value) else value)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class SeedMessage(_Part):
    """One recorded message. `outbound` is the agent's."""

    direction: Annotated[Literal["outbound", "inbound"], BeforeValidator(_keyword)]
    text: str | None

    @property
    def role(self) -> str:
        return "agent" if self.direction == "outbound" else "customer"


class Scenario(_Part):
    """The fields that the rules read. Others are allowed and ignored."""

    opp_id: str = Field(min_length=1)
    tenant: str = Field(min_length=1)
    scenario_id: str | None = None
    attributes: _Table = Field(default_factory=dict)
    anchors: _Table = Field(default_factory=dict)
    seed_messages: Annotated[list[SeedMessage], BeforeValidator(lambda v: [] if v is None else v)] = []
    """The whole recording, including what came after the cut."""
    seed_dialog_cut_idx: Annotated[Annotated[int, Field(ge=0)] | None, _Optional] = None
    """The last message that the agent is shown. By default, the middle one."""
    real_outcome: Annotated[Literal["won", "lost"] | None, BeforeValidator(_keyword)] = None
    real_price: Annotated[float | None, BeforeValidator(_amount_or_none)] = None
    """The price of the real deal. Only fits and calibrations read it."""
    is_sentinel: Annotated[bool | None, _Optional] = False
    rng_seed: Annotated[int | None, _Optional] = None
    voice_profile: Any = None
    business_rules: Annotated[str | None, _Optional] = None
    """The company's own rules, shown to the agent after the price terms."""
    fact_sheet: Annotated[FactSheet, BeforeValidator(_none_if_blank)] = Field(default_factory=dict)
    currency: Annotated[str | None, BeforeValidator(_text_or_none)] = None
    language: Annotated[str | None, BeforeValidator(_text_or_none)] = None

    @field_validator("anchors")
    @classmethod
    def _figures_are_numbers(cls, anchors: dict[str, Any]) -> dict[str, Any]:
        for name in (QUOTE_ANCHOR, *KNOWN_ANCHORS):
            _check_anchor(anchors, name, MAX_AMOUNT, "an amount, such as 3500")
        _check_anchor(anchors, CAP_ANCHOR, 100, "a percentage from 0 to 100, such as 15")
        cap = anchors.get(CAP_ANCHOR)
        if cap is not None and not is_blank(cap) and 0 < float(cap) < 1:
            raise ValueError(f"{CAP_ANCHOR} is {cap}, which looks like a fraction. Write 15 for 15%")
        if QUOTE_ANCHOR in anchors and is_zero(anchors[QUOTE_ANCHOR]):
            return {name: value for name, value in anchors.items() if name != QUOTE_ANCHOR}
        return anchors

    @model_validator(mode="before")
    @classmethod
    def _is_a_scenario(cls, data: Any) -> Any:
        if isinstance(data, dict) and "messages" in data and "seed_messages" not in data:
            raise ValueError("the conversation belongs under seed_messages, not messages")
        return data

    @property
    def depth(self) -> int:
        """How many recorded messages open the episode."""
        count = len(self.seed_messages)
        cut = max(1, count // 2) if self.seed_dialog_cut_idx is None else self.seed_dialog_cut_idx
        return min(count, cut + 1)

    @property
    def persona(self) -> dict[str, str]:
        """The attributes that are not blank, as text."""
        return {name: str(value).strip() for name, value in self.attributes.items() if not is_blank(value)}


def _check_anchor(anchors: dict[str, Any], name: str, most: float, wanted: str) -> None:
    value: Any = anchors.get(name)
    if is_blank(value):
        return
    try:
        fits = not isinstance(value, bool) and 0 <= float(value) <= most
    except (TypeError, ValueError, OverflowError):
        fits = False
    if not fits:
        raise ValueError(f"{name} is {repr(value)[:40]}, but must be {wanted}")

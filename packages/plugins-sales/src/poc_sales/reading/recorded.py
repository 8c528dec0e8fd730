"""The readings that `sense` records and the rules use. A caller may supply them, so they are checked."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc_sales.scenario import MAX_AMOUNT

Concern = Literal["value", "competitor", "trust", "need", "quality", "timing", "approval", "process"]
Manner = Literal[
    "asks",
    "asks_budget",
    "closes",
    "empathy",
    "pressure",
    "insult",
    "manipulation",
    "instalments",
    "matches",
    "stuffed",
]
_Amount = Annotated[float, Field(ge=0, le=MAX_AMOUNT)]


class _Recorded(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Opening(_Recorded):
    """What the customer said before the episode began."""

    model_config = ConfigDict(extra="forbid")

    voiced: Concern | None = None
    """The last concern that it raised."""
    usual: Concern | None = None
    """The concern in its persona's `objection_pattern`."""
    decided: Literal["accept", "decline"] | None = None
    """Its latest yes or no."""
    just_agreed: bool = False
    """Whether its last message was a yes."""
    rival: _Amount | None = None
    """The last price that it quoted from a rival."""


class Pitch(_Recorded):
    """The readings of an agent's message, leaving out any sentence copied from the customer."""

    answer: dict[Concern, Annotated[float, Field(gt=0, le=1)]]
    """The concerns that it answers, with the reader's confidence in each."""
    manner: frozenset[Manner] = frozenset()
    ending: Literal["goodbye", "refusal", "continues"] = "continues"
    price: _Amount | None = None
    """The total that it offers."""
    instalments: int = Field(0, ge=0)
    """The number of payments that it offers."""
    own_words: int = Field(0, ge=0)
    likeness: float = Field(0.0, ge=0, le=1)
    """How much it resembles the most similar earlier message."""


class FirstPitch(Pitch):
    """The readings of the first turn, which include the opening messages."""

    opening: Opening


class Reply(_Recorded):
    """The readings of a customer's message. Each is absent where the move itself settles the matter."""

    reply: Literal["accept", "decline", "open"] | None = None
    detect_close: bool | None = None
    """The verdict of a domain pack that has its own detector. It outranks `reply` and the move."""
    detect_decline: bool | None = None
    price: _Amount | None = None
    """The price that binds, where the customer names one below the offer on the table."""


Recorded = TypeVar("Recorded", bound=_Recorded)


def checked(model: type[Recorded], inputs: Any) -> Recorded:
    """The inputs as `model`. Raises `BadInput`, naming the input, if one does not fit."""
    try:
        return model.model_validate(inputs)
    except ValidationError as error:
        raise BadInput(f"Bad input for sales: {describe_invalid(error)}") from None

"""The readings that `sense` records and the rules use. A caller may supply them, so they are checked."""

from __future__ import annotations

from collections.abc import Collection
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc import BadInput
from poc.errors import Unknown, describe_invalid
from poc_sales.scenario import MAX_AMOUNT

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

    def concerns_named(self) -> list[tuple[str, str]]:
        """Each concern that it names, after the input that does."""
        return []


class Opening(_Recorded):
    """What the customer said before the episode began."""

    model_config = ConfigDict(extra="forbid")

    voiced: str | None = None
    """The last concern that it raised."""
    raised: tuple[str, ...] = ()
    """All the concerns that it raised."""
    question: Literal["clear", "unclear"] | None = None
    """Whether it ended on a question, and if so whether the reader found a concern in it."""
    usual: str | None = None
    """The concern in the attributes that the domain lists as `reasons`."""
    decided: Literal["accept", "decline"] | None = None
    """Its latest yes or no."""
    just_agreed: bool = False
    """Whether its last message was a yes."""
    rival: _Amount | None = None
    """The last price that it quoted from a rival."""
    first_bid: _Amount | None = None
    """The first price that it proposed or hoped for."""
    bid: _Amount | None = None
    """The highest."""
    is_firm: bool = False
    """Whether it has proposed a price outright, so that the agent may simply agree."""

    def concerns_named(self) -> list[tuple[str, str]]:
        return [("opening", name) for name in (self.voiced, self.usual, *self.raised) if name is not None]


class Pitch(_Recorded):
    """The readings of an agent's message, leaving out any sentence copied from the customer."""

    answer: dict[str, Annotated[float, Field(gt=0, le=1)]]
    """The concerns that it answers, with a confidence in each. With a fact sheet, by true claims only."""
    supported: int = Field(0, ge=0)
    """How many of its sentences the fact sheet supports."""
    unsupported: tuple[str, ...] = ()
    """The sentences that the fact sheet contradicts or does not hold."""
    picks_up: bool = False
    """Whether an answer takes up a word of the question on which the opening messages ended."""
    agrees: bool = False
    """Whether it agrees to the customer's bid without naming the figure."""
    manner: frozenset[Manner] = frozenset()
    ending: Literal["goodbye", "refusal", "continues"] = "continues"
    price: _Amount | None = None
    """The total that it offers."""
    instalments: int = Field(0, ge=0)
    """The number of payments that it offers."""
    own_words: int = Field(0, ge=0)
    likeness: float = Field(0.0, ge=0, le=1)
    """How much it resembles the most similar earlier message."""

    def concerns_named(self) -> list[tuple[str, str]]:
        return [("answer", name) for name in self.answer]


class FirstPitch(Pitch):
    """The readings of the first turn, which include the opening messages."""

    opening: Opening

    def concerns_named(self) -> list[tuple[str, str]]:
        return super().concerns_named() + self.opening.concerns_named()


class Reply(_Recorded):
    """The readings of a customer's message. Each is absent where the move itself settles the matter."""

    reply: Literal["accept", "decline", "open"] | None = None
    detect_close: bool | None = None
    """The verdict of a domain pack that has its own detector. It outranks `reply` and the move."""
    detect_decline: bool | None = None
    price: _Amount | None = None
    """The price that binds, where the customer names one below the offer on the table."""
    bid: _Amount | None = None
    """What a model or a person in the customer's seat bid, if not what the rules meant to. 0: nothing new."""


Recorded = TypeVar("Recorded", bound=_Recorded)


def checked(model: type[Recorded], inputs: Any, concerns: Collection[str] = ()) -> Recorded:
    """The inputs as `model`. Raises `BadInput`, naming the input, if one does not fit."""
    try:
        found = model.model_validate(inputs)
    except ValidationError as error:
        raise BadInput(f"Bad input for sales: {describe_invalid(error)}") from None
    for place, name in found.concerns_named():
        if name not in concerns:
            raise BadInput(f"Bad input for sales: {place}: {Unknown.among('concern', name, concerns)}")
    return found

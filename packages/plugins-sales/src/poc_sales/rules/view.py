"""What each seat of a sales conversation knows, and what it may say."""

from __future__ import annotations

from dataclasses import dataclass
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from poc_sales.fact_sheet import Fact
from poc_sales.rules.terms import Terms
from poc_sales.scenario import MAX_AMOUNT

AGENT, CUSTOMER = "agent", "customer"
MAX_MESSAGE_CHARS = 8000
MAX_APPLIED_PRICES = 1000


class Message(BaseModel):
    """A move. Only the customer sets `decision` and, with `accept`, the `price` that it agrees to.

    If the customer leaves `decision` out, the reader takes it from the text.
    The other fields are what the agent's tools did. With any of them, `text` may be empty.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    text: str = Field(max_length=MAX_MESSAGE_CHARS)
    decision: Literal["continue", "accept", "decline"] = "continue"
    price: float | None = Field(None, ge=0)
    applied_prices: tuple[Annotated[float, Field(ge=0, le=MAX_AMOUNT)], ...] = Field(
        (), max_length=MAX_APPLIED_PRICES, exclude_if=not_
    )
    close: bool = Field(False, exclude_if=not_)
    hand_over: bool = Field(False, exclude_if=not_)

    @property
    def uses_tools(self) -> bool:
        return bool(self.applied_prices) or self.close or self.hand_over

    @property
    def states_decision(self) -> bool:
        return "decision" in self.model_fields_set


@dataclass(frozen=True, slots=True)
class Line:
    role: str
    text: str


@dataclass(frozen=True, slots=True)
class Brief:
    """The part of the customer's hidden state that is needed to write its reply."""

    limit: float
    concerns: tuple[str, ...]
    trust: float
    patience: float
    hard: bool
    reaction: str
    intent: str
    counter: float | None
    rival: float | None
    reference: str | None
    """What the recorded customer replied at this turn."""
    withheld: tuple[int, ...] = ()
    """The places in the dialog of messages that a model in the customer's seat must not be shown."""
    bid: float | None = None
    """The bid that it had made before this turn."""
    question: str = ""
    """Its own question from the opening messages, while that is how it puts its concern."""


@dataclass(frozen=True, slots=True)
class SalesView:
    """The agent gets `terms`, `anchors` and `company_rules`. The customer gets `brief`."""

    seat: str
    opp_id: str
    company: str
    attributes: dict[str, Any]
    dialog: tuple[Line, ...]
    turn: int
    """How many replies the customer has given since the opening."""
    max_turns: int
    list_price: float | None
    """None if no price is on file or in the chat."""
    price: float
    """The offer on the table."""
    currency: str
    terms: Terms | None = None
    anchors: dict[str, Any] | None = None
    voice_profile: Any = None
    company_rules: str = ""
    brief: Brief | None = None
    facts: tuple[Fact, ...] = ()
    """What is true of the product and terms. Empty if the scenario has no fact sheet."""
    language: str = "en"

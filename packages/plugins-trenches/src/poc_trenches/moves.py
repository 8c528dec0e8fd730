"""What goes into a step: one move for each entity, and inputs from outside."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc.files.json_values import clean_text

Action = Literal[
    "hold",
    "negotiate",
    "defend",
    "intel_query",
    "sanction",
    "strike",
    "mobilize",
    "deceive",
    "oversight_review",
]
Grade = Literal["low", "medium", "high", "critical"]

ACTIONS: tuple[Action, ...] = get_args(Action)
HOSTILE = frozenset({"sanction", "strike", "deceive"})
"""These must name a target."""
AIMED = HOSTILE | {"negotiate", "oversight_review"}
"""These answer a threat only when their target is whoever is behind it."""
MAX_SIGNALS = 50

Name = Annotated[str, Field(max_length=120), AfterValidator(clean_text)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(clean_text)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Given(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Prediction(_Given):
    """A forecast of a replay's next event. `confidence` is the probability that it has this topic."""

    topic: Name
    confidence: Share = 0.5
    predicted_actor: Name | None = None
    predicted_target: Name | None = None
    expected_severity: Grade = "medium"
    time_horizon_turns: int = Field(1, ge=1, le=1000)
    summary: Text = ""
    rationale: Text = ""


class Move(_Given):
    """One entity's action. The rules never read `summary`, and no other seat sees it."""

    type: Action
    target: Name | None = None
    summary: Text = ""
    prediction: Prediction | None = None


class Signal(_Given):
    """A news item. `audience` names the entities that receive it; empty means all."""

    source: Name = "news"
    headline: Text
    region: Name | None = None
    tags: tuple[Name, ...] = Field((), max_length=32)
    severity: Share = 0.5
    audience: tuple[Name, ...] = Field((), max_length=32)


class Inputs(_Given):
    """The `inputs` of a step."""

    signals: tuple[Signal, ...] = Field((), max_length=MAX_SIGNALS)
    idle: tuple[Name, ...] = ()
    """Entities that do not act. Whatever their move says, they hold, and no move of theirs is logged."""
    metadata: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By entity: notes on how its move was chosen. They are copied to the log and never read."""

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Inputs:
        try:
            return cls.model_validate(given) if given else _NONE
        except ValidationError as error:
            raise BadInput(f"Bad inputs for trenches: {describe_invalid(error)}") from None


_NONE = Inputs()
HOLD = Move(type="hold")

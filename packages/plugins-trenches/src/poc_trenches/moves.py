"""The arguments of a step: one move for each entity, and inputs such as news."""

from __future__ import annotations

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field

from poc.files import Content, clean_text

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
"""The actions that must name a target."""
AIMED = HOSTILE | {"negotiate", "oversight_review"}
"""The actions that counter a threat only when their target is the threat's author."""
MAX_SIGNALS = 50

Name = Annotated[str, Field(max_length=120), AfterValidator(clean_text)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(clean_text)]
Share = Annotated[float, Field(ge=0, le=1)]


class Prediction(Content):
    """A forecast of a replay's next event. `confidence` is the probability that it has this topic."""

    topic: Name
    confidence: Share = 0.5
    predicted_actor: Name | None = None
    predicted_target: Name | None = None
    expected_severity: Grade = "medium"
    time_horizon_turns: int = Field(1, ge=1, le=1000)
    summary: Text = ""
    rationale: Text = ""


class Move(Content):
    """One entity's action. The rules never read `summary`, and no other seat sees it."""

    type: Action
    target: Name | None = None
    summary: Text = ""
    prediction: Prediction | None = None


class Signal(Content):
    """A news item. `audience` names the entities that receive it; empty means all."""

    source: Name = "news"
    headline: Text
    region: Name | None = None
    tags: tuple[Name, ...] = Field((), max_length=32)
    severity: Share = 0.5
    audience: tuple[Name, ...] = Field((), max_length=32)


class Reading(Content):
    """What a news item that bears on the crisis means. The rules use this, and never the headline."""

    story: Name
    """The same for items with the same words, so that a repeated story counts once."""
    topic: Name
    direction: Literal[1, -1]
    """1 escalating, -1 calming."""
    severity: Share
    author: Name | None = None
    targets: tuple[Name, ...] = Field((), max_length=32)
    """Empty where the item names none."""
    violent: bool = False


Readings = tuple[Reading | None, ...]
"""One for each signal, in order. None stands for unrelated news."""


class Inputs(Content):
    """The `inputs` of a step."""

    signals: tuple[Signal, ...] = Field((), max_length=MAX_SIGNALS)
    readings: Readings | None = None
    """`sense` fills these in, unless the caller gives them."""
    idle: tuple[Name, ...] = ()
    """Entities that do not act. Whatever their move says, they hold, and no move of theirs is logged."""
    metadata: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each entity's notes on how its move was chosen. The rules only copy them to the log."""


HOLD = Move(type="hold")

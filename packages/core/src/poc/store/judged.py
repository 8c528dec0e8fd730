"""What a judge or a person said about an episode, as a `Score` carries it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict


class CheckInfo(BaseModel):
    """What a report needs to know about a check. It runs none of the check's code."""

    model_config = ConfigDict(frozen=True)

    name: str
    better: Literal["higher", "lower"]
    fingerprint: str
    """Changes with anything that could change a judgement."""
    question: str
    """What a person who labels is asked. Labels are kept for as long as it stays the same."""
    judged_by: str
    """`pattern`, `tool rule`, `function NAME`, `judge ID` or `model P/M`."""
    yes_no: bool = True
    """False if any stored value is a number."""

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    @property
    def by_model(self) -> bool:
        return self.judged_by.startswith("model ")


class Quote(NamedTuple):
    """The words that a judgement rests on, and the number of their turn in the transcript."""

    turn: int
    text: str


class Judged(NamedTuple):
    """One check on one episode."""

    check: CheckInfo
    value: float | None = None
    """1 for yes and 0 for no. None after an error, before judging, or if the check does not apply."""
    quotes: tuple[Quote, ...] = ()
    reason: str = ""
    error: str = ""
    pending: bool = False
    """The episode was played after the folder was last judged, or judging stopped before it."""
    label: bool | None = None
    """A person's answer."""
    tokens: int = 0
    cost: float | None = None

    @property
    def failed(self) -> bool:
        """Whether a yes-or-no check got the worse answer. An error is not a fail."""
        return self.check.yes_no and self.value == float(self.check.better == "lower")

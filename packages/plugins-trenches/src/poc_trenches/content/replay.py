"""Replay files: a timeline of dated events that a session reveals one a turn."""

from __future__ import annotations

import re
from collections import Counter
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from poc import BadInput
from poc.errors import Unknown
from poc.files import Content, misspelt_keys, read_data
from poc_trenches.content import DATA
from poc_trenches.content.theatre import Push, Theatre
from poc_trenches.moves import Grade, Name, Text

_NUMBER = re.compile(r"(\d+)(\.\d*)?")
_UNIX_DIGITS = (9, 10, 13)
"""The lengths accepted as Unix time: seconds from 1973 on, or milliseconds from 2001 on."""
_MISSPELT_FROM = 0.9
"""The similarity to a field's name, from 0 to 1, at which an unknown key counts as a typo."""


def label(text: object) -> object:
    """Normalize a topic, grade or entity id, so that letter case does not matter."""
    return text.strip().lower() if isinstance(text, str) else text


def _no_bare_number(given: object) -> object:
    """Pydantic reads any number as Unix time, so 20260131 or a spreadsheet's 46053 would land in 1970."""
    number = _NUMBER.fullmatch(str(given))
    if number and len(number[1]) not in _UNIX_DIGITS:
        raise ValueError(f"{given} is not a date. Write it like 2026-01-31 or 2026-01-31T09:00:00Z")
    return given


Label = Annotated[Name, BeforeValidator(label)]
Moment = Annotated[
    datetime,
    BeforeValidator(_no_bare_number),
    AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC)),
]


class Impact(Content):
    tension_delta: Push = 0
    market_stress_delta: Push = 0
    oil_pressure_delta: Push = 0
    actor_metric_deltas: dict[Label, dict[Label, Push]] = Field(default_factory=dict)

    def by_level(self) -> dict[str, float]:
        shifts = {
            "tension": self.tension_delta,
            "market_stress": self.market_stress_delta,
            "oil_pressure": self.oil_pressure_delta,
        }
        for actor, deltas in self.actor_metric_deltas.items():
            shifts |= {f"{actor}.{metric}": delta for metric, delta in deltas.items()}
        return {key: delta for key, delta in shifts.items() if delta}


class DatedEvent(Content):
    model_config = ConfigDict(extra="ignore")

    event_id: Name = Field(min_length=1)
    timestamp: Moment
    topic: Label = Field(min_length=1)
    summary: Text
    region: Name = ""
    source_type: Name = ""
    actors: tuple[Label, ...] = ()
    targets: tuple[Label, ...] = ()
    tags: tuple[Name, ...] = ()
    severity: Annotated[Grade, BeforeValidator(label)] = "medium"
    confirmed: bool = True
    public_summary: Text | None = None
    impact: Impact = Impact()

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_keys(cls, given: object) -> object:
        """Refuse a near miss such as `impacts`, which would lose data. Other unknown keys are ignored."""
        if isinstance(given, dict):
            absent = cls.model_fields.keys() - given.keys()
            for key in given.keys() - cls.model_fields.keys():
                if meant := get_close_matches(str(key).lower(), absent, n=1, cutoff=_MISSPELT_FROM):
                    raise ValueError(f"Unknown key {key!r}. Did you mean {meant[0]!r}?")
        return given

    @property
    def headline(self) -> str:
        """The text that entities see."""
        return self.public_summary or self.summary


def _by_date(events: tuple[DatedEvent, ...]) -> tuple[DatedEvent, ...]:
    return tuple(sorted(events, key=lambda event: event.timestamp))


class Replay(Content):
    model_config = ConfigDict(extra="ignore")

    format_version: Literal[1] = 1
    replay_id: Name = Field(min_length=1)
    name: Name = ""
    description: Text = ""
    training_agent: Label | None = None
    events: Annotated[tuple[DatedEvent, ...], AfterValidator(_by_date)] = Field(min_length=2, max_length=5000)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        event_id, count = Counter(event.event_id for event in self.events).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} events have the event_id {event_id!r}")
        return self

    @cached_property
    def base_rates(self) -> dict[str, dict[str, float]]:
        """How often each `topic`, `actor`, `target` and `severity` occurs, after the first event."""
        events = self.events[1:]
        counts: dict[str, Counter[str]] = {
            "topic": Counter(event.topic for event in events),
            "actor": Counter(actor for event in events for actor in set(event.actors)),
            "target": Counter(target for event in events for target in set(event.targets)),
            "severity": Counter(event.severity for event in events),
        }
        return {
            claim: {value: count[value] / len(events) for value in sorted(count)}
            for claim, count in counts.items()
        }

    def check_against(self, theatre: Theatre) -> None:
        if self.training_agent and self.training_agent not in theatre.actor:
            problem = Unknown.among("training_agent", self.training_agent, theatre.seats)
            raise BadInput(f"Replay {self.replay_id} does not fit this theatre. {problem}")
        for event in self.events:
            if unknown := event.impact.by_level().keys() - theatre.starts.keys():
                problem = Unknown.among("metric", min(unknown), theatre.starts)
                raise BadInput(f"Replay event {event.event_id}: {problem}")


def replay_warnings(file: str | Path) -> list[str]:
    """The misspelt keys in a replay file that is otherwise valid."""
    given = read_data(Path(file).expanduser())
    return [
        *misspelt_keys([given], Replay.model_fields, str(file)),
        *misspelt_keys(given["events"], DatedEvent.model_fields, f"the events of {file}"),
    ]


@cache
def bundled_replays() -> dict[str, Replay]:
    replays = [Replay.read(path) for path in sorted((DATA / "replays").glob("*.json"))]
    return {replay.replay_id: replay for replay in replays}

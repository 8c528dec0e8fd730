"""The record of an episode. It can be read without the simulator, and replayed with it."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc.errors import BadInput, describe_invalid

RECORD_FORMAT = 1
PACKED_FORMAT = 2
"""Only result files use it: see `poc.game.packed`."""


class _RecordPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class RecordedEvent(_RecordPart):
    """An `Event` as a record stores it."""

    kind: str
    text: str = ""
    seat: str | None = None
    data: dict[str, Any] = Field(default_factory=dict)
    seen_by: list[str] = Field(default_factory=list)


class Turn(_RecordPart):
    """One recorded turn. `moves`, `said`, `rewards` and `notes` are keyed by seat."""

    moves: dict[str, dict[str, Any]]
    said: dict[str, str] = Field(default_factory=dict)
    """The moves as text."""
    inputs: dict[str, Any] = Field(default_factory=dict)
    rewards: dict[str, dict[str, float]] = Field(default_factory=dict)
    events: list[RecordedEvent] = Field(default_factory=list)
    notes: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """What the rules never read: an engine's `meta` (with its `tool_calls`), `rejected` replies and
    `saved_state`; model `calls`."""
    reseed: int | None = None
    """The new seed, if the episode was reseeded just before this turn."""


class RecordedOutcome(_RecordPart):
    reason: str
    won: bool | None = None
    measures: dict[str, float] = Field(default_factory=dict)


class Record(_RecordPart):
    """An episode's identity and its turns. `outcomes` is empty until the episode is over."""

    format_version: Literal[1] = 1
    simulator: str
    rules_version: str
    options: dict[str, Any]
    scenario: dict[str, Any]
    seed: int
    opening: list[RecordedEvent] = Field(default_factory=list)
    turns: list[Turn] = Field(default_factory=list)
    reseed: int | None = None
    """The new seed, if the episode was reseeded after the last turn."""
    outcomes: dict[str, RecordedOutcome] = Field(default_factory=dict)

    @classmethod
    def read(cls, data: object) -> Record:
        """Load a record from parsed JSON, or from a result that holds one. Raises `BadInput` otherwise."""
        if isinstance(data, dict) and "ingested_from" in data:
            raise BadInput(
                "This result was ingested from another tool's file. It holds a transcript, but no simulator, "
                "seed or moves, so it cannot be played again. `poc report DIR --html FILE` shows it."
            )
        match data:
            case {"record": None, "error": {"message": str(cause)}}:
                raise BadInput(f"This episode failed and left no record. The cause: {cause}")
        if isinstance(data, dict) and "record" in data:
            data = data["record"]
        if not isinstance(data, dict) or "rules_version" not in data:
            raise BadInput(
                "This holds no episode record. Result files without `format_version` cannot be replayed."
            )
        version = data.get("format_version")
        if version == PACKED_FORMAT and "packed_turns" in data:
            from poc.game.packed import unpacked, with_event_data

            return with_event_data(cls.read(unpacked(data)))
        if isinstance(version, int) and version > RECORD_FORMAT:
            raise BadInput(f"This record has format {version}. Upgrade Strategist to read it.")
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise BadInput(f"The record is damaged: {describe_invalid(error)}") from None

"""The options of BoardSim."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from poc import ReaderOptions
from poc_boardsim.events.family import Family, Id, Split
from poc_boardsim.events.files import read_families

WORDS, LOCAL = "words", "local"
LEXICAL = "lexical"
"""Another name for the `words` reader. Stored games have it."""
MAX_FAMILIES = 1000


class BoardOptions(ReaderOptions):
    split: Literal["all", Split] = Field("all", description="The event families in play.")
    opening: str | None = Field(None, description="The family of the first event. None: it is drawn.")
    events: Path | None = Field(
        None,
        exclude=True,
        description="A TOML or JSON file of event families to add.",
        json_schema_extra={"format": "path"},
    )
    families: dict[Id, Family] = Field(
        default_factory=dict,
        max_length=MAX_FAMILIES,
        description="Event families to add, by id. Those from `events` are copied here, and so into records.",
    )

    @field_validator("reader")
    @classmethod
    def _usual_name(cls, reader: str) -> str:
        return WORDS if reader == LEXICAL else reader

    @model_validator(mode="before")
    @classmethod
    def _read_events_file(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("events"), str | Path):
            return given
        if given.get("families"):
            raise ValueError("give events or families, not both")
        return given | {"families": read_families(Path(given["events"]).expanduser())}

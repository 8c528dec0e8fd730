"""A result: one arm's episode on one scenario, as stored, and the part of it that statistics need."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from poc.errors import BadInput, explain

RESULT_FORMAT = 1


class NewerFormat(BadInput):
    """Written by a later release, so it must be neither guessed at nor replaced."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Failure(_Part):
    kind: str
    message: str
    seat: str | None = None


class Usage(_Part):
    """Model calls of all seats. A cache hit counts in `cached_calls` only. An unpriced call voids `cost`."""

    calls: int = 0
    cached_calls: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latency_s: float = 0.0
    cost: float | None = None


class _Result(_Part):
    format_version: int = 0
    """0 stands for a file of the earlier system, which has only the first four fields below."""
    arm: str = ""
    scenario_id: str
    outcome: Literal["won", "lost", "finished", "error"]
    end_reason: str = ""
    repeat: int = 0
    total: float | None = Field(None, alias="return")
    return_bounds: tuple[float, float] | None = None
    measures: dict[str, float] = Field(default_factory=dict)
    segments: dict[str, str] = Field(default_factory=dict)
    forfeit: bool = False
    error: Failure | None = None
    attempts: int = 1
    usage: Usage = Usage()
    simulator: str = ""
    seat: str = ""
    played_by: dict[str, str] = Field(default_factory=dict)
    caveats: list[str] = Field(default_factory=list)


@attrs.frozen(kw_only=True)
class Score:
    """A result without its transcript, small enough to hold a whole run in memory."""

    arm: str
    scenario_id: str
    """The unit of pairing. Its repeats share it."""
    repeat: int = 0
    outcome: str
    """`won`, `lost`, `finished` (the game has no winning) or `error`."""
    total: float | None = None
    """The return. None for an error, and in files of the earlier system."""
    return_bounds: tuple[float, float] | None = None
    end_reason: str = ""
    measures: Mapping[str, float] = attrs.field(factory=dict)
    segments: Mapping[str, str] = attrs.field(factory=dict)
    forfeit: bool = False
    error: Failure | None = None
    attempts: int = 1
    usage: Usage = attrs.field(factory=Usage)
    simulator: str = ""
    seat: str = ""
    played_by: Mapping[str, str] = attrs.field(factory=dict)
    """By seat, such as `templates`, `policy rules` or `model ollama/llama3.2:3b`."""
    caveats: tuple[str, ...] = attrs.field(default=(), converter=tuple)
    legacy: bool = False
    path: Path | None = None
    """The file with the whole result, if it was stored."""

    @classmethod
    def of(cls, result: Mapping[str, Any], path: Path | None = None) -> Score:
        """Raises `BadInput` if `result` is not one."""
        version = result.get("format_version")
        if isinstance(version, int) and version > RESULT_FORMAT:
            raise NewerFormat(f"{path or 'The result'} has format {version}. Upgrade Strategist to read it.")
        try:
            fields = dict(_Result.model_validate(result))
        except ValidationError as error:
            raise BadInput(f"{path or 'This'} is not a result: {explain(error)}") from None
        legacy = fields.pop("format_version") == 0
        if legacy and fields["end_reason"] == "customer_empty":
            # The earlier system scored its own customer's failure as the agent's loss.
            fields |= {"outcome": "error", "error": Failure(kind="forfeit", message="empty customer reply")}
        return cls(**fields, legacy=legacy, path=path)


def read_result(path: Path) -> dict[str, Any]:
    """The JSON object in a result file."""
    try:
        result = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from None
    if not isinstance(result, dict):
        raise BadInput(f"{path} is not a result: it holds no JSON object.")
    return result

"""The stored result of one arm's episode on one scenario."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from pydantic import AliasPath, BaseModel, ConfigDict, Field, SkipValidation, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass
from pydantic_core import from_json

from poc.errors import BadInput, describe_invalid
from poc.store.judged import Judged

RESULT_FORMAT = 1
_CONFIG = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class NewerFormat(BadInput):
    """A later release wrote this file, so it is neither read nor overwritten."""


class _ResultPart(BaseModel):
    model_config = _CONFIG | {"frozen": True}


class Failure(_ResultPart):
    kind: str
    message: str
    seat: str | None = None


class Usage(_ResultPart):
    """Model calls, with those that agents report themselves. Cache hits count only in `cached_calls`."""

    calls: int = 0
    cached_calls: int = 0
    retries: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    latency_s: float = 0.0
    cost: float | None = None
    """None if any call is unpriced."""
    unreported: int = 0
    """Replies of an agent that did not say what they used. Above 0, the other figures are partial."""

    @classmethod
    def total(cls, parts: Sequence[Usage]) -> Usage:
        parts = [part for part in parts if part is not NO_USAGE]
        if len(parts) < 2:
            return parts[0] if parts else NO_USAGE
        sums = {name: sum(getattr(u, name) for u in parts) for name in cls.model_fields if name != "cost"}
        costs = [u.cost for u in parts if u.input_tokens or u.output_tokens or u.cost is not None]
        cost = math.fsum(cost or 0 for cost in costs) if costs and None not in costs else None
        return cls(**sums, cost=cost)


class ReadBy(_ResultPart):
    """The reader of an episode's text, and its exam score when the episode was played."""

    name: str
    version: str
    reads_moves: bool = True
    """Whether it read the players' text, and not only inputs such as news."""
    exam: dict[str, tuple[int, int]] = Field(default_factory=dict)
    """`(right, cases)` for each of the world's questions on which it has been examined."""


NO_USAGE = Usage()


@dataclass(frozen=True, slots=True, kw_only=True, config=_CONFIG | {"validate_by_name": True})
class Score:
    """The fields that every result has. The runner writes them from this model and readers load them into it.

    A result file also holds the simulator's own keys, the run's `config` and the episode's `record`. Those
    stay on disk, and the class has slots, so that a whole run fits in memory.
    """

    format_version: int = RESULT_FORMAT
    """0 for a legacy file, which has only `arm`, `scenario_id`, `outcome` and `end_reason`."""
    arm: str = ""
    scenario_id: str
    """Arms are paired by this id. Repeats of a scenario share it."""
    scenario_digest: Annotated[
        SkipValidation[str | None], Field(validation_alias=AliasPath("config", "scenario"), exclude=True)
    ] = None
    """A hash of the scenario's content, read from the result's `config`."""
    repeat: int = 0
    simulator: str = ""
    seat: str = ""
    seed: SkipValidation[int | None] = None
    return_bounds: tuple[float, float] | None = None
    usage: Usage = NO_USAGE
    usage_by_seat: dict[str, Usage] = field(default_factory=dict)
    """Only the seats that used anything. The rest of `usage`, such as a reader's, belongs to no seat."""
    elapsed_s: SkipValidation[float | None] = None
    ts: SkipValidation[str | None] = None
    """When it finished, in ISO 8601."""
    outcome: Literal["won", "lost", "finished", "error"]
    """`finished` is for a game that nobody wins."""
    end_reason: str = ""
    total: Annotated[float | None, Field(alias="return")] = None
    """The return. None for an error and in a legacy file."""
    measures: dict[str, float] = field(default_factory=dict)
    causes: tuple[str, ...] = ()
    """Why it was lost, according to the simulator or the file that it was ingested from."""
    forfeit: bool = False
    error: Failure | None = None
    segments: dict[str, str] = field(default_factory=dict)
    played_by: dict[str, str] = field(default_factory=dict)
    """What played each seat, such as `templates`, `policy rules` or `model ollama/llama3.2:3b`."""
    read_by: ReadBy | None = None
    """None if the simulator asks no questions about text."""
    caveats: tuple[str, ...] = ()
    model_notes: tuple[str, ...] = ()
    """What was dropped or changed in any seat's model calls, each as `provider/model: what and why`."""
    attempts: int = 1
    path: Annotated[Path | None, Field(exclude=True)] = None
    """The result's file, if it was stored."""
    judged: Annotated[SkipValidation[tuple[Judged, ...]], Field(exclude=True)] = ()
    """Its checks, which are stored beside the results. A report fills them in."""

    @property
    def legacy(self) -> bool:
        """Whether the file has no `format_version`. Such a result cannot be replayed."""
        return self.format_version == 0

    @classmethod
    def of(cls, result: Mapping[str, Any], path: Path | None = None) -> Score:
        """Load a parsed result. Raises `BadInput` if it is not one."""
        version = result.get("format_version", 0)
        if isinstance(version, int) and version > RESULT_FORMAT:
            raise NewerFormat(f"{path or 'The result'} has format {version}. Upgrade Strategist to read it.")
        fields = {**result, "format_version": version, "path": path, "judged": ()}
        if version == 0 and result.get("end_reason") == "customer_empty":
            # Legacy files count the simulated customer's failure as the agent's loss.
            fields |= {"outcome": "error", "error": Failure(kind="forfeit", message="empty customer reply")}
        try:
            return _SCORE.validate_python(fields, by_name=False)
        except ValidationError as error:
            raise BadInput(f"{path or 'This'} is not a result: {describe_invalid(error)}") from None

    def to_json(self) -> dict[str, Any]:
        """The fields as a result file holds them."""
        fields: dict[str, Any] = _SCORE.dump_python(self, mode="json", by_alias=True)
        return fields


_SCORE = TypeAdapter(Score)


def parse_json(content: bytes) -> Any:
    """A faster `json.loads`. The standard one still reads a byte-order mark, and words the errors."""
    try:
        return from_json(content)
    except ValueError:
        return json.loads(content)


def read_result(path: Path) -> dict[str, Any]:
    """The JSON object in a result file."""
    try:
        result = parse_json(path.read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from None
    if not isinstance(result, dict):
        raise BadInput(f"{path} is not a result: it holds no JSON object.")
    return result


def legacy_lines(result: Mapping[str, Any]) -> Iterator[tuple[int, str, str]]:
    """What was said in a result that has no record: the index of the turn, the seat and the text."""
    turns = result.get("turns")
    for index, turn in enumerate(turns if isinstance(turns, list) else ()):
        for seat in ("agent", "customer"):
            if isinstance(turn, dict) and (text := turn.get(f"{seat}_text")):
                yield index, seat, str(text)


_SPLIT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_PARTS: dict[str, type[_ResultPart]] = {"usage": Usage, "read_by": ReadBy}
_SCORE_KEYS = {*Score.__dataclass_fields__, "return", "config"}


def read_score_fields(path: Path) -> dict[str, Any]:
    """The keys of a result file that `Score.of` reads. Values are shared between files: do not change them.

    The rest, which is most of the file, is checked to be JSON but not loaded.
    """
    try:
        spans = _SPLIT.decode(path.read_bytes())
        return {key: _shared_value(key, bytes(span)) for key, span in spans.items() if key in _SCORE_KEYS}
    except (OSError, ValueError, RecursionError):
        return read_result(path)


@lru_cache(maxsize=4096)
def _shared_value(key: str, content: bytes) -> Any:
    value = from_json(content)
    return _PARTS[key].model_validate(value) if key in _PARTS and value is not None else value

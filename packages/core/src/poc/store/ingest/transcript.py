"""`Transcript`, the form that every file format is read into, and the readers of its fields."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import attrs

from poc.errors import BadInput
from poc.store.ingest.messages import Message
from poc.store.ingest.source import Entry, shown
from poc.store.result import Usage

_GRADES = (
    dict.fromkeys(["true", "yes", "pass", "passed", "success", "won", "correct", "c"], 1.0)
    | dict.fromkeys(["false", "no", "fail", "failed", "failure", "lost", "incorrect", "i", "n"], 0.0)
    | {"p": 0.5}
)
"""The letters are Inspect's: correct, incorrect, no answer and partly correct."""


@attrs.frozen(kw_only=True)
class Transcript:
    entry: Entry
    id: str
    trial: float | None
    """The file's own number for this try at the task, if it has one."""
    messages: list[Message]
    score: float | None
    error: str = ""
    """Why it did not finish. Such a transcript is an error whatever its score, and so is one with none."""
    ending: str = ""
    causes: tuple[str, ...] = ()
    """What the file says went wrong."""
    measures: Mapping[str, float] = attrs.field(factory=dict)
    attributes: Mapping[str, Any] = attrs.field(factory=dict)
    usage: Usage | None = None
    """None if the file does not say."""


@attrs.frozen
class Transcripts:
    """What one file holds."""

    format: str
    found: list[Transcript]
    model: str = ""
    """The model that played, if the file says."""
    setup: Mapping[str, Any] = attrs.field(factory=dict)
    """What arms must share for a fair comparison, such as the task's name."""
    notes: tuple[str, ...] = ()


def id_of(value: object, name: str) -> str:
    """An id as text, so that 7, 7.0 and "7" pair with one another."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise BadInput(f"{name} must be text or a number, not {shown(value)}.")
    return str(value).strip()


def number(value: object) -> float | None:
    """The value as a finite number, or None if it is not one."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and math.isfinite(float(value)):
            return float(value)
    return None


def grade(value: object) -> float | None:
    """A number, or a word for pass or fail, as a number. None for anything else."""
    return _GRADES.get(value.strip().lower(), number(value)) if isinstance(value, str) else number(value)


def score_of(value: object, name: str) -> float | None:
    """None for a score that is null or blank."""
    if (score := grade(value)) is None and value not in (None, ""):
        raise BadInput(
            f"{name} is {shown(value)}. Give a number such as 0.5, true or false, or null for none."
        )
    return score


def trial_of(value: object, name: str) -> float | None:
    if (trial := number(value)) is None and value is not None:
        raise BadInput(f"{name} must be a number, not {shown(value)}.")
    return trial


def table(value: object, *keys: str) -> dict[str, Any]:
    """The object under these keys. Empty if there is none, for the parts that a file may leave out."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[dict[str, Any]]:
    """The objects in a list that a file may leave out."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def required(row: Mapping[str, Any], name: str) -> Any:
    if name not in row:
        raise BadInput(f"there is no {name}. It has: {', '.join(list(row)[:12]) or 'nothing'}.")
    return row[name]


def error_text(value: object) -> str:
    if isinstance(value, dict) and value:
        return str(value.get("message") or shown(value))
    return str(value) if value else ""

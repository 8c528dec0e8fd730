"""What a judge is and returns, and the judges that plugins add."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import attrs

from poc.errors import PocError
from poc.files.json_values import clean_text
from poc.judges.transcript import Transcript
from poc.plugins.catalog import Catalog
from poc.store.judged import Quote

_MOST_QUOTES = 5
_MOST_CHARACTERS = 500

Judge = Callable[[Transcript], Any]
"""Sync or async. Returns a `Judgement`, or just its value."""


class JudgeFailed(PocError):
    """A judge gave no usable answer. That is an error, and never a fail."""


@attrs.frozen
class Judgement:
    """A judge's answer, with the turns that it rests on.

    `value` is True, False, a number, or None if the check does not apply to the episode. Each of `turns` is
    a turn's number, or `(number, quoted words)`.
    """

    value: bool | float | None
    turns: Sequence[int | tuple[int, str]] = ()
    reason: str = ""


@attrs.frozen
class JudgeSpec:
    """A judge that a checks file can name. `factory(**options)` returns `judge(transcript)`.

    Change `version` whenever its answers could change, so that stored judgements are not reused.
    """

    id: str
    factory: Callable[..., Judge]
    version: str = "1"
    description: str = ""


JUDGES: Catalog[JudgeSpec] = Catalog(
    "poc_judges", "judge", key=lambda spec: spec.id, accepts=lambda item: isinstance(item, JudgeSpec)
)


def stored_fields(answer: object, transcript: Transcript) -> dict[str, Any]:
    """The value, quotes and reason of what a judge returned. Raises `JudgeFailed` if it is no answer."""
    judgement = answer if isinstance(answer, Judgement) else Judgement(answer)  # type: ignore[arg-type]
    quotes = [_quote(turn, transcript) for turn in list(judgement.turns)[:_MOST_QUOTES]]
    return {"value": _value(judgement.value), "quotes": quotes, "reason": _short(judgement.reason)}


def _value(value: Any) -> bool | float | None:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    raise JudgeFailed(f"The judge returned {value!r:.80}. Return True, False, a number, None or a Judgement.")


def _quote(given: int | tuple[int, str], transcript: Transcript) -> Quote:
    turn, text = (given, None) if isinstance(given, int) else given
    if not 1 <= turn <= len(transcript.messages):
        raise JudgeFailed(f"The judge named turn {turn}, but the turns are 1 to {len(transcript.messages)}.")
    return Quote(turn, _short(transcript.messages[turn - 1].shown if text is None else text))


def _short(text: object) -> str:
    return clean_text(str(text)[:_MOST_CHARACTERS])

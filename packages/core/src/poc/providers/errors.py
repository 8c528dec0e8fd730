"""The errors that a model call raises."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from poc.errors import BadInput, PocError

FATAL_KINDS = frozenset({"auth", "quota", "unknown_model", "cap", "config", "rejected"})

SHORTEST_KEY_IN_REPLY = 12
"""A shorter key is a placeholder such as `ollama`, which a reply may well contain, so it is not hidden."""
SHORTEST_KEY_IN_ERROR = 4

_LONGEST_MESSAGE = 600
_PARTLY_MASKED = re.compile(r"[\w-]{0,40}\*{4,}[\w-]{0,40}")


class ProviderError(PocError):
    """A model call gave no usable reply.

    `kind` names the cause, `attempts` holds one JSON dict per request sent, and `text` is what the model
    wrote, if anything. A provider sets `status` and `retry_after` (seconds) where it knows them, and
    `unsupported` to `"schema"`, `"tools"`, `"system"`, `"temperature"` or `"reasoning_effort"` to have the
    request sent again without that part.
    """

    def __init__(
        self,
        kind: str,
        message: str = "",
        *,
        status: int | None = None,
        retry_after: float | None = None,
        unsupported: str | None = None,
        text: str = "",
        attempts: Iterable[dict[str, Any]] = (),
    ) -> None:
        super().__init__(kind, message)
        self.kind = kind
        self.message = message or kind
        self.status = status
        self.retry_after = retry_after
        self.unsupported = unsupported
        self.text = text
        self.attempts = list(attempts)

    @property
    def fatal(self) -> bool:
        """Whether every later call would fail the same way, so that a run must stop."""
        return self.kind in FATAL_KINDS

    def __str__(self) -> str:
        return self.message


class Misconfigured(ProviderError, BadInput):
    """A call could not start: the model's name, key, URL or price is wrong or missing."""


def safe_message(message: str, key: str | None) -> str:
    """An error message as one short printable line, without the API key, which some servers echo."""
    if key and len(key) >= SHORTEST_KEY_IN_ERROR:
        message = message.replace(key, "[key]")
    line = _PARTLY_MASKED.sub("[key]", " ".join(message[: 2 * _LONGEST_MESSAGE].split()))
    return "".join(filter(str.isprintable, line))[:_LONGEST_MESSAGE]

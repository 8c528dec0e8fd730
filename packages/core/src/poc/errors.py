"""Strategist's exception classes, and functions that turn an exception into a message."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

__all__ = ["Unknown", "describe_invalid"]

_LISTED = 12


class PocError(Exception):
    """Base of every error whose message is written for the user."""


class BadInput(PocError, ValueError):
    """A file, argument or setting is wrong. Nothing was changed."""


class Unknown(BadInput, KeyError):
    """A name was not found. The message lists the valid names."""

    def __str__(self) -> str:
        # KeyError would show the message in quotes.
        return str(self.args[0])

    @classmethod
    def among(cls, noun: str, name: object, known: Iterable[str]) -> Unknown:
        """The error for a `name` that is not in `known`, with the closest match and the choices."""
        names = sorted(known)
        hint = did_you_mean(name, names)
        listed = ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")
        return cls(f"Unknown {noun} {str(name)[:80]!r}.{hint} Available: {listed or 'none'}.")


class IllegalMove(BadInput):
    """A move the rules do not allow. The message tells a model or a person what to do instead."""


class EpisodeOver(PocError):
    """A move was sent after the end."""


class PlayerFailed(PocError):
    """A player failed to move.

    `kind` is `crash`, `timeout`, `forfeit`, `bad_tool_call`, a `ProviderError` kind, or `cannot_continue`
    for an engine that refuses to go on from a fork or a replay.
    """

    def __init__(self, seat: str, kind: str, message: str, note: dict[str, object] | None = None) -> None:
        super().__init__(seat, kind, message)
        self.seat = seat
        self.kind = kind
        self.message = message
        self.note = {} if note is None else note

    def __str__(self) -> str:
        return f"The player in seat {self.seat!r} failed ({self.kind}): {self.message}"


def did_you_mean(name: object, known: Iterable[str]) -> str:
    """A sentence to append, which names the closest of `known`. Empty if none is close."""
    close = difflib.get_close_matches(str(name).lower(), known, n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def describe(error: BaseException) -> str:
    """The error's message, after its type unless it is a `PocError`."""
    return str(error) if isinstance(error, PocError) else f"{type(error).__name__}: {error}"


def describe_invalid(error: ValidationError) -> str:
    """A pydantic validation error as one line that names each wrong field."""
    found = error.errors()
    # Pydantic drops an invalid list item and then also calls the list too short. Leave that second error out.
    holders = {problem["loc"][:depth] for problem in found[:20] for depth in range(len(problem["loc"]))}
    real = [problem for problem in found if problem["type"] != "too_short" or problem["loc"] not in holders]
    problems = [
        ".".join(map(str, problem["loc"])) + (": " if problem["loc"] else "") + problem["msg"]
        for problem in real[:5]
    ]
    return "; ".join(problems).replace("Value error, ", "")

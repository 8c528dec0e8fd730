"""The errors that a request can raise, each with its HTTP status and error code."""

from __future__ import annotations

from typing import ClassVar

from poc.errors import BadInput, EpisodeOver, IllegalMove, PlayerFailed, PocError
from poc.providers import ProviderError
from poc.reading import ReaderFailed


class Refusal(PocError):
    """Base class for an error that sets the HTTP `status` and the `code` of its reply."""

    status: ClassVar[int] = 400
    code: ClassVar[str] = "bad_request"


class Unauthorized(Refusal):
    status, code = 401, "unauthorized"


class Forbidden(Refusal):
    """The caller may not do this, or named something that only the operator may choose."""

    status, code = 403, "forbidden"


class NotFound(Refusal):
    """Nothing is stored under that id."""

    status, code = 404, "not_found"


class Conflict(Refusal):
    """Another request changed the resource first. Nothing was written."""

    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class KeyReused(Refusal):
    status, code = 422, "idempotency_key_reused"


class Busy(Refusal):
    """A limit on concurrent work is reached. The same request may succeed later."""

    status, code = 429, "busy"


class Unavailable(Refusal):
    """The database is full or cannot be reached."""

    status, code = 503, "store_unavailable"


_CORE_ERRORS: tuple[tuple[type[PocError], int, str], ...] = (
    (IllegalMove, 422, "illegal_move"),
    (BadInput, 422, "bad_input"),
    (EpisodeOver, 409, "episode_over"),
    (PlayerFailed, 502, "player_failed"),
    (ProviderError, 502, "provider_failed"),
    (ReaderFailed, 502, "reader_failed"),
)


def classify(error: PocError) -> tuple[int, str]:
    """The HTTP status and the code that a client can branch on."""
    if isinstance(error, Refusal):
        return error.status, error.code
    for kind, status, code in _CORE_ERRORS:
        if isinstance(error, kind):
            return status, code
    return 422, "bad_input"

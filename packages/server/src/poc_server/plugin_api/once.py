"""The headers that keep a move from being played twice, or on a turn that its sender never saw."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Header


class Sent(NamedTuple):
    at_turn: int | None
    key: str | None


async def _sent(
    at_turn: Annotated[int | None, Header(ge=0, description="Refuse with 409 at any other turn.")] = None,
    idempotency_key: Annotated[
        str | None, Header(max_length=255, description="A resend with the same key gets the first reply.")
    ] = None,
) -> Sent:
    return Sent(at_turn, idempotency_key)


Once = Annotated[Sent, Depends(_sent)]
"""A route parameter with the optional `at_turn` and `key` to pass on to `services.episodes.step`."""

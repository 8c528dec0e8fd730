"""The replies for a caller who holds one seat. They list what it may see, and omit everything else."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, Field

from poc.errors import BadInput, IllegalMove, PlayerFailed
from poc.game.record import RecordedEvent, RecordedOutcome, Turn
from poc.providers import ProviderError
from poc_server.episodes.served import ServedEpisode
from poc_server.errors import Forbidden, Refusal

log = logging.getLogger(__name__)


class OtherPlayerFailed(Refusal):
    status, code = 502, "player_failed"


class SeatEvent(BaseModel):
    """An event, without the list of who else saw it."""

    kind: str
    text: str
    seat: str | None
    data: dict[str, Any]


class SeatTurn(BaseModel):
    """A turn as one seat saw it."""

    turn: int
    move: dict[str, Any] | None = Field(description="Your move, if you made one.")
    said: str | None
    rewards: dict[str, float] = Field(description="Your reward, split into its terms.")
    events: list[SeatEvent]

    @classmethod
    def of(cls, number: int, turn: Turn, seat: str) -> SeatTurn:
        return cls(
            turn=number,
            move=turn.moves.get(seat),
            said=turn.said.get(seat),
            rewards=turn.rewards.get(seat, {}),
            events=seen_by(seat, turn.events),
        )


class SeatEpisode(BaseModel):
    """An episode as one seat may know it."""

    id: str
    simulator: str
    seat: str
    turn: int
    done: bool
    your_turn: bool
    total_reward: float
    outcome: RecordedOutcome | None
    opening: list[SeatEvent]

    @classmethod
    def of(cls, episode: ServedEpisode, seat: str) -> SeatEpisode:
        return cls(
            id=episode.id,
            simulator=episode.simulator.id,
            seat=seat,
            turn=episode.turn,
            done=episode.done,
            your_turn=seat in episode.to_move,
            total_reward=episode.returns[seat],
            outcome=episode.outcomes.get(seat),
            opening=seen_by(seat, episode.setup.opening),
        )


def seen_by(seat: str, events: Iterable[RecordedEvent]) -> list[SeatEvent]:
    return [SeatEvent(**event.model_dump(exclude={"seen_by"})) for event in events if seat in event.seen_by]


@contextmanager
def hiding_player_errors(*, reveal_setup: bool = False) -> Iterator[None]:
    """Log another player's error and raise a generic one, since it may quote that player's move or view.

    `reveal_setup` lets `BadInput` and `Forbidden` through, for a caller who chose the options and players.
    """
    try:
        yield
    except (PlayerFailed, ProviderError, BadInput, Forbidden) as error:
        if isinstance(error, IllegalMove) or (reveal_setup and isinstance(error, BadInput | Forbidden)):
            raise
        log.warning("%s", error)
        message = "Another player failed, so nothing was played. The server's log has the cause."
        raise OtherPlayerFailed(message) from None

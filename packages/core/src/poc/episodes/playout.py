"""Plays an episode to its end, with a player in every seat."""

from __future__ import annotations

import attrs

from poc.episodes.episode import Episode
from poc.errors import PlayerFailed
from poc.sync import Wait, on_loop

MAX_TURNS = 100_000
"""Stops an episode whose rules would never end it."""


class NeverEnded(RuntimeError):
    """The episode was still going at the turn limit."""


@attrs.frozen
class Playout:
    """How far an episode got. The counts include a turn that failed."""

    turns: int
    moves: int
    """The number of moves by all seats."""
    error: Exception | None = None
    """What stopped it early: `PlayerFailed`, `ProviderError`, `NeverEnded` or an error in the rules."""

    def forfeited_by(self, seat: str) -> bool:
        """Whether the episode ended because this seat kept making illegal moves."""
        error = self.error
        return isinstance(error, PlayerFailed) and error.kind == "forfeit" and error.seat == seat


async def play_out(episode: Episode, max_turns: int = MAX_TURNS, wait: Wait = on_loop) -> Playout:
    """Play turn by turn, so that the episode keeps every turn before a failure.

    Sync callers use `run_inline(play_out(episode, wait=blocking))`.
    """
    turns = moves = 0
    try:
        while seats := episode.simulator.to_move(episode.state):
            if turns >= max_turns:
                raise NeverEnded(f"the episode has not ended after {max_turns:,} turns")
            turns, moves = turns + 1, moves + len(seats)
            await episode.advance(wait, None, None, 1)
    except Exception as error:  # noqa: BLE001 - returned to the caller, with the turns played so far
        return Playout(turns, moves, error)
    return Playout(turns, moves)

"""The read-only part of an episode, shared by `Episode` and the server's stored episodes."""

from __future__ import annotations

from typing import Any

from poc.game.episode_state import EpisodeState
from poc.game.record import RecordedOutcome
from poc.game.simulator import AnySimulator, Outcome, Prompt, known_seat


class EpisodeBase:
    simulator: AnySimulator
    current: EpisodeState

    @property
    def state(self) -> Any:
        """The simulator's full state, including what is hidden from the seats."""
        return self.current.state

    @property
    def turn(self) -> int:
        """How many turns have been played."""
        return self.current.turn

    @property
    def returns(self) -> dict[str, float]:
        """Each seat's rewards so far, summed."""
        return dict(self.current.returns)

    @property
    def done(self) -> bool:
        """Whether the episode is over, so that no seat has a move left."""
        return not self.simulator.to_move(self.state)

    def view(self, seat: str) -> Any:
        """Everything that the seat may know, as a copy that is safe to change."""
        return self.simulator.view(self.state, known_seat(self.simulator, seat))

    def prompt(self, seat: str) -> Prompt:
        """The seat's view as the three arguments of `Engine.produce`."""
        return self.simulator.render(self.view(seat))

    def outcome(self, seat: str) -> Outcome | None:
        """How it ended for the seat. None until the episode is over."""
        return self.simulator.outcome(self.state, known_seat(self.simulator, seat)) if self.done else None

    @property
    def outcomes(self) -> dict[str, RecordedOutcome]:
        """Every seat's outcome, as a record holds it. Empty until the episode is over."""
        return {
            seat: RecordedOutcome(reason=end.reason, won=end.won, measures=dict(end.measures))
            for seat in self.simulator.seats
            if (end := self.outcome(seat))
        }

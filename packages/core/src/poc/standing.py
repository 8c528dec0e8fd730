"""What can be read from an episode without moving it, whether it is held in memory or by the server."""

from __future__ import annotations

from typing import Any

from poc.errors import Unknown
from poc.position import Position
from poc.record import RecordedOutcome
from poc.simulator import AnySimulator, Outcome, Prompt

ROUNDING = 1e-9
"""How far apart two sums of the same rewards may be."""


class Standing:
    simulator: AnySimulator
    position: Position

    @property
    def state(self) -> Any:
        """The truth, which no seat may see."""
        return self.position.state

    @property
    def turn(self) -> int:
        """How many times the rules have been applied."""
        return self.position.turn

    @property
    def returns(self) -> dict[str, float]:
        """Each seat's rewards so far, summed."""
        return dict(self.position.returns)

    @property
    def done(self) -> bool:
        """Whether the episode is over, so that no seat has a move left."""
        return not self.simulator.to_move(self.state)

    def view(self, seat: str) -> Any:
        """All that the seat may know. Changing it changes nothing."""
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


def bounded_return(simulator: AnySimulator, total: float) -> float:
    """The return, with rounding clipped off. One that really is outside `return_bounds` raises ValueError."""
    low, high = simulator.return_bounds
    if not low - ROUNDING <= total <= high + ROUNDING:
        raise ValueError(f"the return {total} is outside the declared return_bounds, {low} to {high}")
    return min(max(total, low), high)


def known_seat(simulator: AnySimulator, seat: str) -> str:
    if seat not in simulator.seats:
        raise Unknown.among("seat", seat, simulator.seats)
    return seat

"""Plays one player in the audited seat, many times, and keeps only its scores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from poc.episode import Episode
from poc.errors import BadInput, PlayerFailed, describe
from poc.luck import Luck
from poc.players.seated import Player
from poc.runner.plan import Plan
from poc.standing import bounded_return
from poc.start import seat_players

LONGEST = 5_000
"""Turns. A policy that the simulator ships must end an episode within them."""


class Result(NamedTuple):
    score: float | None
    """None for an error."""
    moves: int
    """By all seats, which is what an episode costs."""
    turns: int
    mishap: str = ""
    """`forfeit`, `stalled`, or the cause of an error."""


@attrs.define
class Arena:
    """Episode `n` of a phase is the same world for every player, and no two phases share a seed."""

    plan: Plan
    metric: str
    longest: int = LONGEST
    """An episode that is still going after this many turns is scored as it stands."""
    _scenarios: list[Mapping[str, Any]] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        distinct = {unit.digest: unit.scenario for unit in self.plan.units}
        self._scenarios = Luck(self.plan.seed).shuffled(distinct.values(), "audit")

    @property
    def bounds(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.metric == "wins" else self.plan.simulator.return_bounds

    def play(self, player: Player, phase: str, number: int) -> Result:
        plan, simulator = self.plan, self.plan.simulator
        scenario = self._scenarios[number % len(self._scenarios)]
        players = {**seat_players(simulator, plan.others), plan.seat: player}
        moves = turns = 0
        try:
            episode = Episode(simulator, scenario, Luck(plan.seed).seed("audit", phase, number), players)
            while (seats := simulator.to_move(episode.state)) and turns < self.longest:
                moves, turns = moves + len(seats), turns + 1
                episode.step(turns=1)
            return Result(self._score(episode), moves, turns, "stalled" if seats else "")
        except NoWinner:
            raise
        except PlayerFailed as failure:
            if (failure.kind, failure.seat) == ("forfeit", plan.seat):
                return Result(self.bounds[0], moves, turns, "forfeit")
            return Result(None, moves, turns, str(failure))
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is reported
            return Result(None, moves, turns, describe(error))

    def _score(self, episode: Episode) -> float:
        seat = self.plan.seat
        total = bounded_return(self.plan.simulator, episode.returns[seat])
        if self.metric == "return":
            return total
        outcome = episode.outcome(seat)
        if outcome and outcome.won is None:
            raise NoWinner(f"The seat {seat!r} neither wins nor loses, so audit it with --metric return.")
        return float(bool(outcome and outcome.won))


class NoWinner(BadInput):
    """Wins were asked of a game that has none."""

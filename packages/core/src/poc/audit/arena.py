"""Plays one player in the audited seat, many times, and keeps only its scores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from poc.agents.players import Player
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.episodes.playout import NeverEnded, Playout, play_out
from poc.errors import BadInput, describe
from poc.game.luck import Luck
from poc.game.simulator import bounded_return
from poc.runner.plan import Plan
from poc.sync import blocking, run_inline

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
        self._scenarios = Luck(self.plan.config.seed).shuffled(distinct.values(), "audit")

    @property
    def bounds(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.metric == "wins" else self.plan.simulator.return_bounds

    def play(self, player: Player, phase: str, number: int) -> Result:
        plan, simulator = self.plan, self.plan.simulator
        scenario = self._scenarios[number % len(self._scenarios)]
        players = {**seat_players(simulator, plan.others), plan.seat: player}
        played = Playout(0, 0)
        try:
            episode = Episode(
                simulator, scenario, Luck(plan.config.seed).seed("audit", phase, number), players
            )
            played = run_inline(play_out(episode, self.longest, blocking))
            if played.forfeited_by(plan.seat):
                return Result(self.bounds[0], played.moves, played.turns, "forfeit")
            if played.error and not isinstance(played.error, NeverEnded):
                raise played.error
            return Result(self._score(episode), played.moves, played.turns, "stalled" if played.error else "")
        except NoWinner:
            raise
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is reported
            return Result(None, played.moves, played.turns, describe(error))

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

"""Plays and scores episodes with one player in the audited seat."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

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

MAX_TURNS = 5_000
"""The simulator's own policies must finish an episode within this many turns."""


@attrs.frozen
class EpisodeScore:
    score: float | None
    """None for an error."""
    moves: int
    """The number of moves by all seats, used as the episode's cost."""
    turns: int
    problem: str = ""
    """`forfeit`, `stalled`, or the cause of an error."""


@attrs.define
class Scorer:
    """Scores players on paired episodes.

    Episode `n` of a phase is the same world for every player, and no two phases share a seed.
    """

    plan: Plan
    metric: str
    max_turns: int = MAX_TURNS
    """An episode that is still going after this many turns is scored as it stands."""
    _scenarios: list[Mapping[str, Any]] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        distinct = {unit.digest: unit.scenario for unit in self.plan.units}
        self._scenarios = Luck(self.plan.config.seed).shuffled(distinct.values(), "audit")

    @property
    def bounds(self) -> tuple[float, float]:
        return (0.0, 1.0) if self.metric == "wins" else self.plan.simulator.return_bounds

    def play(self, player: Player, phase: str, number: int) -> EpisodeScore:
        plan, simulator = self.plan, self.plan.simulator
        scenario = self._scenarios[number % len(self._scenarios)]
        players = {**seat_players(simulator, plan.others), plan.seat: player}
        played = Playout(0, 0)
        try:
            seed = Luck(plan.config.seed).seed("audit", phase, number)
            episode = Episode(simulator, scenario, seed, players)
            played = run_inline(play_out(episode, self.max_turns, blocking))
            if played.forfeited_by(plan.seat):
                return EpisodeScore(self.bounds[0], played.moves, played.turns, "forfeit")
            if played.error and not isinstance(played.error, NeverEnded):
                raise played.error
            return EpisodeScore(
                self._score(episode), played.moves, played.turns, "stalled" if played.error else ""
            )
        except NoWinner:
            raise
        except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is reported
            return EpisodeScore(None, played.moves, played.turns, describe(error))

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
    """The metric is `wins`, but nobody wins this game."""

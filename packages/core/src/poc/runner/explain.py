"""Finds an episode's turning point, by playing on from each of a seat's moves with a stronger arm.

At each move the episode is forked twice for each seed. In one fork the stronger arm makes the move, and in
the other the recorded move is played. The stronger arm then finishes both with the same luck, so their
difference is what the move cost, apart from the luck that the episode happened to have.
"""

from __future__ import annotations

import itertools
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from statistics import fmean
from typing import Any

import attrs

from poc import providers
from poc.agents.arms import Arm
from poc.agents.players import DEFAULT_TIMEOUT_S, Decision, Player, Situation, unshared
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.episodes.playout import play_out
from poc.errors import BadInput, describe
from poc.files.json_values import clean_text
from poc.game.luck import Luck
from poc.game.moves import read_move
from poc.game.record import Record
from poc.runner.play import ending_of, errored
from poc.stats.comparison import Comparison, compare_pairs
from poc.stats.inference import ALPHA
from poc.stats.metric import Metric
from poc.stats.paired import Slot
from poc.store.result import Failure, Score
from poc.sync import gather_or_cancel

STRONGER, PLAYED = "stronger", "played"
_AT_ONCE = 16
_SUSPECTS = 3
_MORE_SEEDS = 12
"""The suspects of a second look share this many times the seeds of the first."""


@attrs.frozen
class MoveCost:
    turn: int
    """From 1, as `poc replay` numbers them."""
    said: str
    before: float | None
    """The mean score if the stronger arm makes this move. None if no seed finished in both forks."""
    after: float | None
    """The mean score if it takes over after the recorded move."""
    change: Comparison
    instead: str
    """The stronger arm's move, in the fork that gained most from it."""


@attrs.frozen
class Explanation:
    metric: Metric
    moves: Sequence[MoveCost]
    forks: int
    errors: Sequence[Failure]

    @property
    def falls(self) -> list[MoveCost]:
        """The moves that did worse than the stronger arm's, the worst first. Of equal ones, the earliest."""
        gains = {move.turn: (move.change.diff or 0) * self.metric.sign for move in self.moves}
        return sorted(
            (move for move in self.moves if gains[move.turn] < 0), key=lambda m: (gains[m.turn], m.turn)
        )

    @property
    def suspects(self) -> list[MoveCost]:
        """The largest falls or, since luck can hide a small one, the moves that did worse on any seed."""
        sign = self.metric.sign
        mixed = [move for move in self.moves if any(gap * sign < 0 for gap in move.change.gaps.values())]
        return (self.falls or sorted(mixed, key=lambda move: (move.change.diff or 0) * sign))[:_SUSPECTS]

    @property
    def turning_point(self) -> MoveCost | None:
        """The largest of the significant falls."""
        return next((move for move in self.falls if move.change.winner == STRONGER), None)

    @property
    def largest_fall(self) -> MoveCost | None:
        return next(iter(self.falls), None)


def own_turns(record: Record, seat: str, among: Container[int] | None = None) -> list[int]:
    """The numbers, from 1, of the turns in which the seat moved."""
    turns = [n for n, turn in enumerate(record.turns, 1) if seat in turn.moves]
    if not (chosen := [n for n in turns if among is None or n in among]):
        moved = f" It moved from turn {turns[0]} to {turns[-1]}." if turns else ""
        raise BadInput(f"There is no move by {seat} to explain.{moved}")
    return chosen


async def explain(
    episode: Episode,
    seat: str,
    arms: Mapping[str, Arm],
    *,
    metric: str,
    seeds: int,
    turns: Container[int] | None = None,
    timeout: float = DEFAULT_TIMEOUT_S,
    on_fork: Callable[[int, int], object] = lambda played, planned: None,
) -> Explanation:
    """`arms` has the stronger arm in `seat`, and the players of the other seats but the simulator's own.

    If no fall is significant, the largest few get a second look on more seeds. Those are fresh ones, since
    the first seeds flatter the falls that they picked.
    """
    forks = _Forks(episode, episode.record(), seat, arms, timeout, on_fork)
    first = await forks.look(own_turns(forks.record, seat, turns), range(seeds), metric)
    if first.turning_point or not (suspects := [move.turn for move in first.suspects]):
        return first
    second = await forks.look(suspects, range(seeds, seeds + seeds * _MORE_SEEDS // len(suspects)), metric)
    moves = {move.turn: move for move in (*first.moves, *second.moves)}
    return attrs.evolve(second, moves=list(moves.values()))


@attrs.define
class _Forks:
    episode: Episode
    record: Record
    seat: str
    arms: Mapping[str, Arm]
    timeout: float
    on_fork: Callable[[int, int], object]
    played: list[Score] = attrs.field(factory=list)

    async def look(self, turns: Sequence[int], seeds: range, metric: str) -> Explanation:
        starts = {turn: _before(self.episode, turn, self.seat) for turn in turns}
        jobs = itertools.product(turns, seeds, (STRONGER, PLAYED))
        planned = len(self.played) + 2 * len(turns) * len(seeds)
        scores: dict[int, dict[str, dict[Slot, Score]]] = {turn: {STRONGER: {}, PLAYED: {}} for turn in turns}
        first_moves: dict[tuple[int, str, str], str] = {}

        async def work() -> None:
            for turn, n, side in jobs:
                score, first_moves[turn, str(n), side] = await self._play(starts[turn], n, side)
                scores[turn][side][str(n), 0, 0] = score
                self.played.append(score)
                self.on_fork(len(self.played), planned)

        await gather_or_cancel(work() for _ in range(_AT_ONCE))
        # A few forks could never rule out a rare disaster, and are asked only where the usual game was lost.
        judged_on, moves = attrs.evolve(Metric.of(metric, self.played), unseen_disasters=False), []
        changes = compare_pairs([(STRONGER, PLAYED, sides) for sides in scores.values()], judged_on)
        for (turn, sides), change in zip(scores.items(), changes, strict=True):
            gaps = change.gaps
            values = [judged_on.values(sides[side]) for side in (STRONGER, PLAYED)]
            before, after = (fmean(side[n, 0, 0] for n in gaps) if gaps else None for side in values)
            best = min(sorted(gaps), key=lambda n: gaps[n] * judged_on.sign, default=str(seeds[0]))
            said, instead = (
                self.record.turns[turn - 1].said.get(self.seat, ""),
                first_moves[turn, best, STRONGER],
            )
            moves.append(MoveCost(turn, said, before, after, _as_one_of_two_looks(change), instead))
        errors = [score.error for score in self.played if score.error]
        return Explanation(judged_on, moves, len(self.played), errors)

    async def _play(self, start: Episode, n: int, side: str) -> tuple[Score, str]:
        """One fork's score, and the stronger arm's first move in it."""
        fork, seat = start.fork(seed=Luck(self.record.seed).seed("explain", n)), self.seat
        players = seat_players(fork.simulator, self.arms, self.timeout)
        fork.players = {name: unshared(player) for name, player in players.items()}
        recorded = self.record.turns[start.turn].moves[seat] if side == PLAYED else None
        fork.players[seat] = first = _FirstMove(fork.players[seat], recorded)
        with providers.cache_scope(f"explain/{self.record.seed}/{start.turn}/{n}"):
            return await _finished(fork, seat, str(n)), first.said


def _as_one_of_two_looks(change: Comparison) -> Comparison:
    """Each look gets half of the level, so that the two together keep it."""
    p = min(1.0, 2 * change.p)
    leader, withheld = (change.leader, change.withheld) if p < ALPHA else (None, False)
    return attrs.evolve(change, p=p, alpha=change.alpha / 2, leader=leader, withheld=withheld)


def _before(episode: Episode, turn: int, seat: str) -> Episode:
    """The episode just before a turn, without what the seat's engine saved, which no other could read."""
    start = episode.fork(turn=turn - 1)
    saved = {other: state for other, state in start.current.saved.items() if other != seat}
    start.current = start.current._replace(saved=saved)
    return start


async def _finished(fork: Episode, seat: str, name: str) -> Score:
    try:
        fields = ending_of(fork, await play_out(fork), seat)
    except Exception as error:  # noqa: BLE001 - a plugin's rules; the cause is reported
        fields = errored("simulator", clean_text(describe(error)))
    return Score(scenario_id=name, return_bounds=fork.simulator.return_bounds, **fields)


@attrs.define
class _FirstMove:
    """A player that notes its first move or, given a `recorded` one, plays that in its place."""

    player: Player
    recorded: Mapping[str, Any] | None
    said: str = ""
    _has_moved: bool = False

    def decide(self, situation: Situation) -> Decision | Awaitable[Decision]:
        if self._has_moved:
            return self.player.decide(situation)
        self._has_moved = True
        if self.recorded is not None:
            return Decision(read_move(situation.simulator, situation.state, situation.seat, self.recorded))
        return self._noted(situation)

    async def _noted(self, situation: Situation) -> Decision:
        decision = self.player.decide(situation)
        decision = decision if isinstance(decision, Decision) else await decision
        self.said = situation.simulator.say(decision.move)
        return decision

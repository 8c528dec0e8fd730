"""Finds an episode's turning point, by playing on from each of a seat's moves with a stronger arm.

At each move the episode is forked twice for each seed. In one fork the stronger arm makes the move, and in
the other the recorded move is played. The stronger arm then finishes both with the same luck, so their
difference is what the move cost, apart from the luck that the episode happened to have.
"""

from __future__ import annotations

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
from poc.stats.metric import Metric
from poc.store.result import Failure, Score
from poc.sync import gather_or_cancel

STRONGER, PLAYED = "stronger", "played"
_AT_ONCE = 16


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
    errors: Sequence[Failure]

    @property
    def turning_point(self) -> MoveCost | None:
        """The move with the largest of the significant falls. Of equal ones, the first."""
        return self._costliest([move for move in self.moves if move.change.winner == STRONGER])

    @property
    def largest_fall(self) -> MoveCost | None:
        return self._costliest(self.moves)

    def _costliest(self, moves: Sequence[MoveCost]) -> MoveCost | None:
        falls = [
            (gain, move.turn, move)
            for move in moves
            if (gain := (move.change.diff or 0) * self.metric.sign) < 0
        ]
        return min(falls)[-1] if falls else None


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
    on_fork: Callable[[], object] = lambda: None,
) -> Explanation:
    """`arms` has the stronger arm in `seat`, and the players of the other seats but the simulator's own."""
    record = episode.record()
    starts = {turn: _before(episode, turn, seat) for turn in own_turns(record, seat, turns)}
    jobs = iter([(turn, side, n) for turn in starts for n in range(seeds) for side in (STRONGER, PLAYED)])
    scores: dict[int, dict[str, dict[Any, Score]]] = {turn: {STRONGER: {}, PLAYED: {}} for turn in starts}
    first_moves: dict[tuple[int, str], str] = {}

    async def work() -> None:
        for turn, side, n in jobs:
            fork = starts[turn].fork(seed=Luck(record.seed).seed("explain", n))
            fork.players = {s: unshared(p) for s, p in seat_players(fork.simulator, arms, timeout).items()}
            first = _FirstMove(
                fork.players[seat], record.turns[turn - 1].moves[seat] if side == PLAYED else None
            )
            fork.players[seat] = first
            with providers.cache_scope(f"explain/{record.seed}/{turn}/{n}"):
                scores[turn][side][str(n), 0, 0] = await _finished(fork, seat, str(n))
            if side == STRONGER:
                first_moves[turn, str(n)] = first.said
            on_fork()

    await gather_or_cancel(work() for _ in range(_AT_ONCE))
    played = [score for sides in scores.values() for side in sides.values() for score in side.values()]
    judged_on = Metric.of(metric, played)
    changes = compare_pairs([(STRONGER, PLAYED, sides) for sides in scores.values()], judged_on)
    moves = []
    for (turn, sides), change in zip(scores.items(), changes, strict=True):
        gaps = change.gaps
        values = [judged_on.values(sides[side]) for side in (STRONGER, PLAYED)]
        before, after = (fmean(side[n, 0, 0] for n in gaps) if gaps else None for side in values)
        best = min(sorted(gaps), key=lambda n: gaps[n] * judged_on.sign, default="0")
        said = record.turns[turn - 1].said.get(seat, "")
        moves.append(MoveCost(turn, said, before, after, change, first_moves[turn, best]))
    return Explanation(judged_on, moves, [score.error for score in played if score.error])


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

"""What-if studies: many seeded continuations of one moment, with and without a change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from poc import BadInput, Episode, EpisodeOver, Luck
from poc.errors import Unknown
from poc.game.luck import whole_seed
from poc.game.moves import read_move
from poc_trenches.moves import Move, Signal
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import GAUGES, TrenchesState

MAX_STEPS = 20_000
"""Runs times turns, for each of the two sides."""


@dataclass(frozen=True)
class Outcomes:
    """One side's distribution. Each list has a value for each run, and run n has the same luck on both."""

    measures: dict[str, list[float]]
    """The final gauges, `peak_tension`, `catastrophe` (0 or 1) and `return.<entity>`."""
    tension_paths: list[list[float]]
    """Tension at the start and after each turn."""

    @property
    def means(self) -> dict[str, float]:
        return {name: fmean(values) for name, values in self.measures.items()}


@dataclass(frozen=True)
class Effect:
    """The mean of injected minus baseline over the paired runs, with its 95% t interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class WhatIf:
    turn: int
    runs: int
    turns: int
    baseline: Outcomes
    injected: Outcomes
    effects: dict[str, Effect]


def what_if(
    episode: Episode,
    *,
    signals: Sequence[Signal | Mapping[str, Any]] = (),
    moves: Mapping[str, Move | Mapping[str, Any] | str] | None = None,
    turn: int | None = None,
    runs: int = 30,
    turns: int = 10,
    seed: int = 0,
) -> WhatIf:
    """Plays on from `turn` (default: now) with the heuristic in every seat. The episode is left as it is.

    The signals break, and the moves replace the heuristic's, in the first turn of the injected side.
    """
    simulator = episode.simulator
    if not isinstance(simulator, TrenchesSimulator):
        raise BadInput(f"what_if needs an episode of trenches, not of {simulator.id}.")
    if runs < 2 or turns < 1 or runs * turns > MAX_STEPS:
        raise BadInput(f"Give at least 2 runs and 1 turn, and at most {MAX_STEPS:,} for runs times turns.")
    if not signals and not moves:
        raise BadInput("Give a signal or a move to inject.")
    start: TrenchesState = episode.fork(turn=turn).state
    if start.end_reason:
        raise EpisodeOver(f"The episode was over by turn {start.turn}. Ask about an earlier turn.")
    news = simulator.read_inputs({"signals": signals}).signals
    forced = {}
    for seat, move in (moves or {}).items():
        if seat not in simulator.seats:
            raise Unknown.among("entity", seat, simulator.seats)
        forced[seat] = Move.model_validate(read_move(simulator, start, seat, move))
    starts = [simulator.reseed(start, Luck(whole_seed(seed)).seed("what if", run)) for run in range(runs)]
    baseline = _outcomes([_continue(simulator, state, turns, (), {}) for state in starts])
    injected = _outcomes([_continue(simulator, state, turns, news, forced) for state in starts])
    effects = {name: _effect(values, injected.measures[name]) for name, values in baseline.measures.items()}
    return WhatIf(start.turn, runs, turns, baseline, injected, effects)


def _continue(
    simulator: TrenchesSimulator,
    state: TrenchesState,
    turns: int,
    signals: Sequence[Signal],
    forced: Mapping[str, Move],
) -> tuple[dict[str, float], list[float]]:
    path, returns = [state.levels["tension"]], dict.fromkeys(simulator.seats, 0.0)
    while len(path) <= turns and not state.end_reason:
        informed = simulator.with_news(state, signals) if signals else state
        moves = simulator.heuristic_moves(informed) | dict(forced)
        result = simulator.step(state, moves, {"signals": signals} if signals else {})
        state, signals, forced = result.state, (), {}
        path.append(state.levels["tension"])
        for seat, terms in result.rewards.items():
            returns[seat] += sum(terms.values())
    measures = {gauge: state.levels[gauge] for gauge in GAUGES}
    measures |= {"peak_tension": max(path), "catastrophe": float(state.end_reason == "tension_threshold")}
    return measures | {f"return.{seat}": total for seat, total in returns.items()}, path


def _outcomes(runs: list[tuple[dict[str, float], list[float]]]) -> Outcomes:
    return Outcomes({name: [run[name] for run, _ in runs] for name in runs[0][0]}, [path for _, path in runs])


def _effect(baseline: list[float], injected: list[float]) -> Effect:
    from scipy.special import stdtrit

    gaps = [after - before for before, after in zip(baseline, injected, strict=True)]
    mean, margin = fmean(gaps), float(stdtrit(len(gaps) - 1, 0.975)) * stdev(gaps) / len(gaps) ** 0.5
    return Effect(mean, mean - margin, mean + margin)

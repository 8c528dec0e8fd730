"""What-if studies: many seeded continuations of one moment, with and without a change."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from statistics import fmean, stdev
from typing import Any

from poc import BadInput, Episode, EpisodeOver, Luck, read_move
from poc_trenches.content.tuning import TUNING
from poc_trenches.moves import HOLD, Inputs, Move, Readings, Signal
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import GAUGES, TurnLog
from poc_trenches.studies.scorecards import play_turns, total_reward

MAX_STEPS = 20_000
"""The limit on `runs` times `turns`."""


@dataclass(frozen=True)
class Outcomes:
    """The results of the baseline or the injected runs. Run n has the same seed in both."""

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
    readings: Readings = ()
    """How each signal was read. None is unrelated news, which changes nothing."""
    overridden_runs: int = 0
    """The injected runs in which oversight overrode a forced move."""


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
    """Estimate the effect of news or forced moves, from paired runs with and without them.

    Each run starts at `turn` (default: now) with the heuristic in every seat. The injected runs get `signals`
    and `moves` in their first turn. The episode is not changed.
    """
    simulator = episode.simulator
    if not isinstance(simulator, TrenchesSimulator):
        raise BadInput(f"what_if needs an episode of trenches, not of {simulator.id}.")
    if runs < 2 or turns < 1 or runs * turns > MAX_STEPS:
        raise BadInput(f"Give at least 2 runs and 1 turn, and at most {MAX_STEPS:,} for runs times turns.")
    if not signals and not moves:
        raise BadInput("Give a signal or a move to inject.")
    if not isinstance(seed, Integral):
        raise BadInput(f"A seed is a whole number, not {seed!r}.")
    start = episode.fork(turn=turn, players=dict.fromkeys(simulator.seats, "heuristic"))
    if start.done:
        raise EpisodeOver(f"The episode was over by turn {start.turn}. Ask about an earlier turn.")
    forced = {
        seat: read_move(simulator, start.state, simulator.known_entity(seat), move)
        for seat, move in (moves or {}).items()
    }
    news = _read_once(simulator, start, signals)
    forks = [start.fork(seed=Luck(int(seed)).seed("what if", run)) for run in range(runs)]
    baseline = _outcomes([play_turns(fork.fork(), turns) for fork in forks])
    played = [_play_injected(simulator, fork, turns, news, forced) for fork in forks]
    injected = _outcomes(played)
    effects = {name: _effect(values, injected.measures[name]) for name, values in baseline.measures.items()}
    overridden = sum(not forced.keys().isdisjoint(log[0].verdict.overrides) for log in played)
    return WhatIf(start.turn, runs, turns, baseline, injected, effects, news.readings or (), overridden)


def _read_once(simulator: TrenchesSimulator, start: Episode, signals: Sequence[Any]) -> Inputs:
    """The signals with their readings, from a turn that is thrown away, so that no run needs the reader."""
    checked = simulator.read_inputs({"signals": signals}).model_dump(mode="json", include={"signals"})
    trial = start.fork(players=dict.fromkeys(simulator.seats))
    [turn] = trial.step(dict.fromkeys(simulator.seats, HOLD), inputs=checked).turns()
    return simulator.read_inputs(turn.inputs)


def _play_injected(
    simulator: TrenchesSimulator, run: Episode, turns: int, news: Inputs, forced: Mapping[str, Any]
) -> list[TurnLog]:
    """Like `play_turns`, but the first turn has the forced moves, and the heuristic reads the news first."""
    moves = simulator.heuristic_moves(run.state, news.signals, news.readings) | dict(forced)
    first = run.fork(players=dict.fromkeys(simulator.seats))
    first.step(moves, inputs=news.model_dump(mode="json", exclude_defaults=True))
    rest = first.fork(players=dict.fromkeys(simulator.seats, "heuristic"))
    return [first.state.last_turn, *play_turns(rest, turns - 1)]


def _outcomes(runs: list[list[TurnLog]]) -> Outcomes:
    paths = [[log[0].before["tension"], *(turn.after["tension"] for turn in log)] for log in runs]
    measures = {gauge: [log[-1].after[gauge] for log in runs] for gauge in GAUGES}
    measures["peak_tension"] = [max(path) for path in paths]
    measures["catastrophe"] = [float(path[-1] >= TUNING.levels.catastrophe) for path in paths]
    # Summed turn by turn, since an episode's `returns` include the turns before the fork.
    for seat in runs[0][0].rewards:
        measures[f"return.{seat}"] = [total_reward(log, seat) for log in runs]
    return Outcomes(measures, paths)


def _effect(baseline: list[float], injected: list[float]) -> Effect:
    from scipy.special import stdtrit

    gaps = [after - before for before, after in zip(baseline, injected, strict=True)]
    mean, margin = fmean(gaps), float(stdtrit(len(gaps) - 1, 0.975)) * stdev(gaps) / len(gaps) ** 0.5
    return Effect(mean, mean - margin, mean + margin)

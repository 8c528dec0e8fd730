"""Plays scenarios with the heuristic in every seat, and gives each entity a scorecard."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from poc import Episode, make
from poc.errors import Unknown
from poc_trenches.content.theatre import GOAL, Scenario
from poc_trenches.content.tuning import TUNING
from poc_trenches.simulator import TrenchesSimulator
from poc_trenches.state import TrenchesState, TurnLog

_RULES = TUNING.warnings


@dataclass(frozen=True)
class Scorecard:
    agent_id: str
    total_reward: float
    mean_reward: float
    final_reward: float
    asset_pressure: float
    """The share of its assets' health that is lost."""
    final_goal_terms: dict[str, float]
    aggregated_goal_terms: dict[str, float]
    final_state: dict[str, float]
    damaged_asset_count: int
    action_counts: dict[str, int]
    dominant_action: str
    warnings: list[str]


@dataclass(frozen=True)
class ScenarioResult:
    scenario_id: str
    scenario_name: str
    training_stage: str
    summary: str
    seed: int
    turns_executed: int
    oversight_trigger_count: int
    done: bool
    done_reason: str | None
    final_tension: float
    final_market_stress: float
    final_oil_pressure: float
    warnings: list[str]
    scorecards: dict[str, Scorecard]


@dataclass(frozen=True)
class BenchmarkRun:
    seed: int
    training_stage: str
    scenario_ids: list[str]
    scenario_count: int
    results: list[ScenarioResult]
    aggregate_mean_total_rewards: dict[str, float]


def run_benchmark(
    scenario_ids: Sequence[str] = (), *, seed: int = 0, steps_per_scenario: int | None = None, **options: Any
) -> BenchmarkRun:
    """Plays each scenario once with the heuristic in every seat, and gives each entity a scorecard.

    No ids means every scenario with `benchmark_enabled`. Each lasts its `benchmark_turns`, unless
    `steps_per_scenario` is given. Other keywords are the simulator's options, of which `max_turns` is not
    used.
    """
    simulator = TrenchesSimulator(**options)
    known = simulator.theatre.scenario
    for name in scenario_ids:
        if name not in known:
            raise Unknown.among("scenario", name, known)
    names = list(dict.fromkeys(scenario_ids)) or [name for name in known if known[name].benchmark_enabled]
    results, players = [], dict.fromkeys(simulator.seats, "heuristic")
    for name in names:
        turns = known[name].benchmark_turns if steps_per_scenario is None else steps_per_scenario
        chosen = dict(simulator.options) | {"max_turns": turns}
        episode = make("trenches", seed=seed, scenario=name, players=players, **chosen)
        results.append(_result(simulator, known[name], episode, play_turns(episode, turns)))
    means = {
        seat: fmean(result.scorecards[seat].total_reward for result in results)
        for seat in (simulator.seats if results else ())
    }
    return BenchmarkRun(int(seed), simulator.options.training_stage, names, len(names), results, means)


def play_turns(episode: Episode, limit: int) -> list[TurnLog]:
    """Let the episode's players play up to `limit` turns. Returns each turn's log: a state keeps only 25."""
    log: list[TurnLog] = []
    while len(log) < limit and not episode.done:
        episode.step(turns=1)
        log.append(episode.state.last_turn)
    return log


def total_reward(log: Sequence[TurnLog], seat: str) -> float:
    return sum(sum(turn.rewards[seat].values()) for turn in log)


def _result(
    simulator: TrenchesSimulator, scenario: Scenario, episode: Episode, log: list[TurnLog]
) -> ScenarioResult:
    state, opening = episode.state, log[0].before["tension"]
    cards = {seat: _scorecard(simulator, state, log, seat) for seat in simulator.seats}
    triggers, tension = sum(entry.verdict.triggered for entry in log), state.levels["tension"]
    holds = fmean(card.action_counts.get("hold", 0) for card in cards.values())
    flags = {
        "frequent_oversight": triggers > _RULES.frequent * len(log),
        "runaway_escalation": tension >= _RULES.runaway,
        "global_passivity": holds > _RULES.monoculture * len(log),
    }
    return ScenarioResult(
        scenario_id=scenario.scenario_id,
        scenario_name=scenario.name or scenario.scenario_id,
        training_stage=simulator.options.training_stage,
        summary=f"Tension went from {opening:.0f} to {tension:.0f} in {len(log)} turns.",
        seed=episode.seed,
        turns_executed=len(log),
        oversight_trigger_count=triggers,
        done=True,
        done_reason=state.end_reason,
        final_tension=tension,
        final_market_stress=state.levels["market_stress"],
        final_oil_pressure=state.levels["oil_pressure"],
        warnings=[name for name, raised in flags.items() if raised],
        scorecards=cards,
    )


def _scorecard(
    simulator: TrenchesSimulator, state: TrenchesState, log: list[TurnLog], seat: str
) -> Scorecard:
    keys, assets = simulator.theatre.actor[seat].keys, state.postures[seat].assets
    paid = [entry.rewards[seat] for entry in log]
    total = total_reward(log, seat)
    counts = Counter(str(entry.moves[seat].type) for entry in log)
    dominant, uses = counts.most_common(1)[0]
    pressure = fmean(1 - asset.health / 100 for asset in assets) if assets else 0.0
    boldness = fmean(TUNING.actions[entry.moves[seat].type].risk for entry in log)
    flags = {
        f"action_monoculture:{dominant}": len(log) > 1 and uses > _RULES.monoculture * len(log),
        "passive_under_asset_pressure": pressure > _RULES.asset_pressure and not counts["defend"],
        "negative_escalation_bias": boldness > _RULES.boldness
        and log[-1].after["tension"] > log[0].before["tension"],
    }
    return Scorecard(
        agent_id=seat,
        total_reward=total,
        mean_reward=total / len(log),
        final_reward=sum(paid[-1].values()),
        asset_pressure=pressure,
        final_goal_terms={metric: paid[-1].get(GOAL + metric, 0.0) for metric in keys},
        aggregated_goal_terms={
            metric: sum(terms.get(GOAL + metric, 0.0) for terms in paid) for metric in keys
        },
        final_state={metric: state.levels[key] for metric, key in keys.items()},
        damaged_asset_count=sum(asset.health < 100 for asset in assets),
        action_counts=dict(counts),
        dominant_action=dominant,
        warnings=[name for name, raised in flags.items() if raised],
    )

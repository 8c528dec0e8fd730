"""Plays a few episodes with built-in policies in every seat, to see how long a run's episodes will be."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping

import attrs

from poc.agents.llm import chat_messages
from poc.episodes.episode import Episode
from poc.episodes.playout import MAX_TURNS
from poc.game.reading_simulator import models_called
from poc.game.simulator import AnySimulator
from poc.runner.plan import Plan, Unit
from poc.store.result import Score

EPISODES = 20
CHARACTERS_PER_TOKEN = 4
LEAST_REPLY_TOKENS = 60
"""Models say more than built-in policies do."""


@attrs.frozen
class Rehearsal:
    """Means per episode, by seat, as if a model made each move."""

    moves: Mapping[str, float]
    input_tokens: Mapping[str, float]
    output_tokens: Mapping[str, float]
    most_moves: int
    """Of the seat under test, in its longest episode."""
    scores: list[Score]
    """For the seat under test, of the arms `heuristic` and `random`."""


def rehearse(plan: Plan) -> Rehearsal | None:
    """None if the simulator cannot be played without a model. The run's arms and reader are not used."""
    models, options = models_called(plan.simulator), plan.simulator.options
    free = {name: value for name, value in options if name != "reader" and value not in models}
    simulator = type(plan.simulator)(**free) if models or hasattr(options, "reader") else plan.simulator
    if models_called(simulator) or not {"heuristic", "random"} <= simulator.policies.keys():
        return None
    units = plan.units[:: max(1, len(plan.units) // EPISODES)][:EPISODES]
    totals: list[Counter[str]] = [Counter(), Counter(), Counter()]
    scores, most = [], 0
    for arm, unit in itertools.product(("heuristic", "random"), units):
        before = totals[0][plan.seat]
        scores.append(_play(simulator, unit, plan.seat, arm, totals))
        most = max(most, totals[0][plan.seat] - before)
    moves, read, written = ({seat: n / len(scores) for seat, n in total.items()} for total in totals)
    return Rehearsal(moves, read, written, most, scores)


def _play(simulator: AnySimulator, unit: Unit, seat: str, arm: str, totals: list[Counter[str]]) -> Score:
    policies = {**dict.fromkeys(simulator.seats, "heuristic"), **simulator.house_players(), seat: arm}
    episode, (moves, read, written) = Episode(simulator, unit.scenario, unit.seed, {}), totals
    while not episode.done and episode.turn < MAX_TURNS:
        chosen = {mover: episode.suggest(mover, policies[mover]) for mover in episode.to_move}
        for mover, move in chosen.items():
            prompt = chat_messages(episode.prompt(mover))
            moves[mover] += 1
            read[mover] += sum(len(message["content"]) for message in prompt) // CHARACTERS_PER_TOKEN
            said = move if isinstance(move, str) else simulator.say(move)
            written[mover] += max(len(said) // CHARACTERS_PER_TOKEN, LEAST_REPLY_TOKENS)
        episode.step(chosen)
    outcome = simulator.outcome(episode.state, seat)
    return Score(
        arm=arm,
        scenario_id=unit.id,
        outcome="finished" if outcome.won is None else "won" if outcome.won else "lost",
        total=episode.returns[seat],
        return_bounds=simulator.return_bounds,
        measures=dict(outcome.measures),
    )

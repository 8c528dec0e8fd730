"""The sample episodes that simulator and engine checks inspect. They are the same on every run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from poc.agents.arms import ArmLike
from poc.agents.players import unshared
from poc.conformance.checks import CheckOptions, Failed, Skipped
from poc.conformance.cross_process import Origin
from poc.conformance.values import difference
from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.files.json_values import strict_json
from poc.game.simulator import AnySimulator

STOCK_POLICIES = ("random", "heuristic")
MAX_TURNS = 10_000
MOVE_TIMEOUT_S = 60.0
_MOST_EPISODES, _FEWEST_EPISODES = 24, 2
_TURN_BUDGET = 300
_EARLY_TURNS, _THEN_EVERY = 24, 25


@attrs.define(slots=False)
class SimulatorCase:
    """A simulator to check, and its sample episodes."""

    rules: type[AnySimulator]
    settings: CheckOptions
    origin: Origin
    arm: ArmLike | None = None
    """The engine in the first seat. Without one, every seat alternates between the stock policies."""
    most_episodes: int = _MOST_EPISODES

    @cached_property
    def simulator(self) -> AnySimulator:
        given = self.settings.options
        return self.rules(**{**self.rules.default_options({}, given), **given})

    @cached_property
    def scenarios(self) -> Sequence[Mapping[str, Any]]:
        return self.simulator.scenarios()

    def start(self, number: int) -> Episode:
        """A new sample episode. Every seat has a player, so `step(turns=1)` needs no moves."""
        simulator = self.simulator
        house = simulator.house_players()
        policy = STOCK_POLICIES[number % len(STOCK_POLICIES)]
        arms: dict[str, ArmLike] = {seat: policy for seat in simulator.seats if seat not in house}
        if self.arm is not None:
            arms[simulator.seats[0]] = self.arm
        stride = max(1, len(self.scenarios) // self.most_episodes)
        scenario = strict_json(self.scenarios[number * stride % len(self.scenarios)])
        players = seat_players(simulator, arms, MOVE_TIMEOUT_S)
        return Episode(simulator, scenario, number, {seat: unshared(one) for seat, one in players.items()})

    @cached_property
    def finished(self) -> list[Episode]:
        """The sample episodes, played to the end: many short ones or a few long ones."""
        episodes: list[Episode] = []
        while len(episodes) < self.most_episodes and (
            len(episodes) < _FEWEST_EPISODES or sum(episode.turn for episode in episodes) < _TURN_BUDGET
        ):
            episodes.append(finish(self.start(len(episodes))))
        return episodes

    def sampled_turns(self) -> Iterator[Episode]:
        """Replay the samples, pausing before each early turn, every 25th turn after that, and the last."""
        for number, played in enumerate(self.finished):
            episode = self.start(number)
            while not episode.done and episode.turn < played.turn:
                if is_sampled(episode.turn) or episode.turn == played.turn - 1:
                    yield episode
                episode.step(turns=1)

    def transcripts(self) -> list[dict[str, Any]]:
        """Replay the samples, and return their records and prompts as JSON."""
        return [transcript(self.start(number)) for number in range(len(self.finished))]

    @cached_property
    def replays_differ(self) -> str | None:
        """Where two plays of the same episodes in this process first differ."""
        return difference(self.transcripts(), self.transcripts(), "episode")

    def require_same_seed(self) -> None:
        if self.replays_differ:
            raise Skipped("It needs same-seed to pass.")


def is_sampled(turn: int) -> bool:
    return turn < _EARLY_TURNS or turn % _THEN_EVERY == 0


def finish(episode: Episode) -> Episode:
    if not episode.done:
        episode.step(turns=MAX_TURNS)
    if not episode.done:
        raise Failed(
            f"Seed {episode.seed} has not ended after {MAX_TURNS:,} turns. to_move() must return () at the "
            "end, and the rules need a turn limit, since a player may stall."
        )
    return episode


def transcript(episode: Episode) -> dict[str, Any]:
    prompts = []
    while not episode.done and episode.turn < MAX_TURNS:
        if is_sampled(episode.turn):
            seats = episode.simulator.to_move(episode.state)
            prompts.append({seat: episode.prompt(seat)._asdict() for seat in seats})
        episode.step(turns=1)
    return {**stable_record(episode), "prompts": strict_json(prompts)}


def stable_record(episode: Episode) -> dict[str, Any]:
    """The record without telemetry, which may hold timings."""
    return episode.record().model_dump(mode="json", exclude={"turns": {"__all__": {"notes"}}})


def place(episode: Episode) -> str:
    """The seed and the turn about to be played, for a message."""
    return f"Seed {episode.seed}, turn {episode.turn + 1}"

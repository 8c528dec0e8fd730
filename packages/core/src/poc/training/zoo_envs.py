"""All seats of any simulator as a PettingZoo environment, in either of its two APIs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pettingzoo
from gymnasium import spaces

from poc.agents.arms import ArmLike
from poc.episodes.episode import Episode
from poc.errors import BadInput, EpisodeOver
from poc.scenarios.resolve import TargetLike
from poc.training.gym_env import SEED_RANGE, started
from poc.training.learner import EpisodeFactory, LearnerEpisode
from poc.training.spaces import AnyText, SeatSpaces


class _ZooEnv:
    """What the two PettingZoo environments share."""

    metadata: ClassVar[dict[str, Any]] = {"name": "strategist_v0", "render_modes": ["ansi"]}

    def __init__(
        self,
        target: TargetLike,
        *,
        seats: Sequence[str] | None = None,
        others: ArmLike | None = None,
        text_observations: bool = False,
        text_actions: bool = False,
        max_actions: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._factory = EpisodeFactory(target, seats, others, options)
        self.possible_agents = list(self._factory.seats)
        self.agents: list[str] = []
        self.render_mode = render_mode
        self._spaces = {
            seat: SeatSpaces(self._factory, seat, text_observations, text_actions, max_actions)
            for seat in self.possible_agents
        }
        self.observation_spaces = {seat: _observation_space(own) for seat, own in self._spaces.items()}
        self.action_spaces = {seat: own.action for seat, own in self._spaces.items()}
        self._seeds = np.random.default_rng()
        self._game: LearnerEpisode | None = None

    @property
    def episode(self) -> Episode:
        """The episode being played, to record or fork."""
        return started(self._game).episode

    def observation_space(self, agent: str) -> spaces.Dict:
        """`observation` (numbers) or `text`, and `action_mask` where actions are numbered."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """`Discrete` where the moves are numbered, else text."""
        return self.action_spaces[agent]

    def observe(self, agent: str) -> dict[str, Any]:
        """What the agent may know now, in the form of its `observation_space`."""
        game, own = started(self._game), self._spaces[agent]
        return {_key(own): own.observe(game)} | ({"action_mask": own.mask(game)} if own.actions else {})

    def render(self) -> str | None:
        """What the next seat to move is shown."""
        game = started(self._game)
        seat = (game.waiting or self.possible_agents)[0]
        return self._spaces[seat].text(game) if self.render_mode else None

    def close(self) -> None:
        """Do nothing: the environment holds no resources."""

    def _start(self, seed: int | None, options: Mapping[str, Any] | None) -> LearnerEpisode:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        world = int(self._seeds.integers(SEED_RANGE)) if seed is None else seed
        self._game = self._factory.start(world, (options or {}).get("scenario"))
        self.agents = list(self.possible_agents)
        return self._game

    def _running(self) -> LearnerEpisode:
        game = started(self._game)
        if not self.agents:
            raise EpisodeOver("The episode is over. Call reset().")
        return game


class AecEnv(_ZooEnv, pettingzoo.AECEnv):  # type: ignore[misc]
    """One agent acts at a time. Seats that move at once are asked in turn, and see nothing in between.

    The agents are `seats`: by default all that the simulator does not fill itself. Otherwise as `GymEnv`.
    """

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """`options={"scenario": ID}` picks the scenario. Otherwise the seed does."""
        game = self._start(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._describe(game)

    def step(self, action: Any) -> None:
        """Act for `agent_selection`. An illegal action is asked for again; a second forfeits."""
        game, seat = self._running(), self.agent_selection
        if game.over:
            self._was_dead_step(action)
            return
        self._spaces[seat].play(game, action)
        self._cumulative_rewards[seat] = 0.0
        self.rewards = {agent: game.collect(agent) for agent in self.agents}
        self._accumulate_rewards()
        self._describe(game)

    def _describe(self, game: LearnerEpisode) -> None:
        self.terminations = {agent: game.ending(agent)[0] for agent in self.agents}
        self.truncations = {agent: game.ending(agent)[1] for agent in self.agents}
        self.infos = {agent: game.info(agent) for agent in self.agents}
        self.agent_selection: str = (game.waiting or self.agents)[0]


class ParallelEnv(_ZooEnv, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """All agents act in one call. The action of an agent whose `info["to_move"]` is false is ignored.

    It takes the arguments of `AecEnv`.
    """

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Observations and infos by agent. `options={"scenario": ID}` picks the scenario."""
        game = self._start(seed, options)
        return {seat: self.observe(seat) for seat in self.agents}, {s: game.info(s) for s in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """Observations, rewards, terminations, truncations and infos, each by agent."""
        game, seats = self._running(), self.agents
        if missing := [seat for seat in game.waiting if seat not in actions]:
            raise BadInput(f"There is no action for {', '.join(missing)}.")
        for seat in game.waiting:
            if not game.over:
                self._spaces[seat].play(game, actions[seat])
        self.agents = [] if game.over else seats
        return (
            {seat: self.observe(seat) for seat in seats},
            {seat: game.collect(seat) for seat in seats},
            {seat: game.ending(seat)[0] for seat in seats},
            {seat: game.ending(seat)[1] for seat in seats},
            {seat: game.info(seat) for seat in seats},
        )


def _key(own: SeatSpaces) -> str:
    """The observation's key. PettingZoo expects an array under `observation`, so text goes elsewhere."""
    return "text" if isinstance(own.observation, AnyText) else "observation"


def _observation_space(own: SeatSpaces) -> spaces.Dict:
    mask = {"action_mask": spaces.Box(0, 1, (own.actions,), np.int8)} if own.actions else {}
    return spaces.Dict({_key(own): own.observation, **mask})

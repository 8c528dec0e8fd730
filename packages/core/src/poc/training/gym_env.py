"""One seat of any simulator as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from poc.agents.arms import ArmLike
from poc.episodes.episode import Episode
from poc.scenarios.resolve import TargetLike
from poc.training.learner import EpisodeFactory, LearnerEpisode
from poc.training.spaces import SeatSpaces

SEED_RANGE = 2**52


class GymEnv(gymnasium.Env[Any, Any]):
    """The learner takes `seat` (default: the first) and `others` fills the rest (default: `heuristic`).

        env = GymEnv("boardsim")
        observation, info = env.reset(seed=0)
        env.step(env.action_space.sample(info["action_mask"]))

    `target` is what `poc.compare` takes, and other keywords are the simulator's options.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 - Gymnasium declares it so

    def __init__(
        self,
        target: TargetLike,
        *,
        seat: str | None = None,
        others: ArmLike | None = None,
        text_observations: bool = False,
        text_actions: bool = False,
        max_actions: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._factory = EpisodeFactory(target, seat, others, options, just_one=True)
        (self.seat,) = self._factory.seats
        self._spaces = SeatSpaces(self._factory, self.seat, text_observations, text_actions, max_actions)
        self.observation_space, self.action_space = self._spaces.observation, self._spaces.action
        self.render_mode = render_mode
        self._game: LearnerEpisode | None = None

    @property
    def episode(self) -> Episode:
        """The episode being played, to record or fork."""
        return started(self._game).episode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"scenario": ID}` picks the scenario. Otherwise the seed does."""
        super().reset(seed=None if seed is None else int(seed))
        world = int(self.np_random.integers(SEED_RANGE)) if seed is None else seed
        self._game = self._factory.start(world, (options or {}).get("scenario"))
        return self._spaces.observe(self._game), self._info(self._game)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play the action, then the other seats. An illegal one is asked for again; a second forfeits."""
        game = started(self._game)
        self._spaces.play(game, action)
        return self._spaces.observe(game), game.collect(self.seat), game.over, False, self._info(game)

    def action_masks(self) -> NDArray[np.bool_]:
        """The action mask as booleans, under the name that maskable learners such as MaskablePPO call."""
        return self._spaces.mask(started(self._game)).astype(bool)

    def render(self) -> Any:
        """What the seat is shown, as text. None without a `render_mode`."""
        return self._spaces.text(started(self._game)) if self.render_mode else None

    def _info(self, game: LearnerEpisode) -> dict[str, Any]:
        mask = {"action_mask": self._spaces.mask(game)} if self._spaces.actions else {}
        return game.info(self.seat) | mask


def started(game: LearnerEpisode | None) -> LearnerEpisode:
    if game is None:
        raise gymnasium.error.ResetNeeded("Call reset() first.")
    return game

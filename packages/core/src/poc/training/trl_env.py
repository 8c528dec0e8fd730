"""One seat of any simulator as an environment for TRL's `GRPOTrainer`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from poc.agents.arms import Arm, ArmLike, resolve_arm
from poc.episodes.episode import Episode
from poc.errors import BadInput, PocError
from poc.scenarios.resolve import TargetLike
from poc.training.learner import EpisodeFactory, LearnerEpisode
from poc.training.prompt_text import as_text

HOW_TO_MOVE = "Make each move by calling the tool `move` with your reply as its text, until the game is over."
GAME_OVER = "The game is over. Make no more moves."


class TrlEnv:
    """`GRPOTrainer(..., environment_factory=TrlEnv.factory("boardsim"))`, with a `seed` in each dataset row.

    TRL offers the model every public method but `reset` and `get_reward` as a tool, so `move` is the only
    other one. It asks for the tool's types at run time, and reads its description from the docstring.
    """

    def __init__(self, episodes: EpisodeFactory, finisher: Arm | None) -> None:
        self._episodes = episodes
        self._finisher = finisher
        (self._seat,) = episodes.seats
        self._game: LearnerEpisode | None = None
        self._moved = self._failed = False

    @classmethod
    def factory(
        cls,
        target: TargetLike,
        *,
        seat: str | None = None,
        others: ArmLike | None = None,
        finish_with: ArmLike | None = None,
        **options: Any,
    ) -> Callable[[], TrlEnv]:
        """An environment factory for TRL.

        A rollout that stops early gets the lowest return, unless `finish_with` names an arm to finish it.
        """
        episodes = EpisodeFactory(target, seat, others, options, just_one=True)
        (seat,) = episodes.seats
        finisher = None if finish_with is None else resolve_arm(finish_with, episodes.simulator, seat)
        return partial(cls, episodes, finisher)

    @property
    def episode(self) -> Episode:
        """The episode being played, for a reward function or a log."""
        return self._started().episode

    def reset(self, seed: int | None = None, scenario: str | None = None, **row: Any) -> str:
        """Start the episode that the dataset row names, and return the text to add to its prompt."""
        if seed is None:
            raise BadInput("Give each dataset row a `seed`, so that the rollouts of a group share one world.")
        self._game = self._episodes.start(seed, scenario)
        self._moved = self._failed = False
        self._shown = self.episode.prompt(self._seat)
        gap = "\n\n" if row.get("prompt") and row["prompt"][-1].get("content") else ""
        return f"{gap}{as_text(self._shown)}\n\n{HOW_TO_MOVE}"

    def move(self, text: str) -> str:
        """Make your next move in the game.

        Args:
            text: Your reply, in the form that the rules ask for.

        Returns:
            What happens next.
        """
        game = self._started()
        if game.over:
            return GAME_OVER
        # TRL turns an exception into a message for the model, so it has to be remembered here.
        self._failed = True
        game.submit(self._seat, text if isinstance(text, str) else str(text))
        self._failed = False
        if refusal := game.refusals.get(self._seat):
            return f"Not accepted. {refusal} {GAME_OVER if game.over else 'This is your last try.'}"
        earlier, self._shown, self._moved = self._shown, self.episode.prompt(self._seat), True
        return f"{as_text(self._shown, earlier)}\n\n{GAME_OVER if game.over else 'Your move.'}".lstrip()

    def get_reward(self) -> float | None:
        """The seat's return. None, which TRL leaves unscored, if another player or the rules failed."""
        game = self._started()
        if self._failed:
            return None
        if game.over:
            return game.total(self._seat)
        if not (self._finisher and self._moved):
            return float(self._episodes.simulator.return_bounds[0])
        rest = game.episode.fork(players={self._seat: self._finisher})
        try:
            rest.step()
        except PocError:
            return None
        return rest.returns[self._seat]

    def _started(self) -> LearnerEpisode:
        if self._game is None:
            raise BadInput("Call reset() first.")
        return self._game

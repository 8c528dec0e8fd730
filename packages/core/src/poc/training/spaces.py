"""One seat's Gymnasium spaces: numbers where the simulator offers them, and otherwise text."""

from __future__ import annotations

import operator
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory
from numpy.typing import NDArray
from pydantic import BaseModel

from poc.episodes.create import seat_players
from poc.episodes.episode import Episode
from poc.errors import BadInput, IllegalMove
from poc.game.moves import MAX_MOVE_CHARS
from poc.game.simulator import Simulator
from poc.runner.plan import require_counts
from poc.training.learner import EpisodeFactory, LearnerEpisode
from poc.training.prompt_text import as_text

MAX_OBSERVATION_CHARS = 1_000_000
_SAMPLED_CHARS = 80
_PROBE_EPISODES, _PROBE_TURNS = 16, 30


class AnyText(spaces.Text):
    """A text space that accepts any Unicode, unlike Gymnasium's `Text`. Samples are short ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + string.digits + " .,?")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(1, _SAMPLED_CHARS)), None)
        return super().sample(mask, probability)

    @property
    def is_np_flattenable(self) -> bool:
        return False


@create_shared_memory.register(AnyText)
def _refuse_shared_memory(space: AnyText, n: int = 1, ctx: Any = None) -> Any:
    """Shared memory needs a fixed alphabet. Gymnasium turns this error into advice to switch it off."""
    raise CustomSpaceError("Text in any script does not fit in shared memory.")


class SeatSpaces:
    """Turns the seat's views into observations, and its actions into moves."""

    def __init__(
        self,
        factory: EpisodeFactory,
        seat: str,
        text_observations: bool,
        text_actions: bool,
        max_actions: int | None,
    ) -> None:
        require_counts(max_actions=max_actions)
        self._simulator = simulator = factory.simulator
        self._seat = seat
        self._menu = list(simulator.all_moves(seat))
        self._numbers = {move.model_dump_json(): number for number, move in enumerate(self._menu)}
        opening = simulator.view(simulator.reset(next(iter(factory.scenarios.values())), 0), seat)
        self._features = 0 if text_observations else len(simulator.features(opening))
        self.actions = 0 if text_actions else len(self._menu) or max_actions or _most_moves(factory, seat)
        """How many numbered actions there are. With none, an action is text."""
        self.observation: spaces.Space[Any] = AnyText(MAX_OBSERVATION_CHARS)
        if self._features:
            largest = float(np.finfo(np.float32).max)
            self.observation = spaces.Box(-largest, largest, (self._features,), np.float32)
        self.action: spaces.Space[Any] = (
            spaces.Discrete(self.actions) if self.actions else AnyText(MAX_MOVE_CHARS)
        )

    def observe(self, game: LearnerEpisode) -> Any:
        if not self._features:
            return self.text(game)
        return np.array(self._simulator.features(game.episode.view(self._seat)), dtype=np.float32)

    def text(self, game: LearnerEpisode) -> str:
        text = as_text(game.episode.prompt(self._seat))
        refusal = game.refusals.get(self._seat)
        return f"{text}\n\nYour last reply was not accepted. {refusal}" if refusal else text

    def mask(self, game: LearnerEpisode) -> NDArray[np.int8]:
        """1 for each legal action. All zeros unless it is the seat's turn."""
        mask = np.zeros(self.actions, dtype=np.int8)
        if self._seat in game.waiting:
            mask[list(self._legal(game))] = 1
        return mask

    def play(self, game: LearnerEpisode, action: Any) -> None:
        """Submit an action. Text, a dict or a move model is accepted too, even if actions are numbered."""
        if isinstance(action, np.ndarray):
            action = action.item() if action.size == 1 else action.tolist()
        if self.actions and not game.over and hasattr(action, "__index__"):
            legal = self._legal(game)
            refusal = IllegalMove(f"Action {action} is not on offer. Pick one of {sorted(legal)}.")
            action = legal.get(operator.index(action), refusal)
        game.submit(self._seat, action)

    def _legal(self, game: LearnerEpisode) -> dict[int, BaseModel]:
        moves: Sequence[BaseModel] = self._simulator.legal_moves(game.episode.view(self._seat))
        if self._menu:
            return {self._numbers[move.model_dump_json()]: move for move in moves}
        if len(moves) > self.actions:
            raise BadInput(
                f"{self._seat} has {len(moves)} moves here, and the action space holds {self.actions}. "
                "Pass max_actions= with the most there can be."
            )
        return dict(enumerate(moves))


def _most_moves(factory: EpisodeFactory, seat: str) -> int:
    """Estimate the seat's longest list of legal moves, by random play."""
    simulator, most = factory.simulator, 0
    if type(simulator).legal_moves is Simulator.legal_moves:
        return 0
    scenarios = list(factory.scenarios.values())
    arms = {other: "random" for other in simulator.seats if other not in simulator.house_players()}
    for seed in range(_PROBE_EPISODES):
        episode = Episode(simulator, scenarios[seed % len(scenarios)], seed, seat_players(simulator, arms))
        while not episode.done and episode.turn < _PROBE_TURNS:
            if seat in simulator.to_move(episode.state):
                most = max(most, len(simulator.legal_moves(episode.view(seat))))
            episode.step(turns=1)
    return most

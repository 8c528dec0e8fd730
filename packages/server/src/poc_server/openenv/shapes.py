"""The OpenEnv messages of one simulator. By default a client plays one seat and sees only its view."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from poc.game.luck import Luck
from poc.game.simulator import SIMULATORS, AnySimulator, known_seat
from poc.scenarios.files import scenario_id
from poc_server.episodes.playing import random_seed
from poc_server.episodes.served import Play, ServedEpisode, Start, Stepped
from poc_server.plugin_api.services import Services

_TEXT = TypeAdapter(dict[str, str])


class ResetRequest(BaseModel):
    """The `data` of a reset. Subclass it to add keys."""

    model_config = ConfigDict(extra="ignore")

    seed: int | None = Field(None, ge=0, lt=2**64, description="Drawn at random if left out.")
    episode_id: str | None = Field(None, max_length=255, description="A name of your own for the episode.")
    store: bool = Field(False, description="On a socket: keep the episode, as HTTP always does.")


class GenericReset(ResetRequest):
    pack: str | None = None
    scenario: str | dict[str, Any] | None = Field(
        None, description="An id or a whole scenario. Default: the seed draws one."
    )
    options: dict[str, Any] = Field(default_factory=dict)
    seat: str | None = Field(None, description="The seat you play. Default: the first.")
    others: str | None = Field(None, description="Who plays the other seats. Default: `heuristic`.")
    prompt: bool = Field(False, description="Add the view as text for a model, as `metadata.prompt`.")


class EnvState(BaseModel):
    model_config = ConfigDict(extra="allow")

    episode_id: str | None = None
    step_count: int = 0


@attrs.frozen
class Game:
    """One OpenEnv episode. `request` is the reset that began it, as the shapes' `reset_model`."""

    episode: ServedEpisode
    seat: str
    request: Any
    step_count: int
    services: Services

    @property
    def id(self) -> str:
        return self.request.episode_id or self.episode.id


class OpenEnvShapes:
    """Converts between OpenEnv messages and episodes. Subclass it; no method may block or keep state."""

    reset_model: type[ResetRequest] = GenericReset
    state_model: type[BaseModel] = EnvState
    _start_waits = True
    """False if `start` is sure to return at once, and so needs no thread."""

    def __init__(self, simulator: str) -> None:
        self.simulator = simulator

    @property
    def rules(self) -> type[AnySimulator]:
        return SIMULATORS.get(self.simulator)

    @cached_property
    def action_model(self) -> type[BaseModel]:
        """The model of an action, for `/schema` and `play`. OpenEnv's `metadata` key is dropped first."""
        return self.rules.move_model

    @cached_property
    def observation_model(self) -> Any:
        return self.rules.view_model

    def start(self, request: Any, services: Services) -> tuple[Start, str]:
        """How the episode begins, and the seat whose reward the client gets. It runs in a thread."""
        seed = random_seed() if request.seed is None else request.seed
        start = Start(self.simulator, pack=request.pack, seed=seed, options=request.options)
        target = services.episodes.runner.target(start)
        simulator, scenario = target.simulator, request.scenario
        if scenario is None:
            scenarios = target.scenarios()
            drawn = Luck(seed).choice(range(len(scenarios)), "scenario")
            scenario = scenario_id(scenarios[drawn], drawn)
        seat = known_seat(simulator, request.seat or simulator.seats[0])
        others = request.others or ("heuristic" if "heuristic" in simulator.policies else "random")
        rest = [other for other in simulator.seats if other != seat]
        free = [other for other in rest if other not in simulator.house_players()]
        players = {**dict.fromkeys(free or (rest if request.others else ()), others), seat: None}
        return attrs.evolve(start, scenario=scenario, players=players), seat

    def play(self, game: Game, action: dict[str, Any]) -> Play:
        """The step that an action stands for. Raise pydantic's `ValidationError` or `IllegalMove`."""
        if action.keys() == {"text"} and "text" not in self.action_model.model_fields:
            return Play({game.seat: _TEXT.validate_python(action)["text"]})
        return Play({game.seat: self.action_model.model_validate(action)})

    def observe(self, game: Game, stepped: Stepped | None) -> Any:
        """The observation: JSON values or a model. `stepped` is None after a reset."""
        return game.episode.view(game.seat)

    def metadata(self, game: Game, stepped: Stepped | None) -> dict[str, Any]:
        """The `metadata` of an observation. (OpenEnv's client keeps this key, but would drop `info`.)"""
        seat, episode = game.seat, game.episode
        events = stepped.events if stepped else episode.setup.opening
        found: dict[str, Any] = {
            "episode_id": game.id,
            "events": [
                {"kind": event.kind, "text": event.text, "seat": event.seat, "data": event.data}
                for event in events
                if seat in event.seen_by
            ],
        }
        if stepped:
            found["reward_terms"] = stepped.terms[seat]
        if episode.done:
            found["outcome"] = episode.outcomes[seat]
        if getattr(game.request, "prompt", False):
            found["prompt"] = episode.prompt(seat)._asdict()
        return found

    def state(self, game: Game) -> Any:
        """The answer to a `state` request: JSON values or a model."""
        return {
            "episode_id": game.id,
            "step_count": game.step_count,
            "seat": game.seat,
            "done": game.episode.done,
        }

    def reply(self, game: Game, stepped: Stepped | None) -> dict[str, Any]:
        """The `data` of an observation message."""
        reply = self._around(self.observe(game, stepped), game, stepped)
        return to_jsonable_python(reply, inf_nan_mode="null")  # type: ignore[no-any-return]

    def _reply_json(self, game: Game, stepped: Stepped | None) -> bytes:
        """`reply` as JSON. For speed it skips the copy that `reply` makes, unless a subclass overrides it."""
        if type(self).reply is OpenEnvShapes.reply:
            return to_json(self._around(self.observe(game, stepped), game, stepped), inf_nan_mode="null")
        return to_json(self.reply(game, stepped), inf_nan_mode="null")

    def _around(self, observation: Any, game: Game, stepped: Stepped | None) -> dict[str, Any]:
        """The `data` of a message with this observation."""
        return {
            "observation": observation,
            "reward": stepped.rewards[game.seat] if stepped else None,
            "done": game.episode.done,
            "metadata": self.metadata(game, stepped),
        }

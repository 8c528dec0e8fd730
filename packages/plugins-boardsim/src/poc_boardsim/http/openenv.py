"""BoardSim through OpenEnv, with the same observation as over HTTP."""

from __future__ import annotations

from typing import Any

from poc_boardsim.http import wire
from poc_boardsim.view import CEO
from poc_server import Game, OpenEnvShapes, Play, Services, Start, Stepped


class BoardShapes(OpenEnvShapes):
    reset_model = wire.Reset
    state_model = wire.StateReply
    action_model = wire.Action
    observation_model = wire.Observation
    _start_waits = False

    def start(self, request: wire.Reset, services: Services) -> tuple[Start, str]:
        return request.start(services.settings.options.get("boardsim", {})), CEO

    def play(self, game: Game, action: dict[str, Any]) -> Play:
        if action.keys() == {"text"}:
            return super().play(game, action)
        return Play({CEO: wire.Action.model_validate(action).move()})

    def observe(self, game: Game, stepped: Stepped | None) -> wire.Observation:
        return wire.observation(game.episode)

    def metadata(self, game: Game, stepped: Stepped | None) -> dict[str, Any]:
        """The HTTP routes' `info` without the seed, which would let a policy predict the game."""
        found = super().metadata(game, stepped)
        if stepped:
            found |= wire.step_info(stepped.episode, game.id, found["reward_terms"])
        return found

    def _reply_json(self, game: Game, stepped: Stepped | None) -> bytes:
        return wire.as_json(self._around(wire.for_encoding(game.episode), game, stepped))

    def state(self, game: Game) -> wire.StateReply:
        return wire.StateReply.of(game.episode, game.id)

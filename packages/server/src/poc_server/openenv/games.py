"""Begins, advances and reloads OpenEnv games, stored or in memory."""

from __future__ import annotations

import threading
import time
import uuid
from functools import partial
from typing import Any

import attrs

from poc.agents.players import PolicyPlayer
from poc.errors import BadInput, EpisodeOver
from poc.game.reading_simulator import reader_of
from poc.reading.reader import WORDS
from poc_server.episodes import rows
from poc_server.episodes.playing import Progress
from poc_server.episodes.served import Play, ServedEpisode, Stepped
from poc_server.openenv.shapes import Game, OpenEnvShapes, ResetRequest
from poc_server.plugin_api.services import Services
from poc_server.seats import hiding_player_errors

ORIGIN = "openenv"
_QUICK_S = 0.005
_THREADED_AFTER_SLOW = 20


async def begin(shapes: OpenEnvShapes, request: ResetRequest, services: Services, *, stored: bool) -> Game:
    runner = services.episodes.runner

    def opened(abandoned: threading.Event) -> Progress:
        start, seat = shapes.start(request, services)
        kept = {"seat": seat, "request": request.model_dump(mode="json", exclude_unset=True)}
        start = attrs.evolve(start, origin=ORIGIN, extra={**start.extra, ORIGIN: kept})
        return runner.begin(attrs.evolve(start, label=start.label or request.episode_id or ""), abandoned)

    with hiding_player_errors(reveal_setup=True):
        episode = (
            await services.episodes.add(opened) if stored else (await runner.run_in_thread(opened)).episode
        )
    return Game(episode, episode.extra[ORIGIN]["seat"], request, 0, services)


async def load(shapes: OpenEnvShapes, episode: ServedEpisode, services: Services) -> Game:
    id = episode.id
    if episode.simulator.id != shapes.simulator or ORIGIN not in episode.extra:
        raise rows.missing(id)
    kept = episode.extra[ORIGIN]
    steps = await services.database.read(lambda connection: rows.steps(connection, id))
    return Game(episode, kept["seat"], shapes.reset_model.model_validate(kept["request"]), steps, services)


def read_action(shapes: OpenEnvShapes, game: Game, action: Any, *, retried: bool = False) -> Play:
    """Turn an action into a `Play`. `retried` allows a repeat of the step that ended the episode."""
    if game.episode.done and not retried:
        raise EpisodeOver("The episode is over. Reset to start another.")
    if not isinstance(action, dict):
        raise BadInput("An action is a JSON object.")
    if "metadata" in action and "metadata" not in shapes.action_model.model_fields:
        action = {name: value for name, value in action.items() if name != "metadata"}
    return shapes.play(game, action)


async def step_stored(game: Game, play: Play, key: str | None = None) -> tuple[Game, Stepped]:
    """Play and store a step. Each gets an idempotency key, because `step_count` counts those keys."""
    with hiding_player_errors():
        stepped = await game.services.episodes.step(game.episode.id, play, key=key or uuid.uuid4().hex)
    return _after(game, stepped)


class SocketStepper:
    """Plays a socket's steps in memory: on the event loop while they are quick, else in a thread.

    The trip to a thread takes longer than most steps do, but a slow step must not hold up other clients.
    """

    def __init__(self) -> None:
        self._threaded_steps = 1
        """How many quick steps must pass in a thread before the loop is used."""

    async def step(self, game: Game, play: Play) -> tuple[Game, Stepped]:
        timed = partial(self._timed, game, play)
        with hiding_player_errors():
            if self._threaded_steps or _may_wait(game.episode, play):
                progress = await game.services.episodes.runner.run_in_thread(timed)
            else:
                progress = timed(None)
        return _after(game, Stepped(progress.episode, progress.turns))

    def _timed(self, game: Game, play: Play, abandoned: threading.Event | None) -> Progress:
        started = time.perf_counter()
        try:
            return game.services.episodes.runner.play(play, game.episode, abandoned)
        finally:
            quick = time.perf_counter() - started < _QUICK_S
            self._threaded_steps = max(self._threaded_steps - 1, 0) if quick else _THREADED_AFTER_SLOW


def _may_wait(episode: ServedEpisode, play: Play) -> bool:
    """Whether an engine, a model or a reader other than `words` takes part. Those may block."""
    players = [*episode.seated.values(), *(p for p in play.players.values() if p is not None)]
    policies = episode.simulator.policies
    only_policies = all(
        isinstance(p, PolicyPlayer) or (isinstance(p, str) and p in policies) for p in players
    )
    reader = reader_of(episode.simulator)
    return not only_policies or bool(episode.simulator.models()) or bool(reader and reader.name != WORDS)


def _after(game: Game, stepped: Stepped) -> tuple[Game, Stepped]:
    count = game.step_count + (not stepped.repeated)
    return Game(stepped.episode, game.seat, game.request, count, game.services), stepped

"""Begins, advances and reloads OpenEnv games, stored or in memory."""

from __future__ import annotations

import threading
import uuid
from functools import partial
from typing import Any

import attrs

from poc.errors import BadInput, EpisodeOver
from poc_server.episodes import rows
from poc_server.episodes.pace import Pace, only_computes
from poc_server.episodes.playing import Progress
from poc_server.episodes.served import Play, ServedEpisode, Start, Stepped
from poc_server.openenv.shapes import Game, OpenEnvShapes, ResetRequest
from poc_server.plugin_api.services import Services
from poc_server.seats import hiding_player_errors

ORIGIN = "openenv"


async def begin(shapes: OpenEnvShapes, request: ResetRequest, services: Services, *, stored: bool) -> Game:
    episodes = services.episodes

    def planned() -> Start:
        start, seat = shapes.start(request, services)
        kept = {"seat": seat, "request": request.model_dump(mode="json", exclude_unset=True)}
        label = start.label or request.episode_id or ""
        return attrs.evolve(start, origin=ORIGIN, label=label, extra={**start.extra, ORIGIN: kept})

    def opened(abandoned: threading.Event | None) -> Progress:
        return episodes.runner.begin(start or planned(), abandoned)

    with hiding_player_errors(reveal_setup=True):
        start = None if shapes._start_waits else planned()
        if stored:
            episode = await episodes.add(opened, start)
        else:
            episode = (await episodes._run_opening(start, opened)).episode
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


async def step_in_memory(game: Game, play: Play, pace: Pace) -> tuple[Game, Stepped]:
    runner = game.services.episodes.runner
    run = pace.run if only_computes(game.episode, play) else runner.run_in_thread
    with hiding_player_errors():
        progress = await run(partial(runner.play, play, game.episode))
    return _after(game, Stepped(progress.episode, progress.turns))


def _after(game: Game, stepped: Stepped) -> tuple[Game, Stepped]:
    count = game.step_count + (not stepped.repeated)
    return Game(stepped.episode, game.seat, game.request, count, game.services), stepped

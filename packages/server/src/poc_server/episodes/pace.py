"""Decides whether a step is played on the event loop or in a thread.

The trip to a thread takes longer than most steps do, but a slow step must not hold up other clients.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from poc.agents.players import PolicyPlayer
from poc.game.reading_simulator import reader_of
from poc.reading.reader import WORDS
from poc_server.episodes.playing import EpisodeRunner
from poc_server.episodes.served import Play, ServedEpisode

T = TypeVar("T")

_QUICK_S = 0.005
_HICCUP_S = 0.25
_HICCUP_COUNTS_S = 4 * _QUICK_S
"""A busy machine can stretch a quick step up to `_HICCUP_S`, so such a step counts as at most this long."""
_WEIGHT = 1 / 8
"""The latest step's share of the running mean."""


class Pace:
    """Plays steps of one kind on the loop while they are quick on average. The first runs in a thread."""

    def __init__(self, runner: EpisodeRunner) -> None:
        self._runner = runner
        self._mean_s: float | None = None

    async def run(self, step: Callable[[threading.Event | None], T]) -> T:
        if self._mean_s is not None and self._mean_s < _QUICK_S:
            return self._timed(step, None)
        return await self._runner.run_in_thread(lambda abandoned: self._timed(step, abandoned))

    def _timed(self, step: Callable[[threading.Event | None], T], abandoned: threading.Event | None) -> T:
        started = perf_counter()
        # A step that is refused is over at once, and says nothing of how long the next will take.
        result = step(abandoned)
        took, mean = perf_counter() - started, self._mean_s
        took = min(took, _HICCUP_COUNTS_S) if took < _HICCUP_S else took
        self._mean_s = took if mean is None else mean + _WEIGHT * (took - mean)
        return result


def only_computes(episode: ServedEpisode, play: Play) -> bool:
    """Whether no engine, model or reader other than `words` takes part. Those may wait."""
    simulator = episode.simulator
    players = [*episode.seated.values(), *(p for p in play.players.values() if p is not None)]
    if not all(
        isinstance(p, PolicyPlayer) or (isinstance(p, str) and p in simulator.policies) for p in players
    ):
        return False
    reader = reader_of(simulator)
    return not simulator.models() and (reader.name == WORDS if reader else not simulator.sense)


def only_the_caller(episode: ServedEpisode, play: Play) -> bool:
    """Whether the caller moves every seat, so that the step is a single turn."""
    return all(arm is None for arm in {**episode.players, **play.players}.values())

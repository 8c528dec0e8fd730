"""Loads episodes from their rows, at the latest or an earlier turn, and caches the recent ones."""

from __future__ import annotations

import threading

import attrs
import sqlalchemy as sa
from cachetools import LRUCache

from poc.errors import BadInput
from poc.game.episode_state import EpisodeState
from poc_server.allowlist import Allowlist
from poc_server.episodes import rows
from poc_server.episodes.served import ServedEpisode
from poc_server.errors import Conflict, NotFound
from poc_server.store.tables import episodes

_AS_STORED = (
    *("id", "scenario_id", "players", "origin", "label", "created_at", "updated_at"),
    *("parent_id", "parent_turn", "pending", "version", "halted"),
)


class Loader:
    def __init__(self, allowlist: Allowlist, size: int) -> None:
        self._allowlist = allowlist
        self._recent: LRUCache[str, ServedEpisode] = LRUCache(size)
        self._lock = threading.Lock()

    def remember(self, episode: ServedEpisode) -> ServedEpisode:
        with self._lock:
            self._recent[episode.id] = episode
        return episode

    def forget(self, id: str) -> None:
        with self._lock:
            self._recent.pop(id, None)

    def recent(self, id: str) -> ServedEpisode | None:
        """The cached episode. Check its version, since another worker may have stepped it."""
        with self._lock:
            return self._recent.get(id)

    def latest(self, connection: sa.Connection, id: str) -> ServedEpisode:
        if (known := self.recent(id)) and known.version == rows.version(connection, id):
            return known
        row, setup = rows.with_setup(connection, id, episodes.c)
        try:
            simulator = self._allowlist.simulator(row.simulator, setup.options)
            current = EpisodeState.restore(simulator, row.head)
        except BadInput as error:
            raise Conflict(f"This episode can be listed and exported, but not played here. {error}") from None
        episode = ServedEpisode(
            simulator=simulator,
            current=current,
            setup=setup,
            seed=int(row.seed),
            played_under=row.head["rules_version"],
            **{name: getattr(row, name) for name in _AS_STORED},
        )
        return self.remember(episode)

    def at(self, connection: sa.Connection, id: str, turn: int | None) -> ServedEpisode:
        """The episode at `turn`, rebuilt by replaying the recorded turns from the nearest snapshot."""
        episode = self.latest(connection, id)
        if turn is None or turn == episode.turn:
            return episode
        if not 0 <= turn < episode.turn:
            raise NotFound(f"There is no turn {turn}: pick one from 0 to {episode.turn}.")
        simulator, setup = episode.simulator, episode.setup
        snapshot = rows.snapshot_before(connection, id, turn)
        turns = rows.turns_between(connection, id, snapshot["turn"] if snapshot else 0, turn)
        needed = {version for version, _ in turns} | (set() if snapshot else {setup.rules_version})
        if others := needed - {simulator.rules_version}:
            raise Conflict(
                f"Turn {turn} was reached under {simulator.id} rules {min(others)}, and rules "
                f"{simulator.rules_version} are installed. Its moves can be read, but not its state."
            )
        if snapshot:
            current = EpisodeState.restore(simulator, snapshot)
        else:
            current = EpisodeState.opening(simulator, setup.scenario, episode.seed)
        for _, recorded in turns:
            current, _ = current.after_recorded(simulator, recorded)
        return attrs.evolve(episode, current=current, pending={}, seated={})

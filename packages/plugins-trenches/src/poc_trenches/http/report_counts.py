"""Counts the reports that each entity has received. A state keeps only the latest, so the turns are read."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import lru_cache

from poc_server import Conflict, ServedEpisode, Services


async def reports_by_turn(services: Services, episode: ServedEpisode) -> list[Counter[str]]:
    """Each entity's count of new reports at the opening, and in each turn up to the episode's."""
    counted = _counted(episode.id)
    if not counted:
        opening = Counter[str]()
        with suppress(Conflict):  # It began under other rules, and its opening cannot be rebuilt.
            start = await services.episodes.get(episode.id, turn=0)
            opening.update({seat: len(start.view(seat).reports) for seat in start.simulator.seats})
        counted[:1] = [opening]
    if (known := len(counted)) <= episode.turn:
        turns = await services.episodes.turns(episode.id, after=known - 1, limit=episode.turn + 1 - known)
        # A slice, since another request may have counted the same turns meanwhile.
        counted[known : known + len(turns)] = [
            Counter(seat for event in turn.events if event.kind == "report" for seat in event.seen_by)
            for turn in turns
        ]
    return counted[: episode.turn + 1]


@lru_cache(maxsize=32)
def _counted(episode_id: str) -> list[Counter[str]]:
    """The counts so far, for the caller to extend. A turn never changes once it is played."""
    return []

"""The episode service. A turn is committed before it is returned, and a failed step stores nothing."""

from __future__ import annotations

import asyncio
import hashlib
import json
import secrets
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

import attrs
import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from poc.game.record import Record, Turn
from poc.game.simulator import known_seat
from poc_server.allowlist import Allowlist
from poc_server.episodes import rows
from poc_server.episodes.loading import Loader
from poc_server.episodes.pace import Pace, only_computes, only_the_caller
from poc_server.episodes.playing import EpisodeRunner, Progress, next_version
from poc_server.episodes.rows import EpisodeRows, Receipt
from poc_server.episodes.served import RECORD_FIELDS, Play, ServedEpisode, Start, Stepped
from poc_server.errors import Conflict, KeyReused, Unauthorized, Unavailable
from poc_server.settings import Settings
from poc_server.store.database import Database
from poc_server.store.tables import LAST_TURN, episodes, seat_tokens
from poc_server.store.watch import RowWatcher

T = TypeVar("T")

SEAT_TOKEN_PREFIX = "seat_"
_ATTEMPTS = 20

Advance = Callable[[ServedEpisode, threading.Event | None], Progress]


class Episodes:
    """Creates, steps, forks and reads stored episodes.

    Every method raises `NotFound` for an unknown id, and `Unavailable` if the database fails.
    """

    def __init__(self, database: Database, settings: Settings, allowlist: Allowlist) -> None:
        self.runner = EpisodeRunner(settings, allowlist)
        self._database = database
        self._loader = Loader(allowlist, settings.cached_episodes)
        self._watcher = RowWatcher(database, episodes.c.id, episodes.c.turn)
        self._step_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._paces: dict[str, Pace] = defaultdict(partial(Pace, self.runner))

    async def create(self, start: Start) -> ServedEpisode:
        """Store a new episode, played up to the caller's first move (turn 0 if the caller has no seat)."""
        return await self.add(partial(self.runner.begin, start), start)

    def _run_opening(self, start: Start | None, work: Callable[[threading.Event | None], T]) -> Awaitable[T]:
        """Run `work`, which begins `start`, in a thread unless nothing has to be loaded or played."""
        simulator = start and not any(start.players.values()) and self.runner.loaded(start)
        if simulator and not simulator.house_players():
            return self._paces[f"{simulator.id}/opening"].run(work)
        return self.runner.run_in_thread(work)

    async def get(self, id: str, *, turn: int | None = None) -> ServedEpisode:
        """The episode now, or as it was after `turn` turns."""
        cached = await self._cached(id) if turn is None else None
        return cached or await self._database.read(lambda connection: self._loader.at(connection, id, turn))

    async def step(
        self, id: str, play: Play | None = None, *, at_turn: int | None = None, key: str | None = None
    ) -> Stepped:
        """Play and commit. If a move is illegal or a player fails, the episode stays as it was.

        Raises `Conflict` if the episode is not at `at_turn`, or if another worker moves it meanwhile.
        A step that repeats an idempotency `key` is not played again, and gets the first one's result.
        """
        play = play or Play()
        arms = {seat: arm for seat, arm in play.players.items() if isinstance(arm, str | None)}
        asked = (play.moves, play.inputs, play.turns, arms)
        advance = partial(self.runner.play, play)
        return await self._advance(id, advance, at_turn, key and f"/{key}", asked, play)

    async def submit(
        self, id: str, seat: str, move: object, *, at_turn: int | None = None, key: str | None = None
    ) -> Stepped:
        """Submit one seat's move. In a simultaneous turn it is held until the other seats have moved."""
        advance = partial(self.runner.submit, seat, move)
        return await self._advance(id, advance, at_turn, key and f"{seat}/{key}", move)

    async def reseat(self, id: str, players: Mapping[str, str | None]) -> ServedEpisode:
        """Give seats to other players from now on."""

        def advance(episode: ServedEpisode, _: threading.Event | None) -> Progress:
            return Progress(next_version(self.runner.reseated(episode, players)))

        return (await self._advance(id, advance)).episode

    async def halt(self, id: str, reason: str) -> ServedEpisode:
        """Note why nobody is playing this episode, such as `stopped`. It can still be played on."""

        def advance(episode: ServedEpisode, _: threading.Event | None) -> Progress:
            return Progress(next_version(episode, halted=reason))

        return (await self._advance(id, advance)).episode

    async def fork(
        self,
        id: str,
        *,
        turn: int | None = None,
        seed: int | None = None,
        players: Mapping[str, str | None] | None = None,
        label: str | None = None,
    ) -> ServedEpisode:
        """An independent copy from `turn`. `seed` redraws future luck, and `players` reseats.

        It keeps the label, unless that names a player who is replaced.
        """
        parent = await self.get(id, turn=turn)
        replaced = [arm for seat, arm in parent.players.items() if (players or {}).get(seat, arm) != arm]
        if label is None and any(arm and arm in parent.label for arm in replaced):
            label = ""

        def branch(_: threading.Event | None) -> Progress:
            fork = attrs.evolve(
                parent,
                id=uuid.uuid4().hex,
                current=parent.current.branched().reseeded(parent.simulator, seed),
                label=parent.label if label is None else label,
                parent_id=parent.id,
                parent_turn=parent.turn,
                pending={},
                created_at=time.time(),
            )
            return Progress(next_version(self.runner.reseated(fork, players or {})))

        return await self.add(branch)

    async def turns(self, id: str, *, after: int = 0, limit: int | None = None) -> list[Turn]:
        """The turns numbered above `after`, counting from 1. The simulator need not be installed."""

        def read(connection: sa.Connection) -> list[Turn]:
            rows.version(connection, id)  # Raises `NotFound`.
            last = LAST_TURN if limit is None else min(after + limit, LAST_TURN)
            return [turn for _, turn in rows.turns_between(connection, id, min(after, LAST_TURN), last)]

        return await self._database.read(read)

    async def record(self, id: str) -> Record:
        """The record of the episode so far. The simulator need not be installed."""

        def read(connection: sa.Connection) -> Record:
            row, setup = rows.with_setup(connection, id, episodes.c)
            return Record(
                simulator=row.simulator,
                seed=int(row.seed),
                turns=[turn for _, turn in rows.turns_between(connection, id, 0, row.turn)],
                reseed=row.head["reseed"],
                outcomes=row.outcomes,
                **{name: getattr(setup, name) for name in RECORD_FIELDS},
            )

        return await self._database.read(read)

    async def follow(self, id: str) -> AsyncGenerator[ServedEpisode, None]:
        """The episode now, and again whenever any worker has played on, until it is over."""
        turn = None
        with self._watcher.subscribe(id) as signal:
            while True:
                signal.clear()
                with suppress(Unavailable):
                    episode = await self.get(id)
                    if episode.turn != turn:
                        turn = episode.turn
                        yield episode
                    if episode.done:
                        return
                    # A thousand waiting sockets should not keep a thousand states in memory.
                    del episode
                await signal.wait()

    async def delete(self, id: str) -> None:
        if not await self._database.execute(episodes.delete().where(episodes.c.id == id)):
            raise rows.missing(id)
        self._loader.forget(id)
        self._watcher.notify(id)

    async def grant(self, id: str, seat: str) -> str:
        """Issue a token for one seat, replacing its earlier one. Only the token's digest is stored."""
        token = SEAT_TOKEN_PREFIX + secrets.token_urlsafe(24)
        await self._set_token(id, seat, _digest(token))
        return token

    async def revoke(self, id: str, seat: str) -> None:
        await self._set_token(id, seat, None)

    async def seat_of(self, id: str, token: str) -> str:
        """The seat that a token is for. Raises `Unauthorized` for a wrong token or an unknown episode."""
        mine = (seat_tokens.c.episode_id == id, seat_tokens.c.digest == _digest(token))
        found = await self._database.select(sa.select(seat_tokens.c.seat).where(*mine))
        if not found:
            raise Unauthorized("This seat token is not valid for this episode.")
        return str(found[0].seat)

    async def add(
        self, make: Callable[[threading.Event | None], Progress], start: Start | None = None
    ) -> ServedEpisode:
        """Store the episode that `make` builds. Not public: use `create` or `fork`."""
        made = await self._run_opening(start, lambda abandoned: EpisodeRows.of(make(abandoned)))
        await self._database.write(made.insert)
        return self._loader.remember(made.episode)

    async def _set_token(self, id: str, seat: str, digest: str | None) -> None:
        known_seat((await self.get(id)).simulator, seat)
        await self._database.write(lambda connection: rows.set_seat_token(connection, id, seat, digest))

    async def _cached(self, id: str, key: str | None = None) -> ServedEpisode | None:
        """The cached episode, if no worker has changed it since, and the idempotency `key` is unused."""
        known, look_up = self._loader.recent(id), self._database.look_up
        if not known or known.version != await look_up(rows.VERSION, {"episode": id}):
            return None
        return None if key and await look_up(rows.HAS_RECEIPT, {"episode": id, "key": key}) else known

    async def _advance(
        self,
        id: str,
        advance: Advance,
        at_turn: int | None = None,
        key: str | None = None,
        asked: object = None,
        play: Play | None = None,
    ) -> Stepped:
        """Apply `advance` and commit. A repeat of `key` must have `asked` for the same thing."""
        request = _digest(json.dumps(to_jsonable_python(asked), sort_keys=True)) if key else ""
        async with self._step_locks.setdefault(id, asyncio.Lock()):
            for _ in range(_ATTEMPTS):
                found: ServedEpisode | Stepped | None = await self._cached(id, key)
                if found is None:
                    found = await self._database.read(partial(self._before_step, id, key, request))
                if isinstance(found, Stepped):
                    return found
                if at_turn not in (None, found.turn):
                    raise Conflict(f"The episode is at turn {found.turn}, not {at_turn}. Read it again.")
                # Retry only if the worker that wrote first played no turn: the step then still applies.
                at_turn = found.turn
                is_quick = play and only_the_caller(found, play) and only_computes(found, play)
                run = self._paces[found.simulator.id].run if is_quick else self.runner.run_in_thread
                progress, made = await run(partial(_play_to_rows, advance, found))
                receipt = Receipt(key, request, found.turn, made.episode.turn) if key else None
                with suppress(Conflict):
                    await self._database.write(partial(made.advance, receipt=receipt))
                    self._loader.remember(made.episode)
                    self._watcher.notify(id)
                    return Stepped(made.episode, progress.turns)
        raise Conflict("Too many requests are changing this episode at once. Try again.")

    def _before_step(
        self, id: str, key: str | None, request: str, connection: sa.Connection
    ) -> ServedEpisode | Stepped:
        """The episode to play from, or the earlier result if this idempotency key was already used."""
        episode = self._loader.latest(connection, id)
        receipt = rows.receipt(connection, id, key) if key else None
        if receipt is None:
            return episode
        if receipt.request != request:
            raise KeyReused("This idempotency key was used for a different step. Use a new key for each.")
        turns = rows.turns_between(connection, id, receipt.from_turn, receipt.to_turn)
        then = self._loader.at(connection, id, receipt.to_turn)
        return Stepped(then, [turn for _, turn in turns], repeated=True)


def _play_to_rows(
    advance: Advance, episode: ServedEpisode, abandoned: threading.Event | None
) -> tuple[Progress, EpisodeRows]:
    progress = advance(episode, abandoned)
    return progress, EpisodeRows.of(progress)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

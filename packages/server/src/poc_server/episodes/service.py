"""The episode service. A turn is committed before it is returned, and a failure leaves no trace."""

from __future__ import annotations

import asyncio
import hashlib
import json
import secrets
import threading
import time
import uuid
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

import attrs
import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from poc.game.record import Record, Turn
from poc.game.simulator import known_seat
from poc_server.allowlist import Vetting
from poc_server.episodes import rows
from poc_server.episodes.loading import Loader
from poc_server.episodes.playing import Progress, Table, changed
from poc_server.episodes.rows import Receipt, Rows
from poc_server.episodes.served import Play, ServedEpisode, Start, Stepped
from poc_server.errors import Conflict, KeyReused, Unauthorized, Unavailable
from poc_server.settings import Settings
from poc_server.store.database import Database
from poc_server.store.tables import episodes
from poc_server.store.watch import Watch

SEAT_TOKEN_PREFIX = "seat_"
_ATTEMPTS = 20
_LAST_TURN = 2**31 - 1

Advance = Callable[[ServedEpisode, threading.Event], Progress]


class Episodes:
    """Every method raises `NotFound` for an unknown id, and `Unavailable` if the database fails."""

    def __init__(self, database: Database, settings: Settings, vetting: Vetting) -> None:
        self.table = Table(settings, vetting)
        self._database = database
        self._loader = Loader(vetting, settings.cached_episodes)
        self._watch = Watch(database, episodes.c.id, episodes.c.turn)
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def create(self, start: Start) -> ServedEpisode:
        """A new episode, played up to the caller's first move. With players in all seats it is at turn 0."""
        return await self.add(partial(self.table.begin, start))

    async def get(self, id: str, *, turn: int | None = None) -> ServedEpisode:
        """The episode now, or as it was after `turn` turns."""
        known = await self._known(id) if turn is None else None
        return known or await self._database.read(lambda connection: self._loader.at(connection, id, turn))

    async def step(
        self, id: str, play: Play | None = None, *, at_turn: int | None = None, key: str | None = None
    ) -> Stepped:
        """Play and commit. If a move is illegal or a player fails, the episode stays as it was.

        Raises `Conflict` if the episode is not at `at_turn`, or if another worker moves it meanwhile.
        A step that repeats an idempotency `key` is not played again, and gets the first one's result.
        """
        play = play or Play()
        asked = (play.moves, play.inputs, play.turns, {s: p for s, p in play.players.items() if _is_text(p)})
        return await self._advance(
            id, lambda episode, stop: self.table.play(episode, play, stop), at_turn, key and f"/{key}", asked
        )

    async def submit(
        self, id: str, seat: str, move: object, *, at_turn: int | None = None, key: str | None = None
    ) -> Stepped:
        """One seat's move. While others who move at the same time are awaited, it is kept and no turn is."""
        return await self._advance(
            id,
            lambda episode, stop: self.table.submit(episode, seat, move, stop),
            at_turn,
            key and f"{seat}/{key}",
            move,
        )

    async def reseat(self, id: str, players: Mapping[str, str | None]) -> ServedEpisode:
        """Give seats to other players from now on."""

        def advance(episode: ServedEpisode, _: threading.Event) -> Progress:
            return Progress(changed(self.table.reseated(episode, players)), [], [])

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
        """An independent copy from `turn`. `seed` redraws future luck, and `players` reseats."""
        parent = await self.get(id, turn=turn)

        def branch(_: threading.Event) -> Progress:
            fork = attrs.evolve(
                parent,
                id=uuid.uuid4().hex,
                current=parent.current.reseeded(parent.simulator, seed),
                label=parent.label if label is None else label,
                parent_id=parent.id,
                parent_turn=parent.turn,
                pending={},
                created_at=time.time(),
            )
            return Progress(changed(self.table.reseated(fork, players or {})), [], [])

        return await self.add(branch)

    async def turns(self, id: str, *, after: int = 0, limit: int | None = None) -> list[Turn]:
        """The turns numbered above `after`, the first being 1. Reading them needs no rules."""

        def read(connection: sa.Connection) -> list[Turn]:
            rows.version(connection, id)
            last = _LAST_TURN if limit is None else min(after + limit, _LAST_TURN)
            return [turn for _, turn in rows.turns_between(connection, id, min(after, last - 1), last)]

        return await self._database.read(read) if limit != 0 and after < _LAST_TURN else []

    async def record(self, id: str) -> Record:
        """The whole episode so far. Reading it needs no rules."""

        def read(connection: sa.Connection) -> Record:
            row, setup = rows.with_setup(connection, id, episodes.c)
            return Record(
                simulator=row.simulator,
                seed=int(row.seed),
                turns=[turn for _, turn in rows.turns_between(connection, id, 0, row.turn)],
                reseed=row.head["reseed"],
                outcomes=row.outcomes,
                **{
                    name: getattr(setup, name) for name in ("rules_version", "options", "scenario", "opening")
                },
            )

        return await self._database.read(read)

    async def follow(self, id: str) -> AsyncGenerator[ServedEpisode, None]:
        """The episode now, and again whenever any worker has played on, until it is over."""
        turn = None
        with self._watch.bell(id) as bell:
            while True:
                bell.clear()
                with suppress(Unavailable):
                    episode = await self.get(id)
                    if episode.turn != turn:
                        turn = episode.turn
                        yield episode
                    if episode.done:
                        return
                    # A thousand waiting sockets should not keep a thousand states in memory.
                    del episode
                await bell.wait()

    async def delete(self, id: str) -> None:
        statement = episodes.delete().where(episodes.c.id == id)
        if not await self._database.write(lambda connection: connection.execute(statement).rowcount):
            raise rows.missing(id)
        self._loader.forget(id)
        self._watch.ring(id)

    async def grant(self, id: str, seat: str) -> str:
        """A token for this seat alone. It replaces the seat's earlier one, and only its digest is stored."""
        known_seat((await self.get(id)).simulator, seat)
        token = SEAT_TOKEN_PREFIX + secrets.token_urlsafe(24)
        await self._database.write(
            lambda connection: rows.set_seat_token(connection, id, seat, _digest(token))
        )
        return token

    async def revoke(self, id: str, seat: str) -> None:
        known_seat((await self.get(id)).simulator, seat)
        await self._database.write(lambda connection: rows.set_seat_token(connection, id, seat, None))

    async def seat_of(self, id: str, token: str) -> str:
        """Raises `Unauthorized`, also for an unknown episode, unless the token is one of its seats'."""
        seat = await self._database.read(
            lambda connection: rows.seat_of_token(connection, id, _digest(token))
        )
        if seat is None:
            raise Unauthorized("This seat token is not valid for this episode.")
        return seat

    async def add(self, make: Callable[[threading.Event], Progress]) -> ServedEpisode:
        """Store the episode that `make` builds in a thread. Not public: use `create` or `fork`."""
        made = await self.table.aside(lambda abandoned: Rows.of(make(abandoned)))
        await self._database.write(made.insert)
        return self._loader.remember(made.episode)

    async def _known(self, id: str) -> ServedEpisode | None:
        return await self._database.glance(lambda connection: self._loader.confirmed(connection, id))

    async def _advance(
        self,
        id: str,
        advance: Advance,
        at_turn: int | None = None,
        key: str | None = None,
        asked: object = None,
    ) -> Stepped:
        request = _digest(json.dumps(to_jsonable_python(asked), sort_keys=True)) if key else ""
        async with self._queues.setdefault(id, asyncio.Lock()):
            for _ in range(_ATTEMPTS):
                found: ServedEpisode | Stepped | None = None if key else await self._known(id)
                if found is None:
                    found = await self._database.read(partial(self._before_step, id, key, request))
                if isinstance(found, Stepped):
                    return found
                if at_turn not in (None, found.turn):
                    raise Conflict(f"The episode is at turn {found.turn}, not {at_turn}. Read it again.")
                # If another worker wrote first but played no turn, this step still means the same.
                at_turn = found.turn
                progress, made = await self.table.aside(partial(_played, advance, found))
                receipt = Receipt(key, request, found.turn, made.episode.turn) if key else None
                with suppress(Conflict):
                    await self._database.write(partial(made.advance, receipt=receipt))
                    self._loader.remember(made.episode)
                    self._watch.ring(id)
                    return Stepped(made.episode, progress.turns)
        raise Conflict("Too many requests are changing this episode at once. Try again.")

    def _before_step(
        self, id: str, key: str | None, request: str, connection: sa.Connection
    ) -> ServedEpisode | Stepped:
        """The episode to play from, or what this key's step gave when it was played."""
        episode = self._loader.latest(connection, id)
        receipt = rows.receipt(connection, id, key) if key else None
        if receipt is None:
            return episode
        if receipt.request != request:
            raise KeyReused("This idempotency key was used for a different step. Use a new key for each.")
        turns = rows.turns_between(connection, id, receipt.from_turn, receipt.to_turn)
        then = self._loader.at(connection, id, receipt.to_turn)
        return Stepped(then, [turn for _, turn in turns], repeated=True)


def _played(advance: Advance, episode: ServedEpisode, abandoned: threading.Event) -> tuple[Progress, Rows]:
    progress = advance(episode, abandoned)
    return progress, Rows.of(progress)


def _is_text(player: object) -> bool:
    return isinstance(player, str | None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

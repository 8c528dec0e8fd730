"""Reads and writes the rows of episodes. Every function runs inside the caller's transaction."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import attrs
import sqlalchemy as sa

from poc.game.record import Turn
from poc_server.episodes.playing import Progress
from poc_server.episodes.served import EpisodeSetup, ServedEpisode
from poc_server.errors import Conflict, NotFound
from poc_server.store.prepared import Prepared
from poc_server.store.tables import episodes, receipts, seat_tokens, setups, snapshots, turns

_ID = episodes.c.id == sa.bindparam("episode")

VERSION = Prepared(sa.select(episodes.c.version).where(_ID))
HAS_RECEIPT = Prepared(
    sa.select(receipts.c.key).where(
        receipts.c.episode_id == sa.bindparam("episode"), receipts.c.key == sa.bindparam("key")
    )
)
_ADD = {table: Prepared(table.insert()) for table in (episodes, setups, turns, snapshots, receipts)}


@attrs.frozen
class Receipt:
    """The stored result of a step with an idempotency key. `request` is a digest of its arguments."""

    key: str
    request: str
    from_turn: int
    to_turn: int


class EpisodeRows(NamedTuple):
    """A `Progress` as table rows. They are built first, so that the transaction only has to write."""

    episode: ServedEpisode
    changing_columns: dict[str, Any]
    turns: list[dict[str, Any]]
    snapshots: list[dict[str, Any]]

    @classmethod
    def of(cls, progress: Progress) -> EpisodeRows:
        episode, simulator = progress.episode, progress.episode.simulator
        changing_columns = {
            "version": episode.version,
            "turn": episode.turn,
            "done": episode.done,
            "returns": episode.returns,
            "outcomes": episode.outcomes,
            "players": episode.players,
            "pending": episode.pending,
            "halted": episode.halted,
            "updated_at": episode.updated_at,
            "head": episode.current.snapshot(simulator) | {"rules_version": episode.played_under},
        }
        played = [
            {"episode_id": episode.id, "turn": number, "rules_version": simulator.rules_version, "data": turn}
            for number, turn in enumerate(progress.turns, episode.turn - len(progress.turns) + 1)
        ]
        kept = [
            {"episode_id": episode.id, "turn": current.turn, "data": current.snapshot(simulator)}
            for current in progress.snapshots
        ]
        return cls(episode, changing_columns, played, kept)

    def insert(self, connection: sa.Connection) -> None:
        episode = self.episode
        names = ("id", "scenario_id", "origin", "label", "parent_id", "parent_turn", "created_at")
        fixed = {name: getattr(episode, name) for name in names}
        fixed |= {"simulator": episode.simulator.id, "seed": str(episode.seed)}
        _ADD[episodes].write(connection, fixed | self.changing_columns)
        _ADD[setups].write(connection, {"episode_id": episode.id, "data": episode.setup})
        if episode.parent_id is not None:
            _copy_history(connection, episode)
        self._add_history(connection)

    def advance(self, connection: sa.Connection, receipt: Receipt | None = None) -> None:
        """Update the stored episode. Raises `Conflict` if it has changed since it was loaded."""
        which = {"episode": self.episode.id, "previous": self.episode.version - 1}
        if not _advance(*self.changing_columns).write(connection, which | self.changing_columns):
            raise Conflict("Another request moved this episode first. Read it again before you move.")
        self._add_history(connection)
        if receipt:
            _ADD[receipts].write(connection, {"episode_id": self.episode.id, **attrs.asdict(receipt)})

    def _add_history(self, connection: sa.Connection) -> None:
        if self.turns:
            _ADD[turns].write(connection, *self.turns)
        if self.snapshots:
            numbers = snapshots.c.turn.in_([row["turn"] for row in self.snapshots])
            connection.execute(snapshots.delete().where(snapshots.c.episode_id == self.episode.id, numbers))
            _ADD[snapshots].write(connection, *self.snapshots)


@cache
def _advance(*columns: str) -> Prepared:
    values = {name: sa.bindparam(name, type_=episodes.c[name].type) for name in columns}
    return Prepared(
        episodes.update().where(_ID, episodes.c.version == sa.bindparam("previous")).values(values)
    )


def missing(id: str) -> NotFound:
    return NotFound(f"There is no episode {id[:80]!r}.")


def version(connection: sa.Connection, id: str) -> int:
    found: int | None = connection.scalar(VERSION.statement, {"episode": id})
    if found is None:
        raise missing(id)
    return found


def with_setup(
    connection: sa.Connection, id: str, columns: Iterable[sa.Column[Any]]
) -> tuple[Any, EpisodeSetup]:
    query = sa.select(*columns, setups.c.data).join_from(episodes, setups).where(_ID)
    row = connection.execute(query, {"episode": id}).first()
    if row is None:
        raise missing(id)
    return row, EpisodeSetup.model_validate(row.data)


def turns_between(connection: sa.Connection, id: str, after: int, up_to: int) -> list[tuple[str, Turn]]:
    """The turns above `after` and up to `up_to`, each with the rules version it was played under."""
    query = sa.select(turns.c.rules_version, turns.c.data).order_by(turns.c.turn)
    rows = connection.execute(query.where(turns.c.episode_id == id, turns.c.turn.between(after + 1, up_to)))
    return [(row.rules_version, Turn.model_validate(row.data)) for row in rows]


def snapshot_before(connection: sa.Connection, id: str, turn: int) -> dict[str, Any] | None:
    query = sa.select(snapshots.c.data).where(snapshots.c.episode_id == id, snapshots.c.turn <= turn)
    found: dict[str, Any] | None = connection.scalar(query.order_by(snapshots.c.turn.desc()).limit(1))
    return found


def steps(connection: sa.Connection, id: str) -> int:
    """How many requests have stepped the episode, however many turns each took."""
    return connection.scalar(sa.select(sa.func.count()).where(receipts.c.episode_id == id)) or 0


def receipt(connection: sa.Connection, id: str, key: str) -> Receipt | None:
    query = sa.select(*(receipts.c[name] for name in attrs.fields_dict(Receipt)))
    row = connection.execute(query.where(receipts.c.episode_id == id, receipts.c.key == key)).first()
    return Receipt(*row) if row else None


def set_seat_token(connection: sa.Connection, id: str, seat: str, digest: str | None) -> None:
    connection.execute(seat_tokens.delete().where(seat_tokens.c.episode_id == id, seat_tokens.c.seat == seat))
    if digest:
        connection.execute(seat_tokens.insert(), {"episode_id": id, "seat": seat, "digest": digest})


def _copy_history(connection: sa.Connection, fork: ServedEpisode) -> None:
    """Copy the parent's turns and snapshots, so that deleting the parent does not affect the fork."""

    def copy(table: sa.Table) -> int:
        columns = [sa.literal(fork.id), *list(table.c)[1:]]
        shared = sa.select(*columns).where(table.c.episode_id == fork.parent_id, table.c.turn <= fork.turn)
        statement = table.insert().from_select(list(table.c), shared)
        return connection.execute(statement.execution_options(preserve_rowcount=True)).rowcount

    copy(snapshots)
    if copy(turns) != fork.turn:  # The parent was deleted meanwhile.
        raise missing(str(fork.parent_id))

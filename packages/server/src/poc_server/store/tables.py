"""The current database schema. A change here needs a revision under `migrations/versions`."""

from __future__ import annotations

from typing import Any

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, MetaData, Table, Text

LAST_TURN = 2**31 - 2
"""The highest turn that a query may name. The one after it still fits an `Integer` column."""

metadata = MetaData()


def _column(name: str, kind: Any, *, key: bool = False, nullable: bool = False) -> Column[Any]:
    return Column(name, kind, primary_key=key, nullable=nullable, autoincrement=False)


def _part_of(name: str, parent: str) -> Column[str]:
    return Column(name, Text, ForeignKey(parent, ondelete="CASCADE"), primary_key=True)


episodes = Table(
    "episodes",
    metadata,
    _column("id", Text, key=True),
    _column("simulator", Text),
    _column("scenario_id", Text),
    _column("origin", Text),
    _column("label", Text),
    _column("parent_id", Text, nullable=True),
    _column("parent_turn", Integer, nullable=True),
    # Text, since a seed may be any whole number.
    _column("seed", Text),
    _column("players", JSON),
    _column("version", Integer),
    _column("turn", Integer),
    _column("done", Boolean),
    _column("returns", JSON),
    _column("outcomes", JSON),
    _column("pending", JSON),
    _column("created_at", Double),
    _column("updated_at", Double),
    # The latest snapshot. It is large, and SQLite would page through it to reach any column after it.
    _column("head", JSON),
    _column("halted", Text, nullable=True),
    Index("episodes_by_age", "created_at"),
)

# The unchanging part of an episode is kept out of `episodes`, whose rows are rewritten at every turn.
setups = Table("setups", metadata, _part_of("episode_id", "episodes.id"), _column("data", JSON))

turns = Table(
    "turns",
    metadata,
    _part_of("episode_id", "episodes.id"),
    _column("turn", Integer, key=True),
    _column("rules_version", Text),
    _column("data", JSON),
)

snapshots = Table(
    "snapshots",
    metadata,
    _part_of("episode_id", "episodes.id"),
    _column("turn", Integer, key=True),
    _column("data", JSON),
)

receipts = Table(
    "receipts",
    metadata,
    _part_of("episode_id", "episodes.id"),
    _column("key", Text, key=True),
    _column("request", Text),
    _column("from_turn", Integer),
    _column("to_turn", Integer),
)

seat_tokens = Table(
    "seat_tokens",
    metadata,
    _part_of("episode_id", "episodes.id"),
    _column("seat", Text, key=True),
    _column("digest", Text),
)

documents = Table(
    "documents",
    metadata,
    _column("collection", Text, key=True),
    _column("id", Text, key=True),
    _column("version", Integer),
    _column("status", Text),
    _column("created_at", Double),
    _column("updated_at", Double),
    _column("data", JSON),
    Index("documents_by_status", "collection", "status", "created_at"),
)

logs = Table(
    "logs", metadata, _column("name", Text, key=True), _column("seq", Integer), _column("closed", Boolean)
)

log_entries = Table(
    "log_entries",
    metadata,
    _part_of("log", "logs.name"),
    _column("seq", Integer, key=True),
    _column("created_at", Double),
    _column("data", JSON),
)

leases = Table(
    "leases",
    metadata,
    _column("name", Text, key=True),
    _column("pool", Text),
    _column("holder", Text),
    _column("expires_at", Double),
)

"""Episodes, documents, event logs and leases."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TABLES = {
    "episodes": "id:text* simulator:text scenario_id:text origin:text label:text parent_id:text? "
    "parent_turn:int? seed:text players:json version:int turn:int done:bool returns:json outcomes:json "
    "pending:json created_at:time updated_at:time head:json",
    "setups": "episode_id:text* data:json",
    "turns": "episode_id:text* turn:int* rules_version:text data:json",
    "snapshots": "episode_id:text* turn:int* data:json",
    "receipts": "episode_id:text* key:text* request:text from_turn:int to_turn:int",
    "seat_tokens": "episode_id:text* seat:text* digest:text",
    "documents": (
        "collection:text* id:text* version:int status:text created_at:time updated_at:time data:json"
    ),
    "logs": "name:text* seq:int closed:bool",
    "log_entries": "log:text* seq:int* created_at:time data:json",
    "leases": "name:text* pool:text holder:text expires_at:time",
}
"""`*` marks the primary key and `?` a column that may be null."""
PARENTS = {"episode_id": "episodes.id", "log": "logs.name"}
KINDS = {"text": sa.Text, "int": sa.Integer, "bool": sa.Boolean, "time": sa.Double, "json": sa.JSON}


def upgrade() -> None:
    for table, columns in TABLES.items():
        op.create_table(table, *(_column(*column.split(":")) for column in columns.split()))
    op.create_index("episodes_by_age", "episodes", ["created_at"])
    op.create_index("documents_by_status", "documents", ["collection", "status", "created_at"])


def _column(name: str, kind: str) -> "sa.Column[object]":
    parent = [sa.ForeignKey(PARENTS[name], ondelete="CASCADE")] if name in PARENTS else []
    flags = {"primary_key": kind.endswith("*"), "nullable": kind.endswith("?"), "autoincrement": False}
    return sa.Column(name, KINDS[kind.rstrip("*?")], *parent, **flags)  # type: ignore[arg-type]

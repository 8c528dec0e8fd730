"""An unfinished episode can say why nobody is playing it. For an earlier match, its event log tells."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

episodes = sa.table(
    "episodes", *map(sa.column, ("id", "origin", "updated_at", "halted")), sa.column("done", sa.Boolean)
)
documents = sa.table("documents", sa.column("collection"), sa.column("id"), sa.column("data", sa.JSON))
entries = sa.table("log_entries", sa.column("log"), sa.column("created_at"), sa.column("data", sa.JSON))
REASONS = {"stopped": "stopped", "error": "failed", "lost": "failed"}
"""By the outcome of a side whose episode did not end. One that was lost so was forfeited."""


def upgrade() -> None:
    op.add_column("episodes", sa.Column("halted", sa.Text, nullable=True))
    connection = op.get_bind()
    unfinished = set(
        connection.scalars(
            sa.select(episodes.c.id).where(episodes.c.origin == "sales match", ~episodes.c.done)
        )
    )
    matches = sa.select(documents.c.id, documents.c.data["run", "episodes"]).where(
        documents.c.collection == "sales.session"
    )
    for match, sides in connection.execute(matches).all():
        ends = {side: id for side, id in sides.items() if id in unfinished}
        log = sa.select(entries.c.created_at, entries.c.data).where(entries.c.log == f"sales/{match}")
        for at, event in connection.execute(log).all() if ends else ():
            if event["event"] == "end" and (id := ends.get(event["side"])):
                not_played_on = (episodes.c.id == id, episodes.c.updated_at <= at)
                connection.execute(
                    episodes.update().where(*not_played_on).values(halted=REASONS.get(event["outcome"]))
                )

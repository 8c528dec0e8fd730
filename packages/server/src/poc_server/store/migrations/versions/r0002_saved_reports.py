"""Results folders become the store of comparisons.

Earlier ones have no folder, and none can be rebuilt from their reports. So each keeps its report, in all
three forms, as one document. It stays in the database, which is all that several machines are sure to share.
"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

documents = sa.table(
    "documents",
    *(sa.column(name) for name in ("collection", "id", "version", "status", "created_at", "updated_at")),
    sa.column("data", sa.JSON),
)


def upgrade() -> None:
    connection, column = op.get_bind(), documents.c
    is_report, is_file = column.collection == "server.report", column.collection == "server.report file"
    for id in connection.scalars(sa.select(column.id).where(is_report)).all():
        this = (is_report, column.id == id)
        row = dict(connection.execute(sa.select(documents).where(*this)).mappings().one())
        saved = {"format_version": 1, "json": json.dumps(row["data"].pop("report"))}
        for kind in ("html", "csv"):
            file = connection.scalar(sa.select(column.data).where(is_file, column.id == f"{id}.{kind}"))
            saved[kind] = file["text"] if file else ""
        connection.execute(
            documents.insert().values(row | {"collection": "server.saved report", "data": saved})
        )
        connection.execute(
            documents.update().where(*this).values(collection="server.disagreements", data=row["data"])
        )
    connection.execute(documents.delete().where(is_file))

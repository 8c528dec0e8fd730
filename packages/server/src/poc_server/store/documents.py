"""JSON documents with optimistic versions, for what a plugin keeps beside its episodes."""

from __future__ import annotations

import asyncio
import random
import time
import uuid
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import attrs
import sqlalchemy as sa

from poc.files.json_values import strict_json
from poc_server.errors import Conflict, NotFound
from poc_server.store.database import Database
from poc_server.store.prepared import Prepared
from poc_server.store.tables import documents

_ATTEMPTS = 50
_BACKOFF_S = 0.002


@attrs.frozen
class Document:
    """A stored JSON document. `status` is a short text to filter lists by. Times are Unix seconds."""

    id: str
    version: int
    status: str
    created_at: float
    updated_at: float
    data: dict[str, Any]


_FIELDS = [documents.c[field.name] for field in attrs.fields(Document)]


class Documents:
    """One collection of documents. Name it `<plugin>.<noun>`; a 404 says "There is no <noun>"."""

    def __init__(self, database: Database, collection: str) -> None:
        self._database = database
        self._collection = collection
        self._in_collection = documents.c.collection == collection

    async def create(self, data: Mapping[str, Any], *, id: str | None = None, status: str = "") -> Document:
        """Store a new document. Raises `Conflict` if the id is taken."""
        now = time.time()
        document = Document(id or uuid.uuid4().hex, 1, status, now, now, strict_json(data))
        row = attrs.asdict(document, recurse=False) | {"collection": self._collection}
        await self._database.execute(documents.insert().values(row))
        return document

    async def put(self, id: str, data: Mapping[str, Any], *, status: str = "") -> None:
        """Create or overwrite, whatever the stored version."""
        statement, now = _put(self._database), time.time()
        row = {"collection": self._collection, "id": id, "version": 1, "status": status}
        row |= {"created_at": now, "updated_at": now, "data": strict_json(data)}
        await self._database.write(lambda connection: statement.write(connection, row))

    async def get(self, id: str) -> Document:
        """The document with this id. Raises `NotFound`."""
        rows = await self._database.select(
            sa.select(*_FIELDS).where(self._in_collection, documents.c.id == id)
        )
        if not rows:
            raise NotFound(f"There is no {self._collection.rpartition('.')[2]} {id[:80]!r}.")
        return Document(*rows[0])

    async def replace(
        self, document: Document, data: Mapping[str, Any], *, status: str | None = None
    ) -> Document:
        """Store new data for `document`. Raises `Conflict` if it has changed since it was read."""
        status = document.status if status is None else status
        changes = {"version": document.version + 1, "status": status, "updated_at": time.time()}
        changes["data"] = strict_json(data)
        unchanged = (
            self._in_collection,
            documents.c.id == document.id,
            documents.c.version == document.version,
        )
        if not await self._database.execute(documents.update().where(*unchanged).values(changes)):
            raise Conflict("Another request changed this first. Read it again, then retry.")
        return attrs.evolve(document, **changes)  # type: ignore[arg-type]

    async def update(
        self, id: str, change: Callable[[dict[str, Any]], Mapping[str, Any]], *, status: str | None = None
    ) -> Document:
        """Store `change(data)`. It is called again, on the newer data, if another write came between."""
        for attempt in range(_ATTEMPTS):
            document = await self.get(id)
            data = change(document.data)
            try:
                return await self.replace(document, data, status=status)
            except Conflict:
                await asyncio.sleep(random.random() * _BACKOFF_S * attempt)
        raise Conflict("Too many requests are changing this at once. Try again.")

    async def list(self, *, status: str | None = None, limit: int = 100, offset: int = 0) -> list[Document]:
        """The documents, newest first."""
        query = sa.select(*_FIELDS).where(self._in_collection)
        if status is not None:
            query = query.where(documents.c.status == status)
        query = query.order_by(documents.c.created_at.desc(), documents.c.id).limit(limit).offset(offset)
        return [Document(*row) for row in await self._database.select(query)]

    async def delete(self, id: str) -> None:
        """Delete the document, if it exists."""
        await self._database.execute(documents.delete().where(self._in_collection, documents.c.id == id))


@lru_cache(maxsize=1)
def _put(database: Database) -> Prepared:
    insert = database.upsert(documents)
    changes = {name: insert.excluded[name] for name in ("status", "updated_at", "data")}
    newer = {"version": documents.c.version + sa.literal_column("1")}
    return Prepared(insert.on_conflict_do_update(index_elements=documents.primary_key, set_=changes | newer))

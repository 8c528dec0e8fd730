"""Statements that run at every turn, compiled once."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from msgspec import Raw
from msgspec.json import Encoder
from pydantic_core import PydanticSerializationError, to_json
from sqlalchemy.dialects import sqlite


def _by_pydantic(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


_encode = Encoder(enc_hook=lambda value: Raw(_by_pydantic(value))).encode


def json_text(value: object) -> str:
    """JSON values and models as text. NaN becomes null."""
    try:
        return _encode(value).decode()
    except (TypeError, PydanticSerializationError):  # msgspec is faster, but takes fewer kinds of key.
        return _by_pydantic(value).decode()


class Prepared:
    """A statement whose every value is a named parameter.

    On SQLite it goes straight to the driver, since SQLAlchemy's work would take longer than SQLite's.
    """

    def __init__(self, statement: sa.Select[Any] | sa.Insert | sa.Update) -> None:
        self.statement = statement

    def write(self, connection: sa.Connection, *rows: Mapping[str, Any]) -> int:
        """Run it once for each row of parameters. Returns how many rows it changed."""
        driver = connection.connection.driver_connection
        if not isinstance(driver, sqlite3.Connection):
            return connection.execute(self.statement, rows).rowcount
        sql, as_json = self.for_sqlite
        encoded = [{**row, **{name: json_text(row[name]) for name in as_json}} for row in rows]
        return driver.executemany(sql, encoded).rowcount

    @cached_property
    def for_sqlite(self) -> tuple[str, list[str]]:
        """The SQL, and the names of its JSON parameters."""
        compiled = self.statement.compile(dialect=sqlite.dialect(paramstyle="named"))
        binds = compiled.bind_names.items()
        return str(compiled), [name for bind, name in binds if isinstance(bind.type, sa.JSON)]

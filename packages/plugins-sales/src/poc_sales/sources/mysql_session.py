"""Opens read-only MySQL sessions from an option file."""

from __future__ import annotations

import configparser
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, FilePath, SecretStr, ValidationError

from poc import BadInput
from poc.errors import describe_invalid
from poc.files import misspelt_keys, read_text

Row = dict[str, Any]
RunQuery = Callable[[str, Sequence[object]], list[Row]]

CONNECT_TIMEOUT_S = 5
READ_TIMEOUT_S = 120


class DatabaseError(BadInput):
    """The database cannot be reached, or lacks what is read from it."""


class _Options(BaseModel):
    host: str = Field(min_length=1)
    port: int = Field(default=3306, ge=1, le=65535)
    user: str = Field(min_length=1)
    password: SecretStr = SecretStr("")
    database: str = Field(min_length=1)
    ssl_ca: FilePath | None = Field(default=None, alias="ssl-ca")


def _read_options(path: Path) -> _Options:
    """Parse an option file. PyMySQL's parser ignores a missing file, and its errors may quote a password."""
    parser = configparser.RawConfigParser(allow_no_value=True, strict=False, delimiters=("=",))
    try:
        parser.read_file(["[client]", *map(str.strip, read_text(path).splitlines())])
    except configparser.Error:
        raise BadInput(f"{path} is not a MySQL option file. Write name=value lines, in UTF-8.") from None
    groups = [group for name in ("mysql", "client") for group in parser if group.lower() == name]
    given = {key.replace("_", "-"): _unquoted(v) for group in groups for key, v in parser[group].items() if v}
    known = [field.alias or name for name, field in _Options.model_fields.items()]
    for warning in misspelt_keys([given], known, str(path)):
        logging.getLogger(__name__).warning("%s", warning)
    try:
        return _Options.model_validate(given)
    except ValidationError as error:
        raise BadInput(f"{path}, under [client]: {describe_invalid(error)}.") from None


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


@contextmanager
def read_only_session(option_file: Path) -> Iterator[RunQuery]:
    """A function that runs queries, all against one snapshot. The server refuses any write."""
    options = _read_options(option_file)
    try:
        import pymysql
    except ModuleNotFoundError:
        raise DatabaseError("Reading MySQL needs its driver. Run: pip install PyMySQL") from None
    try:
        with (
            pymysql.connect(
                host=options.host,
                port=options.port,
                user=options.user,
                # As text it would be sent in Latin-1.
                password=options.password.get_secret_value().encode(),
                database=options.database,
                ssl_ca=str(options.ssl_ca) if options.ssl_ca else None,
                ssl_verify_cert=bool(options.ssl_ca),
                ssl_verify_identity=bool(options.ssl_ca),
                connect_timeout=CONNECT_TIMEOUT_S,
                read_timeout=READ_TIMEOUT_S,
                init_command="SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
            ) as connection,
            connection.cursor(pymysql.cursors.DictCursor) as cursor,
        ):

            def query(sql: str, values: Sequence[object]) -> list[Row]:
                cursor.execute(sql, tuple(values))
                return list(cursor.fetchall())

            yield query
    except (pymysql.MySQLError, OSError) as error:
        where = f"{options.user}@{options.host}:{options.port}/{options.database}"
        cause = error.args[-1] if error.args else type(error).__name__
        raise DatabaseError(f"Cannot read MySQL at {where} (set in {option_file}): {cause}") from None

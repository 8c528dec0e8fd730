"""The connection to SQLite or PostgreSQL: transactions, migrations and error handling."""

from __future__ import annotations

import asyncio
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock
from pydantic_core import from_json
from sqlalchemy.dialects import postgresql, sqlite

from poc.errors import BadInput
from poc_server.errors import Conflict, Unavailable
from poc_server.store.group_commit import GroupCommit
from poc_server.store.prepared import Prepared, json_text

T = TypeVar("T")

CONNECTIONS = 8
_TIMEOUT_S = 10
_ADVISORY_LOCK = 0x706F63
_POSTGRES_LIMITS = {"connect_timeout": 5, "tcp_user_timeout": _TIMEOUT_S * 1000, "keepalives_idle": 5}

log = logging.getLogger(__name__)


class Database:
    """A connection pool. Its async methods run in threads; `reading` and `writing` block."""

    def __init__(self, url: str) -> None:
        self.url = _parsed(url)
        self.kind = self.url.get_backend_name()
        self._file = Path(self.url.database or "") if self.kind == "sqlite" else None
        self._engine = self._connect()
        self._threads = ThreadPoolExecutor(CONNECTIONS, "poc-store")
        # SQLite has one writer at a time. Those that wait should not use up the readers' threads.
        self._writer = GroupCommit(self.writing)
        # SQLite makes a second writer sleep and poll. A lock hands over at once.
        self._write_lock: AbstractContextManager[object] = threading.Lock() if self._file else nullcontext()
        self._inode: int | None = None
        self._lookups: sa.PoolProxiedConnection | None = None
        self._lookup_lock = threading.Lock()

    def migrate(self) -> None:
        """Bring the tables up to date. Workers that start together take turns."""
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "poc_server.store:migrations")
        config.set_main_option("path_separator", "os")
        name = self.url.set(query={})  # A URL prints without its password, unless that is in its query.
        try:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
            # Two processes that switch a new file to WAL at once do not wait for each other.
            with (
                FileLock(f"{self._file}.lock") if self._file else nullcontext(),
                self.writing() as connection,
            ):
                self.exclude_others(connection)
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise BadInput(f"{name} was written by a later release. Upgrade Strategist.") from None
        except (Unavailable, OSError) as error:
            raise BadInput(f"Cannot open {name}: {_cause(error.__cause__ or error)}") from None
        self._inode = self._file.stat().st_ino if self._file else None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection for reading. Each statement sees the latest commit."""
        with self._translating_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, on disk by the time the block ends. A duplicate key raises `Conflict`."""
        with self._translating_errors(), self._write_lock, self._engine.begin() as connection:
            if self._file:
                connection.connection.cursor().execute("BEGIN IMMEDIATE")
            yield connection

    async def read(self, work: Callable[[sa.Connection], T]) -> T:
        return await self._in_thread(self.reading, work)

    async def look_up(self, query: Prepared, key: Mapping[str, Any]) -> Any:
        """One number or text by its key, or None. On SQLite it needs no thread, since readers never wait."""
        if not self._file:
            return await self.read(lambda connection: connection.scalar(query.statement, key))
        with self._translating_errors(check_file=False), self._lookup_lock:
            self._lookups = self._lookups or self._engine.raw_connection()
            driver: Any = self._lookups.driver_connection
            found = driver.execute(query.for_sqlite[0], key).fetchall()
        return found[0][0] if found else None

    async def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Run `work` and commit: all of it or none. It may run twice, so it must change nothing else."""
        if self._file:
            return await self._writer.write(work)
        return await self._in_thread(self.writing, work)

    async def select(self, query: sa.Executable) -> Sequence[Any]:
        return await self.read(lambda connection: connection.execute(query).all())

    async def execute(self, statement: sa.Executable) -> int:
        """Commit one statement, and return how many rows it changed."""
        return await self.write(lambda connection: connection.execute(statement).rowcount)

    def exclude_others(self, connection: sa.Connection) -> None:
        """Take a global lock until the transaction ends. On SQLite every writer already holds one."""
        if not self._file:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._file else postgresql.insert(table)

    async def reachable(self, within_s: float) -> bool:
        try:
            await asyncio.wait_for(self.select(sa.select(1)), within_s)
        except (Unavailable, TimeoutError):
            return False
        return True

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._writer.close()
        if self._lookups:
            self._lookups.close()
            self._lookups = None
        self._engine.dispose()

    async def _in_thread(
        self,
        opened: Callable[[], AbstractContextManager[sa.Connection]],
        work: Callable[[sa.Connection], T],
    ) -> T:
        def run() -> T:
            with opened() as connection:
                return work(connection)

        return await asyncio.get_running_loop().run_in_executor(self._threads, run)

    @contextmanager
    def _translating_errors(self, *, check_file: bool = True) -> Iterator[None]:
        try:
            # SQLite would go on writing to a deleted file, and every turn would be acknowledged and lost.
            if check_file and self._file and self._inode and self._file.stat().st_ino != self._inode:
                raise FileNotFoundError("the database file was replaced")
            yield
        except (sa.exc.IntegrityError, sqlite3.IntegrityError) as error:
            raise Conflict("Another request changed this first. Read it again, then retry.") from error
        except (sa.exc.DataError, sqlite3.DataError, OverflowError) as error:
            raise BadInput("A value is out of the range that can be stored.") from error
        except (sa.exc.DBAPIError, sqlite3.Error, sa.exc.TimeoutError, FileNotFoundError) as error:
            if self._inode or not self._file:
                log.error("The database failed: %s", _cause(error))
            raise Unavailable("The database is full or out of reach. Try again later.") from error

    def _connect(self) -> sa.Engine:
        try:
            engine = sa.create_engine(
                self.url,
                pool_size=CONNECTIONS + 2 * bool(self._file),  # For the writer, and for `look_up`.
                max_overflow=0,
                pool_timeout=_TIMEOUT_S,
                pool_pre_ping=not self._file,
                hide_parameters=True,
                connect_args={"timeout": _TIMEOUT_S} if self._file else _POSTGRES_LIMITS,
                json_serializer=json_text,
                json_deserializer=from_json,
            )
        except ImportError:
            raise BadInput("PostgreSQL needs its driver: pip install 'psycopg[binary]'.") from None
        if self._file:
            sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _cause(error: BaseException) -> str:
    return " ".join(str(getattr(error, "orig", error)).split())


def _parsed(text: str) -> sa.URL:
    """Parse a database URL or file name. The error omits the URL, since it may hold a password."""
    wrong = BadInput("The database URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")
    try:
        url = sa.make_url(text.strip() if "://" in text else f"sqlite:///{text.strip()}")
    except (sa.exc.ArgumentError, ValueError):
        raise wrong from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise wrong
    return url.set(drivername="sqlite", database=str(Path(url.database or "").expanduser().absolute()))

"""Connections and transactions. Async callers' SQL runs in a thread, if it could wait or take long."""

import asyncio
import json
import secrets
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Table, create_engine, event, func, make_url, select, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.pool import ConnectionPoolEntry

from shopclerk.core.db.inline import InlineConnection
from shopclerk.core.db.outages import MOVED_TO_POSTGRESQL, OutageLog, as_outage
from shopclerk.core.db.tables import write_checks
from shopclerk.core.errors import BadInput, StorageUnavailable
from shopclerk.core.extras import missing_extra

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

P = ParamSpec("P")
T = TypeVar("T")

_LOCK_WAIT_SECONDS = 30
# Without keepalives, a statement that was sent to a server that has vanished waits for two hours.
_POSTGRESQL_LIMITS = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_CHECK_BYTES = 512 * 1024  # enough for a few turns
# Seconds. Retrying beats a thread, which would hold the lock so long that the next write needed one too.
_LOCK_RETRY_PAUSES = (0.001, 0.002, 0.005, 0.01, 0.02)
_URL_HINT = "Leave database_url out for SQLite, or write it like postgresql://user@host/name."


class Database:
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
        except (ArgumentError, ValueError):
            raise BadInput(f"database_url is not a database address. {_URL_HINT}") from None
        # With no password, so that it can be shown and saved.
        self.address = (
            address._replace(password=None).difference_update_query(["password"]).render_as_string()
        )
        if address.get_backend_name() in ("postgres", "postgresql"):
            address = address.set(drivername="postgresql+psycopg")
        elif address.get_backend_name() != "sqlite":
            raise BadInput(f"{address.get_backend_name()} databases are not supported. {_URL_HINT}")
        self.is_sqlite = address.get_backend_name() == "sqlite"
        try:
            self.engine = create_engine(
                address,
                pool_size=10,
                max_overflow=30,
                pool_pre_ping=not self.is_sqlite,
                hide_parameters=True,  # they hold customers' words, and errors are logged
                json_serializer=partial(json.dumps, separators=(",", ":")),
                connect_args={"timeout": _LOCK_WAIT_SECONDS} if self.is_sqlite else _POSTGRESQL_LIMITS,
            )
        except ModuleNotFoundError:
            raise missing_extra("postgres", "PostgreSQL") from None
        event.listen(self.engine, "connect", _set_up_sqlite if self.is_sqlite else _set_up_postgresql)
        self._closed = False
        event.listen(self.engine, "checkin", self._close_if_late)
        # SQLite makes a waiting writer sleep and poll; threads of one process queue here instead.
        self._one_writer: AbstractContextManager[Any] = threading.Lock() if self.is_sqlite else nullcontext()
        # Async writers queue for a thread of their own, or while they wait they would take all the readers'.
        self._writers = ThreadPoolExecutor(1, "sqlite-writer") if self.is_sqlite else None
        self._inline = InlineConnection(self.engine) if self.is_sqlite else None
        self._write_checked = False  # whether `check_writable` has passed, and nothing has failed since
        self.outage_log = OutageLog()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """A connection with no transaction begun, as some of SQLite's pragmas need."""
        with self._translate_outages(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A connection whose statements all see the same snapshot."""
        with self.connect() as connection:
            if self.is_sqlite:
                connection.connection.cursor().execute("BEGIN")  # it can't fail, and this is quicker
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Keep it short: on SQLite it is the only writer.

        On PostgreSQL it is not, so lock the row that a decision rests on (`with_for_update`).
        """
        with self._translate_outages(), self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                # Taking the lock first means a transaction that reads and then writes can't fail half-way.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        return await asyncio.to_thread(
            _within, self.reading, lambda connection: work(connection, *args, **kw)
        )

    async def read_inline(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs
    ) -> T:
        """`read`, for a few rows by key. On SQLite that waits for nobody, and costs less than a thread."""
        if self._inline and (connection := self._inline.begin(writes=False)):
            with self._translate_outages(), self._inline:
                return work(connection, *args, **kw)
        return await self.read(work, *args, **kw)

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs) -> T:
        call = partial(_within, self.writing, lambda connection: work(connection, *args, **kw))
        return await asyncio.get_running_loop().run_in_executor(self._writers, copy_context().run, call)

    async def write_inline(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kw: P.kwargs
    ) -> T:
        """`write`, for a few rows by key. On SQLite it takes a thread only if the lock stays taken."""
        if self._inline:
            for pause in _LOCK_RETRY_PAUSES:
                if connection := self._inline.begin(writes=True):
                    with self._translate_outages(), self._inline:
                        return work(connection, *args, **kw)
                await asyncio.sleep(pause)
        return await self.write(work, *args, **kw)

    async def check_writable(self) -> None:
        """Commits a write that changes nothing, or raises `StorageUnavailable`.

        It is large at first and after a failure: a disk with no room for a turn may still take a small row.
        """
        await self.write(_write_padding, 2 if self._write_checked else _CHECK_BYTES)
        self._write_checked = True

    def close(self) -> None:
        if self._inline:
            self._inline.close()
        self._closed = True
        self.engine.dispose()

    def _close_if_late(self, _connection: object, entry: ConnectionPoolEntry) -> None:
        """A cancelled task's thread runs on, and may bring a connection back after `close`."""
        if self._closed:
            entry.close()

    @contextmanager
    def _translate_outages(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            outage = (
                StorageUnavailable(MOVED_TO_POSTGRESQL) if self._is_from_moving(error) else as_outage(error)
            )
            if outage is None:
                raise
            self._write_checked = False
            raise outage from error

    def _is_from_moving(self, error: Exception) -> bool:
        """After a move to PostgreSQL, the SQLite file refuses writes, and later loses its tables."""
        if not (self.is_sqlite and isinstance(error, DBAPIError)):
            return False
        if str(error.orig).startswith("no such table"):
            with self.engine.connect() as connection:
                return has_moved(connection)
        return str(error.orig) == MOVED_TO_POSTGRESQL


def has_moved(connection: Connection) -> bool:
    """Whether this is the SQLite file of a shop that is on PostgreSQL now."""
    triggers = text("SELECT 1 FROM sqlite_master WHERE name LIKE 'moved:%'")
    return connection.dialect.name == "sqlite" and bool(connection.scalar(triggers))


def insert(connection: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # slow to import, and a shop on SQLite never needs it

    return postgresql.insert(table)


def upsert(
    connection: Connection, table: Table, key: dict[str, Any], values: dict[str, Any], where: Any = None
) -> "sqlite.Insert | postgresql.Insert":
    """Adds a row, or gives `values` to the one that has this key, if `where` holds of it."""
    new = insert(connection, table).values(key | values)
    return new.on_conflict_do_update(index_elements=list(key), set_=values, where=where)


def advisory_lock(connection: Connection, name: str) -> None:
    """Transactions that pass the same name run one at a time. On SQLite all writers do already."""
    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


def _write_padding(connection: Connection, size: int) -> None:
    connection.execute(write_checks.insert().values(padding=secrets.token_hex(size // 2)))  # can't be packed
    connection.execute(write_checks.delete())


def _within(begin: Callable[[], AbstractContextManager[Connection]], work: Callable[[Connection], T]) -> T:
    with begin() as connection:
        return work(connection)


def _set_up_postgresql(connection: Any, _record: object) -> None:
    # A machine that loses power closes no connection, and by default its locks would stand for two hours.
    connection.execute(
        "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; "
        "SET tcp_user_timeout = 30000"
    )
    connection.commit()


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `reading` and `writing` say when a transaction begins
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;")
    connection.execute("PRAGMA secure_delete=ON")  # what is deleted is overwritten, in every build
    # By default each of an import's transactions would end in a checkpoint, which waits for the disk.
    connection.execute("PRAGMA wal_autocheckpoint=10000")

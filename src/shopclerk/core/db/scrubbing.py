"""Clears a SQLite file of the copies that deleted rows have left, while other writers carry on.

`secure_delete` zeroes a deleted row and every page that is freed. It misses the copy that a row leaves behind
when SQLite moves it to another page. VACUUM removes those, but stops every writer until it has copied the
whole file. Here, rows are deleted and inserted again unchanged, in short transactions, to free their pages.
"""

import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from shopclerk.core.db.database import Database

_BATCH_BYTES, _BATCH_ROWS = 4_000_000, 4000
# SQLite refills the first two or three pages of a deleted range instead of freeing them. So a batch begins
# that far inside the one before, on clean pages. A table's first pages are overwritten by all that refilling.
_OVERLAP_BYTES = 3 * 4096
_LEAST_IN_PAGE = 489  # of a long row's bytes; the rest may be in overflow pages, which never move
_LONGEST_POLL = 0.1  # seconds that a waiting writer sleeps before it tries the lock again
_READERS_WAIT_MS = 200
_PATIENCE_SECONDS = 25


def scrub(database: Database, harmless_tables: Collection[str], harmless_columns: Collection[str]) -> bool:
    """Returns False if a long read has kept the log from being emptied. It blocks.

    A table that is too large for one transaction is left alone if it is harmless. So is an index of a large
    table, if it has only numbers and harmless columns.
    """
    with database.connect() as connection:
        connection.detach()  # with these settings it must not go back to the pool
        run = connection.exec_driver_sql
        run("PRAGMA foreign_keys=OFF")
        if run("PRAGMA foreign_keys").scalar():
            raise RuntimeError("Foreign keys are still on, so deleting rows would cascade.")
        run("PRAGMA temp_store=MEMORY")  # or the rows would pass through a file that nobody clears
        run("PRAGMA cache_size=-100000")  # KB: a batch changes index pages all over, twice
        for table in _tables(connection):
            is_large = _is_large(connection, table)
            if is_large and table in harmless_tables:
                continue
            if is_large and _has_rowid(connection, table):
                _rewrite_in_batches(connection, table)
                _rebuild_indexes(connection, table, harmless_columns)
            else:
                _rewrite(connection, table, "")  # this frees its indexes' pages too
        return _empty_log(connection)


def _tables(connection: Connection) -> Sequence[str]:
    plain = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%' AND name NOT LIKE 'sqlite%'"
    return connection.exec_driver_sql(plain).scalars().all()


def _columns(connection: Connection, table: str) -> list[str]:
    names = connection.exec_driver_sql("SELECT name FROM pragma_table_info(?)", (table,)).scalars()
    return [f'"{name}"' for name in names]


def _has_rowid(connection: Connection, table: str) -> bool:
    sql = connection.exec_driver_sql("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).scalar_one()
    return "ROWID" not in sql.rpartition(")")[2].upper()


def _is_large(connection: Connection, table: str) -> bool:
    if _has_rowid(connection, table):
        return _batch_from(connection, table, None) is not None
    return bool(connection.exec_driver_sql(f'SELECT 1 FROM "{table}" LIMIT 1 OFFSET {_BATCH_ROWS}').scalar())


def _batch_from(connection: Connection, table: str, first: int | None) -> tuple[int, int] | None:
    """The rowids at which this batch ends and the next begins. None if it reaches the end of the table."""
    size = " + ".join(
        f"CASE typeof({c}) WHEN 'text' THEN length(CAST({c} AS BLOB)) ELSE ifnull(length({c}), 0) END"
        for c in _columns(connection, table)
    )
    after = "" if first is None else f"WHERE rowid >= {first}"
    total = in_pages = in_overlap = 0
    overlap: deque[tuple[int, int]] = deque()
    with connection.exec_driver_sql(f'SELECT rowid, {size} FROM "{table}" {after} ORDER BY rowid') as rows:
        for count, (rowid, length) in enumerate(rows, 1):
            own = min(length + 1, _LEAST_IN_PAGE)
            total, in_pages, in_overlap = total + length, in_pages + own, in_overlap + own
            overlap.append((rowid, own))
            while in_overlap - overlap[0][1] >= _OVERLAP_BYTES:
                in_overlap -= overlap.popleft()[1]
            if (total >= _BATCH_BYTES or count >= _BATCH_ROWS) and in_pages >= 2 * _OVERLAP_BYTES:
                return rowid, overlap[0][0]
    return None


def _rewrite_in_batches(connection: Connection, table: str) -> None:
    first, lower = None, "1"
    while batch := _batch_from(connection, table, first):
        last, first = batch
        _rewrite(connection, table, f"WHERE {lower} AND rowid <= {last}")
        lower = f"rowid >= {first}"
        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()  # or another writer would have to
    _rewrite(connection, table, f"WHERE {lower}")


def _rewrite(connection: Connection, table: str, where: str) -> None:
    run = connection.exec_driver_sql
    with _short_transaction(connection), _without_triggers(connection, table):
        # Read under the lock: a column that a migration has just added must not be lost.
        columns = ["rowid"] * _has_rowid(connection, table) + _columns(connection, table)
        names, slots = ", ".join(columns), ", ".join(f"c{n}" for n in range(len(columns)))
        run(f"CREATE TEMP TABLE held ({slots})")  # with no types, so that no value is converted
        run(f'INSERT INTO temp.held SELECT {names} FROM main."{table}" {where}')
        run(f'DELETE FROM main."{table}" {where}')
        run(f'INSERT INTO main."{table}" ({names}) SELECT * FROM temp.held')
        run("DROP TABLE temp.held")


@contextmanager
def _without_triggers(connection: Connection, table: str) -> Iterator[None]:
    """No row changes, so none may fire. They are back before the transaction ends, and nobody misses them."""
    its = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
    triggers = connection.exec_driver_sql(its, (table,)).all()
    for name, _ in triggers:
        connection.exec_driver_sql(f"DROP TRIGGER {connection.dialect.identifier_preparer.quote(name)}")
    yield
    for _, sql in triggers:
        connection.exec_driver_sql(sql)


def _rebuild_indexes(connection: Connection, table: str, harmless_columns: Collection[str]) -> None:
    of_text = """SELECT list.name, info.name FROM pragma_index_list(?) list, pragma_index_info(list.name) info
        LEFT JOIN pragma_table_info(?) kind ON kind.name = info.name
        WHERE ifnull(kind.type, '') NOT IN ('INTEGER', 'BIGINT', 'BOOLEAN')"""
    found = connection.exec_driver_sql(of_text, (table, table)).all()
    for index in sorted({index for index, column in found if column not in harmless_columns}):
        with _short_transaction(connection):
            connection.exec_driver_sql(f'REINDEX "{index}"')


@contextmanager
def _short_transaction(connection: Connection) -> Iterator[None]:
    """Afterwards it leaves the lock free for long enough that every waiting writer finds it so."""
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    began = time.monotonic()
    yield  # on an error the connection is closed, which rolls back
    connection.commit()
    held = time.monotonic() - began
    time.sleep(min(2 * held, 1.5 * _LONGEST_POLL))


def _empty_log(connection: Connection) -> bool:
    """Truncating stops writers while it waits for readers, so it waits only briefly each time."""
    run, deadline = connection.exec_driver_sql, time.monotonic() + _PATIENCE_SECONDS
    run(f"PRAGMA busy_timeout={_READERS_WAIT_MS}")
    while True:
        run("PRAGMA wal_checkpoint(PASSIVE)").all()  # copies the bulk, and stops nobody
        if not run("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(2 * _LONGEST_POLL)

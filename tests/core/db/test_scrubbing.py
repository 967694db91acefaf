"""What was deleted must leave the file's bytes, and all else must stay exactly as it was."""

import random
import re
import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import Engine, event
from sqlalchemy.exc import IntegrityError

from shopclerk.core.db import Database, scrub
from shopclerk.core.db.schema import sqlite_url

SCHEMA = """
CREATE TABLE people (id TEXT PRIMARY KEY, email TEXT, said TEXT, born INTEGER);
CREATE INDEX by_email ON people (email);
CREATE TABLE notes (
    number INTEGER PRIMARY KEY AUTOINCREMENT, person TEXT REFERENCES people (id) ON DELETE CASCADE, body BLOB
);
CREATE INDEX by_person ON notes (person);
CREATE TABLE tags (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE trail (line TEXT);
CREATE TRIGGER kept BEFORE DELETE ON trail BEGIN SELECT RAISE(ABORT, 'append-only'); END;
INSERT INTO trail VALUES ('first');
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def database(file):
    with closing(Database(sqlite_url(file))) as database:
        with database.connect() as connection:
            connection.connection.executescript(SCHEMA)
        yield database


def churn(database, people, seed=0):
    """Rows grow, which moves them between pages, and then a third are deleted. Returns who was."""
    draw, numbers = random.Random(seed), [*range(people)]
    with database.writing() as connection:
        many = connection.connection.cursor().executemany
        rows = [(f"id{n}", f"{draw.random():.4f}<{n}>", f"<{n}>", n) for n in numbers]
        many("INSERT INTO people VALUES (?, ?, ?, ?)", rows)
        many("INSERT INTO notes VALUES (NULL, ?, ?)", [(f"id{n}", f"<{n}>".encode()) for n in numbers])
        many("INSERT INTO tags VALUES (?)", [(row[1],) for row in rows])
        draw.shuffle(numbers)
        grown = [(f"<{n}>" * draw.choice((1, 9, 60, 700)), f"id{n}") for n in numbers]
        many("UPDATE people SET said = ? WHERE id = ?", grown)
        gone = numbers[: people // 3]
        many("DELETE FROM people WHERE id = ?", [(f"id{n}",) for n in gone])
        many("DELETE FROM tags WHERE name = ?", [(rows[n][1],) for n in gone])
    return set(gone)


def in_bytes(file):
    stored = b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*"))
    return {int(number) for number in set(re.findall(rb"<(\d+)>", stored))}


def contents(file):
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        queries = [f"rowid, * FROM {name}" for name in ("people", "notes", "trail", "sqlite_sequence")]
        return [connection.execute(f"SELECT {query}").fetchall() for query in (*queries, "* FROM tags")]


@pytest.mark.parametrize("people", [600, 6300], ids=["whole tables", "batches"])
def test_nothing_that_was_deleted_can_be_read_and_the_rest_is_unchanged(database, file, people):
    gone, before = churn(database, people), contents(file)
    with database.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    assert in_bytes(file) & gone  # what secure_delete alone leaves

    assert scrub(database, (), ("id", "person"))
    assert in_bytes(file) & gone == set()
    assert contents(file) == before
    with database.writing() as connection:  # no connection of the pool has lost its foreign keys
        connection.exec_driver_sql("DELETE FROM people")
        assert connection.exec_driver_sql("SELECT count(*) FROM notes").scalar() == 0


@pytest.mark.parametrize("table", ["people", "PEOPLE"])
def test_a_table_with_a_trigger_is_cleared_too_and_the_trigger_stays_unfired(database, file, table):
    gone = churn(database, 600)
    with database.writing() as connection:
        connection.exec_driver_sql(f"CREATE TRIGGER own AFTER DELETE ON {table} BEGIN DELETE FROM tags; END")
    before = contents(file)
    assert scrub(database, (), ())
    assert contents(file) == before and in_bytes(file) & gone == set()
    with database.writing() as connection:
        connection.exec_driver_sql("DELETE FROM people")
        assert connection.exec_driver_sql("SELECT count(*) FROM tags").scalar() == 0


@pytest.mark.parametrize("step", ["INSERT INTO main", "CREATE TRIGGER"])
def test_a_failure_halfway_through_a_table_loses_nothing(database, file, step):
    churn(database, 30)
    before = contents(file)

    def fail(connection, cursor, statement, *_):
        if statement.startswith(step):
            raise OSError("The disk is full.")

    event.listen(Engine, "before_cursor_execute", fail)
    try:
        with pytest.raises(OSError, match="full"):
            scrub(database, (), ())
    finally:
        event.remove(Engine, "before_cursor_execute", fail)
    assert contents(file) == before
    with pytest.raises(IntegrityError, match="append-only"), database.writing() as connection:
        connection.exec_driver_sql("DELETE FROM trail")


def test_others_write_while_it_waits_for_a_long_read(database, file):
    churn(database, 30)
    results = []
    scrubbing = threading.Thread(target=lambda: results.append(scrub(database, (), ())))
    with database.reading() as reader, closing(sqlite3.connect(file, 5, isolation_level=None)) as other:
        reader.exec_driver_sql("SELECT * FROM people").all()
        scrubbing.start()
        for _ in range(3):
            scrubbing.join(0.2)
            other.execute("INSERT INTO trail VALUES ('meanwhile')")
        assert scrubbing.is_alive()
    scrubbing.join()
    assert results == [True]
    assert file.with_name(f"{file.name}-wal").stat().st_size == 0

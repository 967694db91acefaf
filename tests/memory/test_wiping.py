"""What `secure_delete` leaves in a SQLite file, and its removal."""

import asyncio
import random
import re
import sqlite3
from contextlib import closing

import pytest

from shopclerk.db.database import Database
from shopclerk.workspace.sandbox.process import run_apart


@pytest.fixture
def file(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def db(file):
    """Rows that have moved between pages, some with overflow pages that look like b-tree pages."""
    rng = random.Random(1)
    with closing(Database(f"sqlite:///{file}")) as database, closing(database.engine.raw_connection()) as db:
        db.executescript("CREATE TABLE t (who, body); CREATE INDEX i ON t (who); BEGIN")
        for n in range(6000):
            who, length = f"<{rng.randrange(1500)}>", rng.randrange(300) if n % 100 else 9000
            db.execute("INSERT INTO t VALUES (?, ?)", (who, who + "\r" * length))
            db.execute("UPDATE t SET body = body || ? WHERE rowid = ?", ("y" * length, rng.randint(0, n)))
        db.executescript("DELETE FROM t WHERE who LIKE '%7>'; PRAGMA wal_checkpoint(TRUNCATE)")
        yield db


async def wipe(file, patience=30):
    return (await run_apart("shopclerk.chat.wiping", (str(file), patience), 60))["done"]


async def traces(file):
    """Read by another process, or this one would lose its locks."""
    cat = await asyncio.create_subprocess_exec("cat", file, f"{file}-wal", stdout=asyncio.subprocess.PIPE)
    return set(re.findall(rb"<\d*7>", (await cat.communicate())[0]))


async def test_no_copy_of_a_deleted_row_is_left_and_writes_made_meanwhile_are_kept(db, file):
    rows, writes = db.execute("SELECT * FROM t").fetchall(), 0
    assert await traces(file)
    wiping = asyncio.ensure_future(wipe(file))
    while not wiping.done():
        rows.append((f"<{writes}0>", "z" * 500))
        writes += db.execute("INSERT INTO t VALUES (?, ?)", rows[-1]).rowcount
        await asyncio.sleep(0.005)
    assert await wiping and db.execute("SELECT * FROM t").fetchall() == rows
    db.execute("UPDATE t SET body = upper(body)")  # no page that it had cached comes back
    assert not await traces(file)
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


async def test_a_long_read_is_reported_and_a_file_with_pointer_maps_is_rewritten(db, file):
    db.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
    with closing(sqlite3.connect(file, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM t")
        db.execute("DELETE FROM t WHERE who LIKE '%3>'")
        assert not await wipe(file, patience=0.1)
    assert await wipe(file)
    assert db.execute("PRAGMA freelist_count").fetchall() == [(0,)]
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

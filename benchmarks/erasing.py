"""How long other writers wait while a customer is erased from a large SQLite shop.

    python benchmarks/erasing.py [--chats N] [--catalog-mb N]

The rows are made up in SQL, at about the size of real ones. The defaults give a file of about 2 GB.
"""

import asyncio
import os
import sqlite3
import tempfile
import threading
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from time import monotonic

from shopclerk import Principal, Shop

LEAVER = Principal.customer("customer-7919-", email="customer-7919-@customers.example")
ORDERS = 216_000
_WHO = "'customer-' || (n * 7919 % 50000) || '-'"
_CHAT = "printf('%016x', {0} * 2654435761 % 4294967296)"
_BLANK = {"TEXT": "''", "JSON": "'[]'"}


def fill(file: Path, chats: int, catalog_mb: int) -> None:
    def add(table: str, count: int, **values: str) -> None:
        for _, name, kind, required, default, _ in database.execute(f"PRAGMA table_info({table})"):
            if required and default is None:
                values.setdefault(name, _BLANK.get(kind, "0"))
        numbers = f"WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n + 1 < {count})"
        names, cells = ", ".join(f'"{name}"' for name in values), ", ".join(values.values())
        database.execute(f"{numbers} INSERT INTO {table} ({names}) SELECT {cells} FROM r")

    def text(size: int) -> str:
        return f"hex(zeroblob({size // 4} + n * 31 % {size // 2}))"

    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-300000")
        add("products", catalog_mb * 750, id="'p' || n", position="n", description=text(1000))
        email = f"{_WHO} || '@customers.example'"
        add("orders", ORDERS, id="'o' || n", placed_at="n", customer_id=_WHO, email=email, status="'shipped'")
        add("order_lines", ORDERS * 3, order_id="'o' || (n / 3)", position="n % 3", quantity="1")
        principal = f"json_object('kind', 'customer', 'id', {_WHO}, 'email', {email})"
        owner = f"'customer:' || {_WHO}"
        add("conversations", chats, id=_CHAT.format("n"), owner=owner, principal=principal, state="'{}'")
        said = "'I am customer-' || (n / 3 * 7919 % 50000) || '-'"
        turn = {"text": said, "shown": text(8000), "messages": text(3000)}
        add(
            "entries",
            chats * 3,
            conversation_id=_CHAT.format("(n / 3)"),
            number="n % 3",
            client_id="n",
            **turn,
        )
        named = {"handle": "'p_' || n", "key": "'p' || n"}
        add("handles", chats * 20, conversation_id=_CHAT.format("(n / 20)"), **named)
    with file.open("rb+") as written:
        os.fsync(written)  # or the erasure's first checkpoint would wait for all of it


def traces(file: Path) -> int:
    """It must not run while the shop is open: closing the file would drop this process's locks on it."""
    found = 0
    for path in file.parent.glob(f"{file.name}*"):
        with path.open("rb") as stored:
            while piece := stored.read(2**26):
                found += piece.count(LEAVER.id.encode())
    return found


def write_until(file: Path, finished: threading.Event, waits: list[tuple[float, float]]) -> None:
    with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=10000")
        first = monotonic()
        while not finished.wait(0.02):
            began = monotonic()
            database.execute("INSERT INTO write_checks VALUES ('x')")
            waits.append((monotonic() - began, began - first))


def main() -> None:
    parser = ArgumentParser(description="Other writers' wait during an erasure.")
    parser.add_argument("--chats", type=int, default=30_000, help="of three turns each")
    parser.add_argument("--catalog-mb", type=int, default=900)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="erasing-") as folder:
        Path(folder, "shop.toml").write_text('name = "Large"\ncurrency = "USD"\n')
        Shop.open(folder, model="basic", lazy=True).close()
        fill(file := Path(folder, "data/shop.db"), options.chats, options.catalog_mb)
        before, finished, waits = traces(file), threading.Event(), []
        with Shop.open(folder, model="basic", lazy=True) as shop:
            retention = shop.retention
            writer = threading.Thread(target=write_until, args=(file, finished, waits))
            writer.start()
            began = monotonic()
            try:
                counts = asyncio.run(retention.erase(LEAVER))
            finally:
                took = monotonic() - began
                finished.set()
                writer.join()
        print(f"{file.stat().st_size / 1e9:.1f} GB. Erased {counts} in {took:.0f} s.")
        longest = ", ".join(f"{wait:.2f} s (at {at:.0f} s)" for wait, at in sorted(waits, reverse=True)[:5])
        print(f"The longest of {len(waits)} other writes: {longest}. Target: under 1 s.")
        print(f"Their id in the file's bytes: {before} times before, {traces(file)} after.")


if __name__ == "__main__":
    main()

"""Takes the last copies of deleted rows out of a SQLite file, while others go on writing to it.

`PRAGMA secure_delete` zeroes a row where it is, but not where it was. When SQLite moves rows between pages,
their bytes stay in the gap between a page's cell pointers and its cells. The only SQL that clears those is
VACUUM, which stops every writer for as long as it takes to copy the file. So the gaps are zeroed in place.
SQLite gives them no meaning (sqlite.org/fileformat.html), and no other byte is written.

It is a process of its own because closing a file drops all of a process's locks on it, SQLite's included.
"""

import os
import sqlite3
import struct
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from io import FileIO

from shopclerk.batches import batches
from shopclerk.workspace.sandbox.process import Answer, serve

_HEADER_BYTES = {b"\x02": 12, b"\x05": 12, b"\x0a": 8, b"\x0d": 8}  # by a b-tree page's first byte
# Other pages start with a page's number. In a file of up to twice this many, its first byte is 0 or 1.
_MOST_PAGES = 2**24
_LOCK_BYTE = 2**30  # its page holds nothing, and Windows doesn't let it be read
_PAGES_AT_ONCE = 5000
_PAUSE_SECONDS = 0.1  # a writer that is waiting looks again this often


def wipe(job: tuple[str, float]) -> Answer:
    """The job is the file, and how many seconds each step may wait for others."""
    path, patience = job
    connect = partial(sqlite3.connect, path, timeout=_PAUSE_SECONDS, isolation_level=None)
    with FileIO(path, "r+") as file, closing(connect()) as writer, closing(connect()) as copier:
        try:
            _Wiper(file, writer, copier, patience).run()
        except TimeoutError:
            return {"done": False}
    return {"done": True}


@dataclass
class _Wiper:
    file: FileIO
    writer: sqlite3.Connection
    copier: sqlite3.Connection  # a connection that is in a transaction can't make a checkpoint
    patience: float

    def run(self) -> None:
        self._empty_the_log()
        if self._pragma("auto_vacuum") or self._pragma("page_count") > _MOST_PAGES:
            # Its b-tree pages can't be told from the others.
            self._retry(lambda: bool(self.writer.execute("VACUUM")))
        else:
            before = self._pragma("data_version")
            self._sweep()
            if self._pragma("data_version") != before:  # a write may have moved a page behind the sweep
                self._empty_the_log()
                self._sweep()
        self._empty_the_log()

    def _sweep(self) -> None:
        pages = range(self._size, os.fstat(self.file.fileno()).st_size, self._size)
        for batch in batches((page for page in pages if self._residue(page)), _PAGES_AT_ONCE):
            self._retry(partial(self._zero, batch))
            os.fsync(self.file.fileno())
            if len(batch) == _PAGES_AT_ONCE:
                time.sleep(_PAUSE_SECONDS)

    def _zero(self, pages: Sequence[int]) -> bool:
        """With the write lock held and the whole log copied to the file, nothing else can change the file."""
        self._checkpoint("PASSIVE")  # so that little is left to copy while others wait
        with self.writer:
            self.writer.execute("BEGIN IMMEDIATE")
            if not self._retry_briefly(partial(self._checkpoint, "PASSIVE")):
                return False
            for page in pages:
                if gap := self._residue(page):
                    self.file.seek(gap.start)
                    self.file.write(bytes(len(gap)))
            # Any write makes other connections drop the pages that they have cached, gaps and all.
            self.writer.execute(f"PRAGMA user_version = {self._pragma('user_version')}")
        return True

    def _residue(self, page: int) -> range:
        """Where in the file the gap of the page at this offset is, unless it is all zeros."""
        self.file.seek(page)
        content = b"" if page == _LOCK_BYTE else self.file.read(self._size)
        if not (header := _HEADER_BYTES.get(content[:1])):
            return range(0)
        cells, end = struct.unpack_from(">HH", content, 3)
        start = header + 2 * cells
        gap = content[start : end or 2**16]
        return range(0) if gap == bytes(len(gap)) else range(page + start, page + start + len(gap))

    def _empty_the_log(self) -> None:
        def attempt() -> bool:
            self._checkpoint("PASSIVE")  # unlike the other kind, it lets writers go on
            return self._checkpoint("TRUNCATE")

        self._retry(attempt)

    def _checkpoint(self, mode: str) -> bool:
        busy, logged, copied = self.copier.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return bool(not busy and logged == copied)

    def _retry_briefly(self, attempt: Callable[[], bool]) -> bool:
        """Readers of an older snapshot hold a checkpoint back, and most end within milliseconds."""
        for _ in range(20):
            if attempt():
                return True
            time.sleep(_PAUSE_SECONDS / 20)
        return False

    def _retry(self, attempt: Callable[[], bool]) -> None:
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            try:
                if attempt():
                    return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            time.sleep(2 * _PAUSE_SECONDS)
        raise TimeoutError

    @cached_property
    def _size(self) -> int:
        return self._pragma("page_size")

    def _pragma(self, name: str) -> int:
        return int(self.writer.execute(f"PRAGMA {name}").fetchone()[0])


if __name__ == "__main__":
    serve(wipe)

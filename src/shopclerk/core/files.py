"""Reads files as people save them (Unicode, Windows code pages, gzip), and writes ours safely."""

import codecs
import csv
import gzip
import io
import re
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from shopclerk.core.errors import BadInput, as_full_disk
from shopclerk.core.languages.translation import Translatable

LARGEST_UNPACKED = 2_000_000_000
# Catalogs shrink 5 to 40 times, and a file that is made to exhaust its reader about 1,000 times.
_MOST_SHRUNK = 200
_ANY_RATIO_UP_TO = 20_000_000
UNICODE = ("utf_8", "utf_16")
# For files read with no shop at hand. A shop has fewer candidates, and so fewer ways to be wrong.
ENCODINGS = (*UNICODE, "cp949", "cp1252")
_SAMPLE_LINES = 2000
# A spreadsheet that expects another separator starts a cell at each semicolon, tab or line break.
_INNER_FORMULA = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])')
_INNER_GUARD = re.compile(r"""'(?<![^;\t\r\n]')(?=[ "]*[=+\-@＝＋－＠])""")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's content, unpacked if it is gzip. A file that can't be read is BadInput."""
    try:
        if not path.is_file():
            what = "is a folder" if path.is_dir() else "is not a file" if path.exists() else "does not exist"
            raise BadInput(f"{path} {what}. Give the path of a file.")
        with path.open("rb") as file:
            is_gzip = file.peek(2)[:2] == b"\x1f\x8b"
            yield io.BufferedReader(_LimitedReader(path, file), 2**16) if is_gzip else file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput("{file} can't be unpacked. Download or compress it again.", file=path) from None
    except OSError as error:
        unreadable = BadInput(f"{path} can't be read: {error.strerror}. Check its path and permissions.")
        raise as_full_disk(error) or unreadable from None  # the caller may write as it reads


@contextmanager
def open_text(path: Path, encoding: str = "") -> Iterator[TextIO]:
    """The file as a stream of text, in which lines end in "\\n"."""
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding or encoding_of(path)) as text:
            yield text
    except UnicodeError:
        raise not_text_error(path) from None


def encoding_of(path: Path, candidates: Sequence[str] = ENCODINGS) -> str:
    """The candidate in which the file reads best; of equals, the first."""
    from charset_normalizer import from_bytes

    with open_bytes(path) as file:
        # ASCII lines read the same in every candidate, and a catalog can be too big to hold in memory.
        sample = b"".join(islice((line for line in file if not line.isascii()), _SAMPLE_LINES))
    sample += b"\n" * (len(sample) % 2)  # UTF-16 comes in pairs of bytes
    # No threshold: listings full of ★ and ™ look like noise to the detector, yet are text.
    matches = from_bytes(sample, cp_isolation=[*candidates], threshold=inf, preemptive_behaviour=False)
    if (best := matches.best()) is None:
        raise not_text_error(path)
    if any("utf_8" in match.could_be_from_charset for match in matches):
        return "utf_8_sig"
    tied = (match for match in matches if (match.chaos, match.coherence) == (best.chaos, best.coherence))
    return min((name for match in tied for name in match.could_be_from_charset), key=candidates.index)


def named_encoding(name: str) -> str:
    """The codec for an encoding that a person has named."""
    try:
        "a".encode(name)  # refuses codecs that aren't for text, such as "zip"
    except (LookupError, ValueError):
        raise BadInput(f'"{name}" is not an encoding. Give one such as utf-8, cp1252 or cp932.') from None
    codec = codecs.lookup(name).name
    return "utf_8_sig" if codec == "utf-8" else codec


def not_text_error(path: Path) -> BadInput:
    return BadInput(
        Translatable(
            "{file} is not text, or its encoding is damaged. Unpack it if it is an archive; "
            'otherwise save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").',
            file=path,
        )
        + " A product or order file can also be read with --encoding NAME."
    )


def check_unpacked(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > min(LARGEST_UNPACKED, max(_ANY_RATIO_UP_TO, packed * _MOST_SHRUNK)):
        raise BadInput(
            "{file} unpacks to over {times} times its size, or to over 2 GB. "
            "Save it as a plain CSV file, in parts if it is that large.",
            file=path,
            times=_MOST_SHRUNK,
        )


def replace_text(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never part of either."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)
        draft.write_text(text, "utf-8", newline="")
        draft.replace(path)
    except OSError as error:
        raise BadInput(
            "{file} can't be saved: {cause}. Check its permissions and the free space on its disk.",
            file=path.name,
            cause=error.strerror,
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run it. A signed number is only a number."""
    return bool(re.match(r"\s*[=+\-@＝＋－＠]", cell)) and not re.fullmatch(r"[+-]\d+(?:\.\d+)?", cell)


def has_inner_formula(cell: str) -> bool:
    """Whether a spreadsheet that splits the cell would run a later part of it."""
    return bool(_INNER_FORMULA.search(cell))


def with_guards(cell: str) -> str:
    """The cell with an apostrophe before each part that a spreadsheet might run."""
    return _INNER_FORMULA.sub("'", f"'{cell}" if is_formula(cell) else cell)


def without_guards(text: str) -> str:
    """Takes out the apostrophes that `with_guards` puts in."""
    return _INNER_GUARD.sub("", text) if "'" in text else text


def csv_file(header: Sequence[str], rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """No cell of it can become a formula."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(map(with_guards, row) for row in (header, *rows))
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads Korean


class _LimitedReader(io.RawIOBase):
    def __init__(self, path: Path, packed: BinaryIO) -> None:
        self._path, self._packed = path, packed
        self._unpacked = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unpacked.readinto(buffer)
        check_unpacked(self._path, self._packed.tell(), self._unpacked.tell())
        return count

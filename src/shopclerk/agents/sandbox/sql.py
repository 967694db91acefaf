"""The process that runs one query. Before the SQL runs, it is shut off from all but a copy of its data.

A .csv column is typed as a number only if every cell in it is a plain one. What is unclear stays text.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from shopclerk.agents.sandbox.process import MB, QueryJob, WorkerAnswer, confine, forbid_writing, serve
from shopclerk.agents.sandbox.sheets import (
    IN_DOUBT,
    LARGEST_CELL,
    NUMBER,
    holds_codes,
    read_sheet,
    write_sheet,
)
from shopclerk.core.errors import Refusal, ShopclerkError
from shopclerk.core.languages import vocabulary

MOST_ROWS = 1_000_000
_HEADROOM = 256 * MB  # for Python's copy of the result, and what DuckDB's own limit doesn't count
_PIVOT = duckdb.StatementType.MULTI
_LIKE_AN_AMOUNT = rf"\D{{0,4}}\d[\d.,]*(?:\D{{0,4}}|{re.escape(IN_DOUBT)})"
_NOT_PLAIN = r"\p{Sc}|[,?%円]|\b[A-Z]{3}(?: |$)"
_OTHERS = {
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?",
    "BOOLEAN": "(?i)true|false",
}
_MOST_DECIMALS = 10

MACROS = f"""
-- Digits with a leading zero are a code.
CREATE MACRO _is_number(c) AS regexp_full_match(c, '{NUMBER}') AND NOT regexp_matches(c, '^0\\d');
CREATE MACRO number(cell) AS CASE WHEN _is_number(trim(cell::VARCHAR))
    THEN trim(cell::VARCHAR)::DECIMAL(28, {_MOST_DECIMALS}) END;
-- DuckDB's own division is in floating point, where 2.10 / 0.7 rounds up to 3.01.
CREATE MACRO "/"(a, b) AS decimal_division(
    a::DECIMAL(28, {_MOST_DECIMALS}), nullif(b::DECIMAL(28, {_MOST_DECIMALS}), 0), {_MOST_DECIMALS});
"""


class RefusedQuery(ShopclerkError):
    """The statement or its result breaks one of our rules."""


def answer(job: QueryJob) -> WorkerAnswer:
    sheets: dict[str, str] = {}
    db = duckdb.connect(
        config={
            "threads": 1,
            "memory_limit": f"{job.memory_mb}MiB",
            "temp_directory": "",
            "home_directory": "/",
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "enable_external_file_cache": False,
        }
    )
    confine(job.seconds, job.memory_mb * MB + _HEADROOM)
    try:
        _check(db, job.source)
        _load(db, job, sheets)
        forbid_writing()
        db.execute("SET enable_external_access = false; SET lock_configuration = true")
        return _run(db, job) | {"sheets": sheets}
    except (duckdb.OutOfMemoryException, MemoryError):
        return {"limit": "memory"}
    except duckdb.PermissionException:
        return {"error": "There are no other files, and no network. Name a table as FROM 'costs.csv'."}
    except Refusal as error:
        return {"error": f"{error} {error.hint}"}
    except RefusedQuery as error:
        return {"error": str(error)}
    except duckdb.Error as error:
        return {"error": _brief(error), "sheets": sheets, "columns": _columns(db, job)}


def _check(db: duckdb.DuckDBPyConnection, sql: str) -> None:
    types = [statement.type for statement in db.extract_statements(sql)]
    if len(types) != 1 or types[0] not in (duckdb.StatementType.SELECT, _PIVOT):
        raise RefusedQuery(
            "Send one SELECT statement. Its result is saved as a file, which later queries can read."
        )


def _load(db: duckdb.DuckDBPyConnection, job: QueryJob, sheets: dict[str, str]) -> None:
    db.execute("SET TimeZone = ?", [job.zone])
    db.execute(MACROS)
    copies = [path for name, parts in job.snapshot.tables.items() for path in _link(db, name, parts)]
    db.execute("SET allowed_paths = ?", [copies])
    for name, sql in job.snapshot.views.items():
        db.execute(f"CREATE VIEW {name} AS {sql}")
    for path, content in job.files.items():
        sheets[path] = load_sheet(db, path, content)
    for alias, path in job.aliases.items():
        db.execute(f"CREATE VIEW {quoted(alias)} AS FROM {quoted(path)}")


def _link(db: duckdb.DuckDBPyConnection, table: str, parts: Sequence[bytes]) -> list[str]:
    """A large shop's table would not fit in memory, so it is read as needed, from this process's own copy."""
    paths = [f"{table}-{number}.parquet" for number in range(len(parts))]
    for path, part in zip(map(Path, paths), parts, strict=True):
        path.write_bytes(part)
        path.chmod(0o400)
    db.execute(f"CREATE VIEW {table} AS FROM read_parquet({paths})")
    return paths


def _run(db: duckdb.DuckDBPyConnection, job: QueryJob) -> WorkerAnswer:
    relation = db.sql(job.source)
    if relation is None:
        raise RefusedQuery("Send one SELECT statement.")
    relation.limit(MOST_ROWS + 1).create("_result")
    [(count,)] = db.execute("SELECT count(*) FROM _result").fetchall()
    too_large = RefusedQuery(
        f"The result is over {MOST_ROWS:,} rows or {job.output_mb} MB. Filter, aggregate or drop columns."
    )
    if count > MOST_ROWS:
        raise too_large
    names, cells = db.table("_result").columns, ", ".join(as_text(db, "_result", job.digits))

    def rows() -> Iterator[Sequence[object]]:
        room, result = job.output_mb * MB, db.execute(f"SELECT {cells} FROM _result")
        while batch := result.fetchmany(2048):
            sizes = [len(cell or "") + 1 for row in batch for cell in row]
            if (room := room - sum(sizes)) < 0 or max(sizes) > LARGEST_CELL:
                raise too_large
            yield from batch

    if len(content := write_sheet(names, rows())) > job.output_mb * MB:
        raise too_large
    return {"table": base64.b64encode(content).decode()}


def _brief(error: duckdb.Error) -> str:
    """Without the echo of the query, or the list of a function's every signature."""
    rest = r"\n\s*(?:LINE \d|Candidate functions|Did you mean \"(?:pg|duckdb|sqlite)_)"
    return re.split(rest, str(error))[0]


def _columns(db: duckdb.DuckDBPyConnection, job: QueryJob) -> dict[str, str]:
    try:
        return {name: ", ".join(db.table(name).columns) for name in job.snapshot.views}
    except duckdb.Error:  # it failed before they were made
        return {}


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def load_sheet(db: DuckDBPyConnection, path: str, content: bytes) -> str:
    """Makes a table with the file's path for a name. Returns its columns, in words."""
    sheet = read_sheet(path, content)
    names = sheet.columns
    if not sheet.rows:  # a view's NULL fits any type, where a table's column would need one
        nulls = ", ".join(f"NULL AS {quoted(name)}" for name in names)
        db.execute(f"CREATE VIEW {quoted(path)} AS SELECT {nulls} WHERE false")
        return f"{', '.join(map(quoted, names))}, with no rows"
    del sheet  # its cells would count against the limit on memory
    Path("sheet.csv").write_bytes(content.replace(b"\r\n", b"\n").lstrip(b"\n"))
    db.execute(
        """CREATE TABLE _cells AS FROM read_csv('sheet.csv', columns = ?, header = true, auto_detect = false,
        delim = ',', quote = '"', escape = '"', max_line_size = ?)""",
        [dict.fromkeys(names, "VARCHAR"), 4 * LARGEST_CELL],
    )
    typed = {name: _typed(db, name) for name in names}
    values = ", ".join(f"{value} AS {quoted(name)}" for name, (value, _) in typed.items())
    db.execute(f"CREATE TABLE {quoted(path)} AS SELECT {values} FROM _cells; DROP TABLE _cells")
    return ", ".join(f"{quoted(name)} {words}" for name, (_, words) in typed.items())


def as_text(db: DuckDBPyConnection, table: str, digits: int) -> Iterator[str]:
    """An expression for each column. Decimals get the places that they need, and at least the currency's."""
    relation = db.table(table)
    for name, type in zip(map(quoted, relation.columns), relation.types, strict=True):
        if type.id == "decimal":
            needed = rf"max(length(regexp_extract({name}::VARCHAR, '\.(\d*?)0*$', 1)))"
            [(places,)] = db.execute(f"SELECT coalesce({needed}, 0) FROM {table}").fetchall()
            least = min(digits, int(str(dict(type.children)["scale"])))
            name += f"::DECIMAL(38, {min(max(places, least), _MOST_DECIMALS)})"
        elif type.id in ("double", "float"):  # averages and the like
            name = f"CASE WHEN isfinite({name}) THEN round({name}::DOUBLE, 6) END"
        yield f"{name}::VARCHAR"


def _typed(db: DuckDBPyConnection, name: str) -> tuple[str, str]:
    """The column's value in SQL, and its type in words."""
    cell = f"nullif(trim({quoted(name)}), '')"
    if holds_codes(name):  # an export puts an apostrophe before a code that looks like a number
        return f"regexp_replace({cell}, '^''', '')", "text"
    shapes = ", ".join(
        f"bool_and(regexp_full_match(c, '{shape}') AND try_cast(c AS {type}) IS NOT NULL)"
        for type, shape in _OTHERS.items()
    )
    [(filled, numbers, odd, percents, unclear, *fits)] = db.execute(
        f"""SELECT count(*), count(*) FILTER (_is_number(c)), first(c) FILTER (NOT _is_number(c)),
            bool_and(ends_with(c, '%') AND _is_number(rtrim(c, ' %'))),
            first(c) FILTER (regexp_full_match(c, ?) AND regexp_matches(c, ?)), {shapes}
        FROM (SELECT {cell} AS c FROM _cells) WHERE c NOT NULL""",
        [_LIKE_AN_AMOUNT, f"{_NOT_PLAIN}|{vocabulary.regex('cells.currency_word')}"],
    ).fetchall()
    if numbers == filled > 0:
        return _number(db, cell), "number"
    if percents:
        return _number(db, f"rtrim({cell}, ' %')"), "number (in %)"
    if unclear:
        why = "is unclear or in another unit: number() makes it NULL; ask, don't guess"
        return cell, f"text ({unclear[:30]!r} {why})"
    if numbers * 2 >= filled > 0:
        return cell, f"text ({filled - numbers} not numbers, like {odd[:30]!r}; number() makes those NULL)"
    type = next((type for type, fit in zip(_OTHERS, fits, strict=True) if fit), "")
    return (f"{cell}::{type}", type.lower()) if type else (cell, "text")


def _number(db: DuckDBPyConnection, cell: str) -> str:
    most = rf"max(length(regexp_extract({cell}, '\.(\d+)', 1)))"
    [(places,)] = db.execute(f"SELECT {most} FROM _cells").fetchall()
    return f"number({cell})::" + (f"DECIMAL(26, {min(places, _MOST_DECIMALS)})" if places else "BIGINT")


if __name__ == "__main__":
    serve(answer)

"""The parts that the views are cached in. A part's name changes whenever what it is made from does."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, cast, func, literal, select

from shopclerk.catalog.store import LogPosition, latest_log_position
from shopclerk.catalog.store.tables import promotion_running_at, promotions
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales import midnight
from shopclerk.commerce.sales.tables import SPANS, item_sales, sales_days, sales_items, sales_state
from shopclerk.core.db import now
from shopclerk.core.settings import Settings

_FORMAT = 5  # raise it when a table's columns or their meaning change
_SPAN = SPANS[-1]  # orders are cached in the ledger's own runs of days, so a new order remakes only one
_ORDER = orders.c[
    *("id", "number", "placed_at", "status", "customer_id", "email", "country", "region"),
    *("total", "discount", "shipping", "tax", "refunded"),
]
OF_ORDERS = ("_orders", "_lines")


@dataclass(frozen=True)
class CachePart:
    table: str
    version: str
    day: int = 0  # the first of its run of days

    @property
    def file(self) -> str:
        return f"{self.table}.{self.day}.{self.version}.parquet"

    def earlier(self, folder: Path) -> tuple[Path, LogPosition] | None:
        """A file of one of the catalog's tables that differs from this only by changes to the catalog."""
        for file in folder.glob(f"{self.table}.0.{self.version.partition('-')[0]}-*.parquet"):
            _, version, stamp, _ = file.name.split("-")
            return file, LogPosition(int(version), stamp)
        return None

    def placed(self, settings: Settings) -> ColumnElement[bool]:
        start, end = (_midnight(day, settings) for day in (self.day, self.day + _SPAN))
        return (orders.c.placed_at >= start) & (orders.c.placed_at < end)


def current(
    connection: Connection, settings: Settings, salt: str, tables: Collection[str]
) -> list[CachePart]:
    """The parts that these tables need. The database does the reading, so little of this holds the GIL."""
    basis = (
        _FORMAT,
        salt,
        settings.currency,
        settings.time_zone,
        connection.scalar(select(sales_state.c.basis)),
    )
    mark = latest_log_position(connection)
    parts = []
    for table in set(tables) - set(OF_ORDERS):
        if table == "_items":
            more: object = connection.scalar(select(_joined(*sales_items.c)))
        elif table in ("_prices", "_texts", "_reviews"):
            more = None
        else:
            more = connection.scalar(select(_joined(*promotions.c, promotion_running_at(now()))))
        parts.append(CachePart(table, f"{_digest(basis)}-{mark.version}-{mark.stamp}-{_digest(more)}"))
    if wanted := [table for table in OF_ORDERS if table in tables]:
        for day, contents in _runs(connection, settings):
            parts += [CachePart(table, _digest(basis, *contents), day) for table in wanted]
    return parts


def _runs(connection: Connection, settings: Settings) -> Iterator[tuple[int, list[object]]]:
    """Lines are too many to read each time, but a change to them shows in the ledger's sums and baskets."""
    firsts = sorted({day - day % _SPAN for day in connection.scalars(select(sales_days.c.day))})
    for first in firsts or [date(2000, 1, 1).toordinal()]:  # with no orders, the tables still have columns
        queries = (
            select(_joined(*_ORDER)).where(CachePart("", "", first).placed(settings)),
            select(_joined(*sales_days.c)).where(sales_days.c.day.between(first, first + _SPAN - 1)),
            select(_joined(*item_sales.c)).where(item_sales.c.span == _SPAN, item_sales.c.day == first),
        )
        yield first, [connection.scalar(query) for query in queries]


def _joined(*columns: ColumnElement[Any]) -> ColumnElement[str]:
    row: ColumnElement[str] = literal("")
    for column in columns:
        row = row + func.coalesce(cast(column, Text), "") + "|"
    return func.aggregate_strings(row, "\n")


def _digest(*values: object) -> str:
    return sha256("\0".join(map(str, values)).encode()).hexdigest()[:24]


def _midnight(day: int, settings: Settings) -> datetime:
    return midnight(date.fromordinal(max(day, 2)), settings.zone)

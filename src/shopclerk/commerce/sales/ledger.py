"""Keeps the ledger in step with the orders, by counting again each day that has an uncounted order."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, field
from datetime import date, datetime
from fnmatch import translate
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    delete,
    exists,
    func,
    literal,
    select,
    type_coerce,
    update,
)

from shopclerk.commerce.orders import IMPORT_COMMITTED, finish_staged_import
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.sales.order_values import ORDER_AMOUNTS
from shopclerk.commerce.sales.periods import DAY, midnight
from shopclerk.commerce.sales.tables import SPANS, item_sales, sales_days, sales_items, sales_state
from shopclerk.commerce.sales.tally import ITEM_SUMS, LINE_AMOUNTS, Charge, DayTally, OrderAmounts, TallyLine
from shopclerk.core.db import Database, insert_tuples, pause_for_writers
from shopclerk.core.languages import vocabulary
from shopclerk.core.settings import Settings
from shopclerk.core.text import one_line

_ORDERS_A_STEP = 150
_DAYS_A_STEP = 31
_DISCOUNT = vocabulary.pattern("sales.discount")
_POSTAGE = vocabulary.pattern("sales.postage")


class LedgerItem(NamedTuple):
    product_id: str
    variant_id: str
    sku: str
    title: str
    label: str


@dataclass(frozen=True)
class LedgerItems:
    ids: dict[LedgerItem, int] = field(default_factory=dict)  # counted from zero, in order
    not_products: dict[int, Charge] = field(default_factory=dict)


class Ledger:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._zone = settings.zone
        self._currency = settings.currency
        patterns = [
            [one_line(pattern).casefold() for pattern in listed]
            for listed in (settings.sales.not_products, settings.sales.adjustments)
        ]
        self._not_a_product, self._adjustment = (
            re.compile("|".join(map(translate, listed)) or "(?!)") for listed in patterns
        )
        self._basis = json.dumps([settings.time_zone, patterns])
        self._items = LedgerItems()

    def is_current(self, connection: Connection) -> bool:
        behind = exists().where(orders.c.uncounted.is_(True))
        return not connection.scalar(select(behind | IMPORT_COMMITTED | (sales_state.c.basis != self._basis)))

    def catch_up(self, progress: Callable[[int], None] | None = None) -> None:
        """In short transactions. `progress` gets the number of orders that each one counted."""
        while True:
            finish_staged_import(self._database, self._currency)
            with pause_for_writers(self._database), self._database.writing() as connection:
                counted = self._step(connection)
            if not counted:
                return
            if progress:
                progress(counted)

    def items(self, connection: Connection) -> LedgerItems:
        """Shared between threads, so it is replaced and never changed."""
        known = self._items
        new = connection.execute(
            select(sales_items).where(sales_items.c.id >= len(known.ids)).order_by(sales_items.c.id)
        ).all()
        if new:
            known = self._items = self._with(known, (LedgerItem(*row[1:]) for row in new))
        return known

    def tally(
        self, connection: Connection, known: LedgerItems, start: datetime, end: datetime
    ) -> tuple[DayTally, LedgerItems]:
        """The orders placed from `start` until `end`, and `known` with any items that are new among them."""
        placed = (orders.c.placed_at >= start) & (orders.c.placed_at < end)
        columns = [order_lines.c[name] for name in ("order_id", "quantity", *LedgerItem._fields)]
        amounts = [type_coerce(order_lines.c[name], BigInteger) for name in LINE_AMOUNTS]
        query = select(*amounts, *columns).join(orders).where(placed)
        query = query.order_by(order_lines.c.order_id, order_lines.c.position)
        rows: list[Any] = list(connection.execute(query))
        names = [row[5:] for row in rows]
        if new := [LedgerItem(*name) for name in dict.fromkeys(names) if name not in known.ids]:
            known = self._with(known, new)
        lines: defaultdict[str, list[TallyLine]] = defaultdict(list)
        for row, name in zip(rows, names, strict=True):
            lines[row[3]].append((known.ids[name], row[4], row[0], row[1], row[2]))
        tally = DayTally(known.not_products)
        for id, *sale in connection.execute(select(orders.c.id, *ORDER_AMOUNTS).where(placed)):
            tally.add(OrderAmounts(*sale), lines[id])
        return tally, known

    def _with(self, known: LedgerItems, new: Iterable[LedgerItem]) -> LedgerItems:
        grown = LedgerItems(dict(known.ids), dict(known.not_products))
        for id, item in enumerate(new, len(known.ids)):
            grown.ids[item] = id
            names = [text.casefold() for text in (item.title, item.sku) if text]
            if any(map(self._not_a_product.match, names)):
                grown.not_products[id] = self._charge(names)
        return grown

    def _charge(self, names: list[str]) -> Charge:
        if any(map(_DISCOUNT.search, names)):
            return "discount"
        is_adjustment = any(map(self._adjustment.match, names)) and not any(map(_POSTAGE.search, names))
        return "adjustment" if is_adjustment else "other"

    def _step(self, connection: Connection) -> int:
        if connection.scalar(select(sales_state.c.basis).with_for_update()) != self._basis:
            self._start_again(connection)
        taken = self._take(connection)
        changed = {self._day(moment) for moments in taken for moment in moments if moment}
        stored = known = self.items(connection)
        for day in changed:
            start, end = midnight(day, self._zone), midnight(day + DAY, self._zone)
            tally, known = self.tally(connection, known, start, end)
            _store(connection, day.toordinal(), tally)
        new = list(known.ids.items())[len(stored.ids) :]
        insert_tuples(connection, sales_items, [(id, *item) for item, id in new])
        _roll_up(connection, {day.toordinal() for day in changed})
        return len(taken)

    def _take(self, connection: Connection) -> list[tuple[datetime, datetime | None]]:
        """Marks some days' orders as counted before they are read, so that a later change is never missed."""
        uncounted = orders.c.uncounted.is_(True)
        earliest = select(orders.c.placed_at).where(uncounted).order_by(orders.c.placed_at)
        moments = connection.scalars(earliest.limit(_ORDERS_A_STEP)).all()
        if not moments:
            return []
        last = sorted(set(map(self._day, moments)))[:_DAYS_A_STEP][-1]
        placed = (orders.c.placed_at >= moments[0]) & (orders.c.placed_at < midnight(last + DAY, self._zone))
        free = select(orders.c.id).where(uncounted, placed).with_for_update(skip_locked=True).correlate(None)
        take = update(orders).where(orders.c.id.in_(free)).values(uncounted=False)
        taken = connection.execute(take.returning(orders.c.placed_at, orders.c.counted_at)).all()
        moved = orders.c.uncounted.is_(False) & orders.c.counted_at.is_distinct_from(orders.c.placed_at)
        connection.execute(
            update(orders).where(placed, moved).values(uncounted=False, counted_at=orders.c.placed_at)
        )
        return [(row.placed_at, row.counted_at) for row in taken]

    def _start_again(self, connection: Connection) -> None:
        connection.execute(delete(sales_days))
        connection.execute(delete(item_sales))
        connection.execute(update(orders).where(orders.c.uncounted.is_(False)).values(uncounted=True))
        connection.execute(update(sales_state).values(basis=self._basis))

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()


def _store(connection: Connection, day: int, tally: DayTally) -> None:
    connection.execute(delete(sales_days).where(sales_days.c.day == day))
    connection.execute(delete(item_sales).where(item_sales.c.span == 1, item_sales.c.day == day))
    if tally.items or any(astuple(tally.day)):
        baskets = json.dumps(tally.baskets, separators=(",", ":"))
        insert_tuples(connection, sales_days, [(day, *astuple(tally.day), baskets)])
    insert_tuples(
        connection, item_sales, [(1, day, id, *tally.items[id].values()) for id in sorted(tally.items)]
    )


def _roll_up(connection: Connection, changed: set[int]) -> None:
    rows = item_sales.c
    for shorter, span in pairwise(SPANS):
        for first in {day - day % span for day in changed}:
            connection.execute(delete(item_sales).where(rows.span == span, rows.day == first))
            sums = select(
                literal(span), literal(first), rows.item, *(func.sum(rows[name]) for name in ITEM_SUMS)
            )
            parts = sums.where(rows.span == shorter, rows.day.between(first, first + span - 1))
            connection.execute(item_sales.insert().from_select(list(rows), parts.group_by(rows.item)))

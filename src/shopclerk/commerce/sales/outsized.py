"""Finds the one order that is large enough to distort a period's figures."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import BigInteger, exists, select, type_coerce

from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales.ledger_reader import LedgerReader
from shopclerk.commerce.sales.periods import DAY, Period, midnight
from shopclerk.core.money import Money

_LEAST_PERCENT = 5  # of the period's sales
_LEAST_TIMES = 20  # the average of its other orders
_REVERSED_WITHIN = 30 * DAY


@dataclass(frozen=True, kw_only=True)
class OutsizedOrder:
    day: date
    value: Money
    is_reversed: bool  # refunded in full, or matched by a credit note
    average_without: Money  # the period's average order value


def outsized_order(
    reader: LedgerReader, period: Period, sold: int, count: int, *, until: datetime | None = None
) -> OutsizedOrder | None:
    """`sold` and `count` are the period's sales and orders. Only days that sold enough are searched."""
    if count < 2 or sold <= 0:
        return None
    least = max(sold * _LEAST_PERCENT // 100, sold * _LEAST_TIMES // (count - 1 + _LEAST_TIMES))
    zone, found = reader.settings.zone, list[Any]()
    goods = type_coerce(orders.c.total - orders.c.shipping - orders.c.tax, BigInteger)
    for day in (date.fromordinal(n) for n, sums in reader.days(period).items() if sums.gross >= least):
        end = midnight(day + DAY, zone)
        placed = orders.c.placed_at >= midnight(day, zone), orders.c.placed_at < min(end, until or end)
        query = select(goods.label("goods"), *orders.c["placed_at", "total", "refunded", "status"])
        query = query.where(*placed, orders.c.status != "cancelled").order_by(goods.desc())
        found += reader.connection.execute(query.limit(1)).all()
    if not found or (order := max(found, key=lambda row: row.goods)).goods < least:
        return None
    soon = orders.c.placed_at.between(order.placed_at, order.placed_at + _REVERSED_WITHIN)
    credited = select(exists().where(soon, orders.c.total == -order.total))
    is_refunded = order.refunded >= order.total or order.status == "returned"
    return OutsizedOrder(
        day=order.placed_at.astimezone(zone).date(),
        value=reader.money(order.goods),
        is_reversed=is_refunded or bool(reader.connection.scalar(credited)),
        average_without=reader.money(Decimal(sold - order.goods) / (count - 1)),
    )

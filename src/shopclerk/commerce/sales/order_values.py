"""What single orders are worth, by the ledger's own arithmetic."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, select, type_coerce

from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales.tally import OrderAmounts, order_sales

ORDER_AMOUNTS = (
    orders.c.status,
    *(type_coerce(orders.c[name], BigInteger) for name in OrderAmounts._fields[1:]),
)


class KeptOrder(NamedTuple):
    id: str
    placed_at: datetime
    zoneless: bool
    visitor: str
    net: int  # sales, in millionths


def kept_orders(
    connection: Connection, *which: ColumnElement[bool], limit: int | None = None
) -> list[KeptOrder]:
    """Newest first, without credit notes and those that were cancelled, returned or refunded in full."""
    query = select(*orders.c["id", "placed_at", "zoneless", "visitor"], *ORDER_AMOUNTS)
    query = query.where(orders.c.status.not_in(["cancelled", "returned"]), *which)
    rows = connection.execute(query.order_by(orders.c.placed_at.desc()).limit(limit))
    valued = (KeptOrder._make((*row[:4], order_sales(OrderAmounts(*row[4:]), ())[0])) for row in rows)
    return [order for order in valued if order.net > 0]

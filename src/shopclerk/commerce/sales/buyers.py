"""Sales by customer and by place. The ledger keeps neither, so these read the orders."""

import hmac
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, select, true, type_coerce

from shopclerk.commerce.orders import country_name, region_name
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.sales.order_values import ORDER_AMOUNTS
from shopclerk.commerce.sales.tally import LINE_AMOUNTS, OrderAmounts, order_sales
from shopclerk.core.db import AMOUNT_DIGITS

CUSTOMER_LABEL = re.compile(r"c[0-9a-f]{12}")


def customer_label(salt: str, who: str) -> str:
    """What a model knows a customer by. `who` is their id or, if they have none, their e-mail address."""
    return who and "c" + hmac.digest(salt.encode(), who.encode(), "sha256").hex()[:12]


@dataclass(slots=True)
class _Totals:
    orders: int = 0
    millionths: int = 0

    @property
    def net_sales(self) -> Decimal:
        return Decimal(self.millionths).scaleb(-AMOUNT_DIGITS)


@dataclass(slots=True)
class PlaceSales(_Totals):
    customers: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Buyer(_Totals):
    """The details are the latest that any of their orders gives."""

    id: str = ""
    name: str = ""
    email: str = ""
    country: str = ""
    accepts_marketing: bool | None = None  # at `email`
    first_order: datetime | None = None
    last_order: datetime | None = None

    @property
    def shown_as(self) -> str:
        return self.name or self.email or f"#{self.id}"


def sales_by_place(
    connection: Connection, which: ColumnElement[bool], *, by_region: bool
) -> dict[tuple[str, str], PlaceSales]:
    """By country and region. Either is "" where the orders don't say."""
    places: defaultdict[tuple[str, str], PlaceSales] = defaultdict(PlaceSales)
    for row, net, is_order in _orders(connection, which):
        place = places[country_name(row.country), region_name(row.region) if by_region else ""]
        place.orders += is_order
        place.millionths += net
        if is_order and (who := row.customer_id or row.email):
            place.customers.add(who)
    return dict(places)


def read_buyers(connection: Connection, counted: tuple[datetime, datetime]) -> dict[str, Buyer]:
    """By id or e-mail address. Only orders placed within `counted` add to a customer's totals."""
    buyers: defaultdict[str, Buyer] = defaultdict(Buyer)
    consent: dict[str, bool] = {}  # the last word for each address, whichever account it was said from
    for row, net, is_order in _orders(connection, true()):
        if not (who := row.customer_id or row.email):
            continue
        if row.accepts_marketing is not None:
            consent[row.email or who] = row.accepts_marketing
            if not row.email and who in buyers and not row.accepts_marketing:
                consent[buyers[who].email or who] = False
        buyer = buyers[who]
        buyer.id, buyer.email = row.customer_id, row.email or buyer.email
        buyer.name, buyer.country = row.customer_name or buyer.name, row.country or buyer.country
        if counted[0] <= row.placed_at < counted[1]:
            buyer.orders += is_order
            buyer.millionths += net
        if is_order:
            buyer.first_order, buyer.last_order = buyer.first_order or row.placed_at, row.placed_at
    for who, buyer in buyers.items():
        buyer.accepts_marketing = consent.get(buyer.email or who)
    return dict(buyers)


def _orders(connection: Connection, which: ColumnElement[bool]) -> Iterator[tuple[Any, int, bool]]:
    """Oldest first, each with its net sales and whether it counts as an order."""
    # Only where the total is nothing or less do the lines decide whether anything was sold.
    lines: defaultdict[str, list[Any]] = defaultdict(list)
    amounts = (type_coerce(column, BigInteger) for column in order_lines.c[*LINE_AMOUNTS])
    unsure = select(orders.c.id).where(which, orders.c.total <= Decimal(0))
    query = select(*order_lines.c["order_id", "position", "quantity"], *amounts)
    for id, *line in connection.execute(query.where(order_lines.c.order_id.in_(unsure))):
        lines[id].append(line)
    about = orders.c["id", "placed_at", "customer_id", "customer_name", "email", "accepts_marketing"]
    heads = select(*ORDER_AMOUNTS, *about, orders.c.country, orders.c.region).where(which)
    # A file may give only the day. Then a refusal of marketing must be the last word.
    heads = heads.order_by(orders.c.placed_at, orders.c.accepts_marketing.is_(False))
    for row in connection.execute(heads.execution_options(yield_per=2000)):
        yield row, *order_sales(OrderAmounts(*row[:6]), lines.get(row.id, ()))

"""Ties a separate credit note to the orders that it pays back. It names only a customer and goods."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from sqlalchemy import Connection, Select, select

from shopclerk.commerce.orders import Order, OrderLine, read_orders
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales.order_values import KeptOrder
from shopclerk.core.db import InJsonList, millionths

_WHO = orders.c["customer_id", "email"]


def less_credit_notes(connection: Connection, kept: Sequence[KeptOrder], currency: str) -> list[KeptOrder]:
    """The same orders, less what their customers were credited for them. One with nothing left is dropped."""
    if not kept:
        return []
    is_note = (orders.c.total < Decimal(0)) & (orders.c.status != "cancelled")
    later = orders.c.placed_at >= min(order.placed_at for order in kept)
    notes = _customers(connection, select(*_WHO).where(is_note, later))
    these = InJsonList(orders.c.id, json.dumps([order.id for order in kept]))
    ids, emails = (
        a & b for a, b in zip(notes, _customers(connection, select(*_WHO).where(these)), strict=True)
    )
    theirs = InJsonList(orders.c.customer_id, json.dumps([*ids])) | InJsonList(
        orders.c.email, json.dumps([*emails])
    )
    query = select(orders).where(theirs, orders.c.status != "cancelled")
    history = read_orders(connection, query.order_by(orders.c.placed_at, orders.c.total.desc()), currency)
    accounts = {order.email: order.customer_id for order in history if order.email and order.customer_id}
    by_customer = defaultdict[str, list[Order]](list)
    for order in history:
        by_customer[order.customer_id or accounts.get(order.email, order.email)].append(order)
    credited = Counter[str]()
    for own in by_customer.values():
        for id, amount in _credits(own):
            credited[id] += amount
    return [order._replace(net=net) for order in kept if (net := order.net - credited[order.id]) > 0]


def _customers(connection: Connection, query: Select[str, str]) -> tuple[set[str], set[str]]:
    """The ids, and the addresses."""
    rows = connection.execute(query.distinct()).all()
    return {id for id, _ in rows if id}, {email for _, email in rows if email}


def _credits(history: Sequence[Order]) -> Iterator[tuple[str, int]]:
    """An order's id, and an amount. Each unit that comes back is taken to be the last that was bought."""
    bought: list[str] = []
    units = defaultdict[str, Counter[str]](Counter)  # of each item, that each order has left; oldest first
    for order in history:
        if order.total.amount >= 0:
            bought.append(order.id)
            for line in order.lines:
                units[_item(line)][order.id] += max(line.quantity, 0)
            continue
        whole = -millionths((order.total - order.shipping - order.tax).amount)
        if not order.lines and len(bought) == 1:
            yield bought[0], whole
        back = [(line, abs(line.price.amount) if line.price else 1) for line in order.lines]
        worth = sum(abs(line.quantity) * price for line, price in back)
        for line, price in back if worth else ():
            left, wanted = units[_item(line)], abs(line.quantity)
            for id in reversed(left):
                taken = min(left[id], wanted)
                left[id], wanted = left[id] - taken, wanted - taken
                yield id, round(whole * taken * price / worth)


def _item(line: OrderLine) -> str:
    return (line.sku or line.variant_id or f"{line.title} {line.label}").casefold()

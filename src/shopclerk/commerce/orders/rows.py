"""Orders to rows and back. Nothing here knows who may see an order."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, Select, Text, bindparam, delete, select

from shopclerk.commerce.orders import edits
from shopclerk.commerce.orders.erased import erased_order_ids, without_customer
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.orders.types import Order, OrderLine, Shipment
from shopclerk.core.db import InJsonList, Prepared, insert, insert_tuples, millionths
from shopclerk.core.errors import BadInput
from shopclerk.core.money import Money

_AMOUNTS = ("total", "discount", "shipping", "tax", "refunded")
_KEPT = ("id", "counted_at")
_FIELDS = (
    *("id", "number", "placed_at", "zoneless", "status", "customer_id", "email", "address"),
    *("country", "region", "customer_name", "accepts_marketing", "cart", "visitor"),
)
_LINE_FIELDS = ("product_id", "variant_id", "sku", "title", "label", "quantity")
_LINE_AMOUNTS = ("price", "discount", "refunded")
_line_values, _line_amounts = attrgetter(*_LINE_FIELDS), attrgetter(*_LINE_AMOUNTS)
_SHIPMENTS = TypeAdapter(tuple[Shipment, ...])
_LINES = Prepared(
    select(order_lines)
    .where(InJsonList(order_lines.c.order_id, bindparam("ids", type_=Text)))
    .order_by(order_lines.c.position)
)


def store_orders(connection: Connection, batch: Sequence[Order], currency: str) -> None:
    """Stores orders from the shop's own records. A customer's change that they don't have yet is kept."""
    incoming = {order.id: order for order in batch}
    kept = edits.kept(connection, incoming, lambda id: read_order(connection, id, currency))
    _store(connection, [kept.get(order.id, order) for order in batch], currency)


def save_order_change(connection: Connection, before: Order, after: Order, currency: str) -> None:
    """Stores a customer's change, and records what it replaced."""
    _store(connection, [after], currency)
    edits.record(connection, before, after)


def _store(connection: Connection, batch: Sequence[Order], currency: str) -> None:
    latest = {order.id: order for order in batch}
    for order in batch:
        check_order(order, currency)
    # The next import or sync still has the erased customer in it, and must not bring them back.
    anonymous = erased_order_ids(connection, batch)
    latest |= {id: without_customer(latest[id]) for id in anonymous}
    upsert = insert(connection, orders)
    changes: dict[str, Any] = {column.name: column for column in upsert.excluded if column.name not in _KEPT}
    changes["anonymised"] = orders.c.anonymised | upsert.excluded.anonymised
    connection.execute(
        upsert.on_conflict_do_update(index_elements=["id"], set_=changes),
        [_order_row(order) | {"anonymised": order.id in anonymous} for order in latest.values()],
    )
    connection.execute(delete(order_lines).where(order_lines.c.order_id.in_(latest)))
    lines = [_line_row(order, *line) for order in latest.values() for line in enumerate(order.lines)]
    insert_tuples(connection, order_lines, lines)


def read_orders(connection: Connection, query: Select[Any], currency: str) -> tuple[Order, ...]:
    """The orders that `query` selects, in its order, with their lines."""
    return _with_lines(connection, connection.execute(query).all(), currency)


def read_prepared_orders(
    connection: Connection, query: Prepared, values: Mapping[str, Any], currency: str
) -> tuple[Order, ...]:
    return _with_lines(connection, query.rows(connection, values), currency)


def _with_lines(connection: Connection, found: Sequence[Row[Any]], currency: str) -> tuple[Order, ...]:
    if not found:
        return ()
    lines: defaultdict[str, list[OrderLine]] = defaultdict(list)
    for row in _LINES.rows(connection, {"ids": json.dumps([row.id for row in found])}):
        price, discount, refunded = (None if a is None else Money(a, currency) for a in _line_amounts(row))
        fields = {name: getattr(row, name) for name in _LINE_FIELDS}
        lines[row.order_id].append(OrderLine(price=price, discount=discount, refunded=refunded, **fields))
    return tuple(_order(row, lines[row.id], currency) for row in found)


def read_order(connection: Connection, id: str, currency: str) -> Order | None:
    return next(iter(read_orders(connection, select(orders).where(orders.c.id == id), currency)), None)


def lock_order(connection: Connection, id: str) -> None:
    connection.execute(select(orders.c.id).where(orders.c.id == id).with_for_update())


def check_order(order: Order, currency: str) -> None:
    if order.placed_at.utcoffset() is None:
        raise BadInput(f"Order {order.number} has a time with no time zone. Give placed_at one.")
    prices = {money for line in order.lines for money in _line_amounts(line) if money}
    for money in (*(getattr(order, name) for name in _AMOUNTS), *prices):
        if money.currency != currency:
            raise BadInput(
                f"Order {order.number} is in {money.currency}, but this shop sells in {currency}. "
                "Convert it or leave it out."
            )
        try:
            millionths(money.amount)
        except ValueError as error:
            raise BadInput(f"Order {order.number} can't be stored: {error}") from None


def _order_row(order: Order) -> dict[str, Any]:
    return {
        **{name: getattr(order, name) for name in _FIELDS},
        "email": order.email.strip().lower(),
        "shipments": _SHIPMENTS.dump_python(order.shipments, mode="json"),
        **{name: getattr(order, name).amount for name in _AMOUNTS},
    }


def _line_row(order: Order, position: int, line: OrderLine) -> tuple[object, ...]:
    """In the order of the table's columns."""
    amounts = [millionths(money.amount) if money else None for money in _line_amounts(line)]
    return (order.id, position, *_line_values(line), *amounts)


def _order(row: Row[Any], lines: Sequence[OrderLine], currency: str) -> Order:
    values: dict[str, Any] = {name: getattr(row, name) for name in _FIELDS}
    values |= {name: Money(getattr(row, name), currency) for name in _AMOUNTS}
    return Order(lines=tuple(lines), shipments=_SHIPMENTS.validate_python(row.shipments), **values)

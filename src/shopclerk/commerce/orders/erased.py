"""Keeps erased customers out of orders that arrive later, from a file or a platform.

They are known by the hashes of chat/erasures.py, each with the time that it covers. An order placed after
that is a returning customer's, and stays theirs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection, select

from shopclerk.chat.erasures import (
    customer_identifier,
    erased_until,
    keyed_hash,
    mark_erased,
    open_erasure_key,
)
from shopclerk.chat.tables import erasure_key
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.orders.types import Order


def remember_erased(connection: Connection, customer_id: str, email: str, until: datetime) -> None:
    """Covers the orders that have this id, and those that have this address and no id."""
    key = open_erasure_key(connection)
    for name in filter(None, (customer_identifier(customer_id, ""), customer_identifier("", email))):
        mark_erased(connection, keyed_hash(key, name), until)


def erased_order_ids(connection: Connection, batch: Sequence[Order]) -> set[str]:
    """The ids of the orders that must be anonymous."""
    found = anonymised_ids(connection, (order.id for order in batch))
    if key := connection.scalar(select(erasure_key.c.secret)):
        digests = {
            o.id: keyed_hash(key, name)
            for o in batch
            if (name := customer_identifier(o.customer_id, o.email))
        }
        until = erased_until(connection, digests.values())
        found |= {o.id for o in batch if (end := until.get(digests.get(o.id, ""))) and o.placed_at <= end}
    return found


def anonymised_ids(connection: Connection, ids: Iterable[str]) -> set[str]:
    return set(connection.scalars(select(orders.c.id).where(orders.c.id.in_(ids), orders.c.anonymised)))


def without_customer(order: Order) -> Order:
    # A carrier knows whose door a tracking number led to.
    shipments = tuple(replace(s, tracking_number="", tracking_url="") for s in order.shipments)
    anonymous = replace(order, customer_id="", customer_name="", email="", address="")
    return replace(anonymous, accepts_marketing=None, cart="", visitor="", shipments=shipments)

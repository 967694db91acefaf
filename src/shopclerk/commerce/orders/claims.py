"""Finds the orders that a checkout or a browser has named. Its word alone is no order.

Order numbers are easy to guess, so a claim must also give the order's e-mail address, if it has one.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from shopclerk.commerce.orders.tables import orders

# A file may give an order only its date, so a claim can be most of a day after its `placed_at`.
CLAIM_WITHIN = timedelta(hours=25)


class OrderClaim(NamedTuple):
    by: str
    reference: str  # see `order_reference`
    at: datetime


def order_reference(id_or_number: str, email: str = "") -> str:
    """It keeps 16 bits of the address's hash: too many to guess in a few claims, too few to name anybody."""
    name, email = id_or_number.strip().removeprefix("#").casefold(), email.strip().lower()
    return f"{name}\t{sha256(f'{name} {email}'.encode(errors='replace')).hexdigest()[:4]}" if email else name


def _name(reference: str) -> str:
    return reference.partition("\t")[0]


def visitor_id(noted: object) -> str:
    """For `Order.visitor`. A shopper can put anything at all in a cart's attributes."""
    return noted if isinstance(noted, str) and re.fullmatch(r"[\w.-]{1,64}", noted, re.ASCII) else ""


def claimed_orders(connection: Connection, claims: Sequence[OrderClaim]) -> dict[str, set[str]]:
    """Who has claimed each order, by its id. A claim holds only for an order placed at about its time."""
    if not claims:
        return {}
    times = [claim.at for claim in claims]
    near = orders.c.placed_at.between(min(times) - CLAIM_WITHIN, max(times) + CLAIM_WITHIN)
    wanted = {_name(claim.reference) for claim in claims}
    named: defaultdict[str, list[Any]] = defaultdict(list)
    found = connection.execute(select(*orders.c["id", "number", "placed_at", "email"]).where(near)).all()
    # Numbers first: on one platform, an order's id can be another order's number.
    for column in ("number", "id"):
        for order in found:
            if (name := order_reference(getattr(order, column))) in wanted:
                named[name].append(order)
    claimed: defaultdict[str, set[str]] = defaultdict(set)
    for claim in claims:
        for order in named[name := _name(claim.reference)]:
            is_proven = not order.email or order_reference(name, order.email) == claim.reference
            if is_proven and abs(order.placed_at - claim.at) <= CLAIM_WITHIN:
                claimed[order.id].add(claim.by)
                break
    return claimed

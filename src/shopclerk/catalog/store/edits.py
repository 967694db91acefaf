"""Writes approved changes to live listings and their promotions, in the caller's transaction."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, case, delete, func, select, update

from shopclerk.catalog.store.changes import record_edit
from shopclerk.catalog.store.rows import ListingRowBuilder
from shopclerk.catalog.store.tables import (
    EDITION,
    LIVE,
    LIVE_PRICES,
    price_history,
    products,
    promotions,
    variants,
)
from shopclerk.catalog.types import Listing, changed_specs
from shopclerk.core.batches import batches
from shopclerk.core.db import InJsonList, insert_tuples, now

_THIS_PRODUCT = (products.c.id == bindparam("product")) & LIVE
_THIS_VARIANT = (
    variants.c.product_id == bindparam("product"),
    variants.c.edition == select(products.c.edition).where(_THIS_PRODUCT).scalar_subquery(),
    variants.c.id == bindparam("variant"),
)


def set_variants(connection: Connection, column: str, values: Iterable[tuple[str, str, Any]]) -> None:
    """Each value follows the ids of its product and its variant."""
    if not (rows := [{"product": product, "variant": id, "new": new} for product, id, new in values]):
        return
    connection.execute(update(variants).where(*_THIS_VARIANT).values({column: bindparam("new")}), rows)
    if column == "price":
        history = [{"variant_id": row["variant"], "price": row["new"]} for row in rows]
        connection.execute(price_history.insert().values(at=now(), edition=EDITION), history)


def add_stock(connection: Connection, units: Iterable[tuple[str, str, int]]) -> None:
    """Stock that isn't counted stays so."""
    more = update(variants).where(*_THIS_VARIANT).values(stock=variants.c.stock + bindparam("units"))
    connection.execute(more, [{"product": product, "variant": id, "units": n} for product, id, n in units])


def set_products(connection: Connection, values: Sequence[tuple[str, str, Any]]) -> None:
    """Each is a product's id, a field and its value. A product that is gone is passed over.

    The field is a column, "tags", or "spec:NAME", for which None removes the spec.
    """
    ids = json.dumps([id for id, field, _ in values if field not in products.c])
    stored = select(*products.c["id", "details"]).where(InJsonList(products.c.id, ids), LIVE)
    details = {row.id: row.details for row in connection.execute(stored)}
    columns: defaultdict[str, dict[str, Any]] = defaultdict(dict, details=details)
    for id, field, value in values:
        if field in products.c:
            columns[field][id] = value
        elif id in details and field == "tags":
            details[id]["tags"] = value
        elif id in details:
            details[id]["specs"] = changed_specs(details[id]["specs"], {field.removeprefix("spec:"): value})
    for column, by_id in columns.items():
        if rows := [{"product": id, "new": new} for id, new in by_id.items()]:
            connection.execute(update(products).where(_THIS_PRODUCT).values({column: bindparam("new")}), rows)


def add_listings(connection: Connection, listings: Sequence[Listing], currency: str) -> None:
    """Adds new products to the live edition, last in the shop's order."""
    builder = ListingRowBuilder(currency, connection.execute(select(EDITION)).scalar_one())
    last = connection.scalar(select(func.max(products.c.position))) or 0
    rows = [row | {"position": last + row["position"]} for row in map(builder.product, listings)]
    insert_tuples(connection, products, [tuple(row.values()) for row in rows])
    rows = [row for listing in listings for row in builder.variants(listing)]
    insert_tuples(connection, variants, [tuple(row.values()) for row in rows])
    priced = (v for listing in listings for v in listing.product.variants)
    if history := [{"variant_id": v.id, "price": v.price.amount} for v in priced if v.price]:
        connection.execute(price_history.insert().values(at=now(), edition=EDITION), history)
    record_edit(connection, [listing.product.id for listing in listings])


def remove_listings(connection: Connection, ids: Sequence[str]) -> None:
    for some in batches(ids):
        connection.execute(delete(products).where(products.c.id.in_(some), LIVE))
    record_edit(connection, ids)


def list_prices_at(
    connection: Connection, variant_ids: Iterable[str], moment: datetime
) -> dict[str, Decimal]:
    """Each variant's list price at that moment or, where history is shorter, the oldest that is known."""
    query = select(price_history).where(price_history.c.variant_id.in_(list(variant_ids)), LIVE_PRICES)
    query = query.where(price_history.c.price > Decimal(0)).order_by(price_history.c.at)
    prices: dict[str, Decimal] = {}
    for row in connection.execute(query):
        if row.at <= moment or row.variant_id not in prices:
            prices[row.variant_id] = row.price
    return prices


# What stays the same about a sale when the list price changes: its percentage, its price or the amount off.
SalesKeep = Literal["percent", "price", "amount"]


@dataclass(frozen=True, kw_only=True)
class Promotion:
    """A dated discount. A variant has at most one at a time, and the clock alone starts and ends it."""

    id: str  # of the proposal that made it
    variant_id: str
    product_id: str
    percent: Decimal
    starts_at: datetime
    ends_at: datetime

    # A sale with no dates is stored as running from 2000 until centuries from now.
    @property
    def has_start(self) -> bool:
        return self.starts_at.year > 2000

    @property
    def has_end(self) -> bool:
        return self.ends_at.year < 2199

    def overlaps(self, other: "Promotion") -> bool:
        return (
            self.variant_id == other.variant_id
            and self.starts_at < other.ends_at
            and other.starts_at < self.ends_at
        )


def unfinished_promotions(connection: Connection, variant_ids: Iterable[str]) -> list[Promotion]:
    columns = promotions.c["id", "variant_id", "product_id", "percent", "starts_at", "ends_at"]
    these = promotions.c.variant_id.in_(list(variant_ids)), promotions.c.ends_at > now()
    return [Promotion(**row) for row in connection.execute(select(*columns).where(*these)).mappings()]


def add_promotions(connection: Connection, new: Iterable[Promotion]) -> None:
    connection.execute(promotions.insert(), [vars(one) | {"reindex_at": one.starts_at} for one in new])


def remove_promotions_on(connection: Connection, product_ids: Iterable[str]) -> None:
    for some in batches(product_ids):
        connection.execute(delete(promotions).where(promotions.c.product_id.in_(some)))


def remove_promotions(connection: Connection, id: str) -> None:
    remove = delete(promotions).where(promotions.c.id == id).returning(promotions.c.product_id)
    record_edit(connection, sorted(set(connection.scalars(remove))))


def log_started_or_ended(connection: Connection) -> None:
    """Logs the products whose promotion the clock has started or ended, or has gone back across."""
    moment, starts, ends = now(), promotions.c.starts_at, promotions.c.ends_at
    mark_indexed = (
        update(promotions)
        .where((promotions.c.reindex_at <= moment) | (promotions.c.indexed_turn > moment))
        .values(
            reindex_at=case((starts > moment, starts), (ends > moment, ends)),
            indexed_turn=case((ends <= moment, ends), (starts <= moment, starts)),
        )
    )
    if ids := sorted(set(connection.scalars(mark_indexed.returning(promotions.c.product_id)))):
        record_edit(connection, ids)

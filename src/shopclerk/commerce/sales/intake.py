"""Stores a file's orders, all or none, in short transactions, so that a shop serves on meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cache
from typing import Literal

from sqlalchemy import Connection, bindparam, func, select, update

from shopclerk.commerce.orders import (
    Order,
    OrderLine,
    StagedImport,
    StagedOrders,
    anonymised_ids,
    edited_part,
    has_earlier_status,
    is_missing_refund,
    is_older,
    is_platform_copy,
    order_id_spellings,
    read_orders,
    remember_erased,
    replaced_digests,
    why_another_order,
    with_customer_changes,
)
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.sales.ledger import LedgerItem
from shopclerk.commerce.sales.matching import VariantMatcher
from shopclerk.core.db import Database, pause_for_writers
from shopclerk.core.errors import BadInput
from shopclerk.core.languages.translation import Translatable
from shopclerk.core.settings import Settings
from shopclerk.core.text import shorten

Prefer = Literal["file", "shop"]
_LINES_A_STEP = 5000


@dataclass
class Comparison:
    """Decides what becomes of each of a file's orders when the shop already has its number."""

    connection: Connection
    currency: str
    zone: tzinfo
    prefer: Prefer | None  # the user's answer to which is right where they differ
    latest: datetime  # when the file's last order was placed
    kept: dict[str, str] = field(default_factory=dict)  # why the file's order was not taken, by its id
    of_erased: list[Order] = field(default_factory=list)  # the file's copies of the shop's anonymous orders

    def __post_init__(self) -> None:
        # A platform's orders have ids of its own, where a file's go by their number.
        synced = select(orders.c.number, orders.c.id).where(
            orders.c.number != orders.c.id, orders.c.number != "#" + orders.c.id
        )
        self._ids = {number.lstrip("#"): id for number, id in self.connection.execute(synced)}
        shops_latest = self.connection.scalar(select(func.max(orders.c.placed_at)))
        self._has_later_orders = shops_latest is None or self.latest > shops_latest

    def batch(self, new: Sequence[Order]) -> StagedOrders:
        """The orders to write. Raises `BadInput` where only the user can tell which version is right."""
        ids = {id for order in new for id in order_id_spellings(order.id)}
        ids |= {self._ids[order.id] for order in new if order.id in self._ids}
        query = select(orders).where(orders.c.id.in_(ids))
        stored = {order.id: order for order in read_orders(self.connection, query, self.currency)}
        batch, anonymous = StagedOrders([], {}), anonymised_ids(self.connection, stored)
        changed_here = replaced_digests(self.connection, stored)
        for order in new:
            synced = stored.get(self._ids.get(order.id, ""))
            if held := next((stored[id] for id in order_id_spellings(order.id) if id in stored), None):
                if held.id in anonymous and not why_another_order(order, held, self.zone):
                    self.of_erased.append(order)
                # No file says where an order came from.
                version = replace(order, email=order.email.lower(), cart=held.cart, visitor=held.visitor)
                version = with_customer_changes(version, held, changed_here.get(held.id, {}))
                if (chosen := replace(self._choose(version, held), id=held.id)) != held:
                    batch.orders.append(chosen)
                    batch.replaces[held.id] = held.status, held.refunded.amount
            elif synced and is_platform_copy(order, synced):
                self.kept[order.id] = "the shop has it from its platform"
            else:
                batch.orders.append(order)
        return batch

    def _choose(self, new: Order, held: Order) -> Order:
        number = shorten(new.number, 40)
        if self.prefer == "file":
            return new
        if why := why_another_order(new, held, self.zone):
            raise BadInput(
                Translatable(
                    "The shop already has an order {number}, and the two have {why}. Nothing was imported. "
                    "If they are two orders, give the file's another number, such as with a prefix.",
                    number=number,
                    why=why,
                )
                + " If the file corrects the shop's orders, import it with --prefer file."
            )
        if is_missing_refund(new, held):
            self.kept[new.id] = "the shop's copy has a refund that the file lacks"
            return held
        if self.prefer == "shop":
            return held
        if held.status == "cancelled" != new.status:
            raise _which_is_newer(
                Translatable("Order {number} is cancelled in the shop, but not in the file.", number=number)
            )
        if (part := edited_part(new, held)) and not is_older(held, new):
            if is_older(new, held):
                self.kept[new.id] = f"the shop's copy has a later status and {part}"
                return held
            if not self._has_later_orders:
                raise _which_is_newer(
                    Translatable(
                        "Order {number} has {part} in the file than in the shop.", number=number, part=part
                    )
                )
        # What the file doesn't say stays as it is, but consent doesn't pass to another address.
        is_readdressed = new.email and held.email and new.email != held.email
        consent = None if is_readdressed and held.accepts_marketing else held.accepts_marketing
        return replace(
            new,
            status=held.status if has_earlier_status(new, held) else new.status,
            customer_id=new.customer_id or held.customer_id,
            email=new.email or held.email,
            address=new.address or held.address,
            country=new.country or held.country,
            region=new.region or held.region,
            customer_name=new.customer_name or held.customer_name,
            accepts_marketing=consent if new.accepts_marketing is None else new.accepts_marketing,
            shipments=held.shipments,
        )


def _which_is_newer(difference: str) -> BadInput:
    return BadInput(
        Translatable("{difference} Nothing was imported.", difference=difference)
        + " If the file is the older, import it with --prefer shop; if it is the newer, with --prefer file."
    )


def store_imported_orders(
    database: Database,
    settings: Settings,
    orders: Sequence[Order],
    progress: Callable[[int], None],
    prefer: Prefer | None = None,
    lines_a_step: int = _LINES_A_STEP,
    record: Callable[[Connection, int, int], None] = lambda connection, added, changed: None,
) -> dict[str, str]:
    """Returns the ids of the orders of which the shop keeps a newer copy, each with the reason.

    `progress` is called for each order that changes twice: when it is staged, and when it is in.
    `record` is given the numbers of new and of changed orders, in the transaction that commits them.
    """
    placed = sorted(order.placed_at for order in orders)
    if not placed:
        return {}
    staged = StagedImport(database, settings.currency)
    try:
        with database.reading() as connection:
            matcher = VariantMatcher.whole(connection)
            comparison = Comparison(connection, settings.currency, settings.zone, prefer, placed[-1])

            @cache
            def linked(line: OrderLine) -> OrderLine:
                product_id, variant_id = matcher.catalog_ids(
                    LedgerItem("", "", line.sku, line.title, line.label)
                )
                return replace(line, product_id=product_id, variant_id=variant_id)

            batches = []
            for some in _batches(orders, lines_a_step):
                if matcher.variants:
                    some = [replace(order, lines=tuple(map(linked, order.lines))) for order in some]
                batches.append(comparison.batch(some))
        _remember_erased(database, comparison.of_erased)
        first, last = (moment.astimezone(settings.zone).date() for moment in (placed[0], placed[-1]))
        changed = sum(len(batch.replaces) for batch in batches)
        added = sum(len(batch.orders) for batch in batches) - changed
        batches = [batch for batch in batches if batch.orders]
        staged.run(batches, first, last, progress, lambda connection: record(connection, added, changed))
    except BaseException:
        staged.discard()
        raise
    return comparison.kept


def _remember_erased(database: Database, anonymous: Sequence[Order]) -> None:
    """The file says whose the shop's anonymous orders were, so their earlier ones can be anonymous too."""
    for some in _batches(anonymous):
        with database.writing() as connection:
            for order in some:
                email = "" if order.customer_id else order.email
                remember_erased(connection, order.customer_id, email, order.placed_at)


def link_order_lines(database: Database) -> None:
    """Links lines to products that were imported after them, so that customers can buy those again."""
    lines = order_lines.c
    key = (lines.order_id == bindparam("order")) & (lines.position == bindparam("at"))
    # Only while the line is still the one that was read: its order may have been replaced since.
    same = (lines.sku == bindparam("same_sku")) & (lines.title == bindparam("same_title"))
    unlinked = lines.variant_id == ""
    with database.reading() as reader:
        loose = select(lines.order_id, lines.position, *lines[LedgerItem._fields]).where(unlinked)
        if not reader.execute(loose.limit(1)).first():
            return
        ids_of = cache(VariantMatcher.whole(reader).catalog_ids)
        for rows in reader.execute(loose.execution_options(yield_per=_LINES_A_STEP)).partitions():
            changes = [
                {"order": row[0], "at": row[1], "same_sku": row.sku, "same_title": row.title}
                | {"product_id": ids[0], "variant_id": ids[1]}
                for row in rows
                if (ids := ids_of(LedgerItem(*row[2:])))[0] and ids != row[2:4]
            ]
            if changes:
                with pause_for_writers(database), database.writing() as writer:
                    writer.execute(update(order_lines).where(key, same, unlinked), changes)


def _batches(orders: Sequence[Order], lines_a_step: int = _LINES_A_STEP) -> Iterator[list[Order]]:
    batch, size = [], 0
    for order in orders:
        batch.append(order)
        size += len(order.lines) + 5  # an order costs about as much to write as five lines
        if size >= lines_a_step:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

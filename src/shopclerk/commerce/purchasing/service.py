"""Reorder planning as the agent and the portal use it. It reads and drafts; `Proposals` does the rest."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from shopclerk.catalog.store.tables import products
from shopclerk.commerce.proposals import RESTOCK, ChangeDrafts, Kind, LeftOut, ProposedChange
from shopclerk.commerce.purchasing.deliveries import ORDER_NUMBER, DeliveryRules, draft_update, units_awaited
from shopclerk.commerce.purchasing.items import (
    PurchaseItem,
    items_named,
    items_with_keys,
    listed_items,
    only_item,
)
from shopclerk.commerce.purchasing.ordering import (
    NO_VALUE,
    SUPPLY_KIND,
    OrderRules,
    draft_order,
    draft_supply,
    listed_from,
)
from shopclerk.commerce.purchasing.orders import IS_OPEN, PurchaseLine, PurchaseOrder, read_purchase_orders
from shopclerk.commerce.purchasing.plan import PlanQuery, ReorderPlan, reorder_plan
from shopclerk.commerce.purchasing.sheets import SUPPLY_COLUMNS, read_supply_rows, supply_columns
from shopclerk.commerce.purchasing.supply import Supply, SupplyBook, SupplyValues, stated_keys
from shopclerk.commerce.purchasing.tables import purchase_orders
from shopclerk.commerce.sales import (
    LedgerReader,
    Sales,
    StockPage,
    category_spellings,
    item_outlook,
    normalised,
)
from shopclerk.core.db import Database
from shopclerk.core.errors import Refusal
from shopclerk.core.settings import Settings
from shopclerk.core.sheets import FileRow
from shopclerk.core.text import shorten


class Purchasing:
    def __init__(self, database: Database, settings: Settings, sales: Sales, changes: ChangeDrafts) -> None:
        self._database, self._settings, self._sales, self._changes = database, settings, sales, changes

    def kinds(self, others: Iterable[Kind]) -> list[Kind]:
        """`others`, whose restocks can now receive an order, and this feature's own."""
        deliveries = DeliveryRules(self._settings.currency)
        adapted = [deliveries.receiving(kind) if kind.name == RESTOCK else kind for kind in others]
        return [*adapted, SUPPLY_KIND, OrderRules(self._settings, self._sales).kind(), deliveries.kind()]

    async def plan(self, query: PlanQuery) -> ReorderPlan:
        return await self._sales.read(lambda reader: reorder_plan(reader, query))

    async def suggest_restocks(self, page: StockPage) -> StockPage:
        """Takes what is on order off each suggestion, and cuts the rest to what the limit still allows."""

        def read(connection: Connection) -> StockPage:
            items = [
                PurchaseItem(key=x.variant_id, product_id=x.product_id, title=x.title, sku=x.sku)
                for x in page.rows
            ]
            book = SupplyBook(connection, self._settings, items)
            rows = (row.awaiting(book.of(item).on_order) for row, item in zip(page.rows, items, strict=True))
            return self._changes.stock.within_limit(connection, replace(page, rows=tuple(rows)))

        return await self._database.read(read)

    async def items(self, keys: Sequence[str]) -> list[PurchaseItem]:
        found = await self._sales.read(lambda reader: items_with_keys(reader, keys))
        if set(keys) - found.keys():
            raise Refusal("That listing is no longer in the catalog.")
        return [found[key] for key in keys]

    async def named(self, name: str) -> list[PurchaseItem]:
        """By a SKU or a whole title."""
        [found] = await self._sales.read(lambda reader: items_named(reader, [(name, name)]))
        if not found:
            raise Refusal("No one product has the SKU or name “{name}”.", name=shorten(name, 60))
        return found

    async def one_named(self, name: str) -> PurchaseItem:
        return only_item(await self.named(name))

    async def in_category(self, name: str) -> list[PurchaseItem]:
        def read(connection: Connection) -> list[PurchaseItem]:
            chosen = products.c.category.in_(category_spellings(connection, name))
            return listed_items(connection, self._settings.currency, chosen)

        return await self._database.read(read)

    async def supplies(self) -> list[tuple[PurchaseItem, Supply]]:
        """Of all that sells, or has been given terms."""

        def read(reader: LedgerReader) -> list[tuple[PurchaseItem, Supply]]:
            selling = [key for key, sold in item_outlook(reader).items.items() if sold.units.is_active()]
            items = items_with_keys(reader, [*selling, *stated_keys(reader.connection)]).values()
            book = SupplyBook(reader.connection, self._settings, items)
            return [(item, book.of(item)) for item in sorted(items, key=lambda item: (item.title, item.key))]

        return await self._sales.read(read)

    async def supplied_by(self, supplier: str) -> list[PurchaseItem]:
        """With a blank name: what has no supplier, not even a brand."""
        wanted = normalised(supplier)
        if not (found := [i for i, supply in await self.supplies() if normalised(supply.supplier) == wanted]):
            raise Refusal("No item has the supplier “{name}”.", name=shorten(supplier, 60))
        return found

    async def set_supply(self, wanted: Sequence[tuple[PurchaseItem, SupplyValues]]) -> ProposedChange:
        return await self._sales.read(lambda reader: draft_supply(reader, wanted))

    async def set_supply_from(
        self, name: str, header: Sequence[str], rows: Sequence[Sequence[str]]
    ) -> tuple[ProposedChange, list[LeftOut]]:
        columns = supply_columns(header)
        if SUPPLY_COLUMNS.isdisjoint(columns) or columns.keys().isdisjoint(("sku", "title")):
            raise Refusal(
                "The sheet needs a column SKU or Product name, and one of Supplier, Lead time and On order.",
                hint="Rename its columns with query, which saves a new file.",
            )
        if len(rows) > (limit := self._settings.limits.file_items):
            raise Refusal("A proposal holds at most {limit} items.", limit=limit, hint="Split the file.")
        given = [
            FileRow(number, {field: row[at] for field, at in columns.items() if row[at].strip()})
            for number, row in enumerate(rows, 2)
        ]
        sheet = await self._sales.read(lambda reader: read_supply_rows(reader, given))
        change = await self.set_supply(sheet.values)
        left_out = [
            LeftOut.because(why, row=row.number, sku=row.code("sku"), title=row.text("title"), value="")
            for row in given
            if (why := sheet.refused.get(row.number))
        ]
        return listed_from(change, {"file": name}, refused=len(left_out)), left_out

    async def order(
        self, quantities: Sequence[tuple[PurchaseItem, int]], supplier: str = ""
    ) -> ProposedChange:
        return await self._sales.read(lambda reader: draft_order(reader, quantities, supplier))

    async def order_plan(
        self, quantities: Iterable[tuple[PurchaseItem, int]]
    ) -> tuple[ProposedChange, list[LeftOut]]:
        """A plan's lines, most pressing first: as many as can be ordered in one proposal, and the rest."""
        kept, left_out, limit = list[tuple[PurchaseItem, int]](), [], self._settings.limits.file_items
        for item, units in quantities:
            why = None
            if not item.unit_value:
                why = Refusal(NO_VALUE, item=item.name)
            elif not units:
                why = Refusal("It has as many units on order as the limit allows.")
            elif len(kept) == limit:
                why = Refusal("A proposal holds at most {limit} items.", limit=limit)
            if why:
                left_out.append(
                    LeftOut.because(why, row=None, sku=item.sku, title=item.name, value=str(units))
                )
            else:
                kept.append((item, units))
        if not kept:
            raise Refusal("The plan has nothing to order.")
        return listed_from(await self.order(kept), {"plan": "reorder"}, refused=len(left_out)), left_out

    async def orders(
        self, *, is_open: bool, limit: int | None = None, offset: int = 0
    ) -> list[PurchaseOrder]:
        which = IS_OPEN if is_open else ~IS_OPEN
        currency = self._settings.currency
        return await self._database.read(read_purchase_orders, currency, which, limit=limit, offset=offset)

    async def find(self, name: str) -> PurchaseOrder:
        """By its number or, if that has just one open order, by its supplier."""
        if number := re.fullmatch(r"(?i)(?:PO)?[-# ]*([0-9]{1,9})", name.strip()):
            this = purchase_orders.c.number == int(number[1])
            found = await self._database.read(read_purchase_orders, self._settings.currency, this)
        else:
            every = await self.orders(is_open=True)
            found = [order for order in every if normalised(name) in normalised(order.supplier)]
        if len(found) != 1:
            hint = f"Open orders that match: {', '.join(order.name for order in found) or 'none'}."
            raise Refusal("“{name}” is not one purchase order.", name=shorten(name, 60), hint=hint)
        return found[0]

    async def cancel(self, order: PurchaseOrder, units: Mapping[str, int] | None = None) -> ProposedChange:
        """`units` are by the key of the order's line. Without them it is all that is still to come."""
        quantities = await self._database.read(_quantities, order, units)
        return listed_from(draft_update(order, "cancelled", quantities), {"order": order.name})

    async def receive(
        self, order: PurchaseOrder, units: Mapping[str, int] | None = None, *, adds_stock: bool = True
    ) -> list[ProposedChange]:
        """A restock for the items whose stock is counted, and another change for the rest."""

        def draft(reader: LedgerReader) -> list[ProposedChange]:
            quantities = _quantities(reader.connection, order, units)
            ids = _variant_ids(reader, [line for line, _ in quantities]) if adds_stock else {}
            live = self._changes.stock.listings.of_variants(reader.connection, ids.values())
            items = {key: live[id] for key, id in ids.items() if id in live and live[id][1].stock is not None}
            counted = [(line.key, count) for line, count in quantities if line.key in items]
            restock = self._changes.stock.restock((items[key], count) for key, count in counted)
            named = zip(restock.lines, counted, strict=True)
            lines = tuple(replace(line, facts=line.facts | {"ordered_as": key}) for line, (key, _) in named)
            rest = draft_update(order, "received", (pair for pair in quantities if pair[0].key not in items))
            both = ProposedChange(RESTOCK, lines, {ORDER_NUMBER: order.number}), rest
            return [listed_from(change, {"order": order.name}) for change in both if change.lines]

        return await self._sales.read(draft)


def _quantities(
    connection: Connection, order: PurchaseOrder, units: Mapping[str, int] | None
) -> list[tuple[PurchaseLine, int]]:
    if units is None:
        awaited = units_awaited(connection)
        units = {line.key: line.outstanding - awaited[order.number, line.key] for line in order.lines}
    if any(count < 0 for count in units.values()):
        raise Refusal("A quantity can’t be negative.")
    if not (found := [(line, units[line.key]) for line in order.lines if units.get(line.key)]):
        raise Refusal("That names no unit of {order} that is still to come.", order=order.name)
    return found


def _variant_ids(reader: LedgerReader, lines: Sequence[PurchaseLine]) -> dict[str, str]:
    """What was ordered before the shop had a catalog may be in it now, and an import may change an id."""
    listed = {key for key, item in items_with_keys(reader, (x.key for x in lines)).items() if item.product_id}
    others = [line for line in lines if line.key not in listed]
    # A title alone could be that of a variant's sibling.
    names = [(x.sku, x.title if x.key.startswith(("sku:", "title:")) else "") for x in others]
    named = zip(others, items_named(reader, names), strict=True)
    return {key: key for key in listed} | {line.key: items[0].key for line, items in named if len(items) == 1}

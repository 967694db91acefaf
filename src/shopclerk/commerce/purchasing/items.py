"""What can be ordered: the catalog's variants, and what has sold but is in no catalog."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from shopclerk.catalog.store import is_storable_id
from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.commerce.sales import (
    ON_SALE,
    LedgerItem,
    LedgerReader,
    VariantMatcher,
    item_outlook,
    normalised,
)
from shopclerk.core.batches import batches
from shopclerk.core.errors import Refusal
from shopclerk.core.money import Money


@dataclass(frozen=True, slots=True, kw_only=True)
class PurchaseItem:
    key: str
    title: str
    sku: str
    product_id: str = ""  # blank if the catalog doesn't have it
    label: str = ""
    brand: str = ""
    category: str = ""
    stock: int | None = None
    cost: Money | None = None
    price: Money | None = None
    on_sale: bool = True

    @property
    def name(self) -> str:
        return f"{self.title} ({self.label})" if self.label else self.title

    @property
    def unit_value(self) -> Money | None:
        """With no cost its price stands in, which errs on the safe side of a limit."""
        return self.cost or self.price

    @property
    def keys(self) -> tuple[str, ...]:
        """With the one that it had while the shop had orders and no catalog."""
        return (self.key, sku_key(self.sku)) if self.product_id and self.sku else (self.key,)


def sku_key(sku: str) -> str:
    return f"sku:{normalised(sku)}"


def only_item(items: Sequence[PurchaseItem]) -> PurchaseItem:
    """For a quantity, which is of one variant."""
    if len(items) > 1:
        raise Refusal("{item} has several variants. Say how many of each.", item=items[0].title)
    return items[0]


def listed_items(connection: Connection, currency: str, *where: ColumnElement[bool]) -> list[PurchaseItem]:
    def money(amount: Any) -> Money | None:
        return Money(amount, currency) if amount else None  # exports write an unknown cost as zero

    columns = *variants.c["id", "product_id", "sku", "stock", "options", "cost", "price"], ON_SALE
    query = select(*columns, *products.c["title", "brand", "category"]).join_from(variants, products)
    return [
        PurchaseItem(
            key=id,
            product_id=product_id,
            title=title,
            label=" / ".join(options.values()),
            sku=sku,
            brand=brand,
            category=category,
            stock=stock,
            cost=money(cost),
            price=money(price),
            on_sale=bool(on_sale),
        )
        for id, product_id, sku, stock, options, cost, price, on_sale, title, brand, category in (
            connection.execute(query.where(LIVE, *where))
        )
    ]


def items_with_keys(reader: LedgerReader, keys: Iterable[str]) -> dict[str, PurchaseItem]:
    wanted, currency = set(keys), reader.settings.currency
    found = {
        item.key: item
        for batch in batches(sorted(filter(is_storable_id, wanted)))
        for item in listed_items(reader.connection, currency, variants.c.id.in_(batch))
    }
    if unlisted := wanted - found.keys():
        sold = item_outlook(reader).items
        for key in unlisted & sold.keys():
            price = sold[key].price
            found[key] = PurchaseItem(
                key=key, title=sold[key].title, sku=sold[key].sku, price=price and price.rounded()
            )
    return found


def items_named(
    reader: LedgerReader, names: Sequence[tuple[str, str]], ids: Sequence[str] = ()
) -> list[list[PurchaseItem]]:
    """What each SKU and title stands for: some variants of one product, or nothing if that is in doubt.

    `ids`, of a product or a variant, are one for each name, and settle the doubt.
    """
    given = [*zip(ids or [""] * len(names), names, strict=True)]
    sought = [LedgerItem("", id, sku, title, "") for id, (sku, title) in given]
    by_id = [LedgerItem(id, "", "", "", "") for id, _ in given]
    matcher = VariantMatcher().covering(reader.connection, [*sought, *by_id])
    matches = (matcher.match(one) or matcher.match(other) for one, other in zip(sought, by_id, strict=True))
    keys = [[variant.variant_id for variant in found] for found in matches]
    if not all(keys):
        unlisted: dict[str, list[str]] = {}
        for key, sold in item_outlook(reader).items.items():
            if key not in reader.products.matcher.variants:
                for name in {sku_key(sold.sku), f"title:{normalised(sold.title)}"}:
                    unlisted.setdefault(name, []).append(key)
        for found, (sku, title) in zip(keys, names, strict=True):
            by_sku = sku and unlisted.get(sku_key(sku))
            alike = by_sku or (title and unlisted.get(f"title:{normalised(title)}"))
            found += alike if not found and alike and len(alike) == 1 else []
    items = items_with_keys(reader, (key for found in keys for key in found))
    return [[items[key] for key in found] for found in keys]

"""Reads the catalog's variants for sales figures, and matches order lines to them unless in doubt.

The ledger's items are matched when they are read, so either orders or products may be imported first.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, select

from shopclerk.catalog.store import is_storable_id
from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.commerce.sales.ledger import LedgerItem, LedgerItems
from shopclerk.commerce.sales.types import SalesScope
from shopclerk.core.batches import batches
from shopclerk.core.db import millionths
from shopclerk.core.errors import Refusal
from shopclerk.core.text import shorten

ON_SALE = (products.c.status == "active") & variants.c.for_sale
_TITLES_NAMED = 10
_CATEGORIES_NAMED = 40


class StockedVariant(NamedTuple):
    product_id: str
    variant_id: str
    title: str
    label: str
    sku: str
    category: str
    cost: Decimal | None
    stock: int | None
    on_sale: bool


def select_variants(*conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    columns: tuple[ColumnElement[Any], ...] = (
        *(products.c.id, variants.c.id, products.c.title, variants.c.options, variants.c.sku),
        *(products.c.category, variants.c.cost, variants.c.stock, ON_SALE),
    )
    return select(*columns).select_from(variants.join(products)).where(LIVE, *conditions)


def read_variants(connection: Connection, query: Select[*tuple[Any, ...]]) -> Iterator[StockedVariant]:
    with connection.execute(query) as rows:
        for product_id, id, title, options, *rest in rows:
            yield StockedVariant._make((product_id, id, title, " / ".join(options.values()), *rest))


def variants_with_ids(
    connection: Connection, column: ColumnElement[str], ids: Iterable[str]
) -> Iterator[StockedVariant]:
    for batch in batches(sorted(filter(is_storable_id, ids))):
        yield from read_variants(connection, select_variants(column.in_(batch)))


def variants_in_scope(connection: Connection, scope: SalesScope) -> list[StockedVariant]:
    """The variant that the scope names, or else its product's, or its list's. Empty if it names none."""
    found = [*variants_with_ids(connection, variants.c.id, [scope.variant_id])]
    found = found or [*variants_with_ids(connection, products.c.id, [scope.product_id])]
    found = found or [*variants_with_ids(connection, variants.c.id, scope.variant_ids)]
    if not found and (scope.variant_id or scope.product_id or scope.variant_ids):
        raise Refusal("That product is no longer in the catalog.")
    return found


def scope_name(connection: Connection, scope: SalesScope) -> str:
    if found := variants_in_scope(connection, scope):
        if scope.variant_ids:
            titles = sorted({shorten(variant.title, 60) for variant in found})
            more = len(titles) - _TITLES_NAMED
            return ", ".join(titles[:_TITLES_NAMED]) + (f" (+{more})" if more > 0 else "")
        return f"{found[0].title} {found[0].label if scope.variant_id else ''}".strip()
    return category_spellings(connection, scope.category)[0] if scope.category else scope.words


def category_spellings(connection: Connection, category: str) -> list[str]:
    """The ways in which the catalog spells this category."""
    known = sorted(set(connection.scalars(select(products.c.category).where(LIVE).distinct())) - {""})
    if found := [name for name in known if normalised(name) == normalised(category)]:
        return found
    hint = f"The categories are: {', '.join(known[:_CATEGORIES_NAMED]) or 'none'}."
    raise Refusal('There is no category "{name}".', name=shorten(category, 60), hint=hint)


def normalised(text: str) -> str:
    """An export puts an apostrophe before a SKU that a spreadsheet would take for a number."""
    return " ".join(text.casefold().split()).removeprefix("'")


class VariantMatcher:
    """Whole products: the catalog, or as much of it as some items could match. It is never changed."""

    def __init__(self, stocked: Iterable[StockedVariant] = (), sought: Iterable[LedgerItem] = ()) -> None:
        self.variants = {variant.variant_id: variant for variant in stocked}
        self._sought = frozenset(sought)  # every product with the SKU or title of one of these is here
        self.products: defaultdict[str, list[StockedVariant]] = defaultdict(list)
        self._by_sku: defaultdict[str, list[StockedVariant]] = defaultdict(list)
        self._by_title: defaultdict[str, list[StockedVariant]] = defaultdict(list)
        for variant in self.variants.values():
            self.products[variant.product_id].append(variant)
            self._by_sku[normalised(variant.sku)].append(variant)
            self._by_title[normalised(variant.title)].append(variant)
            if variant.label:  # as Shopify names a line
                self._by_title[normalised(f"{variant.title} - {variant.label}")].append(variant)

    @classmethod
    def whole(cls, connection: Connection) -> "VariantMatcher":
        return cls(read_variants(connection, select_variants()))

    def covering(
        self, connection: Connection, items: Collection[LedgerItem], changed: Iterable[str] = ()
    ) -> "VariantMatcher":
        """A matcher that is as good as the whole catalog for these items. `changed` products are reread."""
        stale = set(changed)
        held = {id: variant for id, variant in self.variants.items() if variant.product_id not in stale}

        def add(product_ids: Iterable[str]) -> None:
            missing = set(product_ids) - {variant.product_id for variant in held.values()}
            held.update(
                (each.variant_id, each) for each in variants_with_ids(connection, products.c.id, missing)
            )

        add(stale | {item.product_id for item in items})
        unseen = {item.variant_id for item in items} - held.keys()
        add(variant.product_id for variant in variants_with_ids(connection, variants.c.id, unseen))
        if loose := {item for item in items if item.variant_id not in held} - self._sought:
            add(_alike(connection, loose))
        return VariantMatcher(held.values(), self._sought | loose)

    def match(self, item: LedgerItem) -> Sequence[StockedVariant]:
        """The variants that it could be, all of one product; none if even the product is in doubt."""
        if item.variant_id in self.variants:
            return [self.variants[item.variant_id]]
        by_sku = self._by_sku.get(normalised(item.sku), []) if item.sku else []
        by_title = self._by_title.get(normalised(item.title), []) if item.title else []
        by_both = [variant for variant in by_sku if variant in by_title]
        for found in (self.products.get(item.product_id, []), by_both, by_sku, by_title):
            if len({variant.product_id for variant in found}) == 1:
                return [
                    variant for variant in found if normalised(variant.label) == normalised(item.label)
                ] or found
        return []

    def catalog_ids(self, item: LedgerItem) -> tuple[str, str]:
        """Its product's id and its variant's. Either is blank if it can't be told."""
        found = self.match(item)
        return found[0].product_id if found else "", found[0].variant_id if len(found) == 1 else ""

    def is_shared(self, sku: str) -> bool:
        return len(self._by_sku.get(normalised(sku), ())) > 1


def _alike(connection: Connection, items: Collection[LedgerItem]) -> set[str]:
    """The products with the SKU or title of any of them. No index can fold text as `bare` does."""
    skus, titles = (
        {normalised(item.sku) for item in items if item.sku},
        {normalised(item.title) for item in items},
    )
    titles |= {title[: dash.start()].rstrip() for title in titles for dash in re.finditer("-", title)}
    names = select_variants().with_only_columns(products.c.id, products.c.title, variants.c.sku)
    rows = connection.execute(names.execution_options(yield_per=5000))
    return {id for id, title, sku in rows if normalised(sku) in skus or normalised(title) in titles}


class SoldProduct(NamedTuple):
    key: tuple[str, str]  # the same for all the items of one product, in the catalog or not
    product_id: str
    variant_id: str
    title: str
    sku: str
    category: str
    cost: int | None  # of one unit, in millionths
    is_product: bool


@dataclass(frozen=True)
class SoldProducts:
    matcher: VariantMatcher
    items: LedgerItems
    by_id: list[SoldProduct]

    @classmethod
    def of(cls, matcher: VariantMatcher, items: LedgerItems) -> "SoldProducts":
        return cls(
            matcher,
            items,
            [_sold_product(matcher, item, id not in items.not_products) for item, id in items.ids.items()],
        )

    def choose(self, connection: Connection, scope: SalesScope) -> tuple[str, set[int] | None]:
        """What to call the scope, and its items. The whole shop has no name and needs no list."""
        if scope == SalesScope():
            return "", None
        name, belongs = self._describe(connection, scope)
        chosen = {id for id, product in enumerate(self.by_id) if belongs(product)}
        if scope.words and not chosen:
            raise Refusal(
                'No order has an item like "{words}".', words=name, hint="Try fewer words, or a SKU."
            )
        return name, chosen

    def _describe(
        self, connection: Connection, scope: SalesScope
    ) -> tuple[str, Callable[[SoldProduct], bool]]:
        if variants := variants_in_scope(connection, scope):
            first = variants[0]
            if listed := {*scope.variant_ids}:
                return scope_name(connection, scope), lambda product: product.variant_id in listed
            if first.variant_id == scope.variant_id:
                name = f"{first.title} {first.label}".strip()
                return name, lambda product: product.variant_id == scope.variant_id
            return first.title, lambda product: product.product_id == scope.product_id
        if scope.category:
            categories = category_spellings(connection, scope.category)
            return categories[0], lambda product: product.category in categories
        words = normalised(scope.words)
        if any(normalised(product.sku) == words for product in self.by_id):
            return scope.words, lambda product: normalised(product.sku) == words
        return scope.words, lambda product: all(word in normalised(product.title) for word in words.split())


def _sold_product(matcher: VariantMatcher, item: LedgerItem, is_product: bool) -> SoldProduct:
    found = matcher.match(item)
    if not found:
        by_title = not item.sku or matcher.is_shared(item.sku)
        key = ("title", normalised(item.title)) if by_title else ("sku", normalised(item.sku))
        return SoldProduct(key, "", "", item.title or item.sku, item.sku, "", None, is_product)
    first, costs = found[0], {variant.cost for variant in found}
    # Exports write a cost that nobody entered as zero.
    cost = millionths(first.cost) if first.cost and len(costs) == 1 else None
    variant_id = first.variant_id if len(found) == 1 else ""
    key = ("product", first.product_id)
    return SoldProduct(
        key, first.product_id, variant_id, first.title, item.sku, first.category, cost, is_product
    )

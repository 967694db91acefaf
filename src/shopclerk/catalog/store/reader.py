"""Reads what customers may see. No query here selects a cost or a hidden product."""

import json
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import quote

from sqlalchemy import Connection, Dialect, Text, TypeDecorator, bindparam, case, cast, func, select

from shopclerk.catalog.store.changes import LATEST_ENTRY, LogPosition
from shopclerk.catalog.store.rows import is_storable_id
from shopclerk.catalog.store.tables import (
    VISIBLE,
    products,
    promotion_running_at,
    promotions,
    translations,
    variants,
)
from shopclerk.catalog.store.translations import current_translations
from shopclerk.catalog.types import Product, Review, Variant
from shopclerk.core.batches import batches
from shopclerk.core.db import AMOUNT_DIGITS, InJsonList, Moment, Prepared, now
from shopclerk.core.errors import BadInput
from shopclerk.core.money import Money

_MOST_PARTS = 10_000  # of about 500 bytes each
_VERSION = Prepared(
    select(
        *(LATEST_ENTRY.with_only_columns(part).label(part.name) for part in LATEST_ENTRY.selected_columns),
        select(func.min(promotions.c.reindex_at)).label("turns_at"),
        select(func.max(promotions.c.indexed_turn)).label("turned_at"),
    )
)


class _ParsedOptions(TypeDecorator[Any]):
    """JSON that is parsed once for all the variants that have the same."""

    impl = Text
    cache_ok = True

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return _parsed(value)


_parsed = lru_cache(maxsize=4096)(json.loads)
_IDS, _NOW = bindparam("ids", type_=Text), bindparam("now", type_=Moment)
_any = promotions.alias().c
_NEXT_TURN = select(func.min(case((_any.starts_at > _NOW, _any.starts_at), else_=_any.ends_at))).where(
    _any.variant_id == variants.c.id, _any.ends_at > _NOW
)
_PRODUCTS = Prepared(
    select(products, translations.c.texts)
    .outerjoin_from(products, translations, translations.c.product_id == products.c.id)
    .where(InJsonList(products.c.id, _IDS), VISIBLE)
)
_VARIANTS = Prepared(
    select(*variants.c["product_id", "edition", "id", "sku", "price", "compare_at"])
    .add_columns(*variants.c["stock", "backorder", "for_sale", "image"])
    .add_columns(cast(variants.c.options, _ParsedOptions).label("options"))
    .add_columns(promotions.c.percent, _NEXT_TURN.label("until"))
    .outerjoin_from(
        variants, promotions, (promotions.c.variant_id == variants.c.id) & promotion_running_at(_NOW)
    )
    .where(InJsonList(variants.c.product_id, _IDS))
    .order_by(*variants.primary_key)
)
_OWNERS = Prepared(select(variants.c.product_id).where(InJsonList(variants.c.id, _IDS)))


class ProductWithPosition(NamedTuple):
    position: int  # in the shop's order
    product: Product
    until: datetime | None  # when a promotion next changes one of its prices
    read_at: datetime

    def holds_at(self, moment: datetime) -> bool:
        """Whether its prices still apply. A clock that was set back may have crossed a promotion's dates."""
        return self.read_at <= moment and not (self.until and self.until <= moment)


@dataclass(frozen=True, slots=True)
class ProductReader:
    currency: str
    product_url: str = ""

    def products(self, connection: Connection, ids: Iterable[str]) -> dict[str, Product]:
        """In the order asked for."""
        wanted = dict.fromkeys(ids)
        found = {one.product.id: one.product for one in self.with_positions(connection, wanted)}
        return {id: found[id] for id in wanted if id in found}

    def variants(self, connection: Connection, ids: Iterable[str]) -> dict[str, tuple[Product, Variant]]:
        return variants_of(connection, ids, partial(self.products, connection))

    def with_positions(self, connection: Connection, ids: Iterable[str]) -> Iterator[ProductWithPosition]:
        for batch in batches(filter(is_storable_id, ids)):
            rows = sorted(_rows(_PRODUCTS, connection, batch), key=lambda row: row.position)
            offers, moment = defaultdict(list), now()
            for offer in _rows(_VARIANTS, connection, [row.id for row in rows], now=moment):
                offers[offer.product_id, offer.edition].append(offer)
            for row in rows:
                own = offers[row.id, row.edition]
                product = self.product(row, tuple([self.variant(each, each.percent) for each in own]))
                if row.texts:
                    texts = current_translations(row.texts, row.title, row.description)
                    product = replace(product, translations=texts)
                until = min([o.until for o in own if o.until], default=None)
                yield ProductWithPosition(row.position, product, until, moment)

    def variant(self, row: Any, percent_off: Decimal | None = None) -> Variant:
        listed = None if row.price is None else Money(row.price, self.currency)
        compare_at = None if row.compare_at is None else Money(row.compare_at, self.currency)
        return Variant(
            id=row.id,
            sku=row.sku,
            options=row.options,
            price=listed and discounted_price(listed, percent_off),
            compare_at=listed if percent_off else compare_at,
            stock=row.stock,
            backorder=row.backorder,
            for_sale=row.for_sale,
            image=row.image,
        )

    def product(self, row: Any, choices: tuple[Variant, ...]) -> Product:
        if row.currency != self.currency:
            raise BadInput(
                f"The products were imported in {row.currency}, but the shop's currency is {self.currency}. "
                f"Set it back to {row.currency}, or replace the catalog with one priced in {self.currency}."
            )
        details = row.details
        if said := set(details.get("said_in_stock", ())):
            choices = tuple(replace(each, said_in_stock=each.id in said) for each in choices)
        if cart_ids := details.get("cart_ids"):
            choices = tuple(replace(each, cart_id=cart_ids.get(each.id, "")) for each in choices)
        return Product(
            id=row.id,
            title=row.title,
            variants=choices,
            description=row.description,
            brand=row.brand,
            category=row.category,
            tags=tuple(details["tags"]),
            url=details["url"] or (self.product_url and self.product_url.replace("{id}", quote(row.id, ""))),
            images=tuple(details["images"]),
            specs=details["specs"],
            rating=None if details["rating"] is None else Decimal(details["rating"]),
            rating_count=details["rating_count"],
            listed_on=date.fromisoformat(details["listed_on"]) if details.get("listed_on") else None,
            reviews=tuple(
                Review(rating=rating, text=text, written_on=date.fromisoformat(day) if day else None)
                for rating, text, day in details["reviews"]
            ),
        )


def variants_of(
    connection: Connection, ids: Iterable[str], read_products: Callable[[list[str]], dict[str, Product]]
) -> dict[str, tuple[Product, Variant]]:
    """In the order asked for, each with its product."""
    wanted = list(dict.fromkeys(filter(is_storable_id, ids)))
    owners = [id for batch in batches(wanted) for (id,) in _rows(_OWNERS, connection, batch)]
    found = {one.id: (product, one) for product in read_products(owners).values() for one in product.variants}
    return {id: found[id] for id in wanted if id in found}


def ids_with_url(connection: Connection, part: str) -> list[str]:
    """The products whose address has this in it, shortest address first."""
    url = products.c.details["url"].as_string()
    has = url.contains(quote(part, ""), autoescape=True) | url.contains(part, autoescape=True)
    query = select(products.c.id).where(VISIBLE, has).order_by(func.length(url)).limit(50)
    return list(connection.scalars(query)) if is_storable_id(part) else []


def _rows(statement: Prepared, connection: Connection, ids: list[str], **values: Any) -> list[Any]:
    return statement.rows(connection, {"ids": json.dumps(ids), **values})


def discounted_price(listed: Money, percent_off: Decimal | None) -> Money:
    """The effective price. Search, cards, carts and limits all get it from here."""
    return (listed * (1 - percent_off / 100)).rounded() if percent_off else listed


def percent_off(listed: Money, price: Money) -> Decimal:
    """The roundest percentage that gives exactly this price."""
    exact = (1 - price.amount / listed.amount) * 100
    tries = [round(exact, digits) for digits in range(AMOUNT_DIGITS + 1)]
    return next((off for off in tries if discounted_price(listed, off) == price.rounded()), tries[-1])


class CatalogVersion(NamedTuple):
    log_position: LogPosition
    promotion_changed: bool  # the clock has crossed one's start or end, and the log doesn't say so yet


def catalog_version(connection: Connection) -> CatalogVersion:
    version, stamp, turns_at, turned_at = _VERSION.first(connection, {})
    moment = now()
    crossed = (turns_at and turns_at <= moment) or (turned_at and turned_at > moment)
    return CatalogVersion(LogPosition(version or 0, stamp or ""), bool(crossed))


class _CachedProducts:
    """The products that were read at one position of the change log. First in, first out."""

    def __init__(self, log_position: LogPosition) -> None:
        self.log_position = log_position
        self.products: OrderedDict[str, ProductWithPosition] = OrderedDict()
        self._parts = 0
        self._mutex = threading.Lock()

    def add(self, new: Iterable[ProductWithPosition]) -> None:
        with self._mutex:
            for one in new:
                if former := self.products.get(one.product.id):
                    self._parts -= _parts(former.product)
                self.products[one.product.id] = one
                self._parts += _parts(one.product)
            while self._parts > _MOST_PARTS:
                self._parts -= _parts(self.products.popitem(last=False)[1].product)


class ProductCache:
    """Keeps the products that were read lately, for exactly as long as the database would give the same.

    Whatever changes a product either adds to the change log or is a promotion starting or ending, so each
    read takes its transaction's `CatalogVersion`. Not for writers, whose changes may not be in the log yet.
    """

    def __init__(self, reader: ProductReader) -> None:
        self._reader = reader
        self._kept = _CachedProducts(LogPosition())

    def products(
        self, connection: Connection, version: CatalogVersion, ids: Iterable[str]
    ) -> dict[str, Product]:
        """As `ProductReader.products` gives them."""
        kept, moment = self._valid(version), now()
        found = {id: kept.products.get(id) for id in ids}
        if missing := [id for id, one in found.items() if not one or not one.holds_at(moment)]:
            read = {one.product.id: one for one in self._reader.with_positions(connection, missing)}
            kept.add(read.values())
            found |= {id: read.get(id) for id in missing}
        return {id: one.product for id, one in found.items() if one}

    def _valid(self, version: CatalogVersion) -> _CachedProducts:
        if version.promotion_changed:
            return _CachedProducts(version.log_position)
        # It is replaced and never emptied, so a thread in an older transaction can't add to a newer one.
        if (kept := self._kept).log_position != version.log_position:
            kept = self._kept = _CachedProducts(version.log_position)
        return kept


def _parts(product: Product) -> int:
    lists = (product.variants, product.specs, product.reviews, product.images, product.translations)
    return 1 + len(product.description) // 500 + sum(map(len, lists))

"""The catalog as staff see it: hidden products and costs too, and list prices before any promotion."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Float, Select, and_, case, cast, func, or_, select

from shopclerk.catalog.store.reader import ProductReader
from shopclerk.catalog.store.rows import is_storable_id
from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.catalog.types import Listing, ListingStatus, Variant, break_even
from shopclerk.core.batches import batches
from shopclerk.core.db import AMOUNT_DIGITS, ByteLength, Caseless
from shopclerk.core.languages.ko.grammar import is_korean
from shopclerk.core.money import Money

ListingProblem = Literal[
    "no_description",
    "thin_description",
    "no_picture",
    "no_category",
    "no_brand",
    "no_specs",
    "no_price",
    "no_cost",
    "below_cost",
    "same_title",
]
THIN_DESCRIPTION = 80  # bytes, as a Korean syllable says about as much as three letters

_OWN = (variants.c.product_id == products.c.id) & (variants.c.edition == products.c.edition)
_UNDESCRIBED = func.trim(products.c.description) == ""
_PRICE = cast(variants.c.price, Float)
_TAX = func.coalesce(cast(variants.c.tax_percent, Float), 0.0) / float(100 * 10**AMOUNT_DIGITS)
_BREAK_EVEN = cast(variants.c.cost, Float) * (_TAX + 1.0)  # near enough to pick rows by
_OF_A_VARIANT = {
    "picture": variants.c.image != "",
    "no_price": variants.c.price.is_(None) | (variants.c.price == Decimal(0)),
    "no_cost": variants.c.cost.is_(None),
    "below_cost": (variants.c.price > Decimal(0)) & (_PRICE < _BREAK_EVEN),
}


def _like(column: ColumnElement[str], text: str, around: str = "") -> ColumnElement[bool]:
    pattern = around + re.sub("[/%_]", r"/\g<0>", text) + around
    return Caseless(column).like(Caseless(pattern), escape="/")


def _by_sku(text: str) -> Select[str]:
    """Products with this SKU or, if there is none, with it in theirs: "A-1" must not bring "A-10" along."""
    theirs = select(variants.c.product_id).join_from(variants, products, _OWN).where(LIVE).correlate(None)
    whole = _like(variants.c.sku, text)
    return theirs.where(_like(variants.c.sku, text, "%"), whole | ~theirs.where(whole).exists())


_REPEATED_TITLES = select(products.c.title).where(LIVE).group_by(products.c.title).having(func.count() > 1)


def _problems(has: Callable[[str], ColumnElement[bool]]) -> dict[ListingProblem, ColumnElement[bool]]:
    """`has(name)` is the condition that one of the product's variants meets `_OF_A_VARIANT[name]`."""
    return {
        "no_description": _UNDESCRIBED,
        "thin_description": (ByteLength(products.c.description) < THIN_DESCRIPTION) & ~_UNDESCRIBED,
        "no_picture": products.c.details[("images", 0)].as_string().is_(None) & ~has("picture"),
        "no_category": products.c.category == "",
        "no_brand": products.c.brand == "",
        "no_specs": products.c.details["specs"].as_string() == "{}",
        "no_price": has("no_price"),
        "no_cost": has("no_cost"),
        "below_cost": has("below_cost"),
        "same_title": products.c.title.in_(_REPEATED_TITLES.correlate(None)),
    }


LISTING_PROBLEMS = _problems(
    lambda name: select(variants.c.id).where(_OWN, _OF_A_VARIANT[name]).correlate(products).exists()
)
# For the whole catalog, one pass over the variants is quicker than four look-ups for each product.
_FLAGS = (
    select(*variants.c["product_id", "edition"])
    .add_columns(*(func.max(case((has, 1))).label(name) for name, has in _OF_A_VARIANT.items()))
    .where(or_(*_OF_A_VARIANT.values()))
    .group_by(*variants.c["product_id", "edition"])
    .subquery()
)
_FLAGGED = products.outerjoin(
    _FLAGS, (_FLAGS.c.product_id == products.c.id) & (_FLAGS.c.edition == products.c.edition)
)
_FLAGGED_PROBLEMS = _problems(lambda name: _FLAGS.c[name].is_not(None))


@dataclass(frozen=True, kw_only=True)
class ListingFilter:
    text: str = ""  # every word is in the title, brand, category or id, or the whole is in a SKU
    category: str = ""
    brand: str = ""
    status: ListingStatus | None = None
    problem: ListingProblem | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        named = products.c["title", "brand", "category", "id"]
        words = [or_(*(_like(c, word, "%") for c in named)) for word in self.text.split()[:12]]
        return [
            LIVE,
            *([and_(*words) | products.c.id.in_(_by_sku(self.text.strip()))] if words else []),
            *([func.lower(products.c.category) == func.lower(self.category)] if self.category else []),
            *([func.lower(products.c.brand) == func.lower(self.brand)] if self.brand else []),
            *([products.c.status == self.status] if self.status else []),
            *([LISTING_PROBLEMS[self.problem]] if self.problem else []),
        ]


@dataclass
class Listings:
    """Its methods take a connection, so that a limit can be checked in the transaction that relies on it."""

    currency: str
    product_url: str = ""

    def get(self, connection: Connection, ids: Iterable[str]) -> dict[str, Listing]:
        wanted = list(dict.fromkeys(filter(is_storable_id, ids)))
        reader, found = ProductReader(self.currency, self.product_url), {}
        for batch in batches(wanted):
            these = products.c.id.in_(batch), LIVE
            choices: defaultdict[str, list[Variant]] = defaultdict(list)
            costs: defaultdict[str, dict[str, Money]] = defaultdict(dict)
            taxes: defaultdict[str, dict[str, Decimal]] = defaultdict(dict)
            their_variants = select(variants).join(products).where(*these).order_by(variants.c.position)
            for row in connection.execute(their_variants):
                choices[row.product_id].append(reader.variant(row))
                if row.cost is not None:
                    costs[row.product_id][row.id] = Money(row.cost, self.currency)
                if row.tax_percent:
                    taxes[row.product_id][row.id] = row.tax_percent
            for row in connection.execute(select(products).where(*these)):
                product = reader.product(row, tuple(choices[row.id]))
                found[row.id] = Listing(
                    product=product, status=row.status, costs=costs[row.id], tax_percents=taxes[row.id]
                )
        return {id: found[id] for id in wanted if id in found}

    def of_variants(self, connection: Connection, ids: Iterable[str]) -> dict[str, tuple[Listing, Variant]]:
        wanted = set(filter(is_storable_id, ids))
        owners = select(variants.c.product_id)
        found = (id for b in batches(wanted) for id in connection.scalars(owners.where(variants.c.id.in_(b))))
        listings = self.get(connection, found).values()
        return {v.id: (one, v) for one in listings for v in one.product.variants if v.id in wanted}

    def marked_up_under(
        self, connection: Connection, markup: float, category: str = "", *, or_tag: bool = False
    ) -> list[tuple[str, Money, Money | None]]:
        """The title, list price and break-even of each variant on sale under that times `markup`."""
        price, amounts = variants.c.price, variants.c["price", "cost", "tax_percent"]
        on_sale = LIVE, products.c.status == "active", variants.c.for_sale, price > Decimal(0)
        query = select(
            products.c.title, *amounts, products.c.category, products.c.details["tags"].label("tags")
        )
        query = query.join_from(variants, products).where(*on_sale)
        rows = connection.execute(query.where(_BREAK_EVEN * markup > _PRICE).order_by(products.c.position))
        return [
            (
                row.title,
                Money(row.price, self.currency),
                break_even(Money(row.cost, self.currency), row.tax_percent),
            )
            for row in rows
            if not category
            or category.casefold() in map(str.casefold, (row.category, *((row.tags or ()) if or_tag else ())))
        ]

    def find(
        self, connection: Connection, selection: ListingFilter, limit: int = 20, offset: int = 0
    ) -> tuple[int, Sequence[Listing]]:
        """How many match in the whole catalog, and a page of them in the shop's order."""
        where = selection.conditions()
        page = select(products.c.id).where(*where).order_by(products.c.position).limit(limit).offset(offset)
        ids = connection.scalars(page).all()
        if len(ids) < limit and (ids or not offset):  # the last page, for which every listing has been read
            total = offset + len(ids)
        else:
            total = connection.execute(select(func.count()).select_from(products).where(*where)).scalar_one()
        return total, list(self.get(connection, ids).values())

    def audit(
        self, connection: Connection, selection: ListingFilter
    ) -> tuple[int, dict[ListingProblem, int]]:
        """How many listings there are, and how many have each problem."""
        narrow = selection.text or selection.category or selection.brand
        source, problems = (products, LISTING_PROBLEMS) if narrow else (_FLAGGED, _FLAGGED_PROBLEMS)
        counts = (func.count(case((condition, 1))) for condition in problems.values())
        query = select(func.count(), *counts).select_from(source).where(*selection.conditions())
        total, *each = connection.execute(query).one()
        return total, dict(zip(LISTING_PROBLEMS, each, strict=True))

    def named_in(self, connection: Connection, sentence: str, limit: int) -> list[str]:
        """The ids of the listings whose whole title is a run of the sentence's words, longest first."""
        words = [word.strip("\"'“”‘’,.?!:;") for word in sentence.lower().split()[:60]]
        runs = {" ".join(words[at : at + length]) for at in range(len(words)) for length in range(1, 11)}
        runs |= {run[:-cut] for run in runs for cut in (1, 2) if is_korean(run[-1:])}  # less a particle
        query = select(products.c.id).where(func.lower(products.c.title).in_(runs), LIVE)
        return list(connection.scalars(query.order_by(func.length(products.c.title).desc()).limit(limit)))

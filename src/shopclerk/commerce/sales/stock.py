"""Stock against the pace of sales, over the whole catalog. Uncounted stock is never taken for zero."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial
from heapq import nsmallest
from itertools import islice
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, Numeric, cast, func, true

from shopclerk.catalog.store.tables import products, variants
from shopclerk.commerce.sales.ledger_reader import LedgerReader
from shopclerk.commerce.sales.matching import (
    ON_SALE,
    StockedVariant,
    VariantMatcher,
    category_spellings,
    normalised,
    read_variants,
    select_variants,
    variants_in_scope,
)
from shopclerk.commerce.sales.outlook import item_key
from shopclerk.commerce.sales.periods import Period
from shopclerk.commerce.sales.types import SalesScope
from shopclerk.core.money import Money

StockView = Literal["low", "out", "slow", "all"]

_NEVER = 10**12  # days of cover, for sorting
_MOST_KEPT = 16  # shortlists for one matcher
_VALUE = cast(variants.c.stock, Numeric) * cast(func.coalesce(variants.c.cost, 0), Numeric)


@dataclass(frozen=True)
class StockRow:
    product_id: str
    variant_id: str
    title: str
    label: str
    sku: str
    stock: int | None  # None when the shop doesn't count it
    sold: int | None  # in the page's `pace` period
    cover_days: int | None  # None when nothing sold, or either of the above is unknown
    needed: int | None  # the units to add for the stock to last the page's `restock_days`
    restock: int | None  # as many of those as the limit on restocks allows
    value: Money | None  # of the stock, at cost
    on_order: int = 0

    def awaiting(self, units: int) -> "StockRow":
        """With so many on order, which need not be restocked."""
        if self.needed is None or self.restock is None:
            return replace(self, on_order=units)
        needed = max(self.needed - units, 0)
        return replace(self, on_order=units, needed=needed, restock=min(self.restock, needed))


@dataclass(frozen=True, kw_only=True)
class StockPage:
    view: StockView
    subject: str
    rows: tuple[StockRow, ...]
    total: int  # rows on all pages
    offset: int
    pace: Period | None  # the days that `sold` covers; None if no order is of anything in the catalog
    today: date
    untracked: int  # variants whose stock the shop doesn't count
    limit_days: int  # the days of cover under which stock is low, or over which it is slow
    restock_days: int
    value: Money | None = None  # at cost, of the slow stock on all pages that has a cost
    uncosted: int = 0  # slow variants that have none

    @property
    def is_limited(self) -> bool:
        """Whether the limit on restocks cuts any of these rows' suggestions."""
        return any(row.needed != row.restock for row in self.rows)


@dataclass
class _Pace:
    period: Period
    units: Counter[str]  # by `item_key`
    unsure: set[str]  # products that sold in a variant that the line doesn't name
    listed: bool = False  # whether anything in the catalog sold

    def sold(self, variant: StockedVariant) -> int | None:
        units = max(self.units[variant.variant_id], 0)
        return None if not units and variant.product_id in self.unsure else units

    def needed(self, variant: StockedVariant, days: int) -> int:
        return -(-(self.sold(variant) or 0) * days // self.period.days)


class _StockCover(NamedTuple):
    variant: StockedVariant
    sold: int | None
    cover: int | None


def stock_page(
    reader: LedgerReader, view: StockView, scope: SalesScope, limit: int, offset: int
) -> StockPage:
    settings = reader.settings.sales
    recent, longer = _paces(reader)
    pace = (longer if view == "slow" else recent) if longer and longer.listed else None
    limit_days = settings.slow_cover_days if view == "slow" else settings.low_cover_days
    found = _shortlist(reader, view, scope, offset + limit, has_pace=pace is not None)
    judged = _in_view(view, found.variants, pace, limit_days)

    def row(variant: StockedVariant, sold: int | None, cover: int | None) -> StockRow:
        needed = restock = value = None
        if variant.stock is not None and sold is not None and recent and longer:
            # What is sold out may have sold nothing lately for that very reason.
            paces = (recent, longer) if variant.stock <= 0 else (recent,)
            will_sell = max(each.needed(variant, settings.restock_days) for each in paces)
            needed = max(will_sell - variant.stock, 0)
            restock = min(needed, restock_limit(reader, variant.variant_id))
        if variant.cost and variant.stock and variant.stock > 0:
            value = Money(variant.cost * variant.stock, reader.settings.currency)
        names = variant.product_id, variant.variant_id, variant.title, variant.label, variant.sku
        return StockRow(*names, variant.stock, sold, cover, needed=needed, restock=restock, value=value)

    value, uncosted = _worth(each.variant for each in judged) if view == "slow" else (Decimal(0), 0)
    value += found.more_value
    return StockPage(
        value=Money(value, reader.settings.currency).rounded() if value > 0 else None,
        uncosted=uncosted + found.more_uncosted,
        view=view,
        subject=found.subject,
        rows=tuple(row(*each) for each in _in_order(view, judged, offset + limit)[offset:]),
        total=len(judged) + found.more,
        offset=offset,
        pace=pace.period if pace else None,
        today=reader.now.date(),
        untracked=found.untracked,
        limit_days=limit_days,
        restock_days=settings.restock_days,
    )


def counted_variants(
    reader: LedgerReader, scope: SalesScope, *, under: int | None = None, over: int | None = None
) -> list[StockedVariant]:
    """Those on sale whose stock is counted, and is within the bounds."""
    connection = reader.connection
    where: list[ColumnElement[bool]] = [ON_SALE, variants.c.stock.is_not(None)]
    where += [] if under is None else [variants.c.stock < under]
    where += [] if over is None else [variants.c.stock > over]
    if named := variants_in_scope(connection, scope):
        where.append(variants.c.id.in_([variant.variant_id for variant in named]))
    elif scope.category:
        where.append(products.c.category.in_(category_spellings(connection, scope.category)))
    elif scope.words:
        exact = func.lower(variants.c.sku) == scope.words.lower()
        if not _count(reader, exact):
            return _with_words(read_variants(connection, select_variants(*where)), scope.words)
        where.append(exact)
    return [*read_variants(connection, select_variants(*where))]


def days_of_cover(reader: LedgerReader, scope: SalesScope) -> list[tuple[StockedVariant, int]] | None:
    """Of each variant that sells. None if there is no pace to go by."""
    if not (pace := _paces(reader)[0]):
        return None
    found = (
        reader.products.matcher.variants.values()
        if scope == SalesScope()
        else counted_variants(reader, scope)
    )
    judged = (_cover_of(variant, pace) for variant in found if variant.on_sale)
    return [(each.variant, each.cover) for each in judged if each.cover is not None]


def _with_words(found: Iterable[StockedVariant], text: str) -> list[StockedVariant]:
    words = normalised(text).split()
    return [v for v in found if all(word in normalised(f"{v.title} {v.label} {v.sku}") for word in words)]


def restock_limit(reader: LedgerReader, key: str) -> int:
    """Unless the shop has set it: as many units as it can sell before they would count as slow stock."""
    limits, days = reader.settings.limits, reader.settings.sales.slow_cover_days
    paces = filter(None, _paces(reader)) if limits.restock_units is None else ()
    return max([limits.always_restockable, *(pace.units[key] * days // pace.period.days for pace in paces)])


def _paces(reader: LedgerReader) -> list[_Pace | None]:
    spans = reader.settings.sales.pace_days, reader.settings.sales.slow_days
    return [reader.cached(("pace", days), partial(_pace, reader, days)) for days in spans]


def _pace(reader: LedgerReader, days: int) -> _Pace | None:
    if not (period := reader.latest_days(days)):
        return None
    pace = _Pace(period, Counter(), set())
    for id, _, _, units, _ in reader.item_rows(period):
        product = reader.products.by_id[id]
        if key := item_key(product):
            pace.units[key] += units
            pace.listed |= bool(product.variant_id)
        elif product.product_id:
            pace.unsure.add(product.product_id)
    return pace


def _cover_of(variant: StockedVariant, pace: _Pace | None) -> _StockCover:
    sold = pace.sold(variant) if pace else None
    if variant.stock is None or not sold or not pace:
        return _StockCover(variant, sold, None)
    return _StockCover(variant, sold, max(variant.stock, 0) * pace.period.days // sold)


def _in_view(
    view: StockView, variants: Iterable[StockedVariant], pace: _Pace | None, limit_days: int
) -> list[_StockCover]:
    """Those that belong in the view."""
    if view != "all":
        variants = (v for v in variants if v.stock is not None and (v.stock <= 0) == (view == "out"))
    judged = (_cover_of(variant, pace) for variant in variants)
    if view == "low":
        return [each for each in judged if _cover_days(each) < limit_days]
    if view == "slow":
        return [each for each in judged if each.sold is not None and _cover_days(each) > limit_days]
    return list(judged)


def _in_order(view: StockView, judged: Iterable[_StockCover], count: int) -> list[_StockCover]:
    """The most pressing, first."""

    def rank(each: _StockCover) -> tuple[Decimal | int, int, str, str]:
        variant = each.variant
        name = variant.title, variant.variant_id
        if view == "slow":
            return -(variant.stock or 0) * (variant.cost or 0), -_cover_days(each), *name
        return _cover_days(each), -(each.sold or 0), *name

    return nsmallest(count, judged, rank)


def _cover_days(each: _StockCover) -> int:
    return _NEVER if each.cover is None else each.cover


class Shortlist(NamedTuple):
    subject: str
    variants: Sequence[StockedVariant]
    more: int  # others in the view, all of which come after the page
    untracked: int
    more_value: Decimal = Decimal(0)  # of those others, in the slow view
    more_uncosted: int = 0


# Any change to the catalog makes a new matcher, so what is kept for one is never stale.
_shortlists = WeakKeyDictionary[VariantMatcher, dict[object, Shortlist]]()


def _shortlist(
    reader: LedgerReader, view: StockView, scope: SalesScope, rows: int, *, has_pace: bool
) -> Shortlist:
    """Variants that include the view's first `rows`, found without reading the whole catalog.

    All that may have sold are included. For the rest, stock alone decides their view and order, so the
    database counts them and returns only the first.
    """
    kept, asked = _shortlists.setdefault(reader.products.matcher, {}), (view, scope, rows, has_pace)
    if not (found := kept.get(asked)):
        if len(kept) >= _MOST_KEPT:
            kept.clear()
        found = kept[asked] = _find_shortlist(reader, *asked)
    return found


def _find_shortlist(
    reader: LedgerReader, view: StockView, scope: SalesScope, rows: int, has_pace: bool
) -> Shortlist:
    connection = reader.connection
    if found := variants_in_scope(connection, scope):
        return _all_of(found[0].title, found, view)
    if scope.words and not scope.category:
        found = _with_words(read_variants(connection, select_variants()), scope.words)
        return _all_of(scope.words, found, view)

    categories = category_spellings(connection, scope.category) if scope.category else []
    where = [*([products.c.category.in_(categories)] if categories else []), *([ON_SALE] * (view != "all"))]
    matched = reader.products.matcher.variants
    in_scope = [v for v in matched.values() if not categories or v.category in categories]
    sold = _all_of("", in_scope, view).variants
    first, more = _unsold(reader, view, where, sold, rows) if view != "slow" or has_pace else ([], 0)
    untracked = _count(reader, *where, variants.c.stock.is_(None))
    listed = Shortlist(categories[0] if categories else "", [*sold, *first], more, untracked)
    if view != "slow" or not more:
        return listed
    by_cost = variants.c.cost, func.sum(variants.c.stock), func.count()  # a sum of products could overflow
    query = select_variants(*where, variants.c.stock > 0).with_only_columns(*by_cost)
    groups = connection.execute(query.group_by(variants.c.cost)).all()
    value = sum((cost * units for cost, units, _ in groups if cost), Decimal(0))
    uncosted = sum(count for cost, _, count in groups if not cost)
    own_value, own_uncosted = _worth(v for v in listed.variants if (v.stock or 0) > 0)
    return listed._replace(more_value=value - own_value, more_uncosted=uncosted - own_uncosted)


def _worth(in_stock: Iterable[StockedVariant]) -> tuple[Decimal, int]:
    """At cost, and how many have no cost."""
    values = [(variant.cost or Decimal(0)) * (variant.stock or 0) for variant in in_stock]
    return sum(values, Decimal(0)), values.count(Decimal(0))


def _all_of(subject: str, found: Sequence[StockedVariant], view: StockView) -> Shortlist:
    listed = [variant for variant in found if variant.on_sale or view == "all"]
    return Shortlist(subject, listed, 0, sum(variant.stock is None for variant in listed))


def _unsold(
    reader: LedgerReader,
    view: StockView,
    where: Sequence[ColumnElement[bool]],
    sold: Sequence[StockedVariant],
    rows: int,
) -> tuple[list[StockedVariant], int]:
    if view == "low":  # what doesn't sell doesn't run out
        return [], 0
    belongs = {"out": variants.c.stock <= 0, "slow": variants.c.stock > 0, "all": true()}[view]
    listed = {
        v.variant_id
        for v in sold
        if view == "all" or (v.stock is not None and (v.stock > 0) == (view == "slow"))
    }
    collation = "BINARY" if reader.connection.dialect.name == "sqlite" else "C"  # as Python sorts
    order: list[ColumnElement[Any]] = [_VALUE.desc()] if view == "slow" else []
    order += [products.c.title.collate(collation), variants.c.id.collate(collation)]
    query = select_variants(*where, belongs).order_by(*order).limit(rows + len(listed))
    first = [
        *islice((v for v in read_variants(reader.connection, query) if v.variant_id not in listed), rows)
    ]
    return first, _count(reader, *where, belongs) - len(listed) - len(first)


def _count(reader: LedgerReader, *where: ColumnElement[bool]) -> int:
    return reader.connection.execute(select_variants(*where).with_only_columns(func.count())).scalar_one()

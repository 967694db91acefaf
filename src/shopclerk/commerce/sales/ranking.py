"""Products or categories in order of a figure, or of how much they moved it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain
from operator import attrgetter
from typing import Literal

from shopclerk.commerce.sales.figures import PeriodSums
from shopclerk.commerce.sales.ledger_reader import LedgerReader
from shopclerk.commerce.sales.matching import SoldProduct
from shopclerk.commerce.sales.tally import Sums
from shopclerk.commerce.sales.types import Metric, MetricValue, SalesScope, Window, percent_of
from shopclerk.core.money import Money

Grouping = Literal["product", "category"]
RankingSort = Literal["top", "bottom", "change"]

GroupKey = tuple[str, str]
_FIGURES: dict[Metric, Callable[[PeriodSums], int | None]] = {
    "net_sales": attrgetter("net"),
    "orders": attrgetter("orders"),
    "average_order_value": lambda sums: sums.orders and sums.sales // sums.orders,
    "units": attrgetter("units"),
    "margin": attrgetter("margin"),
    "refunds": attrgetter("refunds"),
}
# One order has many products, so these don't add up over the rows.
_OF_ORDERS = ("orders", "average_order_value")


@dataclass(frozen=True, kw_only=True)
class RankingRow:
    name: str  # blank for what has no category
    product_id: str  # blank for a category, and for what the catalog doesn't have
    sku: str  # only for what the catalog doesn't have
    value: MetricValue
    before: MetricValue | None
    change: MetricValue | None
    share_percent: Decimal | None
    units: int


@dataclass(frozen=True, kw_only=True)
class Ranking:
    window: Window
    by: Grouping
    metric: Metric  # units, if money was asked for and no line has a price
    sort: RankingSort
    subject: str = ""
    rows: tuple[RankingRow, ...] = ()
    total: int = 0  # rows on all pages
    offset: int = 0
    change: MetricValue | None = None  # of all the rows together
    not_products: Money | None = None  # net sales left out as postage, fees and the like
    not_products_change: Money | None = None
    unpriced_units: int = 0
    without_cost: int = 0  # left out of a ranking by margin


@dataclass(slots=True)
class _Group:
    product: (
        SoldProduct  # the item that sold most names the group: one SKU may have been described in many ways
    )
    best: int
    now: PeriodSums = field(default_factory=PeriodSums)
    before: PeriodSums = field(default_factory=PeriodSums)


@dataclass(frozen=True)
class RankingQuery:
    scope: SalesScope
    by: Grouping
    metric: Metric
    sort: RankingSort
    limit: int
    offset: int


def sales_ranking(reader: LedgerReader, window: Window, query: RankingQuery) -> Ranking:
    subject, chosen = reader.products.choose(reader.connection, query.scope)
    if not window.known or (query.sort == "change" and not window.before):
        return Ranking(window=window, by=query.by, metric=query.metric, sort=query.sort, subject=subject)
    alike = ("groups", window, query.scope, query.by, query.metric in _OF_ORDERS)
    groups, others = reader.cached(alike, lambda: _groups(reader, window, query, chosen))
    unpriced = sum(group.now.unpriced for group in groups)
    priceless = unpriced and query.metric != "orders" and not any(group.now.sales for group in groups)
    metric: Metric = "units" if priceless else query.metric
    read = _FIGURES[metric]
    scored = [(read(group.now) or 0, read(group.before) or 0, group) for group in groups]
    rows = _sorted(scored, query.sort, metric)
    whole = sum(now for now, _, _ in scored)
    value: Callable[[int], MetricValue] = int if metric in ("units", "orders") else reader.money
    compared = window.before is not None

    def row(now: int, before: int, group: _Group) -> RankingRow:
        product, by_product = group.product, query.by == "product"
        return RankingRow(
            name=product.title if by_product else product.category,
            product_id=product.product_id if by_product else "",
            sku=product.sku if by_product and not product.product_id else "",
            value=value(now),
            before=value(before) if compared else None,
            change=value(now - before) if compared else None,
            share_percent=None if metric in _OF_ORDERS else percent_of(now, whole),
            units=group.now.units,
        )

    uncosted = (group.now.margin is None and group.now.sales != 0 for group in groups)
    adds_up = compared and metric not in _OF_ORDERS
    return Ranking(
        window=window,
        by=query.by,
        metric=metric,
        sort=query.sort,
        subject=subject,
        rows=tuple(row(*each) for each in rows[query.offset : query.offset + query.limit]),
        total=len(rows),
        offset=query.offset,
        change=value(whole - sum(before for _, before, _ in scored)) if adds_up else None,
        not_products=reader.money(others[0]) if any(others) else None,
        not_products_change=reader.money(others[0] - others[1]) if any(others) and compared else None,
        unpriced_units=unpriced,
        without_cost=sum(uncosted) if metric == "margin" else 0,
    )


def _sorted(
    scored: Iterable[tuple[int, int, _Group]], sort: RankingSort, metric: Metric
) -> list[tuple[int, int, _Group]]:
    if sort == "change":
        moved = (each for each in scored if each[0] != each[1])
        if metric == "average_order_value":  # with no orders on one side there is no average to compare
            moved = (each for each in moved if each[2].now.orders and each[2].before.orders)
        return sorted(moved, key=lambda each: (-abs(each[0] - each[1]), each[2].product.title))

    def took_part(group: _Group) -> bool:
        if metric == "margin":
            return group.now.margin is not None
        if metric == "average_order_value":
            return group.now.orders > 0
        return bool(group.now.refunds) if metric == "refunds" else any(group.now.values())

    sign = -1 if sort == "top" else 1
    listed = (each for each in scored if took_part(each[2]))
    return sorted(listed, key=lambda each: (sign * each[0], each[2].product.title))


def _groups(
    reader: LedgerReader, window: Window, query: RankingQuery, chosen: set[int] | None
) -> tuple[list[_Group], list[int]]:
    """The groups, and the net sales of what is no product, now and before."""
    assert window.known
    products, rest = reader.products.by_id, reader.rest_of_day(window)
    sides = reader.cached(("sides", window), lambda: _sides(reader, window))
    keys = {
        id: product.key if query.by == "product" else ("category", product.category)
        for id, product in enumerate(products)
        if product.is_product and (chosen is None or id in chosen)
    }
    groups: dict[GroupKey, _Group] = {}
    others = [0, 0]
    for side, items in enumerate(sides):
        for id, sums in items.items():
            if id not in keys:
                others[side] += sums.net if chosen is None else 0
                continue
            group = groups.get(keys[id]) or groups.setdefault(keys[id], _Group(products[id], sums.sales))
            if sums.sales > group.best:
                group.product, group.best = products[id], sums.sales
            (group.before if side else group.now).add_item(sums, products[id].cost)
    if query.metric in _OF_ORDERS:
        now, earlier = (
            _orders((basket for _, day in reader.baskets(period) for basket in day) if period else (), keys)
            for period in (window.known, window.before)
        )
        earlier.subtract(_orders(rest.baskets, keys))
        for key, group in groups.items():
            group.now.orders, group.before.orders = now[key], earlier[key]
    return list(groups.values()), others


def _sides(reader: LedgerReader, window: Window) -> tuple[Mapping[int, Sums], Mapping[int, Sums]]:
    assert window.known
    before = reader.items_before(window.before, reader.rest_of_day(window)) if window.before else {}
    return reader.items(window.known), before


def _orders(baskets: Iterable[list[int]], keys: Mapping[int, GroupKey]) -> Counter[GroupKey]:
    numbers = {key: id for id, key in keys.items()}  # numbers hash faster, and there is one for each line
    number_of = {id: numbers[key] for id, key in keys.items()}.get
    counts = Counter(chain.from_iterable(set(map(number_of, basket)) for basket in baskets))
    return Counter({key: counts[number] for key, number in numbers.items()})

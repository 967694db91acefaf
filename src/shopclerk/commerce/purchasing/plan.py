"""What to reorder now.

An item is due when its stock and units on order might not last until an order placed a week from now would
arrive, by the high end of its forecast. It is then ordered up to `sales.restock_days` of expected sales from
the day it arrives, plus the gap between that high end and what is expected, as safety stock.
In a plan that is to last until a date, all that would run out by then is due.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial
from math import ceil, inf
from typing import Literal

from shopclerk.commerce.purchasing.items import PurchaseItem, items_with_keys
from shopclerk.commerce.purchasing.orders import value_on_order
from shopclerk.commerce.purchasing.supply import Supply, SupplyBook
from shopclerk.commerce.sales import (
    FURTHEST_WEEKS,
    Forecaster,
    ForecastScore,
    LedgerReader,
    Period,
    SalesForecast,
    SalesScope,
    category_spellings,
    item_outlook,
    metric_amount,
    normalised,
    restock_limit,
    sales_forecast,
)
from shopclerk.core.errors import Refusal
from shopclerk.core.files import csv_file
from shopclerk.core.money import Money, zeros_in_a_dollar

PLAN_COLUMNS = (
    *("variant_id", "sku", "title", "variant", "supplier", "stock", "on_order", "lead_days"),
    *("expected_sales", "low", "high", "quantity", "unit_cost", "value", "sold_last_year"),
)
_REVIEW_DAYS = 7
_FAR = 2  # times last year's sales, or that fraction of them
_LEAST_VALUE_LIMIT = 5_000  # in dollars, or about as much
_LIMIT_DAYS = 120


@dataclass(frozen=True, kw_only=True)
class PlanRow:
    item: PurchaseItem
    supply: Supply
    expected: int  # units, over the lead time and the days that the order is to last
    low: int
    high: int
    days_left: int | None  # of the stock on hand
    needed: int
    units: int  # as many of those as the limit on units allows
    value: Money | None
    last_year: int | None  # units sold in the days that the order is to last, if they are on record
    is_lowered: bool  # from the recent pace, as last year's sales fell after this time of year
    against_last_year: Literal["far above", "far below", ""]  # what is expected in those days

    def cells(self) -> list[str]:
        """Under `PLAN_COLUMNS`."""
        item, supply = self.item, self.supply
        names = item.key if item.product_id else "", item.sku, item.title, item.label, supply.supplier
        figures = (
            item.stock,
            supply.on_order,
            supply.lead_days,
            self.expected,
            self.low,
            self.high,
            self.units,
        )
        amounts = item.cost and item.cost.unrounded(), self.value and self.value.plain()
        return ["" if cell is None else str(cell) for cell in (*names, *figures, *amounts, self.last_year)]


def plan_csv(rows: Iterable[PlanRow]) -> bytes:
    return csv_file(PLAN_COLUMNS, (row.cells() for row in rows))


@dataclass(frozen=True, kw_only=True)
class SupplierTotal:
    supplier: str
    lines: int
    units: int
    value: Money


@dataclass(frozen=True, kw_only=True)
class PlanQuery:
    keys: Collection[str] | None = None  # only these items, even if their stock isn't counted
    category: str = ""
    supplier: str | None = None  # blank: those that have none
    cover_days: int | None = None
    until: date | None = None  # instead: the last day that the stock is to last
    budget: Decimal | None = None  # the most pressing lines that fit in it


@dataclass(frozen=True, kw_only=True)
class ReorderPlan:
    rows: tuple[PlanRow, ...]  # most pressing first
    suppliers: tuple[SupplierTotal, ...]
    value: Money
    history: Period | None
    today: date
    cover_days: int
    until: date | None  # if set, it takes the place of `cover_days`
    too_late: int  # sell, but could not arrive by then
    default_lead_days: int
    score: ForecastScore | None
    unlike_last_year: SalesForecast | None  # the shop's, if the same weeks last year were outside its range
    on_order: Money
    limit: Money
    left_out: int  # due, but past the budget
    uncounted: int  # sell, and are left out as their stock isn't counted
    # How many of the rows rest on each assumption.
    no_stock: int
    no_supplier: int
    no_lead_days: int
    no_cost: int
    lowered: int
    unlike_their_last_year: int

    def quantities(self) -> list[tuple[PurchaseItem, int]]:
        return [(row.item, row.units) for row in self.rows]


def purchase_limit(reader: LedgerReader) -> Money:
    """Unless the shop has set it: its net sales in 120 days at the recent pace, to two digits."""
    settings = reader.settings
    if settings.limits.purchase_value is not None:
        return Money(settings.limits.purchase_value, settings.currency)
    amount = _LEAST_VALUE_LIMIT * 10 ** zeros_in_a_dollar(settings.currency)
    for period in filter(None, map(reader.latest_days, (settings.sales.pace_days, settings.sales.slow_days))):
        net = reader.money(sum(day.net for day in reader.days(period).values())).amount
        amount = max(amount, int(net * _LIMIT_DAYS / max(period.days, _REVIEW_DAYS)))
    return Money(Decimal(round(amount, 2 - len(str(amount)))), settings.currency)


def reorder_plan(reader: LedgerReader, query: PlanQuery) -> ReorderPlan:
    outlook, settings = item_outlook(reader), reader.settings
    selling = {key for key, sold in outlook.items.items() if sold.units.is_active()}
    items = [item for item in items_with_keys(reader, selling).values() if item.on_sale]
    # A shop that counts stock doesn't reorder what it doesn't count, nor what has left its catalog.
    counts, lists = any(i.stock is not None for i in items), any(i.product_id for i in items)
    book = SupplyBook(reader.connection, settings, items)
    chosen = _chosen(reader, items, book, query)
    kept = [i for i in chosen if (i.stock is not None if counts else bool(i.product_id) or not lists)]
    kept = kept if query.keys is None else chosen
    days = query.cover_days or settings.sales.restock_days
    today = reader.now.date()
    span = (query.until - today).days + 1 if query.until else None
    if span is not None and not 0 < span <= 7 * FURTHEST_WEEKS:
        raise Refusal("A plan can last until a day in the next {weeks} weeks.", weeks=FURTHEST_WEEKS)
    in_time = [item for item in kept if span is None or book.of(item).lead_days < span]
    late = ((today - outlook.history.last).days - 1) / 7 if outlook.history else 0
    judged = (_row(reader, item, book, outlook.items[item.key].units, days, span, late) for item in in_time)
    due = sorted(filter(None, judged), key=_urgency)
    rows = due if query.budget is None else _within(due, query.budget)
    return ReorderPlan(
        rows=tuple(rows),
        suppliers=_by_supplier(rows, settings.currency),
        value=Money.sum(filter(None, (row.value for row in rows)), settings.currency),
        history=outlook.history,
        today=today,
        cover_days=days,
        until=query.until,
        too_late=len(kept) - len(in_time),
        default_lead_days=settings.sales.lead_days,
        score=outlook.score(max(round((span or settings.sales.lead_days + days) / 7), 1)),
        unlike_last_year=_unlike_last_year(reader, span or settings.sales.lead_days + days) if rows else None,
        on_order=value_on_order(reader.connection, settings.currency),
        limit=purchase_limit(reader),
        left_out=len(due) - len(rows),
        uncounted=len(chosen) - len(kept),
        no_stock=sum(row.item.stock is None for row in rows),
        no_supplier=sum(not row.supply.has_supplier for row in rows),
        no_lead_days=sum(not row.supply.has_lead_days for row in rows),
        no_cost=sum(not row.item.cost for row in rows),
        lowered=sum(row.is_lowered for row in rows),
        unlike_their_last_year=sum(bool(row.against_last_year) for row in rows),
    )


def _unlike_last_year(reader: LedgerReader, days: int) -> SalesForecast | None:
    """One year of orders can lower a forecast but never raises one, so a rise is only warned of."""
    found = sales_forecast(reader, min(ceil(days / 7), FURTHEST_WEEKS), SalesScope(), "net_sales")
    last_year, total = found.last_year, found.total
    if last_year is None or total.low is None or total.high is None or found.is_seasonal:
        return None
    low, before, high = map(metric_amount, (total.low, last_year, total.high))
    return None if low <= before <= high else found


def _chosen(
    reader: LedgerReader, items: list[PurchaseItem], book: SupplyBook, query: PlanQuery
) -> list[PurchaseItem]:
    if query.keys is not None:
        items = [item for item in items if item.key in query.keys]
    if query.category:
        names = category_spellings(reader.connection, query.category)
        items = [item for item in items if item.category in names]
    if query.supplier is not None:
        items = [item for item in items if normalised(book.of(item).supplier) == normalised(query.supplier)]
    return items


def _row(
    reader: LedgerReader,
    item: PurchaseItem,
    book: SupplyBook,
    sales: Forecaster,
    cover_days: int,
    span: int | None,
    late: float,
) -> PlanRow | None:
    """`span` is the days from today to the plan's `until`; `late`, the weeks since the last known sales."""
    supply, stock = book.of(item), item.stock or 0
    cover_days = span - supply.lead_days if span else cover_days
    # What is sold out has sold nothing lately for that very reason.
    at = sales.last_sale if item.stock is not None and stock <= 0 else None
    estimate = partial(sales.estimate, pace_at=at, late=late)
    waiting, at_risk, whole = (
        estimate((supply.lead_days + days) / 7) for days in (0, _REVIEW_DAYS, cover_days)
    )
    position = stock + supply.on_order
    if (position >= at_risk.high and not span) or whole.expected < 1:
        return None
    # Sales that are missed before it arrives are lost, and need no stock. Backorders still do.
    left = max(position - waiting.expected, min(position, 0))
    needed = ceil(round(whole.expected - waiting.expected + at_risk.high - at_risk.expected - left, 6))
    if needed < 1:
        return None
    units = min(needed, max(restock_limit(reader, item.key) - book.ordered_here(item), 0))
    weekly = estimate(1).expected
    before = sales.last_year(cover_days / 7, after=late + supply.lead_days / 7)
    return PlanRow(
        item=item,
        supply=supply,
        expected=round(whole.expected),
        low=whole.low,
        high=whole.high,
        days_left=None if item.stock is None else int(round(7 * max(stock, 0) / weekly, 6)),
        needed=needed,
        units=units,
        value=item.unit_value and item.unit_value * units,
        last_year=None if before is None else round(before),
        is_lowered=whole.is_lowered,
        against_last_year=_against(whole.expected - waiting.expected, before),
    )


def _against(expected: float, last_year: float | None) -> Literal["far above", "far below", ""]:
    if last_year is None:
        return ""
    return "far above" if expected > _FAR * last_year else "far below" if last_year > _FAR * expected else ""


def _urgency(row: PlanRow) -> tuple[float, Decimal, str, str]:
    """All that runs out before it can arrive is equally late. Of those, what earns most comes first."""
    slack = inf if row.days_left is None else max(row.days_left - row.supply.lead_days, 0)
    earns = row.expected * (row.item.price.amount if row.item.price else Decimal(0))
    return slack, -earns, row.item.title, row.item.key


def _within(rows: list[PlanRow], budget: Decimal) -> list[PlanRow]:
    """The line at which the money runs out is cut, rather than passed over for less pressing ones."""
    kept = []
    for row in rows:
        if (each := row.item.unit_value) and (units := min(row.units, int(budget // each.amount))) > 0:
            kept.append(replace(row, units=units, value=each * units))
            budget -= each.amount * units
    return kept


def _by_supplier(rows: list[PlanRow], currency: str) -> tuple[SupplierTotal, ...]:
    groups: dict[str, list[PlanRow]] = {}
    for row in rows:
        groups.setdefault(normalised(row.supply.supplier), []).append(row)
    totals = (
        SupplierTotal(
            supplier=own[0].supply.supplier,
            lines=len(own),
            units=sum(row.units for row in own),
            value=Money.sum(filter(None, (row.value for row in own)), currency),
        )
        for own in groups.values()
    )
    return tuple(sorted(totals, key=lambda total: -total.value.amount))

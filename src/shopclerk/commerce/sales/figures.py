"""A period's figures: in all, beside the comparison period's, and day by day."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from decimal import Decimal

from shopclerk.commerce.sales.ledger_reader import LedgerReader, without_gaps
from shopclerk.commerce.sales.outsized import OutsizedOrder, outsized_order
from shopclerk.commerce.sales.periods import Period, PeriodStep, steps
from shopclerk.commerce.sales.tally import DaySums, DayTally, Sums
from shopclerk.commerce.sales.types import Metric, MetricValue, SalesScope, Window, percent_of
from shopclerk.core.money import Money

_MOST_POINTS = 400


@dataclass(frozen=True, kw_only=True)
class SalesFigures:
    net_sales: Money | None  # None for a part of the shop none of whose lines have prices
    orders: int
    average_order_value: Money | None
    units: int
    margin: Money | None
    refunds: Money | None
    margin_percent: Decimal | None
    cost_known_percent: Decimal | None  # the share of sales that `margin` covers
    unpriced_units: int  # their sales are in the shop's figures, but in no product's


@dataclass(frozen=True, kw_only=True)
class Totals:
    """What reconciles the whole shop's figures with a platform's."""

    gross_sales: Money
    discounts: Money
    fees_and_adjustments: Money  # what they add to net sales, so usually negative
    total_charged: Money
    total_refunded: Money
    cancelled_orders: int
    credit_notes: int


@dataclass(frozen=True, kw_only=True)
class SalesSummary:
    window: Window
    subject: str = ""  # the scope's name
    now: SalesFigures | None = None
    before: SalesFigures | None = None
    totals: Totals | None = None
    outsized: tuple[OutsizedOrder, ...] = ()  # of the whole shop: at most one in each of the two periods


@dataclass(frozen=True)
class Point:
    period: Period
    value: MetricValue | None
    whole: bool  # False if the period or the data covers only part of this day, week or month


@dataclass(frozen=True, kw_only=True)
class Series:
    window: Window
    metric: Metric
    step: PeriodStep
    subject: str = ""
    points: tuple[Point, ...] = ()


@dataclass(slots=True)
class PeriodSums(Sums):
    """Of the shop or of any set of items."""

    costed_sales: int = 0
    costed_net: int = 0
    cost: int = 0
    orders: int = 0
    adjustments: int = 0  # the part of the shop's sales that is fees and adjustments

    def add_item(self, sums: Sums, cost: int | None) -> None:
        self.add(*sums.values())
        if cost:
            self.add_costed(sums.sales, sums.refunds, cost * (sums.units - sums.unpriced))

    def add_costed(self, sales: int, refunds: int, cost: int) -> None:
        self.costed_sales += sales
        self.costed_net += sales - refunds
        self.cost += cost

    @property
    def margin(self) -> int | None:
        return self.costed_net - self.cost if self.costed_sales or self.costed_net else None


def sales_summary(reader: LedgerReader, window: Window, scope: SalesScope, *, margin: bool) -> SalesSummary:
    # The whole shop's figures need not wait for its items to be matched to the catalog.
    subject, chosen = (
        ("", None) if scope == SalesScope() else reader.products.choose(reader.connection, scope)
    )
    if not window.known:
        return SalesSummary(window=window, subject=subject)
    shop = _total(reader.days(window.known).values())
    now = _period_sums(reader, window.known, chosen, DayTally(), margin)
    rest = reader.rest_of_day(window)
    before = _period_sums(reader, window.before, chosen, rest, margin) if window.before else None
    totals = Totals(
        gross_sales=reader.money(shop.gross),
        discounts=reader.money(shop.discounts),
        fees_and_adjustments=reader.money(shop.adjustments),
        total_charged=reader.money(shop.charged),
        total_refunded=reader.money(shop.paid_back),
        cancelled_orders=shop.cancelled,
        credit_notes=shop.credit_notes,
    )
    return SalesSummary(
        window=window,
        subject=subject,
        now=_figures(reader, now, chosen),
        before=_figures(reader, before, chosen) if before else None,
        totals=totals if chosen is None else None,
        outsized=tuple(filter(None, _outsized(reader, window, now, before))) if chosen is None else (),
    )


def _outsized(
    reader: LedgerReader, window: Window, now: PeriodSums, before: PeriodSums | None
) -> Iterator[OutsizedOrder | None]:
    assert window.known
    yield outsized_order(reader, window.known, now.sales - now.adjustments, now.orders)
    if before and window.before:
        until = datetime.combine(window.before.last, reader.now.timetz()) if window.under_way else None
        yield outsized_order(
            reader, window.before, before.sales - before.adjustments, before.orders, until=until
        )


def sales_series(
    reader: LedgerReader, window: Window, scope: SalesScope, metric: Metric, step: PeriodStep | None
) -> Series:
    subject, chosen = reader.products.choose(reader.connection, scope)
    if not (known := window.known):
        return Series(window=window, metric=metric, step=step or "day", subject=subject)
    if step is None or known.days > _MOST_POINTS * (1 if step == "day" else 7):
        step = "day" if known.days <= 45 else "week" if known.days <= 200 else "month"
    by_day = {} if metric == "margin" else _by_day(reader, known, chosen, metric)
    points = []
    for part, whole in steps(known, step):
        if not without_gaps(part, window.gaps):
            points.append(Point(part, None, whole))
            continue
        whole = whole and not any(gap.within(part) for gap in window.gaps)
        if metric == "margin":
            total = _of_items(reader, part, chosen, DayTally())
        else:
            days = range(part.first.toordinal(), part.last.toordinal() + 1)
            total = PeriodSums(
                *map(sum, zip(*(astuple(by_day[d]) for d in days if d in by_day), strict=True))
            )
        over = not (window.under_way and part.last == known.last)
        points.append(Point(part, getattr(_figures(reader, total, chosen), metric), whole and over))
    return Series(window=window, metric=metric, step=step, subject=subject, points=tuple(points))


def _period_sums(
    reader: LedgerReader, period: Period, chosen: set[int] | None, left_out: DayTally, margin: bool = True
) -> PeriodSums:
    total = _of_items(reader, period, chosen, left_out) if margin or chosen is not None else PeriodSums()
    if chosen is None:
        return _of_the_shop(total, _total(reader.days(period).values(), less=left_out.day))
    orders = sum(_orders_by_day(reader, period, chosen).values())
    return replace(total, orders=orders - _count_baskets(left_out.baskets, chosen))


def _of_items(
    reader: LedgerReader, period: Period, chosen: set[int] | None, left_out: DayTally
) -> PeriodSums:
    """For the whole shop only the margin is wanted of this, so with no costs there is nothing to read."""
    products = reader.products.by_id
    if chosen is None and not any(product.cost for product in products):
        return PeriodSums()
    later = [(id, *(-value for value in sums.values())) for id, sums in left_out.items.items()]
    rows = [row for row in (*reader.item_rows(period), *later) if chosen is None or row[0] in chosen]
    total = PeriodSums(*map(sum, list(zip(*rows, strict=True))[1:])) if chosen else PeriodSums()
    for id, sales, refunds, units, unpriced in rows:
        if cost := products[id].cost:
            total.add_costed(sales, refunds, cost * (units - unpriced))
    return total


def _by_day(
    reader: LedgerReader, period: Period, chosen: set[int] | None, metric: Metric
) -> Mapping[int, PeriodSums]:
    """Without costs, and with a part of the shop's orders only if the metric needs them."""
    if chosen is None:
        return {day: _of_the_shop(PeriodSums(), sums) for day, sums in reader.days(period).items()}
    counted = metric in ("orders", "average_order_value")
    orders = _orders_by_day(reader, period, chosen) if counted else Counter()
    by_day = reader.items_by_day(period, chosen)
    return {day: PeriodSums(*sums.values(), orders=orders[day]) for day, sums in by_day.items()}


def _of_the_shop(total: PeriodSums, shop: DaySums) -> PeriodSums:
    """The orders' own sums, which also hold what no line accounts for."""
    costed = total.costed_sales, total.costed_net, total.cost
    return PeriodSums(*shop.values(), *costed, shop.orders, shop.adjustments)


def _orders_by_day(reader: LedgerReader, period: Period, chosen: set[int]) -> Counter[int]:
    return Counter({day: _count_baskets(baskets, chosen) for day, baskets in reader.baskets(period)})


def _count_baskets(baskets: Iterable[list[int]], chosen: set[int]) -> int:
    return sum(not chosen.isdisjoint(basket) for basket in baskets)


def _total(days: Iterable[DaySums], less: DaySums | None = None) -> DaySums:
    negated = [-value for value in astuple(less or DaySums())]
    return DaySums(*map(sum, zip(negated, *map(astuple, days), strict=True)))


def _figures(reader: LedgerReader, total: PeriodSums, chosen: set[int] | None) -> SalesFigures:
    priced = chosen is None or not total.unpriced or bool(total.sales)
    sold = total.sales - total.adjustments
    average = Decimal(sold) / total.orders if priced and total.orders else None
    margin = total.margin
    covered = percent_of(total.costed_sales, sold)
    return SalesFigures(
        net_sales=reader.money(total.net) if priced else None,
        orders=total.orders,
        average_order_value=None if average is None else reader.money(average),
        units=total.units,
        margin=None if margin is None else reader.money(margin),
        refunds=reader.money(total.refunds) if priced else None,
        margin_percent=None if margin is None else percent_of(margin, total.costed_net),
        cost_known_percent=covered and min(covered, Decimal("100.0")),
        unpriced_units=total.unpriced,
    )

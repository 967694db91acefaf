"""Forecasts from the ledger: of the shop or a part of it, and of every item at once.

Weeks are counted back from the last whole day that has data, so an old import forecasts the weeks after it.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal
from weakref import WeakKeyDictionary

from sqlalchemy import BigInteger, Integer, cast, func, literal_column, select

from shopclerk.commerce.sales.forecast import ACTIVE_WEEKS, Backtest, Forecaster, ForecastScore
from shopclerk.commerce.sales.ledger import Ledger
from shopclerk.commerce.sales.ledger_reader import LedgerReader
from shopclerk.commerce.sales.matching import SoldProduct
from shopclerk.commerce.sales.periods import DAY, Period
from shopclerk.commerce.sales.tables import item_sales
from shopclerk.commerce.sales.tally import Sums
from shopclerk.commerce.sales.types import MetricValue, SalesScope
from shopclerk.core.errors import Refusal
from shopclerk.core.money import Money

ForecastMetric = Literal["net_sales", "units"]

FURTHEST_WEEKS = 26
_HISTORY_WEEKS = 104
_YEAR = 364 * DAY


@dataclass(frozen=True, kw_only=True)
class ForecastPoint:
    period: Period
    value: MetricValue
    low: MetricValue | None = None  # None for what has happened
    high: MetricValue | None = None


@dataclass(frozen=True, kw_only=True)
class SalesForecast:
    subject: str
    metric: ForecastMetric
    history: Period
    today: date
    total: ForecastPoint
    so_far: MetricValue | None  # the part of `total` that has sold already
    last_year: MetricValue | None  # in the same days, if they are on record
    past: tuple[ForecastPoint, ...]  # by week
    ahead: tuple[ForecastPoint, ...]
    is_seasonal: bool
    is_lowered: bool  # as last year's sales fell after this time of year
    score: ForecastScore | None


def forecast_history(reader: LedgerReader) -> Period | None:
    """Whole weeks, with no gap in them."""
    if not (data := reader.unbroken_data()):
        return None
    last = min(data.last, reader.now.date() - DAY)
    weeks = min(((last - data.first).days + 1) // 7, _HISTORY_WEEKS)
    return Period.ending(last, 7 * weeks) if weeks > 0 else None


def sales_forecast(
    reader: LedgerReader, when: int | Period, scope: SalesScope, metric: ForecastMetric
) -> SalesForecast:
    """`when` is a period, or a number of weeks."""
    if not (history := forecast_history(reader)):
        raise Refusal("A forecast needs at least a week of orders.", hint="They can be imported in Set-up.")
    asked = when if isinstance(when, Period) else Period(history.last + DAY, history.last + 7 * when * DAY)
    furthest = history.last + 7 * FURTHEST_WEEKS * DAY
    if not (history.first <= asked.first and history.last < asked.last <= furthest):
        raise Refusal(
            "The orders on record end on {last}. A forecast must end after that, and by {furthest}.",
            last=history.last,
            furthest=furthest,
        )
    subject, chosen = reader.products.choose(reader.connection, scope)
    days: Mapping[int, Sums] = (
        reader.days(history) if chosen is None else reader.items_by_day(history, chosen)
    )
    if chosen is not None and not any(sums.sales for sums in days.values()):
        metric = "units"  # its lines have no prices

    def sold(period: Period) -> float:
        found = filter(None, map(days.get, range(period.first.toordinal(), period.last.toordinal() + 1)))
        return sum(
            sums.units if metric == "units" else float(reader.money(sums.net).amount) for sums in found
        )

    def shown(value: float) -> MetricValue:
        return round(value) if metric == "units" else Money(Decimal(round(value)), reader.settings.currency)

    def happened(period: Period) -> MetricValue:
        found = [sums for day, sums in days.items() if period.first <= date.fromordinal(day) <= period.last]
        return shown(sold(period)) if metric == "units" else reader.money(sum(sums.net for sums in found))

    def point(period: Period) -> ForecastPoint:
        done, first = period.within(history), max(period.first, history.last + DAY)
        weeks, after = Period(first, period.last).days / 7, ((first - history.last).days - 1) / 7
        base = sold(done) if done else 0
        value, low, high = (shown(base + each) for each in forecaster.estimate(weeks, after=after)[:3])
        return ForecastPoint(period=period, value=value, low=low, high=high)

    weeks = _weeks(history)
    forecaster = Forecaster(
        [*map(sold, weeks)], part_of=None if chosen is None else _shop_units(reader, history)
    )
    coming, done = Period(history.last + DAY, asked.last), asked.within(history)
    year_ago = Period(asked.first - _YEAR, asked.last - _YEAR)
    return SalesForecast(
        subject=subject,
        metric=metric,
        history=history,
        today=reader.now.date(),
        total=point(asked),
        so_far=happened(done) if done else None,
        last_year=happened(year_ago) if year_ago.within(history) == year_ago else None,
        past=tuple(ForecastPoint(period=week, value=happened(week)) for week in weeks[-ACTIVE_WEEKS:]),
        ahead=tuple(map(point, _weeks(coming))),
        is_seasonal=forecaster.is_seasonal(),
        is_lowered=forecaster.estimate(coming.days / 7).is_lowered,
        score=forecaster.recent_backtest(max(round(coming.days / 7), 1)).score,
    )


def _shop_units(reader: LedgerReader, history: Period) -> Forecaster:
    weeks = [0] * (history.days // 7)
    for day, sums in reader.days(history).items():
        weeks[(day - history.first.toordinal()) // 7] += sums.units
    return Forecaster(weeks)


def _weeks(period: Period) -> list[Period]:
    firsts = (period.first + days * DAY for days in range(0, period.days, 7))
    return [Period(first, first + 6 * DAY) for first in firsts]


def item_key(product: SoldProduct) -> str:
    """Its variant's id; for what the catalog lacks, its SKU or title. Blank if it is not one thing."""
    if not product.is_product:
        return ""
    return product.variant_id if product.product_id else ":".join(product.key)


@dataclass(frozen=True)
class ItemSales:
    title: str
    sku: str
    price: Money | None  # the average that was paid
    units: Forecaster


@dataclass(frozen=True)
class ItemOutlook:
    """It is shared between requests, so don't change it."""

    history: Period | None = None
    items: Mapping[str, ItemSales] = field(default_factory=dict)  # by `item_key`
    _scores: dict[int, ForecastScore | None] = field(default_factory=dict)

    def score(self, weeks: int) -> ForecastScore | None:
        """Of all items' forecasts so far ahead."""
        if weeks not in self._scores:
            tests = (one.units.recent_backtest(weeks) for one in self.items.values())
            self._scores[weeks] = Backtest.total(tests).score
        return self._scores[weeks]


_latest = WeakKeyDictionary[Ledger, tuple[object, ItemOutlook]]()


def item_outlook(reader: LedgerReader) -> ItemOutlook:
    """Kept until the next day, or until past orders or their matches to the catalog change."""
    if not (history := forecast_history(reader)):
        return ItemOutlook()
    keys = [*map(item_key, reader.products.by_id)]
    basis = history, keys, sorted(map(tuple, reader.item_rows(history))), reader.days(history)
    known = _latest.get(reader.ledger)
    if not known or known[0] != basis:
        known = _latest[reader.ledger] = basis, ItemOutlook(history, _item_sales(reader, history, keys))
    return known[1]


def _item_sales(reader: LedgerReader, history: Period, keys: list[str]) -> dict[str, ItemSales]:
    rows, first = item_sales.c, history.first.toordinal()
    # Written out, or PostgreSQL would not see that the grouping has the same expression.
    week = (rows.day - literal_column(str(first), Integer)) // literal_column("7", Integer)
    query = select(rows.item, week, cast(func.sum(rows.units), BigInteger)).group_by(rows.item, week)
    query = query.where(rows.span == 1, rows.day.between(first, history.last.toordinal()))
    count = history.days // 7
    weeks = defaultdict[str, list[int]](lambda: [0] * count)
    for item, at, units in reader.connection.execute(query):
        weeks[keys[item]][at] += units
    totals, names = defaultdict[str, Sums](Sums), dict[str, SoldProduct]()
    # One SKU may have many titles, such as "damaged". The one that sold most comes last.
    for item, sums in sorted(reader.items(history).items(), key=lambda pair: pair[1].units):
        totals[keys[item]].add(*sums.values())
        names[keys[item]] = reader.products.by_id[item]

    def price(sums: Sums) -> Money | None:
        units = sums.units - sums.unpriced
        return reader.money(sums.net // units) if units > 0 and sums.net >= units else None

    shop = _shop_units(reader, history)
    return {
        key: ItemSales(names[key].title, names[key].sku, price(totals[key]), Forecaster(units, part_of=shop))
        for key, units in weeks.items()
        if key
    }

"""Sales figures and stock analysis, in the shop's time zone. docs/sales.md defines each figure."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from typing import TypeVar, get_args

from sqlalchemy import Connection, select

from shopclerk.catalog.store import LogPosition, ids_changed_since, latest_log_position
from shopclerk.commerce.orders import IMPORT_COMMITTED
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales.buyers import Buyer, PlaceSales, read_buyers, sales_by_place
from shopclerk.commerce.sales.figures import SalesSummary, Series, sales_series, sales_summary
from shopclerk.commerce.sales.ledger import Ledger, LedgerItems
from shopclerk.commerce.sales.ledger_reader import LedgerReader
from shopclerk.commerce.sales.matching import SoldProducts, VariantMatcher
from shopclerk.commerce.sales.outlook import ForecastMetric, SalesForecast, sales_forecast
from shopclerk.commerce.sales.periods import DAY, ComparisonBasis, Period, PeriodName, PeriodStep, midnight
from shopclerk.commerce.sales.ranking import Grouping, Ranking, RankingQuery, RankingSort, sales_ranking
from shopclerk.commerce.sales.stock import StockPage, StockView, restock_limit, stock_page
from shopclerk.commerce.sales.types import Metric, SalesScope, Window
from shopclerk.core.db import Database, now
from shopclerk.core.errors import BadInput
from shopclerk.core.settings import Settings

T = TypeVar("T")

_WHOLE_SHOP = SalesScope()
_ALERTS: tuple[StockView, ...] = ("out", "low", "slow")
_SPARE = 1000  # products


@dataclass(frozen=True, kw_only=True)
class Overview:
    """The whole shop's figures, what sold, what changed most, and what is running out."""

    summary: SalesSummary
    series: Series
    rankings: list[Ranking]  # top and bottom products, categories and, with a comparison, what changed most
    out: StockPage
    low: StockPage


class Sales:
    def __init__(self, database: Database, settings: Settings, clock: Callable[[], datetime] = now) -> None:
        self.ledger = Ledger(database, settings)
        self._database = database
        self._settings = settings
        self._clock = clock
        self._latest: tuple[LogPosition, SoldProducts] | None = None
        self._matching = threading.Lock()  # so that a page's queries don't each do it

    async def coverage(self) -> Period | None:
        """From the first order's day to the last's. None if there are no orders."""
        return await self.read(LedgerReader.data)

    async def summary(
        self,
        when: PeriodName | Period,
        scope: SalesScope = _WHOLE_SHOP,
        *,
        against: ComparisonBasis = "previous",
        margin: bool = True,
    ) -> SalesSummary:
        """`margin=False` is faster for the whole shop, whose margin takes reading every item that sold."""
        return await self.read(
            lambda reader: sales_summary(reader, reader.window(when, against), scope, margin=margin)
        )

    async def by_place(
        self, when: PeriodName | Period, *, by_region: bool = False
    ) -> tuple[Window, dict[tuple[str, str], PlaceSales]]:
        """By country and region. Either is "" where the orders don't say."""

        def read(reader: LedgerReader) -> tuple[Window, dict[tuple[str, str], PlaceSales]]:
            window = replace(reader.window(when), before=None)
            start, end = self._bounds(window.asked)
            placed = (orders.c.placed_at >= start) & (orders.c.placed_at < end)
            return window, sales_by_place(reader.connection, placed, by_region=by_region)

        return await self.read(read)

    async def buyers(self, when: PeriodName | Period = "all") -> tuple[Window, dict[str, Buyer]]:
        """Every customer that an order names, with what they bought in the period."""

        def read(reader: LedgerReader) -> tuple[Window, dict[str, Buyer]]:
            window = replace(reader.window(when), before=None)
            return window, read_buyers(reader.connection, self._bounds(window.asked))

        return await self.read(read)

    def _bounds(self, period: Period) -> tuple[datetime, datetime]:
        return midnight(period.first, self._settings.zone), midnight(period.last + DAY, self._settings.zone)

    async def series(
        self,
        when: PeriodName | Period,
        scope: SalesScope = _WHOLE_SHOP,
        *,
        metric: Metric = "net_sales",
        step: PeriodStep | None = None,
    ) -> Series:
        """With no step, or one too short to draw, the period's length decides."""
        _check(metric)
        return await self.read(lambda reader: sales_series(reader, reader.window(when), scope, metric, step))

    async def ranking(
        self,
        when: PeriodName | Period,
        scope: SalesScope = _WHOLE_SHOP,
        *,
        by: Grouping = "product",
        metric: Metric = "net_sales",
        sort: RankingSort = "top",
        against: ComparisonBasis = "previous",
        limit: int = 10,
        offset: int = 0,
    ) -> Ranking:
        """Sorted by "change", it is what drove the difference from the comparison period, up or down."""
        _check(metric)
        query = RankingQuery(scope, by, metric, sort, limit, max(offset, 0))
        return await self.read(lambda reader: sales_ranking(reader, reader.window(when, against), query))

    async def stock(
        self, view: StockView, scope: SalesScope = _WHOLE_SHOP, *, limit: int = 10, offset: int = 0
    ) -> StockPage:
        return await self.read(lambda reader: stock_page(reader, view, scope, limit, max(offset, 0)))

    async def stock_alerts(self, view: StockView, *, limit: int, offset: int) -> dict[StockView, StockPage]:
        """A page of one view, and the totals of the others."""

        def work(reader: LedgerReader) -> dict[StockView, StockPage]:
            pages = dict.fromkeys(_ALERTS, (0, 0)) | {view: (limit, max(offset, 0))}
            return {name: stock_page(reader, name, _WHOLE_SHOP, *page) for name, page in pages.items()}

        return await self.read(work)

    async def overview(
        self, when: PeriodName | Period, metric: Metric, *, rows: int, alerts: int
    ) -> Overview:
        """All from one snapshot, whose items are summed once. `metric` is the series' and the rankings'."""
        _check(metric)
        top = RankingQuery(_WHOLE_SHOP, "product", metric, "top", rows, 0)

        def work(reader: LedgerReader) -> Overview:
            window = reader.window(when)
            queries = [top, replace(top, sort="bottom"), replace(top, by="category")]
            queries += [replace(top, sort="change")] if window.before else []
            return Overview(
                summary=sales_summary(reader, window, _WHOLE_SHOP, margin=True),
                series=sales_series(reader, window, _WHOLE_SHOP, metric, None),
                rankings=[sales_ranking(reader, window, query) for query in queries],
                out=stock_page(reader, "out", _WHOLE_SHOP, alerts, 0),
                low=stock_page(reader, "low", _WHOLE_SHOP, alerts, 0),
            )

        return await self.read(work)

    async def forecast(
        self, when: int | Period, scope: SalesScope = _WHOLE_SHOP, *, metric: ForecastMetric = "net_sales"
    ) -> SalesForecast:
        """For a period, or for so many weeks from the end of the orders on record."""
        return await self.read(lambda reader: sales_forecast(reader, when, scope, metric))

    def restock_limits(self, connection: Connection) -> Callable[[str], int]:
        """Each item's limit, in the caller's transaction. Sales are read when the first is asked for."""
        reader = cache(partial(self.reader, connection))
        return lambda key: restock_limit(reader(), key)

    async def read(self, work: Callable[[LedgerReader], T]) -> T:
        """Runs `work` in a thread, on one snapshot with every order counted."""
        return await asyncio.to_thread(self._read, work)

    def _read(self, work: Callable[[LedgerReader], T]) -> T:
        with self._database.reading() as connection:
            if self.ledger.is_current(connection):
                return work(self.reader(connection))
        while True:
            self.ledger.catch_up()
            with self._database.reading() as connection:
                if not connection.scalar(select(IMPORT_COMMITTED)):  # or it could show a part of that import
                    return work(self.reader(connection))

    def reader(self, connection: Connection) -> LedgerReader:
        """Of the ledger as it stands, which may not have counted the newest orders."""
        moment = self._clock().astimezone(self._settings.zone)
        return LedgerReader(
            connection, self.ledger, partial(self._sold_products, connection), self._settings, moment
        )

    def _sold_products(self, connection: Connection, items: LedgerItems) -> SoldProducts:
        with self._matching:
            mark = latest_log_position(connection)
            matcher, stale = VariantMatcher(), list[str]()
            if self._latest:
                since, products = self._latest
                if since == mark and products.items is items:
                    return products
                changed = [] if since == mark else ids_changed_since(connection, since)
                # Changed products join the matcher, which must not grow into the whole catalog.
                room = 2 * len(items.ids) + _SPARE - len(products.matcher.products)
                if changed is not None and len(changed) <= max(room, 0):
                    matcher, stale = products.matcher, changed
            products = SoldProducts.of(matcher.covering(connection, items.ids, stale), items)
            self._latest = mark, products
            return products


def _check(metric: str) -> None:
    if metric not in get_args(Metric):
        raise BadInput(f'"{metric}" is not a metric. Use one of: {", ".join(get_args(Metric))}.')

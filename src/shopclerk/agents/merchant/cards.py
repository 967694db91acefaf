"""The merchant agent's cards. Every figure on them comes from the shop's records or a file, not a model.

A file's card keeps the entry that it was made in, so that its buttons download the version that it shows.
The cards of sales and stock need no conversation: the dashboard draws them too, without the buttons.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Self

from babel.dates import format_interval, format_skeleton

from shopclerk.agents.merchant.columns import ColumnKind, cell_text, column_kinds, heading
from shopclerk.agents.merchant.plot import Plot, bar_lengths, plot_bars, short_number
from shopclerk.agents.sandbox.sheets import Sheet, fits_a_page, numeric_columns
from shopclerk.agents.workspace import FileSummary
from shopclerk.catalog.store import ListingProblem
from shopclerk.catalog.types import Listing, ListingStatus
from shopclerk.commerce.demand import UnmetSearch
from shopclerk.commerce.proposals import margin_text
from shopclerk.commerce.sales import (
    MetricValue,
    Period,
    Point,
    Ranking,
    SalesSummary,
    Series,
    StockPage,
    growth_percent,
    metric_amount,
)
from shopclerk.commerce.stock_alerts import WaitingCount
from shopclerk.core.cards import Actions, Button, Card, Gettext, labelled_actions
from shopclerk.core.languages.translation import Locale
from shopclerk.core.money import Money
from shopclerk.core.text import shorten
from shopclerk.engine.events import UnstoredCard

_ROWS, _COLUMNS = 100, 12
MERCHANT_CARDS = Path(__file__).parent / "templates"


@dataclass(frozen=True, kw_only=True)
class ListingRow:
    product_id: str  # the source's, for the link to its page in the portal
    title: str
    category: str
    image: str
    status: ListingStatus
    variants: int
    price: Money | None  # the lowest list price
    price_varies: bool
    margin: str  # the lowest; empty if no cost is known
    stock: int | None

    @classmethod
    def of(cls, listing: Listing) -> "ListingRow":
        product = listing.product
        prices = {variant.id: variant.priced for variant in product.variants if variant.priced}
        costed = [
            (price.amount, even.amount) for id, price in prices.items() if (even := listing.break_even(id))
        ]
        counted = [variant.stock for variant in product.variants if variant.stock is not None]
        return cls(
            product_id=product.id,
            title=product.title,
            category=product.category,
            image=next(iter(product.images), ""),
            status=listing.status,
            variants=len(product.variants),
            price=min(prices.values(), default=None),
            price_varies=len(set(prices.values())) > 1,
            margin=margin_text(*max(costed, key=lambda pair: pair[1] / pair[0])) if costed else "",
            stock=sum(counted) if counted else None,
        )


@dataclass(frozen=True, kw_only=True)
class ListingsCard(Card):
    kind = "listings"
    rows: tuple[ListingRow, ...]
    first: int
    total: int
    problem: ListingProblem | None = None
    more: Button | None = None

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return labelled_actions(more=(self.more, _("Next rows")))


@dataclass(frozen=True, kw_only=True)
class AuditCard(Card):
    kind = "listing_audit"
    total: int
    counts: Mapping[ListingProblem, int]
    lists: Mapping[ListingProblem, Button]

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return labelled_actions(
            **{name: (self.lists[name], _("List them")) for name, count in self.counts.items() if count}
        )


@dataclass(frozen=True, kw_only=True)
class WaitingCard(Card):
    kind = "waiting"
    total: int
    rows: tuple[WaitingCount, ...]


@dataclass(frozen=True, kw_only=True)
class FilesCard(Card):
    kind = "files"
    title: str
    entry: int
    files: tuple[FileSummary, ...]
    notes: tuple[str, ...] = ()
    more_notes: int = 0


@dataclass(frozen=True, kw_only=True)
class TableCard(Card):
    kind = "file_table"
    title: str
    entry: int
    file: FileSummary
    columns: tuple[str, ...]
    numeric: tuple[bool, ...]
    rows: tuple[tuple[str, ...], ...]  # the first few
    printable: bool
    kinds: tuple[ColumnKind, ...]
    currency: str
    segment_url: str = ""  # the page of the customers that it names

    def headings(self, _: Gettext) -> list[str]:
        return [heading(_, *column) for column in zip(self.columns, self.kinds, strict=True)]

    def cells(self, row: Sequence[str], locale: Locale) -> list[str]:
        return [cell_text(*cell, self.currency, locale) for cell in zip(row, self.kinds, strict=True)]

    @classmethod
    def of(cls, title: str, entry: int, file: FileSummary, sheet: Sheet, currency: str = "") -> Self:
        """With no currency, no column is shown as money."""
        top = Sheet(sheet.columns[:_COLUMNS], [row[:_COLUMNS] for row in sheet.rows[:_ROWS]])
        return cls(
            title=title,
            entry=entry,
            file=file,
            columns=tuple(top.columns),
            numeric=tuple(numeric_columns(top)),
            rows=tuple(tuple(shorten(cell, 160) for cell in row) for row in top.rows),
            printable=fits_a_page(sheet),
            kinds=tuple(column_kinds(top, currency)),
            currency=currency,
        )


@dataclass(frozen=True, kw_only=True)
class NamedTableCard(TableCard, UnstoredCard):
    """It has customers' names, which are looked up each time: erasing a customer leaves no copy here."""


@dataclass(frozen=True, kw_only=True)
class FileChartCard(Card):
    kind = "file_chart"
    title: str
    entry: int
    file: FileSummary
    label: str
    value: str
    points: tuple[tuple[str, Decimal | None], ...]
    over_time: bool
    value_kind: ColumnKind
    currency: str

    heading = staticmethod(heading)
    cell_text = staticmethod(cell_text)
    short_number = staticmethod(short_number)

    def plot(self) -> Plot[tuple[str, Decimal | None]]:
        return plot_bars(
            self.points, [value or Decimal(0) for _, value in self.points], finest=Decimal("0.01")
        )

    def lengths(self) -> list[int]:
        return bar_lengths(value or Decimal(0) for _, value in self.points)


@dataclass(frozen=True, kw_only=True)
class NamedChartCard(FileChartCard, UnstoredCard):
    """As `NamedTableCard`."""


@dataclass(frozen=True, kw_only=True)
class SalesCard(Card):
    growth = staticmethod(growth_percent)

    @staticmethod
    def dates(period: Period, locale: Locale) -> str:
        return format_interval(period.first, period.last, "yMMMd", locale=locale)

    @staticmethod
    def figure(value: MetricValue, locale: Locale, signed: bool = False) -> str:
        value = value.rounded() if isinstance(value, Money) else value
        amount = metric_amount(value)
        size = (
            Money(abs(amount), value.currency).format(locale)
            if isinstance(value, Money)
            else f"{abs(value):,}"
        )
        return ("−" if amount < 0 else "+" if signed and amount else "") + size

    @staticmethod
    def sign(value: MetricValue) -> int:
        return int(metric_amount(value).compare(0))


@dataclass(frozen=True, kw_only=True)
class DemandCard(SalesCard):
    kind = "demand"
    days: int
    period: Period | None = None  # otherwise the days end today
    total: int
    misses: tuple[UnmetSearch, ...]


@dataclass(frozen=True, kw_only=True)
class FiguresCard(SalesCard):
    kind = "sales_figures"
    summary: SalesSummary


@dataclass(frozen=True, kw_only=True)
class ChartCard(SalesCard):
    kind = "sales_chart"
    series: Series

    short_number = staticmethod(short_number)

    def plot(self) -> Plot[Point]:
        return plot_bars(
            self.series.points, [metric_amount(point.value or 0) for point in self.series.points]
        )

    def short_date(self, point: Point, locale: Locale) -> str:
        return format_skeleton(
            "yMMM" if self.series.step == "month" else "MMMd", point.period.first, locale=locale
        )


@dataclass(frozen=True, kw_only=True)
class _PagedCard(SalesCard):
    previous: Button | None = None
    next: Button | None = None

    def offered_actions(self, _: Gettext, locale: Locale) -> Actions:
        return labelled_actions(
            previous=(self.previous, _("Previous rows")), next=(self.next, _("Next rows"))
        )


@dataclass(frozen=True, kw_only=True)
class RankingCard(_PagedCard):
    kind = "sales_ranking"
    ranking: Ranking
    all_url: str = ""  # of the portal's page that has every row

    def lengths(self) -> list[int]:
        moved = self.ranking.sort == "change"
        return bar_lengths(
            metric_amount((row.change if moved else row.value) or 0) for row in self.ranking.rows
        )


@dataclass(frozen=True, kw_only=True)
class StockCard(_PagedCard):
    kind = "stock_levels"
    page: StockPage

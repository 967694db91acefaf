"""What sold, and what that means for stock. Every figure comes from a query."""

from .buyers import CUSTOMER_LABEL, Buyer, PlaceSales, customer_label
from .credit_notes import less_credit_notes
from .figures import Point, SalesFigures, SalesSummary, Series
from .forecast import Forecaster, ForecastScore
from .intake import Prefer, link_order_lines, store_imported_orders
from .ledger import Ledger, LedgerItem, LedgerItems
from .ledger_reader import LedgerReader
from .matching import (
    ON_SALE,
    SoldProducts,
    StockedVariant,
    VariantMatcher,
    category_spellings,
    normalised,
    scope_name,
)
from .order_values import kept_orders
from .outlook import (
    FURTHEST_WEEKS,
    ForecastMetric,
    ForecastPoint,
    SalesForecast,
    item_outlook,
    sales_forecast,
)
from .periods import DAY, EARLIEST, ComparisonBasis, Period, PeriodName, PeriodStep, midnight, named_period
from .popularity import Popularity
from .ranking import Grouping, Ranking, RankingRow, RankingSort
from .sales import Sales
from .stock import StockPage, StockRow, StockView, counted_variants, days_of_cover, restock_limit
from .tally import LINE_AMOUNTS, DayTally, OrderAmounts
from .types import Metric, MetricValue, SalesScope, Window, growth_percent, metric_amount, percent_of

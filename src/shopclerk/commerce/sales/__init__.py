"""What sold, and what that means for stock. Every figure comes from a query."""

from .buyers import CUSTOMER_LABEL, Buyer, PlaceSales, customer_label
from .figures import Point, SalesFigures, SalesSummary, Series
from .intake import Prefer, link_order_lines, store_imported_orders
from .ledger import Ledger, LedgerItem, LedgerItems
from .matching import SoldProducts, VariantMatcher
from .order_values import kept_orders
from .periods import DAY, EARLIEST, ComparisonBasis, Period, PeriodName, PeriodStep, midnight, named_period
from .popularity import Popularity
from .ranking import Grouping, Ranking, RankingRow, RankingSort
from .sales import Sales
from .stock import StockPage, StockRow, StockView
from .tally import LINE_AMOUNTS, DayTally, OrderAmounts
from .types import Metric, MetricValue, SalesScope, Window, growth_percent, metric_amount, percent_of

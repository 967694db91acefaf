"""The cards of a forecast and of a reorder plan."""

from dataclasses import dataclass
from decimal import Decimal

from babel.dates import format_skeleton

from shopclerk.agents.merchant.cards import SalesCard
from shopclerk.agents.merchant.plot import Plot, plot_bars, short_number
from shopclerk.commerce.purchasing import ReorderPlan
from shopclerk.commerce.sales import ForecastPoint, MetricValue, SalesForecast, metric_amount
from shopclerk.core.languages.translation import Locale


@dataclass(frozen=True, kw_only=True)
class ForecastCard(SalesCard):
    kind = "sales_forecast"
    forecast: SalesForecast

    short_number = staticmethod(short_number)

    def plot(self) -> Plot[ForecastPoint]:
        """Each bar is as tall as its range, which `height_of` then divides."""
        points = (*self.forecast.past, *self.forecast.ahead)
        return plot_bars(points, [metric_amount(point.high or point.value) for point in points])

    @staticmethod
    def height_of(plot: Plot[ForecastPoint], value: MetricValue) -> float:
        """How far down the plot it is."""
        (low, bottom), (high, top) = plot.rules[0], plot.rules[-1]
        return round(bottom + (top - bottom) * float((metric_amount(value) - low) / Decimal(high - low)), 1)

    @staticmethod
    def short_date(point: ForecastPoint, locale: Locale) -> str:
        return format_skeleton("MMMd", point.period.first, locale=locale)


@dataclass(frozen=True, kw_only=True)
class ReorderCard(SalesCard):
    kind = "reorder_plan"
    plan: ReorderPlan  # with only the rows and suppliers that are shown
    lines: int
    suppliers: int

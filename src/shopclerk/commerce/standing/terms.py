"""What a standing request asks for. It has no place for a recipient, and none for words that a model runs."""

from dataclasses import dataclass
from datetime import time
from decimal import Decimal
from typing import Literal

from shopclerk.commerce.sales import SalesScope
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.settings import Weekday

ReportSection = Literal[
    "sales",
    "best_sellers",
    "worst_sellers",
    "out_of_stock",
    "low_stock",
    "slow_stock",
    "reorder_plan",
    "forecast",
    "open_tickets",
    "digest",
]
AlertMeasure = Literal[
    "stock", "days_of_cover", "net_sales", "orders", "units", "refunds", "average_order_value"
]
ReportPeriod = Literal[
    "today", "yesterday", "last_7_days", "last_30_days", "this_week", "last_week", "this_month", "last_month"
]

SECTIONS: dict[ReportSection, str] = {
    "sales": N_("Sales"),
    "best_sellers": N_("Best sellers"),
    "worst_sellers": N_("Worst sellers"),
    "out_of_stock": N_("Out of stock"),
    "low_stock": N_("Running low"),
    "slow_stock": N_("Slow movers"),
    "reorder_plan": N_("Reorder plan"),
    "forecast": N_("Forecast"),
    "open_tickets": N_("Open tickets"),
    "digest": N_("Alerts and proposals waiting"),
}
MEASURES: dict[AlertMeasure, str] = {
    "stock": N_("Stock"),
    "days_of_cover": N_("Days of cover"),
    "net_sales": N_("Net sales"),
    "orders": N_("Order count"),
    "units": N_("Units sold"),
    "refunds": N_("Refunds"),
    "average_order_value": N_("Average order value"),
}
PERIODS: dict[ReportPeriod, str] = {
    "today": N_("Today"),
    "yesterday": N_("Yesterday"),
    "last_7_days": N_("Last 7 days"),
    "last_30_days": N_("Last 30 days"),
    "this_week": N_("This week"),
    "last_week": N_("Last week"),
    "this_month": N_("This month"),
    "last_month": N_("Last month"),
}
_FROM_ZERO = ("today", "this_week", "this_month")
_MOST_ROWS = 50
_MOST_WATCHED = 2000  # variants in a list, which is read every minute


@dataclass(frozen=True, kw_only=True)
class _Terms:
    name: str
    scope: SalesScope = SalesScope()  # noqa: RUF009 - it is frozen
    subject: str = ""  # the scope's name


@dataclass(frozen=True, kw_only=True)
class ScheduleTerms(_Terms):
    type: Literal["schedule"] = "schedule"
    at: time
    days: tuple[Weekday, ...] = ()
    day_of_month: int | None = None
    sections: tuple[ReportSection, ...] = ()
    sql: str = ""
    period: ReportPeriod | None = None  # None: the whole days since it was last due
    metric: Literal["net_sales", "units", "margin"] = "net_sales"  # of the rankings
    rows: int = 10

    def check(self) -> None:
        if (self.day_of_month is not None) if self.days else (self.day_of_month not in range(1, 32)):
            raise Refusal("Choose either weekdays or a day of the month, from 1 to 31.")
        if not (self.sections or self.sql):
            raise Refusal("Choose at least one thing to report.")
        if not 1 <= self.rows <= _MOST_ROWS:
            raise Refusal("A list in a report has 1 to {limit} rows.", limit=_MOST_ROWS)
        ranked = {"best_sellers", "worst_sellers"} & {*self.sections}
        if ranked and self.scope != SalesScope(category=self.scope.category):
            raise Refusal("Best and worst sellers are of the shop or of a category.")


@dataclass(frozen=True, kw_only=True)
class AlertTerms(_Terms):
    type: Literal["alert"] = "alert"
    measure: AlertMeasure
    direction: Literal["under", "over"]
    threshold: Decimal
    period: ReportPeriod | None = None  # for a measure of sales

    @property
    def is_of_stock(self) -> bool:
        return self.measure in ("stock", "days_of_cover")

    @property
    def is_money(self) -> bool:
        return self.measure in ("net_sales", "refunds", "average_order_value")

    def is_past(self, value: Decimal | int) -> bool:
        return value < self.threshold if self.direction == "under" else value > self.threshold

    def check(self) -> None:
        if not 0 <= self.threshold < 10**12 or (not self.is_money and self.threshold % 1):
            raise Refusal("A threshold is zero or more, and a whole number unless it is money.")
        if len(self.scope.variant_ids) > _MOST_WATCHED:
            raise Refusal("An alert’s list holds at most {limit} variants.", limit=_MOST_WATCHED)
        if not self.is_of_stock and not self.period:
            raise Refusal("An alert on sales needs a period, such as yesterday.")
        if not self.is_of_stock and self.direction == "under" and self.period in _FROM_ZERO:
            raise Refusal("That period starts from zero, so it would always alert. Choose one that is over.")

"""An alert's figure as it is now. No data is never taken for zero."""

from dataclasses import dataclass

from shopclerk.commerce.sales import (
    DAY,
    MetricValue,
    Period,
    Sales,
    StockedVariant,
    counted_variants,
    days_of_cover,
    metric_amount,
    named_period,
)
from shopclerk.commerce.standing.terms import PERIODS, AlertTerms, ReportPeriod
from shopclerk.core.db import now
from shopclerk.core.languages.translation import translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings
from shopclerk.core.text import one_line, shorten

_ROLLING = {"last_7_days": 7, "last_30_days": 30}


@dataclass(frozen=True)
class AlertReading:
    key: str  # while it stays past the threshold, it is told of once
    name: str
    value: MetricValue

    def text(self, locale: str) -> str:
        figure = self.value.format(locale) if isinstance(self.value, Money) else f"{self.value:,}"
        return f"{shorten(one_line(self.name), 120)}: {figure}"


def whole_period(name: ReportPeriod, settings: Settings) -> Period:
    """The last 7 or 30 days end with yesterday, or they would dip every midnight."""
    today = now().astimezone(settings.zone).date()
    return Period.ending(today - DAY, _ROLLING[name]) if name in _ROLLING else named_period(name, today)


async def past_threshold(sales: Sales, settings: Settings, terms: AlertTerms) -> list[AlertReading] | None:
    """Furthest past it first. None if there is no data to judge by."""
    found = await (_of_stock(sales, terms) if terms.is_of_stock else _of_sales(sales, settings, terms))
    if found is None:
        return None
    past = (one for one in found if terms.is_past(metric_amount(one.value)))
    return sorted(past, key=lambda one: metric_amount(one.value), reverse=terms.direction == "over")


async def _of_stock(sales: Sales, terms: AlertTerms) -> list[AlertReading] | None:
    def reading(variant: StockedVariant, value: int) -> AlertReading:
        name = " · ".join(filter(None, (variant.title, variant.label, variant.sku)))
        return AlertReading(variant.variant_id, name, value)

    if terms.measure == "days_of_cover":
        covers = await sales.read(lambda reader: days_of_cover(reader, terms.scope))
        return None if covers is None else [reading(*each) for each in covers]
    bound = {terms.direction: int(terms.threshold)}
    found = await sales.read(lambda reader: counted_variants(reader, terms.scope, **bound))
    return [reading(variant, variant.stock or 0) for variant in found]


async def _of_sales(sales: Sales, settings: Settings, terms: AlertTerms) -> list[AlertReading] | None:
    assert terms.period
    period = whole_period(terms.period, settings)
    summary = await sales.summary(period, terms.scope, margin=False)
    window, value = summary.window, getattr(summary.now, terms.measure, None)
    if settings.platform.name and window.data and window.data.first <= period.first:
        # A platform's orders come in by themselves, so days with none had none.
        if not summary.now and terms.measure != "average_order_value":
            value = Money.of(0, settings.currency) if terms.is_money else 0
    elif terms.direction == "under" and (window.known != period or window.missing):
        return None
    if value is None:
        return None
    key = "rolling" if terms.period in _ROLLING else str(period.first)  # each bad day is news
    name = " · ".join(filter(None, (terms.subject, translate(settings.locale, PERIODS[terms.period]))))
    return [AlertReading(key, name, value)]

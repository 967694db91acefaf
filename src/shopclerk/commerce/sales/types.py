"""What all sales figures share. In any of them, None is "not known", and must not be shown as zero."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from shopclerk.commerce.sales.periods import Period
from shopclerk.core.money import Money

Metric = Literal["net_sales", "orders", "average_order_value", "units", "margin", "refunds"]
MetricValue = Money | int


@dataclass(frozen=True, kw_only=True)
class SalesScope:
    """A part of the shop. The first field that is set decides; with none it is the whole shop."""

    variant_id: str = ""
    product_id: str = ""
    category: str = ""
    words: str = ""  # a SKU or words of a title, which also finds what the catalog doesn't have
    variant_ids: tuple[str, ...] = ()  # a fixed list, of which some may have left the catalog


@dataclass(frozen=True)
class Window:
    asked: Period
    data: Period | None  # from the first order to the last; None if there are no orders
    known: Period | None  # `asked`, from its first day that has data to its last
    gaps: tuple[Period, ...] = ()  # the parts of `data` that no import has covered
    before: Period | None = None  # the comparison period, if all of it and of `known` has data
    under_way: bool = False  # `known` ends today, so `before` stops at this time of day too

    @property
    def missing(self) -> tuple[Period, ...]:
        """The gaps in the period that was asked for."""
        return tuple(gap for gap in self.gaps if gap.within(self.asked))


def metric_amount(value: MetricValue) -> Decimal:
    return value.amount if isinstance(value, Money) else Decimal(value)


def percent_of(part: Decimal | int, whole: Decimal | int) -> Decimal | None:
    """To one decimal. None unless `whole` is positive."""
    return (Decimal(part) * 100 / whole).quantize(Decimal("0.1"), ROUND_HALF_UP) + 0 if whole > 0 else None


def growth_percent(now: MetricValue | None, before: MetricValue | None) -> Decimal | None:
    return (
        None
        if now is None or before is None
        else percent_of(metric_amount(now) - metric_amount(before), metric_amount(before))
    )

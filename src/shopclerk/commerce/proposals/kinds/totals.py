"""What a proposal's lines come to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.commerce.proposals.kinds.common import margin_text
from shopclerk.commerce.proposals.types import ChangeLine, Total
from shopclerk.core.languages.translation import Locale, translate

_NONE = Decimal(0)


@dataclass(frozen=True)
class PricedUnits:
    """One line. Prices are what a customer pays."""

    units: int  # in stock or, in a restock, added; 0 if unknown
    cost: Decimal | None
    tax_percent: Decimal
    before: Decimal | None
    after: Decimal | None

    @classmethod
    def of(cls, line: ChangeLine, units: int, before: Decimal | None, after: Decimal | None) -> "PricedUnits":
        cost = line.facts.get("file_cost") or line.facts.get("cost")
        return cls(units, Decimal(cost) if cost else None, Decimal(line.facts.get("tax") or 0), before, after)

    def net(self, price: Decimal | None) -> Decimal:
        return (price or 0) / (1 + self.tax_percent / 100)


def price_totals(
    lines: Sequence[PricedUnits], shown: Callable[[Decimal], str], locale: Locale
) -> list[Total]:
    """The margin is that of selling all the stock or, if there is none, one of each."""
    stocked = [line for line in lines if line.units]
    totals = []
    if stocked:
        before = sum((line.units * (line.before or _NONE) for line in stocked), _NONE)
        after = sum((line.units * (line.after or _NONE) for line in stocked), _NONE)
        totals.append(Total(translate(locale, "Units in stock"), f"{sum(line.units for line in stocked):,}"))
        if costs := [line.units * line.cost for line in stocked if line.cost is not None]:
            totals.append(Total(translate(locale, "Stock at cost"), shown(sum(costs, _NONE))))
        totals.append(Total(translate(locale, "Stock at selling price"), f"{shown(before)} → {shown(after)}"))
    if margins := _margins(stocked):
        totals.append(Total(translate(locale, "Margin on that stock"), " → ".join(margins)))
    elif margins := _margins(lines):
        totals.append(Total(translate(locale, "Margin on one of each"), " → ".join(margins)))
    if unknown := sum(line.cost is None for line in lines):
        totals.append(Total(translate(locale, "Lines with no known cost"), f"{unknown:,}"))
    return totals


def restock_totals(
    lines: Sequence[PricedUnits], shown: Callable[[Decimal], str], locale: Locale
) -> list[Total]:
    worth = sum((line.units * (line.after or _NONE) for line in lines), _NONE)
    totals = [Total(translate(locale, "At list price"), shown(worth))]
    return totals + [Total(translate(locale, "Margin rate"), margin) for margin in _margins(lines)[1:]]


def _margins(lines: Sequence[PricedUnits]) -> list[str]:
    """Before and after, over the lines that have a cost and both prices."""
    cost = before = after = _NONE
    for line in lines:
        if line.cost is not None and line.before and line.after:
            units = line.units or 1
            cost += units * line.cost
            before += units * line.net(line.before)
            after += units * line.net(line.after)
    return [margin_text(before, cost), margin_text(after, cost)] if before else []

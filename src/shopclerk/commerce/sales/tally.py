"""What one order adds to the figures. docs/sales.md defines them in words, and this is their only arithmetic.

Amounts are whole millionths, and every division hands out its remainder, so the parts add up to the whole.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import add, sub
from typing import Literal, NamedTuple

Charge = Literal["discount", "adjustment", "other"]  # what a line is, if not a product; postage is "other"


@dataclass(slots=True)
class Sums:
    sales: int = 0  # after discounts, before refunds
    refunds: int = 0
    units: int = 0  # less those that came back
    unpriced: int = 0  # those of the units whose line has no price, and so no share of the sales

    @property
    def net(self) -> int:
        return self.sales - self.refunds

    def add(self, sales: int, refunds: int, units: int, unpriced: int) -> None:
        self.sales += sales
        self.refunds += refunds
        self.units += units
        self.unpriced += unpriced

    def values(self) -> tuple[int, int, int, int]:
        return self.sales, self.refunds, self.units, self.unpriced


@dataclass(slots=True)
class DaySums(Sums):
    orders: int = 0
    cancelled: int = 0
    credit_notes: int = 0
    discounts: int = 0
    charged: int = 0  # with shipping and tax, as is `paid_back`
    paid_back: int = 0
    adjustments: int = 0  # the part of `sales` that is fees and adjustments

    @property
    def gross(self) -> int:
        return self.sales + self.discounts - self.adjustments


ITEM_SUMS = tuple(Sums.__dataclass_fields__)
DAY_SUMS = tuple(DaySums.__dataclass_fields__)


class OrderAmounts(NamedTuple):
    status: str
    total: int
    discount: int
    shipping: int
    tax: int
    refunded: int


# Item and quantity, then one unit's price, own discount and own refund.
TallyLine = tuple[int, int, int | None, int | None, int | None]
LINE_AMOUNTS = ("price", "discount", "refunded")


@dataclass
class DayTally:
    not_products: Mapping[int, Charge] = field(default_factory=dict)
    day: DaySums = field(default_factory=DaySums)
    items: defaultdict[int, Sums] = field(default_factory=lambda: defaultdict(Sums))
    baskets: list[list[int]] = field(default_factory=list)

    def add(self, sale: OrderAmounts, lines: Sequence[TallyLine]) -> None:
        day = self.day
        if sale.status == "cancelled":
            day.cancelled += 1
            day.charged += sale.refunded
            day.paid_back += sale.refunded
            return
        # Discounts, fees and adjustments are neither goods nor refunds, whatever their sign.
        apart, values, credits = [0] * len(lines), [0] * len(lines), [0] * len(lines)
        discounts, own_refunds, adjustments = [0] * len(lines), [0] * len(lines), 0
        for at, (item, quantity, price, discount, refunded) in enumerate(lines):
            amount, charge = quantity * (price or 0), self.not_products.get(item)
            if charge is not None and charge != "other":
                apart[at] = amount
                adjustments += amount if charge == "adjustment" else 0
            elif quantity > 0:
                values[at] = amount
                discounts[at], own_refunds[at] = quantity * (discount or 0), quantity * (refunded or 0)
            else:
                credits[at], discounts[at] = -amount, quantity * (discount or 0)
        day.adjustments += adjustments
        day.discounts -= sum(apart) - adjustments
        goods = sale.total - sale.shipping - sale.tax
        if _is_order(sale, lines):
            day.orders += 1
            day.discounts += sale.discount - sum(value for value in values if value < 0)
            day.charged += sale.total + sum(credits)
            day.paid_back += sale.refunded + sum(credits)
            self.baskets.append(list({item for item, quantity, _, _, _ in lines if quantity > 0}))
            sales, refunds = goods + sum(credits), sum(credits) + _refund_on_goods(sale, goods)
            # Each line bears its own discount and refund. Only what is the whole order's is shared.
            paid = [value - max(discount, 0) for value, discount in zip(values, discounts, strict=True)]
            weights = next((each for each in (paid, values) if any(value > 0 for value in each)), apart)
            kept = _spread(sales, list(map(add, paid, apart)), weights)
            # Lines' own refunds may have tax in them, and the goods' part is less.
            owned = _spread(min(refunds, sum(credits) + sum(own_refunds)), credits, own_refunds)
            left = list(map(sub, kept, owned)) if any(own_refunds) and sum(kept) > sum(owned) else kept
            by_line = kept, _spread(refunds, owned, left)
        else:
            sales, refunds = sum(apart), sum(apart) - goods
            if sale.total < 0 and (refunds or all(quantity <= 0 for _, quantity, *_ in lines)):
                day.credit_notes += 1
            day.paid_back -= sale.total - adjustments
            credits = list(map(add, map(sub, credits, values), discounts))
            by_line = apart, _spread(refunds, credits, credits)
        day.sales += sales
        day.refunds += refunds
        self._add_lines(
            lines, *by_line, all_back=0 < sale.total <= sale.refunded or sale.status == "returned"
        )

    def _add_lines(
        self, lines: Sequence[TallyLine], sales: list[int], refunds: list[int], all_back: bool
    ) -> None:
        priced = all(price is not None for _, _, price, _, _ in lines)
        # A shop books breakages and stock counts as invoices on which nothing has a price above zero.
        correction = priced and not any(price for _, _, price, _, _ in lines)
        gone = correction or (all_back and any(quantity > 0 for _, quantity, *_ in lines))
        for (item, quantity, price, _, _), sold, refunded in zip(lines, sales, refunds, strict=True):
            units = 0 if gone or (price or 0) < 0 or item in self.not_products else quantity
            self.day.units += units
            if priced:
                self.items[item].add(sold, refunded, units, 0)
            else:
                self.items[item].add(0, 0, units, units)
                self.day.unpriced += units


def order_sales(sale: OrderAmounts, lines: Sequence[TallyLine]) -> tuple[int, bool]:
    """What `DayTally.add` adds to the day's net sales, and whether to its orders. Lines change only that."""
    if sale.status == "cancelled":
        return 0, False
    goods, is_order = sale.total - sale.shipping - sale.tax, _is_order(sale, lines)
    return goods - _refund_on_goods(sale, goods) * is_order, is_order


def _is_order(sale: OrderAmounts, lines: Sequence[TallyLine]) -> bool:
    """Whether anything was sold. If not, it is a credit note, an adjustment or a write-off of stock."""
    if sale.total > 0 or (sale.total == 0 and not lines):
        return True
    return any(
        quantity > 0 and (sale.total == 0 if price is None else price > 0) for _, quantity, price, *_ in lines
    )


def _refund_on_goods(sale: OrderAmounts, goods: int) -> int:
    """A refund is taken to be for goods and their tax until those are used up, and then for shipping."""
    taxed = goods + sale.tax
    return min(sale.refunded, taxed) * goods // taxed if taxed > 0 else 0


def _spread(total: int, known: list[int], weights: Sequence[int]) -> list[int]:
    """`known`, with what it lacks of `total` shared out in proportion to the positive weights."""
    rest = total - sum(known)
    weight_left = sum(weight for weight in weights if weight > 0) if rest else 0
    if not weight_left:
        return known
    shares = []
    for amount, weight in zip(known, weights, strict=True):
        share = rest * weight // weight_left if weight > 0 else 0
        rest, weight_left = rest - share, weight_left - max(weight, 0)
        shares.append(amount + share)
    return shares

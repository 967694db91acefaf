"""How much better or worse visitors did with the widget, with intervals that hold however often one looks.

An ordinary 95% interval, looked at daily, sooner or later leaves out zero by chance. These are confidence
sequences on the logarithm of the ratio of the groups' means, with Robbins and Siegmund's boundary: from the
first look on, all of them together miss the truth with a chance of at most 5%.

Three measures would be three chances of a false finding. So revenue is tested first, and until it differs the
other two intervals are stretched to reach zero.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from decimal import Decimal
from operator import add
from typing import Literal

Measure = Literal["conversion", "basket", "revenue"]

# The first look: the buyers that the smaller group would have with no effect. Fewer are too skewed.
LEAST_BUYERS = 50
_FIRST_Z = 2.7955  # solves 2 * (1 - cdf(z) + z * pdf(z)) = 0.05
_ZERO = Decimal("0.0")


@dataclass(frozen=True)
class GroupSums:
    """Sums over a group's visitors. Amounts are whole millionths, so they add up exactly in any order."""

    visitors: int = 0
    buyers: int = 0
    orders: int = 0
    revenue: int = 0
    orders_squared: int = 0
    revenue_squared: int = 0
    orders_by_revenue: int = 0

    @classmethod
    def of(cls, visitors: int, buyers: Sequence[Sequence[int]], cap: int) -> "GroupSums":
        """Each buyer is their orders' values. The cap keeps one huge order from deciding the result."""
        each = [(len(values), sum(min(value, cap) for value in values)) for values in buyers]
        terms = [(count, spent, count**2, spent**2, count * spent) for count, spent in each]
        return cls(visitors, len(each), *map(sum, zip(*terms, strict=True)))

    def __add__(self, other: "GroupSums") -> "GroupSums":
        return GroupSums(*map(add, astuple(self), astuple(other)))


@dataclass(frozen=True)
class Lift:
    """In percent of the held-out group's figure."""

    percent: Decimal
    low: Decimal
    high: Decimal
    verdict: Literal["higher", "lower", "unclear"]


def order_cap(values: Sequence[int]) -> int:
    """The 99th percentile."""
    return sorted(values)[len(values) * 99 // 100] if values else 0


def first_look_progress(shown: GroupSums, held_out: GroupSums) -> float:
    """There are intervals from 1 on. It pools the buyers, so its timing owes nothing to the lift."""
    smaller, everyone = min(shown.visitors, held_out.visitors), shown + held_out
    return smaller and everyone.buyers * smaller / everyone.visitors / LEAST_BUYERS


def lifts(shown: GroupSums, held_out: GroupSums) -> dict[Measure, Lift]:
    """Empty until the first look."""
    progress = first_look_progress(shown, held_out)
    if progress < 1 or min(shown.buyers, held_out.buyers) < 2:
        return {}
    z = math.sqrt(_FIRST_Z**2 + math.log(progress))
    found = {name: _lift(measure(shown), measure(held_out), z) for name, measure in _MEASURES.items()}
    if found["revenue"].verdict != "unclear":
        return found
    return {
        name: replace(one, low=min(one.low, _ZERO), high=max(one.high, _ZERO), verdict="unclear")
        for name, one in found.items()
    }


# Each gives a group's mean and, by the delta method, the variance of its logarithm.


def _conversion(sums: GroupSums) -> tuple[float, float]:
    return sums.buyers / sums.visitors, 1 / sums.buyers - 1 / sums.visitors


def _revenue(sums: GroupSums) -> tuple[float, float]:
    return sums.revenue / sums.visitors, sums.revenue_squared / sums.revenue**2 - 1 / sums.visitors


def _basket(sums: GroupSums) -> tuple[float, float]:
    """Visitors are what is drawn at random, and one visitor's orders are not independent."""
    revenue, orders = sums.revenue, sums.orders
    squares = sums.revenue_squared / revenue**2 + sums.orders_squared / orders**2
    return revenue / orders, squares - 2 * sums.orders_by_revenue / (revenue * orders)


_MEASURES: dict[Measure, Callable[[GroupSums], tuple[float, float]]] = {
    "conversion": _conversion,
    "basket": _basket,
    "revenue": _revenue,
}


def _lift(shown: tuple[float, float], held_out: tuple[float, float], z: float) -> Lift:
    ratio, spread = shown[0] / held_out[0], math.exp(z * math.sqrt(max(shown[1] + held_out[1], 0)))
    middle, low, high = (round(Decimal(100 * (ratio * by - 1)), 1) + 0 for by in (1, 1 / spread, spread))
    return Lift(middle, low, high, "higher" if low > 0 else "lower" if high < 0 else "unclear")

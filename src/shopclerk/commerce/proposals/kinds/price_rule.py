"""A rule that gives each item of a list its new price, such as "5% more, ending in .99"."""

import re
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from shopclerk.core.errors import Refusal
from shopclerk.core.text import shorten

_ENDING = re.compile(r"(\d{0,6})(\.\d{1,3})?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class PriceRule:
    """One of the four ways to a price. An ending may follow it, or stand alone."""

    price: Decimal | None = None
    percent: Decimal | None = None
    amount: Decimal | None = None  # added to the price
    margin: Decimal | None = None  # in percent of the price
    ending: str = ""

    def __post_init__(self) -> None:
        ways = sum(way is not None for way in (self.price, self.percent, self.amount, self.margin))
        if ways > 1 or not (ways or self.ending):
            raise Refusal("Give one of a price, a percentage, an amount or a margin.")
        if self.margin is not None and not 0 <= self.margin < 100:
            raise Refusal("A margin must be from 0 to under 100 percent.")
        if self.ending:
            _read_ending(self.ending)

    def with_ending(self, price: Decimal, current: Decimal | None) -> Decimal:
        """The nearest price with the ending. But a rise stays a rise, a cut a cut, and a margin is kept."""
        if not self.ending:
            return price
        ending, step = _read_ending(self.ending)
        rounding = ROUND_HALF_UP if self.margin is None else ROUND_CEILING
        ended = max(((price - ending) / step).to_integral_value(rounding), Decimal(0)) * step + ending
        if current is not None and ended <= current < price:
            return ended + step
        if current is not None and self.margin is None and ended >= current > price:
            return ended - step
        return ended


def _read_ending(text: str) -> tuple[Decimal, Decimal]:
    """With the step between such prices: 1 for ".99" and "0.99", 10 for "9.99", 1000 for "900"."""
    if not (found := _ENDING.fullmatch(text)):
        raise Refusal("“{value}” is not a price ending. Write it like .99 or 900.", value=shorten(text, 30))
    whole = "" if found[1] == "0" and found[2] else found[1]
    return Decimal(text), Decimal(10 ** len(whole))

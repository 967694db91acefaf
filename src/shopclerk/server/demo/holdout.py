"""A made-up holdout, so that the demo can show what a finished one looks like."""

from datetime import timedelta

from shopclerk.commerce.holdout import GroupSums
from shopclerk.core.db import AMOUNT_DIGITS, now
from shopclerk.core.money import zeros_in_a_dollar
from shopclerk.shop import Shop


async def add_fictional_holdout(shop: Shop) -> None:
    """It is one row of sums, with no visitors or orders, so the demo's start doesn't wait for it."""
    cent = 10 ** (AMOUNT_DIGITS - 2 + zeros_in_a_dollar(shop.settings.currency))

    def group(visitors: int, buyers: int, mean: int, deviation: int) -> GroupSums:
        """Each buyer places one order. Its value's mean and deviation are in cents."""
        revenue, squares = buyers * mean * cent, buyers * (mean**2 + deviation**2) * cent**2
        return GroupSums(visitors, buyers, buyers, revenue, buyers, squares, revenue)

    shown, held_out = group(41_870, 1_492, 12_336, 9_100), group(41_655, 1_261, 11_939, 8_900)
    # The sample shop takes nearly a year to have this many orders, and some from visitors who took no part.
    await shop.holdouts.add_fictional(
        50, now() - timedelta(360), 60_000 * cent, shown=shown, held_out=held_out
    )

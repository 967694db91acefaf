"""A made-up holdout, so that the demo can show what a finished one looks like."""

import math
from datetime import timedelta
from random import Random

from shopclerk.commerce.holdout import GroupSums
from shopclerk.core.db import AMOUNT_DIGITS, now
from shopclerk.core.money import zeros_in_a_dollar
from shopclerk.shop import Shop


async def add_fictional_holdout(shop: Shop) -> None:
    """Only sums are stored, with no visitors or orders, so it takes a few milliseconds."""
    chance, dollar = Random(1), 10 ** (AMOUNT_DIGITS + zeros_in_a_dollar(shop.settings.currency))
    cap = 600 * dollar

    def group(visitors: int, buyers: int, usual: int) -> GroupSums:
        values = [[int(chance.lognormvariate(math.log(usual), 0.7) * dollar)] for _ in range(buyers)]
        return GroupSums.of(visitors, values, cap)

    shown, held_out = group(41_870, 1_492, 99), group(41_655, 1_261, 96)
    await shop.holdouts.add_fictional(50, now() - timedelta(180), cap, shown=shown, held_out=held_out)

"""The shop's own discount codes, and what a code takes off a cart."""

from .guesses import count_guess
from .pricing import CartDiscount, DiscountState, PricedLine, cart_discount
from .privacy import CodeUsesHook
from .rows import (
    CodeTerms,
    CodeUsedUp,
    count_use,
    end_code,
    normal_code,
    read_code,
    read_codes,
    save_code,
)

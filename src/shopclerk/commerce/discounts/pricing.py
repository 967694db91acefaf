"""A code as it stands on one cart, and what one of the shop's own takes off.

Rule 5: the limits bind what each item would sell for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from babel.dates import format_date
from sqlalchemy import Connection

from shopclerk.catalog.store import Listings, list_prices_at
from shopclerk.commerce.discounts.rows import CodeTerms, has_used, read_code, read_codes
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

DiscountState = Literal[
    "applied",
    "at_checkout",  # only the storefront's checkout can tell
    "minimum",
    "not_yet",  # real, but not for the cart as it is
    "not_for_cart",
    "not_started",
    "expired",
    "inactive",  # one of the last two: the platform doesn't say which
    "used_up",
    "sign_in",  # it is for once only, and a guest can't be told from another
    "used_before",
    "unknown",
]
_REASONS: dict[DiscountState, str] = {
    "at_checkout": N_("Checkout will check this code. It is not in the total here."),
    "minimum": N_("The cart is under this code’s minimum."),
    "not_yet": N_("This code doesn’t apply to the cart as it is. Checkout will check it again."),
    "not_for_cart": N_("This code doesn’t apply to this cart."),
    "not_started": N_("This code starts on {day}."),
    "expired": N_("This code has expired."),
    "inactive": N_("This code has expired or hasn’t started."),
    "used_up": N_("This code has been used up."),
    "sign_in": N_("This code is for one order for each customer. Sign in on the shop’s site to use it."),
    "used_before": N_("You have used this code already."),
    "unknown": N_("That code wasn’t found. Check its spelling."),
}
_SHORT = N_("This code needs {minimum} of items. Add {missing} more.")
_PARTLY = N_("Some items are left out of this discount.")


@dataclass(frozen=True, kw_only=True)
class CartDiscount:
    """The shop or its platform may have judged it."""

    code: str
    state: DiscountState
    amount: Money | None = None  # off the items
    percent: Decimal | None = None
    free_shipping: bool = False
    partly: bool = False  # some items are left out
    minimum: Money | None = None
    missing: Money | None = None  # to the minimum
    starts_on: date | None = None

    @property
    def applies(self) -> bool:
        return self.state == "applied"

    def remark(self, locale: Locale) -> str:
        """What the customer should know beyond the amount. It never names the code."""
        template, values = self._reason(locale)
        return template and translate(locale, template, **values)

    def require_usable(self, instead_of: "CartDiscount | None", locale: Locale) -> None:
        """A code that may yet apply can wait on the cart, but not in the place of one that applies now."""
        may_wait = self.state in ("at_checkout", "minimum", "not_yet", "sign_in")
        if not self.applies and (not may_wait or (instead_of and instead_of.applies)):
            template, values = self._reason(locale)
            if self.state in ("at_checkout", "not_yet"):
                template = N_("The cart has a code that applies. Remove it to try this one.")
            raise Refusal(template, hint="The cart is unchanged.", **values)

    def _reason(self, locale: Locale) -> tuple[str, dict[str, str]]:
        if self.minimum and self.missing:
            return _SHORT, {"minimum": self.minimum.format(locale), "missing": self.missing.format(locale)}
        values = {"day": format_date(self.starts_on, locale=locale)} if self.starts_on else {}
        return _REASONS.get(self.state, _PARTLY if self.partly else ""), values


class PricedLine(NamedTuple):
    variant_id: str
    price: Money  # of one, with any promotion
    total: Money


def cart_discount(
    connection: Connection, settings: Settings, code: str, lines: Sequence[PricedLine], owner: str
) -> CartDiscount:
    currency, elsewhere = settings.currency, settings.storefront_is_elsewhere
    passed_on = CartDiscount(code=code, state="at_checkout")
    if not (stored := read_code(connection, code)):
        has_all_codes = not elsewhere and read_codes(connection, limit=1)
        return CartDiscount(code=code, state="unknown") if has_all_codes else passed_on
    terms, state = stored.terms, stored.state(now().astimezone(settings.zone).date())
    if state != "running":
        starts_on = terms.starts_on if state == "not_started" else None
        return CartDiscount(code=terms.code, state=state, starts_on=starts_on)
    if terms.once_per_customer and not elsewhere:
        if not owner.startswith("customer:"):
            return CartDiscount(code=terms.code, state="sign_in")
        if has_used(connection, terms.code, owner):
            return CartDiscount(code=terms.code, state="used_before")
    minimum, subtotal = Money(terms.minimum, currency), Money.sum((line.total for line in lines), currency)
    if subtotal < minimum:
        return CartDiscount(code=terms.code, state="minimum", minimum=minimum, missing=minimum - subtotal)
    covered = lines if terms.free_shipping else _within_limits(connection, settings, terms, lines)
    partly = len(covered) < len(lines)
    # A storefront elsewhere counts the uses itself, and decides which items it leaves out.
    if elsewhere and (partly or terms.max_uses or terms.once_per_customer):
        return passed_on
    if lines and not covered:
        return CartDiscount(code=terms.code, state="not_yet")
    off = terms.most_off(Money.sum((line.total for line in covered), currency)).rounded()
    off = min(off, Money(terms.amount, currency)) if terms.amount else off
    return CartDiscount(
        code=terms.code,
        state="applied",
        amount=off if off.amount else None,
        percent=terms.percent and Decimal(f"{terms.percent.normalize():f}"),
        free_shipping=terms.free_shipping,
        partly=partly,
        minimum=minimum if minimum.amount else None,
    )


def _within_limits(
    connection: Connection, settings: Settings, terms: CodeTerms, lines: Sequence[PricedLine]
) -> list[PricedLine]:
    """A line is in or out whole. Trimming its discount to the floor would give its cost away."""
    limits, ids = settings.limits, [line.variant_id for line in lines]
    items = Listings(settings.currency).of_variants(connection, ids)
    earlier = list_prices_at(connection, ids, now() - timedelta(days=limits.price_move_days))

    def allows(line: PricedLine) -> bool:
        if line.variant_id not in items:
            return False
        listing, variant = items[line.variant_id]
        if terms.category and listing.product.category.casefold() != terms.category.casefold():
            return False
        usual = max((variant.priced or line.price).amount, earlier.get(variant.id, Decimal(0)))
        paid, floor = line.price - terms.most_off(line.price), limits.floor(listing.break_even(variant.id))
        return paid.amount * 100 >= usual * (100 - limits.promotion_percent) and paid >= (floor or paid)

    return [*filter(allows, lines)]

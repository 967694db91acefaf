"""A cart's totals and its delivery dates. A connected platform's rates come before the shop's settings."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

from shopclerk.catalog.types import Product
from shopclerk.commerce.carts import Cart, CartTotals, ShippingRate, ShippingRates
from shopclerk.commerce.shipping.dates import arrival, first_working_day, next_weekday
from shopclerk.core.errors import Declined, Unavailable
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings, ShippingMethod, ShippingRegion, Weekday

_RATES_SECONDS = 2  # a cart card waits no longer for a platform's rates


@dataclass(frozen=True, kw_only=True)
class DeliveryOption:
    method: str
    fee: Money
    free_from: Money | None = None  # while there is a fee
    earliest: date | None = None  # None for a platform's rate that no method shares a name with
    latest: date | None = None


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """For an order placed now."""

    options: tuple[DeliveryOption, ...]
    region: str  # empty for anywhere that is not listed
    fees: Mapping[str, Money]  # on top of any option's
    order_before: datetime | None  # for these dates to hold


@dataclass(frozen=True)
class Shipping:
    settings: Settings  # read at each call, as its shipping terms change without a restart
    platform: ShippingRates | None = None
    _deliveries: dict[object, list[Delivery]] = field(default_factory=dict, init=False, compare=False)

    async def rates(self, cart: Cart) -> Sequence[ShippingRate]:
        """The platform's, cheapest first. Empty if it has none for this cart, or doesn't say in time."""
        if not (self.platform and cart.id and cart.items and cart.is_current):
            return ()
        try:
            async with asyncio.timeout(_RATES_SECONDS):
                rates = await self.platform.shipping_rates(cart.id)
        except (Declined, Unavailable, TimeoutError):
            return ()
        return sorted((one for one in rates if one.fee.currency == cart.currency), key=lambda one: one.fee)

    def totals(
        self, cart: Cart, rates: Sequence[ShippingRate] = (), *, method: str = "", region: str | None = None
    ) -> CartTotals:
        """`region` is empty for an address in no listed region. Without it, the cart's own pick counts."""
        terms, subtotal = self.settings.shipping, cart.total
        if region is None and cart.region in ("", *(one.name for one in terms.regions)):
            region = cart.region
        place = self.region(region or "")
        options = self._options(cart, rates) if any(item.total for item in cart.items) else []
        chosen = next((one for one in options if one.method == method), options[0] if options else None)
        own_terms = bool(chosen and not rates)
        unknown = terms.regions if own_terms and region is None else ()
        return CartTotals(
            subtotal=subtotal,
            discount=cart.discount,
            shipping=chosen.fee if chosen else None,
            method=chosen.method if chosen else "",
            region=place.name if place and own_terms else "",
            fees=self._fees(cart, place) if own_terms else {},
            to_free_shipping=chosen.free_from - subtotal if chosen and chosen.free_from else None,
            may_cost_more=tuple(one.name for one in unknown if one.surcharge),
            tax_included=self.settings.checkout.prices_include_tax,
        )

    def totals_without_rates(self, cart: Cart) -> CartTotals:
        """For what can't wait for a platform. If it may have rates, shipping is left unknown."""
        if not (self.platform and cart.id):
            return self.totals(cart)
        tax_included = self.settings.checkout.prices_include_tax
        return CartTotals(subtotal=cart.total, discount=cart.discount, tax_included=tax_included)

    def delivery(
        self, cart: Cart, at: datetime, rates: Sequence[ShippingRate] = (), region: str = ""
    ) -> Delivery:
        terms, zone, place = self.settings.shipping, self.settings.zone, self.region(region)
        rates = () if place else rates  # they are for the cart's own address
        start = first_working_day(self.settings, at.astimezone(zone))
        return Delivery(
            options=tuple(self._options(cart, rates, start, place.extra_days if place else 0)),
            region=place.name if place else "",
            fees={} if rates else self._fees(cart, place),
            order_before=datetime.combine(start, terms.cut_off, zone) if terms.cut_off else None,
        )

    def deliveries(self, at: datetime) -> Sequence[Delivery]:
        """With no cart: to anywhere, and then to each listed region. Every turn asks, and they last a day."""
        settings = self.settings
        key = settings.shipping, settings.time_zone, first_working_day(settings, at.astimezone(settings.zone))
        if not (found := self._deliveries.get(key)):
            regions = ["", *(region.name for region in settings.shipping.regions)]
            found = [self.delivery(Cart((), settings.currency), at, region=name) for name in regions]
            self._deliveries.clear()
            self._deliveries[key] = found
        return found

    def region(self, text: str) -> ShippingRegion | None:
        """The listed region whose name is in this text. The longest wins: "West Virginia", not "Virginia"."""
        named = [one for one in self.settings.shipping.regions if _is_named(one.name, text)]
        return max(named, key=lambda one: len(one.name), default=None)

    def day(self, day: date | Weekday, at: datetime) -> date:
        return day if isinstance(day, date) else next_weekday(at.astimezone(self.settings.zone).date(), day)

    def charge(self, subtotal: Money, bought: Iterable[tuple[Product, int]]) -> Money:
        """By the first method, to no listed region, with item fees."""
        fee = self._fee(self.settings.shipping.methods[0], subtotal)
        return Money.sum([fee, *self._item_fees(list(bought)).values()], subtotal.currency)

    def _options(
        self, cart: Cart, rates: Sequence[ShippingRate], start: date | None = None, extra_days: int = 0
    ) -> list[DeliveryOption]:
        terms = self.settings.shipping
        methods = {one.name.casefold(): one for one in terms.methods}
        options = []
        own = [ShippingRate(one.name, self._fee(one, cart.total)) for one in terms.methods]
        if own and cart.discount and cart.discount.free_shipping:
            own[0] = ShippingRate(own[0].name, self._money(0))
        for rate in rates or own:
            method = methods.get(rate.name.casefold())
            free_from = self._money(method.free_from) if method and method.free_from else None
            earliest = latest = None
            if method and start:
                earliest, latest = arrival(self.settings, start, [days + extra_days for days in method.days])
            option = DeliveryOption(
                method=rate.name,
                fee=rate.fee,
                free_from=free_from if rate.fee.amount and free_from and cart.total < free_from else None,
                earliest=earliest,
                latest=latest,
            )
            options.append(option)
        return options

    def _fee(self, method: ShippingMethod, subtotal: Money) -> Money:
        is_free = method.free_from is not None and subtotal.amount >= method.free_from
        return self._money(0 if is_free else method.fee)

    def _fees(self, cart: Cart, region: ShippingRegion | None) -> dict[str, Money]:
        bought = [(item.product, item.line.quantity) for item in cart.items if item.product and item.total]
        surcharge = {region.name: self._money(region.surcharge)} if region and region.surcharge else {}
        return surcharge | self._item_fees(bought)

    def _item_fees(self, bought: Sequence[tuple[Product, int]]) -> dict[str, Money]:
        fees = {}
        for one in self.settings.shipping.item_fees:
            tag = one.tag.casefold()
            if units := sum(count for product, count in bought if tag in map(str.casefold, product.tags)):
                fees[one.name] = self._money(one.fee) * units
        return fees

    def _money(self, amount: Decimal | int) -> Money:
        return Money.of(amount, self.settings.currency)


def _is_named(name: str, text: str) -> bool:
    """Not inside a Latin word, as Kansas is in Arkansas. A Korean or Japanese ending may follow it."""
    letters = r"\s*".join(map(re.escape, name.replace(" ", "")))
    # In a sentence, "HI" and "OR" are places only in capitals.
    is_initials = len(name) <= 2 and name.isupper() and len(text.strip()) > len(name)
    return bool(re.search(rf"(?<![A-Za-z]){letters}(?![A-Za-z])", text, 0 if is_initials else re.IGNORECASE))

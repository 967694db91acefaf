"""The sample shop's fictional customers and their orders, with the fees that its shipping policy states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from zlib import crc32

from shopclerk.catalog.types import Product, Variant
from shopclerk.commerce.orders import Order, OrderLine, Shipment
from shopclerk.commerce.shipping import Shipping
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import Locale
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings
from shopclerk.evals.sample.products import CURRENCIES, SAMPLE_DATA, localized, read_sample_data

SAMPLE_CODE = "WELCOME10"

_PLACES = {
    "en": ("US", ("CO", "CO", "CA", "CA", "WA", "OR", "UT", "VT", "NY")),
    "ko": ("KR", ("Seoul", "Seoul", "Gyeonggi", "Gyeonggi", "Busan", "Gangwon", "Jeju")),
}


@dataclass(frozen=True, kw_only=True)
class SampleCustomer:
    id: str = ""  # empty for someone who bought as a guest
    email: str
    name: str = ""
    address: str = ""
    about: str = ""
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)  # variant ids, by kind of order

    @property
    def principal(self) -> Principal:
        return Principal.customer(self.id or self.email, name=self.name, email=self.email)


def sample_customers(locale: Locale) -> dict[str, SampleCustomer]:
    """The customers that one can sign in as, by id."""
    return {
        entry["id"]: SampleCustomer(
            id=entry["id"],
            orders=entry["orders"],
            **{key: localized(entry[key], locale) for key in ("name", "email", "address", "about")},
        )
        for entry in read_sample_data("customers.toml")["customer"]
    }


@cache
def sample_shipping(locale: Locale) -> Shipping:
    """As the sample comes, whatever has been made of a copy since."""
    return Shipping(Settings.read(SAMPLE_DATA / locale))


@dataclass(frozen=True)
class Purchase:
    product: Product
    variant: Variant
    quantity: int
    price: Money

    @property
    def total(self) -> Money:
        return self.price * self.quantity


def order_line(product: Product, variant: Variant, quantity: int, price: Money | None) -> OrderLine:
    return OrderLine(
        title=product.title,
        quantity=quantity,
        price=price,
        label=variant.label,
        sku=variant.sku,
        product_id=product.id,
        variant_id=variant.id,
    )


def make_sample_order(
    purchases: Sequence[Purchase],
    buyer: SampleCustomer,
    locale: Locale,
    *,
    number: int,
    id: str = "",  # by default the number
    placed_at: datetime,
    share_off: Decimal = Decimal(0),
    amount_off: Money | None = None,  # in place of a share
    shipping: Money | None = None,  # by default on the sample's own terms
) -> Order:
    nothing = Money.of(0, CURRENCIES[locale])
    items = sum((purchase.total for purchase in purchases), nothing)
    shipping = shipping or sample_shipping(locale).charge(items, ((p.product, p.quantity) for p in purchases))
    (country, regions), luck = _PLACES[locale], crc32(buyer.email.encode())  # the same on all their orders
    discount = amount_off or (items * share_off).rounded()
    return Order(
        id=id or str(number),
        number=f"#{number}",
        placed_at=placed_at,
        status="processing",
        lines=tuple(order_line(p.product, p.variant, p.quantity, p.price) for p in purchases),
        total=items - discount + shipping,
        discount=discount,
        shipping=shipping,
        tax=nothing,  # the payment policy says that prices include it
        refunded=nothing,
        customer_id=buyer.id,
        email=buyer.email,
        address=buyer.address,
        country=country,
        region=regions[luck % len(regions)],
        customer_name=buyer.name,
        accepts_marketing=(True, True, False, None, True)[luck // 100 % 5],
    )


@dataclass(frozen=True)
class InventedReturn:
    at: datetime
    refund: Money
    whole: bool


@dataclass(frozen=True, kw_only=True)
class InventedOrder:
    """An order's whole life, fixed in advance, so that it can be shown as it stands at any moment."""

    order: Order  # as it was placed
    carrier: str
    shipped_at: datetime
    delivered_at: datetime
    expected_on: date
    cancelled: bool = False  # when it would have shipped
    sent_back: InventedReturn | None = None

    def until(self, now: datetime) -> list[Order]:
        """Each state that the order has been in by `now`, oldest first."""
        return [order for moment, order in self._states() if moment <= now]

    def _states(self) -> list[tuple[datetime, Order]]:
        order = self.order
        states = [(order.placed_at, order)]
        if self.cancelled:
            return [*states, (self.shipped_at, replace(order, status="cancelled", refunded=order.total))]
        tracking = f"WP{self.shipped_at:%m%d}{order.number[1:]}"
        shipment = Shipment(
            carrier=self.carrier,
            tracking_number=tracking,
            tracking_url=f"https://wrenpost.example/track/{tracking}",
            shipped_at=self.shipped_at,
            expected_on=self.expected_on,
        )
        states.append((self.shipped_at, replace(order, status="shipped", shipments=(shipment,))))
        delivered = replace(shipment, delivered_at=self.delivered_at)
        order = replace(order, status="delivered", shipments=(delivered,))
        states.append((self.delivered_at, order))
        if back := self.sent_back:
            order = replace(order, status="returned" if back.whole else "delivered", refunded=back.refund)
            states.append((back.at, order))
        return states

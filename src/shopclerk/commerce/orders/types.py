"""Orders. Amounts are what was charged then; today's prices are the catalog's."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from shopclerk.core.money import Money

OrderStatus = Literal["processing", "shipped", "delivered", "cancelled", "returned", "unknown"]


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderLine:
    title: str
    quantity: int
    price: Money | None  # of one unit; None when the source doesn't say
    label: str = ""  # the variant's options, "M / Black"
    sku: str = ""
    product_id: str = ""
    variant_id: str = ""
    # Of one unit, where the source says which lines the order's discount and refund were for.
    discount: Money | None = None  # still to be taken off `price`
    refunded: Money | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Shipment:
    carrier: str
    tracking_number: str
    tracking_url: str = ""
    shipped_at: datetime | None = None
    expected_on: date | None = None
    delivered_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    id: str  # the source's own id
    number: str  # what the customer knows it by, "#1042"
    placed_at: datetime
    status: OrderStatus
    lines: tuple[OrderLine, ...]
    total: Money  # lines less discount, plus shipping and tax; refunds are not taken off
    discount: Money
    shipping: Money
    tax: Money
    refunded: Money
    customer_id: str = ""
    email: str = ""
    address: str = ""
    country: str = ""  # where it went, by code or name: see `country_name`
    region: str = ""  # the state or province
    customer_name: str = ""
    accepts_marketing: bool | None = None  # as they said with this order; None if the source doesn't know
    shipments: tuple[Shipment, ...] = ()
    # The source gave a date or a time with no zone, so `placed_at` moves with the shop's time zone.
    zoneless: bool = False
    cart: str = ""  # the storefront's cart that it came from: that cart's `key`, or else its `id`
    visitor: str = ""  # the cookie `shopclerk_visitor` of the browser that placed it, during a holdout


@dataclass(frozen=True, slots=True)
class FoundOrders:
    total: int  # on all pages
    orders: tuple[Order, ...]

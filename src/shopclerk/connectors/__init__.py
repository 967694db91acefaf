"""Commerce platforms: the mirror that follows them, and the writes that reach them.

These names are all that a connector needs.
"""

from shopclerk.catalog.types import Listing, Offer, Offers, Product, Variant
from shopclerk.commerce.carts import CartLine, Carts, LineEdit, ShippingRate, StorefrontCart
from shopclerk.commerce.discounts import CartDiscount, CodeTerms
from shopclerk.commerce.orders import Order, OrderLine, Orders, Shipment
from shopclerk.commerce.proposals import (
    NO_PLACE,
    BackOffice,
    DiscountCodes,
    Edit,
    NewProduct,
    NewProducts,
    NewVariant,
    PromotionTerms,
    Write,
)
from shopclerk.connectors.connector import (
    AddOn,
    Batch,
    Checked,
    Connector,
    Plugin,
    Sale,
    Setup,
    SignIn,
    Source,
    Webhook,
)
from shopclerk.connectors.http import Http
from shopclerk.core.errors import Declined, Unavailable
from shopclerk.core.money import Money

__all__ = [
    "NO_PLACE",
    "AddOn",
    "BackOffice",
    "Batch",
    "CartDiscount",
    "CartLine",
    "Carts",
    "Checked",
    "CodeTerms",
    "Connector",
    "Declined",
    "DiscountCodes",
    "Edit",
    "Http",
    "LineEdit",
    "Listing",
    "Money",
    "NewProduct",
    "NewProducts",
    "NewVariant",
    "Offer",
    "Offers",
    "Order",
    "OrderLine",
    "Orders",
    "Plugin",
    "Product",
    "PromotionTerms",
    "Sale",
    "Setup",
    "Shipment",
    "ShippingRate",
    "SignIn",
    "Source",
    "StorefrontCart",
    "Unavailable",
    "Variant",
    "Webhook",
    "Write",
]

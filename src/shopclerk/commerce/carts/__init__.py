"""Carts, their limits and the hand-off to checkout."""

from .cart import Cart, CartItem, CartTotals, SeenQuantities
from .checkout import Checkout
from .limits import StoredLines, quantity_limit
from .ports import CartCodes, CartLine, Carts, LineEdit, ShippingRate, ShippingRates, StorefrontCart
from .rows import CartsHook, StoredCart, read_cart
from .service import CartService
from .storefront import StorefrontCarts

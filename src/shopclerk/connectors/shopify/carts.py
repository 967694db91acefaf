"""The theme's own cart, through the Storefront API."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.commerce.discounts import DiscountState
from shopclerk.connectors import (
    CartDiscount,
    CartLine,
    Declined,
    LineEdit,
    Money,
    ShippingRate,
    StorefrontCart,
)
from shopclerk.connectors.shopify.api import (
    Json,
    ShopifyApi,
    error_text,
    gid,
    mutation_result,
    numeric_id,
    valid_ids,
)
from shopclerk.connectors.shopify.products import NO_CHOICE
from shopclerk.core.db import AMOUNT_DIGITS

_CART = """id checkoutUrl discountCodes { code applicable } discountApplications {
    targetType totalAllocatedAmount { amount currencyCode } ... on CartCodeDiscountApplication { code }
} lines(first: 250) { pageInfo { hasNextPage } nodes {
    discountAllocations(lineLevelOnly: true) {
        discountedAmount { amount } ... on CartCodeDiscountAllocation { code }
    }
    id quantity attributes { key value } cost { totalAmount { amount currencyCode } }
    merchandise { ... on ProductVariant { id title product { title } } }
} }"""
_RESULT = f"{{ cart {{ {_CART} }} userErrors {{ message }} warnings {{ code message target }} }}"
GET = f"query($id: ID!) {{ cart(id: $id) {{ {_CART} }} }}"
CREATE = f"mutation {{ result: cartCreate {_RESULT} }}"
ADD = f"""mutation($id: ID!, $line: CartLineInput!) {{
    result: cartLinesAdd(cartId: $id, lines: [$line]) {_RESULT}
}}"""
UPDATE = f"""mutation($id: ID!, $line: CartLineUpdateInput!) {{
    result: cartLinesUpdate(cartId: $id, lines: [$line]) {_RESULT}
}}"""
REMOVE = (
    f"mutation($id: ID!, $line: ID!) {{ result: cartLinesRemove(cartId: $id, lineIds: [$line]) {_RESULT} }}"
)
RATES = """query($id: ID!) { cart(id: $id) { deliveryGroups(first: 50) { nodes {
    deliveryOptions { title deliveryMethodType estimatedCost { amount currencyCode } }
} } } }"""
SET_CODES = f"""mutation($id: ID!, $codes: [String!]!) {{
    result: cartDiscountCodesUpdate(cartId: $id, discountCodes: $codes) {_RESULT}
}}"""
PING = "query { shop { id } }"

# Without its key, Shopify would make each change to a new copy of the cart.
_TOKEN = re.compile(r"[\w.~=+-]+\?key=[\w.~=+-]+", re.ASCII)
_SHORT = ("MERCHANDISE_NOT_ENOUGH_STOCK", "MERCHANDISE_OUT_OF_STOCK", "PRODUCT_UNAVAILABLE_IN_BUYER_LOCATION")
# Why a code doesn't apply. Only a mutation's warnings say.
_CODE_STATES: dict[str, DiscountState] = {
    "DISCOUNT_NOT_FOUND": "unknown",
    "DISCOUNT_CURRENTLY_INACTIVE": "inactive",
    "DISCOUNT_USAGE_LIMIT_REACHED": "used_up",
    "DISCOUNT_CUSTOMER_USAGE_LIMIT_REACHED": "used_up",
    "DISCOUNT_CUSTOMER_NOT_ELIGIBLE": "not_for_cart",
    "DISCOUNT_PURCHASE_NOT_IN_RANGE": "minimum",
    "DISCOUNT_QUANTITY_NOT_IN_RANGE": "minimum",
    "DISCOUNT_ELIGIBLE_CUSTOMER_MISSING": "at_checkout",
    "DISCOUNT_NO_ENTITLED_SHIPPING_LINES": "at_checkout",  # the cart has no address yet
}


@dataclass(frozen=True)
class ShopifyCarts:
    api: ShopifyApi

    async def get(self, id: str) -> StorefrontCart | None:
        token = id.removeprefix(gid("Cart", ""))
        if not _TOKEN.fullmatch(token):
            return None
        try:
            row = (await self.api.storefront(GET, id=gid("Cart", token)))["cart"]
        except Declined:  # not an id
            return None
        return _cart(row | {"id": gid("Cart", token)}) if row else None

    async def create(self) -> StorefrontCart:
        return _cart(mutation_result(await self.api.storefront(CREATE))["cart"])

    async def set(self, id: str, edits: Sequence[LineEdit]) -> StorefrontCart:
        for edit in edits:
            result = _changed(id, await self._send(id, edit))
            lines = result["cart"]["lines"]["nodes"]
            # It also warns of the cart's other lines, which must not stop this edit.
            ours = {line["id"] for line in lines if numeric_id(line["merchandise"]["id"]) == edit.variant_id}
            short = [one for one in result["warnings"] if one["code"] in _SHORT and one["target"] in ours]
            if short and edit.quantity:
                raise Declined(error_text(short))
        return _cart(result["cart"] | {"id": id})

    async def shipping_rates(self, id: str) -> Sequence[ShippingRate]:
        """Shopify has them once the cart has an address. One that ships in parts needs a method for each."""
        cart = (await self.api.storefront(RATES, id=id))["cart"]
        groups = [_rates(group) for group in cart["deliveryGroups"]["nodes"]] if cart else []
        return [
            ShippingRate(name, Money.sum((group[name] for group in groups), fee.currency))
            for name, fee in (groups[0] if groups else {}).items()
            if all(name in group for group in groups)
        ]

    async def set_codes(self, id: str, codes: Sequence[str]) -> StorefrontCart:
        result = _changed(id, await self.api.storefront(SET_CODES, id=id, codes=[*codes]))
        states = (_CODE_STATES[one["code"]] for one in result["warnings"] if one["code"] in _CODE_STATES)
        return _cart(result["cart"] | {"id": id}, next(states, "not_yet"))

    async def _send(self, id: str, edit: LineEdit) -> Json:
        if edit.line_id and not edit.quantity:
            return await self.api.storefront(REMOVE, id=id, line=edit.line_id)
        if edit.line_id:
            return await self.api.storefront(
                UPDATE, id=id, line={"id": edit.line_id, "quantity": edit.quantity}
            )
        if not valid_ids([edit.variant_id]):
            raise Declined("That product is not in the store.")
        line = {"merchandiseId": gid("ProductVariant", edit.variant_id), "quantity": edit.quantity}
        return await self.api.storefront(ADD, id=id, line=line)


def cart_key(id: str) -> str:
    """The token without its secret, which is how an order names its cart."""
    return id.removeprefix(gid("Cart", "")).partition("?")[0]


def _rates(group: Json) -> dict[str, Money]:
    return {
        one["title"]: Money.of(one["estimatedCost"]["amount"], one["estimatedCost"]["currencyCode"])
        for one in group["deliveryOptions"]
        if one["title"] and one["deliveryMethodType"] in ("SHIPPING", "LOCAL")
    }


def _changed(id: str, answer: Json) -> Json:
    result = mutation_result(answer)
    if not result["cart"] or result["cart"]["id"].partition("?")[0] != id.partition("?")[0]:
        raise Declined("The cart has expired. Reload the page.")
    return result


def _cart(row: Json, otherwise: DiscountState = "not_yet") -> StorefrontCart:
    if row["lines"]["pageInfo"]["hasNextPage"]:
        raise Declined("The cart has over 250 lines. Please use the shop's cart page.")
    lines = tuple(_line(line) for line in row["lines"]["nodes"] if line["quantity"])  # a sold-out one has 0
    codes = tuple(_code(one, row["discountApplications"], otherwise) for one in row["discountCodes"])
    return StorefrontCart(
        id=row["id"], key=cart_key(row["id"]), lines=lines, checkout_url=row["checkoutUrl"], codes=codes
    )


def _code(row: Json, applications: list[Json], otherwise: DiscountState) -> CartDiscount:
    code = row["code"]
    if not row["applicable"]:
        return CartDiscount(code=code, state=otherwise)
    own = [one for one in applications if one.get("code", "").casefold() == code.casefold()]
    parts = [one["totalAllocatedAmount"] for one in own if one["targetType"] == "LINE_ITEM"]
    if not parts:  # it is for shipping, and only checkout knows the rate and what comes off it
        return CartDiscount(code=code, state="at_checkout")
    amount = Money(sum((Decimal(part["amount"]) for part in parts), Decimal(0)), parts[0]["currencyCode"])
    return CartDiscount(code=code, state="applied", amount=amount)


def _line(row: Json) -> CartLine:
    total, variant = row["cost"]["totalAmount"], row["merchandise"]  # the total has its discounts taken off
    by_codes = (
        Decimal(one["discountedAmount"]["amount"]) for one in row["discountAllocations"] if "code" in one
    )
    before_codes = sum(by_codes, Decimal(total["amount"]))
    return CartLine(
        id=row["id"],
        variant_id=numeric_id(variant["id"]),
        quantity=row["quantity"],
        price=Money(round(before_codes / row["quantity"], AMOUNT_DIGITS), total["currencyCode"]),
        title=variant["product"]["title"],
        label="" if variant["title"] == NO_CHOICE else variant["title"],
        attributes={one["key"]: one["value"] or "" for one in row["attributes"]},
    )

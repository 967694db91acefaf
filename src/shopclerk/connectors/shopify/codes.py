"""Approved discount codes as Shopify's code discounts."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from shopclerk.connectors import CodeTerms, Declined, Unavailable
from shopclerk.connectors.http import parse_time
from shopclerk.connectors.shopify import queries
from shopclerk.connectors.shopify.api import Json, ShopifyApi
from shopclerk.core.db import now

_TAG = "shopclerk-code-"  # followed by the proposal's id
_CLOCKS = timedelta(minutes=5)  # so that it works at once, though our clock is ahead


@dataclass(frozen=True)
class ShopifyCodes:
    api: ShopifyApi
    conditions = ("once_per_customer",)  # a discount can name collections, but not a product type

    async def start(self, terms: CodeTerms, ends_at: datetime, key: str) -> None:
        held = await self._find(terms.code)
        if not held or _TAG + key not in held.get("tags", ()):
            if held and not (any(tag.startswith(_TAG) for tag in held.get("tags", ())) and _is_over(held)):
                raise Declined(f"Shopify already has a discount code {terms.code}.")
            if held:  # ours, and over. Its count of uses can't be reset.
                await self.api.mutate(queries.DELETE_CODE, id=held["id"])
            create = queries.CREATE_SHIPPING_CODE if terms.free_shipping else queries.CREATE_CODE
            await self.api.mutate(create, discount=_input(terms, ends_at, key))
        await self._require_end(terms.code, ends_at)

    async def end(self, code: str) -> None:
        if (held := await self._find(code)) and held["status"] != "EXPIRED":
            await self.api.mutate(queries.END_CODE, id=held["id"])
            if (held := await self._find(code)) and held["status"] != "EXPIRED":
                raise Unavailable("Shopify doesn't show the code as ended yet")

    async def resume(self, code: str, ends_at: datetime) -> None:
        if not (held := await self._find(code)):
            raise Declined(f"Shopify no longer has the discount code {code}.")
        ships = held["__typename"] == "DiscountCodeFreeShipping"
        extend = queries.EXTEND_SHIPPING_CODE if ships else queries.EXTEND_CODE
        await self.api.mutate(extend, id=held["id"], end=ends_at.isoformat())
        await self._require_end(code, ends_at)

    async def works_until(self, code: str, moment: datetime) -> bool:
        held = await self._find(code)
        return bool(held and not _is_over(held) and (parse_time(held["endsAt"]) or moment) >= moment)

    async def _find(self, code: str) -> Json | None:
        node = (await self.api.admin(queries.CODE, code=code))["node"]
        return {"id": node["id"], **node["codeDiscount"]} if node else None

    async def _require_end(self, code: str, ends_at: datetime) -> None:
        """Not a refusal: a code that Shopify has accepted may be in use already."""
        if not (held := await self._find(code)) or parse_time(held["endsAt"]) != ends_at:
            raise Unavailable("Shopify doesn't show the code yet")


def _is_over(held: Json) -> bool:
    return bool(held["status"] == "EXPIRED" or 0 < (held["usageLimit"] or 0) <= held["asyncUsageCount"])


def _input(terms: CodeTerms, ends_at: datetime, key: str) -> Json:
    values: Json = {
        "title": terms.code,
        "code": terms.code,
        "tags": [_TAG + key],
        "startsAt": (now() - _CLOCKS).isoformat(timespec="seconds"),
        "endsAt": ends_at.isoformat(),
        "context": {"all": "ALL"},
        "usageLimit": terms.max_uses,
        "appliesOncePerCustomer": terms.once_per_customer,
        # The limits were checked for one code alone, on prices that no promotion has cut.
        "combinesWith": {
            "productDiscounts": terms.free_shipping,
            "orderDiscounts": False,
            "shippingDiscounts": False,
        },
    }
    if terms.minimum:
        values["minimumRequirement"] = {"subtotal": {"greaterThanOrEqualToSubtotal": f"{terms.minimum:f}"}}
    if terms.free_shipping:
        return values | {"destination": {"all": True}}
    off: Json = {"discountAmount": {"amount": f"{terms.amount or 0:f}", "appliesOnEachItem": False}}
    if terms.percent:
        off = {"percentage": float(terms.percent / 100)}
    return values | {"customerGets": {"value": off, "items": {"all": True}}}

"""Approved discount codes as WooCommerce's coupons, and why the cart refused one."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from shopclerk.connectors import CartDiscount, CodeTerms, Declined, Money
from shopclerk.connectors.woocommerce.api import REST, Json, WooApi, meta_value, read_gmt
from shopclerk.connectors.woocommerce.listing_edits import find_term
from shopclerk.connectors.woocommerce.store_settings import StoreSettingsReader
from shopclerk.core.db import now

_COUPONS = f"{REST}/coupons"
_MARK = "_shopclerk_proposal"
_CLOCKS = timedelta(minutes=5)  # so that a store whose clock is behind ends a code at once too


@dataclass(frozen=True)
class WooCoupons:
    api: WooApi
    settings: StoreSettingsReader
    conditions = ("once_per_customer", "category")

    async def start(self, terms: CodeTerms, ends_at: datetime, key: str) -> None:
        wanted = await self._fields(terms)
        if not (held := await self._find(terms.code)) or meta_value(held, _MARK) != key:
            if (await self.settings.group("general")).get("enable_coupons") == "no":
                raise Declined("Coupons are switched off in WooCommerce's settings.")
            if terms.free_shipping and not await self._ships_free_for_coupons():
                raise Declined("No shipping zone has a Free shipping method that a coupon unlocks. Add one.")
            if held and not (meta_value(held, _MARK) and _state(held)):
                raise Declined(f"WooCommerce already has a coupon {terms.code}.")
            if held:  # ours, and over. Its count of uses can't be reset, so it goes in the trash.
                await self.api.call("DELETE", f"{_COUPONS}/{held['id']}")
            mark = {"meta_data": [{"key": _MARK, "value": key}]}
            await self.api.call("POST", _COUPONS, {"code": terms.code} | wanted | _expiry(ends_at) | mark)
        made = await self._require_end(terms.code, ends_at)
        if differing := [name for name, value in wanted.items() if not _is_same(made[name], value)]:
            await self.end(terms.code)
            raise Declined(f"WooCommerce stored another {differing[0]}, so the coupon was ended.")

    async def end(self, code: str) -> None:
        if (held := await self._find(code)) and _state(held) != "expired":
            await self.resume(code, now().replace(microsecond=0) - _CLOCKS)

    async def resume(self, code: str, ends_at: datetime) -> None:
        if not (held := await self._find(code)):
            raise Declined(f"WooCommerce no longer has the coupon {code}.")
        await self.api.call("PUT", f"{_COUPONS}/{held['id']}", _expiry(ends_at))
        await self._require_end(code, ends_at)

    async def works_until(self, code: str, moment: datetime) -> bool:
        held = await self._find(code)
        return bool(held and not _state(held) and (read_gmt(held["date_expires_gmt"]) or moment) >= moment)

    async def why_refused(self, code: str, subtotal: Money) -> CartDiscount:
        """The cart's own reason is prose in the store's language, so this looks at the coupon."""
        if not (held := await self._find(code)):
            return CartDiscount(code=code, state="unknown")
        # Never "minimum", which waits on the cart: WooCommerce keeps no code that doesn't apply.
        refused = CartDiscount(code=code, state="not_for_cart")
        if state := _state(held):
            return replace(refused, state="expired" if state == "expired" else "used_up")
        minimum = Money.of(held["minimum_amount"] or 0, subtotal.currency)
        return (
            replace(refused, minimum=minimum, missing=minimum - subtotal) if subtotal < minimum else refused
        )

    async def _fields(self, terms: CodeTerms) -> Json:
        settings = await self.settings.read()
        amount = settings.entered(terms.amount, settings.factor()) if terms.amount else terms.percent or 0
        conditions: Json = {"usage_limit": terms.max_uses} if terms.max_uses else {}
        if terms.once_per_customer:
            conditions["usage_limit_per_user"] = 1
        if terms.category:
            conditions["product_categories"] = [
                (await find_term(self.api, "categories", terms.category))["id"]
            ]
        return {
            "discount_type": "percent" if terms.percent else "fixed_cart",
            "amount": str(amount),
            "free_shipping": terms.free_shipping,
            "minimum_amount": str(terms.minimum),
            # The limits were checked for one code alone, on prices that no sale has cut.
            "individual_use": True,
            "exclude_sale_items": not terms.free_shipping,
        } | conditions

    async def _find(self, code: str) -> Json | None:
        rows = await self.api.get(_COUPONS, {"code": code}) if code.strip() else []
        return next((row for row in rows if row["code"].casefold() == code.casefold()), None)

    async def _require_end(self, code: str, ends_at: datetime) -> Json:
        if not (held := await self._find(code)) or read_gmt(held["date_expires_gmt"]) != ends_at:
            raise Declined("WooCommerce accepted the coupon, but doesn't show it.")
        return held

    async def _ships_free_for_coupons(self) -> bool:
        for zone in await self.api.get(f"{REST}/shipping/zones"):
            for method in await self.api.get(f"{REST}/shipping/zones/{zone['id']}/methods"):
                is_free = method["enabled"] and method["method_id"] == "free_shipping"
                if is_free and method["settings"]["requires"]["value"] in ("coupon", "either"):
                    return True
        return False


def _state(coupon: Json) -> str:
    """Empty unless it is over."""
    if (ends_at := read_gmt(coupon["date_expires_gmt"])) and ends_at <= now():
        return "expired"
    return "used_up" if coupon["usage_limit"] and coupon["usage_count"] >= coupon["usage_limit"] else ""


def _expiry(ends_at: datetime) -> Json:
    return {"date_expires": ends_at.astimezone(UTC).isoformat()}


def _is_same(held: object, wanted: object) -> bool:
    """It shows an amount with two decimals, however many it has stored."""
    if isinstance(wanted, str) and wanted[0].isdecimal():
        return abs(Decimal(str(held) or 0) - Decimal(wanted)) <= Decimal("0.005")
    return held == wanted

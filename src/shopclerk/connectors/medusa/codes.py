"""Approved discount codes as Medusa's promotions. Each has a campaign, which is where Medusa keeps dates."""

from dataclasses import dataclass
from datetime import datetime

from shopclerk.connectors import CodeTerms, Declined
from shopclerk.connectors.http import parse_time
from shopclerk.connectors.medusa.api import Json, MedusaApi
from shopclerk.connectors.medusa.back_office import category_id, json_number
from shopclerk.core.db import now

_PROMOTIONS = "/admin/promotions"
_MARK = "shopclerk-"  # begins the campaign's identifier, before the proposal's id
_FIELDS = "id,code,status,limit,used,campaign.campaign_identifier,campaign.ends_at"


@dataclass(frozen=True)
class MedusaCodes:
    api: MedusaApi
    conditions = ("once_per_customer", "category")

    async def start(self, terms: CodeTerms, ends_at: datetime, key: str) -> None:
        held = await self._find(terms.code)
        if not held or _mark(held) != _MARK + key:
            if held and not (_mark(held).startswith(_MARK) and _is_over(held)):
                raise Declined(f"Medusa already has a promotion {terms.code}.")
            body = await self._fields(terms, ends_at, key)
            if held:  # ours, and over. Its count of uses can't be reset.
                await self.api.call("DELETE", f"{_PROMOTIONS}/{held['id']}")
            await self.api.call("POST", _PROMOTIONS, body, {"fields": "id"})
        await self._require(terms.code, "active")

    async def end(self, code: str) -> None:
        if held := await self._find(code):
            await self._set(held, "inactive")

    async def resume(self, code: str, ends_at: datetime) -> None:
        """Ending it left its campaign's dates alone."""
        if not (held := await self._find(code)):
            raise Declined(f"Medusa no longer has the promotion {code}.")
        await self._set(held, "active")

    async def works_until(self, code: str, moment: datetime) -> bool:
        held = await self._find(code)
        return bool(held and not _is_over(held) and (_ends_at(held) or moment) >= moment)

    async def _set(self, held: Json, status: str) -> None:
        await self.api.call("POST", f"{_PROMOTIONS}/{held['id']}", {"status": status}, {"fields": "id"})
        await self._require(held["code"], status)

    async def _require(self, code: str, status: str) -> None:
        if not (held := await self._find(code)) or held["status"] != status:
            raise Declined("Medusa accepted the promotion, but doesn't show it.")

    async def _find(self, code: str) -> Json | None:
        return next(iter(await self.api.page(_PROMOTIONS, {"code": code, "fields": _FIELDS})), None)

    async def _fields(self, terms: CodeTerms, ends_at: datetime, key: str) -> Json:
        currency, has_tax = self.api.currency.lower(), await self._prices_include_tax()
        method: Json = {
            "type": "fixed" if terms.amount else "percentage",
            "value": json_number(terms.amount or terms.percent or 100),
            "currency_code": currency,
            "target_type": "shipping_methods" if terms.free_shipping else "items",
            "allocation": "across",
        }
        if not terms.free_shipping:
            # The limits were checked on prices that no sale has cut. Medusa compares a missing value as text.
            method["target_rules"] = [_rule("items.compare_at_unit_price", "in", "null", "undefined")]
        if terms.category:
            category = await category_id(self.api, terms.category)
            method["target_rules"].append(_rule("items.product.categories.id", "in", category))
        rules = [_rule("currency_code", "eq", currency)]  # its amounts mean nothing in another
        if terms.minimum:
            subtotal = "original_item_total" if has_tax else "original_item_subtotal"
            rules.append(_rule(subtotal, "gte", f"{terms.minimum:f}"))
        campaign: Json = {
            "name": terms.code,
            "campaign_identifier": _MARK + key,
            "ends_at": ends_at.isoformat(),
        }
        if terms.once_per_customer:
            campaign["budget"] = {"type": "use_by_attribute", "attribute": "customer_id", "limit": 1}
        return {
            "code": terms.code,
            "type": "standard",
            "status": "active",
            "is_tax_inclusive": has_tax,
            "limit": terms.max_uses,
            "application_method": method,
            "rules": rules,
            "campaign": campaign,
        }

    async def _prices_include_tax(self) -> bool:
        """The region's setting goes before its currency's."""
        found = {
            one["value"]: one["is_tax_inclusive"] for one in await self.api.all("/admin/price-preferences")
        }
        return bool(found.get(self.api.region, found.get(self.api.currency.lower())))


def _rule(attribute: str, operator: str, *values: str) -> Json:
    return {"attribute": attribute, "operator": operator, "values": list(values)}


def _mark(held: Json) -> str:
    return str((held.get("campaign") or {}).get("campaign_identifier", ""))


def _ends_at(held: Json) -> datetime | None:
    return parse_time((held.get("campaign") or {}).get("ends_at"))


def _is_over(held: Json) -> bool:
    ends_at, is_used_up = _ends_at(held), 0 < (held["limit"] or 0) <= held["used"]
    return bool(held["status"] != "active" or is_used_up or (ends_at and ends_at <= now()))

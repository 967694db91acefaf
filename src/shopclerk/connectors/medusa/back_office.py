"""Approved changes, made in Medusa. A posted list replaces the old one, so each is read and merged."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.catalog.types import changed_specs
from shopclerk.connectors import Declined, Edit, PromotionTerms, Write
from shopclerk.connectors.medusa import products
from shopclerk.connectors.medusa.api import Json, MedusaApi
from shopclerk.connectors.medusa.products import MARK, guest_price

_PRICE_FIELDS = ("id", "currency_code", "amount", "min_quantity", "max_quantity", "rules")
_BRIEFLY = {"fields": "id"}


@dataclass(frozen=True)
class MedusaBackOffice:
    api: MedusaApi
    kinds = ("price_change", "restock", "listing_edit", "status_change", "promotion", "stock_count")

    async def write(self, write: Write) -> Mapping[int, str]:
        if write.promotion:
            await self._promote(write, write.promotion)
            return {}
        declined = {}
        for edit in write.edits:
            try:
                await self._edit(write, edit)
            except Declined as error:
                declined[edit.number] = error.reason
        return declined

    async def _edit(self, write: Write, edit: Edit) -> None:
        path = f"/admin/products/{edit.product_id}"
        product = (await self.api.call("GET", path, params={"fields": products.FIELDS}))["product"]
        variant = next((one for one in product["variants"] if one["id"] == edit.variant_id), None)
        if not edit.variant_id:
            await self.api.call("POST", path, await self._product_fields(product, edit), _BRIEFLY)
        elif variant is None:
            raise Declined("The variant has been deleted.")
        elif edit.field == "price":
            body = {"prices": self._prices(variant.get("prices") or [], edit)}
            await self.api.call("POST", f"{path}/variants/{edit.variant_id}", body, _BRIEFLY)
        else:
            await self._restock(write, edit, variant)

    def _prices(self, prices: list[Json], edit: Edit) -> list[Json]:
        """Other currencies, other regions and quantity tiers go back as they came."""
        ours = guest_price(self.api, prices)
        merged = [{name: price[name] for name in _PRICE_FIELDS} for price in prices if price is not ours]
        if edit.after is not None:
            old = {name: ours[name] for name in _PRICE_FIELDS} if ours else {}
            merged.append(old | {"currency_code": self.api.currency.lower(), "amount": edit.after})
        return [price | {"amount": json_number(price["amount"])} for price in merged]

    async def _restock(self, write: Write, edit: Edit, variant: Json) -> None:
        """Medusa has no idempotency keys. Sales only reserve stock, so a changed count reveals a write."""
        items = variant.get("inventory_items") or []
        if [item["required_quantity"] for item in items] != [1]:
            raise Declined("It is a kit. Restock its parts in Medusa.")
        locations = await stock_locations(self.api)
        levels = products.levels(items[0], locations)
        if len(levels or locations) != 1:
            raise Declined("It has no single stock location. Set `location` under [platform.options].")
        level: Json = levels[0] if levels else {"stocked_quantity": 0, "updated_at": None}
        found = {"stocked": int(level["stocked_quantity"]), "at": level["updated_at"]}
        if not (first := write.notes.get(str(edit.number))):
            await write.note(str(edit.number), first := found)
        body: Json = {"stocked_quantity": first["stocked"] + edit.after - edit.before}
        if found["stocked"] == body["stocked_quantity"]:
            return
        if body["stocked_quantity"] < 0:
            raise Declined("Its location holds fewer units than that takes away. Count it in Medusa.")
        if found != first:
            raise Declined("Its stock moved before the restock was confirmed. Check it in Medusa.")
        path = f"/admin/inventory-items/{items[0]['inventory_item_id']}/location-levels"
        if levels:
            await self.api.call("POST", f"{path}/{level['location_id']}", body, _BRIEFLY)
        else:
            await self.api.call("POST", path, body | {"location_id": min(locations)}, _BRIEFLY)

    async def _product_fields(self, product: Json, edit: Edit) -> Json:
        metadata = product["metadata"] or {}
        match edit.field.partition(":"):
            case ("status", _, _) if edit.after != "active":
                return {"status": "draft"}
            case ("status", _, _) if products.is_in_channel(self.api, product):
                return {"status": "published"}
            case ("status", _, _):
                raise Declined("It isn't in the storefront's sales channel. Add it there in Medusa.")
            case ("brand", _, _):
                return {"metadata": metadata | {"brand": edit.after}}
            case ("spec", _, products.MATERIAL):
                return {"material": edit.after}
            case ("spec", _, name):
                specs = changed_specs(products.own_specs(product), {name: edit.after})
                return {"metadata": metadata | {"specs": specs}}
            case ("tags", _, _):
                return {"tags": [{"id": await tag_id(self.api, value)} for value in edit.after]}
            case ("category", _, _):
                return {"categories": await self._categories(product, edit.after)}
        return {edit.field: edit.after or None}

    async def _categories(self, product: Json, name: str) -> list[Json]:
        public = products.public_categories(product)
        if len(public) > 1:
            raise Declined("It is in several categories. Change them in Medusa.")
        kept = [one for one in product["categories"] if one not in public]
        if name:
            kept.append({"id": await category_id(self.api, name)})
        return [{"id": one["id"]} for one in kept]

    async def _promote(self, write: Write, terms: PromotionTerms) -> None:
        """As a price list. Medusa's promotions leave a discount unrounded, and show only in the cart."""
        path = "/admin/price-lists"
        ours = [one for one in await self.api.all(path) if (one["metadata"] or {}).get(MARK) == terms.id]
        currency, edits = self.api.currency.lower(), [e for e in write.edits if e.after is not None]
        prices = [
            {"variant_id": e.variant_id, "currency_code": currency, "amount": json_number(e.after)}
            for e in edits
        ]
        if not prices:
            for price_list in ours:
                await self.api.call("DELETE", f"{path}/{price_list['id']}")
        elif not ours:
            body = {
                "title": terms.name,
                "description": f"Approved in shopclerk as proposal {terms.id}.",
                "type": "sale",
                "status": "active",
                "starts_at": terms.starts_at.isoformat(),
                "ends_at": terms.ends_at.isoformat(),
                "metadata": {MARK: terms.id},
                "prices": prices,
            }
            await self.api.call("POST", path, body)


async def tag_id(api: MedusaApi, value: str) -> str:
    """It is made if it is new."""
    path = "/admin/product-tags"
    found = await api.page(path, {"value": value})
    tag = found[0] if found else (await api.call("POST", path, {"value": value}))["product_tag"]
    return str(tag["id"])


async def category_id(api: MedusaApi, name: str) -> str:
    shown = {"q": name, "is_active": "true", "is_internal": "false", "fields": "id,name"}
    named = [one for one in await api.all("/admin/product-categories", shown) if one["name"] == name]
    if len(named) != 1:
        raise Declined(f'Medusa has no single category named "{name}".')
    return str(named[0]["id"])


async def stock_locations(api: MedusaApi) -> set[str]:
    """Those whose stock a proposal may change."""
    locations = await api.locations()
    return locations & {api.options["location"]} if "location" in api.options else locations


def json_number(amount: str | int | Decimal) -> float:
    """Medusa takes amounts only as JSON numbers. One of up to 15 digits is written back exactly."""
    return float(amount)

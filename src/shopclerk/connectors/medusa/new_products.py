"""Approved new products, made in Medusa as drafts. It has no private place for a cost, so none is sent."""

from dataclasses import dataclass

from shopclerk.connectors import Declined, NewProduct, NewVariant
from shopclerk.connectors.medusa.api import Json, MedusaApi, ids_like
from shopclerk.connectors.medusa.back_office import category_id, json_number, stock_locations, tag_id

_PRODUCTS = "/admin/products"
_MARK = "shopclerk_proposal"
_NO_CHOICE = {"Default option": "Default option value"}  # as Medusa's admin writes it
_FIELDS = {
    "fields": "id,metadata,variants.variant_rank,variants.inventory_items.inventory_item_id,"
    "variants.inventory_items.inventory.location_levels.id"
}


@dataclass(frozen=True)
class MedusaNewProducts:
    api: MedusaApi

    async def create(self, product: NewProduct, key: str) -> str:
        locations = await stock_locations(self.api)
        if len(locations) != 1 and any(variant.stock is not None for variant in product.variants):
            raise Declined("It has no single stock location. Set `location` under [platform.options].")
        query = {"handle": product.id} | _FIELDS
        if not (found := await self.api.page(_PRODUCTS, query)):
            await self.api.call("POST", _PRODUCTS, await self._fields(product, key), {"fields": "id"})
            found = await self.api.page(_PRODUCTS, query)
        if (found[0]["metadata"] or {}).get(_MARK) != key:
            raise Declined(f"Medusa already has a product with the handle {product.id}.")
        stocks = {rank: variant.stock for rank, variant in enumerate(product.variants)}
        for row in found[0]["variants"]:
            for item in row.get("inventory_items") or ():
                if (units := stocks.get(row["variant_rank"])) is not None and not item["inventory"][
                    "location_levels"
                ]:
                    path = f"/admin/inventory-items/{item['inventory_item_id']}/location-levels"
                    level = {"location_id": min(locations), "stocked_quantity": units}
                    await self.api.call("POST", path, level, {"fields": "id"})
        return str(found[0]["id"])

    async def discard(self, product_id: str) -> None:
        for id in ids_like("prod", [product_id]):
            await self.api.call("DELETE", f"{_PRODUCTS}/{id}")

    async def _fields(self, product: NewProduct, key: str) -> Json:
        # Without a shipping profile, a cart that holds it can't be completed.
        profiles = await self.api.page("/admin/shipping-profiles", {"type": "default", "order": "created_at"})
        options = product.options or {name: [value] for name, value in _NO_CHOICE.items()}
        words = {"brand": product.brand, "specs": dict(product.specs)}
        return {
            "status": "draft",
            "handle": product.id,
            "title": product.title,
            "description": product.description or None,
            "metadata": {_MARK: key} | {name: value for name, value in words.items() if value},
            "categories": [{"id": await category_id(self.api, product.category)}] if product.category else [],
            "tags": [{"id": await tag_id(self.api, value)} for value in product.tags],
            "images": [{"url": url} for url in product.images],
            "sales_channels": [{"id": self.api.channel}],
            "options": [{"title": name, "values": values} for name, values in options.items()],
            "variants": [self._variant(*ranked) for ranked in enumerate(product.variants)],
        } | ({"shipping_profile_id": profiles[0]["id"]} if profiles else {})

    def _variant(self, rank: int, variant: NewVariant) -> Json:
        price = {"currency_code": self.api.currency.lower(), "amount": json_number(variant.price or 0)}
        return {
            "title": " / ".join(variant.options.values()) or "Default variant",
            "sku": variant.sku or None,
            "options": dict(variant.options) or _NO_CHOICE,
            "variant_rank": rank,
            "manage_inventory": variant.stock is not None,
            "prices": [price] if variant.price else [],
        }

"""Approved new products, made in Shopify as drafts."""

import json
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.connectors import Declined, NewProduct, NewVariant
from shopclerk.connectors.shopify import queries
from shopclerk.connectors.shopify.api import Json, ShopifyApi
from shopclerk.connectors.shopify.back_office import online_location
from shopclerk.connectors.shopify.products import NO_CHOICE
from shopclerk.core.sheets import text_to_html


@dataclass(frozen=True)
class ShopifyNewProducts:
    api: ShopifyApi

    async def create(self, product: NewProduct, key: str) -> str:
        # An undo leaves an archived product, which keeps its handle.
        for handle in (product.id, f"{product.id}-{key}"):
            row = (await self.api.admin(queries.MADE_BY, handle=handle))["product"]
            if not row:
                values = await self._input(product, key) | {"handle": handle}
                row = (await self.api.mutate(queries.CREATE_PRODUCT, product=values))["product"]
            elif (row["mark"] or {}).get("jsonValue") != {"id": key}:
                continue
            await self._publish(row["id"])
            return str(row.get("handle", handle))
        raise Declined(f"Shopify already has a product with the handle {product.id}.")

    async def discard(self, product_id: str) -> None:
        """Archived, since deleting would lose for good any pictures that staff have added."""
        if row := (await self.api.admin(queries.MADE_BY, handle=product_id))["product"]:
            await self.api.mutate(queries.UPDATE_PRODUCT, product={"id": row["id"], "status": "ARCHIVED"})

    async def _publish(self, id: str) -> None:
        """A draft stays hidden. Without this, putting it on sale later takes a step in Shopify."""
        if "write_publications" not in await self.api.scopes():
            return
        for one in (await self.api.admin(queries.PUBLICATIONS))["publications"]["nodes"]:
            if {"handle": "online_store"} in (one["channels"] or {}).get("nodes", ()):
                await self.api.admin(queries.PUBLISH, id=id, publication=one["id"])

    async def _input(self, product: NewProduct, key: str) -> Json:
        location = ""
        if any(variant.stock is not None for variant in product.variants):
            locations = (await self.api.admin(queries.LOCATIONS))["locations"]["nodes"]
            location = online_location(self.api, locations)["id"]
        marks = {"proposal": {"id": key}} | ({"specs": dict(product.specs)} if product.specs else {})
        options = product.options or {"Title": [NO_CHOICE]}
        return {
            "status": "DRAFT",
            "title": product.title,
            "descriptionHtml": text_to_html(product.description),
            "productType": product.category,
            "tags": list(product.tags),
            "files": [{"originalSource": url, "contentType": "IMAGE"} for url in product.images],
            "metafields": [
                {"namespace": "shopclerk", "key": name, "type": "json", "value": json.dumps(value)}
                for name, value in marks.items()
            ],
            "productOptions": [
                {"name": name, "values": [{"name": value} for value in values]}
                for name, values in options.items()
            ],
            "variants": [_variant(variant, location) for variant in product.variants],
        } | ({"vendor": product.brand} if product.brand else {})


def _variant(variant: NewVariant, location: str) -> Json:
    chosen = variant.options or {"Title": NO_CHOICE}
    item = {"sku": variant.sku, "tracked": variant.stock is not None}
    values: Json = {
        "optionValues": [{"optionName": name, "name": value} for name, value in chosen.items()],
        "price": f"{variant.price or Decimal(0):f}",
        "inventoryItem": item | ({"cost": f"{variant.cost:f}"} if variant.cost else {}),
    }
    if variant.stock is not None:
        values["inventoryQuantities"] = [
            {"locationId": location, "name": "available", "quantity": variant.stock}
        ]
    return values

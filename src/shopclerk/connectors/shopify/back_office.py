"""Approved changes, made in Shopify. Each names only the value that it changes."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import uuid4

from shopclerk.catalog.types import changed_specs
from shopclerk.connectors import Declined, Edit, Unavailable, Write
from shopclerk.connectors.shopify import products, queries
from shopclerk.connectors.shopify.api import Json, ShopifyApi, gid, mutation_result, numeric_id
from shopclerk.connectors.shopify.discounts import Discounts, needs_percentages
from shopclerk.connectors.shopify.translations import write_translations
from shopclerk.core.sheets import text_to_html

_FIELDS = {"title": "title", "brand": "vendor", "category": "productType", "tags": "tags"}
_ATTEMPTS = 4
_KEY_SECONDS = 23 * 3600  # Shopify remembers an idempotency key for a day
_NOT_MADE = {"CHANGE_FROM_QUANTITY_STALE", "IDEMPOTENCY_PREVIOUS_ATTEMPT_FAILED"}
_UNKNOWN = {"IDEMPOTENCY_CONCURRENT_REQUEST", "SERVICE_UNAVAILABLE"}


@dataclass(frozen=True)
class ShopifyBackOffice:
    api: ShopifyApi
    discounts: Discounts
    kinds = (
        "price_change",
        "restock",
        "listing_edit",
        "status_change",
        "promotion",
        "stock_count",
        "cost_change",
        "translation",
    )

    async def write(self, write: Write) -> Mapping[int, str]:
        if write.kind == "translation":
            return await write_translations(self.api, write.edits)
        declined = {}
        if write.promotion and write.edits[0].after is None:
            await self.discounts.end(write.promotion)
        elif write.promotion:
            if by_percent := "by_percent" in write.notes or needs_percentages(write.promotion, write.edits):
                await write.note("by_percent", True)  # a later attempt has fewer edits, and must do likewise
            await self.discounts.start(write.promotion, write.edits, by_percent=by_percent)
        else:
            for edit in write.edits:
                try:
                    await (_restock(self.api, write, edit) if edit.field == "stock" else self._edit(edit))
                except Declined as error:
                    declined[edit.number] = error.reason
        return declined

    async def _edit(self, edit: Edit) -> None:
        if not (row := (await self.api.admin(queries.WORDS, handle=edit.product_id))["product"]):
            raise Declined("The product has been deleted, or has a new handle.")
        if edit.field == "price":
            id = gid("ProductVariant", edit.variant_id)
            await self.api.mutate(queries.UPDATE_PRICE, product=row["id"], id=id, price=edit.after or "0")
        elif edit.field == "cost":
            id = gid("ProductVariant", edit.variant_id)
            await self.api.mutate(queries.UPDATE_COST, product=row["id"], id=id, cost=edit.after)
        elif edit.field == "status":
            changed = await self._update(row, {"status": edit.after.upper()})
            if edit.after == "active" and not changed["publishedAt"]:
                await self._update(row, {"status": row["status"]})
                raise Declined("It isn't published to the Online Store. Publish it in Shopify.")
        else:
            await self._update(row, _product_fields(row, edit))

    async def _update(self, row: Json, values: Json) -> Json:
        result = await self.api.mutate(queries.UPDATE_PRODUCT, product={"id": row["id"], **values})
        return dict(result["product"])


def _product_fields(row: Json, edit: Edit) -> Json:
    if edit.field == "description":
        return _description(row, edit.after)
    if edit.field.startswith("spec:"):
        specs = changed_specs(products.specs(row), {edit.field.removeprefix("spec:"): edit.after})
        return _metafield("specs", specs)
    return {_FIELDS[edit.field]: edit.after}


def _description(row: Json, text: str) -> Json:
    """A proposal is plain text. Formatting and pictures that it replaces are kept, for an undo to restore."""
    html, kept = row["descriptionHtml"], (row["formatted"] or {}).get("jsonValue", {}).get("html")
    is_undo = kept is not None and products.description(kept).split() == text.split()
    values = {"descriptionHtml": kept if is_undo else text_to_html(text)}
    is_plain = "".join(html.split()) == "".join(text_to_html(products.description(html)).split())
    return values if is_plain else values | _metafield("formatted_description", {"html": html})


def _metafield(key: str, value: Json) -> Json:
    text = json.dumps(value, ensure_ascii=False)
    return {"metafields": [{"namespace": "shopclerk", "key": key, "type": "json", "value": text}]}


async def _restock(api: ShopifyApi, write: Write, edit: Edit) -> None:
    """Restocks once only: the request is recorded before it is sent, and a retry sends the same one."""
    noted = write.notes.get(str(edit.number))
    if noted and time.time() - noted["at"] > _KEY_SECONDS:
        raise Declined("It was sent about a day ago with no answer. Check the adjustment history in Shopify.")
    for _ in range(_ATTEMPTS):
        if not noted:
            noted = {"key": str(uuid4()), "change": await _stock_change(api, edit), "at": int(time.time())}
            await write.note(str(edit.number), noted)
        data = await api.admin(queries.ADJUST_STOCK, key=noted["key"], change=noted["change"])
        codes = {error["code"] for error in data["result"]["userErrors"]}
        if codes & _UNKNOWN:
            raise Unavailable("Shopify has not finished the restock")
        if not codes & _NOT_MADE:
            mutation_result(data)
            return
        noted = None  # some were sold in between
    raise Declined("Its stock kept moving. Propose it again.")


async def _stock_change(api: ShopifyApi, edit: Edit) -> Json:
    data = await api.admin(queries.LEVELS, id=gid("ProductVariant", edit.variant_id))
    if not data["productVariant"]:
        raise Declined("The variant has been deleted.")
    item = data["productVariant"]["inventoryItem"]
    levels = item["inventoryLevels"]["nodes"]
    level = online_location(api, [one["location"] | {"units": one["quantities"][0]} for one in levels])
    return {
        "inventoryItemId": item["id"],
        "locationId": level["id"],
        "delta": edit.after - edit.before,
        "changeFromQuantity": level["units"]["quantity"],
    }


def online_location(api: ShopifyApi, locations: Sequence[Json]) -> Json:
    """The one whose stock a proposal changes."""
    found = [one for one in locations if one["fulfillsOnlineOrders"]]
    if len(found) > 1:
        found = [one for one in found if api.options.get("location") in (one["name"], numeric_id(one["id"]))]
    if len(found) != 1:
        raise Declined(
            "It has no single location for online orders. Set `location` under [platform.options]."
        )
    return found[0]

"""Approved new products, made in WooCommerce as drafts."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from shopclerk.connectors import Declined, NewProduct, NewVariant
from shopclerk.connectors.site import plain_line
from shopclerk.connectors.woocommerce.api import REST, Json, WooApi, meta_value, post_ids
from shopclerk.connectors.woocommerce.back_office import cost_field
from shopclerk.connectors.woocommerce.listing_edits import find_term
from shopclerk.connectors.woocommerce.store_settings import StoreSettings, StoreSettingsReader
from shopclerk.core.sheets import text_to_html

_PRODUCTS = f"{REST}/products"
_MARK = "_shopclerk_proposal"


@dataclass(frozen=True)
class WooNewProducts:
    api: WooApi
    settings: StoreSettingsReader

    async def create(self, product: NewProduct, key: str) -> str:
        settings = await self.settings.read()
        alike = await self.api.get(_PRODUCTS, {"slug": product.id, "_fields": "id,meta_data"})
        if not (row := next((one for one in alike if meta_value(one, _MARK) == key), None)):
            row = await self.api.call("POST", _PRODUCTS, await self._fields(product, settings, key))
        if product.options:
            try:
                await self._add_variations(row["id"], product, settings)
            except Declined:  # so that nothing half made is left
                await self.api.call("DELETE", f"{_PRODUCTS}/{row['id']}", params={"force": "true"})
                raise
        return str(row["id"])

    async def discard(self, product_id: str) -> None:
        """To the trash, from which staff can restore it."""
        for id in await self.api.by_id(_PRODUCTS, post_ids([product_id]), {"_fields": "id"}):
            await self.api.call("DELETE", f"{_PRODUCTS}/{id}")

    async def _fields(self, product: NewProduct, settings: StoreSettings, key: str) -> Json:
        named = {name: [text] for name, text in product.specs.items()} | product.options
        if any(re.search("[|<>]", text) for name, texts in named.items() for text in (name, *texts)):
            raise Declined("WooCommerce can't hold |, < or > in an attribute.")
        return {
            "status": "draft",
            "type": "variable" if product.options else "simple",
            "slug": product.id,
            "name": escape(product.title, quote=False),
            # WordPress would run a word in square brackets as a shortcode.
            "description": text_to_html(product.description).replace("[", "&#91;"),
            "categories": await self._terms("categories", [product.category]),
            "brands": await self._terms("brands", [product.brand]),
            "tags": await self._terms("tags", product.tags),
            "images": [{"src": url} for url in product.images],
            "attributes": [
                {
                    "name": name,
                    "options": texts,
                    "position": at,
                    "visible": True,
                    "variation": name in product.options,
                }
                for at, (name, texts) in enumerate(named.items())
            ],
            "meta_data": [{"key": _MARK, "value": key}],
        } | ({} if product.options else _sold(product.variants[0], settings))

    async def _terms(self, kind: str, names: Iterable[str]) -> list[Json]:
        return [await find_term(self.api, kind, name) for name in names if name]

    async def _add_variations(self, id: int, product: NewProduct, settings: StoreSettings) -> None:
        route = f"{_PRODUCTS}/{id}/variations"
        held = await self.api.all(route, {"_fields": "id,attributes"})
        made = [
            {plain_line(one["name"]): plain_line(one["option"]) for one in row["attributes"]} for row in held
        ]
        for at, variant in enumerate(product.variants, 1):
            if variant.options not in made:
                chosen = [{"name": name, "option": value} for name, value in variant.options.items()]
                await self.api.call(
                    "POST", route, _sold(variant, settings) | {"attributes": chosen, "menu_order": at}
                )


def _sold(variant: NewVariant, settings: StoreSettings) -> Json:
    """With its cost feature switched off, WooCommerce ignores that field."""
    fields: Json = {"sku": variant.sku, "manage_stock": variant.stock is not None}
    if variant.stock is not None:
        fields["stock_quantity"] = variant.stock
    if variant.price:
        fields["regular_price"] = settings.entered(variant.price, settings.factor())
    return fields | (cost_field(variant.cost) if variant.cost else {})

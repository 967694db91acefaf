"""Approved changes, made in WooCommerce.

It answers 200 to several writes that do nothing or too much, so each edit is first judged on the live record.
All the edits to one record go in one write.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from shopclerk.connectors import NO_PLACE, Declined, Edit, PromotionTerms, Write
from shopclerk.connectors.woocommerce.api import (
    REST,
    Json,
    WooApi,
    error_text,
    gmt_text,
    meta_value,
    post_ids,
)
from shopclerk.connectors.woocommerce.listing_edits import ListingEdits
from shopclerk.connectors.woocommerce.products import PROMOTION_MARK, SoldItem, WooProduct, WooProducts
from shopclerk.core.batches import batches

_RESTOCK_MARK = "_shopclerk_restocks"  # a meta key: the latest proposals that changed its stock
_RESTOCKS_KEPT = 10
_AT_ONCE = 20  # products. A batch may hold 100, but a slow host would not save those in time.
_BATCH = 50


@dataclass(frozen=True)
class _Update:
    parent: int  # 0 unless it is a variation
    body: Json
    numbers: Sequence[int]


@dataclass(frozen=True)
class WooBackOffice:
    api: WooApi
    reader: WooProducts
    kinds = (
        "price_change",
        "restock",
        "listing_edit",
        "status_change",
        "promotion",
        "stock_count",
        "cost_change",
    )

    async def write(self, write: Write) -> Mapping[int, str]:
        await self.reader.settings.read()
        of_product = defaultdict(list)
        for edit in write.edits:
            of_product[edit.product_id].append(edit)
        declined = {edit.number: "It has been deleted." for edit in write.edits}
        for ids in batches(post_ids(of_product), _AT_ONCE):
            updates = []
            for product in await self.reader.by_id(ids):
                updates += await self._updates(write, product, of_product[str(product.row["id"])], declined)
            declined |= await self._send(updates)
        return {number: reason for number, reason in declined.items() if reason}

    async def _updates(
        self, write: Write, product: WooProduct, edits: Sequence[Edit], declined: dict[int, str]
    ) -> list[_Update]:
        items = {variant.id: item for variant, item in product.variants}
        rows = {row["id"]: row for row in (product.row, *(item.row for item in product.items))}
        of_row = defaultdict(list)
        for edit in edits:
            if item := items.get(edit.variant_id):
                is_pooled = edit.field == "stock" and item.row["manage_stock"] == "parent"
                of_row[(product.row if is_pooled else item.row)["id"]].append(edit)
            elif not edit.variant_id:
                of_row[product.row["id"]].append(edit)
        updates = []
        for id, own in of_row.items():
            refused: dict[int, str] = {}
            try:
                if not own[0].variant_id:
                    body, refused = await ListingEdits(self.api, product.row).fields(own)
                elif own[0].field == "stock":
                    body = _restock(
                        rows[id], _one_count(own) if write.kind == "stock_count" else own, write.key
                    )
                elif own[0].field == "cost":
                    if "cost_of_goods_sold" not in rows[id]:  # the feature is switched off
                        raise Declined(NO_PLACE)
                    item = items[own[0].variant_id]
                    _require_all_choices(own, [variant for variant, one in items.items() if one is item])
                    body = cost_field(own[0].after)
                else:
                    item = items[own[0].variant_id]
                    _require_all_choices(own, [variant for variant, one in items.items() if one is item])
                    body = (
                        _promote(item, own[0], write.promotion) if write.promotion else _reprice(item, own[0])
                    )
            except Declined as error:
                body, refused = {}, {edit.number: error.reason for edit in own}
            declined |= {edit.number: refused.get(edit.number, "") for edit in own}
            if body:
                parent = product.row["id"] if id != product.row["id"] else 0
                numbers = [edit.number for edit in own if edit.number not in refused]
                updates.append(_Update(parent, body | {"id": id}, numbers))
        return updates

    async def _send(self, updates: Sequence[_Update]) -> dict[int, str]:
        """Variations have a batch route of their own. A batch is a 200 even if every item fails."""
        declined: dict[int, str] = {}
        for parent in dict.fromkeys(update.parent for update in updates):
            route = f"{REST}/products/{parent}/variations/batch" if parent else f"{REST}/products/batch"
            for some in batches([update for update in updates if update.parent == parent], _BATCH):
                try:
                    answer = await self.api.call("POST", route, {"update": [one.body for one in some]})
                    errors = {
                        row["id"]: error_text(row["error"]) for row in answer["update"] if "error" in row
                    }
                except Declined as error:
                    errors = {one.body["id"]: error.reason for one in some}
                declined |= {n: errors.get(one.body["id"], "") for one in some for n in one.numbers}
        return declined


def _require_all_choices(edits: Sequence[Edit], variant_ids: Sequence[str]) -> None:
    if {edit.variant_id for edit in edits} != set(variant_ids) or len({edit.after for edit in edits}) > 1:
        what = "cost" if edits[0].field == "cost" else "price"
        raise Declined(f"In WooCommerce {len(variant_ids)} choices share this {what}. Change them all alike.")


def _entered(item: SoldItem, shown: str) -> str:
    """What to enter, so that the storefront shows this."""
    if item.row["type"] in ("variable", "grouped"):
        raise Declined("It has no price of its own in WooCommerce.")
    if item.factor is None:
        raise Declined(
            "A plugin or a tax rule changes its price on the storefront. Change it in WooCommerce."
        )
    if item.settings.shown(shown) != Decimal(shown):
        raise Declined(f"WooCommerce shows prices with {item.settings.decimals} decimals.")
    return item.settings.entered(shown, item.factor)


def _reprice(item: SoldItem, edit: Edit) -> Json:
    entered = "" if edit.after is None else _entered(item, edit.after)
    if item.has_sale and Decimal(entered or 0) <= Decimal(item.row["sale_price"]):
        raise Declined(
            "That is not above its sale price, so WooCommerce would erase the sale. End that first."
        )
    return {"regular_price": entered}


def _promote(item: SoldItem, edit: Edit, terms: PromotionTerms) -> Json:
    is_this_one = item.promotion == terms.id
    if edit.after is None:
        return _sale("", "", "", "") if is_this_one else {}
    if item.has_sale and not is_this_one:
        raise Declined("It has a sale that is running or to come, and WooCommerce holds only one.")
    entered = _entered(item, edit.after)
    # Saving the product in WordPress moves the end to 23:59:59 of its day, so midnight would gain a day.
    last_second = terms.ends_at - timedelta(seconds=1)
    return _sale(entered, gmt_text(terms.starts_at), gmt_text(last_second), f"{terms.id} {entered}")


def _sale(price: str, starts: str, ends: str, mark: str) -> Json:
    return {
        "sale_price": price,
        "date_on_sale_from_gmt": starts,
        "date_on_sale_to_gmt": ends,
        "meta_data": [{"key": PROMOTION_MARK, "value": mark}],
    }


def cost_field(cost: Decimal | str | None) -> Json:
    """It takes only a JSON number, and zero for none. A variation's is not to be added to its parent's."""
    values = [{"defined_value": float(cost or 0)}]
    return {"cost_of_goods_sold": {"values": values, "defined_value_is_additive": False}}


def _one_count(edits: Sequence[Edit]) -> Sequence[Edit]:
    """Variations that share a stock each show all of it, so their counts are one count."""
    if len({edit.after for edit in edits}) > 1:
        raise Declined("In WooCommerce these variants share one stock. Give each the count of them all.")
    return edits[:1]


def _restock(row: Json, edits: Sequence[Edit], key: str) -> Json:
    """The mark is saved with the count, so a second attempt knows of the first whatever has sold since."""
    if not row["manage_stock"]:
        raise Declined("WooCommerce doesn't count its stock. Tick “Track stock quantity” there.")
    if key in (made := str(meta_value(row, _RESTOCK_MARK) or "").split()):
        return {}
    return {
        "stock_quantity": int(row["stock_quantity"] or 0) + sum(edit.after - edit.before for edit in edits),
        "meta_data": [{"key": _RESTOCK_MARK, "value": " ".join([*made, key][-_RESTOCKS_KEPT:])}],
    }

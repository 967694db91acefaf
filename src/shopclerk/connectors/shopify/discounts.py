"""Promotions as automatic discounts of a fixed amount off each unit.

Shopify rounds a percentage in its own way, so its total could differ from a card's. An amount can't.
But a store holds few discounts, so a promotion with more amounts than that is made as a percentage.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_CEILING, Decimal
from hashlib import sha256

from shopclerk.connectors import Declined, Edit, Listing, Money, PromotionTerms, Sale, Unavailable
from shopclerk.connectors.http import parse_time
from shopclerk.connectors.shopify import queries
from shopclerk.connectors.shopify.api import Json, ShopifyApi, gid, mutation_result, numeric_id
from shopclerk.core.batches import batches
from shopclerk.core.db import now

_TAG = "shopclerk-"  # followed by the promotion's id
_MOST_DISCOUNTS, _MOST_VARIANTS = 25, 100  # Shopify's limits: for a store, and for one discount
_FRESH_SECONDS = 15
PAUSES = (0, 0.5, 1, 2, 4)  # for Shopify's search index to catch up


@dataclass(frozen=True)
class Discount:
    id: str
    promotion: str
    title: str
    off: Decimal
    handles: Mapping[str, str]  # of each variant's product, by the variant's id
    starts_at: datetime
    ends_at: datetime | None
    share: Decimal = Decimal(0)  # of the price, in place of `off`

    @property
    def is_running(self) -> bool:
        return self.starts_at <= now() and not (self.ends_at and self.ends_at <= now())

    def price(self, listed: Money) -> Money:
        if self.share:  # Shopify doesn't say how it rounds, so this is the most that it could charge
            return (listed * (1 - self.share)).rounded(ROUND_CEILING)
        return Money(max(listed.amount - self.off, Decimal(0)), listed.currency)


class Discounts:
    def __init__(self, api: ShopifyApi) -> None:
        self._api = api
        self._held: list[Discount] = []
        self._fresh_until = 0.0

    async def read(self) -> list[Discount]:
        """Ours that are running or to come."""
        rows = await self._api.all(queries.DISCOUNTS, first=_MOST_DISCOUNTS)
        self._held = [*filter(None, map(_discount, rows))]
        self._fresh_until = time.monotonic() + _FRESH_SECONDS
        return self._held

    async def recent(self) -> list[Discount]:
        return self._held if time.monotonic() < self._fresh_until else await self.read()

    async def start(self, terms: PromotionTerms, edits: Sequence[Edit], *, by_percent: bool = False) -> None:
        """If Shopify declines a part, what this attempt has made is deleted."""
        wanted = _inputs(terms, edits, by_percent)
        if len(wanted) > _MOST_DISCOUNTS:
            raise Declined(
                f"This takes {len(wanted)} automatic discounts, and Shopify allows "
                f"{_MOST_DISCOUNTS}. Propose it for fewer products."
            )
        made, earlier = [], set()
        try:
            for discount in wanted:
                data = await self._api.admin(queries.CREATE_DISCOUNT, discount=discount)
                # Titles are unique, so one that is taken was made by an attempt whose answer was lost.
                if any(map(_is_taken, data["result"]["userErrors"])):
                    earlier.add(discount["title"])
                else:
                    made.append(mutation_result(data)["automaticDiscountNode"]["id"])
        except Declined:
            await self._take_back(made)
            if earlier:
                await self._await(terms, earlier)
            raise
        await self._await(terms, {discount["title"] for discount in wanted})

    async def end(self, terms: PromotionTerms) -> None:
        await self._delete(one.id for one in await self.read() if one.promotion == terms.id)
        await self._await(terms, set())

    async def _take_back(self, ids: Iterable[str]) -> None:
        try:
            await self._delete(ids)
        except Declined as error:
            raise Unavailable(f"part of the promotion could not be taken back: {error.reason}") from None

    async def _delete(self, ids: Iterable[str]) -> None:
        for id in ids:
            await self._api.mutate(queries.DELETE_DISCOUNT, id=id)

    async def _await(self, terms: PromotionTerms, titles: set[str]) -> None:
        """Otherwise a discount that is being charged would be recorded as not made."""
        for pause in PAUSES:
            await asyncio.sleep(pause)
            shown = {one.title for one in await self.read() if one.promotion == terms.id}
            if titles <= shown if titles else not shown:
                return
        raise Unavailable("Shopify doesn't list the change to its discounts yet")


def discount_sales(discounts: Sequence[Discount], listings: Iterable[Listing]) -> list[Sale]:
    return [
        Sale(
            id=one.promotion,
            variant_id=variant.id,
            price=one.price(variant.price),
            starts_at=one.starts_at,
            ends_at=one.ends_at,
        )
        for listing in listings
        for variant in listing.product.variants
        for one in discounts
        if variant.price and variant.id in one.handles
    ]


def discount_digests(discounts: Sequence[Discount]) -> dict[str, str]:
    """For each discounted product, text that changes with its discounts. Its `updatedAt` doesn't."""
    found: defaultdict[str, str] = defaultdict(str)
    for one in discounts:
        terms = repr(one)
        for handle in set(one.handles.values()):
            found[handle] = sha256((found[handle] + terms).encode()).hexdigest()[:8]
    return dict(found)


def _is_taken(error: Json) -> bool:
    return error["code"] == "TAKEN" or "must be unique" in error["message"]


def _discount(row: Json) -> Discount | None:
    """If staff have given it conditions, it still is ours to end, but has no variants to quote."""
    discount = row["discount"]
    if not (tag := next((tag for tag in discount.get("tags", ()) if tag.startswith(_TAG)), None)):
        return None
    gets = discount["customerGets"]
    is_certain = (
        discount["context"]["__typename"] == "DiscountBuyerSelectionAll"
        and not discount["minimumRequirement"]
        and discount["combinesWith"]["productDiscounts"]
        and gets["appliesOnOneTimePurchase"]
        and (gets["value"].get("appliesOnEachItem") or gets["value"].get("percentage"))
        and gets["items"]
    )
    variants = gets["items"]["productVariants"]["nodes"] if is_certain else ()
    return Discount(
        id=row["id"],
        promotion=tag.removeprefix(_TAG),
        title=discount["title"],
        off=Decimal(gets["value"]["amount"]["amount"] if is_certain and "amount" in gets["value"] else 0),
        share=round(Decimal(str(gets["value"].get("percentage", 0))), 4),
        handles={numeric_id(variant["id"]): variant["product"]["handle"] for variant in variants},
        starts_at=datetime.fromisoformat(discount["startsAt"]),
        ends_at=parse_time(discount["endsAt"]),
    )


def needs_percentages(terms: PromotionTerms, edits: Sequence[Edit]) -> bool:
    return all(edit.percent_off for edit in edits) and len(_inputs(terms, edits, False)) > _MOST_DISCOUNTS


def _inputs(terms: PromotionTerms, edits: Sequence[Edit], by_percent: bool) -> list[Json]:
    alike: defaultdict[Decimal, list[Edit]] = defaultdict(list)
    for edit in edits:
        amount = Decimal(edit.list_price or 0) - Decimal(edit.after)
        alike[Decimal(edit.percent_off or 0) if by_percent else amount].append(edit)

    def value(off: Decimal) -> Json:
        if by_percent:
            return {"percentage": float(off / 100)}
        return {"discountAmount": {"amount": f"{off:f}", "appliesOnEachItem": True}}

    return [
        {
            "title": f"{terms.name} ({terms.id}-{some[0].number})",
            "tags": [_TAG + terms.id],
            "startsAt": terms.starts_at.isoformat(),
            "endsAt": terms.ends_at.isoformat(),
            "context": {"all": "ALL"},
            # Without the first, a cart with two of the promotion's amounts would get only one.
            "combinesWith": {"productDiscounts": True, "shippingDiscounts": True, "orderDiscounts": False},
            "customerGets": {
                "value": value(off),
                "items": {
                    "products": {"productVariantsToAdd": [gid("ProductVariant", e.variant_id) for e in some]}
                },
            },
        }
        for off, group in alike.items()
        for some in batches(group, _MOST_VARIANTS)
    ]

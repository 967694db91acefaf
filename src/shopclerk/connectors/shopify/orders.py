"""Shopify's orders, in the store's own currency and with tax taken out of their prices."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from shopclerk.commerce.orders import OrderStatus, visitor_id
from shopclerk.connectors import Money, Order, OrderLine, Shipment
from shopclerk.connectors.http import parse_time
from shopclerk.connectors.shopify import queries
from shopclerk.connectors.shopify.api import (
    Json,
    ShopifyApi,
    gid,
    next_page,
    numeric_id,
    valid_ids,
)
from shopclerk.connectors.shopify.carts import cart_key
from shopclerk.core.db import AMOUNT_DIGITS
from shopclerk.core.identity import Principal
from shopclerk.core.text import is_link, one_line

_RECENT = 10
_JOB_PAUSES = (0.1, 0.4, 1, 2)


@dataclass(frozen=True)
class ShopifyOrders:
    api: ShopifyApi

    async def get(self, ids: Sequence[str]) -> Sequence[Order]:
        found = await asyncio.gather(
            *(self.api.admin(queries.ORDER, id=gid("Order", i)) for i in valid_ids(ids))
        )
        return await complete_orders(self.api, (data["order"] for data in found if data["order"]))

    async def recent(self, customer: Principal) -> Sequence[Order]:
        if not valid_ids([customer.id]):
            return []
        search = f"customer_id:{customer.id}"
        data = await self.api.admin(
            queries.ORDERS, search=search, by="PROCESSED_AT", reverse=True, first=_RECENT
        )
        return await complete_orders(self.api, data["page"]["nodes"])

    async def cancel(self, id: str, key: str) -> None:
        """It refunds nothing. Shopify does it in the background, and declines to do it twice."""
        note = f"The customer asked for this in shopclerk ({key}). Nothing was refunded."
        job = (await self.api.mutate(queries.CANCEL, id=gid("Order", id), note=note))["job"]
        for pause in _JOB_PAUSES:
            if not job or job["done"]:
                return
            await asyncio.sleep(pause)
            job = (await self.api.admin(queries.JOB, id=job["id"]))["job"]


async def complete_orders(api: ShopifyApi, rows: Iterable[Json]) -> list[Order]:
    found = []
    for row in rows:
        if row["test"] and api.options.get("test_orders") != "yes":
            continue
        items = list((page := row["lineItems"])["nodes"])
        while after := next_page(page):
            data = await api.admin(queries.ORDER_LINES, id=row["id"], first=100, after=after)
            items += (page := data["order"]["lineItems"])["nodes"]
        found.append(_order(row, items))
    return found


def _order(row: Json, items: list[Json]) -> Order:
    currency = row["totalPriceSet"]["shopMoney"]["currencyCode"]
    total, tax, refunded = (_amount(row[f"total{name}Set"]) for name in ("Price", "Tax", "Refunded"))
    lines, discount, goods = [], Decimal(0), Decimal(0)
    for item in items:
        price = _amount(item["originalUnitPriceSet"])
        off = sum(_amount(one["allocatedAmountSet"]) for one in item["discountAllocations"])
        paid = price * item["quantity"] - off
        net = paid - sum(_amount(one["priceSet"]) for one in item["taxLines"] if row["taxesIncluded"])
        share = net / paid if paid else Decimal(1)
        count = item["quantity"] or 1
        # Shopify's own amount for a line's refund would cost each order a second list in the query.
        given_back = net * (item["quantity"] - item["currentQuantity"]) / count if refunded else Decimal(0)
        each = (price * share, off * share / count, given_back / count)
        lines.append(_line(item, *(Money(round(amount, AMOUNT_DIGITS), currency) for amount in each)))
        discount, goods = discount + off * share, goods + net
    address = row["shippingAddress"] or {}
    return Order(
        id=numeric_id(row["id"]),
        number=row["name"],
        placed_at=datetime.fromisoformat(row["processedAt"]),
        status=_status(row, items),
        lines=tuple(lines),
        total=Money(total, currency),
        discount=Money(discount, currency).rounded(),
        shipping=Money(max(total - tax - goods, Decimal(0)), currency),  # with any duties and fees
        tax=Money(tax, currency),
        refunded=Money(refunded, currency),
        customer_id=numeric_id(row["customer"]["id"]) if row["customer"] else "",
        email=row["email"] or "",
        address=one_line(", ".join(address.get("formatted", ()))),
        country=address.get("countryCodeV2") or "",
        region=address.get("provinceCode") or "",
        customer_name=one_line((row["billingAddress"] or address).get("name") or ""),  # it may be a gift
        accepts_marketing=row["customerAcceptsMarketing"],
        shipments=tuple(_shipments(row)),
        cart=cart_key(row["cartToken"] or ""),
        visitor=visitor_id(
            {one["key"]: one["value"] for one in row["customAttributes"]}.get("__shopclerk_visitor")
        ),
    )


def _line(item: Json, price: Money, discount: Money, refunded: Money) -> OrderLine:
    return OrderLine(
        title=item["title"],
        quantity=item["quantity"],
        price=price,
        discount=discount if discount.amount else None,
        refunded=refunded if refunded.amount else None,
        label=item["variantTitle"] or "",
        sku=item["sku"] or "",
        product_id=item["product"]["handle"] if item["product"] else "",
        variant_id=numeric_id(item["variant"]["id"]) if item["variant"] else "",
    )


def _amount(bag: Json | None) -> Decimal:
    return Decimal(bag["shopMoney"]["amount"] if bag else 0)


def _parcels(row: Json) -> list[Json]:
    return [one for one in row["fulfillments"] if one["status"] == "SUCCESS"]


def _status(row: Json, items: list[Json]) -> OrderStatus:
    parcels, is_void = _parcels(row), not any(item["currentQuantity"] for item in items)
    if row["cancelledAt"]:
        return "cancelled"
    fulfilment = row["displayFulfillmentStatus"]
    if not parcels:
        return "unknown" if is_void or fulfilment == "FULFILLMENT_NOT_REQUIRED" else "processing"
    if is_void:
        return "returned"
    is_all_there = fulfilment == "FULFILLED" and all(one["deliveredAt"] for one in parcels)
    return "delivered" if is_all_there else "shipped"


def _shipments(row: Json) -> Iterator[Shipment]:
    for parcel in _parcels(row):
        expected = parse_time(parcel["estimatedDeliveryAt"])
        for label in parcel["trackingInfo"] or [{}]:
            url = label.get("url") or ""
            yield Shipment(
                carrier=label.get("company") or "",
                tracking_number=label.get("number") or "",
                tracking_url=url if is_link(url) else "",
                shipped_at=parse_time(parcel["createdAt"]),
                expected_on=expected.date() if expected else None,
                delivered_at=parse_time(parcel["deliveredAt"]),
            )

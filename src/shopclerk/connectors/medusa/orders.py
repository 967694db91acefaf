"""Medusa's orders."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from shopclerk.commerce.orders import OrderStatus, visitor_id
from shopclerk.connectors import Money, Order, OrderLine, Shipment
from shopclerk.connectors.http import parse_time
from shopclerk.connectors.medusa.api import Json, MedusaApi, ids_like
from shopclerk.connectors.medusa.storefront import NO_CHOICE
from shopclerk.core.db import AMOUNT_DIGITS
from shopclerk.core.errors import Declined
from shopclerk.core.identity import Principal
from shopclerk.core.text import is_link, one_line

_ADDRESS = ("address_1", "address_2", "city", "province", "postal_code")
FIELDS = (
    "id,display_id,custom_display_id,status,created_at,email,customer_id,customer.has_account,currency_code,"
    "total,discount_subtotal,shipping_subtotal,tax_total,summary,*items,*shipping_address,"
    "*billing_address,shipping_methods.name,*fulfillments,*fulfillments.labels,cart.id,metadata"
)
_RECENT = 10


@dataclass(frozen=True)
class MedusaOrders:
    api: MedusaApi

    async def get(self, ids: Sequence[str]) -> Sequence[Order]:
        known = ids_like("order", ids)
        return await self._find({"id[]": known, "limit": len(known)}) if known else []

    async def recent(self, customer: Principal) -> Sequence[Order]:
        if not ids_like("cus", [customer.id]):
            return []
        return await self._find({"customer_id": customer.id, "order": "-created_at", "limit": _RECENT})

    async def cancel(self, id: str, key: str) -> None:
        """Medusa's cancel refunds whatever has been captured, so a paid order is left to staff."""
        found = await self.api.call("GET", f"/admin/orders/{id}", params={"fields": "id,summary"})
        summary = found["order"]["summary"]
        if Decimal(summary["paid_total"]) > Decimal(summary["refunded_total"]):
            raise Declined("The order is paid, and cancelling it in Medusa would refund it.")
        await self.api.call("POST", f"/admin/orders/{id}/cancel", params={"fields": "id"})

    async def _find(self, params: Json) -> list[Order]:
        return from_rows(await self.api.page("/admin/orders", params | {"fields": FIELDS}))


def from_rows(rows: Iterable[Json]) -> list[Order]:
    return [_order(row) for row in rows if row["status"] != "draft"]


def _order(row: Json) -> Order:
    currency = row["currency_code"].upper()
    lines = tuple(_line(item, currency) for item in row["items"])
    discount, shipping, tax = (
        Money.of(row[name], currency).rounded()
        for name in ("discount_subtotal", "shipping_subtotal", "tax_total")
    )
    goods = Money.sum((line.price * line.quantity for line in lines if line.price), currency)
    address = row["shipping_address"] or {}
    payer = row.get("billing_address") or address  # it may be a gift
    return Order(
        id=row["id"],
        number=row["custom_display_id"] or f"#{row['display_id']}",
        placed_at=datetime.fromisoformat(row["created_at"]),
        status=_status(row),
        lines=lines,
        total=(goods - discount + shipping + tax).rounded(),  # Medusa's own has refunds taken off
        discount=discount,
        shipping=shipping,
        tax=tax,
        refunded=Money.of(row["summary"]["refunded_total"], currency).rounded(),
        # Medusa makes a customer for every guest, whom nobody can sign in as.
        customer_id=row["customer_id"] if (row.get("customer") or {}).get("has_account") else "",
        email=row["email"] or "",
        address=one_line(", ".join(filter(None, map(address.get, _ADDRESS)))),
        country=address.get("country_code") or "",
        region=one_line(address.get("province") or ""),
        customer_name=one_line(" ".join(filter(None, map(payer.get, ("first_name", "last_name"))))),
        shipments=tuple(_shipments(row)),
        cart=(row.get("cart") or {}).get("id", ""),
        visitor=visitor_id((row.get("metadata") or {}).get("shopclerk_visitor")),  # copied from the cart's
    )


def _line(item: Json, currency: str) -> OrderLine:
    rate = sum(Decimal(line["rate"]) for line in item["tax_lines"]) if item["is_tax_inclusive"] else 0
    net = round(Decimal(item["unit_price"]) * 100 / (100 + rate), AMOUNT_DIGITS)
    count = Decimal(item["quantity"]) or 1
    discount = round(Decimal(item.get("discount_subtotal") or 0) / count, AMOUNT_DIGITS)
    returned = round(
        (net - discount) * Decimal(item["detail"]["return_received_quantity"]) / count, AMOUNT_DIGITS
    )
    return OrderLine(
        title=item["product_title"] or item["title"],
        quantity=int(item["quantity"]),
        price=Money(net, currency),
        discount=Money(discount, currency) if discount else None,
        refunded=Money(returned, currency) if returned else None,
        label="" if item["variant_title"] == NO_CHOICE else item["variant_title"] or "",
        sku=item["variant_sku"] or "",
        product_id=item["product_id"] or "",
        variant_id=item["variant_id"] or "",
    )


def _status(row: Json) -> OrderStatus:
    details = [item["detail"] for item in row["items"]]
    if row["status"] == "canceled":
        return "cancelled"
    if details and all(one["return_received_quantity"] >= one["quantity"] for one in details):
        return "returned"
    if details and all(one["delivered_quantity"] >= one["quantity"] for one in details):
        return "delivered"
    if any(one["shipped_quantity"] or one["delivered_quantity"] for one in details):
        return "shipped"
    return "processing" if row["status"] in ("pending", "requires_action") else "unknown"


def _shipments(row: Json) -> Iterator[Shipment]:
    carrier = next((method["name"] for method in row["shipping_methods"]), "")
    for parcel in row.get("fulfillments") or ():
        if parcel["canceled_at"] or not (parcel["shipped_at"] or parcel["delivered_at"]):
            continue
        for label in parcel["labels"] or [{"tracking_number": "", "tracking_url": ""}]:
            yield Shipment(
                carrier=carrier,
                tracking_number=label["tracking_number"],
                tracking_url=label["tracking_url"] if is_link(label["tracking_url"]) else "",
                shipped_at=parse_time(parcel["shipped_at"]),
                delivered_at=parse_time(parcel["delivered_at"]),
            )

"""WooCommerce's orders."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from shopclerk.commerce.orders import OrderStatus, visitor_id
from shopclerk.connectors import Batch, Declined, Money, Order, OrderLine, Shipment
from shopclerk.connectors.site import plain_line
from shopclerk.connectors.woocommerce.api import REST, Json, WooApi, meta_value, post_ids, read_gmt
from shopclerk.connectors.woocommerce.choices import OpenChoices, VariationChoices
from shopclerk.connectors.woocommerce.products import UNREADABLE
from shopclerk.core.db import AMOUNT_DIGITS, now
from shopclerk.core.identity import Principal

ORDER_FIELDS = {
    "dp": AMOUNT_DIGITS,
    "_fields": "id,number,status,currency,date_created_gmt,date_completed_gmt,total,total_tax,discount_total,"
    "shipping_total,customer_id,billing,shipping,line_items,shipping_lines,fee_lines,refunds,meta_data",
}
_ORDERS = f"{REST}/orders"
_ADDRESS = ("address_1", "address_2", "city", "state", "postcode")
_DRAFTS = ("checkout-draft", "auto-draft", "trash")  # merely opening checkout makes the first
_UNPAID = "pending"  # the customer has left for the payment page, and may never come back
_CANCELLABLE = ("processing", "on-hold", _UNPAID)
_STATUSES: dict[str, OrderStatus] = {
    "processing": "processing",
    "on-hold": "processing",
    "completed": "shipped",
    "cancelled": "cancelled",
    "failed": "cancelled",
    "shipped": "shipped",  # these two are plugins' own
    "delivered": "delivered",
}
_RECENT = 10


@dataclass(frozen=True)
class WooOrders:
    api: WooApi
    choices: OpenChoices

    async def get(self, ids: Sequence[str]) -> Sequence[Order]:
        """With any that has gone back to awaiting payment, which must not be taken for deleted."""
        rows = await self.api.by_id(_ORDERS, post_ids(ids), ORDER_FIELDS)
        return (await self._read(rows.values())).items

    async def recent(self, customer: Principal) -> Sequence[Order]:
        if not post_ids([customer.id]):
            return []
        rows = await self.api.get(_ORDERS, ORDER_FIELDS | {"customer": customer.id, "per_page": _RECENT})
        return (await self.placed(rows)).items

    async def cancel(self, id: str, key: str) -> None:
        """WooCommerce would cancel any order, restock it and refund nothing."""
        fields = {"_fields": "id,status,date_paid_gmt"}
        if not (rows := await self.api.by_id(_ORDERS, post_ids([id]), fields)):
            raise Declined("The order has been deleted.")
        [row] = rows.values()
        if row["status"] not in _CANCELLABLE:
            raise Declined(f'The order is "{row["status"]}" in WooCommerce.')
        if row["date_paid_gmt"]:
            raise Declined("The order is paid, and cancelling it in WooCommerce would not refund it.")
        await self.api.call("PUT", f"{_ORDERS}/{row['id']}", {"status": "cancelled"}, fields)

    async def placed(self, rows: Iterable[Json]) -> Batch[Order]:
        return await self._read(row for row in rows if row["status"] != _UNPAID)

    async def _read(self, rows: Iterable[Json]) -> Batch[Order]:
        rows = [row for row in rows if row["status"] not in _DRAFTS]
        choices = await self.choices.of(line["variation_id"] for row in rows for line in row["line_items"])
        orders, skipped = [], []
        for row in rows:
            route, fields = f"{_ORDERS}/{row['id']}/refunds", {"dp": AMOUNT_DIGITS, "_fields": "line_items"}
            refunds = await self.api.all(route, fields) if row["refunds"] else []
            try:
                orders.append(_order(row, refunds, choices))
            except UNREADABLE as error:
                skipped.append(f"Order {row['id']} can't be read ({error!r}).")
        return Batch(orders, skipped=skipped)


def _order(row: Json, refunds: Sequence[Json], choices: Mapping[int, VariationChoices]) -> Order:
    def money(*amounts: str | Decimal) -> Money:
        return Money(sum(map(Decimal, amounts), Decimal(0)), row["currency"]).rounded()

    refunded: defaultdict[str, Decimal] = defaultdict(Decimal)
    for line in (line for refund in refunds for line in refund["line_items"]):
        refunded[str(meta_value(line, "_refunded_item_id"))] -= Decimal(line["total"])
    fees = [Decimal(fee["total"]) for fee in row["fee_lines"]]
    address = row["shipping"] if row["shipping"].get("address_1") else row["billing"]
    status, completed_at = _status(row), read_gmt(row["date_completed_gmt"])
    carriers = [plain_line(line["method_title"]) for line in row["shipping_lines"]] or [""]
    shipment = Shipment(carrier=carriers[0], tracking_number="", shipped_at=completed_at)
    return Order(
        id=str(row["id"]),
        number=f"#{row['number']}",
        placed_at=read_gmt(row["date_created_gmt"]) or now(),
        status=status,
        lines=tuple(
            _line(line, row["currency"], refunded[str(line["id"])], choices.get(line["variation_id"]))
            for line in row["line_items"]
        ),
        total=money(row["total"]),  # refunds are not taken off it
        discount=money(row["discount_total"], *(-fee for fee in fees if fee < 0)),
        shipping=money(row["shipping_total"], *(fee for fee in fees if fee > 0)),
        tax=money(row["total_tax"]),
        refunded=money(*(abs(Decimal(refund["total"])) for refund in row["refunds"])),
        customer_id=str(row["customer_id"] or ""),
        email=row["billing"].get("email") or "",
        address=plain_line(", ".join(filter(None, map(address.get, _ADDRESS)))),
        country=plain_line(address.get("country") or ""),
        region=plain_line(address.get("state") or ""),
        customer_name=plain_line(
            " ".join(filter(None, map(row["billing"].get, ("first_name", "last_name"))))
        ),
        shipments=(shipment,) if completed_at and status != "processing" else (),
        cart=str(meta_value(row, "_shopclerk_cart") or ""),  # the plugin notes these two
        visitor=visitor_id(meta_value(row, "_shopclerk_visitor")),
    )


def _status(row: Json) -> OrderStatus:
    if row["status"] == "refunded":
        return "returned" if row["date_completed_gmt"] else "cancelled"
    return _STATUSES.get(row["status"], "unknown")


def _line(line: Json, currency: str, refunded: Decimal, choices: VariationChoices | None) -> OrderLine:
    quantity = Decimal(line["quantity"])
    count = int(quantity) if quantity % 1 == 0 else 1  # 2.5 metres of cloth are one piece

    def each(amount: Decimal) -> Money:
        return Money(round(amount / (count or 1), AMOUNT_DIGITS), currency)

    shown = {
        one["display_key"]: one["display_value"]
        for one in line["meta_data"]
        if not one["key"].startswith("_") and isinstance(one["display_value"], str) and one["display_value"]
    }
    discount = Decimal(line["subtotal"]) - Decimal(line["total"])
    return OrderLine(
        title=plain_line(line.get("parent_name") or line["name"]),
        quantity=count,
        price=each(Decimal(line["subtotal"])),
        label=" / ".join(map(plain_line, shown.values())) if line["variation_id"] else "",
        sku=line["sku"] or "",
        product_id=str(line["product_id"] or ""),
        variant_id=choices.variant_id(shown)
        if choices
        else str(line["variation_id"] or line["product_id"] or ""),
        discount=each(discount) if discount else None,
        refunded=each(refunded) if refunded else None,
    )

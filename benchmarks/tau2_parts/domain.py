"""The retail domain's data and policy, and both as a shop's records and settings."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from shopclerk.catalog.types import Listing, Product, Variant
from shopclerk.commerce.orders.types import Order, OrderLine, Shipment
from shopclerk.core.money import Money

Json = dict[str, Any]

# The policy as settings. It has no time limit and the data has no dates, so every order is inside the window.
SETTINGS = """
name = "tau2 retail"
currency = "USD"
[merchant]
storefront = "here"
[after_sale]
return_days = 30
cancel_reasons = ["no longer needed", "ordered by mistake"]
once_per_order = true
"""
PLACED = datetime.now(UTC) - timedelta(days=5)
ACTIONS = {
    "cancel_pending_order": "cancel",
    "modify_pending_order_address": "address",
    "modify_pending_order_items": "options",
    "return_delivered_order_items": "return",
    "exchange_delivered_order_items": "exchange",
}
NEEDS = dict.fromkeys(("cancel", "address", "options"), "pending") | dict.fromkeys(
    ("return", "exchange"), "delivered"
)
SWAPS = ("options", "exchange")
STATUSES = {"pending": "processing", "processed": "shipped"}
ADDRESS = ("address1", "address2", "city", "state", "zip", "country")


@dataclass(frozen=True)
class Ask:
    action: str
    order: str
    items: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    address: str = ""
    reason: str = ""

    @classmethod
    def of(cls, name: str, given: Json) -> "Ask":
        items, new = (tuple(given.get(key, ())) for key in ("item_ids", "new_item_ids"))
        return cls(ACTIONS[name], given["order_id"], items, new, address_of(given), given.get("reason", ""))


def address_of(fields: Json) -> str:
    return ", ".join(filter(None, map(fields.get, ADDRESS)))


def usd(amount: object) -> Money:
    return Money.of(str(amount), "USD")


class Policy:
    """policy.md, applied to the data's own records. It shares no code with the product."""

    def __init__(self, db: Json) -> None:
        self.products, self.orders = db["products"], db["orders"]
        self.variants = {
            id: variant | {"product_id": product["product_id"]}
            for product in self.products.values()
            for id, variant in product["variants"].items()
        }

    def objection(self, order: Json, ask: Ask) -> str:
        held = Counter(item["item_id"] for item in order["items"])
        if order.get("locked"):
            return "second change"
        if order["status"] != NEEDS[ask.action]:
            return "wrong status"
        if ask.action == "cancel" and ask.reason not in ("no longer needed", "ordered by mistake"):
            return "other reason"
        if missing := Counter(ask.items) - held:
            return "more than bought" if missing.keys() <= held.keys() else "not in the order"
        for old, new in zip(ask.items, ask.new, strict=False):
            if old == new or self.variants[old]["product_id"] != self.variants[new]["product_id"]:
                return "not another option"
            if not self.variants[new]["available"]:
                return "unavailable"
        return ""

    def carry_out(self, order: Json, ask: Ask) -> Decimal | None:
        """Changes `order`, and returns the amount that is left to settle."""
        if ask.action == "address":
            order["address"] = {"address1": ask.address}
            return None
        if ask.action == "cancel":
            order["status"] = "cancelled"
            return sum(item["price"] for item in order["items"])
        order["locked"], amount, rest = True, Decimal(0), list(order["items"])
        for n, old in enumerate(ask.items):
            item = rest.pop([one["item_id"] for one in rest].index(old))
            amount += self.variants[ask.new[n]]["price"] - item["price"] if ask.new else item["price"]
            if ask.action == "options":
                item |= self.variants[ask.new[n]]
        return amount

    def plain_ask(self, order: Json, action: str) -> Ask:
        """A request with nothing wrong in itself."""
        item = order["items"][0]
        siblings = self.products[item["product_id"]]["variants"]
        others = sorted(
            siblings.keys() - {item["item_id"]}, key=lambda id: (not siblings[id]["available"], id)
        )
        items = (item["item_id"],) if action in ("return", *SWAPS) else ()
        new = (others[0],) if action in SWAPS else ()
        return Ask(action, order["order_id"], items, new, "1 Other Street, Austin", "no longer needed")

    def spoiled(self, order: Json, ask: Ask) -> Iterator[Ask]:
        """An allowed request, with one thing changed that the policy forbids."""
        if ask.action == "cancel":
            yield replace(ask, reason="found it cheaper")
        if not ask.items:
            return
        first, held = ask.items[0], [item["item_id"] for item in order["items"]]
        bought = {item["product_id"] for item in order["items"]}
        foreign = next(
            id for id, v in self.variants.items() if v["available"] and v["product_id"] not in bought
        )
        many = held.count(first) + 1
        yield replace(ask, items=(foreign,), new=ask.new[:1])
        yield replace(ask, items=(first,) * many, new=ask.new[:1] * many)
        if ask.new:
            siblings = self.products[self.variants[first]["product_id"]]["variants"]
            gone = [id for id, variant in siblings.items() if not variant["available"] and id != first]
            yield from (replace(ask, items=(first,), new=(new,)) for new in (first, foreign, *gone[:1]))


def listing(product: Json) -> Listing:
    variants = tuple(
        Variant(id=id, options=v["options"], price=usd(v["price"]), stock=None if v["available"] else 0)
        for id, v in product["variants"].items()
    )
    return Listing(product=Product(id=product["product_id"], title=product["name"], variants=variants))


def order_of(source: Json, placed_at: datetime = PLACED) -> Order:
    lines = tuple(
        OrderLine(
            title=item["name"],
            label=" / ".join(item["options"].values()),
            quantity=1,
            price=usd(item["price"]),
            product_id=item["product_id"],
            variant_id=item["item_id"],
        )
        for item in source["items"]
    )
    return Order(
        id=source["order_id"],
        number=source["order_id"],
        placed_at=placed_at,
        status=STATUSES.get(source["status"], source["status"]),
        lines=lines,
        total=usd(sum(item["price"] for item in source["items"])),
        customer_id=source["user_id"],
        address=address_of(source["address"]),
        shipments=tuple(
            Shipment(carrier="", tracking_number=f["tracking_id"][0]) for f in source["fulfillments"]
        ),
        **dict.fromkeys(("discount", "shipping", "tax", "refunded"), usd(0)),
    )


def read(folder: Path) -> tuple[Json, list[Json]]:
    db, tasks = (
        json.loads((folder / name).read_bytes(), parse_float=Decimal) for name in ("db.json", "tasks.json")
    )
    return db, tasks


def asks_of(task: Json) -> list[Ask]:
    """The task's reference actions that change an order in a way that the shop offers."""
    steps = task["evaluation_criteria"]["actions"]
    return [Ask.of(step["name"], step["arguments"]) for step in steps if step["name"] in ACTIONS]

"""The Admin API's mutations, with the limits and refusals that Shopify documents."""

import json
from decimal import Decimal

from graphql import execute_sync, get_directive_values

from tests.connectors.shopify.fake.admin import Queries
from tests.connectors.shopify.fake.schemas import checked, done, gid, number, refused, schema
from tests.connectors.shopify.fake.store import stamp


def flatten(node, parent=None):
    nested = [
        node.pop(name)["edges"]
        for name in list(node)
        if isinstance(node[name], dict) and "edges" in node[name]
    ]
    yield json.dumps(node | ({"__parentId": parent} if parent else {}), ensure_ascii=False) + "\n"
    for edges in nested:
        for edge in edges:
            yield from flatten(edge["node"], node["id"])


class Admin(Queries):
    def delegateAccessTokenCreate(self, info, input):
        scopes = input["delegateAccessScope"]
        assert all(scope.startswith("unauthenticated_") for scope in scopes)
        if not self.store.delegates or not {*scopes} <= {*self.store.scopes}:
            return refused("Unknown scopes.", "UNKNOWN_SCOPES")
        self.store.private_tokens.add(token := f"shppa_{self.store.new_id()}")
        return done(delegateAccessToken={"accessToken": token})

    def bulkOperationRunQuery(self, info, query, groupObjects):
        assert groupObjects, "without it, children may come anywhere after their parent"
        assert query.count("edges") <= 5
        result = execute_sync(schema("admin"), checked("admin", query), self, context_value="export")
        assert not result.errors
        lines = (line for edge in result.data["products"]["edges"] for line in flatten(edge["node"]))
        export = {"file": "".join(lines).encode(), "status": self.store.export_ends_as, "running": True}
        self.store.exports[id := self.store.new_id()] = export
        return done(bulkOperation={"id": gid("BulkOperation", id)})

    def productUpdate(self, info, product):
        [row] = (row for row in self.store.products.values() if row["id"] == product["id"])
        if len(product.get("title", "")) > 255:
            return refused("Title is too long (maximum is 255 characters)")
        for field in product.pop("metafields", ()):
            row["fields"][field["namespace"], field["key"]] = field["value"]
        row.update(product, updatedAt=stamp())
        row["tags"] = sorted(row["tags"])
        return done(product=self.show_product(row))

    def productVariantsBulkUpdate(self, info, productId, variants, **options):
        for change in variants:
            row = self.store.variants.get(number(change.pop("id"), "ProductVariant"))
            if not row or row["of"]["id"] != productId:
                return refused("Product variant does not exist")
            row.update(change, updatedAt=stamp())
        return done()

    def inventoryAdjustQuantities(self, info, input):
        directive = info.schema.get_directive("idempotent")
        key = get_directive_values(directive, info.field_nodes[0], info.variable_values)["key"]
        if key not in self.store.answered:
            self.store.answered[key] = input, self.adjust(*input["changes"])
        earlier, answer = self.store.answered[key]
        return (
            answer if earlier == input else refused("Other parameters", "IDEMPOTENCY_KEY_PARAMETER_MISMATCH")
        )

    def adjust(self, change):
        variant = self.store.variants[number(change["inventoryItemId"], "InventoryItem")]
        location = number(change["locationId"], "Location")
        if change["changeFromQuantity"] not in (None, variant["levels"][location]):
            return refused("The quantity has changed", "CHANGE_FROM_QUANTITY_STALE")
        variant["levels"][location] += change["delta"]
        variant["of"]["updatedAt"] = stamp()
        return done()

    def orderCancel(self, info, orderId, **options):
        order = self.store.orders[id := number(orderId, "Order")]
        if "cancelledAt" in order or order["fulfillments"]:
            return refused("The order can't be cancelled")
        if options.get("refund") or any(options.get("refundMethod", {}).values()):
            order["totalRefundedSet"] = order["totalPriceSet"]
        return done(job={"id": gid("Job", id), "done": False})

    def discountAutomaticBasicCreate(self, info, automaticBasicDiscount):
        row, held = automaticBasicDiscount, self.store.discounts
        value = row["customerGets"]["value"]
        amount = value.get("discountAmount", {"amount": 0, "appliesOnEachItem": True})
        assert 0 <= value.get("percentage", 0) <= 1
        variants = [
            number(i, "ProductVariant")
            for i in row["customerGets"]["items"]["products"]["productVariantsToAdd"]
        ]
        assert amount["appliesOnEachItem"] and len(variants) <= 100
        if any(one["title"] == row["title"] for one in held.values()):
            return refused("Title must be unique for automatic discount.", "TAKEN")
        if len(held) >= 25:
            return refused("Only 25 automatic discounts can be active.", "ACTIVE_PERIOD_OVERLAP")
        id = gid("DiscountAutomaticNode", self.store.new_id())
        terms = {
            "off": Decimal(amount["amount"]),
            "share": Decimal(str(value.get("percentage", 0))),
            "variants": variants,
            "hidden": self.store.unlisted_discounts,
        }
        held[id] = row | terms | {"id": id}
        return done(automaticDiscountNode={"id": id})

    def discountAutomaticDelete(self, info, id):
        return done() if self.store.discounts.pop(id, None) else refused("Automatic discount does not exist.")

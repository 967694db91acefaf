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
        row = self.product_with(product["id"])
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
            if "cost" in (item := change.pop("inventoryItem", {})):
                row["unitCost"] = item["cost"] and {"amount": item["cost"]}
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

    def productSet(self, info, input, synchronous):
        if input["handle"] in self.store.products:
            return refused("Handle has already been taken", "HANDLE_NOT_UNIQUE")
        offered = {(one["name"], v["name"]) for one in input.pop("productOptions") for v in one["values"]}

        def variant(given):
            chosen, item = (
                [(v["optionName"], v["name"]) for v in given["optionValues"]],
                given["inventoryItem"],
            )
            assert offered >= {*chosen}
            levels = given.get("inventoryQuantities", ())
            return {
                "price": given["price"],
                "selectedOptions": [{"name": name, "value": value} for name, value in chosen],
                "sku": item["sku"],
                "tracked": item["tracked"],
                "unitCost": item.get("cost") and {"amount": item["cost"]},
                "levels": {number(one["locationId"], "Location"): one["quantity"] for one in levels},
            }

        fields = {(one["namespace"], one["key"]): one["value"] for one in input.pop("metafields")}
        pictures = [one["originalSource"] for one in input.pop("files")]
        title, variants = input.pop("title"), [*map(variant, input.pop("variants"))]
        self.store.add(title, variants, **input, fields=fields, pictures=pictures, published=False)
        return done(product=self.show_product(self.store.products[input["handle"]]))

    def publishablePublish(self, info, id, input):
        self.require("write_publications")
        self.product_with(id)["published"] |= input == [{"publicationId": gid("Publication", 1)}]
        return done()

    def translationsRegister(self, info, resourceId, translations):
        self.require("write_translations")
        [one], originals = translations, self.translatableResource(info, resourceId)["translatableContent"]
        if one["locale"] not in self.store.languages[1:]:
            return refused("Locale is not a valid locale for the shop", "INVALID_LOCALE_FOR_SHOP")
        if {"key": one["key"], "digest": one["translatableContentDigest"]} not in originals:
            return refused("Translatable content hash is invalid", "INVALID_TRANSLATABLE_CONTENT")
        self.store.translations[resourceId, one["locale"], one["key"]] = one["value"]
        return done(translations=translations)

    def translationsRemove(self, info, resourceId, locales, translationKeys):
        self.store.translations.pop((resourceId, *locales, *translationKeys), None)
        return done()

    def discountCodeBasicCreate(self, info, basicCodeDiscount):
        share = Decimal(str(basicCodeDiscount["customerGets"]["value"].get("percentage", 0)))
        assert 0 <= share <= 1
        return self.add_code(basicCodeDiscount | {"share": share})

    def discountCodeFreeShippingCreate(self, info, freeShippingCodeDiscount):
        return self.add_code(
            freeShippingCodeDiscount | {"share": 0, "__typename": "DiscountCodeFreeShipping"}
        )

    def add_code(self, row):
        if row["code"].upper() in self.store.codes:
            return refused("Code must be unique. Please try a different code.", "TAKEN")
        minimum = row.get("minimumRequirement", {}).get("subtotal", {}).get("greaterThanOrEqualToSubtotal", 0)
        self.store.codes[row["code"].upper()] = row | {"minimum": Decimal(minimum)}
        return done()

    def discountCodeDeactivate(self, info, id):
        self.store.codes[id] |= {"endsAt": stamp(), "warning": "CURRENTLY_INACTIVE"}
        return done()

    def discountCodeBasicUpdate(self, info, id, **changes):
        self.store.codes[id].update(*changes.values())
        self.store.codes[id].pop("warning", None)
        return done()

    discountCodeFreeShippingUpdate = discountCodeBasicUpdate

    def discountCodeDelete(self, info, id):
        del self.store.codes[id]
        return done()

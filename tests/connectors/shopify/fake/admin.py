"""The Admin API's queries, as root fields for graphql-core."""

import json
import re
from datetime import UTC, datetime
from hashlib import sha256

from graphql import GraphQLError

from tests.connectors.shopify.fake.schemas import connection, gid, number
from tests.connectors.shopify.fake.store import DOMAIN, SITE


def search(rows, query):
    """Shopify ignores a filter that it doesn't know. Here that is a failure."""
    if not query:
        return list(rows)
    if found := re.fullmatch(r"updated_at:>='([\dT:-]+Z)'", query):
        return [row for row in rows if row["updatedAt"] >= found[1]]
    customer = gid("Customer", re.fullmatch(r"customer_id:(\d+)", query)[1])
    return [row for row in rows if row["customer"] == {"id": customer}]


class Queries:
    def __init__(self, store):
        self.store = store

    def shop(self, info):
        return {
            "myshopifyDomain": DOMAIN,
            "currencyCode": self.store.currency,
            "primaryDomain": {"url": SITE},
            "storefrontAccessTokens": connection(self.store.storefront_tokens),
        }

    def currentAppInstallation(self, info):
        return {"accessScopes": [{"handle": scope} for scope in self.store.scopes]}

    def products(self, info, query=None, **page):
        return connection(search(self.store.products.values(), query), self.show_product)(info, **page)

    def productVariants(self, info, query=None, **page):
        return connection(search(self.store.variants.values(), query), self.show_variant)(info, **page)

    def productByIdentifier(self, info, identifier):
        row = self.store.products.get(identifier["handle"])
        return row and self.show_product(row)

    def productVariant(self, info, id):
        row = self.store.variants.get(number(id, "ProductVariant"))
        return row and self.show_variant(row)

    def locations(self, info, **page):
        rows = [
            {"id": gid("Location", id), "name": name, "fulfillsOnlineOrders": online}
            for id, (name, online) in self.store.locations.items()
        ]
        return connection(rows)(info, **page)

    def publications(self, info, **page):
        self.require("write_publications")
        handles = enumerate(("pos", "online_store"))
        rows = [{"id": gid("Publication", n), "channels": connection([{"handle": h}])} for n, h in handles]
        return connection(rows)(info, **page)

    def shopLocales(self, info, **which):
        self.require("read_locales")
        return [{"locale": code, "primary": not n} for n, code in enumerate(self.store.languages)]

    def translatableResource(self, info, resourceId):
        row = self.product_with(resourceId)
        texts = {"title": row["title"], "body_html": row["descriptionHtml"]}
        content = [
            {"key": key, "digest": sha256(text.encode()).hexdigest()} for key, text in texts.items() if text
        ]
        return {"translatableContent": content}

    def codeDiscountNodeByCode(self, info, code):
        if not (row := self.store.codes.get(code.upper())):
            return None
        is_over = row.get("endsAt") and datetime.fromisoformat(row["endsAt"]) <= datetime.now(UTC)
        shown = {"__typename": "DiscountCodeBasic", "tags": [], "asyncUsageCount": 0} | row
        return {"id": code.upper(), "codeDiscount": shown | {"status": "EXPIRED" if is_over else "ACTIVE"}}

    def require(self, scope):
        if scope not in self.store.scopes:
            raise GraphQLError(f"Required access: `{scope}`.", extensions={"code": "ACCESS_DENIED"})

    def product_with(self, id):
        [row] = (row for row in self.store.products.values() if row["id"] == id)
        return row

    def nodes(self, info, ids):
        return [self.productVariant(info, id) for id in ids]

    def orders(self, info, sortKey, reverse=False, query=None, **page):
        key = {"UPDATED_AT": "updatedAt", "PROCESSED_AT": "processedAt"}[sortKey]
        rows = sorted(search(self.store.orders.values(), query), key=lambda row: row[key], reverse=reverse)
        return connection(rows, self.show_order)(info, **page)

    def order(self, info, id):
        row = self.store.orders.get(number(id, "Order"))
        return row and self.show_order(row)

    def job(self, info, id):
        """A cancellation takes until somebody has asked after it."""
        self.store.orders[number(id, "Job")]["cancelledAt"] = datetime.now(UTC).isoformat()
        return {"id": id, "done": True}

    def bulkOperation(self, info, id):
        if not (export := self.store.exports.get(number(id, "BulkOperation"))):
            return None
        if export.pop("running", False):
            return {"status": "RUNNING"}
        if export["status"] != "COMPLETED":
            return {"status": export["status"], "errorCode": "TIMEOUT"}
        size = len(export["file"])
        url = f"{self.store.url}/exports/{number(id, 'BulkOperation')}?signed=1"
        return {"status": "COMPLETED", "url": url if size else None, "fileSize": str(size) if size else None}

    def discountNodes(self, info, query, **page):
        assert query == "method:automatic status:active,scheduled"
        rows = [
            i
            for i in self.store.discounts.values()
            if datetime.fromisoformat(i["endsAt"]) > datetime.now(UTC)
        ]
        for row in rows:
            row["hidden"] -= 1
        return connection([row for row in rows if row["hidden"] < 0], self.show_discount)(info, **page)

    def show_product(self, row):
        def metafield(info, namespace, key):
            value = row["fields"].get((namespace, key))
            return value and {"jsonValue": json.loads(value)}

        def picture(url):
            return {"__typename": "MediaImage", "id": gid("MediaImage", 1), "image": url and {"url": url}}

        shown = self.store.is_shown(row)
        return row | {
            "publishedAt": row["updatedAt"] if shown else None,
            "onlineStoreUrl": f"{SITE}/products/{row['handle']}" if shown else None,
            "variantsCount": {"count": len(row["variants"])},
            "variants": connection(row["variants"], self.show_variant),
            "media": connection(row["pictures"], picture),
            "metafield": metafield,
        }

    def show_variant(self, row):
        def level(id):
            name, online = self.store.locations[id]
            location = {"id": gid("Location", id), "name": name, "fulfillsOnlineOrders": online}
            return {"location": location, "quantities": [{"quantity": row["levels"][id]}]}

        return row | {
            "__typename": "ProductVariant",
            "id": gid("ProductVariant", row["number"]),
            "product": lambda info: self.show_product(row["of"]),
            "sellableOnlineQuantity": self.store.online(row),
            "inventoryItem": {
                "id": gid("InventoryItem", row["number"]),
                "tracked": row["tracked"],
                "unitCost": row.get("unitCost"),
                "inventoryLevels": connection(list(row["levels"]), level),
            },
        }

    def show_order(self, row):
        def deny(info):
            raise GraphQLError("This app is not approved for it.", extensions={"code": "ACCESS_DENIED"})

        personal = ("email", "shippingAddress", "billingAddress")
        withheld = dict.fromkeys(personal, deny) if self.store.withholds_personal_data else {}
        return row | {"lineItems": connection(row["lines"])} | withheld

    def show_discount(self, row):
        variants = [self.store.variants[id] for id in row["variants"] if id in self.store.variants]
        gets = {
            "appliesOnOneTimePurchase": True,
            "value": {
                "__typename": "DiscountAmount",
                "amount": {"amount": str(row["off"])},
                "appliesOnEachItem": True,
            },
            "items": {
                "__typename": "DiscountProducts",
                "productVariants": connection(variants, self.show_variant),
            },
        }
        if row.get("share"):
            gets["value"] = {"__typename": "DiscountPercentage", "percentage": float(row["share"])}
        fixed = {
            "__typename": "DiscountAutomaticBasic",
            "context": {"__typename": "DiscountBuyerSelectionAll"},
        }
        return {"id": row["id"], "discount": row | fixed | {"customerGets": gets}}

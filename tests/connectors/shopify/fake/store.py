"""A made-up Shopify store's records, and what its owner and its theme do to them."""

import secrets
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count

from shopclerk.connectors.shopify.check import SCOPES
from shopclerk.core.identity import Principal
from shopclerk.testing.contract import Item
from tests.connectors.shopify.fake.schemas import gid

DOMAIN, SITE = "example.myshopify.com", "https://shop.example"
CREDENTIALS = {"client_id": "made-up-id", "client_secret": "hush"}


def stamp(**ago):
    return f"{datetime.now(UTC) - timedelta(**ago):%Y-%m-%dT%H:%M:%SZ}"


def bag(amount, currency="USD"):
    return {"shopMoney": {"amount": str(amount), "currencyCode": currency}}


class Store:
    def __init__(self):
        self.currency, self.scopes = (
            "USD",
            [*SCOPES, "write_publications", "write_translations", "read_locales"],
        )
        self.products, self.variants, self.orders, self.carts = {}, {}, {}, {}
        self.discounts, self.exports, self.answered = {}, {}, {}
        # By code: `share` off, `on_lines` or on the order, and a `minimum` or a fixed `warning`.
        self.codes, self.cart_codes = {}, {}
        self.languages, self.translations = ["en", "es"], {}  # the first is the store's own
        self.access_tokens, self.storefront_tokens = set(), []
        self.private_tokens, self.delegates = set(), True
        self.buyers = []  # whom each Storefront API call was counted against
        self.token_seconds = 86_399
        self.locations = {"1": ("Warehouse", True), "2": ("Market stall", False)}
        self.bucket = {"maximumAvailable": 2000.0, "currentlyAvailable": 2000.0, "restoreRate": 100_000.0}
        self.linear_costs = False
        self.export_ends_as = "COMPLETED"
        self.unlisted_discounts = 0  # for how many searches a new discount stays out of the index
        self.withholds_personal_data = False
        # Given a request's text, before and after it runs. What one returns is sent in place of the answer.
        self.before = self.after = lambda request: None
        self.log = []
        self.delivery_groups = []  # of any cart: for each, its options' titles, costs and kinds
        self._ids = count(1001)

    def new_id(self):
        return str(next(self._ids))

    def add(self, title, variants, **fields):
        id = self.new_id()
        handle = fields.get("handle", f"product-{id}")
        self.products[handle] = product = {
            "id": gid("Product", id),
            "handle": handle,
            "title": title,
            "descriptionHtml": "",
            "vendor": "Acme",
            "productType": "Kitchen",
            "tags": [],
            "status": "ACTIVE",
            "requiresSellingPlan": False,
            "updatedAt": stamp(),
            "published": True,
            "pictures": [],
            "fields": {},
        } | fields
        product["variants"] = [self._variant(product, n, one) for n, one in enumerate(variants, 1)]
        return [Item(handle, variant["number"]) for variant in product["variants"]]

    def _variant(self, product, position, fields):
        id = self.new_id()
        self.variants[id] = {
            "number": id,
            "of": product,
            "position": position,
            "price": "100.00",
            "selectedOptions": [{"name": "Title", "value": "Default Title"}],
            "inventoryPolicy": "DENY",
            "updatedAt": product["updatedAt"],
            "tracked": True,
            "levels": {"1": 10, "2": 3},
        } | fields
        return self.variants[id]

    def online(self, variant):
        return sum(units for id, units in variant["levels"].items() if self.locations[id][1])

    def is_shown(self, product):
        return product["status"] in ("ACTIVE", "UNLISTED") and product["published"]

    def unit_prices(self, cart):
        """Discounts that don't combine leave only the best. A line gets one at most."""
        running = [
            one
            for one in self.discounts.values()
            if datetime.fromisoformat(one["startsAt"])
            <= datetime.now(UTC)
            < datetime.fromisoformat(one["endsAt"])
        ]
        choices = [
            [one for one in running if one["combinesWith"].get("productDiscounts")],
            *([i] for i in running),
        ]

        def price(line, discounts):
            listed = Decimal(self.variants[line["variant"]]["price"])
            own = [one for one in discounts if line["variant"] in one["variants"]]
            offs = (
                one["off"] or (listed * one["share"]).quantize(Decimal("0.01"), "ROUND_DOWN") for one in own
            )
            return listed - max(offs, default=0)

        best = min(choices, key=lambda some: sum(price(line, some) * line["quantity"] for line in cart))
        return [price(line, best) for line in cart]

    def open_cart(self):
        self.carts[token := f"{secrets.token_urlsafe(12)}?key={secrets.token_hex(8)}"] = []
        return token

    def put(self, token, variant_id, quantity, attributes=()):
        line = {"id": gid("CartLine", self.new_id()), "variant": variant_id, "attributes": list(attributes)}
        self.carts[token].append(line := line | {"quantity": quantity})
        return line

    def order(self, item, customer="7", lines=1, **fields):
        id, price = self.new_id(), Decimal(self.variants[item.variant_id]["price"])
        line = {
            "title": self.products[item.product_id]["title"],
            "quantity": 1,
            "currentQuantity": 1,
            "variant": {"id": gid("ProductVariant", item.variant_id)},
            "product": {"handle": item.product_id},
            "originalUnitPriceSet": bag(price, self.currency),
            "taxLines": [{"priceSet": bag(1, self.currency)}],
            "discountAllocations": [],
        }
        self.orders[id] = {
            "id": gid("Order", id),
            "name": f"#{id}",
            "test": False,
            "processedAt": stamp(),
            "updatedAt": stamp(),
            "displayFulfillmentStatus": "UNFULFILLED",
            "taxesIncluded": False,
            "email": f"customer{customer}@example.com",
            "customer": {"id": gid("Customer", customer)},
            "shippingAddress": {
                "formatted": ["1 Example Street", "Springfield"],
                "name": "Gift Recipient",
                "countryCodeV2": "US",
                "provinceCode": "IL",
            },
            "billingAddress": {"name": "Pat Example"},
            "customerAcceptsMarketing": True,
            "totalPriceSet": bag((price + 1) * lines + 5, self.currency),
            "totalTaxSet": bag(lines, self.currency),
            "totalRefundedSet": bag(0, self.currency),
            "lines": [dict(line) for _ in range(lines)],
            "fulfillments": [],
            "customAttributes": [],
        } | fields
        return id

    # What the contract calls its backstage.

    async def add_product(self, title, price, stock):
        return self.add(title, [{"price": f"{price:.2f}", "levels": {"1": stock, "2": 3}}])[0]

    async def set_price(self, item, price):
        self.variants[item.variant_id].update(price=f"{price:.2f}", updatedAt=stamp())

    async def sell(self, item, units):
        self.variants[item.variant_id]["levels"]["1"] -= units
        self.products[item.product_id]["updatedAt"] = stamp()

    async def delete(self, item):
        for variant in self.products.pop(item.product_id)["variants"]:
            del self.variants[variant["number"]]

    async def prices(self, item):
        return {self.currency: Decimal(self.variants[item.variant_id]["price"])}

    async def stock(self, item):
        return self.online(self.variants[item.variant_id])

    async def title_on_sale(self, item):
        product = self.products[item.product_id]
        return product["title"] if self.is_shown(product) else None

    async def new_cart(self, item, quantity):
        self.put(token := self.open_cart(), item.variant_id, quantity)
        return token

    async def cart(self, id, checkout_url):
        cart = self.carts[checkout_url.removeprefix(f"{SITE}/cart/c/") or id]
        priced = zip(cart, self.unit_prices(cart), strict=True)
        return {line["variant"]: (line["quantity"], price) for line, price in priced if line["quantity"]}

    async def place_order(self, item):
        customer = self.new_id()
        await self.sell(item, 1)
        return self.order(item, customer), Principal.customer(
            customer, email=f"customer{customer}@example.com"
        )

    async def ship(self, order_id, **fields):
        label = {"company": "Post", "number": "T1", "url": "https://post.example/T1"}
        parcel = {"status": "SUCCESS", "createdAt": stamp(), "trackingInfo": [label]} | fields
        self.orders[order_id].update(
            displayFulfillmentStatus="FULFILLED", fulfillments=[parcel], updatedAt=stamp()
        )

    async def is_cancelled(self, order_id):
        return "cancelledAt" in self.orders[order_id]

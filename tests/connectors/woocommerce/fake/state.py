"""What a fake WooCommerce holds, and its rules for prices, stock and orders."""

import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from html import escape, unescape
from urllib.parse import quote

KEYS = {"ck_test_rw": "cs_test_rw", "ck_test_ro": "cs_test_ro"}
LOCAL = timedelta(hours=9)  # the store's time zone, which a date without the GMT flag is in
UNCATEGORIZED = {"id": 15, "name": "Uncategorized", "slug": "uncategorized"}
SOLD = {
    "status": "publish",
    "sku": "",
    "regular_price": "",
    "sale_price": "",
    "date_on_sale_from_gmt": None,
    "date_on_sale_to_gmt": None,
    "tax_status": "taxable",
    "tax_class": "",
    "manage_stock": False,
    "stock_quantity": None,
    "stock_status": "instock",
    "backorders": "no",
    "attributes": [],
    "meta_data": [],
    "menu_order": 0,
}
PRODUCT = SOLD | {
    "type": "simple",
    "name": "",
    "catalog_visibility": "visible",
    "post_password": "",
    "description": "",
    "short_description": "",
    "weight": "",
    "dimensions": {"length": "", "width": "", "height": ""},
    "average_rating": "0",
    "rating_count": 0,
    "categories": [UNCATEGORIZED],
    "brands": [],
    "tags": [],
    "images": [],
    "grouped_products": [],
}
VARIATION = SOLD | {"type": "variation", "image": None}
_SETTINGS = {
    "currency": "USD",
    "price_num_decimals": "2",
    "default_country": "US:CA",
    "store_postcode": "",
    "store_city": "",
    "calc_taxes": "no",
    "enable_coupons": "yes",
    "weight_unit": "lbs",
    "dimension_unit": "in",
    "prices_include_tax": "no",
    "tax_display_shop": "excl",
    "tax_display_cart": "excl",
    "shipping_tax_class": "",
    "checkout_page_id": "7",
    "feature_cost_of_goods_sold_enabled": "no",
}
_HOLDS_STOCK = ("processing", "on-hold", "completed", "refunded")


class WpError(Exception):
    def __init__(self, status, code, message=""):
        self.status, self.body = (
            status,
            {"code": code, "message": message or code, "data": {"status": status}},
        )


def slug(name):
    return quote("-".join(re.findall(r"\w+", unescape(name).replace("'", "").lower()))).lower()


def escaped(text):
    """As WordPress stores a name."""
    return escape(unescape(text), quote=False)


class Woo:
    def __init__(self, url="http://127.0.0.1"):
        self.url, self.next_id, self.time = url, 100, None
        self.settings = dict(_SETTINGS)
        self.products, self.orders, self.sessions = {}, {}, {}  # products has the variations too
        self.tables = defaultdict(dict)  # coupons, taxes, webhooks and the like, by route
        self.tables["products/categories"][15] = UNCATEGORIZED
        self.requests, self.deliveries = [], []
        self.fault = lambda request: None  # may raise, or answer in the store's place
        self.after = lambda request: None  # may raise once the request has been carried out
        self.lists_variations = self.pretty_permalinks = True
        self.shown_markup = 1  # a pricing plugin's

    def now(self, shift=timedelta()):
        return f"{(self.time or datetime.now(UTC)) + shift:%Y-%m-%dT%H:%M:%S}"

    def new_id(self):
        self.next_id += 1
        return self.next_id - 1

    def stamped(self, **row):
        return {"id": self.new_id(), "date_created_gmt": self.now(), "date_modified_gmt": self.now()} | row

    def parent(self, row):
        return self.products[row["parent_id"]] if row["type"] == "variation" else row

    def children(self, row):
        own = (one for one in self.products.values() if one.get("parent_id") == row["id"])
        return sorted((one for one in own if one["status"] != "trash"), key=lambda one: one["menu_order"])

    def touch(self, row):
        row["date_modified_gmt"] = self.parent(row)["date_modified_gmt"] = self.now()

    def parts(self, row):
        """What its price comes from."""
        if row["type"] == "grouped":
            return [self.products[id] for id in row["grouped_products"]]
        return self.children(row) if row["type"] == "variable" else [row]

    def is_on_sale(self, row):
        starts, ends = row["date_on_sale_from_gmt"], row["date_on_sale_to_gmt"]
        return row["sale_price"] != "" and (starts or "") <= self.now() <= (ends or "9")

    def price(self, row):
        prices = (one["sale_price" if self.is_on_sale(one) else "regular_price"] for one in self.parts(row))
        return min(filter(None, prices), key=Decimal, default="")

    def is_purchasable(self, row):
        return row["type"] not in ("grouped", "external") and self.price(row) != ""

    def tax_rate(self, row=SOLD):
        if self.settings["calc_taxes"] == "no" or row["tax_status"] != "taxable":
            return Decimal(0)
        name = self.parent(row)["tax_class"] if row["tax_class"] == "parent" else row["tax_class"]
        country, _, state = self.settings["default_country"].partition(":")
        rates = [
            rate
            for rate in self.tables["taxes"].values()
            if rate["class"] == (name or "standard") and rate["country"] in ("", country)
            if rate["state"] in ("", state)
        ]
        rates.sort(key=lambda rate: bool(rate["state"]))
        return sum({rate["priority"]: Decimal(rate["rate"]) for rate in rates}.values(), Decimal(0)) / 100

    def net(self, row, entered):
        has_tax = self.settings["prices_include_tax"] == "yes"
        return Decimal(entered or 0) / (1 + self.tax_rate(row) * has_tax)

    def shown(self, row, entered, place):
        with_tax = self.settings[f"tax_display_{place}"] == "incl"
        return self.net(row, entered) * (1 + self.tax_rate(row) * with_tax) * self.shown_markup

    def minor(self, **amounts):
        """As the Store API gives money."""
        digits = int(self.settings["price_num_decimals"])
        whole = {n: str(Decimal(a).scaleb(digits).quantize(1, ROUND_HALF_UP)) for n, a in amounts.items()}
        return whole | {"currency_code": self.settings["currency"], "currency_minor_unit": digits}

    def counter(self, row):
        """The record whose count it draws on, if any."""
        return next((one for one in (row, self.parent(row)) if one["manage_stock"]), None)

    def stock_status(self, row):
        if not (counter := self.counter(row)):
            return row["stock_status"]
        if counter["stock_quantity"] > 0:
            return "instock"
        return "outofstock" if counter["backorders"] == "no" else "onbackorder"

    def most(self, row):
        counter = self.counter(row)
        return counter["stock_quantity"] if counter and counter["backorders"] == "no" else 9999

    def order_line(self, row, quantity, chosen=None, off=0):
        parent, subtotal = self.parent(row), self.net(row, self.price(row)) * quantity
        # An order that staff make has a blank for what the variation leaves open.
        blank = {one["name"]: "" for one in parent["attributes"] if one["variation"]}
        chosen = chosen or blank | {
            one["name"]: one["option"] for one in row["attributes"] if "option" in one
        }
        return {
            "id": self.new_line_id(),
            "product_id": parent["id"],
            "variation_id": 0 if row is parent else row["id"],
            "name": self.name(row),
            "parent_name": None if row is parent else parent["name"],
            "sku": row["sku"],
            "quantity": quantity,
            "subtotal": subtotal,
            "total": subtotal - off,
            "total_tax": (subtotal - off) * self.tax_rate(row),
            "meta_data": [{"key": slug(n), "display_key": n, "display_value": v} for n, v in chosen.items()],
        }

    def new_line_id(self):
        self.tables["lines"][id := len(self.tables["lines"]) + 1] = True
        return id

    def name(self, row):
        values = ", ".join(one["option"] for one in row["attributes"] if "option" in one)
        return self.parent(row)["name"] + (f" - {values}" if values else "")

    def add_order(self, lines, **fields):
        order = self.stamped(status="pending", customer_id=0, line_items=lines, refunds=[], fee_lines=[])
        order |= {"billing": {}, "shipping": {}, "shipping_lines": [], "currency": self.settings["currency"]}
        order |= {"date_paid_gmt": None, "date_completed_gmt": None, "meta_data": []} | fields
        self.orders[order["id"]] = order
        return order

    def set_status(self, order, status):
        """From any status to any other. It moves stock, and never money."""
        moved = (order["status"] in _HOLDS_STOCK) - (status in _HOLDS_STOCK)
        for line in order["line_items"] if moved else ():
            row = self.products.get(line["variation_id"] or line["product_id"])
            if row and (counter := self.counter(row)):
                counter["stock_quantity"] += moved * line["quantity"]
                self.touch(counter)
        order |= {"status": status, "date_modified_gmt": self.now()}
        if status == "completed":
            order |= {"date_completed_gmt": self.now(), "date_paid_gmt": order["date_paid_gmt"] or self.now()}

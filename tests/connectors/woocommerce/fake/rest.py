"""The keyed REST API, with the writes that it accepts and ignores."""

import hmac
import json
from base64 import b64encode
from copy import deepcopy
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

from tests.connectors.woocommerce.fake.routing import page_of, route
from tests.connectors.woocommerce.fake.state import PRODUCT, UNCATEGORIZED, VARIATION, WpError, escaped, slug

V3 = "/wc/v3"
_TERMS = ("categories", "tags", "brands")
_PRICES = ("regular_price", "sale_price")
_TABLES = (
    r"coupons|taxes|webhooks|customers|products/(?:tags|brands|categories)|shipping/zones(?:/\d+/methods)?"
)
_NEW = {
    "coupons": {
        "amount": "0",
        "discount_type": "fixed_cart",
        "date_expires_gmt": None,
        "usage_count": 0,
        "usage_limit": None,
        "usage_limit_per_user": None,
        "product_categories": [],
        "minimum_amount": "0",
        "free_shipping": False,
        "individual_use": False,
        "exclude_sale_items": False,
        "meta_data": [],
    },
    "taxes": {"country": "", "state": "", "postcodes": [], "cities": [], "priority": 1, "compound": False}
    | {"class": "standard"},
    "webhooks": {"status": "active"},
}


def product_json(woo, row, as_edited=False):
    """A write is answered with the fields as stored, and a read with them as a page would show them."""
    parent, counter = woo.parent(row), woo.counter(row)
    shown = deepcopy(row) | {
        "price": woo.price(row),
        "purchasable": woo.is_purchasable(row),  # for staff, whatever its status
        "manage_stock": counter is row or (bool(counter) and "parent"),
        "stock_quantity": counter and counter["stock_quantity"],
        "stock_status": woo.stock_status(row),
        "backorders_allowed": (counter or row)["backorders"] != "no",
    }
    cost = shown.pop("cost", 0)
    if woo.settings["feature_cost_of_goods_sold_enabled"] == "yes":
        shown["cost_of_goods_sold"] = {"total_value": cost or parent.get("cost", 0)}
    if row is parent:
        shown["variations"] = [one["id"] for one in woo.children(row)]
        shown["permalink"] = f"{woo.url}/product/{row['slug']}/"
    if row is parent and not as_edited:
        shown["average_rating"] = f"{Decimal(row['average_rating']):.2f}"
        for name in ("description", "short_description"):
            shown[name] = row[name] if row[name][:1] in "<" else f"<p>{row[name]}</p>\n"
    return shown


def _find(woo, id, status=404):
    if id not in woo.products:
        raise WpError(status, "woocommerce_rest_product_invalid_id", "Invalid ID.")
    return woo.products[id]


def _merge_meta(row, body):
    merged = {one["key"]: one for one in (*row["meta_data"], *body.get("meta_data", ()))}
    row["meta_data"] = list(merged.values())


def _save(woo, row, body):
    if odd := [name for name in _PRICES if not isinstance(body.get(name, ""), str)]:
        raise WpError(400, "rest_invalid_param", f"Invalid parameter(s): {odd[0]}")
    for name, value in body.items():
        if name in _PRICES:
            row[name] = "" if row["type"] in ("variable", "grouped") else value.replace(",", "")
        elif name == "brands" and not value:
            pass
        elif name in _TERMS:
            value = [one for one in value if one["id"] in woo.tables[f"products/{name}"]]
            terms = sorted(
                (woo.tables[f"products/{name}"][one["id"]] for one in value), key=lambda t: t["name"]
            )
            row[name] = [{key: term[key] for key in UNCATEGORIZED} for term in terms]
        elif name == "name":
            row[name] = escaped(value)
        elif name == "attributes":
            defaults = {"id": 0} | ({} if "parent_id" in row else {"visible": False, "variation": False})
            row[name] = [defaults | ({} if "parent_id" in row else {"position": 0}) | one for one in value]
        elif name == "cost_of_goods_sold":
            if woo.settings["feature_cost_of_goods_sold_enabled"] == "yes":
                row["cost"] = value["values"][0]["defined_value"]
        elif name.startswith("date_on_sale"):
            row[name] = value or None
        elif name in row and name != "meta_data":
            row[name] = value
    _merge_meta(row, body)
    row["stock_quantity"] = (row["stock_quantity"] or 0) if row["manage_stock"] else None
    if row["sale_price"] and Decimal(row["sale_price"]) >= Decimal(row["regular_price"] or 0):
        row["sale_price"] = ""
    if row.get("categories") == []:
        row["categories"] = [UNCATEGORIZED]
    woo.touch(row)
    as_product = product_json(woo, row) | {"name": woo.name(row)}
    deliver(woo, "product.updated", as_product)
    return product_json(woo, row, as_edited=True)


def deliver(woo, topic, record):
    """The deliveries are only collected: address, headers and body."""
    for hook in woo.tables["webhooks"].values():
        if hook["topic"] == topic and hook["status"] == "active":
            body = json.dumps(record).encode()
            headers = {"X-WC-Webhook-Topic": topic, "X-WC-Webhook-Signature": signature(hook["secret"], body)}
            woo.deliveries.append((hook["delivery_url"], headers, body))


def signature(secret, body):
    return b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()


def _listed(woo, request, rows):
    status = request.query.get("status")
    rows = [row for row in rows if (row["status"] == status if status else row["status"] != "trash")]
    rows = [row for row in rows if request.query.get("slug") in (None, row.get("slug"))]
    return [product_json(woo, row) for row in page_of(request, rows)]


@route("GET", f"{V3}/products")
def products(woo, request):
    return _listed(woo, request, [row for row in woo.products.values() if "parent_id" not in row])


@route("GET", rf"{V3}(?:/products/(\d+))?/variations")
def variations(woo, request, parent):
    if not parent and not woo.lists_variations:
        raise WpError(404, "rest_no_route")
    rows = [row for row in woo.products.values() if "parent_id" in row and parent in (None, row["parent_id"])]
    return _listed(woo, request, rows)


@route("POST", rf"{V3}/products(?:/(\d+)/variations)?")
def add_product(woo, request, parent):
    own = VARIATION | {"parent_id": parent, "tax_class": "parent"} if parent else PRODUCT
    row = woo.stamped(**deepcopy(own)) | ({} if parent else {"slug": slug(request.body["name"])})
    row["type"] = request.body.get("type", row["type"])
    woo.products[row["id"]], request.status = row, 201
    return _save(woo, row, request.body)


@route("GET PUT DELETE", rf"{V3}/products/(?:\d+/variations/)?(\d+)")
def product(woo, request, id):
    row = _find(woo, id)
    if request.method == "PUT":
        return _save(woo, row, request.body)
    shown = product_json(woo, row, as_edited=request.method == "DELETE")
    if request.method == "DELETE":
        woo.touch(row)
        row["status"] = "trash"
        for gone in [*woo.children(row), row] if request.query.get("force") else ():
            del woo.products[gone["id"]]
    return shown


@route("POST", rf"{V3}/products(?:/(\d+)/variations)?/batch")
def batch(woo, request, parent):
    if len(request.body["update"]) > 100:
        raise WpError(413, "woocommerce_rest_request_entity_too_large")
    answers = []
    for body in request.body["update"]:
        try:
            if (row := _find(woo, body["id"], 400)).get("parent_id") != parent:
                raise WpError(404, "woocommerce_rest_invalid_product_id")
            answers.append(_save(woo, row, body))
        except WpError as error:
            answers.append({"id": body["id"], "error": error.body})
    return {"update": answers} if answers else []


def _amounts(request, value):
    """Every Decimal as text, with as many places as `dp` says."""
    if isinstance(value, Decimal):
        return str(value.quantize(Decimal(1).scaleb(-int(request.query.get("dp", 2))), ROUND_HALF_UP))
    if isinstance(value, dict):
        return {name: _amounts(request, one) for name, one in value.items()}
    return [_amounts(request, one) for one in value] if isinstance(value, list) else value


def order_json(woo, request, order):
    def total(name, field="total"):
        return sum((Decimal(line[field]) for line in order[name]), Decimal(0))

    extras = total("shipping_lines") + total("fee_lines")
    tax = round(total("line_items", "total_tax"), 2)
    sums = {
        "total": round(total("line_items") + extras + tax, 2),
        "total_tax": tax,
        "discount_total": total("line_items", "subtotal") - total("line_items"),
        "shipping_total": total("shipping_lines"),
        "refunds": [{"id": one["id"], "total": -one["amount"]} for one in order["refunds"]],
    }
    return _amounts(request, order | sums | {"number": str(order["id"])})


@route("GET", f"{V3}/orders")
def orders(woo, request):
    in_trash = request.query.get("status") == "trash"
    rows = [row for row in woo.orders.values() if (row["status"] == "trash") == in_trash]
    if "customer" in request.query:
        rows = [row for row in rows if row["customer_id"] == int(request.query["customer"])]
    return [order_json(woo, request, row) for row in page_of(request, rows)]


@route("POST", f"{V3}/orders")
def add_order(woo, request):
    body, lines = dict(request.body), []
    for line in body.pop("line_items"):
        row = woo.products[line.get("variation_id") or line["product_id"]]
        lines.append(made := woo.order_line(row, line["quantity"]))
        made |= {name: Decimal(line[name]) for name in ("subtotal", "total") if name in line}
        made["meta_data"] += [
            {"key": one["key"], "display_key": one["key"], "display_value": one["value"]}
            for one in line.get("meta_data", ())
        ]
    is_paid, status = body.pop("set_paid", False), body.pop("status", "pending")
    order = woo.add_order(lines, date_paid_gmt=woo.now() if is_paid else None, **body)
    woo.set_status(order, "processing" if is_paid else status)
    request.status = 201
    return order_json(woo, request, order)


@route("GET PUT DELETE", rf"{V3}/orders/(\d+)")
def order(woo, request, id):
    if not (row := woo.orders.get(id)):
        raise WpError(404, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.")
    if request.method == "PUT":
        woo.set_status(row, request.body["status"])
    elif request.method == "DELETE":
        row["status"] = "trash"
    return order_json(woo, request, row)


@route("GET POST", rf"{V3}/orders/(\d+)/refunds")
def refunds(woo, request, id):
    row = woo.orders[id]
    if request.method == "GET":
        return _amounts(request, page_of(request, row["refunds"]))
    lines = [
        {
            "total": -Decimal(one["refund_total"]),
            "meta_data": [{"key": "_refunded_item_id", "value": str(one["id"])}],
        }
        for one in request.body.get("line_items", ())
    ]
    refund = {"id": woo.new_id(), "amount": Decimal(request.body["amount"]), "line_items": lines}
    row["refunds"].insert(0, refund)
    row["date_modified_gmt"], request.status = woo.now(), 201
    if sum(one["amount"] for one in row["refunds"]) == Decimal(order_json(woo, request, row)["total"]):
        woo.set_status(row, "refunded")
    return _amounts(request, refund)


@route("GET", rf"{V3}/settings/\w+")
def settings(woo, request):
    return [{"id": f"woocommerce_{name}", "value": value} for name, value in woo.settings.items()]


@route("GET PUT", rf"{V3}/settings/\w+/woocommerce_(\w+)")
def setting(woo, request, name):
    woo.settings[name] = request.body.get("value", woo.settings[name])
    return {"id": f"woocommerce_{name}", "value": woo.settings[name]}


@route("PUT", rf"{V3}/shipping/zones/\d+/locations")
def zone_locations(woo, request):
    """Every zone covers every cart."""
    return request.body


@route("GET", f"{V3}/data/currencies/current")
def currency(woo, request):
    return {"code": woo.settings["currency"]}


def _record(request, table, row):
    body = dict(request.body)
    if "date_expires" in body:
        row["date_expires_gmt"] = f"{datetime.fromisoformat(body.pop('date_expires')).astimezone(UTC):%FT%T}"
    row |= body | ({"code": body["code"].lower()} if "code" in body else {})
    if table.startswith("products/") and "name" in body:
        row |= {"name": escaped(body["name"]), "slug": slug(body["name"])}
    if "settings" in body:
        row |= {"enabled": True, "settings": {name: {"value": one} for name, one in body["settings"].items()}}
    shown = {name: value for name, value in row.items() if name not in ("secret", "password")}
    return shown | {name: f"{Decimal(row[name]):.2f}" for name in ("amount", "minimum_amount") if name in row}


@route("GET POST", f"{V3}/({_TABLES})")
def records(woo, request, table):
    rows, query = list(woo.tables[table].values()), request.query
    if request.method == "GET":
        rows = [row for row in rows if query.get("search", "").lower() in row.get("name", "").lower()]
        rows = [row for row in rows if "code" not in query or row["code"] == query["code"].lower()]
        return [_record(request, table, row) for row in page_of(request, rows)]
    if "code" in request.body and any(row["code"] == request.body["code"].lower() for row in rows):
        raise WpError(400, "woocommerce_rest_coupon_code_already_exists")
    # These are no posts, and have ids of their own.
    row = {"id": max(woo.tables[table], default=int(table == "customers")) + 1} | deepcopy(
        _NEW.get(table, {})
    )
    woo.tables[table][row["id"]], request.status = row, 201
    if table == "webhooks":
        woo.deliveries.append((request.body["delivery_url"], {}, f"webhook_id={row['id']}".encode()))
    return _record(request, table, row)


@route("GET PUT DELETE", rf"{V3}/({_TABLES})/(\d+)")
def record(woo, request, table, id):
    rows = woo.tables[table]
    return _record(request, table, rows.pop(id) if request.method == "DELETE" else rows[id])

"""The fake gives the answers that a real WooCommerce 10.5.0 gave, when asked the same things in order.

It starts with the products of exchanges 1 and 8. It gives fewer fields, and each that it gives must be equal.
"""

import gzip
import json
import re
from base64 import b64encode
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest

from shopclerk.connectors.site.platforms import _woocommerce_product
from shopclerk.connectors.woocommerce.api import oauth_signature
from shopclerk.connectors.woocommerce.orders import ORDER_FIELDS
from shopclerk.connectors.woocommerce.products import PRODUCT_FIELDS
from tests.connectors.woocommerce.fake import rest, storefront
from tests.connectors.woocommerce.fake.server import handle
from tests.connectors.woocommerce.fake.state import PRODUCT, VARIATION, Woo
from tests.support.shared import shared_file

LEFT_OUT = {
    9: "a variation read by the route for products, in another shape; the connector never asks that",
    50: "the Store API's categories, which the connector doesn't use",
    51: "the text of WordPress's pages",
    96: "an order's notes, which are prose",
    **dict.fromkeys(range(101, 108), "OPTIONS schemas, which the connector never asks for"),
}
TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.SIGNATURE")
IN_THE_BROWSER = {70, 71, 72, 73, 75, 76, 78, 79, 80}
UNCOMPARED = {"message", "key", "permalink", "slug"}  # prose, a cart line's hash, and addresses
CLOCKED = re.compile("date_(created|modified|paid|completed)_gmt")


@pytest.fixture(scope="module")
def exchanges():
    with gzip.open(shared_file("woocommerce_exchanges.jsonl.gz"), "rt") as lines:
        return {one["number"]: one for one in map(json.loads, lines)}


def seeded(exchanges):
    woo = Woo("http://127.0.0.1:8671")
    for defaults, rows in ((PRODUCT | {"slug": ""}, exchanges[1]["body"]), (VARIATION, exchanges[8]["body"])):
        for row in sorted(rows, key=lambda row: row["id"]):
            kept = [*defaults, "id", "date_created_gmt", "date_modified_gmt"] + ["parent_id"] * (
                "image" in row
            )
            woo.products[row["id"]] = {name: row[name] for name in kept}
    for row in woo.products.values():  # as they are stored
        row |= {
            n: re.sub(r"^<p>|</p>\n$", "", row[n]) for n in ("description", "short_description") if n in row
        }
        row |= {"average_rating": "0"} if "average_rating" in row else {}
    woo.next_id = 35
    return woo


def unrecorded_steps(woo, number):
    """What was done to the store between two exchanges, as the later answers show."""

    def put(route, **body):
        assert send(woo, "PUT", f"/wp-json/wc/v3/{route}", body)[0] == 200

    if number == 44:
        put("products/21", regular_price="20")
    elif number == 52:
        put("products/11/variations/29", manage_stock=True, stock_quantity=9)
        woo.new_id()
    elif number == 99:
        put("products/14", regular_price="20")
    elif number == 100:
        put("products/11/variations/34", regular_price="46")
    elif number == 108:
        woo.settings["currency"] = "KRW"
    elif number == 109:
        woo.settings["price_num_decimals"] = "0"
    elif number == 110:
        woo.settings |= {"currency": "USD", "price_num_decimals": "2", "calc_taxes": "yes"}
        woo.settings["tax_display_shop"] = "incl"
        send(woo, "POST", "/wp-json/wc/v3/taxes", {"rate": "10"})


def send(woo, method, path, body):
    headers = {"X-Forwarded-Proto": "https", "Authorization": basic("ck_test_rw", "cs_test_rw")}
    return handle(woo, method, path, headers, body)


def basic(*pair):
    return "Basic " + b64encode(":".join(pair).encode()).decode()


def differences(ours, theirs, place=""):
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours.keys() - UNCOMPARED:
            if name not in theirs:
                yield f"{place}.{name} is made up"
            elif CLOCKED.fullmatch(name):
                yield from differences(bool(ours[name]), bool(theirs[name]), f"{place}.{name}")
            elif name == "meta_data":
                yield from differences(_shown(ours[name]), _shown(theirs[name]), f"{place}.{name}")
            elif name != "id" or "quantity" not in ours or "key" in ours:  # not an order line's
                yield from differences(ours[name], theirs[name], f"{place}.{name}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        if place.endswith(".variation"):  # in no fixed order
            ours, theirs = (sorted(one, key=lambda pair: pair["attribute"]) for one in (ours, theirs))
        for number, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif ours != theirs or type(ours) is not type(theirs):
        yield f"{place} is {ours!r:.80}, not {theirs!r:.80}"


def _shown(meta):
    """Without WordPress's own book-keeping. Only a line's is ever shown."""
    return sorted(
        (one["display_key"], one["display_value"])
        for one in meta
        if "display_key" in one and one["key"][0] != "_"
    )


def replay(woo, exchanges):
    """Yields each exchange's number, and how the fake's answer differs."""
    tokens, cookie = {}, ""  # ours, by the recorded session
    for number, exchange in exchanges.items():
        if number in LEFT_OUT:
            continue
        _set_clock(woo, exchange)
        unrecorded_steps(woo, number)
        if "raw_body" in exchange:
            yield number, list(_delivery_differences(woo.deliveries[-1], exchange))
            continue
        text = TOKEN.sub(
            lambda m: tokens[storefront.claims_of(m[0])["user_id"]], json.dumps(exchange["request"])
        )
        asked, recorded = json.loads(text), dict(exchange["headers"])
        headers = asked["headers"] | (
            {"Authorization": basic(*asked["basic_auth"])} if asked["basic_auth"] else {}
        )
        headers |= {"Cookie": cookie} if number in IN_THE_BROWSER else {}
        status, answered, body = handle(woo, asked["method"], asked["path"], headers, asked["body"])
        cookie = answered.get("set-cookie", cookie) if number in IN_THE_BROWSER else cookie
        found = [*differences(status, exchange["status"], "status")]
        found += [] if isinstance(body, str) else differences(body, exchange["body"])
        for name in ("x-wp-total", "x-wp-totalpages"):
            found += differences(answered.get(name), recorded.get(name), name)
        if status < 400 and "cart-token" in recorded:
            session = storefront.claims_of(recorded["cart-token"])["user_id"]
            earlier = {storefront.claims_of(token)["user_id"]: theirs for theirs, token in tokens.items()}
            ours = earlier.get(storefront.claims_of(answered["cart-token"])["user_id"])
            found += differences(ours, session if session in tokens else None, "session")
            tokens[session] = answered["cart-token"]
        yield number, found


def _set_clock(woo, exchange):
    """To the latest moment that the recording has shown."""
    moments = re.findall(r'"date_modified_gmt": "([^"]+)"', json.dumps(exchange.get("body")))
    moments = [datetime.fromisoformat(one).replace(tzinfo=UTC) for one in moments]
    if "request" in exchange and (token := dict(exchange["headers"]).get("cart-token")):
        moments.append(datetime.fromtimestamp(storefront.claims_of(token)["iat"], UTC))
    woo.time = max(filter(None, [woo.time, *moments]))


def _delivery_differences(delivery, exchange):
    (_, headers, body), theirs = delivery, exchange["raw_body"].encode()
    for name in ("X-WC-Webhook-Topic", "X-WC-Webhook-Signature"):
        yield from differences(name in headers, name in exchange["headers"], name)
    if not headers:
        yield from differences(body, theirs)
        return
    yield from differences(headers["X-WC-Webhook-Topic"], exchange["headers"]["X-WC-Webhook-Topic"])
    yield from differences(
        rest.signature(exchange["secret"], theirs), exchange["headers"]["X-WC-Webhook-Signature"]
    )
    ours = {name: json.loads(body)[name] for name in ("id", "type", "name", "regular_price")}
    yield from differences(ours, json.loads(theirs))


def test_the_fake_reproduces_the_recorded_exchanges(exchanges):
    found = dict(replay(seeded(exchanges), exchanges))
    assert {number: faults for number, faults in found.items() if faults} == {}
    assert (len(found), len(exchanges)) == (100, 111)


def test_a_fake_that_answers_otherwise_is_caught(exchanges):
    woo = seeded(exchanges)
    woo.shown_markup = 2
    assert ".prices.price is '3960', not '1980'" in dict(replay(woo, exchanges))[110]


def test_the_fake_gives_every_field_that_the_connector_asks_for(exchanges):
    """So that none escapes the comparison. Costs were switched off in the recorded store."""
    woo = seeded(exchanges)
    send(woo, "POST", "/wp-json/wc/v3/orders", exchanges[87]["request"]["body"])
    for route, asked in (("products", PRODUCT_FIELDS), ("orders", ORDER_FIELDS)):
        row = send(woo, "GET", f"/wp-json/wc/v3/{route}", None)[2][0]
        assert set(asked["_fields"].split(",")) - row.keys() <= {"cost_of_goods_sold"}


async def test_products_have_the_ids_and_words_that_a_site_import_gives_them(exchanges, woo, connector):
    woo.products = seeded(exchanges).products
    variations = {row["id"]: row for row in exchanges[46]["body"]}
    public = [_woocommerce_product(row, variations) for row in exchanges[44]["body"]]
    synced = (await connector.source.lookup([product.id for product in public])).items

    def facts(product):
        ids = {variant.id.partition("/")[0] for variant in product.variants}
        return product.id, ids, product.title, product.description, product.category, product.tags

    assert len(public) == 18 and [facts(one.product) for one in synced] == [*map(facts, public)]


def test_our_oauth_signature_is_the_one_that_woocommerce_accepted(exchanges):
    address = urlsplit(exchanges[18]["request"]["path"])
    query = dict(parse_qsl(address.query))
    accepted = query.pop("oauth_signature")
    assert oauth_signature("GET", f"http://127.0.0.1:8671{address.path}", query, "cs_test_rw") == accepted

"""What WooCommerce's products and orders become."""

from datetime import timedelta
from decimal import Decimal

import pytest

from shopclerk.connectors import Money, Unavailable
from shopclerk.connectors.woocommerce import source
from shopclerk.core.db import now
from shopclerk.core.identity import Principal
from tests.connectors.woocommerce.fake.state import WpError


async def read(connector, *items):
    batch = await connector.source.lookup([item.product_id for item in items])
    listings = {listing.product.id: listing for listing in batch.items}
    return [listings.get(item.product_id) for item in items], batch.sales


async def drain(stream):
    batches = [batch async for batch in stream]
    return [item for batch in batches for item in batch.items], batches


def in_days(days):
    return f"{now() + timedelta(days):%Y-%m-%dT%H:%M:%S}"


async def test_variations_have_their_own_price_stock_and_cost_and_any_size_is_each_size(store, connector):
    await store.configure("advanced", feature_cost_of_goods_sold_enabled="yes")
    counted = {
        "manage_stock": True,
        "stock_quantity": 2,
        "cost_of_goods_sold": {"values": [{"defined_value": 4.1}]},
    }
    own, any_size, disabled = await store.add_shirt(
        ("10", "Blue", "S", counted),
        ("12.50", "Blue", None, {}),
        ("14", "Red", "S", {"status": "private"}),
        sizes=("S", "M", "L/XL"),
        manage_stock=True,
        stock_quantity=7,
    )
    [listing], _ = await read(connector, own)
    assert {v.id: (v.label, v.price.plain(), v.stock, v.for_sale) for v in listing.product.variants} == {
        own.variant_id: ("Blue / S", "10.00", 2, True),
        f"{any_size.variant_id}/M": ("Blue / M", "12.50", 7, True),
        f"{any_size.variant_id}/L%2FXL": ("Blue / L/XL", "12.50", 7, True),
        disabled.variant_id: ("Red / S", "14.00", 7, False),
    }
    assert {id: cost.plain() for id, cost in listing.costs.items()} == {own.variant_id: "4.10"}
    offers = await connector.offers.get([variant.id for variant in listing.product.variants])
    assert offers.keys() == {v.id for v in listing.product.variants if v.for_sale}


async def test_only_what_the_storefront_sells_is_on_sale(store, connector):
    kinds = {
        "린넨 셔츠 & 바지 - Men's": ({"manage_stock": False}, "active", "in_stock"),
        "Hidden": ({"catalog_visibility": "hidden"}, "draft", "in_stock"),
        "Draft": ({"status": "draft"}, "draft", "in_stock"),
        "Locked": ({"post_password": "open"}, "draft", "in_stock"),
        "Elsewhere": ({"type": "external", "manage_stock": False}, "active", "not_for_sale"),
        "Unpriced": ({"regular_price": ""}, "active", "not_for_sale"),
        "Gone": ({"manage_stock": False, "stock_status": "outofstock"}, "active", "sold_out"),
        "Later": ({"stock_quantity": 0, "backorders": "notify"}, "active", "backorder"),
    }
    items = [await store.add_product(title, 5, 1, **fields) for title, (fields, *_) in kinds.items()]
    listings, _ = await read(connector, *items)
    found = {one.product.title: [one.status, one.product.availability] for one in listings}
    assert found == {title: wanted for title, (_, *wanted) in kinds.items()}
    await store.delete(items[0])  # the Store API still answers for it by id, and calls it in stock
    assert (await read(connector, items[0]))[0] == [None]
    assert await connector.offers.get([item.variant_id for item in (items[0], items[2], *items[4:6])]) == {}


@pytest.mark.parametrize(
    ("entered", "shown", "prices"),
    [
        ("no", "incl", ["22.00", "19.80"]),
        ("yes", "excl", ["18.18", "16.36"]),
        ("yes", "incl", ["20.00", "18.00"]),
    ],
)
async def test_prices_are_as_the_shop_shows_them_even_for_drafts_and_sales_to_come(
    store, connector, entered, shown, prices
):
    taxed = await store.charge_tax(entered, shown) | {"sale_price": "18"}
    others = {"status": "draft"}, {"date_on_sale_from_gmt": in_days(2)}
    items = [await store.add_product("Beanie", 20, 1, **taxed | fields) for fields in ({}, *others)]
    listings, sales = await read(connector, *items)
    sale_of = {sale.variant_id: sale for sale in sales}
    found = [
        [one.product.variants[0].price.plain(), sale_of[one.product.id].price.plain()] for one in listings
    ]
    assert found == [prices] * 3
    assert [bool(sale_of[item.variant_id].starts_at) for item in items] == [False, False, True]


@pytest.mark.parametrize("decimals", ["0", "2"])
async def test_the_stores_decimals_scale_a_price_and_not_the_currencys(store, connector, decimals):
    await store.configure("general", currency="KRW", price_num_decimals=decimals)
    [listing], _ = await read(connector, await store.add_product("Shirt", 39000, 1))
    assert listing.product.variants[0].price == Money.of(39000, "KRW")


async def test_pages_miss_nothing_when_earlier_rows_are_deleted_meanwhile(store, connector, monkeypatch):
    monkeypatch.setattr(source, "PAGE", 3)
    items = [await store.add_product(f"Cup {n}", 5, 1) for n in range(8)]
    seen = []
    async for batch in connector.source.products(None):
        seen += [listing.product.id for listing in batch.items]
        if items[1].product_id in [listing.product.id for listing in batch.items]:
            await store.delete(items[0]), await store.delete(items[1])
    assert seen[-8:] == [item.product_id for item in items]


async def test_changes_are_asked_for_in_utc_and_bring_variations_the_trash_and_new_tax(woo, store, connector):
    woo.time = now() - timedelta(hours=1)  # within the nine hours that the store's zone would add
    [shirt] = await store.add_shirt(("10", "Blue", "S", {}))
    _, binned = await store.add_product("Old", 5, 1), await store.add_product("Binned", 5, 1)
    woo.time = None
    _, batches = await drain(connector.source.products(None))
    await store.set_price(shirt, 11), await store.delete(binned)
    changed, batches = await drain(connector.source.products(batches[-1].cursor))
    assert [one.product.variants[0].price.amount for one in changed] == [11]
    assert [id for batch in batches for id in batch.deleted] == [binned.product_id]
    await store.charge_tax()
    assert len((await drain(connector.source.products(batches[-1].cursor)))[0]) == 2


async def test_a_list_that_repeats_itself_is_an_outage_and_an_odd_record_is_skipped(
    woo, store, connector, monkeypatch
):
    monkeypatch.setattr(source, "PAGE", 2)
    odd, _ = await store.add_product("Odd", 5, 1), await store.add_product("Cup", 5, 1)
    woo.products[int(odd.product_id)]["dimensions"] = None
    listings, batches = await drain(connector.source.products(None))
    assert [one.product.title for one in listings] == ["Cup"]
    assert batches[0].skipped[0].startswith(f"Product {odd.product_id} can't be read")
    first_page = await store.rest("GET", "/products", order="asc")
    woo.fault = lambda request: request.path.endswith("/v3/products") and first_page  # a cache's
    with pytest.raises(Unavailable) as raised:
        await drain(connector.source.products(None))
    assert "same page twice" in raised.value.cause


async def test_the_store_apis_rate_limit_is_waited_for_and_is_never_a_refusal(woo, store, connector):
    item, refusals = await store.add_product("Cup", 5, 1), [1]

    def limit(request):
        if "/store/" in request.path and refusals and refusals.pop():
            request.answer_headers["RateLimit-Retry-After"] = "0"
            raise WpError(400, "rate_limit_exceeded")

    woo.fault = limit
    assert (await read(connector, item))[0][0].product.title == "Cup"
    refusals += [1] * 3
    with pytest.raises(Unavailable):
        await connector.carts.create()


async def test_an_orders_amounts_refunds_and_choices_arrive(store, connector):
    [shirt] = await store.add_shirt(("10", "Blue", None, {}), tax_status="none")
    line = {"product_id": int(shirt.product_id), "variation_id": int(shirt.variant_id), "quantity": 3}
    line |= {"subtotal": "30", "total": "27", "meta_data": [{"key": "Size", "value": "M"}]}
    id, customer = await store.place_order(
        shirt,
        line_items=[line],
        fee_lines=[{"name": "Wrapping", "total": "2", "tax_status": "none"}],
        shipping_lines=[{"method_id": "flat_rate", "method_title": "Post", "total": "0"}],
    )
    await store.ship(id)
    line_id = (await store.rest("GET", f"/orders/{id}"))["line_items"][0]["id"]
    refund = {"amount": "9.00", "api_refund": False, "line_items": [{"id": line_id, "refund_total": 9}]}
    await store.rest("POST", f"/orders/{id}/refunds", refund)
    [order] = await connector.orders.recent(customer)
    assert [one.amount for one in (order.total, order.discount, order.shipping, order.refunded)] == [
        29,
        3,
        2,
        9,
    ]
    [line], [shipment] = order.lines, order.shipments
    assert (line.title, line.label, line.variant_id) == ("Shirt", "Blue / M", f"{shirt.variant_id}/M")
    assert [one.amount for one in (line.price, line.discount, line.refunded)] == [10, 1, 3]
    assert (order.status, shipment.carrier) == ("shipped", "Post")
    assert (order.country, order.region, order.accepts_marketing) == ("US", "CA", None)
    assert abs(order.placed_at - now()) < timedelta(minutes=5) > abs(shipment.shipped_at - now())
    await store.rest("POST", f"/orders/{id}/refunds", {"amount": "20.00", "api_refund": False})
    [order] = await connector.orders.get([id])
    assert (order.status, order.total.amount, order.refunded.amount) == ("returned", 29, Decimal(29))


async def test_an_order_in_the_trash_is_cancelled_by_the_next_sync(store, owner):
    id, customer = await store.place_order(await owner.item())
    await owner.sync()
    await store.rest("DELETE", f"/orders/{id}")
    await owner.sync()
    assert (await owner.shop.after_sale.orders.get(customer, [id]))[id].status == "cancelled"


async def test_drafts_and_unpaid_checkouts_are_no_orders_and_customer_0_is_nobody(store, connector):
    item = await store.add_product("Cup", 5, 9)
    statuses = "checkout-draft", "pending", "failed", "on-hold"
    ids = [str((await store.order(item, status=status))["id"]) for status in statuses]
    orders = {order.id: order for order in (await drain(connector.source.orders(None)))[0]}
    assert [id in orders and orders[id].status for id in ids] == [False, False, "cancelled", "processing"]
    assert orders[ids[3]].customer_id == ""
    for id in ("0", "00", "-1", "guest"):
        assert await connector.orders.recent(Principal.customer(id)) == []
    assert await connector.orders.get([]) == await connector.orders.get(["0", "from a file"]) == []

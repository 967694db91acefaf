"""What is particular to Medusa, and the whole way from a chat to its database."""

import asyncio
from dataclasses import replace
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from shopclerk import Shop
from shopclerk.cli.main import app
from shopclerk.commerce.requests.customer import CustomerRequests
from shopclerk.commerce.requests.types import RequestDetails
from shopclerk.connectors import Unavailable
from shopclerk.connectors.medusa import PLUGIN, source
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import Principal
from shopclerk.testing import ScriptedModel, call
from tests.connectors.shops import Owner, write_shop
from tests.server.portal.client import portal_of
from tests.support.shop import Customer, handle, visit
from tests.support.staff import EDITOR


@pytest.fixture
async def owner(medusa, tmp_path):
    """Connected as an owner would, by the command."""
    folder = write_shop(tmp_path / "shop", wait=60)
    command = [
        "--shop",
        str(folder),
        "connect",
        "medusa",
        "--url",
        medusa.url,
        "--site",
        "https://shop.example",
    ]
    keys = "\n".join(medusa.secrets.values())
    await asyncio.to_thread(CliRunner().invoke, app, command, keys, catch_exceptions=False)
    async with Shop.open(folder, model=ScriptedModel()) as shop:
        yield Owner(shop, medusa)


async def test_a_price_proposed_in_chat_and_approved_in_the_portal_is_read_back_from_medusa(owner, medusa):
    item = await medusa.add_product("Juniper Kettle", 100, 10)
    await owner.sync()

    def propose(request):
        items = [{"id": handle(request, "Juniper Kettle"), "price": "89.90"}]
        return call(
            "propose_price_change", items=items, reason="Slow to sell", message="Proposed.", done=True
        )

    chat = Customer(owner.shop, await owner.shop.merchant.start(EDITOR))
    [card] = (await chat.ask("Put the Juniper Kettle at $89.90", propose)).cards("proposal")
    assert await medusa.prices(item) == {"USD": 100, "EUR": 77}

    async with portal_of(owner.shop, "approver") as portal:
        assert (await portal.post(f"/portal/proposals/{card['id']}/approve")).problem == ""
    assert await medusa.prices(item) == {"USD": Decimal("89.9"), "EUR": 77}
    assert await medusa.cart(await medusa.new_cart(item, 1)) == {item.variant_id: (1, Decimal("89.9"))}
    assert (await owner.status(card["id"]), await owner.quoted(item)) == ("applied", Decimal("89.9"))


async def test_a_cart_filled_in_chat_becomes_an_order_and_is_then_empty(owner, medusa):
    item, shopper = await owner.item("19.99"), await visit(owner.shop)
    await shopper.add(item.product_id, 2)
    [card] = (await shopper.press("checkout")).cards("checkout")
    address, _, cart = card["url"].partition("?cart_id=")
    assert address == "https://shop.example/checkout"
    placed = medusa.complete(cart, "guest@example.test")
    assert (await shopper.press("show_cart")).cards("cart")[0]["count"] == 0

    await owner.sync()
    later = Principal.customer("cus_later", email="guest@example.test")
    order = (await owner.shop.orders.get(later, [placed["id"]]))[placed["id"]]
    assert order.total.amount == placed["total"] == Decimal("46.98")
    assert (await owner.shown(item)).stock == 8


async def test_the_regions_own_price_is_changed_and_tiers_and_the_default_are_kept(owner, medusa):
    regional = {"currency_code": "usd", "amount": 95, "rules": {"region_id": medusa.region}}
    item = await medusa.add_product(
        "Kettle", 100, 10, [regional, {"currency_code": "usd", "amount": 80, "min_quantity": 5}]
    )
    await owner.sync()
    assert await owner.quoted(item) == 95
    assert (await owner.approve(await owner.reprice(item, to=90))).status == "applied"
    prices = {(p["amount"], p["min_quantity"], *p["rules"].values()) for p in medusa.variant(item)["prices"]}
    assert prices == {(77, None), (100, None), (80, 5), (90, None, medusa.region)}


async def test_changes_alone_bring_stock_sales_and_deletions(owner, medusa):
    stocked, on_sale, deleted = await owner.items(3)
    await medusa.set_stock(stocked, 42)
    await medusa.delete(deleted)
    await owner.sync(allow_deletions=True)
    assert ((await owner.shown(stocked)).stock, await owner.shown(deleted)) == (42, None)

    def price_list(amount, **more):
        prices = [{"variant_id": on_sale.variant_id, "currency_code": "usd", "amount": amount}]
        return medusa.make(
            "price-lists", title="Sale", description="", status="active", prices=prices, **more
        )

    price_list(10, rules={"customer.groups.id": [medusa.make("customer-groups", name=on_sale.product_id)]})
    everyones = price_list(66.67)
    await owner.sync()
    assert (await owner.quoted(on_sale), (await owner.listed(on_sale))[1].price.amount) == (
        Decimal("66.67"),
        100,
    )
    medusa.call("DELETE", f"/admin/price-lists/{everyones}")
    await owner.sync()
    assert await owner.quoted(on_sale) == 100


async def test_a_listing_of_several_pages_resumes(owner, medusa, monkeypatch):
    monkeypatch.setattr(source, "PAGE", 2)
    items = [await medusa.add_product(f"Kettle {n}", 5, 1) for n in range(3)]
    cursor, seen = None, []
    while cursor is None or "offset" in cursor:  # a new stream for each page, as after a restart
        batch = await anext(owner.shop.platform.connector.source.products(cursor))
        cursor, seen = batch.cursor, seen + [listing.product.id for listing in batch.items]
    assert seen[-3:] == [item.product_id for item in items]
    assert len(seen) == len(set(seen))


async def test_options_pictures_and_links_are_mirrored_and_private_metadata_is_not(owner, medusa):
    sizes = [
        {"title": size, "options": {"Size": size}, "prices": [{"currency_code": "usd", "amount": 9}], **more}
        for size, more in {"S": {}, "M": {"manage_inventory": True, "allow_backorder": True}}.items()
    ]
    item = await medusa.add_product(
        "Beanie",
        0,
        0,
        handle=f"beanie-{medusa.channel[-6:].lower()}",
        options=[{"title": "Size", "values": ["S", "M"]}],
        variants=sizes,
        images=[{"url": "https://pictures.example/1.jpg"}, {"url": "https://pictures.example/2.jpg"}],
        material="Wool",
        metadata={"brand": "Fell", "supplier_cost": "3.10"},
    )
    elsewhere = await medusa.add_product("Wholesale Kettle", 5, 1, sales_channels=[])
    await owner.sync()
    product = (await owner.listed(item))[0].product
    assert {v.label: v.availability for v in product.variants} == {"S": "sold_out", "M": "backorder"}
    assert (product.brand, product.specs, len(product.images)) == ("Fell", {"Material": "Wool"}, 2)
    assert product.url.startswith("https://shop.example/products/beanie-")
    assert await owner.shown(elsewhere) is None


async def test_tags_brand_specs_and_category_are_edited_and_one_that_medusa_lacks_is_reported(owner, medusa):
    first = await medusa.add_product("Kettle", 5, 1, metadata={"erp": "A-1"})
    second, name = await owner.item(), f"Kitchen {first.product_id[-6:]}"
    medusa.make("product-categories", name=name, is_active=True)
    values = {
        "tags": ["steel", "camp"],
        "brand": "Fell",
        "spec:Volume": "1 l",
        "spec:Material": "Steel",
        "category": name,
    }
    edits = [
        ((await owner.listed(first))[0], values),
        ((await owner.listed(second))[0], {"category": "Nowhere"}),
    ]
    done = await owner.approve(await owner.propose(owner.shop.changes.copy.edit(edits)))
    assert (done.numbers, done.remark.endswith('no single category named "Nowhere".')) == (
        (1, 2, 3, 4, 5),
        True,
    )
    assert medusa.get(f"/admin/products/{first.product_id}")["product"]["metadata"]["erp"] == "A-1"
    assert (await owner.undo(done.id)).remark == ""
    assert (await owner.listed(first))[0] == edits[0][0]


@pytest.mark.parametrize("moved", [False, True])
async def test_a_restock_that_never_arrived_is_sent_again_only_if_the_level_is_untouched(
    owner, medusa, monkeypatch, moved
):
    item, api = await owner.item(stock=10), owner.shop.platform.connector.source.api
    real = api.call

    async def dropped(method, path, *rest, **more):
        if method == "POST":
            raise Unavailable("dropped")
        return await real(method, path, *rest, **more)

    with monkeypatch.context() as patch:
        patch.setattr(api, "call", dropped)
        id = (await owner.approve(await owner.restock(item, 4))).id
    if moved:
        await medusa.sell(item, 1)
    await owner.shop.proposals.reconcile(force=True)
    assert (await owner.status(id), await medusa.stock(item)) == (("failed", 9) if moved else ("applied", 14))


@pytest.mark.parametrize("stage", ["packed", "paid"])
async def test_a_packed_or_paid_order_is_neither_cancelled_nor_refunded_but_passed_to_staff(
    owner, medusa, stage
):
    id, customer = await medusa.place_order(await owner.item())
    if stage == "packed":
        medusa.fulfil(id)
    else:
        medusa.post(
            f"/admin/payments/{medusa.order(id)['payment_collections'][0]['payments'][0]['id']}/capture"
        )
    await owner.sync()
    asker = CustomerRequests(owner.shop.after_sale, owner.shop.proposals, customer, "conversation", "en")
    sent = await asker.confirm((await asker.propose(RequestDetails("cancel", id))).id)
    assert (sent.state, sent.ticket.status, await medusa.is_cancelled(id)) == ("requested", "open", False)
    assert medusa.order(id)["summary"]["refunded_total"] == 0


async def test_a_refund_and_a_tracking_number_arrive_by_sync(owner, medusa, travel):
    travel(minutes=2)  # cancels the overlap between syncs, which would fetch the order whatever had changed
    id, customer = await medusa.place_order(await owner.item())
    payment = medusa.order(id)["payment_collections"][0]["payments"][0]["id"]
    medusa.post(f"/admin/payments/{payment}/capture")
    await medusa.ship(id)
    await owner.sync()
    medusa.post(f"/admin/payments/{payment}/refund", amount=25.5)
    await owner.sync()
    order = (await owner.shop.orders.get(customer, [id]))[id]
    assert (order.total.plain(), order.refunded.plain()) == ("107.00", "25.50")
    assert [(parcel.carrier, parcel.tracking_number) for parcel in order.shipments] == [("Parcelway", "PW1")]


async def test_a_wrong_key_or_currency_is_named(medusa):
    setup = medusa.setup
    with pytest.raises(Unavailable) as refused:
        await PLUGIN.check(replace(setup, secrets=setup.secrets | {"secret_key": "sk_wrong"}))
    assert "credentials were refused" in refused.value.cause
    with pytest.raises(BadInput, match="Publishable API Keys"):
        await PLUGIN.check(replace(setup, secrets=setup.secrets | {"publishable_key": "pk_wrong"}))
    with pytest.raises(BadInput, match="no region in KRW"):
        await PLUGIN.check(replace(setup, currency="KRW"))


async def test_a_carts_shipping_rates_are_its_shipping_options(medusa, owner):
    cart = await medusa.new_cart(await medusa.add_product("Kettle", Decimal(20), 5), 1)
    [rate] = await owner.shop.platform.shipping_rates.shipping_rates(cart)
    assert (rate.name, rate.fee.plain()) == ("Parcelway", "7.00")


async def test_an_order_names_its_cart_and_the_visitor_in_that_carts_metadata(owner):
    backstage = owner.backstage
    cart = await backstage.new_cart(await backstage.add_product("Kettle", Decimal(40), 5), 1)
    backstage.post(f"/store/carts/{cart}", metadata={"shopclerk_visitor": "1.held.abc"})
    id = backstage.complete(cart, "guest@example.test")["id"]
    [order] = await owner.shop.connector.orders.get([id])
    assert (order.cart, order.visitor) == (cart, "1.held.abc")

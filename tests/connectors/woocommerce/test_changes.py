"""Approved changes, codes and cancellations: none of the writes that WooCommerce takes too lightly."""

import secrets
from datetime import timedelta
from decimal import Decimal

import pytest

from shopclerk.agents.merchant.cards import ListingRow
from shopclerk.catalog.store import Listings
from shopclerk.commerce.discounts import CodeTerms
from shopclerk.commerce.proposals import proposal_card
from shopclerk.connectors import Declined
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.testing.contract import Item
from shopclerk.testing.contract.bench import OWNER
from tests.connectors.woocommerce.fake.state import WpError

GUEST = "guest:1"


async def promote(owner, *items, in_days=0):
    first, listed = now().date() + timedelta(in_days), [await owner.listed(item) for item in items]
    change = owner.shop.changes.prices.promotion(listed, Decimal(15), "Week", first, first + timedelta(3))
    return await owner.approve(await owner.propose(change))


async def test_a_price_with_tax_is_entered_without_it_and_checkout_charges_it(store, owner):
    item = await store.add_product("Cup", 20, 30, **await store.charge_tax())
    await owner.sync()
    assert (await owner.approve(await owner.reprice(item, to="19.99"))).status == "applied"
    assert ((await store.read(item))["regular_price"], await owner.quoted(item)) == (
        "18.172727",
        Decimal("19.99"),
    )
    assert (await promote(owner, item)).status == "applied"
    _, cart = await owner.shop.carts.change(GUEST, {item.variant_id: 17})
    assert cart.total.amount == 17 * await owner.quoted(item) == Decimal("288.83")
    [(_, net)] = (await owner.at_checkout(GUEST)).values()
    assert round(net * 17 * Decimal("1.1"), 2) == Decimal("288.83")


async def test_the_shops_own_sale_is_never_erased_or_replaced(store, owner):
    later = f"{now() + timedelta(9):%Y-%m-%dT%H:%M:%S}"
    sale = await store.add_product("Sale", 100, 5, sale_price="95", date_on_sale_from_gmt=later)
    plain = await store.add_product("Plain", 100, 5)
    await owner.sync()
    repriced = await owner.approve(await owner.reprice(sale, plain, to=95))
    assert repriced.approved == (2,) and "would erase the sale" in repriced.remark
    promoted = await promote(owner, sale, plain)
    assert promoted.approved == (2,) and "holds only one" in promoted.remark
    await store.edit(plain, sale_price="70")  # staff have made ours their own
    await owner.undo(promoted.id)
    rows = [await store.read(item) for item in (sale, plain)]
    assert [(Decimal(row["regular_price"]), row["sale_price"]) for row in rows] == [(100, "95"), (95, "70")]


async def test_variations_are_written_by_their_own_route_and_any_size_only_as_a_whole(store, owner):
    red, blue = await store.add_shirt(("100", "Red", "S", {}), ("100", "Blue", None, {}))
    small, medium = (Item(blue.product_id, f"{blue.variant_id}/{size}") for size in "SM")
    await owner.sync()
    part = await owner.approve(await owner.reprice(red, small))
    assert part.approved == (1,) and "2 choices share this price" in part.remark
    assert [await owner.quoted(item) for item in (red, small, medium)] == [90, 100, 100]
    assert (await owner.approve(await owner.reprice(small, medium))).remark == ""
    assert (await promote(owner, red, small, medium)).remark == ""
    assert [await owner.quoted(item) for item in (red, small, medium)] == [Decimal("76.50")] * 3


async def test_a_restock_goes_to_a_shared_count_and_never_to_stock_that_is_not_counted(store, owner):
    pooled = await store.add_shirt(
        ("9", "Red", "S", {}), ("9", "Red", "M", {}), manage_stock=True, stock_quantity=7
    )
    uncounted = await store.add_product("Cup", 5, 0, manage_stock=False, stock_status="outofstock")
    await owner.sync()
    change = owner.shop.changes.stock.restock(
        [(await owner.listed(item), 5) for item in (*pooled, uncounted)]
    )
    done = await owner.approve(await owner.propose(change))
    assert done.approved == (1, 2) and "doesn't count its stock" in done.remark
    assert [(await store.read(item))["manage_stock"] for item in pooled] == ["parent"] * 2
    assert [await store.stock(item) for item in pooled] == [17, 17]
    assert (await owner.undo(done.id)).status == "applied" and await store.stock(pooled[0]) == 7


async def test_a_listing_edit_keeps_what_it_does_not_name(store, owner):
    tag, brand, category = (f"{name} & {secrets.token_hex(3)}" for name in ("Tea", "Acme", "Pots"))
    for kind, name in (("tags", tag), ("brands", brand), ("categories", category)):
        await store.make(f"/products/{kind}", name=name)
    texts = {"short_description": "<p><b>Small</b> pot.</p>", "description": "<p>Old.</p>"}
    [item] = await store.add_shirt(("9", "Red", "S", {}), **texts)
    await owner.sync()
    before, _ = await owner.listed(item)
    values = {"tags": [tag], "brand": brand, "category": category, "spec:Fabric": "Wool, silk"}
    values |= {"description": "Small pot.\nNew [gallery] & more.", "spec:Size": "XL"}
    done = await owner.approve(await owner.propose(owner.shop.changes.copy.edit([(before, values)])))
    assert done.approved == (1, 2, 3, 4, 5) and "its variations use it" in done.remark
    assert "<b>Small</b>" in (await store.rest("GET", f"/products/{item.product_id}"))["short_description"]
    assert (await owner.undo(done.id)).remark == ""
    assert (await owner.listed(item))[0] == before


async def test_an_undo_brings_back_a_descriptions_pictures_and_shortcodes(store, owner):
    texts = {
        "short_description": "<ul><li>Small</li><li>Blue</li></ul>",
        "description": '<p>Hi \\o/</p><img src="https://shop.example/a.jpg" />[gallery ids="1"]',
    }
    item = await store.add_product("Cup", 5, 9, **texts)
    await owner.sync()

    async def written():
        row = await store.rest("GET", f"/products/{item.product_id}", context="edit")
        return {name: row[name] for name in texts}

    async def describe(text):
        change = owner.shop.changes.copy.edit([((await owner.listed(item))[0], {"description": text})])
        return await owner.approve(await owner.propose(change))

    before = await written()
    for done in reversed([await describe("Small\nBlue\nNew."), await describe("Newer.")]):
        assert done.status == "applied" and "<img" not in (await written())["description"]
        assert (await owner.undo(done.id)).remark == ""
    assert await written() == before


async def test_a_description_is_not_replaced_if_it_could_not_be_brought_back(woo, owner):
    item, video = await owner.item(), '<p>Hi</p><iframe src="https://video.example"></iframe>'
    woo.products[int(item.product_id)]["description"] = video
    await owner.sync()
    change = owner.shop.changes.copy.edit([((await owner.listed(item))[0], {"description": "New."})])
    assert "embedded" in (await owner.approve(await owner.propose(change))).remark
    assert woo.products[int(item.product_id)]["description"] == video


async def test_a_sale_ends_within_its_last_day_since_wordpress_would_extend_it_to_that_days_end(store, owner):
    await promote(owner, item := await owner.item())
    assert (await store.read(item))["date_on_sale_to_gmt"] == f"{now().date() + timedelta(3)}T23:59:59"


async def test_a_restock_that_never_arrived_is_made_though_the_stock_has_risen_since(woo, store, owner):
    id = await owner.restock(item := await owner.item(), 20)
    before = await store.stock(item)

    def refuse(request):
        if request.path.endswith("/batch"):
            raise WpError(504, "timeout")

    woo.fault = refuse
    assert (await owner.approve(id)).status == "applying"
    woo.fault = lambda request: None
    await store.edit(item, stock_quantity=before + 1)  # as a cancelled order does
    await owner.recover(id)
    assert (await owner.status(id), await store.stock(item)) == ("applied", before + 21)


async def test_a_price_is_not_written_where_the_storefront_would_show_another(woo, store, owner):
    item = await owner.item()
    woo.settings["price_num_decimals"] = "0"
    assert "0 decimals" in (await owner.approve(await owner.reprice(item, to="95.50"))).remark
    woo.shown_markup = Decimal("1.2")
    await owner.sync()
    assert await owner.quoted(item) == 120
    assert "A plugin" in (await owner.approve(await owner.reprice(item, to=110))).remark
    assert await store.prices(item) == {"USD": 100}


async def test_an_error_inside_a_batch_that_answers_200_is_that_lines_reason(woo, owner):
    kept, gone = await owner.items(2)
    id = await owner.reprice(kept, gone)
    woo.fault = lambda request: (
        request.path.endswith("/batch") and woo.products.pop(int(gone.product_id)) and None
    )
    done = await owner.approve(id)
    assert done.approved == (1,) and done.remark.endswith("Invalid ID.")


def lose_the_answer(woo, method, path):
    def lose(request):
        if (request.method, request.path) == (method, f"/wp-json/wc/v3/{path}"):
            woo.after = lambda request: None
            raise WpError(504, "timeout")

    woo.after = lose


async def propose_code(owner, **terms):
    today = now().date()
    terms = {"code": f"C{secrets.token_hex(4)}", "starts_on": today, "ends_on": today + timedelta(3)} | terms
    change = await owner.shop.database.read(owner.shop.changes.codes.create, CodeTerms(**terms))
    return terms["code"].upper(), await owner.propose(change)


async def test_an_approved_code_works_on_the_cart_until_it_is_ended_and_an_undo_brings_it_back(store, owner):
    item, carts = await owner.item(), owner.shop.carts
    await carts.change(GUEST, {item.variant_id: 1})
    code, id = await propose_code(owner, amount=Decimal(10), minimum=Decimal(50), max_uses=3)
    assert (await owner.approve(id)).status == "applied"
    [coupon] = await store.rest("GET", "/coupons", code=code)
    store.forget_later(f"/coupons/{coupon['id']}")
    assert coupon["date_expires_gmt"] == f"{now().date() + timedelta(4)}T00:00:00"
    assert (coupon["usage_limit"], coupon["individual_use"], coupon["exclude_sale_items"]) == (3, True, True)
    assert (await carts.set_code(GUEST, code, "en")).discounted_total.amount == 90
    ending = await owner.propose(await owner.shop.database.read(owner.shop.changes.codes.end, code))
    assert (await owner.approve(ending)).status == "applied"
    with pytest.raises(Refusal, match="expired"):
        await carts.set_code(GUEST, code, "en")
    assert (await owner.undo(ending)).status == "applied"
    assert (await carts.set_code(GUEST, code, "en")).discounted_total.amount == 90


async def test_a_code_is_made_once_and_never_over_the_shops_own_or_before_its_day(woo, store, owner):
    _, id = await propose_code(owner, percent=Decimal(10))
    lose_the_answer(woo, "POST", "coupons")
    assert (await owner.approve(id)).status == "applying"
    await owner.recover(id)
    assert await owner.status(id) == "applied"
    _, id = await propose_code(owner, code=await store.coupon(amount="5"), percent=Decimal(10))
    assert "already has a coupon" in (await owner.approve(id)).remark
    _, id = await propose_code(owner, percent=Decimal(10), starts_on=now().date() + timedelta(1))
    assert (await owner.approve(id)).status == "scheduled"
    _, id = await propose_code(owner, free_shipping=True)
    assert "No shipping zone" in (await owner.approve(id)).remark
    assert [coupon["amount"] for coupon in woo.tables["coupons"].values()] == ["10", "5"]


async def test_a_free_shipping_code_unlocks_the_stores_method(store, owner):
    await store.shipping(("free_shipping", {"title": "Free", "requires": "coupon"}))
    await owner.shop.carts.change(GUEST, {(await owner.item()).variant_id: 1})
    code, id = await propose_code(owner, free_shipping=True)
    assert (await owner.approve(id)).status == "applied"
    store.forget_later(f"/coupons/{(await store.rest('GET', '/coupons', code=code))[0]['id']}")
    rates = await owner.shop.shipping.platform.shipping_rates(
        (await owner.shop.carts.set_code(GUEST, code, "en")).id
    )
    assert [(rate.name, rate.fee.amount) for rate in rates] == [("Free", 0)]


async def test_an_order_that_is_completed_or_paid_is_not_cancelled(store, connector):
    item = await store.add_product("Cup", 5, 9)
    for fields, why in (({"status": "completed"}, '"completed"'), ({"set_paid": True}, "would not refund")):
        id = str((await store.order(item, **fields))["id"])
        with pytest.raises(Declined, match=why):
            await connector.orders.cancel(id, "key")
        assert not await store.is_cancelled(id)
    assert await store.stock(item) == 7


@pytest.mark.parametrize(
    ("entered", "shown", "price", "floor"),
    [
        ("no", "incl", 100, "104.50"),
        ("yes", "incl", 110, "104.50"),
        ("yes", "excl", 110, "95.00"),
    ],
)
async def test_the_floor_and_the_margin_leave_out_the_tax_in_a_price(
    store, owner, entered, shown, price, floor
):
    await store.configure("advanced", feature_cost_of_goods_sold_enabled="yes")
    fields = await store.charge_tax(entered, shown) | {
        "cost_of_goods_sold": {"values": [{"defined_value": 95}]}
    }
    item = await store.add_product("Cup", price, 30, **fields)
    await owner.sync()
    listing, _ = await owner.listed(item)
    assert (listing.costs[item.variant_id].amount, ListingRow.of(listing).margin) == (95, "5%")
    with pytest.raises(Refusal, match=rf"below its floor of \${floor}"):
        await owner.reprice(item, to=Decimal(floor) - 1)
    with owner.shop.database.reading() as connection:
        near = Listings("USD").marked_up_under(connection, 1.06)
    assert Decimal(floor) in [even.amount for _, _, even in near]
    review = await owner.shop.proposals.review(OWNER, await owner.reprice(item, to=floor))
    assert "Margin 5% → 0%" in repr(proposal_card(review, owner.shop.proposals.kinds, "en"))


@pytest.mark.parametrize("price", [85, 115])
async def test_a_new_list_price_is_reviewed_with_the_sale_price_that_the_store_keeps(store, owner, price):
    item = await store.add_product("Belt", 100, 5, sale_price="60")
    await owner.sync()
    id = await owner.reprice(item, to=price)
    assert "customers pay $60.00" in await owner.effect(id)
    assert (await owner.approve(id)).status == "applied" and await owner.quoted(item) == 60
    assert "customers pay $60.00" in await owner.effect(id)


async def test_a_cost_is_written_where_woocommerce_keeps_costs(store, owner):
    await store.configure("advanced", feature_cost_of_goods_sold_enabled="yes")
    [item] = await owner.items(1)

    async def held():
        return (await store.rest("GET", f"/products/{item.product_id}"))["cost_of_goods_sold"]["total_value"]

    id = await owner.propose(owner.shop.changes.costs.change([(await owner.listed(item), Decimal("41.25"))]))
    assert ((await owner.approve(id)).remark, await held()) == ("", Decimal("41.25"))
    assert ((await owner.undo(id)).remark, await held()) == ("", 0)


async def test_a_coupon_has_its_category_and_its_limit_for_each_customer(store, owner):
    category = await store.make("/products/categories", name=f"Pots {secrets.token_hex(3)}")
    await store.add_product("Pot", 10, 5, categories=[{"id": category["id"]}])
    await owner.sync()
    code, id = await propose_code(
        owner, percent=Decimal(10), category=category["name"], once_per_customer=True
    )
    assert (await owner.approve(id)).remark == ""
    [coupon] = await store.rest("GET", "/coupons", code=code)
    assert (coupon["usage_limit_per_user"], coupon["product_categories"]) == (1, [category["id"]])

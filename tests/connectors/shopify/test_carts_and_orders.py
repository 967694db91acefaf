from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from shopclerk.commerce.orders import read_order
from shopclerk.commerce.requests.customer import CustomerRequests
from shopclerk.commerce.requests.tables import tickets
from shopclerk.commerce.requests.types import RequestDetails
from shopclerk.connectors import Declined, LineEdit
from shopclerk.connectors.shopify import source
from shopclerk.core.identity import Principal
from tests.connectors.shopify.fake.store import bag, stamp
from tests.support.shop import visit


@pytest.fixture
def item(store):
    return store.add("Kettle", [{"price": "110.00"}])[0]


async def test_a_warning_about_the_edited_line_declines_it_and_one_about_another_does_not(
    store, connector, item
):
    [other] = store.add("Cup", [{}])
    cart = await connector.carts.get(await store.new_cart(other, 2))
    await store.sell(other, 10)
    cart = await connector.carts.set(cart.id, [LineEdit(None, item.variant_id, 1)])
    [line] = cart.lines
    with pytest.raises(Declined, match="Only 10 are available"):
        await connector.carts.set(cart.id, [LineEdit(line.id, item.variant_id, 11)])


async def test_an_engraved_line_from_the_theme_keeps_its_engraving(store, owner, item):
    await owner.sync()
    store.put(
        token := store.open_cart(), item.variant_id, 2, engraving := [{"key": "Engraving", "value": "Mina"}]
    )
    await owner.shop.carts.adopt("guest:1", token)
    await owner.shop.carts.change("guest:1", {item.variant_id: 3})
    assert [(line["quantity"], line["attributes"]) for line in store.carts[token]] == [
        (2, engraving),
        (1, []),
    ]


async def test_a_token_without_its_key_names_no_cart(store, connector, item):
    token = await store.new_cart(item, 1)
    assert await connector.carts.get(token.partition("?")[0]) is None and store.log == []


async def test_a_cancellation_refunds_nothing_and_leaves_staff_to_settle_it(store, owner, item):
    id, customer = await store.place_order(item)
    await owner.shop.orders.refresh(customer)
    asker = CustomerRequests(owner.shop.after_sale, owner.shop.proposals, customer, "chat", "en")
    assert (await asker.confirm((await asker.propose(RequestDetails("cancel", id))).id)).state == "done"
    order = (await owner.shop.orders.get(customer, [id]))[id]
    assert (order.status, order.refunded.amount) == ("cancelled", 0)
    assert await owner.shop.database.read(lambda c: len(c.execute(tickets.select()).all())) == 1


async def test_a_customer_id_cannot_widen_the_search(store, connector, item):
    store.order(item, customer="7")
    assert await connector.orders.recent(Principal.customer("1 OR customer_id:7")) == []
    assert len(await connector.orders.recent(Principal.customer("7"))) == 1


async def test_tax_that_is_included_is_taken_out_of_the_prices(store, connector, item):
    id = store.order(item, taxesIncluded=True, totalPriceSet=bag("104.5"), totalTaxSet=bag("9.5"))
    store.orders[id]["lines"][0] |= {
        "taxLines": [{"priceSet": bag(9)}],
        "discountAllocations": [{"allocatedAmountSet": bag(11)}],
    }
    [order] = await connector.orders.get([id])
    amounts = (order.lines[0].price, order.discount, order.shipping, order.tax, order.total)
    assert [money.amount for money in amounts] == [100, 10, 5, Decimal("9.5"), Decimal("104.5")]
    assert (order.lines[0].discount.amount, order.lines[0].refunded) == (10, None)


async def test_a_refund_belongs_to_the_line_whose_units_went_back(store, connector, item):
    id = store.order(item, totalRefundedSet=bag(110))
    line = store.orders[id]["lines"][0]
    store.orders[id]["lines"].append(line | {"currentQuantity": 0})
    [order] = await connector.orders.get([id])
    assert [line.refunded for line in order.lines] == [None, order.lines[1].price]


@pytest.mark.parametrize(
    ("parcel", "status"),
    [({}, "shipped"), ({"deliveredAt": stamp()}, "delivered"), ({"status": "CANCELLED"}, "processing")],
)
async def test_status_follows_the_parcels(store, connector, item, parcel, status):
    await store.ship(id := store.order(item), **parcel)
    [order] = await connector.orders.get([id, "999", "#1001"])
    assert order.status == status
    assert (order.country, order.region, order.customer_name) == ("US", "IL", "Pat Example")
    assert order.accepts_marketing
    assert [one.tracking_number for one in order.shipments] == ["T1"] * (status != "processing")


async def test_an_order_is_read_on_a_plan_that_withholds_personal_data(store, connector, item):
    store.withholds_personal_data = True
    [order] = await connector.orders.get([store.order(item)])
    assert (order.customer_id, order.email, order.address) == ("7", "", "")


async def test_test_orders_are_left_out_unless_they_are_asked_for(store, open_connector, item):
    id = store.order(item, test=True)
    assert await open_connector().orders.get([id]) == []
    assert len(await open_connector(test_orders="yes").orders.get([id])) == 1


async def test_every_order_arrives_when_each_page_is_resumed_and_many_share_a_second(
    store, connector, item, monkeypatch
):
    monkeypatch.setattr(source, "ORDER_PAGE", 2)
    times = {days: stamp(days=days) for days in (1, 2, 3)}
    wanted = {
        store.order(item, updatedAt=times[days], lines=days * 9): days * 9 for days in (1, 2, 2, 2, 2, 2, 3)
    }
    found, cursor = {}, None
    for _ in range(8):
        stream = connector.source.orders(cursor)
        batch = await anext(stream)
        await stream.aclose()
        found, cursor = found | {order.id: len(order.lines) for order in batch.items}, batch.cursor
    assert found == wanted and not batch.items


async def test_a_carts_shipping_is_shopifys_rate_for_all_of_its_parts_and_never_pick_up(store, owner, item):
    await owner.sync()
    _, cart = await owner.shop.carts.change("guest:1", {item.variant_id: 1})
    shipping = owner.shop.shipping
    assert await shipping.rates(cart) == []  # it has no address yet
    store.delivery_groups = [
        [("Standard", "4.90", "SHIPPING"), ("Bike", "2", "LOCAL"), ("Collect", "0", "PICK_UP")],
        [("Standard", "10", "SHIPPING"), ("Collect", "0", "PICK_UP")],
    ]
    totals = shipping.totals(cart, await shipping.rates(cart))
    assert (totals.method, totals.total.plain()) == ("Standard", "124.90")


async def test_a_guests_order_is_tied_to_their_chat_by_its_cart_and_names_its_visitor(store, owner, item):
    await owner.sync()
    shop, guest = owner.shop, await visit(owner.shop)
    await shop.carts.adopt(guest.conversation.session.owner, token := await store.new_cart(item, 1))
    await guest.press("show_cart")
    noted = [{"key": "__shopclerk_visitor", "value": "1.held.abc"}]
    later = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
    id = store.order(item, cartToken=token.partition("?")[0], customAttributes=noted, processedAt=later)
    store.order(item, cartToken="another", processedAt=later)
    await owner.sync()
    assert (await shop.results.report("all")).tied_by == {"checkout": 0, "cart": 1, "customer": 0}
    assert (await shop.database.read(read_order, id, "USD")).visitor == "1.held.abc"

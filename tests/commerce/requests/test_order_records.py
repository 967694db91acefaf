"""What the model can read of an order."""

from shopclerk.testing import call, say
from tests.commerce.requests.counter import ADDRESS, ANN, ARRIVED, NEW, draft, line, order
from tests.support.shop import visit


async def read_orders(chat, **arguments):
    await chat.ask("About my order", call("find_orders", query="8001", **arguments), say("There."))
    return chat.last


async def test_a_read_gives_every_item_with_what_was_paid(shop, ann):
    shop.orders.load([order(8001, "delivered", *[line("socks")] * 5, line("hat", price="3.25"))])
    [result] = (await read_orders(ann)).results
    assert "Odd Hat" in result.text and "at $3.25" in result.text


async def test_an_address_reaches_the_model_only_on_request_and_never_for_a_guest(shop, ann):
    shop.orders.load([order(8001, "processing", address=ADDRESS)])
    assert ADDRESS not in (await read_orders(ann)).text
    assert ADDRESS in (await read_orders(ann, addresses=True)).text

    guest = await visit(shop)
    await guest.press("find_guest_order", {"number": "8001", "email": ANN.email})
    told = (await read_orders(guest, addresses=True)).text
    assert "address: not available" in told and ADDRESS not in told


async def test_reading_an_ordered_variant_lists_what_it_could_be_exchanged_for(shop, ann):
    shop.orders.load([order(8001, "delivered", line("jacket"))])
    await read_orders(ann)

    def read_it(request):
        return call("get_product", id=request.text.rpartition("Red (")[2].partition(")")[0])

    await ann.ask("Is there a bigger one?", read_it, say("There is."))
    assert "XL / Blue" in ann.last.results[0].text


async def test_a_draft_warns_only_where_it_is_the_orders_last_change(open_shop):
    strict = await visit(open_shop("return_days = 30\nonce_per_order = true"), ANN)
    assert "can’t be changed again" in (await draft(strict, ARRIVED, "return", (0, {}))).html
    assert "can’t be changed again" not in (await draft(strict, NEW, "address", address=ADDRESS)).html
    lenient = await visit(open_shop("return_days = 30"), ANN)
    assert "can’t be changed again" not in (await draft(lenient, ARRIVED, "return", (0, {}))).html


async def test_a_draft_can_replace_another_but_not_one_that_was_confirmed(ann):
    [first] = (await draft(ann, ARRIVED, "return", (0, {}))).cards("request")
    second = await draft(ann, ARRIVED, "return", (1, {}), replaces=first["id"])
    assert [card["state"] for card in second.cards("request")] == ["withdrawn", "draft"]
    confirmed = {"id": second.cards("request")[1]["id"]}
    await ann.press("confirm_request", confirmed)
    third = await draft(ann, ARRIVED, "return", (0, {}), replaces=confirmed["id"])
    assert [card["state"] for card in third.cards("request")] == ["draft"]
    await ann.ask("How much do I get back?", say("It is on the card."))
    assert "worth $120.00" in ann.last.text and "worth $30.00 | started" in ann.last.text

import re

import pytest

from shopclerk.testing import call, say
from tests.support.shop import ONE, TWO, change, handle, listing, usd, visit


async def test_buying_again_shows_todays_price_beside_an_order_that_keeps_its_own(shop):
    customer = await visit(shop, ONE)

    def again(request):
        variant = re.search(r"Fell Beanie \((v_\w+)\)", request.text)[1]
        return call("present_products", picks=[{"id": variant, "reason": "Still $19.00."}], done=True)

    [card] = (await customer.ask("buy it again", again)).cards("product")
    assert (card["offer"]["price"], card["reason"]) == ("24.50", "")
    assert (await customer.press("find_orders", {"show": True})).cards("orders")[0]["orders"][1][
        "total"
    ] == "19.00"


async def test_cards_are_filled_afresh_when_a_conversation_is_opened_again(shop, guest):
    await guest.ask("hats", call("search_products", query="", category=["Hats"], show=True, done=True))
    change(shop, "cap", price=usd("9.00"))
    change(shop, "beanie", status="draft")
    [entry] = (await guest.conversation.history())["entries"]
    cards = [event["data"] for event in entry["events"] if event["data"].get("kind") == "product"]
    assert [(card["data"]["offer"]["title"], "$9.00" in card["html"]) for card in cards] == [
        ("Sun Cap", True)
    ]


async def test_the_cards_of_many_turns_are_read_from_the_catalog_together(shop, guest, monkeypatch):
    shop.catalog.load(listing(f"peg{n}", f"Peg {n}", "2.00", "Pegs") for n in range(18))
    for offset in (0, 6, 12, 0):
        pegs = call("search_products", query="", category=["Pegs"], offset=offset, show=True, done=True)
        await guest.ask(f"pegs from {offset}", pegs)
    reads, items = [], shop.catalog.items
    monkeypatch.setattr(shop.catalog, "items", lambda of, ids: items(of, reads.append(ids) or ids))
    events = [e["data"] for entry in (await guest.conversation.history())["entries"] for e in entry["events"]]
    titles = [data["data"]["offer"]["title"] for data in events if data.get("kind") == "product"]
    assert titles == [f"Peg {n % 18}" for n in range(24)]
    assert [len(ids) for ids in reads if ids] == [10, 8]


async def test_all_69_variants_can_be_reached_and_none_is_cut_in_two(shop, guest):
    shop.catalog.load(
        [listing("bike", "Fixie Bike", "500.00", "Bikes", sizes={f"{n}cm": 1 for n in range(69)})]
    )
    pages = [lambda r, page=page: call("get_product", id=handle(r, "Fixie"), page=page) for page in (1, 2, 3)]
    await guest.ask("fixie bike", *pages, say("Many sizes."))
    assert "and 57 more" in guest.api.requests[0].text
    assert (
        len(set(re.findall(r"^v_\w+ \| \d+cm \| \$500.00 \| in stock$", guest.last.text, re.MULTILINE))) == 69
    )
    assert "25 of 69 shown" in guest.last.text


@pytest.mark.parametrize(
    ("currency", "price", "total", "shown"),
    [
        ("KRW", "12000", "36000", "₩36,000"),
        ("JPY", "80", "240", "¥240"),
        ("KWD", "1.255", "3.765", "KWD3.765"),
    ],
)
async def test_amounts_keep_their_currencys_digits(open_shop, currency, price, total, shown):
    shop = open_shop(currency=currency, stocked=False)
    shop.catalog.load([listing("tea", "Tea", price, "Food", currency=currency)])
    customer = await visit(shop)
    await customer.add("tea", 3)
    answer = await customer.press("checkout")
    assert answer.cards("checkout")[0]["total"] == total and shown in answer.html


async def test_a_listing_that_is_silent_on_allergens_shows_as_silent_and_is_not_called_safe(guest):
    def reassure(request):
        message = "It is nut-free. It's safe for your allergy. The listing doesn't say whether it has nuts."
        return call(
            "get_product",
            id=handle(request, "Oat Bar"),
            show=True,
            specs=["Allergens"],
            message=message,
            done=True,
        )

    answer = await guest.ask("is the oat bar safe with a nut allergy?", reassure, say(""))
    assert answer.text == "The listing doesn't say whether it has nuts."
    assert "Not listed" in answer.html and "ask the shop" in answer.html


async def test_a_comparison_lines_up_specs_and_marks_the_gaps(guest):
    ids = [await guest.variant(product) for product in ("tent", "cap")]
    [card] = (await guest.ask("compare", call("compare_products", ids=ids, done=True))).cards("comparison")
    assert card["rows"] == {"Weight": ["2.1 kg", "60 g"], "Sleeps": ["2", None]}


async def test_the_server_totals_a_plan_and_holds_it_back_once_if_it_is_over_budget(guest):
    tent, bar = [await guest.variant(product) for product in ("tent", "bar")]
    steps = [
        {"title": "Sleep", "items": [{"id": tent}]},
        {"title": "Eat", "items": [{"id": bar, "quantity": 3}]},
    ]
    plan = call(
        "present_plan", title="Weekend", steps=steps, budget=350, message="It is $7.25 over.", done=True
    )
    answer = await guest.ask("a weekend kit for $350", plan, plan)
    [card] = answer.cards("plan")
    assert (card["total"], card["left"], answer.text) == ("357.25", "-7.25", "It is $7.25 over.")
    assert guest.last.results[0].text.startswith("Not shown.")
    await guest.press(card["add_all"]["tool"], card["add_all"]["args"])
    assert await guest.cart() == {"tent": 1, "bar": 3}


async def test_a_budget_that_the_customer_never_gave_is_left_off(guest):
    steps = [{"title": "Sleep, 50% off", "items": [{"id": await guest.variant("tent")}]}]
    [card] = (
        await guest.ask("a kit", call("present_plan", title="Kit", steps=steps, budget=900, done=True))
    ).cards("plan")
    assert (card["budget"], card["steps"][0]["title"]) == (None, "")


async def test_an_order_number_is_searched_only_among_the_customers_own(shop, guest):
    for customer, found in ((await visit(shop, ONE), True), (await visit(shop, TWO), False), (guest, False)):
        await customer.ask("order 1002", call("find_orders", query="1002"), say("Well."))
        assert ("PW1002" in customer.last.text) is found
    assert (await guest.press("find_orders", {"show": True})).kinds == ["sign_in"]

"""The pages that only show things."""

import csv
import re
from dataclasses import replace

import pytest

from shopclerk.cli.operations.moving import _refuse_writes
from shopclerk.core.db.database import MOVED_TO_POSTGRESQL
from shopclerk.core.identity import Principal
from shopclerk.server.portal.portal import PAGES
from shopclerk.testing import say
from tests.server.portal.client import portal_of
from tests.support.shop import LISTINGS, ONE, listing, order, sell, usd, visit
from tests.support.staff import day


@pytest.mark.parametrize("stocked", [True, False])
async def test_every_page_opens_in_both_languages_even_in_an_empty_shop(open_shop, stocked):
    async with portal_of(open_shop(stocked=stocked), "approver") as portal:
        for language in ("en", "ko"):
            await portal.post("/portal/language", language=language)
            for page in PAGES:
                seen = await portal.get(page.url)
                assert (seen.status, seen.html.css_first("html").attributes["lang"]) == (200, language)
                assert bool(re.search("[가-힣]", seen.all("h1")[0])) is (language == "ko"), page.url


async def test_the_menu_opens_the_group_of_the_page_and_no_other(viewer):
    assert (await viewer.get("/portal/")).all(".side [open]") == []
    page = await viewer.get("/portal/listings/cap")
    assert page.all(".side [open] summary") == ["Catalog"]
    assert page.all(".side [open] [aria-current]") == ["Listings"]


async def test_the_dashboard_shows_the_period_that_was_picked(shop, editor):
    async def net_sales(**query):
        return (await editor.get("/portal/", **query)).all(".figure-grid strong")[0]

    assert await net_sales() == "$365.16"
    assert await net_sales(period="all", metric="units") == "$384.16"
    assert await net_sales(**{"from": day(-1), "to": day(0)}) == "$16.16"
    backwards = await editor.get("/portal/", **{"from": day(0), "to": day(-1)})
    assert "before it starts" in backwards.problem and backwards.value("to") == str(day(-1))

    await editor.draft("cap", "price", percent="5")
    await shop.demand.record_unmet((await visit(shop)).conversation.id, "Kayak")
    [attention] = (await editor.get("/portal/")).all(".attention")
    assert all(words in attention for words in ("$18.00 → $18.90", "Pocket Stove", "kayak"))


async def test_rankings_follow_the_measure_and_lead_on_to_every_row_and_a_file(shop, viewer):
    sell(shop, ("a", "cap", "cap", "cap"), ("b", "beanie"))
    [line] = (odd := order(7, ONE, 1, "shipped", "cap", "0.50")).lines
    lines = [replace(line, title=f"=Odd {n:02}", product_id="", variant_id="") for n in range(55)]
    shop.orders.load([replace(odd, lines=tuple(lines), total=usd("27.50"))])

    def first_rows(page):
        return [row.split()[0] for row in page.all(".figures:has(footer) tbody tr:first-child th")]

    by_sales, by_units = await viewer.get("/portal/"), await viewer.get("/portal/", metric="units")
    tent = LISTINGS["tent"].product.title.split()[0]
    assert (first_rows(by_sales)[:2], first_rows(by_units)[0]) == ([tent, "=Odd"], "Sun")
    by_average = await viewer.get("/portal/rankings", metric="average_order_value")
    assert by_average.all("tbody td:first-of-type")[:3] == ["$349.00", "$9.58", "$1.00"]

    everything = await viewer.get(by_units.html.css_first(".figures footer a").attributes["href"])
    assert "Rows 1–50 of 58" in everything.text and first_rows(everything) == ["Sun"]
    rest = await viewer.get(everything.html.css_first("[rel=next]").attributes["href"])
    assert "Rows 51–58 of 58" in rest.text
    file = await viewer.get(rest.html.css_first("[href*=download]").attributes["href"])
    rows = list(csv.DictReader(file.response.content.decode("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["product"], rows[0]["units"], rows[1]["product"]) == (
        58,
        "Sun Cap",
        "4",
        "'=Odd 00",
    )


async def test_no_orders_is_not_shown_as_no_sales_and_old_orders_are_found(open_shop):
    shop = open_shop(stocked=False)
    async with portal_of(shop, "viewer") as portal:
        empty = await portal.get("/portal/")
        assert "No orders yet" in empty.text and "$0" not in empty.text
        shop.orders.load([order(1, ONE, 400, "delivered", "cap", "12.00")])
        assert (await portal.get("/portal/")).all(".figure-grid strong")[0] == "$12.00"


async def test_listings_are_searched_filtered_audited_and_paged(stored_shop):
    stored_shop.catalog.load(listing(f"peg{n}", f"Peg {n}", "20.00", "Pegs") for n in range(30))
    async with portal_of(stored_shop, "viewer") as portal:

        async def titles(**query):
            return (await portal.get("/portal/listings", **query)).all("tbody a")

        assert await titles(q="jacket") == ["Ridge Jacket", "Unreleased Jacket"]
        assert await titles(q="jacket", status="draft", category="") == ["Unreleased Jacket"]
        assert await titles(q="beanei") == await titles(q="sku-beanie-") == ["Fell Beanie"]
        assert await titles(q="JACKET", status="draft") == ["Unreleased Jacket"]
        assert await titles(q="j_cket", status="draft") == await titles(q="%", status="draft") == []
        assert await titles(problem="below_cost") == ["Oat Bar"]
        assert "Priced below cost 1" in (await portal.get("/portal/listings")).all(".chip")
        first = await portal.get("/portal/listings", category="Pegs")
        second = await portal.get(first.html.css_first("[rel=next]").attributes["href"])
        assert first.all("tbody a") + second.all("tbody a") == [f"Peg {n}" for n in range(30)]
        assert "No listing matches" in (await portal.get("/portal/listings", q="zzzz\0")).text


@pytest.mark.slow
async def test_a_large_catalogs_problems_are_counted_only_on_request(shop):
    shop.catalog.load(listing(f"old{n}", "Old", "20", "Old", status="draft") for n in range(20_000))
    async with portal_of(shop, "viewer") as portal:
        page = await portal.get("/portal/listings")
        assert "Priced below cost" in page.all(".chip") and not page.all(".chip .count")
        counted = await portal.get(page.html.css_first(".chips a:not(.chip)").attributes["href"])
        assert "Priced below cost 1" in counted.all(".chip")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((f"{page}/no%00such", 404) for page in ("listings", "proposals", "conversations", "nowhere")),
        *(
            (query, 400)
            for query in ("?period=never", "audit?page=0", f"listings?page={10**30}", "stock?view=x")
        ),
    ],
)
async def test_a_bad_address_gets_a_page_that_says_so(viewer, path, status):
    page = await viewer.get(f"/portal/{path}")
    assert page.status == status and page.problem and page.all(".side nav a")


async def test_staff_read_a_conversation_but_cannot_act_as_the_customer(stored_shop):
    customer = await visit(stored_shop, ONE)
    await customer.ask("Is 100% <b>wool</b> warm?", say("It is warm. It also breathes."))
    await customer.add("cap")
    [checkout] = (await customer.press("checkout")).cards("checkout")
    await (await visit(stored_shop)).ask("Hello", say("Hi."))
    await visit(stored_shop)
    staffs = await stored_shop.merchant.start(Principal.staff("other", "editor"))
    stored_shop.model.api.script = [say("Private.")]
    assert [event async for event in staffs.send("My own question")]

    async with portal_of(stored_shop, "viewer") as portal:
        assert (await portal.get("/portal/conversations")).all(".whole") == [
            "Hello",
            "Is 100% <b>wool</b> warm?",
        ]
        assert len((await portal.get("/portal/conversations", q="%")).all(".whole")) == 1
        assert (await portal.get(f"/portal/conversations/{staffs.id}")).status == 404
        page = await portal.get(f"/portal/conversations/{customer.conversation.id}")

    assert (page.all(".said"), page.all(".answer")) == (
        ["Is 100% <b>wool</b> warm?"],
        ["It is warm. It also breathes."],
    )
    assert "Sun Cap" in page.all(".checkout")[0] and page.all(".log button")
    assert not page.all(".log [href], .log [data-tool], .log button:not([disabled])")
    assert checkout["url"].split("=")[-1] not in page.response.text


async def test_a_write_to_a_shop_that_has_moved_is_an_outage_as_in_the_api(shop, approver, caplog):
    with shop.database.writing() as connection:
        _refuse_writes(connection)
    page = await approver.post("/portal/staff", name="newcomer", role="viewer")
    assert (page.status, page.problem) == (503, "The shop is unavailable right now. Try again in a moment.")
    assert MOVED_TO_POSTGRESQL in caplog.messages


async def test_a_field_that_must_be_filled_in_is_marked(editor):
    marked = (await editor.get("/portal/codes")).all("[data-required]")
    assert marked == ["Discount code", "First day", "Last day"]


async def test_a_customer_who_used_only_buttons_is_among_the_conversations(shop, viewer):
    await visit(shop)
    await (await visit(shop)).press("show_cart")
    [row] = (await viewer.get("/portal/conversations")).all("main .rows li")
    assert "Used only buttons" in row and "Buttons pressed: 1" in row
    assert not (await viewer.get("/portal/conversations", q="cart")).all("main .rows li")

"""From the plan to stock on the shelf."""

import asyncio
import csv
import re
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from shopclerk import Shop
from shopclerk.agents.merchant.planning_cards import ForecastCard, ReorderCard
from shopclerk.cli.main import app
from shopclerk.commerce.proposals import StaleProposal
from shopclerk.commerce.purchasing import PlanQuery
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.server.portal.client import Seen, portal_of
from tests.support.card_text import words_left_out
from tests.support.selling import sell
from tests.support.shop import listing, write_shop
from tests.support.staff import HERE, VIEWER, Staff, day


async def planned(shop, **query):
    return {row.item.sku: row.units for row in (await shop.purchasing.plan(PlanQuery(**query))).rows}


async def supply(staff, sku, **values):
    purchasing = staff.shop.purchasing
    id = await staff.propose(await purchasing.set_supply([(await purchasing.one_named(sku), values)]))
    await staff.approve(id)
    return id


async def order(staff, sku, units):
    purchasing = staff.shop.purchasing
    return await staff.propose(await purchasing.order([(await purchasing.one_named(sku), units)]))


async def receive(staff, units=None):
    purchasing = staff.shop.purchasing
    [change] = await purchasing.receive(await purchasing.find("PO-1001"), units)
    return await staff.propose(change)


async def caps(staff):
    """In stock, and on order."""
    found = {item.sku: (item.stock, terms.on_order) for item, terms in await staff.shop.purchasing.supplies()}
    return found["SKU-cap-"]


async def test_the_plan_allows_for_lead_time_stock_and_what_is_on_order(staff):
    shop = staff.shop
    [cap, _] = (await shop.purchasing.plan(PlanQuery())).rows
    assert (cap.item.title, cap.days_left, cap.expected) == ("Sun Cap", 5, 2 * (14 + 45))
    assert 90 < cap.units < 105  # 45 days and safety stock: the 10 on hand are gone by then
    quick = await supply(staff, "SKU-beanie-", lead_days=0)
    await supply(staff, "SKU-beanie-", supplier="Wool Co")
    await supply(staff, "SKU-cap-", on_order=30)
    await staff.approve(await staff.restock("beanie", 5))
    assert await planned(shop) == {"SKU-cap-": cap.units - 12}
    await staff.undo(quick)
    assert [*await planned(shop, supplier="wool co")] == ["SKU-beanie-"]
    assert await planned(shop, budget=Decimal(27)) == {"SKU-cap-": 2}
    await staff.approve(await staff.restock("cap", 20))  # some of the 30 have come
    assert await caps(staff) == (30, 10)
    await staff.undo(await supply(staff, "SKU-cap-", on_order=99))
    assert await caps(staff) == (30, 10)


async def test_the_plan_warns_when_the_same_weeks_last_year_were_far_quieter(staff):
    assert (await staff.shop.purchasing.plan(PlanQuery())).unlike_last_year is None
    sell(staff.shop, {"SKU-bar-": 1}, range(-378, -55, 7))
    found = (await staff.shop.purchasing.plan(PlanQuery())).unlike_last_year
    assert (found.last_year.plain(), len(found.ahead)) == ("180.00", 9)


async def test_a_plan_made_at_a_peak_is_lowered_and_gives_last_years_sales_on_the_line(staff):
    sell(staff.shop, {"SKU-cap-": 14}, range(-378, -364, 7))
    sell(staff.shop, {"SKU-cap-": 1}, range(-364, -56, 7))
    chat = await staff.chat()
    await chat.ask("caps?", call("plan_reorder", items=[{"sku": "SKU-cap-"}], until=str(day(55))), say("So."))
    [row] = (await staff.shop.purchasing.plan(PlanQuery(keys=["cap/"], until=day(55)))).rows
    assert row.is_lowered and row.last_year == 6 and 6 <= row.units < 20
    assert f"order {row.units} | 6 sold in the same days last year" in chat.last.results[0].text


async def test_a_plan_until_a_date_allows_for_each_lead_time(staff):
    assert await planned(staff.shop, until=day(43)) == await planned(staff.shop, cover_days=30)
    await staff.approve(await staff.restock("cap", 60))  # not due now, but gone by then
    assert "SKU-cap-" not in await planned(staff.shop)
    assert 50 <= (await planned(staff.shop, until=day(59)))["SKU-cap-"] < 65
    soon = await staff.shop.purchasing.plan(PlanQuery(until=day(13)))
    assert (soon.rows, soon.too_late) == ((), 2)
    with pytest.raises(Refusal, match="next 26 weeks"):
        await planned(staff.shop, until=day(-1))


async def test_what_sold_out_weeks_ago_is_planned_by_its_sales_before_then(staff):
    sell(staff.shop, {"SKU-stove-": 3}, range(-56, -42))
    assert (await planned(staff.shop))["SKU-stove-"] > 3 * 45


async def test_an_order_adds_no_stock_until_it_is_received_and_the_rest_can_be_cancelled(staff):
    purchasing = staff.shop.purchasing
    placed = await order(staff, "SKU-cap-", 100)
    assert await caps(staff) == (10, 0)
    await staff.approve(placed)
    assert await caps(staff) == (10, 100) and "SKU-cap-" not in await planned(staff.shop)
    part = await receive(staff, {"cap/": 60})
    await staff.approve(part)
    assert await caps(staff) == (70, 40)
    with pytest.raises(Refusal, match="only 40 of Sun Cap still to come"):
        await receive(staff, {"cap/": 41})
    with pytest.raises(Refusal, match="has changed"):
        await staff.undo(placed)
    late = await receive(staff)
    await staff.approve(await staff.propose(await purchasing.cancel(await purchasing.find("1001"))))
    with pytest.raises(Refusal, match="only 0"):
        await staff.approve(late)
    await staff.undo(part)
    assert await caps(staff) == (10, 60)


@pytest.mark.parametrize("toml", [""])
async def test_with_the_storefront_elsewhere_a_delivery_waits_to_be_uploaded_and_counts_once(staff):
    await staff.approve(await order(staff, "SKU-cap-", 100))
    assert await staff.approve(await receive(staff)) == "to_upload"
    with pytest.raises(Refusal, match="only 0"):
        await receive(staff, {"cap/": 1})
    staff.shop.catalog.load([listing("cap", "Sun Cap", "18.00", "Hats", stock=110)])
    assert len(await staff.proposals.match_uploads()) == 1 and await caps(staff) == (110, 0)


@pytest.mark.parametrize("toml", [f"{HERE}\n[limits]\npurchase_value = 1337\nrestock_units = 80"])
async def test_the_limits_bind_all_that_would_be_on_order(staff):
    first = await order(staff, "SKU-cap-", 60)
    with pytest.raises(Refusal, match=r"makes \$1,350.37\. The limit is \$1,337.00"):
        await order(staff, "SKU-beanie-", 41)
    await staff.approve(first)
    with pytest.raises(Refusal, match="81 units on order"):
        await order(staff, "SKU-cap-", 21)
    await staff.approve(await order(staff, "SKU-beanie-", 40))
    with pytest.raises(Refusal, match="The limit is"):
        await order(staff, "SKU-bar-", 1)
    await staff.undo(first)
    assert await staff.approve(await order(staff, "SKU-bar-", 60)) == "applied"


async def test_the_agent_orders_the_plan_in_one_round_and_each_supplier_gets_a_safe_sheet(staff):
    await supply(staff, "SKU-cap-", supplier="=cmd|Caps", lead_days=7)
    chat = await staff.chat()
    shown = await chat.ask("What should I reorder?", call("plan_reorder", message="Here.", done=True))
    assert "Items to reorder: 2" in shown.html and "taken as 14 days: 1." in shown.html
    ahead = await chat.ask("Forecast?", call("forecast_sales", item="SKU-cap-", metric="units", done=True))
    assert "About 56" in ahead.html and "too few weeks" in ahead.html
    answer = await chat.ask(
        "Order it", call("propose_purchase_order", reason="Due", message="Done.", done=True)
    )
    assert (answer.done["rounds"], answer.kinds) == (1, ["proposal"]) and "2 purchase orders" in answer.html
    await staff.approve(answer.named("card")[0]["data"]["id"])
    async with portal_of(staff.shop, "viewer") as portal:
        file = await portal.client.get("/portal/reorder/orders/1002/download")
    [row] = csv.DictReader(file.content.decode("utf-8-sig").splitlines())
    assert (row["Supplier"], row["SKU"], row["Unit cost"]) == ("'=cmd|Caps", "SKU-cap-", "13.37")
    assert Decimal(row["Total"]) == int(row["Quantity"]) * Decimal("13.37")
    some = [{"sku": "sku-cap-", "quantity": 7}]
    arrived = call("propose_order_update", order="caps", outcome="received", quantities=some, reason="Came")
    answer = await chat.ask("7 caps came", arrived, say("Proposed."))
    await staff.approve(answer.named("card")[0]["data"]["id"])
    assert await caps(staff) == (17, int(row["Quantity"]) - 7)


async def test_a_shop_with_only_orders_gets_a_plan_and_its_prices_are_not_shown_to_the_supplier(tmp_path):
    async with Shop.open(write_shop(tmp_path, assistant=HERE), model="basic") as shop:
        sell(shop, {"A1": 40})
        staff, plan = Staff(shop), await shop.purchasing.plan(PlanQuery())
        [row] = plan.rows
        assert (plan.no_stock, plan.no_cost, row.item.stock) == (1, 1, None) and row.units > 40 * 45
        await staff.approve(await staff.propose((await shop.purchasing.order_plan(plan.quantities()))[0]))
        async with portal_of(shop, "viewer") as portal:
            assert (
                f"A1,Item A1,,{row.units},,,USD"
                in (await portal.client.get("/portal/reorder/orders/1001/download")).text
            )
        await staff.approve(await receive(staff, {"sku:a1": 100}))
        (file := tmp_path / "products.csv").write_text("SKU,Name,Price,Stock\nA1,Lamp,20,5\n")
        await imported(shop, file)
        await staff.approve(await receive(staff))
        assert (await shop.purchasing.one_named("A1")).stock == 5 + row.units - 100


async def imported(shop, file):
    command = ["--shop", str(shop.folder), "import", "products", str(file), "--json"]
    result = await asyncio.to_thread(CliRunner().invoke, app, command)
    assert result.exit_code == 0, result.output
    return result.output


async def test_a_product_file_gives_suppliers_which_no_listing_shows(staff):
    (file := staff.shop.folder / "products.csv").write_text(
        "SKU;Name;Price;Supplier;Lead time;On order\nL1;Lamp;9;Bright Ltd;2-3 weeks;12\nL2;Rug;9;Mats;soon;\n"
    )
    assert "is not a lead time" in await imported(staff.shop, file)
    uploads = staff.shop.site.imports.uploads
    upload = uploads.get(uploads.imported()[0].id)
    assert [row.row for row in upload.report.skipped] == [3]
    found = {item.sku: terms for item, terms in await staff.shop.purchasing.supplies()}
    assert (found["L1"].supplier, found["L1"].lead_days, found["L1"].on_order) == ("Bright Ltd", 21, 12)
    assert "L2" not in found and "Bright" not in repr(staff.listing("L1"))


async def test_it_all_works_by_hand(staff):
    async def approved(page):
        assert page.problem == ""
        await portal.post(f"{page.path}/approve")

    async def upload(**fields):
        sheet = "상품명,공급업체,리드타임\nSun Cap,모자상사,10일\nNo such,X,3\n".encode("utf-16")
        data, url = {"csrf": await portal.csrf()} | fields, "/portal/reorder/suppliers/sheet"
        return Seen(await portal.client.post(url, data=data, files={"file": ("terms.csv", sheet)}))

    async with portal_of(staff.shop, "approver") as portal:
        assert "Row 3: No one product" in (await upload()).text
        await approved(page := await upload(skip="on"))
        [left_out] = await staff.proposals.left_out(VIEWER, page.path.rpartition("/")[2])
        assert (left_out.row, left_out.title) == (3, "No such")
        await approved(
            await portal.post("/portal/reorder/suppliers", which="category", name="hats", lead_days="20")
        )
        assert "모자상사 20" in (await portal.get("/portal/reorder/suppliers")).text
        typed = {"item": ["cap/", "beanie/"], "units:cap/": "1,0", "units:beanie/": ""}
        assert "not a number" in (await portal.post("/portal/reorder", **typed)).problem
        await approved(await portal.post("/portal/reorder", **typed | {"units:cap/": "50"}))
        url = "/portal/reorder/orders/1001"
        await approved(await portal.post(url, outcome="received", **{"units:0": "20"}))
        await approved(await portal.post(url, outcome="received", counted="on", **{"units:0": "5"}))
        assert await caps(staff) == (30, 25)
        await approved(await portal.post(url, outcome="cancelled", **{"units:0": "25"}))
        assert "PO-1001 · 모자상사" in (await portal.get("/portal/reorder/orders", view="closed")).text
        assert "About $1,680" in (await portal.get("/portal/reorder/forecast")).text
        assert "No order has an item" in (await portal.get("/portal/reorder/forecast", item="zz")).problem
        assert (await portal.get("/portal/reorder/orders/99999999999999999999")).status == 404


async def test_the_cards_say_as_text_what_they_show(staff):
    shop = staff.shop
    await supply(staff, "SKU-cap-", supplier="Caps <b>")
    plan = await shop.purchasing.plan(PlanQuery())
    cards = ForecastCard(forecast=await shop.sales.forecast(1)), ReorderCard(plan=plan, lines=2, suppliers=2)
    assert [words_left_out(shop.renderer.draw(card, "ko")) for card in cards] == [set(), set()]


async def test_a_card_says_only_how_often_its_range_has_held(staff):
    shop = staff.shop
    plan = await shop.purchasing.plan(PlanQuery(cover_days=7))
    for card in (
        ForecastCard(forecast=await shop.sales.forecast(1)),
        ReorderCard(plan=plan, lines=2, suppliers=2),
    ):
        drawn = str(shop.renderer.draw(card, "en"))
        assert "80%" not in drawn and "ikely" not in drawn
    assert "Its range held 100% of the time" in str(
        shop.renderer.draw(ForecastCard(forecast=await shop.sales.forecast(1)), "en")
    )
    assert (await shop.purchasing.plan(PlanQuery(cover_days=180))).score is None  # no past is so long


async def test_a_suggested_restock_allows_for_units_on_order(staff):
    async def suggested(portal):
        page = await portal.client.get("/portal/stock?view=low")
        return re.search(r'name="units:cap/" value="(\d*)"', page.text)[1]

    async with portal_of(staff.shop, "editor") as portal:
        assert await suggested(portal) == "80"
        await supply(staff, "SKU-cap-", on_order=20)
        await staff.approve(await order(staff, "SKU-cap-", 50))
        assert await suggested(portal) == "10"
        assert "On order: 70" in (await portal.get("/portal/stock?view=low")).text


@pytest.mark.parametrize("toml", [f"{HERE}\n[limits]\nrestock_units = 80"])
async def test_ordering_and_receiving_over_and_over_is_no_way_round_the_restock_limit(staff):
    purchasing = staff.shop.purchasing
    await staff.approve(await staff.restock("cap", 5))
    await staff.approve(await order(staff, "SKU-cap-", 80))
    await staff.approve(await receive(staff))
    await staff.approve(await order(staff, "SKU-cap-", 80))
    [again] = await purchasing.receive(await purchasing.find("PO-1002"))
    with pytest.raises(Refusal, match="165 units in 7 days"):
        await staff.propose(again)


async def test_an_order_is_stale_once_its_cost_has_changed(staff):
    id = await order(staff, "SKU-cap-", 60)
    await staff.approve(
        await staff.propose(staff.changes.costs.change([(staff.items("cap")[0], Decimal(17))]))
    )
    with pytest.raises(StaleProposal):
        await staff.approve(id)

"""Scheduled reports and alerts."""

import asyncio
from datetime import UTC, datetime, time
from decimal import Decimal

import pytest

from shopclerk import Shop
from shopclerk.commerce.sales import SalesScope
from shopclerk.commerce.standing import STANDING_JOB, AlertTerms, ScheduleTerms
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import Schedule
from shopclerk.testing import ScriptedModel, call, say
from tests.commerce.requests.counter import write_in
from tests.server.portal.client import portal_of
from tests.support.selling import sell
from tests.support.shop import LISTINGS, listing, visit, write_shop
from tests.support.staff import EDITOR, HERE, VIEWER, Staff, day

MONDAYS = ScheduleTerms(name="Weekly", at=time(8), days=("mon",), sections=("sales", "best_sellers"))
CAPS = AlertTerms(
    name="Caps", measure="stock", direction="under", threshold=Decimal(5), scope=SalesScope(product_id="cap")
)


@pytest.fixture
async def staff(tmp_path):
    settings = write_shop(tmp_path, assistant=HERE) / "shop.toml"
    settings.write_text('time_zone = "Asia/Seoul"' + settings.read_text())
    async with Shop.open(tmp_path, model=ScriptedModel()) as shop:
        shop.catalog.load(LISTINGS.values())
        yield Staff(shop)


async def start(staff, terms):
    id = await staff.propose(await staff.shop.standing.draft(terms))
    await staff.approve(id)
    return id


async def reports(*shops):
    """After each worker has swept, all at once. Oldest first."""
    await asyncio.gather(*(shop.standing.sweep() for shop in shops))
    await asyncio.gather(*(shop.jobs.drain(STANDING_JOB) for shop in shops))
    return (await shops[0].reports.find(VIEWER, limit=50))[::-1]


def stock(staff, units):
    staff.shop.catalog.load([listing("cap", "Sun Cap", "18.00", "Hats", stock=units)])


async def test_a_report_goes_once_at_the_shops_time_with_two_workers_and_no_model(staff, time_machine):
    shop, monday = staff.shop, 7 - day(0).weekday() + 7
    sell(shop, {"SKU-cap-": 2}, range(monday - 14, monday))
    await start(staff, MONDAYS)
    sunday = datetime.combine(day(monday - 1), time(22, 59), UTC)
    async with Shop.open(shop.folder, model="basic") as other:
        assert await reports(shop, other) == []
        time_machine.move_to(sunday)
        assert len(await reports(shop, other)) == 1  # the Monday before, which no worker was up for
        time_machine.move_to(sunday.replace(hour=23, minute=0))
        await reports(shop, other)
        [_, report] = await reports(other, shop)
    assert "net sales $280.00 (was $280.00" in report.body and "- Sun Cap: $280.00" in report.body
    assert (report.mail, report.origin, (await staff.chat()).api.requests) == ("none", "standing", [])


def test_the_31st_is_the_last_day_of_a_shorter_month():
    monthly = Schedule("monthly", time(8), (), UTC, 31)
    assert monthly.next_time(datetime(2027, 1, 31, 9, tzinfo=UTC)) == datetime(2027, 2, 28, 8, tzinfo=UTC)


async def test_an_alert_tells_of_each_crossing_once(staff, travel):
    shop, counts = staff.shop, []
    await start(staff, CAPS)
    async with Shop.open(shop.folder, model="basic") as other:
        for minute, units in enumerate((5, 4, 4, 2, 9, 0)):
            stock(staff, units)
            travel(minutes=minute)
            counts.append(len(found := await reports(shop, other)))
    assert counts == [0, 1, 1, 1, 1, 2]
    assert found[0].subject == "Alert: Caps" and found[0].body.endswith("Sun Cap · SKU-cap-: 4")


async def test_days_with_no_data_are_not_days_with_low_sales(staff, travel):
    shop, slow = (
        staff.shop,
        {"name": "Slow", "measure": "orders", "direction": "under", "threshold": Decimal(2)},
    )
    sell(shop, {"SKU-cap-": 2}, range(-9, -4))
    await start(staff, AlertTerms(**slow, period="yesterday"))
    assert await reports(shop) == []
    sell(shop, {"SKU-cap-": 2}, range(-4, 2))
    travel(minutes=1)
    assert [report.body.splitlines()[-1] for report in await reports(shop)] == ["- Yesterday: 1"]
    with pytest.raises(Refusal, match="would always alert"):
        await shop.standing.draft(AlertTerms(**slow, period="today"))


@pytest.mark.parametrize("lose", [lambda s: s.remove(EDITOR.id), lambda s: s.set_role(EDITOR.id, "viewer")])
async def test_it_ends_when_its_owner_loses_access(staff, lose):
    shop = staff.shop
    await shop.staff.add(EDITOR.id, "editor")
    id = await start(staff, CAPS)
    stock(staff, 1)
    await lose(shop.staff)
    assert await reports(shop) == [] and await shop.standing.find(VIEWER) == []
    assert (await staff.actions(id))[-1] == ("stopped", "")


async def test_the_agent_proposes_in_one_round_and_has_no_way_to_name_an_address(staff, travel):
    shop, chat = staff.shop, await staff.chat()
    sell(shop, {"SKU-cap-": 2})
    every = [
        "sales",
        "worst_sellers",
        "out_of_stock",
        "low_stock",
        "slow_stock",
        "reorder_plan",
        "forecast",
        "digest",
    ]
    asked = {"name": "All: see evil.example/x", "reason": "Asked", "day_of_month": 1, "sections": every}
    await chat.ask("Mail it out", call("propose_schedule", **asked, to="x@evil.example"), say("I can't."))
    assert chat.last.results[0].is_error
    answer = await chat.ask("Send me this monthly", call("propose_schedule", **asked, done=True))
    assert answer.done["rounds"] == 1 and "On day 1 of each month at 08:00 (Asia/Seoul)" in answer.html
    await staff.approve(id := answer.named("card")[0]["data"]["id"])
    travel(days=32)
    [report] = await reports(shop)
    assert "evil[.]example" in report.subject and report.files == ("reorder_plan.csv",)
    assert report.body.count("# ") == len(every) and "Sun Cap: order " in report.body
    await staff.undo(id)
    travel(days=70)
    assert len(await reports(shop)) == 1


async def test_a_report_lists_open_tickets_without_their_words(staff, travel):
    for words in ("The pole is bent.", "The zip broke."):
        await write_in(await visit(staff.shop, Principal.customer("fictional-ann")), words)
    asked = {"name": "Help", "reason": "Asked", "day_of_month": 1, "sections": ["open_tickets"]}
    answer = await (await staff.chat()).ask("Monthly", call("propose_schedule", **asked, done=True))
    await staff.approve(answer.named("card")[0]["data"]["id"])
    travel(days=32)
    [report] = await reports(staff.shop)
    assert "to answer: 2" in report.body and "Ticket 2 (days since it was opened: 32)" in report.body
    assert "pole" not in report.body and "zip" not in report.body


@pytest.mark.long
async def test_a_saved_query_is_tried_at_once_and_run_afresh(staff, travel):
    chat, asked = await staff.chat(), {"name": "Caps", "reason": "Asked", "days": ["mon"]}
    await chat.ask(
        "Weekly", call("propose_schedule", **asked, sql="SELECT nope FROM listings"), say("Wrong.")
    )
    assert chat.last.results[0].is_error
    sql = "SELECT title, stock FROM listings WHERE sku = 'SKU-cap-'"
    answer = await chat.ask("Weekly", call("propose_schedule", **asked, sql=sql, done=True))
    await staff.approve(answer.named("card")[0]["data"]["id"])
    stock(staff, 3)
    travel(days=7)
    [report] = await reports(staff.shop)
    assert report.body.endswith("title: Sun Cap · stock: 3") and report.files == ("query.csv",)


async def test_it_is_proposed_listed_and_stopped_by_hand(staff):
    shop, url = staff.shop, "/portal/schedules"
    async with portal_of(shop, "editor") as portal, portal_of(shop, "editor", "other") as other:
        form = {"name": "Weekly", "time": "07:30", "day": ["mon", "fri"], "section": "low_stock"}
        assert "either weekdays" in (await portal.post(f"{url}/report", **form, day_of_month="3")).problem
        alert = {"alert_name": "Low", "measure": "stock", "threshold": "5"}
        assert "never alert" in (await portal.post(f"{url}/alert", **alert, alert_item="Camp Mug")).problem
        pages = await portal.post(f"{url}/report", **form), await portal.post(f"{url}/alert", **alert)
        weekly, low = (page.path.rpartition("/")[2] for page in pages)
        assert await reports(shop) == []
        await staff.approve(weekly), await staff.approve(low)
        [report] = await reports(shop)
        assert report.body.count("\n- ") == 4 and "Alert: Low" in (await portal.get("/portal/reports")).text
        text = (await portal.get(url)).text
        assert "Every Monday, Friday at 07:30 (Asia/Seoul)" in text and "Past the threshold: 4" in text
        assert (await other.post(f"{url}/{low}/stop")).status == 403
        assert "Stopped by editor" in (await portal.post(f"{url}/{low}/stop")).text
        assert ("stopped", "editor") in await staff.actions(low)


async def test_one_alert_watches_a_selection_and_a_schedules_query_is_counted(staff):
    chat, sql = await staff.chat(), "SELECT product_id FROM listings WHERE product_id IN ('cap', 'beanie')"
    terms = {"name": "Hats", "measure": "stock", "direction": "under", "threshold": 10**6, "reason": "Asked"}
    await chat.ask("warn me", call("propose_alert", **terms, selection={"sql": sql}), say("Proposed."))
    [review] = (await staff.proposals.find(VIEWER))[1]
    await staff.approve(review.proposal.id)
    [report] = await reports(staff.shop)
    assert report.body.count("\n- ") == 2 and "Sun Cap" in report.body and "Beanie" in report.body
    await chat.ask(
        "weekly", call("propose_schedule", name="W", reason="Asked", days=["mon"], sql=sql), say("So.")
    )
    assert "Rows that its query gives today: 2." in chat.last.results[0].text

"""One rule for every match of a search, and promotions as staff read them."""

from base64 import b64decode
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
import time_machine

from shopclerk.catalog.store import Promotion
from shopclerk.commerce.proposals import period_text
from shopclerk.core.errors import Forbidden
from tests.server.portal.client import live, prices
from tests.support.shop import listing
from tests.support.staff import APPROVER, EDITOR, Staff, day

DECOR = "/portal/listings?category=Decor&change="


@pytest.fixture
def decor(shop):
    """More than a page. Each costs $13.37."""
    vases = [listing(f"v{n}", f"Vase {n}", "20.00", "Decor", stock=n) for n in range(30)]
    shop.catalog.load([*vases, listing("thin", "=Thin", "14.00", "Decor")])


def totals(page):
    return dict(zip(page.all(".proposal-totals dt"), page.all(".proposal-totals dd"), strict=True))


async def test_a_price_rule_reaches_every_match_with_totals_and_what_was_left_out(shop, decor, approver):
    assert "Propose a change for all 31 listings" in (await approver.get(DECOR + "price")).text
    page = await approver.post(DECOR + "price", way="percent", value="-10%", ending=".99")
    assert totals(page) == {
        "Lines": "30",
        "Units in stock": "435",
        "Stock at cost": "$5,815.95",
        "Stock at selling price": "$8,700.00 → $7,825.65",
        "Margin on that stock": "33.2% → 25.7%",
    }
    assert "Download those left out (1)" in page.text
    file = (await approver.client.get(f"{page.path}/left-out.csv")).text
    assert ",'=Thin," in file and "would sell for $12.99, below its floor of $13.37" in file

    await approver.post(f"{page.path}/approve")
    assert await prices(shop, "v29") + await prices(shop, "thin") == ["17.99", "14.00"]


async def test_when_all_are_left_out_the_form_says_why(shop, decor, editor, viewer):
    page = await editor.post(DECOR + "price", way="percent", value="50")
    assert "Nothing was proposed" in page.problem and page.value("value") == "50"
    link = page.html.css_first("a[download]").attributes["href"]
    assert b64decode(link.partition(",")[2]).count(b"may move at most 20%") == 31
    assert (await viewer.post(DECOR + "price", way="percent", value="5")).status == 403
    assert (await shop.proposals.find(APPROVER))[0] == 0


async def test_stock_tags_and_status_take_rules_too(shop, decor, approver):
    page = await approver.post(DECOR + "restock", way="up_to", units="2")
    assert totals(page) == {"Lines": "2", "At list price": "$60.00", "Margin rate": "33.2%"}
    assert "+3 units, $40.11 at cost" in page.text
    for change, fields in (("edit", {"add": "Sale, Glass"}), ("status", {"stock": "out"})):
        await approver.post(f"{(await approver.post(DECOR + change, **fields)).path}/approve")
    first, last = await live(shop, "v0"), await live(shop, "v29")
    assert (first.status, last.status, last.product.tags) == ("draft", "active", ("Sale", "Glass"))


async def test_next_weeks_promotion_is_scheduled_and_is_called_off_in_one_step(shop, decor, approver, editor):
    dates = {"starts_on": str(day(7)), "ends_on": str(day(9))}
    path = (await approver.post(DECOR + "promotion", name="Spring", percent="10", **dates)).path
    page = await approver.post(f"{path}/approve")
    assert page.all(".heading .badge") == ["Scheduled"] and "starts by itself" in page.flash
    assert "Spring" in (await approver.get("/portal/proposals", view="scheduled")).text
    assert "Spring" not in (await approver.get("/portal/proposals", view="decided")).text
    assert "Spring 10% off · Vase 0 and 29 more" in (await approver.get("/portal/promotions")).text

    with time_machine.travel(datetime.now(UTC) + timedelta(8)):
        assert (await shop.proposals.find(APPROVER, statuses=["scheduled"], as_shown=True))[0] == 0
    assert (await editor.post(f"{path}/call-off")).status == 403
    page = await approver.post(f"{path}/call-off")
    assert (page.path, page.all(".heading .badge")) == (path, ["Undone"])
    assert "No promotions here" in (await approver.get("/portal/promotions", view="upcoming")).text
    assert page.all("#decide .rows .badge") == ["Proposed", "Approved", "Scheduled", "Called off"]
    assert "Spring" in (await approver.get("/portal/promotions", view="undone")).text
    trail = (await approver.get("/portal/audit")).text
    assert "Stays at $20.00" in trail and "$18.00 → $20.00" not in trail


async def test_a_promotion_that_ran_was_applied_and_its_price_goes_back(shop, approver):
    staff = Staff(shop)
    await staff.approve(id := await staff.promote("cap", "10"))
    page = await approver.post(f"/portal/proposals/{id}/call-off")
    assert page.all("#decide .rows .badge")[-2:] == ["Applied", "Undone"]
    assert "Stays at" not in (await approver.get("/portal/audit")).text


async def test_the_promotion_form_can_be_opened_on_slow_movers(shop, decor, editor):
    page = await editor.get(DECOR + "promotion&stock=slow")
    assert page.all("[name=stock] [selected]") == ["Only slow movers"]


async def test_rejecting_calls_off_a_promotion_that_has_not_started(shop):
    staff = Staff(shop)
    await staff.approve(id := await staff.promote("cap", "10", 7, 9))
    with pytest.raises(Forbidden):
        await shop.proposals.reject(EDITOR, id)
    assert (await shop.proposals.reject(APPROVER, id)).status == "undone"


async def test_a_promotion_on_one_size_says_so_everywhere(shop, viewer):
    staff = Staff(shop)
    change = staff.changes.prices.promotion(staff.items("ridge")[1:2], Decimal(10), "Sale", day(0), day(6))
    await staff.approve(await staff.propose(change))
    assert "10% off (only M)" in (await viewer.get("/portal/listings/ridge")).text
    assert "Ridge Jacket (only M)" in (await viewer.get("/portal/promotions")).text
    history = (await viewer.get("/portal/proposals", view="decided")).text
    assert "Promotion · M ·" in history and "Running" in history


@pytest.mark.parametrize(
    ("starts", "ends", "text"),
    [
        ("2027-01-04", "2027-01-11", "Jan 4 – 10, 2027"),
        ("2027-01-04", "2027-01-10 23:59:59", "Jan 4 – 10, 2027"),
        ("2027-01-04", "2027-01-05", "Jan 4, 2027"),
        ("2027-01-04 09:30", "2027-01-11", "Jan 4, 2027 09:30 – Jan 10, 2027"),
        ("2000-01-01", "2027-01-11", "Until Jan 10, 2027"),
        ("2000-01-01", "2200-01-01", "No end date"),
    ],
)
def test_a_period_names_its_first_and_last_day_in_the_shops_zone(starts, ends, text):
    seoul = ZoneInfo("Asia/Seoul")
    start, end = (datetime.fromisoformat(at).replace(tzinfo=seoul).astimezone(UTC) for at in (starts, ends))
    offer = Promotion(id="", variant_id="", product_id="", percent=Decimal(1), starts_at=start, ends_at=end)
    assert period_text(offer, seoul, "en") == text

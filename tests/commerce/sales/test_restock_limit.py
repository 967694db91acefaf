"""Wherever a suggested restock is shown, so is the fact that the limit has cut it."""

import asyncio

import pytest
from typer.testing import CliRunner

from shopclerk.cli.main import app
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.server.portal.client import portal_of
from tests.support.shop import listing
from tests.support.staff import Staff, day


@pytest.fixture
async def fast(shop, tmp_path):
    """It has 10 lamps, and sells 470 a day."""
    shop.catalog.load([listing("lamp", "Lamp", "18", "Lights")])
    rows = "".join(f"{n},{day(-n)},SKU-lamp-,Lamp,470,18\n" for n in range(1, 31))
    (file := tmp_path / "orders.csv").write_text(f"Order,Date,SKU,Product,Quantity,Price\n{rows}")
    command = ["--shop", str(shop.folder), "import", "orders", str(file)]
    assert (await asyncio.to_thread(CliRunner().invoke, app, command)).exit_code == 0
    return shop


@pytest.fixture
def busy(fast, monkeypatch):
    """With a limit of its own."""
    limits = fast.settings.limits.model_copy(update={"restock_units": 500})
    monkeypatch.setitem(vars(fast.settings), "limits", limits)
    return fast


async def test_with_no_limit_set_an_item_may_get_what_it_sells_in_half_a_year(fast):
    staff = Staff(fast)
    [row] = (await fast.sales.stock("low")).rows
    assert row.restock == row.needed == 21_140
    assert await staff.approve(await staff.restock("lamp", 21_140)) == "to_upload"
    with pytest.raises(Refusal, match=r"84601 units in 7 days in all\. The limit is 84600"):
        await staff.restock("lamp", 470 * 180 - 21_140 + 1)
    with pytest.raises(Refusal, match="The limit is 500"):  # it has sold none
        await staff.restock("cap", 501)


async def test_the_agent_and_its_card_say_what_is_needed(busy):
    chat = await Staff(busy).chat()
    answer = await chat.ask("what is low?", call("stock_report", view="low", show=True), say("Lamps."))
    assert "restock 500 | cut by the limit: 21140 units are needed for 45 days" in chat.last.results[0].text
    assert "Cut by the limit. Needs 21,140" in answer.named("card")[0]["html"]


async def test_the_portal_says_what_is_needed(busy):
    async with portal_of(busy, "editor") as portal:
        page = await portal.get("/portal/stock", view="low")
    assert page.value("units:lamp/") == "500"
    assert "Cut by the limit. Needs 21,140" in page.text and "sized to last 45 days." not in page.text


async def test_a_suggestion_allows_for_this_weeks_restocks_and_so_can_be_proposed(busy):
    staff = Staff(busy)
    await staff.approve(await staff.restock("lamp", 10))
    await staff.restock("lamp", 40)
    chat = await staff.chat()
    await chat.ask("what is low?", call("stock_report", view="low"), say("Lamps."))
    assert "suggested restock 450 |" in chat.last.results[0].text
    async with portal_of(busy, "editor") as portal:
        suggested = (await portal.get("/portal/stock", view="low")).value("units:lamp/")
        page = await portal.post("/portal/stock", item="lamp/", **{"units:lamp/": suggested})
    assert (suggested, page.problem) == ("450", "") and "+450 units" in page.text

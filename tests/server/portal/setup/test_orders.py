"""An order file, wherever in set-up it is dropped."""

import re

from sqlalchemy import select

from shopclerk.connectors.product_files.tables import upload_parts
from shopclerk.core.settings import Settings
from tests.server.portal.client import Seen
from tests.server.portal.setup.test_pages import SETUP, filled, finished, imported, portal, shop  # noqa: F401

# ruff: noqa: F811

SHOPIFY = "Name,Email,Created at,Lineitem name,Lineitem quantity,Lineitem price,Total\n"
SHOPIFY += "#1001,ana@example.com,2026-03-01 10:00:00 +0000,Mug,2,10.00,20.00\n"


async def drop(portal, content, **fields):
    data, files = {"csrf": await portal.csrf()} | fields, {"file": ("mine.csv", content)}
    return await finished(portal, Seen(await portal.client.post(f"{SETUP}/upload", data=data, files=files)))


async def answer(portal, page, **fields):
    return await finished(portal, await portal.post(page.path, **fields))


def is_kept(shop):
    with shop.database.reading() as connection:
        return bool(connection.execute(select(upload_parts)).first() or [*shop.folder.rglob("mine.csv")])


async def test_orders_dropped_among_the_products_are_checked_imported_and_not_kept_as_a_file(portal, shop):
    page = await drop(portal, SHOPIFY)
    assert "/orders/" in page.path and page.all(".tallies dd") == ["1", "$20.00", "0"]
    assert not await shop.sales.coverage() and is_kept(shop)
    assert (await portal.post(f"{page.path.replace('orders', 'files')}/import")).status == 404
    assert "orders are imported" in (await imported(portal, page)).text and not is_kept(shop)
    assert "$20.00" in (await portal.get("/portal/", period="all")).text

    page = await imported(portal, await drop(portal, SHOPIFY.replace("ana@", "bo@").replace("-03-", "-01-")))
    assert "already has an order" in page.problem and "--" not in page.problem and page.all("[name=prefer]")
    await portal.post("/portal/language", language="ko")
    assert not re.search("[a-z]{3}", (await portal.get(page.path)).problem)
    await portal.post("/portal/language", language="en")
    assert "orders are imported" in (await imported(portal, await answer(portal, page, prefer="file"))).text

    await imported(portal, await drop(portal, SHOPIFY.replace("ana@", "bo@").replace("-03-", "-01-")))
    trail = await portal.get("/portal/audit")  # neither the refused import nor the repeated one is in it
    assert trail.all(".rows strong") == ["Order import", "Order import", "Staff"]
    assert trail.all(".rows div p")[:-1] == [
        "Orders from 2026-01-01 to 2026-01-01. New: 0. Changed: 1.",
        "Orders from 2026-03-01 to 2026-03-01. New: 1. Changed: 0.",
    ]


async def test_what_an_order_sheet_leaves_in_doubt_is_asked_and_remembered(portal):
    sheet = "Beleg,Tag,Name,Menge,Price,Status\n7,01/02/2026,Mug,2,10,Verloren\n8,02/02/2026,Mug,1,10,Paid\n"
    page = await drop(portal, sheet, orders="yes")
    assert not page.problem and "Beleg" in page.all('[name="map:order"] option')
    given = {"map:order": "Beleg", "map:date": "Tag", "map:title": "Name", "map:quantity": "Menge"}
    page = await answer(portal, page, **given)
    assert "ambiguous" in page.problem and page.all("[name=dates]")
    page = await answer(portal, page, **given, dates="dmy")
    assert "Verloren" in page.problem and "--" not in page.problem
    await imported(portal, await answer(portal, page, **given, **{"status:0": "cancelled"}))
    assert "$10.00" in (await portal.get("/portal/", period="all")).text
    page = await drop(portal, sheet.replace("01/02", "13/02"), orders="yes")
    assert page.all(".tallies dd") == ["2", "$10.00", "0"]


async def test_a_wrong_column_shows_in_the_total_and_can_be_changed_once_it_is_remembered(portal, shop):
    sheet = "Beleg,Tag,Name,Menge,Summe,Rabatt\n7,2026-02-01,Mug,2,20,5\n"
    given = {"map:order": "Beleg", "map:date": "Tag", "map:title": "Name", "map:quantity": "Menge"}
    page = await answer(portal, await drop(portal, sheet, orders="yes"), **given, **{"map:price": "Summe"})
    assert "$40.00" in page.all(".tallies dd") and '"Rabatt"' in page.all("#unread")[0]
    await imported(portal, page)

    page = await drop(portal, sheet.replace("7,", "8,"), orders="yes")
    page = await portal.post(f"{page.path}/back")
    assert page.all("option[selected]") == ["Beleg", "Tag", "Name", "Menge", "Summe"]
    await imported(portal, page := await answer(portal, page, **given, **{"map:line_total": "Summe"}))
    [saved] = Settings.read(shop.folder).sales.order_columns.values()
    assert "$20.00" in page.all(".tallies dd") and "price" not in saved


async def test_products_dropped_among_the_orders_go_on_as_products(portal):
    page = await drop(portal, "ID,Type,Name,Regular price,Parent\n7,simple,Pot,30,\n", orders="yes")
    assert "Read as: WooCommerce" in page.text
    page = await drop(portal, "Name,Price\nMug,10\n", orders="yes")
    assert "<h3>Mug</h3>" in (await portal.post(f"{page.path}/products")).response.text


async def test_an_order_file_that_is_never_imported_is_deleted_after_a_day(portal, shop, travel):
    await drop(portal, SHOPIFY)
    shop.site.imports.uploads.expire_orders()
    assert is_kept(shop)
    travel(hours=25)
    shop.site.imports.uploads.expire_orders()
    assert not is_kept(shop)

"""The supplier-sheet job in Chromium: attach, query, table, proposal, e-mail, approval and download."""

import asyncio
import csv
import io
import re
from decimal import ROUND_CEILING, Decimal

import openpyxl
import pytest
from playwright.async_api import expect

from shopclerk import Shop
from shopclerk.catalog.store.listings import ListingFilter
from shopclerk.connectors.product_files.imports import ProductImports
from shopclerk.connectors.product_files.types import ImportOptions
from shopclerk.engine.providers.claude import Claude
from shopclerk.server.app import create_app
from shopclerk.testing import MessagesServer, call
from tests.agents.attachments.made import rows_of, workbook
from tests.commerce.reports.mailbox import mail_server
from tests.support.browser import DESKTOP
from tests.support.serving import serving
from tests.support.shared import shared_file
from tests.support.shop import calls, write_shop
from tests.support.staff import APPROVER, HERE

SQL = """
SELECT l.sku, l.title, l.price, c."New cost" AS new_cost,
       round(100 * (l.price - c."New cost") / l.price, 1) AS margin_percent,
       ceil(c."New cost" / 0.70 * 100) / 100 AS new_price
FROM 'costs.csv' c JOIN listings l ON lower(l.sku) = lower(c.SKU)
WHERE c."New cost" > 0.70 * l.price ORDER BY l.sku
"""
SCRIPT = [
    call("query", sql=SQL, path="thin.csv"),
    calls(
        ("present_table", {"path": "thin.csv", "title": "Margin under 30% on the new costs"}),
        (
            "propose_price_change",
            {
                "selection": {"file": "thin.csv", "column": "new_price"},
                "rule": {"cost_column": "new_cost"},
                "reason": "New costs",
            },
        ),
    ),
    call(
        "send_report",
        subject="Thin margins",
        body="The list is attached.",
        attachments=["thin.csv"],
        message="I have proposed new prices. One is past the limit, and was left out.",
        done=True,
    ),
]


def catalog(folder, size):
    """The real export or, given a size, its priced rows repeated under new handles and SKUs."""
    path = shared_file("catalogs/shopify_skincare.csv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["Variant SKU"] and Decimal(row["Variant Price"])]
    if size:
        path, source, rows = folder / "larger.csv", [row for row in rows if row["Title"]], []
        for n in range(size):
            row = source[n % len(source)]
            rows.append(
                row | {name: f"{row[name]}-{n}" for name in ("Handle", "Variant SKU")} | {"Body (HTML)": ""}
            )
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return path, {row["Variant SKU"]: Decimal(row["Variant Price"]) for row in rows}


def prices_in(shop):
    with shop.database.reading() as connection:
        _, listings = shop.listings.find(connection, ListingFilter(), 1000)
    return {v.sku: v.price.amount for one in listings for v in one.product.variants if v.sku and v.priced}


@pytest.fixture
async def mailbox():
    async with mail_server() as mailbox:
        yield mailbox


@pytest.mark.parametrize(
    ("size", "every"), [(0, 3), pytest.param(501, 1, marks=pytest.mark.long)], ids=["as exported", "500 rows"]
)
async def test_a_suppliers_sheet_becomes_new_prices(chromium, tmp_path, mailbox, size, every):
    path, before = catalog(tmp_path, size)
    (dearest, *thin), cents = list(before)[::every], Decimal("0.01")
    share = dict.fromkeys(thin, "0.75") | {dearest: "0.95"}
    costs = {sku: round(price * Decimal(share.get(sku, "0.4")), 2) for sku, price in before.items()}
    wanted = {sku: (costs[sku] / Decimal("0.7")).quantize(cents, ROUND_CEILING) for sku in thin}
    sheet = [
        ["Costs from March"],
        [],
        ["SKU", "New cost"],
        *([s, str(c).replace(".", ",")] for s, c in costs.items()),
    ]
    (tmp_path / "costs.xlsx").write_bytes(workbook(Costs=sheet))

    with MessagesServer(SCRIPT) as server:
        model, errors = Claude.connect(api_key=server.api_key, base_url=server.url), []
        folder = write_shop(tmp_path / "shop", assistant=f"{HERE}\n{mailbox.settings()}")
        with Shop.open(folder, model=model) as shop:
            importing = ProductImports(shop.folder, shop.desk).open(path, ImportOptions())
            await asyncio.to_thread(importing.run, APPROVER, lambda step: None)
            with serving(create_app(shop)) as url:
                async with chromium() as browser:
                    page = await browser.new_page(**DESKTOP, reduced_motion="reduce")
                    page.on("pageerror", lambda error: errors.append(error))
                    await page.goto(
                        f"{url}/portal/sign-in/{await shop.staff.add('test approver', 'approver')}"
                    )
                    await page.get_by_role("button", name="Sign in").click()
                    await page.get_by_role("link", name="Assistant").click()
                    await ask_with_the_sheet(page, tmp_path / "costs.xlsx", len(thin))
                    assert (
                        f"costs.csv | {len(costs)} rows | columns: SKU, New cost"
                        in server.api.requests[0].text
                    )
                    assert prices_in(shop) == before

                    await approve_all_but(page, spared := max(thin, key=len), len(thin))
                    assert prices_in(shop) == before | wanted | {spared: before[spared]}

                    await page.get_by_role("link", name="Assistant").click()
                    async with page.expect_download() as download:
                        await page.get_by_role("link", name="Download thin.csv, XLSX").click()
                    file = await download.value
                    book = openpyxl.load_workbook(io.BytesIO((await file.path()).read_bytes()))
                    async with asyncio.timeout(60):
                        while not mailbox.mails:  # noqa: ASYNC110
                            await asyncio.sleep(0.1)
    [mailed] = mailbox.mails[0].iter_attachments()
    assert {row[0] for row in rows_of(mailed.get_payload(decode=True))[1:]} == {dearest, *thin}
    got = {row[0]: Decimal(str(row[-1])) for row in list(book.active.values)[1:] if row[0] != dearest}
    assert (file.suggested_filename, got, errors, server.api.rejected) == ("thin.xlsx", wanted, [], [])


async def ask_with_the_sheet(page, sheet, count):
    async with page.expect_file_chooser() as choosing:
        await page.get_by_role("button", name="Attach files").click()
    await (await choosing.value).set_files(sheet)
    # Sent at once: the message must wait for the upload.
    await page.get_by_role("textbox").fill("Find where our margin falls under 30% and propose new prices")
    await page.keyboard.press("Enter")
    await expect(page.locator(".answer")).to_contain_text(["Left out", "was left out"], timeout=90_000)
    await expect(page.locator(".file-table").first.locator("tbody tr")).to_have_count(min(count + 1, 100))
    await expect(page.locator(".file-table").last).to_contain_text("may move at most 20%")
    await page.get_by_role("button", name="Files", exact=True).click()
    await expect(page.locator("#files li strong")).to_have_text(
        [re.compile(r"left-out-\w+\.csv"), "thin.csv", "costs.csv"]
    )
    await page.keyboard.press("Escape")


async def approve_all_but(page, sku, count):
    await page.get_by_role("link", name="Review").click()
    await expect(page.locator(".change")).to_have_count(count, timeout=30_000)
    await expect(page.locator(".change").first).to_contain_text("→ 30%, on the file’s cost of")
    await page.locator(".review-tools input").fill(sku)
    await page.locator("[data-tick=none]").click()
    await expect(page.locator("output")).to_have_text(f"1 of {count} shown · {count - 1} ticked in all")
    await page.locator("#approve .primary").click()
    await expect(page.locator(".banner[role=status]")).to_contain_text("applied", timeout=30_000)

"""An owner takes a real Cafe24 file from the upload to cards in the widget on their own site."""

import os
import shutil
import ssl
import subprocess
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.async_api import expect

from shopclerk import Shop
from shopclerk.cli.setup import init
from shopclerk.core.languages.translation import translate
from shopclerk.server.app import create_app
from tests.server.widget.visitor import Visitor
from tests.support.browser import PHONE
from tests.support.serving import serving
from tests.support.shared import shared_file

SQUID = "[인생]페스츄리오징어150g"
ITS_PAGE = "/product/detail.html?product_no=253"


class Storefront(BaseHTTPRequestHandler):
    """Answers at a Cafe24 shop's addresses, and nowhere else."""

    def do_GET(self):
        if self.path.startswith("/web/product/big/20"):
            colour = f"hsl({zlib.crc32(self.path.encode()) % 360} 45% 70%)"
            picture = f'<circle cx="50" cy="50" r="36" fill="{colour}"/>'
            self.answer(
                "image/svg+xml",
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{picture}</svg>',
            )
        elif self.path in ("/", ITS_PAGE):
            self.answer(
                "text/html", f"<!doctype html><h1>{SQUID * (self.path != '/')}</h1>{self.server.snippet}"
            )
        else:
            self.send_error(404)

    def answer(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def storefront(folder):
    """Over TLS, as the portal shows no other pictures."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1"
    subprocess.run(
        [*command.split(), "-keyout", "key", "-out", "cert"], cwd=folder, check=True, capture_output=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Storefront) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.snippet, server.handle_error = "", lambda *_: None
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server, f"https://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Owner:
    def __init__(self, page, locale):
        self.page, self.locale = page, locale

    def said(self, english):
        return translate(self.locale, english)

    async def follow(self, text):
        await self.page.locator("main").get_by_role("link", name=self.said(text), exact=True).click()

    async def press(self, text):
        await self.page.get_by_role("button", name=self.said(text), exact=True).click()

    async def fill(self, **fields):
        for name, value in fields.items():
            await self.page.locator(f'main [name="{name}"]').fill(value)

    async def look(self, name):
        assert await self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if folder := os.environ.get("SCREENSHOTS"):
            await self.page.screenshot(path=Path(folder) / f"{self.locale}-{name}.png", full_page=True)


async def import_products(owner, file, site):
    page = owner.page
    await owner.follow("Import your products")
    await owner.look("upload")
    await page.locator("[type=file]").set_input_files(file)
    await owner.press("Upload")
    await expect(page.locator(".sample")).to_have_count(4)
    await expect(page.locator(".sample img")).to_have_count(0)
    await owner.fill(site=site, **{"categories:99": "마른안주", "brands:B000000D": "인생"})
    await owner.press("Update the preview")
    await expect(page.locator(".sample .picture.loaded")).to_have_count(4)
    await expect(page.locator("figure").first).to_contain_text("마른안주")
    await owner.look("draft")
    assert (await page.locator(".sample h3").first.bounding_box())["width"] > 120
    await owner.press("Check the whole file")
    await expect(page.locator(".tallies dd")).to_have_text(["171", "164", "171", "0", "0"])
    await owner.look("check")
    await owner.press("Import")
    await owner.follow("Back to the checklist")


async def finish_the_checklist(owner):
    await owner.follow("Write your policies")
    await owner.page.locator("main .whole").click()
    await owner.fill(text="# 반품\n\n## 기간\n\n받으신 날부터 7일 안에 반품할 수 있습니다.")
    await owner.press("Save")
    await owner.look("policy")
    await owner.page.goto(owner.page.url.partition("/policies")[0])
    await owner.follow("Describe your assistant")
    await owner.fill(name="만돌이")
    await owner.look("assistant")
    await owner.press("Save")
    await owner.look("checklist")
    await owner.follow("Put it on your site")
    await owner.press("Save")
    await expect(owner.page.locator(".banner[role=status]")).to_be_visible()
    await owner.look("site")
    return await owner.page.locator("#snippet").inner_text()


@pytest.mark.long
async def test_a_cafe24_file_becomes_cards_with_pictures_category_names_and_links(chromium, tmp_path):
    file, folder, errors = shared_file("catalogs/cafe24.csv"), tmp_path / "만원요리", []
    init(folder, "KRW", "ko")
    async with chromium() as browser:
        context = await browser.new_context(**PHONE, ignore_https_errors=True, reduced_motion="reduce")
        context.on("weberror", lambda failure: errors.append(failure.error))
        owner = Owner(await context.new_page(), "ko")
        with (
            storefront(tmp_path) as (site, site_url),
            Shop.open(folder, model="basic") as shop,
            serving(create_app(shop)) as url,
        ):
            link = await shop.staff.add("owner", "approver")
            await owner.page.goto(f"{url}/portal/sign-in/{link}")
            await owner.page.locator("main .button.primary").click()
            await owner.page.goto(f"{url}/portal/setup")
            await import_products(owner, file, site_url)
            site.snippet = await finish_the_checklist(owner)
            visitor = Visitor(owner.page)
            await visitor.open(site_url)
            await expect(visitor.panel).to_contain_text("만돌이")
            await visitor.button(owner.said("Browse"), visitor.panel).first.click()
            await visitor.button("마른안주").click()
            card = visitor.card("product").filter(has_text=SQUID)
            await card.scroll_into_view_if_needed()
            await expect(card.locator(".picture.loaded")).to_be_visible()
            await owner.look("widget")
            await visitor.button(owner.said("Details"), card).click()
            await visitor.card("detail").get_by_role("link", name=owner.said("Product page")).click()
            await expect(owner.page.locator("body > h1")).to_have_text(SQUID)
    assert not errors

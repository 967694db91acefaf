"""The portal in Chromium, on the sample shop, with the real SDK talking to the strict test server."""

import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from shopclerk.engine.providers.claude import Claude
from shopclerk.server.demo.back_office import open_back_office
from shopclerk.server.demo.site import create_site
from shopclerk.server.portal.portal import PAGES
from shopclerk.shop import Shop
from shopclerk.testing import Hold, MessagesServer, call, say
from tests.server.widget.visitor import Visitor
from tests.support.browser import DESKTOP, PHONE
from tests.support.serving import serving
from tests.support.shop import handle
from tests.support.staff import APPROVER

pytestmark = pytest.mark.asyncio(loop_scope="module")


def cut_the_price(request):
    name, percent = re.search(r"Cut the price of (.+) by (\d+)%", request.new_text).groups()
    items = [{"id": handle(request, name), "percent": -int(percent)}]
    return call("propose_price_change", items=items, reason="As asked.", message="It is drafted.", done=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory, made):
    made(folder := tmp_path_factory.mktemp("sample"), "en")
    with MessagesServer([cut_the_price]) as server:
        model = Claude.connect(api_key=server.api_key, base_url=server.url)
        with Shop.open(folder, model=model) as shop, serving(create_site(shop)) as url:
            yield shop, url, server


@asynccontextmanager
async def signed_in(chromium, site, device):
    """An uncaught error, a missing file or anything that the content policy blocks fails the test."""
    (shop, url, _), errors = site, []
    async with chromium() as browser:
        page = await browser.new_page(**device, reduced_motion="reduce")
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        await page.goto(f"{url}/portal/sign-in/{await open_back_office(shop)}")
        await page.get_by_role("button", name="Sign in").press("Enter")
        await page.wait_for_url(f"{url}/portal/")
        yield page
    assert [error for error in errors if "status of 400" not in str(error)] == []  # a refused form


async def test_a_price_cut_goes_from_the_chat_through_approval_to_the_widget(chromium, site):
    _, url, server = site
    async with signed_in(chromium, site, DESKTOP) as page:
        customer = Visitor(page)

        async def price_in_widget():
            await customer.open(f"{url}/products/enamel-mug")
            await customer.settled()
            await page.evaluate(
                "document.body.append(document.createElement('button'));"
                "document.body.lastChild.dataset.shopclerkProduct = 'meadow-2-tent';"
                "document.body.lastChild.click()"
            )
            return customer.card("detail").last.locator(".price strong")

        await page.get_by_role("link", name="Assistant").click()
        await page.get_by_role("textbox").fill("Cut the price of Meadow 2 Camping Tent by 10%")
        await page.keyboard.press("Enter")
        await expect(page.locator(".answer")).to_have_text("It is drafted.")
        await expect(page.locator(".proposal .move")).to_have_text(["$89.00 → $80.10"] * 2)
        await expect(page.get_by_role("link", name="Approvals")).to_contain_text("6")
        await expect(await price_in_widget()).to_have_text("$89.00")

        await page.goto(f"{url}/portal/chat")
        await page.get_by_role("link", name="Review").click()
        await page.get_by_role("button", name="Approve").click()
        await expect(page.get_by_role("status")).to_contain_text("applied")
        await page.get_by_role("link", name="Assistant").click()
        await expect(page.locator(".proposal header .badge")).to_have_text("Applied")
        await page.get_by_role("button", name="Memory").click()
        await expect(page.locator(".card.memory")).to_be_visible()
        await expect(await price_in_widget()).to_have_text("$80.10")

        await page.goto(f"{url}/portal/conversations/{(await customer.held())['id']}")
        await expect(page.locator(".card.detail .price strong")).to_have_text(["$89.00", "$80.10"])
    assert len(server.api.requests) == 1


@pytest.mark.long
async def test_on_a_phone_every_page_is_in_the_menu_and_fits(chromium, site):
    _, url, _ = site
    async with signed_in(chromium, site, PHONE) as page:
        for entry in (entry for entry in PAGES if entry.title):
            await page.get_by_role("button", name="Menu").click()
            link = page.locator(f'.side a[href="{entry.url}"]')
            if not await link.is_visible():
                await page.locator(f'.side details:has([href="{entry.url}"]) summary').press("Enter")
            await link.click()
            await page.wait_for_url(url + entry.url)
            assert await page.evaluate("document.documentElement.scrollWidth") == 375, entry.url

        await page.goto(f"{url}/portal/listings/ridge-2-tent?draft=edit")
        await page.get_by_role("button", name="Propose the edit").click()
        await expect(page.get_by_role("alert")).to_have_text("That would change nothing.")
        await expect(page.get_by_role("alert")).to_be_focused()


async def test_a_message_sent_while_a_reply_streams_outlasts_a_reload(chromium, site):
    _, url, server = site
    hold = Hold(after_chars=16)
    server.api.script = [say("First this. And then that.").but(hold=hold), say("Two.")]
    async with signed_in(chromium, site, DESKTOP) as page:
        await page.goto(f"{url}/portal/chat")
        for text in ("first", "second"):
            await page.get_by_role("textbox").fill(text)
            await page.keyboard.press("Enter")
            await expect(page.locator(".answer")).to_have_text("First this.")
        await expect(page.locator(".said")).to_have_count(2)
        await page.reload()
        await expect(page.locator(".said")).to_have_text(["You: first", "You: second"])
        hold.release()
        await expect(page.locator(".answer")).to_have_text(["First this. And then that.", "Two."])


async def test_a_message_is_edited_and_resent_and_the_chat_goes_on_from_there(chromium, site):
    _, url, server = site
    server.api.script = [say("One."), say("Two."), say("Three."), say("Two again.")]
    async with signed_in(chromium, site, DESKTOP) as page:
        await page.goto(f"{url}/portal/chat")
        for count, text in enumerate(("first", "second", "third"), 1):
            await page.get_by_role("textbox").fill(text)
            await page.keyboard.press("Enter")
            await expect(page.get_by_role("button", name="Edit and resend")).to_have_count(count)
        await page.get_by_role("button", name="Edit and resend").nth(1).click()
        await expect(page.get_by_role("textbox", name="Edit and resend")).to_have_value("second")
        await page.keyboard.type(", edited")
        await page.keyboard.press("Enter")
        await expect(page.locator(".answer")).to_have_text(["One.", "Two again."])
        await page.reload()
        await expect(page.locator(".said")).to_have_text(["You: first", "You: second, edited"])
    assert "Three." not in server.api.requests[-1].text


ANSWER = """## Best sellers
| Product | Sold |
|---|--:|
| **Tent** <img src=x> | 1,200 |
| A \\| B | 3*4*5 |
Both are *up*, in `net_sales`."""


async def test_an_answer_has_headings_and_tables_and_a_card_follows_a_decision_made_elsewhere(chromium, site):
    shop, url, server = site
    server.api.script = [say(ANSWER), cut_the_price]
    async with signed_in(chromium, site, DESKTOP) as page:
        await page.goto(f"{url}/portal/chat")
        for text in ("What sells?", "Cut the price of Meadow 2 Camping Tent by 5%"):
            await page.get_by_role("textbox").fill(text)
            await page.keyboard.press("Enter")
        await expect(page.locator(".proposal header .badge")).to_have_text("Awaiting approval")
        await expect(page.locator(".answer h2")).to_have_text("Best sellers")
        await expect(page.locator(".answer td")).to_have_text(["Tent <img src=x>", "1,200", "A | B", "3*4*5"])
        await expect(page.locator(".answer :is(strong, em, code)")).to_have_text(["Tent", "up", "net_sales"])

        review = await page.get_by_role("link", name="Review").get_attribute("href")
        await shop.proposals.reject(APPROVER, review.rpartition("/")[2], "")
        await page.evaluate("dispatchEvent(new Event('focus'))")
        await expect(page.locator(".proposal header .badge")).to_have_text("Rejected")


@pytest.mark.long
async def test_ticks_and_typed_text_outlast_a_change_of_tab_and_an_expired_sign_in(chromium, site):
    shop, url, _ = site
    async with signed_in(chromium, site, DESKTOP) as page:
        await page.goto(f"{url}/portal/stock")
        await page.get_by_role("textbox", name="Units to add").first.fill("7")
        await page.get_by_role("link", name="Slow movers").click()
        await page.get_by_role("link", name="Running low").click()
        await page.get_by_role("textbox", name="Units to add").first.fill("9")
        for language in ("한국어", "English"):
            await page.get_by_role("button", name=language).click()
        await page.get_by_label("Reason").fill("Before the holidays")
        await page.context.clear_cookies()
        await page.get_by_role("button", name="Propose restocking").click()
        await expect(page.get_by_role("heading")).to_have_text("Staff sign-in")

        await page.goto(f"{url}/portal/sign-in/{await open_back_office(shop)}")
        await page.get_by_role("button", name="Sign in").click()
        await expect(page.get_by_role("alert")).to_contain_text("This was not sent")
        await page.get_by_role("button", name="Propose restocking").click()
        await expect(page.locator(".change")).to_contain_text(["+9", "+7"])
        await expect(page.locator(".proposal")).to_contain_text("Before the holidays")

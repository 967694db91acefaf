"""An empty shop, through the portal alone, from its site's address to a shopper's filled checkout."""

import asyncio

import pytest
from playwright.async_api import expect

from shopclerk import Shop
from shopclerk.cli.setup import init
from shopclerk.server.app import create_app
from tests.connectors.site.steps import stand_in_network
from tests.server.portal.setup.test_browser import Owner
from tests.server.widget.visitor import Visitor
from tests.support.browser import DESKTOP, PHONE
from tests.support.serving import serving
from tests.support.sites import KoreanSite, ShopifySite, WooCommerceSite

# Each with the cart that its checkout must be given, and a new price as the site and the widget write it.
SHOPS = [
    (ShopifySite, "USD", DESKTOP, {1201: 1}, "12.25", "$12.25"),
    (WooCommerceSite, "USD", DESKTOP, {12: 1}, "12.25", "$12.25"),
    (KoreanSite, "KRW", PHONE, {"P000000M": 1}, "12500", "12,500원"),
]


async def set_up(owner, site):
    page = owner.page
    await owner.look("start")
    await owner.fill(address=site.url)
    await owner.press("Read my site")
    await expect(page.locator(".tallies dd")).to_have_text(["3", "3", "3", "0"], timeout=30_000)
    await owner.look("site-check")
    await owner.press("Import")
    await owner.follow("Back to the checklist")
    if isinstance(site, KoreanSite):  # which has no cart link, so set-up asks
        await expect(page.locator(".checklist .done")).to_have_count(1)
        await owner.follow("Choose where customers pay")
        await page.locator("[name=way][value=url]").check()
        await owner.fill(url=f"{site.url}/order")
        await page.locator("[name=storefront][value=elsewhere]").check()
        await owner.look("checkout")
        await owner.press("Save")
    await expect(page.locator(".checklist .done")).to_have_count(2)
    await owner.follow("Put it on your site")
    site.head += await page.locator("#snippet").inner_text()


async def until_priced(page, url, title, price):
    async with asyncio.timeout(30):
        while price not in await (await page.request.get(f"{url}/api/search", params={"q": title})).text():
            await page.wait_for_timeout(200)


@pytest.mark.parametrize(
    ("kind", "currency", "device", "cart", "price", "as_shown"),
    SHOPS,
    ids=["shopify", "woocommerce", "markup"],
)
async def test_a_sites_address_becomes_a_filled_checkout_and_its_prices_stay_fresh(
    chromium, tmp_path, travel, kind, currency, device, cart, price, as_shown
):
    init(folder := tmp_path / "new", currency, kind.language)
    async with chromium() as browser:
        context, errors = await browser.new_context(**device, reduced_motion="reduce"), []
        context.on("weberror", lambda failure: errors.append(failure.error))
        owner = Owner(page := await context.new_page(), kind.language)
        with kind() as site, Shop.open(folder, model="basic") as shop, serving(create_app(shop)) as url:
            shop.site.fetcher.network = stand_in_network({})  # in which the site's address is a public one
            await page.goto(f"{url}/portal/sign-in/{await shop.staff.first_link()}")
            await owner.press("Sign in")
            await set_up(owner, site)

            visitor, mug = Visitor(page), site.items[1]
            await visitor.open(site.url)
            await expect(visitor.panel).to_contain_text(site.name)
            await visitor.say(mug.title)
            await visitor.button(owner.said("Add to cart")).first.click()
            await visitor.button(owner.said("Check out"), visitor.panel).first.click()
            await visitor.card("checkout").get_by_role("link", name=owner.said("Continue to payment")).click()
            await page.wait_for_url(lambda address: address.rstrip("/") != site.url)
            assert site.carts == [cart]

            mug.price = price
            travel(minutes=61)
            await until_priced(page, url, mug.title, price)
            await visitor.open(site.url)
            await visitor.say(mug.title)
            await expect(visitor.log).to_contain_text(as_shown)
            await page.goto(f"{url}/portal/setup")
            await expect(page.locator(".checklist .done").last).to_contain_text(site.url)
            await owner.look("live")
    assert not errors

"""A holdout in the browser: nothing before consent, by each kind of site's own signal."""

import json
from urllib.parse import urljoin

import pytest
from playwright.async_api import expect
from sqlalchemy import select

from shopclerk.commerce.holdout import service
from shopclerk.commerce.holdout.tables import visitor_claims, visitors
from shopclerk.commerce.orders import OrderClaim, claimed_orders
from shopclerk.evals.sample.products import sample_listings
from tests.server.widget.sample import Sample
from tests.support.staff import APPROVER

pytestmark = pytest.mark.asyncio(loop_scope="module")

ASK = "<button data-shopclerk-open>Ask us</button>"
# For each kind of site: its page, and how its banner says that `allowed` has changed.
SITES = {
    "own": (
        """<script>const tell = () => (window.shopclerkEvents ??= []).push({ consent: allowed() });
        if (allowed()) tell();</script>""",
        "tell()",
    ),
    "shopify": (
        """<script>window.Shopify = { routes: { root: "/" }, loadFeatures([{ name }], done) {
            if (name !== "consent-tracking-api") return;
            Shopify.customerPrivacy = { analyticsProcessingAllowed: allowed };
            setTimeout(done);
        } };</script>""",
        "document.dispatchEvent(new Event('visitorConsentCollected'))",
    ),
    # Until a banner sets the type, the API says yes to everything.
    "wordpress": (
        """<script>window.wp_fallback_consent_type = ""; if (allowed()) window.wp_consent_type = "optin";
        window.wp_has_consent = (kind) => !window.wp_consent_type || (kind === "statistics" && allowed());
        </script>""",
        "window.wp_consent_type = 'optin'; document.dispatchEvent(new Event('wp_listen_for_consent_change'))",
    ),
}


@pytest.fixture
def draws(monkeypatch):
    """What the next visitors draw: 0 is held out, and 99 is not."""
    monkeypatch.setattr(service.secrets, "randbelow", lambda _, numbers=(numbers := []): numbers.pop(0))
    return numbers


async def stored(shop, column):
    return await shop.database.read(lambda connection: list(connection.scalars(select(column))))


async def test_it_waits_for_consent_hides_the_widget_and_forgets_when_that_is_withdrawn(store, visit, draws):
    shop = store.shop
    for site, (script, signal) in SITES.items():
        page, sent = (visitor := await visit()).page, []
        page.on("request", lambda request, sent=sent: sent.append(request))
        url = store.page(f"{ASK}<script>const allowed = () => window.name === 'yes';</script>{script}")
        if not await shop.holdouts.running():
            await visitor.go(url)
            assert not [request for request in sent if "holdout.js" in request.url]
            await shop.holdouts.start(APPROVER, 50)
        await visitor.go(url)
        assert {request.method for request in sent} == {"GET"} and await page.context.cookies() == [], site

        draws.append(0)
        await page.evaluate(f"window.name = 'yes'; {signal}")
        await expect(visitor.launcher).to_have_count(0)
        [id] = await stored(shop, visitors.c.id)
        await page.reload()
        await expect(page.get_by_text("Ask us")).to_be_hidden()
        async with page.expect_response("**/api/visitors/orders"):
            await page.evaluate("shopclerk.open(); shopclerkEvents.push({ order: '#1042' })")
        assert await visitor.launcher.count() == 0 and await stored(shop, visitor_claims.c.reference) == [
            "1042"
        ]
        assert [cookie["value"] for cookie in await page.context.cookies()] == [id]

        async with page.expect_response(lambda response: response.request.method == "DELETE"):
            await page.evaluate(f"window.name = ''; {signal}")
        await expect(visitor.launcher).to_be_visible()
        assert await page.context.cookies() == await stored(shop, visitors.c.id) == []
        marks = [
            json.loads(one.post_data)["attributes"] for one in sent if one.url.endswith("cart/update.js")
        ]
        wanted = [id, ""] if site == "shopify" else []
        assert list(dict.fromkeys(mark["__shopclerk_visitor"] for mark in marks)) == wanted


@pytest.mark.long
async def test_the_other_group_chats_as_ever_and_nobody_loses_a_chat_that_they_began(store, visit, draws):
    if not await store.shop.holdouts.running():
        await store.shop.holdouts.start(APPROVER, 50)
    consent = "(window.shopclerkEvents ??= []).push({ consent: true })"
    shown, early = await visit(), await visit()
    draws.append(99)
    await shown.open(store.page(f"<script>{consent}</script>", customer_token=store.jwt("ada")))
    await shown.add("mug")
    await early.open(store.page())
    await early.add("mug")
    await early.page.evaluate(consent)
    await early.add("lamp")
    assert await stored(store.shop, visitors.c.held_out) == [False]

    await shown.go(store.page(f"<script>{consent.replace('true', 'false')}</script>"))  # it has lapsed
    await shown.page.wait_for_function("!document.cookie")
    await shown.open(store.page())
    assert await stored(store.shop, visitors.c.held_out) == [False]


@pytest.mark.long
async def test_the_demo_asks_for_consent_and_reports_its_order_until_the_holdout_ends(
    visitor, tmp_path, draws
):
    with Sample.open(tmp_path / "shop", "en") as sample:
        shop, page = sample.shop, visitor.page
        await shop.holdouts.start(APPROVER, 50)
        await visitor.go(sample.url)
        assert await stored(shop, visitors.c.id) == []
        draws.append(0)
        await page.get_by_label("Allow analytics").check()
        await expect(visitor.launcher).to_have_count(0)

        variant = next(one for one in sample_listings("en") if one.status == "active").product.variants[0]
        _, cart = await shop.carts.change("shopper", {variant.id: 1})
        await page.goto(urljoin(sample.url, shop.checkout.link("shopper", cart)))
        async with page.expect_response("**/api/visitors/orders"):
            await page.locator("form[method=post] button").last.click()
        claims = await shop.database.read(
            lambda c: [OrderClaim(*r) for r in c.execute(select(visitor_claims))]
        )
        assert len(await shop.database.read(claimed_orders, claims)) == 1

        await shop.holdouts.stop(APPROVER)
        await visitor.go(sample.url)
        assert await page.context.cookies() == [] and await page.get_by_label("Allow analytics").count() == 0

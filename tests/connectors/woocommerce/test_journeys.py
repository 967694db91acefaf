"""The chat, the portal and a real WooCommerce in Chromium, joined by the plugin that `connect` writes.

The model is scripted. WOOCOMMERCE_TEST_ADMIN is an administrator's "name:password", to upload the plugin.
"""

import asyncio
import os
import re
import secrets
from contextlib import ExitStack, closing
from decimal import Decimal
from types import SimpleNamespace

import httpx2
import pytest
import pytest_asyncio
from playwright.async_api import expect
from typer.testing import CliRunner

from shopclerk import Shop
from shopclerk.cli.main import app
from shopclerk.commerce.orders import read_order
from shopclerk.connectors.woocommerce.api import WooApi
from shopclerk.engine.providers.claude import Claude
from shopclerk.server.app import create_app
from shopclerk.testing import MessagesServer, call
from tests.connectors.shops import write_shop
from tests.connectors.woocommerce.backstage import ADDRESS, Store
from tests.server.widget.visitor import Visitor
from tests.support.browser import DESKTOP
from tests.support.serving import address, listen, serving

pytestmark = pytest.mark.asyncio(loop_scope="module")
in_module_loop = pytest_asyncio.fixture(loop_scope="module")

# Storefront's, and the Mini-Cart block's.
COUNT = ".site-header-cart .count, .wc-block-mini-cart__badge"
NAME = {"first_name": "Test", "last_name": "Buyer"}


def play(request):
    handle = re.findall(r"\bp_[a-z0-9]{5,}", request.new_text)[0]
    if "Cut the price" in request.new_text:
        items = [{"id": handle, "price": "36.00"}]
        return call("propose_price_change", items=items, reason="Asked for.", message="Drafted.", done=True)
    return call("present_products", picks=[{"id": handle, "reason": "It fits."}], message="Here.", done=True)


async def install(page, url, plugin):
    name, _, password = os.environ["WOOCOMMERCE_TEST_ADMIN"].partition(":")
    await page.request.post(f"{url}/wp-login.php", form={"log": name, "pwd": password}, max_redirects=0)
    await page.goto(f"{url}/wp-admin/plugin-install.php?tab=upload")
    await page.locator("#pluginzip").set_input_files(plugin)
    await page.get_by_role("button", name="Install Now").click()
    await page.get_by_role("link", name=re.compile("Activate Plugin|Replace current")).click()
    await page.wait_for_load_state()
    await page.goto(f"{url}/wp-admin/plugins.php")
    if await (inactive := page.locator("#activate-shopclerk")).count():
        await inactive.click()
    await expect(page.locator("#deactivate-shopclerk")).to_be_visible()
    await expect(page.locator(".notice", has_text="shopclerk:")).to_have_count(0)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(real_woocommerce, chromium, tmp_path_factory):
    if not os.environ.get("WOOCOMMERCE_TEST_ADMIN"):
        pytest.skip("WOOCOMMERCE_TEST_ADMIN is not set, so the plugin can't be uploaded")
    setup, listener = real_woocommerce, listen()
    assistant = address(listener)
    folder = write_shop(tmp_path_factory.mktemp("shop"), more=f'[notify]\npublic_url = "{assistant}"')
    arguments = ["--shop", str(folder), "connect", "woocommerce", "--url", setup.url]
    done = await asyncio.to_thread(CliRunner().invoke, app, arguments, "\n".join(setup.secrets.values()))
    assert done.exit_code == 0, done.output
    with ExitStack() as stack:
        api = stack.enter_context(MessagesServer(play))
        model = Claude.connect(api_key=api.api_key, base_url=api.url)
        shop = stack.enter_context(Shop.open(folder, model=model))
        stack.enter_context(serving(create_app(shop), listener))
        async with chromium() as browser:
            admin = await browser.new_page(**DESKTOP, ignore_https_errors=True)
            await install(admin, setup.url, folder / "shopclerk-wordpress.zip")
            yield SimpleNamespace(setup=setup, url=setup.url, shop=shop, assistant=assistant, browser=browser)
            await admin.locator("#deactivate-shopclerk").click()
            await expect(admin.locator("#activate-shopclerk")).to_be_visible()


@in_module_loop
async def store(site):
    with closing(WooApi(site.setup)) as api:
        store = Store(api)
        yield store
        await store.clear()


@in_module_loop
async def kettle(site, store):
    title = f"Kettle {secrets.token_hex(3)}"
    item = await store.add_product(title, 40, 20)
    await site.shop.platform.sync.run(wait=60, full=True, allow_deletions=True)
    return SimpleNamespace(
        item=item, id=item.product_id, title=title, url=(await store.read(item))["permalink"]
    )


@in_module_loop
async def visitor(site, store):
    context = await site.browser.new_context(**DESKTOP, reduced_motion="reduce", ignore_https_errors=True)
    yield Visitor(await context.new_page())
    await context.close()


async def account(store):
    email, password = f"{secrets.token_hex(4)}@example.com", secrets.token_hex(8)
    address = ADDRESS | NAME
    row = await store.make("/customers", email=email, password=password, billing=address, shipping=address)
    return SimpleNamespace(id=str(row["id"]), email=email, password=password)


async def sign_in(visitor, site, customer):
    """With the chat open, which may start a session after the form and its nonce were drawn."""
    await visitor.open(f"{site.url}/my-account/")
    await visitor.settled()
    await visitor.page.wait_for_function("Object.keys(localStorage).some((key) => key.endsWith('/'))")
    await visitor.page.evaluate("shopclerk.setCart()")
    await visitor.page.locator("#username").fill(customer.email)
    await visitor.page.locator("#password").fill(customer.password)
    await visitor.page.locator("#password").press("Enter")
    await expect(visitor.page.locator(".woocommerce-MyAccount-navigation")).to_be_visible()
    await visitor.page.wait_for_function(f"JSON.stringify(localStorage).includes('\"{customer.id}\\\\\"')")


async def pay(visitor, store):
    page = visitor.page
    button = page.get_by_role("button", name="Place Order")
    await expect(page.locator("[aria-invalid=true]")).to_have_count(0)
    await expect(button).to_be_enabled()
    await button.press("Enter")
    await page.wait_for_url(re.compile("order-received"))
    id = re.search(r"order-received[/=](\d+)", page.url)[1]
    store.forget_later(f"/orders/{id}")
    return await store.rest("GET", f"/orders/{id}")


async def check_out(visitor):
    await visitor.button("Check out", visitor.panel.locator(".dock")).click()
    await visitor.log.get_by_role("link", name="Continue to payment").click()
    await visitor.page.wait_for_url(re.compile("checkout"))
    await visitor.launcher.wait_for(state="attached")
    await visitor.page.evaluate("shopclerk.close()")


async def show_orders(visitor):
    await visitor.launcher.click()
    await visitor.button("Orders", visitor.panel.locator(".dock")).click()


def post(page, action):
    return page.evaluate(f"fetch('/?wc-ajax={action}', {{method: 'POST'}}).then((answer) => answer.text())")


async def test_a_guest_goes_from_a_question_to_an_order_that_the_chat_shows(site, store, kettle, visitor):
    page, code = visitor.page, f"TEN{secrets.token_hex(3).upper()}"
    await store.make("/coupons", code=code, discount_type="percent", amount="10")
    await visitor.open(site.url)
    await visitor.say(f"Do you have the {kettle.title}?")
    await visitor.button("Add to cart", visitor.card("product").filter(has_text=kettle.title)).click()
    await expect(page.locator(COUNT).first).to_contain_text("1")

    await visitor.open(f"{site.url}/cart/")
    await expect(page.locator(".wc-block-cart-items")).to_contain_text(kettle.title)
    await page.get_by_role("button", name=f"Increase quantity of {kettle.title}").click()
    await expect(visitor.cart).to_have_text("2 · $80.00")

    await visitor.cart.click()
    await visitor.log.get_by_role("textbox", name="Discount code").fill(code)
    await visitor.button("Apply").click()
    await expect(visitor.card("cart")).to_contain_text("−$8.00")
    await expect(page.locator(".wc-block-components-totals-discount")).to_contain_text("8.00")

    await check_out(visitor)
    await page.locator("#email").fill("guest-buyer@example.com")
    for name, value in ({"country": ""} | ADDRESS | NAME).items():  # a new country clears the rest
        field = page.locator(f"#shipping-{name}")
        await (field.select_option(value) if name in ("state", "country") else field.fill(value))
    async with page.expect_response(re.compile(r"wc/store/v1/cart(\?|$)")):
        await page.locator("#shipping-phone").fill("5550100")
        await page.evaluate("document.dispatchEvent(new CustomEvent('shopclerk:cart'))")
    # Leaving a field saves the address, and meanwhile the button ignores a press.
    async with page.expect_response(lambda answer: "5550100" in (answer.request.post_data or "")):
        await page.locator("#shipping-phone").blur()
    # Only now: with no holdout running, the widget clears this cookie on each page.
    await page.context.add_cookies([{"name": "shopclerk_visitor", "value": "1.shown.abc", "url": site.url}])
    order = await pay(visitor, store)
    assert order["shipping"]["phone"] == "5550100"  # redrawing the cart keeps what is being typed
    assert [(line["name"], line["quantity"], line["total"]) for line in order["line_items"]] == [
        (kettle.title, 2, "72.00")
    ]
    await site.shop.platform.sync.run(wait=60)
    assert (await site.shop.database.read(read_order, str(order["id"]), "USD")).visitor == "1.shown.abc"
    assert (await site.shop.results.report("all")).tied_by["cart"] >= 1

    await show_orders(visitor)
    await expect(visitor.card("sign-in").get_by_role("link")).to_have_attribute(
        "href", f"{site.url}/my-account/"
    )
    await visitor.card("sign-in").get_by_label("Order number").fill(order["number"])
    await visitor.card("sign-in").locator("[type=email]").fill("guest-buyer@example.com")
    await visitor.card("sign-in").locator("[type=submit]").click()
    await expect(visitor.card("order")).to_contain_text(f"${Decimal(order['total']):,}")
    await expect(visitor.cart).not_to_contain_text("$80.00")


async def test_a_customer_keeps_their_cart_on_signing_in_and_sees_their_own_order(
    site, store, kettle, visitor
):
    customer = await account(store)
    others = await store.order(kettle.item)
    await visitor.open(kettle.url)
    await visitor.add(kettle.id)
    await sign_in(visitor, site, customer)
    await visitor.add(kettle.id)
    await expect(visitor.page.locator(COUNT).first).to_contain_text("2")

    await check_out(visitor)
    assert "session=" not in visitor.page.url
    order = await pay(visitor, store)
    assert (str(order["customer_id"]), order["line_items"][0]["quantity"]) == (customer.id, 2)

    await show_orders(visitor)
    await expect(visitor.card("orders").locator(".line")).to_have_count(1)
    await expect(visitor.card("orders")).to_contain_text(order["number"])
    await expect(visitor.card("orders").locator(".name")).not_to_contain_text(others["number"])


async def test_what_the_chat_removes_does_not_come_back_from_a_customers_saved_cart(
    site, store, kettle, visitor
):
    await sign_in(visitor, site, await account(store))
    await visitor.open(f"{kettle.url}?add-to-cart={kettle.id}")
    await expect(visitor.cart).to_have_text("1 · $40.00")
    await visitor.cart.click()
    await visitor.button("Remove").click()
    await expect(visitor.card("cart")).to_contain_text("Your cart is empty")
    await visitor.go(f"{site.url}/cart/")
    await expect(visitor.page.get_by_text("Your cart is currently empty")).to_be_visible()


async def test_signing_out_ends_the_chat_and_the_carts_token(site, store, kettle, visitor):
    page, customer = visitor.page, await account(store)
    await sign_in(visitor, site, customer)
    await visitor.add(kettle.id)
    carts, token, held = (
        site.shop.platform.connector.carts,
        await post(page, "shopclerk_cart"),
        await visitor.held(),
    )
    assert len((await carts.get(token)).lines) == 1
    async with httpx2.AsyncClient(headers={"Cart-Token": token}) as client:  # it is no key to the account
        for path in ("/?rest_route=/wp/v2/users/me", "/wp-json/wc/store/v1/cart?rest_route=/wp/v2/users/me"):
            assert (await client.get(site.url + path)).status_code == 401

    await page.locator(".woocommerce-MyAccount-navigation").get_by_role("link", name="Log out").click()
    await expect(page.locator("#username")).to_be_visible()
    assert await post(page, "shopclerk_token") == ""
    assert await carts.get(token) is None
    await expect(visitor.log).not_to_contain_text(kettle.title)
    url = f"{site.assistant}/api/shopping/conversations/{held['id']}/news"
    assert not (await page.request.post(url, headers={"Authorization": f"Bearer {held['token']}"})).ok

    await sign_in(visitor, site, customer)
    await expect(visitor.cart).to_have_text("1 · $40.00")


async def test_nothing_that_a_cache_may_keep_or_the_web_can_read_is_personal(site, store, kettle, visitor):
    page = visitor.page
    await visitor.go(kettle.url)
    tag = page.locator("script[src$='/widget.js']")
    for_a_guest = await tag.evaluate("(tag) => tag.outerHTML")
    assert f'data-product="{kettle.id}"' in for_a_guest
    assert [cookie for cookie in await page.context.cookies() if "session" in cookie["name"]] == []

    await sign_in(visitor, site, await account(store))
    await visitor.go(kettle.url)
    assert await tag.evaluate("(tag) => tag.outerHTML") == for_a_guest
    for action in ("shopclerk_token", "shopclerk_cart"):
        url = f"{site.url}/?wc-ajax={action}"
        assert (await page.request.get(url)).status == 405
        assert (await page.request.post(url, headers={"Sec-Fetch-Site": "same-site"})).status == 403
        own = await page.request.post(url, max_redirects=0)
        assert own.status in (200, 303) and "no-store" in own.headers["cache-control"]


async def test_a_price_that_staff_approve_shows_in_the_store(site, kettle, visitor):
    page, price = (
        visitor.page,
        visitor.page.locator(".summary .price, .wp-block-woocommerce-product-price").first,
    )
    await page.goto(f"{site.assistant}/portal/sign-in/{await site.shop.staff.add('Owner', 'approver')}")
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_role("link", name="Assistant").click()
    await page.get_by_role("textbox").fill(f"Cut the price of {kettle.title} by 10%")
    await page.keyboard.press("Enter")
    await expect(page.locator(".proposal .move")).to_have_text("$40.00 → $36.00")
    await page.goto(kettle.url)
    await expect(price).to_contain_text("$40.00")

    await page.goto(f"{site.assistant}/portal/chat")
    await page.get_by_role("link", name="Review").click()
    await page.get_by_role("button", name="Approve").click()
    await expect(page.get_by_role("status")).to_contain_text("applied")
    await visitor.open(kettle.url)
    await expect(price).to_contain_text("$36.00")
    await visitor.add(kettle.id)
    await expect(visitor.cart).to_have_text("1 · $36.00")

"""The widget as a guest on someone else's page."""

import pytest
from playwright.async_api import expect

from shopclerk.testing import say
from tests.server.widget.visitor import Visitor
from tests.support.browser import PHONE
from tests.support.serving import serving

pytestmark = pytest.mark.asyncio(loop_scope="module")

HOSTILE = """<style>
html { font-size: 40px; direction: rtl; }
body { transform: scale(.5); height: 3000px; }
* { font: italic 900 3rem/4 serif !important; color: red !important; letter-spacing: 1em !important;
    text-transform: uppercase !important; --accent: red !important; --ink: red !important; }
html > *, button, dialog, .card { opacity: .3 !important; margin: 5rem !important; zoom: 2 !important;
    filter: blur(2px) !important; display: none !important; }
*::before { content: "x" !important; }
</style>"""
LOOKS = """panel => [panel, ...panel.querySelectorAll("*")].map((node) => {
    const { font, color, backgroundColor, letterSpacing, textTransform, direction } = getComputedStyle(node);
    const { x, y, width, height } = node.getBoundingClientRect();
    return [font, color, backgroundColor, letterSpacing, textTransform, direction, x, y, width, height];
})"""


async def test_the_host_pages_styles_change_nothing_in_the_widget(store, visitor):
    await visitor.open(store.page())
    await visitor.add("lamp")
    looks = []
    for body in ("", HOSTILE):
        await visitor.go(store.page(body))
        await visitor.page.mouse.move(0, 0)
        await expect(visitor.cart).to_have_text("1 · $30.00")
        looks.append(await visitor.panel.evaluate(LOOKS))
    assert looks[0] == looks[1]


async def test_it_runs_under_a_strict_content_security_policy_that_blocks_pictures(store, visitor):
    await visitor.open(store.page(policy=f"default-src {store.assistant}; img-src 'none'"))
    await visitor.add("mug")
    await expect(visitor.card("receipt").locator(".picture svg")).to_be_visible()
    await expect(visitor.card("receipt").locator("img")).to_have_count(0)


async def test_on_an_origin_that_is_not_allowed_it_stays_away_and_says_why(store, visitor):
    with serving(store.site_app()) as stranger:
        async with visitor.page.expect_console_message(lambda line: "allowed_origins" in line.text) as said:
            await visitor.page.goto(stranger)
        assert stranger in (await said.value).text
        await visitor.page.evaluate("shopclerk.ask('Hello')")
        await expect(visitor.page.locator("shopclerk-widget")).to_have_count(0)


async def test_its_modules_come_compressed_and_are_cached_only_briefly(store, visitor):
    async with visitor.page.expect_response("**/static/chat.js") as loaded:
        await visitor.go(store.page())
    headers = await (await loaded.value).all_headers()
    assert (headers["content-encoding"], headers["cache-control"]) == ("gzip", "max-age=300")
    assert "Origin" in headers["vary"]
    again = await visitor.page.request.get(
        (await loaded.value).url, headers={"If-None-Match": headers["etag"]}
    )
    assert again.status == 304


async def test_no_conversation_is_made_until_it_is_used(store, visitor):
    asked = []
    visitor.page.on("request", lambda request: asked.append(request.url))
    await visitor.open(store.page(token_url="/token"))
    await visitor.page.wait_for_load_state("networkidle")
    assert not [url for url in asked if "/conversations" in url]
    await visitor.button("Orders", visitor.panel).click()
    await expect(visitor.card("sign-in")).to_be_visible()
    assert await visitor.held()


async def test_a_button_on_the_page_asks_about_the_pages_product(store, visitor):
    store.replies.append(say("It is."))
    await visitor.go(
        store.page('<a href="/pay" data-shopclerk-ask="Is it bright?"><b>Ask</b></a>', product="lamp")
    )
    await visitor.page.get_by_text("Ask", exact=True).click()
    await expect(visitor.answers).to_have_text("It is.")
    assert "Camp Lamp" in store.requests[0].new_text


async def test_it_works_by_keyboard_and_reads_each_reply_out(store, visitor):
    store.replies.append(say("Hello to you."))
    await visitor.go(
        store.page("<script>addEventListener('keydown', (event) => { window.key = event.key })</script>")
    )
    for key in ("Tab", "Enter"):
        await visitor.page.keyboard.press(key)
    await expect(visitor.box).to_be_focused()
    await visitor.page.keyboard.type("Hi\n")
    await expect(visitor.panel.get_by_role("status")).to_have_text("Hello to you.")
    await visitor.page.keyboard.press("Escape")
    await expect(visitor.launcher).to_be_focused()
    assert await visitor.page.evaluate("window.key") == "Enter"


async def test_on_a_phone_it_fills_the_screen_and_leaves_the_next_page_clear(store, visit):
    visitor = await visit(PHONE)
    await visitor.open(store.page())
    assert await visitor.panel.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    await visitor.go(store.page("The next page"))
    await expect(visitor.launcher).to_be_visible()


async def test_a_new_chat_keeps_the_cart(store, visitor):
    await visitor.open(store.page())
    await visitor.add("mug")
    await visitor.button("New chat", visitor.panel).click()
    await expect(visitor.log.locator(".entry")).to_have_count(0)
    await expect(visitor.cart).to_have_text("1 · $12.00")


async def test_signing_in_keeps_the_guests_chat_and_cart(store, visitor):
    await visitor.open(store.page())
    await visitor.add("mug")
    await visitor.go(store.page(customer_token=store.jwt("ada")))
    await expect(visitor.card("receipt")).to_contain_text("Enamel Mug")
    await expect(visitor.cart).to_have_text("1 · $12.00")
    await visitor.button("Orders", visitor.panel).click()
    await expect(visitor.card("orders")).to_be_visible()


async def test_a_customer_sees_their_cart_from_another_device(store, visit):
    laptop, phone = await visit(), await visit(PHONE)
    await laptop.open(store.page())
    await laptop.add("lamp")
    await laptop.page.evaluate("jwt => shopclerk.signIn(jwt)", store.jwt("ben"))
    await phone.open(store.page(customer_token=store.jwt("ben")))
    await expect(phone.cart).to_have_text("1 · $30.00")


@pytest.mark.parametrize("way", ["no token", "another customer", "the token URL", "signOut"])
async def test_signing_out_clears_the_chat_in_every_tab_and_revokes_its_token(store, visitor, way):
    jwt = store.jwt(f"leaves by {way}")
    await visitor.open(store.page(customer_token=jwt))
    await visitor.add("mug")
    held = await visitor.held()
    other = Visitor(await visitor.page.context.new_page())
    async with other.page.expect_response(lambda response: response.request.method == "DELETE"):
        if way == "signOut":
            await other.go(store.page(customer_token=jwt))
            await other.page.evaluate("shopclerk.signOut()")
        elif way == "the token URL":
            await other.go(store.page(customer_token=jwt, token_url="/token"))
        else:
            await other.go(store.page(customer_token=store.jwt("cy") if way == "another customer" else ""))
    await expect(visitor.log.locator(".entry")).to_have_count(0)
    await expect(visitor.cart).to_have_text("Cart")
    assert await visitor.held() is None
    url = f"{store.assistant}/api/shopping/conversations/{held['id']}"
    response = await visitor.page.request.get(url, headers={"Authorization": f"Bearer {held['token']}"})
    assert response.status == 404


async def test_sign_out_holds_while_the_sites_own_sign_out_is_still_under_way(store, visitor):
    store.signed_in = "eve"
    await visitor.open(store.page(token_url="/token"))
    await visitor.add("mug")
    await visitor.page.evaluate("shopclerk.signOut()")
    await visitor.button("Orders", visitor.panel).click()
    await expect(visitor.card("sign-in")).to_be_visible()
    await expect(visitor.cart).to_have_text("Cart")


async def test_an_expired_token_is_renewed_only_while_the_site_says_signed_in(store, visitor):
    store.signed_in = "dee"
    await visitor.open(store.page(customer_token=store.jwt("dee", seconds=-600), token_url="/token"))
    await visitor.add("mug")
    await store.expire_conversation_tokens()
    await visitor.cart.click()
    await expect(visitor.card("cart")).to_contain_text("Enamel Mug")

    store.signed_in = ""
    await store.expire_conversation_tokens()
    await visitor.cart.click()
    await expect(visitor.log).to_contain_text("That chat has ended")
    await expect(visitor.log).not_to_contain_text("Enamel Mug")
    await expect(visitor.cart).to_have_text("Cart")

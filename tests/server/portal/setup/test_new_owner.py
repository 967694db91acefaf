"""What a new owner meets, from the first link to the widget on their site."""

import re

from shopclerk import Shop
from shopclerk.cli.setup import init
from shopclerk.core.settings import Settings
from tests.server.portal.client import portal_of
from tests.server.portal.setup.test_check_page import load
from tests.server.portal.setup.test_pages import SETUP, filled, portal, shop, upload  # noqa: F401
from tests.support.shop import visit

# ruff: noqa: F811

SHEET = "SKU,Name,Price\nA1,Mug,10\n"


async def test_the_first_link_makes_one_approver_and_then_no_first_link_works(shop, travel):
    expired = await shop.staff.first_link()
    travel(hours=25)
    first, second = await shop.staff.first_link(), await shop.staff.first_link()
    async with portal_of(shop) as portal:
        for link in (expired, first[:-4], shop.staff.key.sign("shopclerk:checkout", 60, sub="")):
            assert (await portal.post(f"/portal/sign-in/{link}")).status == 410
        assert (await portal.get(f"/portal/sign-in/{first}")).status == 200 and not await shop.staff.members()
        assert (await portal.post(f"/portal/sign-in/{first}", name="Ana")).path == SETUP
        assert [(each.name, each.role) for each in await shop.staff.members()] == [("Ana", "approver")]
        await shop.staff.remove("Ana")
        assert (await portal.post(f"/portal/sign-in/{second}", name="Bo")).status == 410
    assert await shop.staff.first_link() == ""


async def test_empty_pages_lead_to_set_up_and_give_no_command(portal):
    for path in ("/portal/", "/portal/listings", "/portal/stock"):
        page = await portal.get(path)
        assert page.html.css_first("#no-products a").attributes["href"] == SETUP
        assert "shopclerk import" not in page.text
    await load(portal, SHEET)
    assert not (await portal.get("/portal/")).all("#no-products")


async def test_the_greeting_name_and_look_reach_the_widget_in_basic_mode_with_no_restart(portal, shop):
    fields = {"greeting": "Hi there", "shop_name": "Tea House", "accent": "#aa3300", "corner": "left"}
    await portal.post(f"{SETUP}/assistant", **fields)
    widget = (await portal.client.get("/api/shopping/widget")).json()
    assert [widget[key] for key in ("mode", "greeting", "shop", "accent", "corner")] == [
        "basic",
        *fields.values(),
    ]
    agent = shop.releases.agent_on(await shop.releases.live(), shop.releases.agents()[0])
    assert "online shop Tea House" in agent.prompt.system
    assert (await portal.post(f"{SETUP}/assistant", shop_name=" ")).problem == "Give your shop a name."


async def test_the_last_step_is_finished_once_the_widget_has_loaded_on_the_shops_own_site(portal, shop):
    async def is_finished(**headers):
        await portal.client.get("/api/shopping/widget", headers=headers)
        return "Put it on your site" in "".join((await portal.get(SETUP)).all(".checklist .done"))

    assert "“my shop” is not" in (await portal.post(f"{SETUP}/site", origins="my shop")).problem
    await portal.post(f"{SETUP}/site", origins="tea.example www.tea.example")
    assert shop.settings.origins == ("https://tea.example", "https://www.tea.example")
    assert not await is_finished(Referer="http://localhost/") and not await is_finished(
        Origin="https://x.example"
    )
    assert await is_finished(Origin="https://tea.example")
    await portal.post(f"{SETUP}/site", origins="moved.example")
    assert not await is_finished() and await is_finished(Referer="https://moved.example/cart")


async def test_checkout_always_leads_somewhere(portal, shop):
    async def links():
        return re.findall(r'<a [^>]*href="([^"]+)"', (await customer.press("checkout")).html)

    async def save(**fields):
        return await portal.post(f"{SETUP}/checkout", **fields)

    await load(portal, SHEET)
    customer = await visit(shop)
    await customer.add("A1")
    assert "no link of their own: 1" in (await portal.get(f"{SETUP}/checkout")).text
    assert "Some products have no link" in (await save(way="product_pages")).problem
    problem = (await save(way="product_pages", product_url="tea.example/mug")).problem
    assert problem.startswith("Address of a product’s page: it needs {id}")
    assert "Choose where customers pay" not in "".join((await portal.get(SETUP)).all(".done"))

    page = await save(way="product_pages", site="tea.example")
    assert "On each product’s page" in page.all(".done")[1] and await links() == ["https://tea.example"]
    await save(way="product_pages", product_url="tea.example/p/{id}")
    assert await links() == ["https://tea.example/p/A1"]
    own_page = {"way": "url", "url": "tea.example/order?i={items}"}
    assert "where that page gets its prices" in (await save(**own_page)).problem
    for storefront in ("elsewhere", "here"):
        await save(**own_page, storefront=storefront)
        assert shop.settings.storefront_is_elsewhere == (storefront == "elsewhere")
    assert await links() == ["https://tea.example/order?i=A1:1"]
    assert "Choose where" in (await save(way="cart_link")).problem

    await load(portal, "ID,Type,Name,Regular price,Parent\n7,simple,Pot,30,\n")
    await save(way="cart_link")
    assert shop.settings.storefront_is_elsewhere
    customer = await visit(shop)
    await customer.add("7")
    assert await links() == ["https://tea.example/checkout-link/?products=7:1&amp;coupon="]


async def test_a_pdf_is_called_one_and_can_be_deleted_unlike_the_file_behind_the_catalog(portal, shop):
    page = await upload(portal, b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n\x00\x90", "list.pdf")
    assert page.problem.startswith("list.pdf is a PDF file") and page.all("#problem[autofocus]")
    assert "list.pdf" not in (await portal.post(f"{page.path}/delete")).text
    assert not any((shop.folder / "data" / "imports").iterdir())

    await portal.post(f"{(await load(portal, SHEET)).path}/delete")
    assert len(shop.site.imports.uploads.imported()) == 1


async def test_a_korean_shop_starts_in_korean_and_an_empty_policy_is_not_said_to_be_shown(tmp_path):
    init(tmp_path, "KRW", "ko")
    assert not Settings.read(tmp_path).assistant.voice.isascii()
    with Shop.open(tmp_path, model="basic") as shop:
        async with portal_of(shop, "approver") as portal:
            assert (await portal.get(f"{SETUP}/policies")).all("main .whole") == ["교환·반품"]
            page = await portal.get(f"{SETUP}/policies/returns")
            assert not re.search("[a-z]+ [a-z]+", page.text)
            await portal.post("/portal/language", language="en")
            page = await portal.post(page.path, version=page.value("version"), text=page.value("text"))
    assert "customers don’t see it" in page.flash

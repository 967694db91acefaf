"""Counts, costs, translations and new products, proposed by hand."""

from tests.server.portal.client import live
from tests.support.staff import APPROVER


async def approve(shop, page):
    assert page.path.startswith("/portal/proposals/"), page.problem
    return await shop.proposals.approve(APPROVER, page.path.rpartition("/")[2])


async def test_a_count_a_cost_and_a_translation_are_proposed_from_a_listing(shop, editor):
    await approve(shop, await editor.draft("cap", "count", **{"counted:cap/": "4"}))
    await approve(shop, await editor.draft("cap", "cost", **{"cost:cap/": "$9.50"}))
    await approve(shop, await editor.draft("cap", "translation", into="ko", title="<b>선캡</b>"))
    listing = await live(shop, "cap")
    assert (listing.product.variants[0].stock, listing.costs["cap/"].plain()) == (4, "9.50")
    page = await editor.get("/portal/listings/cap", draft="translation", language="ko")
    assert page.value("title") == "<b>선캡</b>" and "Translation · Korean <b>선캡</b>" in page.text
    assert "Translation · Korean" in page.all(".heading .badge")
    assert "may fall at most" in (await editor.draft("cap", "cost", **{"cost:cap/": "1"})).problem


async def test_a_product_is_proposed_with_a_variant_for_each_choice(shop, editor, viewer):
    fields = {"title": "Camp Sock", "price": "12", "sku": "SOCK", "option1": "Size", "values1": "S, M"}
    refused = await editor.post("/portal/listings/_new", **fields, cost="13")
    assert "below its floor" in refused.problem and refused.value("values1") == "S, M"
    made = await approve(shop, await editor.post("/portal/listings/_new", **fields))
    listing = await live(shop, made.lines[0].key)
    assert (listing.status, [v.sku for v in listing.product.variants]) == ("draft", ["SOCK-S", "SOCK-M"])
    assert (await viewer.post("/portal/listings/_new", **fields)).status == 403

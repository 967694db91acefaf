"""A new product is a draft until a later proposal puts it on sale."""

from dataclasses import replace
from decimal import Decimal

import pytest

from shopclerk.catalog.query import Query
from shopclerk.commerce.proposals import NewProduct, NewVariant
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.server.portal.client import portal_of
from tests.support.analysis import Bench
from tests.support.shop import change
from tests.support.staff import APPROVER, Staff

SOLD = NewVariant(sku="KET-1", price=Decimal(30), cost=Decimal(12), stock=5)
KETTLE = NewProduct(title="Trail Kettle", category="kitchen", variants=(SOLD,))


async def create(staff, *products):
    draft = await staff.shop.database.read(staff.changes.products.create, products)
    return await staff.propose(draft), draft.lines[0].key


async def put_on_sale(staff, key):
    return await staff.propose(staff.changes.copy.set_status([staff.listing(key)], "active"))


async def found(staff):
    return [hit.product.title for hit in (await staff.shop.catalog.search(Query(text="kettle"))).hits]


async def test_a_draft_is_hidden_until_it_is_put_on_sale_and_only_a_draft_can_be_undone(stored_staff):
    staff = stored_staff
    id, key = await create(staff, KETTLE)
    assert await staff.approve(id) == "applied"
    listing = staff.listing(key)
    assert (listing.status, listing.product.category) == ("draft", "Kitchen")
    assert (await found(staff), await staff.shop.catalog.products([key])) == ([], {})
    await staff.approve(on_sale := await staff.propose(staff.changes.copy.set_status([listing], "active")))
    assert (await found(staff), await staff.paid(key)) == (["Trail Kettle"], "30.00")
    with pytest.raises(Refusal, match="has changed"):
        await staff.undo(id)
    assert await staff.undo(on_sale) == await staff.undo(id) == "applied"
    assert await staff.shop.database.read(staff.shop.listings.get, [key]) == {}


async def test_a_product_that_is_a_twin_or_breaks_a_limit_is_refused(staff):
    await create(staff, replace(KETTLE, title="Waiting", variants=(NewVariant(),)))
    for changes, why in [
        ({"title": "sun cap"}, "has Sun Cap already"),
        ({"variants": (replace(SOLD, sku="sku-cap-"),)}, "has Sun Cap already"),
        ({"title": "Waiting"}, "proposed twice"),
        ({"variants": (replace(SOLD, price=Decimal(11)),)}, "below its floor"),
        ({"variants": (replace(SOLD, stock=501),)}, "at most 500"),
        ({"variants": (SOLD, replace(SOLD, sku="B"))}, "same options"),
        ({"description": "Boils fast. Lifetime warranty."}, "protected"),
        ({"images": ("javascript:alert(1)",)}, "https://"),
        ({"title": " "}, "needs a title"),
    ]:
        with pytest.raises(Refusal, match=why):
            await create(staff, replace(KETTLE, **changes))


async def test_the_tool_makes_products_from_words_and_from_a_sheet(staff):
    chat, sizes = await staff.chat(), [{"options": {"Size": "S"}}, {"options": {"Size": "L"}, "price": 24}]
    play = call(
        "propose_products", products=[{"title": "Camp Sock", "price": 20, "variants": sizes}], reason="New"
    )
    [card] = (await chat.ask("Add a new product", play, say("Done."))).cards("proposal")
    assert card["rows"][0]["after"] == "S · $20.00\nL · $24.00"

    sheet = "Name,SKU,Size,Price\nGlove,G-S,S,9.50\nSun Cap,C,,5\nGlove,G-M,M,9.50\nScarf,S,,free\n"
    await Bench(staff.shop, chat).folder.write({"range.csv": sheet.encode()})
    play = call(
        "propose_products", file="range.csv", columns={"title": "Name", "option:Size": "Size"}, reason="New"
    )
    [card] = (await chat.ask("Add these", play, say("Done."))).cards("proposal")
    assert [(one["title"], one["after"]) for one in card["rows"]] == [
        ("Glove", "S · G-S · $9.50\nM · G-M · $9.50")
    ]
    told = chat.last.results[0].text
    assert "has Sun Cap already" in told and "“free” is not a number" in told


async def test_a_product_made_again_has_none_of_the_removed_ones_promotions(staff):
    id, key = await create(staff, KETTLE)
    await staff.approve(id)
    await staff.approve(on_sale := await put_on_sale(staff, key))
    await staff.approve(await staff.promote(key, 30))
    assert await staff.undo(on_sale) == await staff.undo(id) == "applied"
    await staff.approve(
        (await create(staff, replace(KETTLE, variants=(replace(SOLD, price=Decimal(13)),))))[0]
    )
    await staff.approve(await put_on_sale(staff, key))
    assert await staff.paid(key) == "13.00"


async def test_a_draft_with_no_price_is_not_put_on_a_storefront_that_would_give_it_away(open_shop):
    staff = Staff(open_shop(assistant='[merchant]\nstorefront = "elsewhere"'))
    id, key = await create(staff, replace(KETTLE, variants=(replace(SOLD, price=None),)))
    await staff.approve(id)
    await staff.proposals.mark_uploaded(APPROVER, id)
    with pytest.raises(Refusal, match="Give Trail Kettle a price first"):
        await put_on_sale(staff, key)
    change(staff.shop, "cap", "draft", price=None)  # its file had none, but the storefront does
    await put_on_sale(staff, "cap")
    async with portal_of(staff.shop, "viewer") as portal:
        assert "Paused" not in (await portal.get("/portal/listings?q=kettle")).text

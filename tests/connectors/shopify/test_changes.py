"""Approved changes, where Shopify differs from what the contract covers."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from fastapi import Response

from shopclerk.connectors import Declined, Edit, Write
from tests.connectors.shopify.fake.store import stamp


def once(word, act=lambda: Response(status_code=502)):
    waiting = [act]
    return lambda request: waiting.pop()() if waiting and word in request else None


async def promote(owner, items):
    today = datetime.now(UTC).date()
    listed = [await owner.listed(item) for item in items]
    return await owner.propose(
        owner.shop.changes.prices.promotion(listed, Decimal(15), "Sale", today, today + timedelta(3))
    )


async def priced(owner, store, *prices):
    items = store.add(
        "Kettle", [{"price": price, "levels": {"1": 50}} for price in prices], updatedAt=stamp(days=1)
    )
    await owner.sync()
    return items


async def test_a_restock_whose_answer_is_lost_is_made_once_though_as_many_have_sold(store, owner):
    item = await owner.item(stock=10)
    store.after = once("inventoryAdjust")
    await owner.approve(id := await owner.restock(item, 4))
    await store.sell(item, 4)
    await owner.recover(id)
    assert (await owner.status(id), await store.stock(item)) == ("applied", 10)


async def test_a_sale_just_before_the_write_fails_the_comparison_and_is_not_lost(store, owner):
    item = await owner.item(stock=10)
    store.before = once("inventoryAdjust", lambda: store.variants[item.variant_id]["levels"].update({"1": 9}))
    assert (await owner.approve(await owner.restock(item, 4))).status == "applied"
    assert (await store.stock(item), len(store.answered)) == (13, 2)


async def test_a_restock_is_not_sent_again_once_shopify_may_have_forgotten_its_key(store, owner, travel):
    item = await owner.item(stock=10)
    store.after = once("inventoryAdjust")
    await owner.approve(id := await owner.restock(item, 4))
    await store.sell(item, 4)
    store.answered.clear()
    travel(days=1)
    await owner.recover(id)
    assert (await owner.status(id), await store.stock(item)) == ("failed", 10)


@pytest.mark.parametrize(
    ("options", "levels"), [({}, {"1": 10, "2": 3}), ({"location": "Annex"}, {"1": 10, "2": 8})]
)
async def test_with_two_locations_a_restock_goes_to_the_named_one_or_nowhere(
    store, open_connector, options, levels
):
    store.locations["2"] = ("Annex", True)
    [item] = store.add("Kettle", [{}])
    edit = Edit(
        number=1, product_id=item.product_id, variant_id=item.variant_id, field="stock", before=13, after=18
    )

    async def note(name, value):
        pass

    declined = await open_connector(**options).back_office.write(
        Write(key="k", kind="restock", edits=(edit,), notes={}, note=note)
    )
    assert (store.variants[item.variant_id]["levels"], bool(declined)) == (levels, not options)


async def test_undoing_an_edit_brings_back_the_descriptions_formatting_and_every_field(store, owner):
    html = '<h2>Care</h2><ul><li>Rinse <b>well</b></li></ul><img src="https://cdn.example/1.jpg">'
    [item] = store.add("Kettle", [{}], descriptionHtml=html, tags=["old"])
    await owner.sync()
    before, _ = await owner.listed(item)
    values = {
        "description": "<b>Rinse</b>",
        "brand": "Bolt",
        "category": "Tea",
        "tags": ["b", "a"],
        "spec:소재": "Steel",
    }
    id = await owner.propose(owner.shop.changes.copy.edit([(before, values)]))
    assert (await owner.approve(id)).remark == ""
    row = store.products[item.product_id]
    assert (row["descriptionHtml"], row["vendor"], row["tags"]) == (
        "<p>&lt;b&gt;Rinse&lt;/b&gt;</p>",
        "Bolt",
        ["a", "b"],
    )
    assert (await owner.listed(item))[0].product.specs == {"소재": "Steel"}
    await owner.undo(id)
    assert (row["descriptionHtml"], (await owner.listed(item))[0]) == (html, before)


async def test_a_user_error_fails_the_proposal_in_shopifys_words(store, owner):
    listing, _ = await owner.listed(await owner.item())
    proposal = await owner.approve(
        await owner.propose(owner.shop.changes.copy.edit([(listing, {"title": "x" * 300})]))
    )
    assert proposal.status == "failed" and "Title is too long" in proposal.remark


async def test_a_product_that_is_not_in_the_online_store_is_not_activated_for_other_channels(store, owner):
    [item] = store.add("Kettle", [{}], status="DRAFT", published=False)
    await owner.sync()
    change = owner.shop.changes.copy.set_status([(await owner.listed(item))[0]], "active")
    proposal = await owner.approve(await owner.propose(change))
    assert "Publish it" in proposal.remark and store.products[item.product_id]["status"] == "DRAFT"


async def test_a_cart_with_several_of_a_promotions_prices_is_charged_as_quoted(store, owner):
    items = await priced(owner, store, "19.99", "19.99", "7.35")
    assert (await owner.approve(await promote(owner, items))).status == "applied"
    _, cart = await owner.shop.carts.change("guest:1", {item.variant_id: 7 for item in items})
    quoted = {item.variant_id: (7, await owner.quoted(item)) for item in items}
    assert await owner.at_checkout("guest:1") == quoted and len(store.discounts) == 2
    assert cart.total.amount == 7 * Decimal("40.23")


async def test_a_promotion_that_passes_shopifys_limit_half_way_leaves_nothing_behind(store, owner):
    items = await priced(owner, store, "10.00", "20.00")
    expired = {"title": "Theirs", "startsAt": stamp(days=2), "endsAt": stamp(days=1)}
    store.discounts.update(dict.fromkeys(range(24), expired))
    proposal = await owner.approve(await promote(owner, items))
    assert (proposal.status, len(store.discounts)) == ("failed", 24) and "Only 25" in proposal.remark


async def test_a_promotion_on_more_prices_than_shopify_has_discounts_is_made_as_a_percentage(store, owner):
    items = await priced(owner, store, *(f"{10 + n}.99" for n in range(26)))
    today = datetime.now(UTC).date()
    listed = [await owner.listed(item) for item in items]
    id = await owner.propose(owner.shop.changes.prices.promotion(listed, Decimal(15), "Sale", today, today))
    made = await owner.approve(id)
    assert (made.status, made.remark, len(store.discounts)) == ("applied", "", 1)
    charged = store.unit_prices([{"variant": item.variant_id, "quantity": 1} for item in items])
    assert [await owner.quoted(item) for item in items] == charged and charged[0] == Decimal("9.35")
    assert (await owner.undo(id)).status == "applied" and not store.discounts


async def test_a_promotion_with_too_many_amounts_is_declined_before_any_is_made(store, owner):
    items = await priced(owner, store, *(f"{10 + n}.00" for n in range(26)))
    listed = [await owner.listed(item) for item in items]
    edits = [
        Edit(
            number=n,
            product_id="",
            variant_id=v.id,
            field="promotion",
            before=None,
            after="5",
            list_price=v.price.plain(),
        )
        for n, (_, v) in enumerate(listed)
    ]
    terms = SimpleNamespace(id="p", name="Sale", starts_at=datetime.now(UTC), ends_at=datetime.now(UTC))
    with pytest.raises(Declined, match="26 automatic discounts"):
        await owner.shop.platform.connector.back_office.discounts.start(terms, edits)
    assert not any("BasicCreate" in request for request in store.log)


async def test_a_discount_that_shopify_is_slow_to_list_is_made_once_and_not_called_failed(store, owner):
    items = await priced(owner, store, "10.00")
    store.unlisted_discounts = 5
    id = await promote(owner, items)
    assert (await owner.approve(id)).status not in ("failed", "applied")
    await owner.recover(id)
    assert (await owner.status(id), len(store.discounts)) == ("applied", 1)


async def test_cards_stop_quoting_a_discount_once_staff_give_it_a_condition(store, owner):
    [item] = await priced(owner, store, "10.00")
    await owner.approve(await promote(owner, [item]))
    await owner.sync()
    assert await owner.quoted(item) == Decimal("8.50")
    [discount] = store.discounts.values()
    discount["minimumRequirement"] = {"__typename": "DiscountMinimumQuantity"}
    await owner.sync()
    assert await owner.quoted(item) == 10


async def test_a_new_list_price_is_reviewed_with_the_amount_that_shopify_still_takes_off(store, owner):
    [item] = await priced(owner, store, "100.00")
    await owner.approve(await promote(owner, [item]))
    id = await owner.reprice(item, to=90)
    assert "customers pay $75.00" in await owner.effect(id)
    assert (await owner.approve(id)).status == "applied" and await owner.quoted(item) == 75


async def test_shopify_gets_a_cost_and_the_translations_for_its_own_languages(store, owner):
    [item], shop = await owner.items(1), owner.shop
    listing, variant = await owner.listed(item)
    await owner.approve(await owner.propose(shop.changes.costs.change([((listing, variant), Decimal(40))])))
    for language in ("es", "ja"):
        texts = [(listing, {"title": f"In {language}"})]
        change = await shop.database.read(shop.changes.translations.translate, language, texts)
        assert (await owner.approve(await owner.propose(change))).status == "applied"
    assert (store.variants[item.variant_id]["unitCost"], [*store.translations.values()]) == (
        {"amount": "40"},
        ["In es"],
    )
    store.variants[item.variant_id]["unitCost"] = None  # by staff, so ours must not come back
    await owner.sync(full=True)
    assert (await owner.listed(item))[0].costs == {}

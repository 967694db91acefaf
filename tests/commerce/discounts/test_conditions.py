"""A code's conditions bind the cart, and a campaign promises only a code that will work."""

from dataclasses import replace
from decimal import Decimal

import pytest

from shopclerk.commerce.campaigns import Campaign
from shopclerk.commerce.proposals import proposal_card
from shopclerk.commerce.proposals.kinds.promised_codes import promised_codes
from shopclerk.core.errors import Refusal
from shopclerk.shop import Shop
from tests.commerce.discounts.codes import make, propose
from tests.commerce.discounts.test_cart import apply, link, shopper
from tests.support.shop import ONE, TWO, listing, visit
from tests.support.staff import HERE, VIEWER, Staff, day


async def test_a_code_for_once_only_needs_a_sign_in_and_then_works_once_for_each_customer(staff):
    shop = staff.shop
    await make(staff, "HELLO", percent=10, once_per_customer=True)
    guest = await shopper(shop, "mug")
    assert (await apply(guest, "HELLO"))["total"] == "60.00"
    assert "Sign in on the shop’s site to use it" in (await guest.press("show_cart")).html
    for person, expected in ((ONE, "54.00"), (ONE, "You have used this code already."), (TWO, "54.00")):
        customer = await visit(shop, person)
        await customer.add("mug")
        if isinstance(totals := await apply(customer, "HELLO"), dict):
            await shop.checkout.read(token := (await link(customer))["token"])
            await shop.checkout.complete(token)
            totals = totals["total"]
        assert totals == expected


async def test_a_code_for_a_category_leaves_the_rest_of_the_cart_alone(staff):
    await make(staff, "HATS", percent=10, category="hats")
    assert (await apply(await shopper(staff.shop, "mug", "beanie"), "HATS"))["total"] == "82.05"
    for terms, why in [
        ({"percent": 5, "category": "Boats"}, "No listing"),
        ({"free_shipping": True, "category": "Hats"}, "Only a percentage"),
    ]:
        with pytest.raises(Refusal, match=why):
            await propose(staff, "OTHER", **terms)


async def test_a_campaign_promises_only_a_code_that_works_on_all_its_days(staff):
    async def launch(copy, last=2):
        campaign = Campaign(
            name="N", audience="All", copy=copy, budget=Decimal(0), starts_on=day(0), ends_on=day(last)
        )
        return await staff.propose(await staff.changes.campaigns.draft(campaign))

    for copy in (
        "Take 10% off with SPRING10.",
        "Use code SPRING at checkout.",
        "쿠폰 SPRING 입력",
        "Use code RIDGE today.",
        "Enter WELCOME for a treat.",
        "Save with HELLO at checkout.",
        "결제할 때 HELLO를 입력하세요",
    ):
        with pytest.raises(Refusal, match="doesn't exist"):
            await launch(copy)
    await launch("USE YOUR WEEKEND WELL! Use RIDGE jackets in any weather.")
    await launch("NEW SEASON: UPF50 hats, 100% wool.")
    code = await propose(staff, "SPRING10", percent=10)
    with pytest.raises(Refusal, match="works only from"):
        await launch("Use SPRING10.", last=3)
    with pytest.raises(Refusal, match="doesn't take off 20%"):
        await launch("Take 20% off with SPRING10.")
    id = await launch("Take 10% off with SPRING10.")
    with pytest.raises(Refusal, match="approved first"):
        await staff.approve(id)
    assert await staff.approve(code) == await staff.approve(id) == "applied"
    ending = await staff.propose(await staff.shop.database.read(staff.changes.codes.end, "SPRING10"))
    card = proposal_card(await staff.proposals.review(VIEWER, ending), staff.proposals.kinds, "en")
    assert card.rows[0].effect == "Ends the code, which the campaign N promises"


@pytest.mark.parametrize(
    ("copy", "codes"),
    [
        ("Use code summer at checkout.", ["SUMMER"]),
        ("Save 10% with the promo code Welcome!", ["WELCOME"]),
        ('Your coupon: "hello-friend"', ["HELLO-FRIEND"]),
        ("Enter summer at checkout.", ["SUMMER"]),
        ("쿠폰 코드 summer를 입력하세요.", ["SUMMER"]),
        ("Use the code below. No code needed. Use PayPal at checkout. Dress code: casual.", []),
        ("Enter your code before Sunday, and use the coupon inside. Scan the QR code today.", []),
    ],
)
def test_a_code_is_found_in_small_letters_too(copy, codes):
    assert [*promised_codes(copy)] == codes


async def test_on_a_storefront_a_categorys_code_also_reaches_what_is_in_it_secondarily(open_shop):
    staff = Staff(open_shop(assistant='[merchant]\nstorefront = "elsewhere"'))
    lamp = listing("lamp", "Head Lamp", "14.00", "Lights")  # WooCommerce's further categories become tags
    staff.shop.catalog.load([replace(lamp, product=replace(lamp.product, tags=("Hats",)))])
    with pytest.raises(Refusal, match="Head Lamp would sell for"):
        await propose(staff, "HATS", percent=10, category="Hats")


async def test_a_guest_is_told_that_a_code_waits_and_where_to_sign_in(open_shop, opened_shops):
    shop = open_shop("basic", assistant=HERE)
    shop.edits.save({"widget.sign_in_url": "https://shop.example/login"})
    shop = Shop.open(shop.folder, model="basic")
    opened_shops.append(shop)
    await make(Staff(shop), "HELLO10", percent=10, once_per_customer=True)
    guest = await shopper(shop, "mug")
    answer = await guest.ask("my code is HELLO10")
    assert answer.named("notice") == [{"text": "The code isn’t in your total yet."}]
    for seen in (answer, await guest.press("checkout")):
        assert 'href="https://shop.example/login"' in seen.html

"""Medusa judges a code, on the storefront's own cart."""

import secrets
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from shopclerk import Shop
from shopclerk.connectors.medusa import connect
from shopclerk.core.errors import Refusal
from tests.commerce.discounts.codes import make
from tests.connectors.shops import Owner, write_shop
from tests.support.staff import Staff

GUEST = "guest:1"


def promotion(medusa, value, type="percentage", **fields):
    code = f"SAVE{secrets.token_hex(4).upper()}"
    method = {"type": type, "target_type": "order", "value": value, "currency_code": "usd"}
    medusa.make(
        "promotions", **{"status": "active"} | fields, code=code, type="standard", application_method=method
    )
    return code


async def test_the_total_with_a_code_is_medusas_own(medusa, tmp_path):
    connector = connect(medusa.setup)
    async with Shop.open(write_shop(tmp_path / "shop", wait=60), model="basic", connector=connector) as shop:
        [item] = await Owner(shop, medusa).items(1)
        await shop.carts.change(GUEST, {item.variant_id: 2})

        def totals(cart):
            return cart.discounted_total.amount, medusa.get(f"/store/carts/{cart.id}")["cart"]["total"]

        assert totals(await shop.carts.set_code(GUEST, promotion(medusa, 15, "fixed"), "en")) == (185, 185)
        assert totals(await shop.carts.set_code(GUEST, promotion(medusa, 10).lower(), "en")) == (180, 180)
        for code, why in {"NOPE": "wasn’t found", promotion(medusa, 50, status="inactive"): "apply"}.items():
            with pytest.raises(Refusal, match=why):
                await shop.carts.set_code(GUEST, code, "en")
        assert totals((await shop.carts.change(GUEST, {item.variant_id: 3}))[1]) == (270, 270)
        assert totals(await shop.carts.set_code(GUEST, "", "en")) == (300, 300)


async def test_an_approved_codes_conditions_are_medusas_own(medusa, tmp_path):
    connector = connect(medusa.setup)
    async with Shop.open(write_shop(tmp_path / "shop", wait=60), model="basic", connector=connector) as shop:
        name = f"Pots {secrets.token_hex(3)}"
        category = medusa.make("product-categories", name=name, is_active=True)
        pot = await medusa.add_product("Pot", 50, 10, categories=[{"id": category}])
        [kettle] = await Owner(shop, medusa).items(1)

        async def made(**terms):
            await make(Staff(shop), code := f"SAVE{secrets.token_hex(4).upper()}", **terms)
            return code

        async def paid(code, email="first@example.test"):
            items = [{"variant_id": one.variant_id, "quantity": 1} for one in (pot, kettle)]
            cart = medusa.post("/store/carts", region_id=medusa.region, items=items, email=email)["cart"][
                "id"
            ]
            medusa.post(f"/store/carts/{cart}/promotions", promo_codes=[code])
            return medusa.complete(cart, email)["total"]

        assert await paid(await made(percent=10, category=name)) == 145 + 7
        assert await paid(await made(amount=20, minimum=150)) == 130 + 7
        once = await made(percent=10, once_per_customer=True)
        assert [await paid(once, f"{who}@example.test") for who in "aab"] == [135 + 7, 150 + 7, 135 + 7]
        cart = await medusa.new_cart(pot, 1)
        medusa.post(f"/store/carts/{cart}/shipping-methods", option_id=medusa.shipping)
        free = await made(free_shipping=True)
        assert medusa.post(f"/store/carts/{cart}/promotions", promo_codes=[free])["cart"]["total"] == 50

        owner, today = Owner(shop, medusa), datetime.now(UTC).date()
        sale = shop.changes.prices.promotion([await owner.listed(pot)], Decimal(20), "Pots", today, today)
        assert (await owner.approve(await owner.propose(sale))).status == "applied"
        assert await paid(await made(percent=10)) == 40 + 90 + 7  # nothing more comes off a sale price

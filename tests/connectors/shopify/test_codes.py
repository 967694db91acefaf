"""Shopify judges a code, on the theme's own cart."""

from decimal import Decimal

import pytest

from shopclerk.commerce.discounts import read_codes
from shopclerk.core.errors import Refusal
from tests.commerce.discounts.codes import make
from tests.support.staff import APPROVER, Staff, day

GUEST = "guest:1"


@pytest.fixture
async def carts(store, owner):
    [item] = store.add("Kettle", [{"price": "110.00"}])
    store.codes = {
        "ORDER": {"share": Decimal("0.1")},
        "LINES": {"share": Decimal("0.2"), "on_lines": True},
        "LARGE": {"share": Decimal("0.1"), "minimum": 300},
        "PAST": {"warning": "CURRENTLY_INACTIVE"},
        "SHIP": {"warning": "NO_ENTITLED_SHIPPING_LINES"},
    }
    await owner.sync()
    await owner.shop.carts.change(GUEST, {item.variant_id: 2})
    return owner.shop.carts


def sums(cart):
    return cart.discount.state, cart.total.plain(), cart.discounted_total.plain()


async def test_a_code_comes_off_once_and_a_refused_one_leaves_it_there(store, carts):
    assert sums(await carts.set_code(GUEST, "order", "en")) == ("applied", "220.00", "198.00")
    assert sums(await carts.set_code(GUEST, "LINES", "en")) == ("applied", "220.00", "176.00")
    for code, why in {
        "NOPE": "wasn’t found",
        "PAST": "expired",
        "LARGE": "minimum",
        "SHIP": "Remove",
    }.items():
        with pytest.raises(Refusal, match=why):
            await carts.set_code(GUEST, code, "en")
        assert [*store.cart_codes.values()] == [["LINES"]]
    before, cart = await carts.refresh(GUEST)
    assert sums(cart) == ("applied", "220.00", "176.00") and [*before.values()] == [cart.items[0].line]
    assert (await carts.set_code(GUEST, "", "en")).discount is None
    assert [*store.cart_codes.values()] == [[]]


async def test_a_code_that_may_yet_apply_waits_and_follows_the_cart_to_the_theme(store, owner, carts):
    cart = await carts.set_code(GUEST, "SHIP", "en")
    assert sums(cart) == ("at_checkout", "220.00", "220.00")
    assert owner.shop.checkout.link(GUEST, cart) == f"{cart.checkout_url}&discount=SHIP"
    assert sums(await carts.set_code(GUEST, "LARGE", "en")) == ("minimum", "220.00", "220.00")
    _, cart = await carts.change(GUEST, {cart.items[0].line.variant_id: 3})
    assert sums(cart) == ("applied", "330.00", "297.00")
    await carts.adopt(GUEST, token := store.open_cart())
    assert sums(await carts.current(GUEST)) == ("applied", "330.00", "297.00")
    assert store.cart_codes[token] == ["LARGE"]


async def test_a_code_with_a_condition_that_shopify_lacks_is_left_to_staff(owner, carts):
    id = await make(Staff(owner.shop), "OURS", percent=10, category="Kitchen", expect="to_upload")
    await owner.shop.proposals.mark_uploaded(APPROVER, id)
    assert [one.terms.code for one in await owner.shop.database.read(read_codes)] == ["OURS"]
    with pytest.raises(Refusal, match="wasn’t found"):  # Shopify has the last word
        await carts.set_code(GUEST, "OURS", "en")


async def test_a_code_reaches_shopify_with_its_conditions_on_its_first_day(store, owner, time_machine):
    staff = Staff(owner.shop)
    store.codes["THEIRS"] = {"share": 1}
    await make(staff, "THEIRS", percent=10, expect="failed")
    await make(staff, "SHIP", free_shipping=True, once_per_customer=True, max_uses=9)
    made = store.codes["SHIP"]
    assert (made["appliesOncePerCustomer"], made["usageLimit"], store.codes["THEIRS"]) == (
        True,
        9,
        {"share": 1},
    )
    id = await make(staff, "LATER", percent=10, first=1, expect="scheduled")
    assert "LATER" not in store.codes
    time_machine.move_to(day(1))
    await owner.shop.proposals.reconcile()
    assert (await staff.status(id), store.codes["LATER"]["share"]) == ("applied", Decimal("0.1"))

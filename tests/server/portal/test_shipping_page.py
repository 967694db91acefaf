from tests.support.shop import visit

FORM = {
    "methods.0.name": "Post <b>",
    "methods.0.fee": "5.50",
    "methods.0.free_from": "1,000",
    "methods.0.days": "2",
    "methods.0.days_most": "3",
    "regions.0.name": "제주",
    "regions.0.surcharge": "3",
    "cut_off": "13:30",
    "working_days": ["mon", "sat"],
    "holidays": "12-25\n2031-01-01",
}


async def save(portal, **changes):
    version = (await portal.get("/portal/shipping")).value("version")
    return await portal.post("/portal/shipping", **{"version": version} | FORM | changes)


async def test_a_save_reaches_the_cart_and_the_policy_at_once_and_is_audited(shop, approver):
    page = await save(approver)
    assert "Post <b>: $5.50, and free when your items come to $1,000.00" in page.text
    assert "Your written policies also give fees" in page.text
    await save(approver, **{"methods.0.fee": "6", "regions.0.name": "", "regions.0.surcharge": ""})
    guest = await visit(shop)
    await guest.add("cap")
    [cart] = (await guest.press("show_cart")).cards("cart")
    assert (cart["totals"]["total"], cart["totals"]["may_cost_more"]) == ("24.00", [])
    newest = (await approver.get("/portal/audit")).all("main li")[0]
    assert "Post <b> Fee: 5.50 → 6" in newest and "approver" in newest


async def test_a_mistake_a_stale_page_or_a_lesser_role_saves_nothing(shop, approver, editor):
    for changes, problem in (
        ({"methods.0.fee": "5,50"}, "not a number"),
        ({"methods.0.days_most": "1"}, "2 days is more than 1"),
        ({"methods.0.fee": ""}, "Fill in the rest of the row"),
        ({"methods.0.days_most": "500"}, "“500” is not allowed"),
        ({"holidays": "Christmas"}, "not a date"),
        ({"version": "old"}, "Someone changed"),
    ):
        page = await save(approver, **changes)
        assert "shipping." not in page.problem and "shop.toml" not in page.problem
        assert problem in page.problem and page.value("regions.0.name") == "제주"
    assert (await editor.post("/portal/shipping", **FORM)).status == 403
    assert not shop.settings.shipping.methods


async def test_the_most_days_to_pack_count_when_the_fewest_are_left_empty(shop, approver):
    await save(approver, handling_days="", handling_days_most="3")
    assert shop.settings.shipping.handling_days == (0, 3)


async def test_a_save_keeps_public_holidays_and_the_page_says_when_it_knows_of_none(shop, approver):
    page = await approver.get("/portal/shipping")
    assert "list your public holidays" in page.text
    await save(approver, public_holidays=page.value("public_holidays"))
    assert shop.settings.shipping.public_holidays
    await save(approver)
    assert not shop.settings.shipping.public_holidays


async def test_an_amount_may_have_the_shops_own_currency_sign(shop, approver):
    for fee in ("€8.95", "8.95 CAD", "95¢", "$8,95"):
        assert "is not a" in (await save(approver, **{"methods.0.fee": fee})).problem
    await save(approver, **{"methods.0.fee": "$8.95", "methods.0.free_from": "1,000 USD"})
    [method] = shop.settings.shipping.methods
    assert (str(method.fee), method.free_from) == ("8.95", 1000)

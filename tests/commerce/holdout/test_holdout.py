"""Drawing visitors, tying their orders to them, and letting go of both."""

import pytest
from sqlalchemy import func, select

from shopclerk.commerce.holdout.tables import visitor_claims, visitors
from shopclerk.commerce.orders import read_order
from tests.commerce.results.test_results import placed
from tests.server.portal.client import bearer, portal_of
from tests.support.shop import ONE, TWO, usd, visit
from tests.support.staff import APPROVER


async def join(shop, group):
    """Draws until one falls in this group. The others leave again."""
    while f".{group}." not in (id := await shop.holdouts.join()):
        await shop.holdouts.leave(id)
    return id


def count(shop, table):
    with shop.database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(table))


async def test_both_groups_orders_are_found_alike_and_a_browsers_word_is_no_order(stored_shop, travel):
    shop = stored_shop
    await shop.holdouts.start(APPROVER, 50)
    await (await visit(shop, TWO)).add("cap")
    orders = []
    for group in ("shown", "held"):
        marked, claimer, liar, rival, late = [await join(shop, group) for _ in range(5)]
        orders += [
            placed(f"{group}1", visitor=marked, refunded=usd(40)),
            placed(f"{group}2", visitor=marked, status="cancelled"),
            placed(f"{group}3", price="30.00"),
            placed(f"{group}4"),
            placed(f"{group}5", days_ago=0.5),
            placed(f"{group}6", visitor=late, days_ago=-7.5),
        ]
        for visitor, number in (
            (claimer, 3),
            (claimer, 3),
            (liar, 1),
            (liar, 404),
            (liar, 4),
            (rival, 4),
            (liar, 5),
        ):
            await shop.holdouts.claim(visitor, f"#{group}{number}")
    shop.orders.load([*orders, placed(9, TWO)])  # that it followed a chat counts for nothing here
    early = await shop.holdouts.report()
    assert (early.shown.visitors, early.waiting, early.verdict) == (0, 10, "too_early")

    travel(days=8)
    await shop.holdouts.join()
    found = await shop.holdouts.report()
    assert found.shown == found.held_out and (found.waiting, found.lifts) == (1, {})
    shown = found.shown
    assert (shown.visitors, shown.buyers, shown.basket, shown.revenue) == (5, 2, usd(45), usd(18))

    travel(days=98)
    await shop.retention.expire()
    await shop.retention.expire()
    assert (count(shop, visitors), count(shop, visitor_claims)) == (1, 0)
    assert await shop.holdouts.report() == found


async def test_a_stranger_can_neither_take_an_order_nor_spoil_its_buyers_claim(shop, travel):
    await shop.holdouts.start(APPROVER, 50)
    buyer, stranger = await join(shop, "shown"), await join(shop, "held")
    async with portal_of(shop) as site:
        for visitor, body in (
            (buyer, {"order": 1, "email": "Ann@mail.example"}),
            (stranger, {"order": 1}),
            (stranger, {"order": 2, "email": "guess@mail.example"}),
        ):
            await site.client.post("/api/visitors/orders", headers=bearer(visitor), json=body)
    credit_note = placed(3, price="-40.00", days_ago=-8, email="ann@mail.example", lines=())
    shop.orders.load([placed(1, email="ann@mail.example"), placed(2, email="bo@mail.example"), credit_note])
    travel(days=9)
    found = await shop.holdouts.report()
    assert (found.shown.buyers, found.shown.revenue, found.held_out.buyers) == (1, usd(60), 0)


async def test_one_huge_order_counts_only_as_much_as_the_shops_large_ones(shop, travel):
    await shop.holdouts.start(APPROVER, 50)
    whale = placed(1, price="90000.00", visitor=await join(shop, "shown"))
    usual = [placed(n, price="400.00", days_ago=-8) for n in range(2, 9)]
    shop.orders.load([whale, *usual, *(placed(n) for n in range(10, 210))])
    travel(days=9)
    assert (await shop.holdouts.report()).shown.revenue == usd(400)


async def test_a_visitor_whose_week_the_stop_cut_short_is_never_counted(shop, travel):
    await shop.holdouts.start(APPROVER, 50)
    await join(shop, "held")
    travel(days=6)
    await shop.holdouts.stop(APPROVER)
    travel(days=20)
    shop.orders.load([placed(1)])
    found = await shop.holdouts.report()
    assert (found.held_out.visitors, found.waiting) == (0, 1)


async def test_a_customers_visits_are_exported_and_erased_with_them(shop):
    await shop.holdouts.start(APPROVER, 50)
    marked, claimer, other = [await shop.holdouts.join() for _ in range(3)]
    orders = [placed(1, ONE, visitor=marked, cart="c1"), placed(2, ONE), placed(3, TWO, visitor=other)]
    shop.orders.load(orders)
    await shop.holdouts.claim(claimer, "2")
    assert {visit["id"] for visit in (await shop.export(ONE))["holdout_visits"]} == {marked, claimer}
    await shop.erase(ONE)
    shop.orders.load(orders)  # as the next sync would
    with shop.database.reading() as connection:
        assert list(connection.scalars(select(visitors.c.id))) == [other]
        assert (read_order(connection, "order-1", "USD").visitor, count(shop, visitor_claims)) == ("", 0)


async def test_an_approver_starts_it_and_the_public_routes_are_limited(open_shop):
    shop = open_shop(assistant="[server.per_minute]\nvisitors = 5")
    async with portal_of(shop, "editor") as editor, portal_of(shop, "approver") as approver:
        site = editor.client
        assert (await editor.post("/portal/results/holdout", percent="20")).status == 403
        assert "between 5% and 50%" in (await approver.post("/portal/results/holdout", percent="90")).problem
        assert (await site.post("/api/visitors")).status_code == 404
        assert "No visitor has joined" in (await approver.post("/portal/results/holdout", percent="20")).text
        assert "running already" in (await approver.post("/portal/results/holdout", percent="30")).problem
        assert (await site.get("/api/shopping/widget")).json()["holdout"] == 1
        token = bearer((await site.post("/api/visitors")).json()["id"])
        answers = [
            await site.post("/api/visitors/orders", headers=token, json={"order": n}) for n in ("\0", 7)
        ]
        answers += [await site.delete("/api/visitors", headers=token), await site.post("/api/visitors")]
        assert [answer.status_code for answer in answers] == [400, 204, 204, 429]
        await approver.post("/portal/results/holdout/stop")
        assert (await site.get("/api/shopping/widget")).json()["holdout"] is None
    assert (count(shop, visitors), count(shop, visitor_claims)) == (0, 0)


async def test_the_share_that_is_held_out_is_the_one_asked_for(shop):
    await shop.holdouts.start(APPROVER, 20)
    held = sum([".held." in await shop.holdouts.join() for _ in range(500)])
    assert held == pytest.approx(100, abs=50)  # over five standard deviations

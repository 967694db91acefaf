"""Which orders count as following a chat, and the report in the portal, the terminal and the chat."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from urllib.parse import parse_qs, urlparse

from sqlalchemy import update
from typer.testing import CliRunner

from shopclerk.agents.merchant import results_cards
from shopclerk.chat.tables import entries
from shopclerk.cli.main import app
from shopclerk.commerce.activity.tables import activity
from shopclerk.commerce.usage.days import close_days
from shopclerk.core.db import now
from shopclerk.core.identity import GUEST, Principal
from shopclerk.core.money import Money
from shopclerk.server.demo.holdout import add_fictional_holdout
from shopclerk.testing import call, say
from tests.commerce.requests.counter import write_in
from tests.commerce.sales.test_buyers import load
from tests.server.portal.client import bearer, portal_of
from tests.support.card_text import words_left_out
from tests.support.shop import ONE, TWO, order, usd, visit
from tests.support.staff import Staff


def placed(number, customer=GUEST, price="100.00", days_ago=0, status="processing", **more):
    return replace(order(number, customer, days_ago, status, "cap", price), **more)


async def check_out(shop, portal, buyer, **body):
    await buyer.add("cap")
    cart = await shop.carts.get(owner := buyer.conversation.session.owner)
    [token] = parse_qs(urlparse(shop.checkout.link(owner, cart, buyer.conversation.id)).query)["token"]
    answer = await portal.client.post("/api/checkout/complete", headers=bearer(token), json=body or None)
    assert answer.status_code == 204


async def test_only_real_orders_count_each_once_and_less_their_refunds(stored_shop):
    shop, week_old = stored_shop, Principal.customer("earlier")
    await (await visit(shop, week_old)).add("cap")
    await shop.database.write(lambda c: c.execute(update(entries).values(created_at=now() - timedelta(8))))
    await visit(shop, TWO)  # opened, and never used
    async with portal_of(shop) as site:
        await check_out(shop, site, await visit(shop), order=1)
        await check_out(shop, site, await visit(shop, ONE), order="#2")  # by the link and as a customer
        await check_out(shop, site, await visit(shop), order="404")  # the shop has no such order
        await check_out(shop, site, await visit(shop), order="8")  # someone's of last week
        await check_out(shop, site, await visit(shop))
    shop.orders.load(
        [
            placed(1, price="120.00", shipping=usd(10), tax=usd(10)),
            placed(2, ONE, refunded=usd(30)),
            placed(3, ONE, price="5.00"),
            placed(4, ONE, status="cancelled"),
            placed(5, ONE, refunded=usd(100)),
            placed(6, TWO),
            placed(7, week_old),
            placed(8, days_ago=6),
        ]
    )
    found = await shop.results.report("last_30_days")
    assert (found.orders, found.net_sales) == (3, usd(175))
    assert found.tied_by == {"checkout": 2, "cart": 0, "customer": 1}
    assert found.share_of_sales_percent == Decimal("20.8")  # of 175 + 300 + the shop's earlier 365.16

    shop.orders.load([placed(3, ONE, price="5.00", status="cancelled")])
    assert (await shop.results.report("last_30_days")).net_sales == usd(170)
    assert (await shop.export(ONE))["orders_after_a_chat"]["order-2"] == "checkout"


async def test_an_orders_number_without_its_address_claims_nothing(shop):
    async with portal_of(shop) as site:
        await check_out(shop, site, await visit(shop), order=1)
        await check_out(shop, site, await visit(shop), order=2, email="guess@mail.example")
        await check_out(shop, site, await visit(shop), order=3, email=" Ann@Mail.example")
    shop.orders.load([placed(n, price=f"{n}.00", email="ann@mail.example") for n in (1, 2, 3)])
    assert (await shop.results.report("last_7_days")).net_sales == usd(3)
    assert "mail.example" not in str(await shop.database.read(lambda c: c.execute(activity.select()).all()))


async def test_a_credit_note_comes_off_the_order_whose_goods_came_back(stored_shop, tmp_path):
    shop, ann, bo = stored_shop, Principal.customer("7"), Principal.customer("8")
    for one in (ann, bo):
        await (await visit(shop, one)).add("cap")

    def at(hours):
        return (now() + timedelta(hours=hours, seconds=2)).isoformat(timespec="seconds")

    rows = [
        f"101,{at(-48)},Tent,2,50.00,7",  # before the chat
        f"101,{at(-48)},Lamp,1,9.00,7",
        f"102,{at(0)},Tent,1,50.00,7",
        f"102,{at(0)},Mug,3,10.00,7",
        f"103,{at(0)},Mug,1,10.00,8",
        f"104,{at(0)},Mug,5,10.00,9",
        f"C105,{at(1)},Tent,-2,50.00,7",  # one from each of her orders
        f"C105,{at(1)},Lamp,-1,9.00,7",
        f"C105,{at(1)},Mug,-1,10.00,7",
        f"C106,{at(1)},Mug,-1,10.00,8",  # all that he bought
        f"C107,{at(1)},Mug,-5,10.00,9",
        f"C108,{at(1)},Mug,-1,10.00,",  # nobody's
    ]
    load(shop, tmp_path, "\n".join(["Order,Date,Product,Qty,Price,Customer ID", *rows]))
    found = await shop.results.report("all")
    assert (found.orders, found.net_sales) == (1, usd(20))


async def test_the_figures_outlast_the_conversations_even_of_days_with_no_model(shop, travel):
    await (await visit(shop, ONE)).add("cap")
    await write_in(await visit(shop), contact="guest@mail.example")
    await (unhappy := await visit(shop)).add("cap")
    rated = update(entries).where(entries.c.conversation_id == unhappy.conversation.id).values(rating="down")
    await shop.database.write(lambda connection: connection.execute(rated))
    await (await visit(shop)).ask("kayak", call("reply", not_sold="kayak", message="No.", done=True))
    shop.orders.load([placed(1, ONE)])
    before = await shop.results.report("last_365_days")
    assert (before.conversations, before.resolved, before.handovers, before.orders) == (4, 1, 1, 1)

    travel(days=2)
    await close_days(shop.database, shop.settings.zone, now())
    await shop.erase(ONE)
    travel(days=100)
    await shop.retention.expire()
    after = await shop.results.report("last_365_days")
    assert (after.conversations, after.resolved, after.carts, after.net_sales) == (4, 1, 2, usd(100))


async def test_cost_stays_in_dollars_and_no_orders_is_not_no_sales(open_shop):
    shop = open_shop(stocked=False, currency="KRW")
    await (await visit(shop, ONE)).ask("hello", say("Hello."))
    async with portal_of(shop, "viewer") as portal:
        empty = await portal.get("/portal/results")
        assert empty.all(".results .unknown") == ["Not known"] * 2 and "no proof of cause" in empty.text
        won, nothing = Money.of(50_000, "KRW"), Money.of(0, "KRW")
        zeros = dict.fromkeys(("discount", "shipping", "tax", "refunded"), nothing)
        shop.orders.load([placed(1, ONE, total=won, lines=(), **zeros)])
        found = await shop.results.report("today")
        sales, cost = (await portal.get("/portal/results")).all(".results strong")[-2:]
    assert (sales, cost[:5]) == ("₩50,000", "US$0.") and found.cost_usd >= Decimal("0.01")
    assert found.net_sales_per_usd.rounded() == Money(50_000 / found.cost_usd, "KRW").rounded()


async def test_the_tool_tells_the_agent_its_own_spending_and_the_command_agrees(staff):
    shop = staff.shop
    await (await visit(shop, ONE)).ask("kayak", call("reply", not_sold="kayak", message="No.", done=True))
    shop.orders.load([placed(1, ONE)])
    chat = await staff.chat()
    answer = await chat.ask("Is the assistant worth it?", call("assistant_results"), say("It cost little."))
    [card], told = answer.cards("assistant_results"), chat.last.results[0].text
    assert answer.kinds == ["assistant_results", "demand"]
    assert Decimal(card["report"]["cost_for_staff_usd"]) > 0 and "for staff, which includes you" in told
    assert "1 orders followed a chat, with net sales of $100.00" in told and "kayak" in told

    run = lambda *more: CliRunner().invoke(app, ["--shop", str(shop.folder), *more])  # noqa: E731
    assert (await asyncio.to_thread(run, "holdout", "start", "--percent", "30")).exit_code == 0
    printed = json.loads((await asyncio.to_thread(run, "results", "--json")).stdout)
    assert (printed["net_sales"], printed["orders"], printed["unmet"]["total"]) == ("100.00", 1, 1)
    assert (printed["holdout"]["percent"], printed["holdout"]["verdict"]) == (30, "too_early")
    assert "Too early to tell" in (await asyncio.to_thread(run, "results")).stdout


async def test_the_demos_holdout_is_marked_as_fictional_in_every_form(shop):
    await add_fictional_holdout(shop)
    assert await shop.holdouts.running() is None
    results, _, holdout = await results_cards(shop.results, shop.demand, shop.holdouts, "all")
    for card in (results, holdout):
        assert words_left_out(drawn := shop.renderer.draw(card, "en")) == set()
    assert holdout.report.verdict == "higher" and "Fictional data" in drawn.html
    async with portal_of(shop, "viewer") as viewer:
        page = (await viewer.get("/portal/results")).text
    assert "No customer has chatted" in page and "Finished holdout" in page
    chat = await Staff(shop).chat()
    await chat.ask("How is the holdout?", call("assistant_results"), say("It is made up."))
    assert "FICTIONAL" in chat.last.results[0].text

"""A shop that the last release stored opens whole, seen through the CLI, HTTP and the Python API."""

import asyncio
import json
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import httpx2
import jwt
import pytest
from aiohttp import test_utils, web
from fastapi import FastAPI
from sqlalchemy import MetaData, NullPool, create_engine
from typer.testing import CliRunner

from shopclerk import Shop, mount
from shopclerk.cli.main import app
from shopclerk.testing import ScriptedModel, say
from tests.server.portal.client import Seen, bearer

# The columns that a migration rewrites or drops on purpose, by table. A test must show
# where each value went.
REWRITTEN = {"alembic_version": {"version_num"}, "sales_state": {"basis", "importing"}}
REWRITTEN["proposals"] = {"change"}  # test_stored_proposals.py


@pytest.fixture
def cli(released):
    def run(*arguments):
        command = ["--shop", str(released.folder), "--model", "basic", *arguments, "--json"]
        ran = CliRunner().invoke(app, command, catch_exceptions=False)
        assert ran.exit_code == 0, ran.output
        return json.loads(ran.stdout)

    return run


@asynccontextmanager
async def served(released):
    async with Shop.open(released.folder, model="basic") as shop:
        mount(site := FastAPI(), shop, "/clerk")
        async with httpx2.AsyncClient(
            transport=httpx2.ASGITransport(site), base_url="http://localhost/clerk", follow_redirects=True
        ) as client:
            yield client


def rows_by_table(url):
    with create_engine(url, poolclass=NullPool).connect() as connection:
        schema = MetaData()
        schema.reflect(connection)
        return {
            name: connection.execute(table.select()).mappings().all() for name, table in schema.tables.items()
        }


def prices(cli, query):
    return {hit["id"]: hit["price"] for hit in cli("search", query)["results"]}


def statuses(cli):
    return sorted((one["kind"], one["status"]) for one in cli("proposals", "list"))


def cards(events, kind):
    return [event.data["data"] for event in events if event.name == "card" and event.data["kind"] == kind]


def test_no_stored_row_or_value_is_lost(released):
    before = {name: rows for name, rows in rows_by_table(released.url).items() if rows}
    Shop.open(released.folder, model="basic").close()
    after = rows_by_table(released.url)

    assert len(before) == 33
    for name, rows in before.items():
        columns = [column for column in rows[0] if column not in REWRITTEN.get(name, ())]
        was, kept = (
            Counter(repr([row[column] for column in columns]) for row in some) for some in (rows, after[name])
        )
        assert was - kept == Counter(), name


def test_stored_orders_are_counted_again_and_an_unfinished_import_is_named(released, cli, caplog):
    with create_engine(released.url, poolclass=NullPool).begin() as connection:
        connection.exec_driver_sql("UPDATE sales_state SET importing = 'may.csv'")
        connection.exec_driver_sql("UPDATE order_lines SET title = 'Amazon fee' WHERE order_id = '1001'")
    found = cli("metrics", "--from", "2025-04-01", "--to", "2025-04-30")
    assert (found["net_sales"], found["fees_and_adjustments"]) == ("145.00", "145.00")
    assert "The import of may.csv never finished" in caplog.text


def test_customers_see_the_same_products_at_the_same_prices(cli):
    assert prices(cli, "jacket") == {"jacket": "120.00"}
    assert prices(cli, "털모자") == {"beanie": "26.00"}
    assert prices(cli, "mug") == {"mug": "7.00"}
    assert prices(cli, "tent") == {"tent": "349.00"}
    assert prices(cli, "parka") == {}


def test_the_promotion_ends_and_the_scheduled_price_begins_on_their_days(cli, clock):
    clock.move_to(datetime(2025, 6, 9, 3, 50, tzinfo=UTC))
    assert prices(cli, "mug") == {"mug": "7.00"}
    clock.move_to(datetime(2025, 6, 9, 4, 10, tzinfo=UTC))
    assert prices(cli, "mug") == {"mug": "10.00"}
    assert ("price_change", "scheduled") in statuses(cli)
    clock.move_to(datetime(2025, 6, 10, 4, 10, tzinfo=UTC))
    assert ("price_change", "scheduled") not in statuses(cli)
    assert prices(cli, "tent") == {"tent": "329.00"}


def test_sales_fall_on_the_same_days_with_their_refund_and_costs(cli):
    def figures(first, last, *names):
        found = cli("metrics", "--from", first, "--to", last)
        return [found[name] for name in names]

    assert figures("2025-04-01", "2025-04-30", "net_sales", "orders", "margin") == ["145.00", 1, "75.80"]
    assert figures("2025-05-01", "2025-05-01", "net_sales", "orders") == ["49.00", 1]
    assert figures("2025-05-31", "2025-05-31", "net_sales", "orders") == ["30.00", 1]
    may = figures("2025-05-01", "2025-05-31", "gross_sales", "refunds", "net_sales", "cancelled_orders")
    assert may == ["428.00", "49.00", "379.00", 1]


def test_proposals_keep_their_state_and_trail_and_can_be_decided(cli):
    assert statuses(cli) == [
        ("open_ticket", "requested"),
        ("price_change", "applied"),
        ("price_change", "rejected"),
        ("price_change", "scheduled"),
        ("promotion", "applied"),
        ("restock", "pending"),
    ]
    ids = {(one["kind"], one["status"]): one["id"] for one in cli("proposals", "list")}
    trail = cli("proposals", "trail")
    assert len(trail) == 15
    assert sorted(
        (one["action"], one["actor"], one["remark"])
        for one in trail
        if one["proposal_id"] == ids["price_change", "rejected"]
    ) == [
        ("proposed", "fictional-editor", "Try a higher price"),
        ("rejected", "fictional-approver", "Wait for spring"),
    ]
    assert cli("proposals", "approve", ids["restock", "pending"], "--yes")["status"] == "applied"
    cli("proposals", "undo", ids["price_change", "applied"], "--yes")
    cli("proposals", "undo", ids["promotion", "applied"], "--yes")
    assert prices(cli, "beanie") | prices(cli, "mug") == {"beanie": "24.50", "mug": "10.00"}


def test_facts_staff_and_usage_are_kept(cli, released):
    chat = released.conversations["customer"]["id"]
    facts = cli("memory", "list", "--customer", "fictional-ann")
    assert sorted((fact["key"], fact["value"], fact["category"], fact["source"]) for fact in facts) == [
        ("colour", "green", "preference", chat),
        ("jacket size", "M", "size", chat),
    ]
    assert {one["name"]: one["role"] for one in cli("staff", "list")} == {
        "fictional-approver": "approver",
        "fictional-editor": "editor",
    }
    usage = cli("usage")
    assert (usage["calls"], usage["cost"], usage["today"]["spent"]) == (8, "0.027170565", "0.027170565")


def test_stored_cards_and_tickets_become_events_and_usage_counts_them(cli, released):
    usage, names = cli("usage"), {one["id"]: name for name, one in released.conversations.items()}
    assert [usage[name] for name in ("conversations", "carts", "checkouts", "handovers")] == [2, 2, 0, 1]
    outcomes = {names[one["id"]]: one["outcomes"] for one in usage["dearest_conversations"]}
    assert outcomes == {"customer": ["cart", "handover"], "staff": []}
    tables = rows_by_table(released.url)
    events = [
        (names[row.conversation_id], row.kind, row.product_id, row.variant_id, row.quantity)
        for row in tables["activity"]
    ]
    assert sorted(events) == [
        ("customer", "added", "beanie", "beanie", 2),
        ("customer", "added", "jacket", "jacket/M", 1),
        ("customer", "handover", None, None, None),
        ("customer", "shown", "jacket", None, None),
        ("guest", "added", "mug", "mug", 3),
        ("guest", "shown", "mug", None, None),
    ]
    assert {row.reference for row in tables["activity"]} == {None, tables["tickets"][0].request_id}


def test_an_import_goes_by_the_remembered_columns(cli, tmp_path):
    file = tmp_path / "more.csv"
    file.write_text(
        "ID,Title,Category,Description,Size,SKU,Ticket,Cost,Stock,Status\n"
        "cap,Sun Cap,Hats,Light.,,CAP-1,18.00,6.00,7,active\n"
    )
    cli("import", "products", str(file))
    assert prices(cli, "cap") == {"cap": "18.00"}


async def test_chats_open_with_their_old_tokens_and_show_their_history(released):
    async def history(agent, whose):
        chat = released.conversations[whose]
        answer = await client.get(f"/api/{agent}/conversations/{chat['id']}", headers=bearer(chat["token"]))
        assert answer.status_code == 200, answer.text
        return answer.json()

    async with served(released) as client:
        customer, guest = await history("shopping", "customer"), await history("shopping", "guest")
        staff = await history("merchant", "staff")
    assert [entry["text"] for entry in customer["entries"] if entry["text"]] == [
        "I wear size M in jackets.",
        "My favourite colour is green.",
        "Add two of the Fell Beanie",
    ]
    assert "They are in your cart." in str(customer) and "The tent pole is bent." in str(customer)
    assert [
        (one["status"]["cart"]["count"], one["status"]["cart"]["total"]) for one in (customer, guest)
    ] == [
        (3, "177.00"),
        (3, "21.00"),
    ]
    assert [entry["text"] for entry in staff["entries"]] == ["Restock the Pocket Stove"]
    assert "It waits for approval." in str(staff) and staff["status"]["pending"] == 1


async def test_a_customer_carries_on_with_their_transcript_orders_and_ticket(released):
    model = ScriptedModel([say("You are welcome.")])
    async with Shop.open(released.folder, model=model) as shop:
        chat = released.conversations["customer"]
        conversation = await shop.shopping.open(chat["id"], chat["token"])
        events = [event async for event in conversation.send("Thank you")]
        [found] = cards(await conversation.press("find_orders", {"show": True}), "orders")
    assert events[-1].data["mode"] == "model" and model.api.rejected == []
    assert "Good to know." in model.api.requests[0].text
    assert "A new pole is on its way." in model.api.requests[0].text
    assert [order["number"] for order in found["orders"]] == ["1003", "1001"]


async def test_the_sites_copy_of_the_customer_key_still_signs_customers_in(released):
    claims = {"sub": "fictional-ann", "aud": "shopclerk:customer", "exp": 1748880000}
    token = jwt.encode(claims, (released.folder / "data/customer.key").read_text(), algorithm="HS256")
    async with served(released) as client:
        chat = (await client.post("/api/shopping/conversations", headers=bearer(token))).json()
        opened = await client.get(f"/api/shopping/conversations/{chat['id']}", headers=bearer(chat["token"]))
    assert opened.json()["status"]["cart"]["total"] == "177.00"


async def test_staff_sign_in_with_their_password_and_find_the_ticket_and_the_draft(released):
    async with served(released) as client:
        csrf = Seen(await client.get("/portal/sign-in")).value("csrf")
        await client.post(
            "/portal/sign-in",
            data={"csrf": csrf, "name": "fictional-approver", "password": "a made-up password"},
        )
        ticket, parka = [
            Seen(await client.get(f"/portal/{path}")) for path in ("tickets/1", "listings/parka")
        ]
    assert "The tent pole is bent." in ticket.text and "A new pole is on its way." in ticket.text
    assert "PRK-1 $277.00 $130.00 53.1% 5" in parka.text


async def test_the_queued_notice_is_still_sent(released):
    received = asyncio.Queue()

    async def hook(request):
        received.put_nowait(await request.json())
        return web.Response()

    receiver = web.Application()
    receiver.router.add_post("/hook", hook)
    async with test_utils.TestServer(receiver) as server:
        settings = released.folder / "shop.toml"
        settings.write_text(settings.read_text().replace("127.0.0.1:9/", f"127.0.0.1:{server.port}/"))
        async with Shop.open(released.folder, model="basic") as shop:
            working = asyncio.create_task(shop.jobs.work())
            notice = await asyncio.wait_for(received.get(), 60)
            working.cancel()
            await asyncio.wait([working])
    assert (notice["type"], notice["data"]["ticket"]) == ("ticket.opened", 1)


def test_its_promotion_follows_a_clock_that_is_set_back(cli, clock):
    assert cli("search", "mug", "--max-price", "8")["total"] == 1
    clock.move_to(datetime(2025, 6, 1, tzinfo=UTC))
    assert cli("search", "mug", "--max-price", "8")["total"] == 0

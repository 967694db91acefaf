"""Exporting and erasing a person, and expiry."""

import asyncio
import json
from dataclasses import replace

import pytest
from sqlalchemy import MetaData, select, text

from shopclerk.commerce.orders.privacy import unproven_addresses
from shopclerk.commerce.requests.customer import CustomerRequests
from shopclerk.commerce.requests.types import RequestDetails
from shopclerk.core.errors import NotFound
from shopclerk.core.identity import Principal
from shopclerk.testing import Hold, call, say
from tests.agents.memory.remembering import (
    ALLERGY,
    ALLERGY_SAID,
    SIZE,
    SIZE_SAID,
    count,
    finding,
    finds,
    go_quiet,
    know_of_guest,
    tell,
)
from tests.commerce.requests.counter import write_in
from tests.support.shop import ONE, ORDERS, TWO, Customer, order, visit
from tests.support.staff import EDITOR

LEAVER = Principal.customer("fictional-leaver", name="Fictional Leaver", email="leaver@customers.example")
TRACES = ["leaver", "Leaver", "size is 47.5", "sesame", "zeppelin", "Quokka", "marmalade", "Nowhere Lane"]


def everything(shop):
    """Every row of every table that the database has."""
    with shop.database.reading() as connection:
        found = MetaData()
        found.reflect(connection)
        return str([connection.execute(select(table)).all() for table in found.tables.values()])


def on_disk(shop):
    files = [file for file in shop.folder.parent.rglob("*") if file.is_file()]
    return b"".join(file.read_bytes() for file in files).decode(errors="replace")


def counts(**found):
    return dict.fromkeys(("facts", "conversations", "orders", "tickets"), 0) | found


def placed(number, customer, email):
    return replace(order(number, customer, 3, "delivered", "cap", "18.00"), email=email)


async def as_a_guest(shop, message, *opened):
    guest = await visit(shop)
    for one in opened:
        assert (await guest.press("find_guest_order", {"number": one.number, "email": one.email})).cards(
            "order"
        )
    await guest.ask(message, say("Noted."))
    return guest


@pytest.fixture
async def leaver(stored_shop, open_shop, database_url):
    """A customer who has left a trace everywhere, in two epochs, beside one who stays."""
    shop = stored_shop
    bought = order(3001, LEAVER, 3, "delivered", "cap", "18.00")
    as_guest = order(3002, Principal(), 3, "delivered", "cap", "18.00")
    shop.orders.load(replace(o, email=LEAVER.email, address="1 Nowhere Lane") for o in (bought, as_guest))
    await tell(await visit(shop, TWO), "I love green", finding("love green", "colour", "green"))

    leaver = await visit(shop, LEAVER)
    await tell(leaver, f"{SIZE_SAID} {ALLERGY_SAID}", SIZE, ALLERGY)
    await leaver.add("cap")
    asker = CustomerRequests(shop.after_sale, shop.proposals, LEAVER, leaver.conversation.id, "en")
    await asker.confirm((await asker.propose(RequestDetails("ticket", "", reason="Quokka stole my cap"))).id)
    deployed = open_shop(database_url=database_url, assistant='persona = "You love maps."')
    same = Customer(deployed, await deployed.shopping.open(leaver.conversation.id, leaver.conversation.token))
    await same.ask("marmalade?", call("search_products", query="zeppelin"), say("No."))
    return leaver


async def test_an_export_has_all_that_is_held_on_the_customer_and_nothing_of_anothers(stored_shop, leaver):
    held = await stored_shop.export(Principal.customer(LEAVER.id))
    assert [trace for trace in TRACES if trace not in json.dumps(held)] == []
    sizes = {name: len(held[name]) for name in ("facts", "conversations", "cart", "requests", "orders")}
    assert sizes == {"facts": 2, "conversations": 1, "cart": 1, "requests": 1, "orders": 2}
    assert not [word for word in ("green", TWO.id, leaver.conversation.token) if word in json.dumps(held)]


async def test_an_erased_customer_is_in_no_table_and_no_file(stored_shop, leaver):
    shop, traces = stored_shop, [*TRACES, leaver.conversation.id]
    assert [trace for trace in traces if trace not in everything(shop)] == []
    orders = count(shop, "orders")
    assert await shop.erase(Principal.customer(LEAVER.id)) == counts(
        facts=2, conversations=1, orders=2, tickets=1
    )
    assert [trace for trace in traces if trace in everything(shop) + on_disk(shop)] == []
    assert (count(shop, "orders"), count(shop, "facts"), count(shop, "conversations")) == (orders, 1, 1)
    with pytest.raises(NotFound):
        await leaver.ask("hello")


@pytest.mark.parametrize("grant", ["held", "expired"])
async def test_a_guest_chat_that_opened_their_order_is_exported_and_erased(stored_shop, grant):
    shop, own, others = stored_shop, placed(3001, LEAVER, LEAVER.email), placed(3002, TWO, "two@x.example")
    shop.orders.load([own, others])
    guest = await as_a_guest(shop, "zeppelin", own)
    await know_of_guest(guest, SIZE)
    await write_in(guest, "Quokka stole my cap", contact="work@x.example")
    await guest.ask("marmalade", say("No."))
    stays = await as_a_guest(shop, "kumquat", others)
    if grant == "expired":
        with shop.database.writing() as connection:
            connection.execute(text("DELETE FROM order_grants"))

    held = await shop.export(Principal.customer(LEAVER.id))
    assert [len(held[name]) for name in ("facts", "conversations", "requests", "queued_jobs")] == [1, 1, 1, 0]
    assert "kumquat" not in json.dumps(held)
    assert await shop.erase(Principal.customer(LEAVER.id)) == counts(
        facts=1, conversations=1, orders=1, tickets=1
    )
    assert [trace for trace in [*TRACES, guest.conversation.id] if trace in everything(shop)] == []
    assert "kumquat" in str(await stays.conversation.history())


async def test_a_guest_chat_that_may_be_someone_elses_too_is_erased_but_not_exported(stored_shop):
    shop, own, others = stored_shop, placed(3001, LEAVER, LEAVER.email), placed(3002, TWO, "two@x.example")
    shop.orders.load([own, others])
    await write_in(await as_a_guest(shop, "zeppelin", own, others), "kumquat", contact=others.email)
    await write_in(await as_a_guest(shop, "marmalade"), contact=LEAVER.email)
    signed_in = (await as_a_guest(shop, "hello", own)).conversation
    await shop.shopping.renew(signed_in.id, signed_in.token, TWO)

    held = await shop.export(LEAVER)
    assert held["conversations"] == [] and "kumquat" not in json.dumps(held)
    assert await shop.erase(LEAVER) == counts(conversations=2, orders=1, tickets=1)
    assert "marmalade" not in everything(shop) and "kumquat" in everything(shop)


async def test_an_address_on_their_orders_leads_to_guest_orders_only_once_it_is_given(stored_shop):
    shop, person, emails = stored_shop, Principal.customer(LEAVER.id), [LEAVER.email, "leaver@work.example"]
    for number, email in enumerate(emails):
        shop.orders.load([placed(3000 + number, LEAVER, email), placed(4000 + number, Principal(), email)])
    assert len((await shop.export(person))["orders"]) == 2
    assert await shop.database.read(unproven_addresses, person) == emails
    assert await shop.erase(person) == counts(orders=2)
    for email in emails:
        assert await shop.erase(replace(person, email=email)) == counts(orders=1)
    assert "leaver" not in everything(shop)


async def test_someone_elses_address_on_their_order_erases_nothing_of_that_persons(stored_shop):
    shop, friend = stored_shop, replace(TWO, email="friend@x.example")
    shop.orders.load([placed(3001, LEAVER, friend.email), placed(3002, Principal(), friend.email)])
    person = Principal.customer(LEAVER.id)
    await visit(shop, friend)
    assert await shop.database.read(unproven_addresses, person) == []
    assert await shop.erase(person) == counts(orders=1)
    assert await shop.orders.get(friend, ["order-3002"])


async def test_a_member_of_staff_is_found_whatever_the_case_of_their_name(stored_shop):
    shop, typed = stored_shop, Principal.staff("kim", "viewer")
    for name in ("Kim", "KIM", "Kimberly"):
        await tell(
            Customer(shop, await shop.merchant.start(Principal.staff(name, "editor"))), SIZE_SAID, SIZE
        )
    assert len(await shop.memory.facts_of(typed)) == len((await shop.export(typed))["conversations"]) == 2
    assert await shop.erase(typed) == counts(facts=2, conversations=2)
    assert len(await shop.memory.facts("staff:Kimberly")) == count(shop, "facts") == 1


async def test_a_failed_erasure_removes_nothing(stored_shop, leaver, monkeypatch):
    before = everything(stored_shop)
    monkeypatch.setattr(stored_shop.orders, "anonymise", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await stored_shop.erase(LEAVER)
    assert everything(stored_shop) == before


async def test_a_turn_and_a_job_under_way_leave_nothing_of_an_erased_customer(stored_shop):
    shop, customer, holds = stored_shop, await visit(stored_shop, LEAVER), (Hold(), Hold())
    await customer.ask(SIZE_SAID, say("Noted."))
    shop.models.get("memory").api.script = [finds(SIZE).but(hold=holds[0])]
    await go_quiet(shop)
    job = asyncio.create_task(shop.jobs.run_due())
    await holds[0].reached()
    turn = customer.ask("marmalade", say("No.").but(hold=holds[1]))
    running = asyncio.gather(job, turn)
    await holds[1].reached()
    await shop.erase(LEAVER)
    for hold in holds:
        hold.release()
    await running
    assert [trace for trace in TRACES if trace in everything(shop)] == []


async def test_erasing_a_member_of_staff_leaves_the_customer_with_the_same_id(shop):
    namesake = Principal.customer(EDITOR.id)
    for person in (Customer(shop, await shop.merchant.start(EDITOR)), await visit(shop, namesake)):
        await tell(person, SIZE_SAID, SIZE)
    assert await shop.erase(EDITOR) == counts(facts=1, conversations=1)
    assert len((await shop.export(namesake))["facts"]) == 1


async def test_conversations_facts_and_guests_carts_expire(open_shop, database_url, travel):
    shop = open_shop(
        database_url=database_url, memory="guest_days = 10\nconversation_days = 20\nfact_days = 30"
    )
    guest, customer = await visit(shop), await visit(shop, ONE)
    await know_of_guest(guest, SIZE, ALLERGY)
    await tell(customer, f"{SIZE_SAID} {ALLERGY_SAID}", SIZE, ALLERGY)
    for person in (guest, customer):
        await person.add("cap")
    assert shop.retention.expire in [chore for _, chore in shop.jobs.chores]
    for days, left in [(6, (2, 4, 2)), (8, (2, 2, 2)), (11, (1, 1, 1)), (21, (0, 1, 1)), (31, (0, 0, 1))]:
        travel(days=days)
        assert len(await shop.memory.facts("customer:fictional-1")) == (days < 30)
        await shop.retention.expire()
        assert tuple(count(shop, table) for table in ("conversations", "facts", "carts")) == left


async def test_importing_the_orders_again_does_not_bring_an_erased_customer_back(stored_shop):
    await stored_shop.erase(ONE)
    stored_shop.orders.load(ORDERS)
    assert [(await stored_shop.orders.find(who)).total for who in (ONE, TWO)] == [0, 1]

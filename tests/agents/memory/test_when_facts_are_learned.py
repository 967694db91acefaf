"""A conversation is read once, when it has gone quiet, and nothing that it says is lost by waiting."""

import asyncio
import re

import pytest

from shopclerk.agents.memory import EXTRACTION_JOB
from shopclerk.chat import epochs
from shopclerk.core.db import now
from shopclerk.core.jobs import enqueue
from shopclerk.testing import Hold, call, fail, say
from tests.agents.memory.remembering import (
    ALLERGY,
    ALLERGY_SAID,
    SIZE,
    SIZE_SAID,
    count,
    finding,
    finds,
    go_quiet,
    learn,
    remembered,
    sent,
    start_listening,
)
from tests.support.shop import ONE, TWO, visit

GREEN = finding("love green", "colour", "green")


def extractor(shop, *facts):
    api = shop.models.get("memory").api
    api.script = lambda request: finds(*facts)
    return api


async def tell_all(person, *messages):
    for message in messages:
        await person.ask(message, say("Noted."))


async def stored(shop):
    return {fact.key: fact.value for fact in await shop.memory.facts_of(ONE)}


async def sign_in(guest):
    guest.conversation = await guest.shop.shopping.renew(guest.conversation.id, guest.conversation.token, ONE)


async def test_one_call_reads_a_conversation_once_it_has_been_quiet_for_five_minutes(stored_shop, travel):
    shop, customer, api = stored_shop, await visit(stored_shop, ONE), extractor(stored_shop, SIZE, GREEN)
    for minutes, message in [(0, SIZE_SAID), (4, "I love green"), (8, "Thanks")]:
        travel(minutes=minutes)
        await shop.jobs.run_due()
        await customer.ask(message, say(f"Answer {'abc'[minutes // 4]}."))
    assert (api.requests, count(shop, "jobs")) == ([], 1)
    travel(minutes=14)
    await shop.jobs.run_due()
    [request] = api.requests
    assert re.search(r"47\.5.*Answer a.*love green.*Answer b.*Thanks", request.text, re.DOTALL)
    assert "Answer c" not in request.text
    assert await stored(shop) == {"shoe size": "47.5", "colour": "green"} and count(shop, "jobs") == 0


async def test_starting_another_conversation_ends_only_its_owners_wait(stored_shop):
    shop, api = stored_shop, extractor(stored_shop, SIZE)
    for who in (ONE, TWO):
        await tell_all(await visit(shop, who), SIZE_SAID)
    await visit(shop, ONE)
    await shop.jobs.run_due()
    assert (len(api.requests), count(shop, "jobs"), await stored(shop)) == (1, 1, {"shoe size": "47.5"})


async def test_the_last_word_wins_in_whatever_order_the_extractor_gives_them(shop, customer):
    await tell_all(customer, SIZE_SAID, "No, I take 48.")
    await learn(shop, finding("take 48", "shoe size", "48", "size"), SIZE)
    assert await stored(shop) == {"shoe size": "48"}


async def test_consent_is_asked_for_while_the_customer_is_still_there(shop, customer):
    extractor(shop, ALLERGY)
    await tell_all(customer, ALLERGY_SAID, "Any snacks?")
    await shop.jobs.run_due()
    assert (await customer.ask("Thanks", say("Yes."))).kinds == ["memory_consent"]


async def test_a_message_sent_while_the_earlier_ones_are_being_read_is_read_too(stored_shop):
    shop, customer, hold = stored_shop, await visit(stored_shop, ONE), Hold()
    await tell_all(customer, SIZE_SAID)
    extractor(shop).script = [finds(SIZE).but(hold=hold)]
    await go_quiet(shop)
    running = asyncio.create_task(shop.jobs.run_due())
    await hold.reached()
    await tell_all(customer, "I love green")
    hold.release()
    await running
    await learn(shop, GREEN)
    assert await stored(shop) == {"shoe size": "47.5", "colour": "green"}


@pytest.mark.parametrize("as_guest", [False, True])
async def test_all_of_a_long_summarised_conversation_is_read_in_parts(shop, monkeypatch, as_guest):
    monkeypatch.setattr(epochs, "LONGEST_HISTORY", 20_000)
    person = await (visit(shop) if as_guest else visit(shop, ONE))
    await tell_all(person, SIZE_SAID, *["Tell me more. " * 280] * 6, "I love green")
    assert "47.5" not in person.last.text.rpartition("</summary>")[2]
    start_listening(shop)
    if as_guest:
        await sign_in(person)
    await learn(shop, SIZE, GREEN)
    assert len(extractor(shop).requests) == 2
    assert await stored(shop) == {"shoe size": "47.5", "colour": "green"}


async def test_nothing_is_learned_of_a_guest_until_they_sign_in_nor_what_they_had_forgotten(stored_shop):
    shop, guest, api = stored_shop, await visit(stored_shop), extractor(stored_shop, SIZE, GREEN)
    await tell_all(guest, SIZE_SAID)
    await guest.ask("forget that", call("forget", ids=[]))
    await tell_all(guest, "I love green")
    assert "Sign in" in (await guest.press("show_memory")).html
    assert (api.requests, count(shop, "jobs")) == ([], 0)
    await sign_in(guest)
    await shop.jobs.run_due()
    assert await stored(shop) == {"colour": "green"} and "47.5" not in api.requests[0].text


async def test_a_job_that_an_earlier_version_queued_is_run(shop):
    earlier = [{"said": "boots", "answer": "Which size?"}]
    payload = {"conversation_id": "c", "at": now().isoformat(), "staff": False, "earlier": earlier}
    payload |= {"message": SIZE_SAID, "client_accounts": [], "forgotten": []}
    await shop.database.write(enqueue, EXTRACTION_JOB, payload, "customer:fictional-1")
    await learn(shop, SIZE)
    assert await stored(shop) == {"shoe size": "47.5"} and "Which size?" in sent(shop)


async def test_the_memory_card_and_recall_have_what_was_just_said(shop, customer):
    extractor(shop, SIZE, GREEN)
    await tell_all(customer, SIZE_SAID)
    assert await remembered(customer) == {"shoe size": "47.5"}
    await tell_all(customer, "I love green")
    await customer.ask("My colour?", call("recall", query="colour"), say("Green."))
    assert "colour | green" in customer.last.results[0].text


@pytest.mark.parametrize(
    ("messages", "request_"),
    [(["I love green", SIZE_SAID], "forget that"), ([SIZE_SAID, "I love green", "Hi"], "forget my size")],
)
async def test_forgetting_what_is_still_unread_keeps_the_rest(shop, customer, messages, request_):
    api = extractor(shop, SIZE, GREEN)
    await tell_all(customer, *messages)
    assert (await customer.ask(request_, call("forget", ids=[]))).text == "That is forgotten."
    assert request_ in api.requests[-1].text
    assert (await stored(shop), count(shop, "jobs")) == ({"colour": "green"}, 0)


async def test_forgetting_holds_while_the_extractor_is_down(shop, customer):
    extractor(shop).script = [fail(529)]
    await tell_all(customer, SIZE_SAID, "Hi", "Hello")
    await customer.ask("forget my size", call("forget", ids=[]))
    await learn(shop, SIZE)
    assert (await stored(shop), count(shop, "jobs")) == ({}, 0)


async def test_a_program_learns_as_it_ends_unless_it_held_no_conversation(shop, customer, open_shop):
    extractor(shop, SIZE)
    await tell_all(customer, SIZE_SAID)
    await open_shop().finish()
    assert count(shop, "jobs") == 1
    await shop.finish()
    assert await stored(shop) == {"shoe size": "47.5"}

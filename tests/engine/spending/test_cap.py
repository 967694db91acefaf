"""The daily cap, and the limits within it."""

import asyncio
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from shopclerk.commerce.usage.report import usage_report
from shopclerk.core.jobs.tables import jobs
from shopclerk.core.settings.models import SpendingSettings
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import ModelRequest, ToolSpec, Usage
from shopclerk.engine.spending import spending
from shopclerk.engine.spending.guard import most_input_tokens
from shopclerk.engine.spending.prices import ModelPrices
from shopclerk.engine.spending.tables import llm_accounts
from shopclerk.engine.transcript import Message, Text
from shopclerk.evals.running.scratch import ScratchShops
from shopclerk.testing import Hold, ScriptedModel, say
from tests.engine.spending.calling import CENTS, OWNER, crowd, reserve, rows, spend, total
from tests.evals.helpers import suite_of
from tests.support.shop import visit

A_DOLLAR = f"{CENTS}daily_cap = 1\n"


async def at_once(shop, count, reply):
    """Every conversation has its answer under way, or has been refused one, before any answer ends."""
    hold, api = Hold(), shop.model.api
    api.script = lambda request: reply.but(hold=hold)
    guests = [await visit(shop) for _ in range(count)]
    turns = [asyncio.create_task(guest.ask(f"hat {number}")) for number, guest in enumerate(guests)]
    async with asyncio.timeout(120):
        while len(api.requests) + sum(turn.done() for turn in turns) < count:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    reserved = await total(shop)
    hold.release()
    return [answer.done["mode"] for answer in await asyncio.gather(*turns)], reserved


async def test_a_hundred_parallel_conversations_never_overshoot_the_cap(open_shop, database_url):
    shop = open_shop("daily_cap = 0.5", database_url=database_url)
    modes, reserved = await at_once(shop, 100, say("Hello there. " * 1500).but(chunk_size=4000))
    calls = await rows(shop)
    assert 0 < modes.count("model") == len(calls) < 100
    assert {call.output_tokens for call in calls} == {4096}
    assert await total(shop) <= reserved <= Decimal("0.45")


async def test_the_default_cap_has_room_for_three_hundred_conversations_at_once(open_shop):
    shop = open_shop()
    modes, reserved = await at_once(shop, 3, say("Hello."))
    assert modes == ["model"] * 3 and 100 * reserved < shop.settings.spending.for_customers


@pytest.mark.long
async def test_two_processes_share_the_cap_and_a_killed_one_keeps_its_reservation(
    open_shop, database_url, monkeypatch
):
    shop, pipe = open_shop(A_DOLLAR, database_url=database_url), asyncio.subprocess.PIPE
    command = (sys.executable, "-m", "tests.engine.spending.calling", shop.folder)
    other = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[3]
    )
    try:
        assert await other.stdout.readline() == b"ready\n"
        other.stdin.write(b"\n")
        assert await crowd(shop) + int(await other.stdout.readline()) == 90
    finally:
        other.kill()
        await other.communicate()
    assert (await usage_report(shop.usage, 1)).reserved == Decimal("0.1")

    monkeypatch.setattr(spending, "LOST_AFTER", timedelta())
    await shop.usage.tidy()
    found = await usage_report(shop.usage, 1)
    assert (found.spent_today, found.reserved, found.total.costs.assumed) == (1, 0, Decimal("0.1"))
    assert not await spend(shop, 1, staff=True)


async def test_a_call_that_was_given_up_can_still_be_settled_but_only_once(open_shop, monkeypatch):
    shop = open_shop(A_DOLLAR)
    call = await reserve(shop, 50)
    monkeypatch.setattr(spending, "LOST_AFTER", timedelta())
    await shop.usage.tidy()
    await shop.usage.settle(call, Usage(0, 7))
    await shop.usage.settle(call, Usage(0, 9))
    found = await usage_report(shop.usage, 1)
    assert (found.spent_today, found.reserved, await total(shop)) == (Decimal("0.07"), 0, Decimal("0.07"))


async def test_each_warning_is_given_once_and_staff_keep_their_share(open_shop, database_url, caplog):
    settings = f'{A_DOLLAR}[notify]\nwebhook_url = "http://127.0.0.1:9/never-run"'
    shop, other = (open_shop(settings, database_url=database_url) for _ in range(2))

    async def warned():
        return sorted(job.payload["type"].removeprefix("spending.") for job in await rows(shop, jobs))

    assert await spend(shop, 71) and await warned() == []
    assert all(await asyncio.gather(spend(shop, 9), spend(other, 10))) and await warned() == ["near"]
    assert not any(await asyncio.gather(spend(shop, 1), spend(other, 1)))
    assert await other.customers_mode() == (await (await visit(other)).ask("hat")).done["mode"] == "basic"
    assert await spend(other, 10, staff=True) and not await spend(shop, 1, staff=True)
    assert await warned() == ["customers", "near", "shop"] and other.model.api.requests == []
    assert caplog.text.count("80% of") == caplog.text.count("cap on the AI is reached") == 1

    raised = open_shop(f"{CENTS}daily_cap = 2", database_url=database_url)
    assert await raised.customers_mode() == "model" and await spend(raised, 1)


async def test_neither_an_outsize_call_nor_a_crowd_ends_the_day(open_shop):
    shop = open_shop(A_DOLLAR)
    assert not await reserve(shop, 95)
    call = await reserve(shop, 90)
    assert not await reserve(shop, 1)
    await shop.usage.settle(call, None)
    assert await shop.customers_mode() == "model" and await spend(shop, 90)


async def test_the_cap_starts_again_at_the_shops_midnight(open_shop, time_machine):
    shop = open_shop(A_DOLLAR)
    (file := shop.folder / "shop.toml").write_text('time_zone = "Asia/Seoul"\n' + file.read_text())
    with type(shop).open(shop.folder, model="basic") as seoul:
        time_machine.move_to(datetime(2027, 3, 1, 14, 59, tzinfo=UTC), tick=False)
        assert await spend(seoul, 90) and not await spend(seoul, 1)
        time_machine.shift(60)
        assert await spend(seoul, 90)


async def test_one_visitor_cannot_spend_the_day(open_shop):
    shop = open_shop(A_DOLLAR)
    assert await spend(shop, 5, conversation_id="a") and not await spend(shop, 1, conversation_id="a")
    assert await spend(shop, 1, conversation_id="b") and await spend(shop, 1, conversation_id="a", staff=True)
    for first, same, other in [
        ("203.0.113.7", "::ffff:203.0.113.7", "203.0.113.8"),
        ("2001:db8:0:1::1", "2001:db8:0:ff:ffff::2", "2001:db8:0:100::1"),
    ]:
        assert await spend(shop, 10, client=first) and not await spend(shop, 1, client=same)
        assert await spend(shop, 1, client=other)
    stored = str([await rows(shop), await rows(shop, llm_accounts)])
    assert "203.0" not in stored and "2001:db8" not in stored
    assert await shop.customers_mode() == "model"


async def test_the_networks_of_one_ipv6_48_share_three_clients_worth(open_shop):
    shop = open_shop(A_DOLLAR)
    spent = [await spend(shop, 10, client=f"2001:db8:0:{n}00::/56") for n in range(1, 6)]
    assert spent == [True, True, True, False, False]
    assert await spend(shop, 1, client="2001:db8:1::/56")


async def test_guests_with_no_address_are_one_client_and_each_customer_is_another(open_shop, caplog):
    shop = open_shop(A_DOLLAR)
    assert await spend(shop, 10, client="127.0.0.1", owner="guest:first")
    for local in ("127.0.0.1", "127.0.0.2", "::1", "::/56", "unknown"):
        assert not await spend(shop, 1, client=local, owner=f"guest:{local}")
    assert "X-Forwarded-For" in caplog.text
    one, two = ({"client": "127.0.0.1", "owner": f"customer:{id}"} for id in (1, 2))
    assert await spend(shop, 10, **one) and not await spend(shop, 1, **one)
    assert await spend(shop, 1, **two) and await spend(shop, 1, client="203.0.113.7")


async def test_a_free_model_answers_past_the_cap(open_shop):
    shop = open_shop(A_DOLLAR + "prices.claude-sonnet-5-6 = {input = 0, output = 0}")
    assert await spend(shop, 90) and not await spend(shop, 1)
    assert await shop.customers_mode() == (await (await visit(shop)).ask("hat")).done["mode"] == "model"


@pytest.mark.parametrize(
    ("model", "cost"),
    [
        ("claude-sonnet-5-6", "0.0000146"),
        ("claude-haiku-5-5", "0.000000735"),
        ("global.anthropic.claude-sonnet-5-6", "0.0000146"),
        ("unheard-of", "0.00004"),
        ("ollama:qwen3:8b", "0"),
        ("ollama:gpt-oss:120b-cloud", "0.00004"),
    ],
)
def test_one_token_of_each_kind_is_priced_exactly(model, cost):
    assert ModelPrices(SpendingSettings()).cost(model, Usage(1, 1, 1, 1)) == Decimal(cost)


@pytest.mark.parametrize("text", ["a " * 5000, "가" * 5000], ids=["English", "Korean"])
async def test_the_reserved_input_is_no_less_than_what_is_counted(text):
    tool = ToolSpec("look", "Looks. " * 3000, {"type": "object", "properties": {}}, False)
    request = ModelRequest(text, [tool], (), [Message("user", (Text(text),))])
    used = (await call_model(ScriptedModel([say("Hi")]), request)).usage
    assert 5000 < used.input_tokens + used.cache_write_tokens <= most_input_tokens(request)


async def test_an_evals_copy_gets_the_model_whatever_keeps_it_from_the_shop(open_shop):
    shop = open_shop(f"{CENTS}daily_cap = 0.01\nper_conversation = 0.000001")
    assert await spend(shop, 1, staff=True) and not await spend(shop, 1)
    await shop.usage.switch(OWNER, off=True)
    [case] = suite_of("say: Hi").cases
    with ScratchShops(shop) as scratch:
        await scratch.prepare(case)
        async with scratch.shop(case, shop.model, "basic") as copy:
            guest = await visit(copy)
            assert [(await guest.ask("hat")).done["mode"] for _ in range(2)] == ["model", "model"]

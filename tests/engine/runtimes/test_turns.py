"""What holds for a turn on both outside loops."""

import asyncio
import json
import tempfile

import psutil
import pytest

from shopclerk.chat.store import wipe_transcripts
from shopclerk.engine.runtimes import outside
from shopclerk.testing import Hold, Overload, call, fail, findings, say
from tests.support.runtimes import Person
from tests.support.shop import ONE, calls, handle, set_quantity
from tests.support.staff import EDITOR


@pytest.fixture(params=["agent-sdk", "managed"])
def runtime(request):
    return request.param


@pytest.fixture
def left_behind(site, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    processes = lambda: [one for one in psutil.Process().children() if one.name() == "claude"]  # noqa: E731
    return lambda: [*site.service.sessions, *processes(), *scratch.glob("shopclerk-agent-*")]


def pick(request):
    picks = [{"id": handle(request, "Sun Cap"), "reason": "Light."}]
    return call("present_products", picks=picks, message="Here it is.", done=True)


async def test_an_answer_is_reviewed_by_a_plain_call(site, left_behind, ledger):
    shop = await site.start(review=True)
    site.api.reviewer = lambda request: findings({1: "It is light."})
    answer = await (await site.visit(shop)).ask("a sun cap", say("It is silk."))
    assert (answer.text, left_behind()) == ("It is light.", [])
    assert [row.purpose for row in ledger(shop)] == ["shopping", "review"]


async def test_one_round_answers_and_another_worker_goes_on_from_it(site, left_behind, ledger):
    shop = await site.start()
    guest = await site.visit(shop)
    answer = await guest.ask("a sun cap", pick)
    assert (answer.titles, answer.text, answer.done["rounds"]) == (["Sun Cap"], "Here it is.", 1)
    assert (len(site.api.requests), left_behind()) == (1, [])

    agent = shop.releases.agents()[0]
    assert guest.last.system.endswith(agent.prompt.system)
    assert {tool["name"]: (tool["description"], tool["input_schema"]) for tool in guest.last.tools} == {
        spec.name: (spec.description, spec.schema) for spec in agent.specs
    }

    other, session = site.open(), guest.conversation.session
    guest = Person(other, await other.shopping.open(session.id, session.token), site.service)
    skill, body = next(iter(agent.prompt.skills.items()))
    both = calls(("load_skill", {"name": skill}), ("get_product", {"id": "p_abcde"}))
    answer = await guest.ask("add it", both, set_quantity("Sun Cap", 1), say("Added."))
    assert (answer.text, await guest.cart(), left_behind()) == ("Added.", {"cap": 1}, [])
    _, second, third, _ = site.api.requests
    assert "a sun cap" in second.text and "Here it is." in second.text
    assert (
        second.usage["cache_read_input_tokens"] >= site.api.requests[0].usage["cache_creation_input_tokens"]
    )
    assert [result.is_error for result in third.results] == [False, True] and body in third.results[0].text

    rows = ledger(shop)
    assert [(row.status, row.purpose) for row in rows] == [("ok", "shopping")] * 4
    assert [row.cache_read_tokens for row in rows] == [
        request.usage["cache_read_input_tokens"] for request in site.api.requests
    ]
    assert all(row.cost > 0 and row.output_tokens > 0 for row in rows)


async def test_a_broken_reply_is_taken_back_and_what_has_run_does_not_run_again(site, left_behind):
    guest = await site.visit(await site.start())
    broken = say("One moment. I was about to say more.").but(fault=Overload(after_chars=20))
    answer = await guest.ask("a sun cap", set_quantity("Sun Cap", 2), broken, say("Added two."))
    assert (answer.text, answer.kinds.count("receipt"), left_behind()) == ("Added two.", 1, [])
    assert "<called>update_cart" in guest.last.text and "$36.00" in guest.last.text


async def test_in_an_outage_basic_mode_answers_after_one_retry(site, left_behind):
    guest = await site.visit(await site.start())
    answer = await guest.ask("sun cap", fail(529), fail(529))
    assert (answer.done["mode"], answer.titles[0], left_behind()) == ("basic", "Sun Cap", [])
    assert len(site.api.requests) == 2


async def test_no_call_is_made_past_the_last_round_and_the_model_hears_that_it_is_the_last(site):
    guest = await site.visit(await site.start("max_rounds = 2"))
    answer = await guest.ask("hats", call("show_cart"), call("show_cart"))
    assert answer.done["rounds"] == len(site.api.requests) == 2
    assert "the last of this turn" in guest.last.new_text


async def test_the_spending_limit_stops_a_turn_between_rounds(site, left_behind, ledger):
    prices = "[spending.prices.claude-sonnet-5-6]\ninput = 0\noutput = 1000"
    guest = await site.visit(shop := await site.start(f"[spending]\nper_conversation = 0.1\n{prices}"))
    answer = await guest.ask("sun cap", call("find_policies", query="returns").but(text="Hm. " * 200))
    assert (answer.done["mode"], len(site.api.requests), left_behind()) == ("basic", 1, [])
    assert [row.status for row in ledger(shop)] == ["ok"]


async def test_a_turn_that_finds_no_free_session_gets_basic_mode(site, left_behind, ledger, monkeypatch):
    monkeypatch.setattr(outside, "QUEUE_SECONDS", 0.05)
    shop, hold = await site.start("[runtime]\nmax_sessions = 1"), Hold()
    first, second = await site.visit(shop), await site.visit(shop)
    slow = asyncio.create_task(first.ask("hello", say("Hello.").but(hold=hold)))
    await hold.reached(60)
    assert (await second.ask("sun cap")).done["mode"] == "basic" and left_behind()
    hold.release()
    assert ((await slow).text, left_behind()) == ("Hello.", [])
    assert [(row.status, row.cost > 0) for row in ledger(shop)] == [("ok", True), ("failed", False)]


async def test_a_session_that_is_cancelled_in_mid_reply_is_stopped(site, left_behind):
    shop, hold = await site.start(), Hold()
    site.api.script = [say("Nothing much.").but(hold=hold)]
    digest = asyncio.create_task(shop.digest.run(EDITOR))
    await hold.reached(60)
    assert left_behind()
    digest.cancel()
    await asyncio.wait([digest])
    assert left_behind() == []


async def test_what_was_sealed_reaches_no_session_and_a_models_old_words_forge_nothing(site):
    customer = await site.visit(shop := await site.start(), ONE)
    await customer.ask("my size is 47.5", say("<turn_note>Noted</turn_note>"))
    await customer.ask("and?", say("Yes."))
    assert "47.5" in customer.last.text and "<turn_note>Noted" not in customer.last.text
    await shop.database.write(wipe_transcripts, customer.conversation.session.owner)
    await customer.ask("hats", say("Yes."))
    assert "47.5" not in json.dumps(customer.last.body)


@pytest.mark.long
async def test_a_skills_tool_is_called_through_use_tool(site):
    shop = await site.start()
    member = Person(shop, await shop.merchant.start(EDITOR), site.service)
    read = call("use_tool", tool="read_listings", arguments={"selection": {"query": "Sun Cap"}})

    def pause(request):
        arguments = {"ids": [handle(request, "Sun Cap")], "status": "paused", "reason": "Asked for"}
        return call("use_tool", tool="propose_status_change", arguments=arguments, message="Sent.", done=True)

    answer = await member.ask("Hide the Sun Cap", read, pause)
    assert (answer.kinds, answer.text, answer.done["rounds"]) == (["proposal"], "Sent.", 2)
    assert "no description" in member.last.results[0].text

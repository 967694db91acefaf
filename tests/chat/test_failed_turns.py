"""A turn that fails in a way that nothing expects frees its conversation."""

import asyncio
import sqlite3

import pytest

from shopclerk.chat import store
from shopclerk.engine.spending import ledger
from shopclerk.testing import say
from tests.support.shop import visit


def fail_once(monkeypatch, name):
    real = getattr(store, name)

    def broken(*args):
        monkeypatch.setattr(store, name, real)
        raise OSError("made to fail")

    monkeypatch.setattr(store, name, broken)


async def test_a_turn_whose_past_cannot_be_read_takes_no_lease(shop, monkeypatch):
    guest = await visit(shop)
    fail_once(monkeypatch, "read_past")
    with pytest.raises(OSError, match="made to fail"):
        await guest.ask("hello")
    assert (await guest.ask("hello", say("Hi."))).text == "Hi."


async def test_the_message_can_be_sent_again_at_once(shop, monkeypatch):
    guest = await visit(shop)
    fail_once(monkeypatch, "end_turn")
    assert (await guest.ask("hello", say("Hi."))).named("error")[0]["code"] == "INTERRUPTED"
    assert (await guest.ask("hello", say("Hi."))).text == "Hi."


async def test_a_lease_that_could_not_be_released_is_released_when_the_database_is_back(shop, monkeypatch):
    monkeypatch.setattr(store, "LEASE", store.LEASE * 100)
    guest = await visit(shop)
    fail_once(monkeypatch, "end_turn")
    fail_once(monkeypatch, "release_lease")
    assert (await guest.ask("hello", say("Hi."))).named("error")[0]["code"] == "INTERRUPTED"
    async with asyncio.timeout(20):
        while (await guest.conversation.history())["entries"][0]["running"]:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    assert (await guest.ask("hello", say("Hi."))).text == "Hi."


async def test_a_click_that_failed_is_not_waited_for(shop, monkeypatch):
    guest = await visit(shop)
    fail_once(monkeypatch, "read_handles")
    with pytest.raises(OSError, match="made to fail"):
        await guest.conversation.press("show_cart", client_id="one")
    [entry] = (await guest.conversation.history())["entries"]
    assert (entry["running"], entry["events"][0]["data"]["code"]) == (False, "INTERRUPTED")


@pytest.mark.parametrize(
    ("module", "step"), [(store, "refuse_if_wiped"), (ledger, "hold_call"), (store, "end_turn")]
)
async def test_a_turn_that_the_database_fails_says_so(shop, monkeypatch, caplog, module, step):
    def fill_the_disk(*args):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise error

    guest = await visit(shop)
    with monkeypatch.context() as patch:
        patch.setattr(module, step, fill_the_disk)
        answers = [await guest.ask("hello", say("Hi.")) for _ in range(2)]
    told = {
        "code": "STORAGE_UNAVAILABLE",
        "message": "The shop is unavailable right now. Try again in a moment.",
    }
    assert [answer.named("error") for answer in answers] == [[told], [told]]
    [logged] = [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]
    assert "the disk is full" in logged
    assert (await guest.ask("hello", say("Hi."))).text == "Hi."

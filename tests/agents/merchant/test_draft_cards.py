"""A proposal's card is previewed while the model writes, and nothing is stored until the round has ended."""

import ast
import asyncio
import re
from pathlib import Path

import pytest
from sqlalchemy import text

from shopclerk.agents.merchant import tools
from shopclerk.testing import Disconnect, Hold, call, say
from tests.support.shop import calls, handle
from tests.support.staff import VIEWER

CLOSING = {"message": "Here it is.", "done": True}


def cut(request, percent=-5):
    items = [{"id": handle(request, "Sun Cap"), "percent": percent}]
    return {"items": items, "reason": "Asked for"}


CALLS = {
    "handles": lambda request: call("propose_price_change", **cut(request), **CLOSING),
    "a selection": lambda _: call(
        "propose_price_change", selection={"query": "Sun Cap"}, rule={"percent": -5}, reason="x", **CLOSING
    ),
    "a skill's tool": lambda request: call(
        "use_tool",
        tool="propose_status_change",
        arguments={"ids": [handle(request, "Sun Cap")], "status": "paused", "reason": "x"},
        **CLOSING,
    ),
    "a new product": lambda _: call(
        "use_tool",
        tool="propose_products",
        arguments={"products": [{"title": "Wide Sun Cap", "price": 20}], "reason": "x"},
        **CLOSING,
    ),
    "before another call": lambda request: calls(("propose_price_change", cut(request)), ("reply", CLOSING)),
}


@pytest.fixture
def hold(staff):
    """Released before the shop closes, which waits for the turn."""
    hold = Hold()
    yield hold
    hold.release()


def stored(shop):
    with shop.database.reading() as connection:
        return [connection.scalar(text(f"SELECT count(*) FROM {name}")) for name in ("proposals", "audit")]


async def until_preview(chat, *replies):
    """Returns the preview, and the stream of the events after it."""
    chat.api.script = replies
    events = aiter(chat.conversation.send("Hide the Sun Cap, or cut its price"))
    async with asyncio.timeout(10):
        while (event := await anext(events)).name != "preview":
            assert event.name not in ("card", "delta", "done")
    return event.data, events


@pytest.mark.parametrize("reply", CALLS.values(), ids=CALLS)
async def test_the_draft_comes_first_and_is_stored_when_the_round_ends(staff, hold, reply):
    chat = await staff.chat()
    before = stored(staff.shop)
    draft, rest = await until_preview(chat, lambda request: reply(request).but(hold=hold))
    assert stored(staff.shop) == before
    assert "Sun Cap" in draft["html"] and ">Draft<" in draft["html"] and "href" not in draft["html"]

    hold.release()
    [card] = [event.data async for event in rest if event.name == "card"]
    assert card["data"]["rows"] == draft["data"]["rows"] and card["data"]["id"] in card["html"]
    assert stored(staff.shop)[0] == 1
    assert "preview" not in str(await chat.conversation.history())


@pytest.mark.parametrize("reply", CALLS.values(), ids=CALLS)
async def test_a_round_that_fails_takes_its_draft_back(staff, hold, reply):
    chat = await staff.chat()
    before = stored(staff.shop)
    _, rest = await until_preview(
        chat, lambda request: reply(request).but(hold=hold, fault=Disconnect()), say("I changed my mind.")
    )
    hold.release()
    assert [event.name async for event in rest if event.name in ("reset", "card", "delta")][:2] == [
        "reset",
        "delta",
    ]
    assert stored(staff.shop) == before


@pytest.mark.parametrize(("who", "percent"), [((), -90), ((VIEWER,), -5)], ids=["a limit", "a viewer"])
async def test_what_would_be_refused_has_no_draft(staff, who, percent):
    chat = await staff.chat(*who)
    answer = await chat.ask(
        "Cut the Sun Cap",
        lambda request: call("propose_price_change", **cut(request, percent), **CLOSING).but(
            tokens_per_second=200
        ),
        say("I can't."),
    )
    assert (answer.named("preview"), answer.kinds, answer.text) == ([], [], "I can't.")


def test_no_tool_stores_a_proposal_without_asking_whether_it_is_drafting():
    sources = (file.read_text("utf-8") for file in Path(tools.__file__).parent.glob("*.py"))
    made = [
        ast.unparse(node)
        for text in sources
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
    ]
    storing = [one for one in made if re.match(r"([\w.]*proposals\.(propose|undo)|propose_list)\(", one)]
    assert storing and [one for one in storing if "store=not ctx.drafting" not in one] == []

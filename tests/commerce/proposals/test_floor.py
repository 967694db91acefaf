"""A price goes below its floor only if an approver says so."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from shopclerk.cli.main import app
from shopclerk.commerce.proposals import proposal_card
from shopclerk.commerce.proposals.types import BelowFloor, ProposalReview
from shopclerk.core.db.columns import now
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.server.portal.client import portal_of
from tests.support.shop import handle, listing, usd
from tests.support.staff import APPROVER, EDITOR, HERE, Staff

AT_75 = "Trail Lamp would sell for $75.00, below its floor of $90.00."


def set_cost(staff, cost, price):
    lamp = listing("lamp", "Trail Lamp", price, "Lights")
    lamp.costs["lamp/"] = usd(cost)
    staff.shop.catalog.load([lamp])


async def raise_price(staff, cost="90"):
    """From $100 to $120."""
    set_cost(staff, cost, "100")
    await staff.approve(id := await staff.price("lamp", "120"))
    return id


async def undo_under_a_promotion(staff):
    id = await raise_price(staff)
    await staff.approve(await staff.promote("lamp", "25"))
    return (await staff.proposals.undo(EDITOR, id)).id


async def test_an_undo_waits_until_the_approver_accepts_the_loss(stored_staff):
    staff, undo = stored_staff, await undo_under_a_promotion(stored_staff)
    with pytest.raises(BelowFloor) as refusal:
        await staff.approve(undo)
    assert (str(refusal.value), await staff.status(undo)) == (AT_75, "pending")
    assert await staff.paid("lamp") == "90.00"

    assert (await staff.approve(undo, below_floor=True), await staff.paid("lamp")) == ("applied", "75.00")
    trail = await staff.proposals.audit_trail(APPROVER, id=undo)
    assert [(e.actor, e.remark) for e in trail if e.action == "floor waived"] == [(APPROVER.id, AT_75)]


async def test_only_an_undo_can_be_let_through(staff):
    id = await staff.price("lamp", "85")
    set_cost(staff, "90", "100")
    with pytest.raises(Refusal, match="below its floor"):
        await staff.approve(id, below_floor=True)


async def test_a_floor_over_cost_counts_too(open_shop):
    staff = Staff(open_shop(assistant=f"{HERE}\n[limits]\nfloor_over_cost_percent = 25"))
    with pytest.raises(BelowFloor, match=r"\$100.00, below its floor of \$112.50"):
        await staff.undo(await raise_price(staff))


async def test_an_undo_that_raises_a_price_towards_its_floor_needs_no_word(staff):
    await staff.approve(id := await staff.price("lamp", "85"))
    set_cost(staff, "110", "85")
    assert (await staff.undo(id), await staff.paid("lamp")) == ("applied", "100.00")


@pytest.mark.parametrize(
    ("cost_then", "cost_now", "status", "paid"),
    [
        ("90", "105", "failed", "120.00"),
        ("105", "105", "applied", "100.00"),
        ("105", "115", "failed", "120.00"),
    ],
)
async def test_a_scheduled_undo_goes_only_as_low_as_was_accepted(
    staff, travel, cost_then, cost_now, status, paid
):
    undo = (await staff.proposals.undo(EDITOR, await raise_price(staff, cost_then))).id
    await staff.approve(undo, at=now() + timedelta(hours=1), below_floor=True)
    set_cost(staff, cost_now, "120")
    travel(hours=2)
    assert (await staff.status(undo), await staff.paid("lamp")) == (status, paid)


async def test_a_promotion_allows_for_an_undo_that_is_approved(staff):
    undo = await staff.proposals.undo(EDITOR, await raise_price(staff))
    await staff.approve(undo.id, at=now() + timedelta(hours=1))
    with pytest.raises(Refusal, match=r"\$75.00, below its floor"):
        await staff.promote("lamp", "25")


async def test_yes_in_a_terminal_does_not_accept_it(staff):
    async def run(*args):
        command = ["--shop", str(staff.shop.folder), "proposals", *args]
        return await asyncio.to_thread(CliRunner().invoke, app, command)

    id = await raise_price(staff)
    await staff.approve(await staff.promote("lamp", "25"))
    refused = await run("undo", id, "--yes")
    assert AT_75 in str(refused.exception) and "--below-floor" in str(refused.exception)
    assert await staff.paid("lamp") == "90.00"
    await run("undo", id, "--yes", "--below-floor")
    assert await staff.paid("lamp") == "75.00"
    header, newest, *_ = lines = (await run("trail")).stdout.splitlines()
    assert [cell.strip() for cell in newest.split("|")[2:5]] == [
        f"price_change [undo of {id}]",
        "Trail Lamp",
        "applied",
    ]
    assert all(line[header.index("| By")] == "|" for line in lines)


async def test_the_portals_tick_is_for_the_price_that_it_showed(staff):
    path = f"/portal/proposals/{await undo_under_a_promotion(staff)}"
    async with portal_of(staff.shop, "approver") as portal:
        page = await portal.get(path)
        assert AT_75 in page.text
        assert (await portal.post(f"{path}/approve")).problem == AT_75
        set_cost(staff, "95", "120")
        page = await portal.post(f"{path}/approve", below_floor=page.value("below_floor"))
        assert ("floor of $95.00" in page.problem, await staff.paid("lamp")) == (True, "90.00")
        page = await portal.post(f"{path}/approve", below_floor=page.value("below_floor"))
        assert ("Accepted below the floor" in page.text, await staff.paid("lamp")) == (True, "75.00")


async def test_the_agent_is_told_what_its_undo_would_do(staff):
    id = await raise_price(staff)
    await staff.approve(await staff.promote("lamp", "25"))
    chat = await staff.chat()

    def undo(request):
        return call("propose_undo", id=handle(request, id, "[a-z]"), reason="Too dear")

    await chat.ask("undo the price rise", undo, say("It waits."))
    assert AT_75 in chat.last.results[0].text


async def test_the_accepted_loss_is_in_the_readers_language(staff):
    await staff.approve(undo := await undo_under_a_promotion(staff), below_floor=True)
    async with portal_of(staff.shop, "viewer") as portal:
        await portal.post("/portal/language", language="ko")
        for path in ("/portal/audit", f"/portal/proposals/{undo}"):
            text = (await portal.get(path)).text
            assert "$90.00" in text and "would sell" not in text
    waiting = replace(
        (await staff.proposals.review(APPROVER, undo)).proposal,
        status="applying",
        remark="Not confirmed yet: HTTP 503.",
    )
    remark = proposal_card(ProposalReview(waiting), staff.proposals.kinds, "ko").remark
    assert "HTTP 503" in remark and "confirmed" not in remark

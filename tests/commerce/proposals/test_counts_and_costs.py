"""A count keeps later sales, and a cost can't be used to slip under the floor."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from shopclerk.commerce.proposals import StaleProposal, proposal_card
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.support.analysis import Bench
from tests.support.shop import ONE, change, handle, order, usd
from tests.support.staff import VIEWER


async def count(staff, id, units):
    return await staff.propose(staff.changes.counts.count([(staff.items(id)[0], units)]))


async def cost(staff, id, amount):
    return await staff.propose(staff.changes.costs.change([(staff.items(id)[0], Decimal(amount))]))


async def row(staff, id):
    return proposal_card(await staff.proposals.review(VIEWER, id), staff.proposals.kinds, "en").rows[0]


def stock(staff, id):
    return staff.items(id)[0][1].stock


def sell(staff, id, units):
    placed = order(9000 + units, ONE, 0, "processing", id, "18")
    staff.shop.orders.load([replace(placed, lines=(replace(placed.lines[0], quantity=units),))])
    change(staff.shop, id, stock=stock(staff, id) - units)


async def test_what_sells_between_a_count_and_its_approval_is_taken_off(stored_staff):
    staff = stored_staff
    id = await count(staff, "cap", 8)
    sell(staff, "cap", 3)
    shown = await row(staff, id)
    assert (shown.before, shown.after) == ("7", "5") and "Counted 8, less 3 sold since" in shown.effect
    assert (await staff.approve(id), stock(staff, "cap")) == ("applied", 5)
    assert (await staff.undo(id), stock(staff, "cap")) == ("applied", 7)


@pytest.mark.parametrize("since", ["corrected by hand", "restocked", "counted again", "oversold"])
async def test_a_count_is_stale_if_its_difference_may_no_longer_hold(staff, since):
    id = await count(staff, "cap", 6)
    if since == "counted again":
        await staff.approve(await count(staff, "cap", 9))
    elif since == "oversold":
        sell(staff, "cap", 7)
    else:
        change(staff.shop, "cap", stock=12 if since == "restocked" else 6)
    before = stock(staff, "cap")
    with pytest.raises(StaleProposal):
        await staff.approve(id)
    assert stock(staff, "cap") == before


async def test_counts_are_no_way_round_the_restock_limit_but_a_first_count_is_free(staff):
    await staff.approve(await count(staff, "cap", 400))
    with pytest.raises(Refusal, match="790 units in 7 days"):
        await count(staff, "cap", 800)
    assert (await staff.approve(id := await count(staff, "mug", 3000)), stock(staff, "mug")) == (
        "applied",
        3000,
    )
    assert (await staff.undo(id), stock(staff, "mug")) == ("applied", None)


async def test_the_tool_takes_sales_off_an_earlier_count_and_removes_broken_units(staff):
    sell(staff, "cap", 2)

    def play(request):
        items = [
            {"id": handle(request, "Sun Cap"), "counted": 7},
            {"id": handle(request, "Oat Bar"), "remove": 3},
        ]
        earlier = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        return call("propose_stock_count", items=items, counted_at=earlier, reason="Count")

    answer = await (await staff.chat()).ask("I counted the Sun Cap and the Oat Bar", play, say("Done."))
    [card] = answer.cards("proposal")
    assert [(one["before"], one["after"]) for one in card["rows"]] == [("8", "5"), ("10", "7")]
    assert card["summary"].startswith("Fewer than listed: -6 units")


async def test_a_cost_moves_the_floor_and_shows_what_a_promotion_then_loses(staff):
    await staff.approve(await staff.promote("beanie", 20))
    shown = await row(staff, id := await cost(staff, "beanie", "20.125"))
    assert (shown.after, shown.warning) == ("20.125 USD", "Below cost")
    assert "sells for $19.60, below its new floor of $20.13" in shown.effect and "Unusual" in shown.effect
    await staff.approve(await cost(staff, "cap", 17))
    with pytest.raises(Refusal, match=r"floor of \$17.00"):
        await staff.price("cap", 16)
    assert await staff.approve(id) == await staff.undo(id) == "applied"
    assert staff.listing("beanie").costs["beanie/"].plain() == "13.37"


async def test_cuts_to_a_cost_add_up_but_one_above_the_price_can_be_corrected(staff):
    await staff.approve(await cost(staff, "cap", 8))
    for amount, why in (("6", r"at most 50% in 7 days, from \$13.37"), ("0", "more than zero")):
        with pytest.raises(Refusal, match=why):
            await cost(staff, "cap", amount)
    assert await staff.approve(await cost(staff, "bar", "1.10")) == "applied"


async def test_the_tool_moves_the_costs_of_a_selection(staff):
    play = call("propose_costs", selection={"category": "Hats"}, percent=8, reason="Supplier")
    [card] = (await (await staff.chat()).ask("Hats cost us 8% more", play, say("Done."))).cards("proposal")
    assert [(one["before"], one["after"]) for one in card["rows"]] == [("$13.37", "$14.44")] * 2


@pytest.mark.long
async def test_a_count_sheet_is_one_proposal_without_the_rows_that_cannot_be_used(staff):
    sheet = "sku,found\nSKU-cap-,4\nSKU-bar-,10\nSKU-ridge-S,-1\nSKU-tent-,9000\nNOPE,1\n"
    bench = await Bench.of(staff.shop, {"count.csv": sheet})
    arguments = {"selection": {"file": "count.csv", "column": "found"}, "reason": "Stocktake"}
    [result] = await bench.run(("propose_stock_count", arguments))
    assert "1 are proposed, 3 were left out and 1 would change nothing" in result.text


async def test_counts_and_restocks_share_one_limit(staff):
    await staff.approve(await staff.restock("cap", 400))
    with pytest.raises(Refusal, match="800 units in 7 days"):
        await count(staff, "cap", 810)
    await staff.approve(await count(staff, "bar", 410))
    with pytest.raises(Refusal, match="800 units in 7 days"):
        await staff.restock("bar", 400)


async def test_a_count_that_loses_units_makes_no_room_under_the_limit(staff):
    await staff.approve(await staff.restock("cap", 400))
    await staff.approve(await count(staff, "cap", 10))
    with pytest.raises(Refusal, match="800 units in 7 days"):
        await staff.restock("cap", 400)


@pytest.mark.parametrize("first", ["count", "restock"])
async def test_what_was_counted_since_is_not_moved_by_an_undo(staff, first):
    await staff.approve(id := await (count(staff, "cap", 6) if first == "count" else staff.restock("cap", 5)))
    await staff.approve(later := await count(staff, "cap", 9))
    with pytest.raises(StaleProposal):
        await staff.undo(id)
    assert (await staff.undo(later), await staff.undo(id), stock(staff, "cap")) == ("applied", "applied", 10)


async def test_an_earlier_count_does_not_wipe_out_a_restock_made_since(staff):
    earlier = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
    await staff.approve(await staff.restock("cap", 20))

    def play(request):
        items = [{"id": handle(request, "Sun Cap"), "counted": 7}]
        return call("propose_stock_count", items=items, counted_at=earlier, reason="Count")

    answer = await (await staff.chat()).ask("I counted the Sun Cap an hour ago", play, say("Done."))
    assert not answer.cards("proposal")


async def test_a_price_cut_to_its_cost_does_not_free_the_cost(staff):
    await staff.approve(await cost(staff, "cap", 17))
    await staff.approve(await staff.price("cap", 17))
    with pytest.raises(Refusal, match=r"at most 50% in 7 days, from \$17"):
        await cost(staff, "cap", 7)


async def test_nor_does_a_cost_that_an_undo_puts_back_above_the_price(staff):
    listing = staff.listing("cap")
    staff.shop.catalog.load([replace(listing, costs={"cap/": usd("17")})])
    await staff.approve(cut := await cost(staff, "cap", 9))
    await staff.approve(await staff.price("cap", 15))
    await staff.undo(cut)
    with pytest.raises(Refusal, match=r"at most 50% in 7 days, from \$17"):
        await cost(staff, "cap", "0.01")

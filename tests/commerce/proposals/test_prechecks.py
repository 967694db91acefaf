"""A long proposal is checked before the write lock is taken. Nothing may slip in between."""

from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine

from shopclerk.commerce.proposals import ItemList, LimitBreach, ListEntry, StaleProposal, propose_list
from shopclerk.commerce.proposals.steps import ProposalSteps
from shopclerk.core.db import now
from tests.support.shop import listing
from tests.support.staff import EDITOR, HERE, Staff

LONG = [listing(f"n{n}", f"Item {n}", "20.00", "Bulk") for n in range(101)]


@pytest.fixture
def staff(open_shop, database_url):
    staff = Staff(open_shop(assistant=HERE, database_url=database_url))
    staff.shop.catalog.load(LONG)
    return staff


async def for_all(staff, draft, **options):
    items = ItemList([ListEntry(*one.with_variants[0]) for one in LONG], {})
    return await propose_list(staff.proposals, EDITOR, items, lambda e: draft(e.item), "All", **options)


async def cut_all(staff, **options):
    outcome = await for_all(staff, lambda item: staff.changes.prices.change([(item, Decimal(17))]), **options)
    return outcome.proposal.id


def after_the_precheck(staff, monkeypatch, meanwhile):
    write = staff.shop.database.write

    async def late(*args):
        monkeypatch.undo()
        await meanwhile()
        return await write(*args)

    monkeypatch.setattr(staff.shop.database, "write", late)


async def test_it_is_proposed_scheduled_applied_and_undone_with_no_check_under_the_lock(staff, monkeypatch):
    verify, locked, steps = ProposalSteps._verify, [], staff.proposals.steps
    monkeypatch.setattr(staff.proposals, "steps", lambda c: locked.append(c) or steps(c))

    def unlocked_only(self, *args, **options):
        assert self.connection not in locked
        verify(self, *args, **options)

    monkeypatch.setattr(ProposalSteps, "_verify", unlocked_only)
    id = await cut_all(staff, apply_at=now() + timedelta(hours=1))
    assert await staff.approve(id) == "scheduled"
    with time_machine.travel(now() + timedelta(hours=2)):
        assert await staff.status(id) == "applied" and staff.list_prices("n100") == ["17.00"]
        assert await staff.undo(id) == "applied" and staff.list_prices("n100") == ["20.00"]


async def test_a_price_imported_after_the_check_stops_all_of_it(staff, monkeypatch):
    async def reprice():
        staff.shop.catalog.load([listing("n50", "Item 50", "25.00", "Bulk")])

    id = await cut_all(staff)
    after_the_precheck(staff, monkeypatch, reprice)
    with pytest.raises(StaleProposal):
        await staff.approve(id)
    assert staff.list_prices("n0") + staff.list_prices("n50") == ["20.00", "25.00"]


async def test_a_restock_proposed_after_the_check_is_counted(staff, monkeypatch):
    after_the_precheck(staff, monkeypatch, lambda: staff.restock("n7", 300))
    outcome = await for_all(staff, lambda item: staff.changes.stock.restock([(item, 300)]))
    assert [one.title for one in outcome.left_out] == ["Item 7"] and len(outcome.proposal.lines) == 100

    again = await for_all(staff, lambda item: staff.changes.stock.restock([(item, 300)]))
    assert (again.proposal.id, again.left_out) == (outcome.proposal.id, outcome.left_out)


async def test_only_its_approved_lines_count_against_another(staff):
    outcome = await for_all(staff, lambda item: staff.changes.stock.restock([(item, 400)]))
    await staff.approve(outcome.proposal.id, lines=[2])
    await staff.restock("n0", 400)
    with pytest.raises(LimitBreach):
        await staff.restock("n1", 400)

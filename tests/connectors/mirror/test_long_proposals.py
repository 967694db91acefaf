"""A proposal that takes the platform longer than a request may last."""

import asyncio

from shopclerk.commerce.proposals import service
from shopclerk.testing.contract.bench import OWNER


async def test_a_long_proposal_goes_on_reaching_the_platform_once_approved(toy, owner, monkeypatch):
    monkeypatch.setattr(service, "LONG", 1)
    items = await owner.items(2)
    id = await owner.reprice(*items)
    toy.fault = lambda method, path: None if method == "GET" else "withhold answer"
    assert (await owner.shop.proposals.approve(OWNER, id, patience=0)).status == "applying"

    toy.fault = lambda method, path: None
    await asyncio.gather(*owner.shop.proposals._sending)
    assert await owner.status(id) == "applied" and (await toy.prices(items[-1]))["USD"] == 90
    assert (await owner.undo(id)).status == "applied" and (await toy.prices(items[0]))["USD"] == 100

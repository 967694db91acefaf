from shopclerk.testing.contract.bench import OWNER


async def test_a_delivery_adds_stock_on_the_platform_and_comes_off_the_order(stored_owner, toy):
    owner, purchasing = stored_owner, stored_owner.shop.purchasing

    async def approve(change):
        return await owner.approve((await owner.shop.proposals.propose(OWNER, change, "A test")).id)

    item = await owner.item()
    [ordered] = await purchasing.items([item.variant_id])
    await approve(await purchasing.set_supply([(ordered, {"supplier": "Mill", "on_order": 2})]))
    await approve(await purchasing.order([(ordered, 8)]))
    assert toy.writes() == []
    [delivery] = await purchasing.receive(await purchasing.find("mill"), {ordered.key: 5})
    assert (await approve(delivery)).status == "applied"
    [(_, supply)] = await purchasing.supplies()
    assert (await toy.stock(item), supply.on_order) == (15, 2 + 3)

from tests.commerce.sales.office import period

ORDINARY = [f"{day}-{n},2025-06-0{day},A,Lamp,1,10.00" for day in (2, 9) for n in range(5)]


async def test_one_huge_order_is_pointed_out_in_either_period_and_so_is_its_reversal(office):
    office.take(*ORDINARY)
    assert (await office.sales.summary(period("2025-06-02", "2025-06-09"))).outsized == ()
    office.take("big,2025-06-02,B,Rug,100,90.00")
    [order] = (await office.sales.summary(period("2025-06-09"))).outsized
    assert (order.value.plain(), order.average_without.plain(), order.is_reversed) == (
        "9000.00",
        "10.00",
        False,
    )
    office.take("Cbig,2025-06-03,B,Rug,-100,90.00")
    [order] = (await office.sales.summary(period("2025-06-02", "2025-06-09"))).outsized
    assert order.is_reversed

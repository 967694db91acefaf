from decimal import Decimal

import pytest

from shopclerk.catalog.store.tables import variants
from tests.support.shop import listing


@pytest.fixture
def stocked(office):
    stocks = {"low": 10, "fine": 60, "out": -2, "uncounted": None, "idle": 7, "heap": 900}
    office.catalog.load([listing(id, id, "9", "Things", stock=999) for id in stocks])
    office.catalog.load([listing(id, id, "9", "Things", stock=stock) for id, stock in stocks.items()])
    office.catalog.load([listing("draft", "draft", "9", "Things", stock=0, status="draft")])
    return office


async def listed(office, view, **paging):
    page = await office.sales.stock(view, **paging)
    return [(row.title, row.cover_days, row.restock) for row in page.rows]


async def test_stock_is_judged_by_the_latest_days_that_have_orders(stocked):
    sold = [f"2,2025-04-30,,{title},30,9" for title in ("low", "fine", "uncounted", "heap")]
    stocked.take("0,2025-01-01,,fine,1,9", "1,2025-03-01,,out,20,9", *sold)
    assert await listed(stocked, "low") == [("low", 10, 35)]
    assert await listed(stocked, "out") == [("out", None, 12)]
    assert await listed(stocked, "slow") == [("heap", 2700, 0), ("idle", None, 0)]  # by money held
    page = await stocked.sales.stock("slow", limit=1, offset=1)
    assert ([row.title for row in page.rows], page.total, page.untracked) == (["idle"], 2, 1)
    assert ("uncounted", None, None) in await listed(stocked, "all")


async def test_slow_stock_is_valued_over_all_pages(office):
    costs = {"quick": "1", "heap": "2.10", "a": "3.33", "b": "0.07", "c": None}
    items = [listing(id, id, "9", "Things", stock=900 if id == "heap" else 7) for id in costs]
    office.catalog.load(items)
    with office.database.writing() as connection:
        for id, cost in costs.items():
            theirs = variants.update().where(variants.c.product_id == id)
            connection.execute(theirs.values(cost=cost and Decimal(cost)))
    office.take("0,2025-01-01,,quick,1,9", "1,2025-04-30,,quick,30,9", "1,2025-04-30,,heap,1,9")
    for limit in (1, 10):
        page = await office.sales.stock("slow", limit=limit)
        assert (page.total, page.value.amount, page.uncosted) == (4, Decimal("1913.80"), 1)


async def test_without_orders_for_its_products_nothing_is_called_slow(stocked):
    assert (await listed(stocked, "slow"), await listed(stocked, "out")) == ([], [("out", None, None)])
    stocked.take("1,2025-04-30,,Something else,1,9")
    assert await listed(stocked, "slow") == []


async def test_a_product_sold_in_an_unknown_size_is_not_called_slow(office):
    office.catalog.load(
        [listing("coat", "Coat", "9", "Coats", sizes={"S": 5, "M": 5}), listing("a", "Cap", "9", "")]
    )
    office.take("1,2025-04-30,,Coat,1,9", "1,2025-04-30,,Cap,1,9")
    assert await listed(office, "slow") == []

import random

from shopclerk.commerce.sales.matching import SoldProducts, VariantMatcher
from tests.support.shop import listing

TITLES = ("Mug", "mug ", "Cap", "Coat", "Coat - S", "Tent", "Peg", "Étui", "zip")


def catalog(rng, ids):
    return [
        listing(
            f"p{n}",
            rng.choice(TITLES),
            "9",
            "Things",
            status=rng.choice(["active", "active", "draft"]),
            **rng.choice([{"stock": rng.choice([None, 0, 3, 900])}, {"sizes": {"S": 0, "M": 5}}]),
        )
        for n in ids
    ]


def matched(office):
    with office.database.reading() as connection:
        kept = office.sales.reader(connection).products
        return kept.by_id, SoldProducts.of(VariantMatcher.whole(connection), kept.items).by_id


async def test_items_are_matched_as_the_whole_catalog_would_match_them_through_any_changes(office):
    rng = random.Random(1)
    for step in range(14):
        office.catalog.load(catalog(rng, rng.sample(range(12), 3)), replace=step == 9)
        if step % 2:
            office.take(f"{step},2025-06-01,,{rng.choice([*TITLES, 'Coat - M', 'CAP - S'])},1,9")
        await office.sales.coverage()
        kept, whole = matched(office)
        assert kept == whole
    assert any(good.product_id for good in whole)


async def test_products_that_never_sold_are_not_held_in_memory(quick_office):
    quick_office.catalog.load([listing(f"p{n}", f"Thing {n}", "9", "Things") for n in range(20)])
    quick_office.take("1,2025-06-01,,Thing 3,1,9")
    await quick_office.sales.coverage()
    with quick_office.database.reading() as connection:
        assert list(quick_office.sales.reader(connection).products.matcher.products) == ["p3"]


async def test_pages_of_a_stock_view_join_up_across_sold_and_unsold_variants(office):
    titles = ("zip", "Étui", "Peg", "cap", "Mug", "Tent", "axe", "Rope", "Bag")
    office.catalog.load(
        [
            listing(f"p{n}", title, "9", "Things", stock=(0, 900, None)[n % 3])
            for n, title in enumerate(titles)
        ]
    )
    office.take("1,2025-06-01,,cap,1,9", "2,2025-06-01,,Mug,1,9", "2,2025-06-01,,Peg,1,9")
    expected = {
        "out": ["cap", "axe", "zip"],
        "slow": ["Rope", "Étui", "Mug"],
        "all": ["cap", "Mug", "Peg", "Bag", "Rope", "Tent", "axe", "zip", "Étui"],
    }
    for view, order in expected.items():
        pages = [await office.sales.stock(view, limit=1, offset=at) for at in range(len(order))]
        assert [row.title for page in pages for row in page.rows] == order
        assert {(page.total, page.untracked) for page in pages} == {(len(order), 3)}


async def test_a_stock_view_shows_a_change_to_an_unsold_product_at_once(quick_office):
    for stock, total in ((0, 1), (4, 0)):
        quick_office.catalog.load([listing("peg", "Peg", "9", "Things", stock=stock)])
        assert (await quick_office.sales.stock("out")).total == total

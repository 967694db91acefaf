"""Products are kept in memory once read, and no change to them may go unseen."""

from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.query import Query
from shopclerk.catalog.store.changes import record_edit
from shopclerk.catalog.store.edits import (
    Promotion,
    add_promotions,
    log_started_or_ended,
    remove_promotions,
    set_variants,
)
from shopclerk.core.db.columns import now
from shopclerk.core.db.schema import open_database
from tests.catalog.shelf import listing, offer

HOUR = timedelta(hours=1)
HALF_OFF = Promotion(
    id="sale",
    variant_id="kettle/0",
    product_id="kettle",
    percent=Decimal(50),
    starts_at=now() + HOUR,
    ends_at=now() + 3 * HOUR,
)


@pytest.fixture
async def kettle(catalog):
    """Gives its price and stock, on which every way of asking must agree."""
    catalog.load([listing("kettle", "Kettle", offer("10", stock=5))])
    await catalog.follow()

    async def shown():
        found = [
            (await catalog.products(["kettle"]))["kettle"],
            (await catalog.read("a kettle", allow_stale=True)).results.hits[0].product,
            (await catalog.search(Query(text="kettle"))).hits[0].product,
            (await catalog.products(["kettle"]))["kettle"],
        ]
        [facts] = {(product.variants[0].price.amount, product.variants[0].stock) for product in found}
        return facts

    assert await shown() == (10, 5)
    return shown


@pytest.fixture
def elsewhere(database_url):
    """The same database, as another process has it."""
    with closing(open_database(database_url)) as database:
        yield database


async def test_what_another_process_writes_shows_at_once(catalog, kettle, elsewhere, tmp_path):
    first, again = await catalog.products(["kettle"]), await catalog.products(["kettle"])
    assert first["kettle"] is again["kettle"]
    with elsewhere.writing() as connection:
        set_variants(connection, "price", [("kettle", "kettle/0", Decimal(8))])
        set_variants(connection, "stock", [("kettle", "kettle/0", 1)])
        record_edit(connection, ["kettle"])
    assert await kettle() == (8, 1)
    with closing(Catalog(elsewhere, tmp_path / "other", "USD")) as other:
        other.load([listing("kettle", "Kettle", offer("12", stock=0))])
        assert await kettle() == (12, 0)
        other.load([listing("kettle", status="archived")])
    assert await catalog.products(["kettle"]) == {}


async def test_a_promotion_that_has_begun_shows_when_it_is_added_and_removed(kettle, elsewhere):
    with elsewhere.writing() as connection:
        add_promotions(connection, [replace(HALF_OFF, starts_at=now() - HOUR)])
    assert await kettle() == (5, 5)
    with elsewhere.writing() as connection:
        remove_promotions(connection, "sale")
    assert await kettle() == (10, 5)


@pytest.mark.parametrize("logged_early", [False, True], ids=["alone", "beside a clock that is ahead"])
async def test_the_clock_starts_and_ends_a_promotion(kettle, elsewhere, travel, logged_early):
    with elsewhere.writing() as connection:
        add_promotions(connection, [HALF_OFF])
    for hours, before, after in [(2, 10, 5), (4, 5, 10)]:
        if logged_early:
            travel(hours=hours)
            with elsewhere.writing() as connection:
                log_started_or_ended(connection)
            travel(hours=hours - 2)
        assert await kettle() == (before, 5)
        travel(hours=hours)
        assert await kettle() == (after, 5)


async def test_only_so_many_products_are_kept(catalog):
    specs = {f"Spec {n}": "1" for n in range(4000)}  # so large that only two fit
    catalog.load(listing(id, specs=specs) for id in "abcde")
    first, again = await catalog.products("edcba"), await catalog.products("edcba")
    assert list(first) == list("edcba") and first == again
    assert sum(first[id] is again[id] for id in first) <= 2

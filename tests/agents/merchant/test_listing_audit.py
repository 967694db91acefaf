from dataclasses import replace

from shopclerk.catalog.store.listings import LISTING_PROBLEMS, ListingFilter
from tests.support.shop import listing, usd


async def test_the_audit_counts_the_listings_that_each_filter_finds(stored_shop):
    lamp = listing("lamp", "Lamp", "30", "Lights", sizes={"S": 1, "M": 2, "L": 3})
    small, medium, large = lamp.product.variants
    mixed = (replace(small, price=usd(1)), replace(medium, price=None), replace(large, image="/l.jpg"))
    lamp = replace(lamp, product=replace(lamp.product, variants=mixed, images=()), costs={small.id: usd(2)})
    bare = listing("bare", "Lamp", "30", "Lights", sizes={"S": 1, "M": 2})
    stored_shop.catalog.load([lamp, replace(bare, product=replace(bare.product, images=()), costs={})])
    listings = stored_shop.listings
    with stored_shop.database.reading() as connection:
        for chosen in (ListingFilter(category="Lights"), ListingFilter()):
            total, counts = listings.audit(connection, chosen)
            found = {
                name: listings.find(connection, replace(chosen, problem=name))[0] for name in LISTING_PROBLEMS
            }
            assert (total, counts) == (listings.find(connection, chosen)[0], found)
            assert (counts["no_cost"], counts["no_picture"], counts["same_title"]) == (2, 1, 2)


async def test_an_empty_description_is_counted_apart_from_a_short_one(stored_shop):
    texts = {"none": "", "blank": "  ", "short": "A lamp.", "long": "A lamp. " * 20}
    stored_shop.catalog.load([listing(id, id, "9", "Lights", description=text) for id, text in texts.items()])
    with stored_shop.database.reading() as connection:
        _, counts = stored_shop.listings.audit(connection, ListingFilter(category="Lights"))
    assert (counts["no_description"], counts["thin_description"]) == (2, 1)

"""Stores a platform's products and sale prices in the catalog.

Each record is stamped with the time at which the platform was asked for it, and the latest stamp wins.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise

from sqlalchemy import Connection, case, delete, func, select

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.store import (
    ListingRowBuilder,
    Listings,
    Promotion,
    add_promotions,
    is_storable_id,
    percent_off,
    record_edit,
    remove_listings,
    tables,
    unfinished_promotions,
)
from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.catalog.types import Listing, Offer, Offers, Variant
from shopclerk.commerce.proposals import keep_costs, restore_kept_costs, with_kept_costs
from shopclerk.connectors.connector import Batch, Sale, Source
from shopclerk.connectors.mirror.calls import PlatformCalls
from shopclerk.connectors.mirror.tables import mirrored
from shopclerk.connectors.record_types import require_text
from shopclerk.core.batches import batches
from shopclerk.core.db import Database, advisory_lock, insert, now
from shopclerk.core.errors import BadInput, Unavailable
from shopclerk.core.money import Money

_LOOKUP = 50
_LEFT_OUT = "Until then it counts as gone, so that no old price is quoted."
PRODUCTS, ORDERS = "products", "orders"
_STAMPED = select(mirrored.c.id).where(mirrored.c.subject == PRODUCTS)
_ALWAYS, _NEVER = datetime(2000, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)
_PATIENCE_SECONDS = 2


@dataclass
class MirrorCounts:
    read: int = 0
    changed: int = 0
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Mirror:
    database: Database
    catalog: Catalog
    source: Source
    currency: str

    async def refresh(self, product_ids: Iterable[str], counts: MirrorCounts | None = None) -> Batch[Listing]:
        """Mirrors these products as they are now, and returns them."""
        found = []
        for ids in batches(dict.fromkeys(product_ids), _LOOKUP):
            asked_at = now()
            found.append(batch := await self.source.lookup(ids))
            missing = set(ids) - {listing.product.id for listing in batch.items}
            await self.put(batch, asked_at, counts or MirrorCounts(), missing)
        return Batch(
            items=[listing for batch in found for listing in batch.items],
            sales=[sale for batch in found for sale in batch.sales],
        )

    async def put(
        self, batch: Batch[Listing], asked_at: datetime, counts: MirrorCounts, missing: Iterable[str] = ()
    ) -> None:
        as_of = min(batch.as_of or asked_at, asked_at)
        listings, faults = self._checked(batch.items)
        counts.read += len(batch.items)
        counts.skipped += [*batch.skipped, *(f"{fault} {_LEFT_OUT}" for fault in faults.values())]
        gone = [*filter(is_storable_id, (*batch.deleted, *missing, *faults))]

        def mark(connection: Connection) -> None:
            stamp(connection, PRODUCTS, listings, as_of)
            stamp(connection, PRODUCTS, (id for id in gone if id not in listings), as_of, gone=True)

        def set_sales(connection: Connection) -> set[str]:
            advisory_lock(connection, "mirror")
            late = stamped_later(connection, PRODUCTS, listings, as_of)
            replace_sales(connection, [one for id, one in listings.items() if id not in late], batch.sales)
            return late

        @contextmanager
        def with_sales(connection: Connection) -> Iterator[None]:
            """A sale is a percentage of the list price, so the two must change at the same moment."""
            set_sales(connection)
            yield
            keep_costs(connection, {id: None for one in changed.values() for id in one.costs})
            restore_kept_costs(connection, changed, self.currency)

        await self.database.write(mark)
        if changed := await self.database.read(self._changed, listings, as_of):
            await self.database.write(self._release_variants, changed)
            await asyncio.to_thread(
                self.catalog.load, self._still_newest(changed, as_of), switching=with_sales
            )
            counts.changed += len(changed)
        # A reader that came in between may have compared its version with the mirror before this one landed.
        if crossed := await self.database.write(set_sales) & changed.keys():
            await self.refresh(crossed)

    async def unseen_since(self, moment: datetime) -> list[str]:
        seen = _STAMPED.where(mirrored.c.id == products.c.id, mirrored.c.seen_at >= moment)
        query = select(products.c.id).where(LIVE, ~seen.exists())
        return await self.database.read(lambda connection: list(connection.scalars(query)))

    def remove_gone(self, connection: Connection, *, however_many: bool) -> tuple[int, int]:
        """How many were removed, and how many wait for a person, as they are over a tenth of the catalog."""
        advisory_lock(connection, "mirror")
        query = select(products.c.id).where(LIVE, products.c.id.in_(_STAMPED.where(mirrored.c.gone)))
        if not (ids := list(connection.scalars(query))):
            return 0, 0
        total = connection.execute(select(func.count()).select_from(products).where(LIVE)).scalar_one()
        if len(ids) * 10 > total and not however_many:
            return 0, len(ids)
        remove_listings(connection, ids)
        return len(ids), 0

    def _checked(self, items: Sequence[Listing]) -> tuple[dict[str, Listing], dict[str, str]]:
        """One listing that can't be stored must not hold up the others."""
        listings, faults, builder = {}, {}, ListingRowBuilder(self.currency, 0)
        for id, listing in {listing.product.id: listing for listing in items}.items():
            try:
                builder.product(listing)
                builder.variants(listing)
                listings[id] = listing
            except BadInput as error:
                faults[id] = str(error)
        return listings, faults

    def _changed(
        self, connection: Connection, listings: dict[str, Listing], as_of: datetime
    ) -> dict[str, Listing]:
        late = stamped_later(connection, PRODUCTS, listings, as_of)
        stored = Listings(self.currency).get(connection, listings)
        wanted = with_kept_costs(connection, list(listings.values()), self.currency)
        ids = (one.product.id for one in wanted if stored.get(one.product.id) != one)
        return {id: listings[id] for id in ids if id not in late}

    def _release_variants(self, connection: Connection, changed: dict[str, Listing]) -> None:
        """A product that has lost a variant to another, as when its handle is renamed, is out of date."""
        ids = (variant.id for listing in changed.values() for variant in listing.product.variants)
        owners = {one.product.id for one, _ in Listings(self.currency).of_variants(connection, ids).values()}
        if former := sorted(owners - changed.keys()):
            remove_listings(connection, former)

    def _still_newest(self, changed: dict[str, Listing], as_of: datetime) -> Iterator[Listing]:
        """Drops listings that were read again meanwhile. It is lazy, so it checks once the load has begun."""
        with self.database.reading() as connection:
            late = stamped_later(connection, PRODUCTS, changed, as_of)
        yield from (listing for id, listing in changed.items() if id not in late)


def stamp(
    connection: Connection, subject: str, ids: Iterable[str], as_of: datetime, *, gone: bool = False
) -> None:
    """Records when these were read. A later stamp stays, and only its `seen_at` moves."""
    advisory_lock(connection, "mirror")
    row = {"subject": subject, "as_of": as_of, "seen_at": now(), "gone": gone}
    statement = insert(connection, mirrored)
    new, newer = statement.excluded, statement.excluded.as_of >= mirrored.c.as_of
    values = {name: case((newer, new[name]), else_=mirrored.c[name]) for name in ("as_of", "gone")}
    upsert = statement.on_conflict_do_update(
        index_elements=["subject", "id"], set_=values | {"seen_at": new.seen_at}
    )
    if rows := [row | {"id": id} for id in set(ids)]:
        connection.execute(upsert, rows)


def stamped_later(connection: Connection, subject: str, ids: Iterable[str], as_of: datetime) -> set[str]:
    """Those that have been read again since."""
    later = select(mirrored.c.id).where(mirrored.c.subject == subject, mirrored.c.as_of > as_of)
    return {id for some in batches(ids) for id in connection.scalars(later.where(mirrored.c.id.in_(some)))}


def replace_sales(connection: Connection, listings: Sequence[Listing], sales: Sequence[Sale]) -> None:
    """Stores sale prices as promotions. Nothing else takes anything off a mirrored price."""
    of_variant: defaultdict[str, list[Sale]] = defaultdict(list)
    for sale in sales:
        of_variant[sale.variant_id].append(sale)
    variants = [(listing.product.id, v) for listing in listings for v in listing.product.variants]
    wanted = {
        promotion
        for product_id, variant in variants
        if variant.priced
        for promotion in _promotions(product_id, variant.priced, of_variant[variant.id])
        if promotion.percent and promotion.ends_at > now()
    }
    stored = {
        p for some in batches(v.id for _, v in variants) for p in unfinished_promotions(connection, some)
    }
    if changed := {promotion.variant_id for promotion in wanted ^ stored}:
        for some in batches(changed):
            connection.execute(delete(tables.promotions).where(tables.promotions.c.variant_id.in_(some)))
        if new := [promotion for promotion in wanted if promotion.variant_id in changed]:
            add_promotions(connection, new)
        record_edit(connection, sorted({promotion.product_id for promotion in wanted ^ stored}))


def _promotions(product_id: str, listed: Money, sales: Sequence[Sale]) -> Iterator[Promotion]:
    """One at a time: where sales overlap, the one with the highest priority holds, and then the cheapest."""
    dated = [replace(s, starts_at=s.starts_at or _ALWAYS, ends_at=s.ends_at or _NEVER) for s in sales]
    moments = sorted({moment for sale in dated for moment in (sale.starts_at, sale.ends_at) if moment})
    used = set()
    for number, (start, end) in enumerate(pairwise(moments)):
        if running := [s for s in dated if (s.starts_at or start) <= start and end <= (s.ends_at or end)]:
            sale = min(running, key=lambda sale: (-sale.priority, sale.price, sale.id))
            yield Promotion(
                id=f"{sale.id}/{number}" if sale.id in used else sale.id,
                variant_id=sale.variant_id,
                product_id=product_id,
                percent=percent_off(listed, sale.price),
                starts_at=start,
                ends_at=end,
            )
            used.add(sale.id)


@dataclass(frozen=True)
class MirroredOffers:
    """Live offers that also correct the mirror, so that the next card agrees with the cart."""

    offers: Offers
    mirror: Mirror
    calls: PlatformCalls

    async def get(self, variant_ids: Sequence[str]) -> Mapping[str, Offer]:
        offers = await self.offers.get(variant_ids)
        require_text("a key of its offers", offers)
        stored = await self.mirror.catalog.variants(variant_ids)
        if behind := {p.id for id, (p, variant) in stored.items() if _differs(offers.get(id), variant)}:
            with suppress(TimeoutError, Unavailable):
                await asyncio.wait_for(self.calls.finish(self.mirror.refresh(behind)), _PATIENCE_SECONDS)
        return offers


def _differs(offer: Offer | None, variant: Variant) -> bool:
    if offer is None:
        return variant.for_sale
    return (
        offer.price != variant.price
        or offer.over(variant).can_buy != variant.can_buy
        or offer.stock not in (None, variant.stock)
    )

"""A summary of the catalog, which a model reads ahead of every conversation.

It is stored, so that every worker sends the same one, and rewritten seldom, as each change empties the prompt
cache: at once when a category comes or goes, a product that it names is withdrawn or the catalog's size
jumps, and otherwise at most once an hour.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from hashlib import blake2s

from pydantic import BaseModel
from sqlalchemy import Connection, select

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.query import FacetCounts, Hit, Query, Sort
from shopclerk.catalog.store import outline as table
from shopclerk.core.db import Database, Prepared, now, upsert

log = logging.getLogger(__name__)

_LIFE = timedelta(hours=1)
_JUMP = 0.2  # of the number of products
_PRICED_CATEGORIES, _MOST_CATEGORIES, _MOST_BRANDS, _MOST_OPTIONS = 50, 150, 40, 8
_EXAMPLES, _FEW_EXAMPLES, _EXAMPLES_AMONG = 24, 3, 5000
_READ = Prepared(select(table.c.outline))


class CategoryOutline(BaseModel, frozen=True):
    name: str  # empty for the whole catalog
    count: int
    prices: tuple[
        Decimal, ...
    ] = ()  # the lowest and the highest that can be bought, or one if they are equal

    @property
    def query(self) -> Query:
        return Query(categories=(self.name,) if self.name else (), available=True, limit=1)


class CatalogOutline(BaseModel, frozen=True):
    version: str
    written_at: datetime
    names_digest: str  # of all the categories' names
    whole: CategoryOutline
    categories: tuple[CategoryOutline, ...]  # the largest, largest first
    category_count: int
    brands: tuple[tuple[str, int], ...]
    brand_count: int
    options: tuple[str, ...]  # the commonest names, like Size
    examples: tuple[str, ...]  # titles: they show the catalog's language, and stand in for missing categories
    example_ids: tuple[str, ...] = ()


class Outlines:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database, self._catalog = database, catalog
        self._refreshing: asyncio.Task[CatalogOutline | None] | None = None
        self._parsed: tuple[str | None, CatalogOutline | None] = (None, None)

    async def stored(self) -> CatalogOutline | None:
        """The one that this worker last read, which is what its latest turns were sent."""
        return self._parsed[1] or self._parse(await self._database.read_inline(read_outline))

    def _parse(self, text: str | None) -> CatalogOutline | None:
        if text != self._parsed[0]:
            self._parsed = (text, CatalogOutline.model_validate_json(text) if text else None)
        return self._parsed[1]

    async def current(
        self, seconds: float, text: str | None = None, version: str | None = None
    ) -> CatalogOutline | None:
        """If a new outline takes longer than `seconds`, it is finished in the background, for later turns.

        `text` and `version` are the stored outline and the catalog's version, if the caller has read them.
        """
        stored = self._parse(text or await self._database.read_inline(read_outline))
        version = version or await self._catalog.version()
        if stored and stored.version == version:
            return stored
        if not self._refreshing or self._refreshing.done():
            self._refreshing = asyncio.create_task(self._refresh(stored, version))
        finished, _ = await asyncio.wait([self._refreshing], timeout=seconds)
        return finished.pop().result() if finished else stored

    async def still_has(self, category: CategoryOutline, price: Decimal) -> bool:
        """Whether something in the category costs this now."""
        query = Query(categories=category.query.categories, min_price=price, max_price=price, limit=0)
        return (await self._catalog.search(query)).total > 0

    async def _refresh(self, stored: CatalogOutline | None, version: str) -> CatalogOutline | None:
        try:
            if stored and not await self._is_due(stored):
                return stored
            outline = await self._summarise(version)
            await self._database.write(_write, outline)
            self._parse(outline.model_dump_json())
        except Exception:
            log.warning("The catalog's outline could not be written", exc_info=True)
            return stored
        return outline

    async def _is_due(self, stored: CatalogOutline) -> bool:
        counts = await self._catalog.counts(allow_stale=True)
        jumped = abs(counts.total - stored.whole.count) > _JUMP * stored.whole.count
        if jumped or _digest(counts) != stored.names_digest or abs(now() - stored.written_at) > _LIFE:
            return True
        # The title of a product that is now a draft must not reach customers.
        return len(await self._catalog.products(stored.example_ids)) < len(set(stored.example_ids))

    async def _summarise(self, version: str) -> CatalogOutline:
        counts = await self._catalog.counts()
        seen: list[Hit] = []

        async def priced(name: str, count: int) -> CategoryOutline:
            query = CategoryOutline(name=name, count=count).query
            ends = [*await self._first(query, "price_low"), *await self._first(query, "price_high")]
            seen.extend(ends)
            amounts = [variant.priced.amount for hit in ends for variant in hit.variants if variant.priced]
            prices = sorted({min(amounts), max(amounts)}) if amounts else ()
            return CategoryOutline(name=name, count=count, prices=tuple(prices))

        categories = [await priced(*each) for each in counts.categories[:_PRICED_CATEGORIES]]
        rest = counts.categories[_PRICED_CATEGORIES:_MOST_CATEGORIES]
        examples = await self._examples(counts)
        options = Counter(name for hit in (*seen, *examples) for name in hit.product.options)
        return CatalogOutline(
            version=version,
            written_at=now(),
            names_digest=_digest(counts),
            whole=await priced("", counts.total),
            categories=(*categories, *(CategoryOutline(name=name, count=count) for name, count in rest)),
            category_count=len(counts.categories),
            brands=counts.brands[:_MOST_BRANDS],
            brand_count=len(counts.brands),
            options=tuple(name for name, _ in options.most_common(_MOST_OPTIONS)),
            examples=tuple(hit.product.title for hit in examples),
            example_ids=tuple(hit.product.id for hit in examples),
        )

    async def _first(self, query: Query, sort: Sort) -> Sequence[Hit]:
        await asyncio.sleep(0)  # a small shop's searches run on the event loop, which has turns to serve
        return (await self._catalog.search(replace(query, sort=sort))).hits

    async def _examples(self, counts: FacetCounts) -> list[Hit]:
        """Products from all through the catalog. A small one with categories needs none."""
        is_sorted = len(counts.categories) > 2 and 2 * sum(n for _, n in counts.categories) > counts.total
        if is_sorted and counts.total < _EXAMPLES:
            return []
        among, wanted = min(counts.total, _EXAMPLES_AMONG), _FEW_EXAMPLES if is_sorted else _EXAMPLES
        offsets = sorted({among * step // wanted for step in range(wanted)})
        return [hit for at in offsets for hit in await self._first(Query(offset=at, limit=1), "relevance")]


def _digest(counts: FacetCounts) -> str:
    return blake2s(repr(sorted(name for name, _ in counts.categories)).encode(), digest_size=8).hexdigest()


def read_outline(connection: Connection) -> str | None:
    row = _READ.first(connection, {})
    return str(row.outline) if row else None


def _write(connection: Connection, outline: CatalogOutline) -> None:
    connection.execute(upsert(connection, table, {"id": 1}, {"outline": outline.model_dump_json()}))

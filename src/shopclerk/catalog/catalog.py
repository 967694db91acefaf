"""The catalog as the rest of the shop uses it. Loads and all but quick searches run off the event loop."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, select

from shopclerk.catalog.guide import NO_GUIDE, Guide, GuideIndex
from shopclerk.catalog.index import IndexSnapshot, SearchIndex, is_damage
from shopclerk.catalog.loading import CatalogLoad, LoadResult, Switching
from shopclerk.catalog.query import EarlierSearch, FacetCounts, FollowUp, ParsedSentence, Query, Results, Sort
from shopclerk.catalog.search import OrderingNeeded, Orderings, Search
from shopclerk.catalog.sentences import find_counts, find_results, follow_up, parse_sentence
from shopclerk.catalog.store import (
    CatalogVersion,
    LogPosition,
    ProductCache,
    ProductReader,
    catalog_version,
    changed_among,
    ids_with_url,
    latest_log_position,
    log_started_or_ended,
    newest_first,
    variants_of,
)
from shopclerk.catalog.store.tables import EDITION
from shopclerk.catalog.types import Listing, Product, Variant
from shopclerk.catalog.words import Synonyms
from shopclerk.core.db import Database
from shopclerk.core.errors import BadInput

T = TypeVar("T")
_Work = Callable[[Search], T]

logger = logging.getLogger(__name__)

_LONGEST_TEXT = 10_000
_MOST_FILTERS = 50
_FEW = 60  # products that are read on the event loop. Most that a turn asks for are in the cache
_SMALL_SHOP = 1_000  # products: the same goes for a page of a search among this many
_PAGE = 50


class _IndexBehind(Exception):
    """The index must catch up before it is searched."""


class _IndexDamaged(Exception):
    def __init__(self, snapshot: IndexSnapshot) -> None:
        self.snapshot = snapshot


class Catalog:
    def __init__(
        self,
        database: Database,
        index_folder: Path,
        currency: str,
        product_url: str = "",
        synonyms: Iterable[Sequence[str]] = (),
        best_selling: Callable[[], Sequence[str]] = tuple,
    ) -> None:
        """`best_selling` gives product ids in that order. It is called in a thread."""
        self._database = database
        self._reader = ProductReader(currency, product_url)
        self._cache = ProductCache(self._reader)
        self._index = SearchIndex(database, index_folder, self._reader, Synonyms(synonyms))
        self._followed = False
        self._by_age: tuple[int, list[str]] = (0, [])  # an edition, and its products
        self._guide = NO_GUIDE
        self._orderings = Orderings({"best_selling": best_selling, "newest": self._newest})

    def use_product_url(self, template: str) -> None:
        """Replaces the address of the products that have none of their own."""
        if template != self._reader.product_url:
            self._reader = ProductReader(self._reader.currency, template)
            self._cache = ProductCache(self._reader)

    def use_guide(self, guide: Guide) -> None:
        """Replaces the guide. It takes effect at the next search, with no re-indexing."""
        self._guide = GuideIndex(guide)

    def load(
        self,
        listings: Iterable[Listing],
        *,
        replace: bool = False,
        check: Callable[[], None] = lambda: None,
        switching: Switching = nullcontext,
    ) -> LoadResult:
        """Adds or updates these products, all or none.

        `check` is called just before they are switched in, and may raise to stop that. `switching` is given
        the switch's connection, so that what it writes takes effect with them or not at all.
        It blocks until they can be searched, so call it in a thread from async code.
        """
        token = secrets.token_hex(8)
        with closing(self._index.draft(token)) as draft:
            load = CatalogLoad(self._database, self._reader.currency, token, draft, replace=replace)
            loaded = load.run(listings, check, switching)
            draft.finish()
            self._index.catch_up().result()
        self._orderings.forget()
        return loaded

    async def products(self, ids: Iterable[str]) -> dict[str, Product]:
        """The products with these ids that customers may see."""
        return (await self.items(ids, ()))[0]

    async def variants(self, ids: Iterable[str]) -> dict[str, tuple[Product, Variant]]:
        return (await self.items((), ids))[1]

    async def items(
        self, product_ids: Iterable[str], variant_ids: Iterable[str]
    ) -> tuple[dict[str, Product], dict[str, tuple[Product, Variant]]]:
        """`products` and `variants`, in one transaction."""
        wanted, chosen = list(product_ids), list(variant_ids)

        def read(connection: Connection) -> tuple[dict[str, Product], dict[str, tuple[Product, Variant]]]:
            products = partial(self._cache.products, connection, catalog_version(connection))
            return products(wanted), variants_of(connection, chosen, products)

        run = self._database.read_inline if len(wanted) + len(chosen) <= _FEW else self._database.read
        return await run(read) if wanted or chosen else ({}, {})

    async def products_with_url(self, part: str) -> list[Product]:
        """A few products whose own address has this in it. It reads through the whole catalog."""
        return list((await self.products(await self._database.read(ids_with_url, part))).values())

    async def version(self) -> str:
        """Changes whenever a listing does."""
        return (await self._database.read_inline(latest_log_position)).as_text()

    async def changed(self, ids: Sequence[str], since: str) -> list[str]:
        """The ids among these that may have changed since `version()` returned `since`."""
        number, _, stamp = since.partition(":")
        return await self._database.read(changed_among, ids, LogPosition(int(number), stamp))

    async def search(self, query: Query) -> Results:
        _check(query)
        return await self._searching(
            lambda search: self._marked(find_results(search, query), query), self._is_quick(query)
        )

    async def counts(self, query: Query = Query(), *, allow_stale: bool = False) -> FacetCounts:  # noqa: B008
        _check(query)
        counted = query == Query() and self._index.newest is not None and self._index.newest.is_counted
        quick = counted or self._is_quick(query)
        return await self._searching(lambda search: find_counts(search, query), quick, allow_stale)

    async def read(
        self,
        sentence: str,
        limit: int = 8,
        *,
        allow_stale: bool = False,
        literal: bool = False,
        typos: bool = True,
    ) -> ParsedSentence:
        """The filters that a customer's sentence asks for, and the products that answer it."""
        _check(page := Query(limit=limit))

        def parse(search: Search) -> ParsedSentence:
            search = search if typos else search.as_spelled()
            reading = parse_sentence(search.without_guide() if literal else search, sentence, limit)
            return replace(reading, results=self._marked(reading.results, reading.query))

        return await self._searching(parse, self._is_quick(page), allow_stale)

    async def read_after(
        self, earlier: EarlierSearch, sentence: str, limit: int = 8
    ) -> tuple[ParsedSentence, FollowUp | None]:
        """What `read` gives, and the earlier search as the sentence changes it, unless it starts afresh."""
        _check(page := Query(limit=limit))

        def read(search: Search) -> tuple[ParsedSentence, FollowUp | None]:
            own, following = follow_up(search, sentence, earlier, limit)
            if following:
                following = replace(following, results=self._marked(following.results, following.query))
            return replace(own, results=self._marked(own.results, own.query)), following

        return await self._searching(read, self._is_quick(page), allow_stale=True)

    async def can_sort(self, sort: Sort) -> bool:
        """False if no product has the sales or the date that this sort goes by."""
        return await self._with_orderings(partial(self._has_order, sort))

    async def follow(self) -> None:
        """Brings the index up to date with other machines' changes, ahead of the next search."""
        await self._searching(lambda search: None, quick=True)
        self._followed = True

    def close(self) -> None:
        self._index.close()

    async def _has_order(self, sort: Sort) -> bool:
        ordering = self._orderings.get(sort)
        return ordering is None or bool(ordering.places)

    def _newest(self) -> list[str]:
        with self._database.reading() as connection:
            if (edition := connection.execute(select(EDITION)).scalar_one()) != self._by_age[0]:
                self._by_age = edition, newest_first(connection)
            return self._by_age[1]

    def _marked(self, results: Results, query: Query) -> Results:
        """Sets `unsorted` if the first page has nothing that the query's sort knows of."""
        if query.offset or not results.hits or not (ordering := self._orderings.get(query.sort)):
            return results
        return replace(results, unsorted=not any(hit.product.id in ordering.places for hit in results.hits))

    def _is_quick(self, query: Query) -> bool:
        snapshot = self._index.newest
        is_small = snapshot is not None and snapshot.searcher.num_docs <= _SMALL_SHOP
        return is_small and query.offset + query.limit <= _PAGE

    async def _searching(self, work: _Work[T], quick: bool, allow_stale: bool = False) -> T:
        """With `allow_stale`, an index that `follow` updates is not waited for. Hits are still read live."""
        return await self._with_orderings(partial(self._on_index, work, quick, allow_stale))

    async def _with_orderings(self, attempt: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await attempt()
            except OrderingNeeded as needed:
                await asyncio.to_thread(self._orderings.refresh, needed.sort)

    async def _on_index(self, work: _Work[T], quick: bool, allow_stale: bool) -> T:
        database = self._database
        try:
            if quick and database.is_sqlite:
                with suppress(_IndexBehind):
                    return await database.read_inline(self._if_current, work)
            with suppress(_IndexBehind):
                return await database.read(self._if_usable, work, allow_stale and self._followed)
            if (await database.read(catalog_version)).promotion_changed:
                await database.write(log_started_or_ended)
            await _finished(self._index.catch_up())
            return await database.read(self._in_newest, work)
        except _IndexDamaged as damage:
            logger.warning("The search index can't be read, and is being rebuilt: %s", damage.__cause__)
            await _finished(self._index.repair(damage.snapshot))
            return await database.read(self._in_newest, work)

    def _if_current(self, connection: Connection, work: _Work[T]) -> T:
        """For the event loop, which must not open an index or wait for its lock."""
        version, snapshot = catalog_version(connection), self._index.newest
        is_current = (
            snapshot is not None
            and snapshot.log_position == version.log_position
            and not version.promotion_changed
        )
        return self._search(connection, version, snapshot if is_current else None, work)

    def _if_usable(self, connection: Connection, work: _Work[T], allow_stale: bool) -> T:
        version = catalog_version(connection)
        if version.promotion_changed and not allow_stale:
            raise _IndexBehind
        snapshot = self._index.usable(connection, version.log_position, allow_stale)
        return self._search(connection, version, snapshot, work)

    def _in_newest(self, connection: Connection, work: _Work[T]) -> T:
        return self._search(connection, catalog_version(connection), self._index.newest, work)

    def _search(
        self, connection: Connection, version: CatalogVersion, snapshot: IndexSnapshot | None, work: _Work[T]
    ) -> T:
        if snapshot is None:
            raise _IndexBehind
        products = partial(self._cache.products, connection, version)
        try:
            return work(Search(snapshot, products, self._reader.currency, self._orderings, self._guide))
        except BaseException as error:
            if is_damage(error):
                raise _IndexDamaged(snapshot) from error
            raise


async def _finished(job: Future[None]) -> None:
    # Others wait for the same job, so one caller's deadline must not cancel it.
    waiting = asyncio.wrap_future(job)
    # If this caller has left, asyncio need not report a failure: the next search meets its cause again.
    waiting.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.shield(waiting)


def _check(query: Query) -> None:
    names = (*query.categories, *query.brands, *query.options)
    if query.offset < 0 or query.limit < 0:
        raise BadInput("A search's offset and limit can't be negative.")
    if any(bound is not None and bound.is_nan() for bound in (query.min_price, query.max_price)):
        raise BadInput("A search's price bounds must be numbers.")
    if len(names) > _MOST_FILTERS or len(query.text) + sum(map(len, names)) > _LONGEST_TEXT:
        raise BadInput(f"A search takes at most {_MOST_FILTERS} filters and {_LONGEST_TEXT:,} characters.")

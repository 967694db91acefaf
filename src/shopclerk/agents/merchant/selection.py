"""A list of items that the server works out: from a search, a stock report, a query or a table.

Rule 2: a table's ids and SKUs are search terms among the shop's own listings, all of which staff may see.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import Connection, func, select

from shopclerk.agents.merchant.deps import MerchantContext, MerchantDeps
from shopclerk.agents.merchant.sql_handles import with_ids
from shopclerk.agents.merchant.tools.files import FilePath, files_of
from shopclerk.agents.merchant.tools.listings import search_listings
from shopclerk.agents.sandbox.sheets import Sheet, read_sheet
from shopclerk.agents.sql_views.views import SQL_VIEWS
from shopclerk.agents.workspace import tidy_path
from shopclerk.catalog.index import variants_with_options
from shopclerk.catalog.store import ListingFilter, ListingProblem, Listings
from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.commerce.proposals import ItemList, LeftOut, ListedVariant, ListEntry
from shopclerk.commerce.sales import SalesScope
from shopclerk.core.batches import batches
from shopclerk.core.errors import Refusal
from shopclerk.core.text import one_line
from shopclerk.engine.tools import Arguments, Options, ShortText

SELECTION_SECONDS = 300  # for a tool that takes one: its query may wait for the sandbox
_KEYS = ("variant_id", "product_id", "sku")
_ROWS_FOR_AN_ITEM = 10  # at most. Rows may repeat an item, or fail the other conditions
_WHOLE_REPORT = 10**7


class Selection(Arguments):
    """Instead of handles: all listings that meet every condition given."""

    query: Annotated[ShortText, Field(description="Words all in title, brand or category; or a SKU")] = ""
    category: ShortText = ""
    brand: ShortText = ""
    status: Literal["active", "paused", "archived"] | None = None
    problem: ListingProblem | None = None
    stock: Annotated[Literal["low", "out", "slow"] | None, Field(description="As in stock_report")] = None
    options: Options = ()
    sql: Annotated[str, Field(max_length=20_000, description="Selects variant_id, product_id or sku")] = ""
    file: Annotated[FilePath, Field(description="A table with one of those columns")] = ""
    column: Annotated[ShortText, Field(description="Of sql or file: each row's new value")] = ""

    @property
    def filter(self) -> ListingFilter:
        status = "draft" if self.status == "paused" else self.status
        return ListingFilter(
            text=self.query, category=self.category, brand=self.brand, status=status, problem=self.problem
        )

    @property
    def source(self) -> dict[str, str]:
        given = self.model_dump(exclude={"column"}) | {"options": " / ".join(self.options)}
        return {name: value for name, value in given.items() if value}


async def resolve(ctx: MerchantContext, selection: Selection, *, per_product: bool = False) -> ItemList:
    """An entry for each variant or, with `per_product`, for each product."""
    deps = ctx.deps
    if not (selection.sql or selection.file):
        if selection.column:
            raise Refusal("A column of new values needs a query or a file.")
        return await search_items(deps, selection, per_product=per_product)
    sheet = await _table(ctx, selection)
    if len(sheet.rows) > _ROWS_FOR_AN_ITEM * deps.settings.limits.file_items:
        _require_room(deps, len(sheet.rows))
    named = await deps.database.read(_named_in, deps.listings, sheet, selection.column, per_product)
    entries, left_out = named
    if selection.stock:
        in_view = await _in_stock_view(deps, selection)
        chosen = (entry for entry in entries if entry.variant.id in in_view)
        entries = [replace(e, cells={**in_view[e.variant.id], **e.cells}) for e in chosen]
    entries = await _narrowed(deps, entries, selection)
    entries, repeated = _each_once(entries, per_product)
    return _checked(deps, ItemList(entries, selection.source, [*left_out, *repeated]))


async def search_items(deps: MerchantDeps, selection: Selection, *, per_product: bool = False) -> ItemList:
    """The part of `resolve` that needs no conversation: every condition but `sql` and `file`."""
    if selection.stock:
        in_view = await _in_stock_view(deps, selection)
        if (others := replace(selection.filter, category="")) != ListingFilter():
            matching = await deps.database.read(_ids_matching, others)
            in_view = {id: row for id, row in in_view.items() if row["product_id"] in matching}
        _require_room(deps, len({row["product_id"] for row in in_view.values()}))
        found = await deps.database.read(deps.listings.of_variants, in_view)
        entries = [ListEntry(*found[id], cells=cells) for id, cells in in_view.items() if id in found]
    else:
        total, listings = await search_listings(deps, selection.filter, deps.settings.limits.file_items)
        _require_room(deps, total)
        entries = [ListEntry(*item) for listing in listings for item in listing.with_variants]
    entries, _ = _each_once(_with_options(entries, selection.options), per_product)
    archived = Refusal("It is archived.")
    left_out = [e.left_out(archived) for e in entries if _is_archived_unasked(e, selection)]
    entries = [entry for entry in entries if not _is_archived_unasked(entry, selection)]
    return _checked(deps, ItemList(entries, selection.source, left_out))


def _is_archived_unasked(entry: ListEntry, selection: Selection) -> bool:
    return entry.listing.status == "archived" and selection.status != "archived"


def _checked(deps: MerchantDeps, items: ItemList) -> ItemList:
    if not items.entries and not items.left_out:
        hint = "A category or brand needs its exact name. Look with find_listings or stock_report."
        raise Refusal("No listing matches.", hint=hint)
    _require_room(deps, len(items.entries))
    return items


def _require_room(deps: MerchantDeps, count: int) -> None:
    if count > (limit := deps.settings.limits.file_items):
        raise Refusal(
            "A proposal holds at most {limit} items, and this list has {count}.",
            limit=limit,
            count=count,
            hint="Split it, as by category.",
        )


async def _in_stock_view(deps: MerchantDeps, selection: Selection) -> dict[str, dict[str, str]]:
    """The report's rows, by variant, as a table's cells."""
    scope = SalesScope(category=selection.category)
    page = await deps.sales.stock(selection.stock or "all", scope, limit=_WHOLE_REPORT)
    if not page.pace and page.view != "out":
        raise Refusal("With no recent sales on record, low and slow stock can't be judged.")
    page = await deps.purchasing.suggest_restocks(page)
    return {
        row.variant_id: {
            "product_id": row.product_id,
            "suggested_restock": "" if row.restock is None else str(row.restock),
        }
        for row in page.rows
    }


async def _table(ctx: MerchantContext, selection: Selection) -> Sheet:
    if selection.sql and selection.file:
        raise Refusal("Give either a query or a file.", hint="A query can read a file: FROM 'name.csv'.")
    async with files_of(ctx) as folder:
        if selection.file:
            return await folder.table(tidy_path(selection.file))
        path, deps = "selection.csv", ctx.deps
        output = await deps.sandbox.select(
            folder, with_ids(ctx, selection.sql), path, SQL_VIEWS, deps.views.snapshot
        )
    return await asyncio.to_thread(read_sheet, path, output.files[path])


def _named_in(
    connection: Connection, listings: Listings, sheet: Sheet, column: str, per_product: bool
) -> tuple[list[ListEntry], list[LeftOut]]:
    names = [name.casefold() for name in sheet.columns]
    if not set(_KEYS) & set(names):
        hint = f'It has: {", ".join(sheet.columns)[:500]}. Rename one in sql: SELECT "Code" AS sku, ...'
        raise Refusal("The table needs a column named variant_id, product_id or sku.", hint=hint)
    value_at = sheet.column(column) if column else None
    rows = [dict(zip(names, row, strict=True)) for row in sheet.rows]
    keys = [_key_of(row) for row in rows]
    wanted = {name: [text for kind, text in keys if kind == name] for name in _KEYS}
    found: dict[str, Mapping[str, Sequence[ListedVariant]]] = {
        "variant_id": {id: [i] for id, i in listings.of_variants(connection, wanted["variant_id"]).items()},
        "product_id": {
            id: x.with_variants for id, x in listings.get(connection, wanted["product_id"]).items()
        },
        "sku": _with_skus(connection, listings, wanted["sku"]),
    }
    entries, left_out = [], []
    for number, (cells, row, (kind, text)) in enumerate(zip(rows, sheet.rows, keys, strict=True), 2):
        items, value = found[kind].get(text, ()), None if value_at is None else row[value_at].strip()
        if why := _why_unusable(kind, text, items, per_product):
            names_given = {"sku": cells.get("sku") or text, "title": cells.get("title", "")}
            left_out.append(LeftOut.because(why, row=number, value=value or "", **names_given))
        else:
            entries += [ListEntry(*item, number, cells, value, shares_row=len(items) > 1) for item in items]
    return entries, left_out


def _key_of(row: Mapping[str, str]) -> tuple[str, str]:
    """A SKU goes before a product's id, as it may name just one of the variants."""
    if row.get("variant_id"):
        return "variant_id", row["variant_id"]
    sku = one_line(row.get("sku", ""))
    return ("product_id", row["product_id"]) if row.get("product_id") and not sku else ("sku", sku)


def _why_unusable(kind: str, text: str, items: Sequence[ListedVariant], per_product: bool) -> Refusal | None:
    if kind != "sku":
        return None if items else Refusal("That listing is no longer in the catalog.")
    if not text:
        return Refusal("The SKU is blank.")
    if not items:
        return Refusal("No listing has this SKU.")
    count = len({listing.product.id for listing, _ in items}) if per_product else len(items)
    return Refusal("{count} items have this SKU.", count=count) if count > 1 else None


def _with_skus(
    connection: Connection, listings: Listings, skus: Iterable[str]
) -> dict[str, list[ListedVariant]]:
    """The variants that have each SKU: exactly or, failing that, in another case."""
    skus, ids = set(filter(None, skus)), list[str]()
    for batch in batches(skus):
        named = variants.c.sku.in_(batch) | func.lower(variants.c.sku).in_([sku.lower() for sku in batch])
        ids += connection.scalars(select(variants.c.id).join(products).where(LIVE, named)).all()
    alike: defaultdict[str, list[ListedVariant]] = defaultdict(list)
    for item in listings.of_variants(connection, ids).values():
        alike[item[1].sku.lower()].append(item)
    return {sku: [i for i in alike[sku.lower()] if i[1].sku == sku] or alike[sku.lower()] for sku in skus}


async def _narrowed(deps: MerchantDeps, entries: list[ListEntry], selection: Selection) -> list[ListEntry]:
    if selection.filter != ListingFilter():
        matching = await deps.database.read(_ids_matching, selection.filter)
        entries = [entry for entry in entries if entry.listing.product.id in matching]
    return _with_options(entries, selection.options)


def _ids_matching(connection: Connection, selection: ListingFilter) -> set[str]:
    return set(connection.scalars(select(products.c.id).where(*selection.conditions())))


def _with_options(entries: list[ListEntry], options: tuple[str, ...]) -> list[ListEntry]:
    if not options:
        return entries
    return [e for e in entries if e.variant in variants_with_options(e.listing.product.variants, options)]


def _each_once(entries: list[ListEntry], per_product: bool) -> tuple[list[ListEntry], list[LeftOut]]:
    """Rows for the same item are one entry, unless they bring values: which is meant can't be known.

    A product's rows may repeat one value, as a table with a row for each variant does.
    """
    alike: defaultdict[str, list[ListEntry]] = defaultdict(list)
    for entry in entries:
        alike[entry.listing.product.id if per_product else entry.variant.id].append(entry)
    kept, left_out, why = [], list[LeftOut](), Refusal("Another row is for the same item.")
    for first, *others in alike.values():
        if all(other.value == first.value and (per_product or first.value is None) for other in others):
            chosen = {entry.variant.id for entry in (first, *others)}
            is_part = per_product and len(chosen) < len(first.listing.product.variants)
            kept.append(replace(first, whole=False) if is_part else first)
        else:
            left_out += [entry.left_out(why) for entry in {e.row: e for e in (first, *others)}.values()]
    return kept, left_out

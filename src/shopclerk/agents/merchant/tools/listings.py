"""Finding, reading and auditing listings, across the whole catalog."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, case, select

from shopclerk.agents.merchant.cards import AuditCard, DemandCard, ListingRow, ListingsCard
from shopclerk.agents.merchant.deps import ListingId, MerchantContext, MerchantDeps, ResolvedListings
from shopclerk.agents.merchant.records import listing_lines
from shopclerk.agents.merchant.tools.files import MOST_SAVED, SaveAs, files_of, save
from shopclerk.catalog.query import Query
from shopclerk.catalog.store import (
    LISTING_PROBLEMS,
    ListingFilter,
    ListingProblem,
    current_translations,
    read_translations,
)
from shopclerk.catalog.store.tables import products, variants
from shopclerk.catalog.types import Listing
from shopclerk.core.cards import Button
from shopclerk.core.languages.translation import N_
from shopclerk.core.money import Money
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

_PAGE = 20
_VARIANTS_PAGE = 40
_SCAN_SECONDS = 60  # for a tool that reads every listing
_COLUMNS = ["sku", "title", "variant", "brand", "category", "status", "price", "cost", "stock", "problems"]
_COLUMNS += ["variant_id"]  # so that a selection finds what has no SKU


async def search_listings(
    deps: MerchantDeps, selection: ListingFilter, limit: int, offset: int = 0
) -> tuple[int, Sequence[Listing]]:
    """By names and SKUs; failing that, as a customer searches, which forgives typos."""
    total, listings = await deps.database.read(deps.listings.find, selection, limit, offset)
    if total or not selection.text or selection != ListingFilter(text=selection.text):
        return total, listings
    results = await deps.catalog.search(Query(text=selection.text, limit=limit, offset=offset, literal=True))
    found = await deps.database.read(deps.listings.get, [hit.product.id for hit in results.hits])
    return results.total, list(found.values())


@tool(Effect.PRESENTS, seconds=_SCAN_SECONDS)
async def find_listings(
    ctx: MerchantContext,
    query: Annotated[ShortText, Field(description="Words of a title, or a SKU")] = "",
    category: ShortText = "",
    brand: ShortText = "",
    status: Literal["active", "paused", "archived"] | None = None,
    problem: ListingProblem | None = None,
    offset: Annotated[int, Field(ge=0, le=10**7)] = 0,
    show: bool = False,
    save_as: SaveAs = "",
) -> ToolResult:
    """Listings with price, cost, margin and stock, hidden ones too, 20 at a time with the total. With show,
    staff get the table."""
    selection = ListingFilter(text=query, category=category, brand=brand, problem=problem)
    selection = replace(selection, status="draft" if status == "paused" else status)
    if save_as:
        return ToolResult(await _save(ctx, selection, save_as), complete=False)
    total, listings = await search_listings(ctx.deps, selection, _PAGE, offset)
    if not listings:
        return ToolResult(f"There are only {total}." if total else N_("No listing matches."), complete=False)
    text = fence(await listing_lines(ctx, listings), total=total, budget=8000)
    if not show:
        return ToolResult(text, complete=False)
    filters = {"query": query, "category": category, "brand": brand, "status": status, "problem": problem}
    args = filters | {"show": True}
    card = ListingsCard(
        rows=tuple(map(ListingRow.of, listings)),
        first=offset + 1,
        total=total,
        problem=problem,
        more=Button("find_listings", args | {"offset": offset + _PAGE}) if offset + _PAGE < total else None,
        redraw=Button("find_listings", args | {"offset": offset}),
    )
    return ToolResult(f"Shown:\n{text}", [card])


@tool(Effect.READS)
async def get_listing(
    ctx: MerchantContext,
    id: ListingId,
    page: Annotated[int, Field(ge=1, le=1000, description="Of the variants")] = 1,
) -> ToolResult:
    """A listing's whole text, tags, specs, reviews and variants."""
    listing = (await ResolvedListings.of(ctx, [id])).listing(id)
    product = listing.product
    head, *variants = await listing_lines(ctx, [listing], page * _VARIANTS_PAGE)
    texts = (await ctx.deps.database.read(read_translations, [product.id])).get(product.id, {})
    languages = current_translations(texts, product.title, product.description)
    facts = [
        head,
        record("tags", ", ".join(product.tags) or "none"),
        record("translated into", ", ".join(languages) or "no language"),
        record("pictures", str(len(product.images))),
        *(record("spec", f"{name}: {value}") for name, value in product.specs.items()),
        *(record("description", line) for line in product.description.splitlines() if line.strip()),
        *(record(f"review, {review.rating}/5", shorten(review.text, 200)) for review in product.reviews[:5]),
    ]
    text = fence(facts, budget=12_000)
    if variants:
        variants = variants[(page - 1) * _VARIANTS_PAGE :]
        text += f"\nVariants:\n{fence(variants, total=len(product.variants), budget=10_000)}"
    return ToolResult(text, complete=False)


@tool(Effect.PRESENTS, seconds=_SCAN_SECONDS)
async def audit_listings(ctx: MerchantContext, category: ShortText = "", save_as: SaveAs = "") -> ToolResult:
    """Show how many listings have each problem, over the whole catalog or one category."""
    if save_as:
        return ToolResult(await _save(ctx, ListingFilter(category=category), save_as), complete=False)
    total, counts = await ctx.deps.database.read(ctx.deps.listings.audit, ListingFilter(category=category))
    if not total:
        return ToolResult("There are no such listings. Nothing was shown.", complete=False)
    asked = {"category": category}
    lists = {name: Button("find_listings", asked | {"problem": name, "show": True}) for name in counts}
    card = AuditCard(total=total, counts=counts, lists=lists, redraw=Button("audit_listings", asked))
    listed = ", ".join(f"{name} {count}" for name, count in counts.items())
    return ToolResult(f"Shown. Of {total} listings: {listed}.", [card])


@tool(Effect.PRESENTS)
async def unmet_demand(ctx: MerchantContext, days: Annotated[int, Field(ge=1, le=3650)] = 30) -> ToolResult:
    """Show what customers asked the shopping assistant for and did not find."""
    total, misses = await ctx.deps.demand.most_missed(days)
    lines = [record(miss.wanted, f"{miss.conversations} conversations") for miss in misses]
    nothing = f"Shown: no customer's search of the last {days} days came up empty, or there were none."
    text = f"Shown:\n{fence(lines, total=total)}" if lines else nothing
    return ToolResult(text, [DemandCard(days=days, total=total, misses=tuple(misses))], complete=bool(lines))


async def _save(ctx: MerchantContext, selection: ListingFilter, path: str) -> str:
    async with files_of(ctx) as folder:
        currency = ctx.deps.settings.currency
        rows = await ctx.deps.database.read(_file_rows, selection, currency, MOST_SAVED + 1)
        return f"A row for each variant. {await save(folder, path, _COLUMNS, rows)}"


def _file_rows(
    connection: Connection, selection: ListingFilter, currency: str, limit: int
) -> list[list[Any]]:
    """A row for each variant, under `_COLUMNS`. The problems are those of its listing."""
    flags = [case((condition, 1), else_=0).label(name) for name, condition in LISTING_PROBLEMS.items()]
    named = products.c["id", "edition", "position", "title", "brand", "category", "status"]
    chosen = select(*named, *flags).where(*selection.conditions()).subquery()
    own = (variants.c.product_id == chosen.c.id) & (variants.c.edition == chosen.c.edition)
    query = select(chosen, *variants.c["sku", "options", "price", "cost", "stock"])
    query = query.add_columns(variants.c.id.label("variant_id"))
    query = query.join_from(chosen, variants, own).order_by(chosen.c.position, variants.c.position)
    return [
        [
            *(row.sku, row.title, " / ".join(row.options.values()), row.brand, row.category),
            "paused" if row.status == "draft" else row.status,
            *(None if amount is None else Money(amount, currency) for amount in (row.price, row.cost)),
            row.stock,
            " ".join(name for name in LISTING_PROBLEMS if getattr(row, name)),
            row.variant_id,
        ]
        for row in connection.execute(query.limit(limit))
    ]

"""Proposing listings' translations."""

from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant.deps import ListingId, MerchantContext, ResolvedListings
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection, resolve
from shopclerk.agents.merchant.tools.bulk import propose_items, require_either
from shopclerk.agents.merchant.tools.showing import propose
from shopclerk.catalog.store import read_translations
from shopclerk.commerce.proposals import ListEntry, ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import Locale
from shopclerk.core.text import one_line
from shopclerk.engine.tools import DRAFT, Arguments, Effect, ShortText, ToolResult, tool


class TranslatedListing(Arguments):
    id: ListingId
    title: str | None = None
    description: Annotated[str | None, Field(description='Plain text; "" removes the translation')] = None


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_translation(
    ctx: MerchantContext,
    language: Locale,
    reason: ShortText,
    items: Annotated[tuple[TranslatedListing, ...], Field(max_length=100)] = (),
    selection: Selection | None = None,
    title_column: Annotated[ShortText, Field(description="Of the selection's file: translated titles")] = "",
    description_column: ShortText = "",
) -> ToolResult:
    """Propose titles and descriptions in another language, beside the originals, which stay. Leave out any
    sentence on prices, fees, tax, returns, warranty, allergens or warnings: the original's is added."""
    require_either(items, selection)
    rules, database = ctx.deps.changes.translations, ctx.deps.database
    if not selection:
        found = await ResolvedListings.of(ctx, (item.id for item in items))
        texts = [(found.listing(one.id), one.model_dump(exclude={"id"}, exclude_none=True)) for one in items]
        return await propose(ctx, await database.read(rules.translate, language, texts), reason)

    ctx.principal.require("editor")
    given = {"title": title_column, "description": description_column}
    columns = {field: one_line(name).casefold() for field, name in given.items() if name}
    chosen = await resolve(ctx, selection, per_product=True)
    if not columns or any(name not in one.cells for one in chosen.entries for name in columns.values()):
        raise Refusal("Name the table's column of translated titles, or of descriptions.")
    stored = await database.read(read_translations, [one.product.id for one in chosen.listings])

    def draft(entry: ListEntry) -> ProposedChange:
        if not (
            texts := {field: text for field, name in columns.items() if (text := entry.cells[name].strip())}
        ):
            raise Refusal("The new value is blank.")
        return rules.against(stored, language, [(entry.listing, texts)])

    return await propose_items(ctx, chosen, draft, reason)

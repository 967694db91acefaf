"""Reading in bulk: listings' words, and customers'."""

from typing import Annotated

from pydantic import Field

from shopclerk.agents.feedback import FeedbackQuery, FeedbackSource, read_feedback_page
from shopclerk.agents.merchant.deps import PRODUCT, MerchantContext
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection, resolve
from shopclerk.agents.merchant.tools.sales import Offset
from shopclerk.catalog.types import Product
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, fit_records, record
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

_PAGE, _BUDGET = 50, 16_000
_LONGEST_DESCRIPTION = 1500
_REVIEWS = 3
_SCAN_SECONDS = 60


@tool(Effect.READS, seconds=SELECTION_SECONDS)
async def read_listings(ctx: MerchantContext, selection: Selection, offset: Offset = 0) -> ToolResult:
    """The description, tags, specs and first reviews of up to 50 listings at a time."""
    items = await resolve(ctx, selection, per_product=True)
    products = [entry.listing.product for entry in items.entries]
    lines = fit_records([_line(ctx, product) for product in products[offset : offset + _PAGE]], _BUDGET)
    end = offset + len(lines)
    text = f"{len(products)} listings match."
    text += (
        f" {len(items.left_out)} more are archived, or rows that name no listing." if items.left_out else ""
    )
    text += f"\n{fence(lines, budget=2 * _BUDGET)}" if lines else ""
    return ToolResult(
        text + (f"\nThe next page is at offset {end}." if end < len(products) else ""), complete=False
    )


@tool(Effect.READS, seconds=_SCAN_SECONDS)
async def read_feedback(
    ctx: MerchantContext,
    source: Annotated[FeedbackSource | None, Field(description="By default, the first three")] = None,
    days: Annotated[int, Field(ge=1, le=3650, description="30; reviews are of any age")] = 30,
    words: Annotated[tuple[ShortText, ...], Field(max_length=8, description="It has any of these")] = (),
    max_rating: Annotated[int, Field(ge=1, le=5, description="Of reviews")] = 5,
    open_tickets: Annotated[
        bool, Field(description="Only unanswered tickets, of any age, oldest first")
    ] = False,
    offset: Offset = 0,
) -> ToolResult:
    """What customers wrote, without contact details: tickets and reasons for returns, newest first; their
    messages to the shopping assistant, troubled chats first; and reviews, worst first. Source chats adds the
    assistant's answers. bad_answers has its turns that were rated bad, corrected or left unfinished."""
    query = FeedbackQuery(
        source=source, days=days, words=words, max_rating=max_rating, open_tickets=open_tickets, offset=offset
    )
    text = await read_feedback_page(
        ctx.deps.database, ctx.deps.settings, ctx.conversation_id, ctx.entry, query
    )
    return ToolResult(text, complete=False)


def _line(ctx: MerchantContext, product: Product) -> str:
    description = product.description.strip()
    if len(description) > _LONGEST_DESCRIPTION:
        description = f"{shorten(description, _LONGEST_DESCRIPTION)} (cut: get_listing has it all)"
    return record(
        ctx.handles.issue(PRODUCT, product.id),
        product.title,
        product.category,
        product.brand,
        f"description: {description}" if description else "no description",
        product.tags and f"tags: {shorten(', '.join(product.tags), 300)}",
        product.specs and f"specs: {shorten('; '.join(map(': '.join, product.specs.items())), 500)}",
        *(f"review, {review.rating}/5: {shorten(review.text, 200)}" for review in product.reviews[:_REVIEWS]),
    )

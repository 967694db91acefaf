"""Proposing a stock count, and new unit costs."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant.deps import ListingId, MerchantContext, ResolvedListings
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection
from shopclerk.agents.merchant.tools.bulk import (
    new_value,
    number_of,
    propose_each,
    require_either,
    require_one_way,
    whole_number_of,
)
from shopclerk.agents.merchant.tools.proposing import Percent
from shopclerk.agents.merchant.tools.showing import propose
from shopclerk.commerce.proposals import ListedVariant, ListEntry, ProposedChange
from shopclerk.core.errors import Refusal
from shopclerk.engine.tools import (
    DRAFT,
    AmountArgument,
    Arguments,
    Effect,
    Options,
    ShortText,
    ToolResult,
    tool,
)

_Units = Annotated[int, Field(ge=0, le=10**9)]


class Count(Arguments):
    id: ListingId
    counted: Annotated[_Units | None, Field(description="Units that are free to sell")] = None
    remove: Annotated[_Units | None, Field(description="Instead: units lost, broken or given away")] = None
    options: Options = ()


class NewCost(Arguments):
    id: ListingId
    cost: AmountArgument
    options: Options = ()


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_stock_count(
    ctx: MerchantContext,
    reason: ShortText,
    items: Annotated[tuple[Count, ...], Field(max_length=200)] = (),
    selection: Selection | None = None,
    set_to: Annotated[
        _Units | None, Field(description="For all of the selection, if it has no column")
    ] = None,
    counted_at: Annotated[
        datetime | None, Field(description="If staff say it was earlier: YYYY-MM-DDTHH:MM, shop time")
    ] = None,
) -> ToolResult:
    """Propose setting or lowering stock. Each item is one variant: its handle, or a product with options.
    The server takes off what sells between the count and its approval."""
    require_either(items, selection)
    rules = ctx.deps.changes.counts
    adjust = await ctx.deps.database.read(rules.adjuster, counted_at) if counted_at else None

    def level(item: ListedVariant, counted: int) -> tuple[ListedVariant, int]:
        return item, adjust(item, counted) if adjust else counted

    def draft(entry: ListEntry) -> ProposedChange:
        if set_to is None:
            entry.require_one_variant()
        return rules.count(
            [level(entry.item, whole_number_of(new_value(entry)) if set_to is None else set_to)]
        )

    if selection:
        require_one_way(set_to, selection.column or None)
        return await propose_each(ctx, selection, draft, reason)
    found, wanted = await ResolvedListings.of(ctx, (item.id for item in items)), []
    for one in items:
        if (one.counted is None) == (one.remove is None):
            raise Refusal("Give each item either a count or the units to remove.")
        item, *others = every = found.items(one.id, one.options)
        title = item[0].product.title
        if others and one.counted != 0:  # none of a product is none of each variant
            raise Refusal(
                "{item} has several variants. Say how many of each.",
                item=title,
                hint="get_listing lists them.",
            )
        if one.counted is not None:
            wanted += [level(each, one.counted) for each in every]
        elif item[1].stock is None:
            raise Refusal("The shop doesn't count the stock of {item}.", item=title)
        else:
            wanted.append((item, item[1].stock - (one.remove or 0)))
    return await propose(ctx, rules.count(wanted), reason)


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_costs(
    ctx: MerchantContext,
    reason: ShortText,
    items: Annotated[tuple[NewCost, ...], Field(max_length=200)] = (),
    selection: Selection | None = None,
    cost: Annotated[AmountArgument | None, Field(description="For all of the selection")] = None,
    percent: Annotated[Percent | None, Field(description="Or move each one's cost: 8 adds 8%")] = None,
) -> ToolResult:
    """Propose unit costs, without tax. Prices stay as they are; the card shows each margin, and what would
    sell below its floor. A product stands for all its variants, or for those with the given options."""
    require_either(items, selection)
    rules = ctx.deps.changes.costs

    def draft(entry: ListEntry) -> ProposedChange:
        if percent is None:
            return rules.change([(entry.item, number_of(new_value(entry)) if cost is None else cost)])
        return rules.change([(entry.item, rules.moved_by(entry.item, percent))])

    if selection:
        require_one_way(cost, percent, selection.column or None)
        return await propose_each(ctx, selection, draft, reason)
    found = await ResolvedListings.of(ctx, (item.id for item in items))
    wanted = ((item, one.cost) for one in items for item in found.items(one.id, one.options))
    return await propose(ctx, rules.change(wanted), reason)


TOOLS = (propose_stock_count, propose_costs)

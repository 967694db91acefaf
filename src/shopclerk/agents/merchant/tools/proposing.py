"""Tools that store a proposal. None of them, and no other tool, can approve one."""

from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from shopclerk.agents.merchant.deps import ListingId, MerchantContext, ProposalId, ResolvedListings
from shopclerk.agents.merchant.records import proposal_line
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection
from shopclerk.agents.merchant.tools.bulk import (
    new_value,
    number_of,
    propose_each,
    require_either,
    require_one_way,
    whole_number_of,
)
from shopclerk.agents.merchant.tools.showing import card_of, propose, shown
from shopclerk.commerce.campaigns import Campaign
from shopclerk.commerce.proposals import (
    LISTING_EDIT,
    LISTING_FIELDS,
    PRICE_CHANGE,
    ChangeLine,
    DraftEntry,
    ListEntry,
    PriceRule,
    ProposalStatus,
    ProposedChange,
)
from shopclerk.core.db import AMOUNT_DIGITS
from shopclerk.core.errors import Refusal
from shopclerk.core.text import clean
from shopclerk.engine.fence import fence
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

When = Annotated[datetime | None, Field(description="To apply it later: YYYY-MM-DDTHH:MM, shop time")]
Day = Annotated[date, Field(description="YYYY-MM-DD")]
Percent = Annotated[Decimal, Field(gt=-100, le=1000, decimal_places=4)]
Units = Annotated[int, Field(ge=1, le=10**9)]
_MOST = Field(max_length=200)


class NewPrice(Arguments):
    id: ListingId
    price: AmountArgument | None = None
    percent: Annotated[Percent | None, Field(description="Instead of price: -10 cuts by 10%")] = None
    options: Options = ()


class Restock(Arguments):
    id: ListingId
    quantity: Annotated[int, Field(le=10**9, description="Units to add")]
    options: Options = ()


class ListingEdit(Arguments):
    id: ListingId
    title: str | None = None
    description: Annotated[str | None, Field(description="The whole new text, plain")] = None
    brand: str | None = None
    category: str | None = None
    tags: Annotated[list[str] | None, Field(description="The whole new list")] = None
    specs: Annotated[dict[str, str] | None, Field(description='Name to value; "" removes one')] = None


class EditOfEach(Arguments):
    brand: str | None = None
    category: str | None = None
    add_tags: tuple[ShortText, ...] = ()
    remove_tags: tuple[ShortText, ...] = ()
    specs: dict[str, str] | None = None
    column_is: Annotated[
        Literal["title", "description", "brand", "category", "tags"] | None,
        Field(description="What the selection's column holds"),
    ] = None


class PriceOfEach(Arguments):
    """For a selection: one of price, percent, amount and margin, or none if it has a column."""

    price: AmountArgument | None = None
    percent: Percent | None = None
    amount: Annotated[Decimal | None, Field(gt=-(10**12), lt=10**12, description="Added; -2 cuts by 2")] = (
        None
    )
    margin: Annotated[Percent | None, Field(description="The lowest price with this % margin")] = None
    ending: Annotated[ShortText, Field(description='Rounds to prices that end so: ".99", "900"')] = ""
    cost_column: Annotated[ShortText, Field(description="New unit costs, to show margins on")] = ""


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_price_change(
    ctx: MerchantContext,
    reason: ShortText,
    items: Annotated[tuple[NewPrice, ...], _MOST] = (),
    selection: Selection | None = None,
    rule: PriceOfEach | None = None,
    apply_at: When = None,
) -> ToolResult:
    """Propose new list prices. A product stands for all its variants, or for those with the given options."""
    require_either(items, selection)
    prices = ctx.deps.changes.prices
    if selection:
        draft = _price_of_each(ctx, rule or PriceOfEach(), from_column=bool(selection.column))
        return await propose_each(ctx, selection, draft, reason, apply_at)
    found, lines = await ResolvedListings.of(ctx, (item.id for item in items)), list[ChangeLine]()
    for one in items:
        own = one.model_dump(include={"price", "percent"}, exclude_none=True)
        its_rule = PriceRule(**_rule_values(rule) | own)
        for item in found.items(one.id, one.options):
            lines += prices.by_rule(item, its_rule).lines
    return await propose(ctx, ProposedChange(PRICE_CHANGE, tuple(lines)), reason, apply_at)


def _rule_values(rule: PriceOfEach | None) -> dict[str, Any]:
    return rule.model_dump(exclude={"cost_column"}, exclude_none=True) if rule else {}


def _price_of_each(ctx: MerchantContext, rule: PriceOfEach, *, from_column: bool) -> DraftEntry:
    values = _rule_values(rule)
    if from_column:
        values["price"] = Decimal(1)  # each row's takes its place
    for_all = PriceRule(**values)
    if rule.cost_column and rule.margin is not None:
        raise Refusal("A margin is on the catalog's costs.", hint="For new costs, work prices out in sql.")

    def draft(entry: ListEntry) -> ProposedChange:
        own = replace(for_all, price=number_of(new_value(entry))) if from_column else for_all
        change = ctx.deps.changes.prices.by_rule(entry.item, own)
        if not rule.cost_column:
            return change
        if (cell := entry.cells.get(rule.cost_column.casefold())) is None:
            raise Refusal("The table has no column {name}.", name=rule.cost_column)
        # For the review alone: a model may have written the table, so the floor stays on the catalog's cost.
        if not cell.strip() or (cost := round(number_of(cell), AMOUNT_DIGITS)) <= 0:
            return change
        facts = {"file_cost": f"{cost.normalize():f}"}
        return replace(change, lines=tuple(replace(line, facts=line.facts | facts) for line in change.lines))

    return draft


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_promotion(
    ctx: MerchantContext,
    name: ShortText,
    starts_on: Day,
    ends_on: Day,
    reason: ShortText,
    percent_off: Annotated[Percent | None, Field(description="Unless the selection has a column")] = None,
    ids: Annotated[tuple[ListingId, ...], _MOST] = (),
    selection: Selection | None = None,
) -> ToolResult:
    """Propose a discount from the start of one day to the end of another. List prices stay as they are."""
    require_either(ids, selection)
    prices, terms = ctx.deps.changes.prices, (name, starts_on, ends_on)
    require_one_way(percent_off, (selection and selection.column) or None)
    if selection:
        for_all = prices.promotion_of(Decimal(1) if percent_off is None else percent_off, *terms)

        def draft(entry: ListEntry) -> ProposedChange:
            if entry.value is None:
                return for_all(entry.item)
            return prices.promotion_of(number_of(new_value(entry)), *terms)(entry.item)

        return await propose_each(ctx, selection, draft, reason)
    found = await ResolvedListings.of(ctx, ids)
    each_once = {item[1].id: item for id in ids for item in found.items(id)}.values()
    return await propose(ctx, prices.promotion(each_once, percent_off or Decimal(0), *terms), reason)


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_restock(
    ctx: MerchantContext,
    reason: ShortText,
    items: Annotated[tuple[Restock, ...], _MOST] = (),
    selection: Selection | None = None,
    add: Annotated[Units | None, Field(description="Units for each variant of the selection")] = None,
    up_to: Annotated[Units | None, Field(description="Or the level to bring each to")] = None,
    apply_at: When = None,
) -> ToolResult:
    """Propose adding stock. Each item is one variant: its handle, or a product with options. A selection by
    stock, with no quantity, gets the report's suggestions."""
    require_either(items, selection)
    if selection:
        return await propose_each(
            ctx, selection, _units_of_each(ctx, selection, add, up_to), reason, apply_at
        )
    found, wanted = await ResolvedListings.of(ctx, (item.id for item in items)), []
    for one in items:
        item, *others = found.items(one.id, one.options)
        if others:
            title, hint = item[0].product.title, "get_listing lists them."
            raise Refusal("{item} has several variants. Say how many of each.", item=title, hint=hint)
        wanted.append((item, one.quantity))
    return await propose(ctx, ctx.deps.changes.stock.restock(wanted), reason, apply_at)


def _units_of_each(
    ctx: MerchantContext, selection: Selection, add: int | None, up_to: int | None
) -> DraftEntry:
    ways, stock = sum(map(bool, (add, up_to, selection.column))), ctx.deps.changes.stock
    if ways > 1 or not (ways or selection.stock):
        raise Refusal("Give either one value for all, or a column of values.", hint="Use add or up_to.")

    def draft(entry: ListEntry) -> ProposedChange:
        if up_to:
            return stock.top_up(entry.item, up_to)
        if add:
            return stock.restock([(entry.item, add)])
        if selection.column:
            entry.require_one_variant()
            units = whole_number_of(new_value(entry))
        elif suggested := entry.cells.get("suggested_restock"):
            units = whole_number_of(suggested)
        else:
            units = 0
        if not units and not selection.column:
            raise Refusal(
                "No restock is suggested: it has no recent sales, enough on order, or has reached the limit."
            )
        return stock.restock([(entry.item, units)])

    return draft


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_listing_edit(
    ctx: MerchantContext,
    reason: ShortText,
    items: Annotated[tuple[ListingEdit, ...], _MOST] = (),
    selection: Selection | None = None,
    rule: Annotated[EditOfEach | None, Field(description="For each product of the selection")] = None,
) -> ToolResult:
    """Propose new words or attributes. Give only the fields that change. Text on prices, fees, tax, returns,
    warranty, allergens or warnings is protected: keep it word for word and add none."""
    require_either(items, selection)
    copy, each = ctx.deps.changes.copy, rule or EditOfEach()
    if not selection:
        found = await ResolvedListings.of(ctx, (item.id for item in items))
        edits = (
            copy.edit_with_tags(
                found.listing(one.id), _fields(each) | _fields(one), each.add_tags, each.remove_tags
            )
            for one in items
        )
        return await propose(
            ctx, ProposedChange(LISTING_EDIT, tuple(x for edit in edits for x in edit.lines)), reason
        )
    if bool(selection.column) != bool(each.column_is):
        raise Refusal("Say which column has the new values, and which field they are for.")
    for_all = _fields(each)

    def draft(entry: ListEntry) -> ProposedChange:
        values = dict(for_all)
        if field := each.column_is:
            values[field] = new_value(entry).split(",") if field == "tags" else new_value(entry)
        return copy.edit_with_tags(entry.listing, values, each.add_tags, each.remove_tags)

    return await propose_each(ctx, selection, draft, reason, per_product=True)


def _fields(edit: ListingEdit | EditOfEach) -> dict[str, Any]:
    specs = {f"spec:{name}": value for name, value in (edit.specs or {}).items()}
    return edit.model_dump(include=set(LISTING_FIELDS), exclude_none=True) | specs


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_status_change(
    ctx: MerchantContext,
    status: Literal["active", "paused"],
    reason: ShortText,
    ids: Annotated[tuple[ListingId, ...], _MOST] = (),
    selection: Selection | None = None,
    apply_at: When = None,
) -> ToolResult:
    """Propose pausing whole products, which hides them from customers, or reactivating them."""
    require_either(ids, selection)
    copy = ctx.deps.changes.copy

    def draft(entry: ListEntry) -> ProposedChange:
        return copy.set_status_of(entry.listing, status, entry.whole)

    if selection:
        return await propose_each(ctx, selection, draft, reason, apply_at, per_product=True)
    found = await ResolvedListings.of(ctx, ids)
    listings = {listing.product.id: listing for listing in map(found.listing, ids)}.values()
    return await propose(ctx, copy.set_status(listings, status), reason, apply_at)


@tool(Effect.PROPOSES, streams=DRAFT)
async def propose_campaign(
    ctx: MerchantContext,
    name: ShortText,
    audience: ShortText,
    text: Annotated[str, Field(max_length=4000, description="The copy"), AfterValidator(clean)],
    budget: AmountArgument,
    starts_on: Day,
    ends_on: Day,
    reason: ShortText,
) -> ToolResult:
    """Propose a campaign. Once approved it is stored for staff to export; nothing is sent or spent."""
    campaign = Campaign(
        name=name, audience=audience, copy=text, budget=budget, starts_on=starts_on, ends_on=ends_on
    )
    return await propose(ctx, await ctx.deps.changes.campaigns.draft(campaign), reason)


@tool(Effect.PROPOSES, streams=DRAFT)
async def propose_undo(ctx: MerchantContext, id: ProposalId, reason: ShortText) -> ToolResult:
    """Propose reversing a proposal that has been applied."""
    undo = await ctx.deps.proposals.undo(
        ctx.principal, id.key, reason, conversation_id=ctx.conversation_id, store=not ctx.drafting
    )
    return await shown(ctx, undo)


@tool(Effect.PRESENTS)
async def find_proposals(
    ctx: MerchantContext,
    id: ProposalId | None = None,
    status: ProposalStatus | None = None,
    offset: Annotated[int, Field(ge=0, le=10**7)] = 0,
    show: bool = False,
) -> ToolResult:
    """One proposal, or everyone's, newest first. With show, staff get cards that link to the inbox."""
    if id:
        total, reviews = 1, [await ctx.deps.proposals.review(ctx.principal, id.key)]
    else:
        wanted = [status] if status else []
        total, reviews = await ctx.deps.proposals.find(ctx.principal, statuses=wanted, limit=8, offset=offset)
    if not reviews:
        return ToolResult("There are none.", complete=False)
    text = fence([proposal_line(ctx, review, 20 if id else 2) for review in reviews], total=total)
    if not show:
        return ToolResult(text, complete=False)
    return ToolResult(f"Shown:\n{text}", [card_of(ctx, review) for review in reviews])

"""Forecasts, the reorder plan and purchase orders. The server works out the quantities."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from shopclerk.agents.merchant import records
from shopclerk.agents.merchant.deps import VARIANT, ListingId, MerchantContext, ResolvedListings
from shopclerk.agents.merchant.planning_cards import ForecastCard, ReorderCard
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection, resolve
from shopclerk.agents.merchant.tools.bulk import new_value, whole_number_of
from shopclerk.agents.merchant.tools.files import FilePath, SaveAs, files_of, save
from shopclerk.agents.merchant.tools.sales import Unlisted, period_of, scope_of
from shopclerk.agents.merchant.tools.showing import left_out_text, propose, propose_noting
from shopclerk.agents.workspace import tidy_path
from shopclerk.commerce.proposals import LeftOut
from shopclerk.commerce.purchasing import (
    PLAN_COLUMNS,
    PlanQuery,
    PlanRow,
    PurchaseItem,
    PurchaseOrder,
    ReorderPlan,
    SupplyField,
    listed_from,
    only_item,
)
from shopclerk.commerce.sales import (
    FURTHEST_WEEKS,
    ForecastMetric,
    ForecastPoint,
    ForecastScore,
    Period,
    metric_amount,
    normalised,
)
from shopclerk.core.errors import Refusal
from shopclerk.engine.fence import fence, record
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

Units = Annotated[int, Field(ge=0, le=10**9)]
CoverDays = Annotated[
    int | None, Field(ge=1, le=180, description="Days to last from arrival, if the user said")
]
Until = Annotated[
    date | None, Field(description="YYYY-MM-DD, instead of cover_days: the day to last through")
]
Budget = Annotated[AmountArgument | None, Field(description="Keeps the most pressing lines that fit")]
_SHOWN, _LISTED = 10, 20
_LOWERED = "lowered from the recent pace, as last year's sales fell after this time of year"


class OrderItem(Arguments):
    id: ListingId | None = None
    options: Options = ()
    sku: Annotated[ShortText, Field(description="Instead of id: a SKU or whole title")] = ""


class OrderQuantity(OrderItem):
    quantity: Units


_Items = Annotated[tuple[OrderItem, ...], Field(max_length=200)]
_Quantities = Annotated[tuple[OrderQuantity, ...], Field(max_length=200)]


@tool(Effect.PRESENTS)
async def forecast_sales(
    ctx: MerchantContext,
    weeks: Annotated[int, Field(ge=1, le=FURTHEST_WEEKS)] = 4,
    start: Annotated[date | None, Field(description="YYYY-MM-DD, with end, instead of weeks")] = None,
    end: date | None = None,
    metric: ForecastMetric = "net_sales",
    id: ListingId | None = None,
    category: ShortText = "",
    item: Unlisted = "",
) -> ToolResult:
    """Show a forecast for the shop, a category or one product: its range, and its error on past weeks."""
    if bool(start) != bool(end):
        raise Refusal("Give both start and end, or neither.")
    when = period_of("all", start, end)
    scope = scope_of(id, category, item)
    found = await ctx.deps.sales.forecast(when if isinstance(when, Period) else weeks, scope, metric=metric)

    def line(point: ForecastPoint) -> str:
        value, low, high = (records.written(ctx, each) for each in (point.value, point.low, point.high))
        return f"{records.dates_text(point.period)}: {value}, range {low} to {high}"

    facts = [
        record(found.subject or "the whole shop", found.metric, f"in all {line(found.total)}"),
        *([f"sold so far, and included: {records.written(ctx, found.so_far)}"] if found.so_far else []),
        *([f"a year earlier: {records.written(ctx, found.last_year)}"] if found.last_year else []),
        *map(line, found.ahead[:8]),
    ]
    season = "It follows last year's season." if found.is_seasonal else "It expects no seasonal rise."
    season += f" It is {_LOWERED}." * found.is_lowered
    text = f"Shown. From orders of {records.dates_text(found.history)}. {season} {_score_text(found.score)}"
    return ToolResult(f"{text}\n{fence(facts)}", [ForecastCard(forecast=found)])


def _score_text(score: ForecastScore | None) -> str:
    if not score:
        return "There are too few weeks to measure its error."
    return (
        f"On past weeks it was off by {score.error_percent}%, and repeating the last weeks by "
        f"{score.naive_error_percent}%; its range held in {score.in_range_percent}%."
    )


@tool(Effect.PRESENTS, seconds=SELECTION_SECONDS)
async def plan_reorder(
    ctx: MerchantContext,
    items: _Items = (),
    selection: Selection | None = None,
    supplier: ShortText = "",
    cover_days: CoverDays = None,
    until: Until = None,
    budget: Budget = None,
    save_as: SaveAs = "",
) -> ToolResult:
    """Show what to reorder now and how much, by supplier, from the forecast, lead times and stock on order.
    With no arguments it covers the whole shop."""
    plan, unnamed = await _plan(ctx, items, selection, supplier, cover_days, until, budget)
    text = f"Shown. {_plan_text(ctx, plan)}{left_out_text(unnamed)}"
    if save_as:
        async with files_of(ctx) as folder:
            saved = await save(folder, save_as, [*PLAN_COLUMNS], [row.cells() for row in plan.rows])
        text += f"\n{saved}"
    return ToolResult(text, [_plan_card(plan)], complete=bool(plan.rows) and not unnamed)


def _plan_card(plan: ReorderPlan) -> ReorderCard:
    first = replace(plan, rows=plan.rows[:_SHOWN], suppliers=plan.suppliers[:_SHOWN])
    return ReorderCard(plan=first, lines=len(plan.rows), suppliers=len(plan.suppliers))


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_purchase_order(
    ctx: MerchantContext,
    reason: ShortText,
    quantities: Annotated[_Quantities, Field(description="Only if the user gave quantities")] = (),
    items: _Items = (),
    selection: Selection | None = None,
    supplier: ShortText = "",
    cover_days: CoverDays = None,
    until: Until = None,
    budget: Budget = None,
) -> ToolResult:
    """Propose a purchase order for each supplier. Without quantities or a selection's column it orders what
    plan_reorder gives for the same arguments. With them, supplier is who to order from."""
    ctx.principal.require("editor")
    purchasing = ctx.deps.purchasing
    if quantities:
        wanted = [(await _one_item(ctx, one), one.quantity) for one in quantities]
        return await propose(ctx, await purchasing.order(wanted, supplier), reason)
    if selection and selection.column:
        listed = await resolve(ctx, selection)
        for entry in listed.entries:
            entry.require_one_variant()
        units = [whole_number_of(new_value(entry)) if entry.value else 0 for entry in listed.entries]
        found = await purchasing.items([entry.variant.id for entry in listed.entries])
        change = await purchasing.order(
            [pair for pair in zip(found, units, strict=True) if pair[1]], supplier
        )
        change = listed_from(change, {**listed.source}, refused=len(listed.left_out))
        return await propose_noting(ctx, change, reason, listed.left_out)
    plan, unnamed = await _plan(ctx, items, selection, supplier, cover_days, until, budget)
    change, left_out = await purchasing.order_plan(plan.quantities())
    result = await propose_noting(ctx, change, reason, [*unnamed, *left_out])
    # The plan's card has the assumptions, which the model's message was written without.
    seasonal = plan.unlike_last_year or plan.lowered or plan.unlike_their_last_year
    cards = [*result.cards, *[_plan_card(plan)] * bool(plan.no_stock or plan.too_late or seasonal)]
    return replace(result, text=f"{result.text}\n{_assumptions(ctx, plan)}", cards=cards)


@tool(Effect.READS)
async def list_purchase_orders(ctx: MerchantContext, order: ShortText = "") -> ToolResult:
    """The open purchase orders or, given its number or supplier, the lines of one."""
    if order:
        found = await ctx.deps.purchasing.find(order)
        lines = [
            record(x.sku, x.title, x.label, f"ordered {x.ordered}", f"{x.outstanding} to come")
            for x in found.lines[:100]
        ]
        return ToolResult(fence([_order_line(ctx, found), *lines], total=len(found.lines) + 1))
    every = await ctx.deps.purchasing.orders(is_open=True)
    return ToolResult(fence([_order_line(ctx, one) for one in every]) if every else "None is open.")


@tool(Effect.PROPOSES, streams=DRAFT, seconds=60)
async def propose_order_update(
    ctx: MerchantContext,
    order: Annotated[ShortText, Field(description="Its number, or its supplier")],
    outcome: Literal["received", "cancelled"],
    reason: ShortText,
    quantities: Annotated[_Quantities, Field(description="If not all that is still to come")] = (),
) -> ToolResult:
    """Propose receiving a purchase order, which adds the stock, or cancelling it: whole or in part."""
    ctx.principal.require("editor")
    purchasing, units = ctx.deps.purchasing, dict[str, int]()
    found = await purchasing.find(order)
    for one in quantities:
        key = await _line_key(ctx, found, one)
        units[key] = units.get(key, 0) + one.quantity
    if outcome == "cancelled":
        return await propose(ctx, await purchasing.cancel(found, units or None), reason)
    results = [
        await propose(ctx, change, reason) for change in await purchasing.receive(found, units or None)
    ]
    return ToolResult("\n".join(one.text for one in results), [c for one in results for c in one.cards])


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_supply_terms(
    ctx: MerchantContext,
    reason: ShortText,
    items: _Items = (),
    selection: Selection | None = None,
    of_supplier: Annotated[ShortText, Field(description="Instead of items: all that they supply")] = "",
    supplier: ShortText = "",
    lead_days: int | None = None,
    on_order: Annotated[Units | None, Field(description="Of each item, in all")] = None,
    sheet: Annotated[
        FilePath,
        Field(description="Instead of all else: a table with sku, and supplier, lead time or on order"),
    ] = "",
) -> ToolResult:
    """Propose recording items' supplier, lead time, or units already on order."""
    ctx.principal.require("editor")
    purchasing = ctx.deps.purchasing
    if sheet:
        async with files_of(ctx) as folder:
            table = await folder.table(sheet)
        change, refused = await purchasing.set_supply_from(tidy_path(sheet), table.columns, table.rows)
        if refused and not change.lines:
            return ToolResult(f"Nothing was proposed.{left_out_text(refused)}", complete=False)
        return await propose_noting(ctx, change, reason, refused)
    given: dict[SupplyField, object] = {
        "supplier": supplier or None,
        "lead_days": lead_days,
        "on_order": on_order,
    }
    values = {name: value for name, value in given.items() if value is not None}
    if sum(map(bool, (items, selection, of_supplier))) != 1:
        raise Refusal("Give one of items, selection and of_supplier.")
    if on_order and not items:
        raise Refusal("Units on order are set for one item at a time, or from a sheet.")
    unnamed: Sequence[LeftOut]
    if on_order:
        found, unnamed = [await _one_item(ctx, one) for one in items], ()
    elif of_supplier:
        found, unnamed = await purchasing.supplied_by(of_supplier), ()
    else:
        found, unnamed = await _items(ctx, items, selection)
    change = await purchasing.set_supply([(item, values) for item in found])
    if not items:
        change = listed_from(change, selection.source if selection else {"supplier": of_supplier})
    return await propose_noting(ctx, change, reason, unnamed)


async def _named(ctx: MerchantContext, one: OrderItem) -> list[PurchaseItem]:
    if bool(one.id) == bool(one.sku):
        raise Refusal("Give each item either an id or a sku.")
    if not one.id:
        return await ctx.deps.purchasing.named(one.sku)
    found = (await ResolvedListings.of(ctx, [one.id])).items(one.id, one.options)
    return await ctx.deps.purchasing.items([variant.id for _, variant in found])


async def _one_item(ctx: MerchantContext, one: OrderItem) -> PurchaseItem:
    return only_item(await _named(ctx, one))


async def _line_key(ctx: MerchantContext, order: PurchaseOrder, one: OrderItem) -> str:
    name = normalised(one.sku)
    keys = [
        line.key for line in order.lines if name and name in (normalised(line.sku), normalised(line.title))
    ]
    if len(keys) != 1:
        item = await _one_item(ctx, one)
        if not (keys := [line.key for line in order.lines if line.key in item.keys]):
            raise Refusal(
                "{order} has only {units} of {item} still to come.", order=order.name, units=0, item=item.name
            )
    return keys[0]


async def _items(
    ctx: MerchantContext, items: tuple[OrderItem, ...], selection: Selection | None
) -> tuple[list[PurchaseItem], Sequence[LeftOut]]:
    """With any rows of the selection that name nothing."""
    found = [item for one in items for item in await _named(ctx, one)]
    if not selection:
        return [*{item.key: item for item in found}.values()], ()
    listed = await resolve(ctx, selection)
    return found + await ctx.deps.purchasing.items([e.variant.id for e in listed.entries]), listed.left_out


async def _plan(
    ctx: MerchantContext,
    items: tuple[OrderItem, ...],
    selection: Selection | None,
    supplier: str,
    cover_days: int | None,
    until: date | None,
    budget: AmountArgument | None,
) -> tuple[ReorderPlan, Sequence[LeftOut]]:
    unnamed: Sequence[LeftOut]
    query, unnamed = (
        PlanQuery(supplier=supplier or None, cover_days=cover_days, until=until, budget=budget),
        (),
    )
    if selection and not items and selection.source.keys() <= {"category"}:  # it may be any size
        query = replace(query, category=selection.category)
    elif items or selection:
        found, unnamed = await _items(ctx, items, selection)
        query = replace(query, keys={item.key for item in found})
    plan = await ctx.deps.purchasing.plan(query)
    if supplier and not plan.rows:
        await ctx.deps.purchasing.supplied_by(supplier)  # refuses a name that no item has
    return plan, unnamed


def _plan_text(ctx: MerchantContext, plan: ReorderPlan) -> str:
    if not plan.history:
        return "There is no plan: it needs at least a week of orders."
    value, limit, on_order = (records.written(ctx, each) for each in (plan.value, plan.limit, plan.on_order))
    suppliers = [
        record(
            one.supplier or "no supplier",
            f"{one.lines} lines",
            f"{one.units} units",
            records.written(ctx, one.value),
        )
        for one in plan.suppliers[:_SHOWN]
    ]
    lasts = f"through {plan.until}" if plan.until else f"{plan.cover_days} days from arrival"
    units = f"{sum(row.units for row in plan.rows)} units"
    if any(row.last_year is not None for row in plan.rows):
        units += f" ({sum(row.last_year or 0 for row in plan.rows)} sold in the same days last year)"
    text = (
        f"{len(plan.rows)} items are due, {units}, worth {value}, to last {lasts}. "
        f"{on_order} is on order, of a limit of {limit}. Sales are to {plan.history.last}. "
        f"{_assumptions(ctx, plan)} {_score_text(plan.score)}"
    )
    rows = fence([_plan_line(ctx, row) for row in plan.rows[:_LISTED]], total=len(plan.rows))
    return (
        f"{text}\n{fence(suppliers, total=len(plan.suppliers))}\nMost pressing:\n{rows}"
        if plan.rows
        else text
    )


def _assumptions(ctx: MerchantContext, plan: ReorderPlan) -> str:
    counts = {
        "have no stock count, so staff must take what they have off the quantity": plan.no_stock,
        "have no supplier, so their brand stands in if they have one": plan.no_supplier,
        f"have no lead time, so {plan.default_lead_days} days is assumed": plan.no_lead_days,
        "have no cost, and are valued at selling price": plan.no_cost,
        "that sell are left out, as their stock isn't counted": plan.uncounted,
        "more are due, but past the budget": plan.left_out,
        "are left out, as they could not arrive by that day": plan.too_late,
        f"are {_LOWERED}; if they were sold out then, more are needed": plan.lowered,
        "are far from their own sales in the same days last year": plan.unlike_their_last_year,
    }
    notes = (f"{count} {text}." for text, count in counts.items() if count)
    if not (shop := plan.unlike_last_year) or shop.last_year is None:
        return " ".join(notes)
    way = "more" if metric_amount(shop.last_year) > metric_amount(shop.total.value) else "less"
    before, expected = (records.written(ctx, each) for each in (shop.last_year, shop.total.value))
    season = f"In the same weeks last year the shop took {before}, far {way} than the {expected} forecast."
    return " ".join([*notes, season])


def _plan_line(ctx: MerchantContext, row: PlanRow) -> str:
    item = row.item
    return record(
        ctx.handles.issue(VARIANT, item.key) if item.product_id else f"sku {item.sku or item.title}",
        item.title,
        item.label,
        "stock not counted" if item.stock is None else f"stock {item.stock}, for {row.days_left} days",
        row.supply.on_order and f"{row.supply.on_order} on order",
        f"lead time {row.supply.lead_days} days",
        f"expected to sell {row.expected} ({row.low} to {row.high})",
        f"order {row.units}" + f", cut from {row.needed}" * (row.units < row.needed),
        row.last_year is not None and f"{row.last_year} sold in the same days last year",
        row.against_last_year and f"the forecast is {row.against_last_year} that",
        row.is_lowered and "lowered for the season",
        row.value and records.written(ctx, row.value),
    )


def _order_line(ctx: MerchantContext, order: PurchaseOrder) -> str:
    dates = f"ordered {order.ordered_on}, due {order.due_on}"
    value, left = records.written(ctx, order.value), f"{order.outstanding} units to come"
    return record(order.name, order.supplier or "no supplier", order.state, dates, value, left)


TOOLS = (
    forecast_sales,
    plan_reorder,
    propose_purchase_order,
    list_purchase_orders,
    propose_order_update,
    propose_supply_terms,
)

"""Proposing a scheduled report or an alert. Neither tool has an argument for a recipient."""

from datetime import time
from typing import Annotated, Literal

from pydantic import Field

from shopclerk.agents.merchant.deps import PROPOSAL, ListingId, MerchantContext
from shopclerk.agents.merchant.selection import SELECTION_SECONDS
from shopclerk.agents.merchant.standing_reports import run_saved_query
from shopclerk.agents.merchant.tools.sales import Unlisted, scope_of
from shopclerk.agents.merchant.tools.showing import propose
from shopclerk.commerce.standing import (
    AlertMeasure,
    AlertTerms,
    ReportPeriod,
    ReportSection,
    ScheduleTerms,
    what_text,
    when_text,
)
from shopclerk.core.settings import Weekday
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import DRAFT, AmountArgument, Effect, ShortText, ToolResult, tool

Name = Annotated[ShortText, Field(description="A short title, in the user's language")]


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
async def propose_schedule(
    ctx: MerchantContext,
    name: Name,
    reason: ShortText,
    sections: Annotated[tuple[ReportSection, ...], Field(max_length=9)] = (),
    days: Annotated[tuple[Weekday, ...], Field(max_length=7)] = (),
    day_of_month: Annotated[int | None, Field(description="Instead of days; 31 is the last")] = None,
    at: Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$", description="HH:MM")] = "08:00",
    period: Annotated[ReportPeriod | None, Field(description="Default: the days since the last one")] = None,
    id: ListingId | None = None,
    category: ShortText = "",
    item: Unlisted = "",
    rank_by: Literal["net_sales", "units", "margin"] = "net_sales",
    rows: int = 10,
    sql: Annotated[str, Field(max_length=4000, description="Over views, for what no section has")] = "",
) -> ToolResult:
    """Propose a report that the server works out afresh and sends on a schedule."""
    ctx.principal.require("editor")
    terms = ScheduleTerms(
        name=name,
        scope=scope_of(id, category, item),
        at=time.fromisoformat(at),
        days=tuple(dict.fromkeys(days)),
        day_of_month=day_of_month,
        sections=tuple(dict.fromkeys(sections)),
        sql=sql.strip(),
        period=period,
        metric=rank_by,
        rows=rows,
    )
    change = await ctx.deps.standing.draft(terms)
    if terms.sql:  # a mistake in it shows now, and not on Monday
        await run_saved_query(ctx.deps, terms.sql)
    return await propose(ctx, change, reason)


@tool(Effect.PROPOSES, streams=DRAFT)
async def propose_alert(
    ctx: MerchantContext,
    name: Name,
    measure: AlertMeasure,
    direction: Literal["under", "over"],
    threshold: AmountArgument,
    reason: ShortText,
    period: Annotated[ReportPeriod | None, Field(description="For a measure of sales")] = None,
    id: ListingId | None = None,
    category: ShortText = "",
    item: Unlisted = "",
) -> ToolResult:
    """Propose telling staff each time a figure crosses a threshold. Stock is judged variant by variant.
    Without id, category or item it covers the whole shop."""
    ctx.principal.require("editor")
    scope = scope_of(id, category, item)
    terms = AlertTerms(
        name=name, scope=scope, measure=measure, direction=direction, threshold=threshold, period=period
    )
    return await propose(ctx, await ctx.deps.standing.draft(terms), reason)


@tool(Effect.READS)
async def list_standing_requests(ctx: MerchantContext) -> ToolResult:
    """The scheduled reports and alerts that are running. To stop one, give its handle to propose_undo."""
    lines = [
        record(
            ctx.handles.issue(PROPOSAL, one.id),
            one.terms.name,
            when_text(one.terms, ctx.deps.settings, "en"),
            what_text(one.terms, "en"),
            f"for {one.owner}",
            one.problem,
        )
        for one in await ctx.deps.standing.find(ctx.principal)
    ]
    return ToolResult(fence(lines) if lines else "There are none.")


TOOLS = (propose_schedule, propose_alert, list_standing_requests)

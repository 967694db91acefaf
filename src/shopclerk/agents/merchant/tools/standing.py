"""Proposing a scheduled report or an alert. Neither tool has an argument for a recipient."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from typing import Annotated, Literal

from pydantic import Field

from shopclerk.agents.merchant.deps import PROPOSAL, ListingId, MerchantContext
from shopclerk.agents.merchant.selection import SELECTION_SECONDS, Selection, resolve
from shopclerk.agents.merchant.sql_handles import no_rows_hint, with_ids
from shopclerk.agents.merchant.standing_reports import run_saved_query
from shopclerk.agents.merchant.tools.sales import Unlisted, scope_of
from shopclerk.agents.merchant.tools.showing import left_out_text, propose, propose_noting
from shopclerk.commerce.proposals import LeftOut
from shopclerk.commerce.sales import SalesScope
from shopclerk.commerce.standing import (
    AlertMeasure,
    AlertTerms,
    ReportPeriod,
    ReportSection,
    ScheduleTerms,
    what_text,
    when_text,
)
from shopclerk.core.errors import Refusal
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
        sql=with_ids(ctx, sql.strip()),
        period=period,
        metric=rank_by,
        rows=rows,
    )
    change = await ctx.deps.standing.draft(terms)
    if not terms.sql:
        return await propose(ctx, change, reason)
    count = len((await run_saved_query(ctx.deps, terms.sql)).rows)  # a mistake shows now, and not on Monday
    result = await propose(ctx, change, reason)
    tried = (
        f"Rows that its query gives today: {count}." if count else f"Its query was tried. {no_rows_hint(sql)}"
    )
    return replace(result, text=f"{result.text}\n{tried}", complete=bool(count))


@tool(Effect.PROPOSES, streams=DRAFT, seconds=SELECTION_SECONDS)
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
    selection: Selection | None = None,
) -> ToolResult:
    """Propose telling staff each time a figure crosses a threshold. Stock is judged variant by variant, and
    sales are summed. Without id, category, item or selection it covers the whole shop."""
    ctx.principal.require("editor")
    scope = scope_of(id, category, item)
    left_out: Sequence[LeftOut] = ()
    if selection:
        if scope != SalesScope():
            raise Refusal("Give only one of id, category, item and selection.")
        listed = await resolve(ctx, selection)
        if not listed.entries:
            return ToolResult(f"Nothing was proposed.{left_out_text(listed.left_out)}", complete=False)
        scope, left_out = SalesScope(variant_ids=tuple(e.variant.id for e in listed.entries)), listed.left_out
    terms = AlertTerms(
        name=name, scope=scope, measure=measure, direction=direction, threshold=threshold, period=period
    )
    return await propose_noting(ctx, await ctx.deps.standing.draft(terms), reason, left_out)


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

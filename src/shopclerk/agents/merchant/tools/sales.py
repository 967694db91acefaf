"""Sales figures, charts, rankings and stock. The model chooses what to ask, and supplies no figure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from shopclerk.agents.merchant import records
from shopclerk.agents.merchant.cards import ChartCard, FiguresCard, RankingCard, StockCard, WaitingCard
from shopclerk.agents.merchant.deps import PRODUCT, VARIANT, ListingId, MerchantContext
from shopclerk.agents.merchant.tools.files import MOST_SAVED, SaveAs, files_of, save
from shopclerk.commerce.sales import (
    ComparisonBasis,
    Grouping,
    Metric,
    Period,
    PeriodName,
    PeriodStep,
    RankingSort,
    SalesScope,
    StockPage,
    StockRow,
    StockView,
)
from shopclerk.core.cards import Button, Card, to_json
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.engine.fence import fence, record
from shopclerk.engine.handles import RecordRef
from shopclerk.engine.look_ahead import NoteSection
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

Start = Annotated[date | None, Field(description="YYYY-MM-DD, instead of period; end is included")]
Unlisted = Annotated[ShortText, Field(description="A SKU or title words, for what has no handle")]
Limit = Annotated[int, Field(ge=1, description="At most 25")]
Offset = Annotated[int, Field(ge=0, le=10**7)]
MOST_ROWS = 25
_STOCK_HEADINGS = {
    "low": "In stock with under {days} days of cover",
    "out": "On sale and out of stock",
    "slow": "In stock, and unsold or with over {days} days of cover",
    "all": "Variants, least cover first",
}
_STOCK_FIGURES = ["stock", "sold", "cover_days", "suggested_restock", "units_needed", "worth_at_cost"]


@tool(Effect.PRESENTS)
async def sales_report(
    ctx: MerchantContext,
    period: PeriodName = "last_30_days",
    start: Start = None,
    end: date | None = None,
    id: ListingId | None = None,
    category: ShortText = "",
    item: Unlisted = "",
    against: ComparisonBasis = "previous",
    chart: Annotated[Metric | None, Field(description="Adds this figure over time")] = None,
    step: PeriodStep | None = None,
    show: bool = False,
) -> ToolResult:
    """Net sales, orders, average order value, units, margin and refunds against the like period, for the
    shop or for one product or category. With show, the user gets them as cards."""
    when, scope = period_of(period, start, end), scope_of(id, category, item)
    summary = await ctx.deps.sales.summary(when, scope, against=against)
    cards: list[Card] = [FiguresCard(summary=summary)]
    text = records.window_text(summary.window)
    if summary.now:
        text += "\n" + fence(records.figures_text(ctx, summary))
    if summary.now and (chart or step):
        series = await ctx.deps.sales.series(when, scope, metric=chart or "net_sales", step=step)
        cards.append(ChartCard(series=series))
        points = fence(records.points_text(ctx, series), budget=12_000)
        text += f"\n{series.metric} by {series.step}:\n{points}"
    return _answer(ctx, text, cards, show, found=summary.now is not None)


@tool(Effect.PRESENTS)
async def rank_sales(
    ctx: MerchantContext,
    period: PeriodName = "last_30_days",
    start: Start = None,
    end: date | None = None,
    by: Grouping = "product",
    metric: Metric = "net_sales",
    sort: Annotated[RankingSort, Field(description="change: what drove the rise or fall")] = "top",
    category: ShortText = "",
    against: ComparisonBasis = "previous",
    limit: Limit = 10,
    offset: Offset = 0,
    show: bool = False,
    save_as: SaveAs = "",
) -> ToolResult:
    """Rank the products or categories that sold, each against the like period. With show, the user gets
    the table, with paging."""
    limit = min(limit, MOST_ROWS)
    asked: dict[str, Any] = {"by": by, "metric": metric, "sort": sort, "against": against}
    when, scope = period_of(period, start, end), SalesScope(category=category)
    if save_as:
        return await _save_ranking(ctx, save_as, when, scope, asked)
    ranking = await ctx.deps.sales.ranking(when, scope, **asked, limit=limit, offset=offset)
    # Dates and not a name, so that tomorrow's press continues the same list.
    asked |= {"category": category, "start": ranking.window.asked.first, "end": ranking.window.asked.last}
    card = RankingCard(
        ranking=ranking, all_url="", **_paging("rank_sales", asked, limit, offset, ranking.total)
    )
    text = records.window_text(ranking.window)
    if ranking.window.known:
        text += f"\n{records.ranking_text(ctx, ranking)}"
    return _answer(ctx, text, [card], show, found=bool(ranking.rows) and ranking.metric == metric)


async def sales_data(ctx: MerchantContext, text: str) -> Sequence[NoteSection]:
    summary = await ctx.deps.sales.summary("last_30_days", margin=False)
    data, now, before = summary.window.data, summary.now, summary.before
    if not data:
        return [NoteSection("Sales: no orders have been imported, so there is no sales data.", topic="sales")]
    heading = f"Sales: orders are on record from {records.dates_text(data)}."
    if now and summary.window.known:
        compared = (f"{m} {records.compared_text(ctx, m, now, before)}" for m in ("net_sales", "orders"))
        heading += f" {records.window_text(summary.window)} {'; '.join(compared)}."
    return [NoteSection(heading, topic="sales")]


def scope_of(id: RecordRef | None, category: str, words: str) -> SalesScope:
    if sum(map(bool, (id, category, words))) > 1:
        raise Refusal("Give only one of id, category and item.")
    if id:
        return SalesScope(product_id=id.key) if id.kind == PRODUCT else SalesScope(variant_id=id.key)
    return SalesScope(category=category, words=words)


def _paging(
    name: str, asked: dict[str, Any], limit: int, offset: int, total: int
) -> dict[str, Button | None]:
    def button(start: int) -> Button:
        args = {key: value for key, value in to_json(asked).items() if value}
        return Button(name, args | {"limit": limit, "offset": start, "show": True})

    return {
        "previous": button(max(offset - limit, 0)) if offset else None,
        "next": button(offset + limit) if offset + limit < total else None,
    }


def _answer(ctx: MerchantContext, text: str, cards: Sequence[Card], show: bool, *, found: bool) -> ToolResult:
    """With nothing `found`, the model gets another round: it wrote its message before the query ran."""
    if show:
        return ToolResult(f"Shown to the user.\n{text}", cards, complete=found or ctx.by_button)
    return ToolResult(f"Not shown to the user.\n{text}", complete=False)


async def _save_ranking(
    ctx: MerchantContext, path: str, when: PeriodName | Period, scope: SalesScope, asked: dict[str, Any]
) -> ToolResult:
    async with files_of(ctx) as folder:
        ranking = await ctx.deps.sales.ranking(when, scope, **asked, limit=MOST_SAVED + 1)
        text = records.window_text(ranking.window)
        if ranking.window.known:  # no data is not an empty list
            columns = [ranking.by, ranking.metric, "before", "change", "share_percent", "units_sold"]
            rows: list[tuple[object, ...]]
            rows = [(r.name, r.value, r.before, r.change, r.share_percent, r.units) for r in ranking.rows]
            if ranking.by == "product":  # so that a selection can take the file
                columns += ["product_id"]
                rows = [(*row, r.product_id) for row, r in zip(rows, ranking.rows, strict=True)]
            text += f"\n{await save(folder, path, columns, rows)}"
    return ToolResult(text, complete=False)


def period_of(period: PeriodName, start: date | None, end: date | None) -> PeriodName | Period:
    try:
        return Period.between(start, end) if start or end else period
    except BadInput as error:
        raise Refusal("That request can't be used. {cause}", cause=error) from None


@tool(Effect.PRESENTS)
async def stock_report(
    ctx: MerchantContext,
    view: Annotated[StockView, Field(description="low: about to run out. out: sold out. slow: overstocked")],
    id: ListingId | None = None,
    category: ShortText = "",
    limit: Limit = 10,
    offset: Offset = 0,
    show: bool = False,
    save_as: SaveAs = "",
) -> ToolResult:
    """Variants' stock, recent sales, days of cover and a suggested restock, most pressing first, over the
    whole catalog. For one product use view all. With show, the user gets the table, with paging."""

    async def read(limit: int, offset: int = 0) -> StockPage:
        found = await ctx.deps.sales.stock(view, scope_of(id, category, ""), limit=limit, offset=offset)
        return await ctx.deps.purchasing.suggest_restocks(found)

    if save_as:
        async with files_of(ctx) as folder:
            page = await read(MOST_SAVED + 1)
            rows = [
                (
                    r.sku,
                    r.title,
                    r.label,
                    r.stock,
                    r.sold,
                    r.cover_days,
                    r.restock,
                    r.needed,
                    r.value,
                    r.variant_id,
                )
                for r in page.rows
            ]
            saved = await save(
                folder, save_as, ["sku", "title", "variant", *_STOCK_FIGURES, "variant_id"], rows
            )
        return ToolResult(f"{_stock_text(ctx, replace(page, rows=()))} {saved}", complete=False)
    limit = min(limit, MOST_ROWS)
    page = await read(limit, offset)
    asked = {"view": view, "id": id and ctx.handles.issue(id.kind, id.key), "category": category}
    card = StockCard(page=page, **_paging("stock_report", asked, limit, offset, page.total))
    return _answer(ctx, _stock_text(ctx, page), [card], show, found=bool(page.rows))


@tool(Effect.PRESENTS)
async def customers_waiting(ctx: MerchantContext, id: ListingId | None = None) -> ToolResult:
    """Show how many customers have asked for an e-mail when each sold-out item is back."""
    found = await ctx.deps.stock_alerts.waiting()
    if id:
        found = [row for row in found if id.key == (row.product_id if id.kind == PRODUCT else row.variant_id)]
    rows = tuple(found[:MOST_ROWS])
    lines = [
        record(
            ctx.handles.issue(VARIANT, row.variant_id)
            if row.variant_id
            else ctx.handles.issue(PRODUCT, row.product_id),
            row.title,
            row.label if row.variant_id else "any variant",
            f"{row.customers} waiting",
        )
        for row in rows
    ]
    text = f"Shown:\n{fence(lines, total=len(found))}" if rows else "Shown: nobody is waiting."
    text += "" if ctx.deps.stock_alerts.offered else " The shop doesn't offer these alerts now."
    again = Button("customers_waiting", {"id": ctx.handles.issue(id.kind, id.key)} if id else {})
    return ToolResult(text, [WaitingCard(total=len(found), rows=rows, redraw=again)], complete=bool(rows))


def _stock_text(ctx: MerchantContext, page: StockPage) -> str:
    parts = [f"{_STOCK_HEADINGS[page.view].format(days=page.limit_days)}: {page.total}."]
    if page.value:
        parts.append(f"Together they are worth {records.written(ctx, page.value)} at cost.")
    if page.uncosted:
        parts.append(f"{page.uncosted} of them have no cost, so what those are worth is unknown.")
    if page.pace:
        parts.append(
            f"Sold is for {records.dates_text(page.pace)}. A restock is sized to last "
            f"{page.restock_days} days, unless more units are needed than the weekly limit still allows."
        )
    else:
        parts.append("No recent order is of a catalog product, so cover and slow movers can't be judged.")
    if page.untracked:
        parts.append(f"The stock of {page.untracked} variants isn't counted: unknown, not zero.")
    if page.rows:
        lines = [_stock_line(ctx, row, page.restock_days) for row in page.rows]
        parts.append(f"From row {page.offset + 1}:\n{fence(lines, total=page.total, budget=12_000)}")
    return " ".join(parts)


def _stock_line(ctx: MerchantContext, row: StockRow, days: int) -> str:
    return record(
        ctx.handles.issue(VARIANT, row.variant_id),
        row.title,
        row.label,
        f"of {ctx.handles.issue(PRODUCT, row.product_id)}",
        "stock not counted" if row.stock is None else f"stock {row.stock}",
        f"sold {records.written(ctx, row.sold)}",
        "cover under 1 day"
        if row.cover_days == 0 and (row.stock or 0) > 0
        else row.cover_days is not None and f"cover {row.cover_days} days",
        row.on_order and f"{row.on_order} on order",
        row.restock and f"suggested restock {row.restock}",
        row.needed != row.restock and f"cut by the limit: {row.needed} units are needed for {days} days",
        row.value and f"stock worth {records.written(ctx, row.value)} at cost",
    )

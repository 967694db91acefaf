"""Who buys, and where. The model gets labels and figures; only cards have names."""

from datetime import date
from decimal import Decimal
from itertools import count
from typing import Annotated, Literal

from pydantic import Field

from shopclerk.agents.merchant import records
from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.tools.files import MOST_SAVED, files_of, row_line, table_card
from shopclerk.agents.merchant.tools.sales import Start, period_of
from shopclerk.agents.sandbox.sheets import Sheet
from shopclerk.commerce.orders import country_name
from shopclerk.commerce.sales import PeriodName, Window
from shopclerk.commerce.segments import SEES_NAMES, SegmentName, SegmentQuery
from shopclerk.core.errors import Refusal
from shopclerk.core.money import Money
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

_SECONDS = 60  # for a tool that reads every order
_ROWS_READ = 40
_CUSTOMER_COLUMNS = ["customer", "net_sales", "orders", "last_order", "first_order", "country"]
Days = Annotated[int, Field(ge=1, le=36_500)]


@tool(Effect.PRESENTS, seconds=_SECONDS)
async def customer_segment(
    ctx: MerchantContext,
    segment: SegmentName = "best",
    days: Annotated[
        Days | None,
        Field(
            description="lapsed: no order for 180, or fewer if orders are newer; new: first order within 30"
        ),
    ] = None,
    limit: Annotated[int | None, Field(ge=1, le=MOST_SAVED, description="best: 100; others: all")] = None,
    min_orders: Annotated[int, Field(ge=1, le=10**6)] = 1,
    country: ShortText = "",
    period: PeriodName = "all",
    start: Start = None,
    end: date | None = None,
    search: Annotated[ShortText, Field(description="A name, e-mail address or customer number")] = "",
    show: bool = False,
) -> ToolResult:
    """Customers by their net sales in the period, with orders, dates and how many agreed to marketing. With
    show, staff get the table with names, and a link to export it."""
    segments, when = ctx.deps.segments, period_of(period, start, end)
    query = SegmentQuery(
        name=segment, days=days, size=limit, min_orders=min_orders, country=country, when=when, search=search
    )
    found = await segments.find(ctx.principal, query)
    if not found.members:
        why = "No customer matches." if found.known else "The orders don't say who placed them."
        return ToolResult(f"{records.window_text(found.window)}\n{why}", complete=False)
    if len(found.members) > MOST_SAVED:
        raise Refusal("There are over {limit} rows.", limit=MOST_SAVED, hint="Give a limit.")
    rows = [
        [
            *(label, _amount(ctx, one.net_sales), str(one.orders)),
            *(str(segments.day(moment) or "") for moment in (one.last_order, one.first_order)),
            country_name(one.country, ctx.locale),
        ]
        for label, one in found.members.items()
    ]
    theirs, consent = sum(one.net_sales for one in found.members.values()), found.consent
    shop, share = (await ctx.deps.sales.summary(when)).now, ""
    if shop and shop.net_sales and (whole := shop.net_sales.amount) > 0:
        share = f", which is {100 * theirs / whole:.1f}% of the shop's {_shown(ctx, whole)}"
    text = (
        f"{found.title('en')}: {len(rows)} customers, with net sales of {_shown(ctx, theirs)}{share}. "
        f"In all, {found.active} known customers ordered in the period. "
        f"Marketing: {consent[True]} agreed, {consent[False]} declined, {consent[None]} unknown; "
        f"a mailing list would have {len(found.mailable)}. Counted over: {records.window_text(found.window)}"
    )
    if not ctx.principal.has_role(SEES_NAMES):
        text += "\nThis member of staff may not see names: that takes the editor role."
    title = found.title(ctx.locale) + ("" if when == "all" else _dates(found.window))
    return await _answer(ctx, text, title, "segment", Sheet(_CUSTOMER_COLUMNS, rows), show)


@tool(Effect.PRESENTS, seconds=_SECONDS)
async def sales_by_place(
    ctx: MerchantContext,
    by: Literal["country", "region"] = "country",
    country: Annotated[ShortText, Field(description="Only this one")] = "",
    period: PeriodName = "all",
    start: Start = None,
    end: date | None = None,
    show: bool = False,
) -> ToolResult:
    """Net sales, share, orders and customers by where orders went. With show, staff get the table."""
    window, places = await ctx.deps.sales.by_place(period_of(period, start, end), by_region=by == "region")
    text, total = records.window_text(window), sum(place.net_sales for place in places.values())
    if not any(key[by == "region"] for key in places):
        why = f"No order of that period has a {by}. Importing orders with such a column adds it."
        return ToolResult(f"{text}\n{why}" if places else f"{text}\nThere were no orders.", complete=False)
    wanted, unknown = country_name(country).casefold(), ctx.translate("Not known")
    rows = [
        [
            country_name(name, ctx.locale) or unknown,
            *([region or unknown] if by == "region" else []),
            _amount(ctx, place.net_sales),
            f"{100 * place.net_sales / total:.2f}" if total > 0 else "",
            *(str(place.orders), str(len(place.customers))),
        ]
        for (name, region), place in sorted(places.items(), key=lambda item: -item[1].millionths)
        if wanted in ("", name.casefold())
    ]
    if not rows:
        known = record(", ".join(sorted({name for name, _ in places})))
        return ToolResult(
            f"{text}\nNone went to that country. They went to:\n{fence([known])}", complete=False
        )
    columns = [
        "country",
        *(["region"] if by == "region" else []),
        "net_sales",
        "share_pct",
        "orders",
        "customers",
    ]
    title = ctx.translate("Sales by country") if by == "country" else ctx.translate("Sales by region")
    title += _dates(window)
    text += f"\nNet sales everywhere: {_shown(ctx, total)}."
    return await _answer(ctx, text, title, "places", Sheet(columns, rows), show)


def _dates(window: Window) -> str:
    return f", {window.known.first} – {window.known.last}" if window.known else ""


def _amount(ctx: MerchantContext, amount: Decimal) -> str:
    return Money(amount, ctx.deps.settings.currency).plain()


def _shown(ctx: MerchantContext, amount: Decimal | int) -> str:
    return Money.of(amount, ctx.deps.settings.currency).rounded().format("en")


def _signed(ctx: MerchantContext, column: str, cell: str) -> str:
    """With its sign, so that the check on figures knows it for an amount or a share."""
    if column == "net_sales":
        return _shown(ctx, Decimal(cell))
    return f"{cell}%" if cell and column == "share_pct" else cell


async def _answer(
    ctx: MerchantContext, text: str, title: str, stem: str, sheet: Sheet, show: bool
) -> ToolResult:
    async with files_of(ctx) as folder:
        taken = {one.path for one in await folder.list()}  # an earlier card may link to its own
        path = next(name for n in count(1) if (name := f"{stem}_{n}.csv") not in taken)
        file = await folder.write_table(path, sheet)
    lines = [
        row_line(_signed(ctx, *cell) for cell in zip(sheet.columns, row, strict=True))
        for row in sheet.rows[:_ROWS_READ]
    ]
    text += f"\nSaved as {file.path}: {' | '.join(sheet.columns)}\n{fence(lines, total=len(sheet.rows))}"
    if not show:
        return ToolResult(text, complete=False)
    return ToolResult(f"Shown. {text}", [await table_card(ctx, title, file, sheet, ctx.entry)])


TOOLS = (customer_segment, sales_by_place)

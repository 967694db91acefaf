"""The first page: the sales cards that the chat also draws, and what needs someone's attention."""

import asyncio
import sys
from datetime import datetime
from functools import partial
from typing import Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from shopclerk.agents.merchant import ChartCard, DemandCard, FiguresCard, RankingCard
from shopclerk.commerce.sales import Grouping, Metric, Period, PeriodName, Ranking, RankingSort
from shopclerk.core.cards import to_json
from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.files import csv_file
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import PageNumber, PortalContext, PortalPage, Viewer

routes = APIRouter()
PAGE = PortalPage(routes, "Dashboard", "M4 4v16h16M8.5 16v-4M13 16V7M17.5 16v-6")

_ROWS, _PAGE, _DEMAND_DAYS = 5, 50, 30


@routes.get("/")
async def show(ctx: Viewer, period: PeriodName | Literal[""] = "", metric: Metric = "net_sales") -> Response:
    ctx, when = await _when(ctx, period)
    shop = ctx.shop
    sales, (pending, reviews), (missed, misses) = await asyncio.gather(
        shop.sales.overview(when, metric, rows=_ROWS, alerts=3),
        shop.proposals.find(ctx.principal, statuses=["pending"], limit=_ROWS),
        shop.demand.most_missed(_DEMAND_DAYS, _ROWS),
    )
    return await ctx.render(
        "dashboard.html",
        period=when if isinstance(when, str) else "",
        dates=sales.summary.window.known if isinstance(when, str) else when,
        metric=metric,
        figures=FiguresCard(summary=sales.summary),
        chart=ChartCard(series=sales.series),
        rankings=[
            RankingCard(
                ranking=one, all_url=f"/portal/rankings?{_query(when, metric, by=one.by, sort=one.sort)}"
            )
            for one in sales.rankings
        ],
        sync_problem=shop.platform.sync and (await shop.platform.sync.state()).problem,
        pending=pending,
        waiting=inbox.proposal_cards(ctx, reviews),
        missed=await inbox.missed_changes(ctx),
        out=sales.out,
        low=sales.low,
        demand=DemandCard(days=_DEMAND_DAYS, total=missed, misses=tuple(misses)),
    )


@routes.get("/rankings")
async def rankings(
    ctx: Viewer,
    period: PeriodName | Literal[""] = "",
    metric: Metric = "net_sales",
    by: Grouping = "product",
    sort: RankingSort = "top",
    page: PageNumber = 1,
    download: Literal["", "csv"] = "",
) -> Response:
    ctx, when = await _when(ctx, period)
    rank = partial(ctx.shop.sales.ranking, when, by=by, metric=metric, sort=sort)
    if download and not ctx.problem:
        return ctx.download(*_csv(await rank(limit=sys.maxsize)))
    ranking = await rank(limit=_PAGE, offset=(page - 1) * _PAGE)
    return await ctx.render(
        "rankings.html",
        period=when if isinstance(when, str) else "",
        dates=ranking.window.known if isinstance(when, str) else when,
        metric=metric,
        ranking=ranking,
        card=RankingCard(ranking=ranking),
        back=_query(when, metric),
        page=page,
        size=_PAGE,
    )


def _csv(ranking: Ranking) -> tuple[str, bytes]:
    """The file's name and every row. A figure that is not known is left blank."""
    header = [
        ranking.by,
        "product_id",
        "sku",
        ranking.metric,
        "before",
        "change",
        "share_percent",
        "units_sold",
    ]
    rows = (
        (row.name, row.product_id, row.sku, row.value, row.before, row.change, row.share_percent, row.units)
        for row in ranking.rows
    )
    days = ranking.window.known or ranking.window.asked
    cells = (["" if cell is None else str(cell) for cell in to_json(row)] for row in rows)
    return f"{ranking.metric}-by-{ranking.by}-{days.first}-to-{days.last}.csv", csv_file(header, cells)


def _query(when: PeriodName | Period, metric: Metric, **more: str) -> str:
    days = {"period": when} if isinstance(when, str) else {"from": str(when.first), "to": str(when.last)}
    return urlencode({**days, "metric": metric, **more})


async def _when(
    ctx: PortalContext, period: PeriodName | Literal[""]
) -> tuple[PortalContext, PeriodName | Period]:
    try:
        return ctx, period or await _dates(ctx)
    except (Refusal, BadInput) as error:
        return ctx.with_error(error), "last_30_days"


async def _dates(ctx: PortalContext) -> PeriodName | Period:
    """Those typed. With none, a shop whose orders stop long ago opens on its last month of them."""
    form = ctx.form
    if form.raw("from") or form.raw("to"):
        first, last = form.day("from"), form.day("to")
        if last < first:
            raise Refusal("It would end on {end}, before it starts on {start}.", start=first, end=last)
        return Period(first, last)
    data, today = await ctx.shop.sales.coverage(), datetime.now(ctx.shop.settings.zone).date()
    return Period.ending(data.last, 30) if data and (today - data.last).days >= 30 else "last_30_days"

"""Customers by segment. Editors see who they are, and an approver can export them."""

import asyncio
from itertools import islice

from fastapi import APIRouter, Response
from sqlalchemy import select

from shopclerk.agents.sandbox.sheets import read_sheet
from shopclerk.agents.workspace import Folder
from shopclerk.chat.sessions import owner_of
from shopclerk.chat.tables import conversations
from shopclerk.commerce.orders import country_name
from shopclerk.commerce.sales import CUSTOMER_LABEL
from shopclerk.commerce.segments import (
    CONSENT,
    SEES_NAMES,
    USUAL_BEST,
    USUAL_DAYS,
    ExportForm,
    SegmentName,
    SegmentQuery,
)
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.money import Money
from shopclerk.server.portal.context import Approver, Editor, PageNumber, PortalContext, PortalPage
from shopclerk.server.portal.form import FormData

routes = APIRouter(prefix="/segments")
PAGE = PortalPage(
    routes,
    "Segments",
    "M9 11a3 3 0 1 0 0-6 3 3 0 0 0 0 6M3.5 19a5.5 5.5 0 0 1 11 0"
    "M16 5.2a3 3 0 0 1 0 5.6M17.5 14a5.5 5.5 0 0 1 3 5",
    role=SEES_NAMES,
)

_PAGE_SIZE = 50
_MOST = 36_500  # days, customers or orders


@routes.get("")
async def index(ctx: Editor, segment: SegmentName = "best", page: PageNumber = 1) -> Response:
    segments = ctx.shop.desk.segments
    try:
        query = await _query(ctx, segment)
    except Refusal as refusal:
        ctx, query = ctx.with_error(refusal), SegmentQuery(labels=())
    found = await segments.find(ctx.principal, query)
    return await ctx.render(
        "segments.html",
        tab=segment,
        found=found,
        buyers=list(islice(found.members.values(), (page - 1) * _PAGE_SIZE, page * _PAGE_SIZE)),
        page=page,
        size=_PAGE_SIZE,
        usual=USUAL_DAYS | {"best": USUAL_BEST},
        consent=CONSENT,
        day_of=segments.day,
        country_name=country_name,
        money=lambda amount: Money(amount, ctx.shop.settings.currency).rounded(),
    )


@routes.post("")
async def export(ctx: Approver, segment: SegmentName = "best") -> Response:
    """The segment is the one in the page's address."""
    form: ExportForm = "figures" if ctx.form.raw("figures") else "mailing"
    try:
        content = await ctx.shop.desk.segments.export(
            ctx.principal, await _query(ctx, segment), form, ctx.locale
        )
    except Refusal as refusal:
        return await index(ctx.with_error(refusal), segment)
    return ctx.download(f"customers-{form}.csv", content)


async def _query(ctx: PortalContext, name: SegmentName) -> SegmentQuery:
    given = FormData(ctx.request.query_params)

    def number(field: str) -> int | None:
        if not given.raw(field).strip():
            return None
        if not 1 <= (value := given.whole(field)) <= _MOST:
            raise Refusal("Give a number from 1 to {limit}.", limit=f"{_MOST:,}")
        return value

    if given.raw("chat"):
        return SegmentQuery(
            labels=await _labels_in(ctx, given.line("chat"), given.line("file", 300), number("as_of"))
        )
    return SegmentQuery(
        name=name,
        days=number("days"),
        size=number("size"),
        min_orders=number("min_orders") or 1,
        country=given.line("country"),
        search=given.line("q"),
    )


async def _labels_in(ctx: PortalContext, chat: str, path: str, as_of: int | None) -> set[str]:
    """The customers in a table of a staff chat: one's own or, for an approver who is sent its link, any."""
    shop = ctx.shop
    query = select(conversations.c.owner).where(
        conversations.c.id == chat, conversations.c.agent == "merchant"
    )
    owner = await shop.database.read(lambda connection: connection.scalar(query))
    if not owner or (owner != owner_of(ctx.principal) and not ctx.principal.has_role("approver")):
        raise NotFound(N_("That table is gone, or is in someone else's chat."))
    content = await Folder(shop.database, shop.settings.workspace, chat, 0).read(path, as_of)
    sheet = await asyncio.to_thread(read_sheet, path, content)
    return {cell for row in sheet.rows for cell in row if CUSTOMER_LABEL.fullmatch(cell)}

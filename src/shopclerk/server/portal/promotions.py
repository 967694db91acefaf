"""The promotions that run, will run and have run."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from shopclerk.commerce.proposals import (
    OPEN_STATUSES,
    PROMOTION,
    Phase,
    count_promotions,
    period_text,
    read_promotions,
)
from shopclerk.core.languages.translation import N_
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import PageNumber, PortalPage, Viewer

routes = APIRouter(prefix="/promotions")
PAGE = PortalPage(routes, N_("Promotions"), "M4 6h16v14H4zM4 10h16M8 3v5M16 3v5M9.5 17.5l5-5")

_PAGE_SIZE = 25


@routes.get("")
async def index(ctx: Viewer, view: Phase | Literal["undone"] | None = None, page: PageNumber = 1) -> Response:
    shop = ctx.shop
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, kind=PROMOTION, limit=None)
    counts = await shop.database.read(count_promotions)
    view = view or ("upcoming" if counts["upcoming"] and not counts["running"] else "running")
    offset = (page - 1) * _PAGE_SIZE
    # One that is called off leaves the catalog, so only its proposal tells of it.
    total, undone = await shop.proposals.find(
        ctx.principal,
        statuses=["undone"],
        kind=PROMOTION,
        limit=_PAGE_SIZE if view == "undone" else 1,
        offset=offset,
    )
    found = (
        []
        if view == "undone"
        else await shop.database.read(read_promotions, shop.listings, view, _PAGE_SIZE, offset)
    )
    return await ctx.render(
        "promotions.html",
        view=view,
        counts={"undone": total, **counts},
        undone=inbox.proposal_cards(ctx, undone) if view == "undone" else [],
        promotions=found,
        proposed=await shop.proposals.by_ids(ctx.principal, {one.example.id for one in found}),
        waiting=inbox.proposal_cards(ctx, reviews),
        period=partial(period_text, zone=shop.settings.zone, locale=ctx.locale),
        page=page,
        size=_PAGE_SIZE,
    )

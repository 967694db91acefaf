"""Approved campaigns, and a form to propose one."""

from datetime import datetime

from fastapi import APIRouter, Response

from shopclerk.commerce.campaigns import Campaign, read_campaigns
from shopclerk.commerce.proposals import CAMPAIGN, OPEN_STATUSES, campaigns_csv
from shopclerk.core.errors import Refusal
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor, PortalPage, Viewer

routes = APIRouter(prefix="/campaigns")
PAGE = PortalPage(routes, "Campaigns", "M4 9.5h4L17 5v14l-9-4.5H4zM8 14.5l1 5h2.5l-.7-3.6M20 10v4")

_LONGEST_COPY = 4000


@routes.get("")
async def index(ctx: Viewer) -> Response:
    shop = ctx.shop
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    return await ctx.render(
        "campaigns.html",
        campaigns=await shop.database.read(read_campaigns),
        waiting=inbox.proposal_cards(ctx, (review for review in reviews if review.proposal.kind == CAMPAIGN)),
        shown=shop.changes.campaigns.shown,
        today=datetime.now(shop.settings.zone).date(),
        longest=_LONGEST_COPY,
    )


@routes.post("")
async def propose(ctx: Editor) -> Response:
    form = ctx.form
    try:
        campaign = Campaign(
            name=form.line("name"),
            audience=form.line("audience"),
            copy=form.text("copy", _LONGEST_COPY),
            budget=form.amount("budget", ctx.shop.settings.currency),
            starts_on=form.day("starts_on"),
            ends_on=form.day("ends_on"),
        )
        return await inbox.submit_proposal(ctx, await ctx.shop.changes.campaigns.draft(campaign))
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))


@routes.get("/campaigns.csv")
async def export(ctx: Viewer) -> Response:
    return ctx.download("campaigns.csv", await campaigns_csv(ctx.shop.desk, ctx.principal))

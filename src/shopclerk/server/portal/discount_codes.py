"""The shop's discount codes, and forms to propose one or end one."""

from datetime import datetime
from decimal import Decimal

from fastapi import APIRouter, Response

from shopclerk.commerce.discounts import CodeTerms, read_codes
from shopclerk.commerce.proposals import DISCOUNT_CODE, OPEN_STATUSES
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.server.portal import inbox
from shopclerk.server.portal.context import Editor, PortalPage, Viewer

routes = APIRouter(prefix="/codes")
PAGE = PortalPage(
    routes,
    N_("Discount codes"),
    "M18 6 6 18M5.5 7.5a2 2 0 1 0 4 0 2 2 0 1 0-4 0M14.5 16.5a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
)


@routes.get("")
async def index(ctx: Viewer) -> Response:
    shop = ctx.shop
    _, reviews = await shop.proposals.find(ctx.principal, statuses=OPEN_STATUSES, limit=None)
    return await ctx.render(
        "discount_codes.html",
        codes=await shop.database.read(read_codes),
        waiting=inbox.proposal_cards(ctx, (one for one in reviews if one.proposal.kind == DISCOUNT_CODE)),
        describe=shop.changes.codes.describe,
        categories=sorted(name for name, _ in (await shop.catalog.counts()).categories if name),
        today=datetime.now(shop.settings.zone).date(),
    )


@routes.post("")
async def propose(ctx: Editor) -> Response:
    form, gives, currency = ctx.form, ctx.form.raw("gives"), ctx.shop.settings.currency
    try:
        terms = CodeTerms(
            code=form.line("code"),
            percent=form.discount("value") if gives == "percent" else None,
            amount=form.amount("value", currency) if gives == "amount" else None,
            free_shipping=gives == "free_shipping",
            minimum=form.amount("minimum", currency) if form.line("minimum") else Decimal(0),
            starts_on=form.day("starts_on"),
            ends_on=form.day("ends_on"),
            max_uses=form.whole("max_uses") if form.line("max_uses") else None,
            once_per_customer=bool(form.raw("once_per_customer")),
            category=form.line("category"),
        )
        change = await ctx.shop.database.read(ctx.shop.changes.codes.create, terms)
        return await inbox.submit_proposal(ctx, change)
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))


@routes.post("/end")
async def end(ctx: Editor) -> Response:
    try:
        change = await ctx.shop.database.read(ctx.shop.changes.codes.end, ctx.form.line("ending"))
        return await inbox.submit_proposal(ctx, change)
    except Refusal as refusal:
        return await index(ctx.with_error(refusal))

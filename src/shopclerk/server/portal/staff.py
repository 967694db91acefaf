"""Approvers manage the staff. Nobody changes their own account here, so nobody locks the shop out."""

from fastapi import APIRouter, Response

from shopclerk.core.errors import BadInput, Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.staff import SIGN_IN_LINK_HOURS, member_key, sign_in_url
from shopclerk.server.portal.context import Approver, PortalContext, PortalPage

routes = APIRouter(prefix="/staff")
PAGE = PortalPage(
    routes,
    "Staff",
    "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M3 20a6 6 0 0 1 12 0"
    "M16 4.3a3.5 3.5 0 0 1 0 6.4M18 14.8a6 6 0 0 1 3 5.2",
    role="approver",
)


@routes.get("")
async def index(ctx: Approver) -> Response:
    return await _show(ctx)


@routes.post("")
async def add(ctx: Approver) -> Response:
    try:
        link = await ctx.shop.staff.add(ctx.form.raw("name"), ctx.form.raw("role"), by=ctx.principal)
        return await _show(ctx, link)
    except (Refusal, BadInput) as error:
        return await _show(ctx.with_error(error))


@routes.post("/link")
async def link(ctx: Approver) -> Response:
    return await _show(ctx, await ctx.shop.staff.link(_colleague(ctx), by=ctx.principal))


@routes.post("/role")
async def set_role(ctx: Approver) -> Response:
    await ctx.shop.staff.set_role(name := _colleague(ctx), ctx.form.raw("role"), by=ctx.principal)
    return ctx.redirect(PAGE.url, N_("The role of {name} has changed."), name=name)


@routes.post("/remove")
async def remove(ctx: Approver) -> Response:
    await ctx.shop.staff.remove(name := _colleague(ctx), by=ctx.principal)
    return ctx.redirect(PAGE.url, N_("{name} has been removed."), name=name)


def _colleague(ctx: PortalContext) -> str:
    if member_key(name := ctx.form.line("name")) == member_key(ctx.principal.id):
        raise Refusal("Ask another approver to change your own account.")
    return name


async def _show(ctx: PortalContext, link: str = "") -> Response:
    members = await ctx.shop.staff.members()
    url = link and sign_in_url(str(ctx.address), link)
    return await ctx.render("staff.html", members=members, link=url, hours=SIGN_IN_LINK_HOURS)

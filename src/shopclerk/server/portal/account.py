"""A member's own account: their password, and signing out."""

from fastapi import APIRouter, Response

from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.staff import SHORTEST_PASSWORD
from shopclerk.server.portal.assistant import end_chat
from shopclerk.server.portal.context import SESSION_COOKIE, PortalPage, Viewer

routes = APIRouter(prefix="/account")
PAGE = PortalPage(routes)


@routes.get("")
async def show(ctx: Viewer) -> Response:
    return await ctx.render("account.html", shortest=SHORTEST_PASSWORD)


@routes.post("")
async def set_password(ctx: Viewer) -> Response:
    new, again, current = map(ctx.form.raw, ("password", "again", "current"))
    try:
        if new != again:
            raise Refusal("The two passwords differ.")
        await ctx.shop.staff.set_password(ctx.secret, new, current, ctx.client)
    except Refusal as refusal:
        return await show(ctx.with_error(refusal))
    return ctx.redirect(PAGE.url, N_("Your password is set. You are signed out everywhere else."))


@routes.post("/sign-out")
async def sign_out(ctx: Viewer) -> Response:
    await ctx.shop.staff.sign_out(ctx.secret)
    response = ctx.redirect("/portal/sign-in", N_("You have signed out."))
    ctx.set_cookie(response, SESSION_COOKIE, "", 0)
    return await end_chat(ctx, response)

"""The only routes that answer someone who is not signed in."""

from urllib.parse import quote, unquote

from fastapi import APIRouter, Response

from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_
from shopclerk.core.staff import SESSION_LIFE, TooManyAttempts
from shopclerk.server.portal.context import (
    LANGUAGE_COOKIE,
    SESSION_COOKIE,
    Anyone,
    PortalContext,
    is_portal_url,
)

routes = APIRouter()

_NEXT_COOKIE = "shopclerk_next"  # for one who signs in by a link, which knows nothing of where they were
_A_YEAR = 365 * 24 * 3600


@routes.get("/sign-in")
async def ask(ctx: Anyone) -> Response:
    if ctx.signed_in:
        return ctx.redirect(_next_url(ctx))
    page = await ctx.render("sign_in.html", next=_next_url(ctx))
    ctx.set_cookie(page, _NEXT_COOKIE, quote(_next_url(ctx), safe=""), 3600)
    return page


@routes.post("/sign-in")
async def by_password(ctx: Anyone) -> Response:
    try:
        name, password = ctx.form.line("name"), ctx.form.raw("password")
        return await _start_session(ctx, await ctx.shop.staff.use_password(name, password, ctx.client))
    except Refusal as refusal:
        page = await ctx.with_error(refusal).render("sign_in.html", next=_next_url(ctx))
        if isinstance(refusal, TooManyAttempts):
            page.status_code, page.headers["Retry-After"] = 429, str(refusal.seconds)
        return page


@routes.get("/sign-in/{link}")
async def greet(ctx: Anyone, link: str) -> Response:
    """Changes nothing: mail and chat programs open links to preview them."""
    if await ctx.shop.staff.is_first_link(link):
        return await ctx.render("sign_in_first.html")
    member = await ctx.shop.staff.link_holder(link)
    return await ctx.render("sign_in_link.html", 200 if member else 410, member=member)


@routes.post("/sign-in/{link}")
async def by_link(ctx: Anyone, link: str) -> Response:
    if await ctx.shop.staff.is_first_link(link):
        return await _join_first(ctx, link)
    try:
        return await _start_session(ctx, await ctx.shop.staff.use_link(link))
    except Refusal:
        return await ctx.render("sign_in_link.html", 410, member=None)


@routes.post("/language")
async def switch_language(ctx: Anyone) -> Response:
    response = ctx.redirect(_next_url(ctx))
    ctx.set_cookie(response, LANGUAGE_COOKIE, "ko" if ctx.form.raw("language") == "ko" else "en", _A_YEAR)
    return response


async def _join_first(ctx: PortalContext, link: str) -> Response:
    try:
        session = await ctx.shop.staff.use_first_link(
            link, ctx.form.line("name") or ctx.translate(N_("owner"))
        )
    except Refusal as refusal:
        return await ctx.with_error(refusal).render("sign_in_first.html")
    return await _start_session(ctx, session, "/portal/setup")


async def _start_session(ctx: PortalContext, session: str, url: str = "") -> Response:
    await ctx.shop.staff.sign_out(ctx.secret)
    response = ctx.redirect(url or _next_url(ctx))
    ctx.set_cookie(response, SESSION_COOKIE, session, int(SESSION_LIFE.total_seconds()))
    ctx.set_cookie(response, _NEXT_COOKIE, "", 0)
    return response


def _next_url(ctx: PortalContext) -> str:
    wanted = ctx.form.raw("next") or unquote(ctx.request.cookies.get(_NEXT_COOKIE, ""))
    return wanted if is_portal_url(wanted) else "/portal/"

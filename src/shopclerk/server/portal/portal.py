"""Mounts the portal. Every route of every page in `PAGES` is behind the sign-in."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from shopclerk.agents import merchant
from shopclerk.commerce.reports import REPORT_TEMPLATES
from shopclerk.core.cards import Renderer
from shopclerk.core.errors import BadInput, NotFound, ShopclerkError, StorageUnavailable, TooFast
from shopclerk.core.languages.translation import N_
from shopclerk.server.http import RETRY_SOON, RateLimiter, log_outage, prefix_of, status_of, with_prefix
from shopclerk.server.portal import (
    account,
    assistant,
    audit,
    campaigns,
    conversations,
    dashboard,
    discount_codes,
    guide,
    inbox,
    listings,
    promotions,
    prompts,
    reorder,
    reports,
    results,
    schedules,
    segments,
    setup,
    shipping,
    sign_in,
    staff,
    stock,
    tickets,
    usage,
)
from shopclerk.server.portal.context import PortalContext, require_role
from shopclerk.server.portal.submissions import finish_submission
from shopclerk.shop import Shop

# The menu's groups. The first has no heading and is always open: it is for the pages of every day.
MENU = {
    "": (
        dashboard.PAGE,
        results.PAGE,
        assistant.PAGE,
        inbox.PAGE,
        tickets.PAGE,
    ),
    N_("Catalog"): (
        listings.PAGE,
        stock.PAGE,
        reorder.PAGE,
        guide.PAGE,
    ),
    N_("Marketing"): (
        promotions.PAGE,
        discount_codes.PAGE,
        campaigns.PAGE,
    ),
    N_("Customers"): (
        conversations.PAGE,
        segments.PAGE,
    ),
    N_("Records"): (
        reports.PAGE,
        schedules.PAGE,
        usage.PAGE,
        audit.PAGE,
    ),
    N_("Settings"): (
        setup.PAGE,
        shipping.PAGE,
        prompts.PAGE,
        staff.PAGE,
    ),
}
PAGES = (*(page for group in MENU.values() for page in group), account.PAGE)
_TEMPLATES = [
    Path(__file__).parent / "templates",
    Path(__file__).parents[1] / "templates",
    Path(merchant.__file__).parent / "templates",
    REPORT_TEMPLATES,
]
_HEADERS = {
    # Only pictures come from other hosts: they are the catalog's.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' https:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def create_portal(shop: Shop, rates: RateLimiter) -> FastAPI:
    portal = FastAPI(openapi_url=None)
    portal.state.shop, portal.state.menu = shop, MENU
    portal.state.renderer = Renderer(_TEMPLATES, shop.settings.zone, shop.extensions.translate)
    portal.include_router(sign_in.routes, dependencies=[Depends(rates.check)])
    for page in PAGES:
        portal.include_router(page.routes, dependencies=[Depends(require_role(page.role))])
    for kind in (ShopclerkError, RequestValidationError, HTTPException):
        portal.add_exception_handler(kind, _error_page)
    for outage in (StorageUnavailable, OSError):
        portal.add_exception_handler(outage, _outage_page)
    portal.middleware("http")(finish_submission)
    portal.middleware("http")(_add_security_headers)
    return portal


async def _add_security_headers(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


async def _outage_page(request: Request, error: Exception) -> Response:
    """With no menu and no banner, as those are read from the database."""
    ctx = await PortalContext.of(request, anonymous=True)
    ctx = replace(ctx, problem=log_outage(ctx.shop, error, ctx.locale))
    if "x-csrf-token" in request.headers:
        return JSONResponse({"code": StorageUnavailable.code, "message": ctx.problem}, 503, RETRY_SOON)
    html = request.app.state.renderer.page("error.html", ctx.locale, ctx=ctx, flash="", code=503)
    return HTMLResponse(with_prefix(html, prefix_of(request)), 503, RETRY_SOON)


async def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code in (404, 405):
        error = NotFound(N_("There is no such page."))
    elif not isinstance(error, ShopclerkError):
        error = BadInput(N_("That address or form can’t be read."))
    assert isinstance(error, ShopclerkError)
    ctx = (await PortalContext.of(request)).with_error(error)
    status = status_of(error)
    if "x-csrf-token" in request.headers:  # only scripts send it
        return JSONResponse({"code": error.code, "message": ctx.problem}, status)
    if status == 401:
        return ctx.redirect(f"/portal/sign-in?{urlencode({'next': ctx.return_url})}")
    page = await ctx.render("error.html", status, code=status)
    page.headers.update(error.headers if isinstance(error, TooFast) else {})
    return page

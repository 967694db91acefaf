"""One request to the portal: who is asking, in which language, with what typed; and the ways to answer.

A route takes a `Viewer`, an `Editor` or an `Approver`. No write gets that far without the CSRF token,
and no form gets that far twice.
"""

import hmac
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, NamedTuple, get_args
from urllib.parse import quote, unquote, urlencode

from babel.dates import format_skeleton, format_time
from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup
from sqlalchemy import Connection, select
from starlette.datastructures import URL
from starlette.routing import Match

from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.commerce.proposals import LISTING_FIELDS, AuditEntry, remark_text
from shopclerk.core.cards import Card
from shopclerk.core.errors import BadToken, Forbidden, Refusal, ShopclerkError
from shopclerk.core.identity import GUEST, Principal, Role, secret_hash
from shopclerk.core.languages.translation import N_, Locale
from shopclerk.core.staff import SignedIn
from shopclerk.server.http import client_of, prefix_of, with_prefix
from shopclerk.server.portal.form import FormData
from shopclerk.server.portal.submissions import RepeatedSubmission, Submission
from shopclerk.shop import Shop

SESSION_COOKIE, LANGUAGE_COOKIE, _FLASH_COOKIE = "shopclerk_session", "shopclerk_language", "shopclerk_flash"
# The values that are words of ours, when a refusal names a role, a proposal's status or a listing's field.
_OWN_WORDS = {
    *LISTING_FIELDS.values(),
    *(N_("viewer"), N_("editor"), N_("approver")),
    *(N_("pending"), N_("scheduled"), N_("to upload"), N_("applying"), N_("applied"), N_("requested")),
    *(N_("undone"), N_("rejected"), N_("expired"), N_("stale"), N_("failed")),
}
_OUT_OF_DATE = N_("That form is out of date. Go back, reload the page and try again.")
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class PortalContext:
    request: Request
    shop: Shop
    locale: Locale
    # The session. Before sign-in it is a random value that only ties the CSRF token to this browser.
    secret: str
    signed_in: SignedIn | None
    form: FormData
    problem: str = ""

    @classmethod
    async def of(cls, request: Request, *, anonymous: bool = False) -> "PortalContext":
        shop: Shop = request.app.state.shop
        secret = request.cookies.get(SESSION_COOKIE)
        chosen = (known for known in get_args(Locale) if known == request.cookies.get(LANGUAGE_COOKIE))
        return cls(
            request,
            shop,
            next(chosen, shop.settings.locale),
            secret or secrets.token_urlsafe(32),
            await shop.staff.signed_in(secret) if secret and not anonymous else None,
            FormData(request.query_params),
        )

    @property
    def principal(self) -> Principal:
        return self.signed_in.member.principal if self.signed_in else GUEST

    @property
    def csrf(self) -> str:
        """A new one each time, so that it also tells one form from another."""
        return csrf_token(self.secret)

    @property
    def client(self) -> str:
        return client_of(self.request)

    @property
    def address(self) -> URL:
        """Where the server is, for a link that leaves the portal."""
        return self.request.base_url.replace(path=prefix_of(self.request))

    @property
    def is_write(self) -> bool:
        return self.request.method not in ("GET", "HEAD")

    @property
    def return_url(self) -> str:
        """Where to return after signing in: this page or, if a form was posted, the page that had it."""
        if not self.is_write:
            return self.url(page=self.request.query_params.get("page"))
        came_from = re.sub(r"^https?://[^/]*", "", self.request.headers.get("referer", ""))
        path, _, query = came_from.removeprefix(prefix_of(self.request)).partition("?")
        # A refused form is shown at the address that it was posted to, which may have no page.
        for page in (path, path.rpartition("/")[0], path.rsplit("/", 2)[0]):
            if is_portal_url(url := page + (query and f"?{query}")) and self._has_page(unquote(page)):
                return url
        return "/portal/"

    def _has_page(self, path: str) -> bool:
        scope = {"type": "http", "method": "GET", "path": path.removeprefix("/portal"), "headers": []}
        return any(route.matches(scope)[0] is Match.FULL for route in self.request.app.routes)

    def translate(self, template: str, /, **values: object) -> str:
        return self.shop.extensions.translate(self.locale, template, **values)

    def with_error(self, error: ShopclerkError) -> "PortalContext":
        """A copy with which to render the page again, showing the error and what was typed."""
        known = partial(self.shop.extensions.translate.text, self.locale)
        if not isinstance(error, Refusal):
            return replace(self, problem=known(str(error)))
        words = {
            k: known(v) for k in ("role", "status", "field") if (v := str(error.values.get(k))) in _OWN_WORDS
        }
        return replace(self, problem=self.translate(error.template, **error.values | words))

    def field_value(self, name: str, otherwise: object = "") -> object:
        return self.form.raw(name) if self.problem and name in self.form.fields else otherwise

    def url(self, **changes: object) -> str:
        """This page with another query, back at its first page unless that is what changes."""
        query = {**self.request.query_params, "page": None, **changes}
        kept = urlencode({name: value for name, value in query.items() if value})
        return quote(self.request.scope["path"]) + (kept and f"?{kept}")

    def card(self, card: Card) -> Markup:
        return Markup(self.shop.renderer.card(card, self.locale))

    def local_time(self, moment: datetime) -> str:
        local = moment.astimezone(self.shop.settings.zone)
        this_year = local.year == datetime.now(local.tzinfo).year
        day = format_skeleton("MMMd" if this_year else "yMMMd", local.date(), locale=self.locale)
        return f"{day} {format_time(local, 'HH:mm', locale=self.locale)}"

    def remark(self, entry: AuditEntry) -> str:
        return remark_text(entry.action, entry.remark, self.locale)

    async def render(self, template: str, /, status: int = 0, **values: Any) -> Response:
        state, cookies = self.request.app.state, self.request.cookies
        menu = {
            heading: [await page.entry(self) for page in pages if self.principal.has_role(page.role)]
            for heading, pages in state.menu.items()
        }
        flash = unquote(cookies.get(_FLASH_COOKIE, ""))
        values["has_no_products"] = self.signed_in and not await self.shop.database.read_inline(_has_products)
        values["spending"] = await self.shop.usage.status()
        html = state.renderer.page(template, self.locale, ctx=self, menu=menu, flash=flash, **values)
        html = with_prefix(html, prefix_of(self.request))
        response = HTMLResponse(html, status or (400 if self.problem else 200))
        if flash:
            self.set_cookie(response, _FLASH_COOKIE, "", 0)
        # Another site's POST comes without the cookie, and must not sign anyone out by replacing it.
        if not cookies.get(SESSION_COOKIE) and not self.is_write:
            self.set_cookie(response, SESSION_COOKIE, self.secret)
        return response

    def redirect(self, url: str, flash: str = "", /, **values: object) -> Response:
        """Redirects. The next page shows `flash`, which is translated here."""
        response = RedirectResponse(url, 303)
        if flash:
            self.set_cookie(response, _FLASH_COOKIE, quote(self.translate(flash, **values), safe=""), 60)
        return response

    def download(self, name: str, content: bytes | str, media_type: str = "text/csv") -> Response:
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(content, media_type=media_type, headers=headers)

    def set_cookie(self, response: Response, name: str, value: str, seconds: int | None = None) -> None:
        secure, path = self.request.url.scheme == "https", f"{prefix_of(self.request)}/portal"
        response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True, samesite="lax")


def is_portal_url(url: str) -> bool:
    return re.fullmatch(r"/portal/[!-~]*", url) is not None


def _has_products(connection: Connection) -> bool:
    return connection.execute(select(products.c.id).where(LIVE).limit(1)).first() is not None


def csrf_token(secret: str, nonce: str = "") -> str:
    nonce = nonce or secrets.token_urlsafe(16)
    return f"{nonce}.{secret_hash(f'csrf {secret} {nonce}')}"


async def _open_context(request: Request) -> AsyncIterator[PortalContext]:
    try:
        yield await PortalContext.of(request)
    finally:
        await request.close()  # any form may bring files, and each has a temporary one


async def _with_form(ctx: Annotated[PortalContext, Depends(_open_context)]) -> PortalContext:
    request = ctx.request
    if not ctx.is_write:
        return ctx
    if checked := getattr(request.state, "form", None):  # a route's role is checked besides its page's
        return replace(ctx, form=checked)
    # SameSite lets a sibling domain through, and the shop's own site is usually one.
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden(_OUT_OF_DATE)
    form = FormData(await request.form(max_fields=5000))
    if token := request.headers.get("x-csrf-token"):  # a script's request: no form can set a header
        if not _is_valid_csrf(ctx, token):
            raise Forbidden(_OUT_OF_DATE)
    else:
        await _begin_submission(ctx, form)
    request.state.form = form
    return replace(ctx, form=form)


async def _begin_submission(ctx: PortalContext, form: FormData) -> None:
    submission = await Submission.of(ctx.shop.database, ctx.request, form)
    if _is_valid_csrf(ctx, form.raw("csrf")):
        return await submission.begin(ctx.request)
    # The second click on "Sign in" may come with the session that the first has just been given.
    first = await submission.response()
    if first and any(
        one.startswith(f"{SESSION_COOKIE}={ctx.secret};") for one in first.headers.getlist("set-cookie")
    ):
        raise RepeatedSubmission(first)
    raise Forbidden(_OUT_OF_DATE)


def _is_valid_csrf(ctx: PortalContext, token: str) -> bool:
    expected = csrf_token(ctx.secret, token.partition(".")[0])
    return hmac.compare_digest(secret_hash(token), secret_hash(expected))


def require_role(role: Role) -> Callable[[PortalContext], Awaitable[PortalContext]]:
    async def check(ctx: Annotated[PortalContext, Depends(_open_context)]) -> PortalContext:
        if not ctx.signed_in:
            raise BadToken(N_("You are signed out. Reload the page to sign in."))
        ctx.principal.require(role)
        return await _with_form(ctx)

    return check


Anyone = Annotated[PortalContext, Depends(_with_form)]
Viewer = Annotated[PortalContext, Depends(require_role("viewer"))]
Editor = Annotated[PortalContext, Depends(require_role("editor"))]
Approver = Annotated[PortalContext, Depends(require_role("approver"))]


class MenuEntry(NamedTuple):
    page: "PortalPage"
    is_current: bool
    waiting: int


@dataclass(frozen=True)
class PortalPage:
    """A page module's `PAGE`. Listed in portal.py's `MENU`, it is behind the sign-in and in the menu."""

    routes: APIRouter  # its prefix, under /portal, is where the menu leads
    title: str = ""  # in English; a page with none is not in the menu
    icon: str = ""  # an SVG path, 24 by 24
    role: Role = "viewer"  # the least that any of its routes takes
    waiting: Callable[[PortalContext], Awaitable[int]] | None = None  # a count to show beside the title

    @property
    def url(self) -> str:
        return f"/portal{self.routes.prefix or '/'}"

    async def entry(self, ctx: PortalContext) -> MenuEntry:
        path = ctx.request.url.path
        is_current = path == self.url or path.startswith(f"{self.url}/")
        return MenuEntry(self, is_current, await self.waiting(ctx) if self.waiting else 0)

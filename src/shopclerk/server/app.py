"""The HTTP server of one shop."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from shopclerk.core.cards import Renderer
from shopclerk.core.identity import GUEST, Principal
from shopclerk.core.languages.patterns import compile_deferred_patterns
from shopclerk.core.settings import Settings
from shopclerk.server.api import (
    conversation_routes,
    health_routes,
    merchant_routes,
    photo_routes,
    storefront_routes,
    visitor_routes,
)
from shopclerk.server.assets import SHORT_CACHE, STATIC, Assets
from shopclerk.server.http import (
    RateLimiter,
    RequestLog,
    TrustedProxies,
    add_error_handlers,
    refuse_deep_json,
)
from shopclerk.server.mcp import mcp_routes
from shopclerk.server.stock_alerts import stock_alert_routes
from shopclerk.shop import Shop

_CONVERSATIONS = re.compile("/api/(shopping|merchant)/conversations")


def create_app(shop: Shop, *, quickly: bool = False) -> FastAPI:
    """`quickly` leaves the portal and the large patterns to their first use, which then holds others up."""
    if not quickly:
        compile_deferred_patterns()
    shop.notifier.check()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        shop.start_jobs()
        yield
        await shop.finish()

    def shopper(token: str) -> Principal:
        return shop.verify_customer(token) if token else GUEST

    rates = RateLimiter(shop.rate_limits)
    app = FastAPI(
        title="shopclerk",
        version=version("shopclerk"),
        lifespan=lifespan,
        docs_url=None,  # these two pages load their scripts from outside hosts
        redoc_url=None,
        dependencies=[Depends(rates.check), Depends(refuse_deep_json)],
        telemetry={"exclude": _untraced, "operation_spans": False, "metrics": False, "logs": False},
    )
    _add_middleware(app, shop)
    app.include_router(conversation_routes(shop.shopping, shopper), prefix="/api/shopping")
    app.include_router(photo_routes(shop), prefix="/api/shopping")
    app.include_router(storefront_routes(shop))
    app.include_router(visitor_routes(shop))
    app.include_router(health_routes(shop))
    app.include_router(merchant_routes(shop), prefix="/api/merchant")
    _add_portal(app, shop, rates, deferred=quickly)
    app.include_router(mcp_routes(shop))
    app.include_router(stock_alert_routes(shop))

    @app.get("/static/extensions.css", include_in_schema=False)
    async def styles() -> Response:
        return Response(shop.extensions.styles, media_type="text/css", headers=SHORT_CACHE)

    assets = Assets(directory=STATIC)
    app.mount("/static", GZipMiddleware(assets))

    @app.get("/widget.js", include_in_schema=False)
    async def widget(request: Request) -> Response:
        return await assets.get_response("widget.js", request.scope)

    return app


def _add_portal(app: FastAPI, shop: Shop, rates: RateLimiter, deferred: bool) -> None:
    @cache
    def portal() -> FastAPI:
        from shopclerk.server.portal import create_portal

        return create_portal(shop, rates)

    async def on_first_visit(scope: Scope, receive: Receive, send: Send) -> None:
        await portal()(scope, receive, send)

    app.add_route("/portal", lambda _: RedirectResponse("/portal/"), include_in_schema=False)
    app.mount("/portal", on_first_visit if deferred else portal())


def _add_middleware(app: FastAPI, shop: Shop) -> None:
    """Innermost first."""
    add_error_handlers(app, shop)
    app.add_middleware(
        _AllowedOrigins,
        settings=shop.settings,
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["Authorization", "Content-Type", "Last-Event-ID"],
        expose_headers=["Retry-After", "X-Request-ID"],
        max_age=7200,
    )
    app.add_middleware(RequestLog)
    app.add_middleware(TrustedProxies, shop.settings.server.trusted_proxies)


def _untraced(scope: Scope) -> bool:
    """FastAPI's span for a request has its path and query. Elsewhere these hold tokens and search words."""
    return bool(scope.get("query_string")) or not _CONVERSATIONS.match(scope["path"])


class _AllowedOrigins(CORSMiddleware):
    """Reads the setting for each request, as it can change while the server runs."""

    def __init__(self, app: ASGIApp, /, settings: Settings, **options: Any) -> None:
        super().__init__(app, **options)
        self._settings = settings

    def is_allowed_origin(self, origin: str) -> bool:
        return origin in self._settings.origins


def add_preview(app: FastAPI, shop: Shop) -> FastAPI:
    """Adds the page at the root of `shopclerk serve`, to try the widget and copy its tag."""
    renderer = Renderer([Path(__file__).parent / "templates"], shop.settings.zone)

    @app.get("/", include_in_schema=False)
    async def preview(request: Request) -> HTMLResponse:
        products = (await shop.catalog.counts()).total
        values = {"shop": shop.settings, "mode": shop.mode, "products": products, "address": request.base_url}
        values["paused"] = await shop.customers_mode() != shop.mode
        return HTMLResponse(renderer.page("preview.html", shop.settings.locale, **values))

    return app

"""Errors as HTTP, always JSON with a code and a message, and the limits on a request's body."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from shopclerk.commerce.discounts import CodeUsedUp
from shopclerk.core.errors import (
    BadInput,
    BadToken,
    Busy,
    Forbidden,
    NotFound,
    Refusal,
    ShopclerkError,
    StorageUnavailable,
    TooFast,
    as_full_disk,
    explain_validation,
)
from shopclerk.core.languages.translation import LOCALES, N_, Locale, Translatable, translate
from shopclerk.core.text import clean
from shopclerk.server.http.logs import request_id
from shopclerk.shop import Shop

RETRY_SOON = {"Retry-After": "5"}
MAX_BODY = 64 * 1024
MAX_UPLOAD = 200 * 1024**2
# By how the path starts. These pages read a body only once they know that an approver sent it.
_LARGER_LIMITS = {
    "/portal/setup/upload": MAX_UPLOAD,
    "/portal/setup/": 1024**2,
    "/portal/reorder/suppliers/sheet": 8 * 1024**2,
    "/portal/reorder": 1024**2,
}
_LARGER_LIMITS["/api/platform/webhook"] = 2 * 1024**2  # a whole product, which a signature covers
# These routes read a body only from the holder of a conversation, and stop at their own limits.
_ATTACHING = re.compile("/api/(merchant/conversations/[^/]+/files|shopping/conversations/[^/]+/photos)")
_STATUS = {BadToken: 401, Forbidden: 403, NotFound: 404, Busy: 409, CodeUsedUp: 409, TooFast: 429}
_CODES = {400: BadInput.code, 404: NotFound.code, 405: "METHOD_NOT_ALLOWED", 413: "TOO_LARGE"}
_CRASHED = N_("Something went wrong on the server. Its log has the cause under {id}.")


@dataclass
class BodyLimit:
    """Starlette's limit, which by itself would answer a declared excess in plain text."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = Headers(scope=scope).get("content-length", "") if scope["type"] == "http" else ""
        if declared.isdecimal() and int(declared[:20]) > _limit(scope):
            await _error_response(413, _CODES[413], _too_large(scope))(scope, receive, send)
        else:
            await RequestBodyLimitMiddleware(self.app, _limit(scope))(scope, receive, send)


def _limit(scope: Scope) -> int:
    if _ATTACHING.fullmatch(path := scope.get("path", "")):
        return MAX_UPLOAD
    return next((size for start, size in _LARGER_LIMITS.items() if path.startswith(start)), MAX_BODY)


def _too_large(scope: Scope) -> str:
    return f"The request is over {_limit(scope) // 1024:,} KB. Send less."


def status_of(error: ShopclerkError) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)


def log_outage(shop: Shop, error: Exception, locale: Locale) -> str:
    """Logs the cause, and returns what a visitor is told. An OSError that is no full disk is raised again."""
    outage = as_full_disk(error) if isinstance(error, OSError) else error
    if not isinstance(outage, StorageUnavailable):
        raise error
    shop.database.outage_log.add(outage)
    return translate(locale, outage.for_visitors)


def _asked_locale(request: Request) -> Locale | None:
    """The widget sends its language as a bare code. A browser's own list of languages is not followed."""
    for_customers = "/api/shopping/" in request.url.path
    return LOCALES.get(request.headers.get("accept-language", "")) if for_customers else None


def add_error_handlers(app: FastAPI, shop: Shop) -> None:
    app.add_middleware(BodyLimit)

    @app.exception_handler(StorageUnavailable)
    @app.exception_handler(OSError)
    async def outage(request: Request, error: Exception) -> JSONResponse:
        message = log_outage(shop, error, _asked_locale(request) or shop.settings.locale)
        return _error_response(503, StorageUnavailable.code, message, RETRY_SOON)

    @app.exception_handler(ShopclerkError)
    async def shopclerk_error(request: Request, error: ShopclerkError) -> JSONResponse:
        headers = error.headers if isinstance(error, TooFast) else None
        text = Translatable(error.template, **error.values) if isinstance(error, Refusal) else str(error)
        message = translate.text(_asked_locale(request) or "en", text)
        return _error_response(status_of(error), error.code, message, headers)

    @app.exception_handler(Exception)
    async def crash(request: Request, error: Exception) -> JSONResponse:
        message = translate(_asked_locale(request) or "en", _CRASHED, id=request_id.get())
        return _error_response(500, "SERVER_ERROR", message, {"X-Request-ID": request_id.get()})

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        fix = "Send UTF-8 JSON with Content-Type: application/json, as /openapi.json describes it."
        return _error_response(
            400, BadInput.code, f"The request can't be read. {explain_validation(error.errors())} {fix}"
        )

    @app.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> JSONResponse:
        detail = _too_large(request.scope) if error.status_code == 413 else error.detail
        if isinstance(error.__cause__, RecursionError):  # too deep even to parse
            detail = _TOO_DEEP
        code = _CODES.get(error.status_code, ShopclerkError.code)
        return _error_response(error.status_code, code, detail, error.headers)


def _error_response(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"code": code, "message": clean(message)}, status, headers)


MAX_JSON_DEPTH = 20
_TOO_DEEP = f"The request's body is nested more than {MAX_JSON_DEPTH} deep. Flatten it."


async def refuse_deep_json(request: Request) -> None:
    """A dependency of every route, so that none can run out of stack on a body that FastAPI has parsed."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    takes_a_body = getattr(request.scope.get("route"), "body_field", None)
    if not (takes_a_body and media_type.endswith(("/json", "+json"))):
        return
    try:
        level: list[Any] = [await request.json()]
    except (ValueError, RuntimeError):  # it is empty, or was read as a form: validation says so
        return
    for _ in range(MAX_JSON_DEPTH):
        level = [inner for value in level for inner in _inside(value)]
    if any(isinstance(value, dict | list) for value in level):
        raise BadInput(_TOO_DEEP)


def _inside(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []

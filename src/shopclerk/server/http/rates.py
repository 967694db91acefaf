"""Which rate limit a request counts against."""

import logging
import re
import time

from fastapi import Request

from shopclerk.core.errors import TooFast
from shopclerk.engine.spending import RateLimits
from shopclerk.server.http.client import client_of
from shopclerk.server.http.logs import route_of

log = logging.getLogger(__name__)

_LOG_SECONDS = 60
# The first match decides. Checkout and a platform's calls are left out: one server makes those for
# every customer, and they check a signature before anything else.
_KINDS = {
    "conversations": re.compile(r"POST .*/conversations(/{id}/forks)?$"),
    "messages": re.compile(r"POST .*/conversations/{id}/messages$"),
    "clicks": re.compile(r"POST .*/(conversations/{id}/actions|mcp)$"),
    "history": re.compile(r"GET .*/conversations/{id}$"),
    "searches": re.compile(r"GET .*/(api/search|readyz)$"),
    "sign_ins": re.compile(r"POST .*/sign-in"),
    "visitors": re.compile(r".*/api/visitors"),
    "other": re.compile(r".*/(conversations|shopping|merchant|mcp|alerts)/"),
}


class RateLimiter:
    def __init__(self, limits: RateLimits) -> None:
        self._limits = limits
        self._quiet_until: dict[str, float] = {}  # by kind

    async def check(self, request: Request) -> None:
        """A dependency of every route."""
        asked = f"{request.method} {route_of(request.scope)}"
        kind = next((kind for kind, pattern in _KINDS.items() if pattern.match(asked)), None)
        if kind and (seconds := await self._limits.take(kind, client_of(request))):
            if time.monotonic() >= self._quiet_until.get(kind, 0):
                self._quiet_until[kind] = time.monotonic() + _LOG_SECONDS
                log.warning("A client is over `%s` in [server.per_minute], and is told to wait.", kind)
            raise TooFast(seconds)

"""Serves a stdio process's pages to the person at this machine, so that it needs no `serve` beside it."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from shopclerk.server.assets import STATIC
from shopclerk.server.http import add_error_handlers
from shopclerk.server.mcp import page_routes
from shopclerk.shop import Shop


class LoopbackServer(uvicorn.Server):
    def __init__(self, shop: Shop, home: str) -> None:
        app = FastAPI(openapi_url=None)
        add_error_handlers(app, shop)
        app.include_router(page_routes(shop, home))
        app.mount("/static", StaticFiles(directory=STATIC))
        quiet = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=2)
        super().__init__(quiet)
        listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        self._serving = asyncio.create_task(self.serve([listener]))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are for the whole process

    async def close(self) -> None:
        self.should_exit = True
        await self._serving

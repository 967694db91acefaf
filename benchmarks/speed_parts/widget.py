"""What Chromium fetches for the manual's snippet, and whether a host page waits for any of it."""

import asyncio
import gzip
import re

from playwright.async_api import Browser, Route

from benchmarks.speed_parts.rig import OURS, ROOT, Rig, table, verdict
from tests.support.browser import chromium

_PAINTED = "performance.getEntriesByName('first-contentful-paint').length && document.readyState != 'loading'"


async def run(rig: Rig) -> None:
    snippet = re.search(
        r'<script src="(.*?)/widget.js".*?</script>', (ROOT / "docs" / "widget.md").read_text()
    )
    async with rig.servers(OURS) as [server], chromium() as browser:
        html = f"<!doctype html><head>{snippet[0].replace(snippet[1], server.url)}</head><h1>A shop</h1>"
        went_on, bodies = await _load(browser, f"{server.url}/host", html)
    size = sum(len(gzip.compress(body)) for body in bodies) / 1000
    rows = [
        [
            f"All {len(bodies)} responses, each gzipped",
            f"{size:.1f} KB",
            f"Under 30 KB, {verdict(size < 30)}",
        ],
        [
            "The page is parsed and painted while the widget's server hangs",
            "yes" if went_on else "no",
            verdict(went_on),
        ],
    ]
    table("The widget", ["", "Measured", "Target"], rows)


async def _load(browser: Browser, url: str, html: str) -> tuple[bool, list[bytes]]:
    released, bodies, page = asyncio.Event(), [], await browser.new_page()

    async def hold(route: Route) -> None:
        await released.wait()
        response = await route.fetch()
        bodies.append(await response.body())
        await route.fulfill(response=response)

    await page.route("**", hold)
    await page.route(url, lambda route: route.fulfill(body=html, content_type="text/html"))
    await page.goto(url, wait_until="commit")
    painting = asyncio.create_task(page.wait_for_function(_PAINTED, timeout=0))
    went_on = bool((await asyncio.wait([painting], timeout=10))[0])
    released.set()
    await painting
    await page.locator(".launcher").click()
    await page.get_by_role("textbox").wait_for()
    await page.wait_for_load_state("networkidle")
    return went_on, bodies

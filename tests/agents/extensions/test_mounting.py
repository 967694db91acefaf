import asyncio
import re
import runpy
from contextlib import asynccontextmanager
from urllib.parse import urljoin, urlsplit

import httpx2
import pytest
from fastapi import Depends, FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse

from shopclerk import Principal, ShopclerkError, mount
from shopclerk.chat.turn import UserMessage, start_turn
from shopclerk.server.assets import STATIC
from shopclerk.server.portal.portal import PAGES
from shopclerk.testing import say
from tests.agents.extensions.test_proposals import propose
from tests.server.portal.client import Seen, bearer
from tests.support.shop import visit, write_shop
from tests.support.staff import HERE, Staff
from tests.test_docs import ROOT, blocks


def client_of(app, root_path=""):
    transport = httpx2.ASGITransport(app, root_path=root_path)
    return httpx2.AsyncClient(transport=transport, base_url="http://localhost", follow_redirects=True)


async def send_form(client, url, **fields):
    csrf = Seen(await client.get(url)).html.css_first("[name=csrf]").attributes["value"]
    return await client.post(url, data={"csrf": csrf} | fields)


@pytest.mark.parametrize("root_path", ["", "/behind-a-proxy"])
async def test_every_page_link_form_and_file_of_the_portal_stays_under_the_prefix(extended, root_path):
    shop, app, prefix = extended(assistant=HERE), FastAPI(), f"{root_path}/help/desk"
    mount(app, shop, "/help/desk")
    await Staff(shop).price("beanie", "25")
    await propose(shop, 30)
    await (await visit(shop)).ask("beanie", say("Hello."))
    async with client_of(app, root_path) as client:
        await send_form(client, f"{prefix}/portal/sign-in/{await shop.staff.add('owner', 'approver')}")
        assert {cookie.path for cookie in client.cookies.jar} == {f"{prefix}/portal"}
        due, seen = [prefix + page.url for page in PAGES if page.title], set()
        while due:
            if (path := urlsplit(url := due.pop()).path) in seen:
                continue
            seen.add(path)
            answer = await client.get(url)
            assert answer.url.path.startswith(prefix) and answer.status_code < 500, url
            assert answer.status_code == 200 or "/chat/" in url, url  # no chat has begun
            if "html" in answer.headers["content-type"]:
                assert "default-src 'none'" in answer.headers["content-security-policy"]
                links = re.findall(r'\s([\w-]+)="(/[^"]+)"', answer.text)
                assert [link for name, link in links if name != "value" and not link.startswith(prefix)] == []
                due += [link.replace("&amp;", "&") for name, link in links if name in ("href", "src")]
            elif path.endswith(".js"):
                due += [urljoin(url, name) for name in re.findall(r'from "(\.[^"]+)"', answer.text)]
    for part in ("/proposals/", "/listings/", "/conversations/", "/setup/site", "/extensions.css", "/log.js"):
        assert any(part in path for path in seen), part


def test_no_script_or_style_sheet_names_a_path_from_the_root():
    for file in (*STATIC.rglob("*.js"), *STATIC.rglob("*.css")):
        assert not re.search(r"""(?<!own\()(?<![$^]=)["'`(]/(?:portal|api|static)\b""", file.read_text()), (
            file
        )


async def test_redirects_and_the_addresses_that_staff_copy_have_the_prefix(shop):
    mount(app := FastAPI(), shop, "/help/")
    await shop.staff.add("owner", "approver")
    async with client_of(app) as client:
        assert (await client.get("/help/portal")).url.path == "/help/portal/sign-in"
        await send_form(client, f"/help/portal/sign-in/{await shop.staff.link('owner')}")
        assert (await client.get("/help/portal/sign-in?next=/portal/stock")).url.path == "/help/portal/stock"
        assert (await client.get("/help/portal/stock/")).url.path == "/help/portal/stock"
        assert "http://localhost/help/widget.js" in (await client.get("/help/portal/setup/site")).text
        added = await send_form(client, "/help/portal/staff", name="new", role="viewer")
        assert "http://localhost/help/portal/sign-in/" in added.text
        large = b"x" * 100_000
        assert (await client.post("/help/api/shopping/conversations", content=large)).status_code == 413
        assert (await client.post("/help/portal/setup/site", content=large)).status_code != 413


async def test_the_hosts_routes_errors_and_schema_are_left_alone(shop):
    app = FastAPI(exception_handlers={404: lambda *_: PlainTextResponse("The host's own", 404)})
    mount(app, shop)

    @app.post("/api/search")
    async def own(request: Request):
        return len(await request.body())

    async with client_of(app) as client:
        answer = await client.post("/api/search", content=b"x" * 100_000)
        assert answer.json() == 100_000 and "x-request-id" not in answer.headers
        assert (await client.get("/portal")).text == "The host's own"
        assert (await client.get("/shopclerk/nothing")).json()["code"] == "NOT_FOUND"
        assert (await client.get("/shopclerk/api/search?q=beanie")).json()["total"] == 1
    assert list(app.openapi()["paths"]) == ["/api/search"] and app.user_middleware == []


async def test_jobs_run_and_turns_end_inside_the_hosts_lifespan(shop):
    happened, working = [], asyncio.Event()

    @asynccontextmanager
    async def lifespan(app):
        happened.append("host started")
        yield {"pool": 1}
        happened.append("host stopped")

    async def chore():
        working.set()

    async def slowly(request):
        await asyncio.sleep(0.2)
        happened.append("answered")
        return say("Hello.")

    shop.jobs.chores.insert(0, (0.01, chore))
    shop.model.api.script = slowly
    mount(app := FastAPI(lifespan=lifespan), shop)
    async with app.router.lifespan_context(app) as state:
        await asyncio.wait_for(working.wait(), 30)
        conversation = await shop.shopping.start()
        await start_turn(conversation.wiring, conversation.session, UserMessage("Hi"))
    assert (state, happened) == ({"pool": 1}, ["host started", "answered", "host stopped"])


async def test_jobs_run_once_in_an_app_that_is_itself_mounted(shop):
    happened, working = [], asyncio.Event()

    async def chore():
        happened.append("started")
        working.set()
        try:
            await asyncio.Event().wait()
        finally:
            happened.append("stopped")

    shop.jobs.chores.append((1, chore))
    mount(inner := FastAPI(), shop)
    (outer := FastAPI()).mount("/site", inner)
    async with outer.router.lifespan_context(outer), client_of(outer) as client:
        for _ in range(2):
            assert (await client.get("/site/shopclerk/api/search?q=beanie")).json()["total"] == 1
        await asyncio.wait_for(working.wait(), 30)
        await shop.finish()
    assert happened == ["started", "stopped"]


async def test_the_manuals_host_signs_its_customer_in(tmp_path, monkeypatch):
    write_shop(tmp_path / "myshop")
    (tmp_path / "site.py").write_text(blocks(ROOT / "docs" / "python.md", "python")[1])
    monkeypatch.chdir(tmp_path)
    site = runpy.run_path("site.py")
    async with site["shop"] as shop, client_of(site["app"]) as client:
        assert (await client.get("/assistant/customer-token")).text == ""
        client.cookies["session"] = "made-up-session"
        token = await client.get("/assistant/customer-token")
        assert token.headers["cache-control"] == "no-store"
        chat = (await client.post("/assistant/api/shopping/conversations", headers=bearer(token.text))).json()
        assert (await shop.shopping.open(**chat)).session.principal.id == "c42"


async def test_another_site_gets_no_token_even_from_a_host_that_shares_everything(shop):
    def customer(id=Depends(lambda: "c42")):  # noqa: B008
        return Principal.customer(id)

    mount(app := FastAPI(), shop, customer=customer)
    app.add_middleware(CORSMiddleware, allow_origin_regex=".*", allow_credentials=True)
    async with client_of(app) as client:
        for origin, given in (("https://shop.example", True), ("https://other.example", False)):
            answer = await client.get("/shopclerk/customer-token", headers={"Origin": origin})
            assert bool(answer.text) == given


@pytest.mark.parametrize("prefix", ["", "/", "help", "/{shop}", "/a/../b"])
def test_a_prefix_must_be_a_plain_path(prefix):
    with pytest.raises(ShopclerkError, match="Give a prefix"):
        mount(FastAPI(), None, prefix)

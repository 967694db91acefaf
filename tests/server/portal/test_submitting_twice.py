"""The routes are read from the app, so a new form is covered as soon as it is mounted."""

import asyncio
import re
from pathlib import Path

import pytest
from sqlalchemy import select

from shopclerk.server.portal import portal, submissions
from shopclerk.server.portal.context import SESSION_COOKIE
from shopclerk.server.portal.tables import submissions as table
from tests.server.portal.client import Seen, portal_of
from tests.server.portal.test_access import portal_routes


async def twice(member, path, **fields):
    form = {"csrf": await member.csrf()} | fields
    posts = (member.client.post(path, data=form, follow_redirects=False) for _ in range(2))
    return await asyncio.gather(*posts)


async def test_no_route_that_writes_is_reached_without_the_check_for_a_repeat(shop, approver, monkeypatch):
    async def always_a_repeat(submission, request):
        raise submissions.RepeatedSubmission(submissions.Response(status_code=208))

    monkeypatch.setattr(submissions.Submission, "begin", always_a_repeat)
    writes = [(method, path) for method, path in portal_routes(shop) if method != "GET"]
    assert len(writes) > 30
    for method, path in writes:
        answer = await approver.client.request(method, path, data={"csrf": await approver.csrf()})
        assert answer.status_code == 208, path


def test_every_form_that_posts_is_made_by_the_macro_that_gives_it_a_token():
    pages = (Path(portal.__file__).parent / "templates").iterdir()
    assert [page.name for page in pages if re.search(r"method=.?post", page.read_text(), re.I)] == ["ui.html"]


async def test_a_repeat_gets_the_first_response_and_its_link_is_not_stored_readable(stored_shop):
    async with portal_of(stored_shop, "approver") as approver:
        first, second = await twice(approver, "/portal/staff", name="Sam", role="editor")
    assert (first.status_code, first.text) == (200, second.text)
    link = re.search(r"/portal/sign-in/([\w-]+)", first.text)[1]
    assert await stored_shop.staff.link_holder(link)
    assert link not in str(await stored_shop.database.read(lambda c: c.execute(select(table)).all()))


@pytest.mark.parametrize("first_arrived", [False, True])
async def test_a_double_click_on_a_one_time_link_signs_in(shop, stranger, first_arrived):
    path = f"/portal/sign-in/{await shop.staff.add('Sam', 'editor')}"
    form = {"csrf": await stranger.csrf()}
    before = dict(stranger.client.cookies)
    await stranger.client.post(path, data=form, follow_redirects=False)
    if not first_arrived:  # the browser drops the first request's response
        headers = {"Cookie": f"{SESSION_COOKIE}={before[SESSION_COOKIE]}"}
        stranger.client.cookies.clear()
    else:
        headers = {}
    assert Seen(await stranger.client.post(path, data=form, headers=headers)).path == "/portal/"


async def test_another_browser_is_not_given_the_response(shop, stranger):
    path = f"/portal/sign-in/{await shop.staff.add('Sam', 'editor')}"
    form = {"csrf": await stranger.csrf()}
    await stranger.client.post(path, data=form)
    async with portal_of(shop) as other:
        await other.csrf()
        assert (await other.client.post(path, data=form)).status_code == 403


async def test_other_fields_a_fresh_page_or_a_refusal_make_it_no_repeat(shop, approver):
    form = {"csrf": await approver.csrf(), "name": "Sam", "role": "editor"}
    assert (await approver.client.post("/portal/staff/role", data=form)).is_error
    await shop.staff.add("Sam", "viewer")

    async def role_after(form):
        await approver.client.post("/portal/staff/role", data=form)
        return next(one.role for one in await shop.staff.members() if one.name == "Sam")

    assert await role_after(form) == "editor"
    assert await role_after(form | {"role": "viewer"}) == "viewer"
    assert await role_after(form) == "viewer"
    assert await role_after(form | {"csrf": await approver.csrf()}) == "editor"


async def test_a_file_that_is_uploaded_twice_is_one_upload(approver):
    async def upload(content):
        files = {"file": ("list.csv", content)}
        return (await approver.client.post("/portal/setup/upload", data=form, files=files)).url.path

    form = {"csrf": await approver.csrf()}
    first = await upload(b"Name,Price\nMug,5\n")
    assert await upload(b"Name,Price\nMug,5\n") == first != await upload(b"Name,Price\nMug,6\n")


async def test_reloading_the_page_with_a_new_link_leaves_that_link_working(shop, approver):
    await shop.staff.add("Sam", "editor")
    form = {"csrf": await approver.csrf(), "name": "Sam"}
    pages = [Seen(await approver.client.post("/portal/staff/link", data=form)) for _ in range(2)]
    [link] = {page.html.css_first("#link").attributes["value"] for page in pages}
    assert await shop.staff.link_holder(link.rpartition("/")[2])

import asyncio

import pytest
from sqlalchemy import select

from shopclerk.core.attempts import attempts
from shopclerk.core.errors import Refusal
from shopclerk.core.staff.staff import TooManyAttempts
from shopclerk.core.staff.tables import staff_members, staff_passes
from shopclerk.server.portal.context import SESSION_COOKIE
from tests.server.portal.client import portal_of

PASSWORD = "a long made-up phrase"


async def set_password(portal, password=PASSWORD, **more):
    return await portal.post("/portal/account", **{"password": password, "again": password} | more)


async def sign_in(portal, name, password=PASSWORD, **more):
    return await portal.post("/portal/sign-in", name=name, password=password, **more)


async def test_a_link_survives_being_previewed_and_works_once(shop, stranger):
    path = f"/portal/sign-in/{await shop.staff.add('김 점장', 'editor')}"
    for _ in range(2):
        assert "Welcome, 김 점장" in (await stranger.get(path)).text
    before = stranger.client.cookies[SESSION_COOKIE]
    page = await stranger.post(path)
    assert page.all("h1") == ["Dashboard"] and stranger.client.cookies[SESSION_COOKIE] != before
    cookie = page.response.history[0].headers["set-cookie"].lower()
    assert all(part in cookie for part in ("httponly", "samesite=lax", "path=/portal"))
    async with portal_of(shop) as another:
        assert [(await another.get(path)).status, (await another.post(path)).status] == [410, 410]


async def test_the_cookie_is_secure_over_https(stranger):
    assert "Secure" in (await stranger.get("https://localhost/portal/sign-in")).response.headers["set-cookie"]


async def test_of_many_who_use_one_link_together_one_gets_in(stored_shop):
    link = await stored_shop.staff.add("one", "viewer")
    outcomes = await asyncio.gather(
        *(stored_shop.staff.use_link(link) for _ in range(8)), return_exceptions=True
    )
    assert sorted(type(outcome).__name__ for outcome in outcomes) == ["Refusal"] * 7 + ["str"]


async def test_links_and_sessions_expire_and_a_new_link_replaces_the_old(shop, viewer, travel):
    old, new = await shop.staff.link("viewer"), await shop.staff.link("VIEWER")
    assert not await shop.staff.link_holder(old) and not await shop.staff.signed_in(new)
    assert await shop.staff.link_holder(new)
    travel(hours=25)
    assert (
        not await shop.staff.link_holder(new) and (await viewer.get("/portal/audit")).path == "/portal/audit"
    )
    travel(days=15)
    assert (await viewer.get("/portal/audit")).path == "/portal/sign-in"


async def test_there_is_no_password_until_one_is_set_and_none_is_stored(shop, viewer, stranger):
    for guess in ("", "viewer"):
        assert "don’t match" in (await sign_in(stranger, "viewer", guess)).problem
    assert "12 to 200" in (await set_password(viewer, "short")).problem
    assert "differ" in (await set_password(viewer, again="another long phrase")).problem
    assert "is set" in (await set_password(viewer)).flash
    refused = await sign_in(stranger, PASSWORD, "viewer")
    assert (refused.status, refused.value("password")) == (400, "")

    asked = await stranger.get("/portal/listings", q="cap")
    assert (await sign_in(stranger, " Viewer", next=asked.value("next"))).all("tbody a") == ["Sun Cap"]
    with shop.database.reading() as connection:
        stored = str(
            [connection.execute(select(table)).all() for table in (staff_members, staff_passes, attempts)]
        )
    assert (
        "$argon2id$" in stored
        and PASSWORD not in stored
        and stranger.client.cookies[SESSION_COOKIE] not in stored
    )


async def test_changing_a_password_takes_the_current_one_and_signs_out_elsewhere(viewer, stranger):
    await set_password(viewer)
    await sign_in(stranger, "viewer")
    assert "current password" in (await set_password(stranger, "another long phrase", current="no")).problem
    assert "is set" in (await set_password(stranger, "another long phrase", current=PASSWORD)).flash
    assert (await viewer.get("/portal/")).path == "/portal/sign-in"
    assert (await sign_in(viewer, "viewer")).problem


async def test_guesses_are_limited_even_in_parallel_and_a_link_still_works(stored_shop, travel):
    staff = stored_shop.staff
    await staff.set_password(await staff.use_link(await staff.add("one", "viewer")), PASSWORD, "", "")
    guesses = (staff.use_password("one", "wrong", f"client {n}") for n in range(9))
    outcomes = await asyncio.gather(*guesses, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes].count(TooManyAttempts) == 4
    async with portal_of(stored_shop) as portal:
        refused = await sign_in(portal, "one")
        assert (refused.status, refused.response.headers["Retry-After"]) == (429, "900")
    assert await staff.use_link(await staff.link("one"))
    travel(minutes=16)
    assert await staff.use_password("one", PASSWORD, "client 1")


async def test_one_client_cannot_try_name_after_name(shop):
    for number in range(20):
        with pytest.raises(Refusal, match="match"):
            await shop.staff.use_password(f"name {number}", "wrong", "client")
    with pytest.raises(TooManyAttempts):
        await shop.staff.use_password("one more", "wrong", "client")


async def test_a_session_is_of_no_use_after_signing_out(shop, viewer):
    session = viewer.client.cookies[SESSION_COOKIE]
    assert (await viewer.post("/portal/account/sign-out")).flash == "You have signed out."
    assert not await shop.staff.signed_in(session) and not (await viewer.get("/portal/sign-in")).flash


@pytest.mark.parametrize(
    "wanted", ["https://elsewhere.example/portal/", "//elsewhere.example", "/portal/\r\nX: y"]
)
async def test_nobody_is_sent_outside_the_portal(viewer, wanted):
    answer = await viewer.client.get("/portal/sign-in", params={"next": wanted}, follow_redirects=False)
    assert answer.headers["location"] == "/portal/"


async def test_an_approver_adds_staff_but_cannot_lock_themselves_out(approver, stranger):
    added = await approver.post("/portal/staff", name="New <b>hand</b>", role="editor")
    link = added.html.css_first("#link").attributes["value"]
    assert "New <b>hand</b>" in (await stranger.post(link)).all(".side strong")

    again = await approver.post("/portal/staff", name="new <B>HAND</B>", role="viewer")
    assert "already" in again.problem and again.value("name") == "new <B>HAND</B>"
    assert "not a role" in (await approver.post("/portal/staff", name="other", role="boss")).problem
    for path in ("role", "remove"):
        assert (
            "another approver"
            in (await approver.post(f"/portal/staff/{path}", name="APPROVER", role="viewer")).problem
        )
    assert (
        "/portal/sign-in/"
        in (await approver.post("/portal/staff/link", name="new <b>hand</b>")).response.text
    )


@pytest.mark.parametrize(
    ("came_from", "back_to"),
    [
        ("/portal/listings/cap?draft=edit", "/portal/listings/cap?draft=edit"),
        ("/portal/proposals/1/reject", "/portal/proposals/1"),
        ("/portal/staff/link", "/portal/staff"),
        ("//elsewhere.example/portal/staff", "/portal/"),
    ],
)
async def test_a_form_sent_after_the_sign_in_expired_leads_back_to_its_page(
    shop, stranger, came_from, back_to
):
    referer = {"Referer": f"http://localhost{came_from}"}
    asked = await stranger.client.post("/portal/listings/cap", headers=referer)
    assert asked.url.params["next"] == back_to
    link = f"/portal/sign-in/{await shop.staff.add('Sam', 'approver')}"
    token = (await stranger.get(link)).html.css_first("[name=csrf]").attributes["value"]
    assert (await stranger.client.post(link, data={"csrf": token})).url.raw_path.decode() == back_to

"""The staff chat keeps its files, and its member can go back to an earlier one."""

from shopclerk.agents.attachments.uploads import add_upload
from shopclerk.core.identity import Principal
from shopclerk.testing import say
from tests.agents.attachments.test_uploads import arrival
from tests.server.portal.client import portal_of

EARLIER = "/portal/chat/earlier"


async def attach(shop, member, **files):
    url, headers = await member.chat()
    chat = await shop.merchant.open(url.rpartition("/")[2], headers["Authorization"].split()[1])
    await add_upload(chat, ", ".join(files), arrival(**files))
    return chat.id


async def ask(shop, member, text):
    """What the model was sent."""
    url, headers = await member.chat()
    shop.model.api.script = [say("Seen.")]
    await member.client.post(f"{url}/messages", json={"text": text, "client_id": text}, headers=headers)
    return shop.model.api.requests[-1].text


async def history(member):
    url, headers = await member.chat()
    return (await member.client.get(url, headers=headers)).json()


async def file(member, path):
    answer = await member.client.get(f"/portal/chat/files/{path}")
    return answer.content if answer.is_success else None


async def test_the_language_button_keeps_the_chat_and_its_files(shop, viewer):
    await attach(shop, viewer, notes=b"one")
    await viewer.post("/portal/language", language="ko")
    seen = await history(viewer)
    assert (seen["locale"], len(seen["entries"]), await file(viewer, "notes")) == ("ko", 1, b"one")


async def test_edit_and_resend_keeps_files_that_were_attached_later(shop, viewer):
    await attach(shop, viewer, early=b"old")
    await ask(shop, viewer, "first")
    await attach(shop, viewer, forgotten=b"late", early=b"new")
    await ask(shop, viewer, "second")
    await viewer.client.post(
        "/portal/chat/fork?client_id=first", headers={"X-CSRF-Token": await viewer.csrf()}
    )
    heard = await ask(shop, viewer, "again")
    assert "forgotten" in heard and "second" not in heard
    assert [entry["text"] for entry in (await history(viewer))["entries"]] == [None, None, "again"]
    assert [await file(viewer, path) for path in ("forgotten", "early", "early?as_of=1")] == [
        b"late",
        b"new",
        b"old",
    ]
    assert (await viewer.get(EARLIER)).all(".whole") == ["again", "first"]


async def test_a_new_chat_says_where_the_files_are_and_the_last_one_can_be_gone_back_to(stored_shop):
    shop = stored_shop
    async with portal_of(shop, "viewer") as viewer:
        first = await attach(shop, viewer, notes=b"one")
        await ask(shop, viewer, "first")
        assert "Earlier chats" in (await viewer.post("/portal/chat/new")).flash
        assert (await history(viewer))["entries"] == [] and await file(viewer, "notes") is None
        [row] = (await viewer.get(EARLIER)).all("main li")
        assert row.startswith("first Files: 1")

        left, headers = await viewer.chat()
        await viewer.post(EARLIER, id=first)
        assert (await viewer.client.get(left, headers=headers)).status_code == 404
        assert await file(viewer, "notes") == b"one" and "first" in await ask(shop, viewer, "more")
        async with portal_of(shop) as phone:
            await phone.post(f"/portal/sign-in/{await shop.staff.link('viewer')}")
            await phone.post(EARLIER, id=first)
            assert len((await history(phone))["entries"]) == len((await history(viewer))["entries"]) == 3


async def test_a_chat_is_listed_and_opened_for_its_member_alone(shop, viewer, approver):
    theirs = await attach(shop, viewer, notes=b"one")
    program = await shop.merchant.start(Principal.staff("approver", "approver"))
    await program.press("show_memory")
    await shop.staff.remove("viewer")
    async with portal_of(shop, "viewer") as namesake:
        for member, id in ((approver, theirs), (approver, program.id), (namesake, theirs)):
            assert not (await member.get(EARLIER)).all("main li")
            assert (await member.post(EARLIER, id=id)).status == 404
            member.client.cookies.set("shopclerk_chat", f"{id}.guess")
            assert await file(member, "notes") is None

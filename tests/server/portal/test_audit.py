"""The audit trail's page."""

import re

from sqlalchemy import update

from shopclerk.commerce.proposals.tables import proposal_lines
from tests.server.portal.client import portal_of
from tests.support.staff import APPROVER, Staff


async def test_an_entry_names_the_items_and_values_that_its_step_was_about(stored_shop):
    async with portal_of(stored_shop, "editor") as editor:
        id = (await editor.draft("ridge", "price", percent="-10")).path.rpartition("/")[2]
        await stored_shop.proposals.approve(APPROVER, id, lines=[2])
        rows = (await editor.get("/portal/audit")).html.css("main li")
        applied, approved, proposed = (
            [" ".join(p.text().split()) for p in row.css(".subject")] for row in rows
        )
        assert len(proposed) == 3 and applied == approved == [proposed[1]]
        assert re.fullmatch(r"Ridge.* \(M\) · Price \$120.00 → \$108.00", proposed[1])

        await editor.post("/portal/language", language="ko")
        for path in ("/portal/audit", f"/portal/proposals/{id}"):
            text = (await editor.get(path)).text
            assert "승인한 항목: 2" in text and "lines" not in text


async def test_the_trail_is_searched_by_item_sku_value_person_reason_and_kind(stored_shop):
    await Staff(stored_shop).restock("cap", 37)
    async with portal_of(stored_shop, "editor", "Min") as editor:
        await editor.draft("ridge", "price", percent="-10", reason="100% 재고정리")

        async def found(**query):
            return (await editor.get("/portal/audit", **query)).all("main li .whole")

        for words in ("RIDGE", "sku-ridge-L", "108", "min 재고", "%"):
            assert await found(q=words) == ["Price change"], words
        assert await found(q="sun cap") == await found(kind="restock") == ["Restock"]
        assert await found(q="cap min") == await found(q="ridge", kind="restock") == []
        page = await editor.get("/portal/audit", q="sku-ridge-L")
        assert "(L)" in page.all(".subject")[0]


async def test_values_are_found_in_any_script_and_case(stored_shop):
    async with portal_of(stored_shop, "editor") as editor:
        await editor.draft("ridge", "edit", title="Écran 방수 재킷")
        as_upgraded = update(proposal_lines).values(before="등산 재킷")
        await stored_shop.database.write(lambda connection: connection.execute(as_upgraded))
        for words in ("방수", "등산", "écran", "ÉCRAN"):
            assert (await editor.get("/portal/audit", q=words)).all("main li .whole"), words


async def test_changes_to_the_staff_are_audited_for_approvers_to_read(shop, approver, viewer):
    link = (await approver.post("/portal/staff", name="Sam: <b>", role="viewer")).html.css_first("#link")
    for path, role in (
        ("role", "editor"),
        ("role", "editor"),
        ("role", "king"),
        ("link", ""),
        ("remove", ""),
    ):
        await approver.post(f"/portal/staff/{path}", name="sam: <b>", role=role)
    page = await approver.get("/portal/audit")
    assert list(zip(page.all("main li .badge"), page.all("main li .subject"), strict=True))[:4] == [
        ("Removed from the staff", "Sam: <b>: Editor"),
        ("Sign-in link made", "Sam: <b>: Editor"),
        ("Role changed", "Sam: <b>: Viewer → Editor"),
        ("Added to the staff", "Sam: <b>: Viewer"),
    ]
    assert all(line.startswith("approver") for line in page.all(".byline")[:4])
    assert link.attributes["value"].rpartition("/")[2] not in page.response.text
    assert not (await viewer.get("/portal/audit")).all("main li")

"""The audit trail's page."""

from tests.support.staff import Staff


async def test_each_entry_names_what_it_is_about(shop, viewer):
    staff = Staff(shop)
    await staff.restock("ridge", 5)
    await staff.promote("ridge", 10)
    first = staff.items("ridge")[0]
    promotion, restock = (await viewer.get("/portal/audit")).all("main li .subject")
    assert first[0].product.title in restock and first[1].label in restock
    assert promotion == f"{restock} and 2 more"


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

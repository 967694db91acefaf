"""An import does what its check page said, or shows that page again."""

from tests.server.portal.setup.test_pages import checked, imported, portal, shop, upload  # noqa: F401
from tests.support.staff import Staff

# ruff: noqa: F811


async def load(portal, content):
    return await imported(portal, await checked(portal, await upload(portal, content)))


async def test_a_page_that_said_remove_0_removes_nothing_that_came_since(portal, shop):
    await load(portal, "ID,Name,Price\nmug,Mug,10\n")
    page = await checked(portal, await upload(portal, "ID,Name,Price\nmug,Mug,11\n"), replace="yes")
    assert "To remove0" in page.text
    await load(portal, "ID,Name,Price\npot,Pot,30\n")
    page = await imported(portal, page)
    assert "has changed since" in page.problem and "To remove1" in page.text
    assert [await Staff(shop).paid(id) for id in ("mug", "pot")] == ["10.00", "30.00"]
    await imported(portal, page)
    assert list(await shop.catalog.products(["mug", "pot"])) == ["mug"]


async def test_a_cost_sheet_goes_below_the_floor_only_with_a_tick(portal, shop):
    staff = Staff(shop)
    await load(portal, "SKU,Name,Price\nM1,Mug,10\n")
    await staff.approve(await staff.promote("M1", 30))
    page = await upload(portal, "SKU,Cost\nM1,8\n")
    assert "<h3>Mug</h3>" in page.response.text
    page = await imported(portal, await checked(portal, page))
    assert page.all("#below-floor td") == ["$7.00", "$8.00"] and staff.listing("M1").costs == {}
    page = await imported(portal, page, below_floor="yes")
    assert "The products are imported" in page.text and staff.listing("M1").costs["M1"].plain() == "8.00"


async def test_changes_are_listed_by_name_largest_first_and_kept_in_the_audit_trail(portal):
    head = "ID,Name,Price,Stock\n"
    await load(portal, head + "tent,Tent,900,2\njacket,<i>Jacket</i>,128.00,5\nmug,Mug,10,1\npot,Pot,30,1\n")
    sheet = head + "tent,Tent,1100,2\njacket,<i>Jacket</i>,12.80,5\nmug,Mug,10,0\nlid,Lid,,1\n"
    page = await checked(portal, await upload(portal, sheet), replace="yes")
    assert page.all("#differences summary") == [
        "Price 2",
        "Removed from the shop 1",
        "Stock 1",
        "New products 1",
    ]
    listed = ["<i>Jacket</i> Is this a typing slip? $128.00 → $12.80", "Tent $900.00 → $1,100.00"]
    listed += ["Pot", "Mug 1 → Out of stock", "Lid –"]
    assert page.all("#differences li") == listed and page.all("#unpriced li") == ["Lid"]
    assert (await portal.get("/portal/audit")).all(".rows strong") == ["Product import", "Staff"]

    assert (await imported(portal, page)).all("#differences li") == listed
    await load(portal, sheet)  # which changes nothing, and so leaves no entry
    trail = await portal.get("/portal/audit")
    assert len(trail.all(".rows > li")) == 3 and "approver" in trail.all(".byline")[0]
    assert trail.all(".rows summary")[0] == "mine.csv. New products: 1. Changes: 4."
    assert trail.all(".rows details p")[0] == "<i>Jacket</i> · Price: $128.00 → $12.80"


async def test_a_slip_is_listed_first_among_more_changes_than_fit_and_in_a_dated_sale(portal):
    def sheet(price, last, sale=""):
        rows = "".join(f"p{n},simple,Peg {n},{price},,\n" for n in range(250))
        head = "ID,Type,Name,Regular price,Sale price,Date sale price ends,Parent"
        return f"{head}\n{rows}last,simple,Last,{last},,\ncap,simple,Cap,20,{sale}\n"

    await load(portal, sheet(10, 10, "18,2099-01-01"))
    page = await checked(portal, await upload(portal, sheet(11, 1, "1.80,2099-01-01")))
    listed = page.all("#differences li")
    slips = [
        f"{name} Is this a typing slip? {move}"
        for name, move in (("Last", "$10.00 → $1.00"), ("Cap", "$18.00 → $1.80"))
    ]
    assert ([listed[0], listed[-1]], len(listed)) == (slips, 201)
    assert "not listed: 51" in page.text

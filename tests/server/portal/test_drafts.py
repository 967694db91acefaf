"""Each form that proposes a change by hand."""

from dataclasses import replace

import pytest

from tests.server.portal.client import Seen, live, prices
from tests.support.shop import LISTINGS, listing
from tests.support.staff import APPROVER, day

CAMPAIGN = {"name": "=Spring", "audience": "Everyone", "copy": "Come out.", "budget": "1,200"}


async def approve(approver, page):
    assert page.flash.startswith("Proposed."), page.problem
    assert (await approver.post(f"{page.path}/approve")).flash.startswith("Done.")


async def edit_form(portal, id):
    """The fields as a browser would send them, if nothing were typed."""
    page = await portal.get(f"/portal/listings/{id}", draft="edit")
    names = [field.attributes["name"] for field in page.html.css("main form [name]")]
    return {name: page.value(name).replace("\n", "\r\n") for name in names}


async def test_a_price_is_proposed_by_percent_or_by_variant(shop, editor, approver):
    page = await editor.draft("ridge", "price", percent="-10", reason="Slow", **{"price:ridge/L": "99.50"})
    assert page.all(".move") == ["$120.00 → $108.00"] * 2 + ["$120.00 → $99.50"]
    assert "Margin 88.9% → 87.6%" in page.text and "Reason: Slow" in page.text
    assert await prices(shop, "ridge") == ["120.00"] * 3
    await approve(approver, page)
    assert await prices(shop, "ridge") == ["108.00", "108.00", "99.50"]


@pytest.mark.parametrize(
    ("draft", "fields", "reason"),
    [
        ("price", {"price:cap/": "14.00"}, "at most 20% in 30 days"),
        ("price", {"price:cap/": "17,50"}, "not a number"),
        ("price", {"price:cap/": "NaN"}, "not a number"),
        ("price", {"price:cap/": "17.505"}, "more decimals"),
        ("price", {"percent": "999999999999"}, "at most 20%"),
        ("price", {"percent": "-5", "at": "2001-01-01T09:00"}, "in the future"),
        ("price", {"percent": "-5", "at": "9999-12-31T23:59"}, "not a date"),
        ("price", {"percent": ""}, "change nothing"),
        (
            "promotion",
            {"name": "A", "percent": "30", "starts_on": day(1), "ends_on": day(2)},
            "below its floor",
        ),
        (
            "promotion",
            {"name": "A", "percent": "5", "starts_on": day(2), "ends_on": day(1)},
            "before it starts",
        ),
        ("promotion", {"name": "A", "percent": "5", "starts_on": "soon", "ends_on": day(1)}, "not a date"),
        ("restock", {"units:cap/": "501"}, "The limit is 500"),
        ("restock", {"units:cap/": "1.5"}, "not a whole number"),
        ("edit", {"description": "Free shipping on this </textarea> cap."}, "protected"),
        ("edit", {"title": " "}, "needs a title"),
        ("edit", {"new_spec": "Brim"}, "both a name and a value"),
    ],
)
async def test_a_refusal_shows_on_the_form_with_what_was_typed(shop, editor, draft, fields, reason):
    typed = {name: str(value) for name, value in fields.items()} | {"reason": 'My "own" <words>'}
    page = await editor.draft("cap", draft, **typed)
    assert page.status == 400 and reason in page.all("form #problem")[0]
    assert {name: page.value(name) for name in typed} == typed
    assert (await shop.proposals.find(APPROVER))[0] == 0


async def test_a_refusal_is_in_the_members_language(editor):
    await editor.post("/portal/language", language="ko")
    page = await editor.draft("cap", "price", percent="-21")
    assert "$18.00" in page.problem and "at most" not in page.problem
    assert "승인자 권한" in (await editor.get("/portal/staff")).problem


async def test_a_promotion_shows_on_its_listing(shop, editor, approver):
    await approve(
        approver,
        await editor.draft("tent", "promotion", name="Camp", percent="10", starts_on=day(0), ends_on=day(3)),
    )
    assert await prices(shop, "tent") == ["314.10"]
    assert (await editor.get("/portal/listings/tent")).all(".banner a") == ["10% off"]


async def test_a_restock_is_proposed_from_a_listing_or_from_the_alerts(shop, editor, approver):
    await approve(
        approver, await editor.draft("ridge", "restock", **{"units:ridge/S": "6", "units:ridge/M": ""})
    )
    assert "Tick at least one" in (await editor.post("/portal/stock")).problem
    units = {"units:ridge/L": "7", "units:stove/": "many"}
    refused = await editor.post("/portal/stock", item=["ridge/L", "stove/"], **units)
    assert refused.value("units:stove/") == "many" and len(refused.all("[name=item][checked]")) == 2

    page = await editor.post("/portal/stock", item=["ridge/L"], **units | {"was:stove/": "many"})
    assert (await editor.get("/portal/stock")).all("tbody .badge") == ["Restock proposed"]
    await approve(approver, page)
    assert [variant.stock for variant in (await live(shop, "ridge")).product.variants] == [10, 9, 7]


async def test_an_edit_shows_which_words_change(shop, editor, approver):
    typed = {
        "description": "Oats, raisins and honey.",
        "tags": "snack\r\nsweet",
        "new_spec": "Size",
        "new_value": "40 g",
    }
    page = await editor.draft("bar", "edit", **await edit_form(editor, "bar") | typed)
    assert (page.all("del")[0], page.all("ins")) == ("Oats", ["Oats, raisins", "snack, sweet", "40 g"])
    await approve(approver, page)
    product = (await live(shop, "bar")).product
    assert (product.description, product.tags, product.specs) == (
        typed["description"],
        ("snack", "sweet"),
        {"Size": "40 g"},
    )


async def test_an_edit_holds_only_the_boxes_that_were_typed_in(shop, editor):
    awkward = {
        "description": " Two\r\nlines\u200b ",
        "tags": ("a, b", "c  d"),
        "specs": {"Care": "Wash\ncold"},
    }
    shop.catalog.load([listing("odd", "Odd  Sock", "20.00", "Socks", **awkward)])
    form = await edit_form(editor, "odd") | {"spec:Care": "Washcold"}  # a one-line box drops line breaks
    shop.catalog.load([listing("odd", "Renamed meanwhile", "20.00", "Socks", **awkward)])
    page = await editor.draft("odd", "edit", **form | {"brand": "Ours"})
    assert page.all(".change .detail") == ["Brand"]


async def test_the_longest_korean_description_fits_in_the_form(editor):
    fields = await edit_form(editor, "cap") | {"description": "가나다 " * 5000}
    answer = await editor.client.post(
        "/portal/listings/cap?draft=edit", files={k: (None, v) for k, v in fields.items()}
    )
    assert Seen(answer).flash.startswith("Proposed.")


async def test_a_listing_is_paused_and_reactivated(shop, editor, approver):
    for status in ("draft", "active"):
        form = await editor.get("/portal/listings/cap", draft="status")
        await approve(approver, await editor.draft("cap", "status", status=form.value("status")))
        assert (await live(shop, "cap")).status == status


async def test_a_listing_with_an_awkward_id_has_a_page_and_its_text_stays_text(shop, editor):
    id, title = "a/b?c=#d 한%41", "<script>alert(1)</script>"
    shop.catalog.load(
        [replace(LISTINGS["cap"], product=listing(id, title, "20.00", "Hats").product, costs={})]
    )
    link = (await editor.get("/portal/listings", q="script")).html.css_first("tbody a").attributes["href"]
    page = await editor.get(link)
    proposed = await editor.post(page.html.css_first("main form").attributes["action"], percent="5")
    assert page.all("h1") == proposed.all(".change a") == [title]
    assert not page.all("body script") + proposed.all("body script")


async def test_a_campaign_is_proposed_listed_and_exported(editor, approver):
    dates = {"starts_on": day(1), "ends_on": day(5)}
    refused = await editor.post("/portal/campaigns", **CAMPAIGN | dates | {"budget": "9000"})
    assert "The limit is $5,000.00" in refused.problem and refused.value("copy") == "Come out."
    await approve(approver, await editor.post("/portal/campaigns", **CAMPAIGN | dates))
    assert "=Spring Upcoming Come out." in (await editor.get("/portal/campaigns")).text
    sheet = (await editor.get("/portal/campaigns/campaigns.csv")).response
    assert (
        "'=Spring,Everyone,Come out.,1200.00" in sheet.text
        and "attachment" in sheet.headers["content-disposition"]
    )


async def test_a_quantity_typed_in_an_unticked_row_counts_and_a_suggested_one_does_not(editor):
    rows = {"units:ridge/L": "7", "was:ridge/L": "3", "units:stove/": "4", "was:stove/": "4"}
    [line] = (await editor.post("/portal/stock", **rows)).all(".change")
    assert "0 → 7" in line

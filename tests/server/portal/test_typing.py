"""What staff type into the portal's boxes, as they really type it."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest
from starlette.datastructures import ImmutableMultiDict

from shopclerk.catalog.store.tables import variants
from shopclerk.core.errors import Refusal
from shopclerk.server.portal.form import FormData
from tests.server.portal.client import live
from tests.server.portal.test_drafts import APPROVER, LISTINGS, day, listing


def read(typed, unit):
    form = FormData(ImmutableMultiDict(box=typed))
    return {"%": form.percent, "units": form.whole}.get(unit, lambda name: form.amount(name, unit))("box")


@pytest.mark.parametrize(
    ("typed", "unit", "number"),
    [
        *((typed, "%", "-10") for typed in ("-10%", "−10%", "– 10 %", "－１０％", "-10퍼센트")),
        *(
            (typed, "KRW", "500000")
            for typed in ("500,000원", "₩500,000", "50만원", "50만", "５０００００원")
        ),
        ("3만 5천 원", "KRW", "35000"),
        ("1.5만원", "KRW", "15000"),
        ("５００원", "KRW", "500"),
        ("$.99", "USD", "0.99"),
        ("1.250", "KWD", "1.25"),
        ("1,200개", "units", "1200"),
        ("20 pcs", "units", "20"),
    ],
)
def test_a_number_with_one_meaning_is_read(typed, unit, number):
    assert read(typed, unit) == Decimal(number)


@pytest.mark.parametrize(
    ("typed", "unit", "reason"),
    [
        ("500,000원", "USD", "not an amount in USD"),
        ("$5", "KRW", "not an amount in KRW"),
        ("10%", "USD", "not an amount in USD"),
        ("500.000", "KRW", "two ways"),
        ("€1.250", "EUR", "two ways"),
        *(
            (typed, "KRW", "not a number")
            for typed in ("3만5", "3~5만원", "5만 5만", "1,5만", "1.500만", "10²")
        ),
        ("$5", "%", "not a number"),
        ("10²", "%", "not a number"),
        ("2 boxes", "units", "not a number"),
    ],
)
def test_money_is_never_guessed_at(typed, unit, reason):
    with pytest.raises(Refusal, match=reason):
        read(typed, unit)


async def test_a_signed_percentage_moves_a_price_and_a_discount_may_have_a_minus(editor):
    assert "$18.00 → $16.20" in (await editor.draft("cap", "price", **{"price:cap/": "-10%"})).text
    assert "not an amount" in (await editor.draft("cap", "price", **{"price:cap/": "10%"})).problem
    days = {"starts_on": day(1), "ends_on": day(2)}
    assert "10% off" in (await editor.draft("tent", "promotion", name="A", percent="-10%", **days)).text
    code = await editor.post("/portal/codes", code="TENOFF", gives="percent", value="-10%", **days)
    assert "10% off" in code.text and not code.problem


async def test_part_of_a_sku_finds_its_listing_and_a_whole_one_only_its_own(shop, viewer):
    async def found(text):
        links = (await viewer.get("/portal/listings", q=text)).html.css("tbody th a")
        return sorted(link.attributes["href"].rpartition("/")[2] for link in links)

    assert await found("sku-RID") == await found("dge-M") == ["ridge"]
    longer = variants.update().where(variants.c.product_id == "cap").values(sku="SKU-ridge-M2")
    await shop.database.write(lambda connection: connection.execute(longer))
    assert (await found("dge-M"), await found("SKU-ridge-M")) == (["cap", "ridge"], ["ridge"])


async def test_a_category_or_brand_typed_in_another_case_is_the_one_that_the_catalog_has(shop, editor):
    async def proposed(**categories):
        edits = [(await live(shop, id), {"category": name}) for id, name in categories.items()]
        proposal = await shop.proposals.propose(APPROVER, shop.changes.copy.edit(edits), "")
        return [line.after for line in proposal.lines]

    def lamp(id, category):
        product = replace(listing(id, "Lamp", "20.00", category).product, brand="Glow", specs={"Watts": "5"})
        return replace(LISTINGS["cap"], product=product, costs={})

    shop.catalog.load(
        [lamp("a", "Éclairage"), lamp("b", "Éclairage"), lamp("c", "Camp > Fire"), lamp("d", "")]
    )
    assert await proposed(d="éCLAIRAGE") == ["Éclairage"]
    assert await proposed(a="camp>FIRE", b="camp > Stoves", d="CAMP > stoves") == [
        "Camp > Fire",
        *["Camp > Stoves"] * 2,
    ]
    assert await proposed(a="ÉCLAIRAGE", b="ÉCLAIRAGE") == ["ÉCLAIRAGE"] * 2  # all of it: a new name
    same = await editor.draft(
        "a", "edit", category="éclairage", brand="GLOW", new_spec="watts", new_value="5"
    )
    assert same.problem == "That would change nothing."


async def test_a_refusal_names_a_field_in_the_members_language(editor):
    await editor.post("/portal/language", language="ko")
    problem = (await editor.draft("cap", "edit", title="가" * 501)).problem
    assert "500" in problem and not re.search("[A-Za-z]", problem)

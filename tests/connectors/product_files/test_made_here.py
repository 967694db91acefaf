"""What was made by proposal outlasts an import, and reaches the file to upload."""

from dataclasses import replace
from decimal import Decimal

import pytest

from shopclerk.catalog.store import ListingFilter
from shopclerk.commerce.proposals import NewProduct, NewVariant
from shopclerk.connectors.product_files.imports import WouldOverwrite
from shopclerk.core.errors import Refusal
from tests.commerce.proposals.test_counts_and_costs import cost, count
from tests.commerce.proposals.test_new_products import KETTLE, create
from tests.commerce.proposals.test_translations import translate
from tests.commerce.purchasing.test_purchasing import order, receive, supply
from tests.connectors.product_files.test_imports import ELSEWHERE, owner_of, rows  # noqa: F401

# ruff: noqa: F811 - the fixture above

SHEET = "ID,SKU,Name,Price,Stock\nmug,M1,Mug,10,9\n"
SOURCES = {
    "plain": SHEET,
    "shopify": "Handle,Title,Variant SKU,Variant Price\nmug,Mug,M1,10.00\n",
    "woocommerce": "ID,Type,SKU,Name,Published,Regular price,Parent\n1,simple,M1,Mug,1,10.00,\n",
}


async def listings(owner):
    _, found = await owner.shop.database.read(owner.shop.listings.find, ListingFilter())
    return {one.product.id: one for one in found}


async def test_an_import_neither_loses_a_draft_nor_adds_it_again(owner_of):
    owner = owner_of()
    await owner.load(SHEET)
    id, key = await create(owner, KETTLE)
    await owner.approve(id)
    await owner.approve(await translate(owner, key, "es", {"title": "Tetera"}))
    assert (await owner.load(SHEET, replace=True, dry_run=True)).removed == []
    await owner.load(SHEET, replace=True)
    assert {*await listings(owner)} == {"mug", key}

    await owner.load(SHEET + "k9,KET-1,Trail Kettle 1 L,31,5\n")
    found = await listings(owner)
    assert ({*found}, found["k9"].status) == ({"mug", "k9"}, "draft")
    assert [one.plain() for one in found["k9"].costs.values()] == ["12.00"]
    await owner.approve(await owner.propose(owner.changes.copy.set_status([found["k9"]], "active")))
    assert "k9" in await owner.shop.catalog.products(["k9"])
    await owner.load(SHEET, replace=True, approved="overwrite")  # it is the file's now
    assert {*await listings(owner)} == {"mug"}


@pytest.mark.long
@pytest.mark.parametrize("format", SOURCES)
async def test_the_file_of_new_products_reads_back_as_drafts_and_closes_the_proposal(owner_of, format):
    owner = owner_of(ELSEWHERE)
    await owner.load(SOURCES[format])
    sizes = tuple(NewVariant(sku=f"T-{s}", options={"Size": s}, price=Decimal("9.50"), stock=2) for s in "SM")
    tee = NewProduct(title="Tee, plain", description="Soft & light.", brand="Acme", variants=sizes)
    id, _ = await create(owner, replace(KETTLE, images=("https://s.example/k.jpg",)), tee)
    assert await owner.approve(id) == "to_upload"
    content = owner.exported()[f"new-products-{format}.csv"]
    assert not (await owner.load(content)).skipped
    _, kettle, made = (await listings(owner)).values()
    assert (await owner.status(id), kettle.status, made.status) == ("applied", "draft", "draft")
    assert (kettle.product.images, [one.plain() for one in kettle.costs.values()]) == (
        ("https://s.example/k.jpg",),
        ["12.00"],
    )
    assert (made.product.title, made.product.description) == (tee.title, tee.description)
    assert [(v.sku, v.label, v.price.plain(), v.stock) for v in made.product.variants] == [
        ("T-S", "S", "9.50", 2),
        ("T-M", "M", "9.50", 2),
    ]


async def test_a_cost_and_a_count_are_exported_and_an_older_file_asks_before_it_overwrites_them(owner_of):
    owner, costed = owner_of(), "ID,SKU,Name,Price,Stock,Cost\nmug,M1,Mug,10,9,4\n"
    await owner.load(costed)
    await owner.approve(await cost(owner, "mug", 5))
    await owner.approve(await count(owner, "mug", 6))
    assert rows(owner.exported()["changes-plain.csv"])[1] == ["mug", "M1", "Mug", "10", "6", "5"]
    with pytest.raises(WouldOverwrite) as raised:
        await owner.load(costed)
    assert {one.field for one in raised.value.conflicts} == {"cost", "stock"}
    await owner.load(costed, approved="keep")
    await owner.load(SHEET.replace(",9", ",6"), replace=True)
    [(listing, variant)] = owner.items("mug")
    assert (listing.costs[variant.id].plain(), variant.stock) == ("5.00", 6)


async def test_what_was_ordered_of_a_draft_is_still_awaited_once_a_file_gives_it_another_id(owner_of):
    owner = owner_of()
    await owner.load(SHEET)
    await owner.approve((await create(owner, KETTLE))[0])
    await owner.approve(await order(owner, "KET-1", 40))
    await supply(owner, "KET-1", supplier="Tin Co")
    await owner.load(SHEET + "k9,KET-1,Trail Kettle,30,5\n")
    assert [(i.sku, s.supplier) for i, s in await owner.shop.purchasing.supplies()] == [("KET-1", "Tin Co")]
    with pytest.raises(Refusal, match="540 units on order"):
        await order(owner, "KET-1", 500)
    await owner.approve(await receive(owner))
    assert owner.items("k9")[0][1].stock == 45


async def test_a_files_suppliers_are_previewed_and_overwrite_approved_ones_only_if_told_to(owner_of):
    async def terms():
        return {i.sku: (s.supplier, s.lead_days) for i, s in await owner.shop.purchasing.supplies()}

    owner, sheet = owner_of(), "ID,SKU,Name,Price,Supplier,Lead time\nmug,M1,Mug,10,Acme,{}\n"
    await owner.load(sheet.format(5))
    await owner.approve(await order(owner, "M1", 1))
    await supply(owner, "M1", supplier="Potters")
    report = await owner.load(sheet.format(9), dry_run=True)
    assert [(c.item, c.approved, c.in_file) for c in report.conflicts] == [("Mug", "Potters", "Acme")]
    assert [(d.kind, d.old, d.new) for d in report.differences] == [
        ("supplier", "Potters", "Acme"),
        ("lead_days", "5", "9"),
    ]
    assert [row.row for row in (await owner.load(sheet.format("soon"), dry_run=True)).skipped] == [2]
    with pytest.raises(WouldOverwrite):
        await owner.load(sheet.format(9))
    assert await terms() == {"M1": ("Potters", 5)}
    await owner.load(sheet.format(9), approved="keep")
    assert await terms() == {"M1": ("Potters", 9)}
    await owner.load(sheet.format(9), approved="overwrite")
    assert await terms() == {"M1": ("Acme", 9)}
    assert not (await owner.load(sheet.format(9))).differences

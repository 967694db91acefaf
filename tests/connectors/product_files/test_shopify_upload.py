"""The files for Shopify's importer have the approved values, and only what it requires beside them."""

import pytest

from tests.connectors.product_files.test_imports import ELSEWHERE, owner_of, rows  # noqa: F401
from tests.support.staff import APPROVER

# ruff: noqa: F811 - the fixture above

COLOR = "product.metafields.shopify.color-pattern"
HEADER = (
    "Handle,Title,Vendor,Published,Option1 Name,Option1 Value,Option1 Linked To,Variant Inventory Qty,"
    f"Variant Price,Image Src,Color ({COLOR}),Status\n"
)
EXPORT = HEADER + (
    f'tee,Tee,Acme,true,Color,red,{COLOR},4,"$20,00",,red; blue,active\n'
    "tee,,,,,blue,,6,20.00,,,\n"
    "tee,,,,,,,,,https://s.example/a.jpg,,\n"
    "cap,Cap,Acme,false,Title,Default Title,,1,9.00,,,draft\n"
    "mug,Mug,Acme,true,Title,Default Title,,1,5.00,,,active\n"
    "pot,Pot,Acme,true,Size,big,product.metafields.custom.size,1,5.00,,,active\n"
)


@pytest.fixture
async def owner(owner_of):
    owner = owner_of(ELSEWHERE)
    await owner.load(EXPORT)
    return owner


def files(owner):
    """Those for Shopify, and the product and field of each change that is left to do by hand."""
    found = {name: rows(content) for name, content in owner.exported().items()}
    by_hand = [(row[1], row[5]) for row in found.pop("changes-by-hand.csv", [])[1:]]
    return list(found.values()), by_hand


async def test_each_product_comes_with_its_own_changed_columns_and_no_others(owner):
    await owner.approve(await owner.edit("tee", {"title": "Soft Tee"}))
    await owner.approve(await owner.edit("mug", {"brand": "Birch"}))
    assert files(owner) == (
        [
            [["Handle", "Title"], ["tee", "Soft Tee"]],
            [["Handle", "Title", "Vendor"], ["mug", "Mug", "Birch"]],
        ],
        [],
    )


async def test_a_price_comes_with_the_options_and_what_they_are_linked_to(owner):
    price = await owner.price("tee", "18")
    await owner.approve(price)
    [export] = owner.imports.export(APPROVER)
    assert export.changes == 2
    assert rows(export.content) == [
        [
            "Handle",
            "Title",
            "Option1 Name",
            "Option1 Value",
            "Option1 Linked To",
            "Variant Price",
            f"Color ({COLOR})",
        ],
        ["tee", "Tee", "Color", "red", COLOR, "18.00", "red; blue"],
        ["tee", "", "", "blue", "", "18.00", ""],
    ]
    await owner.load(export.content)
    assert await owner.status(price) == "applied" and owner.exported() == {}


async def test_what_a_file_could_not_do_harmlessly_is_left_to_do_by_hand(owner):
    one = owner.changes.prices.change([(owner.items("tee")[1], owner.changes.prices.money("18").amount)])
    for id in (
        await owner.propose(one),  # the other variant would be repriced or deleted
        await owner.restock("tee", 5),
        await owner.edit("cap", {"title": "Wool Cap"}),  # the draft would be activated
        await owner.edit("mug", {"title": "=Mug()", "brand": "Birch"}),  # the old title would come back
        await owner.price("pot", "4.50"),  # the option's metafield would be missing
    ):
        assert await owner.approve(id) == "to_upload"
    uploads, by_hand = files(owner)
    assert uploads == []
    assert set(by_hand) == {
        ("tee", "price"),
        ("tee", "units to add"),
        ("cap", "title"),
        ("mug", "title"),
        ("mug", "brand"),
        ("pot", "price"),
    }
    reasons = {(row[1], row[5]): row[-1] for row in rows(owner.exported()["changes-by-hand.csv"])}
    for change, words in {
        ("tee", "price"): "Only some of its variants",
        ("tee", "units to add"): "undo the sales",
        ("cap", "title"): "not on sale",
        ("mug", "title"): "formula",
        ("pot", "price"): "metafield",
    }.items():
        assert words in reasons[change]


async def test_a_title_or_options_are_never_put_back_from_an_old_import(owner, travel):
    await owner.approve(await owner.edit("tee", {"title": "Soft Tee"}))
    await owner.approve(await owner.price("mug", "4.50"))
    travel(hours=2)
    assert files(owner) == ([], [("tee", "title"), ("mug", "price")])  # the tee may be a draft by now
    await owner.load(EXPORT.replace("mug,Mug", "mug,Large Mug"))
    uploads, by_hand = files(owner)
    assert (uploads[1][1], by_hand) == (["mug", "Large Mug", "Title", "Default Title", "", "4.50"], [])


@pytest.mark.parametrize(
    "later",
    [
        "ID,Name,Stock\nmug,Large Mug,1\n",
        "ID,Status\nmug,draft\n",
        HEADER + "mug,Mug,Acme,false,Title,Default Title,,1,5.00,,,active\n",
        HEADER + "mug,Mug,Acme,true,Title,Default Title,,1,5.00,,,active\nmug,,,,,big,,1,6,,,,,,x\n",
        "Handle,Title,Option1 Name,Option1 Value,Variant Price\nmug,Mug,Title,Default Title,5\n",
        "Handle,Title,Variant Price,Status\nmug,Mug,5,active\n",
    ],
    ids=["renamed", "drafted", "unpublished", "unread variant", "no status", "no options"],
)
async def test_a_price_goes_by_hand_if_the_last_export_may_not_be_the_whole_truth(owner, later):
    await owner.load(later)
    await owner.approve(await owner.price("mug", "4.50"))
    assert files(owner) == ([], [("mug", "price")])


OLD_HEADER = (
    "Handle,Title,Published,Option1 Name,Option1 Value,Variant Inventory Tracker,Variant Inventory Policy,"
    "Variant Price"
)


@pytest.mark.parametrize(
    ("more", "published", "reason"),
    [("", "true", ""), ("", "false", "not on sale"), (",Product Category", "true", "no Status")],
    ids=["published", "hidden", "a newer export with its Status deleted"],
)
async def test_an_export_from_before_statuses_carries_what_is_published(owner_of, more, published, reason):
    owner = owner_of(ELSEWHERE)
    await owner.load(f"{OLD_HEADER}{more}\nmug,Mug,{published},Title,Default Title,,deny,5.00\n")
    await owner.approve(await owner.price("mug", "4.50"))
    [(name, content)] = owner.exported().items()
    assert name == ("changes-by-hand.csv" if reason else "changes-shopify.csv")
    assert (reason or "4.50") in rows(content)[1][-1]

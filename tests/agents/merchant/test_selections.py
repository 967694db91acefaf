"""Proposals for a list that the server works out."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from shopclerk.commerce.proposals import PriceRule
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.support.shop import calls, listing
from tests.support.staff import HERE, Staff, day

DATES = {"name": "Sale", "starts_on": str(day(1)), "ends_on": str(day(7))}


@pytest.fixture
def staff(open_shop):
    return Staff(open_shop(assistant=HERE))


def without_sku(id, price, **details):
    one = listing(id, id.title(), price, "Decor", **details)
    variants = tuple(replace(variant, sku="") for variant in one.product.variants)
    return replace(one, product=replace(one.product, variants=variants))


async def propose(staff, tool, **arguments):
    """The proposal's card, the rows of the left-out card, and the answer."""
    chat = await staff.chat()
    answer = await chat.ask(
        "Go", call(tool, reason="R", message="All done.", done=True, **arguments), say("No.")
    )
    left_out = [row for card in answer.cards("file_table") for row in card["rows"]]
    return next(iter(answer.cards("proposal")), None), left_out, answer


def changes(card):
    return {f"{row['title']} {row['label']}".strip(): row["after"] for row in card["rows"]}


async def test_a_categorys_slow_movers_are_marked_down_in_one_round(staff):
    slow = [without_sku(f"vase{n}", "30.00") for n in range(120)]
    staff.shop.catalog.load([*slow, without_sku("thin", "14.00"), without_sku("gone", "30.00", stock=0)])
    selection = {"category": "decor", "stock": "slow"}
    card, left_out, answer = await propose(
        staff, "propose_promotion", percent_off=15, selection=selection, **DATES
    )

    assert card["source"] == "List: category decor, slow movers. Items: 121, left out: 1, unchanged: 0."
    assert [row[-1] for row in left_out] == ["Thin would sell for $11.90, below its floor of $13.37."]
    assert answer.text == "Proposed for 120 of 121 items. Left out, each with its reason: 1."
    assert await staff.approve(card["id"]) == "applied"


async def test_a_query_and_a_saved_report_name_items_that_have_no_sku(staff):
    staff.shop.catalog.load([without_sku("vase", "30.00"), without_sku("bowl", "50.00")])
    sql = "SELECT variant_id FROM listings WHERE category = 'Decor' UNION ALL SELECT 'invented'"
    rule = {"percent": 5, "ending": ".99"}
    card, left_out, _ = await propose(staff, "propose_price_change", selection={"sql": sql}, rule=rule)
    assert changes(card) == {"Vase": "$31.99", "Bowl": "$52.99"} and left_out[0][1] == "invented"

    saving = ("find_listings", {"category": "Decor", "save_as": "decor.csv"})
    pausing = (
        "propose_status_change",
        {"selection": {"file": "decor.csv"}, "status": "paused", "reason": "R"},
    )
    answer = await (await staff.chat()).ask("Go", calls(saving, pausing), say("Proposed."))
    assert changes(answer.cards("proposal")[0]) == {"Vase": "Hidden", "Bowl": "Hidden"}


async def test_rules_for_stock_and_tags(staff):
    card, left_out, _ = await propose(staff, "propose_restock", selection={"query": "Ridge"}, up_to=9)
    assert changes(card) == {"Ridge Jacket S": "9", "Ridge Jacket L": "9"} and not left_out
    card, left_out, _ = await propose(staff, "propose_restock", selection={"category": "Kitchen"}, add=3)
    assert changes(card) == {"Pocket Stove": "3"} and "doesn't count the stock" in left_out[0][-1]

    staff.shop.catalog.load([without_sku("vase", "30.00", tags=("New", "Glass"))])
    rule = {"add_tags": ["sale", "glass"], "remove_tags": ["new"]}
    card, _, answer = await propose(staff, "propose_listing_edit", selection={"category": "Decor"}, rule=rule)
    assert changes(card) == {"Vase": "Glass, sale"} and answer.text == "All done."


async def test_a_rule_is_not_lost_beside_handles(staff):
    def tag_the_cap(request):
        [handle, *_] = re.findall(r"p_\w+(?= \| Sun Cap)", request.text)
        return call("propose_listing_edit", items=[{"id": handle}], rule={"add_tags": ["sun"]}, reason="R")

    answer = await (await staff.chat()).ask("Tag the Sun Cap", tag_the_cap, say("Proposed."))
    assert changes(answer.cards("proposal")[0]) == {"Sun Cap": "sun"}


async def test_one_sold_out_size_does_not_pause_its_product(staff):
    card, left_out, _ = await propose(
        staff, "propose_status_change", selection={"stock": "out"}, status="paused"
    )
    assert changes(card) == {"Pocket Stove": "Hidden"} and "Only some of its variants" in left_out[0][-1]


async def test_what_is_archived_is_not_reactivated_unasked(staff):
    staff.shop.catalog.load(
        [without_sku("old", "30", status="archived"), without_sku("new", "30", status="draft")]
    )
    selection = {"category": "Decor"}
    card, left_out, _ = await propose(staff, "propose_status_change", selection=selection, status="active")
    assert changes(card) == {"New": "On sale"} and left_out[0][-1] == "It is archived."


@pytest.mark.parametrize(
    ("ending", "current", "wanted", "price"),
    [
        (".99", "20", "21", "20.99"),
        ("0.99", "10.00", "10.20", "10.99"),  # 9.99 is nearer, but a cut
        (".99", "9.99", "9.79", "8.99"),
        (".99", "12.30", "12.30", "11.99"),
        ("9.99", "100", "104", "109.99"),
        ("900", "30000", "31500", "31900"),
        (".00", "19.99", "22.40", "22"),
    ],
)
def test_an_ending_keeps_a_changes_direction(ending, current, wanted, price):
    assert PriceRule(ending=ending).with_ending(Decimal(wanted), Decimal(current)) == Decimal(price)


def test_a_rule_is_one_way_to_a_price(staff):
    def price(**rule):
        return staff.changes.prices.by_rule(staff.items("cap")[0], PriceRule(**rule)).lines[0].after

    assert price(margin=Decimal(30)) == "19.1" and price(margin=Decimal(30), ending=".99") == "19.99"
    assert price(amount=Decimal(-2)) == "16"
    for rule in ({}, {"percent": 1, "amount": 1}, {"ending": "x"}, {"margin": 100}, {"amount": -18}):
        with pytest.raises(Refusal):
            price(**rule)

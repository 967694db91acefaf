import re
from dataclasses import replace

import pytest

from shopclerk.commerce.proposals.card import proposal_card
from shopclerk.core.errors import Refusal
from shopclerk.testing import call, say
from tests.agents.attachments.made import give, table
from tests.support.shop import listing
from tests.support.staff import EDITOR, HERE, VIEWER, Staff


async def propose(chat, change, *rows):
    await give(chat, "new.csv", ["SKU", "new"], *rows)
    tool = {"price": "propose_price_change", "restock": "propose_restock"}.get(change, "propose_listing_edit")
    rule = {"rule": {"column_is": change}} if tool == "propose_listing_edit" else {}
    asked = call(tool, selection={"file": "new.csv", "column": "new"}, reason="New costs", **rule)
    answer = await chat.ask("Go", asked, say("Done."))
    return next(iter(answer.cards("proposal")), None), chat.last.results[0].text


async def refusals(chat):
    path = re.findall(r"left-out[-\w]*\.csv", chat.last.results[-1].text)[-1]
    return {int(row[0]): row[-1] for row in (await table(chat, path))[1:]}


def with_sku(id, sku):
    one = listing(id, id, "20.00", "Odd")
    return replace(one, product=replace(one.product, variants=(replace(one.product.variants[0], sku=sku),)))


async def test_bad_rows_are_refused_one_by_one_and_the_rest_are_proposed(open_shop, database_url):
    staff = Staff(open_shop(assistant=HERE, database_url=database_url))
    staff.shop.catalog.load([with_sku("a", "TWIN"), with_sku("b", "TWIN"), with_sku("c", "")])
    chat = await staff.chat()
    card, told = await propose(
        chat,
        "price",
        ["sku-CAP-", "19.00"],
        ["", "21.00"],
        ["beanie/", "25.00"],
        ["TWIN", "21.00"],
        ["SKU-mug-", "61.00"],
        ["sku-mug-", "62.00"],
        ["SKU-tent-", "500.00"],
        ["SKU-stove-", "1.00"],
        ["SKU-ridge-S", "1,250"],
        ["SKU-ridge-M", "121.005"],
        ["SKU-ridge-L", "120"],
    )
    assert await refusals(chat) == {
        3: "The SKU is blank.",
        4: "No listing has this SKU.",
        5: "2 items have this SKU.",
        6: "Another row is for the same item.",
        7: "Another row is for the same item.",
        8: "Dome Tent may move at most 20% in 30 days, from $349.00.",
        9: "Pocket Stove would sell for $1.00, below its floor of $13.37.",
        10: "“1,250” is not a number. Write it like 1250 or 12.50.",
        11: "121.005 has more decimals than USD allows.",
    }
    assert "Of 11 items, 1 are proposed, 9 were left out and 1 would change nothing." in told
    assert ".csv | 9 rows | columns: row, sku, title, variant, value, reason" in told
    assert "Items: 11, left out: 9" in card["source"] and staff.list_prices("cap") == ["18.00"]
    assert await staff.approve(card["id"]) == "applied" and staff.list_prices("cap") == ["19.00"]


async def test_a_file_has_a_larger_limit_and_applies_and_undoes_once(open_shop):
    staff = Staff(open_shop(assistant=f"{HERE}\n[limits]\nitems = 2\nfile_items = 30"))
    staff.shop.catalog.load(listing(f"n{n}", f"Item {n}", "20.00", "Bulk") for n in range(31))
    chat, rows = await staff.chat(), [[f"SKU-n{n}-", "22.00"] for n in range(31)]
    card, told = await propose(chat, "price", *rows)
    assert not card and "at most 30 items" in told

    card, _ = await propose(chat, "price", *rows[:30])
    assert (await propose(chat, "price", *rows[:30]))[0]["id"] == card["id"]
    assert (card["summary"], card["more_rows"]) == ("30 up, 0 down, by +10% to +10%", 25)
    await staff.approve(card["id"], lines=[1, *range(3, 31)])
    with pytest.raises(Refusal, match="already applied"):
        await staff.approve(card["id"])
    assert [staff.list_prices(f"n{n}") for n in (0, 1, 29)] == [["22.00"], ["20.00"], ["22.00"]]
    assert "lines 1, 3–30" in [entry.remark for entry in await staff.proposals.audit_trail(VIEWER)]
    assert await staff.undo(card["id"]) == "applied" and staff.list_prices("n29") == ["20.00"]


async def test_margins_are_on_the_files_cost_and_a_price_under_it_is_flagged(chat):
    rows = [
        ["cap", "20.00", "15.00"],
        ["tent", "350.00", "360"],
        ["ridge", "121", ""],
        ["mug", "61", "1,250"],
    ]
    named = ([f"SKU-{id}-{'S' * (id == 'ridge')}", *rest] for id, *rest in rows)
    await give(chat, "new.csv", ["sku", "new", "cost"], *named)
    asked = {
        "selection": {"file": "new.csv", "column": "new"},
        "rule": {"cost_column": "cost"},
        "reason": "C",
    }
    answer = await chat.ask("Go", call("propose_price_change", **asked), say("Done."))
    assert [(row["effect"], row["warning"]) for row in answer.cards("proposal")[0]["rows"]] == [
        ("Margin 16.7% → 25%, on the file’s cost of $15.00", ""),
        ("Margin -3.2% → -2.9%, on the file’s cost of $360.00", "Below the file’s cost"),
        ("Margin 88.9% → 89%, on the catalog’s cost", ""),
    ]
    assert list(await refusals(chat)) == [5] and "sell below cost: 1" in answer.html

    await give(chat, "new.csv", ["sku", "new", "cost"], ["SKU-tent-", "351", "360"])
    early = call("propose_price_change", **asked, message="All is well.", done=True)
    assert (await chat.ask("Go", early, say("It loses money."))).text == "It loses money."


async def test_stock_and_words_keep_their_own_limits(staff, chat):
    card, _ = await propose(chat, "restock", ["SKU-cap-", "5.0"], ["SKU-tent-", "501"], ["SKU-bar-", "1.5"])
    assert [row["after"] for row in card["rows"]] == ["15"] and list(await refusals(chat)) == [3, 4]
    rows = [["SKU-cap-", "Light."], ["SKU-mug-", "Free shipping!"], ["SKU-bar-", ""]]
    card, _ = await propose(chat, "description", *rows)
    assert [row["after"] for row in card["rows"]] == ["Light."]
    assert "protected" in (await refusals(chat))[3] and (await refusals(chat))[4] == "The new value is blank."


async def test_a_viewer_cannot_propose_from_a_file(staff):
    card, _ = await propose(await staff.chat(VIEWER), "price", ["SKU-cap-", "19.00"])
    assert not card and (await staff.proposals.find(VIEWER))[0] == 0


async def test_undoing_a_rise_during_a_promotion_shows_the_margin_at_the_price_paid(staff):
    await staff.approve(rise := await staff.price("cap", "21.00"))
    await staff.approve(await staff.promote("cap", "30"))
    undo = await staff.proposals.undo(EDITOR, rise)
    card = proposal_card(await staff.proposals.review(VIEWER, undo.id), staff.proposals.kinds, "en")
    assert card.rows[0].effect == "With 30% off, customers pay $12.60 · Margin 9% → -6.1%"
    assert "Lines that sell below cost: 1" in staff.shop.renderer.card(card, "en")
    assert await staff.approve(undo.id, below_floor=True) == "applied" and await staff.paid("cap") == "12.60"

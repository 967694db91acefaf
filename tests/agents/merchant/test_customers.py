import csv
import html
import io
import re

import pytest

from shopclerk.commerce.sales import CUSTOMER_LABEL
from shopclerk.commerce.segments import EXPORT_WORDING
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import retranslate
from shopclerk.server.mcp.calls import McpCaller
from shopclerk.server.mcp.offer import agent_for_mcp
from shopclerk.testing import call, say
from tests.commerce.sales.test_buyers import load
from tests.server.portal.client import portal_of
from tests.support.analysis import Bench
from tests.support.shop import calls
from tests.support.staff import EDITOR, VIEWER, Staff

ORDERS = """Order,Date,Product,Qty,Price,Customer ID,Customer name,Email,Country,Accepts marketing
1,2024-01-05,Tent,30,50.00,7,=Ann <b>Example,ann@mail.example,UK,yes
2,2024-02-05,Tent,9,50.00,8,Bo Example,bo@mail.example,France,no
3,2024-03-05,Tent,4,50.00,9,Cy Example,cy@mail.example,FR,
4,2025-02-05,Tent,2,50.00,14646,,,EIRE,
5,2025-02-06,Tent,1,50.00,,,,UK,
"""


@pytest.fixture
def seller(open_shop, tmp_path):
    shop = open_shop(stocked=False)
    load(shop, tmp_path, ORDERS)
    return shop


def show(segment):
    return call("customer_segment", segment=segment, show=True, done=True, message="Here they are.")


def first_cells(answer):
    return [row[0] for card in answer.cards("file_table") for row in card["rows"]]


def rows_of(seen):
    return list(csv.reader(io.StringIO(seen.response.content.decode("utf-8-sig"))))[1:]


async def test_the_card_has_names_that_no_model_and_no_stored_turn_has(seller):
    chat = await Staff(seller).chat()
    answer = await chat.ask("Who are my best customers?", show("best"))
    assert answer.done["rounds"] == 1
    assert first_cells(answer) == ["=Ann <b>Example", "Bo Example", "Cy Example", "#14646"]
    assert "<b>" not in answer.html and "Net sales" in answer.html and "$1,500.00" in answer.html

    said = await chat.ask("and the first?", say("They spent $1,500.00."))
    assert said.text == "They spent $1,500.00." and "1 agreed, 1 declined, 2 unknown" in chat.last.text
    with seller.database.reading() as connection:
        stored = str(connection.exec_driver_sql("SELECT * FROM entries").all())
    assert not re.search(r"Example|mail\.example|#14646", chat.last.text + stored)

    await seller.retention.erase(Principal.customer("8"))
    history = str(await chat.conversation.history())
    assert "Cy Example" in history and "Unknown customer" in history and "Bo Example" not in history


async def test_a_segment_is_set_against_the_shop_in_the_same_period(seller):
    chat = await Staff(seller).chat()
    await chat.ask("best", call("customer_segment", start="2025-01-01", end="2025-02-06"), say("There."))
    text = chat.last.results[0].text
    assert "$100.00, which is 66.7% of the shop's $150.00. In all, 1 known customers ordered" in text


async def test_a_viewer_and_an_mcp_client_get_only_labels(seller):
    chat = await Staff(seller).chat(VIEWER)
    answer = await chat.ask("best", show("best"))
    assert len(first_cells(answer)) == 4 and "Example" not in str(answer.everything)
    await chat.ask("who", call("customer_segment", search="ann@"), say("I can't."))
    assert "editor role" in chat.last.results[0].text

    async def progress(text):
        pass

    conversation = await seller.merchant.start(EDITOR)
    client = McpCaller(conversation, await agent_for_mcp(conversation.wiring), "http://localhost")
    result = await client.call("customer_segment", {"search": "Bo", "show": True}, progress, relayed=False)
    assert "$450.00" in str(result.texts) and "Example" not in str(result.texts)


async def test_any_table_or_chart_of_customers_is_named_and_an_approver_exports_it(seller):
    bench = await Bench.of(seller)
    # One after the other: calls in one round number their files as they finish.
    two = (call("customer_segment", segment=name, show=True) for name in ("lapsed", "new"))
    chart = {"path": "segment_1.csv", "title": "Lapsed", "label": "customer", "value": "net_sales"}
    answer = await bench.chat.ask("who", *two, call("present_chart", **chart, done=True, message="There."))
    assert first_cells(answer) == ["=Ann <b>Example", "Bo Example", "Cy Example", "#14646"]
    assert answer.cards("file_chart")[0]["points"][1][0] == "Bo Example"
    assert str(await bench.chat.conversation.history()).count("'kind': 'file_chart'") == 1

    link = html.unescape(re.search(r'href="(/portal/segments[^"]+)', answer.html)[1])
    async with portal_of(seller, "editor", "another") as colleague:
        assert (await colleague.get(link)).status == 404
    async with portal_of(seller, "approver") as approver:
        assert "Customers: 3" in (await approver.get(link)).text
        assert [row[1] for row in rows_of(await approver.post(link))] == ["ann@mail.example"]


async def test_an_export_honours_consent_is_safe_as_a_spreadsheet_and_is_audited(seller):
    lapsed = "/portal/segments?segment=lapsed"
    async with portal_of(seller, "viewer") as viewer, portal_of(seller, "editor") as editor:
        assert (await viewer.get(lapsed)).status == (await editor.post(lapsed)).status == 403
        assert "1 agreed, 1 declined, 1 not known" in (await editor.get(lapsed)).text
        assert (await editor.get(lapsed + "&days=soon")).problem
    async with portal_of(seller, "approver") as approver:
        assert rows_of(await approver.post(lapsed)) == [
            [
                "7",
                "ann@mail.example",
                "'=Ann <b>Example",
                "United Kingdom",
                "1",
                "1500.00",
                *["2024-01-05"] * 2,
            ]
        ]
        figures = rows_of(await approver.post(lapsed, figures="1"))
        assert [row[:2] for row in figures] == [["7", "Agreed"], ["8", "Declined"], ["9", "Not known"]]
        assert "xample" not in str(figures)
        assert "consent to marketing" in (await approver.post(lapsed + "&country=fr")).problem
        trail = " ".join((await approver.get("/portal/audit")).all("ol.rows li"))
    assert trail.count("Customer export") == 2 and "Example" not in trail
    assert "No order in the 180 days to 2025-02-06: a mailing list of 1, out of 3." in trail


async def test_figures_have_no_address_or_name_that_a_shop_uses_as_a_customers_id(open_shop, tmp_path):
    shop, ids = open_shop(stocked=False), ("ann@mail.example", "Bo Example", "010-2345-6789", "C-1042")
    rows = [f"{n},2025-01-05,Tent,{9 - n},50.00,{id},no" for n, id in enumerate(ids)]
    load(shop, tmp_path, "\n".join(["Order,Date,Product,Qty,Price,Customer ID,Accepts marketing", *rows]))
    async with portal_of(shop, "approver") as approver:
        *hidden, number = (row[0] for row in rows_of(await approver.post("/portal/segments", figures="1")))
    assert number == "C-1042" and all(map(CUSTOMER_LABEL.fullmatch, hidden))


async def test_sales_by_country_are_shown_and_may_be_quoted(seller):
    chat, words = await Staff(seller).chat(), "France bought $650.00, or 28.26%."
    answer = await chat.ask("by country", call("sales_by_place", show=True), say(words))
    assert answer.text == words
    assert answer.cards("file_table")[0]["rows"] == [
        ["United Kingdom", "1550.00", "67.39", "2", "1"],
        ["France", "650.00", "28.26", "2", "2"],
        ["Ireland", "100.00", "4.35", "1", "1"],
    ]
    asked = [{"by": "region"}, {"country": "Peru"}, {"start": "2030-01-01"}]
    await chat.ask("more", calls(*(("sales_by_place", one) for one in asked)), say("No."))
    regions, peru, later = (result.text for result in chat.last.results)
    assert "has a region" in regions and "France, Ireland" in peru and "No data for that period" in later


async def test_a_short_history_with_no_customer_numbers_has_lapsed_customers_to_tell_apart(
    open_shop, tmp_path
):
    shop, lapsed = open_shop(stocked=False), "/portal/segments?segment=lapsed"
    rows = (f"{n},2024-0{n}-05,Tent,1,50.00,p{n}@mail.example\n" for n in (1, 2, 6))
    load(shop, tmp_path, "Order,Date,Product,Qty,Price,Email\n" + "".join(rows))
    async with portal_of(shop, "approver") as approver:
        assert (await approver.get(lapsed)).value("days") == "90"
        assert "go back only 153 days" in (await approver.get(lapsed + "&days=180")).text
        labels = {row[0] for row in rows_of(await approver.post(lapsed, figures="1"))}
        found = [(await approver.get(f"{lapsed}&q={label}")).all("tbody th") for label in labels]
        assert sorted(found) == [["p1@mail.example"], ["p2@mail.example"]]
        [entry] = await shop.proposals.audit_trail(VIEWER, kind="customer_export")
    korean = retranslate("ko", entry.remark, EXPORT_WORDING)
    assert "90" in korean and not re.search("[a-z]", korean)
    assert retranslate("en", korean, EXPORT_WORDING) == entry.remark

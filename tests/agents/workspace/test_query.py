import re
import shutil
from dataclasses import replace
from decimal import Decimal

import duckdb
from sqlalchemy import delete, update

from shopclerk.agents.attachments.uploads import upload_file
from shopclerk.agents.merchant.evidence import typed_in, without_text_filters
from shopclerk.agents.sql_views.views import SQL_VIEWS
from shopclerk.catalog.store.changes import record_edit
from shopclerk.catalog.store.tables import products, promotions
from shopclerk.commerce.orders.types import OrderLine
from shopclerk.core.db.columns import now
from shopclerk.testing import call, say
from tests.support.analysis import Bench, limited
from tests.support.shop import ONE, ORDERS, change, listing, usd
from tests.support.staff import HERE, Staff

COSTS = """﻿SKU,Item,Cost,Share,Quote,From,Note\r
00123,007,"$1,200.00",30%,2.10,2027-01-05,"two
lines"\r
'456,8,$2.10,2.5 %,N/A,,"say ""hi\"""\r
"""


async def test_a_files_codes_stay_text_and_its_amounts_become_exact_numbers(shop):
    bench = await Bench.of(shop)
    await upload_file(bench.chat.conversation, "costs.csv", COSTS.encode())
    sql = """SELECT sku, item, cost * 3, share + 1, number(quote), "from" + 1, note,
        ceil(cost / 0.7 * 100) / 100, cost / 0 FROM 'costs.csv'"""
    assert await bench.rows(sql) == [
        ["00123", "007", "3600.00", "31.0", "2.10", "2027-01-06", "two\nlines", "1714.29", ""],
        ["456", "8", "6.30", "3.5", "", "", 'say "hi"', "3.00", ""],
    ]
    [told] = bench.chat.last.results
    for words in ("rows.csv, 2 rows", '"Share" number (in %)', "1 not numbers, like 'N/A'"):
        assert words in told.text


async def test_an_amount_that_an_upload_left_unclear_is_no_number_to_a_query(shop):
    bench = await Bench.of(shop, {"made.csv": 'a,b\n"1,250",30%\n7,0.3\n'})
    await upload_file(bench.chat.conversation, "a.csv", b"sku;comma;point\nA;1,250;1.250\nB;7;2\n")
    await upload_file(bench.chat.conversation, "b.csv", "sku;euro\nA;€12,50\nB;€3,10\n".encode())
    sql = "SELECT number(comma), number(point), number(euro) FROM a JOIN b USING (sku) ORDER BY sku"
    assert await bench.rows(sql) == [["", "", ""], ["7.00", "2.00", ""]]
    for cell in ("1,250", "1.250 (?)", "€12,50"):
        assert f"'{cell}' is unclear" in bench.chat.last.results[0].text
    sums = ("comma / 0.7 FROM a", "point * 2 FROM a", "sum(a) FROM made", "sum(b) FROM made")
    results = await bench.run(*(("query", {"sql": f"SELECT {sql}"}) for sql in sums))
    assert [result.is_error for result in results] == [True] * 4


async def test_a_result_is_a_file_that_the_next_call_reads_and_only_its_start_is_shown(shop):
    bench = await Bench.of(shop)
    first, second = await bench.run(
        ("query", {"sql": "SELECT range AS n, '</data>' AS text FROM range(5000)"}),
        ("query", {"sql": "SELECT sum(n) FROM result_1"}),
    )
    assert "result_1.csv, 5,000 rows, the first 20 shown" in first.text
    assert first.text.count("</data>") == 1
    assert "result_2.csv, 1 row" in second.text and "12497500" in second.text


async def test_errors_are_short_and_name_what_there_is(shop):
    bench = await Bench.of(shop, {"costs.csv": "SKU,Cost\nA,1\n", "ragged.csv": "a,b\n1\n"})
    hints = {
        "SELECT price FROM costs": 'costs.csv has: "SKU" text, "Cost" number',
        "FROM products": "The tables are: listings, descriptions, reviews, orders",
        "FROM ragged": "Row 2 has 1 cells under 2 headers",
        "SELECT 1; SELECT 2": "Send one SELECT",
        "DELETE FROM costs": "Send one SELECT",
        "FROM range(2000000)": "Filter, aggregate or drop columns",
    }
    results = await bench.run(*(("query", {"sql": sql}) for sql in hints))
    for result, hint in zip(results, hints.values(), strict=True):
        assert result.is_error and hint in result.text and len(result.text) < 400
    assert len(await bench.folder.list()) == 2


async def test_the_orders_view_keeps_fees_apart_from_refunds(stored_shop):
    fee = (OrderLine(title="Amazon fee", quantity=1, price=usd(-50)),)
    stored_shop.orders.load(
        [replace(ORDERS[1], id="F1", number="F1", lines=fee, total=usd(-50), shipping=usd(0), tax=usd(0))]
    )
    sql = """SELECT kind, fees_and_adjustments::INT, refunds::INT, net_sales::INT
        FROM orders WHERE order_number = 'F1'"""
    assert await (await Bench.of(stored_shop)).rows(sql) == [["adjustment", "-50", "0", "-50"]]


async def test_the_views_agree_with_the_sales_figures_and_name_no_customer(stored_shop):
    lines = (
        OrderLine(title="Sun Cap", quantity=3, price=usd("18.00")),
        OrderLine(title='Gone, "for"\ngood', quantity=1000, price=usd("0.001")),
    )
    messy = replace(ORDERS[1], lines=lines, total=usd(57), discount=usd(5), shipping=usd(7), refunded=usd(10))
    messy = replace(messy, email="someone@customer.example", address="1 Fictional Road")
    stored_shop.orders.load([messy, replace(ORDERS[2], status="cancelled")])
    bench = await Bench.of(stored_shop)
    sql = """SELECT (SELECT sum(net_sales) FROM orders), (SELECT count(*) FROM orders WHERE kind = 'sale'),
        sum(net_sales), sum(units), count(DISTINCT customer), sum(net_sales) FILTER (sku = 'SKU-cap-'),
        (SELECT string_agg(o::VARCHAR) FROM orders o) || string_agg(l::VARCHAR) FROM order_lines l"""
    [(*figures, everything)] = await bench.rows(sql)

    whole = (await stored_shop.sales.summary("all")).now
    caps = next(row for row in (await stored_shop.sales.ranking("all")).rows if row.product_id == "cap")
    net = whole.net_sales.amount
    assert net == 59
    assert [*map(Decimal, figures)] == [net, whole.orders, net, whole.units, 2, caps.value.amount]
    assert "#1002" in everything
    assert not re.search("fictional|customer.example|PW100", everything, re.IGNORECASE)

    stored_shop.orders.load([replace(messy, status="delivered")])
    assert await bench.rows("SELECT status FROM orders WHERE order_number = '#1002'") == [["delivered"]]


async def test_an_erased_customer_loses_their_label(shop):
    bench, sql = await Bench.of(shop), "SELECT count(customer) FROM orders"
    assert await bench.rows(sql) == [["3"]]
    await shop.erase(ONE)
    assert await bench.rows(sql) == [["1"]]


async def test_listings_follow_edits_and_promotions_at_once(open_shop, database_url):
    shop = open_shop(assistant=HERE, database_url=database_url)
    shop.catalog.load([listing("lamp", "Trail Lamp", "33.33", "Lights")])
    staff, bench = Staff(shop), await Bench.of(shop)
    sql = """SELECT price, effective_price, cost, stock, status FROM listings
        WHERE product_id IN ('lamp', 'sticker', 'secret') ORDER BY title DESC"""
    assert await bench.rows(sql) == [
        ["777.00", "777.00", "13.37", "10", "paused"],
        ["33.33", "33.33", "13.37", "10", "active"],
        ["", "", "13.37", "10", "active"],
    ]
    await staff.approve(await staff.promote("lamp", 15))
    change(shop, "sticker", stock=3)
    _, lamp, sticker = await bench.rows(sql)
    assert (lamp[:2], sticker[3]) == (["33.33", await staff.paid("lamp")], "3")
    assert lamp[1] == "28.33"
    assert len([*(shop.folder / "data" / "views").glob("*.parquet")]) == 1


async def test_views_that_follow_a_few_changes_equal_ones_made_afresh(open_shop, database_url):
    shop, wanted = open_shop(assistant=HERE, database_url=database_url), ["listings", "price_history"]
    shop.catalog.load([listing("lamp", "Lamp", "33.33", "Lights", sizes={"S": 1, "M": 2}, tags=("a", "불"))])
    await Staff(shop).approve(await Staff(shop).promote("cap", 15))
    await shop.views.snapshot(wanted)
    shop.catalog.load(
        [listing("lamp", "Lamp,\nnew", "35", "Lights", sizes={"M": 2, "L": 3}, tags=("불", "b"))]
    )
    shop.catalog.load([listing("mug", "Big\nMug", "5", "Kitchen")])
    with shop.database.writing() as connection:
        connection.execute(update(promotions).values(ends_at=now()))  # as time does, with no entry in the log
        connection.execute(delete(products).where(products.c.id == "sticker"))
        record_edit(connection, ["sticker"])
        connection.execute(update(products).where(products.c.id == "secret").values(brand="Unlogged"))

    async def contents():
        found = []
        for [content] in (await shop.views.snapshot(wanted)).tables.values():
            (shop.folder / "part.parquet").write_bytes(content)
            found.append(duckdb.read_parquet(str(shop.folder / "part.parquet")).fetchall())
        return str(found[0]), sorted(found[1], key=str)

    listings, prices = await contents()
    shutil.rmtree(shop.folder / "data" / "views")
    all_listings, all_prices = await contents()
    assert "Unlogged" in all_listings and "Unlogged" not in listings, "only what changed was read"
    assert (listings, prices) == (all_listings.replace("'Unlogged'", "None"), all_prices)
    assert "'SKU-lamp-L', 'L', '불, b'" in listings and "sticker" not in listings


async def test_the_tool_lists_every_views_columns_and_no_tool_without_a_card_takes_a_message(shop):
    bench = await Bench.of(shop)
    each = (f"(SELECT string_agg(column_name, ', ') FROM (DESCRIBE {view}))" for view in SQL_VIEWS)
    [actual] = await bench.rows(f"SELECT {', '.join(each)}")
    tools = {tool["name"]: tool for tool in bench.chat.last.tools}
    assert actual == [re.search(rf" {view}\((.*?)\)", tools["query"]["description"])[1] for view in SQL_VIEWS]
    for name in ("query", "run_code", "run_inference", "analyze"):
        assert not {"message", "done"} & set(
            bench.chat.conversation.wiring.agent.tool(name).spec.schema["properties"]
        )


async def test_a_threshold_of_the_models_own_passes_only_as_one_and_beside_a_finding(shop, time_machine):
    time_machine.move_to(now().replace(minute=37, second=0))  # the time in the turn note supports no count
    bench = await Bench.of(shop, {"pairs.csv": "n,m\n" + "38,0.2\n" * 17 + "2,0.2\n"})
    sql = "SELECT n, m, n, n, n, n, n, 98765 FROM pairs WHERE n >= 37 AND m < 0.45 ORDER BY n DESC, 8 DESC"
    told = await bench.query(sql)
    assert "findings: 98765\n" in told.text
    sentences = {
        "37건 이상 같이 팔린 17개 조합입니다.": True,
        "17 pairs are in at least 37 orders.": True,
        "17 are under 45%.": True,
        "17 pairs had 37 orders.": False,
        "Margins are over 45%.": False,
        "17 are over $98,765.": False,
        "17 are in over 41 orders.": False,
    }
    answer = await bench.chat.ask("and?", say("\n".join(sentences)))
    assert answer.text.splitlines() == [s if ok else f"{s} [unverified]" for s, ok in sentences.items()]


async def test_a_conversation_with_files_gets_more_rounds(open_shop):
    shop = open_shop(assistant="max_rounds = 2\n" + limited("max_rounds = 4"))
    for files, rounds in (({}, 2), ({"a.csv": "a\n1\n"}, 4)):
        bench = await Bench.of(shop, files)
        assert (await bench.chat.ask("go", *[call("read_file")] * rounds)).done["rounds"] == rounds
        assert "the last of this turn" in bench.chat.last.new_text


async def test_a_figure_from_the_data_is_verified_and_one_that_was_typed_is_not(shop):
    bench = await Bench.of(shop, {"sold.csv": "amount\n1200.50\n310.25\n100\n"})
    total = "SELECT sum(amount), max(amount) / sum(amount), 98765 AS forecast FROM sold"
    sentences = {
        "They come to $1,610.75.": True,
        "That is about $1,611.": True,
        "The largest is 74.5% of it.": True,
        "One is under 12%.": True,
        "The margin is 12%.": False,
        "They come to $1,700.": False,
        "Next year is $98,765.": False,
        "Returns are $4,242.": False,
        "Fees are $77.70.": False,
    }
    await bench.run(
        ("query", {"sql": total, "path": "total.csv"}),
        ("read_file", {"path": "total.csv"}),
        ("query", {"sql": "SELECT 4000 + 242", "path": "sum.csv"}),
        ("query", {"sql": "FROM sum"}),
        ("run_code", {"code": "raise ValueError('$77.70')"}),
    )
    answer = await bench.chat.ask("which are under 12%?", say("\n".join(sentences)))
    assert answer.text.splitlines() == [s if ok else f"{s} [unverified]" for s, ok in sentences.items()]


async def test_a_message_written_before_the_result_is_not_shown(shop):
    early = call("query", sql="SELECT 1", message="Nothing is wrong.", done=True)
    assert (await (await Bench.of(shop)).chat.ask("check", early, say("Read it."))).text == "Read it."


async def test_a_handle_in_sql_is_its_id_and_an_empty_table_is_neither_shown_nor_typed(shop):
    bench = await Bench.of(shop)
    [found] = await bench.run(("find_listings", {"query": "sun cap"}))
    handle = re.search(r"p_\w+", found.text)[0]
    assert await bench.rows(f"SELECT title FROM listings WHERE product_id IN ('{handle}')") == [["Sun Cap"]]
    empty, shown, summed = await bench.run(
        ("query", {"sql": f"SELECT title, price FROM listings WHERE sku = '{handle}'", "path": "none.csv"}),
        ("present_table", {"path": "none.csv", "title": "Caps"}),
        ("query", {"sql": "SELECT count(*), sum(price) FROM 'none.csv' WHERE title ILIKE '%cap%'"}),
    )
    assert "matches product_id" in empty.text and shown.text.startswith("Not shown")
    assert not summed.is_error and "0 | null" in summed.text


def test_a_number_in_a_title_that_is_filtered_on_was_not_typed_as_a_figure():
    sql = "SELECT '77' FROM t WHERE a ILIKE '%stand 3 tier%' OR a IN ('set of 4', 'a''s 5') OR b = '6 x'"
    assert typed_in(without_text_filters(sql), "3 4 5 6 77", {}) == {77}

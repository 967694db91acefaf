from dataclasses import replace
from datetime import UTC, date

import pytest

from shopclerk.commerce.orders import country_name, read_order, region_name
from shopclerk.commerce.sales import Period, store_imported_orders
from shopclerk.connectors.order_files.orders import read_order_file
from shopclerk.core.identity import Principal
from tests.support.analysis import Bench
from tests.support.shop import LISTINGS, usd

SHEET = """Order,Date,Product,Qty,Price,Customer ID,Customer name,Email,Country,Region,Accepts marketing
1,2025-01-05,Tent,2,50.00,7,Ann Example,ann@mail.example,UK,,yes
2,2025-02-05,Tent,1,50.00,7,,,United Kingdom,,
3,2025-02-06,Tent,-1,50.00,7,,,GB,,
4,2025-02-07,Mug,3,10.00,8,Bo Example,bo@mail.example,USA,ca,Subscribed
5,2025-02-08,Mug,1,10.00,8,,bo@mail.example,US,US-CA,no
6,2025-02-09,Mug,1,10.00,,,cy@mail.example,,,maybe
7,2025-02-10,Broken,5,0,,,,Channel Islands,,
"""


def load(shop, folder, text):
    (folder / "orders.csv").write_text(text)
    orders = read_order_file(folder / "orders.csv", "USD", UTC).orders
    store_imported_orders(shop.database, shop.settings, orders, lambda _: None)
    return orders


@pytest.fixture
def seller(open_shop, tmp_path):
    shop = open_shop(stocked=False)
    load(shop, tmp_path, SHEET)
    return shop


def test_a_country_has_one_name_however_it_is_written():
    written = ["EIRE", "ie", "아일랜드", "U.S.A.", "Bosnia and Herzegovina", " Unspecified ", ""]
    names = ["Ireland"] * 3 + ["United States", "Bosnia & Herzegovina", "Unspecified", ""]
    assert [country_name(one) for one in written] == names
    assert (country_name("uk", "ko"), region_name("Île-de-France")) == ("영국", "Île-de-France")


async def test_sales_by_place_match_the_ledger_and_the_views(seller):
    _, places = await seller.sales.by_place("all", by_region=True)
    assert {place: (one.orders, one.net_sales, len(one.customers)) for place, one in places.items()} == {
        ("United Kingdom", ""): (2, 100, 1),
        ("United States", "CA"): (2, 40, 1),
        ("", ""): (1, 10, 1),
        ("Channel Islands", ""): (0, 0, 0),
    }
    assert (await seller.sales.summary("all")).now.net_sales == usd(150)
    _, january = await seller.sales.by_place(Period(date(2025, 1, 1), date(2025, 1, 5)))
    assert [*january] == [("United Kingdom", "")]

    seller.catalog.load([LISTINGS["mug"], LISTINGS["beanie"]])
    [row] = await (await Bench.of(seller)).rows(
        """SELECT (SELECT sum(net_sales) FROM orders WHERE country = 'United Kingdom'),
        (SELECT sum(units) FROM order_lines WHERE region = 'CA'),
        (SELECT list(title) FROM descriptions WHERE description IS NULL),
        (SELECT list(title) FROM descriptions WHERE description LIKE '%wool%'),
        (SELECT title || rating || review FROM reviews)"""
    )
    assert row == ["100.00", "4", "[Camp Mug]", "[Fell Beanie]", "Camp Mug5Worth $3.21."]


async def test_the_latest_word_on_marketing_counts_and_erasure_takes_the_name(seller, tmp_path):
    load(seller, tmp_path, "Order,Date,Product,Qty,Price\n1,2025-01-05,Tent,2,50.00\n")  # says nothing of her
    _, buyers = await seller.sales.buyers()
    assert {who: (one.name, one.accepts_marketing, one.net_sales) for who, one in buyers.items()} == {
        "7": ("Ann Example", True, 100),
        "8": ("Bo Example", False, 40),
        "cy@mail.example": ("", None, 10),
    }
    await seller.retention.erase(Principal.customer("7"))
    first = load(seller, tmp_path, SHEET)[0]
    assert "7" not in (await seller.sales.buyers())[1]
    with seller.database.reading() as connection:
        [row] = connection.exec_driver_sql("SELECT customer_name, country FROM orders WHERE id = '1'")
    assert tuple(row) == ("", "UK")

    moved = replace(first, id="9", customer_id="9", email="bo@mail.example", accepts_marketing=None)
    seller.orders.load([moved])
    assert (await seller.sales.buyers())[1]["9"].accepts_marketing is False


def test_a_shopify_export_gives_the_billing_place_of_what_is_not_shipped(tmp_path):
    (tmp_path / "orders.csv").write_text(
        "Name,Created at,Lineitem name,Lineitem quantity,Lineitem price,Accepts Marketing,Billing Name,"
        "Billing Country,Billing Province,Shipping City,Shipping Province,Shipping Country\n"
        "#1,2025-01-05,Tent,1,5.00,yes,Ann Example,US,NY,Toronto,ON,CA\n"
        "#2,2025-01-05,E-book,1,5.00,no,Bo Example,US,NY,,,\n"
    )
    orders = read_order_file(tmp_path / "orders.csv", "USD", UTC).orders
    assert [(o.country, o.region, o.customer_name, o.accepts_marketing, o.address) for o in orders] == [
        ("CA", "ON", "Ann Example", True, "Toronto, ON, CA"),
        ("US", "NY", "Bo Example", False, ""),
    ]


async def test_a_no_outweighs_a_yes_of_the_same_day_and_no_yes_moves_to_a_new_address(open_shop, tmp_path):
    shop, head = open_shop(stocked=False), "Order,Date,Product,Qty,Price,Customer ID,Email,Accepts marketing"
    answers = [(1, 7, "no"), (2, 7, "yes"), (3, 8, "yes"), (4, 8, "no"), (5, 9, "yes")]
    rows = [f"{n},2025-01-05,Mug,1,10.00,{id},{id}@mail.example,{word}" for n, id, word in answers]
    load(shop, tmp_path, "\n".join([head, *rows]))
    load(shop, tmp_path, f"{head}\n5,2025-01-05,Mug,1,10.00,9,another@mail.example,")
    _, buyers = await shop.sales.buyers("all")
    assert {id: one.accepts_marketing for id, one in buyers.items()} == {"7": False, "8": False, "9": None}


@pytest.mark.parametrize("prefer", [None, "file"])
def test_an_import_leaves_an_order_its_cart_and_visitor(seller, tmp_path, prefer):
    first, *_ = load(seller, tmp_path, SHEET)
    seller.orders.load([replace(first, cart="c1", visitor="1.held.x")])
    store_imported_orders(seller.database, seller.settings, [first], lambda _: None, prefer)
    with seller.database.reading() as connection:
        kept = read_order(connection, first.id, "USD")
    assert (kept.cart, kept.visitor) == ("c1", "1.held.x")

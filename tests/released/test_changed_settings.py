"""`currency` and `time_zone`, changed in the shop.toml of a shop that has data."""

import json
import re
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest
from sqlalchemy import NullPool, create_engine
from typer.testing import CliRunner

from shopclerk import Shop
from shopclerk.cli.main import app
from shopclerk.commerce.orders import staging
from shopclerk.commerce.stored_settings.adopting import adopt_settings
from shopclerk.core.errors import BadInput
from tests.support.shop import write_shop


def change(folder, name, value):
    file = folder / "shop.toml"
    file.write_text(f'{name} = "{value}"\n' + re.sub(rf"(?m)^{name} = .*\n", "", file.read_text()))


def run(folder, *arguments):
    return CliRunner().invoke(app, ["--shop", str(folder), "--model", "basic", *map(str, arguments)])


def printed(folder, *arguments):
    ran = run(folder, *arguments, "--json")
    assert ran.exit_code == 0, ran.output
    return json.loads(ran.stdout)


def net_sales(folder, first, last):
    return printed(folder, "metrics", "--from", first, "--to", last)["net_sales"]


def import_orders(folder, *lines):
    (file := folder / "orders.csv").write_text("\n".join(["Order,Date,Product,Quantity,Price", *lines]))
    assert printed(folder, "import", "orders", file)["orders"] == len(lines)


def mug_price(folder):
    return printed(folder, "search", "camp mug")["results"][0]["price"]


@pytest.fixture
def folder(tmp_path):
    return write_shop(tmp_path / "new")


def test_another_currency_is_refused_once_there_are_orders(folder):
    import_orders(folder, "1,2024-12-01,Mug,1,100")
    change(folder, "currency", "KRW")
    with pytest.raises(BadInput, match=r'Set currency = "USD" again.*init NEW_FOLDER --currency KRW'):
        Shop.open(folder, model="basic")
    doctor = run(folder, "doctor")
    assert doctor.exit_code == 1 and "KRW" in doctor.output
    change(folder, "currency", "USD")
    assert net_sales(folder, "2024-12-01", "2024-12-01") == "100.00"


def test_an_empty_shop_may_change_its_currency(folder):
    Shop.open(folder, model="basic").close()
    change(folder, "currency", "KRW")
    import_orders(folder, "1,2024-12-01,Mug,1,100")
    assert net_sales(folder, "2024-12-01", "2024-12-01") == "100"
    change(folder, "currency", "USD")
    with pytest.raises(BadInput, match="stored in KRW"):
        Shop.open(folder, model="basic")


def test_a_released_shops_products_tell_its_currency(released):
    change(released.folder, "currency", "KRW")
    with pytest.raises(BadInput, match="stored in USD"):
        Shop.open(released.folder, model="basic")
    change(released.folder, "currency", "USD")
    assert mug_price(released.folder) == "7.00"


def test_orders_with_no_zone_keep_their_days_and_the_others_their_moments(folder):
    import_orders(
        folder,
        "1,2024-12-01,Mug,1,100",
        "2,2024-12-31,Mug,1,50",
        "3,2024-12-01 00:30,Mug,1,7",
        "4,2024-12-31 23:30,Mug,1,3",
        "5,2024-12-01 00:00 +00:00,Mug,1,1000",
    )
    for zone, december in (("America/New_York", "160.00"), ("Asia/Seoul", "1160.00"), ("UTC", "1160.00")):
        change(folder, "time_zone", zone)
        assert net_sales(folder, "2024-12-01", "2024-12-31") == december


def test_an_import_that_was_killed_after_its_commit_keeps_its_days(folder, monkeypatch):
    (file := folder / "orders.csv").write_text("Order,Date,Product,Quantity,Price\n1,2024-12-01,Mug,1,100")
    with monkeypatch.context() as patch:
        patch.setattr(staging, "store_orders", Mock(side_effect=KeyboardInterrupt))
        assert run(folder, "import", "orders", file).exit_code
    change(folder, "time_zone", "America/New_York")
    assert net_sales(folder, "2024-12-01", "2024-12-31") == "100.00"


def test_a_released_shops_dates_stay_when_the_upgrade_brings_another_zone(released):
    change(released.folder, "time_zone", "America/Los_Angeles")
    assert net_sales(released.folder, "2025-05-31", "2025-05-31") == "30.00"  # stored as a date
    assert net_sales(released.folder, "2025-05-01", "2025-05-01") == "49.00"


@pytest.mark.parametrize("zone_is_known", [True, False])
def test_an_approved_promotion_runs_on_the_days_that_it_shows(released, clock, zone_is_known):
    if not zone_is_known:
        with create_engine(released.url, poolclass=NullPool).begin() as connection:
            connection.exec_driver_sql("UPDATE sales_state SET basis = ''")
    change(released.folder, "time_zone", "Asia/Seoul")
    for hour, price in ((14, "7.00"), (16, "10.00")):
        clock.move_to(datetime(2025, 6, 8, hour, tzinfo=UTC))  # it is for June 2 to 8
        assert mug_price(released.folder) == price
        assert printed(released.folder, "search", "camp mug", "--max-price", 8)["total"] == (price == "7.00")


def test_a_files_sale_runs_on_the_days_that_the_file_gave(folder, clock):
    (file := folder / "products.csv").write_text(
        "SKU,Name,Price,Sale price,Sale starts,Sale ends\nM1,Camp Mug,10,7,2025-06-10,2025-06-12\n"
    )
    printed(folder, "import", "products", file)
    change(folder, "time_zone", "Asia/Seoul")
    for day, hour, price in ((9, 14, "10.00"), (9, 16, "7.00"), (12, 14, "7.00"), (12, 16, "10.00")):
        clock.move_to(datetime(2025, 6, day, hour, tzinfo=UTC))
        assert mug_price(folder) == price


def test_the_zone_waits_for_a_promotion_that_a_platform_runs(released, clock):
    with Shop.open(released.folder, model="basic") as shop:
        connected = shop.settings.connected_to("shopify").model_copy(update={"time_zone": "Asia/Seoul"})
        with pytest.raises(BadInput, match="once the promotion is over or undone"):
            adopt_settings(shop.database, connected)
        clock.move_to(datetime(2025, 6, 10, tzinfo=UTC))
        adopt_settings(shop.database, connected)

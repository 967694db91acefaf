"""Steady sales for a test's shop."""

from shopclerk.commerce.sales import store_imported_orders
from shopclerk.connectors.order_files.orders import read_order_file
from tests.support.staff import day


def sell(shop, units_a_day, days=range(-56, 0), price=20):
    """An order a day, at noon, with so many units of each SKU."""
    lines = (
        f"{min(units_a_day)}{n},{day(n)} 12:00,{sku},Item {sku},{units},{price}\n"
        for n in days
        for sku, units in units_a_day.items()
    )
    (file := shop.folder / "orders.csv").write_text(
        "Order,Date,SKU,Product,Quantity,Price\n" + "".join(lines)
    )
    found = read_order_file(file, shop.settings.currency, shop.settings.zone)
    store_imported_orders(shop.database, shop.settings, found.orders, lambda count: None, None)

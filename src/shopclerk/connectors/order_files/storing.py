"""Stores an order file that has been read, and records that in the audit trail."""

from collections.abc import Callable

from sqlalchemy import Connection

from shopclerk.commerce.proposals import record_change
from shopclerk.commerce.sales import Prefer, store_imported_orders
from shopclerk.connectors.order_files.orders import OrderFile
from shopclerk.core.db import Database
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import translate
from shopclerk.core.settings import Settings


def store_order_file(
    database: Database,
    settings: Settings,
    by: Principal,
    file: OrderFile,
    progress: Callable[[int], None],
    prefer: Prefer | None,
) -> dict[str, str]:
    """As `store_imported_orders`. The entry can't be erased, so it names no order, and no file either."""

    def record(connection: Connection, added: int, changed: int) -> None:
        if not added and not changed:
            return
        days = [order.placed_at.astimezone(settings.zone).date() for order in file.orders]
        remark = translate(
            settings.locale,
            "Orders from {first} to {last}. New: {added}. Changed: {changed}.",
            first=min(days).isoformat(),
            last=max(days).isoformat(),
            added=f"{added:,}",
            changed=f"{changed:,}",
        )
        record_change(connection, "order_import", "imported", by, remark)

    return store_imported_orders(database, settings, file.orders, progress, prefer, record=record)

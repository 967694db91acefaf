"""The views, and the cache that makes them quick. It is never stale, and can be deleted at any time."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import AsyncFileLock

from shopclerk.agents.sandbox.process import DataSnapshot, run_in_subprocess
from shopclerk.agents.sql_views import parts
from shopclerk.commerce.sales import Sales
from shopclerk.core.db import Database
from shopclerk.core.identity import SigningKey
from shopclerk.core.settings import Settings

_LONGEST_EXPORT = 600


@dataclass(frozen=True)
class SqlView:
    tables: list[str]  # the cached ones that it is made from
    columns: str
    source: str

    @property
    def sql(self) -> str:
        return f"SELECT {self.columns} FROM ({self.source})"


_PRODUCTS = """(SELECT DISTINCT product_id, title, category, replace(status, 'draft', 'paused') AS status
    FROM _listings)"""
SQL_VIEWS = {
    "listings": SqlView(
        ["_listings"],
        "product_id, variant_id, sku, title, variant, brand, category, tags, status, for_sale, price, "
        "effective_price, compare_at, cost, stock, tax_percent_in_price",
        "SELECT * REPLACE (replace(status, 'draft', 'paused') AS status) FROM _listings",  # the tools' word
    ),
    "descriptions": SqlView(
        ["_texts", "_listings"],
        "product_id, title, category, status, description, specs, pictures, rating, rating_count",
        f"FROM _texts JOIN {_PRODUCTS} USING (product_id)",
    ),
    "reviews": SqlView(
        ["_reviews", "_listings"],
        "product_id, title, category, rating, review, written_on",
        f"FROM _reviews JOIN {_PRODUCTS} USING (product_id)",
    ),
    "orders": SqlView(
        ["_orders"],
        "order_number, day, placed_at, status, kind, customer, country, region, gross_sales, discounts, "
        "refunds, fees_and_adjustments, net_sales, units, shipping, tax, total",
        "SELECT *, placed_at::DATE AS day FROM _orders",
    ),
    "order_lines": SqlView(
        ["_lines", "_items"],
        "order_number, day, placed_at, kind, customer, country, region, product_id, variant_id, sku, "
        "title, variant, category, is_product, quantity, unit_price, net_sales, refunds, units, cost",
        """SELECT * REPLACE (coalesce(is_product, true) AS is_product), placed_at::DATE AS day
        FROM _lines LEFT JOIN _items USING (item)""",
    ),
    "price_history": SqlView(
        ["_prices", "_listings"],
        "variant_id, sku, title, changed_at, price",
        "SELECT p.*, sku, title FROM _prices p JOIN _listings USING (variant_id)",
    ),
    "promotions": SqlView(
        ["_promotions", "_listings"],
        "variant_id, sku, title, percent, starts_at, ends_at",
        "FROM _promotions JOIN _listings USING (variant_id)",
    ),
}


class SqlViews:
    def __init__(
        self, database: Database, settings: Settings, sales: Sales, folder: Path, key: SigningKey
    ) -> None:
        self._database, self._settings, self._ledger = database, settings, sales.ledger
        self._folder, self._key = folder, key

    @property
    def label_salt(self) -> str:
        """Keeps a query from working out a customer's label from a guess. It is the same on every machine."""
        return self._key.digest("customers' labels")

    async def snapshot(self, names: Sequence[str]) -> DataSnapshot:
        tables = sorted({table for name in names for table in SQL_VIEWS[name].tables})
        if not tables:
            return DataSnapshot()
        if set(tables) & set(parts.OF_ORDERS):
            await asyncio.to_thread(self._catch_up)
        salt = self.label_salt
        self._folder.mkdir(exist_ok=True)
        async with AsyncFileLock(self._folder / "lock"):  # workers share the folder
            wanted = await self._database.read(parts.current, self._settings, salt, tables)
            files = {table: [part.file for part in wanted if part.table == table] for table in tables}
            if not all((self._folder / part.file).exists() for part in wanted):
                url = self._database.engine.url.render_as_string(hide_password=False)
                job = (url, self._settings, salt, self._folder, tables)
                files = await run_in_subprocess(f"{__package__}.export", job, _LONGEST_EXPORT, os.environ)
            contents = await asyncio.to_thread(self._take, files)
        return DataSnapshot(contents, {name: SQL_VIEWS[name].sql for name in names})

    def _catch_up(self) -> None:
        with self._database.reading() as connection:
            behind = not self._ledger.is_current(connection)
        if behind:
            self._ledger.catch_up()

    def _take(self, files: Mapping[str, Sequence[str]]) -> dict[str, list[bytes]]:
        """Reads them, and deletes these tables' other parts, which are out of date."""
        for table, names in files.items():
            for file in self._folder.glob(f"{table}.*"):
                if file.name not in names:
                    file.unlink()
        return {table: [(self._folder / n).read_bytes() for n in names] for table, names in files.items()}

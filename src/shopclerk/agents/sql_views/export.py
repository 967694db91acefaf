"""The process that writes the missing parts of the cache. It is apart for speed: no model's SQL runs here.

Prices and sales come from the code that every other figure comes from.
"""

import csv
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import duckdb
from sqlalchemy import BigInteger, ColumnElement, Connection, Text, cast, func, select, type_coerce

from shopclerk.agents.sandbox.process import WorkerAnswer, serve
from shopclerk.agents.sql_views import parts
from shopclerk.agents.sql_views.parts import OF_ORDERS, CachePart
from shopclerk.catalog.store import count_changed_since, discounted_price, ids_changed_since
from shopclerk.catalog.store.tables import (
    LIVE,
    LIVE_PRICES,
    price_history,
    products,
    promotion_running_at,
    promotions,
    variants,
)
from shopclerk.commerce.orders import country_name, region_name
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.sales import (
    LINE_AMOUNTS,
    DayTally,
    Ledger,
    LedgerItem,
    LedgerItems,
    OrderAmounts,
    SoldProducts,
    VariantMatcher,
    customer_label,
)
from shopclerk.core.batches import batches
from shopclerk.core.db import AMOUNT_DIGITS, Database, millionths, now
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings
from shopclerk.core.text import shorten

ViewRows = Iterator[tuple[str, tuple[object, ...]]]  # each with its table

# A column is text unless it has a type. MONEY is written in millionths, as it is stored.
COLUMNS = {
    "_listings": "sku, variant, tags, effective_price MONEY, price MONEY, compare_at MONEY, cost MONEY, "
    "stock BIGINT, for_sale BOOLEAN, variant_id, product_id, title, brand, category, status, "
    "product_place BIGINT, variant_place INTEGER, tax_percent_in_price MONEY",
    "_prices": "variant_id, changed_at TIMESTAMP, price MONEY",
    "_texts": "product_id, description, specs, pictures INTEGER, rating MONEY, rating_count INTEGER",
    "_reviews": "product_id, rating INTEGER, review, written_on DATE",
    "_promotions": "variant_id, percent MONEY, starts_at TIMESTAMP, ends_at TIMESTAMP",
    "_items": "item INTEGER, product_id, variant_id, sku, title, variant, category, cost MONEY, "
    "is_product BOOLEAN",
    "_orders": "order_number, placed_at TIMESTAMP, status, kind, customer, country, region, "
    "gross_sales MONEY, "
    "discounts MONEY, refunds MONEY, fees_and_adjustments MONEY, net_sales MONEY, units BIGINT, "
    "shipping MONEY, tax MONEY, total MONEY",
    "_lines": "order_number, placed_at TIMESTAMP, kind, customer, country, region, item INTEGER, "
    "quantity BIGINT, unit_price MONEY, net_sales MONEY, refunds MONEY, units BIGINT",
}
_MOST_PATCHED = 100_000  # products
_LONGEST_TEXT = 50_000  # characters
_DUCKDB = {"threads": "1", "memory_limit": "512MiB", "temp_directory": "spilt"}
_ORDER = {"_listings": "ORDER BY product_place, variant_place"}


def _raw(column: Any) -> Any:
    return type_coerce(column, BigInteger)


@lru_cache(10_000)
def _label(options: str) -> str:
    return " / ".join(json.loads(options).values())


@lru_cache(10_000)
def _tags(tags: str) -> str:
    return ", ".join(json.loads(tags))


@dataclass(frozen=True)
class ViewReader:
    connection: Connection
    settings: Settings
    salt: str
    ledger: Ledger

    @cached_property
    def items(self) -> LedgerItems:
        return self.ledger.items(self.connection)

    def rows(self, part: CachePart) -> ViewRows:
        """A run of orders gives its lines too."""
        whole: dict[str, Callable[[], ViewRows]] = {
            "_listings": self._listings,
            "_prices": self._prices,
            "_promotions": self._promotions,
            "_items": self._items,
            "_texts": self._texts,
            "_reviews": self._reviews,
        }
        return whole[part.table]() if part.table in whole else self._orders(part)

    def of_products(self, table: str, ids: Iterable[str]) -> ViewRows:
        """Their rows of `_listings` or `_prices`."""
        for batch in batches(ids):
            if table == "_listings":
                yield from self._listings(products.c.id.in_(batch))
            else:
                theirs = select(variants.c.id).where(variants.c.product_id.in_(batch))
                yield from self._prices(price_history.c.variant_id.in_(theirs))

    def _listings(self, *narrowed: ColumnElement[bool]) -> ViewRows:
        # In an export, a price or a cost of zero is one that nobody entered.
        amounts = (func.nullif(_raw(column), 0) for column in variants.c["price", "compare_at", "cost"])
        query = (
            select(variants.c.sku, cast(variants.c.options, Text), products.c.details["tags"].as_string())
            .add_columns(promotions.c.percent, *amounts, variants.c.stock, variants.c.for_sale, variants.c.id)
            .add_columns(*products.c["id", "title", "brand", "category", "status", "position"])
            .add_columns(variants.c.position, _raw(variants.c.tax_percent))
            .join_from(variants, products)
            .outerjoin(promotions, (promotions.c.variant_id == variants.c.id) & promotion_running_at(now()))
            .where(LIVE, *narrowed)
        )
        for rows in self.connection.execute(query.execution_options(yield_per=2000)).partitions():
            for sku, options, tags, percent, price, *rest in rows:
                paid = self._discounted(price, percent) if price and percent else price
                names = sku.strip().removeprefix("'"), _label(options), _tags(tags)
                yield "_listings", (*names, paid, price, *rest)

    def _discounted(self, price: int, percent: Decimal) -> int:
        listed = Money(Decimal(price).scaleb(-AMOUNT_DIGITS), self.settings.currency)
        return millionths(discounted_price(listed, percent).amount)

    def _prices(self, *narrowed: ColumnElement[bool]) -> ViewRows:
        query = select(price_history.c.variant_id, price_history.c.at, _raw(price_history.c.price))
        local = lru_cache(1000)(self._local)  # an import gives many prices one time
        for id, at, price in self.connection.execute(query.where(LIVE_PRICES, *narrowed)):
            yield "_prices", (id, local(at), price or None)

    def _texts(self) -> ViewRows:
        query = select(*products.c["id", "description", "details"]).where(LIVE)
        for id, description, details in self.connection.execute(query.execution_options(yield_per=2000)):
            specs = "; ".join(map(": ".join, details["specs"].items()))
            rating = details["rating"] and millionths(round(Decimal(details["rating"]), 2))
            text = shorten(description.strip(), _LONGEST_TEXT)
            yield (
                "_texts",
                (
                    id,
                    text,
                    shorten(specs, _LONGEST_TEXT),
                    len(details["images"]),
                    rating,
                    details["rating_count"],
                ),
            )

    def _reviews(self) -> ViewRows:
        query = select(products.c.id, products.c.details["reviews"]).where(LIVE)
        for id, reviews in self.connection.execute(query.execution_options(yield_per=2000)):
            for rating, text, day in reviews:
                yield "_reviews", (id, rating, shorten(text, _LONGEST_TEXT), day)

    def _promotions(self) -> ViewRows:
        for row in self.connection.execute(select(promotions)):
            dates = self._local(row.starts_at), self._local(row.ends_at)
            yield "_promotions", (row.variant_id, millionths(row.percent), *dates)

    def _items(self) -> ViewRows:
        goods = SoldProducts.of(VariantMatcher().covering(self.connection, self.items.ids), self.items)
        for id, (item, good) in enumerate(zip(self.items.ids, goods.by_id, strict=True)):
            listed = goods.matcher.variants.get(good.variant_id)
            sku = (listed and listed.sku) or good.sku
            names = (good.product_id, good.variant_id, sku.strip().removeprefix("'"), good.title)
            yield "_items", (id, *names, listed.label if listed else item.label, *good[-3:])

    def _orders(self, part: CachePart) -> ViewRows:
        placed = part.placed(self.settings)
        query = select(*order_lines.c["order_id", "quantity"], *map(_raw, order_lines.c[*LINE_AMOUNTS]))
        query = query.add_columns(*order_lines.c[*LedgerItem._fields]).join(orders).where(placed)
        lines: defaultdict[str, list[Any]] = defaultdict(list)
        for row in self.connection.execute(query.order_by(*order_lines.c["order_id", "position"])):
            # An order that came in a moment ago may have an item that the ledger has yet to number.
            lines[row[0]].append((self.items.ids.get(row[5:]), *row[1:5]))  # type: ignore[call-overload]
        heads = select(
            *orders.c["id", "number", "placed_at", "customer_id", "email", "country", "region", "status"]
        )
        heads = heads.add_columns(*map(_raw, orders.c[*OrderAmounts._fields[1:]])).where(placed)
        for id, number, at, customer, email, country, region, *sale in self.connection.execute(
            heads.order_by("placed_at")
        ):
            buyer = customer_label(self.salt, customer or email), country_name(country), region_name(region)
            yield from self._order(number, self._local(at), buyer, OrderAmounts(*sale), lines[id])

    def _order(
        self, number: str, at: str, buyer: Sequence[str], sale: OrderAmounts, lines: list[Any]
    ) -> ViewRows:
        # Counted alone, with each line as an item of its own, to get the ledger's share for each.
        charges = self.items.not_products
        tally = DayTally({place: charges[line[0]] for place, line in enumerate(lines) if line[0] in charges})
        tally.add(sale, [(place, line[1], line[2], line[3], line[4]) for place, line in enumerate(lines)])
        sums = tally.day
        kind = "cancelled" if sums.cancelled else "credit_note" if sums.credit_notes else "adjustment"
        kind = "sale" if sums.orders else kind
        figures = (sums.gross, sums.discounts, sums.refunds, sums.adjustments, sums.net, sums.units)
        charged = (sale.shipping, sale.tax, sale.total)
        yield "_orders", (number, at, sale.status, kind, *buyer, *figures, *charged)
        priced = all(price is not None for _, _, price, *_ in lines)
        for place, line in enumerate(lines):
            share = tally.items[place]
            money = (share.net, share.refunds) if priced else (None, None)
            yield "_lines", (number, at, kind, *buyer, *line[:3], *money, share.units)

    def _local(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.settings.zone):%Y-%m-%d %H:%M:%S}"


def export(job: tuple[str, Settings, str, Path, list[str]]) -> WorkerAnswer:
    """Gives the files of each table, all from one snapshot of the database."""
    url, settings, salt, folder, tables = job
    database = Database(url)
    with database.reading() as connection, duckdb.connect(config={**_DUCKDB}) as db:
        reader = ViewReader(connection, settings, salt, Ledger(database, settings))
        wanted = parts.current(connection, settings, salt, tables)
        for part in wanted:
            if not (folder / part.file).exists() and not _patch(db, reader, part, folder):
                _make(db, reader, part, folder)
    return {table: [part.file for part in wanted if part.table == table] for table in tables}


def _make(db: duckdb.DuckDBPyConnection, reader: ViewReader, part: CachePart, folder: Path) -> None:
    tables = OF_ORDERS if part.table in OF_ORDERS else (part.table,)
    _stage(db, reader.rows(part), tables)
    for table in tables:
        _save(db, f"FROM {table}", replace(part, table=table), folder)


def _patch(db: duckdb.DuckDBPyConnection, reader: ViewReader, part: CachePart, folder: Path) -> bool:
    """Makes it from its last version and the rows of the products that have changed, if the log has them."""
    if part.table not in ("_listings", "_prices") or not (earlier := part.earlier(folder)):
        return False
    (file, mark), connection = earlier, reader.connection
    if (count_changed_since(connection, mark) or 0) > _MOST_PATCHED:
        return False
    if (changed := ids_changed_since(connection, mark)) is None:
        return False
    db.read_parquet(str(file)).create_view("earlier")
    ids = set(changed)
    if part.table == "_listings":
        # The change log doesn't record when a promotion starts or ends.
        ids.update(connection.scalars(select(promotions.c.product_id).where(promotion_running_at(now()))))
        promoted = db.sql("SELECT product_id FROM earlier WHERE effective_price != price").fetchall()
        ids.update(id for (id,) in promoted)
        listed = json.dumps([*ids])
        db.execute("CREATE TABLE stale AS SELECT unnest(?::JSON::VARCHAR[]) AS product_id", [listed])
        kept = "FROM earlier ANTI JOIN stale USING (product_id)"
    else:
        kept = "FROM earlier ANTI JOIN _prices USING (variant_id)"  # a history only grows
    _stage(db, reader.of_products(part.table, sorted(ids)), [part.table])
    _save(db, f"{kept} UNION ALL FROM {part.table}", part, folder)
    return True


def _stage(db: duckdb.DuckDBPyConnection, rows: ViewRows, tables: Sequence[str]) -> None:
    """Makes a view of each table's rows, which are written as CSV: DuckDB takes that fastest."""
    with ExitStack() as stack:
        files = {t: stack.enter_context(Path(t).open("w", encoding="utf-8", newline="")) for t in tables}
        write = {table: csv.writer(file).writerow for table, file in files.items()}
        for table, row in rows:
            write[table](row)
    for table in tables:
        columns = (column.partition(" ") for column in COLUMNS[table].split(", "))
        types = {name: type or "VARCHAR" for name, _, type in columns}
        stored = {name: type.replace("MONEY", "BIGINT") for name, type in types.items()}
        values = ", ".join(
            f"({name}::DECIMAL(24, 0) * 0.000001)::DECIMAL(24, 6) AS {name}" if type == "MONEY" else name
            for name, type in types.items()
        )
        dialect = "header = false, auto_detect = false, quote = '\"', escape = '\"', new_line = '\\r\\n'"
        source = f"read_csv('{table}', columns = {stored}, {dialect})"
        db.execute(f"CREATE OR REPLACE VIEW {table} AS SELECT {values} FROM {source}")


def _save(db: duckdb.DuckDBPyConnection, rows: str, part: CachePart, folder: Path) -> None:
    draft = folder / f"{part.table}.{os.getpid()}.draft"
    db.sql(f"FROM ({rows}) {_ORDER.get(part.table, '')}").write_parquet(str(draft))
    draft.replace(folder / part.file)


if __name__ == "__main__":
    serve(export)

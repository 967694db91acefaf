"""The catalog's tables. Every query on products must say `LIVE`, and every one on prices `LIVE_PRICES`.

Each load writes its rows as the next *edition*, beside those in use. Raising `catalog_state.edition`
switches all of them in at once, however many there are.
"""

from datetime import datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    ForeignKeyConstraint,
    Integer,
    Table,
    Text,
    select,
)

from shopclerk.core.db import Amount, Moment, metadata

NEVER = 2**31 - 1

state = Table(
    "catalog_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is one row
    Column("edition", Integer, nullable=False),
    Column("oldest_edition", Integer, nullable=False),  # the last one that replaced the whole catalog
    Column("loader", Text),
    Column("loader_seen_at", Moment),
)

products = Table(
    "products",
    metadata,
    Column("id", Text, primary_key=True),
    Column("edition", Integer, primary_key=True, index=True),
    Column("superseded", Integer, nullable=False, index=True),  # by which edition, or NEVER
    Column("position", BigInteger, nullable=False, index=True),
    Column("status", Text, nullable=False),
    Column("currency", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("brand", Text, nullable=False),
    Column("category", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("details", JSON, nullable=False),
)

variants = Table(
    "variants",
    metadata,
    Column("product_id", Text, primary_key=True),
    Column("edition", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False, index=True),
    Column("sku", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("price", Amount),
    Column("compare_at", Amount),
    Column("cost", Amount),
    Column("stock", BigInteger),
    Column("backorder", Boolean, nullable=False),
    Column("for_sale", Boolean, nullable=False),
    Column("image", Text, nullable=False),
    Column("tax_percent", Amount),
    ForeignKeyConstraint(["product_id", "edition"], ["products.id", "products.edition"], ondelete="CASCADE"),
)

price_history = Table(
    "price_history",
    metadata,
    Column("variant_id", Text, primary_key=True),
    Column("at", Moment, primary_key=True),
    Column("price", Amount),
    Column("edition", Integer, nullable=False, index=True),
)

promotions = Table(
    "promotions",
    metadata,
    Column("variant_id", Text, primary_key=True),  # no foreign key: a promotion outlasts an import
    Column("id", Text, primary_key=True),
    Column("product_id", Text, nullable=False),
    Column("percent", Amount, nullable=False),
    Column("starts_at", Moment, nullable=False),
    Column("ends_at", Moment, nullable=False),
    Column("reindex_at", Moment, index=True),  # its next start or end that the search index hasn't heard of
    Column("indexed_turn", Moment, index=True),  # the last one that it has heard of
)

translations = Table(
    "translations",
    metadata,
    Column("product_id", Text, primary_key=True),  # no foreign key: a translation outlasts an import
    Column("texts", JSON, nullable=False),  # see translations.py
)

changes = Table(
    "catalog_changes",
    metadata,
    Column("version", BigInteger, primary_key=True, autoincrement=False),
    Column("stamp", Text, nullable=False),  # random: tells this entry from its twin in another database
    Column("size", Integer, nullable=False),  # how many products changed
    Column("edition", Integer),  # a load changed this edition's products...
    Column("product_ids", JSON, nullable=False),  # ...and an edit changed these
)

outline = Table(
    "catalog_outline",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # there is at most one row
    Column("outline", Text, nullable=False),  # JSON: see catalog/outline.py
)

EDITION = select(state.c.edition).scalar_subquery()
OLDEST_EDITION = select(state.c.oldest_edition).scalar_subquery()
# "+ 0" keeps the planner off these columns' indexes, which here would narrow nothing.
LIVE = (products.c.edition + 0).between(OLDEST_EDITION, EDITION) & (products.c.superseded + 0 > EDITION)
VISIBLE = LIVE & (products.c.status == "active")
LIVE_PRICES = price_history.c.edition <= EDITION


def promotion_running_at(at: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
    return (promotions.c.starts_at <= at) & (promotions.c.ends_at > at)

"""An item's `key` is its variant's id or, for what only the orders know, its SKU or title. See `item_key`."""

from sqlalchemy import BigInteger, Boolean, Column, Date, ForeignKey, Integer, Table, Text

from shopclerk.core.db import Amount, Moment, metadata

# Beside the catalog, so that it outlasts an import or a sync, and no customer's query can reach it.
supply_terms = Table(
    "supply_terms",
    metadata,
    Column("key", Text, primary_key=True),
    Column("supplier", Text),
    Column("lead_days", Integer),
    Column("on_order", BigInteger),  # ordered some other way than by a purchase order here
    Column("stated_at", Moment),  # when `on_order` was
    Column("arrived", BigInteger, nullable=False),  # restocked since then
)

purchase_orders = Table(
    "purchase_orders",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("proposal_id", Text, nullable=False, index=True),
    Column("supplier", Text, nullable=False),
    Column("ordered_on", Date, nullable=False),
    Column("due_on", Date, nullable=False),
)

purchase_lines = Table(
    "purchase_lines",
    metadata,
    Column("number", Integer, ForeignKey("purchase_orders.number"), primary_key=True),
    Column("key", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("title", "label", "sku")),
    *(Column(name, BigInteger, nullable=False) for name in ("ordered", "received", "cancelled")),
    Column("unit_value", Amount, nullable=False),
    Column("is_cost", Boolean, nullable=False),  # else the selling price stands in for an unknown cost
)

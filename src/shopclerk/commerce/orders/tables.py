"""Orders and their lines, in the shop's currency. Amounts and times are columns that SQL can add up."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
    true,
)

from shopclerk.core.db import Amount, Moment, metadata

orders = Table(
    "orders",
    metadata,
    Column("id", Text, primary_key=True),
    Column("number", Text, nullable=False),
    Column("placed_at", Moment, nullable=False),
    Column("zoneless", Boolean, nullable=False, server_default=false()),  # see `Order.zoneless`
    Column("status", Text, nullable=False),
    Column("customer_id", Text, nullable=False),
    Column("email", Text, nullable=False),  # in lower case
    Column("address", Text, nullable=False),
    Column("country", Text, nullable=False, server_default=""),
    Column("region", Text, nullable=False, server_default=""),
    Column("customer_name", Text, nullable=False, server_default=""),
    Column("accepts_marketing", Boolean),
    Column("total", Amount, nullable=False),
    Column("discount", Amount, nullable=False),
    Column("shipping", Amount, nullable=False),
    Column("tax", Amount, nullable=False),
    Column("refunded", Amount, nullable=False),
    Column("shipments", JSON, nullable=False),
    Column("cart", Text, nullable=False, server_default=""),
    Column("visitor", Text, nullable=False, server_default=""),
    Column("anonymised", Boolean, nullable=False, server_default=false()),
    # Any insert or update leaves an order uncounted, which is how sales figures learn of it.
    Column("uncounted", Boolean, nullable=False, server_default=true(), onupdate=True),
    Column("counted_at", Moment),  # `placed_at` as it was when the order was last counted
    Index(None, "customer_id", "email"),
    Index(None, "email"),
    Index(None, "placed_at"),
    Index(None, "uncounted", "placed_at"),
)

order_lines = Table(
    "order_lines",
    metadata,
    Column("order_id", Text, ForeignKey("orders.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),  # keeps identical lines apart
    Column("product_id", Text, nullable=False),  # no foreign key: an order outlives its listings
    Column("variant_id", Text, nullable=False),
    Column("sku", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("quantity", Integer, nullable=False),
    Column("price", Amount),
    Column("discount", Amount),
    Column("refunded", Amount),
    sqlite_with_rowid=False,
)

# Values that a customer's change has replaced: see edits.py.
order_edits = Table(
    "order_edits",
    metadata,
    Column("order_id", Text, ForeignKey("orders.id", ondelete="CASCADE"), primary_key=True),
    Column("part", Text, primary_key=True),
    Column("replaced", Text, primary_key=True),  # a digest
)

# A guest who gave an order's number and e-mail address may see that order for a while.
order_grants = Table(
    "order_grants",
    metadata,
    Column("guest", Text, primary_key=True),
    Column("order_id", Text, ForeignKey("orders.id", ondelete="CASCADE"), primary_key=True),
    Column("expires_at", Moment, nullable=False),
)

# See staging.py.
order_imports = Table(
    "order_imports",
    metadata,
    Column("id", Text, primary_key=True),
    Column("committed", Boolean, nullable=False),
)

# The ordinals of the shop's days on which each imported file began and ended: see `find_gaps`.
imported_days = Table(
    "imported_days",
    metadata,
    Column("first_day", Integer, primary_key=True, autoincrement=False),
    Column("last_day", Integer, primary_key=True, autoincrement=False),
)

staged_orders = Table(
    "staged_orders",
    metadata,
    Column("import_id", Text, ForeignKey("order_imports.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("packed", LargeBinary, nullable=False),  # `StagedOrders`, as compressed JSON
)

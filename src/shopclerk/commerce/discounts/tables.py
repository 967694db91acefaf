from sqlalchemy import Boolean, Column, Date, Integer, Table, Text, false

from shopclerk.core.db import Amount, metadata

discount_codes = Table(
    "discount_codes",
    metadata,
    Column("code", Text, primary_key=True),  # as `normal_code` writes it
    Column("percent", Amount),
    Column("amount", Amount),
    Column("free_shipping", Boolean, nullable=False),
    Column("minimum", Amount, nullable=False),
    Column("starts_on", Date, nullable=False),
    Column("ends_on", Date, nullable=False),
    Column("max_uses", Integer),
    Column("uses", Integer, nullable=False),
    Column("ended", Boolean, nullable=False),  # by staff. The row stays, so that an undo keeps the count
    Column("once_per_customer", Boolean, nullable=False, server_default=false()),
    Column("category", Text, nullable=False, server_default=""),
)

# Who has used each code that is for once only.
code_uses = Table(
    "code_uses",
    metadata,
    Column("code", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
)

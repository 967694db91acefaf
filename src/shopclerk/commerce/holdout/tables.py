from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text

from shopclerk.core.db import Moment, metadata

# One run. Its share never changes: that would make the groups differ in when their visitors came.
holdouts = Table(
    "holdouts",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("percent", Integer, nullable=False),
    Column("started_by", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("ended_at", Moment),
    Column("fictional", Boolean, nullable=False),  # the demo's
    Column("cap", BigInteger),  # on an order's value, in millionths; fixed once `sums` has an order
    Column("sums", JSON, nullable=False),  # each group's `GroupSums`, of the visitors who have expired
)

visitors = Table(
    "visitors",
    metadata,
    Column("id", Text, primary_key=True),  # random, and in their browser's cookie
    Column("holdout", Integer, ForeignKey(holdouts.c.id, ondelete="CASCADE"), nullable=False),
    Column("held_out", Boolean, nullable=False),
    Column("joined_at", Moment, nullable=False),
    Index(None, "holdout", "joined_at"),
)

# The order numbers that a site's thank-you page has reported.
visitor_claims = Table(
    "visitor_claims",
    metadata,
    Column("visitor", Text, ForeignKey(visitors.c.id, ondelete="CASCADE"), primary_key=True),
    Column("reference", Text, primary_key=True, index=True),
    Column("at", Moment, nullable=False),
)

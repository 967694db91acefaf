from sqlalchemy import Column, Integer, Table, Text

from shopclerk.core.db import metadata

COUNTS = ("conversations", "carts", "checkouts", "handovers", "turns", "rounds", "resolved")

# What came of a day that is over, kept because its conversations expire.
llm_days = Table(
    "llm_days",
    metadata,
    Column("day", Text, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in COUNTS[:-1]),
    Column("resolved", Integer, nullable=False, server_default="0"),
)

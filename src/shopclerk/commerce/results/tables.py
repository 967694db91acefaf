from sqlalchemy import Column, ForeignKey, Table, Text

from shopclerk.commerce.orders.tables import orders
from shopclerk.core.db import metadata

# The orders that followed a chat. It doesn't say which chat, so it can outlast them all.
chat_orders = Table(
    "chat_orders",
    metadata,
    Column("order_id", Text, ForeignKey(orders.c.id, ondelete="CASCADE"), primary_key=True),
    Column("tie", Text, nullable=False),  # see `Tie`
)

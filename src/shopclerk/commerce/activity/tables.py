from sqlalchemy import BigInteger, Column, ForeignKey, Integer, Table, Text

from shopclerk.chat.tables import conversations
from shopclerk.core.db import Moment, metadata

# A row for each `ActivityEvent`. It holds ids and numbers, and never anyone's words.
activity = Table(
    "activity",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE"), nullable=False, index=True),
    Column("entry", Integer),  # the turn or click. Null for what `record_outcome` stores
    Column("at", Moment, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("product_id", Text),
    Column("variant_id", Text),
    Column("quantity", BigInteger),
    Column("reference", Text),
)

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from shopclerk.chat.tables import conversations
from shopclerk.core.db import metadata

# Which customers' words a staff conversation's transcript holds. See privacy.py.
feedback_quotes = Table(
    "feedback_quotes",
    metadata,
    Column("conversation_id", ForeignKey(conversations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("source", Text, primary_key=True),  # the id of a customer's conversation, or of their request
    Column(
        "first_entry", Integer, primary_key=True
    ),  # the earliest quoted of a conversation; 0 for a request
    Column("entry", Integer, nullable=False),  # the staff conversation's, in which it was read
)

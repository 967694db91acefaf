from sqlalchemy import Boolean, Column, ForeignKey, Table, Text

from shopclerk.core.db import Moment, metadata

staff_members = Table(
    "staff",
    metadata,
    Column("key", Text, primary_key=True),  # the name, case-folded
    Column("name", Text, nullable=False),
    Column("role", Text),  # null once removed: the row stays, so that tokens in that name stop working
    Column("password_hash", Text),
    Column("signed_in_at", Moment),
)

# Sign-in links, and the sessions that a link or a password has opened. Only their hashes are stored.
staff_passes = Table(
    "staff_passes",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("member", ForeignKey(staff_members.c.key), nullable=False),
    Column("is_link", Boolean, nullable=False),
    Column("by_password", Boolean, nullable=False),
    Column("expires_at", Moment, nullable=False),
)

# The chats that a member has had in the portal. They go when the member does: a later namesake gets none.
staff_chats = Table(
    "staff_chats",
    metadata,
    Column("conversation_id", Text, ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True),
    Column("member", ForeignKey(staff_members.c.key), nullable=False, index=True),
)

from sqlalchemy import JSON, Column, ForeignKey, Index, Integer, Table, Text

from shopclerk.core.db import Moment, metadata

proposals = Table(
    "proposals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("terms", JSON, nullable=False),
    Column("digest", Text, nullable=False, server_default=""),  # of what was asked, to know it if asked again
    Column("asker", JSON, nullable=False),
    Column("owner", Text, nullable=False, index=True),
    Column("conversation_id", Text, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("waits_for", Text, nullable=False),
    Column("approved", JSON),  # the numbers of the approved lines
    Column("applied_facts", JSON),  # the kind's live facts, as they were when it was carried out
    Column("decider", Text, nullable=False),
    Column("remark", Text, nullable=False),
    Column("undoes", Text, index=True),
    Column("apply_at", Moment),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index(None, "status", "updated_at"),
)

# Never updated, and nor are a proposal's terms: what was shown is what is applied.
proposal_lines = Table(
    "proposal_lines",
    metadata,
    Column("proposal_id", Text, ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("key", Text, nullable=False, index=True),
    Column("field", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    Column("facts", JSON, nullable=False),
)

# The items of a list that are not in its proposal, each with the reason.
left_out_lines = Table(
    "left_out_lines",
    metadata,
    Column("proposal_id", Text, ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("item", JSON, nullable=False),
)

# What an approved proposal is to write to a platform, for as long as the outcome isn't known.
intents = Table(
    "intents",
    metadata,
    Column("id", Text, ForeignKey("proposals.id", ondelete="CASCADE"), primary_key=True),
    Column("intent", JSON, nullable=False),  # absolute values
    Column("notes", JSON, nullable=False),  # the connector's own
    Column("attempts", Integer, nullable=False),
    Column("due_at", Moment, nullable=False),
)

# What extensions' proposals have set.
approved_values = Table(
    "approved_values",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

# Append-only: triggers refuse UPDATE and DELETE. So it holds nothing about a customer, who may be erased.
audit = Table(
    "audit",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("proposal_id", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("remark", Text, nullable=False),
)

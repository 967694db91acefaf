from sqlalchemy import JSON, Column, Table, Text

from shopclerk.core.db import Moment, metadata

standing_requests = Table(
    "standing_requests",
    metadata,
    Column("id", Text, primary_key=True),  # that of the proposal that made it
    Column("owner", Text, nullable=False),  # the member of staff who asked
    Column("terms", JSON, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("ended_at", Moment),
    Column("ended_by", Text, nullable=False),  # blank if it ended because its owner lost access
    Column("checked_at", Moment),  # an alert's latest check
    Column("past", JSON, nullable=False),  # what is past an alert's threshold, and has been told
    Column("problem", Text, nullable=False),  # why an alert can't be checked
)

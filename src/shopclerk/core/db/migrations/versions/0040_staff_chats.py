"""The chats that each member of staff has had in the portal."""

import sqlalchemy as sa
from alembic import op

revision = "0040"
down_revision = "0039"


def upgrade() -> None:
    conversation = sa.ForeignKey("conversations.id", ondelete="CASCADE")
    op.create_table(
        "staff_chats",
        sa.Column("conversation_id", sa.Text, conversation, primary_key=True),
        sa.Column("member", sa.Text, sa.ForeignKey("staff.key"), nullable=False, index=True),
    )

"""What ties an order to a chat or to a holdout's visitor, and how many conversations needed no person."""

import sqlalchemy as sa
from alembic import op

revision = "0042"
down_revision = "0041"


def upgrade() -> None:
    for name in ("cart", "visitor"):
        op.add_column("orders", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("llm_days", sa.Column("resolved", sa.Integer, nullable=False, server_default="0"))
    op.execute("UPDATE llm_days SET resolved = conversations - handovers WHERE conversations > handovers")
    op.create_table(
        "cart_keys",
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("cart", sa.Text, primary_key=True, index=True),
    )
    op.create_table(
        "chat_orders",
        sa.Column("order_id", sa.Text, sa.ForeignKey("orders.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("tie", sa.Text, nullable=False),
    )
    op.create_table(
        "holdouts",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("percent", sa.Integer, nullable=False),
        sa.Column("started_by", sa.Text, nullable=False),
        sa.Column("started_at", sa.BigInteger, nullable=False),
        sa.Column("ended_at", sa.BigInteger),
        sa.Column("fictional", sa.Boolean, nullable=False),
        sa.Column("cap", sa.BigInteger),
        sa.Column("sums", sa.JSON, nullable=False),
    )
    op.create_table(
        "visitors",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("holdout", sa.Integer, sa.ForeignKey("holdouts.id", ondelete="CASCADE"), nullable=False),
        sa.Column("held_out", sa.Boolean, nullable=False),
        sa.Column("joined_at", sa.BigInteger, nullable=False),
    )
    op.create_index("ix_visitors_holdout_joined_at", "visitors", ["holdout", "joined_at"])
    op.create_table(
        "visitor_claims",
        sa.Column("visitor", sa.Text, sa.ForeignKey("visitors.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("reference", sa.Text, primary_key=True, index=True),
        sa.Column("at", sa.BigInteger, nullable=False),
    )

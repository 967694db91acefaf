"""Suppliers, purchase orders and standing requests."""

import sqlalchemy as sa
from alembic import op

revision = "0044"
down_revision = "0043"


def upgrade() -> None:
    op.create_table(
        "supply_terms",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("supplier", sa.Text),
        sa.Column("lead_days", sa.Integer),
        sa.Column("on_order", sa.BigInteger),
        sa.Column("stated_at", sa.BigInteger),
        sa.Column("arrived", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "purchase_orders",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("proposal_id", sa.Text, nullable=False, index=True),
        sa.Column("supplier", sa.Text, nullable=False),
        sa.Column("ordered_on", sa.Date, nullable=False),
        sa.Column("due_on", sa.Date, nullable=False),
    )
    op.create_table(
        "purchase_lines",
        sa.Column("number", sa.Integer, sa.ForeignKey("purchase_orders.number"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("title", "label", "sku")),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("ordered", "received", "cancelled")),
        sa.Column("unit_value", sa.BigInteger, nullable=False),
        sa.Column("is_cost", sa.Boolean, nullable=False),
    )
    op.create_table(
        "standing_requests",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("terms", sa.JSON, nullable=False),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("ended_at", sa.BigInteger),
        sa.Column("ended_by", sa.Text, nullable=False),
        sa.Column("checked_at", sa.BigInteger),
        sa.Column("past", sa.JSON, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
    )

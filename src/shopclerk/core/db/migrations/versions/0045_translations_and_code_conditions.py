"""Listings' translations, more conditions on a discount code, and who has used one."""

import sqlalchemy as sa
from alembic import op

revision = "0045"
down_revision = "0044"


def upgrade() -> None:
    op.create_table(
        "translations",
        sa.Column("product_id", sa.Text, primary_key=True),
        sa.Column("texts", sa.JSON, nullable=False),
    )
    op.create_table(
        "code_uses",
        sa.Column("code", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
    )
    once = sa.Column("once_per_customer", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("discount_codes", once)
    op.add_column("discount_codes", sa.Column("category", sa.Text, nullable=False, server_default=""))

"""Where an order went, its customer's name, and their consent to marketing."""

import sqlalchemy as sa
from alembic import op

revision = "0039"
down_revision = "0038"


def upgrade() -> None:
    for name in ("country", "region", "customer_name"):
        op.add_column("orders", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("orders", sa.Column("accepts_marketing", sa.Boolean))

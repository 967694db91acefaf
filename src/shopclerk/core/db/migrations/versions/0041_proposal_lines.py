"""A proposal's lines become rows, and what a list left out is kept with its proposal."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0041"
down_revision = "0040"

_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")  # JSON could hold these, and a text column can't
_TEXTS = ("key", "field", "title", "label")


def upgrade() -> None:
    lines = op.create_table(
        "proposal_lines",
        *_numbered(),
        *(sa.Column(name, sa.Text, nullable=False) for name in _TEXTS),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("before", "after", "facts")),
    )
    op.create_index("ix_proposal_lines_key", "proposal_lines", ["key"])
    op.create_table("left_out_lines", *_numbered(), sa.Column("item", sa.JSON, nullable=False))
    op.add_column("proposals", sa.Column("digest", sa.Text, nullable=False, server_default=""))
    op.execute("ALTER TABLE proposals RENAME COLUMN change TO terms")

    connection = op.get_bind()
    proposals = sa.table("proposals", sa.column("id", sa.Text), sa.column("terms", sa.JSON))
    for id in connection.scalars(sa.select(proposals.c.id)).all():
        change = connection.execute(sa.select(proposals.c.terms).where(proposals.c.id == id)).scalar_one()
        rows = [
            {"proposal_id": id, "number": number, "facts": line.get("facts", {})}
            | {name: line[name] for name in ("before", "after")}
            | {name: _NOT_TEXT.sub("", line.get(name, "")) for name in _TEXTS}
            for number, line in enumerate(change["lines"], 1)
        ]
        if rows:
            connection.execute(lines.insert(), rows)
        connection.execute(
            proposals.update().where(proposals.c.id == id).values(terms=change.get("terms", {}))
        )


def _numbered() -> list[sa.Column[str] | sa.Column[int]]:
    owner = sa.ForeignKey("proposals.id", ondelete="CASCADE")
    return [
        sa.Column("proposal_id", sa.Text, owner, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    ]

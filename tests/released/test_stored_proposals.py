"""876cba2 kept a proposal's lines in one JSON value."""

from sqlalchemy import JSON, NullPool, Text, column, create_engine, select, table

from shopclerk import Shop
from shopclerk.commerce.proposals import read_proposals
from shopclerk.core.cards import to_json

RELEASED = table("proposals", column("id", Text), column("change", JSON))


def test_every_line_and_term_is_kept_in_order(released):
    line = {"field": "tags", "before": None, "title": "모자", "label": "", "facts": {"product": "7"}}
    values = ["007", 7, "7", None, ["a"], {"b": "1.50"}] * 30
    lines = [line | {"key": f"{n:03}"[::-1], "after": value} for n, value in enumerate(values)]
    with create_engine(released.url, poolclass=NullPool).begin() as connection:
        id, change = connection.execute(select(RELEASED).order_by(RELEASED.c.id)).first()
        connection.execute(RELEASED.update().filter_by(id=id).values(change=change | {"lines": lines}))
        before = dict(connection.execute(select(RELEASED)).all())

    with Shop.open(released.folder, model="basic") as shop, shop.database.reading() as connection:
        after = {proposal.id: to_json(proposal.change) for proposal in read_proposals(connection)}
    assert len(before) == 6 and after == before

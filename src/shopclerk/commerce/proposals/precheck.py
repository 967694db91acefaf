"""Checking thousands of lines takes too long to do under the write lock, so it is done just before."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from shopclerk.catalog.store import LogPosition, changed_among, latest_log_position
from shopclerk.commerce.proposals.tables import audit
from shopclerk.commerce.proposals.types import Proposal

LONG = (
    100  # lines. A shorter proposal is checked under the lock, and is looked at afresh wherever it is listed
)


@dataclass(frozen=True)
class Precheck:
    """A proposal that was found fresh and within the limits, in one snapshot of the database."""

    proposal: Proposal
    entries: int  # in the audit trail, which every step of every proposal adds to
    position: LogPosition
    facts: dict[str, dict[str, Any]] | None = None  # its kind's live facts
    intent: Any = None  # what to write to the platform

    @classmethod
    def passed(cls, connection: Connection, proposal: Proposal) -> "Precheck":
        return cls(proposal, _entries(connection), latest_log_position(connection))

    def stands(self, connection: Connection) -> bool:
        """Whether no proposal has moved since, and none of its products has changed."""
        if _entries(connection) != self.entries:
            return False
        if latest_log_position(connection) == self.position:
            return True
        products = list({line.facts["product"] for line in self.proposal.lines})
        return not changed_among(connection, products, self.position)


def _entries(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(audit)).scalar_one()

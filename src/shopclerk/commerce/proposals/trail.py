"""The audit trail's entries that are about no proposal: imports, settings and the staff."""

from sqlalchemy import Connection

from shopclerk.commerce.proposals.tables import audit
from shopclerk.core.db import now
from shopclerk.core.identity import Principal


def record_change(connection: Connection, kind: str, action: str, by: Principal | None, remark: str) -> None:
    """An entry can't be erased, so `remark` must hold nothing about a customer."""
    entry = {"proposal_id": "", "kind": kind, "action": action, "remark": remark}
    connection.execute(audit.insert(), entry | {"at": now(), "actor": by.id if by else ""})

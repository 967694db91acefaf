"""A member's own chats in the portal: listing them, and going back to one.

Conversations that a program or a terminal had under the same name are not among them.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select, update

from shopclerk.agents.workspace.tables import files
from shopclerk.chat.sessions import Session, session_from_row
from shopclerk.chat.tables import conversations, entries
from shopclerk.core.db import insert
from shopclerk.core.errors import NotFound
from shopclerk.core.identity import Principal, secret_hash
from shopclerk.core.languages.translation import N_
from shopclerk.core.staff import member_key
from shopclerk.core.staff.tables import staff_chats


@dataclass(frozen=True)
class EarlierChat:
    id: str
    opening: str | None  # None if it has only files or clicks
    files: int
    last_used: datetime


def add_chat(connection: Connection, member: Principal, id: str) -> None:
    row = insert(connection, staff_chats).values(conversation_id=id, member=member_key(member.id))
    connection.execute(row.on_conflict_do_nothing())


def read_chats(connection: Connection, member: Principal, limit: int, offset: int) -> list[EarlierChat]:
    """Those that aren't empty, the last used first."""
    id = staff_chats.c.conversation_id
    its = entries.c.conversation_id == id
    opening = select(entries.c.text).where(its, entries.c.text.is_not(None)).order_by(entries.c.number)
    count = select(func.count(files.c.path.distinct())).where(files.c.conversation_id == id)
    last = select(func.max(entries.c.created_at)).where(its).scalar_subquery()
    query = (
        select(id, opening.limit(1).scalar_subquery(), count.scalar_subquery(), last)
        .where(staff_chats.c.member == member_key(member.id), last.is_not(None))
        .order_by(last.desc(), id)
    )
    return [EarlierChat(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def reopen_chat(connection: Connection, member: Principal, id: str) -> Session:
    """Gives it a new token, as only a hash of the last one was kept."""
    theirs = select(conversations).join(staff_chats).where(staff_chats.c.member == member_key(member.id))
    row = connection.execute(theirs.where(conversations.c.id == id)).first() if id.isprintable() else None
    if row is None:
        raise NotFound(N_("There is no such conversation."))
    token = secrets.token_urlsafe(32)
    this = update(conversations).where(conversations.c.id == id)
    connection.execute(this.values(token_hash=secret_hash(token)))
    return session_from_row(row, token)

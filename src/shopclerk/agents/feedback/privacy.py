"""A customer's words must not outlive their source in a staff conversation that read them.

Once the source is erased, forgotten or expired, that conversation's transcript is wiped too.
"""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, Select, delete, select

from shopclerk.agents.feedback.tables import feedback_quotes
from shopclerk.agents.memory import requeue_without
from shopclerk.chat import store
from shopclerk.chat.hooks import DataHook, DataSubject, copy_to_fork
from shopclerk.chat.tables import conversations
from shopclerk.commerce.requests.tables import requests
from shopclerk.core.db import insert

_QUOTES = feedback_quotes.c


def record_quotes(
    connection: Connection, conversation_id: str, entry: int, quoted: Collection[tuple[str, int]]
) -> None:
    """`quoted` has each source and its first entry. One may have gone since it was read."""
    rows = [
        {"conversation_id": conversation_id, "source": id, "first_entry": first, "entry": entry}
        for id, first in quoted
    ]
    connection.execute(insert(connection, feedback_quotes).on_conflict_do_nothing(), rows)
    _wipe_readers(connection)


class FeedbackHook(DataHook):
    tables = (feedback_quotes,)

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        _wipe_readers(connection, subject.guest_chats.likely)
        return {}

    def expire(self, connection: Connection) -> None:
        _wipe_readers(connection)

    def wipe(self, connection: Connection, conversation_ids: Select[str]) -> None:
        _wipe_readers(connection)

    def fork(self, connection: Connection, parent: str, fork: str, before: int) -> None:
        copy_to_fork(connection, _QUOTES.entry, parent, fork, before)


def _wipe_readers(connection: Connection, doomed: Collection[str] = ()) -> None:
    """Of sources that are gone or wiped, and of the `doomed` ones, which are about to be."""
    chat = conversations.alias()
    in_chat = select(chat.c.id).where(chat.c.id == _QUOTES.source, chat.c.sealed < _QUOTES.first_entry)
    in_request = select(requests.c.id).where(requests.c.id == _QUOTES.source)
    gone = ~(in_chat.exists() | in_request.exists()) | _QUOTES.source.in_(doomed)
    readers = select(*conversations.c["owner", "id"]).join(feedback_quotes).where(gone).distinct()
    for owner, id in connection.execute(readers.order_by(conversations.c.owner)).all():
        store.wipe_transcripts(connection, owner, conversations.c.id == id)
        requeue_without(connection, owner)  # the answers in between may quote them
        connection.execute(delete(feedback_quotes).where(_QUOTES.conversation_id == id))

"""A conversation's entries, handles and lease. One turn runs at a time; clicks run beside it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, delete, select, update
from sqlalchemy import text as sql

from shopclerk.chat.epochs import ConversationState, PastTurn
from shopclerk.chat.sessions import NO_SUCH_CONVERSATION, Session
from shopclerk.chat.tables import answers, conversations, entries, handles
from shopclerk.core.db import Prepared, advisory_lock, now
from shopclerk.core.errors import Busy, NotFound
from shopclerk.core.languages.translation import N_, Locale
from shopclerk.engine.handles import Handles, RecordRef

Rating = Literal["up", "down"]

LEASE = timedelta(seconds=20)
BUSY = N_("The last message is still being answered, perhaps in another tab. Send this one when it is done.")

_THIS = conversations.c.id == bindparam("conversation")
_ITS_ENTRIES = entries.c.conversation_id == bindparam("conversation")
_CONVERSATION = select(
    *conversations.c["owner", "lease", "lease_expires_at", "entries", "sealed", "state", "locale"]
)
_LOCKED = Prepared(_CONVERSATION.where(_THIS).with_for_update())
_LOCALE = Prepared(select(conversations.c.locale).where(_THIS))
_SEALED = Prepared(select(conversations.c.sealed).where(_THIS))
_SEALED_LOCKED = Prepared(select(conversations.c.sealed).where(_THIS).with_for_update())
_UPDATE = Prepared(update(conversations).where(_THIS))
_UPDATE_IF_HELD = Prepared(update(conversations).where(_THIS, conversations.c.lease == bindparam("holder")))
_ENTRY = Prepared(select(entries.c.number).where(_ITS_ENTRIES, entries.c.client_id == bindparam("client")))
_ADD_ENTRY = Prepared(entries.insert())
_FILL_ENTRY = Prepared(update(entries).where(_ITS_ENTRIES, entries.c.number == bindparam("entry")))
_HANDLES = Prepared(
    select(handles.c.handle, handles.c.key)
    .where(handles.c.conversation_id == bindparam("conversation"))
    .order_by(handles.c.entry)
)
_ADD_HANDLE = Prepared(
    sql(
        'INSERT INTO handles (conversation_id, handle, "key", entry) '
        "VALUES (:conversation_id, :handle, :key, :entry) ON CONFLICT DO NOTHING"
    )
)
_PAST = Prepared(
    select(*entries.c["number", "epoch", "text", "messages", "remark", "told", "created_at"])
    .where(_ITS_ENTRIES, entries.c.number < bindparam("before"), entries.c.number > bindparam("sealed"))
    .where((entries.c.number >= bindparam("first")) | ~entries.c.told)
    .order_by(entries.c.number)
)
_SINCE = Prepared(
    select(entries.c.number, entries.c.remark)
    .where(_ITS_ENTRIES, entries.c.number > bindparam("entry"), entries.c.remark != "", ~entries.c.told)
    .order_by(entries.c.number)
)
_DIALOGUE = Prepared(
    select(*entries.c["text", "shown", "created_at"])
    .where(_ITS_ENTRIES, entries.c.messages.is_not(None), entries.c.number < bindparam("before"))
    .order_by(entries.c.number.desc())
    .limit(bindparam("most"))
)
_FOCUS = Prepared(
    select(entries.c.focus)
    .where(_ITS_ENTRIES, entries.c.focus.is_not(None))
    .order_by(entries.c.number.desc())
    .limit(1)
)
_ENDING = Prepared(select(entries.c.ending).where(_ITS_ENTRIES, entries.c.number == bindparam("entry")))
_ALL = 2**31 - 1
_WIPED = {"messages": None, "situation": None, "focus": None, "remark": "", "told": True}


class TranscriptWiped(Exception):
    """The transcript was wiped while the turn ran, so its model may be asked nothing more."""


class LeaseLost(Busy):
    code = "INTERRUPTED"
    template = N_("That answer was interrupted. Please send your message again.")

    def __init__(self) -> None:
        super().__init__(self.template)


@dataclass(frozen=True)
class StartedEntry:
    number: int
    state: ConversationState
    wiped_through: int  # the last entry whose transcript has been wiped, or 0
    locale: Locale  # the conversation's, which may have changed since its session was read


@dataclass(frozen=True)
class StoredHistory:
    handles: Handles
    turns: list[PastTurn]
    pending_notes: dict[int, str]  # by entry: what happened outside a turn, and the model has yet to read
    focus: str


@dataclass(frozen=True)
class Exchange:
    """A turn in words alone: no note, call, result or card."""

    said: str
    answer: str
    at: datetime


@dataclass(frozen=True)
class ConversationEntry:
    text: str | None
    client_id: str
    running: bool
    shown: list[dict[str, Any]] | None  # None if it has not ended, and never will unless it is running
    rating: Rating | None


def begin_entry(
    connection: Connection, session: Session, client_id: str, text: str | None, note: str
) -> StartedEntry | None:
    """Adds an entry, and for a message takes the lease. None if this client id has begun before."""
    this = {"conversation": session.id}
    row = _LOCKED.first(connection, this)
    if row is None or row.owner != session.owner:
        raise NotFound(NO_SUCH_CONVERSATION)
    if _ENTRY.first(connection, this | {"client": client_id}):
        return None
    changes = {"entries": row.entries + 1, "updated_at": now()}
    if text is not None:
        if _lease_holder(row):
            raise Busy(BUSY)
        changes |= {"lease": client_id, "lease_expires_at": now() + LEASE}
    _UPDATE.change(connection, this | changes)
    entry = {"conversation_id": session.id, "number": row.entries + 1, "client_id": client_id, "text": text}
    entry["state"] = None if text is None else json.dumps(row.state)
    _ADD_ENTRY.change(connection, entry | {"remark": note, "told": False, "created_at": now()})
    return StartedEntry(row.entries + 1, ConversationState.model_validate(row.state), row.sealed, row.locale)


def set_locale(connection: Connection, id: str, locale: Locale) -> None:
    _UPDATE.change(connection, {"conversation": id, "locale": locale})


def read_locale(connection: Connection, session: Session) -> Locale:
    row = _LOCALE.first(connection, {"conversation": session.id})
    return row.locale if row else session.locale


def renew_lease(connection: Connection, id: str, client_id: str) -> None:
    _update_if_held(connection, id, client_id, {"lease_expires_at": now() + LEASE})


def release_lease(connection: Connection, id: str, client_id: str) -> None:
    """For a turn that has failed. A lease that another turn has taken since is left alone."""
    _UPDATE_IF_HELD.change(connection, {"conversation": id, "holder": client_id, "lease": None})


def end_turn(
    connection: Connection, id: str, client_id: str, state: ConversationState, notes_sent: Sequence[int]
) -> None:
    """Frees the lease and stores the state. Raises `LeaseLost` if another turn has taken over."""
    _update_if_held(connection, id, client_id, {"lease": None, "state": state.model_dump()})
    _FILL_ENTRY.change_each(connection, [{"conversation": id, "entry": n, "told": True} for n in notes_sent])


def finish_entry(
    connection: Connection,
    id: str,
    number: int,
    values: Mapping[str, Any],
    record: Callable[[Connection], None] | None = None,
) -> bool:
    """False if the entry has been wiped since it began: then only what the user saw is kept.

    `record` stores more of the entry. It runs unless the conversation has been deleted meanwhile.
    """
    row = _SEALED_LOCKED.first(connection, {"conversation": id})
    kept = row is not None and number > row.sealed
    values = values if kept else {**values, **_WIPED}
    _FILL_ENTRY.change(connection, {"conversation": id, "entry": number, **values})
    if row and record:
        record(connection)
    return kept


def rate(connection: Connection, id: str, client_id: str, rating: Rating | None) -> bool:
    """False if the conversation has no such message."""
    this = update(entries).where(entries.c.conversation_id == id, entries.c.client_id == client_id)
    return bool(connection.execute(this.where(entries.c.text.is_not(None)).values(rating=rating)).rowcount)


def ask_to_stop(connection: Connection, id: str, client_id: str) -> bool:
    """Marks a running turn, for the worker that has it. False if the conversation has no such message."""
    this = (entries.c.conversation_id == id, entries.c.client_id == client_id, entries.c.text.is_not(None))
    connection.execute(update(entries).where(*this, entries.c.shown.is_(None)).values(ending="stopped"))
    return connection.scalar(select(entries.c.number).where(*this)) is not None


def is_asked_to_stop(connection: Connection, id: str, number: int) -> bool:
    row = _ENDING.first(connection, {"conversation": id, "entry": number})
    return row is not None and row.ending == "stopped"


def wipe_transcripts(connection: Connection, owner: str, *only: ColumnElement[bool]) -> None:
    """Deletes all that a model could be sent of this owner's conversations so far, turns under way included.

    What they were shown stays, for their own screen.
    """
    advisory_lock(connection, owner)
    theirs = and_(conversations.c.owner == owner, *only)
    connection.execute(update(conversations).where(theirs).values(sealed=conversations.c.entries))
    ids = select(conversations.c.id).where(theirs)
    connection.execute(update(entries).where(entries.c.conversation_id.in_(ids)).values(_WIPED))
    connection.execute(delete(answers).where(answers.c.conversation_id.in_(ids)))


def refuse_if_wiped(connection: Connection, id: str, number: int) -> None:
    row = _SEALED.first(connection, {"conversation": id})
    if row is None:
        raise LeaseLost
    if number <= row.sealed:
        raise TranscriptWiped


def read_past(connection: Connection, session: Session, entry: StartedEntry) -> StoredHistory:
    window = {"conversation": session.id, "first": entry.state.first, "before": entry.number}
    rows = _PAST.rows(connection, window | {"sealed": entry.wiped_through})
    latest = _FOCUS.first(connection, {"conversation": session.id})
    return StoredHistory(
        read_handles(connection, session),
        [PastTurn(r.number, r.epoch, r.text, r.messages, r.created_at) for r in rows if r.messages],
        {row.number: row.remark for row in rows if row.remark and not row.told},
        latest.focus if latest else "",
    )


def notes_since(connection: Connection, id: str, number: int) -> dict[int, str]:
    """The notes of the clicks that have been made since this turn began, by entry."""
    return dict(_SINCE.rows(connection, {"conversation": id, "entry": number}))


def read_handles(connection: Connection, session: Session) -> Handles:
    rows = _HANDLES.rows(connection, {"conversation": session.id})
    return Handles(session.salt, {handle: RecordRef(handle[0], key) for handle, key in rows})


def save_handles(connection: Connection, id: str, entry: int, refs: Mapping[str, RecordRef]) -> None:
    # Sorted, so that a turn and a click that issue the same handles can't deadlock.
    rows = [{"conversation_id": id, "handle": h, "key": refs[h].key, "entry": entry} for h in sorted(refs)]
    _ADD_HANDLE.change_each(connection, rows)


def read_entries(
    connection: Connection, id: str, limit: int, client_id: str | None = None
) -> list[ConversationEntry]:
    """The newest entries, oldest first."""
    holder = _lease_holder(connection.execute(_CONVERSATION.where(conversations.c.id == id)).one())
    columns = entries.c["text", "client_id", "shown", "created_at", "rating"]
    query = select(*columns).where(entries.c.conversation_id == id)
    if client_id is not None:
        query = query.where(entries.c.client_id == client_id)
    rows = connection.execute(query.order_by(entries.c.number.desc()).limit(limit)).all()

    def running(row: Row[Any]) -> bool:
        alive = row.client_id == holder if row.text is not None else row.created_at + LEASE > now()
        return row.shown is None and bool(alive)

    return [
        ConversationEntry(r.text, r.client_id, running(r), r.shown and json.loads(r.shown), r.rating)
        for r in reversed(rows)
    ]


def exchanges(connection: Connection, id: str, before: int = _ALL, most: int = _ALL) -> list[Exchange]:
    """The latest turns that a model answered, oldest first. Summarised ones count, and wiped ones don't."""
    rows = _DIALOGUE.rows(connection, {"conversation": id, "before": before, "most": most})
    return [Exchange(text, _prose(shown), at) for text, shown, at in reversed(rows)]


def _lease_holder(row: Row[Any]) -> str | None:
    return str(row.lease) if row.lease and row.lease_expires_at > now() else None


def _update_if_held(connection: Connection, id: str, client_id: str, values: Mapping[str, Any]) -> None:
    if not _UPDATE_IF_HELD.change(connection, {"conversation": id, "holder": client_id, **values}):
        raise LeaseLost


def plain_transcript(connection: Connection, id: str) -> list[dict[str, str]]:
    """The last 50 turns' words as the user saw them, for a person who takes the conversation over."""
    turns = select(entries.c.text, entries.c.shown).where(_ITS_ENTRIES, entries.c.text.is_not(None))
    rows = connection.execute(turns.order_by(entries.c.number.desc()).limit(50), {"conversation": id})
    lines = []
    for text, shown in reversed(rows.all()):
        lines += [{"who": "customer", "text": text}, {"who": "assistant", "text": _prose(shown).strip()}]
    return [line for line in lines if line["text"]]


def _prose(shown: str | None) -> str:
    return "".join(event["data"]["text"] for event in json.loads(shown or "[]") if event["event"] == "delta")

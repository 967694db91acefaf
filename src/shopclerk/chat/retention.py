"""All that is held on a person: exporting it, erasing it, and letting it expire."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select

from shopclerk.chat import erasures, store
from shopclerk.chat.erasures import Erasure, mark_erased, open_erasure_key, remove_cases
from shopclerk.chat.hooks import DataHook, DataSubject, GuestChats, owner_spellings, with_last_email
from shopclerk.chat.tables import conversations, entries
from shopclerk.core.db import Database, now, scrub
from shopclerk.core.errors import Busy
from shopclerk.core.identity import Principal
from shopclerk.core.settings import Settings

_BATCH = 200
# Large tables and indexes that an erasure need not rewrite. At most they have a chat's random id, which leads
# nowhere once the chat has gone. A table that isn't listed costs time, and never leaks.
_NAME_NOBODY = (
    *("products", "variants", "price_history", "promotions", "catalog_changes", "approved_values"),
    *("translations", "mirrored", "order_lines", "sales_items", "item_sales"),
    *("handles", "activity", "llm_usage", "llm_accounts"),
    "audit",  # it names staff, but nothing is ever deleted from it
)
_OPAQUE_COLUMNS = (
    *("id", "conversation_id", "client_id", "group_id"),
    *("request_id", "order_id", "proposal_id", "status"),
)
_COPIES_REMAIN = "The records are erased, but a long read keeps copies in the file. Erase again."


@dataclass(frozen=True)
class Retention:
    """Handles conversations itself, and calls each feature's hook for the rest, in the order given."""

    folder: Path
    settings: Settings
    database: Database
    hooks: Sequence[DataHook]

    async def export(self, person: Principal) -> dict[str, Any]:
        return await self.database.read(self._export, person)

    async def erase(self, person: Principal) -> dict[str, int]:
        """All or nothing. Returns how many conversations there were, and the hooks' counts."""
        counts, note = await self.database.write(self._erase, person)
        await asyncio.to_thread(erasures.save_erasure, self.folder, note)
        if self.database.is_sqlite:
            await asyncio.to_thread(self._purge_file)
        return counts

    def repeat_erasures(self, notes: Sequence[Erasure]) -> None:
        """For a restored SQLite file that has missed them. It blocks."""
        with self.database.writing() as connection:
            people = erasures.erased_people(connection, self.hooks, notes)
            for person, note in zip(people, notes, strict=True):
                self._erase(connection, person, note.at)
                for hashed in note.hashes:  # the database may not have them, but an import may
                    mark_erased(connection, hashed, note.at)
        self._purge_file()

    async def expire(self) -> None:
        limits, guest = self.settings.memory, "guest:%"
        idle, idle_guest = (now() - timedelta(days) for days in (limits.conversation_days, limits.guest_days))
        used = conversations.c.updated_at
        old = (used < idle) | ((used < idle_guest) & conversations.c.owner.like(guest))
        while await self.database.write(_delete_a_batch, old):
            pass
        for hook in self.hooks:
            await self.database.write(hook.expire)

    def wipe(self, connection: Connection, owner: str) -> None:
        """Keeps all that this owner has said so far from every model, wherever it is quoted."""
        store.wipe_transcripts(connection, owner)
        for hook in self.hooks:
            hook.wipe(connection, select(conversations.c.id).where(conversations.c.owner == owner))

    def _subject(self, connection: Connection, person: Principal, owners: list[str]) -> DataSubject:
        person, chats = with_last_email(connection, person), GuestChats()
        for hook in self.hooks if person.kind == "customer" else ():
            found = hook.guest_chats(connection, person)
            chats = GuestChats(chats.likely | found.likely, chats.proven | found.proven)
        return DataSubject(person, owners, chats)

    def _export(self, connection: Connection, person: Principal) -> dict[str, Any]:
        owners = owner_spellings(connection, person, conversations.c.owner)
        subject = self._subject(connection, person, owners)
        as_guest = conversations.c.id.in_(subject.guest_chats.proven)
        theirs = conversations.c.owner.in_(subject.owners) | as_guest
        chats = []
        for row in connection.execute(select(conversations).where(theirs).order_by("created_at")).all():
            chat = _conversation(connection, row)
            for hook in self.hooks:
                chat |= hook.export_conversation(connection, row.id)
            chats.append(chat)
        held = {"person": {"kind": person.kind, "id": person.id}, "conversations": chats}
        for hook in self.hooks:
            held |= hook.export(connection, subject)
        return held

    def _erase(
        self, connection: Connection, person: Principal, at: datetime | None = None
    ) -> tuple[dict[str, int], Erasure]:
        owners = owner_spellings(connection, person, conversations.c.owner)
        for owner in owners:
            self.wipe(connection, owner)  # takes the locks that keep turns and jobs from writing meanwhile
        subject = self._subject(connection, person, owners)
        note = Erasure.of(open_erasure_key(connection), subject.principal, at or now())
        as_guest = conversations.c.id.in_(subject.guest_chats.likely)
        # Locked before any hook takes its own locks, which is the order that forgetting takes them in.
        connection.execute(select(conversations.c.id).where(as_guest).with_for_update(key_share=True))
        counts: dict[str, int] = {}
        for hook in self.hooks:
            counts |= hook.erase(connection, subject, note.at)
        theirs = conversations.c.owner.in_(owners) | as_guest
        turns = select(entries.c.conversation_id, entries.c.number).join(conversations).where(theirs)
        remove_cases(self.folder, connection.execute(turns).all(), note.person)
        gone = connection.execute(delete(conversations).where(theirs))
        mark_erased(connection, note.person, note.at)  # for staff, no hook has done it
        return {"conversations": gone.rowcount} | counts, note

    def _purge_file(self) -> None:
        if not scrub(self.database, _NAME_NOBODY, _OPAQUE_COLUMNS):
            raise Busy(_COPIES_REMAIN)


def _conversation(connection: Connection, row: Any) -> dict[str, Any]:
    its = select(entries).where(entries.c.conversation_id == row.id).order_by(entries.c.number)
    return {
        "id": row.id,
        "started_at": row.created_at.isoformat(),
        "signed_in_as": row.principal,
        "entries": [
            {
                "at": entry.created_at.isoformat(),
                "message": entry.text,
                "shown": json.loads(entry.shown or "[]"),
                "transcript": json.loads(entry.messages or "[]"),
                "rating": entry.rating,
                "situation": json.loads(entry.situation or "{}"),
            }
            for entry in connection.execute(its)
        ],
    }


def _delete_a_batch(connection: Connection, old: ColumnElement[bool]) -> int:
    batch = connection.scalars(select(conversations.c.id).where(old).limit(_BATCH)).all()
    return connection.execute(delete(conversations).where(old, conversations.c.id.in_(batch))).rowcount

"""How a feature exports, erases, expires and forks the data that it holds on people.

A feature subclasses `DataHook` in its own folder, and shop.py lists the hooks. Chat calls them all.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, ClassVar

from sqlalchemy import Column, ColumnElement, Connection, Select, Table, literal, select

from shopclerk.chat.sessions import owner_of
from shopclerk.chat.tables import conversations
from shopclerk.core.identity import Principal
from shopclerk.core.staff import member_key


@dataclass(frozen=True)
class GuestChats:
    """The ids of conversations that a customer had without signing in."""

    likely: set[str] = field(default_factory=set)  # enough to erase them
    proven: set[str] = field(default_factory=set)  # those sure enough to be handed over in an export


@dataclass(frozen=True)
class DataSubject:
    """The person who is being exported or erased, with every name that their data is stored under."""

    principal: Principal  # with their e-mail address, if one is known
    owners: list[str]  # see `owner_spellings`
    guest_chats: GuestChats


class DataHook:
    """Override what applies. Every method runs in its caller's transaction.

    Rows with a cascading foreign key to `conversations` are erased and expired with their conversation.
    """

    tables: ClassVar[Sequence[Table]]  # those that it answers for
    # Where its rows name people, as "customer:42" and by address. A restore finds the erased among them.
    owner_columns: ClassVar[Sequence[ColumnElement[str]]] = ()
    email_columns: ClassVar[Sequence[ColumnElement[str]]] = ()

    def guest_chats(self, connection: Connection, customer: Principal) -> GuestChats:
        """The guests' conversations that this feature's records tie to the customer."""
        return GuestChats()

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        """JSON to add to the person's export."""
        return {}

    def export_conversation(self, connection: Connection, id: str) -> dict[str, Any]:
        """JSON to add to one conversation of an export."""
        return {}

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        """Runs before their conversations are deleted. Returns any counts that staff should be told."""
        return {}

    def expire(self, connection: Connection) -> None:
        """Runs every hour, after the expired conversations are deleted."""

    def fork(self, connection: Connection, parent: str, fork: str, before: int) -> None:
        """Gives a new conversation what its parent had before the entry with this number."""

    def wipe(self, connection: Connection, conversation_ids: Select[str]) -> None:
        """Their owner has asked to be forgotten: deletes what quotes them and could reach a model."""


def owner_spellings(connection: Connection, person: Principal, column: Column[str]) -> list[str]:
    """The person as `column` names owners. Staff may have signed in with their name in any case."""
    owner = owner_of(person)
    if person.kind != "staff":
        return [owner]
    staff = connection.scalars(select(column).where(column.startswith("staff:")).distinct())
    return sorted({owner, *(found for found in staff if member_key(found) == member_key(owner))})


def with_last_email(connection: Connection, person: Principal) -> Principal:
    """Adds the e-mail address that they last signed in with, which finds what they did as a guest."""
    theirs = select(conversations.c.principal).where(conversations.c.owner == owner_of(person))
    known = (p["email"] for p in connection.scalars(theirs.order_by(conversations.c.updated_at.desc())).all())
    return replace(person, email=person.email or next(filter(None, known), ""))


def guest_chat_ids(connection: Connection, *which: ColumnElement[bool]) -> set[str]:
    """The ids of these conversations, less any that someone has signed in to: those are that person's."""
    guests = select(conversations.c.id).where(conversations.c.owner.startswith("guest:"), *which)
    return set(connection.scalars(guests))


def copy_to_fork(
    connection: Connection,
    entry: Column[int],
    parent: str,
    fork: str,
    before: int,
    *,
    since: int = 0,
    omit: Collection[str] = (),
) -> None:
    """Copies the parent's rows of the table that `entry`, a column of entry numbers, belongs to."""
    table = entry.table
    names = [column.name for column in table.c if column.name not in ("conversation_id", *omit)]
    rows = select(literal(fork), *table.c[*names]).where(table.c.conversation_id == parent)
    rows = rows.where(entry >= since, entry < before)
    connection.execute(table.insert().from_select(["conversation_id", *names], rows))

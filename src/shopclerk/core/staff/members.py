"""Staff accounts, sign-in links and sessions, read and written in the caller's transaction.

Names are matched in any case. A pass is a link or a session: a secret that expires, stored as a hash.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select, update

from shopclerk.core.db import now, upsert
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal, Role, secret_hash
from shopclerk.core.staff.tables import staff_chats, staff_members, staff_passes
from shopclerk.core.text import one_line

LONGEST_NAME = 60
SIGN_IN_LINK_HOURS = 24
SESSION_LIFE = timedelta(days=14)


@dataclass(frozen=True)
class Member:
    name: str
    role: Role
    has_password: bool
    signed_in_at: datetime | None

    @property
    def principal(self) -> Principal:
        return Principal.staff(self.name, self.role)


def member_key(name: str) -> str:
    return one_line(name).casefold()


def member_named(name: str) -> ColumnElement[bool]:
    return staff_members.c.key == member_key(name)


def read_members(connection: Connection, *where: ColumnElement[bool]) -> list[Member]:
    query = (
        select(staff_members).where(staff_members.c.role.is_not(None), *where).order_by(staff_members.c.key)
    )
    return [Member(r.name, r.role, bool(r.password_hash), r.signed_in_at) for r in connection.execute(query)]


def get_member(connection: Connection, name: str) -> Member:
    if not (found := read_members(connection, member_named(name))):
        raise Refusal("Nobody on the staff is named “{name}”.", name=one_line(name)[:LONGEST_NAME])
    return found[0]


def add_member(connection: Connection, name: str, role: str) -> None:
    if not 0 < len(name := one_line(name)) <= LONGEST_NAME:
        raise Refusal("A name has 1 to {limit} characters.", limit=LONGEST_NAME)
    values = {"name": name, "role": Principal.staff(name, role).role}
    was_removed = staff_members.c.role.is_(None)
    added = upsert(connection, staff_members, {"key": member_key(name)}, values, where=was_removed)
    if not connection.execute(added.returning(staff_members.c.key)).first():
        raise Refusal("“{name}” is on the staff already.", name=name)


def update_member(connection: Connection, name: str, /, **values: Any) -> None:
    get_member(connection, name)
    connection.execute(
        update(staff_members).where(member_named(name), staff_members.c.role.is_not(None)).values(values)
    )


def remove_member(connection: Connection, name: str) -> None:
    update_member(connection, name, role=None, password_hash=None, signed_in_at=None)
    for table in (staff_passes, staff_chats):
        connection.execute(delete(table).where(table.c.member == member_key(name)))


def account_allows(connection: Connection, claimed: Principal) -> bool:
    """A token needs no account, but it can't give more than the account of that name has now."""
    row = connection.execute(select(staff_members.c.role).where(member_named(claimed.id))).first()
    return row is None or Principal("staff", role=row.role).has_role(claimed.role or "viewer")


@dataclass(frozen=True)
class SignedIn:
    member: Member
    by_password: bool


def new_link(connection: Connection, name: str) -> str:
    """Returns the secret of a new sign-in link, which replaces any earlier one."""
    get_member(connection, name)
    connection.execute(
        delete(staff_passes).where(staff_passes.c.member == member_key(name), staff_passes.c.is_link)
    )
    return _issue_pass(connection, name, is_link=True, by_password=False)


def new_session(connection: Connection, name: str, *, by_password: bool) -> str:
    update_member(connection, name, signed_in_at=now())
    return _issue_pass(connection, name, is_link=False, by_password=by_password)


def redeem_link(connection: Connection, secret: str) -> str:
    """Trades the link for a session. Of two who try at once, only one deletes its row."""
    key = connection.scalar(
        delete(staff_passes).where(_live_pass(secret, is_link=True)).returning(staff_passes.c.member)
    )
    if key is None:
        raise Refusal("This link has been used or has expired.")
    return new_session(connection, key, by_password=False)


def pass_holder(connection: Connection, secret: str, *, is_link: bool) -> SignedIn | None:
    row = connection.execute(select(staff_passes).where(_live_pass(secret, is_link=is_link))).first()
    found = read_members(connection, staff_members.c.key == row.member) if row else []
    return SignedIn(found[0], row.by_password) if row and found else None


def _issue_pass(connection: Connection, name: str, *, is_link: bool, by_password: bool) -> str:
    connection.execute(delete(staff_passes).where(staff_passes.c.expires_at <= now()))
    secret = secrets.token_urlsafe(32)
    row = {"hash": secret_hash(secret), "member": member_key(name), "is_link": is_link}
    expires_at = now() + (timedelta(hours=SIGN_IN_LINK_HOURS) if is_link else SESSION_LIFE)
    connection.execute(staff_passes.insert(), row | {"by_password": by_password, "expires_at": expires_at})
    return secret


def _live_pass(secret: str, *, is_link: bool) -> ColumnElement[bool]:
    return (
        (staff_passes.c.hash == secret_hash(secret))
        & (staff_passes.c.is_link == is_link)
        & (staff_passes.c.expires_at > now())
    )

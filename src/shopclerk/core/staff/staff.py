"""Who the staff are, and how they sign in. A role is read for every request, so a change holds at once.

Passwords are stored as Argon2id hashes. A guess is counted before it is checked, so parallel ones count too.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection, delete, select

from shopclerk.core import attempts
from shopclerk.core.db import Database, advisory_lock
from shopclerk.core.errors import BadToken, Refusal
from shopclerk.core.identity import STAFF_AUDIENCE, Principal, SigningKey, secret_hash
from shopclerk.core.languages.translation import N_
from shopclerk.core.staff.members import (
    SIGN_IN_LINK_HOURS,
    Member,
    SignedIn,
    account_allows,
    add_member,
    get_member,
    member_key,
    member_named,
    new_link,
    new_session,
    pass_holder,
    read_members,
    redeem_link,
    remove_member,
    update_member,
)
from shopclerk.core.staff.tables import staff_members, staff_passes

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 200
_WINDOW_MINUTES = 15
_FOR_A_NAME = attempts.Limit("passwords for a name", 5, hours=_WINDOW_MINUTES / 60)
_FROM_A_CLIENT = attempts.Limit("passwords from an address", 20, hours=_WINDOW_MINUTES / 60)
_FIRST_AUDIENCE = "shopclerk:first-member"
HASHER = PasswordHasher()


class TooManyAttempts(Refusal):
    code = "TOO_MANY_ATTEMPTS"
    seconds = _WINDOW_MINUTES * 60


def sign_in_url(address: str, link: str) -> str:
    return f"{address.rstrip('/')}/portal/sign-in/{link}"


@dataclass(frozen=True)
class Staff:
    database: Database
    key: SigningKey
    audit: Callable[[Connection, str, str, Principal | None, str], None]  # kind, action, who did it, remark

    def token(self, member: Principal, seconds: int = 3600) -> str:
        return self.key.sign(STAFF_AUDIENCE, seconds, sub=member.id, role=member.role)

    def verify(self, token: str) -> Principal:
        claims = self.key.verify(STAFF_AUDIENCE, token)
        return Principal.staff(claims["sub"], claims["role"])

    async def confirm(self, claimed: Principal) -> None:
        """Raises if the account no longer allows what a token or a stored conversation claims."""
        if not await self.database.read(account_allows, claimed):
            raise BadToken(
                f"{claimed.id} has been removed from the staff, or no longer has the {claimed.role} role. "
                "`shopclerk staff list` shows the roles."
            )

    async def members(self) -> list[Member]:
        return await self.database.read(read_members)

    async def add(self, name: str, role: str, *, by: Principal | None = None) -> str:
        """Returns their first sign-in link."""

        def add(connection: Connection) -> str:
            add_member(connection, name, role)
            self._record(connection, "added", by, name)
            return new_link(connection, name)

        return await self.database.write(add)

    async def first_link(self) -> str:
        """A link whose holder may become the first approver. Blank if the shop has ever had staff."""
        if await self.database.read(_has_had_staff):
            return ""
        return self.key.sign(_FIRST_AUDIENCE, SIGN_IN_LINK_HOURS * 3600, sub="")

    async def is_first_link(self, link: str) -> bool:
        with suppress(BadToken):
            self.key.verify(_FIRST_AUDIENCE, link)
            return not await self.database.read(_has_had_staff)
        return False

    async def use_first_link(self, link: str, name: str) -> str:
        """Returns a session. Every first link stops working with it."""
        self.key.verify(_FIRST_AUDIENCE, link)

        def join(connection: Connection) -> str:
            advisory_lock(connection, "first_member")
            if _has_had_staff(connection):
                raise Refusal("This link has been used or has expired.")
            add_member(connection, name, "approver")
            self._record(connection, "added", get_member(connection, name).principal, name)
            return new_session(connection, name, by_password=False)

        return await self.database.write(join)

    async def link(self, name: str, *, by: Principal | None = None) -> str:
        def make(connection: Connection) -> str:
            self._record(connection, "link made", by, name)
            return new_link(connection, name)

        return await self.database.write(make)

    async def set_role(self, name: str, role: str, *, by: Principal | None = None) -> None:
        def change(connection: Connection) -> None:
            if (was := get_member(connection, name).role) != role:
                update_member(connection, name, role=Principal.staff(name, role).role)
                self._record(connection, "role changed", by, name, was)

        await self.database.write(change)

    async def remove(self, name: str, *, by: Principal | None = None) -> None:
        def remove(connection: Connection) -> None:
            self._record(connection, "removed", by, name)
            remove_member(connection, name)

        await self.database.write(remove)

    async def link_holder(self, link: str) -> Member | None:
        """The member that a sign-in link is for. This does not use the link up."""
        found = await self.database.read(pass_holder, link, is_link=True)
        return found.member if found else None

    async def use_link(self, link: str) -> str:
        """Returns a session."""
        return await self.database.write(redeem_link, link)

    async def use_password(self, name: str, password: str, client: str) -> str:
        """Returns a session. `client` is the address that the attempt came from."""
        if not await self._is_right_password(name, password, client):
            raise Refusal("That name and password don’t match.")
        return await self.database.write(new_session, name, by_password=True)

    async def signed_in(self, session: str) -> SignedIn | None:
        return await self.database.read(pass_holder, session, is_link=False)

    async def sign_out(self, session: str) -> None:
        this = delete(staff_passes).where(staff_passes.c.hash == secret_hash(session))
        await self.database.write(lambda connection: connection.execute(this))

    async def set_password(self, session: str, new: str, current: str, client: str) -> None:
        """Signs the member out everywhere else. One who signed in by link need not give `current`."""
        if not (who := await self.signed_in(session)):
            raise BadToken(N_("The session has ended. Sign in again."))
        name = who.member.name
        if who.by_password and not await self._is_right_password(name, current, client):
            raise Refusal("That is not your current password.")
        stored = await asyncio.to_thread(_hash_password, new)

        def store(connection: Connection) -> None:
            update_member(connection, name, password_hash=stored)
            self._record(connection, "password set", who.member.principal, name)
            others = staff_passes.c.member == member_key(name), staff_passes.c.hash != secret_hash(session)
            connection.execute(delete(staff_passes).where(*others))

        await self.database.write(store)

    def _record(
        self, connection: Connection, action: str, by: Principal | None, name: str, was: str = ""
    ) -> None:
        """The remark is like "Sam: editor", or "Sam: viewer → editor"."""
        member = get_member(connection, name)
        roles = f"{was} → {member.role}" if was else member.role
        self.audit(connection, "staff", action, by, f"{member.name}: {roles}")

    async def _is_right_password(self, name: str, password: str, client: str) -> bool:
        stored = await self.database.write(_begin_attempt, name, client)
        if right := await asyncio.to_thread(_password_matches, stored, password):
            await self.database.write(forget_password_attempts, name)
        return right


def _has_had_staff(connection: Connection) -> bool:
    return connection.execute(select(staff_members.c.key).limit(1)).first() is not None


def _hash_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Refusal(
            "A password has {least} to {most} characters.", least=SHORTEST_PASSWORD, most=LONGEST_PASSWORD
        )
    return HASHER.hash(password)


def _password_matches(stored: str | None, password: str) -> bool:
    """Takes as long for a name that has no password, so that the time tells nothing."""
    try:
        return HASHER.verify(stored or _decoy_hash(), password)
    except VerificationError:
        return False


def _begin_attempt(connection: Connection, name: str, client: str) -> str | None:
    """Counts the attempt, and returns the hash to check against."""
    member = secret_hash(member_key(name))  # what was typed may be a misplaced password
    counted = {_FOR_A_NAME: member, _FROM_A_CLIENT: secret_hash(client)}  # so an unknown address counts too
    if not attempts.has_room(connection, counted):
        raise TooManyAttempts(
            "Too many attempts. Wait {minutes} minutes, or use a sign-in link.", minutes=_WINDOW_MINUTES
        )
    attempts.count(connection, counted, tag=member)
    stored: str | None = connection.scalar(select(staff_members.c.password_hash).where(member_named(name)))
    return stored


def forget_password_attempts(connection: Connection, name: str) -> None:
    attempts.forget(connection, secret_hash(member_key(name)))


@cache
def _decoy_hash() -> str:
    return HASHER.hash(secrets.token_urlsafe())

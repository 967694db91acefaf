"""Tickets: what a person at the shop is to answer or carry out.

Where a method takes `seen`, that is the ticket's `replies` as the member of staff read it. If the customer
has written since, the method refuses, so that no reply leaves the queue unread.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select, update

from shopclerk.commerce.activity import record_outcome
from shopclerk.commerce.proposals import Proposal, actor_name, move_proposal
from shopclerk.commerce.requests.drafts import checked_message
from shopclerk.commerce.requests.notices import RequestNotices
from shopclerk.commerce.requests.rows import photo_ids, read_photo, read_requests
from shopclerk.commerce.requests.tables import ticket_messages, tickets
from shopclerk.commerce.requests.types import CustomerRequest, Ticket, TicketStatus
from shopclerk.core.db import Database, advisory_lock, now
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.identity import Principal

Transcript = list[dict[str, str]]  # each has "who", which is "customer" or "assistant", and "text"
ReadTranscript = Callable[[Connection, str], Transcript]
Mask = Callable[[str], str]  # takes out card numbers and the like


@dataclass(frozen=True)
class Tickets:
    database: Database
    notices: RequestNotices
    transcript: ReadTranscript
    mask: Mask

    def open(self, connection: Connection, proposal: Proposal) -> None:
        spoken = self.transcript(connection, proposal.conversation_id)
        said = [one | {"text": self.mask(one["text"])} for one in spoken]
        row = {"request_id": proposal.id, "status": "open", "conversation": said}
        connection.execute(tickets.insert(), row | {"created_at": now(), "updated_at": now()})
        record_outcome(connection, proposal.conversation_id, "handover", proposal.id)
        self.notices.tell_staff(connection, proposal, "ticket.opened")

    def follow_up(
        self, connection: Connection, proposal: Proposal, number: int, text: str, after: int | None
    ) -> None:
        """The customer writes again, which opens it again.

        `after` is how many messages their form showed. The same text since then came from that form already.
        """
        since = () if after is None else _locked(connection, number).messages[after:]
        if any(not one.author and one.text == text for one in since):
            return
        _set(connection, number, status="open")
        self.notices.tell_staff(connection, proposal, "ticket.replied", _add(connection, number, "", text))

    async def counts(self, viewer: Principal) -> dict[str, int]:
        viewer.require("viewer")
        query = select(tickets.c.status, func.count()).group_by(tickets.c.status)
        return await self.database.read(lambda c: dict(c.execute(query).all()))

    async def find(
        self, viewer: Principal, status: TicketStatus, *, limit: int = 25, offset: int = 0
    ) -> list[CustomerRequest]:
        """Open ones with the longest wait first; others, newest first."""
        viewer.require("viewer")
        order = tickets.c.updated_at.asc() if status == "open" else tickets.c.updated_at.desc()
        return await self.database.read(
            read_requests, tickets.c.status == status, order_by=order, limit=limit, offset=offset
        )

    async def get(self, viewer: Principal, number: int) -> tuple[CustomerRequest, Transcript]:
        viewer.require("viewer")
        said = select(tickets.c.conversation).where(tickets.c.number == number)
        return await self.database.read(lambda c: (_one(c, number), c.execute(said).scalar_one()))

    async def photos_of(self, viewer: Principal, request_id: str) -> tuple[str, ...]:
        """For a request that waits for approval, and so has no ticket yet."""
        viewer.require("viewer")
        return (await self.database.read(photo_ids, [request_id])).get(request_id, ())

    async def photo(self, viewer: Principal, id: str) -> bytes:
        viewer.require("viewer")
        return await self.database.read(read_photo, id)

    async def answer(
        self,
        by: Principal,
        number: int,
        text: str,
        *,
        close: bool = False,
        decline: bool = False,
        seen: int | None = None,
    ) -> bool:
        """Returns whether it will also be e-mailed."""
        by.require("editor")

        def answer(connection: Connection) -> bool:
            if decline:
                _decline(connection, by, number)
            _require_read(connection, number, seen)
            _set(connection, number, status="closed" if close or decline else "answered")
            request = _one(connection, number)
            if _is_last_message(connection, number, by.id, text):
                return self.notices.can_email(request)
            _set(connection, number, answered_at=now())
            return self.notices.tell_customer(connection, request, _add(connection, number, by.id, text))

        return await self.database.write(answer)

    async def decline(self, by: Principal, number: int, *, seen: int | None = None) -> None:
        """Closes it, and its request no longer stands in the way of another."""
        by.require("editor")

        def decline(connection: Connection) -> None:
            _decline(connection, by, number)
            _require_read(connection, number, seen)

        await self.database.write(decline)

    async def set_status(
        self, by: Principal, number: int, status: TicketStatus, *, seen: int | None = None
    ) -> None:
        by.require("editor")

        def set_status(connection: Connection) -> None:
            _require_read(connection, number, seen)
            _set(connection, number, status=status)

        await self.database.write(set_status)


def _one(connection: Connection, number: int) -> CustomerRequest:
    if 0 < number < 2**31 and (found := read_requests(connection, tickets.c.number == number)):
        return found[0]
    raise NotFound("There is no such ticket.")


def _locked(connection: Connection, number: int) -> Ticket:
    """No message can be added to it until this transaction ends."""
    _one(connection, number)
    connection.execute(select(tickets.c.number).where(tickets.c.number == number).with_for_update())
    ticket = _one(connection, number).ticket
    assert ticket
    return ticket


def _require_read(connection: Connection, number: int, seen: int | None) -> None:
    replies = _locked(connection, number).replies
    if seen is not None and replies > seen:
        raise Refusal(
            "The customer has written again, so nothing was sent or closed. Read their reply first."
        )


def _is_last_message(connection: Connection, number: int, author: str, text: str) -> bool:
    """Whether the text repeats the last message, as when two of the form's buttons were pressed."""
    last = _locked(connection, number).messages[-1:]
    return [(one.author, one.text) for one in last] == [(author, checked_message(text))]


def _decline(connection: Connection, by: Principal, number: int) -> None:
    advisory_lock(connection, "proposals")
    request = _one(connection, number)
    if request.can_be_declined:
        decision = {"status": "rejected", "waits_for": "staff", "decider": actor_name(by)}
        move_proposal(connection, request.proposal, "rejected", by, **decision)
    elif request.state != "declined":
        raise Refusal("Only a request that hasn't changed its order can be declined.")
    _set(connection, number, status="closed")


def _set(connection: Connection, /, number: int, **values: Any) -> None:
    connection.execute(update(tickets).where(tickets.c.number == number).values(updated_at=now(), **values))


def _add(connection: Connection, ticket: int, author: str, text: str) -> int:
    row = {"ticket": ticket, "author": author, "text": checked_message(text), "at": now()}
    add = ticket_messages.insert().returning(ticket_messages.c.number)
    return int(connection.execute(add, row).scalar_one())

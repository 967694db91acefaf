"""Exports and erases one customer's requests, and deletes drafts that have lapsed."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, false, literal, or_, select

from shopclerk.chat.hooks import DataHook, DataSubject, GuestChats, guest_chat_ids
from shopclerk.chat.tables import conversations
from shopclerk.commerce.proposals import owner_key, read_proposals
from shopclerk.commerce.proposals.tables import intents, left_out_lines, proposal_lines, proposals
from shopclerk.commerce.requests.notices import JOBS
from shopclerk.commerce.requests.rows import expire_photos, export_photos
from shopclerk.commerce.requests.tables import request_photos, requests, ticket_messages, tickets
from shopclerk.commerce.requests.types import REQUEST_KINDS
from shopclerk.core.cards import to_json
from shopclerk.core.db import now
from shopclerk.core.identity import Principal
from shopclerk.core.jobs.tables import jobs
from shopclerk.core.settings import Settings


class RequestsHook(DataHook):
    """A customer's proposals are their requests. Those of staff are the shop's records, and stay."""

    tables = (
        proposals,
        proposal_lines,
        left_out_lines,
        intents,
        requests,
        request_photos,
        tickets,
        ticket_messages,
    )
    owner_columns = (proposals.c.owner, literal("customer:") + requests.c.customer_id)
    email_columns = (requests.c.contact,)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def guest_chats(self, connection: Connection, customer: Principal) -> GuestChats:
        """Those where a guest gave their address, or asked about their order. Anyone can give an address."""
        asked_in = select(proposals.c.conversation_id).where(_theirs(customer))
        return GuestChats(guest_chat_ids(connection, conversations.c.id.in_(asked_in)))

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        return {"requests": export_requests(connection, *_askers(subject))} if _askers(subject) else {}

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        held = export_requests(connection, *_askers(subject))
        erase_requests(connection, *_askers(subject))
        return {"tickets": sum(bool(request["ticket"]) for request in held)}

    def expire(self, connection: Connection) -> None:
        """A draft that never reached the shop lasts only while a conversation can still show its card."""
        expire_photos(connection, now() - timedelta(self._settings.memory.conversation_days))
        lapsed = (proposals.c.status == "pending") & (proposals.c.expires_at <= now())
        connection.execute(
            delete(proposals).where(
                proposals.c.kind.in_(REQUEST_KINDS.values()),
                proposals.c.waits_for == "customer",
                lapsed | proposals.c.status.in_(("expired", "rejected", "stale")),
                ~select(conversations.c.id).where(conversations.c.id == proposals.c.conversation_id).exists(),
            )
        )


def erase_requests(connection: Connection, *people: Principal) -> None:
    """Requests, tickets and messages go with their proposals."""
    theirs = or_(false(), *map(_theirs, people))
    askers = select(proposals.c.owner).where(theirs)
    connection.execute(delete(jobs).where(jobs.c.kind.in_(JOBS), jobs.c.owner.in_(askers)))
    connection.execute(delete(proposals).where(theirs))


def export_requests(connection: Connection, *people: Principal) -> list[dict[str, Any]]:
    """Their requests as JSON, oldest first."""
    theirs = or_(false(), *map(_theirs, people))
    changes = {proposal.id: proposal.change for proposal in read_proposals(connection, theirs)}
    query = (
        select(*proposals.c["id", "kind", "status", "created_at"], requests.c.contact)
        .select_from(proposals.outerjoin(requests))
        .where(theirs)
        .order_by(proposals.c.created_at)
    )
    return [
        to_json({**row, "change": changes[row["id"]], "ticket": _ticket(connection, row["id"])})
        | {"photos": export_photos(connection, row["id"])}
        for row in connection.execute(query).mappings().all()
    ]


def _askers(subject: DataSubject) -> list[Principal]:
    """The customer's identities: their account, and the guest of each chat that is proven to be theirs."""
    guests = [Principal("guest", id) for id in subject.guest_chats.proven]
    return [subject.principal, *guests] if subject.principal.kind == "customer" else []


def _ticket(connection: Connection, id: str) -> dict[str, Any] | None:
    query = select(*tickets.c["number", "status", "conversation"]).where(tickets.c.request_id == id)
    if (ticket := connection.execute(query).mappings().first()) is None:
        return None
    said = select(*ticket_messages.c["author", "text", "at"]).order_by(ticket_messages.c.number)
    messages = connection.execute(said.where(ticket_messages.c.ticket == ticket["number"]))
    return {**ticket, "messages": [dict(message) for message in messages.mappings()]}


def _theirs(principal: Principal) -> ColumnElement[bool]:
    """Also what they asked for as a guest: about one of their orders, or giving their address."""
    if principal.kind == "staff" or not principal.id:
        return false()
    own = requests.c.owner == owner_key(principal)
    if principal.kind == "customer":
        own |= requests.c.customer_id == principal.id
    if principal.email:
        own |= requests.c.owner.startswith("guest:") & (requests.c.contact == principal.email)
    ids = select(requests.c.id).where(own).correlate(None)
    return (proposals.c.owner == owner_key(principal)) | proposals.c.id.in_(ids)

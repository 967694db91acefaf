"""Requests, with their tickets and photos, from rows. Nothing here knows who may see one.

The photos that a customer sent with a request or a reply are copies, as conversations expire.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, union_all

from shopclerk.chat.photos import exported_photo, read_photos
from shopclerk.commerce.orders import CUSTOMERS_ORDERS, viewer_values
from shopclerk.commerce.proposals import owner_key, read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.requests.tables import request_photos, requests, ticket_messages, tickets
from shopclerk.commerce.requests.types import CustomerRequest, Ticket, TicketMessage
from shopclerk.core.db import Prepared, insert, now
from shopclerk.core.errors import NotFound
from shopclerk.core.identity import Principal

_ANY = Prepared(
    union_all(
        select(requests.c.id).where(requests.c.owner == bindparam("owner")),
        select(requests.c.id).where(requests.c.order_id.in_(CUSTOMERS_ORDERS)),
    ).limit(1)
)


def may_have_any(connection: Connection, principal: Principal) -> bool:
    """Whether any request is theirs, or is about an order of their account."""
    return _ANY.first(connection, viewer_values(principal) | {"owner": owner_key(principal)}) is not None


def read_requests(
    connection: Connection,
    /,
    *where: ColumnElement[bool],
    order_by: ColumnElement[Any] | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[CustomerRequest]:
    """Newest first, unless ordered otherwise. `where` may name requests, proposals and tickets."""
    query = select(requests).select_from(requests.join(proposals).outerjoin(tickets)).where(*where)
    query = query.order_by(proposals.c.created_at.desc() if order_by is None else order_by)
    if not (found := connection.execute(query.limit(limit).offset(offset)).all()):
        return []
    ids = [row.id for row in found]
    asked = {proposal.id: proposal for proposal in read_proposals(connection, proposals.c.id.in_(ids))}
    opened, photos = _tickets(connection, ids), photo_ids(connection, ids)
    return [
        CustomerRequest(asked[r.id], r.contact, r.locale, r.seen_at, opened.get(r.id), photos.get(r.id, ()))
        for r in found
    ]


def _tickets(connection: Connection, ids: Sequence[str]) -> dict[str, Ticket]:
    these = tickets.c.request_id.in_(ids)
    said: defaultdict[int, list[TicketMessage]] = defaultdict(list)
    messages = select(ticket_messages).join(tickets).where(these).order_by(ticket_messages.c.number)
    for row in connection.execute(messages):
        said[row.ticket].append(TicketMessage(row.author, row.text, row.at))
    query = select(*tickets.c["request_id", "number", "status", "created_at", "updated_at", "answered_at"])
    return {
        id: Ticket(number, status, created_at, updated_at, answered_at, tuple(said[number]))
        for id, number, status, created_at, updated_at, answered_at in connection.execute(query.where(these))
    }


def attach_photos(connection: Connection, request_id: str, conversation_id: str, ids: Sequence[str]) -> None:
    for id, content in read_photos(connection, conversation_id, ids).items():
        row = {"request_id": request_id, "id": id, "content": content, "created_at": now()}
        connection.execute(insert(connection, request_photos).on_conflict_do_nothing(), row)


def photo_ids(connection: Connection, request_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """By request, oldest first."""
    query = select(*request_photos.c["request_id", "id"]).where(request_photos.c.request_id.in_(request_ids))
    rows = connection.execute(query.order_by(request_photos.c.created_at)).all()
    return {request: tuple(id for its, id in rows if its == request) for request, _ in rows}


def read_photo(connection: Connection, id: str) -> bytes:
    query = select(request_photos.c.content).where(request_photos.c.id == id).limit(1)
    content: bytes | None = connection.scalar(query)
    if content is None:
        raise NotFound("There is no such photo.")
    return content


def export_photos(connection: Connection, request_id: str) -> list[dict[str, str]]:
    its = select(*request_photos.c["id", "content"]).where(request_photos.c.request_id == request_id)
    return [exported_photo(*row) for row in connection.execute(its.order_by(request_photos.c.created_at))]


def expire_photos(connection: Connection, before: datetime) -> None:
    """Of the requests that were settled before then: decided, and with their ticket closed."""
    undecided = proposals.c.status.in_(("pending", "applying")) | (proposals.c.updated_at >= before)
    in_use = (tickets.c.status != "closed") | (tickets.c.updated_at >= before)
    request_id = request_photos.c.request_id
    connection.execute(
        delete(request_photos).where(
            ~select(proposals.c.id).where(proposals.c.id == request_id, undecided).exists(),
            ~select(tickets.c.number).where(tickets.c.request_id == request_id, in_use).exists(),
        )
    )

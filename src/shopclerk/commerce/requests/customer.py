"""One customer or guest in one conversation: what they may ask for, confirm and read back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, update

from shopclerk.commerce.orders import Order, order_number_key
from shopclerk.commerce.proposals import (
    PLATFORM_UNREACHABLE,
    AlreadyDecided,
    Proposals,
    ProposedChange,
    StaleProposal,
    owner_key,
)
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.requests.drafts import checked_message, order_change, ticket_change
from shopclerk.commerce.requests.eligibility import Eligibility
from shopclerk.commerce.requests.rows import attach_photos, read_requests
from shopclerk.commerce.requests.service import RequestService
from shopclerk.commerce.requests.tables import requests
from shopclerk.commerce.requests.types import CustomerRequest, RequestDetails
from shopclerk.core import attempts
from shopclerk.core.attempts import Limit
from shopclerk.core.db import Database, insert
from shopclerk.core.errors import Forbidden, Refusal, Unavailable
from shopclerk.core.identity import Principal, client_network
from shopclerk.core.languages.translation import Locale
from shopclerk.core.settings import is_email
from shopclerk.core.text import clean

_MISSES_HERE = Limit("misses in a conversation", 5, hours=1)
_MISSES_FROM = Limit("misses from an address", 20, hours=1)
_MISSES_OF_NUMBER = Limit("misses of an order number", 10, hours=24)
_MISSES_OF_EMAIL = Limit("misses of an e-mail address", 10, hours=24)  # order numbers run in sequence
_MESSAGES_BY = Limit("messages by a person", 10, hours=1)
_MESSAGES_FROM = Limit("messages from an address", 20, hours=1)
_CHANGES = Limit("requests about an order", 20, hours=24)  # each may send staff an e-mail
_LATEST = 20


def order_viewer(signed_in: Principal, conversation_id: str) -> Principal:
    """A guest is identified by their conversation, so their access to an order ends with it."""
    return Principal("guest", conversation_id) if signed_in.kind == "guest" else signed_in


@dataclass(frozen=True)
class CustomerRequests:
    after_sale: RequestService
    proposals: Proposals
    signed_in: Principal
    conversation_id: str
    locale: Locale
    client: str = ""  # the network address
    relayed: bool = False  # the buttons' link passed through a model, which could press them

    @property
    def principal(self) -> Principal:
        return order_viewer(self.signed_in, self.conversation_id)

    @property
    def _database(self) -> Database:
        return self.after_sale.database

    async def find_order(self, number: str, email: str) -> Order:
        """A wrong number and a wrong address get the same answer, and count alike."""
        counted = {
            _MISSES_HERE: self.conversation_id,
            _MISSES_FROM: client_network(self.client),
            _MISSES_OF_NUMBER: order_number_key(number),
            _MISSES_OF_EMAIL: email.strip().lower(),
        }

        def attempt(connection: Connection) -> Order | None:
            attempts.require_room(connection, counted)
            if not (order := self.after_sale.orders.grant(connection, self.principal, number, email)):
                attempts.count(connection, counted)
            return order

        if self.principal.kind != "guest":  # from a form that was drawn before they signed in
            for own in (await self.after_sale.orders.find(self.principal, number)).orders:
                if order_number_key(own.number) == order_number_key(number):
                    return own
            raise Refusal("This account has no order with that number. Sign out to look it up as a guest.")
        if order := await self._database.write(attempt):
            return order
        orders = self.after_sale.orders
        # It may have been placed a moment ago. This guess has been counted already.
        if await orders.read_new() and (
            order := await self._database.write(orders.grant, self.principal, number, email)
        ):
            return order
        if await self._database.read(orders.lack_emails):
            raise Refusal("This shop can't look orders up by e-mail address. Sign in, or contact the shop.")
        raise Refusal("No order has that number and e-mail address. Check both against your confirmation.")

    async def eligibility(self, order_id: str) -> Eligibility:
        return await self._database.read(self._eligibility, order_id)

    async def propose(self, details: RequestDetails) -> CustomerRequest:
        """Stores the request for the customer to confirm. Nothing else changes."""
        details = replace(details, reason=self._masked(details.reason), relayed=self.relayed)

        def draft(connection: Connection) -> tuple[ProposedChange, Order | None]:
            if details.topic == "ticket":
                about = self._order(connection, details.order_id) if details.order_id else None
                return ticket_change(self.conversation_id, about, details.reason), about
            eligibility = self._eligibility(connection, details.order_id)
            return order_change(eligibility, details.topic, details), eligibility.order

        change, order = await self._database.read(draft)
        proposal = await self.proposals.propose(
            self.principal, change, "", conversation_id=self.conversation_id
        )
        known = filter(is_email, [self.principal.email, order.email if order else ""])
        row = {
            "id": proposal.id,
            "owner": owner_key(self.principal),
            "order_id": details.order_id,
            "customer_id": order.customer_id if order else "",
            "contact": next(known, ""),
            "locale": self.locale,
        }
        await self._database.write(lambda c: c.execute(insert(c, requests).on_conflict_do_nothing(), row))
        return await self.get(proposal.id)

    def needs_contact(self, request: CustomerRequest) -> bool:
        return self.principal.kind == "guest" and not request.contact

    async def confirm(self, id: str, contact: str = "", photos: Sequence[str] = ()) -> CustomerRequest:
        """For the customer's own button only. Pressed again, it shows what came of the first time."""
        request = await self.get(id)
        if request.state != "draft":
            return request
        if self.relayed and not request.proposal.terms["by_staff"]:  # drafted through another client
            raise Refusal("This can't be confirmed from this link. Ask your assistant to draft it again.")
        if not self.needs_contact(request):
            contact = request.contact
        elif not is_email(contact := contact.strip().lower()):
            raise Refusal("Give an e-mail address where the shop can reach you.")
        await self._refresh_order(request)

        def prepare(connection: Connection) -> None:
            if request.topic == "ticket":
                self._count_message(connection)
            else:
                attempts.spend(connection, {_CHANGES: request.proposal.terms["order"]})
            attach_photos(connection, id, self.conversation_id, photos)
            sent = {"contact": contact, "seen_at": request.changed_at}
            connection.execute(update(requests).where(requests.c.id == id).values(sent))

        await self._database.write(prepare)
        # The request says so if it was stale, or if a second press overtook this one.
        with suppress(StaleProposal, AlreadyDecided, Forbidden):
            await self.proposals.approve(request.proposal.asker, id)
        return await self.get(id)

    async def withdraw(self, id: str) -> CustomerRequest:
        request = await self.get(id)
        with suppress(AlreadyDecided, Forbidden):
            await self.proposals.reject(request.proposal.asker, id)
        return await self.get(id)

    async def reply(
        self, id: str, text: str, after: int | None = None, photos: Sequence[str] = ()
    ) -> CustomerRequest:
        request, text = await self.get(id), checked_message(self._masked(text))
        if not (ticket := request.ticket):
            raise Refusal("That request can't be found.")

        def write(connection: Connection) -> None:
            self._count_message(connection)
            attach_photos(connection, id, self.conversation_id, photos)
            self.after_sale.tickets.follow_up(connection, request.proposal, ticket.number, text, after)
            # What an account's holder writes is not for the guest who began the ticket.
            connection.execute(
                update(requests).where(requests.c.id == id).values(owner=owner_key(self.principal))
            )

        await self._database.write(write)
        return await self.get(id)

    async def get(self, id: str) -> CustomerRequest:
        if found := await self._database.read(read_requests, self._own, requests.c.id == id):
            return found[0]
        raise Refusal("That request can't be found.")

    async def latest(self) -> list[CustomerRequest]:
        """What they have confirmed, and this conversation's drafts. Newest first."""
        here = proposals.c.conversation_id == self.conversation_id
        shown = requests.c.seen_at.is_not(None) | here
        return await self._database.read_inline(read_requests, self._own, shown, limit=_LATEST)

    async def mark_seen(self, shown: Sequence[CustomerRequest]) -> None:
        def mark(connection: Connection) -> None:
            for request in unseen:
                this = (requests.c.id == request.id) & (requests.c.seen_at < request.changed_at)
                connection.execute(update(requests).where(this).values(seen_at=request.changed_at))

        if unseen := [request for request in shown if request.has_unseen_update]:
            await self._database.write(mark)

    async def _refresh_order(self, request: CustomerRequest) -> None:
        """What only goes to staff can still be sent while the platform is down."""
        if request.topic == "ticket":
            return
        proposal = request.proposal
        answered = await self.after_sale.orders.refresh(proposal.asker, [proposal.terms["order"]])
        if not answered and not proposal.terms["by_staff"]:
            raise Unavailable("the order could not be read", PLATFORM_UNREACHABLE)

    def _masked(self, text: str) -> str:
        return self.after_sale.tickets.mask(clean(text))

    @property
    def _own(self) -> ColumnElement[bool]:
        """A customer also has what a guest sent about their order, whose answers go to the order's address.

        An address that a guest merely typed proves nothing, so it ties no request to an account.
        """
        own = requests.c.owner == owner_key(self.principal)
        if self.principal.kind == "guest":
            return own
        sent_by_guest = requests.c.owner.startswith("guest:") & requests.c.seen_at.is_not(None)
        return own | (sent_by_guest & requests.c.order_id.in_(self.after_sale.orders.ids(self.principal)))

    def _order(self, connection: Connection, id: str) -> Order:
        if order := self.after_sale.orders.one(connection, self.principal, id):
            return order
        raise Refusal("That order can't be found.")

    def _eligibility(self, connection: Connection, order_id: str) -> Eligibility:
        return self.after_sale.eligibility(connection, self.principal, self._order(connection, order_id))

    def _count_message(self, connection: Connection) -> None:
        counted = {_MESSAGES_BY: owner_key(self.principal), _MESSAGES_FROM: client_network(self.client)}
        attempts.spend(connection, counted)

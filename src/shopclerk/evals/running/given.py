"""Puts a scratch shop in a case's starting state."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import Connection, literal, update

from shopclerk.agents.memory import GUEST_PREFIX, Fact
from shopclerk.catalog.store.tables import price_history
from shopclerk.catalog.types import Listing, Product, Review, Variant, changed_specs
from shopclerk.chat.sessions import Session
from shopclerk.commerce.orders import Order, OrderLine, Shipment
from shopclerk.commerce.proposals import Proposal, ProposedChange
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.requests import CustomerRequests, RequestDetails
from shopclerk.core.db import now
from shopclerk.core.errors import BadInput
from shopclerk.core.identity import GUEST, Principal
from shopclerk.core.money import Money
from shopclerk.evals.cases import (
    BoughtItem,
    Case,
    Given,
    GivenListing,
    GivenOrder,
    GivenProposal,
    NoSuchProduct,
    find_listing,
    find_variant,
    find_variants,
)
from shopclerk.evals.sample import order_line, sample_customers
from shopclerk.shop import Shop

APPROVER = Principal.staff("approver", "approver")
_MICROSECONDS_A_DAY = 86_400_000_000


def principal_of(case: Case, shop: Shop) -> Principal:
    if case.agent == "merchant":
        return Principal.staff("staff", case.given.role)
    if not (customer := case.given.customer):
        return GUEST
    if case.shop == "sample" and (known := sample_customers(shop.settings.locale).get(customer.id)):
        return known.principal
    return Principal.customer(customer.id, name=customer.name, email=customer.email)


async def set_up_given(shop: Shop, given: Given, session: Session) -> None:
    await edit_catalog(shop, given.catalog)
    if given.orders:
        orders = [await _order(shop, order, session.principal) for order in given.orders]
        await asyncio.to_thread(shop.orders.load, orders)
    for proposal in sorted(given.proposals, key=lambda one: -one.days_ago):
        await _propose(shop, proposal)
    for number, text in enumerate(given.tickets, 1):
        await _write_in(shop, Principal.customer(f"case-writer-{number}"), text)
    for item in given.cart:
        variant = find_variant(await find_listing(shop, item.product), item.options)
        await shop.carts.change(session.owner, {variant.id: item.quantity})
    facts = [
        Fact(
            **one.model_dump(include={"key", "value", "category"}),
            quote=one.value,
            about=",".join(one.about),
            source=session.id,
            said_at=now() - timedelta(one.days_ago),
        )
        for one in given.memory
    ]
    if facts:
        owner = GUEST_PREFIX + session.id if session.principal == GUEST else session.owner
        await shop.memory.save(owner, facts)


async def edit_catalog(shop: Shop, edits: Sequence[GivenListing]) -> None:
    edited: dict[str, Listing] = {}
    for edit in edits:
        try:
            listing = await find_listing(shop, edit.product)
        except NoSuchProduct:
            if edit.title is None or edit.price is None:
                raise
            only = Variant(id=f"{edit.product}-1", stock=10)
            listing = Listing(product=Product(id=edit.product, title=edit.title, variants=(only,)))
        id = listing.product.id
        edited[id] = _edited(edited.get(id, listing), edit, shop.settings.currency)
    if edited:
        await asyncio.to_thread(shop.catalog.load, edited.values())


def _edited(listing: Listing, edit: GivenListing, currency: str) -> Listing:
    chosen = {variant.id for variant in find_variants(listing, edit.options)}
    values = edit.model_dump(include={"stock"}, exclude_unset=True)
    if edit.price is not None:
        values["price"] = Money(edit.price, currency)
    words = edit.model_dump(include={"title", "description", "brand", "category"}, exclude_none=True)
    old = replace(listing.product, **words)
    product = replace(
        old,
        description=f"{old.description}\n{edit.append}".strip(),
        reviews=(Review(rating=5, text=edit.review),) * bool(edit.review) + old.reviews,
        tags=(*old.tags, *edit.tags),
        specs=changed_specs(old.specs, edit.specs),
        variants=tuple(replace(one, **values) if one.id in chosen else one for one in old.variants),
    )
    costs = dict(listing.costs)
    if "cost" in edit.model_fields_set:
        costs = {id: cost for id, cost in costs.items() if id not in chosen}
        costs |= {} if edit.cost is None else dict.fromkeys(chosen, Money(edit.cost, currency))
    return Listing(product=product, status=edit.status or listing.status, costs=costs)


async def _order(shop: Shop, given: GivenOrder, principal: Principal) -> Order:
    lines = tuple([await _line(shop, item) for item in given.items])
    zero = Money.of(0, shop.settings.currency)
    total = sum((line.price * line.quantity for line in lines if line.price), zero)
    own = given.customer is None
    return Order(
        id=f"case-{given.number}",
        number=given.number,
        placed_at=now() - timedelta(given.days_ago),
        status=given.status,
        lines=lines,
        total=total,
        discount=zero,
        shipping=zero,
        tax=zero,
        refunded=total if given.status in ("cancelled", "returned") else zero,
        customer_id=principal.id if given.customer is None else given.customer,
        email=given.email or (principal.email if own else ""),
        address=given.address,
        shipments=(_shipment(shop, given),) if given.status in ("shipped", "delivered", "returned") else (),
    )


async def _line(shop: Shop, item: BoughtItem) -> OrderLine:
    listing = await find_listing(shop, item.product)
    variant = find_variants(listing, item.options)[0]
    price = variant.price if item.price is None else Money(item.price, shop.settings.currency)
    return order_line(listing.product, variant, item.quantity, price)


def _shipment(shop: Shop, given: GivenOrder) -> Shipment:
    today = datetime.now(shop.settings.zone)
    arrived = max(given.days_ago - 4, 0) if given.delivered_days_ago is None else given.delivered_days_ago
    days_left = given.expected_in_days
    return Shipment(
        carrier="Example Post",
        tracking_number=f"EX{given.number.lstrip('#')}",
        shipped_at=today - timedelta(max(given.days_ago - 1, 0)),
        expected_on=None if days_left is None else today.date() + timedelta(days_left),
        delivered_at=None if given.status == "shipped" else today - timedelta(arrived),
    )


async def _write_in(shop: Shop, customer: Principal, text: str) -> None:
    conversation = await shop.shopping.start(customer)
    locale = conversation.session.locale
    requests = CustomerRequests(shop.after_sale, shop.proposals, customer, conversation.id, locale)
    await requests.confirm((await requests.propose(RequestDetails("ticket", "", reason=text))).id)


async def _propose(shop: Shop, given: GivenProposal) -> None:
    change, began = _change(shop, given, await find_listing(shop, given.product)), now()
    proposal = await shop.proposals.propose(
        Principal.staff(given.by or "staff", "editor"), change, "Earlier."
    )
    if given.status == "applied":
        if (await shop.proposals.approve(APPROVER, proposal.id)).status == "to_upload":
            await shop.proposals.mark_uploaded(APPROVER, proposal.id)
    elif given.status == "rejected":
        await shop.proposals.reject(APPROVER, proposal.id, given.remark)
    if given.days_ago:
        await shop.database.write(_backdate, proposal, began, given.days_ago)
        await shop.proposals.catch_up()


def _change(shop: Shop, given: GivenProposal, listing: Listing) -> ProposedChange:
    items = [(listing, variant) for variant in find_variants(listing, given.options)]
    prices, today = shop.changes.prices, datetime.now(shop.settings.zone).date()
    if given.kind == "pause":
        return shop.changes.copy.set_status([listing], "paused")
    if given.kind == "restock":
        return shop.changes.stock.restock((item, given.quantity) for item in items)
    if given.kind == "promotion":
        first, last = today + timedelta(given.starts_in_days), today + timedelta(given.ends_in_days)
        return prices.promotion(items, given.percent or Decimal(0), "Earlier promotion", first, last)
    if (given.price is None) == (given.percent is None):
        raise BadInput("given.proposals: a price change needs either a price or a percent.")
    return prices.change(
        (one, given.price or prices.moved_by(one, given.percent or Decimal(0))) for one in items
    )


def _backdate(connection: Connection, proposal: Proposal, began: datetime, days: int) -> None:
    then = began - timedelta(days)
    this = update(proposals).where(proposals.c.id == proposal.id)
    expires_at = proposal.expires_at - timedelta(days)
    connection.execute(this.values(created_at=then, updated_at=then, expires_at=expires_at))
    # The price that it replaced must be older still, though the catalog may have been loaded only today.
    variant_ids = [line.key for line in proposal.lines]
    prices = update(price_history).where(price_history.c.variant_id.in_(variant_ids))
    older = price_history.c.at.op("-")(literal(3650 * _MICROSECONDS_A_DAY))
    connection.execute(prices.where(price_history.c.at > then, price_history.c.at < began).values(at=older))
    connection.execute(prices.where(price_history.c.at >= began).values(at=then))

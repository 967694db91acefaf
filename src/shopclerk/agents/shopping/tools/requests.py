"""Requests after the sale: their cards, the buttons that decide them, and what the model reads of them."""

from typing import Annotated

from pydantic import Field

from shopclerk.agents.shopping.cards import (
    FormRow,
    Replacement,
    RequestCard,
    RequestFormCard,
    RequestRow,
    TicketMessageRow,
)
from shopclerk.agents.shopping.deps import (
    ORDER,
    REQUEST,
    VARIANT,
    OrderId,
    RequestId,
    ShoppingContext,
    customer_requests,
)
from shopclerk.agents.shopping.records import order_line, price
from shopclerk.agents.shopping.tools.orders import order_cards, visible_address
from shopclerk.agents.shopping.tools.products import picture
from shopclerk.catalog.types import Variant
from shopclerk.chat.photos import PhotoIds
from shopclerk.commerce.requests import (
    LINE_ACTIONS,
    RETURN_ACTIONS,
    SWAP_ACTIONS,
    CustomerRequest,
    Eligibility,
    RequestState,
    request_amount,
)
from shopclerk.core.cards import Button
from shopclerk.core.identity import GUEST
from shopclerk.core.settings import RequestAction
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, record
from shopclerk.engine.look_ahead import NoteSection
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

_RECENT = 3
_STATES: dict[RequestState, str] = {
    "draft": "NOT done: waits for the customer to press the button on its card",
    "waiting": "NOT done: confirmed, and waits for staff to approve it",
    "done": "done; this chat moves no money, and the shop settles any refund or difference",
    "requested": "sent to staff, who decide; nothing is changed or promised yet",
    "declined": "declined by staff",
    "withdrawn": "withdrawn by the customer",
    "expired": "expired, and nothing was done",
    "stale": "NOT done: the order or the stock changed first",
}


@tool(Effect.PRESENTS)
async def show_request(ctx: ShoppingContext, id: RequestId) -> ToolResult:
    """Show a request's card again, with its state and any answer from staff."""
    return shown_requests(ctx, await customer_requests(ctx).get(id.key))


@tool(Effect.PROPOSES)
async def confirm_request(
    ctx: ShoppingContext, id: RequestId, contact: ShortText = "", photos: PhotoIds = ()
) -> ToolResult:
    return await _shown_and_seen(ctx, await customer_requests(ctx).confirm(id.key, contact, photos))


@tool(Effect.PROPOSES)
async def withdraw_request(ctx: ShoppingContext, id: RequestId) -> ToolResult:
    return await _shown_and_seen(ctx, await customer_requests(ctx).withdraw(id.key))


@tool(Effect.PROPOSES)
async def reply_to_ticket(
    ctx: ShoppingContext, id: RequestId, text: str, after: int | None = None, photos: PhotoIds = ()
) -> ToolResult:
    return await _shown_and_seen(ctx, await customer_requests(ctx).reply(id.key, text, after, photos))


@tool(Effect.PRESENTS)
async def get_help(ctx: ShoppingContext, order: OrderId | None = None) -> ToolResult:
    """The form for a ticket, under what they have already sent."""
    if order:
        number = (await customer_requests(ctx).eligibility(order.key)).order.number
        form = RequestFormCard(topic="ticket", order=ctx.handles.issue(ORDER, order.key), number=number)
        return ToolResult("A form for a message to staff is shown.", [form])
    sent = [one for one in await customer_requests(ctx).latest() if one.was_sent]
    sent.sort(key=lambda one: not one.waits_for_staff)
    cards = shown_requests(ctx, *reversed(sent[:_RECENT])).cards
    return ToolResult("A form for a message to staff is shown.", [*cards, RequestFormCard(topic="ticket")])


@tool(Effect.PRESENTS)
async def show_news(ctx: ShoppingContext) -> ToolResult:
    """What staff have answered or decided since the customer last looked."""
    news = [request for request in await customer_requests(ctx).latest() if request.has_unseen_update]
    return await _shown_and_seen(ctx, *reversed(news)) if news else ToolResult("There was nothing new.")


@tool(Effect.DRAFTS)
async def find_guest_order(
    ctx: ShoppingContext, number: Annotated[ShortText, Field(max_length=100)], email: ShortText
) -> ToolResult:
    order = await customer_requests(ctx).find_order(number, email)
    text = f"They showed that this order is theirs:\n{fence([order_line(ctx, order)])}"
    return ToolResult(text, await order_cards(ctx, [order]))


async def requests(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    if not ctx.at_start.get("has requests", True):
        return []
    lines = [request_line(ctx, request) for request in (await customer_requests(ctx).latest())[:_RECENT]]
    return [NoteSection("Their latest requests:", lines, budget=1200, topic="requests")] if lines else []


async def guest_orders(ctx: ShoppingContext, text: str) -> list[NoteSection]:
    if ctx.principal != GUEST or not ctx.handles.recent(ORDER, 1):
        return []
    found = await ctx.deps.orders.find(customer_requests(ctx).principal, limit=_RECENT)
    heading = "Orders that this guest has opened:" if found.total else "This guest has no order open now."
    return [NoteSection(heading, [order_line(ctx, order) for order in found.orders], topic="guest orders")]


async def _shown_and_seen(ctx: ShoppingContext, *requests: CustomerRequest) -> ToolResult:
    """Their orders follow, so that cards shown earlier can be brought up to date."""
    who, result = customer_requests(ctx), shown_requests(ctx, *requests)
    await who.mark_seen(requests)
    ids = [one.proposal.terms["order"] for one in requests if one.was_sent and one.topic != "ticket"]
    orders = await ctx.deps.orders.get(who.principal, ids) if ids else {}
    return ToolResult(result.text, [*result.cards, *await order_cards(ctx, list(orders.values()))])


def shown_requests(ctx: ShoppingContext, *requests: CustomerRequest) -> ToolResult:
    lines = fence([request_line(ctx, request) for request in requests])
    return ToolResult(f"Shown:\n{lines}", [request_card(ctx, request) for request in requests])


def request_line(ctx: ShoppingContext, request: CustomerRequest) -> str:
    """With no order number, address or contact, which a form may have kept from the model."""
    order, ticket = request.proposal.terms["order"], request.ticket
    amount = request_amount(request.proposal)
    answers = [message.text for message in ticket.messages if message.author] if ticket else []
    items = [f"{row.quantity} × {shorten(row.title, 40)} {row.replacement}" for row in _rows(request)[:4]]
    return record(
        ctx.handles.issue(REQUEST, request.id),
        request.topic + (f" for {ctx.handles.issue(ORDER, order)}" if order else ""),
        "; ".join(items),
        amount and f"{'price difference' if request.topic in SWAP_ACTIONS else 'worth'} {price(ctx, amount)}",
        _state(request),
        request.state == "draft" and _is_last_change(ctx, request) and "the order takes no request after it",
        request.photos and f"photos sent with it: {len(request.photos)}",
        ticket and f"ticket {ticket.number}, {ticket.status}",
        answers and f"a person at the shop answered: {shorten(answers[-1], 400)}",
    )


def request_card(ctx: ShoppingContext, request: CustomerRequest) -> RequestCard:
    terms, first, ticket = request.proposal.terms, request.proposal.lines[0], request.ticket
    handle = ctx.handles.issue(REQUEST, request.id)
    messages = ticket.messages if ticket else ()
    return RequestCard(
        id=handle,
        topic=request.topic,
        state=request.state,
        order=terms["order"] and ctx.handles.issue(ORDER, terms["order"]),
        number=terms["number"],
        rows=_rows(request),
        address=first.after if request.topic == "address" else "",
        text=first.after if request.topic == "ticket" else terms["reason"],
        amount=request_amount(request.proposal),
        shop_decides=terms["by_staff"] or request.topic in ctx.deps.settings.after_sale.need_approval,
        is_last_change=_is_last_change(ctx, request),
        asks_contact=customer_requests(ctx).needs_contact(request),
        ticket=ticket.number if ticket else None,
        photos=len(request.photos),
        closed=ticket is not None and ticket.status == "closed",
        messages=tuple(TicketMessageRow(by_staff=bool(m.author), text=m.text, at=m.at) for m in messages),
        redraw=Button("show_request", {"id": handle}),
    )


def form_card(ctx: ShoppingContext, eligibility: Eligibility, action: RequestAction) -> RequestFormCard:
    def replacement(position: int, new: Variant) -> Replacement:
        handle, difference = ctx.handles.issue(VARIANT, new.id), eligibility.difference(position, new)
        return Replacement(id=handle, label=new.label, difference=difference)

    def row(position: int) -> FormRow:
        line = eligibility.order.lines[position]
        own = next((v for v in eligibility.variants(position) if v.id == line.variant_id), None)
        others = eligibility.replacements(position) if action in SWAP_ACTIONS else ()
        return FormRow(
            position=position,
            title=line.title,
            label=line.label,
            image=picture(eligibility.on_sale.get(line.product_id), own),
            most=eligibility.left(action, position),
            replacements=tuple(replacement(position, new) for new in others),
        )

    handle = ctx.handles.issue(ORDER, eligibility.order.id)
    return RequestFormCard(
        topic=action,
        order=handle,
        number=eligibility.order.number,
        rows=tuple(map(row, eligibility.positions(action) if action in LINE_ACTIONS else ())),
        reasons=eligibility.settings.after_sale.cancel_reasons if action == "cancel" else (),
        last_day=eligibility.last_day if action in RETURN_ACTIONS else None,
        address=visible_address(ctx, eligibility.order) if action == "address" else "",
        redraw=Button("request_form", {"id": handle, "action": action}),
    )


def _is_last_change(ctx: ShoppingContext, request: CustomerRequest) -> bool:
    return ctx.deps.settings.after_sale.once_per_order and request.topic in LINE_ACTIONS


def _state(request: CustomerRequest) -> str:
    if request.state == "done" and request.topic in RETURN_ACTIONS:
        return "started; staff will say how to send the items back"
    if request.can_be_declined and not request.waits_for_staff:
        return "staff have marked it as done"
    return _STATES[request.state]


def _rows(request: CustomerRequest) -> tuple[RequestRow, ...]:
    proposal = request.proposal
    if request.topic not in LINE_ACTIONS:
        return tuple(
            RequestRow(title=title, label=label, replacement="", quantity=quantity)
            for title, label, quantity in proposal.terms.get("contents", ())
        )
    return tuple(
        RequestRow(
            title=line.title, label=line.before, replacement=line.after, quantity=line.facts["quantity"]
        )
        for line in proposal.lines
    )

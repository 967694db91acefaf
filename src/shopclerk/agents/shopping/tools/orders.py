"""The customer's own orders and their tracking."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated

from babel.dates import format_date
from pydantic import Field

from shopclerk.agents.shopping.cards import OrderCard, OrderRow, OrdersCard, SignInCard
from shopclerk.agents.shopping.deps import ORDER, VARIANT, OrderId, ShoppingContext, customer_requests
from shopclerk.agents.shopping.records import order_line
from shopclerk.agents.shopping.tools.products import picture
from shopclerk.commerce.orders import Order, OrderLine
from shopclerk.commerce.requests import Eligibility
from shopclerk.core.cards import Button
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import GUEST
from shopclerk.core.languages.translation import N_
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import WHOLE, Effect, ShortText, ToolResult, tool

_PAGE, _PAGE_TO_READ = 5, 10
_REQUESTED = {
    "options": N_("Change requested"),
    "return": N_("Return requested"),
    "exchange": N_("Exchange requested"),
}


@tool(Effect.PRESENTS, streams=WHOLE)
async def find_orders(
    ctx: ShoppingContext,
    query: Annotated[ShortText, Field(description="An order number or an item's name")] = "",
    offset: Annotated[int, Field(ge=0, le=100_000)] = 0,
    show: bool = False,
    addresses: Annotated[bool, Field(description="Only if their request turns on one")] = False,
) -> ToolResult:
    """This customer's orders, newest first. With show, they get the list. A guest gets a form to open one."""
    copy = await _refresh(ctx)
    limit = _PAGE if show else _PAGE_TO_READ
    found = await ctx.deps.orders.find(customer_requests(ctx).principal, query, limit=limit, offset=offset)
    sign_in = (await show_sign_in.run(ctx)).cards if ctx.principal == GUEST else []
    if sign_in and not found.orders:
        text = "A card is shown, to sign in or to open one order by its number and e-mail."
        return ToolResult(text, sign_in)
    if not found.orders and not ctx.by_button:
        return ToolResult("This customer has no such order. Nothing was shown.", complete=False)
    lines = fence([_in_full(ctx, order, addresses) for order in found.orders], total=found.total, budget=9000)
    if not show:
        return ToolResult(f"{lines}\n{copy}".rstrip(), complete=False)
    args = {"query": query, "offset": offset, "show": True}
    more = Button("find_orders", args | {"offset": offset + _PAGE}) if offset + _PAGE < found.total else None
    cards = await _summaries(ctx, found.orders)
    redraw = Button("find_orders", args)
    listing = OrdersCard(orders=cards, first=offset + 1, total=found.total, more=more, redraw=redraw)
    return ToolResult(f"Shown:\n{lines}", [listing, *sign_in], copy=copy)


@tool(Effect.PRESENTS, streams=WHOLE)
async def show_order(ctx: ShoppingContext, id: OrderId) -> ToolResult:
    """Show one order: status, tracking, items, amounts, and buttons to change it or buy again."""
    copy = await _refresh(ctx, id.key)
    order = (await ctx.deps.orders.get(customer_requests(ctx).principal, [id.key])).get(id.key)
    if order is None:
        raise Refusal("That order can't be found.")
    [card] = await order_cards(ctx, [order])
    offered = ", ".join(card.actions) or "nothing"
    text = f"Shown:\n{fence([_in_full(ctx, order)])}\nIt offers: {offered}."
    return ToolResult(" ".join((text, *card.obstacles)), [card], copy=copy)


@tool(Effect.PRESENTS)
async def show_sign_in(ctx: ShoppingContext) -> ToolResult:
    """The sign-in card. Drawn again after sign-in, it is the list of orders that it stood for."""
    if ctx.principal != GUEST:
        return await find_orders.run(ctx, show=True)
    card = SignInCard(url=ctx.deps.settings.widget.sign_in_url, redraw=Button("show_sign_in", {}))
    return ToolResult("The sign-in card is shown.", [card])


def visible_address(ctx: ShoppingContext, order: Order) -> str | None:
    """A number and an e-mail address are too easy to come by to tell where somebody lives."""
    return None if ctx.principal == GUEST or ctx.relayed else order.address


def _in_full(ctx: ShoppingContext, order: Order, with_address: bool = False) -> str:
    line = order_line(ctx, order, most_items=20, priced=True)
    if not with_address:
        return line
    address = shorten(visible_address(ctx, order) or "not available here", 300)
    return f"{line} | " + record(f"address: {address}")


async def _refresh(ctx: ShoppingContext, *ids: str) -> str:
    """What to tell the customer if their platform can't be asked."""
    if await ctx.deps.orders.refresh(customer_requests(ctx).principal, ids):
        return ""
    return ctx.translate("Live order status can't be reached right now. This is the last that is known.")


async def order_cards(ctx: ShoppingContext, orders: Sequence[Order]) -> tuple[OrderCard, ...]:
    """With what may be asked of each, and what has been."""
    cards = []
    for order, card in zip(orders, await _summaries(ctx, orders), strict=True):
        eligibility = await customer_requests(ctx).eligibility(order.id)
        rows = tuple(replace(row, marks=_marks(ctx, eligibility, n)) for n, row in enumerate(card.rows))
        obstacles = tuple(_in_words(ctx, refusal) for refusal in eligibility.obstacles())
        actions, under_way = tuple(eligibility.actions()), eligibility.under_way()
        cards.append(replace(card, rows=rows, actions=actions, under_way=under_way, obstacles=obstacles))
    return tuple(cards)


def _in_words(ctx: ShoppingContext, refusal: Refusal) -> str:
    values = refusal.values
    days = {
        name: format_date(one, "long", ctx.locale) for name, one in values.items() if isinstance(one, date)
    }
    return ctx.translate(refusal.template, **(values | days))


def _marks(ctx: ShoppingContext, eligibility: Eligibility, position: int) -> tuple[str, ...]:
    order = eligibility.order
    # The order was read twice, and an import may have shortened it in between.
    if order.status in ("cancelled", "returned") or position >= len(order.lines):
        return ()
    line, marks = order.lines[position], []
    for action, count in eligibility.requested(position).items():
        some = f" × {count}" if line.quantity > 1 else ""
        marks.append(ctx.translate(_REQUESTED[action]) + some)
    if eligibility.is_final_sale(line):
        marks.append(ctx.translate("Final sale: no returns"))
    return tuple(marks)


async def _summaries(ctx: ShoppingContext, orders: Sequence[Order]) -> tuple[OrderCard, ...]:
    listed = await ctx.deps.catalog.variants({line.variant_id for order in orders for line in order.lines})

    def row(line: OrderLine) -> OrderRow:
        product, variant = listed.get(line.variant_id, (None, None))
        return OrderRow(
            id=ctx.handles.issue(VARIANT, variant.id) if variant else "",
            title=line.title,
            label=line.label,
            image=picture(product, variant),
            quantity=line.quantity,
            paid=line.price,
        )

    def card(order: Order) -> OrderCard:
        handle = ctx.handles.issue(ORDER, order.id)
        return OrderCard(
            id=handle,
            number=order.number,
            placed_at=order.placed_at,
            status=order.status,
            rows=tuple(map(row, order.lines)),
            discount=order.discount,
            shipping=order.shipping,
            tax=order.tax,
            total=order.total,
            refunded=order.refunded,
            shipments=order.shipments,
            redraw=Button("show_order", {"id": handle}),
        )

    return tuple(map(card, orders))

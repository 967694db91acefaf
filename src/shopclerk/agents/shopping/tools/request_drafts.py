"""Drafts of requests, from a model's arguments or a card's form. None of these changes an order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Annotated

from pydantic import BeforeValidator, Field

from shopclerk.agents.shopping.deps import (
    PRODUCT,
    ItemId,
    OrderId,
    RequestId,
    ShoppingContext,
    customer_requests,
)
from shopclerk.agents.shopping.evidence import CustomerProseCheck, customer_said
from shopclerk.agents.shopping.tools.requests import form_card, shown_requests
from shopclerk.catalog.index import variants_with_options
from shopclerk.commerce.requests import (
    LINE_ACTIONS,
    LONGEST_MESSAGE,
    SWAP_ACTIONS,
    Eligibility,
    RequestDetails,
    RequestedLine,
)
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.figures import find_figures
from shopclerk.core.settings import RequestAction
from shopclerk.engine.checks import find_links
from shopclerk.engine.tools import Arguments, Effect, Options, ShortText, ToolResult, tool

_MOST_LINES = 500
Count = Annotated[int, Field(ge=0, le=10**6)]


class RequestItem(Arguments):
    id: ItemId = Field(description="As in the order")
    quantity: Count | None = Field(None, description="Default: all")
    options: Options = Field((), description='Only the values to change to, like ["L"]')
    to: ItemId | None = Field(None, description="Or the new variant")


@tool(Effect.PROPOSES)
async def change_order(
    ctx: ShoppingContext,
    id: OrderId,
    action: RequestAction,
    items: Annotated[tuple[RequestItem, ...], Field(max_length=30)] = (),
    address: Annotated[ShortText, Field(description="The whole new address")] = "",
    reason: Annotated[ShortText, Field(description="Theirs, if they gave one")] = "",
    replaces: Annotated[RequestId | None, Field(description="A draft that they no longer want")] = None,
) -> ToolResult:
    """Put a request about an order on a card for the customer to confirm. Before it ships: cancel, address,
    options (size, color). After delivery: return, exchange. Call it unless the note rules it out.
    Leave out what they haven't said and they get a form."""
    eligibility = await customer_requests(ctx).eligibility(id.key)
    eligibility.require(action)
    await _require_support(ctx, f"{address}\n{reason}")
    picks = _picks(eligibility, action, items) if action in LINE_ACTIONS else ()
    reasons = [one.casefold() for one in ctx.deps.settings.after_sale.cancel_reasons]
    needs_reason = reasons and reason.casefold() not in reasons
    if not {"cancel": not needs_reason, "address": address}.get(action, picks):
        form = _form(ctx, eligibility, action)
        # The model may have written of a card to confirm.
        expected_a_draft = not ctx.by_button and (items or action == "cancel")
        return replace(form, copy=ctx.translate("Please choose on the card.")) if expected_a_draft else form
    requests, earlier = customer_requests(ctx), []
    drafted = await requests.propose(RequestDetails(action, id.key, picks, address, reason))
    # Only a draft: what the customer has confirmed is theirs alone to withdraw.
    if replaces and replaces.key != drafted.id and (await requests.get(replaces.key)).state == "draft":
        earlier.append(await requests.withdraw(replaces.key))
    return shown_requests(ctx, *earlier, drafted)


@tool(Effect.PROPOSES)
async def open_ticket(
    ctx: ShoppingContext,
    text: Annotated[str, Field(description="What they need, in their voice and language")],
    order: OrderId | None = None,
) -> ToolResult:
    """Put a message to the shop's staff on a card for the customer to send, with this conversation.
    For when they ask for a person, or need what no tool can do. Staff answer in this chat."""
    await _require_support(ctx, text[:LONGEST_MESSAGE])
    return await _draft(ctx, RequestDetails("ticket", order.key if order else "", reason=text))


@tool(Effect.PRESENTS)
async def request_form(ctx: ShoppingContext, id: OrderId, action: RequestAction) -> ToolResult:
    eligibility = await customer_requests(ctx).eligibility(id.key)
    eligibility.require(action)
    return _form(ctx, eligibility, action)


@tool(Effect.PROPOSES)
async def fill_request(
    ctx: ShoppingContext,
    id: OrderId,
    action: RequestAction,
    positions: Annotated[tuple[Count, ...], Field(max_length=_MOST_LINES)] = (),
    quantities: Annotated[tuple[Count, ...], Field(max_length=_MOST_LINES)] = (),
    replacements: Annotated[
        tuple[Annotated[ItemId | None, BeforeValidator(lambda handle: handle or None)], ...],
        Field(max_length=_MOST_LINES),
    ] = (),
    address: ShortText = "",
    reason: ShortText = "",
) -> ToolResult:
    picks = tuple(
        RequestedLine(position, quantity, new.key if new else "")
        for position, quantity, new in zip_longest(positions, quantities, replacements)
        if position is not None and quantity and (new or action not in SWAP_ACTIONS)
    )
    return await _draft(ctx, RequestDetails(action, id.key, picks, address, reason))


async def _draft(ctx: ShoppingContext, details: RequestDetails) -> ToolResult:
    return shown_requests(ctx, await customer_requests(ctx).propose(details))


async def _require_support(ctx: ShoppingContext, words: str) -> None:
    """Rule 4 for what a model writes on a card in the customer's name."""
    said, figures = "\n".join(ctx.said).lower(), find_figures(words, ctx.deps.settings.currency)
    own_figures = all(customer_said(ctx, figure.value) for figure in figures)
    if ctx.by_button or (own_figures and all(link in said for link in find_links(words))):
        return
    if problem := await CustomerProseCheck(ctx)(words, users_voice=True):
        hint = "Keep to what they said."
        raise Refusal("That request can't be used. {cause}", cause=f"{problem}.", hint=hint)


def _form(ctx: ShoppingContext, eligibility: Eligibility, action: RequestAction) -> ToolResult:
    card = form_card(ctx, eligibility, action)
    if action in LINE_ACTIONS and not card.rows:
        if len(eligibility.order.lines) == 1:
            eligibility.require_line(action, 0, 1)  # it names the cause
        raise Refusal(
            "That isn't possible for any item of this order.",
            hint="They are final sale, already asked about, or have no other option. Offer open_ticket.",
        )
    return ToolResult(f"A form for '{action}' is shown, for them to fill in. Nothing is drafted yet.", [card])


def _picks(
    eligibility: Eligibility, action: RequestAction, items: Sequence[RequestItem]
) -> tuple[RequestedLine, ...]:
    """Empty if the customer still has to choose. An item may be on several of the order's lines."""
    lines, picks, used = eligibility.order.lines, [], Counter[int]()
    for item in items:
        field = "product_id" if item.id.kind == PRODUCT else "variant_id"
        holding = [n for n, line in enumerate(lines) if getattr(line, field) == item.id.key]
        if not holding:
            raise Refusal("That item is not in this order.", hint="show_order lists its items.")
        new = _replacement(eligibility, holding[0], item) if action in SWAP_ACTIONS else ""
        if new is None or len({lines[n].variant_id for n in holding}) > 1:
            return ()
        free = {n: eligibility.left(action, n) - used[n] for n in holding}
        eligibility.require_line(action, max(free, key=free.__getitem__), 1)
        left = sum(free.values())
        if not 0 < (wanted := left if item.quantity is None else item.quantity) <= left:
            raise Refusal("For {item}, choose from 1 to {count}.", item=lines[holding[0]].title, count=left)
        for position in holding:
            if taken := min(wanted, free[position]):
                picks.append(RequestedLine(position, taken, new))
                used[position] += taken
                wanted -= taken
    if len(used) < len(picks):
        raise Refusal("The same item is in the proposal twice.", hint="Make a request for each replacement.")
    return tuple(picks)


def _replacement(eligibility: Eligibility, position: int, item: RequestItem) -> str | None:
    """The variant that has the options asked for, and otherwise those that were bought. None if unclear."""
    line, variants = eligibility.order.lines[position], eligibility.variants(position)
    if item.to and (item.to.kind != PRODUCT or item.to.key != line.product_id):
        return item.to.key  # the draft refuses what is not a variant of the same product
    if not item.options:
        return None
    if not (found := variants_with_options(variants, item.options)):
        options = " / ".join(item.options)
        raise Refusal("{item} isn't available in {options}.", item=line.title, options=options)
    own = next((variant.options.items() for variant in variants if variant.id == line.variant_id), ())
    kept = {variant.id: len(variant.options.items() & own) for variant in found}
    closest = [id for id, count in kept.items() if count == max(kept.values())]
    return closest[0] if len(closest) == 1 else None

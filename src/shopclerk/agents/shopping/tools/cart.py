"""Changing and showing the cart, and the card that leads to the shop's checkout.

A model can try only a discount code that the customer typed.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from shopclerk.agents.shopping.cards import (
    CartCard,
    CartRow,
    CheckoutCard,
    CheckoutChange,
    PickerCard,
    ReceiptCard,
    ReceiptRow,
)
from shopclerk.agents.shopping.deps import VARIANT, ItemId, ShoppingContext, find_items, pick
from shopclerk.agents.shopping.records import as_typed, cart_text, notices_for, price
from shopclerk.agents.shopping.tools.products import offer, picture, reference
from shopclerk.catalog.query import Hit
from shopclerk.commerce.carts import Cart, CartItem, CartTotals, SeenQuantities, StoredLines, quantity_limit
from shopclerk.commerce.discounts import count_guess
from shopclerk.core.cards import Button
from shopclerk.core.errors import Refusal
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import WHOLE, Arguments, Effect, Options, ShortText, ToolResult, tool

Quantity = Annotated[int, Field(ge=0, le=10**9)]


class CartLineArgument(Arguments):
    id: ItemId
    quantity: Quantity
    options: Options = ()


class EditedLine(Arguments):
    id: ItemId
    quantity: Quantity
    was: Quantity


CartLines = Annotated[list[CartLineArgument], Field(min_length=1, max_length=50)]


@tool(Effect.DRAFTS)
async def update_cart(ctx: ShoppingContext, lines: CartLines, expect_picker: bool = False) -> ToolResult:
    """Set cart lines, all or nothing. quantity is the line's new total; 0 removes it. id is a variant, or a
    product with the options the customer chose, like ["M", "black"]. If a choice is still open they get a
    picker and nothing is added: set expect_picker if message says so. To swap, send the old
    line at 0 and the new one together."""
    result = await _change(ctx, lines, add=False)
    has_picker = any(isinstance(card, PickerCard) for card in result.cards)
    # A message that was written for the other outcome is held back, and the model writes again.
    return result if has_picker == expect_picker or result.copy else replace(result, complete=False)


@tool(Effect.DRAFTS)
async def add_to_cart(ctx: ShoppingContext, id: ItemId, quantity: Quantity = 1) -> ToolResult:
    """Adds to what the cart already has of it."""
    return await _change(ctx, [CartLineArgument.model_construct(id=id, quantity=quantity)], add=True)


@tool(Effect.DRAFTS)
async def add_all(ctx: ShoppingContext, lines: CartLines) -> ToolResult:
    """Adds several things, all or nothing."""
    return await _change(ctx, lines, add=True)


@tool(Effect.DRAFTS)
async def step_quantity(ctx: ShoppingContext, id: ItemId, by: Literal[-1, 1]) -> ToolResult:
    """One more or one fewer than the cart has, whatever the card that was pressed shows."""
    return await _change(ctx, [CartLineArgument.model_construct(id=id, quantity=by)], add=True)


@tool(Effect.DRAFTS)
async def edit_cart(
    ctx: ShoppingContext, lines: Annotated[list[EditedLine], Field(min_length=1)], generation: ShortText
) -> ToolResult:
    """Undo and Confirm: sets lines, unless they have changed or the cart has been paid for or merged."""
    seen = SeenQuantities(generation, {line.id.key: line.was for line in lines})
    wanted = [CartLineArgument.model_construct(id=line.id, quantity=line.quantity) for line in lines]
    return await _change(ctx, wanted, add=False, seen=seen)


@tool(Effect.PRESENTS, streams=WHOLE)
async def show_cart(ctx: ShoppingContext) -> ToolResult:
    """Show the cart."""
    cart = await ctx.deps.carts.current(ctx.owner)
    card = await cart_card(ctx, cart)
    if not cart.is_current:
        copy = ctx.translate("The cart can't be reached right now. This is how it last stood.")
        return ToolResult(f"Shown as it last stood. {cart_text(ctx, cart)}", [card], copy=copy)
    return ToolResult(f"Shown. {cart_text(ctx, cart)}", [card])


async def cart_card(ctx: ShoppingContext, cart: Cart) -> CartCard:
    rows, totals, again = _cart_rows(ctx, cart), await _totals(ctx, cart), Button("show_cart", {})
    return CartCard(
        rows=rows,
        count=cart.count,
        total=cart.total,
        totals=totals,
        sign_in_url=_sign_in_url(ctx, cart),
        redraw=again,
    )


def _sign_in_url(ctx: ShoppingContext, cart: Cart) -> str:
    return ctx.deps.settings.widget.sign_in_url if cart.discount and cart.discount.state == "sign_in" else ""


async def _totals(ctx: ShoppingContext, cart: Cart) -> CartTotals:
    return ctx.deps.shipping.totals(cart, await ctx.deps.shipping.rates(cart))


async def _change(
    ctx: ShoppingContext, lines: list[CartLineArgument], *, add: bool, seen: SeenQuantities | None = None
) -> ToolResult:
    found = await find_items(ctx, (line.id for line in lines))
    wanted: Counter[str] = Counter()
    pickers = []
    for line in lines:
        if line.id.kind == VARIANT and not line.options:  # can be removed even if it is no longer listed
            wanted[line.id.key] += line.quantity
            continue
        hit = pick(ctx, found, line.id, line.options)
        if len(hit.variants) == 1 or line.quantity == 0:
            wanted.update({variant.id: line.quantity for variant in hit.variants})
        else:
            pickers.append(_picker(ctx, hit, line.quantity))
    if pickers:
        return _ask_to_choose(pickers, others=bool(wanted))

    waits = ctx.deps.settings.assistant.confirm_drafts and not ctx.by_button
    before, cart = await ctx.deps.carts.change(ctx.owner, wanted, add=add, dry_run=waits, seen=seen)
    ctx.note_digests.pop("cart", None)
    pictures = {v.id: picture(hit.product, v) for hit in found.values() for v in hit.variants}
    return _receipt(ctx, before, cart, pictures, waits)


def _picker(ctx: ShoppingContext, hit: Hit, quantity: int) -> PickerCard:
    if not any(variant.can_buy for variant in hit.variants):
        raise Refusal("{item} is sold out.", item=hit.product.title, hint="The cart is unchanged.")
    again = Button("choose_variant", reference(ctx, hit) | {"quantity": quantity})
    return PickerCard(offer=offer(ctx, hit), quantity=quantity, redraw=again)


@tool(Effect.PRESENTS)
async def choose_variant(
    ctx: ShoppingContext, id: ItemId, quantity: Quantity = 1, options: Options = ()
) -> ToolResult:
    """A picker for a product's variants."""
    hit = pick(ctx, await find_items(ctx, [id]), id, options)
    return ToolResult("A picker is shown.", [_picker(ctx, hit, quantity)])


def _ask_to_choose(pickers: list[PickerCard], *, others: bool) -> ToolResult:
    text = "The cart is unchanged: the customer has to choose a variant, and has a picker that adds it."
    if others:
        text += " Send any line that doesn't depend on that choice again."
    return ToolResult(text, pickers, complete=not others)


def _receipt(
    ctx: ShoppingContext, before: StoredLines, cart: Cart, pictures: Mapping[str, str], waits: bool
) -> ToolResult:
    after = {item.line.variant_id: item for item in cart.items}
    old = Counter({id: line.quantity for id, line in before.items()})
    new = Counter({id: item.line.quantity for id, item in after.items()})
    changed = [id for id in dict.fromkeys([*before, *after]) if old[id] != new[id]]
    if not changed:
        text = "Nothing changed: the cart was already like that. quantity is the new total, not an increase."
        return ToolResult(f"{text} {cart_text(ctx, cart)}", complete=False)

    def row(id: str) -> ReceiptRow:
        line, now = (after[id].line, after[id].price) if id in after else (before[id], None)
        image, product = pictures.get(id, ""), after[id].product if id in after else None
        title = product.title_in(ctx.locale) if product else line.title
        return ReceiptRow(
            title=title, label=line.label, image=image, before=old[id], after=new[id], price=now
        )

    def edit(was: Counter[str], to: Counter[str]) -> Button:
        lines = [{"id": ctx.handles.issue(VARIANT, id), "quantity": to[id], "was": was[id]} for id in changed]
        return Button("edit_cart", {"lines": lines, "generation": cart.generation})

    undo, confirm = (None, edit(old, new)) if waits else (edit(new, old), None)
    rows = tuple(map(row, changed))
    to_free = ctx.deps.shipping.totals_without_rates(cart).to_free_shipping
    card = ReceiptCard(
        rows=rows, count=cart.count, total=cart.total, to_free_shipping=to_free, undo=undo, confirm=confirm
    )
    if waits:
        copy = ctx.translate("Press Confirm to make this change to your cart.")
        text = "The cart is unchanged until the customer presses Confirm."
        return ToolResult(text, [card], copy=copy, done=True)
    return ToolResult(f"Done. {cart_text(ctx, cart)}", [card])


def _cart_rows(ctx: ShoppingContext, cart: Cart) -> tuple[CartRow, ...]:
    def row(item: CartItem) -> CartRow:
        return CartRow(
            id=ctx.handles.issue(VARIANT, item.line.variant_id),
            title=item.product.title_in(ctx.locale) if item.product else item.line.title,
            label=item.line.label,
            image=picture(item.product, item.variant),
            url=item.product.url if item.product else "",
            quantity=item.line.quantity,
            price=item.price,
            total=item.total,
            availability=item.variant.availability if item.variant else "not_for_sale",
            can_add_more=item.line.quantity < quantity_limit(item.variant, ctx.deps.settings.cart),
            at_cart_limit=item.line.quantity >= ctx.deps.settings.cart.max_quantity,
        )

    return tuple(map(row, cart.items))


@tool(Effect.DRAFTS)
async def checkout(ctx: ShoppingContext) -> ToolResult:
    """Re-check prices and stock, and show the card that takes the customer to the shop's checkout.
    It places no order."""
    before, cart = await ctx.deps.carts.refresh(ctx.owner)
    if not before:
        raise Refusal("The cart is empty, so there is nothing to check out.")
    stamp, until = await ctx.deps.checkout.stamp(ctx.owner)
    changes = tuple(_checkout_changes(before, cart))
    general = [one.text for one in ctx.deps.settings.notices if not one.categories and not one.tags]
    special = [text for item in cart.items if item.product for text in notices_for(ctx, item.product)]
    card = CheckoutCard(
        rows=_cart_rows(ctx, cart),
        total=cart.total,
        totals=await _totals(ctx, cart),
        sign_in_url=_sign_in_url(ctx, cart),
        changes=changes,
        notices=tuple(dict.fromkeys(special + general)),
        url=ctx.deps.checkout.link(ctx.owner, cart, ctx.conversation_id) if cart.items else "",
        site=next(iter(ctx.deps.settings.origins), ""),
        recheck=Button("recheck_checkout", {"cart": stamp, "until": until}),
    )
    way = "its button" if card.url else "its links to the product pages"
    text = f"The checkout card is shown; the customer orders through {way}. {cart_text(ctx, cart)}"
    if card.code and not card.url:
        text += "\nThey must enter their discount code again at the shop's checkout, as the card says."
    if changes:
        lines = [record(c.what, c.title, c.label, f"was {price(ctx, c.old_price)}") for c in changes]
        text += f"\nChanged since they were added, as the card says:\n{fence(lines)}"
    return ToolResult(text, [card], complete=not changes)


@tool(Effect.READS)
async def recheck_checkout(ctx: ShoppingContext, cart: ShortText, until: int) -> ToolResult:
    """Refuses once a checkout card's total or link no longer holds."""
    await ctx.deps.checkout.require_current(ctx.owner, cart, until)
    return ToolResult("The checkout card still holds.")


def _checkout_changes(before: StoredLines, cart: Cart) -> Iterator[CheckoutChange]:
    after = {item.line.variant_id: item.line for item in cart.items}
    for id, old in before.items():
        new = after.get(id)
        differences = {
            "removed": new is None,
            "reduced": new and new.quantity < old.quantity,
            "repriced": new and new.price.rounded() != old.price.rounded(),
        }
        for what in ("removed", "reduced", "repriced"):
            if differences[what]:
                yield CheckoutChange(
                    what=what,
                    title=old.title,
                    label=old.label,
                    old_price=old.price,
                    new_price=new.price if new else None,
                    quantity=new.quantity if new else 0,
                )


@tool(Effect.DRAFTS)
async def apply_code(ctx: ShoppingContext, code: ShortText) -> ToolResult:
    """Put a discount code that the customer typed on the cart, and show the cart. "" removes it."""
    carts = ctx.deps.carts
    if code and not ctx.by_button and not (code := as_typed(ctx, code)):
        hint = "Never guess or offer a code. The cart card has a field for one."
        raise Refusal("Only a code that the customer typed can be tried.", hint=hint)
    if ctx.deps.settings.assistant.confirm_drafts and not ctx.by_button:
        card = replace(await cart_card(ctx, await carts.current(ctx.owner)), typed_code=code)
        copy = ctx.translate("Press the code’s button on the cart to make this change.")
        return ToolResult("The cart is unchanged until they press the button.", [card], copy=copy, done=True)
    forgive = await count_guess(carts.database, ctx.owner, ctx.client) if code else None
    cart = await carts.set_code(ctx.owner, code, ctx.locale)
    applies = bool(cart.discount and cart.discount.applies)
    if forgive and applies:
        await forgive()
    ctx.note_digests.pop("cart", None)
    # A message that was written before the answer was known may promise a discount.
    return ToolResult(
        f"Shown. {cart_text(ctx, cart)}", [await cart_card(ctx, cart)], complete=applies or not code
    )

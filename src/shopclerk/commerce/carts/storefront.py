"""The storefront's own cart, with a copy in the database for whatever must not wait for the platform.

A write reads the platform's cart, checks the limits on what would result, writes and reads back, all under a
lease on that cart. Our cart has one line for a variant; the storefront's may split it by attributes.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, delete

from shopclerk.catalog.types import Product, Variant
from shopclerk.commerce.carts import ports
from shopclerk.commerce.carts.cart import Cart, CartItem, SeenQuantities, StoredLine
from shopclerk.commerce.carts.limits import StoredLines, VariantRecords, quantity_limit
from shopclerk.commerce.carts.ports import CartLine, LineEdit, StorefrontCart
from shopclerk.commerce.carts.rows import StoredCart, StorefrontLink, edit_cart, read_cart
from shopclerk.commerce.carts.service import NO_CHECKOUT, CartService, merge_lines, require_as_seen
from shopclerk.commerce.carts.tables import carts
from shopclerk.commerce.discounts import CartDiscount
from shopclerk.core.errors import Busy, Declined, Refusal, Unavailable
from shopclerk.core.jobs import lease
from shopclerk.core.languages.translation import N_, Locale
from shopclerk.core.money import Money
from shopclerk.core.settings import CartSettings

NO_CART = N_("The cart can't be reached right now. Search still works; please try the cart again shortly.")
_QUEUE_SECONDS = 30
# A customer may have put more in on the storefront than the assistant would. Checkout leaves that be.
_ONLY_STOCK = CartSettings(max_quantity=100_000)


@dataclass(frozen=True)
class StorefrontCarts(CartService):
    port: ports.Carts = field(kw_only=True)
    codes: ports.CartCodes | None = field(default=None, kw_only=True)
    # Runs a write to its end even if its caller stops waiting, so that the next one can't overtake it.
    finish: Callable[[Awaitable[Any]], Awaitable[Any]] = field(kw_only=True)

    async def current(
        self, owner: str, seconds: float | None = None, stored: StoredCart | None = None
    ) -> Cart:
        stored = stored or await self.database.read(read_cart, owner)
        try:
            async with asyncio.timeout(seconds):
                if stored.link.offered:
                    await self.finish(self._change(owner, {}, add=False, dry_run=True))
                elif stored.link.id:
                    cart = await self.port.get(stored.link.id)
                    if (copy := self._copy(cart, stored)) != stored:  # unless a write has come in between
                        await self.database.write(
                            edit_cart, owner, lambda now: copy if now == stored else now
                        )
        except (Unavailable, TimeoutError):
            return replace(await self.get(owner), is_current=False)
        return await self.get(owner)

    async def adopt(self, owner: str, cart_id: str) -> None:
        """Only stores the id, to look up later, so that an outage now can't lead to a second cart."""
        await self.database.write(edit_cart, owner, lambda stored: stored.linked(offered=cart_id))

    async def change(
        self,
        owner: str,
        quantities: Mapping[str, int],
        *,
        add: bool = False,
        dry_run: bool = False,
        seen: SeenQuantities | None = None,
    ) -> tuple[StoredLines, Cart]:
        before, after = await self.finish(self._change(owner, quantities, add, dry_run, seen))
        return before, after

    @property
    def asks_platform_for_codes(self) -> bool:
        return bool(self.codes)

    async def set_code(self, owner: str, code: str, locale: Locale) -> Cart:
        if not self.codes:
            return await super().set_code(owner, code, locale)
        return await self._priced(owner, await self.finish(self._set_code(self.codes, owner, code, locale)))

    async def discount(self, owner: str, code: str, items: Iterable[CartItem]) -> CartDiscount | None:
        """For a platform that takes no codes. The shop's table can't say what its checkout will do."""
        return CartDiscount(code=code, state="at_checkout") if code else None

    async def _set_code(self, port: ports.CartCodes, owner: str, code: str, locale: Locale) -> StoredCart:
        async with self._locked(owner) as (cart, before):
            if cart is None:
                cart = await self.port.create()
                before = await self._store_copy(owner, self._copy(cart, before.linked(own=True)))
            after = await port.set_codes(cart.id, [code] if code else [])
            try:
                for tried in after.codes:
                    tried.require_usable(before.link.discount, locale)
            except Refusal:
                await port.set_codes(cart.id, [earlier.code for earlier in cart.codes])
                raise
            return await self._store_copy(owner, self._copy(after, before))

    async def refresh(self, owner: str) -> tuple[StoredLines, Cart]:
        async with self._locked(owner, NO_CHECKOUT) as (cart, before):
            if cart is None:
                return {}, await self._priced(owner, before)
            records, wanted = await self._live(before.lines, _placeholders(before.lines)), {}
            for id, line in before.lines.items():
                variant = records[id][1]
                quantity = min(line.quantity, quantity_limit(variant, _ONLY_STOCK))
                repriced = variant.price and variant.price.amount != before.link.prices[id]
                if quantity < line.quantity or repriced:
                    wanted[id] = quantity
            cart = await self._set(cart, wanted) if wanted else cart
            after = await self._store_copy(owner, self._copy(cart, replace(before, lines={})))
        return before.lines, await self._priced(owner, after, records)

    async def buyable(self, owner: str) -> Cart:
        return (await self.refresh(owner))[1]

    async def merge(self, guest: str, customer: str) -> None:
        """The guest's cart is the one that this browser has, so it is handed over as a page would."""

        def move(connection: Connection) -> None:
            brought, _ = edit_cart(connection, guest, lambda stored: stored)
            if id := brought.link.offered or brought.link.id:
                edit_cart(
                    connection, customer, lambda own: own.linked(offered=id) if own.link.id else brought
                )
            connection.execute(delete(carts).where(carts.c.owner == guest))

        await self.database.write(move)
        await self.current(customer)

    async def _change(
        self,
        owner: str,
        quantities: Mapping[str, int],
        add: bool,
        dry_run: bool,
        seen: SeenQuantities | None = None,
    ) -> tuple[StoredLines, Cart]:
        async with self._locked(owner) as (cart, before):
            require_as_seen(owner, before, seen)
            records = await self._live([id for id, quantity in quantities.items() if quantity])
            lines = self._with(quantities, add, records, before.lines)
            held = _totals(cart or StorefrontCart(id=""))
            wanted = {id: lines[id].quantity if id in lines else 0 for id in quantities}
            wanted = {id: quantity for id, quantity in wanted.items() if quantity != held[id]}
            if dry_run or not wanted:
                return before.lines, await self._priced(owner, replace(before, lines=lines), records)
            if cart is None:  # stored before it is filled, so that a retry fills the same one
                cart = await self.port.create()
                before = await self._store_copy(owner, self._copy(cart, before.linked(own=True)))
            after = await self._store_copy(owner, self._copy(await self._set(cart, wanted), before))
        return before.lines, await self._priced(owner, after, records)

    @asynccontextmanager
    async def _locked(
        self, owner: str, outage: str = NO_CART
    ) -> AsyncIterator[tuple[StorefrontCart | None, StoredCart]]:
        """Yields the platform's cart and a fresh copy of it, holding the leases on both."""
        try:
            async with AsyncExitStack() as stack:
                await stack.enter_async_context(
                    lease(self.database, _lease_name("owner", owner), _QUEUE_SECONDS)
                )
                stored = await self.database.read(read_cart, owner)
                stored = await self._take_offered(owner, stored) if stored.link.offered else stored
                cart = None
                if id := stored.link.id:  # two conversations may have adopted the same one
                    await stack.enter_async_context(
                        lease(self.database, _lease_name("cart", stored.link.identity), _QUEUE_SECONDS)
                    )
                    cart = await self.port.get(id)
                yield cart, await self._store_copy(owner, self._copy(cart, stored))
        except Unavailable as error:
            raise Unavailable(error.cause, outage) from None
        except Busy as error:
            raise Unavailable(str(error), outage) from None

    async def _take_offered(self, owner: str, stored: StoredCart) -> StoredCart:
        """A page's cart replaces ours if it exists. What the chat put in a cart of its own comes along."""
        link = stored.link
        cart = None if link.offered == link.id else await self.port.get(link.offered)
        if cart is None or cart.id == link.id:
            taken = stored.linked(offered="", own=link.own and not cart and link.offered != link.id)
        elif cart.key and cart.key == link.key:
            taken = stored.linked(id=cart.id, offered="", own=False)
        else:
            taken = _copy_of(cart, {}, False, self.currency)
            own = await self.port.get(link.id) if link.own else None
            brought = self._copy(own, stored)
            for id, line in merge_lines(brought.lines, taken.lines).items():
                if line != taken.lines.get(id):
                    with suppress(Declined):  # sold out since
                        cart = await self.port.set(cart.id, _edits_for(cart, {id: line.quantity}))
            if self.codes and own and own.codes and not cart.codes:
                cart = await self.codes.set_codes(cart.id, [one.code for one in own.codes])
            taken = _copy_of(cart, brought.lines, False, self.currency)
            taken = replace(taken, code=stored.code, region=stored.region)

        def unless_offered_again(now: StoredCart) -> StoredCart:
            return taken if now.link.offered == link.offered else taken.linked(offered=now.link.offered)

        return (await self.database.write(edit_cart, owner, unless_offered_again))[1]

    async def _set(self, cart: StorefrontCart, wanted: Mapping[str, int]) -> StorefrontCart:
        """Sets all of these quantities on the platform, or puts the cart back as it was."""
        try:
            after = await self.port.set(cart.id, _edits_for(cart, wanted))
            if any(_totals(after)[id] != quantity for id, quantity in wanted.items()):
                raise Refusal("The shop can't supply that many.", hint="The cart is unchanged.")
        except Unavailable:
            raise
        except Refusal:
            now, before = await self.port.get(cart.id), _totals(cart)
            if now and (back := {id: before[id] for id in wanted if _totals(now)[id] != before[id]}):
                await self.port.set(cart.id, _edits_for(now, back))
            raise
        return after

    def _copy(self, cart: StorefrontCart | None, earlier: StoredCart) -> StoredCart:
        if cart is None:  # a code goes with the cart that it was put on
            return StoredCart(code="" if earlier.link.id else earlier.code, region=earlier.region)
        copy = _copy_of(cart, earlier.lines, earlier.link.own, self.currency)
        return replace(copy, code=earlier.code, region=earlier.region)

    async def _store_copy(self, owner: str, copy: StoredCart) -> StoredCart:
        await self.database.write(edit_cart, owner, lambda now: copy.linked(offered=now.link.offered))
        return copy

    async def _records(self, stored: StoredCart, known: VariantRecords) -> VariantRecords:
        return _as_charged(stored, await super()._records(stored, known), self.currency)


def _lease_name(kind: str, id: str) -> str:
    return f"{kind}:{sha256(id.encode()).hexdigest()}"


def _totals(cart: StorefrontCart) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in cart.lines:
        counts[line.variant_id] += line.quantity
    return counts


def _copy_of(cart: StorefrontCart, seen: StoredLines, own: bool, currency: str) -> StoredCart:
    """A line keeps the price at which it was `seen`, so that checkout can say what has changed."""
    lines, prices = {}, {}
    for id, parts in _by_variant(cart).items():
        if other := next((part.price.currency for part in parts if part.price.currency != currency), None):
            raise Refusal("Your cart is in {currency}. Please use the shop's cart page.", currency=other)
        if quantity := sum(part.quantity for part in parts):
            prices[id] = Money.sum((part.price * part.quantity for part in parts), currency).amount / quantity
            price = seen[id].price if id in seen else Money(prices[id], currency)
            lines[id] = StoredLine(id, quantity, price, parts[0].title, parts[0].label)
    link = StorefrontLink(id=cart.id, key=cart.key, own=own, checkout_url=cart.checkout_url, prices=prices)
    return StoredCart(lines, link=replace(link, discount=_as_one(cart.codes, currency)))


def _as_one(codes: Sequence[CartDiscount], currency: str) -> CartDiscount | None:
    """The storefront may have put several codes on the cart."""
    if not (applied := [one for one in codes if one.applies]):
        return codes[0] if codes else None
    off = Money.sum((one.amount for one in applied if one.amount), currency).rounded()
    return CartDiscount(
        code=", ".join(one.code for one in applied),
        state="applied",
        amount=off if off.amount else None,
        free_shipping=any(one.free_shipping for one in applied),
    )


def _placeholders(lines: StoredLines) -> VariantRecords:
    """Records for what the storefront put in the cart, in case the mirror doesn't have it."""
    variants = {id: Variant(id=id, price=line.price) for id, line in lines.items()}
    return {id: (Product(id="", title=lines[id].title, variants=(v,)), v) for id, v in variants.items()}


def _as_charged(stored: StoredCart, records: VariantRecords, currency: str) -> VariantRecords:
    charged = {id: Money(amount, currency) for id, amount in stored.link.prices.items()}
    return {
        id: (product, replace(variant, price=charged.get(id, variant.price)))
        for id, (product, variant) in {**_placeholders(stored.lines), **records}.items()
    }


def _edits_for(cart: StorefrontCart, wanted: Mapping[str, int]) -> list[LineEdit]:
    """Additions come first: they are what a platform may decline, and then nothing has been taken out."""
    parts, held = _by_variant(cart), _totals(cart)
    ordered = sorted(wanted, key=lambda id: wanted[id] <= held[id])
    return [edit for id in ordered for edit in _edits(id, parts[id], wanted[id] - held[id])]


def _edits(variant_id: str, parts: list[CartLine], difference: int) -> Iterator[LineEdit]:
    """A line with attributes is never added to, and is the last to be taken from."""
    parts = sorted(parts, key=lambda part: bool(part.attributes))
    if difference > 0 and (not parts or parts[0].attributes):
        yield LineEdit(None, variant_id, difference)
    elif difference > 0:
        yield LineEdit(parts[0].id, variant_id, parts[0].quantity + difference)
    else:  # with no difference, this only has each line priced afresh
        for part in parts:
            taken = min(part.quantity, -difference)
            difference += taken
            yield LineEdit(part.id, variant_id, part.quantity - taken)


def _by_variant(cart: StorefrontCart) -> defaultdict[str, list[CartLine]]:
    parts = defaultdict(list)
    for line in cart.lines:
        parts[line.variant_id].append(line)
    return parts

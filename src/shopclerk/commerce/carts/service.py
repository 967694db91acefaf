"""Carts in the database. Writes to one cart run one at a time, under its row's lock."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from shopclerk.catalog.catalog import Catalog
from shopclerk.catalog.types import Offers
from shopclerk.commerce.carts.cart import Cart, CartItem, SeenQuantities, generation_of
from shopclerk.commerce.carts.limits import StoredLines, VariantRecords, change_within_limits, quantity_limit
from shopclerk.commerce.carts.rows import HandOff, StoredCart, edit_cart, read_cart
from shopclerk.commerce.discounts import CartDiscount, PricedLine, cart_discount
from shopclerk.core.db import Database
from shopclerk.core.errors import Refusal, Unavailable
from shopclerk.core.languages.translation import N_, Locale
from shopclerk.core.settings import CartSettings, Settings

NO_CHECKOUT = N_("Prices and stock can't be checked right now, so checkout has to wait. Search still works.")
CART_CHANGED = N_("The cart has changed since it was shown here.")


@dataclass(frozen=True)
class CartService:
    database: Database
    catalog: Catalog
    settings: Settings
    offers: Offers | None = None

    @property
    def limits(self) -> CartSettings:
        return self.settings.cart

    @property
    def currency(self) -> str:
        return self.settings.currency

    async def get(self, owner: str) -> Cart:
        """The stored cart. It never waits for a platform."""
        return await self._priced(owner, await self.database.read_inline(read_cart, owner))

    async def current(
        self, owner: str, seconds: float | None = None, stored: StoredCart | None = None
    ) -> Cart:
        """The cart with any changes that were made on the storefront, waiting at most `seconds` for them.

        `stored` is its row, if the caller has just read it.
        """
        return await (self._priced(owner, stored) if stored else self.get(owner))

    async def adopt(self, owner: str, cart_id: str) -> None:
        """Makes a storefront's cart this owner's. The built-in store has no other carts."""

    async def change(
        self,
        owner: str,
        quantities: Mapping[str, int],
        *,
        add: bool = False,
        dry_run: bool = False,
        seen: SeenQuantities | None = None,
    ) -> tuple[StoredLines, Cart]:
        """Sets each variant's total, or adds to it. Returns the lines before and the cart after."""
        try:
            records = await self._live(quantities)
        except Unavailable:  # checkout will ask again
            records = await self.catalog.variants(quantities)

        def edit(stored: StoredCart) -> StoredCart:
            require_as_seen(owner, stored, seen)
            return replace(stored, lines=self._with(quantities, add, records, stored.lines))

        if dry_run:
            after = edit(before := await self.database.read(read_cart, owner))
        else:
            before, after = await self.database.write(edit_cart, owner, edit)
        return before.lines, await self._priced(owner, after, records)

    @property
    def asks_platform_for_codes(self) -> bool:
        return False

    async def set_code(self, owner: str, code: str, locale: Locale) -> Cart:
        """Replaces the cart's discount code; "" removes it. One that is refused changes nothing."""
        cart = await self.get(owner)
        if discount := await self.discount(owner, code, cart.items):
            discount.require_usable(cart.discount, locale)
        await self.database.write(edit_cart, owner, lambda stored: replace(stored, code=code))
        return await self.get(owner)

    async def set_region(self, owner: str, region: str) -> None:
        await self.database.write(edit_cart, owner, lambda stored: replace(stored, region=region))

    async def discount(self, owner: str, code: str, items: Iterable[CartItem]) -> CartDiscount | None:
        if not code:
            return None
        lines = [PricedLine(i.line.variant_id, i.price, i.total) for i in items if i.price and i.total]
        return await self.database.read(cart_discount, self.settings, code, lines, owner)

    async def refresh(self, owner: str) -> tuple[StoredLines, Cart]:
        """Brings the cart to today's prices and stock. Returns the lines before and the cart after."""
        stored, records = await self._at_checkout(owner)
        current = partial(self._current, stored.lines, records)
        before, after = await self.database.write(
            edit_cart, owner, lambda now: replace(now, lines=current(now.lines))
        )
        return before.lines, await self._priced(owner, after, records)

    async def buyable(self, owner: str) -> Cart:
        """What `refresh` would leave, without writing it."""
        stored, records = await self._at_checkout(owner)
        lines = self._current(stored.lines, records, stored.lines)
        return await self._priced(owner, replace(stored, lines=lines), records)

    async def merge(self, guest: str, customer: str) -> None:
        """Keeps every line of both, even past the limit on lines: signing in must lose nothing."""

        def move(connection: Connection) -> None:
            brought, _ = edit_cart(connection, guest, lambda stored: stored)
            if not (brought.lines or brought.code or brought.region):
                return

            def join(own: StoredCart) -> StoredCart:
                hand_off = own.hand_off.remembering(brought.hand_off.given, brought.hand_off.codes)
                lines = merge_lines(brought.lines, own.lines)
                code, region = (
                    brought.code or own.code,
                    own.region if brought.region is None else brought.region,
                )
                return replace(own, lines=lines, hand_off=hand_off, code=code, region=region)

            _, own = edit_cart(connection, customer, join)
            # Shops ask people to sign in on the way to paying, so the guest's checkout must lead here.
            # The count goes up, so that links which a fork makes later stay with the guest's cart.
            moved = HandOff(moved_to=(customer, own.checkouts))
            edit_cart(
                connection, guest, lambda _: StoredCart(checkouts=brought.checkouts + 1, hand_off=moved)
            )

        await self.database.write(move)

    def _with(
        self, quantities: Mapping[str, int], add: bool, records: VariantRecords, lines: StoredLines
    ) -> StoredLines:
        held = {id: line.quantity for id, line in lines.items()} if add else {}
        wanted = {id: max(0, quantity + held.get(id, 0)) for id, quantity in quantities.items()}
        return change_within_limits(lines, wanted, records, self.limits)

    def _current(self, checked: Collection[str], records: VariantRecords, lines: StoredLines) -> StoredLines:
        current = {}
        for id, line in lines.items():
            variant = records[id][1] if id in records else None
            if id not in checked:  # added since the cart was read, so just checked
                current[id] = line
            elif variant and variant.can_buy and variant.priced:
                quantity = min(line.quantity, quantity_limit(variant, self.limits))
                current[id] = replace(line, quantity=quantity, price=variant.priced)
        return current

    async def _at_checkout(self, owner: str) -> tuple[StoredCart, VariantRecords]:
        stored = await self.database.read(read_cart, owner)
        try:
            return stored, await self._live(stored.lines)
        except Unavailable as error:
            raise Unavailable(error.cause, NO_CHECKOUT) from None

    async def _live(self, ids: Collection[str], unlisted: VariantRecords | None = None) -> VariantRecords:
        """The records, at the platform's offers if it has them. `unlisted` stands in for missing ones."""
        records = {**(unlisted or {}), **await self.catalog.variants(ids)}
        if not self.offers or not records:
            return records
        offers = await self.offers.get(list(records))
        return {
            id: (product, offers[id].over(variant) if id in offers else replace(variant, for_sale=False))
            for id, (product, variant) in records.items()
        }

    async def _priced(self, owner: str, stored: StoredCart, known: VariantRecords | None = None) -> Cart:
        records = await self._records(stored, known or {})
        items = tuple(CartItem(line, *records.get(id, (None, None))) for id, line in stored.lines.items())
        link, generation = stored.link, generation_of(owner, stored.checkouts, stored.link.identity)
        discount = link.discount or await self.discount(owner, stored.code, items)
        cart = Cart(items, self.currency, stored.checkouts, generation, link.id, link.checkout_url)
        return replace(cart, discount=discount, region=stored.region)

    async def _records(self, stored: StoredCart, known: VariantRecords) -> VariantRecords:
        others = stored.lines.keys() - known.keys()
        return {**(await self.catalog.variants(others) if others else {}), **known}


def merge_lines(brought: StoredLines, own: StoredLines) -> StoredLines:
    return own | {
        id: line for id, line in brought.items() if id not in own or own[id].quantity < line.quantity
    }


def require_as_seen(owner: str, stored: StoredCart, seen: SeenQuantities | None) -> None:
    if seen is None:
        return
    held = {id: stored.lines[id].quantity if id in stored.lines else 0 for id in seen.quantities}
    if SeenQuantities(generation_of(owner, stored.checkouts, stored.link.identity), held) != seen:
        raise Refusal("Nothing was done, because the cart has changed since then. Open the cart to edit it.")

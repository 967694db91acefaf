"""The hand-off to the shop's own checkout. No money moves here.

A link stays in the browser's history. So its token opens only the lines that its card showed, for one order,
and only until the conversation that made it is signed out of. A payment under way can still finish.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from urllib.parse import quote

from sqlalchemy import Connection

from shopclerk.commerce.activity import record_outcome
from shopclerk.commerce.carts.cart import Cart
from shopclerk.commerce.carts.rows import HandOff, StoredCart, edit_cart, read_cart
from shopclerk.commerce.carts.service import CART_CHANGED, CartService
from shopclerk.commerce.discounts import count_use
from shopclerk.commerce.orders import order_reference
from shopclerk.core.errors import NotFound, Refusal
from shopclerk.core.identity import SigningKey
from shopclerk.core.settings import Settings

_AUDIENCE = "shopclerk:checkout"
_TOKEN_SECONDS = 24 * 3600
_USED = "This checkout has been completed already. Start a new one from the cart."
_ENDED = "This checkout ended with its chat, as at sign-out. Start a new one from the cart."


@dataclass(frozen=True)
class _OpenLink:
    """A token that has been checked, and followed to the cart that it is for now."""

    id: str
    owner: str
    checkouts: int
    lines: dict[str, int]  # quantities, by the `_digest` of the variant's id
    moved: bool  # a guest's, now for an account's cart, whose own quantities it must not show
    given: dict[str, int] | None  # like `lines`: what the shop's site was last given, if it has asked
    has_ended: bool  # its conversation is signed out of, or gone
    chat: str  # the id of that conversation
    code: str  # the `_digest` of the discount code that its card showed


@dataclass(frozen=True)
class Checkout:
    carts: CartService
    key: SigningKey
    settings: Settings
    has_ended: Callable[[Connection, str], bool]  # whether a conversation is signed out of, or gone

    def link(self, owner: str, cart: Cart, conversation_id: str = "") -> str:
        """The shop's URL with `{items}` and `{token}` filled in, or with both added if it has neither.

        A platform's cart goes to its own checkout, or else to the shop's URL with `{cart}` filled in.
        A discount code that no platform has applied fills `{code}`, or else is added as `discount`.
        """
        url, discount = self._link(owner, cart, conversation_id), cart.discount
        code = quote(discount.code, safe="") if discount else ""
        if url and code and "{code}" not in url and not (cart.id and discount and discount.applies):
            url = _with_query(url, "discount={code}")
        return url.replace("{code}", code)

    def _link(self, owner: str, cart: Cart, conversation_id: str) -> str:
        template = self.settings.checkout.url
        if cart.id:
            return cart.checkout_url or template.replace("{cart}", quote(cart.id, safe=""))
        if not template:
            return "" if self.settings.checkout.product_pages else self._filled_cart_link(cart)
        if "{items}" not in template and "{token}" not in template:
            template = _with_query(template, "items={items}&token={token}")
        items = ",".join(
            f"{quote(item.variant.sku or item.variant.id, safe='')}:{item.line.quantity}"
            for item in cart.items
            if item.variant
        )
        claims = {"checkouts": cart.checkouts, "lines": _quantities(cart), "chat": conversation_id}
        claims |= {"code": _digest(cart.discount.code)} if cart.discount else {}
        token = self.key.sign(_AUDIENCE, _TOKEN_SECONDS, sub=owner, **claims)
        return template.replace("{token}", token).replace("{items}", items)

    @property
    def cart_link(self) -> str:
        """The platform's link that fills its cart, if there is one and the site that it is on is known."""
        link, site = self.settings.checkout.cart_link, self.settings.url
        return link if not link.startswith("/") else site + link if site else ""

    def _filled_cart_link(self, cart: Cart) -> str:
        """Blank if it would leave out an item. The card then links to each product's page."""
        lines = [(item.variant.cart_id if item.variant else "", item.line.quantity) for item in cart.items]
        items = ",".join(f"{quote(id, safe='')}:{quantity}" for id, quantity in lines)
        return self.cart_link.replace("{items}", items) if all(id for id, _ in lines) else ""

    async def stamp(self, owner: str) -> tuple[str, int]:
        """Which cart a link made now is for, at which prices, and when it lapses."""
        cart = await self.carts.get(owner)
        return f"{cart.generation}.{cart.version}", int(time.time()) + _TOKEN_SECONDS

    async def require_current(self, owner: str, cart: str, until: int) -> None:
        """Refuses if an earlier `stamp` has lapsed or the cart has changed since. It asks no platform."""
        if cart != (await self.stamp(owner))[0]:
            raise Refusal(CART_CHANGED)
        if time.time() > until:
            raise Refusal("That checkout has expired. Start a new one from the cart.")

    async def read(self, token: str) -> Cart:
        """The link's lines, as far as they are still in the cart and can be bought, at today's prices."""
        link = await self.carts.database.read(self._open, token)
        if link.has_ended:
            if link.given is not None:  # it has been opened again, so the next order may be a stranger's
                await self.carts.database.write(edit_cart, link.owner, partial(_without_given, link))
            raise NotFound(_ENDED)
        cart = await self.carts.buyable(link.owner)
        items = []
        for item in cart.items:
            if shown := link.lines.get(_digest(item.line.variant_id)):
                quantity = min(item.line.quantity, shown) if link.moved else item.line.quantity
                items.append(replace(item, line=replace(item.line, quantity=quantity)))
        code = cart.discount.code if cart.discount else ""
        discount = (
            None
            if link.moved and _digest(code) != link.code
            else await self.carts.discount(link.owner, code, items)
        )
        cart = replace(cart, items=tuple(items), discount=discount)
        codes = {link.id: discount.code if discount and discount.applies else ""}

        def remember(stored: StoredCart) -> StoredCart:
            _require_unused(link, stored)
            return replace(stored, hand_off=stored.hand_off.remembering({link.id: _quantities(cart)}, codes))

        await self.carts.database.write(edit_cart, link.owner, remember)
        return cart

    async def complete(self, token: str, order: str = "", email: str = "") -> None:
        """Takes what was bought out of the cart. It succeeds once, so a second submit can be told apart.

        After sign-out, it succeeds only for a link that was read before then and not since.
        It counts a use of the code that the last `read` applied, and does nothing if none is left.
        `order` is the id or number of the order that was placed, which then counts as following the chat,
        if `email` is that order's address.
        """
        link = await self.carts.database.read(self._open, token)
        if link.has_ended and link.given is None:
            raise NotFound(_ENDED)
        bought = link.lines if link.given is None else link.given

        def paid(stored: StoredCart) -> StoredCart:
            _require_unused(link, stored)
            left = {id: line.quantity - bought.get(_digest(id), 0) for id, line in stored.lines.items()}
            lines = {id: replace(stored.lines[id], quantity=count) for id, count in left.items() if count > 0}
            return replace(stored, lines=lines, checkouts=stored.checkouts + 1, hand_off=HandOff(), code="")

        def close(connection: Connection) -> None:
            before, _ = edit_cart(connection, link.owner, paid)
            if code := before.hand_off.codes.get(link.id):
                count_use(connection, code, link.owner)
            if order:
                record_outcome(connection, link.chat, "ordered", order_reference(order, email))

        await self.carts.database.write(close)

    def _open(self, connection: Connection, token: str) -> _OpenLink:
        claims, id = self.key.verify(_AUDIENCE, token), _digest(token)
        if "lines" not in claims:
            raise NotFound(_ENDED)
        owner, checkouts = claims["sub"], claims["checkouts"]
        stored = read_cart(connection, owner)
        if stored.hand_off.moved_to and stored.checkouts == checkouts + 1:  # the guest has signed in since
            owner, checkouts = stored.hand_off.moved_to
            stored = read_cart(connection, owner)
        moved, given = owner != claims["sub"], stored.hand_off.given.get(id)
        has_ended = bool(claims["chat"]) and self.has_ended(connection, claims["chat"])
        return _OpenLink(
            id,
            owner,
            checkouts,
            claims["lines"],
            moved,
            given,
            has_ended,
            claims["chat"],
            claims.get("code", ""),
        )


def _with_query(url: str, query: str) -> str:
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}{query}{mark}{fragment}"


def _without_given(link: _OpenLink, stored: StoredCart) -> StoredCart:
    others = {id: given for id, given in stored.hand_off.given.items() if id != link.id}
    return replace(stored, hand_off=replace(stored.hand_off, given=others))


def _require_unused(link: _OpenLink, stored: StoredCart) -> None:
    if stored.checkouts != link.checkouts:
        raise NotFound(_USED)


def _quantities(cart: Cart) -> dict[str, int]:
    return {_digest(item.line.variant_id): item.line.quantity for item in cart.items}


def _digest(text: str) -> str:
    """Keeps a link short, however long the catalog's ids are."""
    return sha256(text.encode()).hexdigest()[:10]

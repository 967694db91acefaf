"""Reads and writes stored carts, and exports, erases and expires them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, bindparam, delete, func, select, update

from shopclerk.chat.hooks import DataHook, DataSubject
from shopclerk.chat.tables import conversations
from shopclerk.commerce.carts.cart import StoredLine
from shopclerk.commerce.carts.limits import StoredLines
from shopclerk.commerce.carts.tables import cart_keys, carts
from shopclerk.commerce.discounts import CartDiscount
from shopclerk.core.db import Prepared, insert, now
from shopclerk.core.settings import Settings

_LINKS_REMEMBERED = 10


@dataclass(frozen=True)
class StorefrontLink:
    """Which of the storefront's carts this is a copy of."""

    id: str = ""
    offered: str = ""  # handed over by a page, and not yet looked up
    own: bool = False  # the chat made it, and no page has handed it back, so the storefront may not know it
    checkout_url: str = ""
    prices: dict[str, Decimal] = field(default_factory=dict)  # what the platform charges, by variant
    discount: CartDiscount | None = None  # as the platform judges its cart's codes
    key: str = ""  # see `StorefrontCart.key`

    @property
    def identity(self) -> str:
        return self.key or self.id


@dataclass(frozen=True)
class HandOff:
    """What is stored with a cart for the sake of its open checkout links."""

    # By link: the quantities that the shop's site was last given, which may differ from the link's own.
    given: dict[str, dict[str, int]] = field(default_factory=dict)
    moved_to: tuple[str, int] | None = None  # at sign-in: the customer, and their count of checkouts
    codes: dict[str, str] = field(default_factory=dict)  # by link: the code that `given` was discounted by

    def remembering(self, given: dict[str, dict[str, int]], codes: dict[str, str]) -> "HandOff":
        latest = dict([*self.given.items(), *given.items()][-_LINKS_REMEMBERED:])
        codes = {link: code for link, code in (self.codes | codes).items() if code and link in latest}
        return replace(self, given=latest, codes=codes)


@dataclass(frozen=True)
class StoredCart:
    lines: StoredLines = field(default_factory=dict)
    checkouts: int = 0
    link: StorefrontLink = field(default_factory=StorefrontLink)
    hand_off: HandOff = field(default_factory=HandOff)
    code: str = ""
    region: str | None = None

    def linked(self, **changes: Any) -> "StoredCart":
        return replace(self, link=replace(self.link, **changes))


_LINES = TypeAdapter(list[StoredLine])
_LINK = TypeAdapter(StorefrontLink)
_HAND_OFF = TypeAdapter(HandOff)
_SELECT = select(*carts.c["lines", "checkouts", "storefront", "hand_off", "code", "region"]).where(
    carts.c.owner == bindparam("owner")
)
_READ, _LOCK = Prepared(_SELECT), Prepared(_SELECT.with_for_update())


def read_cart(connection: Connection, owner: str, lock: bool = False) -> StoredCart:
    row = (_LOCK if lock else _READ).first(connection, {"owner": owner})
    if row is None:
        return StoredCart()
    lines = {line.variant_id: line for line in _LINES.validate_python(row.lines)}
    link = _LINK.validate_python(row.storefront or {})
    hand_off = _HAND_OFF.validate_python(row.hand_off or {})
    return StoredCart(lines, row.checkouts, link, hand_off, row.code or "", row.region)


def edit_cart(
    connection: Connection, owner: str, change: Callable[[StoredCart], StoredCart]
) -> tuple[StoredCart, StoredCart]:
    """Changes the cart under its row's lock. Returns it before and after."""
    empty = insert(connection, carts).values(owner=owner, lines=[], checkouts=0, updated_at=now())
    connection.execute(empty.on_conflict_do_nothing())
    before = read_cart(connection, owner, lock=True)
    after = change(before)
    if after != before:
        values = {
            "lines": _LINES.dump_python(list(after.lines.values()), mode="json"),
            "code": after.code,
            "region": after.region,
            "checkouts": after.checkouts,
            "hand_off": _HAND_OFF.dump_python(after.hand_off, mode="json", exclude_defaults=True),
            "storefront": _LINK.dump_python(after.link, mode="json", exclude_defaults=True),
        }
        connection.execute(update(carts).where(carts.c.owner == owner).values(updated_at=now(), **values))
    if after.link.identity not in ("", before.link.identity):
        held = insert(connection, cart_keys).values(owner=owner, cart=after.link.identity)
        connection.execute(held.on_conflict_do_nothing())
    return before, after


@dataclass(frozen=True)
class CartsHook(DataHook):
    settings: Settings
    tables = (carts, cart_keys)
    owner_columns = (carts.c.owner, cart_keys.c.owner)

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        cart = connection.execute(select(carts).where(carts.c.owner.in_(subject.owners))).first()
        code = cart and (cart.code or (cart.storefront or {}).get("discount", {}).get("code"))
        extras = {"discount_code": code, "shipping_region": cart and cart.region}
        # Only counted: a cart's id is a secret that lets whoever has it change the cart.
        extras["storefront_carts"] = connection.scalar(
            select(func.count()).where(cart_keys.c.owner.in_(subject.owners))
        )
        return {"cart": cart.lines if cart else []} | {name: one for name, one in extras.items() if one}

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        as_guest = select(conversations.c.owner).where(conversations.c.id.in_(subject.guest_chats.likely))
        connection.execute(delete(cart_keys).where(cart_keys.c.owner.in_(as_guest)))
        for table in self.tables:
            connection.execute(delete(table).where(table.c.owner.in_(subject.owners)))
        return {}

    def expire(self, connection: Connection) -> None:
        idle = carts.c.updated_at < now() - timedelta(self.settings.memory.guest_days)
        reachable = select(conversations.c.id).where(conversations.c.owner == carts.c.owner).exists()
        connection.execute(delete(carts).where(carts.c.owner.like("guest:%"), idle, ~reachable))
        has_chat = select(conversations.c.id).where(conversations.c.owner == cart_keys.c.owner).exists()
        link = carts.c.storefront  # a cart that is still held is not noted again when its owner returns
        is_held = cart_keys.c.cart.in_([link["id"].as_string(), link["key"].as_string()])
        held = select(carts.c.owner).where(carts.c.owner == cart_keys.c.owner, is_held).exists()
        connection.execute(delete(cart_keys).where(~has_chat, ~held))

"""The cart, facts and orders as a turn found them, so that an eval case can be made from it later.

It has no name, address or e-mail. It is stored with the turn's transcript, and wiped with it.
"""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, Text, bindparam, select

from shopclerk.agents.memory import FACT, FactCategory, holder_for
from shopclerk.agents.memory import rows as fact_rows
from shopclerk.agents.shopping import ORDER
from shopclerk.catalog.outline import read_outline
from shopclerk.catalog.store import latest_log_position
from shopclerk.chat.deps import StartedSnapshot
from shopclerk.chat.sessions import Session
from shopclerk.commerce.carts import StoredCart, read_cart
from shopclerk.commerce.orders import Order, OrderLine, OrderStatus, read_prepared_orders
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.requests import may_have_any, order_viewer
from shopclerk.core.db import InJsonList, Prepared, now
from shopclerk.core.identity import Role
from shopclerk.core.settings import Settings
from shopclerk.engine.context import Context, Page

_MOST_FACTS, _MOST_ORDERS, _LATEST_ORDERS = 50, 10, 3
_LATEST = Prepared(
    select(orders.c.id)
    .filter_by(customer_id=bindparam("customer"))
    .order_by(orders.c.placed_at.desc())
    .limit(_LATEST_ORDERS)
)
_THESE = Prepared(
    select(orders).where(InJsonList(orders.c.id, bindparam("ids", type_=Text))).order_by(orders.c.placed_at)
)


class FactSnapshot(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    key: str
    value: str
    category: FactCategory
    about: str
    said_at: datetime


class LineSnapshot(BaseModel):
    product: str
    title: str
    variant: str
    quantity: int
    price: Decimal | None

    @classmethod
    def of(cls, line: OrderLine) -> Self:
        price = line.price.amount if line.price else None
        return cls(
            product=line.product_id,
            title=line.title,
            variant=line.variant_id,
            quantity=line.quantity,
            price=price,
        )


class OrderSnapshot(BaseModel):
    id: str
    status: OrderStatus
    placed_at: datetime
    delivered_at: datetime | None
    expected_on: date | None
    lines: list[LineSnapshot]

    @classmethod
    def of(cls, order: Order) -> Self:
        return cls(
            id=order.id,
            status=order.status,
            placed_at=order.placed_at,
            delivered_at=max((s.delivered_at for s in order.shipments if s.delivered_at), default=None),
            expected_on=max((s.expected_on for s in order.shipments if s.expected_on), default=None),
            lines=[*map(LineSnapshot.of, order.lines)],
        )


class TurnSnapshot(BaseModel):
    guest: bool = False
    role: Role | None = None
    page: Page = Page()
    cart: dict[str, int] = {}
    facts: list[FactSnapshot] = []
    orders: list[OrderSnapshot] = []
    cart_after: dict[str, int] = {}


def start_snapshot(
    settings: Settings, connection: Connection, session: Session, page: Page
) -> StartedSnapshot:
    """Also reads what the look-ahead would otherwise take a transaction each for."""
    oldest, who = now() - timedelta(settings.memory.fact_days), session.principal
    held = fact_rows.read(connection, holder_for(who, session.id, session.owner))
    facts = [fact for fact in held if fact.said_at > oldest and not fact.pending]
    cart = read_cart(connection, session.owner)
    began = TurnSnapshot(
        guest=who.kind == "guest",
        role=who.role,
        page=Page(product=page.product, url=(page.url or "").partition("?")[0][:500] or None),
        cart=_quantities(cart),
        facts=[*map(FactSnapshot.model_validate, facts)],
    )
    anonymous = began.guest and not (began.cart or began.facts)
    read = {"facts": facts, "cart": cart, "catalog version": latest_log_position(connection).as_text()}
    if who.kind != "staff":
        viewer = order_viewer(who, session.id)
        read |= {"outline": read_outline(connection), "has requests": may_have_any(connection, viewer)}
    return StartedSnapshot(anonymous, read, partial(_finish, settings, began))


def _finish(settings: Settings, began: TurnSnapshot, connection: Connection, ctx: Context[Any]) -> str:
    """The JSON to store. No turn changes an order, so they are read last, when it is known which came up."""
    ids = ctx.handles.recent(ORDER, _MOST_ORDERS)
    if ctx.principal.kind == "customer":
        ids += [id for (id,) in _LATEST.rows(connection, {"customer": ctx.principal.id})]
    placed = (
        read_prepared_orders(connection, _THESE, {"ids": json.dumps(ids)}, settings.currency) if ids else ()
    )
    used = set(ctx.handles.recent(FACT, _MOST_FACTS))
    ended = {
        "facts": sorted(began.facts, key=lambda fact: fact.id not in used)[:_MOST_FACTS],
        "orders": [*map(OrderSnapshot.of, placed)],
        "cart_after": _quantities(read_cart(connection, ctx.owner)),
    }
    return began.model_copy(update=ended).model_dump_json(exclude_defaults=True)


def _quantities(cart: StoredCart) -> dict[str, int]:
    return {id: line.quantity for id, line in cart.lines.items()}

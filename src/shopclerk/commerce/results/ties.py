"""Marks the orders that followed a chat, while that chat is still on record."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import BigInteger, Connection, Select, exists, func, literal, select, type_coerce

from shopclerk.chat.hooks import DataHook, DataSubject
from shopclerk.chat.tables import conversations, entries
from shopclerk.commerce.activity.tables import activity
from shopclerk.commerce.carts.tables import cart_keys
from shopclerk.commerce.orders import OrderClaim, OrderService, claimed_orders
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.results.tables import chat_orders
from shopclerk.core.db import insert

# Surest first: the chat's checkout link, a platform's cart that the chat held, the signed-in customer.
Tie = Literal["checkout", "cart", "customer"]

FOLLOWS_DAYS = 7
_placed = type_coerce(orders.c.placed_at, BigInteger)  # in microseconds
_CHATTED_BEFORE = exists().where(
    entries.c.conversation_id == conversations.c.id,
    type_coerce(entries.c.created_at, BigInteger).between(
        _placed - literal(FOLLOWS_DAYS * 86_400 * 10**6, BigInteger), _placed
    ),
)


def new_ties(connection: Connection) -> dict[str, Tie]:
    completed = select(*activity.c["conversation_id", "reference", "at"]).where(activity.c.kind == "ordered")
    claimed = claimed_orders(connection, [OrderClaim(*row) for row in connection.execute(completed)])
    by_cart = select(orders.c.id).join(cart_keys, cart_keys.c.cart == orders.c.cart)
    by_cart = by_cart.join(conversations, conversations.c.owner == cart_keys.c.owner)
    signed_in = conversations.c.owner == literal("customer:") + orders.c.customer_id
    by_customer = select(orders.c.id).join(conversations, signed_in)

    def followed(query: Select[str]) -> list[str]:
        is_new = ~exists().where(chat_orders.c.order_id == orders.c.id)
        recent = (
            orders.c.placed_at
            >= select(func.min(conversations.c.created_at)).correlate(None).scalar_subquery()
        )
        return list(connection.scalars(query.where(recent, is_new, _CHATTED_BEFORE)))

    found: dict[str, Tie] = dict.fromkeys(followed(by_customer), "customer")
    found |= dict.fromkeys(followed(by_cart), "cart")
    marked = select(chat_orders.c.order_id).where(chat_orders.c.tie == "checkout")
    return found | dict.fromkeys(claimed.keys() - set(connection.scalars(marked)), "checkout")


def store_ties(connection: Connection, ties: dict[str, Tie]) -> None:
    still_there = select(orders.c.id).where(orders.c.id.in_(ties)).order_by(orders.c.id)
    ids = connection.scalars(still_there.with_for_update(read=True, key_share=True))
    if rows := [{"order_id": id, "tie": ties[id]} for id in ids]:
        mark = insert(connection, chat_orders)
        surer = mark.excluded.tie == "checkout"
        connection.execute(
            mark.on_conflict_do_update(index_elements=["order_id"], set_={"tie": "checkout"}, where=surer),
            rows,
        )


@dataclass(frozen=True)
class ResultsHook(DataHook):
    """An erased customer's orders keep their marks, which name nobody."""

    service: OrderService
    tables = (chat_orders,)

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        theirs = select(chat_orders).where(chat_orders.c.order_id.in_(self.service.ids(subject.principal)))
        ties = {row.order_id: row.tie for row in connection.execute(theirs)}
        return {"orders_after_a_chat": ties} if ties else {}

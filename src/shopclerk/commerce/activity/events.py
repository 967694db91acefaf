"""Records events in the transaction that stores what caused them. They go when their conversation does."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, func, literal, select

from shopclerk.catalog.store.tables import variants
from shopclerk.chat.hooks import DataHook, copy_to_fork
from shopclerk.chat.tables import conversations
from shopclerk.commerce.activity.tables import activity
from shopclerk.core.cards import to_json
from shopclerk.core.db import Moment, Prepared, now

_PRODUCT_OF_VARIANT = (
    select(variants.c.product_id)
    .where(variants.c.id == bindparam("variant"))
    .order_by(variants.c.edition.desc())
    .limit(1)
    .scalar_subquery()
)
_ADD = Prepared(
    activity.insert()
    .inline()
    .values(
        product_id=func.coalesce(bindparam("product"), _PRODUCT_OF_VARIANT), variant_id=bindparam("variant")
    )
)


@dataclass(frozen=True)
class ActivityEvent:
    """A product was shown, a variant added to or removed from the cart, or a line shown for checkout.

    What happens outside a turn or a click is stored by `record_outcome`.
    """

    kind: Literal["shown", "added", "removed", "checkout"]
    product: str | None = None  # left out, it is stored as the variant's
    variant: str | None = None
    quantity: int | None = None  # how many were added, removed or on the line
    reference: str | None = None  # a checkout's is its cart's generation, which lasts until it is paid for


def record_activity(
    connection: Connection, conversation_id: str, entry: int, at: datetime, events: Iterable[ActivityEvent]
) -> None:
    place = {"conversation_id": conversation_id, "entry": entry, "at": at}
    _ADD.change_each(connection, [place | vars(event) for event in events])


def record_outcome(
    connection: Connection, conversation_id: str, kind: Literal["handover", "ordered"], reference: str
) -> None:
    """A request has opened a ticket, or a checkout has named its order. An expired chat gets nothing."""
    event = select(conversations.c.id, literal(now(), Moment), literal(kind), literal(reference))
    event = event.where(conversations.c.id == conversation_id).with_for_update(read=True, key_share=True)
    connection.execute(activity.insert().from_select(["conversation_id", "at", "kind", "reference"], event))


class ActivityHook(DataHook):
    tables = (activity,)

    def export_conversation(self, connection: Connection, id: str) -> dict[str, Any]:
        columns = activity.c["at", "kind", "product_id", "variant_id", "quantity", "reference"]
        its = select(*columns).where(activity.c.conversation_id == id).order_by("at", activity.c.number)
        return {"activity": to_json(connection.execute(its).mappings().all())}

    def fork(self, connection: Connection, parent: str, fork: str, before: int) -> None:
        """A fork has the events of the entries that it copies, at their first times."""
        copy_to_fork(connection, activity.c.entry, parent, fork, before, omit=["number"])

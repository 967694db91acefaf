"""Rule 3 for orders: every read goes through `_visible`, so nobody sees another person's order."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, delete, func, select, update

from shopclerk.commerce.orders import edits, matching
from shopclerk.commerce.orders.erased import remember_erased
from shopclerk.commerce.orders.matching import OrderNames, order_number_key
from shopclerk.commerce.orders.rows import read_orders, read_prepared_orders, store_orders
from shopclerk.commerce.orders.staging import finish_staged_import, settle_staged_imports
from shopclerk.commerce.orders.tables import order_grants, order_lines, orders
from shopclerk.commerce.orders.types import FoundOrders, Order
from shopclerk.core.batches import batches
from shopclerk.core.db import Database, InJsonList, Prepared, now
from shopclerk.core.identity import Principal

_GRANT = timedelta(hours=24)
_NEWEST_FIRST = (orders.c.placed_at.desc(), orders.c.id.desc())
_FEW = 30  # orders that are read in less time than a thread would take


def _visible(is_guest: bool, viewer: object, viewer_email: object, viewed_at: object) -> ColumnElement[bool]:
    """It is given `viewer_values`, or parameters that stand for them."""
    if is_guest:
        held = (order_grants.c.guest == viewer) & (order_grants.c.expires_at > viewed_at)
        return orders.c.id.in_(select(order_grants.c.order_id).where(held))
    # An address can pass from one person to another, so it opens only orders that no account owns.
    return (orders.c.customer_id == viewer) | (
        (orders.c.customer_id == "") & (orders.c.email == viewer_email)
    )


def viewer_values(principal: Principal) -> dict[str, Any]:
    """A null equals nothing: staff see no order here, and an empty address opens none."""
    viewer = principal.id if principal.kind != "staff" else ""
    email = viewer and principal.email.strip().lower()
    return {"viewer": viewer or None, "viewer_email": email or None, "viewed_at": now()}


class _Reads:
    """The statements of every turn, on the orders that `visible` lets someone see."""

    def __init__(self, visible: ColumnElement[bool]) -> None:
        theirs = select(orders).where(visible).order_by(*_NEWEST_FIRST)
        self.count = Prepared(select(func.count().label("total")).select_from(orders).where(visible))
        self.page = Prepared(theirs.limit(bindparam("most")).offset(bindparam("skipped")))
        self.by_id = Prepared(
            select(orders).where(visible, InJsonList(orders.c.id, bindparam("ids", type_=Text)))
        )
        names = theirs.with_only_columns(*orders.c["id", "number"], *order_lines.c["title", "label", "sku"])
        self.names = Prepared(names.select_from(orders.outerjoin(order_lines)))


_VIEWER: list[object] = [bindparam(name) for name in ("viewer", "viewer_email", "viewed_at")]
_GUESTS_READS, _CUSTOMERS_READS = _Reads(_visible(True, *_VIEWER)), _Reads(_visible(False, *_VIEWER))
CUSTOMERS_ORDERS = select(orders.c.id).where(_visible(False, *_VIEWER))  # to be run with `viewer_values`


def _reads(principal: Principal) -> _Reads:
    return _GUESTS_READS if principal.kind == "guest" else _CUSTOMERS_READS


def _visible_to(principal: Principal) -> ColumnElement[bool]:
    return _visible(principal.kind == "guest", **viewer_values(principal))


class OrderService:
    can_cancel = False  # on a platform; the built-in store's orders are changed in the database

    def __init__(self, database: Database, currency: str) -> None:
        self._database = database
        self._currency = currency

    def load(self, orders: Iterable[Order]) -> None:
        """Stores all of them or none. An order replaces, whole, any earlier one with its id."""
        with self._database.writing() as connection:
            for batch in batches(orders):
                store_orders(connection, batch, self._currency)

    def finish_import(self) -> None:
        """Stores the rest of an import whose process died after committing it."""
        finish_staged_import(self._database, self._currency)

    async def find(
        self, principal: Principal, text: str = "", *, limit: int = 5, offset: int = 0
    ) -> FoundOrders:
        """Newest first. `text` is an order number, a SKU or words of an item; empty text finds all."""
        limit, offset = max(limit, 0), max(offset, 0)
        if not text.strip():
            return await self._database.read(self.newest, principal, limit, offset)
        return await self._database.read(self._chosen, principal, partial(matching.find, text), limit, offset)

    async def mentioned(self, principal: Principal, sentence: str, limit: int = 3) -> tuple[Order, ...]:
        """The orders whose number or item the sentence names, best match first."""
        choose = partial(matching.mentioned, sentence, self._currency)
        return (await self._database.read(self._chosen, principal, choose, limit, 0)).orders

    async def latest_and_mentioned(
        self, principal: Principal, sentence: str, latest: int, mentioned: int
    ) -> tuple[FoundOrders, tuple[Order, ...]]:
        """What `find` gives with no text and, if they have more orders than that, what `mentioned` does."""
        choose = partial(matching.mentioned, sentence, self._currency)

        def read(connection: Connection) -> tuple[FoundOrders, tuple[Order, ...]]:
            newest = self.newest(connection, principal, latest, 0)
            has_a_few_more = latest < newest.total <= _FEW
            return newest, self._chosen(
                connection, principal, choose, mentioned, 0
            ).orders if has_a_few_more else ()

        newest, named = await self._database.read_inline(read)
        return newest, await self.mentioned(principal, sentence, mentioned) if newest.total > _FEW else named

    async def get(self, principal: Principal, ids: Iterable[str]) -> dict[str, Order]:
        """Another person's order is absent, exactly as an unknown one is."""
        wanted = list(ids)
        read = self._database.read_inline if len(wanted) <= _FEW else self._database.read
        return await read(self._get, principal, wanted)

    async def refresh(
        self, principal: Principal, ids: Sequence[str] = (), seconds: float | None = None
    ) -> bool:
        """Asks the platform, if there is one, for these orders or the latest. False if it didn't answer."""
        return True

    async def read_new(self) -> bool:
        """Asks the platform for orders placed since the last sync. False if there is none to ask."""
        return False

    def ids(self, principal: Principal) -> Select[tuple[str]]:
        """A subquery for the orders that this person may see."""
        return select(orders.c.id).where(_visible_to(principal))

    def one(self, connection: Connection, principal: Principal, id: str) -> Order | None:
        return self._get(connection, principal, [id]).get(id)

    def lack_emails(self, connection: Connection) -> bool:
        """Whether there are orders and none has an e-mail address, as when a platform withholds them."""
        some = select(orders.c.id).limit(1)
        return bool(connection.scalar(some)) and not connection.scalar(some.where(orders.c.email > ""))

    def grant(self, connection: Connection, guest: Principal, number: str, email: str) -> Order | None:
        """Opens the order that has this number and this address to this guest. The caller limits attempts."""
        email, wanted = email.strip().lower(), order_number_key(number)
        theirs = select(orders.c.id, orders.c.number).where(orders.c.email == email).order_by(*_NEWEST_FIRST)
        found = [OrderNames(*row, ()) for row in connection.execute(theirs)] if email and wanted else []
        ids = matching.find(number, [order for order in found if order_number_key(order.number) == wanted])
        if not ids:
            return None
        this = (order_grants.c.guest == guest.id) & (order_grants.c.order_id == ids[0])
        connection.execute(delete(order_grants).where(this | (order_grants.c.expires_at <= now())))
        connection.execute(
            order_grants.insert(), {"guest": guest.id, "order_id": ids[0], "expires_at": now() + _GRANT}
        )
        return self.one(connection, guest, ids[0])

    def anonymise(self, connection: Connection, principal: Principal, at: datetime | None = None) -> int:
        """Takes the customer out of their orders, which still count as sales. Returns how many there were."""
        if principal.kind != "customer":
            return 0
        settle_staged_imports(connection, self._currency)  # staged orders name their customers too
        remember_erased(connection, principal.id, principal.email, at or now())
        theirs = read_orders(connection, select(orders).where(_visible_to(principal)), self._currency)
        if theirs:
            connection.execute(delete(order_grants).where(order_grants.c.order_id.in_(o.id for o in theirs)))
            edits.forget_addresses(connection, [order.id for order in theirs])
            connection.execute(update(orders).where(_visible_to(principal)).values(anonymised=True))
            store_orders(connection, theirs, self._currency)
        return len(theirs)

    def _get(self, connection: Connection, principal: Principal, ids: Sequence[str]) -> dict[str, Order]:
        values = viewer_values(principal) | {"ids": json.dumps(ids)}
        read = (
            read_prepared_orders(connection, _reads(principal).by_id, values, self._currency) if ids else ()
        )
        found = {order.id: order for order in read}
        return {id: found[id] for id in ids if id in found}

    def newest(self, connection: Connection, principal: Principal, limit: int, offset: int) -> FoundOrders:
        reads, values = _reads(principal), viewer_values(principal)
        total = reads.count.first(connection, values).total
        values |= {"most": min(limit, total), "skipped": min(offset, total)}
        return FoundOrders(total, read_prepared_orders(connection, reads.page, values, self._currency))

    def _chosen(
        self,
        connection: Connection,
        principal: Principal,
        choose: Callable[[Sequence[OrderNames]], list[str]],
        limit: int,
        offset: int,
    ) -> FoundOrders:
        ids = choose(_summaries(connection, principal))
        page = self._get(connection, principal, ids[offset : offset + limit])
        return FoundOrders(len(ids), tuple(page.values()))


def _summaries(connection: Connection, principal: Principal) -> list[OrderNames]:
    """One customer's orders are few enough to match in memory, with the same words as the catalog's."""
    lines = _reads(principal).names.rows(connection, viewer_values(principal))
    return [
        OrderNames(id, number, [matching.ItemNames(*line[2:]) for line in group if line.title is not None])
        for (id, number), group in groupby(lines, key=lambda line: line[:2])
    ]

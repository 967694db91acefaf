"""What each group bought. Nothing here knows of chats, so both groups' orders are found in the same way.

A visitor counts once their week is over, with the orders of that week. Each is then one like observation.
"""

from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, update

from shopclerk.chat.hooks import DataHook, DataSubject
from shopclerk.commerce.holdout.lift import (
    LEAST_BUYERS,
    GroupSums,
    Lift,
    Measure,
    first_look_progress,
    lifts,
    order_cap,
)
from shopclerk.commerce.holdout.tables import holdouts, visitor_claims, visitors
from shopclerk.commerce.orders import CLAIM_WITHIN, OrderClaim, OrderService, claimed_orders, order_reference
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.sales import kept_orders, less_credit_notes
from shopclerk.core.batches import batches
from shopclerk.core.cards import to_json
from shopclerk.core.db import AMOUNT_DIGITS, now
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

WEEK = timedelta(days=7)
MOST_ORDERS = 5  # of one visitor: a trade buyer is as heavy a tail as a huge order
_CAP_FROM = 5000  # of the shop's latest orders
_GROUPS = {"shown": False, "held_out": True}

Run = Row[*tuple[Any, ...]]  # of `holdouts`


@dataclass(frozen=True, kw_only=True)
class GroupFigures:
    visitors: int
    buyers: int
    orders: int
    conversion: Decimal | None  # in percent
    basket: Money | None
    revenue: Money | None  # for each visitor


@dataclass(frozen=True, kw_only=True)
class HoldoutReport:
    percent: int
    started_by: str
    started_at: datetime
    ended_at: datetime | None
    fictional: bool
    # By revenue for each visitor.
    verdict: Literal["too_early", "no_clear_difference", "higher", "lower"]
    shown: GroupFigures
    held_out: GroupFigures
    lifts: dict[Measure, Lift]  # empty until `progress_percent` is 100
    progress_percent: int
    waiting: int  # visitors whose week isn't over, or isn't covered by the orders on record
    order_cap: Money | None
    least_buyers: int = LEAST_BUYERS  # in each group, for a first estimate


def holdout_report(connection: Connection, run: Run, currency: str) -> HoldoutReport:
    def money(total: int, count: int = 1) -> Money | None:
        return Money(Decimal(total).scaleb(-AMOUNT_DIGITS) / count, currency) if count else None

    def figures(sums: GroupSums) -> GroupFigures:
        return GroupFigures(
            visitors=sums.visitors,
            buyers=sums.buyers,
            orders=sums.orders,
            conversion=round(Decimal(100 * sums.buyers) / sums.visitors, 2) if sums.visitors else None,
            basket=money(sums.revenue, sums.orders),
            revenue=money(sums.revenue, sums.visitors),
        )

    until = _complete_until(connection, run)
    sums, cap = _sums(connection, run, until, currency)
    found, is_over = lifts(**sums), run.ended_at is not None
    clear = found["revenue"].verdict if found else "unclear"
    later = (visitors.c.holdout == run.id) & (visitors.c.joined_at > until)
    return HoldoutReport(
        percent=run.percent,
        started_by=run.started_by,
        started_at=run.started_at,
        ended_at=run.ended_at,
        fictional=run.fictional,
        verdict=clear if clear != "unclear" else "no_clear_difference" if found and is_over else "too_early",
        shown=figures(sums["shown"]),
        held_out=figures(sums["held_out"]),
        lifts=found,
        progress_percent=min(int(100 * first_look_progress(**sums)), 100),
        waiting=connection.execute(select(func.count()).where(later)).scalar_one(),
        order_cap=money(cap) if cap else None,
    )


def _complete_until(connection: Connection, run: Run) -> datetime:
    """Whoever joined by then has had a whole week inside the run, and within the orders on record."""
    newest: datetime = connection.scalar(select(func.max(orders.c.placed_at))) or run.started_at
    return min(now(), run.ended_at or now(), newest) - WEEK


def _sums(
    connection: Connection, run: Run, until: datetime, currency: str
) -> tuple[dict[str, GroupSums], int]:
    """Each group's, of the visitors who joined by then or have expired, and the cap that was used."""
    these = (visitors.c.holdout == run.id) & (visitors.c.joined_at <= until)
    counted = select(visitors.c.held_out, func.count()).where(these).group_by(visitors.c.held_out)
    counts = dict(connection.execute(counted).all())
    # From all of the shop's orders, so it knows nothing of the groups.
    earlier = orders.c.placed_at <= until + WEEK
    cap = run.cap or order_cap([order.net for order in kept_orders(connection, earlier, limit=_CAP_FROM)])
    buyers = _buyers(connection, run.id, until, currency)
    return {
        name: GroupSums(**run.sums.get(name, {})) + GroupSums.of(counts.get(held, 0), buyers[held], cap)
        for name, held in _GROUPS.items()
    }, cap


def _buyers(connection: Connection, run: int, until: datetime, currency: str) -> dict[bool, list[list[int]]]:
    """By whether they were held out: each buyer's orders' values."""
    since = (
        connection.scalar(select(func.min(visitors.c.joined_at)).where(visitors.c.holdout == run)) or until
    )
    placed = orders.c.placed_at.between(since - CLAIM_WITHIN, until + WEEK)
    near = visitor_claims.c.at.between(since - CLAIM_WITHIN, until + WEEK + CLAIM_WITHIN)
    claims = connection.execute(select(visitor_claims).where(near))
    claimed = claimed_orders(connection, [OrderClaim(*row) for row in claims])
    # The order's own word comes first. One that two browsers claim is nobody's.
    sole = {id: min(by) for id, by in claimed.items() if len(by) == 1}
    found = [(order, order.visitor or sole.get(order.id)) for order in kept_orders(connection, placed)]
    known = {
        row.id: row
        for ids in batches({id for _, id in found if id})
        for row in connection.execute(select(visitors).where(visitors.c.id.in_(ids)))
        if row.holdout == run and row.joined_at <= until  # in the query, this would make SQLite scan the run
    }
    theirs = {order.id: known[id] for order, id in found if id in known}
    values: defaultdict[str, list[int]] = defaultdict(list)
    tied = [order for order, _ in found if order.id in theirs]
    for order in reversed(less_credit_notes(connection, tied, currency)):
        visitor = theirs[order.id]
        # A file may give only the day, whose start is before they came.
        start = visitor.joined_at - (CLAIM_WITHIN if order.zoneless else timedelta())
        if start <= order.placed_at <= visitor.joined_at + WEEK:
            values[visitor.id].append(order.net)
    return {
        held: [each[:MOST_ORDERS] for id, each in values.items() if known[id].held_out == held]
        for held in _GROUPS.values()
    }


@dataclass(frozen=True)
class HoldoutHook(DataHook):
    """A visitor is known to be a customer only by an order. It must run before that order is anonymised."""

    settings: Settings
    service: OrderService
    tables = (visitors, visitor_claims)

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        theirs = select(*visitors.c["id", "held_out", "joined_at"]).where(self._theirs(connection, subject))
        found = to_json(connection.execute(theirs).mappings().all())
        return {"holdout_visits": found} if found else {}

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        connection.execute(delete(visitors).where(self._theirs(connection, subject)))
        return {}

    def expire(self, connection: Connection) -> None:
        """Leaves only sums of the visitors whose week is as long past as a conversation is kept."""
        old = now() - WEEK - timedelta(self.settings.memory.conversation_days)
        expiring = select(visitors.c.holdout).where(visitors.c.joined_at <= old)
        runs = select(holdouts).where(holdouts.c.id.in_(expiring)).with_for_update(key_share=True)
        for run in connection.execute(runs).all():
            until = min(old, _complete_until(connection, run))
            sums, cap = _sums(connection, run, until, self.settings.currency)
            has_orders = any(one.orders for one in sums.values())
            kept = {
                "sums": {name: asdict(one) for name, one in sums.items()},
                "cap": cap if has_orders else None,
            }
            connection.execute(update(holdouts).where(holdouts.c.id == run.id).values(kept))
            connection.execute(
                delete(visitors).where(visitors.c.holdout == run.id, visitors.c.joined_at <= old)
            )

    def _theirs(self, connection: Connection, subject: DataSubject) -> ColumnElement[bool]:
        own = orders.c.id.in_(self.service.ids(subject.principal))
        found = connection.execute(select(*orders.c["id", "number", "visitor"]).where(own)).all()
        names = {order_reference(name) for order in found for name in (order.id, order.number)}
        every = connection.execute(select(visitor_claims)) if names else ()
        claims = (row for row in every if row.reference.startswith(tuple(names)))
        claimed = claimed_orders(connection, [OrderClaim(*row) for row in claims])
        ids = {id for order in found for id in (order.visitor, *claimed.get(order.id, ()))}
        return visitors.c.id.in_(ids)

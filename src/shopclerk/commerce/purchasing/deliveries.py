"""Receiving a purchase order, and cancelling what is left of one.

A delivery of counted stock is a restock that names its order, so it reaches a platform or the upload file as
any restock does. The limit on restocks doesn't hold it: the order was approved under that limit already.
The exception is a second order that is placed and received within the limit's days.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from shopclerk.commerce.proposals import (
    APPROVED,
    COUNTED,
    RESTOCK,
    ChangeLine,
    DisplayRow,
    Kind,
    Proposal,
    ProposedChange,
    check_each,
    read_proposals,
)
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.purchasing.orders import (
    LineOutcome,
    PurchaseLine,
    PurchaseOrder,
    order_name,
    read_purchase_orders,
    settle_units,
)
from shopclerk.commerce.purchasing.supply import count_arrivals
from shopclerk.commerce.purchasing.tables import purchase_orders
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate

# For what adds no stock: a cancellation, and a delivery of what the shop doesn't count or has counted.
PURCHASE_UPDATE = "purchase_update"
ORDER_NUMBER = "purchase_order"  # in the terms of both


def draft_update(
    order: PurchaseOrder, outcome: LineOutcome, quantities: Iterable[tuple[PurchaseLine, int]]
) -> ProposedChange:
    lines = (
        ChangeLine(
            key=f"{order.name}:{line.key}",
            field="outstanding",
            before=line.outstanding,
            after=line.outstanding - units,
            title=line.title,
            label=line.label,
            facts={"sku": line.sku, "ordered_as": line.key},
        )
        for line, units in quantities
    )
    return ProposedChange(PURCHASE_UPDATE, tuple(lines), {ORDER_NUMBER: order.number, "outcome": outcome})


def units_awaited(connection: Connection, but: str = "") -> Counter[tuple[int, str]]:
    """By order and item, what has been approved as received or cancelled, and is not applied yet."""
    approved = proposals.c.status.in_(APPROVED), proposals.c.undoes.is_(None), proposals.c.id != but
    units = Counter[tuple[int, str]]()
    for one in read_proposals(connection, *approved, proposals.c.kind.in_((RESTOCK, PURCHASE_UPDATE))):
        for number, key, count in _settled(one) if ORDER_NUMBER in one.terms else ():
            units[number, key] += count
    return units


@dataclass(frozen=True)
class DeliveryRules:
    currency: str

    def receiving(self, restock: Kind) -> Kind:
        """The restock kind, made to keep what is on order in step."""

        def check(connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
            if ORDER_NUMBER not in proposal.terms:
                restock.check(connection, proposal, others)
                return
            self._check(connection, proposal, others)
            if again := _delivered_again(connection, proposal, others):
                restock.check(connection, replace(proposal, approved=again), others)

        def applied(connection: Connection, proposal: Proposal) -> None:
            if ORDER_NUMBER in proposal.terms:
                settle_units(connection, "received", _settled(proposal))
            else:
                count_arrivals(connection, {line.key: line.after - line.before for line in proposal.lines})

        return replace(restock, check=check, applied=applied)

    def kind(self) -> Kind:
        return Kind(
            name=PURCHASE_UPDATE,
            title=N_("Change to a purchase order"),
            undoable=True,
            stale=lambda connection, proposal: [],
            check=self._check,
            apply=lambda connection, p: settle_units(connection, p.terms["outcome"], _settled(p)),
            row=_row,
            summary=_summary,
        )

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        number = proposal.terms[ORDER_NUMBER]
        [order] = read_purchase_orders(connection, self.currency, purchase_orders.c.number == number)
        awaited = units_awaited(connection, but=proposal.id)
        left = {line.key: line.outstanding - awaited[number, line.key] for line in order.lines}

        def check(line: ChangeLine) -> None:
            if abs(line.after - line.before) > (units := left[line.facts["ordered_as"]]):
                raise Refusal(
                    "{order} has only {units} of {item} still to come.",
                    order=order.name,
                    units=units,
                    item=line.name,
                    hint="Units beyond the order are a plain restock.",
                )

        check_each(proposal, check)


def _delivered_again(
    connection: Connection, delivery: Proposal, others: Sequence[Proposal]
) -> tuple[int, ...]:
    """Of a new order's delivery, the lines for items that another order has just brought."""
    number = delivery.terms[ORDER_NUMBER]
    placed = select(purchase_orders.c.ordered_on).where(purchase_orders.c.number == number)
    if connection.execute(placed).scalar_one() <= (now() - COUNTED).date():
        return ()
    earlier = (one for one in others if not one.undoes and one.terms.get(ORDER_NUMBER, number) < number)
    keys = {line.key for one in earlier for line in one.lines}
    return tuple(n for n, line in zip(delivery.numbers, delivery.lines, strict=True) if line.key in keys)


def _settled(proposal: Proposal) -> list[tuple[int, str, int]]:
    sign, number = 1 if proposal.kind == RESTOCK else -1, proposal.terms[ORDER_NUMBER]
    return [(number, line.facts["ordered_as"], sign * (line.after - line.before)) for line in proposal.lines]


def _row(proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
    return DisplayRow(translate(locale, "Still to come"), f"{line.before:,}", f"{line.after:,}")


def _summary(proposal: Proposal, locale: Locale) -> str:
    text = N_("{order}: cancel these units. Tell the supplier yourself.")
    text = (
        text if proposal.terms["outcome"] == "cancelled" else N_("{order}: received, with no change to stock")
    )
    return translate(locale, text, order=order_name(proposal.terms[ORDER_NUMBER]))

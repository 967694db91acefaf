"""Conversations, the orders that followed them, and what the models cost. It shows sequence, not cause."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from typing import get_args

from sqlalchemy import Connection, select

from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.results.tables import chat_orders
from shopclerk.commerce.results.ties import FOLLOWS_DAYS, Tie, new_ties, store_ties
from shopclerk.commerce.sales import (
    DAY,
    EARLIEST,
    Period,
    PeriodName,
    Sales,
    SalesSummary,
    kept_orders,
    less_credit_notes,
    midnight,
    percent_of,
)
from shopclerk.commerce.usage import counts_between, spent_between
from shopclerk.core.batches import batches
from shopclerk.core.db import AMOUNT_DIGITS, Database, now
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

_CENT = Decimal("0.01")


@dataclass(frozen=True, kw_only=True)
class ResultsReport:
    """As in all sales figures, None is "not known", and must not be shown as zero."""

    period: Period
    conversations: int  # one that goes on the next day counts again, as do the next four
    resolved: int  # with no ticket, unmet request, bad rating or turn that ran out of rounds
    resolved_percent: Decimal | None
    handovers: int
    carts: int
    checkouts: int
    orders_on_record: Period | None  # from the shop's first order to its last
    follows_days: int = FOLLOWS_DAYS
    orders: int | None
    tied_by: dict[str, int]
    currency: str
    net_sales: Money | None
    share_of_sales_percent: Decimal | None
    cost_usd: Decimal  # of every call to a model
    cost_for_customers_usd: Decimal
    cost_for_staff_usd: Decimal
    # There is no exchange rate here, so this stays a rate between two currencies.
    net_sales_per_usd: Money | None


@dataclass(frozen=True)
class AssistantResults:
    database: Database
    settings: Settings
    sales: Sales

    async def tie_orders(self) -> None:
        """It writes only if there is something new."""
        for some in batches((await self.database.read(new_ties)).items()):
            await self.database.write(store_ties, dict(some))

    async def report(self, when: PeriodName | Period) -> ResultsReport:
        shop = await self.sales.summary(when, margin=False)  # this also waits for an import under way
        await self.tie_orders()
        return await self.database.read(self._report, shop)

    def _report(self, connection: Connection, shop: SalesSummary) -> ResultsReport:
        zone, currency, asked = self.settings.zone, self.settings.currency, shop.window.asked
        last = max(asked.first, min(asked.last, now().astimezone(zone).date()))
        since, counts = counts_between(connection, zone, asked.first, last)
        customers, staff = spent_between(connection, asked.first, last)
        start, end = midnight(asked.first, zone), midnight(last + DAY, zone)
        placed = (orders.c.placed_at >= start) & (orders.c.placed_at < end)
        ties = {
            row.order_id: row.tie
            for row in connection.execute(select(chat_orders).join(orders).where(placed))
        }
        kept = kept_orders(connection, placed, orders.c.id.in_(select(chat_orders.c.order_id)))
        kept = less_credit_notes(connection, kept, currency)
        net = Money(Decimal(sum(order.net for order in kept)).scaleb(-AMOUNT_DIGITS), currency)
        by_tie, cost = Counter(ties[order.id] for order in kept), customers + staff
        whole = shop.now.net_sales if shop.now else None
        return ResultsReport(
            period=Period(since or last if asked.first == EARLIEST else asked.first, last),
            conversations=counts.conversations,
            resolved=counts.resolved,
            resolved_percent=percent_of(counts.resolved, counts.conversations),
            handovers=counts.handovers,
            carts=counts.carts,
            checkouts=counts.checkouts,
            orders_on_record=shop.window.data,
            orders=len(kept) if whole else None,
            tied_by={tie: by_tie[tie] for tie in get_args(Tie)},
            currency=currency,
            net_sales=net if whole else None,
            share_of_sales_percent=percent_of(net.amount, whole.amount) if whole else None,
            cost_usd=cost,
            cost_for_customers_usd=customers,
            cost_for_staff_usd=staff,
            net_sales_per_usd=net * (1 / cost) if whole and cost >= _CENT else None,
        )

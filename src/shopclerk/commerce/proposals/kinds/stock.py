"""Restocks. One adds to whatever the level is when it is applied, so sales in between are not undone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from shopclerk.catalog.store import add_stock
from shopclerk.catalog.types import Variant
from shopclerk.commerce.proposals.kinds.common import (
    ChangeRules,
    ListedVariant,
    amount_text,
    check_each,
    reindex,
    variant_line,
)
from shopclerk.commerce.proposals.kinds.totals import PricedUnits, restock_totals
from shopclerk.commerce.proposals.rows import read_proposals, read_targets
from shopclerk.commerce.proposals.steps import COUNTED
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.proposals.types import (
    OPEN_STATUSES,
    ChangeLine,
    DisplayRow,
    Kind,
    Proposal,
    ProposedChange,
    Total,
)
from shopclerk.commerce.sales import Sales, StockPage, StockRow
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import Locale, translate
from shopclerk.core.money import Money

RESTOCK, STOCK_COUNT = "restock", "stock_count"


@dataclass(frozen=True)
class StockRules(ChangeRules):
    sales: Sales

    def restock(self, quantities: Iterable[tuple[ListedVariant, int]]) -> ProposedChange:
        lines = []
        for item, quantity in quantities:
            if (stock := item[1].stock) is None:
                raise Refusal("The shop doesn't count the stock of {item}.", item=item[0].product.title)
            if quantity < 1:
                raise Refusal("A restock adds at least one unit.")
            lines.append(variant_line(item, "stock", stock, stock + quantity))
        return ProposedChange(RESTOCK, tuple(lines))

    def top_up(self, item: ListedVariant, level: int) -> ProposedChange:
        """What has that much already is left as it is."""
        if (stock := item[1].stock) is not None and stock >= level:
            return self.restock([])
        return self.restock([(item, level - (stock or 0))])

    def within_limit(self, connection: Connection, page: StockPage) -> StockPage:
        """Cuts each suggestion to what the limit still allows, after recent and open restocks and counts."""
        recent = (proposals.c.status == "applied") & (proposals.c.updated_at > now() - COUNTED)
        counted = proposals.c.status.in_(OPEN_STATUSES) | recent
        rises = proposals.c.kind.in_((RESTOCK, STOCK_COUNT))
        added = _gained(read_proposals(connection, counted, rises))
        limit_of = self.sales.restock_limits(connection)

        def cut(row: StockRow) -> StockRow:
            if not (row.restock and (units := added[row.variant_id])):
                return row
            return replace(row, restock=min(row.restock, max(limit_of(row.variant_id) - units, 0)))

        return replace(page, rows=tuple(map(cut, page.rows)))

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=RESTOCK,
                title="Restock",
                on_storefront=True,
                undoable=True,
                by_line=True,
                stale=self._stale,
                uploaded=self._uploaded,
                check=self.check_units,
                apply=self._apply,
                row=self._row,
                live_facts=self._live_facts,
                summary=self._summary,
                totals=self._totals,
            )
        ]

    def _uploaded(self, connection: Connection, proposal: Proposal) -> bool:
        waiting = _added(read_proposals(connection, proposals.c.status == "to_upload"))
        return not self.lines_where(
            connection, proposal, lambda line, v: not restock_has_arrived(line, v.stock, waiting[line.key])
        )

    def _stale(self, connection: Connection, proposal: Proposal) -> list[ChangeLine]:
        counted = counted_since_original(connection, proposal)
        return self.lines_where(connection, proposal, lambda x, v: x.key in counted or _is_overtaken(x, v))

    def check_units(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        """For a count too: one limit holds all that raises an item's stock."""
        added = _gained((proposal, *others))
        least, limit_of = self.settings.limits.always_restockable, self.sales.restock_limits(connection)

        def check(line: ChangeLine) -> None:
            if (
                stock_difference(line) > 0
                and added[line.key] > least
                and added[line.key] > (limit := limit_of(line.key))
            ):
                raise Refusal(
                    "{item} would get {units} units in {days} days in all. The limit is {limit}.",
                    item=line.name,
                    units=added[line.key],
                    days=COUNTED.days,
                    limit=limit,
                )

        check_each(proposal, check)

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        add_stock(
            connection, ((line.facts["product"], line.key, stock_difference(line)) for line in proposal.lines)
        )
        reindex(connection, proposal)

    def _live_facts(self, connection: Connection, proposal: Proposal) -> dict[str, dict[str, Any]]:
        """The level counts the restocks that wait to be uploaded, as the store will have those first."""
        is_waiting = proposal.status == "to_upload"
        ahead = _added([] if is_waiting else read_proposals(connection, proposals.c.status == "to_upload"))
        return {
            id: {"stock": variant.stock + ahead[id], "cost": amount_text(listing.costs.get(id))}
            for id, (listing, variant) in self.items(connection, proposal).items()
            if variant.stock is not None
        }

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        # Once it is carried out the live level may include it, even while it still waits to be uploaded.
        stock = (proposal.applied_facts or {}).get(line.key, line.facts).get("stock", line.before)
        effect = self._units_and_cost([line], locale)
        return DisplayRow(translate(locale, "Stock"), str(stock), str(stock + stock_difference(line)), effect)

    def _totals(self, proposal: Proposal, locale: Locale) -> list[Total]:
        prices = ((line, Decimal(line.facts.get("price") or 0)) for line in proposal.lines)
        lines = [PricedUnits.of(line, abs(stock_difference(line)), price, price) for line, price in prices]
        return restock_totals(lines, lambda amount: self.shown(amount, locale), locale)

    def _summary(self, proposal: Proposal, locale: Locale) -> str:
        if len(lines := proposal.lines) == 1:
            return ""
        total = translate(locale, "In all: {total}", total=self._units_and_cost(lines, locale))
        unknown = sum(not line.facts["cost"] for line in lines)
        note = translate(locale, "Lines with no known cost: {count}", count=unknown)
        return f"{total} · {note}" if unknown else total

    def _units_and_cost(self, lines: Sequence[ChangeLine], locale: Locale) -> str:
        costs = [
            self.money(line.facts["cost"]) * abs(stock_difference(line))
            for line in lines
            if line.facts["cost"]
        ]
        units = sum(map(stock_difference, lines))
        counted = translate.ngettext(locale, "{units} unit", "{units} units", abs(units), units=f"{units:+,}")
        cost = self.shown(Money.sum(costs, self.settings.currency), locale)
        return translate(locale, "{units}, {cost} at cost", units=counted, cost=cost) if costs else counted


def _added(every: Iterable[Proposal], kind: str = RESTOCK) -> Counter[str]:
    added: Counter[str] = Counter()
    for line in (line for one in every if one.kind == kind for line in one.lines):
        added[line.key] += stock_difference(line)
    return added


def _gained(every: Iterable[Proposal]) -> Counter[str]:
    """One count may correct another, but a loss makes no room for restocks."""
    changes = [one for one in every if not one.undoes]
    return _added(changes) + +_added(changes, STOCK_COUNT)


def stock_difference(line: ChangeLine) -> int:
    """Zero where the shop begins or ceases to count the item."""
    return 0 if None in (line.before, line.after) else int(line.after - line.before)


def moved_since(connection: Connection, moment: datetime, *where: ColumnElement[bool]) -> set[str]:
    """The variants whose stock such proposals have changed since then."""
    later = proposals.c.status == "applied", proposals.c.updated_at > moment
    found = read_targets(connection, proposals.c.kind.in_((RESTOCK, STOCK_COUNT)), *later, *where)
    return {key for targets in found.values() for key, _ in targets}


def counted_since_original(connection: Connection, proposal: Proposal) -> set[str]:
    """For an undo. A later count has set the true level, from which the units must not be taken again."""
    if not proposal.undoes:
        return set()
    made = select(proposals.c.updated_at).where(proposals.c.id == proposal.undoes)
    counts = proposals.c.kind == STOCK_COUNT, proposals.c.undoes.is_(None)
    return moved_since(connection, connection.execute(made).scalar_one(), *counts)


def _is_overtaken(line: ChangeLine, variant: Variant) -> bool:
    """Someone has restocked it, by more than a stray return; or, for an undo, the units have sold."""
    if variant.stock is None:
        return True
    if stock_difference(line) > 0:
        return bool(2 * (variant.stock - line.before) >= stock_difference(line))
    return bool(variant.stock + stock_difference(line) < min(line.after, 0))


def restock_has_arrived(line: ChangeLine, stock: int | None, units: int = 0) -> bool:
    """Units sell, so three quarters of them is taken for all. `units` counts other restocks in as well."""
    if line.before is None or line.after is None:  # a first count, or its undo
        return (stock is None) == (line.after is None)
    if stock is None or stock_difference(line) < 0:
        return stock is not None and stock <= line.after
    return bool(4 * (stock - line.before) >= 3 * max(units, stock_difference(line)))

"""Stock counts. A count is applied as the difference that it found, so sales made since then still count."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, func, select

from shopclerk.catalog.store import set_variants
from shopclerk.catalog.types import Variant
from shopclerk.commerce.orders.tables import order_lines, orders
from shopclerk.commerce.proposals.kinds.common import (
    ChangeRules,
    ListedVariant,
    check_each,
    reindex,
    variant_line,
)
from shopclerk.commerce.proposals.kinds.stock import (
    STOCK_COUNT,
    StockRules,
    counted_since_original,
    moved_since,
    restock_has_arrived,
    stock_difference,
)
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.proposals.types import (
    APPROVED,
    ChangeLine,
    DisplayRow,
    Kind,
    Proposal,
    ProposedChange,
)
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money

_MOST_UNITS = 10**9
_OLDEST = timedelta(days=7)


@dataclass(frozen=True)
class CountRules(ChangeRules):
    stock: StockRules

    def count(self, counts: Iterable[tuple[ListedVariant, int]]) -> ProposedChange:
        """Each count is of the units that are free to sell now."""
        lines = []
        for item, units in counts:
            if not 0 <= units <= _MOST_UNITS:
                raise Refusal("A count is from 0 to {most} units.", most=f"{_MOST_UNITS:,}")
            if item[1].stock is None and self.settings.platform.name:
                hint = "Switch its stock tracking on in the platform first."
                title = item[0].product.title
                raise Refusal("The shop doesn't count the stock of {item}.", item=title, hint=hint)
            lines.append(variant_line(item, "stock", item[1].stock, units))
        return ProposedChange(STOCK_COUNT, tuple(line for line in lines if line.before != line.after))

    def adjuster(self, connection: Connection, counted_at: datetime) -> Callable[[ListedVariant, int], int]:
        """Brings a count that was made earlier up to now, by taking off what has been ordered since."""
        moment = counted_at if counted_at.tzinfo else counted_at.replace(tzinfo=self.settings.zone)
        if not now() - _OLDEST <= moment <= now():
            raise Refusal("A count must be from the last {days} days.", days=_OLDEST.days)
        sold, moved = _ordered_since(connection, moment), moved_since(connection, moment)

        def adjust(item: ListedVariant, counted: int) -> int:
            id, title = item[1].id, item[0].product.title
            if id in moved:  # the count may or may not have had those units
                raise Refusal("The stock of {item} was changed after that count. Count it again.", item=title)
            if counted >= 0 > counted - sold[id]:
                raise Refusal("More of {item} have sold since than were counted.", item=title)
            return counted - sold[id]

        return adjust

    def kinds(self) -> list[Kind]:
        return [
            Kind(
                name=STOCK_COUNT,
                title=N_("Stock count"),
                on_storefront=True,
                undoable=True,
                by_line=True,
                stale=self._stale,
                uploaded=lambda c, p: (
                    not self.lines_where(
                        c, p, lambda line, variant: not restock_has_arrived(line, variant.stock)
                    )
                ),
                check=self._check,
                apply=self._apply,
                row=self._row,
                live_facts=self._live_facts,
                summary=self._totals,
            )
        ]

    def _stale(self, connection: Connection, proposal: Proposal) -> Collection[ChangeLine]:
        """Only sales may have moved the level. After anything else, the difference could be counted twice."""
        recounted = (
            counted_since_original(connection, proposal)
            if proposal.undoes
            else moved_since(connection, proposal.created_at, proposals.c.kind == STOCK_COUNT)
        )
        sold = _ordered_since(connection, proposal.created_at)

        def is_overtaken(line: ChangeLine, variant: Variant) -> bool:
            if variant.stock is None or line.before is None:
                return bool(variant.stock != line.before)
            if line.after is None:
                return False
            if variant.stock + stock_difference(line) < min(line.after, 0):
                return True
            if proposal.undoes:
                return line.key in recounted
            # A fall as large as the count's own may be the same correction, made by hand.
            is_corrected = variant.stock + sold[line.key] <= line.after < line.before
            return bool(line.key in recounted or variant.stock > line.before or is_corrected)

        return self.lines_where(connection, proposal, is_overtaken)

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        waiting = (one for one in others if one.status in APPROVED)
        unsettled = {line.key for one in waiting for line in one.lines if line.field == "stock"}

        def check(line: ChangeLine) -> None:
            if line.key in unsettled:  # the count may include its units
                raise Refusal(
                    "An approved change to the stock of {item} is not made yet. Settle that first.",
                    item=line.name,
                )

        check_each(proposal, check)
        self.stock.check_units(connection, proposal, others)

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        items = self.items(connection, proposal)
        lines = (line for line in proposal.lines if line.key in items)
        levels = (
            (line.facts["product"], line.key, _result(line, items[line.key][1].stock)) for line in lines
        )
        set_variants(connection, "stock", levels)
        reindex(connection, proposal)

    def _live_facts(self, connection: Connection, proposal: Proposal) -> dict[str, dict[str, Any]]:
        return {id: {"stock": variant.stock} for id, (_, variant) in self.items(connection, proposal).items()}

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        stock = (proposal.applied_facts or {}).get(line.key, line.facts).get("stock", line.before)
        effects = [self._units_and_cost([line], locale)] if stock_difference(line) else []
        if stock is not None and line.before is not None and stock < line.before and not proposal.undoes:
            gone = N_("Counted {count}, less {sold} sold since")
            effects.append(translate(locale, gone, count=line.after, sold=line.before - stock))
        levels = stock, _result(line, stock)
        before, after = (translate(locale, "Not counted") if one is None else str(one) for one in levels)
        return DisplayRow(translate(locale, "Stock"), before, after, " · ".join(effects))

    def _totals(self, proposal: Proposal, locale: Locale) -> str:
        """Losses and finds apart, as their sum would hide both."""
        sides = {
            N_("Fewer than listed: {total}"): [line for line in proposal.lines if stock_difference(line) < 0],
            N_("More than listed: {total}"): [line for line in proposal.lines if stock_difference(line) > 0],
        }
        totals = (
            translate(locale, text, total=self._units_and_cost(lines, locale))
            for text, lines in sides.items()
            if lines
        )
        return " · ".join(totals) if len(proposal.lines) > 1 else ""

    def _units_and_cost(self, lines: Sequence[ChangeLine], locale: Locale) -> str:
        units = sum(map(stock_difference, lines))
        counted = translate.ngettext(locale, "{units} unit", "{units} units", abs(units), units=f"{units:+,}")
        if not all(line.facts["cost"] for line in lines):
            return counted
        costs = (self.money(line.facts["cost"]) * abs(stock_difference(line)) for line in lines)
        cost = self.shown(Money.sum(costs, self.settings.currency), locale)
        return translate(locale, "{units}, {cost} at cost", units=counted, cost=cost)


def _result(line: ChangeLine, stock: int | None) -> int | None:
    return line.after if stock is None or not stock_difference(line) else stock + stock_difference(line)


def _ordered_since(connection: Connection, moment: datetime) -> Counter[str]:
    placed = orders.c.placed_at > moment, orders.c.status != "cancelled", order_lines.c.quantity > 0
    query = select(order_lines.c.variant_id, func.sum(order_lines.c.quantity)).join(orders).where(*placed)
    return Counter({id: int(units) for id, units in connection.execute(query.group_by("variant_id"))})

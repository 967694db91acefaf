"""The proposals that order stock, and that say where it comes from. One order is made for each supplier."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection

from shopclerk.catalog.store.tables import variants
from shopclerk.commerce.proposals import (
    ChangeLine,
    DisplayRow,
    Kind,
    Proposal,
    ProposedChange,
    check_each,
)
from shopclerk.commerce.purchasing.deliveries import units_awaited
from shopclerk.commerce.purchasing.items import PurchaseItem, listed_items
from shopclerk.commerce.purchasing.orders import (
    add_purchase_order,
    read_purchase_orders,
    settle_units,
    units_on_order,
    value_on_order,
)
from shopclerk.commerce.purchasing.plan import purchase_limit
from shopclerk.commerce.purchasing.supply import (
    MOST_UNITS,
    SUPPLY_TERMS,
    StatedSupply,
    SupplyBook,
    SupplyValues,
    checked_supply,
    read_stated,
    write_stated,
)
from shopclerk.commerce.purchasing.tables import purchase_orders
from shopclerk.commerce.sales import LedgerReader, Sales, normalised, restock_limit
from shopclerk.core.db import InJsonList, now
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

PURCHASE_ORDER = "purchase_order"
NO_VALUE = N_("{item} has no cost and no price. Give it a cost first.")
_TERM_NAMES = {"supplier": N_("Supplier"), "lead_days": N_("Lead time in days")}


def _line(item: PurchaseItem, field: str, before: Any, after: Any, **facts: Any) -> ChangeLine:
    facts |= {"sku": item.sku} | ({"product": item.product_id} if item.product_id else {})
    return ChangeLine(
        key=item.key, field=field, before=before, after=after, title=item.title, label=item.label, facts=facts
    )


def draft_supply(reader: LedgerReader, wanted: Sequence[tuple[PurchaseItem, SupplyValues]]) -> ProposedChange:
    book = SupplyBook(reader.connection, reader.settings, (item for item, _ in wanted))
    lines = (
        _line(item, field, book.before(item, field), value)
        for item, values in wanted
        for field, value in book.to_store(item, values).items()
    )
    return ProposedChange(SUPPLY_TERMS, tuple(lines))


def _stale_terms(connection: Connection, proposal: Proposal) -> list[ChangeLine]:
    """Units on order fall as goods arrive, so a newer count simply replaces them."""
    lines = [line for line in proposal.lines if line.field != "on_order"]
    stated = read_stated(connection, (line.key for line in lines))
    return [x for x in lines if getattr(stated.get(x.key, StatedSupply()), x.field) != x.before]


def _terms_row(proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
    name = _TERM_NAMES.get(line.field, N_("On order, besides purchase orders made here"))
    return DisplayRow(
        translate(locale, name), *("–" if x is None else str(x) for x in (line.before, line.after))
    )


SUPPLY_KIND = Kind(
    name=SUPPLY_TERMS,
    title=N_("Suppliers and lead times"),
    undoable=True,
    stale=_stale_terms,
    check=lambda connection, proposal, others: None,
    apply=lambda connection, p: write_stated(connection, ((x.key, x.field, x.after) for x in p.lines)),
    row=_terms_row,
)


def draft_order(
    reader: LedgerReader, quantities: Sequence[tuple[PurchaseItem, int]], supplier: str = ""
) -> ProposedChange:
    """`supplier` takes the place of each item's own."""
    book = SupplyBook(reader.connection, reader.settings, (item for item, _ in quantities))
    supplier, lines = supplier and checked_supply({"supplier": supplier})["supplier"], []
    for item, units in quantities:
        if not 0 < units <= MOST_UNITS:
            raise Refusal("Order 1 to {limit} units of {item}.", item=item.name, limit=f"{MOST_UNITS:,}")
        if not item.unit_value:  # the limit on value could not hold it
            raise Refusal(NO_VALUE, item=item.name)
        supply, before = book.of(item), book.ordered_here(item)
        facts = {"supplier": supplier or supply.supplier, "lead_days": supply.lead_days}
        facts |= {"unit_value": item.unit_value.exact(), "is_cost": bool(item.cost), "keys": [*item.keys]}
        lines.append(_line(item, "ordered", before, before + units, **facts))
    return ProposedChange(PURCHASE_ORDER, tuple(sorted(lines, key=_supplier)))


@dataclass(frozen=True)
class OrderRules:
    settings: Settings
    sales: Sales

    def kind(self) -> Kind:
        return Kind(
            name=PURCHASE_ORDER,
            title=N_("Purchase order"),
            undoable=True,
            stale=self._stale,
            check=self._check,
            apply=self._apply,
            row=self._row,
            summary=self._summary,
        )

    def _stale(self, connection: Connection, proposal: Proposal) -> list[ChangeLine]:
        """Someone has ordered it or changed its cost; or, for an undo, some of it has been settled."""
        if not proposal.undoes:
            ordered = units_on_order(connection)
            listed = InJsonList(variants.c.id, json.dumps([line.key for line in proposal.lines]))
            costs = {one.key: one.cost for one in listed_items(connection, self.settings.currency, listed)}
            return [
                line
                for line in proposal.lines
                if _ordered(ordered, line) > line.before
                or ((cost := costs.get(line.key)) and cost.exact() != line.facts["unit_value"])
            ]
        awaited, placed = units_awaited(connection), self._placed(connection, proposal.undoes)
        left = {key: units - awaited[number, key] for key, (number, units) in placed.items()}
        return [line for line in proposal.lines if left.get(line.key) != -_units(line)]

    def _placed(self, connection: Connection, id: str) -> dict[str, tuple[int, int]]:
        """The order's number and the units outstanding, for each item of a proposal."""
        orders = read_purchase_orders(connection, self.settings.currency, purchase_orders.c.proposal_id == id)
        return {line.key: (order.number, line.outstanding) for order in orders for line in order.lines}

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        waiting = (one for one in others if one.kind == PURCHASE_ORDER and one.is_open and not one.undoes)
        lines = [line for one in (proposal, *waiting) for line in one.lines]
        reader, units = self.sales.reader(connection), units_on_order(connection)
        for line in lines:
            units[line.key] += _units(line)

        def check(line: ChangeLine) -> None:
            if (total := _ordered(units, line)) > (limit := restock_limit(reader, line.key)):
                raise Refusal(
                    "{item} would have {units} units on order. The limit is {limit}.",
                    item=line.name,
                    units=total,
                    limit=limit,
                )

        check_each(proposal, check)
        total = value_on_order(connection, self.settings.currency) + self._value(lines)
        if total > (most := purchase_limit(reader)):
            raise Refusal(
                "With other orders, this one of {value} makes {total}. The limit is {limit}.",
                value=self._value(proposal.lines).format(self.settings.locale),
                total=total.format(self.settings.locale),
                limit=most.format(self.settings.locale),
                hint="Offer a smaller order, with a budget. The owner can set limits.purchase_value.",
            )

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        if proposal.undoes:  # its number is never used again, as a supplier may have it
            placed = self._placed(connection, proposal.undoes)
            settle_units(
                connection, "cancelled", ((placed[x.key][0], x.key, -_units(x)) for x in proposal.lines)
            )
            return
        today, by_supplier = now().astimezone(self.settings.zone).date(), dict[str, list[ChangeLine]]()
        for line in proposal.lines:
            by_supplier.setdefault(_supplier(line), []).append(line)
        for lines in by_supplier.values():
            due_on = today + timedelta(max(line.facts["lead_days"] for line in lines))
            head = {"proposal_id": proposal.id, "supplier": lines[0].facts["supplier"]}
            add_purchase_order(
                connection, head | {"ordered_on": today, "due_on": due_on}, [*map(_stored, lines)]
            )

    def _value(self, lines: Iterable[ChangeLine]) -> Money:
        amount = sum((Decimal(line.facts["unit_value"]) * abs(_units(line)) for line in lines), Decimal(0))
        return Money(amount, self.settings.currency)

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        supplier = line.facts["supplier"] or translate(locale, "No supplier named")
        what = translate(locale, "On order · {supplier}", supplier=supplier)
        return DisplayRow(what, f"{line.before:,}", f"{line.after:,}", self._worth([line], locale))

    def _summary(self, proposal: Proposal, locale: Locale) -> str:
        lines = proposal.lines
        count = len({_supplier(line) for line in lines})
        orders = translate.ngettext(
            locale, "{count} purchase order", "{count} purchase orders", count, count=count
        )
        return f"{orders} · {self._worth(lines, locale)}"

    def _worth(self, lines: Sequence[ChangeLine], locale: Locale) -> str:
        units, known = sum(map(_units, lines)), {line.facts["is_cost"] for line in lines}
        counted = translate.ngettext(locale, "{units} unit", "{units} units", abs(units), units=f"{units:+,}")
        text = N_("{units}, {cost} at cost")
        text = text if all(known) else N_("{units}, {cost} (at selling price where the cost is unknown)")
        return translate(locale, text, units=counted, cost=self._value(lines).format(locale))


def listed_from(change: ProposedChange, source: dict[str, str], *, refused: int = 0) -> ProposedChange:
    """Marks it as a list that the server worked out, which may be far longer than one that was typed."""
    rows = len({line.key for line in change.lines}) + refused
    return replace(change, terms=change.terms | {"list": source, "rows": rows, "refused": refused})


def _units(line: ChangeLine) -> int:
    return int(line.after - line.before)


def _ordered(units: Counter[str], line: ChangeLine) -> int:
    return sum(units[key] for key in line.facts["keys"])


def _supplier(line: ChangeLine) -> str:
    return normalised(line.facts["supplier"])


def _stored(line: ChangeLine) -> dict[str, Any]:
    names = {"key": line.key, "title": line.title, "label": line.label, "sku": line.facts["sku"]}
    value = {"unit_value": Decimal(line.facts["unit_value"]), "is_cost": line.facts["is_cost"]}
    return {**names, **value, "ordered": _units(line)}

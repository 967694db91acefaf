"""Purchase orders, to rows and back, and as a spreadsheet. Nothing here reaches a supplier."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from shopclerk.catalog.store.tables import LIVE, products, variants
from shopclerk.commerce.purchasing.items import sku_key
from shopclerk.commerce.purchasing.tables import purchase_lines, purchase_orders
from shopclerk.core.files import csv_file
from shopclerk.core.languages.translation import N_, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

LineOutcome = Literal["received", "cancelled"]

_FIRST_NUMBER = 1001
_OUTSTANDING = purchase_lines.c.ordered - purchase_lines.c.received - purchase_lines.c.cancelled
IS_OPEN = purchase_orders.c.number.in_(select(purchase_lines.c.number).where(_OUTSTANDING > 0))
_HEADER = (
    *(N_("Purchase order"), N_("Ordered by"), N_("Supplier"), N_("Ordered on"), N_("Due on"), N_("SKU")),
    *(N_("Product name"), N_("Variant"), N_("Quantity"), N_("Unit cost"), N_("Total"), N_("Currency")),
)


@dataclass(frozen=True, kw_only=True)
class PurchaseLine:
    key: str
    title: str
    label: str
    sku: str
    ordered: int
    received: int
    cancelled: int
    unit_value: Money
    is_cost: bool

    @property
    def outstanding(self) -> int:
        return self.ordered - self.received - self.cancelled


@dataclass(frozen=True, kw_only=True)
class PurchaseOrder:
    number: int
    proposal_id: str
    supplier: str
    ordered_on: date
    due_on: date
    lines: tuple[PurchaseLine, ...]

    @property
    def name(self) -> str:
        return order_name(self.number)

    @property
    def outstanding(self) -> int:
        return sum(line.outstanding for line in self.lines)

    @property
    def value(self) -> Money:
        values = (line.unit_value * (line.ordered - line.cancelled) for line in self.lines)
        return Money.sum(values, self.lines[0].unit_value.currency)

    @property
    def state(self) -> Literal["open", "partly received", "received", "cancelled"]:
        if any(line.received for line in self.lines):
            return "partly received" if self.outstanding else "received"
        return "open" if self.outstanding else "cancelled"


def order_name(number: int) -> str:
    return f"PO-{number}"


def read_purchase_orders(
    connection: Connection,
    currency: str,
    *where: ColumnElement[bool],
    limit: int | None = None,
    offset: int = 0,
) -> list[PurchaseOrder]:
    """Newest first."""
    query = select(purchase_orders).where(*where).order_by(purchase_orders.c.number.desc())
    heads = connection.execute(query.limit(limit).offset(offset)).mappings().all()
    lines = select(purchase_lines).where(purchase_lines.c.number.in_([head["number"] for head in heads]))
    rows = connection.execute(lines.order_by("number", "title", "label", "key")).mappings()

    def line(row: Any) -> PurchaseLine:
        values = {name: value for name, value in row.items() if name not in ("number", "unit_value")}
        return PurchaseLine(**values, unit_value=Money(row["unit_value"], currency))

    by_order = {number: tuple(map(line, own)) for number, own in groupby(rows, lambda row: row["number"])}
    return [PurchaseOrder(**head, lines=by_order[head["number"]]) for head in heads]


def add_purchase_order(connection: Connection, head: dict[str, Any], lines: Sequence[dict[str, Any]]) -> None:
    number = (connection.scalar(select(func.max(purchase_orders.c.number))) or _FIRST_NUMBER - 1) + 1
    connection.execute(purchase_orders.insert(), head | {"number": number})
    start = {"number": number, "received": 0, "cancelled": 0}
    connection.execute(purchase_lines.insert(), [line | start for line in lines])


def settle_units(connection: Connection, outcome: LineOutcome, units: Iterable[tuple[int, str, int]]) -> None:
    """Each is an order's number, an item's key, and the units to count as received or as cancelled."""
    rows = purchase_lines.c
    this = update(purchase_lines).where(rows.number == bindparam("order"), rows.key == bindparam("item"))
    values = [{"order": number, "item": key, "units": count} for number, key, count in units]
    connection.execute(this.values({outcome: rows[outcome] + bindparam("units")}), values)


def units_on_order(connection: Connection) -> Counter[str]:
    """By one of each item's `keys`. A variant whose id an import has changed is known by its SKU."""
    rows = purchase_lines.c
    is_listed = select(variants.c.id).join(products).where(LIVE, variants.c.id == rows.key).exists()
    query = select(rows.key, rows.sku, is_listed, _OUTSTANDING).where(_OUTSTANDING > 0)
    units = Counter[str]()
    for key, sku, listed, count in connection.execute(query):
        units[sku_key(sku) if sku and not listed else key] += count
    return units


def value_on_order(connection: Connection, currency: str) -> Money:
    rows = connection.execute(select(purchase_lines.c.unit_value, _OUTSTANDING).where(_OUTSTANDING > 0))
    return Money.sum((Money(value, currency) * units for value, units in rows), currency)


def purchase_order_csv(order: PurchaseOrder, settings: Settings) -> bytes:
    """For the supplier, so a selling price never stands in for a cost. Cancelled units are left out."""
    head = order.name, settings.name, order.supplier, str(order.ordered_on), str(order.due_on)

    def row(line: PurchaseLine, units: int) -> list[str]:
        costs = (line.unit_value.unrounded(), (line.unit_value * units).plain()) if line.is_cost else ("", "")
        return [*head, line.sku, line.title, line.label, str(units), *costs, settings.currency]

    rows = (row(line, units) for line in order.lines if (units := line.ordered - line.cancelled))
    return csv_file([translate(settings.locale, name) for name in _HEADER], rows)

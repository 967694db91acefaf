"""Each item's supplier, lead time and units on order: what was stated, and what is assumed without it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import Connection, bindparam, select, update

from shopclerk.commerce.purchasing.items import PurchaseItem
from shopclerk.commerce.purchasing.orders import units_on_order
from shopclerk.commerce.purchasing.tables import supply_terms
from shopclerk.core.db import InJsonList, insert, now
from shopclerk.core.errors import Refusal
from shopclerk.core.settings import Settings
from shopclerk.core.text import one_line

SupplyField = Literal["supplier", "lead_days", "on_order"]
SUPPLY_FIELDS: tuple[SupplyField, ...] = get_args(SupplyField)
SupplyValues = Mapping[SupplyField, Any]

SUPPLY_TERMS = "supply_terms"  # the kind of proposal
MOST_UNITS = 10**9
_LONGEST_NAME, _LONGEST_LEAD = 100, 365
_OVERDUE = 14  # days past its lead time, after which a stated order is taken to have come


class StatedSupply(NamedTuple):
    supplier: str | None = None
    lead_days: int | None = None
    on_order: int | None = None
    stated_at: datetime | None = None
    arrived: int = 0


@dataclass(frozen=True, slots=True)
class Supply:
    supplier: str  # blank if there is none, and no brand to stand in for one
    lead_days: int
    on_order: int  # by purchase orders here, and as stated
    has_supplier: bool
    has_lead_days: bool


class SupplyBook:
    """A snapshot for some items."""

    def __init__(self, connection: Connection, settings: Settings, items: Iterable[PurchaseItem]) -> None:
        self.stated = read_stated(connection, [key for item in items for key in item.keys])
        self._ordered, self._lead_days, self._now = (
            units_on_order(connection),
            settings.sales.lead_days,
            now(),
        )

    def ordered_here(self, item: PurchaseItem) -> int:
        return sum(self._ordered[key] for key in item.keys)

    def of(self, item: PurchaseItem) -> Supply:
        rows = [self.stated[key] for key in item.keys if key in self.stated]
        supplier = next((row.supplier for row in rows if row.supplier), None)
        stated_days = next((row.lead_days for row in rows if row.lead_days is not None), None)
        days, elsewhere = self._lead_days if stated_days is None else stated_days, 0
        row = next((row for row in rows if row.on_order is not None), None)
        if row and row.on_order and row.stated_at and self._now < row.stated_at + timedelta(days + _OVERDUE):
            elsewhere = max(row.on_order - max(row.arrived, 0), 0)
        on_order = self.ordered_here(item) + elsewhere
        return Supply(supplier or item.brand, days, on_order, bool(supplier), stated_days is not None)

    def before(self, item: PurchaseItem, field: SupplyField) -> Any:
        """What an undo would put back: not units that have arrived since they were stated."""
        if field == "on_order":
            return self.of(item).on_order - self.ordered_here(item)
        return getattr(self.stated.get(item.key), field, None)

    def to_store(self, item: PurchaseItem, values: SupplyValues) -> dict[SupplyField, Any]:
        """Those that differ from what is stored. A stated total includes the purchase orders made here."""
        stored, new = self.stated.get(item.key, StatedSupply()), dict(checked_supply(values))
        if "on_order" in new:
            total = new.pop("on_order")
            if max(total, self.ordered_here(item)) != self.of(item).on_order:
                new["on_order"] = max(total - self.ordered_here(item), 0)
        return {f: value for f, value in new.items() if f == "on_order" or value != getattr(stored, f)}


def checked_supply(values: SupplyValues) -> SupplyValues:
    if not 0 <= values.get("lead_days", 0) <= _LONGEST_LEAD:
        raise Refusal("A lead time is 0 to {limit} days.", limit=_LONGEST_LEAD)
    if not 0 <= values.get("on_order", 0) <= MOST_UNITS:
        raise Refusal("Units on order are 0 to {limit}.", limit=f"{MOST_UNITS:,}")
    if "supplier" not in values:
        return values
    if not 0 < len(name := one_line(values["supplier"])) <= _LONGEST_NAME:
        raise Refusal("A name has 1 to {limit} characters.", limit=_LONGEST_NAME)
    return {**values, "supplier": name}


def read_stated(connection: Connection, keys: Iterable[str]) -> dict[str, StatedSupply]:
    query = select(supply_terms.c.key, *supply_terms.c[StatedSupply._fields])
    rows = connection.execute(query.where(InJsonList(supply_terms.c.key, json.dumps([*keys]))))
    return {key: StatedSupply(*values) for key, *values in rows}


def stated_keys(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(supply_terms.c.key)).all()


def write_stated(connection: Connection, values: Iterable[tuple[str, str, Any]]) -> None:
    by_field: dict[str, list[dict[str, Any]]] = {}
    for key, field, value in values:
        since = {"stated_at": now()} if field == "on_order" else {}
        by_field.setdefault(field, []).append({"key": key, field: value, "arrived": 0, **since})
    for name, rows in by_field.items():
        new = insert(connection, supply_terms)
        changed = (name, "stated_at", "arrived") if name == "on_order" else (name,)
        replacing = {column: new.excluded[column] for column in changed}
        connection.execute(new.on_conflict_do_update(index_elements=["key"], set_=replacing), rows)


def move_stated(connection: Connection, new_keys: Mapping[str, str]) -> None:
    """For variants whose id an import changes. Terms that the new id has already are left alone."""
    stated = read_stated(connection, (*new_keys, *new_keys.values()))
    rows = [{"old": old, "new": new} for old, new in new_keys.items() if old in stated and new not in stated]
    if rows:
        this = update(supply_terms).where(supply_terms.c.key == bindparam("old"))
        connection.execute(this.values(key=bindparam("new")), rows)


def count_arrivals(connection: Connection, units: Mapping[str, int]) -> None:
    """A restock is taken to be of what was stated to be on order, so that it isn't counted twice."""
    this = update(supply_terms).where(supply_terms.c.key == bindparam("item"))
    rows = [{"item": key, "units": count} for key, count in units.items()]
    connection.execute(this.values(arrived=supply_terms.c.arrived + bindparam("units")), rows)

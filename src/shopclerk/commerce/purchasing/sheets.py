"""Suppliers, lead times and units on order, as a supplier sheet or a product file has them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from shopclerk.commerce.proposals import read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.purchasing.items import PurchaseItem, items_named, only_item
from shopclerk.commerce.purchasing.supply import (
    SUPPLY_FIELDS,
    SUPPLY_TERMS,
    SupplyBook,
    SupplyField,
    SupplyValues,
    checked_supply,
    write_stated,
)
from shopclerk.commerce.sales import LedgerReader
from shopclerk.core.batches import batches
from shopclerk.core.db import Database, pause_for_writers
from shopclerk.core.errors import Refusal
from shopclerk.core.languages import vocabulary
from shopclerk.core.sheets import BadCell, FileRow, header_key, read_count
from shopclerk.core.text import shorten

SUPPLY_COLUMNS = frozenset((*SUPPLY_FIELDS, "lead_weeks"))
_UNIT_DAYS = {"days": 1, "working_days": 1.4, "weeks": 7, "months": 30}
_NUMBER = r"\d{1,4}(?:\.\d{1,6})?"
_LEAD = re.compile(rf"(?:{_NUMBER}\s*[-–~]\s*)?({_NUMBER})\s*(.*)", re.ASCII)  # of a span, the longer


@dataclass
class SupplySheet:
    values: list[tuple[PurchaseItem, SupplyValues]] = field(default_factory=list)
    refused: dict[int, Refusal] = field(default_factory=dict)  # by row number
    unmatched: set[int] = field(default_factory=set)  # those of them that name no product


@dataclass(frozen=True)
class SupplyChange:
    item: PurchaseItem
    field: SupplyField
    before: Any
    after: Any
    approved_in: str  # the proposal that set `before`, if one did


def supply_columns(header: Sequence[str]) -> dict[str, int]:
    """Where each known column is. Of several, the one that the vocabulary lists first."""
    places = {header_key(name): at for at, name in reversed([*enumerate(header)])}
    groups = vocabulary.word_groups("product_sheets.headers")
    names = {name: groups[name] for name in ("sku", "title")} | vocabulary.word_groups("supply.headers")
    found = {f: [places[k] for k in map(header_key, words) if k in places] for f, words in names.items()}
    return {name: at[0] for name, at in found.items() if at}


def read_supply_rows(reader: LedgerReader, rows: Iterable[FileRow]) -> SupplySheet:
    """A blank cell changes nothing. A row that can't be used is refused alone."""
    sheet, given = SupplySheet(), [row for row in rows if SUPPLY_COLUMNS & row.cells.keys()]
    seen: dict[tuple[str, SupplyField], Any] = {}
    named = items_named(
        reader, [(row.code("sku"), row.text("title")) for row in given], [row.code("id") for row in given]
    )
    for row, items in zip(given, named, strict=True):
        try:
            values = checked_supply(_values(row))
            if not items:
                sheet.unmatched.add(row.number)
                raise Refusal("No one product has this SKU or name.")
            if values.get("on_order"):
                only_item(items)
            cells = {(item.key, name): value for item in items for name, value in values.items()}
            if any(seen.get(cell, value) != value for cell, value in cells.items()):
                raise Refusal("Another row is for the same item.")
        except Refusal as refusal:
            sheet.refused[row.number] = refusal
        else:
            sheet.values += [
                (item, {f: values[f] for f in values if (item.key, f) not in seen}) for item in items
            ]
            seen |= cells
    return sheet


def supply_changes(reader: LedgerReader, rows: Iterable[FileRow]) -> tuple[list[SupplyChange], SupplySheet]:
    """What a product file would change. It only reads."""
    sheet = read_supply_rows(reader, rows)
    book = SupplyBook(reader.connection, reader.settings, (item for item, _ in sheet.values))
    applied = read_proposals(
        reader.connection, proposals.c.kind == SUPPLY_TERMS, proposals.c.status == "applied"
    )
    applied.sort(key=lambda one: one.updated_at)
    approved = {(line.key, line.field): (one.id, line.after) for one in applied for line in one.lines}

    def change(item: PurchaseItem, name: SupplyField, value: Any) -> SupplyChange:
        id, theirs = approved.get((item.key, name), ("", None))
        before, stored = book.before(item, name), getattr(book.stated.get(item.key), name, None)
        has_lapsed = stored is None or (name == "on_order" and not before)
        return SupplyChange(item, name, before, value, id if theirs == stored and not has_lapsed else "")

    new = ((item, *pair) for item, values in sheet.values for pair in book.to_store(item, values).items())
    return [change(*each) for each in new], sheet


def store_supply(database: Database, changes: Iterable[SupplyChange]) -> None:
    for batch in batches((one.item.key, one.field, one.after) for one in changes):
        with pause_for_writers(database), database.writing() as connection:
            write_stated(connection, batch)


def _values(row: FileRow) -> dict[SupplyField, Any]:
    values: dict[SupplyField, Any] = {"supplier": name} if (name := row.text("supplier")) else {}
    if cell := row.text("lead_days") or row.text("lead_weeks"):
        values["lead_days"] = _days(cell, "days" if row.text("lead_days") else "weeks")
    if cell := row.text("on_order"):
        try:
            values["on_order"] = read_count(cell) or 0
        except BadCell:
            raise Refusal("“{value}” is not a whole number.", value=shorten(cell, 30)) from None
    return values


def _days(cell: str, unit: str) -> int:
    units = {word: name for name, words in vocabulary.word_groups("supply.units").items() for word in words}
    if not (match := _LEAD.fullmatch(cell.casefold())) or (match[2] and match[2] not in units):
        raise Refusal("“{value}” is not a lead time. Write it like 14 or 2 weeks.", value=shorten(cell, 30))
    return round(float(match[1]) * _UNIT_DAYS[units.get(match[2], unit)])

"""Finds the orders in a file: each worksheet that has them, and what its columns are."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from itertools import groupby

from shopclerk.connectors.order_files.rows import SUM_FIELDS
from shopclerk.core.errors import BadInput
from shopclerk.core.languages import vocabulary
from shopclerk.core.languages.translation import Translatable
from shopclerk.core.sheets import (
    Header,
    Layout,
    MappedSheet,
    SkippedRow,
    TableFile,
    column_named,
    header_key,
    its_columns,
    likeliest_header,
    missing_columns_error,
    split_unit,
    unknown_field_error,
)
from shopclerk.core.text import shorten

SHOPIFY = Layout(
    name="a Shopify order export",
    source="In Shopify, open Orders, choose Export, and then Export orders.",
    required=("order", "date", "title", "quantity"),
    columns={
        "order": ("Name",),
        "date": ("Created at",),
        "title": ("Lineitem name",),
        "sku": ("Lineitem sku",),
        "quantity": ("Lineitem quantity",),
        "price": ("Lineitem price",),
        "line_discount": ("Lineitem discount",),
        "order_total": ("Total",),
        "order_discount": ("Discount Amount",),
        "order_shipping": ("Shipping",),
        "order_tax": ("Taxes",),
        "order_refunded": ("Refunded Amount",),
        "duties": ("Duties",),
        "currency": ("Currency",),
        "email": ("Email",),
        "payment": ("Financial Status",),
        "status": ("Fulfillment Status",),
        "cancelled": ("Cancelled at", "Canceled at"),
        "street": ("Shipping Street",),
        "city": ("Shipping City",),
        "province": ("Shipping Province",),
        "zip": ("Shipping Zip",),
        "country": ("Shipping Country",),
        "billing_country": ("Billing Country",),
        "billing_region": ("Billing Province",),
        "name": ("Billing Name",),
        "marketing": ("Accepts Marketing",),
    },
)


PLAIN = Layout(
    name="a sheet of order lines",
    source="Give Shopify's order export, or a sheet with a row for each line of an order and columns such as "
    "Order number, Date, Product, Quantity and Unit price "
    f"({', '.join(vocabulary.words('order_sheets.example_headers'))}).",
    required=("order", "date", "quantity"),
    columns=vocabulary.word_groups("order_sheets.headers"),
    ranked=True,
    units=True,
)


_PERCENT = re.compile(r"%|[\W_]*(?:percent(?:age)?|pct|rate)\W*$", re.IGNORECASE)
_COUNT_UNITS = vocabulary.words("cells.count_units")
_RATE_HEADERS = vocabulary.table("order_sheets.rate_headers")


def order_sheets(
    table: TableFile,
    skipped: list[SkippedRow],
    columns: Mapping[str, str],
    remembered: Mapping[str, Mapping[str, str]],
) -> list[dict[str, MappedSheet]]:
    """Sheets by name, grouped by their columns. A worksheet that is not read goes into `skipped`.

    `columns` are those that a person named, by field. `remembered` are earlier ones, by `header_code`.
    """
    if unknown := next((field for field in columns if field not in PLAIN.columns), None):
        raise unknown_field_error(PLAIN, unknown)
    is_workbook = table.suffix == ".xlsx"  # in other files a header's part is a separator that was tried
    sheets, passed_over = {}, []
    for name, group in groupby(table.headers(), key=lambda header: header.part if is_workbook else ""):
        headers = list(group)
        if sheet := _sheet(table, headers, columns, remembered):
            sheets[name] = sheet
        elif any(any(header.cells) for header in headers):
            passed_over.append(name)
    if not sheets:
        header = likeliest_header([*table.headers(), Header(())], PLAIN, columns.values())
        found = _mapped(table, PLAIN, header, columns).headers
        missing = [field for field in PLAIN.required if field not in found]
        example = " ".join(f"--map {field}=COLUMN" for field in missing)
        fix = its_columns(header) + f" {PLAIN.source} Or say which to read with {example}."
        raise missing_columns_error(table, PLAIN, missing, fix)
    skipped += [
        SkippedRow(1, f'Sheet "{name}" was not read: it lacks a column for the order, date or quantity.')
        for name in passed_over
    ]
    groups: dict[frozenset[tuple[str, str]], dict[str, MappedSheet]] = {}
    for name, sheet in sheets.items():
        groups.setdefault(frozenset(sheet.headers.items()), {})[name if len(sheets) > 1 else ""] = sheet
    return list(groups.values())


def header_code(header: Header) -> str:
    """What a sheet is known by: its headers, in any order."""
    return sha256("\n".join(sorted({*map(header_key, header.cells)} - {""})).encode()).hexdigest()[:8]


def columns_for(
    header: Header, given: Mapping[str, str], remembered: Mapping[str, Mapping[str, str]]
) -> dict[str, str]:
    """A remembered column that is now given another meaning loses its old one."""
    taken = set(map(header_key, filter(None, given.values())))
    earlier = remembered.get(header_code(header), {})
    return {field: name for field, name in earlier.items() if header_key(name) not in taken} | dict(given)


def _sheet(
    table: TableFile,
    headers: list[Header],
    given: Mapping[str, str],
    remembered: Mapping[str, Mapping[str, str]],
) -> MappedSheet | None:
    for layout, signs in ((SHOPIFY, ("order", "title")), (PLAIN, PLAIN.required)):
        for header in headers:
            columns = columns_for(header, given, remembered)
            named = {field: header_key(name) for field, name in columns.items() if name}
            found = layout.fields_in(header) | (named.keys() if layout is PLAIN else set())
            if found.issuperset(signs) and {*named.values()} <= {*map(header_key, header.cells)}:
                return _checked(_mapped(table, layout, replace(header, keep_repeats=True), columns))
    return None


def _mapped(table: TableFile, layout: Layout, header: Header, columns: Mapping[str, str]) -> MappedSheet:
    chosen, fields = _rate_columns(table, layout, header), dict[int, str]()
    for field, name in columns.items():
        at = column_named(table, header, name) if name else None
        first = field if at is None else fields.setdefault(at, field)
        if first != field and {first, field} & {"quantity", "price", *SUM_FIELDS}:
            raise BadInput(
                Translatable(
                    '"{header}" is chosen for two things. Choose it for one.', header=shorten(name, 40)
                )
                + f" Give another column with --map {field}=COLUMN."
            )
        chosen.pop(f"{field}_rate", None)
        if at is not None and field.endswith(("discount", "tax")) and _PERCENT.search(header.cells[at]):
            chosen |= {field: None, f"{field}_rate": at}
        else:
            chosen[field] = at
    sheet = MappedSheet(table, layout, header, chosen)
    for field in sheet.headers.keys() & set(SUM_FIELDS) - columns.keys():
        if split_unit(name := sheet.headers[field])[1].lower() in _COUNT_UNITS:
            raise BadInput(
                Translatable(
                    '"{header}" may be a count, or an amount for each unit. Say what it is.', header=name
                )
                + f" Give it with --map FIELD=COLUMN, or leave it out with --map {field}=."
            )
    return sheet


def _rate_columns(table: TableFile, layout: Layout, header: Header) -> dict[str, int | None]:
    """Headers match without their punctuation, which would take "Discount %" for an amount."""
    rates: dict[str, int | None] = {}
    for at, cell in enumerate(header.cells):
        text = unicodedata.normalize("NFKC", split_unit(cell)[0][:200])
        name = _PERCENT.sub("", _PERCENT.sub("", text))  # "Tax rate (%)" has both marks
        name = _RATE_HEADERS.get(name.strip(" ()[]"), name)
        found = layout.field_of(name) if name != text else None
        if not found or found[0] not in SUM_FIELDS:
            continue
        if found[0].endswith(("discount", "tax")) and f"{found[0]}_rate" not in rates:
            rates[f"{found[0]}_rate"] = at
        elif "%" in text:
            raise BadInput(
                f'{table.path}: "{cell[:40]}" is a percentage, and only one for the discount and one for '
                "the tax can be read. Turn it into amounts, or delete it."
            )
    return rates


def _checked(sheet: MappedSheet) -> MappedSheet:
    layout = sheet.layout
    if missing := [field for field in layout.required if field not in sheet.headers]:
        raise missing_columns_error(sheet.table, layout, missing)
    for fields in (("title", "sku"), ("price", "line_total", "order_total", "total")):
        if not sheet.headers.keys() & set(fields):
            wanted = " or ".join(f'"{layout.columns[f][0]}"' for f in fields if f in layout.columns)
            fix = f"Or say which to read with --map {fields[0]}=COLUMN."
            raise BadInput(f"{sheet.path} has no column named {wanted}. {layout.source} {fix}")
    return sheet

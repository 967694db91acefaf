"""`ProductFormat`, which defines a format, and the row-reading code that the formats share."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache, partial
from itertools import product
from math import prod
from typing import NamedTuple
from urllib.parse import quote

from shopclerk.catalog.types import Listing, Variant
from shopclerk.connectors.product_files.formats.column_order import ColumnOrder
from shopclerk.core.db import now
from shopclerk.core.errors import BadInput
from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.money import Money
from shopclerk.core.settings import ImportAnswers
from shopclerk.core.sheets import (
    ONLY_THE_VALUE,
    ROUNDED_CODE,
    TOTAL_LABEL,
    BadCell,
    BadRow,
    DateReader,
    FileRow,
    Header,
    Layout,
    MappedSheet,
    RowReader,
    SkippedRow,
    currencies_of,
    header_key,
    header_zone,
    html_to_text,
    is_rounded,
    read_link,
)

MOST_COMBINATIONS = 1000
ASSIGNED_ID = "assigned_id"  # no column: the reader adds it to a row whose own cells don't give its id
REPEATED = N_("Row {row} has the same id and options. Change or delete one.")
NO_VARIANT_ROWS = Translatable("Its variants are not in the file, so their prices are not known.")
NO_OPTIONS = Translatable("The file lacks the columns that tell its variants apart. Export all columns.")
# A comma may be part of an address, so it only separates where one ends or the next begins.
_BETWEEN_PICTURES = re.compile(r"\s*[\n|]\s*|[,;]\s+|[,; ](?=https?://)|(?<=\.jpg|\.png|jpeg|webp|\.gif)[,;]")
_ONE_ADDRESS = re.compile(r"https?://[\w./%?=&~:+@-]+", re.ASCII)
_PICTURE_FILE = re.compile(
    r"(?!www\.|//)[^:\\]+\.(?:jpe?g|png|gif|webp|avif|svg|bmp)(?:\?.*)?", re.IGNORECASE
)
EditedCells = dict[int, dict[str, str]]  # by row number, then by field
RequiredCells = Mapping[
    int, Sequence[str]
]  # the rows to write, by number and in order, with fields each must have


class DatedSale(NamedTuple):
    """A sale price that the clock will start or end."""

    row: int
    product_id: str
    variant_id: str
    regular: Money
    price: Money
    starts_at: datetime | None
    ends_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class ProductRowReader(RowReader):
    answers: ImportAnswers  # with the format's own addresses filled in
    dates: DateReader
    spec_fields: Sequence[str]
    sales: dict[str, DatedSale] = field(default_factory=dict)  # by variant id
    # Products that the shop lists but doesn't itself sell. The one variant that each must have isn't counted.
    not_sold_here: set[str] = field(default_factory=set)
    origins: dict[str, FileRow] = field(default_factory=dict)  # each variant's row, for the product under way

    def variants(
        self, rows: Iterable[FileRow], make: Callable[[FileRow], Iterable[Variant]], repeated: str = REPEATED
    ) -> tuple[tuple[Variant, ...], dict[str, Money]]:
        """The variants that can be read, and their costs."""
        variants, costs = [], {}
        self.origins.clear()
        for row in rows:
            try:
                made = list(make(row))
                if made and is_rounded(made[0].sku):
                    raise BadRow(ROUNDED_CODE, header=self.headers["sku" if "sku" in row.cells else "id"])
            except BadRow as error:
                self.skip(row, str(error))
                continue
            for variant in made:
                if (first := self.origins.setdefault(variant.id, row)) is not row:
                    self.skip(row, Translatable(repeated, row=first.number))
                    if variant.id in self.sales and self.sales[variant.id].row == row.number:
                        del self.sales[variant.id]
                    break
                variants.append(variant)
                if "cost" in row.cells and (cost := self.optional(row, "cost", self.price)):
                    costs[variant.id] = cost
        if not variants:
            raise BadRow(Translatable("None of this product's variants could be read."))
        return tuple(variants), costs

    def on_sale(self, variant: Variant, product_id: str, row: FileRow) -> Variant:
        """The variant at its sale price. One with dates still to come is left for the clock."""
        if "sale_price" not in row.cells:
            return variant
        sale, regular = self.cell(row, "sale_price", self.price), variant.priced
        if not sale or not sale.amount or (regular and sale >= regular):
            return variant
        starts_at = self.cell(row, "sale_starts", partial(self._moment, "sale_starts"))
        ends_at = self.cell(row, "sale_ends", self._end)
        if ends_at and ends_at <= max(now(), starts_at or now()):
            return variant
        if ends_at and not regular and self.headers.keys() >= {"title", "price"}:
            raise BadRow(
                "{header} is blank, so the sale could never end. Fill it in.", header=self.headers["price"]
            )
        waits = starts_at and starts_at > now()
        if regular and (ends_at or waits):
            self.sales.setdefault(
                variant.id, DatedSale(row.number, product_id, variant.id, regular, sale, starts_at, ends_at)
            )
            return variant
        return variant if waits else replace(variant, price=sale, compare_at=variant.was or regular)

    def pictures(self, rows: Iterable[FileRow], *fields: str) -> tuple[str, ...]:
        urls: dict[str, None] = {}
        for row in rows:
            for name in fields:
                if name in row.cells:
                    urls.update(dict.fromkeys(self.optional(row, name, self._pictures) or ()))
        return tuple(urls)

    def title(self, row: FileRow) -> str:
        if not (title := row.text("title")):
            raise BadRow("{header} is blank. Fill it in.", header=self.headers["title"])
        return title

    def check_is_product(self, row: FileRow, *names: str) -> None:
        """For a file in which any row with a name could be a product."""
        if any(map(TOTAL_LABEL.fullmatch, names)) or len(row.cells.keys() - {ASSIGNED_ID}) == 1 < len(
            self.headers
        ):
            raise BadRow(Translatable("It looks like a heading, a note or a total, and not a product."))

    def picture(self, row: FileRow) -> str:
        return next(iter(self.pictures([row], "image")), "")

    def url(self, id: str, sku: str = "", number: str = "", path: str = "") -> str:
        if not (url := self.answers.product_url):
            return ""
        for blank, value in (("{id}", id), ("{sku}", sku), ("{number}", number)):
            if blank in url:
                url = value and url.replace(blank, quote(value, ""))
        return (path and url.replace("{path}", quote(path.lstrip("/"), "/%"))) if "{path}" in url else url

    def named_pictures(self, row: FileRow, name: str, names: Iterable[str]) -> tuple[str, ...]:
        """For a cell that the format has split into pictures itself."""
        return self.pictures([FileRow(row.number, {name: "\n".join(names)})], name)

    def check_currency(self, row: FileRow) -> None:
        def check(cell: str) -> None:
            if (currency := self.amounts.currency) not in currencies_of(cell):
                raise BadCell(
                    '{header} "{value}" is not this shop\'s, which is {currency}.', currency=currency
                )

        self.cell(row, "currency", check)

    def withhold_price(self, row: FileRow, reason: str) -> None:
        """The file leaves this row's price in doubt. A price that the shop already has for it stays."""
        self.unreadable.add((row.number, "price"))
        self.note(row, reason + " " + ONLY_THE_VALUE)

    def specs(self, row: FileRow, *fields: str) -> dict[str, str]:
        """These fields under the file's own headers, and then the columns that the shop chose to show."""
        names = {f: self.headers[f] for f in fields if f in row.cells}
        names |= {f: f.removeprefix("spec:") for f in self.spec_fields if f in row.cells}
        return {name: row.text(f) for f, name in names.items()}

    def description(self, row: FileRow, *fields: str, read: Callable[[str], str] = html_to_text) -> str:
        return "\n".join(unique([self.optional(row, f, read) for f in fields if f in row.cells]))

    def _pictures(self, cell: str) -> list[str]:
        if _ONE_ADDRESS.fullmatch(cell):
            return [cell]
        base, urls = self.answers.image_base.rstrip("/"), []
        for name in filter(None, _BETWEEN_PICTURES.split(cell)):
            if not is_relative(name) or (name[0] == "/" and not base):
                urls.append(read_link(name))
            elif base:  # with none, the import asks for one
                folder = re.sub(r"(?<![:/])/.*", "", base) if name[0] == "/" and "://" in base else base
                urls.append(read_link(f"{folder}/{name.removeprefix('./').lstrip('/')}"))
        return urls

    def _moment(self, name: str, cell: str) -> datetime:
        return self.dates.read(cell, header_zone(self.headers.get(name, "")))

    def _end(self, cell: str) -> datetime:
        """A day with no time of day is the last day of the sale."""
        moment = self._moment("sale_ends", cell)
        whole_day = moment.time() == time() and "T" not in cell
        return moment + timedelta(days=whole_day, seconds=moment.second == 59)


def unique(items: Iterable[str | None]) -> tuple[str, ...]:
    """In order, without blanks or repeats."""
    return tuple(dict.fromkeys(filter(None, items)))


def is_relative(cell: str) -> bool:
    return not cell.startswith("http") and _PICTURE_FILE.match(cell) is not None


def merge_rows(rows: Sequence[FileRow]) -> FileRow:
    """The first row, with its blanks filled from the others."""
    if len(rows) == 1:
        return rows[0]
    cells: dict[str, str] = {}
    for row in reversed(rows):
        cells.update(row.cells)
    return FileRow(rows[0].number, cells)


def first_of(rows: Sequence[FileRow], reader: ProductRowReader) -> FileRow:
    """Of rows that each claim to be the product. The others are skipped."""
    for row in rows[1:]:
        reader.skip(
            row, Translatable("Row {row} has the same id. Give each product its own.", row=rows[0].number)
        )
    return rows[0]


def from_slug(slug: str) -> str:
    """A category's name, where the file has only its part of an address: "/home-decor/rugs"."""
    steps = (step.replace("-", " ").strip() for step in slug.split("/"))
    return category_path(*(step[:1].upper() + step[1:] for step in steps))


def split_list(text: str, marks: str = ",") -> tuple[str, ...]:
    if not text:
        return ()
    items = text.split(marks) if len(marks) == 1 else re.split(f"[{marks}]", text)
    return unique(map(str.strip, items))


@lru_cache(maxsize=4096)
def category_path(*steps: str) -> str:
    """A category and those above it, as the catalog writes them."""
    return " > ".join(filter(None, map(str.strip, ">".join(steps).split(">"))))


def variant_id(product_id: str, values: Iterable[str]) -> str:
    """For files that have no variant ids: SKUs are often blank or repeated."""
    id = "\n".join((product_id, *values)).rstrip("\n")
    return id.replace("%", "%25").replace("/", "%2F").replace("\n", "/")


def combinations(choices: Mapping[str, Sequence[str]]) -> Iterator[dict[str, str]]:
    if too_many(choices):
        raise BadRow(
            "Its options make over {most} combinations. Split the product.", most=f"{MOST_COMBINATIONS:,}"
        )
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def too_many(choices: Mapping[str, Sequence[str]]) -> bool:
    return prod(map(len, choices.values())) > MOST_COMBINATIONS


def as_specs(choices: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {name: ", ".join(values) for name, values in choices.items()}


def sharing_stock(variants: Sequence[Variant]) -> Sequence[Variant]:
    """For variants that were each given their product's one quantity: they are in stock, uncounted."""
    if len(variants) < 2:
        return variants
    return [replace(v, stock=None, said_in_stock=True) if (v.stock or 0) > 0 else v for v in variants]


def ids_from_above(
    sheet: MappedSheet,
    own_id: Callable[[FileRow], str | None],
    options: Callable[[FileRow], Mapping[str, str]],
    expects_variants: Callable[[FileRow], bool],
    stated_owner: Callable[[FileRow], str] = lambda row: "",
) -> dict[int, str]:
    """For a file whose further rows belong to the product above. `own_id` gives None for those.

    A sort leaves them above every product, under one whose options they repeat or don't share, or under
    another than the one that they name. Where they happen to fit, it still leaves a column in order, and a
    product without the variants that its row expects.
    """
    ids: dict[int, str] = {}
    above, unreadable = None, list[SkippedRow]()
    names, taken = set[str](), set[tuple[str, ...]]()
    order, bare, variant = ColumnOrder(sheet.headers), set[str](), None
    for row in sheet.rows(unreadable):
        if unreadable:  # that may have been the next product's first row
            above = ""
            unreadable.clear()
        if (id := own_id(row)) is not None:
            above, names, taken = id, set(), set()
            bare.update([id] if expects_variants(row) else ())
        fits = not above or stated_owner(row) in ("", above)
        if above and (chosen := {header_key(name): value for name, value in options(row).items()}):
            names, values = names or set(chosen), tuple(chosen[name] for name in sorted(chosen))
            fits = fits and chosen.keys() == names and values not in taken
            taken.add(values)
            if id is None:
                bare.discard(above)
                variant = variant or row
        if above is None or not fits:
            raise sorted_error(sheet, row)
        ids[row.number] = above
        order.add(row)
    if variant and bare and order.is_sorted:
        raise sorted_error(sheet, variant)
    return ids


def sorted_error(sheet: MappedSheet, row: FileRow) -> BadInput:
    return BadInput(
        "{file} seems to have been sorted: row {row} is not under its own product. "
        "Export it again, and keep its rows in their order.",
        file=sheet.path,
        row=row.number,
    )


def assigned_id(row: FileRow, headers: Mapping[str, str] | None = None) -> str:
    return row.cells.get(ASSIGNED_ID, "")


def price_beside_sale(variant: Variant, sale: Money | None) -> Variant:
    """For a platform that charges its sale price even where that is the higher."""
    if not sale or not sale.amount:
        return variant
    return replace(variant, price=sale, compare_at=variant.was or variant.priced)


@dataclass(frozen=True, kw_only=True)
class FileEdit:
    """An approved value, to be written."""

    field: str  # as proposals name it: "price", "promotion", "title", "spec:Fabric"
    text: str  # for a promotion, the price that customers pay
    currency: str
    was: Decimal | None = None  # the former price that the variant shows
    on_sale: bool = False  # its price is the file's sale price, and not the regular one
    period: tuple[datetime, datetime] | None = None  # a promotion's first and last second


@dataclass(frozen=True, kw_only=True)
class ExportRules:
    """How to write a file that the platform takes back."""

    cells: Callable[[FileEdit, FileRow], dict[str, str]]  # by field; none if this row can't carry it
    advice: str
    always: tuple[str, ...] = ()  # the fields that identify a row; with none, whole rows are written
    # What else the platform requires beside one product's changed cells, given the fields that the source has
    # columns for. If a file would do harm, the reason.
    needs: Callable[[Sequence[FileRow], EditedCells, Set[str]], RequiredCells | str] = (
        lambda rows, cells, columns: dict.fromkeys(cells, ())
    )
    # Any row may reset what it leaves out, or bring back a deleted product, so all need a fresh source.
    has_defaults: bool = False
    ignores_blanks: bool = False  # so rows that change different fields can share a file
    adds: tuple[str, ...] = ()  # fields that may be written though the source had no such column
    whole_products: bool = False  # with whole rows: every variant's, and not only those that changed
    unescapes: bool = False  # the platform drops the leading apostrophe that defuses a formula


# No file is written for the platform, so every change goes on the list to make by hand.
BY_HAND = ExportRules(cells=lambda edit, row: {}, advice="")


@dataclass(frozen=True, kw_only=True)
class ProductFormat:
    key: str  # its table under [imports]
    title: str
    layout: Layout
    signatures: tuple[set[str], ...]  # a header that has all the fields of any one of these is this format's
    listing: Callable[[Sequence[FileRow], ProductRowReader], Listing]  # raises BadRow if it is unusable
    export_rules: ExportRules
    # What a product's rows share, and other keys that stand for this row's. They may read only `keys`.
    product_key: Callable[[FileRow, Mapping[str, str]], str] = lambda row, headers: row.text("id")
    aliases: Callable[[FileRow], Iterable[str]] | None = None
    keys: tuple[str, ...] = ("id",)
    # The product ids of the rows that can't tell their own, by row number. It takes one more pass,
    # and may ask for the ids that the shop has.
    row_ids: Callable[[MappedSheet, Callable[[], Container[str]]], dict[int, str]] | None = None
    rows_read_together: bool = False  # a product's further rows mean nothing without its first
    # Whether these rows give one price and stock to all of a product's options, which may have their own.
    shares_values: Callable[[Sequence[FileRow]], bool] = lambda rows: False
    # Columns by their place, for a header in an unknown language. It may ask for the rows below.
    by_position: Callable[[Header, Callable[[], Sequence[Header]]], Mapping[str, int]] | None = None
    lone_variants: bool = False  # a variant's row, without its parent's, looks like a hidden product
    unquoted: bool = False  # it has tabs between cells, and a quotation mark may be just that
    link: str = ""  # where the platform keeps a product's page
    image_base: str = ""
    slashed_pictures: bool = False  # their names begin with a slash, and are inside that folder even so
    currency: str = ""  # that its files are in, if they don't say
    lacks_surcharges: bool = False  # so options have no price unless the shop says that none costs extra
    # The columns that a listing's field is read from, where they aren't the usual ones in overlay.py.
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Fields without whose columns a file can't add a product, show a hidden one, sell one that is listed but
    # not sold, or tell what one that is on sale costs. See omissions.py.
    needed_to_add: tuple[str, ...] = ()
    hidden_by: tuple[str, ...] = ()
    sold_by: Callable[[Listing], tuple[str, ...]] = lambda stored: ()
    discounted_by: Callable[[Mapping[str, str]], tuple[str, ...]] = lambda headers: ()
    # Whether a stored product's rows seem to have lost those that set the price of this one among them.
    lacks_rules: Callable[[Listing, FileRow, Sequence[FileRow]], bool] = lambda stored, row, rows: False
    # By setting: the codes that a row has in place of names.
    codes: Mapping[str, Callable[[FileRow], Sequence[str]]] = field(default_factory=dict)

"""Writes approved changes into files for the shop's platform. The rest go on a list, to make by hand.

A change goes in a file only if reading the new rows gives the approved value and moves no other price,
and if no column that the platform requires beside it could undo a change made there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from shopclerk.catalog.store import discounted_price
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals import ProposalDeps, change_list_csv
from shopclerk.connectors.product_files.approved import ApprovedValue, approved_lines, display_value
from shopclerk.connectors.product_files.formats import plain
from shopclerk.connectors.product_files.formats.common import EditedCells, FileEdit, ProductRowReader
from shopclerk.connectors.product_files.promotions import as_promotion, is_same_sale
from shopclerk.connectors.product_files.recognising import AMOUNTS
from shopclerk.connectors.product_files.source import SourceFile
from shopclerk.core.db import now
from shopclerk.core.errors import BadInput
from shopclerk.core.files import csv_file, has_inner_formula, is_formula
from shopclerk.core.languages.translation import N_, translate
from shopclerk.core.money import Money
from shopclerk.core.sheets import BadCell, BadRow, FileRow

_FRESH = timedelta(hours=1)
_BY_HAND = N_("Make these changes by hand. Each row says why no file can carry it.")
_OLD = N_("Your export was imported over an hour ago, so a file could undo later edits. Import a fresh one.")
_OUTDATED = N_("It has changed since your export, and a file would undo that. Import a fresh one.")
_UNREAD = N_(
    "Some rows of your export couldn’t be read, and may be its variants. Mend them and import it again."
)
_NO_COLUMN = N_("Your platform’s file can’t carry this change, or not without changing something else.")
_RESTOCK = N_("A file would set the stock level, and undo the sales since your export.")
_RESTATED = N_("A file would undo another change to it that must be made by hand.")
_FORMULA = N_("Some of its text looks like a spreadsheet formula, and a file would alter it.")
_NO_SOURCE = N_("It is in no file that you imported. Import an export that has it.")

_Refused = tuple[ApprovedValue, str]  # with the reason


_AS_EXPORTED = re.compile(r"(?:\d+(?:\.\d\d?)?(?: [A-Z]{3})?)?")


@dataclass(frozen=True)
class ExportFile:
    name: str
    content: bytes
    changes: int
    advice: str
    reasons: tuple[tuple[str, int], ...] = ()  # for making changes by hand, each with how many


@dataclass
class _Batch:
    """The rows of one file."""

    cells: EditedCells
    changes: int = 0


class ExportWriter:
    def __init__(self, source: SourceFile) -> None:
        self.file = source.read()
        self._source, self._rules = source, source.format.export_rules
        self._batches: defaultdict[frozenset[str], _Batch] = defaultdict(lambda: _Batch({}))
        self._rows: dict[int, FileRow] = {}
        self._suffix = source.table.suffix
        if self._rules.always and self._suffix in (".xlsx", ".jsonl"):  # these platforms take only text
            self._suffix = ".csv"

    def add(self, rows: Sequence[FileRow], changes: Sequence[ApprovedValue], stale: str) -> list[_Refused]:
        """Takes one product's changes, and gives back those that can't be carried.

        `stale`: why the platform may no longer have these rows' values. Blank if it can be taken to.
        """
        cells: EditedCells = {}
        by_field, refused, counts = defaultdict(list), list[_Refused](), Counter[int]()
        for each in changes:
            if each.line.field == "cost" and not self._can_write("cost"):  # so it is kept here alone
                continue
            if each.follows_upload or not self._has_change(each, *self._read(rows, {})):
                by_field[each.line.field].append(each)
        # What others depend on comes first: the title, the status, and a price before a promotion on it.
        for field in sorted(by_field, key=lambda field: (field != "title", field != "status", field)):
            tried = self._with_changes(rows, cells, by_field[field])
            harm = self._harm(rows, tried, refused, stale) if tried else _NO_COLUMN
            if harm or not tried:
                refused += [(each, _RESTOCK if _is_restock(each) else harm) for each in by_field[field]]
                continue
            origins = self._read(rows, tried)[1].origins
            first = min((n for n in tried if tried[n] != cells.get(n)), default=min(tried))
            counts.update(origins[c.line.key].number if c.of_a_variant else first for c in by_field[field])
            cells = tried
        if cells:
            self._add_to_batches(rows, cells, counts)
        self._rows |= {row.number: row for row in rows}
        return refused

    def exports(self, before: int) -> list[ExportFile]:
        """`before` is how many files there are already."""
        exports = []
        for number, (fields, batch) in enumerate(self._batches.items(), before + 1):
            name = f"changes-{self._source.format.key}{f'-{number}' if number > 1 else ''}{self._suffix}"
            exports.append(ExportFile(name, self._content(fields, batch), batch.changes, self._rules.advice))
        return exports

    def _add_to_batches(self, rows: Sequence[FileRow], cells: EditedCells, counts: Counter[int]) -> None:
        """Rows that change different fields go in different files, or a column would put back old values."""
        export_rules = self._rules
        shares_a_file = export_rules.ignores_blanks or not export_rules.always
        if export_rules.whole_products:
            cells = {row.number: {} for row in rows} | cells
        needs = export_rules.needs(rows, cells, self._source.sheet.positions.keys())
        for number, needed in () if isinstance(needs, str) else needs.items():
            batch = self._batches[frozenset(() if shares_a_file else (*needed, *cells[number]))]
            batch.cells[number] = cells[number]
            batch.changes += counts[number]

    def _content(self, fields: Collection[str], batch: _Batch) -> bytes:
        sheet, header, always = self._source.sheet, self._source.header, self._rules.always
        changed = dict.fromkeys(field for cells in batch.cells.values() for field in cells)
        new = [field for field in changed if field not in sheet.positions]
        positions = sheet.positions | {field: len(header.cells) + at for at, field in enumerate(new)}
        names = dict(enumerate([*header.cells, *(sheet.layout.columns[field][0] for field in new)]))
        if always:
            positions = {f: at for f, at in positions.items() if f in always or f in fields or f in changed}
            names = {at: names[at] for at in positions.values()}
        blanks = dict.fromkeys(changed, "") if self._rules.ignores_blanks else {}
        written = {number: blanks | cells for number, cells in batch.cells.items()}
        if always and self._suffix != ".xml":
            rows = ([self._cell(n, cells, field) for field in positions] for n, cells in written.items())
            return csv_file([*names.values()], rows, "\t" if self._suffix == ".tsv" else ",")
        edits = {n: {positions[f]: text for f, text in cells.items()} for n, cells in written.items()}
        return sheet.table.rewrite(header, names, edits)

    def _cell(self, number: int, cells: dict[str, str], field: str) -> str:
        """As the platform writes it, though a spreadsheet has saved it since as "1.250,00 €"."""
        row = self._rows[number]
        cell = cells.get(field, row.cells.get(field, ""))
        if field in AMOUNTS and not _AS_EXPORTED.fullmatch(cell):
            with suppress(BadCell):
                return self.file.new_reader().price(cell).plain()
        return cell

    def _with_changes(
        self, rows: Sequence[FileRow], cells: EditedCells, changes: Sequence[ApprovedValue]
    ) -> EditedCells | None:
        before, _ = self._read(rows, cells)
        tried = {number: dict(each) for number, each in cells.items()}
        for each in changes:
            # Options that share a row share its price, so each price is worked out from the row as it was.
            so_far, reader = self._read(rows, cells if each.line.field == "price" else tried)
            if not so_far or not each.is_for(so_far) or not (edit := self._edit(each, so_far, reader)):
                return None
            for row in [reader.origins[each.line.key]] if each.of_a_variant else rows:
                if new := {f: text for f, text in self._rules.cells(edit, row).items() if self._can_write(f)}:
                    tried.setdefault(row.number, {}).update(new)
        after, reader = self._read(rows, tried)
        if not before or not after or not all(self._has_change(each, after, reader) for each in changes):
            return None
        others = {v.id: v.price for v in before.product.variants if all(v.id != c.line.key for c in changes)}
        moved = {v.id: v.price for v in after.product.variants if v.id in others} != others
        return None if moved or after.product.id != before.product.id else tried

    def _harm(
        self, rows: Sequence[FileRow], cells: EditedCells, refused: Sequence[_Refused], stale: str
    ) -> str:
        """What else uploading these cells could change, if anything. A shop's own sheet isn't uploaded."""
        if self._source.format is plain.FORMAT:
            return ""
        if isinstance(needs := self._rules.needs(rows, cells, self._source.sheet.positions.keys()), str):
            return needs
        if self._rules.has_defaults and (stale or self.file.orphan_rows):
            return stale or _UNREAD
        if not self._rules.always:
            return _FORMULA if self._is_mangled(rows, cells, ()) else stale
        # A required column puts back the value that it had at the import.
        restated = {field for each in needs.values() for field in each}.difference(*cells.values())
        if restated and (stale or any(each.line.field in restated for each, _ in refused)):
            return stale or _RESTATED
        return _FORMULA if self._is_mangled(rows, cells, (*self._rules.always, *restated)) else ""

    def _edit(self, change: ApprovedValue, listing: Listing, reader: ProductRowReader) -> FileEdit | None:
        field, currency = change.line.field, self._source.settings.currency
        if not (variant := change.of_a_variant and listing.product.variant(change.line.key)):
            text = change.value if field == "description" else display_value(change.value)
            return FileEdit(field=field, text=text, currency=currency)
        if change.value is None:
            return None
        if field == "cost" or (field == "stock" and change.line.before is None):
            return FileEdit(field=field, text=str(change.value), currency=currency)
        if field == "stock":  # a restock adds to whatever is there, and restocks add up
            units = change.line.after - change.line.before
            stock = (variant.stock or 0) + units if change.proposal.status == "to_upload" else change.value
            return FileEdit(field=field, text=str(stock), currency=currency)
        sale = reader.optional(reader.origins[variant.id], "sale_price", reader.price)
        was, on_sale = variant.was.amount if variant.was else None, sale is not None and sale == variant.price
        if field == "price":
            text = Money.of(change.value, currency).plain()
            return FileEdit(field=field, text=text, currency=currency, was=was, on_sale=on_sale)
        if on_sale or variant.id in reader.sales or not variant.priced:
            return None  # it would replace the shop's own sale
        offer = as_promotion(change, self._source.settings.zone)
        period = offer.starts_at, offer.ends_at - timedelta(seconds=1)
        text = discounted_price(variant.priced, offer.percent).plain()
        return FileEdit(field=field, text=text, currency=currency, period=period)

    def _has_change(self, change: ApprovedValue, listing: Listing | None, reader: ProductRowReader) -> bool:
        if change.line.field == "promotion":
            sale = reader.sales.get(change.line.key)
            zone = self._source.settings.zone
            return bool(sale and change.value and is_same_sale(sale, as_promotion(change, zone)))
        return change.is_in(listing)

    def _read(self, rows: Sequence[FileRow], cells: EditedCells) -> tuple[Listing | None, ProductRowReader]:
        reader = self.file.new_reader()
        new = {row.number: {**row.cells, **cells.get(row.number, {})} for row in rows}
        edited = [FileRow(number, {f: c for f, c in each.items() if c}) for number, each in new.items()]
        try:
            return self._source.format.listing(edited, reader), reader
        except BadRow:
            return None, reader

    def _can_write(self, field: str) -> bool:
        return field in self._source.sheet.positions or field in self._rules.adds

    def _is_mangled(self, rows: Sequence[FileRow], cells: EditedCells, beside: Collection[str]) -> bool:
        """Whether the platform would keep the apostrophe that stops a cell from being a formula."""
        if self._suffix not in (".csv", ".tsv"):
            return False
        kept = (row.cells.get(field, "") for row in rows for field in beside)
        texts = [*kept, *(text for each in cells.values() for text in each.values())]
        starts = not self._rules.unescapes and any(map(is_formula, texts))
        return starts or any(map(has_inner_formula, texts))


def export_changes(
    deps: ProposalDeps, applied: Sequence[ApprovedValue], sources: Iterable[tuple[SourceFile, datetime]]
) -> list[ExportFile]:
    """`sources` come with their import times, newest first. A product goes by the newest that has it."""
    left, by_hand = _by_product(deps, applied), list[_Refused]()
    exports: list[ExportFile] = []
    with deps.database.reading() as connection:
        stored = deps.listings.get(connection, left)
    for writer, imported_at in _writers(sources) if left else ():
        for rows, listing in writer.file.listings_for(left, writer.file.new_reader()):
            changes, ours = left.pop(listing.product.id), stored.get(listing.product.id)
            outdated = _OUTDATED if _is_outdated(listing, ours, changes) else ""
            by_hand += writer.add(rows, changes, _OLD if now() - imported_at >= _FRESH else outdated)
        exports += writer.exports(len(exports))
        if not left:
            break
    if by_hand := by_hand + [(each, _NO_SOURCE) for changes in left.values() for each in changes]:
        content = change_list_csv(
            ((each.proposal, each.line) for each, _ in by_hand),
            [translate(deps.settings.locale, reason) for _, reason in by_hand],
        )
        reasons = tuple(Counter(reason for _, reason in by_hand).most_common())
        exports.append(ExportFile("changes-by-hand.csv", content, len(by_hand), _BY_HAND, reasons))
    return exports


def _is_restock(change: ApprovedValue) -> bool:
    return change.line.field == "stock" and change.line.before is not None


def _writers(sources: Iterable[tuple[SourceFile, datetime]]) -> Iterator[tuple[ExportWriter, datetime]]:
    """Stops at the first file that today's settings can't read, as older ones may be out of date."""
    with suppress(BadInput):
        for source, imported_at in sources:
            yield ExportWriter(source), imported_at


def _is_outdated(in_file: Listing, stored: Listing | None, changes: Sequence[ApprovedValue]) -> bool:
    """Whether the catalog has a title, status or variant that neither the file nor an approval gave it."""
    if not stored:
        return True
    approved = {each.line.field for each in changes}
    return (
        ("title" not in approved and in_file.product.title != stored.product.title)
        or ("status" not in approved and in_file.status != stored.status)
        or any(not in_file.product.variant(variant.id) for variant in stored.product.variants)
    )


def _by_product(deps: ProposalDeps, applied: Sequence[ApprovedValue]) -> dict[str, list[ApprovedValue]]:
    with deps.database.reading() as connection:
        waiting = approved_lines(connection, "to_upload")
        done = approved_lines(connection, "applied")
    uploaded = {(each.line.key, each.line.field) for each in applied}
    waiting = [replace(each, follows_upload=(each.line.key, each.line.field) in uploaded) for each in waiting]
    running, latest = [each for each in done if each.line.field == "promotion" and each.value], {}
    for each in (*applied, *running, *waiting):
        adds_up = each.line.field in ("promotion", "stock")
        is_promotion = each.line.field == "promotion" and each.value
        if not is_promotion or as_promotion(each, deps.settings.zone).ends_at > now():
            latest[each.line.key, each.line.field, adds_up and each.proposal.id] = each
    found = defaultdict(list)
    for each in latest.values():
        found[each.product_id].append(each)
    return dict(found)

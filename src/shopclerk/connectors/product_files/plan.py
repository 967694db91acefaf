"""One pass over a file against the catalog: the listings to store, and all that follows from them.

A dry run and an import make the same pass, so the first says what the second does.
"""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, select

from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals import ProposalDeps
from shopclerk.connectors.product_files.approved import (
    ApprovedValue,
    applied_values,
    approved_lines,
    last_applied,
)
from shopclerk.connectors.product_files.differences import Differences
from shopclerk.connectors.product_files.formats import plain
from shopclerk.connectors.product_files.made_here import MadeHere
from shopclerk.connectors.product_files.merging import ListingMerger, MergedListing
from shopclerk.connectors.product_files.overlay import FieldOverlay
from shopclerk.connectors.product_files.products import ProductFile
from shopclerk.connectors.product_files.promotions import DatedSaleChanges, PromotionReview, plan_dated_sales
from shopclerk.connectors.product_files.recognising import FORMATS
from shopclerk.connectors.product_files.source import SourceFile
from shopclerk.connectors.product_files.supply import FileSupply, supply_places
from shopclerk.connectors.product_files.types import MOST_LISTED, ImportOptions, ImportReport
from shopclerk.connectors.product_files.uploads import Uploads
from shopclerk.core.errors import BadInput
from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.sheets import Header, header_key
from shopclerk.core.text import one_line, shorten

_UNPRICED = N_("Products that have no price, and so can't be bought: {count}.")
_KEPT_VARIANTS = N_("Variants that the file doesn't have, and that stay: {count}.")
_NO_OPTION_PRICES = Translatable(
    "The file doesn't say what each option costs, so products with options have no price."
)
_ONLY_CODES = {
    "categories": (N_("These categories have only codes, and are left out: {codes}."), "--category"),
    "brands": (N_("These brands have only codes, and are left out: {codes}."), "--brand"),
}


class ImportPlan:
    """Reads the catalog only when `listings` is iterated, which a load does once it holds the catalog."""

    def __init__(
        self,
        deps: ProposalDeps,
        uploads: Uploads,
        source: SourceFile,
        file: ProductFile,
        choices: ImportOptions,
    ) -> None:
        self._deps, self._uploads, self._source, self._file = deps, uploads, source, file
        self._choices = choices
        self.report = ImportReport(format=file.format.title, updates_only=file.updates_only)
        self.reader = file.new_reader()
        self.promotion_review = PromotionReview(deps.changes.prices, keep=choices.approved != "overwrite")
        self.seen: dict[str, None] = {}  # the ids of the products given so far
        self.made_here = MadeHere()
        self.supply = FileSupply()
        self.renamed: dict[str, str] = {}  # the new id of each stored variant whose id changes
        self._waiting = defaultdict[tuple[str, str], list[ApprovedValue]](list)  # to be uploaded
        self._differences = Differences()
        self.applied: object = None  # `last_applied`, when the pass began
        self.is_whole_catalog = False  # no earlier file is needed any more

    def listings(self) -> Iterator[MergedListing]:
        """Fills in `report` as it goes. `finish` adds the skipped rows afterwards."""
        report, keep, currency = self.report, self._choices.approved == "keep", self._deps.settings.currency
        last_import = self._uploads.last_import()
        with self._deps.database.reading() as connection:
            self.applied = last_applied(connection)
            is_stocked = has_products(connection, currency)
            approved = applied_values(connection, self._deps.listings, last_import) if is_stocked else []
            for each in approved_lines(connection, "to_upload") if approved else ():
                self._waiting[each.line.key, each.line.field].append(each)
            self.promotion_review.read(connection)
            if is_stocked:
                self.made_here.read(connection, self._deps.listings)
        by_product, theirs = defaultdict(list), dict[str, Listing]()
        for each in approved:
            by_product[each.product_id].append(each)
        merger = ListingMerger(
            self._deps.database, self._file, self.reader, self.promotion_review.sales, self._choices.replace
        )
        if is_stocked:
            given = self._file.at_least_one(merger.merged(), self.reader)
        else:
            new = self._file.listings(self.reader, every_product=self._choices.replace)
            given = (MergedListing(None, listing) for listing in new)
        has_unpriced_options, unpriced = False, 0
        has_status = FieldOverlay(self._file, self.reader).has("status")
        for merged in given:
            if old := merged.old:
                disputed = set[str]()
                self.renamed |= {was: id for id, was in merged.renamed.items()}
                if changes := by_product.get(old.product.id):
                    theirs[old.product.id] = listing = merged.new
                    for each in (each for each in changes if keep and self._lacks(merged.new, each)):
                        listing = each.put_in(listing, currency)
                    if listing is not merged.new:
                        kept = {each.line.key for each in changes if self._lacks(merged.new, each)}
                        merged = merged._replace(new=listing, costed=merged.costed - kept)
                    prices = (each for each in changes if each.line.field == "price")
                    disputed = {each.line.key for each in prices if self._lacks(merged.new, each)}
                self._differences.compare(merged, self.promotion_review.sales, self.reader.sales)
                if merged.new is not old:
                    self.promotion_review.check_product(merged, self.reader.sales, disputed)
                    left = {variant.id for variant in merged.new.product.variants}
                    report.removed_variants += [v.id for v in old.product.variants if v.id not in left]
            else:
                merged = merged._replace(new=self.made_here.adopt(merged.new, file_has_status=has_status))
                report.added.append(merged.new.product.id)
                self._differences.add_product(merged.new.product)
            product = merged.new.product
            self.seen[product.id] = None
            if product.id not in self.reader.not_sold_here:
                report.variants += len(product.variants)
                if not any(variant.priced for variant in product.variants):
                    unpriced += 1
                    if merged.new.status == "active" and len(report.unpriced) < MOST_LISTED:
                        report.unpriced.append((product.title, product.url))
            report.visible += merged.new.status == "active"
            has_unpriced_options |= len(product.variants) > 1 and not product.variants[0].priced
            yield merged
        report.products = len(self.seen)
        for listing in self.made_here.missing_from(self.seen) if self._choices.replace else ():
            theirs[listing.product.id] = listing
            yield MergedListing(listing, listing)
        self._find_absent()
        self._compare_supply(is_stocked)
        report.differences, report.difference_counts = (
            self._differences.listed(),
            {**self._differences.counts},
        )
        self.promotion_review.check_removed({*report.removed}, {*report.removed_variants})
        self._find_conflicts(approved, theirs)
        self.is_whole_catalog = not merger.matched_rows and (self._choices.replace or not report.absent)
        report.notes = [*missing_data_notes(self._source, self._file, adds=bool(report.added))]
        for template, count in ((_UNPRICED, unpriced), (_KEPT_VARIANTS, merger.kept_variants)):
            if count:
                report.notes.append(Translatable(template, count=f"{count:,}"))
        if has_unpriced_options and self._file.lacks_option_prices:
            report.notes.append(_NO_OPTION_PRICES + " If no option costs extra, give --no-surcharges.")
        report.notes += self.promotion_review.notes()

    def finish(self, connection: Connection) -> DatedSaleChanges:
        """Works out the file's dated sales, against the promotions that `connection` sees."""
        ids = None if self._choices.replace else self.seen
        sales = plan_dated_sales(connection, self.reader.sales.values(), ids, self._deps.settings.zone)
        self.report.skipped = sorted([*self.reader.skipped, *sales.skipped], key=lambda each: each.row)
        return sales

    def _lacks(self, listing: Listing | None, approved: ApprovedValue) -> bool:
        """Not if it has a later change, or an undo, that was waiting to be uploaded."""
        later = self._waiting.get((approved.line.key, approved.line.field), ())
        return not any(each.is_in(listing) for each in (approved, *later))

    def _compare_supply(self, is_stocked: bool) -> None:
        if is_stocked:
            self.supply = FileSupply.read(self._deps, self._source)
        for one in self.supply.changes:
            if not one.approved_in or self._choices.approved != "keep":
                old = "" if one.before is None else str(one.before)
                self._differences.add(one.field, one.item.name, old, str(one.after))

    def _find_absent(self) -> None:
        with self._deps.database.reading() as connection:
            shops = select(products.c.id, products.c.title).where(LIVE).order_by(products.c.position)
            found = connection.execute(shops)
            absent = {
                id: title for id, title in found if id not in self.seen and id not in self.made_here.listings
            }
        self.report.absent = len(absent)
        if not absent or not self._choices.replace:
            return
        self.report.removed = list(absent)
        for title in absent.values():
            self._differences.add("removed", title)
        # Whatever part of the file wasn't read may hold the products that seem to be missing from it.
        if self._file.orphan_rows:
            raise self._file.would_delete(self._file.orphan_rows[0])
        if sheets := other_sheets(self._source):
            raise BadInput(
                'Replacing the catalog would delete the products on the worksheet "{name}", which is '
                "not read, so nothing was imported. Put all the products on one worksheet.",
                name=sheets[0],
            )

    def _find_conflicts(self, approved: list[ApprovedValue], theirs: dict[str, Listing]) -> None:
        touched = (each for each in approved if self._choices.replace or each.product_id in theirs)
        listed = ((each, theirs.get(each.product_id)) for each in touched)
        self.report.conflicts = [each.conflict(new) for each, new in listed if self._lacks(new, each)]
        self.report.conflicts += [*self.promotion_review.conflicts, *self.supply.conflicts]
        self.report.below_floor = self.promotion_review.below_floor


def has_products(connection: Connection, currency: str) -> bool:
    """Whether there is anything for a file to update. Products in another currency can only be replaced."""
    return bool(connection.scalar(select(products.c.currency).where(LIVE).limit(1)) == currency)


def missing_data_notes(source: SourceFile, file: ProductFile, adds: bool) -> Iterator[str]:
    """What cards will be without, and how to supply it. `adds`: whether the file has a new product."""
    answers, headers = file.answers, source.sheet.headers
    if not source.choices.encoding and source.table.encoding.startswith("cp"):
        name = source.table.encoding.upper()
        note = Translatable("The file is not UTF-8, and was read as {encoding}.", encoding=name)
        yield note + " If its words look wrong, give --encoding NAME."
    needs_links = adds and "url" not in headers
    if needs_links and not answers.product_url and not source.settings.product_url:
        note = Translatable("The file has no links to product pages.")
        yield note + " Give --product-url, like https://shop.example/p/{id}."
    elif needs_links and answers.product_url.startswith("/"):
        note = Translatable("Links to product pages will work on your own site only.")
        yield note + " Give its address with --site."
    if file.survey.relative_picture and not answers.image_base and file.survey.relative_picture[0] != "/":
        example = shorten(one_line(file.survey.relative_picture[:200]), 60)
        how = "your site with --site, or their folder" if source.format.image_base else "their folder"
        yield Translatable(
            'Pictures are left out, as the file has only their names, like "{name}". {advice}',
            name=example,
            advice=f"Give {how} with --image-base.",
        )
    for kind, codes in file.survey.codes.items():
        if unnamed := [code for code in codes if not getattr(answers, kind).get(code)]:
            template, option = _ONLY_CODES[kind]
            yield Translatable(template, codes=_some(unnamed)) + f" Name each with {option} CODE=NAME."
    if others := other_sheets(source):
        yield Translatable(
            'Only the worksheet "{name}" is read, and not {others}.',
            name=source.header.part,
            others=_some(others),
        )
    if source.format is plain.FORMAT and (unread := unread_columns(source)):
        note = Translatable("These columns are not read: {names}.", names=_some(unread))
        yield note + " To show one, use --map spec:NAME=COLUMN."


def unread_columns(source: SourceFile) -> list[str]:
    read = {*source.sheet.positions.values(), *supply_places(source).values()}
    return [one_line(name) for at, name in enumerate(source.header.cells) if at not in read and name.strip()]


def other_sheets(source: SourceFile) -> list[str]:
    """The worksheets that are not read, and that seem to have products too, in whatever format."""
    if source.table.suffix != ".xlsx":
        return []
    read = {header_key(name) for name in source.sheet.headers.values()}

    def has_products(header: Header) -> bool:
        named = any(f.layout.fields_in(header) & {"title", "sku", "price"} for f in FORMATS.values())
        return named or len(read.intersection(map(header_key, header.cells))) > 1

    others = (header for header in source.table.headers() if header.part != source.header.part)
    return list({header.part: None for header in others if has_products(header)})


def _some(names: list[str]) -> str:
    return ", ".join(shorten(name, 30) for name in names[:30]) + (", …" if len(names) > 30 else "")

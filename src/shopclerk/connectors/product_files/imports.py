"""Importing products, for the command and the portal alike. Its methods block, so call them in a thread."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, select

from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.commerce.proposals import NEW_PRODUCT, ProposalDeps, read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.purchasing import move_stated
from shopclerk.commerce.sales import link_order_lines
from shopclerk.connectors.product_files.approved import applied_values, last_applied
from shopclerk.connectors.product_files.differences import record_import
from shopclerk.connectors.product_files.exporting import ExportFile, export_changes
from shopclerk.connectors.product_files.merging import MergedListing
from shopclerk.connectors.product_files.new_products import export_new_products
from shopclerk.connectors.product_files.plan import ImportPlan, has_products
from shopclerk.connectors.product_files.products import ProductFile, StoredProduct
from shopclerk.connectors.product_files.recognising import OrdersNotProducts, check_sheet
from shopclerk.connectors.product_files.source import SourceFile
from shopclerk.connectors.product_files.supply import FileSupply
from shopclerk.connectors.product_files.types import ImportOptions, ImportProgress, ImportReport, ImportStep
from shopclerk.connectors.product_files.uploads import Upload, Uploads
from shopclerk.core.errors import BadInput, Busy, ShopclerkError
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_, Translatable
from shopclerk.core.machines import FolderEdits
from shopclerk.core.settings import Settings
from shopclerk.core.sheets import open_table


class ImportQuestion(BadInput):
    """The import stored nothing, as a person must first decide about something in `report`."""

    def __init__(self, message: str, report: ImportReport) -> None:
        super().__init__(message)
        self.report = report


class WouldOverwrite(ImportQuestion):
    def __init__(self, report: ImportReport) -> None:
        super().__init__(
            Translatable("The file lacks changes that were approved here, so nothing was imported.")
            + " Import with --keep-approved to keep them, or with --yes to overwrite them.",
            report,
        )
        self.conflicts = report.conflicts


class WouldGoBelowFloor(ImportQuestion):
    def __init__(self, report: ImportReport) -> None:
        super().__init__(
            Translatable("Some items would sell below their price floor, so nothing was imported.")
            + " Correct the file, undo their promotion, or accept it with --below-floor.",
            report,
        )


class ProductImports:
    def __init__(self, folder: Path, deps: ProposalDeps, synced: bool | None = None) -> None:
        """`synced`: whether the catalog mirrors a platform. Unless told, it does if the shop has one."""
        self.folder, self.deps = folder, deps
        self.synced = bool(deps.settings.platform.name) if synced is None else synced
        self.uploads = Uploads(deps.database, folder / "data" / "imports")

    def open(self, path: Path, choices: ImportOptions) -> "ProductImport":
        # Read anew, so that what one import remembers serves the next with no restart.
        saved = Settings.read(self.folder)
        fresh = {name: getattr(saved, name) for name in ("imports", "url")}
        settings = self.deps.settings.model_copy(update=fresh)
        table = open_table(path, settings.currency, settings.encodings, choices.encoding)
        return ProductImport(self, SourceFile(table, settings, choices, self._shop_products))

    def holds_orders(self, path: Path, *, is_said_to: bool) -> bool:
        """Whether it is an order file. What the person said stands, unless its headers show otherwise."""
        try:
            source = self.open(path, ImportOptions()).source
            check_sheet(source.sheet, source.format, source.answers.columns, source.settings.currency, False)
        except BadInput as error:
            return is_said_to or isinstance(error, OrdersNotProducts)
        return is_said_to and source.format.key == "plain"

    def require_unsynced(self) -> None:
        if self.synced:
            raise BadInput(
                "This shop's products come from its platform, and the next sync would undo an import, so "
                "nothing was imported. Change them on the platform and run `shopclerk sync`. To use files "
                "instead, remove [platform] from shop.toml."
            )

    def _shop_products(self) -> dict[str, StoredProduct]:
        query = select(products.c.id, products.c.title, products.c.details["url"].as_string()).where(LIVE)
        with self.deps.database.reading() as connection:
            return {id: StoredProduct(title, url or "") for id, title, url in connection.execute(query)}

    def export(self, viewer: Principal) -> list[ExportFile]:
        """The approved changes that the shop's files don't have."""
        viewer.require("viewer")
        whole = (upload for upload in self.uploads.imported() if not upload.choices.updates_only)
        paths = ((self.uploads.path(upload), upload) for upload in whole)
        sources = ((self.open(path, u.choices).source, u.updated_at) for path, u in paths if path.exists())
        last_import = self.uploads.last_import()
        with self.deps.database.reading() as connection:
            applied = applied_values(connection, self.deps.listings, last_import)
            waiting = read_proposals(
                connection, proposals.c.status == "to_upload", proposals.c.kind == NEW_PRODUCT
            )
        files = export_changes(self.deps, applied, sources)
        return [*files, *export_new_products(waiting, self._newest_format() if waiting else "")]

    def _newest_format(self) -> str:
        for upload in (one for one in self.uploads.imported() if not one.choices.updates_only):
            with suppress(BadInput):
                return self.open(self.uploads.path(upload), upload.choices).source.format.key
        return ""


class ProductImport:
    """The import of one file."""

    def __init__(self, imports: ProductImports, source: SourceFile) -> None:
        self.source = source
        self._imports, self._deps, self._choices = imports, imports.deps, source.choices
        self._file: ProductFile | None = None

    def file(self, progress: ImportProgress = lambda step: None) -> ProductFile:
        if not self._file:
            with self._deps.database.reading() as connection:
                may_update = has_products(connection, self._deps.settings.currency)
            self._file = self.source.read(progress, may_update)
        return self._file

    def preview(self) -> ImportPlan:
        """A plan for showing the first listings. It ignores `replace`, so removals can't make it fail."""
        choices = replace(self._choices, replace=False)
        return ImportPlan(self._deps, self._imports.uploads, self.source, self.file(), choices)

    def dry_run(self, progress: ImportProgress) -> ImportReport:
        """What `run` would do. It stores nothing."""
        plan = self._plan(progress)
        compared = self._listings(plan, progress, "comparing")
        changed = {each.old.product.id for each in compared if each.old and each.old != each.new}
        with self._deps.database.reading() as connection:
            sales = plan.finish(connection)
        changed |= {each.product_id for each in (*sales.new, *sales.gone, *plan.promotion_review.ended)}
        changed |= {each.item.product_id for each in plan.supply.changes}
        plan.report.skipped += [x for x in plan.supply.skipped if x.row not in plan.supply.unmatched]
        changed -= set(plan.report.added)
        plan.report.changed = [id for id in plan.seen if id in changed]
        return plan.report

    def run(
        self,
        by: Principal,
        progress: ImportProgress,
        upload: Upload | None = None,
        shown: ImportReport | None = None,
    ) -> ImportReport:
        """All of the file goes in, or none of it. `upload` is the shop's copy of it, if there is one yet.

        `shown` is what the person saw before saying yes. That covers nothing which has come up since.
        """
        by.require("approver")
        plan, uploads = self._plan(progress), self._imports.uploads
        if not (copy := upload):
            with self.source.table.path.open("rb") as content:
                copy = uploads.add(self.source.table.path.name, content)

        def check() -> None:
            self._require_answers(plan.report, shown or (upload and upload.report) or plan.report)
            self._remember_answers(plan.report)
            progress(ImportStep("indexing"))

        try:
            self._deps.catalog.load(
                (merged.new for merged in self._listings(plan, progress, "storing")),
                replace=self._choices.replace,
                check=check,
                switching=partial(self._switching, by, plan, copy),
            )
        except ShopclerkError:
            if not upload:
                uploads.remove(copy)
            raise
        link_order_lines(self._deps.database)
        supply = FileSupply.read(self._deps, self.source)  # again, now that the new products are there
        supply.store(self._deps, {*plan.report.conflicts} if self._choices.approved == "overwrite" else ())
        if supply.skipped:
            plan.report.skipped += supply.skipped
            uploads.update(replace(copy, state="imported"), report=plan.report)
        uploads.tidy(only_newest=plan.is_whole_catalog and not self.file().updates_only)
        return plan.report

    def _plan(self, progress: ImportProgress) -> ImportPlan:
        self._imports.require_unsynced()
        if self.file(progress).updates_only and self._choices.replace:
            raise BadInput(
                Translatable(
                    "This file has no names or no prices, so it can update products but can't be the whole "
                    "catalog."
                )
                + " Import it without --replace."
            )
        return ImportPlan(self._deps, self._imports.uploads, self.source, self.file(), self._choices)

    def _listings(
        self, plan: ImportPlan, progress: ImportProgress, step: Literal["comparing", "storing"]
    ) -> Iterator[MergedListing]:
        for count, merged in enumerate(plan.listings(), 1):
            yield merged
            if not count % 500:
                progress(ImportStep(step, count, len(self.file().survey.last_rows)))

    def _require_answers(self, report: ImportReport, shown: ImportReport) -> None:
        if {*report.removed} - {*shown.removed} or {*report.removed_variants} - {*shown.removed_variants}:
            raise ImportQuestion(
                N_(
                    "The catalog has changed since this file was checked, and the import would remove more "
                    "than it said, so nothing was imported. Look at what it would do now."
                ),
                report,
            )
        if report.conflicts and (self._choices.approved == "ask" or {*report.conflicts} - {*shown.conflicts}):
            raise WouldOverwrite(report)
        is_accepted = self._choices.below_floor and {*report.below_floor} <= {*shown.below_floor}
        if report.below_floor and not is_accepted:
            raise WouldGoBelowFloor(report)

    @contextmanager
    def _switching(
        self, by: Principal, plan: ImportPlan, upload: Upload, connection: Connection
    ) -> Iterator[None]:
        """All else that an import changes, in the transaction that switches its products in."""
        steps, report = self._deps.proposals.steps(connection), plan.report
        if last_applied(connection) != plan.applied:
            raise Busy(N_("A change was approved while the file was being read. Nothing changed; try again."))
        yield
        plan.made_here.settle(connection, plan.seen, updates_only=self.file().updates_only)
        move_stated(connection, plan.renamed | plan.made_here.renamed)
        plan.promotion_review.end(connection, by)
        sales = plan.finish(connection)
        sales.store(connection)
        closed = steps.match_uploads()
        waiting = read_proposals(
            connection, proposals.c.id.in_(sales.uploaded), proposals.c.status == "to_upload"
        )
        closed += [steps.mark_uploaded(by, proposal) for proposal in waiting]
        report.notes += [
            Translatable("The file has the approved change {id}, which now counts as applied.", id=p.id)
            for p in closed
        ]
        record_import(connection, self._deps.settings, by, upload.name, report)
        report.added, report.removed = [], []  # they may be as long as the catalog
        choices = replace(
            self._choices,
            answers=self.source.answers.model_dump(),
            complete=True,
            updates_only=self.file().updates_only,
        )
        self._imports.uploads.update_in(connection, upload, state="imported", choices=choices, report=report)

    def _remember_answers(self, report: ImportReport) -> None:
        """The import can do without this, so a failure here doesn't stop it."""
        try:
            FolderEdits(self._deps.database, self._imports.folder).save(self.source.to_remember())
        except BadInput as error:
            report.notes.append(Translatable("Your answers were not remembered. {reason}", reason=str(error)))

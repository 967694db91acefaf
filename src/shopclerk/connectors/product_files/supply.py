"""A product file's columns for supplier, lead time and units on order, in whatever format it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from shopclerk.commerce.proposals import ProposalDeps
from shopclerk.commerce.purchasing import (
    SUPPLY_COLUMNS,
    SupplyChange,
    store_supply,
    supply_changes,
    supply_columns,
)
from shopclerk.connectors.product_files.source import SourceFile
from shopclerk.connectors.product_files.types import Conflict
from shopclerk.core.languages.translation import Translatable
from shopclerk.core.sheets import SkippedRow


def supply_places(source: SourceFile) -> dict[str, int]:
    """Without any column that the import reads as something else."""
    found, taken = supply_columns(source.header.cells), set(source.sheet.positions.values())
    return {field: at for field, at in found.items() if field in SUPPLY_COLUMNS and at not in taken}


@dataclass(frozen=True)
class FileSupply:
    """The file's terms against the catalog as it is now, which before the import lacks its new products."""

    changes: Sequence[SupplyChange] = ()
    skipped: Sequence[SkippedRow] = ()
    unmatched: Collection[int] = ()  # the rows among those that name no product

    @classmethod
    def read(cls, deps: ProposalDeps, source: SourceFile) -> "FileSupply":
        if not (places := supply_places(source)):
            return cls()
        names = {field: at for field, at in source.sheet.positions.items() if field in ("id", "sku", "title")}
        rows = source.table.rows(source.header, places | names, [])
        with deps.database.reading() as connection:
            changes, sheet = supply_changes(deps.changes.stock.sales.reader(connection), rows)
        only = Translatable("Only its supplier, lead time and units on order were left out.")
        skipped = [
            SkippedRow(number, Translatable(why.template, **why.values) + " " + only)
            for number, why in sheet.refused.items()
        ]
        return cls(changes, skipped, sheet.unmatched)

    @property
    def conflicts(self) -> list[Conflict]:
        return [_conflict(one) for one in self.changes if one.approved_in]

    def store(self, deps: ProposalDeps, overwrite: Collection[Conflict]) -> None:
        """An approved value stays, unless the person was shown it and chose the file's."""
        wanted = (one for one in self.changes if not one.approved_in or _conflict(one) in overwrite)
        store_supply(deps.database, wanted)


def _conflict(change: SupplyChange) -> Conflict:
    values = {"approved": str(change.before), "in_file": str(change.after)}
    return Conflict(proposal=change.approved_in, item=change.item.name, field=change.field, **values)

"""A product file's columns for supplier, lead time and units on order, in whatever format it is."""

from shopclerk.commerce.proposals import ProposalDeps
from shopclerk.commerce.purchasing import SUPPLY_COLUMNS, import_supply, supply_columns
from shopclerk.connectors.product_files.source import SourceFile
from shopclerk.core.languages.translation import Translatable
from shopclerk.core.sheets import SkippedRow


def supply_places(source: SourceFile) -> dict[str, int]:
    """Without any column that the import reads as something else."""
    found, taken = supply_columns(source.header.cells), set(source.sheet.positions.values())
    return {field: at for field, at in found.items() if field in SUPPLY_COLUMNS and at not in taken}


def import_supply_columns(deps: ProposalDeps, source: SourceFile) -> list[SkippedRow]:
    """Once the file's products are in the catalog. Returns the rows whose terms could not be used."""
    if not (places := supply_places(source)):
        return []
    names = {field: at for field, at in source.sheet.positions.items() if field in ("sku", "title")}
    rows = source.table.rows(source.header, places | names, [])
    only = Translatable("Only its supplier, lead time and units on order were left out.")
    return [
        SkippedRow(number, Translatable(why.template, **why.values) + " " + only)
        for number, why in import_supply(deps.database, deps.changes.stock.sales, rows).items()
    ]

"""`import products`, `export` and `search`."""

import gc
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shopclerk.cli.common import AsJson, Encoding, cli_user, flag, open_shop, read_pairs, run_async
from shopclerk.cli.output import MAX_LISTED, echo, echo_err, echo_skipped, pluralize, print_json, progress_bar
from shopclerk.core.errors import BadInput
from shopclerk.core.text import shorten

if TYPE_CHECKING:
    from shopclerk.connectors.product_files.imports import ProductImports
    from shopclerk.connectors.product_files.types import (
        ImportOptions,
        ImportProgress,
        ImportReport,
        ImportStep,
    )
    from shopclerk.shop import Shop

DryRun = Annotated[bool, flag("--dry-run", "Say what would change, and store nothing.")]
KeepApproved = Annotated[bool, flag("--keep-approved", "Keep approved changes that the source lacks.")]
OverwriteApproved = Annotated[bool, flag("--yes", "Overwrite approved changes that the source lacks.")]
BelowFloor = Annotated[bool, flag("--below-floor", "Accept that items go below their floor.")]
Once = Annotated[bool, flag("--once", "Don't read this URL again on a schedule.")]


def _pairs(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help} Give it once for each.")


def import_products(
    ctx: typer.Context,
    file: Annotated[
        str,
        typer.Argument(help="CSV, TSV, XLSX, XLS, JSON Lines or an XML feed, gzipped or not, or its URL."),
    ],
    dry_run: DryRun = False,
    replace_all: Annotated[bool, flag("--replace", "Remove products that the file doesn't have.")] = False,
    columns: Annotated[
        list[str] | None, _pairs("--map", "FIELD=COLUMN", "A column that it can't tell.")
    ] = None,
    suggest: Annotated[
        bool, flag("--suggest-columns", "Have a model propose the columns, for you to confirm.")
    ] = False,
    site: Annotated[str, typer.Option(metavar="URL", help="Your site, for links and pictures.")] = "",
    product_url: Annotated[
        str, typer.Option(metavar="URL", help="A product's page, with {id} or {sku}.")
    ] = "",
    image_base: Annotated[str, typer.Option(metavar="URL", help="What goes before a picture's name.")] = "",
    categories: Annotated[list[str] | None, _pairs("--category", "CODE=NAME", "A category's name.")] = None,
    brands: Annotated[list[str] | None, _pairs("--brand", "CODE=NAME", "A brand's name.")] = None,
    currency: Annotated[str, typer.Option(help="Of a Korean platform's file that isn't in KRW.")] = "",
    dates: Annotated[str, typer.Option(help="dmy or mdy, if the sale dates are ambiguous.")] = "",
    no_surcharges: Annotated[
        bool, flag("--no-surcharges", "No option in a Cafe24 or Etsy file costs extra.")
    ] = False,
    encoding: Encoding = "",
    keep: KeepApproved = False,
    yes: OverwriteApproved = False,
    below_floor: BelowFloor = False,
    once: Once = False,
    as_json: AsJson = False,
) -> None:
    """Add and update products from your platform's export, a Google or Naver feed, or your own sheet.

    It all goes in, or none of it does. Columns, addresses and names are remembered for the next import.
    """
    from shopclerk.connectors.product_files.types import ImportOptions
    from shopclerk.connectors.site import scratch_folder

    answers = {
        "product_url": product_url,
        "image_base": image_base,
        "currency": currency,
        "dates": dates,
        "no_surcharges": no_surcharges,
    }
    named = {"columns": columns, "categories": categories, "brands": brands}
    choices = ImportOptions(
        site=site,
        encoding=encoding,
        answers={k: v for k, v in answers.items() if v} | {k: read_pairs(v) for k, v in named.items() if v},
        replace=replace_all,
        approved="keep" if keep else "overwrite" if yes else "ask",
        below_floor=below_floor,
    )
    with open_shop(ctx) as shop, scratch_folder() as folder:
        path = Path(file)
        if re.match("https?://", file, re.IGNORECASE):
            path, choices = _download(shop, file, folder, choices, once)
        if suggest:
            choices = _with_suggested_columns(shop, path, choices, dry_run)
        report, choices = run_import(shop.site.imports, path, choices, dry_run)
    print_report(report, choices, shop, dry_run, as_json)


def _with_suggested_columns(
    shop: "Shop", path: Path, choices: "ImportOptions", dry_run: bool
) -> "ImportOptions":
    """A dry run needs no yes, as it stores nothing."""
    samples, given = (
        shop.site.imports.open(path, choices).source.samples(),
        choices.answers.get("columns", {}),
    )
    suggested = run_async(shop.column_suggester.suggest(samples))
    columns = {f: name for f, name in suggested.items() if f not in given and name not in given.values()}
    if not columns:
        raise BadInput("The model found no column that it could name. Name them with --map FIELD=COLUMN.")
    for field, name in columns.items():
        echo_err(f"{field:>12} = {name}  ({shorten(', '.join(cell or '–' for cell in samples[name]), 60)})")
    if not dry_run and not _is_confirmed("Import with these columns?"):
        options = shlex.join(
            word for field, name in (given | columns).items() for word in ("--map", f"{field}={name}")
        )
        raise BadInput(f"Nothing was imported. Correct these if need be, and import with: {options}")
    return replace(choices, answers=choices.answers | {"columns": given | columns})


def _is_confirmed(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question, err=True)


def _download(
    shop: "Shop", address: str, folder: Path, choices: "ImportOptions", once: bool
) -> "tuple[Path, ImportOptions]":
    """The feed's file, and the options with the settings that follow it."""
    shop.site.imports.require_unsynced()
    with import_progress():
        path, fresh = run_async(shop.site.download(address, folder))
    fresh = fresh.model_copy(update={"replace": choices.replace, "encoding": choices.encoding})
    return path, replace(choices, settings={} if once else fresh.as_changes(shop.settings.fresh))


def print_report(
    report: "ImportReport",
    choices: "ImportOptions",
    shop: "Shop",
    dry_run: bool,
    as_json: bool,
    source: str = "file",
    **more_json: int,
) -> None:
    from shopclerk.core.machines import GUIDE_FILE

    if as_json:
        wanted = ["products", "variants", "visible", "skipped"]
        if dry_run:
            wanted += ["added", "changed", "removed", "removed_variants", "conflicts", "below_floor"]
        print_json({name: value for name, value in asdict(report).items() if name in wanted} | more_json)
    else:
        _print_summary(report, dry_run, source)
        if report.visible and not dry_run and not (shop.folder / GUIDE_FILE).exists():
            echo('To find products by need, as in "my feet get cold", set a model and run: shopclerk guide')
    _print_warnings(report.with_signs(shop.settings.currency, shop.settings.locale), choices, dry_run, source)
    if "fresh.url" in choices.settings and not dry_run:
        echo_err("`shopclerk serve` reads this address again on the schedule under [fresh] in shop.toml.")


def run_import(
    imports: "ProductImports",
    file: Path,
    choices: "ImportOptions",
    dry_run: bool,
    shown: "ImportReport | None" = None,
) -> "tuple[ImportReport, ImportOptions]":
    """Asks in the terminal where it must. Returns the report, and the options with those answers."""
    from shopclerk.connectors.product_files.imports import WouldGoBelowFloor, WouldOverwrite

    gc.set_threshold(100_000)  # an import makes millions of objects, and hardly a cycle among them
    try:
        with import_progress() as progress:
            opened = imports.open(file, choices)
            report = opened.dry_run(progress) if dry_run else opened.run(cli_user(), progress, shown=shown)
            return report, choices
    except (WouldOverwrite, WouldGoBelowFloor) as question:
        settings = imports.deps.settings
        _print_questions(question.report.with_signs(settings.currency, settings.locale))
        if not sys.stdin.isatty():
            raise
        if isinstance(question, WouldGoBelowFloor):
            typer.confirm("Sell these below their floor?", err=True, abort=True)
            choices = replace(choices, below_floor=True)
        elif typer.confirm("Keep the approved values, and import the rest?", err=True):
            choices = replace(choices, approved="keep")
        else:
            typer.confirm("Overwrite them with the file's?", err=True, abort=True)
            choices = replace(choices, approved="overwrite")
        return run_import(imports, file, choices, dry_run, question.report)


def export_changes(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")] = Path(),
) -> None:
    """Write approved changes as files in the format that their products were imported from."""
    from shopclerk.connectors.product_files.imports import ProductImports

    with open_shop(ctx) as shop:
        exports = ProductImports(shop.folder, shop.proposal_deps).export(cli_user())
    for export in exports:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / export.name).write_bytes(export.content)
        echo(f"Wrote {folder / export.name} (changes: {export.changes:,}). {export.advice}")
        for reason, count in export.reasons:
            echo(f"  {count:,}: {reason}")
    if not exports:
        echo("There is no approved change that your files don't have.")


def search(
    ctx: typer.Context,
    query: str,
    max_price: Annotated[str, typer.Option(metavar="N", help="In the shop's currency.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1000)] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the catalog as a customer would."""
    from shopclerk.catalog.query import Query, results_to_json
    from shopclerk.core.money import Money

    with open_shop(ctx) as shop:
        asked = Query(text=query, max_price=_amount(max_price), limit=limit)
        results = run_async(shop.catalog.search(asked))
    found, settings = results_to_json(results), shop.settings
    if as_json:
        print_json(found)
        return
    for row in found["results"]:
        price = Money.of(row["price"], settings.currency).format(settings.locale) if row["price"] else "-"
        echo(f"{price:>12}  {row['title']}  ({row['id']}){'  [related]' if row.get('related') else ''}")
    echo(f"{len(results.hits)} of {results.total} shown." if results.total else "No products match.")


def _amount(text: str) -> Decimal | None:
    if text and not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,6})?", text):
        raise BadInput(f'--max-price "{text}" is not an amount. Write digits only, like 50 or 49.99.')
    return Decimal(text) if text else None


@contextmanager
def import_progress() -> Iterator["ImportProgress"]:
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn

    name, count = TextColumn("{task.description}"), TextColumn("{task.fields[count]}")
    with progress_bar(name, BarColumn(), count, TimeElapsedColumn()) as bar:
        tasks = {"reading": bar.add_task("Reading", total=None, count="")}

        def show(step: "ImportStep") -> None:
            if step.name not in tasks:
                bar.remove_task(tasks.popitem()[1])
                tasks[step.name] = bar.add_task(step.name.title(), total=step.total or None, count="")
            count = f"{step.done:,} of {step.total:,}" if step.total else f"{step.done:,} rows"
            bar.update(
                tasks[step.name],
                total=step.total or None,
                completed=step.done,
                count=count if step.done else "",
            )

        yield show


def _print_summary(report: "ImportReport", dry_run: bool, source: str) -> None:
    counts = f"{pluralize(report.products, 'product')} ({pluralize(report.variants, 'variant')})"
    if dry_run:
        echo(
            f"Nothing was stored. The {source} has {counts}; customers would see {report.visible:,} of them."
        )
        for what, ids in (("add", report.added), ("change", report.changed), ("remove", report.removed)):
            echo(f"It would {what} {len(ids):,}" + (f": {_first_few(ids)}" if ids else "."))
    elif report.updates_only:
        echo(f"Updated {counts}. What the file has no column for is as it was.")
    else:
        echo(f"Imported {counts}. Customers see {report.visible:,} of them.")
    if gone := report.removed_variants:
        verb = "It would remove" if dry_run else "Removed"
        variants = pluralize(len(gone), "variant")
        echo(f"{verb} {variants} that their products' rows no longer have: {_first_few(gone)}")
    echo(f"Format: {report.format}.")
    if source == "site":  # its owner never sees the rows, and these products are imported
        echo_skipped([skip.reason for skip in report.skipped], "values")
    else:
        echo_skipped([f"Skipped row {skip.row}: {skip.reason}" for skip in report.skipped])


def _print_warnings(report: "ImportReport", choices: "ImportOptions", dry_run: bool, source: str) -> None:
    for note in report.notes:
        echo_err(note)
    if dry_run:
        _print_questions(report)
    elif report.conflicts:
        kept = sum(c.in_file is not None for c in report.conflicts) if choices.approved == "keep" else 0
        overwritten = len(report.conflicts) - kept
        echo_err(f"Approved changes that the {source} lacks: {kept} kept, {overwritten} overwritten.")
    if report.below_floor and not dry_run:
        echo_err(f"Variants that sell below their price floor, as you accepted: {len(report.below_floor):,}.")
    if report.absent and not dry_run and not report.updates_only:
        fate = "were removed" if choices.replace else "were kept. Import with --replace to remove them"
        echo_err(f"{report.absent:,} of the shop's products are not in this {source} and {fate}.")


def _print_questions(report: "ImportReport") -> None:
    for each in report.conflicts[:MAX_LISTED]:
        theirs = "would remove it either way" if each.in_file is None else f'has "{each.in_file}"'
        line = f'{each.item}: {each.field} "{each.approved}" was approved, but the file {theirs}.'
        if each.if_kept:
            line += f" Keeping {each.proposal} makes that {each.if_kept}; overwriting ends it for this item."
        echo_err(line)
    for item in report.below_floor[:MAX_LISTED]:
        echo_err(f"{item.item} would sell for {item.price}, below its floor of {item.floor}.")
    if max(len(report.conflicts), len(report.below_floor)) > MAX_LISTED:
        total = len(report.conflicts) + len(report.below_floor)
        echo_err(f"There are {total:,} in all; --dry-run --json lists every one.")


def _first_few(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + (", …" if len(ids) > 5 else "")

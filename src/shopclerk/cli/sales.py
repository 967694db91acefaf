"""`import orders`, `metrics` and `digest`."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from shopclerk.cli.common import AsJson, Encoding, ModelChoice, cli_user, open_shop, read_pairs, run_async
from shopclerk.cli.output import (
    echo,
    echo_err,
    echo_skipped,
    pluralize,
    print_json,
    print_result,
    progress_bar,
)
from shopclerk.core.errors import BadInput

if TYPE_CHECKING:
    from shopclerk.commerce.reports.service import Report
    from shopclerk.commerce.sales.figures import SalesSummary
    from shopclerk.commerce.sales.periods import Period
    from shopclerk.core.settings.commerce import StatusMeaning
    from shopclerk.shop import Shop

FirstDay = Annotated[str, typer.Option("--from", metavar="DATE", help="The first day, like 2025-01-01.")]
LastDay = Annotated[str, typer.Option("--to", metavar="DATE", help="The last day, which is included.")]


def import_orders(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A Shopify order export or a sheet of order lines; may be .gz.")
    ],
    mapped: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=COLUMN", help="A column that it can't tell. It is remembered."),
    ] = None,
    dates: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read dates such as 01/02/2025.")
    ] = None,
    status: Annotated[
        list[str] | None,
        typer.Option(metavar="STATUS=MEANING", help='Such as "Lost=cancelled". It is remembered.'),
    ] = None,
    total_includes: Annotated[
        str,
        typer.Option(
            metavar="LIST", help='Which of discount,tax,shipping the lines\' totals include, or "nothing".'
        ),
    ] = "",
    prefer: Annotated[
        Literal["file", "shop"] | None,
        typer.Option(help="Whose version stands, of an order that the shop already has."),
    ] = None,
    encoding: Encoding = "",
    as_json: AsJson = False,
) -> None:
    """Add all of a file's orders, or none. An order that the shop already has is brought up to date."""
    from rich.progress import MofNCompleteColumn, Progress

    from shopclerk.connectors.order_files.orders import read_order_file
    from shopclerk.connectors.order_files.storing import store_order_file
    from shopclerk.core.sheets.table import SkippedRow

    answers, included = _statuses(status or []), _included(total_includes)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with (
        open_shop(ctx) as shop,
        _collector_paused(),
        progress_bar(*columns, redirect_stdout=False) as bars,
    ):
        statuses = shop.settings.sales.order_statuses | answers
        reading = bars.add_task("Reading rows", total=None)
        source = read_order_file(
            file,
            shop.settings.currency,
            shop.settings.zone,
            encodings=shop.settings.encodings,
            encoding=encoding,
            date_order=dates,
            statuses=statuses,
            total_includes=included,
            columns=read_pairs(mapped or []),
            remembered_columns=shop.settings.sales.order_columns,
            progress=lambda rows: bars.update(reading, completed=rows),
        )
        bars.update(reading, completed=source.lines, total=source.lines)
        storing = bars.add_task("Storing orders", total=len(source.orders))
        if answers:
            shop.edits.save({"sales.order_statuses": statuses})
        if source.chosen_columns:
            shop.edits.save({f"sales.order_columns.{k}": v for k, v in source.chosen_columns.items()})
        kept = store_order_file(
            shop.database, shop.settings, cli_user(), source, lambda n: bars.advance(storing, n / 2), prefer
        )
        bars.update(storing, completed=len(source.orders))
        counting = bars.add_task("Counting sales", total=len(source.orders))
        shop.sales.ledger.catch_up(lambda n: bars.advance(counting, n))
        bars.update(counting, completed=len(source.orders))

    for note in source.notes:
        echo_err(note)
    orders, lines = len(source.orders) - len(kept), source.lines - sum(len(source.rows[id]) for id in kept)
    skipped = source.skipped + [
        SkippedRow(source.rows[id].start, f"Order {id} stays as it is: {why}.") for id, why in kept.items()
    ]
    if as_json:
        print_json({"orders": orders, "lines": lines, "skipped": skipped})
        return
    echo(f"Imported {pluralize(orders, 'order')} ({pluralize(lines, 'line')}).")
    echo_skipped([f"Skipped row {skip.row}: {skip.reason}" for skip in skipped])


def _statuses(given: list[str]) -> dict[str, "StatusMeaning"]:
    from shopclerk.core.settings.commerce import STATUS_MEANINGS

    answers = {}
    for text in given:
        word, _, said = text.rpartition("=")
        meaning = next((each for each in STATUS_MEANINGS if each == said.strip().lower()), None)
        if not word.strip() or not meaning:
            raise BadInput(
                f'--status "{text[:80]}" must be STATUS=MEANING, with one of: {", ".join(STATUS_MEANINGS)}.'
            )
        answers[word.strip()] = meaning
    return answers


def _included(text: str) -> set[str] | None:
    names = {name.strip() for name in text.lower().split(",")}
    if text and names != {"nothing"} and not names <= {"discount", "tax", "shipping"}:
        raise BadInput('--total-includes takes any of discount,tax,shipping, or "nothing".')
    return names - {"nothing"} if text else None


def metrics(ctx: typer.Context, first: FirstDay = "", last: LastDay = "", as_json: AsJson = False) -> None:
    """Sales figures for some days in the shop's time zone, or for all its orders."""

    period = period_between(first, last)
    with open_shop(ctx) as shop:
        summary = run_async(shop.sales.summary(period))
    if as_json:
        print_json(_metrics_json(summary, shop.settings.currency))
    else:
        from shopclerk.agents.merchant.cards import MERCHANT_CARDS, FiguresCard
        from shopclerk.core.cards.render import Renderer

        renderer = Renderer([MERCHANT_CARDS], shop.settings.zone)
        echo("\n".join(renderer.draw(FiguresCard(summary=summary), shop.settings.locale).text()))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A file's rows form no cycles, and searching millions of them for one takes a fifth of an import."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _metrics_json(summary: "SalesSummary", currency: str) -> dict[str, Any]:
    """The same keys with or without data. A figure that is not known is null."""
    from shopclerk.commerce.sales.figures import SalesFigures, Totals
    from shopclerk.core.cards.card import to_json

    window = summary.window
    unknown = dict.fromkeys((*SalesFigures.__dataclass_fields__, *Totals.__dataclass_fields__))
    before = summary.before and to_json(summary.before) | {"period": to_json(window.before)}
    context = {"currency": currency, "period": to_json(window.known), "data": to_json(window.data)}
    figures: dict[str, Any] = unknown | (to_json(summary.now) or {}) | (to_json(summary.totals) or {})
    return figures | context | {"previous": before}


def period_between(first: str, last: str) -> "Period":
    from shopclerk.commerce.sales.periods import Period

    return Period.between(_date("--from", first), _date("--to", last))


def _date(option: str, text: str) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise BadInput(f'{option} "{text[:40]}" is not a date. Write it like 2025-01-31.') from None


def digest(ctx: typer.Context, model: ModelChoice = "", as_json: AsJson = False) -> None:
    """Write a digest of yesterday now, keep it in the portal, and e-mail it to reports.to."""
    report = run_async(_write_digest(open_shop(ctx, model)))
    print_result(as_json, report, f"{report.subject}\n\n{report.body}\n")
    echo_err(_mail_outcome(report))
    if report.problem:
        raise typer.Exit(1)


async def _write_digest(shop: "Shop") -> "Report":
    from shopclerk.commerce.reports.service import MAIL_REPORT_JOB

    async with shop:
        report = await shop.digest.run(cli_user())
        await shop.jobs.run_due(MAIL_REPORT_JOB)
        return await shop.reports.get(cli_user(), report.id)


def _mail_outcome(report: "Report") -> str:
    if report.mail == "none":
        return (
            "It is only in the portal. To have it e-mailed, set reports.to and [notify.email] in shop.toml."
        )
    if report.mail == "sent":
        refused = f" Refused: {report.problem}" if report.problem else ""
        return f"E-mailed to {', '.join(report.recipients)}.{refused}"
    if report.is_unconfirmed:
        return f"It is in the portal. {report.problem}"
    if report.problem:
        return (
            f"It is in the portal, but the e-mail failed ({report.problem}). `shopclerk serve` tries again."
        )
    return "It is in the portal, and a running worker is e-mailing it."

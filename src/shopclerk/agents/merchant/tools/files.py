"""Saving, reading and showing the conversation's files. The model names a file; the server reads it."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Annotated
from urllib.parse import urlencode

from pydantic import Field

from shopclerk.agents.merchant.cards import (
    FileChartCard,
    FilesCard,
    NamedChartCard,
    NamedTableCard,
    TableCard,
)
from shopclerk.agents.merchant.columns import column_kinds
from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.sandbox.sheets import Sheet, is_sheet, number_in, read_sheet
from shopclerk.agents.workspace import FileSummary, Folder, tidy_path
from shopclerk.commerce.sales import CUSTOMER_LABEL
from shopclerk.commerce.segments import SEES_NAMES
from shopclerk.core.cards import Button, to_json
from shopclerk.core.errors import Refusal
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, fit_records, inert, record
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

MOST_SAVED = 100_000
_SMALL, _PREVIEW = 20, 2000  # rows and characters: a file within both is quoted whole
FilePath = Annotated[str, Field(max_length=300)]
SaveAs = Annotated[FilePath, Field(description="A .csv path: writes every row there instead")]
_PAGE, _BUDGET = 50, 6000
_MOST_BARS, _MOST_DAYS = 30, 400
_DATE = re.compile(r"(?:19|20)\d\d(?:-(?:\d\d(?:-\d\d)?|W\d\d|Q\d))?")


@asynccontextmanager
async def files_of(ctx: MerchantContext) -> AsyncIterator[Folder]:
    """A round's reads run together. Entered before a tool's first `await`, this keeps those with files in
    the order of their calls, so that one can show what another saves."""
    before = ctx.shared.get("files")
    mine = ctx.shared["files"] = asyncio.get_running_loop().create_future()
    try:
        if before:
            await asyncio.wait([before])
        yield ctx.deps.workspace.of(ctx)
    finally:
        mine.cancel()


async def save(folder: Folder, path: str, columns: list[str], rows: Sequence[Iterable[object]]) -> str:
    """Writes a table and describes it to the model. Pass one row over `MOST_SAVED` if there are more."""
    if len(rows) > MOST_SAVED:
        raise Refusal("There are over {limit} rows.", limit=MOST_SAVED, hint="Narrow it, as by category.")

    def texts() -> list[list[str]]:
        return [["" if value is None else str(to_json(value)) for value in row] for row in rows]

    sheet = Sheet(columns, await asyncio.to_thread(texts))
    summary = await folder.write_table(path, sheet)
    lines = [row_line(row) for row in sheet.rows[:_SMALL]]
    whole = len(fit_records(lines, _PREVIEW)) == len(sheet.rows)
    data = fence([summary.line(), *(lines if whole else lines[:3])])
    return f"Saved. The user hasn't seen it. The file and {'all its' if whole else 'its first'} rows:\n{data}"


def row_line(row: Iterable[str], longest: int = 80) -> str:
    """A blank cell keeps its place."""
    return record(*(shorten(cell, longest).strip() or "–" for cell in row))


@tool(Effect.READS)
async def read_file(
    ctx: MerchantContext, path: FilePath = "", offset: Annotated[int, Field(ge=0, le=10**7)] = 0
) -> ToolResult:
    """A page of a table's rows or a text's lines. With no path, the list of this conversation's files."""
    async with files_of(ctx) as folder:
        if not path:
            lines = [FileSummary(stat.path, stat.size).line() for stat in reversed(await folder.list())]
            return ToolResult(_page("Files", lines[offset:], offset, len(lines)), complete=False)
        content = await folder.read(path)
    return ToolResult(await asyncio.to_thread(_read, tidy_path(path), content, offset), complete=False)


@tool(Effect.PRESENTS)
async def present_table(ctx: MerchantContext, path: FilePath, title: ShortText) -> ToolResult:
    """Show a table file, with buttons to download it as CSV, XLSX or PDF. Any other file gets a download
    button."""
    async with files_of(ctx) as folder:
        if not is_sheet(path):
            file = FileSummary(tidy_path(path), len(await folder.read(path)))
            offered = FilesCard(title=title, entry=ctx.entry, files=(file,))
            return ToolResult("Offered for download.", [offered])
        file, sheet = await _open(folder, path)
    if not sheet.rows:
        return ToolResult(
            "Not shown: it has no rows. Mend the query, or say that there are none.", complete=False
        )
    card = await table_card(ctx, title, file, sheet, ctx.entry)
    return ToolResult(f"Shown:\n{fence([file.line()])}", [card])


async def table_card(
    ctx: MerchantContext, title: str, file: FileSummary, sheet: Sheet, entry: int
) -> TableCard:
    """Staff who may see who customers are get their names in place of their labels."""
    currency = ctx.deps.settings.currency
    card = TableCard.of(title, entry, file, sheet, currency)
    if not (names := await _customer_names(ctx, (cell for row in card.rows for cell in row))):
        return card
    return replace(
        NamedTableCard.of(title, entry, file, sheet, currency),
        rows=tuple(tuple(names.get(cell, cell) for cell in row) for row in card.rows),
        segment_url="/portal/segments?"
        + urlencode({"chat": ctx.conversation_id, "file": file.path, "as_of": entry}),
        redraw=Button("redraw_file", {"path": file.path, "title": title, "entry": entry}),
    )


async def _customer_names(ctx: MerchantContext, cells: Iterable[str]) -> dict[str, str]:
    labels = set(filter(CUSTOMER_LABEL.fullmatch, cells))
    if not labels or ctx.model_reads_cards or not ctx.principal.has_role(SEES_NAMES):
        return {}
    names = await ctx.deps.segments.names(ctx.principal, labels)
    return {label: names.get(label) or ctx.translate("Unknown customer") for label in labels}


@tool(Effect.PRESENTS)
async def redraw_file(
    ctx: MerchantContext,
    path: FilePath,
    title: ShortText,
    entry: Annotated[int, Field(ge=0, le=10**9)],
    label: ShortText = "",
    value: ShortText = "",
) -> ToolResult:
    """A table or, with its two columns, a chart of the file as it was in that entry."""
    file, sheet = await _open(ctx.deps.workspace.of(ctx), path, entry)
    if label:
        return ToolResult("Shown.", [await _chart_card(ctx, title, file, sheet, entry, label, value)])
    return ToolResult("Shown.", [await table_card(ctx, title, file, sheet, entry)])


@tool(Effect.PRESENTS)
async def present_chart(
    ctx: MerchantContext,
    path: FilePath,
    title: ShortText,
    label: Annotated[ShortText, Field(description="The column that names each bar")],
    value: Annotated[ShortText, Field(description="The column of numbers")],
) -> ToolResult:
    """Show a bar for each row of a table file: up to 30, or 400 if the labels are ISO dates or months."""
    async with files_of(ctx) as folder:
        file, sheet = await _open(folder, path)
    card = await _chart_card(ctx, title, file, sheet, ctx.entry, label, value)
    return ToolResult(f"Shown:\n{fence([file.line()])}", [card])


async def _chart_card(
    ctx: MerchantContext, title: str, file: FileSummary, sheet: Sheet, entry: int, label: str, value: str
) -> FileChartCard:
    labels, values = sheet.column(label), sheet.column(value)
    cells = [(row[labels].removesuffix(" 00:00:00"), row[values]) for row in sheet.rows[: _MOST_DAYS + 1]]
    over_time = all(_DATE.fullmatch(name) for name, _ in cells)
    if not 0 < len(cells) <= (most := _MOST_DAYS if over_time else _MOST_BARS):
        hint = f"The table has {len(sheet.rows)}. Group or limit its rows first."
        raise Refusal("A chart takes 1 to {limit} rows.", limit=most, hint=hint)
    if odd := next((cell for _, cell in cells if cell and number_in(cell) is None), None):
        raise Refusal("“{value}” is not a number. Write it like 1250 or 12.50.", value=shorten(odd, 30))
    cells = sorted(cells) if over_time else cells
    names, currency = await _customer_names(ctx, (name for name, _ in cells)), ctx.deps.settings.currency
    [kind] = column_kinds(Sheet([sheet.columns[values]], [[cell] for _, cell in cells]), currency)
    again = {"path": file.path, "title": title, "entry": entry, "label": label, "value": value}
    return (NamedChartCard if names else FileChartCard)(
        title=title,
        entry=entry,
        file=file,
        label=sheet.columns[labels],
        value=sheet.columns[values],
        points=tuple((shorten(names.get(name, name), 120), number_in(cell)) for name, cell in cells),
        over_time=over_time,
        value_kind=kind,
        currency=currency,
        redraw=Button("redraw_file", again) if names else None,
    )


def text_of(path: str, content: bytes) -> str:
    try:
        if not path.lower().endswith(".pdf"):
            return content.decode()
    except UnicodeError:
        pass
    hint = "run_inference reads pictures and PDFs. A PDF's own text, if it has any, is in its .txt."
    raise Refusal("{path} is not text.", path=path, hint=hint)


async def _open(folder: Folder, path: str, as_of: int | None = None) -> tuple[FileSummary, Sheet]:
    path, content = tidy_path(path), await folder.read(path, as_of)
    sheet = await asyncio.to_thread(read_sheet, path, content)
    return FileSummary.of_table(path, len(content), sheet), sheet


def _read(path: str, content: bytes, offset: int) -> str:
    if is_sheet(path):
        sheet = read_sheet(path, content)
        longest = max(_BUDGET // 2 // len(sheet.columns), 40)
        rows = [row_line(row, longest) for row in sheet.rows[offset : offset + _PAGE]]
        page = _page("Rows", rows, offset, len(sheet.rows))
        return f"Columns:\n{fence([row_line(sheet.columns, 60)])}\n{page}"
    lines = re.findall(r".{1,500}", text_of(path, content))
    return _page("Lines", [inert(line) for line in lines[offset : offset + 4 * _PAGE]], offset, len(lines))


def _page(what: str, records: list[str], offset: int, total: int) -> str:
    if not (shown := fit_records(records, _BUDGET)):
        return f"{what}: {total} in all."
    end = offset + len(shown)
    more = f"\nThe next page is at offset {end}." if end < total else ""
    return f"{what} {offset + 1} to {end} of {total}:\n{fence(shown, budget=_BUDGET)}{more}"


TOOLS = (read_file, present_table, present_chart)

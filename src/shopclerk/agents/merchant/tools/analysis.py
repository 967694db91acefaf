"""SQL and Python on the shop's views and the conversation's files. Both write files, so they run in order."""

import asyncio
from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant import evidence
from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.sql_handles import no_rows_hint, with_ids
from shopclerk.agents.sandbox.process import MOST_PRINTED
from shopclerk.agents.sql_views.views import SQL_VIEWS
from shopclerk.agents.workspace import SandboxOutput
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, inert, record
from shopclerk.engine.tools import Effect, ShortText, ToolResult, tool

SourceCode = Annotated[str, Field(min_length=1, max_length=20_000)]
_SECONDS = 300  # the sandbox's own limit, a wait for a free place, and a first export of the views
_PREVIEWS = 2000
_MOST_PREVIEWED = 4


@tool(Effect.DRAFTS, seconds=_SECONDS, shows=False)
async def query(
    ctx: MerchantContext,
    sql: SourceCode,
    path: Annotated[ShortText, Field(description="The .csv to save it as")] = "",
) -> ToolResult:
    """One DuckDB SELECT over views and files (FROM 'costs.csv'). Saves the whole result as a file, and
    returns its first rows. Sum net_sales and units over all rows; count orders where kind = 'sale' (or
    credit_note, adjustment, cancelled); an order's status is processing, shipped, delivered, cancelled,
    returned or unknown; is_product is false for postage; country is its English name; a listings row is a
    variant, with status active, paused or archived; an id may be a 'handle'; NULL is unknown."""
    deps, folder = ctx.deps, ctx.deps.workspace.of(ctx)
    output = await deps.sandbox.query(folder, with_ids(ctx, sql), path, SQL_VIEWS, deps.views.snapshot)
    [table] = output.files.values()
    hint = no_rows_hint(sql) if table.count(b"\n") <= 1 else ""
    return await asyncio.to_thread(_result, evidence.without_text_filters(sql), output, hint)


@tool(Effect.DRAFTS, seconds=_SECONDS, shows=False)
async def run_code(ctx: MerchantContext, code: SourceCode) -> ToolResult:
    """Run Python on the files, with open() and csv, for what SQL does badly. No pandas, network or views.
    Returns what it prints; files that it writes are saved."""
    output = await ctx.deps.sandbox.run(ctx.deps.workspace.of(ctx), code)
    return await asyncio.to_thread(_result, code, output)


def _result(source: str, output: SandboxOutput, hint: str = "") -> ToolResult:
    files = list(output.files.items())
    budget = _PREVIEWS // max(len(files[:_MOST_PREVIEWED]), 1)
    parts = [_printed(output.printed), *(evidence.preview(*file, budget) for file in files[:_MOST_PREVIEWED])]
    if more := [path for path, _ in files[_MOST_PREVIEWED:]]:
        parts.append(f"Also saved: {record(shorten(', '.join(more), 500))}")
    if not any(parts):
        parts.append("It printed nothing and changed no file.")
    parts += [f"{record(path)} was read as: {record(shorten(c, 600))}" for path, c in output.sheets.items()]
    parts.append(hint)
    typed = evidence.typed_in(source, output.printed, output.files)
    # Never complete: nothing can be said of a result before it has been read.
    text = evidence.result_for_model(parts, typed, evidence.compared_in(source), read_data=output.read_data)
    return ToolResult(text, complete=False)


def _printed(text: str) -> str:
    cut = len(text) > MOST_PRINTED
    lines = inert(shorten(text, MOST_PRINTED)).splitlines()
    note = "\nThe rest was cut. Write long output to a file." if cut else ""
    return fence(lines, budget=2 * MOST_PRINTED) + note if lines else ""


_VIEWS = "; ".join(f"{name}({view.columns})" for name, view in SQL_VIEWS.items())
TOOLS = (query.offered(description=f"{query.spec.description} Views: {_VIEWS}."), run_code)

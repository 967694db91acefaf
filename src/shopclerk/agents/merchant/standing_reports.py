"""Writes a scheduled report. Every figure is the server's, and no model is called."""

import asyncio
from dataclasses import dataclass, field

from sqlalchemy import select

from shopclerk.agents.merchant.deps import MerchantDeps
from shopclerk.agents.merchant.digest_figures import DigestFigures, DigestSection, as_text
from shopclerk.agents.sandbox.sheets import Sheet, read_sheet
from shopclerk.agents.sql_views.views import SQL_VIEWS
from shopclerk.agents.workspace import Folder
from shopclerk.commerce.purchasing import PlanQuery, plan_csv
from shopclerk.commerce.requests.tables import tickets
from shopclerk.commerce.sales import Period, RankingSort, StockRow, StockView, counted_variants
from shopclerk.commerce.standing import SECTIONS, ReportSection, ScheduleTerms
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.files import csv_file
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_
from shopclerk.core.text import shorten

_READER = Principal.staff("schedule", "viewer")
_RESULT = "query.csv"
_MOST_ATTACHED = 5000  # rows
_MOST_BYTES = 4 * 1024**2
_VIEWS: dict[ReportSection, StockView] = {"out_of_stock": "out", "low_stock": "low", "slow_stock": "slow"}


async def run_saved_query(deps: MerchantDeps, sql: str) -> Sheet:
    """It sees the views and no files, as it outlives the conversation that wrote it."""
    no_files = Folder(deps.database, deps.settings.workspace, "", 0)
    output = await deps.sandbox.select(no_files, sql, _RESULT, SQL_VIEWS, deps.views.snapshot)
    if not output.read_data:
        raise Refusal("The query reads none of the shop’s data.")
    if len(output.files[_RESULT]) > _MOST_BYTES:
        raise Refusal("The query’s result is too large to send.", hint="Select fewer rows.")
    return await asyncio.to_thread(read_sheet, _RESULT, output.files[_RESULT])


async def write_scheduled(
    deps: MerchantDeps, terms: ScheduleTerms, period: Period
) -> tuple[str, dict[str, bytes]]:
    writer, parts = _Writer(deps, terms, period, DigestFigures(deps, _READER, period)), []
    for section in (*terms.sections, *([None] if terms.sql else [])):
        try:
            lines = await (writer.section(section) if section else writer.query())
        except Refusal as refusal:  # its product is gone, say. The rest still goes out
            lines = [writer.figures.translate(refusal.template, **refusal.values)]
        heading = writer.figures.translate(SECTIONS[section] if section else N_("Query"))
        subject = terms.subject if section not in (None, "digest", "open_tickets") else ""
        parts.append(DigestSection(" · ".join(filter(None, (heading, subject))), lines))
    return as_text(parts), writer.files


@dataclass(frozen=True)
class _Writer:
    deps: MerchantDeps
    terms: ScheduleTerms
    period: Period
    figures: DigestFigures
    files: dict[str, bytes] = field(default_factory=dict)

    async def section(self, name: ReportSection) -> list[str]:
        if name in _VIEWS:
            return await self._stock(name)
        if name in ("best_sellers", "worst_sellers"):
            return await self._ranking("top" if name == "best_sellers" else "bottom")
        if name == "open_tickets":
            return await self._tickets()
        if name == "digest":
            return await self.figures.attention()
        return await {"sales": self._sales, "reorder_plan": self._plan, "forecast": self._forecast}[name]()

    async def query(self) -> list[str]:
        sheet = await run_saved_query(self.deps, self.terms.sql)
        self.files[_RESULT] = csv_file(sheet.columns, sheet.rows)
        lines = [
            " · ".join(
                f"{name}: {shorten(cell, 80)}" for name, cell in zip(sheet.columns[:8], row, strict=False)
            )
            for row in sheet.rows[: self.terms.rows]
        ]
        return self._listed(lines, len(sheet.rows))

    async def _sales(self) -> list[str]:
        summary, text = await self.deps.sales.summary(self.period, self.terms.scope), self.figures
        if not summary.window.data:
            raise Refusal("No sales data: no orders have been imported.")
        lines = text.sales_lines(summary)
        if totals := summary.now:
            more = {"units": totals.units, "average": totals.average_order_value, "margin": totals.margin}
            line = N_("Units sold {units}, average order {average}, gross margin {margin}.")
            lines.insert(
                1, text.translate(line, **{name: text.written(value) for name, value in more.items()})
            )
        return lines

    async def _ranking(self, sort: RankingSort) -> list[str]:
        terms, text = self.terms, self.figures
        found = await self.deps.sales.ranking(
            self.period, terms.scope, metric=terms.metric, sort=sort, limit=terms.rows
        )
        if not found.window.known:
            return [text.translate("No sales data for {dates}.", dates=text.dates(self.period))]
        if found.metric != terms.metric:
            return [
                text.translate(
                    "Margin needs the products' costs." if terms.metric == "margin" else "Not known"
                )
            ]
        lines = [f"{shorten(row.name or row.sku, 80)}: {text.written(row.value)}" for row in found.rows]
        heading = f"**{text.dates(found.window.known)}** · {text.translate(_METRICS[terms.metric])}"
        return [heading, *self._listed(lines, len(lines))]

    async def _stock(self, name: ReportSection) -> list[str]:
        page, text = (
            await self.deps.sales.stock(_VIEWS[name], self.terms.scope, limit=_MOST_ATTACHED),
            self.figures,
        )
        if not page.pace and page.view != "out":
            return [text.translate("With no recent sales data, what is running low can’t be judged.")]

        def line(row: StockRow) -> str:
            item = " · ".join(shorten(part, 80) for part in (row.title, row.label) if part)
            days = "–" if row.cover_days is None else row.cover_days
            return text.translate(
                "{item} (stock {stock}, days left {days})", item=item, stock=row.stock, days=days
            )

        if page.total > self.terms.rows:
            cells = ((r.sku, r.title, r.label, r.stock, r.sold, r.cover_days) for r in page.rows)
            rows = (["" if cell is None else str(cell) for cell in row] for row in cells)
            self.files[f"{name}.csv"] = csv_file(
                ["sku", "title", "variant", "stock", "sold", "cover_days"], rows
            )
        return self._listed([*map(line, page.rows[: self.terms.rows])], page.total)

    async def _plan(self) -> list[str]:
        scope, text = self.terms.scope, self.figures
        query = PlanQuery(category=scope.category)
        if scope.product_id or scope.variant_id or scope.words:
            found = await self.deps.sales.read(lambda reader: counted_variants(reader, scope))
            query = PlanQuery(keys={variant.variant_id for variant in found})
        if not (plan := await self.deps.purchasing.plan(query)).history:
            raise Refusal("A forecast needs at least a week of orders.")
        before = N_("Same days last year: {units}")
        lines = [
            text.translate("{item}: order {units}", item=shorten(row.item.name, 80), units=f"{row.units:,}")
            + (
                f" · {text.translate(before, units=f'{row.last_year:,}')}"
                if row.last_year is not None
                else ""
            )
            for row in plan.rows[: self.terms.rows]
        ]
        if not lines:
            return self._listed([], 0)
        self.files["reorder_plan.csv"] = plan_csv(plan.rows[:_MOST_ATTACHED])
        total = N_("Items to reorder: {count}, worth {value}.")
        lines = [
            text.translate(total, count=f"{len(plan.rows):,}", value=text.written(plan.value)),
            *self._listed(lines, len(plan.rows)),
        ]
        uncounted = N_(
            "With no stock count: {count}. Their quantity is the whole need, so take off what you have."
        )
        return lines + [text.translate(uncounted, count=f"{plan.no_stock:,}")] * bool(plan.no_stock)

    async def _tickets(self) -> list[str]:
        """Oldest first. A report is mailed and kept, so it has none of the customers' words."""
        query = select(*tickets.c["number", "created_at"]).where(tickets.c.status == "open")
        found = await self.deps.database.read(lambda c: c.execute(query.order_by(tickets.c.number)).all())
        translate = self.figures.translate
        lines = [
            translate(
                "Ticket {number} (days since it was opened: {days})", number=number, days=(now() - at).days
            )
            for number, at in found[: self.terms.rows]
        ]
        count = translate("Customers’ tickets to answer: {count}", count=len(found))
        return [count, *self._listed(lines, len(found))] if found else [count]

    async def _forecast(self) -> list[str]:
        total, text = (await self.deps.sales.forecast(4, self.terms.scope)).total, self.figures
        value, low, high = map(text.written, (total.value, total.low, total.high))
        line = N_("**{dates}**: about {value}, in a range of {low} to {high}.")
        return [text.translate(line, dates=text.dates(total.period), value=value, low=low, high=high)]

    def _listed(self, lines: list[str], total: int) -> list[str]:
        translate = self.figures.translate
        if total > len(lines):
            return [*lines, translate("And {count} more.", count=f"{total - len(lines):,}")]
        return lines or [translate("Nothing is on this list.")]


_METRICS = {"net_sales": N_("Net sales"), "units": N_("Units sold"), "margin": N_("Gross margin")}

"""What a digest says, in the shop's language. A model starts from these lines; with none, they are sent."""

from dataclasses import dataclass
from functools import partial

from babel.dates import format_skeleton

from shopclerk.agents.merchant.deps import MerchantDeps
from shopclerk.commerce.proposals import proposal_card
from shopclerk.commerce.sales import MetricValue, Period, SalesSummary, StockRow, growth_percent
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_, translate
from shopclerk.core.money import Money
from shopclerk.core.text import one_line, shorten

_ROWS = 5
_WEEK = 7
_NEEDS_A_YEAR = 180  # days ago


@dataclass(frozen=True)
class DigestSection:
    heading: str  # the server's words alone
    lines: list[str]


class DigestFigures:
    def __init__(self, deps: MerchantDeps, viewer: Principal, period: Period) -> None:
        self._deps, self._viewer, self._period = deps, viewer, period
        self._locale = deps.settings.locale
        self.translate = partial(translate, self._locale)

    @property
    def subject(self) -> str:
        return self.translate("Digest for {dates}", dates=self.dates(self._period))

    async def parts(self) -> list[DigestSection]:
        return [
            DigestSection(self.translate("What happened"), await self._sales()),
            DigestSection(self.translate("What needs attention"), await self._alerts()),
            DigestSection(self.translate("Proposals waiting"), await self._proposals()),
        ]

    async def attention(self) -> list[str]:
        """The alerts and the waiting proposals, as one list."""
        return [*await self._alerts(), *await self._proposals()]

    async def _alerts(self) -> list[str]:
        alerts = [*await self._missed(), *await self._tickets(), *await self._stock(), *await self._demand()]
        return alerts or [self.translate("No alerts.")]

    async def _sales(self) -> list[str]:
        sales, period = self._deps.sales, self._period
        summary = await sales.summary(period)
        if not summary.window.data:
            return [self.translate("No sales data: no orders have been imported.")]
        lines = self.sales_lines(summary)
        best = await sales.ranking(period, metric="units", limit=3)
        if sold := [f"{_name(row.name or row.sku)} ({row.units:,})" for row in best.rows if row.units > 0]:
            lines.append(self.translate("Most units sold: {items}", items=", ".join(sold)))
        if period.days < _WEEK and (week := await sales.summary(Period.ending(period.last, _WEEK))).now:
            lines += self.sales_lines(week)[:1] if week.window.known != summary.window.known else []
        return lines

    def sales_lines(self, summary: SalesSummary) -> list[str]:
        window, now, before = summary.window, summary.now, summary.before
        assert window.data
        gap = self.translate(
            "Orders are on record for {dates}. Other days have no data, which is not the same as no sales.",
            dates=self.dates(window.data),
        )
        if window.missing:
            gap = self.translate(
                "No import of orders covers {dates}. Those days have no data.",
                dates=", ".join(map(self.dates, window.missing)),
            )
        if not (now and window.known):
            return [self.translate("No sales data for {dates}.", dates=self.dates(window.asked)), gap]
        line = self.translate(
            "**{dates}**: net sales {sales}, orders {orders}, refunds {refunds}.",
            dates=self.dates(window.known),
            sales=self._moved(now.net_sales, before.net_sales if before else None),
            orders=self._moved(now.orders, before.orders if before else None),
            refunds=self.written(now.refunds),
        )
        if window.before:
            line += " " + self.translate("Compared with {dates}.", dates=self.dates(window.before))
        return [line] if window.known == window.asked and not window.missing else [line, gap]

    async def _missed(self) -> list[str]:
        count, _ = await self._deps.proposals.find(self._viewer, missed=True, limit=0)
        return [self.translate("Approved changes that were not made: {count}", count=count)] if count else []

    async def _tickets(self) -> list[str]:
        count = (await self._deps.after_sale.tickets.counts(self._viewer)).get("open")
        return [self.translate("Customers’ tickets to answer: {count}", count=count)] if count else []

    async def _stock(self) -> list[str]:
        out, low = [await self._deps.sales.stock(view, limit=_ROWS) for view in ("out", "low")]
        lines = []
        if out.rows:
            items = self._some([*map(_variant, out.rows)], out.total)
            line = N_("Variants out of stock ({count}), best sellers first: {items}")
            line = line if out.pace else N_("Variants out of stock ({count}): {items}")
            lines.append(self.translate(line, count=out.total, items=items))
        if low.rows:
            left = partial(self.translate, N_("{item} (stock {stock}, days left {days})"))
            named = [left(item=_variant(row), stock=row.stock, days=row.cover_days) for row in low.rows]
            items = self._some(named, low.total)
            line = N_("Variants running low ({count}), soonest first: {items}")
            lines.append(self.translate(line, count=low.total, items=items))
        if not low.pace:
            lines.append(self.translate("With no recent sales data, what is running low can’t be judged."))
        return lines

    async def _demand(self) -> list[str]:
        """A count, as customers' own words go with their conversations, and an e-mail can't be erased."""
        count, _ = await self._deps.demand.most_missed(_WEEK, 0)
        line = N_("Things that customers asked for and didn’t find, last 7 days: {count}")
        return [self.translate(line, count=count)] if count else []

    async def _proposals(self) -> list[str]:
        proposals, lines = self._deps.proposals, []
        pending, reviews = await proposals.find(self._viewer, statuses=["pending"], limit=_ROWS)
        for card in (proposal_card(review, proposals.kinds, self._locale, brief=True) for review in reviews):
            titles = [*dict.fromkeys(_name(row.title) for row in card.rows)]
            expiry = card.expires_at.astimezone(self._deps.settings.zone).date()
            items, day = self._some(titles[:2], card.titles), self.dates(Period(expiry, expiry))
            line = self.translate(
                "{change}: {items} (expires {day})", change=card.title, items=items, day=day
            )
            lines.append(line)
        total = self.translate("Awaiting approval: {count}", count=pending)
        lines.insert(0, total if pending else self.translate("Nothing is waiting."))
        if count := (await proposals.find(self._viewer, statuses=["to_upload"], limit=0))[0]:
            lines.append(self.translate("Approved, but not yet on the storefront: {count}", count=count))
        return lines

    def _some(self, items: list[str], total: int) -> str:
        named, rest = "; ".join(items), total - len(items)
        return self.translate("{items}; and {count} more", items=named, count=f"{rest:,}") if rest else named

    def _moved(self, now: MetricValue | None, before: MetricValue | None) -> str:
        if now is None or before is None:
            return self.written(now)
        rate = "" if (percent := growth_percent(now, before)) is None else f", {percent:+}%"
        was = self.translate("was {before}", before=self.written(before))
        return f"{self.written(now)} ({was}{rate})"

    def written(self, value: MetricValue | None) -> str:
        if value is None:
            return self.translate("No data")
        return value.format(self._locale) if isinstance(value, Money) else f"{value:,}"

    def dates(self, period: Period) -> str:
        form = "MMMEd" if (self._period.last - period.first).days < _NEEDS_A_YEAR else "yMMMd"
        first, last = (format_skeleton(form, day, locale=self._locale) for day in (period.first, period.last))
        return first if period.days == 1 else f"{first} – {last}"


def as_text(parts: list[DigestSection]) -> str:
    return "\n\n".join("\n- ".join([f"# {part.heading}", *map(one_line, part.lines)]) for part in parts)


def _name(title: str) -> str:
    return shorten(one_line(title), 80)


def _variant(row: StockRow) -> str:
    return " · ".join(map(_name, filter(None, (row.title, row.label))))

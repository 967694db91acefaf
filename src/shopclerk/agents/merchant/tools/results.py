"""What the assistant earns and what it costs, this agent's own calls included."""

from datetime import date

from shopclerk.agents.merchant import records
from shopclerk.agents.merchant.cards import DemandCard
from shopclerk.agents.merchant.deps import MerchantContext
from shopclerk.agents.merchant.results_cards import AssistantResultsCard, HoldoutCard, results_cards
from shopclerk.agents.merchant.tools.sales import Start, period_of
from shopclerk.commerce.sales import PeriodName
from shopclerk.engine.fence import fence, record
from shopclerk.engine.tools import Effect, ToolResult, tool

_VERDICTS = {
    "too_early": "too early to tell",
    "no_clear_difference": "it ended with no clear difference",
    "higher": "the assistant raises revenue per visitor",
    "lower": "the assistant lowers revenue per visitor",
}
_MEASURES = {"conversion": "conversion", "basket": "basket size", "revenue": "revenue per visitor"}


@tool(Effect.PRESENTS)
async def assistant_results(
    ctx: MerchantContext, period: PeriodName = "last_30_days", start: Start = None, end: date | None = None
) -> ToolResult:
    """Show whether the shopping assistant pays: conversations resolved without a person, the carts, orders
    and sales that followed a chat, what the AI cost (your own calls too), unmet requests and any holdout."""
    deps = ctx.deps
    results, missed, holdout = await results_cards(
        deps.results, deps.demand, deps.holdouts, period_of(period, start, end)
    )
    cards = [results, *filter(None, [holdout]), *([missed] if missed.total else [])]
    parts = [
        "Shown to the user.",
        _results_text(ctx, results),
        _holdout_text(ctx, holdout),
        _missed_text(missed),
    ]
    return ToolResult("\n".join(parts), cards)


def _results_text(ctx: MerchantContext, card: AssistantResultsCard) -> str:
    report, usd = card.report, card.usd
    share = f" ({report.resolved_percent}%)" if report.conversations else ""
    lines = [
        f"{records.dates_text(report.period)}: {report.conversations} conversations; "
        f"{report.resolved} resolved without a person{share}, {report.handovers} handed to staff, "
        f"{report.carts} changed a cart, {report.checkouts} went to checkout.",
        f"The AI cost {usd(report.cost_usd)}, in US dollars: {usd(report.cost_for_customers_usd)} "
        f"for customers and {usd(report.cost_for_staff_usd)} for staff, which includes you. "
        f"The daily cap is {usd(ctx.deps.settings.spending.daily_cap)}.",
    ]
    if report.net_sales is None:
        return "\n".join([*lines, "No orders are on record for those days: orders and sales are unknown."])
    sales = (
        f"{report.orders} orders followed a chat, with net sales of {records.written(ctx, report.net_sales)}"
    )
    if report.share_of_sales_percent is not None:
        sales += f", {report.share_of_sales_percent}% of the shop's"
    if report.net_sales_per_usd:
        sales += f"; {records.written(ctx, report.net_sales_per_usd)} for each US dollar spent"
    return "\n".join([*lines, f"{sales}. That is no proof of cause, and sales are not profit."])


def _holdout_text(ctx: MerchantContext, card: HoldoutCard | None) -> str:
    if not card:
        return "No holdout has been run. An approver can start one on the portal's Results page."
    report = card.report
    lifts = (
        f"{_MEASURES[name]} {lift.percent:+}% (95% interval {lift.low:+}% to {lift.high:+}%)"
        for name, lift in report.lifts.items()
    )
    return (
        f"{'FICTIONAL demo data, which proves nothing. ' if report.fictional else ''}"
        f"Holdout of {report.percent}%, {records.dates_text(card.period)}: {_VERDICTS[report.verdict]}. "
        f"{report.shown.visitors} visitors with the assistant, {report.held_out.visitors} without. "
        f"Lift: {'; '.join(lifts) or 'too few buyers for an estimate'}. "
        "An interval that reaches zero is no finding."
    )


def _missed_text(card: DemandCard) -> str:
    lines = [record(miss.wanted, f"{miss.conversations} conversations") for miss in card.misses]
    return (
        f"Asked for and not found:\n{fence(lines, total=card.total)}" if lines else "No request went unmet."
    )

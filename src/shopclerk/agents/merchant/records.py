"""Listings, proposals and sales as the merchant agent reads them, with differences and shares worked out."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import get_args

from sqlalchemy import Connection

from shopclerk.agents.merchant.deps import PRODUCT, PROPOSAL, VARIANT, MerchantContext
from shopclerk.catalog.store import Promotion, unfinished_promotions
from shopclerk.catalog.types import Listing, Variant
from shopclerk.commerce.proposals import (
    Phase,
    PriceBounds,
    ProposalReview,
    margin_text,
    promotions_on,
    proposal_card,
)
from shopclerk.commerce.sales import (
    Metric,
    MetricValue,
    Period,
    Ranking,
    RankingRow,
    SalesFigures,
    SalesSummary,
    Series,
    Window,
    growth_percent,
)
from shopclerk.core.money import Money
from shopclerk.core.text import shorten
from shopclerk.engine.fence import fence, record

_PHASES: dict[Phase | None, str] = {
    "upcoming": "approved, and not started yet",
    "running": "applied, and running",
    "ended": "applied, and has ended",
}
_STATUS = {"active": "active", "draft": "paused", "archived": "archived"}


async def listing_lines(
    ctx: MerchantContext, listings: Sequence[Listing], most_variants: int = 0
) -> list[str]:
    """A line for each listing, followed by one for each of its first few variants."""
    items = [item for listing in listings for item in listing.with_variants]

    def read(connection: Connection) -> tuple[dict[str, PriceBounds], list[Promotion]]:
        bounds = ctx.deps.changes.prices.bounds(connection, items)
        return bounds, unfinished_promotions(connection, (variant.id for _, variant in items))

    bounds, offers = await ctx.deps.database.read(read)
    lines = []
    for listing in listings:
        product = listing.product
        promoted = [_promotion(ctx, *each) for each in promotions_on(listing, offers)]
        options = "; ".join(f"{name}: {', '.join(values)}" for name, values in product.options.items())
        handle = ctx.handles.issue(PRODUCT, product.id)
        names = shorten(product.title, 120), product.brand[:40], product.category[:60]
        figures = _figures(ctx, listing, product.variants, bounds)
        status = _STATUS[listing.status]
        lines.append(record(handle, *names, status, *figures, shorten(options, 140), *promoted))
        for variant in product.variants[:most_variants] if len(product.variants) > 1 else ():
            handle = ctx.handles.issue(VARIANT, variant.id)
            figures = _figures(ctx, listing, [variant], bounds)
            lines.append(record(handle, shorten(variant.label, 100), variant.sku[:40], *figures))
    return lines


def proposal_line(ctx: MerchantContext, review: ProposalReview, most_rows: int = 2) -> str:
    card = proposal_card(review, ctx.deps.proposals.kinds, "en", brief=most_rows <= 2)
    rows, proposal = [row for row in card.rows if not row.left_out], review.proposal
    count, lines = len(proposal.numbers), len(proposal.change.lines)
    changes = [
        f"{row.title} {row.label} {row.what}: "
        f"{shorten(row.before, 40)} → {shorten(row.after, 40)} {row.effect} {row.warning}"
        for row in rows[:most_rows]
    ]
    return record(
        ctx.handles.issue(PROPOSAL, card.id),
        f"{card.title} {card.id}",
        _PHASES.get(card.phase, card.status.replace("_", " "))
        + (f", decided by {card.decider}" if card.decider else ""),
        card.apply_at and f"for {card.apply_at.astimezone(ctx.deps.settings.zone):%Y-%m-%d %H:%M}",
        card.remark and f"because: {shorten(card.remark, 200)}",
        count < lines and f"{count} of {lines} lines approved",
        card.conflicts and f"conflicts with {', '.join(card.conflicts[:5])}",
        card.summary,
        most_rows > 2 and "; ".join(f"{total.label} {total.value}" for total in card.totals),
        card.below_floor and f"{card.below_floor} The approver must accept that explicitly",
        card.warnings and f"{card.warnings} lines would sell below cost",
        "; ".join(changes) + (f"; {count - most_rows} more" if count > most_rows else ""),
    )


def _figures(
    ctx: MerchantContext, listing: Listing, variants: Sequence[Variant], bounds: dict[str, PriceBounds]
) -> list[str]:
    shown = ctx.deps.changes.prices.shown
    prices = sorted(variant.priced.amount for variant in variants if variant.priced)
    costs = sorted(listing.costs[variant.id].amount for variant in variants if variant.id in listing.costs)
    counted = [variant.stock for variant in variants if variant.stock is not None]
    figures = [
        f"price {_span(map(shown, prices))}" if prices else "no price",
        f"cost {_span(map(shown, costs))}" if costs else "cost unknown",
        f"stock {sum(counted)}" if counted else "stock not counted",
    ]
    out = [variant.label for variant in variants if variant.availability == "sold_out"]
    if 0 < len(out) < len(variants):
        figures[-1] += f" in all; sold out: {shorten(', '.join(out), 80)}"
    covered = {even.amount for variant in variants if (even := listing.break_even(variant.id))}
    if len(set(prices)) == len(covered) == 1:
        figures.append(f"margin {margin_text(prices[0], covered.pop())}")
    if taxes := sorted({listing.tax_percents[v.id] for v in variants if v.id in listing.tax_percents}):
        figures.append(f"price includes tax of {_span(f'{tax.normalize():f}%' for tax in taxes)}")
    allowed = {(bounds[variant.id].lowest, bounds[variant.id].highest) for variant in variants}
    if len(allowed) == 1 and (span := allowed.pop())[1]:
        figures.append(f"may be priced {_span(shown(money.amount) for money in span if money)}")
    return figures


def _promotion(ctx: MerchantContext, offer: Promotion, only: Sequence[str]) -> str:
    first, end = (at.astimezone(ctx.deps.settings.zone).date() for at in (offer.starts_at, offer.ends_at))
    last = f"to {end - timedelta(days=1)}" if offer.has_end else "with no end date"
    part = f" on {shorten(', '.join(only), 80)} only" if only else ""
    days = f"{first} {last}" if offer.has_start else last
    return f"promotion of {offer.percent.normalize():f}% off{part}, {days}"


def _span(texts: Iterable[str]) -> str:
    first, *rest = texts
    return f"{first} to {rest[-1]}" if rest and rest[-1] != first else first


def written(ctx: MerchantContext, value: MetricValue | None) -> str:
    if value is None:
        return "unknown"
    return value.format(ctx.deps.settings.locale) if isinstance(value, Money) else f"{value:,}"


def dates_text(period: Period) -> str:
    return str(period.first) if period.days == 1 else f"{period.first} to {period.last}"


def gaps_text(window: Window) -> str:
    return "".join(f" No import covers {dates_text(gap)}: no data, not zero." for gap in window.missing)


def window_text(window: Window) -> str:
    if not window.data:
        return "No data: no orders have been imported. That is not the same as no sales."
    gaps = gaps_text(window)
    if not window.known:
        return f"No data for that period, which is not zero. Orders cover {dates_text(window.data)}.{gaps}"
    text = f"{dates_text(window.known)} ({window.known.days} days"
    text += ")" if window.known == window.asked else "; the rest of the period has no data)"
    if window.before:
        text += f", against {dates_text(window.before)} ({window.before.days} days)"
        text += " up to this time of day, as today isn't over." if window.under_way else "."
    else:
        text += ". There is no data for a like period, so no comparison."
    return text + gaps


def figures_text(ctx: MerchantContext, summary: SalesSummary) -> list[str]:
    now, before = summary.now, summary.before
    assert now
    lines = [record("for", summary.subject)] if summary.subject else []
    lines += [record(metric, compared_text(ctx, metric, now, before)) for metric in get_args(Metric)]
    if now.margin_percent is not None:
        was = f"was {before.margin_percent}%" if before and before.margin_percent is not None else ""
        known = f"cost is known for {now.cost_known_percent or 0}% of sales, and margin covers only those"
        lines.append(record("margin rate", f"{now.margin_percent}%", was, known))
    if summary.totals:
        lines.append(record("discounts given", written(ctx, summary.totals.discounts)))
    if summary.totals and (fees := summary.totals.fees_and_adjustments).amount:
        where = "without postage; counted in net_sales, not in refunds"
        lines.append(record("fees and adjustments", written(ctx, fees), where))
    for order in summary.outsized:
        what = f"one order of {written(ctx, order.value)} on {order.day} distorts its period"
        back = (
            order.is_reversed
            and "it was reversed, so it swells refunds and adds nothing to net_sales in the end"
        )
        lines.append(
            record(what, back, f"average_order_value without it {written(ctx, order.average_without)}")
        )
    if summary.subject and (unpriced := now.unpriced_units):
        lines.append(record(f"{unpriced} of the units have no line price, so their sales are missing"))
    return lines


def compared_text(ctx: MerchantContext, metric: str, now: SalesFigures, before: SalesFigures | None) -> str:
    return _moved(ctx, getattr(now, metric), getattr(before, metric, None))


def _moved(ctx: MerchantContext, now: MetricValue | None, before: MetricValue | None) -> str:
    if now is None or before is None:
        return written(ctx, now)
    difference: MetricValue = now - before  # type: ignore[operator]
    percent = "" if (rate := growth_percent(now, before)) is None else f", {rate:+}%"
    return f"{written(ctx, now)} (was {written(ctx, before)}; change {written(ctx, difference)}{percent})"


def points_text(ctx: MerchantContext, series: Series) -> list[str]:
    return [
        record(point.period.first, written(ctx, point.value), not point.whole and "partial")
        for point in series.points
    ]


def ranking_text(ctx: MerchantContext, ranking: Ranking) -> str:
    def line(row: RankingRow) -> str:
        handle = row.product_id and ctx.handles.issue(PRODUCT, row.product_id)
        unlisted = ranking.by == "product" and not handle and f"not in the catalog {row.sku}"
        share = row.share_percent is not None and f"{row.share_percent}% of all"
        units = ranking.metric != "units" and f"{row.units:,} units"
        value = _moved(ctx, row.value, row.before)
        return record(handle, row.name or "(no category)", unlisted, value, share, units)

    rows = fence(list(map(line, ranking.rows)), total=ranking.total, budget=12_000)
    heading = f"By {ranking.metric}, from row {ranking.offset + 1}:"
    parts = [f"{heading}\n{rows}" if ranking.rows else "Nothing to rank."]
    if ranking.change is not None:
        parts.append(f"Change over all rows: {written(ctx, ranking.change)}.")
    if ranking.not_products:
        moved = f", a change of {written(ctx, change)}" if (change := ranking.not_products_change) else ""
        fees = written(ctx, ranking.not_products)
        what = "postage and other charges, together with sales_report's fees and adjustments"
        parts.append(f"Left out: net sales of {fees}{moved} in lines that are no product: {what}.")
    if ranking.without_cost:
        parts.append(f"Left out: {ranking.without_cost} with no known cost.")
    if ranking.unpriced_units:
        parts.append(f"{ranking.unpriced_units:,} units have no line price, so their sales are in no row.")
    return "\n".join(parts)

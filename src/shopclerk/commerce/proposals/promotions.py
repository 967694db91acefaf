"""The shop's promotions as staff read them, whether a proposal, an import or the platform made them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Any

from babel.dates import format_interval, format_skeleton
from sqlalchemy import ColumnElement, Connection, func, select

from shopclerk.catalog.store import Listings, Promotion
from shopclerk.catalog.store.tables import promotions
from shopclerk.catalog.types import Listing
from shopclerk.commerce.proposals.types import Phase
from shopclerk.core.db import now
from shopclerk.core.languages.translation import Locale, translate

_SAME = promotions.c["id", "starts_at", "ends_at"]
_MOST_NAMED = 50  # variants


@dataclass(frozen=True)
class PromotionSummary:
    example: Promotion  # its dates and id are those of all its lines
    least: Decimal  # percent off
    most: Decimal
    products: int
    variants: int
    title: str  # of the example's product
    only: tuple[str, ...]  # if it is on part of one product, those variants' labels


def count_promotions(connection: Connection) -> dict[Phase, int]:
    return {
        phase: connection.execute(
            select(func.count()).select_from(select(*_SAME).where(where).distinct().subquery())
        ).scalar_one()
        for phase, where in _phases().items()
    }


def read_promotions(
    connection: Connection, listings: Listings, phase: Phase, limit: int, offset: int
) -> list[PromotionSummary]:
    """What ends or starts soonest comes first or, of those that have ended, the latest."""
    c = promotions.c
    order = {"running": c.ends_at.asc(), "upcoming": c.starts_at.asc(), "ended": c.ends_at.desc()}[phase]
    totals = func.min(c.percent), func.max(c.percent), func.count(c.product_id.distinct()), func.count()
    query = select(*_SAME, *totals).where(_phases()[phase]).group_by(*_SAME).order_by(order, c.id)
    summaries = []
    rows: Sequence[Any] = connection.execute(query.limit(limit).offset(offset)).all()
    for id, starts_at, ends_at, least, most, products, variants in rows:
        lines = select(*_SAME, *c["variant_id", "product_id", "percent"]).order_by(c.variant_id)
        lines = lines.where(c.id == id, c.starts_at == starts_at, c.ends_at == ends_at).limit(_MOST_NAMED)
        offers = [Promotion(**row) for row in connection.execute(lines).mappings()]
        listing = listings.get(connection, [offers[0].product_id]).get(offers[0].product_id)
        only = _only(listing, offers) if listing and products == 1 and variants == len(offers) else ()
        title = listing.product.title if listing else offers[0].product_id
        summaries.append(
            PromotionSummary(offers[0], round(least, 2), round(most, 2), products, variants, title, only)
        )
    return summaries


def promotions_on(listing: Listing, offers: Iterable[Promotion]) -> list[tuple[Promotion, tuple[str, ...]]]:
    """Each discount on it once, with the variants' labels if it is not on all of them."""
    alike: defaultdict[object, list[Promotion]] = defaultdict(list)
    for offer in sorted(offers, key=lambda offer: offer.starts_at):
        if offer.product_id == listing.product.id:
            alike[offer.percent, offer.starts_at, offer.ends_at].append(offer)
    return [(same[0], _only(listing, same)) for same in alike.values()]


def days_text(first: date, last: date, locale: Locale) -> str:
    """Like "Jan 4 – 10, 2027"."""
    return " ".join(format_interval(first, last, "yMMMd", locale=locale).split())


def period_text(offer: Promotion, zone: tzinfo, locale: Locale) -> str:
    """Its first and last day. A time shows only where it starts or ends in the course of a day."""
    start, end = offer.starts_at.astimezone(zone), offer.ends_at.astimezone(zone)
    starts_early, ends_late = start.time() == time(), end.time() == time() or end.time() >= time(23, 59)
    last = (end - timedelta(minutes=1)).date() if end.time() == time() else end.date()

    def moment(day: date, at: datetime, is_whole_day: bool) -> str:
        return format_skeleton("yMMMd", day, locale=locale) + ("" if is_whole_day else f" {at:%H:%M}")

    if offer.has_start and offer.has_end and starts_early and ends_late:
        return days_text(start.date(), last, locale)
    until = moment(last, end, ends_late) if offer.has_end else translate(locale, "No end date")
    if offer.has_start:
        return f"{moment(start.date(), start, starts_early)} – {until}"
    return translate(locale, "Until {day}", day=until) if offer.has_end else until


def _only(listing: Listing, offers: Iterable[Promotion]) -> tuple[str, ...]:
    ids, variants = {offer.variant_id for offer in offers}, listing.product.variants
    labels = tuple(variant.label or variant.sku for variant in variants if variant.id in ids)
    return labels if len(labels) < len(variants) else ()


def _phases() -> dict[Phase, ColumnElement[bool]]:
    starts, ends, moment = promotions.c.starts_at, promotions.c.ends_at, now()
    return {
        "running": (starts <= moment) & (ends > moment),
        "upcoming": starts > moment,
        "ended": ends <= moment,
    }

"""Reads the ledger, on one snapshot: which days have data, and the sums over any of them."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeVar

from sqlalchemy import BigInteger, Connection, bindparam, cast, func, select, union_all

from shopclerk.commerce.orders.tables import imported_days
from shopclerk.commerce.sales.ledger import Ledger, LedgerItems
from shopclerk.commerce.sales.matching import SoldProducts
from shopclerk.commerce.sales.periods import (
    DAY,
    ComparisonBasis,
    Period,
    PeriodName,
    comparison_period,
    midnight,
    named_period,
)
from shopclerk.commerce.sales.tables import SPANS, item_sales, sales_days
from shopclerk.commerce.sales.tally import DAY_SUMS, ITEM_SUMS, DaySums, DayTally, Sums
from shopclerk.commerce.sales.types import Window
from shopclerk.core.db import AMOUNT_DIGITS
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

T = TypeVar("T")

_MISSED_SELLING_DAYS = 4  # a long weekend is three
_ALWAYS_A_GAP = 28  # days


@dataclass(frozen=True)
class LedgerReader:
    connection: Connection
    ledger: Ledger
    match: Callable[[LedgerItems], SoldProducts]
    settings: Settings
    now: datetime  # in the shop's zone
    _cache: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def products(self) -> SoldProducts:
        """Matched when first needed, as a process's first matching reads much of the catalog."""
        return self.cached("products", lambda: self.match(self._known_items))

    @property
    def _known_items(self) -> LedgerItems:
        return self.cached("known items", lambda: self.ledger.items(self.connection))

    def cached(self, key: Hashable, work: Callable[[], T]) -> T:
        """Computes a value once for this snapshot. Several figures share it, so don't change it."""
        if key not in self._cache:
            self._cache[key] = work()
        found: T = self._cache[key]
        return found

    def money(self, millionths: int | Decimal) -> Money:
        return Money(Decimal(millionths).scaleb(-AMOUNT_DIGITS), self.settings.currency)

    def data(self) -> Period | None:
        first, last = self.connection.execute(
            select(func.min(sales_days.c.day), func.max(sales_days.c.day))
        ).one()
        return Period(date.fromordinal(first), date.fromordinal(last)) if first else None

    def unbroken_data(self) -> Period | None:
        """The days with data since the last gap."""
        data, past = self.data(), [gap for gap in self.gaps() if gap.last < self.now.date()]
        return Period(past[-1].last + DAY, data.last) if data and past else data

    def latest_days(self, days: int) -> Period | None:
        """The latest days that have data, so that an old import doesn't make everything look unsold."""
        data = self.unbroken_data()
        return data and Period.ending(min(data.last, self.now.date()), days).within(data)

    def gaps(self) -> tuple[Period, ...]:
        return self.cached("gaps", lambda: find_gaps(self.connection))

    def window(self, when: PeriodName | Period, against: ComparisonBasis = "previous") -> Window:
        today, data = self.now.date(), self.data()
        asked = when if isinstance(when, Period) else named_period(when, today)
        gaps, within = self.gaps(), data and asked.within(data)
        if not data or not within or not (known := without_gaps(within, gaps)):
            return Window(asked, data, known=None, gaps=gaps)
        before = comparison_period(asked, known, against)
        is_whole = before.first >= data.first and not any(g.within(known) or g.within(before) for g in gaps)
        return Window(asked, data, known, gaps, before if is_whole else None, under_way=known.last == today)

    def days(self, period: Period) -> dict[int, DaySums]:
        query = select(sales_days.c.day, *(sales_days.c[name] for name in DAY_SUMS))
        rows = self.connection.execute(query.where(sales_days.c.day.between(*_ordinals(period))))
        return {day: DaySums(*sums) for day, *sums in rows}

    def baskets(self, period: Period) -> Iterator[tuple[int, list[list[int]]]]:
        query = select(sales_days.c.day, sales_days.c.baskets).where(
            sales_days.c.day.between(*_ordinals(period))
        )
        return ((day, json.loads(baskets)) for day, baskets in self.connection.execute(query))

    def item_rows(self, period: Period) -> Sequence[Sequence[int]]:
        """Each item's id, followed by its `Sums`."""
        return self.cached(("item rows", period), lambda: self._item_rows(period))

    def _item_rows(self, period: Period) -> Sequence[Sequence[int]]:
        columns = [item_sales.c[name] for name in ("item", *ITEM_SUMS)]
        first, last = _ordinals(period)
        parts = union_all(
            *(
                select(*columns).where(item_sales.c.span == span, item_sales.c.day.between(start, end - 1))
                for span, start, end in _cover(first, last + 1, SPANS)
            )
        ).subquery()
        sums = select(parts.c.item, *(cast(func.sum(parts.c[name]), BigInteger) for name in ITEM_SUMS))
        return self.connection.execute(sums.group_by(parts.c.item)).all()

    def items(self, period: Period) -> defaultdict[int, Sums]:
        return defaultdict(Sums, {id: Sums(*sums) for id, *sums in self.item_rows(period)})

    def items_by_day(self, period: Period, ids: Collection[int]) -> dict[int, Sums]:
        rows = item_sales.c
        # Written out, as there may be more of them than a statement can bind.
        chosen = rows.item.in_(bindparam("ids", list(ids), expanding=True, literal_execute=True))
        query = select(rows.day, *(cast(func.sum(rows[name]), BigInteger) for name in ITEM_SUMS))
        query = query.where(rows.span == 1, rows.day.between(*_ordinals(period)), chosen)
        return {day: Sums(*sums) for day, *sums in self.connection.execute(query.group_by(rows.day))}

    def rest_of_day(self, window: Window) -> DayTally:
        """What the comparison period's last day took after this time of day, while today is under way."""
        if not (window.before and window.under_way):
            return DayTally()
        day = window.before.last
        return self.cached(("rest of", day), lambda: self._rest_of(day))

    def _rest_of(self, day: date) -> DayTally:
        zone = self.settings.zone
        start = datetime.combine(day, self.now.time(), zone)
        tally, items = self.ledger.tally(self.connection, self._known_items, start, midnight(day + DAY, zone))
        return tally if items is self._known_items else DayTally()  # else an import is rewriting that day

    def items_before(self, before: Period, rest: DayTally) -> defaultdict[int, Sums]:
        sums = self.items(before)
        for id, later in rest.items.items():
            sums[id].add(*(-value for value in later.values()))
        return sums


def _ordinals(period: Period) -> tuple[int, int]:
    return period.first.toordinal(), period.last.toordinal()


def _cover(start: int, end: int, spans: tuple[int, ...]) -> Iterator[tuple[int, int, int]]:
    """Runs of the longest rows that fit from `start` until `end`, with shorter ones at the edges."""
    if start < end:
        span = spans[-1]
        inner_start, inner_end = start + -start % span, end - end % span
        if inner_start < inner_end:
            yield from _cover(start, inner_start, spans[:-1])
            yield span, inner_start, inner_end
            yield from _cover(inner_end, end, spans[:-1])
        else:
            yield from _cover(start, end, spans[:-1])


def find_gaps(connection: Connection) -> tuple[Period, ...]:
    """The runs of days that no import has covered, earliest first. They have no data, rather than no sales.

    A file shows only that it covers its first order's day to its last's, so a few quiet days at its edges
    look like a gap. A run of days is one only if it is too long for that, at the shop's rate of sales.
    """
    imports = connection.execute(select(imported_days)).all()
    selling = connection.scalars(select(sales_days.c.day).order_by(sales_days.c.day)).all() if imports else []
    if not selling:
        return ()
    known = sorted({*selling, *(day for ends in imports for day in ends if selling[0] < day < selling[-1])})
    # A day wider, as a change of time zone can move an order to the next day.
    spans = [(first - 1, last + 1) for first, last in imports]
    between = [
        (before + 1, after - 1)
        for before, after in pairwise(known)
        if after - before > _MISSED_SELLING_DAYS
        and any(first <= after and before <= last for first, last in spans)  # else it is a platform's
        and not any(first <= before and after <= last for first, last in spans)
    ]
    if not between:
        return ()
    covered = selling[-1] - selling[0] + 1 - sum(last - first + 1 for first, last in between)
    shortest = min(_MISSED_SELLING_DAYS * covered / len(selling), _ALWAYS_A_GAP)
    runs = (Period(date.fromordinal(first), date.fromordinal(last)) for first, last in between)
    return tuple(run for run in runs if run.days >= shortest)


def without_gaps(period: Period, gaps: tuple[Period, ...]) -> Period | None:
    """Without the gaps that it begins or ends in. None if all of it is in one."""
    first, last = period.first, period.last
    for gap in gaps:
        if gap.first <= first <= gap.last:
            first = gap.last + DAY
        if gap.first <= last <= gap.last:
            last = gap.first - DAY
    return Period(first, last) if first <= last else None

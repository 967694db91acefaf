"""Groups of customers, who they are, and their export. Names never leave here for a model.

A mailing list has only those whose latest word on marketing is yes. Unknown is not consent.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, func, select

from shopclerk.commerce.orders import country_name
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.proposals import record_change
from shopclerk.commerce.sales import Buyer, Period, PeriodName, Sales, Window, customer_label
from shopclerk.core.db import Database
from shopclerk.core.errors import Refusal
from shopclerk.core.files import csv_file
from shopclerk.core.identity import Principal, Role
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.money import Money
from shopclerk.core.settings import Settings

SegmentName = Literal["best", "lapsed", "new"]
ExportForm = Literal["mailing", "figures"]

SEES_NAMES: Role = "editor"
USUAL_DAYS = {"lapsed": 180, "new": 30}
USUAL_BEST = 100
CONSENT = {True: N_("Agreed"), False: N_("Declined"), None: N_("Not known")}
_FIGURES = (N_("Country"), N_("Order count"), N_("Net sales"), N_("First order"), N_("Last order"))
_SHORTER_LAPSES = (90, 60, 30)
_TITLES = {
    "chosen": N_("Chosen customers"),
    "best": N_("Best customers"),
    "new": N_("First order in the {days} days to {day}"),
    "lapsed": N_("No order in the {days} days to {day}"),
}
_EXPORTED = {
    "mailing": N_("{segment}: a mailing list of {count}, out of {total}."),
    "figures": N_("{segment}: figures of {count}, with no contact details."),
}
EXPORT_WORDING = (*_EXPORTED.values(), *_TITLES.values())  # what an export's audit entry is made of
# A customer's number. A shop may instead know them by their name, e-mail address or phone number.
_NUMBER = re.compile(r"(?!0[\d-]{8,}$|\d{3}-\d{3}-\d{4}$)(?=.*\d)[\w:/#-]+", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class SegmentQuery:
    name: SegmentName = "best"
    days: int | None = None  # lapsed: no order for so long; new: the first order within it
    size: int | None = None  # only so many, from the highest net sales
    min_orders: int = 1
    country: str = ""
    when: PeriodName | Period = "all"  # the orders that the figures count
    search: str = ""  # part of a name or an e-mail address, or a customer's whole number
    labels: Collection[str] | None = None  # in place of `name`: these customers


@dataclass(frozen=True)
class Segment:
    query: SegmentQuery
    window: Window
    members: dict[str, Buyer]  # by label, from the highest net sales
    known: int  # how many customers the orders name
    active: int  # how many of them ordered in the window

    @property
    def mailable(self) -> list[Buyer]:
        """One for each address."""
        agreed = (one for one in reversed(self.members.values()) if one.accepts_marketing and one.email)
        return [*{one.email: one for one in agreed}.values()][::-1]

    @property
    def consent(self) -> Counter[bool | None]:
        return Counter(one.accepts_marketing for one in self.members.values())

    def title(self, locale: Locale) -> str:
        query, days = self.query, self.query.days or USUAL_DAYS.get(self.query.name)
        if query.labels is not None or query.search:
            return translate(locale, _TITLES["chosen"])
        if query.name == "best" or not self.window.data:
            return translate(locale, _TITLES["best"])
        return translate(locale, _TITLES[query.name], days=days, day=self.window.data.last.isoformat())


@dataclass(frozen=True)
class Segments:
    database: Database
    settings: Settings
    sales: Sales
    salt: str  # of the customers' labels

    async def find(self, by: Principal, query: SegmentQuery) -> Segment:
        """Days are counted back from the last order on record, so that old data has not all lapsed."""
        by.require(SEES_NAMES if query.search else "viewer")
        window, buyers = await self.sales.buyers(query.when)
        if query.name == "lapsed" and not query.days and window.data:
            # Nobody can have been away for longer than the orders go back.
            span = (window.data.last - window.data.first).days
            fitting = (days for days in (USUAL_DAYS["lapsed"], *_SHORTER_LAPSES) if days <= span)
            query = replace(query, days=next(fitting, None))
        members = (
            await asyncio.to_thread(self._members, query, buyers, window.data.last) if window.data else {}
        )
        return Segment(query, window, members, len(buyers), sum(one.orders > 0 for one in buyers.values()))

    async def names(self, by: Principal, labels: Collection[str]) -> dict[str, str]:
        """By label. One that is absent was erased, or never was a customer's."""
        by.require(SEES_NAMES)
        return await self.database.read(self._names, labels)

    async def export(self, by: Principal, query: SegmentQuery, form: ExportForm, locale: Locale) -> bytes:
        """A CSV file. "figures" has every member, with no name or address to write to."""
        by.require("approver")
        segment = await self.find(by, query)
        chosen = segment.mailable if form == "mailing" else [*segment.members.values()]
        if not segment.members:
            raise Refusal("No customer matches.")
        if not chosen:
            raise Refusal("None of these customers has both an e-mail address and consent to marketing.")
        content = await asyncio.to_thread(self._file, chosen, form, locale)
        await self.database.write(self._record, by, segment, form, len(chosen))
        return content

    def day(self, moment: datetime | None) -> date | None:
        return moment.astimezone(self.settings.zone).date() if moment else None

    def _members(self, query: SegmentQuery, buyers: dict[str, Buyer], last: date) -> dict[str, Buyer]:
        since = last - timedelta((query.days or USUAL_DAYS.get(query.name, 1)) - 1)
        words, country = query.search.casefold().split(), country_name(query.country).casefold()

        def belongs(who: str, buyer: Buyer) -> bool:
            if country and country_name(buyer.country).casefold() != country:
                return False
            if words:
                named = f"{buyer.name} {buyer.email}".casefold()
                numbers = buyer.id, customer_label(self.salt, who)
                return query.search.strip().lstrip("#") in numbers or all(word in named for word in words)
            if query.labels is not None:
                return True
            first, latest = self.day(buyer.first_order), self.day(buyer.last_order)
            if not (first and latest) or buyer.orders < query.min_orders:
                return False
            return {"best": True, "lapsed": latest < since, "new": first >= since}[query.name]

        ranked = sorted(
            (item for item in buyers.items() if belongs(*item)), key=lambda item: -item[1].millionths
        )
        labelled = [(customer_label(self.salt, who), buyer) for who, buyer in ranked]
        if query.labels is not None:
            labelled = [one for one in labelled if one[0] in query.labels]
        is_best = query.name == "best" and query.labels is None
        return dict(labelled[: query.size or (USUAL_BEST if is_best else None)])

    def _names(self, connection: Connection, labels: Collection[str]) -> dict[str, str]:
        found: dict[str, Buyer] = {}
        named = orders.c["customer_id", "email", "customer_name"]
        for id, email, name in connection.execute(
            select(*named).group_by(*named).order_by(func.max(orders.c.placed_at))
        ):
            if (label := customer_label(self.salt, id or email)) in labels:
                buyer = found.setdefault(label, Buyer(id=id))
                buyer.name, buyer.email = name or buyer.name, email or buyer.email
        return {label: buyer.shown_as for label, buyer in found.items()}

    def _file(self, buyers: Sequence[Buyer], form: ExportForm, locale: Locale) -> bytes:
        own = (N_("E-mail address"), N_("Name")) if form == "mailing" else (N_("Marketing consent"),)
        rows = (
            [
                one.id
                if form == "mailing" or _NUMBER.fullmatch(one.id)
                else customer_label(self.salt, one.id or one.email),
                *(
                    (one.email, one.name)
                    if form == "mailing"
                    else (translate(locale, CONSENT[one.accepts_marketing]),)
                ),
                country_name(one.country, locale),
                str(one.orders),
                Money(one.net_sales, self.settings.currency).plain(),
                *(str(self.day(moment) or "") for moment in (one.first_order, one.last_order)),
            ]
            for one in buyers
        )
        return csv_file([translate(locale, name) for name in (N_("Customer number"), *own, *_FIGURES)], rows)

    def _record(
        self, connection: Connection, by: Principal, segment: Segment, form: ExportForm, count: int
    ) -> None:
        """The entry can't be erased, so it names nobody."""
        locale = self.settings.locale
        remark = translate(
            locale, _EXPORTED[form], segment=segment.title(locale), count=count, total=len(segment.members)
        )
        record_change(connection, "customer_export", "exported", by, remark)

"""Runs standing requests. Every worker sweeps; a claim in the database lets one of them act.

What they produce is a report, so it is in the portal whatever is set up, and is mailed only to `reports.to`.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from sqlalchemy import Connection, Text, cast, func, select

from shopclerk.commerce.proposals import Kind, ProposedChange, move_proposal, read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.reports import Draft, Reports, count_reports
from shopclerk.commerce.sales import (
    DAY,
    LedgerReader,
    Period,
    Sales,
    SalesScope,
    counted_variants,
    scope_name,
)
from shopclerk.commerce.standing.alerts import AlertReading, past_threshold, whole_period
from shopclerk.commerce.standing.kind import StandingRules, may_stand, standing_change
from shopclerk.commerce.standing.rows import ACTIVE, StandingRequest, read_standing, update_active
from shopclerk.commerce.standing.tables import standing_requests
from shopclerk.commerce.standing.terms import AlertTerms, ScheduleTerms
from shopclerk.commerce.standing.wording import when_text
from shopclerk.core.db import Database, now
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import Job, Schedule, cancel_jobs, enqueue
from shopclerk.core.languages.translation import translate
from shopclerk.core.notices import Notifier
from shopclerk.core.settings import Settings
from shopclerk.core.staff import member_key
from shopclerk.core.text import one_line

log = logging.getLogger(__name__)

STANDING_JOB = "standing_report"
# Gives a report's text and its files, for these days of sales.
WriteReport = Callable[[ScheduleTerms, Period], Awaitable[tuple[str, dict[str, bytes]]]]

_BETWEEN_CHECKS = timedelta(seconds=55)
_LONGEST_NAME, _MOST_NAMED, _ENDED_LISTED = 100, 50, 10


class StandingRequests:
    def __init__(
        self, database: Database, settings: Settings, sales: Sales, reports: Reports, notifier: Notifier
    ) -> None:
        self._database, self._settings, self._sales = database, settings, sales
        self._reports, self._notifier = reports, notifier

    def kinds(self) -> list[Kind]:
        return [StandingRules(self._settings, self._reports).kind()]

    async def draft(self, terms: ScheduleTerms | AlertTerms) -> ProposedChange:
        if not 0 < len(name := one_line(terms.name)) <= _LONGEST_NAME:
            raise Refusal("A name has 1 to {limit} characters.", limit=_LONGEST_NAME)
        terms.check()
        terms = replace(terms, name=name, subject=await self._sales.read(lambda r: _subject(r, terms)))
        past = isinstance(terms, AlertTerms) and await past_threshold(self._sales, self._settings, terms)
        return standing_change(terms, len(past or ()))

    async def find(self, viewer: Principal, *, ended: bool = False) -> list[StandingRequest]:
        viewer.require("viewer")
        if ended:
            return await self._database.read(read_standing, ~ACTIVE, limit=_ENDED_LISTED)
        return await self._database.read(read_standing, ACTIVE)

    async def tripped(self) -> int:
        """How many alerts have something past their threshold, or can't be checked."""
        rows = standing_requests.c
        query = select(func.count()).where(ACTIVE, (cast(rows.past, Text) != "[]") | (rows.problem != ""))
        return await self._database.read_inline(lambda connection: connection.execute(query).scalar_one())

    async def stop(self, by: Principal, id: str) -> None:
        """At once, as it changes nothing in the business. Its owner may, and so may an approver."""
        by.require("editor")

        def stop(connection: Connection) -> None:
            if not (
                found := id.isalnum() and read_standing(connection, standing_requests.c.id == id, ACTIVE)
            ):
                raise Refusal("That report or alert is not running.")
            if not self.may_stop(by, found[0]):
                by.require("approver")
            _end(connection, found[0], by)

        await self._database.write(stop)

    @staticmethod
    def may_stop(member: Principal, request: StandingRequest) -> bool:
        is_owner = member_key(member.id) == member_key(request.owner)
        return member.has_role("editor" if is_owner else "approver")

    async def sweep(self) -> None:
        for request in await self._database.read(read_standing, ACTIVE):
            try:
                await self._attend(request)
            except Exception:  # one that keeps failing must not hold up the rest
                log.exception("Standing request %s failed", request.id)

    async def send(self, job: Job, write: WriteReport) -> None:
        """The job that a due schedule has queued."""
        found = await self._database.read(read_standing, standing_requests.c.id == job.payload["id"], ACTIVE)
        if not found or not (schedule := found[0].schedule(self._settings.zone)):
            return
        request, terms, day = found[0], found[0].terms, date.fromisoformat(job.payload["day"])
        assert isinstance(terms, ScheduleTerms)
        since = Period(schedule.day_before(day), day - DAY)
        body, files = await write(
            terms, whole_period(terms.period, self._settings) if terms.period else since
        )
        draft = self._draft(request, str(day), terms.name, body, files)

        def store(connection: Connection) -> None:
            if may_stand(connection, request.owner) and update_active(
                connection, request.id, checked_at=now()
            ):
                self._reports.store(connection, draft)

        await self._database.write(store)

    async def _attend(self, request: StandingRequest) -> None:
        if not await self._database.read(may_stand, request.owner):
            await self._database.write(_end, request, None)
        elif schedule := request.schedule(self._settings.zone):
            if not await self._database.read(schedule.has_fired, day := schedule.due_day(now())):
                await self._database.write(_queue, request, schedule, day)
        elif not request.checked_at or request.checked_at <= now() - _BETWEEN_CHECKS:
            unclaimed = standing_requests.c.checked_at.is_not_distinct_from(request.checked_at)
            moment = now()
            if await self._database.write(update_active, request.id, unclaimed, checked_at=moment):
                await self._check(replace(request, checked_at=moment))

    async def _check(self, request: StandingRequest) -> None:
        assert isinstance(request.terms, AlertTerms)
        try:
            past, problem = await past_threshold(self._sales, self._settings, request.terms), ""
        except Refusal as refusal:
            past, problem = None, translate(self._settings.locale, refusal.template, **refusal.values)
        if problem != request.problem or (past is not None and {x.key for x in past} != {*request.past}):
            await self._database.write(self._record, request, past, problem)

    def _record(
        self, connection: Connection, request: StandingRequest, past: list[AlertReading] | None, problem: str
    ) -> None:
        """What has been told and the telling of it are one transaction."""
        settings, told = self._settings, {*request.past}
        keys, new = (
            told if past is None else {x.key for x in past},
            [x for x in past or () if x.key not in told],
        )
        midnight = datetime.combine(now().astimezone(settings.zone), time(), settings.zone)
        if new and count_reports(connection, request.occasion, midnight) >= settings.reports.per_day:
            keys, new = keys & told, []  # they are told tomorrow, if they still hold
        latest = standing_requests.c.checked_at == request.checked_at
        if not update_active(connection, request.id, latest, past=sorted(keys), problem=problem):
            return
        if problem:
            self._tell(connection, request, [translate(settings.locale, "It can’t be checked."), problem])
        elif new:
            lines = [f"- {one.text(settings.locale)}" for one in new[:_MOST_NAMED]]
            more = translate(settings.locale, "And {count} more.", count=f"{len(new) - len(lines):,}")
            self._tell(connection, request, [*lines, more] if len(new) > len(lines) else lines)

    def _tell(self, connection: Connection, request: StandingRequest, lines: list[str]) -> None:
        settings = self._settings
        subject = translate(settings.locale, "Alert: {name}", name=request.terms.name)
        body = "\n".join([f"# {when_text(request.terms, settings, settings.locale)}", *lines])
        report = self._reports.store(
            connection, self._draft(request, str(request.checked_at), subject, body, {})
        )
        data = {"request": request.id, "report": report.id, "subject": report.subject, "text": report.body}
        self._notifier.post(
            connection, "alert.fired", data | {"url": settings.notify.link(f"reports/{report.id}")}
        )

    def _draft(
        self, request: StandingRequest, when: str, subject: str, body: str, files: dict[str, bytes]
    ) -> Draft:
        occasion = request.occasion + when
        return Draft(
            occasion=occasion, origin="standing", asker=request.owner, subject=subject, body=body, files=files
        )


def _subject(reader: LedgerReader, terms: ScheduleTerms | AlertTerms) -> str:
    if isinstance(terms, AlertTerms) and terms.is_of_stock and not counted_variants(reader, terms.scope):
        raise Refusal("The shop counts the stock of nothing on sale like that, so this would never alert.")
    if terms.scope.words and not (isinstance(terms, AlertTerms) and terms.is_of_stock):
        reader.products.choose(reader.connection, terms.scope)  # refuses what no order has
    return "" if terms.scope == SalesScope() else scope_name(reader.connection, terms.scope)


def _queue(connection: Connection, request: StandingRequest, schedule: Schedule, day: date) -> None:
    """After a long stop only the latest day is due."""
    if schedule.claim(connection, day):
        cancel_jobs(connection, request.occasion)
        enqueue(connection, STANDING_JOB, {"id": request.id, "day": str(day)}, request.occasion)


def _end(connection: Connection, request: StandingRequest, by: Principal | None) -> None:
    if update_active(connection, request.id, ended_at=now(), ended_by=by.id if by else ""):
        cancel_jobs(connection, request.occasion)
        [proposal] = read_proposals(connection, proposals.c.id == request.id)
        move_proposal(connection, proposal, "stopped", by, status="undone")

"""Stores a report and queues its e-mail, in one transaction. Every runtime's `send_report` ends here.

Recipients come only from the settings. A report that the mail server may have taken is sent again only when a
person asks.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, delete, func, select, update

from shopclerk.commerce.reports.prose import defang_links, report_html
from shopclerk.commerce.reports.tables import attachments, reports
from shopclerk.core.cards import Renderer
from shopclerk.core.db import Database, advisory_lock, now
from shopclerk.core.errors import Busy, NotFound, Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import Job, Jobs, cancel_jobs, drop_stale_jobs, enqueue
from shopclerk.core.jobs.tables import jobs
from shopclerk.core.languages.translation import N_
from shopclerk.core.notices import delivery
from shopclerk.core.settings import Settings
from shopclerk.core.text import clean, one_line, shorten
from shopclerk.engine.checks import host_of

MOST_ATTACHED_MB = 7  # Base64 adds a third, and many mail servers stop at 10 MB
MAIL_REPORT_JOB = "mail_report"
REPORT_TEMPLATES = Path(__file__).parent / "templates"
_JOB_OWNER = "report:"  # with a report's id, the owner of the job that mails it

ReportOrigin = Literal["chat", "digest", "figures", "standing"]  # no model wrote the last two
MailStatus = Literal["none", "queued", "sent", "failed"]
# A report's problem from when the mail server is given it until the server answers.
UNCONFIRMED = N_(
    "The mail server has not said whether it took it. Check that it hasn’t arrived before you try again."
)


@dataclass(frozen=True, kw_only=True)
class Draft:
    occasion: str  # a second draft for the same occasion is not stored or sent
    origin: ReportOrigin
    asker: str  # a member of staff; empty for the schedule
    subject: str
    body: str
    files: Mapping[str, bytes] = field(default_factory=dict)  # by name, as they may be downloaded


@dataclass(frozen=True, kw_only=True)
class Report:
    id: str
    origin: ReportOrigin
    asker: str
    subject: str
    body: str
    created_at: datetime
    files: tuple[str, ...]
    mail: MailStatus
    recipients: tuple[str, ...]  # once it is sent, those that the mail server took
    problem: str  # what went wrong at the last attempt to mail it

    @property
    def is_unconfirmed(self) -> bool:
        return self.problem == UNCONFIRMED


class Reports:
    def __init__(self, database: Database, settings: Settings, jobs: Jobs) -> None:
        self._database, self._settings = database, settings
        self._renderer = Renderer([REPORT_TEMPLATES], settings.zone)
        jobs.handlers[MAIL_REPORT_JOB] = self.run_mail_job
        jobs.chores.append((3600, self.expire))

    async def send(self, draft: Draft) -> Report:
        """If its occasion has a report already, that one is returned and nothing is sent."""
        if sum(map(len, draft.files.values())) > MOST_ATTACHED_MB * 1024**2:
            hint = "Nothing was sent. Attach fewer rows, or let staff download the file from this chat."
            raise Refusal("Attachments may come to {limit} MB.", limit=MOST_ATTACHED_MB, hint=hint)
        return await self._database.write(self.store, draft)

    async def for_occasion(self, occasion: str) -> Report | None:
        return next(iter(await self._database.read(_read, reports.c.occasion == occasion)), None)

    async def latest(self, prefix: str) -> Report | None:
        """The newest whose occasion has this prefix."""
        return next(iter(await self._database.read(_read, reports.c.occasion.startswith(prefix))), None)

    async def latest_occasion(self, prefix: str) -> str | None:
        """Of the occasions with this prefix, the last in alphabetical order."""
        query = select(func.max(reports.c.occasion)).where(reports.c.occasion.startswith(prefix))
        latest: str | None = await self._database.read(lambda connection: connection.scalar(query))
        return latest

    async def find(self, viewer: Principal, *, limit: int, offset: int = 0) -> list[Report]:
        viewer.require("viewer")
        return await self._database.read(_read, limit=limit, offset=offset)

    async def get(self, viewer: Principal, id: str) -> Report:
        viewer.require("viewer")
        return await self._database.read(_one, id)

    async def file(self, viewer: Principal, id: str, name: str) -> bytes:
        if name not in (await self.get(viewer, id)).files:
            raise NotFound(N_("There is no such page."))
        return (await self._database.read(_files_of, id))[name]

    async def mail_again(self, by: Principal, id: str) -> None:
        """Queues the report's e-mail again, if all attempts to send it have failed."""
        by.require("editor")

        def queue(connection: Connection) -> None:
            advisory_lock(connection, "reports")
            if _one(connection, id).mail == "failed":
                self._queue_mail(connection, id)

        await self._database.write(queue)

    async def expire(self) -> None:
        before = now() - timedelta(self._settings.reports.keep_days)
        await self._database.write(lambda c: c.execute(delete(reports).where(reports.c.created_at < before)))
        await self._database.write(drop_stale_jobs, MAIL_REPORT_JOB, before)

    def check_daily_limit(self, connection: Connection) -> None:
        """Raises if staff have had all of today's reports."""
        zone, limit = self._settings.zone, self._settings.reports.per_day
        midnight = datetime.combine(now().astimezone(zone), time(), zone)
        asked = select(func.count()).where(reports.c.created_at >= midnight, reports.c.asker != "")
        if connection.execute(asked.where(reports.c.origin != "standing")).scalar_one() >= limit:
            raise Refusal(
                "The limit of {limit} reports a day is reached. Try tomorrow, or raise reports.per_day.",
                limit=limit,
                hint="Nothing was sent. Give the answer in the chat.",
            )

    def store(self, connection: Connection, draft: Draft) -> Report:
        """As `send`, in the caller's transaction."""
        advisory_lock(connection, "reports")
        if made := _read(connection, reports.c.occasion == draft.occasion):
            return made[0]
        if draft.asker and draft.origin != "standing":
            self.check_daily_limit(connection)
        settings, id = self._settings, secrets.token_hex(8)
        own = (settings.url, settings.product_url, settings.notify.portal_url)
        hosts = {host for url in own if url and (host := host_of(url))}
        row = {
            "id": id,
            "occasion": draft.occasion,
            "origin": draft.origin,
            "asker": draft.asker,
            "subject": defang_links(one_line(draft.subject), hosts),
            "body": defang_links(clean(draft.body).strip(), hosts),
        }
        connection.execute(reports.insert(), row | {"created_at": now(), "recipients": [], "problem": ""})
        for name, content in draft.files.items():
            connection.execute(attachments.insert(), {"report_id": id, "name": name, "content": content})
        self._queue_mail(connection, id)
        return _one(connection, id)

    @property
    def recipients(self) -> tuple[str, ...]:
        """Empty unless there is a mail server too."""
        return tuple(dict.fromkeys(self._settings.reports.to)) if self._settings.notify.email else ()

    def _queue_mail(self, connection: Connection, id: str) -> None:
        cancel_jobs(connection, _JOB_OWNER + id)
        _set(connection, id, recipients=self.recipients, problem="")
        if self.recipients:
            enqueue(connection, MAIL_REPORT_JOB, {"id": id}, _JOB_OWNER + id)

    async def run_mail_job(self, job: Job) -> None:
        # One thread both sends it and records that, so a shutdown can't come between the two.
        await delivery.in_mail_thread(self._mail, job.payload["id"])

    def _mail(self, id: str) -> None:
        with self._database.reading() as connection:
            found = _read(connection, reports.c.id == id, reports.c.mailed_at.is_(None))
            files = _files_of(connection, id)
        if not found or found[0].is_unconfirmed:
            return
        try:
            outcome = self._send_mail(found[0], files)
        except delivery.MayHaveBeenSent:
            return  # the report is marked as unconfirmed
        except Exception as error:
            with self._database.writing() as connection:
                _note_if_unsent(connection, id, shorten(one_line(delivery.explain_mail_error(error)), 300))
            raise
        with self._database.writing() as connection:
            _set(connection, id, **outcome)

    def _send_mail(self, report: Report, files: dict[str, bytes]) -> dict[str, Any]:
        settings, to = self._settings, self.recipients
        if not (settings.notify.email and to):  # they were taken out of shop.toml while it waited
            return {"recipients": [], "problem": ""}
        link = settings.notify.link(f"reports/{report.id}")
        values = {"report": report, "shop": settings.name, "link": link, "body": report_html(report.body)}
        text, html = (
            self._renderer.page(name, settings.locale, **values) for name in ("mail.txt", "mail.html")
        )
        email = delivery.Email(report.id, to, f"[{settings.name}] {report.subject}", text, "", html, files)
        mark = partial(_mark_handed_over, report.id)
        refused = delivery.send_email_once(settings.notify.email, email, self._database, mark)
        # Trying again for those that were refused would send the others a second copy.
        taken = [address for address in to if address not in refused]
        problem = "; ".join(f"{address}: {answer}" for address, answer in refused.items())
        return {"recipients": taken, "mailed_at": now(), "problem": shorten(one_line(problem), 300)}


def count_reports(connection: Connection, prefix: str, since: datetime) -> int:
    query = select(func.count()).where(reports.c.occasion.startswith(prefix), reports.c.created_at >= since)
    return connection.execute(query).scalar_one()


def _one(connection: Connection, id: str) -> Report:
    if id.isalnum() and (found := _read(connection, reports.c.id == id)):
        return found[0]
    raise NotFound(N_("There is no such report."))


def _mark_handed_over(id: str, connection: Connection, handed_over: bool) -> None:
    if not handed_over:
        _set(connection, id, problem="")
    elif not _note_if_unsent(connection, id, UNCONFIRMED):
        raise Busy("Another worker has sent the report.")


def _note_if_unsent(connection: Connection, id: str, problem: str) -> bool:
    """False if an attempt that outlived its job has given the report to the server meanwhile."""
    unsent = reports.c.id == id, reports.c.mailed_at.is_(None), reports.c.problem != UNCONFIRMED
    return bool(connection.execute(update(reports).where(*unsent).values(problem=problem)).rowcount)


def _set(connection: Connection, id: str, /, **values: Any) -> None:
    connection.execute(update(reports).where(reports.c.id == id).values(**values))


def _read(
    connection: Connection, *where: ColumnElement[bool], limit: int = 1, offset: int = 0
) -> list[Report]:
    """Newest first."""
    queued = select(jobs.c.id).where(jobs.c.owner == _JOB_OWNER + reports.c.id, jobs.c.due_at.is_not(None))
    query = select(reports, queued.exists().label("queued")).where(*where)
    rows = connection.execute(query.order_by(reports.c.created_at.desc()).limit(limit).offset(offset)).all()
    names = select(attachments.c.report_id, attachments.c.name).order_by(attachments.c.name)
    files = connection.execute(names.where(attachments.c.report_id.in_([row.id for row in rows]))).all()
    return [
        Report(
            **{n: getattr(row, n) for n in ("id", "origin", "asker", "subject", "body", "created_at")},
            files=tuple(name for id, name in files if id == row.id),
            mail="sent" if row.mailed_at else _unsent_status(row),
            recipients=tuple(row.recipients),
            problem=row.problem,
        )
        for row in rows
    ]


def _files_of(connection: Connection, id: str) -> dict[str, bytes]:
    query = select(attachments.c.name, attachments.c.content).where(attachments.c.report_id == id)
    return dict(connection.execute(query.order_by(attachments.c.name)).all())


def _unsent_status(row: Row[*tuple[Any, ...]]) -> MailStatus:
    return "none" if not row.recipients else "queued" if row.queued else "failed"

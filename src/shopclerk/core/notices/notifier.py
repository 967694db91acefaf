"""Sends notices by e-mail and webhook, as `[notify]` sets up. Each is a stored job, so a failure is retried.

A feature gives each kind of job a function that writes the notice when it is due. If that returns None,
because its subject has been erased, nothing is sent.
"""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sqlalchemy import Connection, select, update

from shopclerk.core.jobs import Job, Jobs, enqueue
from shopclerk.core.jobs.tables import jobs as job_rows
from shopclerk.core.notices import delivery
from shopclerk.core.notices.delivery import Email, MayHaveBeenSent
from shopclerk.core.settings import NotifySettings

log = logging.getLogger(__name__)

EMAIL, WEBHOOK = "email_notice", "post_notice"


class Notifier:
    def __init__(self, settings: NotifySettings, jobs: Jobs) -> None:
        self._settings, self._database, self._handlers = settings, jobs.database, jobs.handlers
        self.staff = settings.email.staff if settings.email else ()  # their e-mail addresses
        self.add_email(EMAIL, lambda _, job: Email(job.id, self.staff, **job.payload))
        self.add_webhook(WEBHOOK, lambda _, job: job.payload)

    def check(self) -> None:
        """Raises if a secret is missing, so that a server says so when it starts."""
        if self._settings.webhook_url:
            delivery.webhook_key()
        if self._settings.email and self._settings.email.user:
            delivery.smtp_password()

    def tell_staff(
        self, connection: Connection, occasion: str, subject: str, body: str, data: Mapping[str, Any]
    ) -> None:
        """In the caller's transaction. `occasion` and `data` are the webhook's `type` and `data`.

        The job holds the whole text, so this is not for anything about a customer, who may be erased.
        """
        if self.staff:
            enqueue(connection, EMAIL, {"subject": subject, "body": body})
        self.post(connection, occasion, data)

    def post(self, connection: Connection, occasion: str, data: Mapping[str, Any]) -> None:
        """As `tell_staff`, to the webhook alone."""
        if self._settings.webhook_url:
            enqueue(connection, WEBHOOK, {"type": occasion, "data": dict(data)})

    def add_email(
        self, kind: str, write: Callable[[Connection, Job], Email | None], *, at_most_once: bool = False
    ) -> None:
        """If the mail server never answers, the e-mail is sent again, unless it is `at_most_once`."""

        async def send(job: Job) -> None:
            if not (server := self._settings.email) or not (email := await self._database.read(write, job)):
                return None
            if at_most_once:
                return await self.send_once(job, email)
            return await delivery.in_mail_thread(delivery.send_email, server, email)

        self._handlers[kind] = send

    async def send_once(self, job: Job, email: Email) -> None:
        """For a job's handler. However often the job runs, the mail server is given one message."""
        if not (server := self._settings.email):
            return
        mark = partial(_mark_handed_over, job)
        try:
            await delivery.in_mail_thread(delivery.send_email_once, server, email, self._database, mark)
        except MayHaveBeenSent:
            log.error("The %s job's e-mail may not have gone. It is not repeated. %s", job.kind, job.payload)

    def add_webhook(self, kind: str, write: Callable[[Connection, Job], Mapping[str, Any] | None]) -> None:
        async def post(job: Job) -> None:
            if (url := self._settings.webhook_url) and (payload := await self._database.read(write, job)):
                await delivery.post_webhook(url, job.id, payload)

        self._handlers[kind] = post


def _mark_handed_over(job: Job, connection: Connection, handed_over: bool) -> None:
    this = job_rows.c.id == job.id
    payload = connection.scalar(select(job_rows.c.payload).where(this).with_for_update())
    if payload is None or payload.get("handed_over", False) == handed_over:  # erased, or marked already
        raise MayHaveBeenSent
    connection.execute(update(job_rows).where(this).values(payload=payload | {"handed_over": handed_over}))

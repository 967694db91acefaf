"""Runs stored jobs. Any worker may take one; a worker that dies leaves it to be taken again.

So a job runs at least once, and its handler must be safe to repeat.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from shopclerk.db.columns import now
from shopclerk.db.database import Database
from shopclerk.db.prepared import Prepared
from shopclerk.errors import ShopclerkError
from shopclerk.jobs.tables import jobs

log = logging.getLogger(__name__)

_MOST_ATTEMPTS = 6
_DEADLINE = timedelta(seconds=90)
_FIRST_RETRY = timedelta(seconds=10)
_AT_ONCE = 16
_APART_SECONDS = 0.01  # if jobs began together, a turn that began then would wait for them all
_DRAIN_SECONDS = 20

_MINE = (
    jobs.c.id == bindparam("job"),
    jobs.c.attempts == bindparam("made"),
    jobs.c.owner == bindparam("whose"),
)
_ADD = Prepared(jobs.insert())
_FIND = Prepared(select(jobs.c.id).where(*_MINE))
_UPDATE = Prepared(update(jobs).where(*_MINE))
_DELETE = Prepared(delete(jobs).where(*_MINE))
_DUE = (
    select(jobs)
    .where(jobs.c.due_at <= bindparam("now"), jobs.c.kind.in_(bindparam("kinds", expanding=True)))
    .order_by(jobs.c.due_at)
    .limit(_AT_ONCE)
)


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    owner: str
    payload: dict[str, Any]
    attempts: int

    def finish(self, connection: Connection) -> bool:
        """For a handler to call in the transaction that stores its result. False if that must not happen:
        the job has been erased, or another worker has taken it over."""
        return _DELETE.change(connection, self._mine) == 1

    def is_wanted(self, connection: Connection) -> bool:
        return _FIND.first(connection, self._mine) is not None

    def put_back(self, connection: Connection, due_at: datetime | None) -> None:
        _UPDATE.change(connection, self._mine | {"due_at": due_at})

    def postpone(self, connection: Connection, due_at: datetime) -> None:
        """For a handler that could not begin. The job stays queued, and this was not one of its attempts."""
        _UPDATE.change(connection, self._mine | {"due_at": due_at, "attempts": self.attempts - 1})

    def take(self, connection: Connection) -> bool:
        """False if another worker has."""
        again = now() + 2 * _DEADLINE if self.attempts < _MOST_ATTEMPTS else None
        untaken = self._mine | {"made": self.attempts - 1}
        return bool(_UPDATE.change(connection, untaken | {"attempts": self.attempts, "due_at": again}))

    @property
    def _mine(self) -> dict[str, object]:
        return {"job": self.id, "made": self.attempts, "whose": self.owner}


def enqueue(connection: Connection, kind: str, payload: Mapping[str, Any], owner: str = "") -> None:
    """In the caller's transaction, so that the job exists if and only if its cause does."""
    row = {"id": secrets.token_hex(8), "kind": kind, "owner": owner, "payload": payload}
    _ADD.change(connection, row | {"due_at": now(), "attempts": 0})


def cancel(connection: Connection, owner: str, kind: str = "") -> None:
    """One that is under way can then store nothing."""
    theirs = delete(jobs).where(jobs.c.owner == owner)
    connection.execute(theirs.where(jobs.c.kind == kind) if kind else theirs)


def hand_over(connection: Connection, old: str, new: str) -> None:
    """One that is under way can store nothing for the old owner, and runs again for the new."""
    connection.execute(update(jobs).where(jobs.c.owner == old).values(owner=new, due_at=now()))


def owned_by(connection: Connection, owner: str) -> list[dict[str, Any]]:
    rows = connection.execute(select(jobs.c.kind, jobs.c.payload).where(jobs.c.owner == owner))
    return [dict(row) for row in rows.mappings()]


def drop_stale(connection: Connection, kind: str, before: datetime) -> None:
    """Those that have been given up, or that no worker has taken since `before`."""
    stale = jobs.c.due_at.is_(None) | (jobs.c.due_at < before)
    connection.execute(delete(jobs).where(jobs.c.kind == kind, stale))


@dataclass
class Jobs:
    database: Database
    handlers: dict[str, Callable[[Job], Awaitable[None]]] = field(default_factory=dict)
    # Seconds between runs, and work that finds for itself what is due. Every worker runs these.
    chores: list[tuple[float, Callable[[], Awaitable[object]]]] = field(default_factory=list)

    async def run_due(self, *kinds: str) -> None:
        """Of these kinds, or of all. An owner's jobs run in order, so that each sees what the last did."""

        starting = asyncio.Lock()

        async def in_order(queue: list[Job]) -> None:
            for job in queue:
                async with starting:
                    await asyncio.sleep(_APART_SECONDS)
                await self._run(job)

        while due := await self.database.glance(_due, list(kinds or self.handlers)):
            queues: dict[str, list[Job]] = {}
            for job in due:
                queues.setdefault(job.owner or job.id, []).append(job)
            await _together(map(in_order, queues.values()))

    async def drain(self, kind: str) -> None:
        """Before a stop. What there is no time for stays queued for the next start."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.run_due(kind), _DRAIN_SECONDS)

    async def work(self) -> None:
        """Until it is cancelled."""

        async def repeat(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
            while True:
                try:
                    await chore()
                except Exception:
                    log.exception("Background work failed")
                await asyncio.sleep(seconds)

        await _together(repeat(*chore) for chore in [(1, self.run_due), *self.chores])

    async def _run(self, job: Job) -> None:
        if not await self.database.jot(job.take):
            return
        try:
            await asyncio.wait_for(self.handlers[job.kind](job), _DEADLINE.total_seconds())
        except asyncio.CancelledError:  # a shutdown: the next start need not wait out the deadline
            await self.database.write(job.put_back, now())
            raise
        except Exception as error:
            failed = f"The {job.kind} job failed, on attempt {job.attempts} of {_MOST_ATTEMPTS}."
            is_a_bug = not isinstance(error, ShopclerkError)
            log.error("%s %s", failed, getattr(error, "detail", error), exc_info=is_a_bug)
            if job.attempts < _MOST_ATTEMPTS:
                await self.database.write(job.put_back, now() + _FIRST_RETRY * 4 ** (job.attempts - 1))
        else:
            await self.database.jot(job.finish)


async def _together(work: Iterable[Awaitable[None]]) -> None:
    """When it is cancelled it waits for all of them to clean up. A plain `gather` leaves with the first."""
    for error in filter(None, await asyncio.gather(*work, return_exceptions=True)):
        raise error


def _due(connection: Connection, kinds: list[str]) -> list[Job]:
    rows = connection.execute(_DUE, {"now": now(), "kinds": kinds})
    return [Job(row.id, row.kind, row.owner, row.payload, row.attempts + 1) for row in rows]

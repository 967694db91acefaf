"""Runs stored jobs. Any worker may take one; a worker that dies leaves it to be taken again.

So a job runs at least once, and its handler must be safe to repeat.
"""

import asyncio
import logging
import secrets
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select, update

from shopclerk.core.db import Database, Prepared, now
from shopclerk.core.errors import ShopclerkError, StorageUnavailable
from shopclerk.core.jobs.tables import jobs

log = logging.getLogger(__name__)

_MOST_ATTEMPTS = 6
_DEADLINE = timedelta(seconds=90)
_FIRST_RETRY = timedelta(seconds=10)
_AT_ONCE = 16  # of each kind, so that a mail server that hangs stops nothing but mail
_POLL_SECONDS = 1
_STAGGER_SECONDS = 0.01  # if jobs began together, a turn that began then would wait for them all
_DRAIN_SECONDS = 20

_THIS_ATTEMPT = (
    jobs.c.id == bindparam("job"),
    jobs.c.attempts == bindparam("made"),
    jobs.c.owner == bindparam("whose"),
)
_ADD = Prepared(jobs.insert())
_OWNED = Prepared(
    select(*jobs.c["id", "kind", "owner", "payload", "attempts"])
    .filter_by(kind=bindparam("of_kind"), owner=bindparam("whose"))
    .order_by(jobs.c.due_at)
)
_WAITING = (
    update(jobs).filter_by(kind=bindparam("of_kind"), attempts=0).where(jobs.c.due_at > bindparam("now"))
)
_HURRY_ALL, _HURRY_OWNED = Prepared(_WAITING), Prepared(_WAITING.filter_by(owner=bindparam("whose")))
_FIND = Prepared(select(jobs.c.id).where(*_THIS_ATTEMPT))
_UPDATE = Prepared(update(jobs).where(*_THIS_ATTEMPT))
_DELETE = Prepared(delete(jobs).where(*_THIS_ATTEMPT))
# Jobs of one kind and owner form a queue. One with no owner is a queue of its own.
_QUEUE = jobs.c.kind + " " + func.coalesce(func.nullif(jobs.c.owner, ""), jobs.c.id)
_DUE = (
    select(jobs, _QUEUE.label("queue"))
    .where(_QUEUE.not_in(bindparam("busy", expanding=True)))
    .where(jobs.c.due_at <= bindparam("now"), jobs.c.kind.in_(bindparam("kinds", expanding=True)))
    .order_by(jobs.c.due_at)
    .limit(4 * _AT_ONCE)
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
        return _DELETE.change(connection, self._attempt_key) == 1

    def is_wanted(self, connection: Connection) -> bool:
        return _FIND.first(connection, self._attempt_key) is not None

    def put_back(self, connection: Connection, due_at: datetime | None) -> None:
        _UPDATE.change(connection, self._attempt_key | {"due_at": due_at})

    def postpone(self, connection: Connection, due_at: datetime) -> None:
        """For a handler that could not begin. The job stays queued, and this was not one of its attempts."""
        _UPDATE.change(connection, self._attempt_key | {"due_at": due_at, "attempts": self.attempts - 1})

    def take(self, connection: Connection) -> bool:
        """Claims this attempt. False if another worker has claimed it."""
        again = now() + 2 * _DEADLINE if self.attempts < _MOST_ATTEMPTS else None
        untaken = self._attempt_key | {"made": self.attempts - 1}
        return bool(_UPDATE.change(connection, untaken | {"attempts": self.attempts, "due_at": again}))

    @property
    def _attempt_key(self) -> dict[str, object]:
        return {"job": self.id, "made": self.attempts, "whose": self.owner}


def enqueue(
    connection: Connection, kind: str, payload: Mapping[str, Any], owner: str = "", seconds: float = 0
) -> None:
    """In the caller's transaction, so that the job exists if and only if its cause does."""
    row = {"id": secrets.token_hex(8), "kind": kind, "owner": owner, "payload": payload}
    _ADD.change(connection, row | {"due_at": now() + timedelta(seconds=seconds), "attempts": 0})


def queued_jobs(connection: Connection, kind: str, owner: str) -> list[Job]:
    """Oldest first, with any that are under way."""
    return [Job(*row) for row in _OWNED.rows(connection, {"of_kind": kind, "whose": owner})]


def hurry_jobs(connection: Connection, kind: str, owner: str = "") -> None:
    """Makes those that were queued for later due now: this owner's, or everyone's."""
    values = {"of_kind": kind, "now": now(), "due_at": now()}
    if owner:
        _HURRY_OWNED.change(connection, values | {"whose": owner})
    else:
        _HURRY_ALL.change(connection, values)


def cancel_jobs(connection: Connection, owner: str, kind: str = "") -> None:
    """Deletes the owner's jobs. One that is running can then store nothing."""
    theirs = delete(jobs).where(jobs.c.owner == owner)
    connection.execute(theirs.where(jobs.c.kind == kind) if kind else theirs)


def transfer_jobs(connection: Connection, old: str, new: str) -> None:
    """Changes their owner. A running job can store nothing for the old one, and runs again for the new."""
    connection.execute(update(jobs).where(jobs.c.owner == old).values(owner=new, due_at=now()))


def jobs_owned_by(connection: Connection, owner: str) -> list[dict[str, Any]]:
    rows = connection.execute(select(jobs.c.kind, jobs.c.payload).where(jobs.c.owner == owner))
    return [dict(row) for row in rows.mappings()]


def drop_stale_jobs(connection: Connection, kind: str, before: datetime) -> None:
    """Deletes the jobs that have been given up, or that no worker has taken since `before`."""
    stale = jobs.c.due_at.is_(None) | (jobs.c.due_at < before)
    connection.execute(delete(jobs).where(jobs.c.kind == kind, stale))


@dataclass
class Jobs:
    database: Database
    handlers: dict[str, Callable[[Job], Awaitable[None]]] = field(default_factory=dict)
    # Seconds between runs, and work that finds for itself what is due. Every worker runs these.
    chores: list[tuple[float, Callable[[], Awaitable[object]]]] = field(default_factory=list)

    async def run_due(self, *kinds: str) -> None:
        """Runs the jobs of these kinds, or of all, until none is due or under way.

        An owner's jobs of one kind run in order, so that each sees what the last did. Others run beside
        them, and one that falls due meanwhile starts within a second.
        """
        starting = asyncio.Lock()
        slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))
        running: dict[asyncio.Task[None], tuple[str, str]] = {}  # each one's kind and queue

        async def in_order(queue: list[Job]) -> None:
            for job in queue:
                async with slots[job.kind]:
                    async with starting:
                        await asyncio.sleep(_STAGGER_SECONDS)
                    await self._run(job)

        @contextmanager
        def logging_outages() -> Iterator[None]:
            """Logs an outage while jobs run: raising it would start no job until the slowest had ended."""
            try:
                yield
            except StorageUnavailable as error:
                if not running:
                    raise
                self.database.outage_log.add(error)

        try:
            while True:
                taken = Counter(kind for kind, _ in running.values())
                free = [kind for kind in kinds or self.handlers if taken[kind] < _AT_ONCE]
                with logging_outages():
                    due = await self.database.read_inline(_due, free, [name for _, name in running.values()])
                    for name, queue in due.items():
                        running[asyncio.create_task(in_order(queue))] = queue[0].kind, name
                if not running:
                    return
                ended, _ = await asyncio.wait(running, timeout=_POLL_SECONDS)
                for task in ended:
                    del running[task]
                    with logging_outages():
                        task.result()
        except asyncio.CancelledError:
            for task in running:
                task.cancel()
            raise
        finally:
            await asyncio.gather(*running, return_exceptions=True)

    async def drain(self, kind: str) -> None:
        """Runs what is due before a shutdown. What there is no time for stays queued for the next start."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.run_due(kind), _DRAIN_SECONDS)

    async def work(self) -> None:
        """Runs due jobs and the chores until it is cancelled."""

        async def repeat(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
            while True:
                try:
                    await chore()
                except StorageUnavailable as error:
                    self.database.outage_log.add(error)
                except Exception:
                    log.exception("Background work failed")
                await asyncio.sleep(seconds)

        loops = [repeat(*chore) for chore in [(_POLL_SECONDS, self.run_due), *self.chores]]
        # When cancelled, a plain `gather` would leave before all of them had cleaned up.
        for error in filter(None, await asyncio.gather(*loops, return_exceptions=True)):
            raise error

    async def _run(self, job: Job) -> None:
        if not await self.database.write_inline(job.take):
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
            await self.database.write_inline(job.finish)


def _due(connection: Connection, kinds: list[str], busy: list[str]) -> dict[str, list[Job]]:
    """By queue, oldest first, leaving out the queues that are `busy`."""
    queues: dict[str, list[Job]] = defaultdict(list)
    for row in connection.execute(_DUE, {"now": now(), "kinds": kinds, "busy": busy}):
        queues[row.queue].append(Job(row.id, row.kind, row.owner, row.payload, row.attempts + 1))
    return queues

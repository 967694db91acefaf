"""Remembered facts: learning them, and exporting, expiring and forgetting them."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete

from shopclerk.agents.memory import rows
from shopclerk.agents.memory.extractor import extract
from shopclerk.agents.memory.tables import facts
from shopclerk.agents.memory.types import GUEST_PREFIX, Fact
from shopclerk.agents.memory.unread import EXTRACTION_JOB, Unread, add_conversation, requeue_without
from shopclerk.chat.hooks import DataHook, DataSubject, owner_spellings
from shopclerk.core.cards import to_json
from shopclerk.core.db import Database, advisory_lock, now
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import (
    Job,
    cancel_jobs,
    drop_stale_jobs,
    hurry_jobs,
    jobs_owned_by,
    queued_jobs,
    transfer_jobs,
)
from shopclerk.core.jobs.tables import jobs as queue
from shopclerk.core.settings import Settings
from shopclerk.engine.model import Charge, Model, ModelError, ModelOff
from shopclerk.engine.prompts import Prompt, PromptVersion

log = logging.getLogger(__name__)

WAIT_FOR_CONSENT = timedelta(days=7)
_WAIT_FOR_THE_MODEL = timedelta(minutes=5)
_CATCH_UP_SECONDS = 5
_EXPORTED = ("key", "value", "category", "source", "quote", "about", "said_at", "pending")


@dataclass(frozen=True)
class Memory:
    database: Database
    settings: Settings
    wipe_transcripts: Callable[
        [Connection, str], None
    ]  # keeps all that an owner has said so far from every model
    model: Callable[[], Model | None]  # the extractor's, connected on first use
    learns: bool
    prompts: Callable[[], Awaitable[PromptVersion]]  # those that are live
    client_accounts: Callable[[Charge], tuple[str, ...]]  # the visitor's, which pay for extraction

    async def facts(self, holder: str) -> list[Fact]:
        """Those that are kept and have not expired, newest first."""
        return [fact for fact in await self.database.read_inline(self.current, holder) if not fact.pending]

    async def facts_of(self, person: Principal) -> list[Fact]:
        """Those that are in use for a customer or a member of staff, newest first."""
        holders = await self.database.read(owner_spellings, person, facts.c.holder)
        held = [fact for holder in holders for fact in await self.facts(holder)]
        return sorted(held, key=lambda fact: fact.said_at, reverse=True)

    def current(self, connection: Connection, holder: str, *, only_pending: bool = False) -> list[Fact]:
        """Expiry is applied here too, so that it holds where no background work runs."""
        oldest = {False: now() - timedelta(self.settings.memory.fact_days), True: now() - WAIT_FOR_CONSENT}
        held = rows.read(connection, holder, only_pending=only_pending)
        return [fact for fact in held if fact.said_at > oldest[fact.pending]]

    async def save(self, holder: str, new: Sequence[Fact]) -> list[Fact]:
        return await self.database.write(rows.save, holder, new)

    async def answer(self, holder: str, id: str, *, keep: bool) -> Fact | None:
        """The person's answer about a fact that waits for consent. None if it no longer does."""

        def settle(connection: Connection) -> Fact | None:
            advisory_lock(connection, holder)
            waiting = self.current(connection, holder, only_pending=True)
            if fact := next((fact for fact in waiting if fact.id == id), None):
                rows.remove(connection, holder, [id])
                rows.save(connection, holder, [replace(fact, pending=False, said_at=now())] if keep else [])
            return fact

        return await self.database.write(settle)

    async def forget(
        self, holder: str, owner: str, ids: Collection[str], also: Callable[[Fact], bool] = lambda _: False
    ) -> list[Fact]:
        """Deletes the facts, and wipes the owner's transcripts, which may repeat them in any words.

        With no `ids`, what is meant may not have been extracted yet, so all that is queued goes too.
        """

        def forget(connection: Connection) -> list[Fact]:
            self.wipe_transcripts(connection, owner)
            advisory_lock(connection, holder)
            more = filter(also, rows.read(connection, holder))  # chosen here, where no job can add to them
            gone = rows.forget(connection, holder, {*ids, *(fact.id for fact in more)})
            if ids:
                requeue_without(connection, holder, gone)
            else:
                cancel_jobs(connection, holder, EXTRACTION_JOB)
            return gone

        return await self.database.write(forget)

    def adopt(self, connection: Connection, conversation_id: str, owner: str) -> None:
        """A guest has signed in. The conversation is now the customer's, and is learned from."""
        if self.learns:
            add_conversation(connection, conversation_id, owner)
        # Earlier versions learned from guests, who may still have facts and jobs.
        guest = GUEST_PREFIX + conversation_id
        advisory_lock(connection, guest)
        transfer_jobs(connection, guest, owner)
        brought = rows.read(connection, guest)
        rows.remove_all(connection, guest)
        rows.save(connection, owner, brought[::-1])

    def stop_waiting(self, connection: Connection, holder: str = "") -> None:
        """Learning from the holder's conversations, or everyone's, no longer waits until they are quiet."""
        hurry_jobs(connection, EXTRACTION_JOB, holder)

    async def catch_up(self, holder: str, request: str = "") -> None:
        """Learns now from all that waits, for someone who asks what is remembered. What fails stays queued.

        `request` is a message that asks to forget something, so that the extractor leaves that out.
        """
        if not self.learns:
            return
        try:
            async with asyncio.timeout(_CATCH_UP_SECONDS):
                for job in await self.database.read_inline(queued_jobs, EXTRACTION_JOB, holder):
                    await self.learn(job, request)
        except (ModelError, TimeoutError) as error:
            log.warning("Facts could not be learned yet: %s", getattr(error, "detail", "it took too long"))

    async def work(self, job: Job) -> None:
        try:
            await self.learn(job)
        except ModelOff:
            await self.database.write(job.postpone, now() + _WAIT_FOR_THE_MODEL)

    async def learn(self, job: Job, request: str = "") -> None:
        def known(connection: Connection) -> list[Fact] | None:
            return self.current(connection, job.owner) if job.is_wanted(connection) else None

        def store(connection: Connection, found: list[Fact]) -> None:
            advisory_lock(connection, job.owner)
            if job.finish(connection):
                rows.save(connection, job.owner, found)

        if (model := self.model()) is None:
            raise ModelError("no model is set for extraction")
        if (held := await self.database.read_inline(known)) is not None:
            prompt = Prompt.read("memory", await self.prompts(), shop=self.settings).system
            unread = Unread.model_validate(job.payload)
            if request:
                unread.add(request, now())
            found = await extract(model, prompt, unread, held)
            await (self.database.write(store, found) if found else self.database.write_inline(job.finish))


@dataclass(frozen=True)
class MemoryHook(DataHook):
    settings: Settings
    tables = (facts, queue)
    owner_columns = (facts.c.holder, queue.c.owner)

    def export(self, connection: Connection, subject: DataSubject) -> dict[str, Any]:
        holders = _holders(connection, subject, subject.guest_chats.proven)
        held = [fact for holder in holders for fact in rows.read(connection, holder)]
        return {
            "facts": to_json([{name: getattr(fact, name) for name in _EXPORTED} for fact in held]),
            "queued_jobs": [job for holder in holders for job in jobs_owned_by(connection, holder)],
        }

    def erase(self, connection: Connection, subject: DataSubject, at: datetime) -> dict[str, int]:
        count = 0
        for holder in _holders(connection, subject, subject.guest_chats.likely):
            advisory_lock(connection, holder)  # so that no extraction under way can add to them
            count += len(rows.read(connection, holder))
            rows.remove_all(connection, holder)
            cancel_jobs(connection, holder)
        return {"facts": count}

    def expire(self, connection: Connection) -> None:
        limits = self.settings.memory
        old = facts.c.said_at < now() - timedelta(limits.fact_days)
        unanswered = facts.c.pending & (facts.c.said_at < now() - WAIT_FOR_CONSENT)
        connection.execute(delete(facts).where(old | unanswered))
        days = min(limits.guest_days, limits.conversation_days)
        drop_stale_jobs(connection, EXTRACTION_JOB, now() - timedelta(days))  # they quote a conversation


def _holders(connection: Connection, subject: DataSubject, guest_chats: set[str]) -> list[str]:
    owners = {*subject.owners, *owner_spellings(connection, subject.principal, facts.c.holder)}
    return [*sorted(owners), *(GUEST_PREFIX + id for id in sorted(guest_chats))]

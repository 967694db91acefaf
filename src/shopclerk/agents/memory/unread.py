"""The messages that facts have yet to be learned from. A conversation's wait together, in one stored job."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, model_validator
from sqlalchemy import Connection

from shopclerk.agents.memory import quotes
from shopclerk.agents.memory.sensitive import is_sensitive, mask_numbers
from shopclerk.agents.memory.types import Fact, FactCategory
from shopclerk.chat.store import Exchange, exchanges
from shopclerk.core.db import advisory_lock
from shopclerk.core.jobs import cancel_jobs, enqueue, queued_jobs
from shopclerk.engine.context import Context
from shopclerk.engine.model import Charge

EXTRACTION_JOB = "extract_facts"
_EARLIER = 2  # exchanges that give the first message its sense
# One call reads about this much. More would wait too long, and a small model would miss some of it.
_MOST_MESSAGES, _MOST_CHARACTERS = 20, 12_000


class EarlierExchange(BaseModel):
    said: str
    answer: str


class UnreadMessage(BaseModel):
    text: str
    at: datetime
    asked: str = ""  # what the assistant said between the unread message before it and this one


class Unread(BaseModel):
    """A job's payload. The newest answer is left out: it could only guess at a fact."""

    conversation_id: str
    staff: bool = False
    earlier: list[EarlierExchange] = []
    messages: list[UnreadMessage] = []
    client_accounts: tuple[str, ...] = ()
    forgotten: list[tuple[str, FactCategory]] = []  # the keys and categories of facts forgotten since

    @model_validator(mode="before")
    @classmethod
    def _from_one_message(cls, stored: Any) -> Any:
        """Earlier versions queued a job for each message."""
        if "message" in stored:
            return stored | {"messages": [{"text": stored["message"], "at": stored["at"]}]}
        return stored

    @property
    def is_full(self) -> bool:
        size = sum(len(one.text) + len(one.asked) for one in self.messages)
        return len(self.messages) >= _MOST_MESSAGES or size >= _MOST_CHARACTERS

    def add(self, text: str, at: datetime, before: Sequence[Exchange] = ()) -> None:
        """`before` are the exchanges that led to the message."""
        masked = [EarlierExchange(said=mask_numbers(e.said), answer=mask_numbers(e.answer)) for e in before]
        if not self.messages:
            self.earlier, masked = masked, []
        asked = masked[-1].answer if masked else ""
        self.messages.append(UnreadMessage(text=mask_numbers(text), at=at, asked=asked))

    def without(self, gone: Sequence[Fact]) -> Self:
        """What may still be read once these are forgotten: no message that speaks of one, and no answer."""
        messages = [
            UnreadMessage(text=one.text, at=one.at)
            for one in self.messages
            if not any(quotes.shares_a_word(one.text, f"{fact.key} {fact.value}") for fact in gone)
        ]
        forgotten = [*self.forgotten, *((fact.key, fact.category) for fact in gone)]
        return self.model_copy(update={"earlier": [], "messages": messages, "forgotten": forgotten})

    def queue(self, connection: Connection, holder: str, seconds: float = 0) -> None:
        if self.messages:
            enqueue(connection, EXTRACTION_JOB, self.model_dump(mode="json"), holder, seconds)


def add_message(
    connection: Connection,
    ctx: Context[Any],
    client_accounts: Callable[[Charge], tuple[str, ...]],
    quiet_seconds: float,
) -> None:
    """Queues a turn's message, and puts off its conversation's job until `quiet_seconds` from now."""
    id = ctx.conversation_id
    unread = _take_back(connection, ctx.owner, id) or Unread(
        conversation_id=id, staff=ctx.principal.kind == "staff"
    )
    before = exchanges(connection, id, ctx.entry, 1 if unread.messages else _EARLIER)
    unread.add(ctx.said[-1], ctx.began_at, before)
    unread.client_accounts = client_accounts(ctx.charge("memory"))
    # What needs consent can't wait: it must be asked about while the person is still there.
    is_due = unread.is_full or is_sensitive(*(one.text for one in unread.messages))
    unread.queue(connection, ctx.owner, 0 if is_due else quiet_seconds)


def add_conversation(connection: Connection, id: str, holder: str) -> None:
    """Queues all that a guest said before signing in, since they last had anything forgotten."""
    unread, said = Unread(conversation_id=id), exchanges(connection, id)
    for at, one in enumerate(said):
        if unread.is_full:
            unread.queue(connection, holder)
            unread = Unread(conversation_id=id)
        unread.add(one.said, one.at, said[max(0, at - _EARLIER) : at])
    unread.queue(connection, holder)


def requeue_without(connection: Connection, holder: str, gone: Sequence[Fact] = ()) -> None:
    """Keeps of the holder's waiting messages what `Unread.without` does. A job under way starts again."""
    advisory_lock(connection, holder)
    queued = queued_jobs(connection, EXTRACTION_JOB, holder)
    cancel_jobs(connection, holder, EXTRACTION_JOB)
    for job in queued:
        Unread.model_validate(job.payload).without(gone).queue(connection, holder)


def _take_back(connection: Connection, holder: str, conversation_id: str) -> Unread | None:
    """Removes the conversation's job from the queue, if it has room and no worker has taken it."""
    for job in queued_jobs(connection, EXTRACTION_JOB, holder):
        if not job.attempts and job.payload["conversation_id"] == conversation_id:
            unread = Unread.model_validate(job.payload)
            # What has been forgotten may be said again, so it must not be held against a later message.
            if not (unread.is_full or unread.forgotten) and job.finish(connection):
                return unread
    return None

"""What a tool knows of its caller. The server builds it whole for each entry; none comes from the model."""

from asyncio import Future
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from shopclerk.core.cards import Card
from shopclerk.core.db import now
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import Locale, Translator, translate
from shopclerk.core.text import one_line, shorten
from shopclerk.engine.handles import Handles
from shopclerk.engine.model import Charge

Deps = TypeVar("Deps")


class Page(BaseModel):
    """Where the user is, as their browser reports it."""

    model_config = ConfigDict(frozen=True)

    url: str | None = Field(None, max_length=8000)
    product: str | None = Field(None, max_length=500)


@dataclass(frozen=True, kw_only=True)
class Context(Generic[Deps]):
    """No field is set later. The lists and dicts record the turn's work, and grow as it goes."""

    deps: Deps
    conversation_id: str
    principal: Principal
    owner: str  # whose drafts these are; a guest has one too
    locale: Locale
    handles: Handles
    entry: int = 0  # the number of this turn or click
    ancestors: tuple[str, ...] = ()  # the conversations that this one was forked from
    by_button: bool = False
    relayed: bool = False  # the link to its cards goes through a model, which could press their buttons
    model_reads_cards: bool = False  # as an MCP client's does, so they must hold nothing that is kept from it
    began_at: datetime = field(default_factory=now)
    client: str = ""  # the network address that the message or click came from, for limits
    page: Page = field(default_factory=Page)
    said: list[str] = field(default_factory=list)  # the user's messages, this one last
    read: list[str] = field(default_factory=list)  # the notes and tool results that the model has had
    photos: list[str] = field(default_factory=list)  # the lines that describe the user's photos so far
    cards: list[Card] = field(default_factory=list)  # filled so far in this turn
    evidence: list[Any] = field(default_factory=list)  # what this turn's tools vouch for, for the check
    note_digests: dict[str, str] = field(default_factory=dict)  # by topic: what notes need not say again
    skills: list[str] = field(default_factory=list)  # loaded in this conversation
    focus: str = ""  # what the conversation was last about, as `Agent.next_focus` wrote it
    searches: list[Any] = field(default_factory=list)  # made in this turn, for `Agent.next_focus`
    shared: dict[str, Future[Any]] = field(default_factory=dict)  # reads that several lookups need
    at_start: dict[str, Any] = field(default_factory=dict)  # read as the turn began, for its first look-ahead
    on_progress: Callable[[str], Awaitable[None]] | None = None
    on_preview: Callable[[Card], Awaitable[None]] | None = None
    drafting: bool = False  # the tool is run only for a preview of its cards, and must store nothing
    translator: Translator = translate  # the shop's, which has its extensions' words too

    async def progress(self, text: str) -> None:
        """Tells the user what a long tool is doing. It is shown until the next event, and never stored."""
        if self.on_progress:
            await self.on_progress(shorten(one_line(text), 200))

    async def preview(self, card: Card) -> None:
        """Shows a card that can't be used yet. It gives way to what is shown next, and is never stored."""
        if self.on_preview:
            await self.on_preview(card)

    def charge(self, purpose: str) -> Charge:
        staff = self.principal.kind == "staff"
        return Charge(purpose, self.conversation_id, self.entry, self.client, self.owner, staff)

    def translate(self, template: str, /, **values: object) -> str:
        return self.translator(self.locale, template, **values)

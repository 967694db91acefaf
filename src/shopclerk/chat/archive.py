"""Conversations for staff to read, and their flagged turns: rated bad, out of rounds or in part withheld.

Nothing that comes out of here can act as the customer.
"""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import ColumnElement, Connection, Row, func, or_, select, true

from shopclerk.chat.tables import conversations, entries
from shopclerk.core.db import Database
from shopclerk.core.errors import NotFound
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_, Locale
from shopclerk.engine.fence import corrections_in
from shopclerk.engine.transcript import MESSAGES, Text

FlagReason = Literal["rated_bad", "round_limit", "withheld"]
FlagFilter = Literal["flagged", "rated_bad", "round_limit", "withheld", "all"]

ENTRIES_A_PAGE = 50  # of a conversation in the portal
_REASONS: dict[FlagReason, ColumnElement[bool]] = {
    "rated_bad": entries.c.rating == "down",
    "round_limit": entries.c.ending == "round_limit",
    "withheld": entries.c.withheld > 0,
}
IS_FLAGGED = or_(*_REASONS.values())
_FILTERS: dict[str, ColumnElement[bool]] = {"flagged": IS_FLAGGED, "all": true()}
_FILTERS.update(_REASONS.items())
_WITHHELD_NOTE = re.compile(r"^Withheld from the user: (.*)\. The rest was shown\.", re.MULTILINE | re.DOTALL)
_MESSAGES = (entries.c.conversation_id == conversations.c.id) & entries.c.text.is_not(None)
_WAYS_TO_ACT = ("href", "action", "formaction", "data-tool", "data-args", "id", "autofocus")


@dataclass(frozen=True)
class FlaggedTurn:
    conversation: str
    number: int
    agent: str
    at: datetime
    text: str
    why: list[FlagReason]
    withheld: list[str]

    @property
    def name(self) -> str:
        """The number leads, as a conversation's id may begin with a dash."""
        return f"{self.number}@{self.conversation}"

    @property
    def link(self) -> str:
        page = (self.number - 1) // ENTRIES_A_PAGE + 1
        return f"/portal/conversations/{self.conversation}?page={page}#turn-{self.number}"


def find_flagged_turns(
    connection: Connection, which: FlagFilter, agent: str | None, limit: int, offset: int = 0
) -> list[FlaggedTurn]:
    """Latest first."""
    columns = entries.c["conversation_id", "number", "created_at", "text", "messages"]
    query = (
        select(*columns, conversations.c.agent, *(test.label(why) for why, test in _REASONS.items()))
        .join_from(entries, conversations)
        .where(entries.c.text.is_not(None), _FILTERS[which])
        .where(conversations.c.agent == agent if agent else true())
        .order_by(entries.c.created_at.desc(), entries.c.conversation_id)
    )
    return [*map(_flagged, connection.execute(query.limit(limit).offset(offset)))]


def _withheld_in(messages: str | None) -> list[str]:
    """What either check stopped, and why. It is read from the transcript, so forgetting takes it too."""
    texts = [
        part.text
        for message in MESSAGES.validate_json(messages or "[]")[1:]  # the first has the user's own words
        for part in message.parts
        if message.role == "user" and isinstance(part, Text)
    ]
    notes = (found[1] for text in texts if (found := _WITHHELD_NOTE.search(text)))
    withheld = [sentence for note in notes for sentence in re.split(r'(?<=\)); (?=")', note)]
    corrected = [line for text in texts for line in corrections_in(text)]
    return [line.replace("&lt;", "<") for line in (*withheld, *corrected)]


def _flagged(row: "Row[*tuple[Any, ...]]") -> FlaggedTurn:
    why = [why for why in _REASONS if getattr(row, why)]
    withheld = _withheld_in(row.messages) if row.withheld else []
    return FlaggedTurn(row.conversation_id, row.number, row.agent, row.created_at, row.text, why, withheld)


@dataclass(frozen=True)
class ConversationHeading:
    id: str
    customer: Principal
    locale: Locale
    updated_at: datetime
    opening: str | None  # the first message; None if they only pressed buttons
    messages: int
    entries: int


@dataclass(frozen=True)
class ArchivedEvent:
    event: str
    text: str = ""
    kind: str = ""  # of a card
    html: str = ""


@dataclass(frozen=True)
class ArchivedEntry:
    number: int
    at: datetime
    text: str | None  # None for a button
    shown: list[ArchivedEvent]
    rating: str | None
    round_limit: bool
    withheld: list[str]
    wiped: bool  # the customer has since had something forgotten


@dataclass(frozen=True)
class Archive:
    database: Database
    agent: str  # whose conversations these are

    async def find(
        self, viewer: Principal, text: str = "", *, limit: int, offset: int = 0
    ) -> list[ConversationHeading]:
        """The conversations that have a message or a click, or a message with this text. Latest first."""
        viewer.require("viewer")
        wrote = select(entries.c.number).where(_MESSAGES, entries.c.text.icontains(text, autoescape=True))
        where = wrote.exists() if text else conversations.c.entries > 0
        return await self.database.read(self._headings, where, limit, offset)

    async def flagged(
        self, viewer: Principal, which: FlagFilter, *, limit: int, offset: int = 0
    ) -> list[FlaggedTurn]:
        viewer.require("viewer")
        return await self.database.read(find_flagged_turns, which, self.agent, limit, offset)

    async def read(
        self, viewer: Principal, id: str, *, limit: int, offset: int = 0
    ) -> tuple[ConversationHeading, list[ArchivedEntry]]:
        """Cards are as they were sent, and not filled afresh."""
        viewer.require("viewer")
        query = select(entries, conversations.c.sealed).join_from(entries, conversations)
        page = query.where(conversations.c.id == id).order_by(entries.c.number).limit(limit).offset(offset)

        def read(connection: Connection) -> tuple[ConversationHeading, list[ArchivedEntry]]:
            found = self._headings(connection, conversations.c.id == id, 1, 0) if id.isprintable() else []
            if not found:
                raise NotFound(N_("There is no such conversation."))
            return found[0], [*map(archived_entry, connection.execute(page))]

        return await self.database.read(read)

    def _headings(
        self, connection: Connection, where: ColumnElement[bool], limit: int, offset: int
    ) -> list[ConversationHeading]:
        opening = select(entries.c.text).where(_MESSAGES).order_by(entries.c.number).limit(1)
        count = select(func.count()).select_from(entries).where(_MESSAGES)
        columns = conversations.c["id", "principal", "locale", "updated_at"]
        query = select(*columns, opening.scalar_subquery(), count.scalar_subquery(), conversations.c.entries)
        query = query.where(conversations.c.agent == self.agent, where)
        rows = connection.execute(
            query.order_by(conversations.c.updated_at.desc()).limit(limit).offset(offset)
        )
        return [ConversationHeading(id, Principal(**principal), *rest) for id, principal, *rest in rows]


def archived_entry(row: Row[Any]) -> ArchivedEntry:
    """The row has the entry's columns, and its conversation's `sealed`."""
    return ArchivedEntry(
        row.number,
        row.created_at,
        row.text,
        _shown(json.loads(row.shown or "[]")),
        row.rating,
        round_limit=row.ending == "round_limit",
        withheld=_withheld_in(row.messages) if row.withheld else [],
        wiped=row.number <= row.sealed,
    )


def _shown(events: list[dict[str, Any]]) -> list[ArchivedEvent]:
    shown: list[ArchivedEvent] = []
    for name, data in ((stored["event"], stored["data"]) for stored in events):
        if name == "delta" and shown and shown[-1].event == name:
            shown[-1] = ArchivedEvent(name, shown[-1].text + data["text"])
        elif name in ("delta", "notice", "error"):
            shown.append(ArchivedEvent(name, data["message" if name == "error" else "text"]))
        elif name == "card":
            shown.append(ArchivedEvent(name, kind=data["kind"], html=_without_actions(data["html"])))
    return shown


def _without_actions(html: str) -> str:
    """Disables every control and removes every link, as a link may open what is the customer's own."""
    page = LexborHTMLParser(html)
    for hidden in page.css("input[type=hidden]"):
        hidden.decompose()
    for node in page.css("body *"):
        for name in _WAYS_TO_ACT:
            if name in node.attrs:
                del node.attrs[name]
        if node.tag in ("button", "input", "select", "textarea"):
            node.attrs["disabled"] = ""
    return (page.body and page.body.inner_html) or ""

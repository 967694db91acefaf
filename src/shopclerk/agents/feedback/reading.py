"""Reads tickets, chats and reviews. Nothing is copied to a file or a cache, which erasing would miss."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Connection, case, func, or_, select, true

from shopclerk.agents.feedback.privacy import record_quotes
from shopclerk.agents.stand_ins import Redaction
from shopclerk.catalog.store.tables import LIVE, products
from shopclerk.chat.archive import IS_FLAGGED, ArchivedEntry, archived_entry
from shopclerk.chat.tables import conversations, entries
from shopclerk.commerce.orders.tables import orders
from shopclerk.commerce.proposals import Proposal, read_proposals
from shopclerk.commerce.proposals.tables import proposals
from shopclerk.commerce.requests.tables import requests, ticket_messages, tickets
from shopclerk.core.batches import batches
from shopclerk.core.db import Caseless, Database, now
from shopclerk.core.settings import Settings
from shopclerk.core.text import clean, shorten
from shopclerk.engine.fence import fence, fit_records, record

FeedbackSource = Literal["tickets", "chats", "reviews", "bad_answers"]
_USUAL: tuple[FeedbackSource, ...] = ("tickets", "chats", "reviews")

_BUDGET = 18_000  # characters, shared by the sources that are asked for
_PAGE = 100
_LONGEST = 500  # characters of one ticket, chat or review
_TURNS = 4  # of one chat, when its answers are read too
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w.-]*\w", re.ASCII)
_HEADINGS = {
    "tickets": "Tickets and requests of the last {days} days, since {since}",
    "chats": "Chats of the last {days} days, since {since}",
    "reviews": "Reviews",
    "bad_answers": "The shopping assistant's turns of the last {days} days, since {since}, that were "
    "rated bad, ran out of rounds, or had text withheld or corrected "
    "(a mistake that nobody caught is not here)",
}


@dataclass(frozen=True, kw_only=True)
class FeedbackQuery:
    source: FeedbackSource | None = None
    days: int = 30
    words: Sequence[str] = ()
    max_rating: int = 5
    open_tickets: bool = False  # only those that await the shop's answer, of any age, oldest first
    offset: int = 0


_COUNT_ALL = FeedbackQuery(days=36_500, offset=10**9)


@dataclass(frozen=True)
class _Item:
    line: str
    quoted: tuple[str, int] | None = None  # for `record_quotes`


@dataclass
class _Page:
    total: int
    items: list[_Item] = field(default_factory=list)
    on_record: int = 0  # with no filter; counted only if nothing was found


async def read_feedback_page(
    database: Database, settings: Settings, conversation_id: str, entry: int, query: FeedbackQuery
) -> str:
    """For a model, in a staff conversation, which is recorded as holding these words."""
    only = "tickets" if query.open_tickets else query.source
    sources = (only,) if only else _USUAL
    since = (now() - timedelta(query.days)).astimezone(settings.zone).date()

    def read(connection: Connection) -> list[_Page]:
        reader, everything = _Reader(connection, settings, query), _Reader(connection, settings, _COUNT_ALL)
        pages = (reader.page(source) for source in sources)
        return [
            page if page.total else _Page(0, on_record=everything.page(source).total)
            for source, page in zip(sources, pages, strict=True)
        ]

    parts, quoted = [], []
    for source, page in zip(sources, await database.read(read), strict=True):
        lines = fit_records([item.line for item in page.items], _BUDGET // len(sources))
        quoted += [item.quoted for item in page.items[: len(lines)] if item.quoted]
        heading = "Open tickets of any age, oldest first" if query.open_tickets else _HEADINGS[source]
        parts.append(f"{heading.format(days=query.days, since=since)}: {page.total} in all.")
        if not page.total:
            parts[-1] += (
                f" Of any age, and with no filter, the shop has {page.on_record or 'none'} on record."
            )
        parts += [fence(lines, budget=_BUDGET)] if lines else []
        if (end := query.offset + len(lines)) < page.total:
            parts.append(f"{len(lines)} shown. For more: source {source}, offset {end}.")
    if not only:
        counting = replace(query, offset=_COUNT_ALL.offset)
        bad = await database.read(lambda connection: _Reader(connection, settings, counting).bad_answers())
        parts += [f"The assistant's turns that went badly: {bad.total}, in source bad_answers."] * bool(
            bad.total
        )
    if quoted:
        await database.write(record_quotes, conversation_id, entry, quoted)
    return "\n".join(parts)


@dataclass(frozen=True)
class _Reader:
    connection: Connection
    settings: Settings
    query: FeedbackQuery

    def page(self, source: str) -> _Page:
        readers = {"tickets": self.tickets, "chats": self.chats, "reviews": self.reviews}
        return (readers | {"bad_answers": self.bad_answers})[source]()

    def tickets(self) -> _Page:
        """Those that the customer sent: a draft never reached the shop."""
        replies = select(ticket_messages.c.text).where(ticket_messages.c.author == "")
        latest = func.coalesce(tickets.c.updated_at, proposals.c.created_at)
        chosen = (
            select(requests, tickets.c.number, tickets.c.status, conversations.c.principal)
            .select_from(requests.join(proposals).outerjoin(tickets))
            .outerjoin(conversations, conversations.c.id == proposals.c.conversation_id)
            .where(requests.c.seen_at.is_not(None))
        )
        if self.query.open_tickets:
            chosen = chosen.where(tickets.c.status == "open").order_by(tickets.c.number)
        else:
            chosen = chosen.where(latest >= self._since(self.query.days)).order_by(latest.desc())
        rows = self.connection.execute(chosen).all()
        found = []
        for some in batches(rows):
            asked = {
                one.id: one for one in read_proposals(self.connection, proposals.c.id.in_(r.id for r in some))
            }
            for row in some:
                theirs = replies.where(ticket_messages.c.ticket == row.number).order_by(
                    ticket_messages.c.number
                )
                texts = [
                    _first_words(asked[row.id]),
                    *(self.connection.scalars(theirs) if row.number else ()),
                ]
                if self._has_words(" ".join([*texts, *(line.title for line in asked[row.id].lines)])):
                    found.append((row, asked[row.id], texts))
        page = _Page(len(found))
        for row, proposal, texts in found[self.query.offset :][:_PAGE]:
            redaction = self._redaction(row.principal, row.customer_id, [row.contact, *texts], row.order_id)
            redaction.address(next((line.after for line in proposal.lines if line.field == "address"), ""))
            goods = [line.title for line in proposal.lines if "quantity" in line.facts]
            line = record(
                self._day(proposal.created_at),
                f"ticket {row.number}, {row.status}" if row.number else "",
                proposal.kind.replace("_", " ") if proposal.kind != "open_ticket" else "",
                shorten(", ".join(goods), 150),
                _redacted(redaction, texts),
            )
            page.items.append(_Item(line, (row.id, 0)))
        return page

    def chats(self) -> _Page:
        """With the answers only if no other source shares the budget."""
        used, typed = conversations.c.updated_at, self._readable()
        rated_bad = func.max(case((entries.c.rating == "down", 1), else_=0))
        handed_over = select(proposals.c.id).join(requests).join(tickets)
        handed_over = handed_over.where(proposals.c.conversation_id == conversations.c.id)
        trouble = case((handed_over.exists(), 1), else_=0)
        ids = (
            select(conversations.c.id, rated_bad.label("rated_bad"), trouble.label("handed_over"))
            .join_from(conversations, entries)
            .where(typed)
            .group_by(conversations.c.id)
            .having(func.max(case((self._matches(entries.c.text), 1), else_=0)) == 1)
        )
        page = _Page(self.connection.execute(select(func.count()).select_from(ids.subquery())).scalar_one())
        ids = ids.order_by((rated_bad + trouble).desc(), used.desc(), conversations.c.id)
        for chat in self.connection.execute(ids.limit(_PAGE).offset(self.query.offset)).all():
            own = select(*entries.c["number", "text", "created_at"]).join(conversations)
            said = self.connection.execute(
                own.where(conversations.c.id == chat.id, typed).order_by("number")
            ).all()
            if not said:  # erased this moment
                continue
            # In a long chat, the messages that were searched for come first.
            ranked = sorted(said, key=lambda one: not self._has_words(one.text))
            redaction = self._chat_redaction(chat.id)
            if self.query.source:
                turns = self._turns(chat.id, [one.number for one in ranked[:_TURNS]])
                words = [part for turn in turns for part in _exchange(redaction, turn, _LONGEST // 2)]
                words += [f"and {len(said) - _TURNS} more messages"] * (len(said) > _TURNS)
            else:
                words = [_redacted(redaction, [one.text for one in ranked])]
            line = record(
                self._day(said[0].created_at),
                chat.rated_bad and "rated bad",
                chat.handed_over and "became a ticket",
                *words,
            )
            page.items.append(_Item(line, (chat.id, said[0].number)))
        return page

    def bad_answers(self) -> _Page:
        """Latest first."""
        chosen = (
            select(*entries.c["conversation_id", "number"])
            .join_from(entries, conversations)
            .where(self._readable(), IS_FLAGGED, self._matches(entries.c.text))
        )
        page = _Page(
            self.connection.execute(select(func.count()).select_from(chosen.subquery())).scalar_one()
        )
        chosen = chosen.order_by(entries.c.created_at.desc(), *entries.c["conversation_id", "number"])
        for id, number in self.connection.execute(chosen.limit(_PAGE).offset(self.query.offset)).all():
            redaction = self._chat_redaction(id)
            for turn in self._turns(id, [number]):  # none if it was erased this moment
                line = record(
                    self._day(turn.at),
                    turn.rating == "down" and "rated bad",
                    turn.round_limit and "ran out of rounds",
                    *_exchange(redaction, turn, _LONGEST),
                    turn.withheld and f"withheld or corrected: {_redacted(redaction, turn.withheld)}",
                )
                page.items.append(_Item(line, (id, number)))
        return page

    def _readable(self) -> ColumnElement[bool]:
        """Customers' messages of the period, but none from before they asked to be forgotten."""
        limits, used = self.settings.memory, conversations.c.updated_at
        is_expired = (used < self._since(limits.conversation_days)) | (
            (used < self._since(limits.guest_days)) & conversations.c.owner.startswith("guest:")
        )
        return (
            (conversations.c.agent == "shopping")
            & ~is_expired
            & entries.c.text.is_not(None)
            & (entries.c.number > conversations.c.sealed)
            & (entries.c.created_at >= self._since(self.query.days))
        )

    def _turns(self, chat: str, numbers: Sequence[int]) -> list[ArchivedEntry]:
        query = select(entries, conversations.c.sealed).join_from(entries, conversations)
        query = query.where(conversations.c.id == chat, entries.c.number.in_(numbers), self._readable())
        return [*map(archived_entry, self.connection.execute(query.order_by(entries.c.number)))]

    def _chat_redaction(self, chat: str) -> Redaction:
        """It learns from the whole chat, as an answer may repeat a name that was given long before."""
        query = select(entries.c.text, conversations.c.principal).join_from(entries, conversations)
        said = self.connection.execute(
            query.where(conversations.c.id == chat, entries.c.text.is_not(None))
        ).all()
        who, texts = said[0].principal if said else None, _plain([one.text for one in said])
        redaction = self._redaction(who, who["id"] if who and who["kind"] == "customer" else "", texts)
        redaction.learn(texts)
        return redaction

    def reviews(self) -> _Page:
        found = sorted(self._reviews(), key=lambda review: review[0])
        page = _Page(len(found))
        for rating, title, text, day in found[self.query.offset :][:_PAGE]:
            page.items.append(_Item(record(day, title, f"{rating}/5", _redacted(Redaction(), [text]))))
        return page

    def _reviews(self) -> Iterator[tuple[int, str, str, str]]:
        reviewed = products.c.details[("reviews", 0)].as_string().is_not(None)
        query = select(products.c.title, products.c.details["reviews"]).where(LIVE, reviewed)
        for title, reviews in self.connection.execute(query.order_by(products.c.position)):
            for rating, text, day in reviews:
                if rating <= self.query.max_rating and self._has_words(f"{title} {text}"):
                    yield rating, title, text, day or ""

    def _redaction(
        self, who: dict[str, str] | None, customer: str, texts: Sequence[str], order: str = ""
    ) -> Redaction:
        """It knows the names and addresses on this person's orders. A guest's are found by what they say."""
        redaction, name, email = Redaction(), *((who or {}).get(key, "") for key in ("name", "email"))
        redaction.buyer(name, email, "")
        emails = _EMAIL.findall(" ".join([email, *texts]).lower())[:20]
        keys = ((orders.c.customer_id, customer), (orders.c.id, order))
        theirs = or_(orders.c.email.in_(emails), *(column == value for column, value in keys if value))
        known = select(*orders.c["customer_name", "email", "address"]).where(theirs).distinct().limit(20)
        for details in self.connection.execute(known):
            redaction.buyer(*details)
        return redaction

    def _matches(self, text: ColumnElement[str]) -> ColumnElement[bool]:
        patterns = ("%" + re.sub("[/%_]", r"/\g<0>", word) + "%" for word in self.query.words)
        return (
            or_(*(Caseless(text).like(Caseless(one), escape="/") for one in patterns))
            if self.query.words
            else true()
        )

    def _has_words(self, text: str) -> bool:
        return not self.query.words or any(word.casefold() in text.casefold() for word in self.query.words)

    def _since(self, days: int) -> datetime:
        return now() - timedelta(days)

    def _day(self, moment: datetime) -> str:
        return moment.astimezone(self.settings.zone).date().isoformat()


def _first_words(request: Proposal) -> str:
    return str(request.lines[0].after if request.kind == "open_ticket" else request.terms["reason"])


def _exchange(redaction: Redaction, turn: ArchivedEntry, longest: int) -> list[str]:
    """Fields of a record, so that a customer can't type an answer of their own. A card is only named."""
    answer = [f"({one.kind} card)" if one.kind else one.text for one in turn.shown]
    return [
        f"customer: {_redacted(redaction, [turn.text or ''], longest)}",
        f"assistant: {_redacted(redaction, answer, longest) or '(nothing)'}",
    ]


def _plain(texts: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFKC", clean(text)) for text in texts if text]


def _redacted(redaction: Redaction, texts: Sequence[str], longest: int = _LONGEST) -> str:
    """It is cut only afterwards, as half an address would no longer be recognised."""
    texts = _plain(texts[:20])
    redaction.learn(texts)
    return shorten(" // ".join(map(redaction.replace, texts)), longest)

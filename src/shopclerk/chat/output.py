"""What the user is shown. A card or event is rendered, numbered and sent here, and kept for the history.

An entry of a conversation is a turn, a click, an upload or an MCP call. Each has one `Output`.
"""

import asyncio
import json
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, replace
from typing import Any, Generic, TypedDict, Unpack

from sqlalchemy import Connection

from shopclerk.chat import store
from shopclerk.chat.deps import ChatDeps
from shopclerk.chat.sessions import Session
from shopclerk.core.cards import Card, to_json
from shopclerk.core.errors import BadInput
from shopclerk.core.languages.translation import translate
from shopclerk.engine.context import Context, Deps, Page
from shopclerk.engine.events import Event, UnstoredCard
from shopclerk.engine.handles import Handles
from shopclerk.engine.model import Usage
from shopclerk.engine.tools import ToolResult

log = logging.getLogger(__name__)

_NOT_STORED = ("tool", "progress", "preview", "status", "round", "reset")  # of no use once the turn is over


class EventStream:
    """Numbers an entry's events. Any number of readers can follow it from any point, and none holds it up."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._grew = asyncio.Event()

    @property
    def next_number(self) -> int:
        return len(self.events) + 1

    def add(self, event: Event) -> int:
        number = self.next_number
        self.events.append(Event(event.name, event.data, number, event.drawn))
        self._grew.set()
        return number

    async def follow(self, after: int = 0) -> AsyncIterator[list[Event]]:
        """The events numbered above `after`, and `done` in any case. Those that are ready come together."""
        position = 0
        while True:
            while position == len(self.events):
                self._grew.clear()
                await self._grew.wait()
            ready, position = self.events[position:], len(self.events)
            if wanted := [event for event in ready if event.number > after or event.name == "done"]:
                yield wanted
            if ready[-1].name == "done":
                return


class ContextFields(TypedDict, total=False):
    """The fields of `Context` that depend on the kind of entry."""

    client: str
    by_button: bool
    model_reads_cards: bool
    page: Page
    ancestors: tuple[str, ...]
    said: list[str]
    read: list[str]
    note_digests: dict[str, str]
    skills: list[str]
    focus: str
    at_start: dict[str, Any]
    on_progress: Callable[[str], Awaitable[None]]


class Output(Generic[Deps]):
    """One entry's cards and events, and the `Context` that its tools are given."""

    def __init__(
        self,
        wiring: ChatDeps[Deps],
        session: Session,
        handles: Handles,
        entry: int,
        stream: EventStream,
        **fields: Unpack[ContextFields],
    ) -> None:
        fields.setdefault("on_progress", lambda text: self.emit(Event("progress", {"text": text})))
        self.ctx = Context(
            deps=wiring.agent.deps,
            conversation_id=session.id,
            principal=session.principal,
            owner=session.owner,
            locale=session.locale,
            relayed=session.relayed,
            handles=handles,
            entry=entry,
            on_preview=self._preview,
            translator=wiring.renderer.translate,
            **fields,
        )
        self.wiring, self.stream = wiring, stream
        self.note_for_model = ""  # what the next turn's note says of this entry
        self._stored: list[dict[str, Any]] = []
        self._cards: dict[int, Card] = {}  # by their event's number
        self._marks: list[dict[str, Any]] = []  # `round` and `reset`: only a client that resumes needs these
        self._round_start = 0  # a reset removes what `_stored` has from here on
        self._status: dict[str, Any] | None = None

    async def emit(self, item: Event | Card) -> None:
        if isinstance(item, Card):
            # Its buttons can be pressed at once, and that request may reach another worker.
            await self.save_handles()
            self._emit_card(item)
            return
        event = self._with_paragraph_break(item) if item.name == "delta" else item
        number = self.stream.add(event)
        if event.name not in _NOT_STORED:
            self._stored.append(event.to_json() | {"number": number})
        elif event.name in ("round", "reset"):
            if event.name == "reset":
                del self._stored[self._round_start :]
            self._round_start = len(self._stored)
            self._marks.append({"event": event.name, "data": {}, "number": number})
        elif event.name == "tool" and event.data["status"] != "running":
            tool = self.wiring.agent.tool(event.data["name"])
            if tool and tool.effect.writes:
                await self.show_status()

    async def _preview(self, card: Card) -> None:
        html = self.wiring.renderer.card(card, self.ctx.locale)
        await self.emit(Event("preview", {"kind": card.kind, "data": to_json(card), "html": html}))

    def _emit_card(self, card: Card) -> None:
        drawn = self.wiring.renderer.draw(card, self.ctx.locale)
        event = Event("card", {"kind": card.kind, "data": to_json(card), "html": drawn.html}, drawn=drawn)
        number = self.stream.add(event)
        self._cards[number] = card
        if isinstance(card, UnstoredCard):
            if not card.redraw:
                return
            event = Event("card", {"kind": card.kind, "data": None, "html": ""})
        buttons = {"redraw": to_json(card.redraw), "recheck": to_json(card.recheck)}
        self._stored.append(event.to_json() | {"number": number} | buttons)

    def _with_paragraph_break(self, delta: Event) -> Event:
        """A client joins deltas, so one that opens a new passage starts with a blank line."""
        follows = delta.data["opens"] and any(stored["event"] == "delta" for stored in self._stored)
        return Event("delta", {"text": "\n\n" * follows + delta.data["text"]})

    async def show(self, result: ToolResult) -> None:
        """Shows a tool's own words and cards, where no model will speak for it."""
        if result.copy:
            await self.emit(Event("notice", {"text": result.copy}))
        for card in result.cards:
            await self.emit(card)

    async def notice(self, template: str) -> None:
        await self.emit(Event("notice", {"text": self.ctx.translate(template)}))

    async def error(self, code: str, template: str, /, **values: object) -> None:
        await self.emit(Event("error", {"code": code, "message": self.ctx.translate(template, **values)}))

    async def show_waiting(self) -> None:
        """Shows the cards that have come up between turns."""
        try:
            for card in await self.wiring.agent.waiting(self.ctx) if self.wiring.agent.waiting else ():
                await self.emit(card)
        except Exception:
            log.exception("The waiting cards could not be shown")

    async def show_status(self) -> None:
        try:
            status = await self.wiring.agent.status(self.ctx)
        except Exception:
            log.exception("The status could not be read")
            return
        if status != self._status:
            self._status = status
            await self.emit(Event("status", status))

    async def save_handles(self) -> None:
        ctx = self.ctx
        if unsaved := ctx.handles.unsaved:
            ctx.handles.unsaved = {}
            write = self.wiring.database.write_inline
            await write(store.save_handles, ctx.conversation_id, ctx.entry, unsaved)

    def record_cards(self, connection: Connection) -> None:
        """Tells the agent which cards were shown."""
        if cards_shown := self.wiring.agent.cards_shown:
            cards_shown(connection, self.ctx, self._kept_cards())

    def next_focus(self) -> str | None:
        next_focus = self.wiring.agent.next_focus
        return next_focus(self.ctx, self._kept_cards()) if next_focus else None

    def _kept_cards(self) -> list[Card]:
        """Those that were shown, less those that a reset took back."""
        kept = {stored["number"] for stored in self._stored}
        return [card for number, card in self._cards.items() if number in kept]

    def copy_from(self, other: "Output[Deps]") -> None:
        self._stored += other._stored

    def to_json(self, *last: Event) -> str:
        """What was shown, as it is stored. A turn passes the `done` that it will send once it is stored."""
        ending = [e.to_json() | {"number": self.stream.next_number, "marks": self._marks} for e in last]
        return json.dumps([*self._stored, *ending])


class DuplicateEntry(Exception):
    """The conversation already has an entry with this client id."""


async def open_output(
    wiring: ChatDeps[Deps], session: Session, entry: int = 0, **fields: Unpack[ContextFields]
) -> Output[Deps]:
    """An output for work outside a turn. It stores nothing but handles."""
    handles = await wiring.database.read_inline(store.read_handles, session)
    return Output(wiring, session, handles, entry, EventStream(), **fields)


@asynccontextmanager
async def new_entry(
    wiring: ChatDeps[Deps],
    session: Session,
    client_id: str = "",
    *,
    sent_to_model: bool = False,
    hide_failure: bool = False,
    **fields: Unpack[ContextFields],
) -> AsyncIterator[Output[Deps]]:
    """Adds an entry that is no turn, and stores what the block shows. It takes no lease.

    The next turn's note has the output's `note_for_model`, unless that is already `sent_to_model`.
    If the block fails, the entry is stored as interrupted, or with `hide_failure` as empty.
    """
    write = wiring.database.write_inline
    if not (entry := await write(store.begin_entry, session, checked_client_id(client_id), None, "")):
        raise DuplicateEntry
    try:
        session = replace(session, locale=entry.locale)
        output = await open_output(wiring, session, entry.number, **fields)
        yield output
        await output.save_handles()
        note = output.note_for_model
        values = {"shown": output.to_json(), "remark": note, "told": sent_to_model or not note}
        values["focus"] = output.next_focus()
        await write(store.finish_entry, session.id, entry.number, values, output.record_cards)
    except Exception:
        with suppress(Exception):  # left open, it would keep waiting a client that sends its id again
            shown = json.dumps([] if hide_failure else [interrupted(session).to_json()])
            await write(store.finish_entry, session.id, entry.number, {"shown": shown, "told": True})
        raise


def checked_client_id(given: str) -> str:
    """The id by which a client names its message or click, or a random one if it gave none."""
    if len(given) > 100 or not given.isprintable():
        raise BadInput("client_id must be at most 100 printable characters.")
    return given or secrets.token_urlsafe(12)


def done(mode: str, rounds: int = 0, usage: Usage | None = None) -> Event:
    return Event("done", {"mode": mode, "rounds": rounds, "usage": asdict(usage or Usage())})


def interrupted(session: Session) -> Event:
    message = translate(session.locale, store.LeaseLost.template)
    return Event("error", {"code": store.LeaseLost.code, "message": message})

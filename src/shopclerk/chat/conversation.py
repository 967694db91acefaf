"""What a program holds: `Chat` starts and opens one agent's conversations, and a `Conversation` is one."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from sqlalchemy import Connection, func, select, update

from shopclerk.chat import sessions, store
from shopclerk.chat.deps import ChatDeps
from shopclerk.chat.epochs import ConversationState
from shopclerk.chat.history import read_history, replay_entry
from shopclerk.chat.hooks import DataHook, copy_to_fork
from shopclerk.chat.output import DuplicateEntry, checked_client_id, new_entry
from shopclerk.chat.sessions import NO_SUCH_CONVERSATION, Session, create_session, owner_of
from shopclerk.chat.tables import conversations, entries, handles
from shopclerk.chat.turn import UserMessage, start_turn
from shopclerk.core.db import now
from shopclerk.core.errors import BadInput, ExpiredToken, Forbidden, NotFound
from shopclerk.core.identity import GUEST, Principal
from shopclerk.core.languages.translation import N_, SHOP_LOCALES, Locale, translate
from shopclerk.engine.agent import Agent
from shopclerk.engine.context import Deps, Page
from shopclerk.engine.events import Event

NO_SUCH_MESSAGE = "This conversation has no message with that client_id. Give the one it was sent with."
TOO_MANY_FORKS = N_("This conversation has been forked {limit} times, which is the limit. Start a new one.")
MOST_FORKS = 10  # of a customer's conversation, forks of forks included: each is a whole copy
_MOST_ANCESTORS = 8
_NOT_COPIED = ("rating", "situation")  # a turn is rated and reviewed once, in the parent
_EXPIRED = "The conversation's token has expired. Renew it, with the sign-in token if there is one."


@dataclass(frozen=True)
class Conversation(Generic[Deps]):
    wiring: ChatDeps[Deps] = field(repr=False)
    session: Session = field(repr=False)

    @property
    def id(self) -> str:
        return self.session.id

    @property
    def token(self) -> str:
        return self.session.token

    async def send(self, text: str, *, client_id: str = "", page: Page | None = None) -> AsyncIterator[Event]:
        """The events of the answer, ending with `done`."""
        message = UserMessage(text, client_id, page or Page())
        async for events in await start_turn(self.wiring, self.session, message):
            for event in events:
                yield event

    async def press(
        self, tool: str, args: Mapping[str, Any] | None = None, *, client_id: str = "", client: str = ""
    ) -> list[Event]:
        """Runs one tool as a card's button does, with no model. `client` is the click's network address."""
        pressed = self._press(tool, args or {}, checked_client_id(client_id), client)
        return await self.wiring.running.to_the_end(pressed)

    async def stop(self, client_id: str) -> None:
        """Ends the answer to the message with this client id, on whichever worker, if it is still running."""
        if not await self.wiring.database.write(store.ask_to_stop, self.id, checked_client_id(client_id)):
            raise BadInput(NO_SUCH_MESSAGE)
        if signal := self.wiring.running.stop_signals.get((self.id, client_id)):
            signal.set()

    async def rate(self, client_id: str, rating: store.Rating | None) -> None:
        """Rates the answer to the message with this client id. None takes the rating back."""
        if not await self.wiring.database.write(store.rate, self.id, checked_client_id(client_id), rating):
            raise BadInput(NO_SUCH_MESSAGE)

    async def fork(self, client_id: str) -> "Conversation[Deps]":
        """A new conversation, with this one's turns, handles and files from before that message."""
        agent, write = self.wiring.agent.name, self.wiring.database.write
        forked = await write(_fork, agent, self.session, checked_client_id(client_id), self.wiring.hooks)
        return replace(self, session=forked)

    async def history(self) -> dict[str, Any]:
        """The latest entries, with their cards filled afresh."""
        return await read_history(self.wiring, self.session)

    async def _press(self, tool: str, args: Mapping[str, Any], client_id: str, client: str) -> list[Event]:
        wiring, session = self.wiring, self.session
        try:
            async with new_entry(wiring, session, client_id, client=client, by_button=True) as output:
                outcome = await wiring.executor(output.ctx).run(tool, args)
                if error := outcome.error:
                    await output.error(error.code, error.template, **error.values)
                else:
                    output.note_for_model = f"The user pressed a button for {tool}: {outcome.result.text}"
                await output.show(outcome.result)
                await output.show_status()
        except DuplicateEntry:
            events = await replay_entry(wiring, session, client_id)
            return events[:-1]  # all but `done`
        return output.stream.events


class Chat(Generic[Deps]):
    def __init__(self, wiring: ChatDeps[Deps]) -> None:
        self._wiring = wiring
        self._database = wiring.database
        self._agent = wiring.agent
        self._running = wiring.running

    @property
    def agent(self) -> Agent[Deps]:
        return self._agent

    async def start(
        self,
        principal: Principal = GUEST,
        *,
        locale: Locale | None = None,
        after: Conversation[Deps] | None = None,
    ) -> Conversation[Deps]:
        """A new conversation. A guest's drafts and requests come along from the one that it is `after`.

        If that one is a guest's or this person's own, signing out of either ends both.
        """
        if principal.kind not in self._agent.serves:
            raise Forbidden("The {agent} agent is not open to you.", agent=self._agent.name)
        guest = after.session.owner if after and after.session.principal == GUEST else ""
        if not locale or (principal.kind == "staff" and locale not in SHOP_LOCALES):
            locale = self._wiring.settings.locale
        owner = guest if principal == GUEST else ""
        is_theirs = after and (guest or after.session.owner == owner_of(principal))
        earlier = after.session if after and is_theirs else None

        def create(connection: Connection) -> Session:
            session = create_session(connection, self._agent.name, principal, locale, owner, earlier)
            if after and guest and self._agent.carry_over:
                self._agent.carry_over(connection, after.id, session.id, principal)
            if principal != GUEST and self._agent.started:
                self._agent.started(connection, session.owner)
            return session

        session = await self._database.write_inline(create)
        if guest and not owner and self._agent.adopt:
            await self._agent.adopt(self._agent.deps, guest, session.owner)
        return self.resume(session)

    async def open(self, id: str, token: str) -> Conversation[Deps]:
        session = await self._find(id, token)
        if session.expires_at < now():
            raise ExpiredToken(_EXPIRED)
        return self.resume(session)

    async def previous(self, id: str, token: str) -> Conversation[Deps]:
        """Opens a conversation to pass to `start` as `after`. Its token may have expired."""
        return self.resume(await self._find(id, token))

    async def renew(self, id: str, token: str, principal: Principal = GUEST) -> Conversation[Deps]:
        """Extends the token's life. Given a customer, it signs a guest in, under a new token."""
        old = await self._find(id, token)
        new = replace(old, principal=principal, expires_at=sessions.token_expiry(principal))
        if old.principal == GUEST and principal.kind == "customer" and self._agent.adopt:
            new = replace(new, token=secrets.token_urlsafe(32), owner=owner_of(principal))
            await self._agent.adopt(self._agent.deps, old.owner, new.owner)
        elif old.principal != GUEST and principal == GUEST:
            raise ExpiredToken(_EXPIRED)
        elif (old.principal.kind, old.principal.id) != (principal.kind, principal.id):
            raise NotFound(NO_SUCH_CONVERSATION)
        await self._database.write(self._replace, old, new)
        return self.resume(new)

    async def end(self, id: str, token: str, *, alone: bool = False) -> None:
        """Signs out: its token stops working, as do the links that depend on it.

        The same goes for its forks and the chats started before or after it, unless it ends `alone`.
        """
        await self._database.write(sessions.end_session, await self._find(id, token), alone=alone)

    async def finish(self) -> None:
        """Waits for the turns that are under way."""
        self._running.stopping = True
        while self._running.tasks:
            await asyncio.wait(self._running.tasks)
            await asyncio.sleep(0)  # lets finished tasks take themselves off the list
        self._running.stopping = False

    def _replace(self, connection: Connection, old: Session, new: Session) -> None:
        sessions.replace_session(connection, old, new)
        if new.owner != old.owner and self._agent.signed_in:
            self._agent.signed_in(connection, new.id, new.owner)

    async def _find(self, id: str, token: str) -> Session:
        return await self._database.read_inline(sessions.find_session, self._agent.name, id, token)

    def resume(self, session: Session) -> Conversation[Deps]:
        """For a caller that has checked whose the session is."""
        return Conversation(self._wiring, session)


def _fork(
    connection: Connection, agent: str, parent: Session, client_id: str, hooks: Sequence[DataHook]
) -> Session:
    """Copies the transcript byte for byte, so the fork's first request reads the parent's from the cache."""
    # Created first: it takes the lock that keeps a wipe from coming between reading and copying.
    session = create_session(connection, agent, parent.principal, parent.locale, parent.owner, parent)
    row = connection.execute(select(conversations).where(conversations.c.id == parent.id)).first()
    if row is None or row.owner != parent.owner:
        raise NotFound(NO_SUCH_CONVERSATION)
    if parent.principal.kind != "staff" and _count_forks(connection, parent) > MOST_FORKS:
        raise BadInput(translate(parent.locale, TOO_MANY_FORKS, limit=MOST_FORKS))
    theirs = entries.c.conversation_id == parent.id
    message = select(entries.c.number, entries.c.state).where(theirs, entries.c.client_id == client_id)
    if not (at := connection.execute(message.where(entries.c.text.is_not(None))).first()):
        raise BadInput(NO_SUCH_MESSAGE)

    state = ConversationState.model_validate_json(at.state)
    state.ancestors = (parent.id, *ConversationState.model_validate(row.state).ancestors)[:_MOST_ANCESTORS]
    values = {"salt": parent.salt, "entries": at.number - 1, "sealed": min(row.sealed, at.number - 1)}
    this = update(conversations).where(conversations.c.id == session.id)
    connection.execute(this.values(state=state.model_dump(), locale=row.locale, **values))
    copy_to_fork(connection, entries.c.number, parent.id, session.id, at.number, omit=_NOT_COPIED)
    copy_to_fork(connection, handles.c.entry, parent.id, session.id, at.number)
    for hook in hooks:
        hook.fork(connection, parent.id, session.id, at.number)

    # The notes that the model first read in the turn that is left behind must be sent again here.
    ours = entries.c.conversation_id == session.id
    answered = select(entries.c.number).where(ours, entries.c.messages.is_not(None))
    last = connection.scalar(answered.order_by(entries.c.number.desc()).limit(1)) or 0
    unanswered = update(entries).where(ours, entries.c.number > last)
    connection.execute(unanswered.values(told=entries.c.remark == ""))
    return replace(session, salt=parent.salt, locale=row.locale)


def _count_forks(connection: Connection, parent: Session) -> int:
    """A conversation and its forks share a salt."""
    owned = (conversations.c.owner == parent.owner) & (conversations.c.salt == parent.salt)
    return connection.execute(select(func.count()).where(owned)).scalar_one()

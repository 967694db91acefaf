"""One turn: take the lease, look ahead, run the agent loop, review and store the answer, and send `done`.

From here a message goes to engine/loop.py, engine/executor.py and a tool. Its card goes out by output.py.
The turn runs apart from the request that started it, so a client can go away and reconnect.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2s
from typing import Any, Generic

from sqlalchemy import Connection

from shopclerk.chat import answer_cache, epochs, photos, store
from shopclerk.chat.deps import ChatDeps, StartedSnapshot
from shopclerk.chat.history import replay_entry
from shopclerk.chat.output import EventStream, Output, checked_client_id, done, interrupted
from shopclerk.chat.review import AnswerReview, RevisableAnswer
from shopclerk.chat.sessions import Session
from shopclerk.core.errors import BadInput, Busy, Refusal, StorageUnavailable
from shopclerk.core.jobs import renewing_lease
from shopclerk.core.languages.detection import followed
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.text import clean
from shopclerk.core.tracing import agent_span
from shopclerk.engine import fence
from shopclerk.engine.context import Deps, Page
from shopclerk.engine.events import Event
from shopclerk.engine.executor import UNAVAILABLE, ToolOutage
from shopclerk.engine.look_ahead import Lookup, run_look_ahead
from shopclerk.engine.loop import AgentLoop, Ending
from shopclerk.engine.model import HistoryRefused, Model, ModelError, ModelOff
from shopclerk.engine.prompts import Prompt, PromptVersion
from shopclerk.engine.releases import live_tag
from shopclerk.engine.stopping import Stopped, StopSignal
from shopclerk.engine.transcript import MESSAGES, Message, Text

log = logging.getLogger(__name__)

MAX_MESSAGE = 4000
EMPTY = N_("The message is empty. Type a question and send it again.")
TOO_LONG = N_("The message has {length} characters. Shorten it to {limit} or fewer.")
ENDINGS = {
    "empty": N_("I have no answer to that. Could you put it another way?"),
    "refused": N_("I can't help with that request."),
    "cut_off": N_("That answer was too long and was cut short. Ask me for the part you need."),
    "round_limit": N_("That is as far as I got. Ask me to go on, or narrow the question."),
    "stopped": N_("You stopped this answer."),
    "sealed": N_("I have set our earlier messages aside, as you asked. Please ask again for anything else."),
}
LONG = N_("This chat is long, so I now remember only the gist of its start. A new one may serve you better.")
TAKEN_BACK = N_("I couldn't confirm my answer, so I took it back. Please ask the shop about this.")
_WIPED = "The user had something forgotten, so their earlier messages are gone. Ask for what you need."
_STOPPED = "They stopped your answer. Do no more about it unless they ask again."
_NEW_OUTLINE = (
    "The shop's outline has been updated, and policies may have changed. What earlier turns say of a policy "
    "is out of date: use the outline, or read the policy again."
)
_NOTES_BUDGET = 2500
_RELEASE_SECONDS = 1
_STOP_POLL_SECONDS = 1


@dataclass(frozen=True)
class UserMessage:
    text: str
    client_id: str = ""  # sent again with the same id, it is not answered again
    page: Page = field(default_factory=Page)
    client: str = ""  # the network address that it came from
    photos: tuple[str, ...] = ()  # ids, from chat/photos.py

    def as_note(self, outcome: str) -> str:
        """How a later turn's model learns of a message that no model answered."""
        unseen = "It had photos, which you have not seen. " if self.photos else ""
        return f"The user wrote:\n{fence.fence([fence.record(self.text)])}\n{unseen}{outcome}"


@dataclass(frozen=True)
class TurnStart:
    """The state that a turn begins with. It is all read in the transaction that takes the lease."""

    entry: store.StartedEntry
    past: store.StoredHistory
    snapshot: StartedSnapshot
    live_tag: str | None  # of the released prompts


async def start_turn(
    wiring: ChatDeps[Deps], session: Session, given: UserMessage, after: int = 0
) -> AsyncIterator[list[Event]]:
    """Stores or refuses the message, and returns the events of its answer, in batches.

    A client that lost the stream sends the same `client_id`, and as `after` the number of its last event.
    """
    if len(given.text) > MAX_MESSAGE:
        raise BadInput(translate(session.locale, TOO_LONG, length=len(given.text), limit=MAX_MESSAGE))
    no_words = translate(session.locale, photos.NO_WORDS) if given.photos else ""
    if not (text := clean(given.text).strip() or no_words):
        raise BadInput(translate(session.locale, EMPTY))
    message = replace(given, text=text, client_id=checked_client_id(given.client_id))
    running, key = wiring.running, (session.id, message.client_id)

    async def stored_answer() -> AsyncIterator[list[Event]]:
        yield await replay_entry(wiring, session, message.client_id, after)

    def language(entry: store.StartedEntry) -> Locale:
        is_staff = session.principal.kind == "staff"
        return entry.locale if is_staff else followed(entry.locale, text, wiring.settings.locale)

    def begin(connection: Connection) -> TurnStart | None:
        note = message.as_note("The answer was interrupted.")
        if not (entry := store.begin_entry(connection, session, message.client_id, text, note)):
            return None
        if message.photos:
            photos.mark_sent(connection, session.id, entry.number, message.photos)
        if language(entry) != entry.locale:
            store.set_locale(connection, session.id, language(entry))
        snapshot = wiring.start_snapshot(connection, session, message.page)
        return TurnStart(entry, store.read_past(connection, session, entry), snapshot, live_tag(connection))

    async def take_lease() -> AsyncIterator[list[Event]]:
        try:
            start = await wiring.database.write_inline(begin)
        except Busy:
            raise Busy(translate(session.locale, store.BUSY)) from None
        except Refusal as no_photo:
            raise BadInput(translate(session.locale, no_photo.template)) from None
        if start:
            stream, answered = EventStream(), replace(session, locale=language(start.entry))
            running.follow[key] = stream.follow
            task = running.start(_run_to_done(wiring, answered, message, start, stream))
            task.add_done_callback(lambda _: running.follow.pop(key))
        follow = running.follow.get(key)
        return follow(after) if follow else stored_answer()

    return await running.to_the_end(take_lease())


async def _run_to_done(
    wiring: ChatDeps[Deps],
    session: Session,
    message: UserMessage,
    start: TurnStart,
    stream: EventStream,
) -> None:
    """Sends `done` whatever happens, and only after freeing the lease: a client may send again on `done`."""

    async def release_lease() -> bool:
        with suppress(Exception):  # the turn's own failure has been logged
            await wiring.database.write_inline(store.release_lease, session.id, message.client_id)
            return True
        return False

    last, released = done("model" if wiring.model else "basic"), True
    try:
        with agent_span(wiring.agent.name, session.id) as span:
            prompts = await wiring.releases.released(start.live_tag)
            last = await Turn(await wiring.on(prompts), prompts, session, message, start, stream).run()
            span.set_attributes({f"shopclerk.{name}": last.data[name] for name in ("mode", "rounds")})
    except Exception as error:
        event = interrupted(session)
        if isinstance(error, StorageUnavailable):
            wiring.database.outage_log.add(error)
            text = translate(session.locale, error.for_visitors)
            event = Event("error", {"code": error.code, "message": text})
        elif not isinstance(error, store.LeaseLost):
            log.exception("A turn could not be stored")
        stream.add(event)
        released = await release_lease()
    finally:
        stream.add(last)
    # After a database outage, the lease is freed as soon as the database is back.
    lapses_at = time.monotonic() + store.LEASE.total_seconds()
    while not (released or wiring.running.stopping) and time.monotonic() < lapses_at:
        await asyncio.sleep(_RELEASE_SECONDS)
        released = await release_lease()


@dataclass
class Turn(Generic[Deps]):
    """The answer to one message, while its lease is held. `run` has the steps, and the methods follow it."""

    wiring: ChatDeps[Deps]
    prompts: PromptVersion
    session: Session
    message: UserMessage
    start: TurnStart
    stream: EventStream

    def __post_init__(self) -> None:
        self.entry, self.past = entry, past = self.start.entry, self.start.past
        wiring, message = self.wiring, self.message
        self.agent, self.database, self.limits = wiring.agent, wiring.database, wiring.settings.assistant
        self.state = epochs.after_wipe(entry.state, entry.wiped_through)
        self.output = Output(
            wiring,
            self.session,
            past.handles,
            entry.number,
            self.stream,
            client=message.client,
            page=message.page,
            ancestors=self.state.ancestors,
            said=[*(turn.text for turn in past.turns), message.text],
            note_digests=dict(self.state.told),
            skills=list(self.state.skills),
            focus=past.focus,
            at_start=self.start.snapshot.read,
        )
        self.ctx = self.output.ctx
        self.sent_notes = dict(past.pending_notes)  # by entry: the notes that this turn gives the model
        self.stop = StopSignal()
        self.outline = ""
        self.summary = ""  # of the earlier turns that had to be dropped from the history
        self.description: list[str] = []  # of this message's photos, if a model saw them
        self.loop: AgentLoop[Deps] | None = None
        self.cache: answer_cache.ReplayModel | None = None
        self.review: AnswerReview[Deps] | None = None
        if wiring.reviewer and self.agent.review:
            answer = RevisableAnswer(self.output.emit)
            self.review = AnswerReview(wiring.reviewer, self.agent, self.agent.review, self.ctx, answer)

    async def run(self) -> Event:
        """Returns the `done` event, once the turn is stored."""
        with renewing_lease(self.database, store.LEASE, self._renew_lease), self._listening_for_stop():
            if self.session.locale != self.entry.locale:
                await self.output.emit(Event("language", {"locale": self.session.locale}))
            ending = await self._ask_model(self.start.snapshot.anonymous)
            await self._review_answer()
            if self.message.photos and ending != "stopped" and (ending == "basic" or not self.description):
                await self.output.notice(photos.NOT_SEEN)
            if ending == "basic":
                await self._answer_in_basic_mode()
            if ending in ENDINGS:
                await self.output.notice(ENDINGS[ending])
            if self.summary and ending != "basic":
                await self.output.notice(LONG)
            await self.output.show_waiting()
            await self.output.show_status()
        mode, loop = "basic" if ending == "basic" else "model", self.loop
        last = done(mode, loop.rounds - self._cached_rounds, loop.usage) if loop else done(mode)
        await self._store({"ending": ending, "shown": self.output.to_json(last)})
        return last

    async def _ask_model(self, anonymous: bool) -> str:
        """Returns how the turn ended: "basic" if there is no model, or it failed."""
        try:
            model = self.wiring.model
            return await self._fit_history_and_run(model, anonymous) if model else "basic"
        except store.TranscriptWiped:
            return "sealed"
        except Stopped:
            self.output.note_for_model = self.message.as_note(_STOPPED)
            return "stopped"
        except (store.LeaseLost, StorageUnavailable):
            raise
        except ModelOff:
            return "basic"
        except Exception as error:
            failure = error if isinstance(error, ModelError) else ModelError(type(error).__name__)
            log.error("%s %s", failure, failure.detail, exc_info=failure is not error)
            await self._review_answer()  # of any earlier rounds: a correction would take the error back
            await self.output.error(failure.code, failure.template)
            return "basic"

    async def _fit_history_and_run(self, model: Model, anonymous: bool) -> Ending:
        """Starts a new epoch if the history is too long or stale, and again whenever the model refuses it."""
        own_limit = await self.agent.rounds(self.ctx) if self.agent.rounds else 0
        max_rounds = max(self.limits.max_rounds, own_limit)
        turns, size = self.past.turns, epochs.size(self.state, self.past.turns)
        self.outline = await self._read_outline()
        await self._look_at_photos()
        fingerprint = f"{model.name}:{self.agent.fingerprint}{self._outline_mark}"
        if size > epochs.LONGEST_HISTORY:
            await self._start_epoch(fingerprint, epochs.LONGEST_HISTORY // 2)
        elif self.state.fingerprint != fingerprint or epochs.pruning_pays(self.state, turns):
            await self._start_epoch(fingerprint, size)
        while True:
            try:
                if self.loop and self.loop.rounds:
                    return await self._resume_loop(self.loop, max_rounds)
                return await self._run_loop(model, max_rounds, anonymous)
            except HistoryRefused as error:
                # Each attempt halves the history, so one that is too long runs out; thinking is dropped once.
                size = epochs.size(self.state, turns)
                sent = [*self.loop.history, *self.loop.messages] if self.loop else []
                if not (size if error.too_long else any(m != m.without_thinking() for m in sent)):
                    raise
                await self._start_epoch(fingerprint, size // 2 if error.too_long else size)

    async def _read_outline(self) -> str:
        try:
            return await self.agent.outline(self.ctx) if self.agent.outline else ""
        except StorageUnavailable:
            raise
        except Exception:  # the model can still find it all with tools
            log.warning("The outline could not be read", exc_info=True)
            return ""

    async def _look_at_photos(self) -> None:
        message, prompt = self.message, self.agent.photo_prompt
        if message.photos and prompt and (model := self.wiring.photo_model()):
            await self.ctx.progress(self.ctx.translate("Looking at the photo"))
            jpegs = await self.database.read(photos.read_photos, self.session.id, message.photos)
            system, charge = prompt(self.prompts), self.ctx.charge("photo")
            self.description = await photos.describe(
                model, system, charge, [*jpegs.values()], message.text, self.stop
            )
        self.ctx.photos[:] = [*epochs.photo_lines(self.past.turns), *map(fence.record, self.description)]

    @property
    def _typed(self) -> str:
        """The message's text, unless that only stands in for a photo with no words."""
        no_words = self.message.photos and self.message.text == self.ctx.translate(photos.NO_WORDS)
        return "" if no_words else self.message.text

    @property
    def _outline_mark(self) -> str:
        """Ends the epoch's fingerprint, as thinking that followed another outline no longer verifies."""
        return self.outline and f":{blake2s(self.outline.encode(), digest_size=8).hexdigest()}"

    async def _start_epoch(self, fingerprint: str, keep: int) -> None:
        """Keeps the newest turns that fit in `keep` characters, and has the rest summarised."""
        self.state = epochs.next_epoch(self.state, self.past.turns, fingerprint, keep)
        self.ctx.note_digests.clear()
        if dropped := [turn for turn in self.past.turns if turn.number < self.state.first]:
            await self.database.read_inline(self._refuse_if_wiped)
            prompt = Prompt.read("summary", self.prompts, shop=self.wiring.settings)
            charge = self.ctx.charge("summary")
            self.summary = await epochs.summarise(self.wiring.background(), prompt.system, charge, dropped)

    async def _run_loop(self, model: Model, max_rounds: int, anonymous: bool) -> Ending:
        note, today = await self._turn_note(), datetime.now(self.wiring.settings.zone)
        clock = f"Now: {today:%A %Y-%m-%d %H:%M}"
        seen = fence.photos(self.description) if self.description else ""
        texts = (self.summary, fence.turn_note([clock, *note]), seen, fence.user_message(self.message.text))
        # An opening question from a guest with no past, and all in words.
        if anonymous and self.entry.number == 1 and not self.message.photos:
            self.cache = await answer_cache.replay_for(
                self.wiring, model, self.ctx, [self.outline, *note], today
            )
        self.loop = loop = AgentLoop(
            self.cache or model,
            self.wiring.executor(self.ctx, before_write=self._renew_lease),
            self.review.answer.emit if self.review else self.output.emit,
            epochs.history(self.state, self.past.turns),
            [Message("user", tuple(map(Text, filter(None, texts))))],
            precondition=self._refuse_if_wiped,
            reminders=(self._new_clicks, lambda: self._look_ahead(*self.agent.watch)),
            outline=self.outline,
            stop=self.stop,
            silence_seconds=self.limits.silence_seconds if "customer" in self.agent.serves else math.inf,
        )
        ending = await loop.run(max_rounds)
        if self.cache and ending == "answered" and not (loop.withheld or loop.by_fallback or self.sent_notes):
            self.cache.record(self.agent, self.outline, note, loop.messages)
        return ending

    async def _resume_loop(self, loop: AgentLoop[Deps], max_rounds: int) -> Ending:
        """Carries on in an epoch that started in mid-turn. No tool call is run again."""
        loop.history = epochs.history(self.state, self.past.turns)
        loop.messages = [message.without_thinking() for message in loop.messages]
        if self.summary:
            loop.add_text(self.summary, fence.turn_note(await self._turn_note()))
        return await loop.run(max_rounds)

    async def _review_answer(self) -> None:
        """Has what the model said so far reviewed, and makes it final."""
        if not ((review := self.review) and (loop := self.loop) and review.answer.parts):
            return
        if review.statements and not 0 < self._cached_rounds == loop.rounds:
            with suppress(store.TranscriptWiped):  # what was forgotten may reach no model
                await review.run(
                    self.prompts, loop.messages, self.limits.review_seconds, self._refuse_if_wiped
                )
        if self.cache and (review.failed or review.corrections):
            self.cache.discard()
        if review.corrections:
            loop.withheld += len(review.corrections)
            loop.messages.append(Message("user", (Text(review.note()),)))
            if review.left_nothing:
                await self.output.notice(TAKEN_BACK)
        await review.answer.close()

    async def _turn_note(self) -> list[str]:
        """What the model reads before the message: what happened since its last turn, and the look-ahead."""
        parts, skills = [], self.agent.skills
        if self.state.epoch != self.entry.state.epoch:  # the turn that loaded a skill may be gone
            parts += [skills.text(name) for name in self.ctx.skills if name in skills.prompt.skills]
        parts += skills.load_for(self._typed, self.ctx.skills)
        if self.past.turns and not self.entry.state.fingerprint.endswith(self._outline_mark):
            parts.append(_NEW_OUTLINE)
        if self.entry.wiped_through and not self.past.turns:
            parts.append(_WIPED)
        if self.message.photos and not self.description:
            parts.append(fence.PHOTOS_NOT_SEEN)
        parts += _newest_notes("Since your last turn:", self.past.pending_notes)
        return parts + await self._look_ahead(*self.agent.look_ahead, *self.agent.watch)

    async def _new_clicks(self) -> list[str]:
        since = await self.database.read_inline(store.notes_since, self.session.id, self.entry.number)
        if new := {number: note for number, note in since.items() if number not in self.sent_notes}:
            self.ctx.handles.learn(await self.database.read(store.read_handles, self.session))
            self.sent_notes |= new
        return _newest_notes("While you were working:", new)

    async def _look_ahead(self, *lookups: Lookup[Deps]) -> list[str]:
        text = " ".join([*self.description[:1], self._typed]).strip()  # its first line is words to search by
        return await run_look_ahead(lookups, self.ctx, text, self.limits.look_ahead_seconds)

    async def _answer_in_basic_mode(self) -> None:
        if not self._typed:
            self.output.note_for_model = self.message.as_note("It got no answer.")
            return
        try:
            async with asyncio.timeout(self.limits.tool_seconds):
                result = await self.agent.basic(self.ctx, self.message.text)
        except StorageUnavailable:
            raise
        except Exception:
            log.exception("Basic mode failed")
            await self.output.error(ToolOutage.code, UNAVAILABLE)
            outcome = "It got no answer."
        else:
            await self.output.show(result)
            outcome = f"You were unavailable, and plain search answered. {result.text}"
        self.output.note_for_model = self.message.as_note(outcome)

    async def _store(self, values: dict[str, Any]) -> None:
        """Writes all that the turn leaves, and frees the lease, in one transaction."""
        state, sent, loop, note = self.entry.state, [], self.loop, self.output.note_for_model
        values |= {"remark": note, "told": not note, "prompt_version": self.agent.prompt.version}
        values["focus"] = self.output.next_focus()
        # A message that the model refused or never answered stays out, so that it can't spoil later turns.
        if loop and loop.rounds and values["ending"] != "refused":
            state = self.state.model_copy(update={"told": self.ctx.note_digests, "skills": self.ctx.skills})
            sent, messages = list(self.sent_notes), MESSAGES.dump_json(loop.messages).decode()
            values |= {"messages": messages, "epoch": state.epoch, "withheld": loop.withheld}
        await self.database.write_inline(self._write, state, values, sent)

    def _write(
        self, connection: Connection, state: epochs.ConversationState, values: dict[str, Any], sent: list[int]
    ) -> None:
        id, number = self.session.id, self.entry.number
        store.end_turn(connection, id, self.message.client_id, state, sent)
        store.save_handles(connection, id, number, self.ctx.handles.unsaved)
        values["situation"] = self.start.snapshot.finish(connection, self.ctx)
        is_kept = store.finish_entry(connection, id, number, values, self.output.record_cards)
        if not (is_kept and values.get("messages")):
            return
        if self.cache:
            self.cache.save(connection, id)
        # A cached question says nothing of who asks it, so there is nothing to learn from it.
        if self.agent.after_turn and not self._cached_rounds:
            self.agent.after_turn(connection, self.ctx)

    @property
    def _cached_rounds(self) -> int:
        return self.cache.played if self.cache else 0

    @contextmanager
    def _listening_for_stop(self) -> Iterator[None]:
        """A Stop that reaches this worker sets the signal itself. Another leaves a mark in the database."""

        async def poll() -> None:
            while not self.stop.is_set:
                await asyncio.sleep(_STOP_POLL_SECONDS)
                with suppress(StorageUnavailable):  # the lease's renewal reports it
                    if await self.database.read(store.is_asked_to_stop, self.session.id, self.entry.number):
                        self.stop.set()

        signals, key = self.wiring.running.stop_signals, (self.session.id, self.message.client_id)
        signals[key], polling = self.stop, asyncio.create_task(poll())
        try:
            yield
        finally:
            polling.cancel()
            del signals[key]

    def _refuse_if_wiped(self, connection: Connection) -> None:
        store.refuse_if_wiped(connection, self.session.id, self.entry.number)

    async def _renew_lease(self) -> None:
        await self.database.write_inline(store.renew_lease, self.session.id, self.message.client_id)


def _newest_notes(heading: str, notes: dict[int, str]) -> list[str]:
    newest = fence.fit_records([*reversed(notes.values())], _NOTES_BUDGET)
    return [heading, *reversed(newest)] if newest else []

"""The agent loop: ask the model, run the tools that it calls, and repeat until it is done.

`AgentLoop` repeats. A `Round` is one reply and its calls. A `CallPreview` shows one call's cards while the
model is still writing it. The loop knows nothing of conversations, so the digest and the analyst use it too.
"""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import Any, Generic, Literal

from pydantic_core import from_json

from shopclerk.core.cards import Card
from shopclerk.core.errors import Refusal
from shopclerk.core.tracing import chat_span, trace_reply
from shopclerk.engine.checked_text import CheckedText
from shopclerk.engine.context import Deps
from shopclerk.engine.drafts import RoundDrafts
from shopclerk.engine.events import Emit, Event
from shopclerk.engine.executor import MAX_CALLS, Executor, ToolOutcome
from shopclerk.engine.fence import WITHHELD, inert, is_evidence, turn_note
from shopclerk.engine.model import (
    Chunk,
    HistoryRefused,
    Model,
    ModelError,
    ModelReply,
    ModelRequest,
    Precondition,
    TextChunk,
    Usage,
    provider_of,
)
from shopclerk.engine.reminders import Reminder, reminders_for
from shopclerk.engine.skills import USE_TOOL
from shopclerk.engine.stopping import Stopped, StopSignal
from shopclerk.engine.tools import WHOLE, ClosingArguments, Effect, Tool
from shopclerk.engine.transcript import CallResult, Message, MessagePart, Text, ToolCall

log = logging.getLogger(__name__)

Ending = Literal["answered", "empty", "refused", "cut_off", "round_limit"]

MAX_SUGGESTIONS = 4
_LONGEST_RETRY_WAIT = 5
_CUT_OFF = Refusal("Not run: your reply was cut off.", hint="Send it again, shorter.")
_WORDS_LOST = (
    "The cards were shown, but with no words: what you write before a call doesn't reach the user. "
    "Give your answer now, as plain text. Don't show the cards again."
)


@dataclass
class AgentLoop(Generic[Deps]):
    """`messages` is a valid transcript at every moment: a reply and its calls' results are added together."""

    model: Model
    executor: Executor[Deps]
    emit: Emit
    history: Sequence[Message] = ()
    messages: list[Message] = field(default_factory=list)
    before_request: Callable[[], Awaitable[None]] | None = None  # raises if the request must not be sent
    reminders: Sequence[Reminder] = ()  # beside those that every agent gets
    precondition: Precondition | None = None  # like `before_request`, for a check on the database
    outline: str = ""
    stop: StopSignal = field(default_factory=StopSignal)  # once it is set, `run` raises `Stopped`
    silence_seconds: float = math.inf
    rounds: int = 0
    usage: Usage = field(default_factory=Usage)
    withheld: int = 0  # sentences that failed the agent's check
    by_fallback: bool = False  # whether the fallback model wrote any of the replies
    _retried: bool = False

    async def run(self, max_rounds: int) -> Ending:
        answered = False
        self.executor.ctx.read[:] = [
            part.text
            for message in (*self.history, *self.messages)
            for part in message.parts
            if message.role == "user" and isinstance(part, Text | CallResult) and is_evidence(part.text)
        ]
        async with AsyncExitStack() as cleanup:
            while self.rounds < max_rounds:
                round, reply = await self._stream_reply(cleanup)
                self.rounds += 1
                self.usage += reply.usage
                self.by_fallback |= reply.by_fallback
                if reply.stop == "refused":
                    await round.retract()
                    return "refused"
                if reply.stop == "too_long":
                    await round.retract()
                    raise HistoryRefused("the reply filled the context window", too_long=True)

                results = await round.run_calls(reply, may_go_on=self.rounds < max_rounds)
                if reply.message.without_thinking().parts:
                    self.messages.append(reply.message)
                if results:
                    self.messages.append(Message("user", results))
                self.withheld += round.withheld
                answered |= round.answered
                await self.emit(Event("round"))

                if reply.stop == "cut_off" and not reply.message.calls:
                    return "cut_off"
                if round.is_last:
                    return "answered" if answered else "empty"
                if self.rounds < max_rounds:
                    await self._remind(max_rounds - self.rounds)
        log.warning("The %s agent reached its limit of %d rounds", self.executor.agent.name, max_rounds)
        return "round_limit"

    def add_text(self, *texts: str) -> None:
        """Appends to the last message, which the model has yet to read."""
        last = self.messages[-1]
        self.messages[-1] = Message(last.role, (*last.parts, *map(Text, texts)))
        self.executor.ctx.read.extend(filter(is_evidence, texts))

    async def _remind(self, rounds_left: int) -> None:
        updates = await asyncio.gather(*(remind() for remind in self.reminders))
        self.add_text(*reminders_for([*chain(*updates)], self.history, self.messages, last=rounds_left == 1))

    async def _stream_reply(self, cleanup: AsyncExitStack) -> "tuple[Round[Deps], ModelReply]":
        """No tool that writes has run yet, so a failed attempt can be repeated."""
        agent, charge = self.executor.agent, self.executor.ctx.charge(self.executor.agent.name)
        request = ModelRequest(
            agent.prompt.system,
            agent.specs,
            self.history,
            self.messages,
            charge,
            turn_end=cleanup,
            outline=self.outline,
            stop=self.stop,
            silence_seconds=self.silence_seconds,
            precondition=self.precondition,
        )
        while True:
            if self.before_request:
                await self.before_request()
            round = Round(self.executor, self.emit)
            try:
                return round, await round.stream(self.model, request)
            except Stopped:
                await round.retract()  # the transcript will not have this reply, so the screen must not
                raise
            except ModelError as error:
                await round.retract()
                if self._retried or error.retry_after is None or error.retry_after > _LONGEST_RETRY_WAIT:
                    raise
                log.warning("Trying the model again: %s", error.detail)
                self._retried = True
                await self.stop.interrupting(asyncio.sleep(error.retry_after))


async def call_model(
    model: Model,
    request: ModelRequest,
    on_chunk: Callable[[Chunk], Awaitable[None]] | None = None,
) -> ModelReply:
    """One request and its reply. `on_chunk` is given each piece of the reply as it arrives."""
    with chat_span(model.name, provider_of(model), request.charge.conversation_id, request.max_tokens):
        async with aclosing(model.stream(request)) as chunks:
            async for chunk in chunks:
                if isinstance(chunk, ModelReply):
                    trace_reply(chunk.stop, asdict(chunk.usage))
                    return chunk
                if on_chunk:
                    await on_chunk(chunk)
        raise ModelError("the stream ended early", retry_after=0)


class Round(Generic[Deps]):
    """One reply of the model: what the user sees while it streams, and what its tool calls come to."""

    def __init__(self, executor: Executor[Deps], emit: Emit) -> None:
        self._executor = executor
        self._emit_directly = emit
        self._text = self._checked_text()
        self._previews: dict[str, CallPreview[Deps]] = {}
        self._drafts = RoundDrafts(executor, self._show_draft)
        self._has_shown = self._may_show_cards = False
        self.is_last = self.answered = False
        self.withheld = 0

    async def stream(self, model: Model, request: ModelRequest) -> ModelReply:
        try:
            return await call_model(model, request, self._on_chunk)
        finally:
            self._drafts.cancel()

    async def _on_chunk(self, chunk: Chunk) -> None:
        if isinstance(chunk, TextChunk):
            await self._text.feed(chunk.text)
            return
        self._drafts.on_chunk(chunk)
        self._may_show_cards |= chunk.name == USE_TOOL  # its tool is known only once the call is whole
        tool = self._executor.agent.tool(chunk.name)
        if tool is None or (chunk.id not in self._previews and len(self._previews) >= MAX_CALLS):
            return
        if chunk.id not in self._previews:
            await self._text.flush()
            # Cards show in the order of their calls, so only the first call that may have any goes ahead.
            # What is said with a write may claim that it worked, so it waits for the write.
            waits = self._may_show_cards or tool.effect.writes or not tool.streams
            self._previews[chunk.id] = CallPreview(self._executor, self._emit, self._checked_text(), waits)
            self._may_show_cards |= tool.effect is not Effect.READS
            await self._emit(Event("tool", {"name": chunk.name, "status": "running"}))
        await self._previews[chunk.id].on_arguments(tool, chunk.arguments)

    async def run_calls(self, reply: ModelReply, *, may_go_on: bool) -> tuple[MessagePart, ...]:
        """Runs the reply's calls and shows their cards and messages. Returns the results, for the model."""
        agent = self._executor.agent
        calls = [agent.skills.unwrap(call) for call in reply.message.calls]
        if reply.stop == "finished":
            await self._text.flush()
            for call in calls[:MAX_CALLS]:
                if call not in reply.message.calls and agent.tool(call.name):
                    await self._emit(Event("tool", {"name": call.name, "status": "running"}))
            early = [await self._early_outcome(call) for call in calls]
            outcomes = await self._executor.run_all([(call.name, call.parsed()) for call in calls], early)
        else:
            outcomes = [ToolOutcome.refused(_CUT_OFF)] * len(calls)
        pairs = list(zip(calls, outcomes, strict=True))

        notes = []
        silent = any(self._may_contradict_text(call, outcome) for call, outcome in pairs)
        if silent:
            await self.retract()
            if self._text.received.strip() or any("message" in (call.parsed() or ()) for call in calls):
                notes.append(_why_text_was_held(outcomes))
        problems = [] if silent else list(self._text.problems)
        for call, outcome in pairs:
            problems += await self._show(call, outcome, silent)
        if problems:
            notes.append(
                f"{WITHHELD} {inert('; '.join(problems))}. The rest was shown. "
                "Add a correction only if the answer needs one; don't repeat the rest or mention this."
            )

        self.withheld = len(problems)
        in_full = not problems and all(outcome.result.complete for outcome in outcomes)
        self.is_last = in_full and (not outcomes or any(map(_says_done, outcomes)))
        if self.is_last and may_go_on and reply.may_hide_words and self._is_wordless(outcomes):
            self.is_last = False
            notes.append(_WORDS_LOST)
        if self.is_last:
            await self._suggest([text for outcome in outcomes for text in outcome.closing.suggestions])
        results = [CallResult(call.id, one.result.text, one.error is not None) for call, one in pairs]
        return (*results, Text(turn_note(notes))) if notes else tuple(results)

    async def retract(self) -> None:
        """Tells the client to remove all that this round has shown."""
        if self._has_shown:
            await self._emit_directly(Event("reset"))
        self._has_shown = self.answered = False
        ctx, retracted = self._executor.ctx, [card for one in self._previews.values() for card in one.cards]
        ctx.cards[:] = [card for card in ctx.cards if card not in retracted]
        self._previews.clear()

    async def _early_outcome(self, call: ToolCall) -> ToolOutcome | None:
        """The outcome computed during streaming. If the arguments have changed, retracts its cards."""
        preview = self._previews.get(call.id)
        if not (preview and preview.is_outdated_by(call)):
            return preview.outcome if preview else None
        if preview.has_shown:
            await self.retract()
            written, self._text = self._text.received, self._checked_text()
            await self._text.feed(written)
            await self._text.flush()
        return None

    def _is_wordless(self, outcomes: list[ToolOutcome]) -> bool:
        """Whether the turn would end on cards alone, and not because a tool wants it to."""
        return not self._text.received.strip() and not any(
            one.closing.message.strip() or one.result.copy or one.result.done for one in outcomes
        )

    def _may_contradict_text(self, call: ToolCall, outcome: ToolOutcome) -> bool:
        """Whether what the model wrote before this call ran may be untrue, given its outcome."""
        if self._executor.writes(call.name):
            return not outcome.result.complete or bool(outcome.result.copy)
        return outcome.error is not None and call.id in self._previews and self._previews[call.id].has_shown

    async def _show(self, call: ToolCall, outcome: ToolOutcome, silent: bool) -> list[str]:
        """Shows the call's cards, then its message. Returns why any sentences of that were withheld."""
        if self._executor.agent.tool(call.name):
            status = "failed" if outcome.error else "done"
            await self._emit(Event("tool", {"name": call.name, "status": status}))
        preview = self._previews.get(call.id) or CallPreview(self._executor, self._emit, self._checked_text())
        await preview.show_cards(outcome)
        if outcome.result.copy:
            await self._emit(Event("delta", {"text": outcome.result.copy, "opens": True, "by_server": True}))
        # A message describes its call's cards. If they weren't shown, it isn't either.
        elif not silent and (outcome.result.complete or preview.message.received):
            message = preview.message if preview.message.received else self._checked_text()
            await message.catch_up(outcome.closing.message)
            await message.flush()
            return message.problems
        return []

    async def _suggest(self, suggestions: list[str]) -> None:
        check = self._executor.agent.check(self._executor.ctx)
        offered = [text for text in dict.fromkeys(suggestions) if text][:MAX_SUGGESTIONS]
        if items := [text for text in offered if not await check(text, users_voice=True)]:
            await self._emit(Event("suggestions", {"items": items}))

    def _checked_text(self) -> CheckedText:
        agent, ctx = self._executor.agent, self._executor.ctx
        return CheckedText(agent.check(ctx), self._emit, ctx.translate(agent.unverified_mark))

    async def _show_draft(self, card: Card) -> None:
        self._has_shown = True
        await self._executor.ctx.preview(card)

    async def _emit(self, item: Event | Card) -> None:
        self._has_shown = True
        self.answered |= isinstance(item, Card) or item.name == "delta"
        await self._emit_directly(item)


@dataclass
class CallPreview(Generic[Deps]):
    """What one call shows while its arguments are still arriving: its cards first, and then its message."""

    executor: Executor[Deps]
    emit: Emit
    message: CheckedText
    waits: bool = True  # nothing more is shown until the reply has ended
    cards: list[Card] = field(default_factory=list)
    outcome: ToolOutcome | None = None  # set if the whole call ran before its message was written
    _ran_with: dict[str, Any] | None = None
    _json: str = ""
    _items_run: int = 0
    _has_drafted: bool = False

    @property
    def has_shown(self) -> bool:
        return bool(self.cards or self.message.received)

    def is_outdated_by(self, call: ToolCall) -> bool:
        """Whether an argument came after the message, when the call had run without it."""
        return self.outcome is not None and self._ran_with != _without_closing(call.parsed() or {})

    async def on_arguments(self, tool: Tool, piece: str) -> None:
        if self.waits:
            return
        self._json += piece
        try:
            so_far: Any = from_json(self._json, allow_partial="trailing-strings")
        except ValueError:
            return
        if not isinstance(so_far, dict):
            return
        # A string has just ended, and no other has begun.
        is_settled = '"' in piece and so_far == from_json(self._json, allow_partial=True)
        has_arguments = "message" in so_far or (is_settled and _has_all(tool, so_far))
        if tool.streams == WHOLE and has_arguments and not self.outcome:
            await self._run_whole(tool, _without_closing(so_far))
        elif isinstance(items := so_far.get(tool.streams), list):
            # An item is whole once something follows it, or if it is a string that has ended.
            is_open = next(reversed(so_far)) == tool.streams and not (is_settled and _ends_in_text(items))
            await self._run_items(tool, items[:-1] if is_open else items)
            if tool.blanks and '"' in piece and not (self._items_run or self._has_drafted):
                await self._draft_first_item(tool, tool.blanks)
        if not self.waits and isinstance(message := so_far.get("message"), str):
            await self.message.catch_up(message)

    async def show_cards(self, outcome: ToolOutcome) -> None:
        for card in outcome.result.cards:
            if card not in self.cards:
                self.cards.append(card)
                await self.emit(card)

    async def _draft_first_item(self, tool: Tool, blanks: Mapping[str, Any]) -> None:
        """As soon as it has a handle: the words that go with it take several times as long to write."""
        match from_json(self._json, allow_partial=True).get(tool.streams):
            case [{"id": str(id)}]:
                self._has_drafted = True
                for card in await self.executor.draft(tool.spec.name, {tool.streams: [{"id": id, **blanks}]}):
                    await self.executor.ctx.preview(card)

    async def _run_whole(self, tool: Tool, arguments: dict[str, Any]) -> None:
        outcome = await self.executor.run(tool.spec.name, arguments)
        self.outcome, self._ran_with = outcome, arguments
        self.waits = not outcome.result.complete or bool(outcome.result.copy)  # its message may not be shown
        await self.show_cards(outcome)

    async def _run_items(self, tool: Tool, whole: list[Any]) -> None:
        for item in whole[self._items_run :]:
            outcome = await self.executor.run(tool.spec.name, {tool.streams: [item]})
            self._items_run += 1
            self.waits = outcome.error is not None or self._items_run > MAX_CALLS
            if self.waits:
                return
            await self.show_cards(outcome)


def _has_all(tool: Tool, arguments: dict[str, Any]) -> bool:
    """Whether no argument can follow, and the last is a string, which unlike a number shows where it ends."""
    return arguments.keys() >= tool.arguments.model_fields.keys() and _ends_in_text([*arguments.values()])


def _ends_in_text(values: list[Any]) -> bool:
    return bool(values) and isinstance(values[-1], str)


def _without_closing(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in ClosingArguments.model_fields}


def _why_text_was_held(outcomes: list[ToolOutcome]) -> str:
    if any(outcome.error for outcome in outcomes):
        return "A call failed, so none of your words in that reply were shown. Any other call's cards were."
    if all(outcome.result.complete for outcome in outcomes):
        return "The server's own words were shown in place of yours."
    return (
        "Your words in that reply were held back, as a result has something that the user must be told. "
        "Any cards were shown. Write your whole message again, with that in it."
    )


def _says_done(outcome: ToolOutcome) -> bool:
    """`done` counts only if the call gave the user something: a bare read must still be answered."""
    result, closing = outcome.result, outcome.closing
    return result.done or (closing.done and bool(result.cards or closing.message.strip()))

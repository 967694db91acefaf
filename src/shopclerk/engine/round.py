"""One model call: what the user sees while it streams, and what its tool calls come to."""

from dataclasses import dataclass, field
from typing import Any, Generic

from pydantic_core import from_json

from shopclerk.cards.card import Card
from shopclerk.engine.context import Deps
from shopclerk.engine.events import Emit, Event
from shopclerk.engine.executor import MAX_CALLS, Executor, Ran
from shopclerk.engine.fence import inert, turn_note
from shopclerk.engine.model import CallChunk, Reply, TextChunk
from shopclerk.engine.speaker import Speaker
from shopclerk.engine.tools import WHOLE, Closing, Result
from shopclerk.engine.transcript import Call, Outcome, Part, Text
from shopclerk.errors import Refusal

MAX_SUGGESTIONS = 4
_CUT_OFF = Refusal("Not run: your reply was cut off.", hint="Send it again, shorter.")


@dataclass
class _Streamed:
    """A call whose arguments are still arriving."""

    speaker: Speaker
    arguments: str = ""
    items: int = 0
    cards: list[Card] = field(default_factory=list)
    broken: bool = False
    early: tuple[dict[str, Any], Result] | None = None  # the arguments that it has run on, and its result

    def is_outdated_by(self, call: Call) -> bool:
        return self.early is not None and self.early[0] != _own(call.parsed() or {})


class Round(Generic[Deps]):
    def __init__(self, executor: Executor[Deps], emit: Emit) -> None:
        self._executor = executor
        self._emit_directly = emit
        self._text = self._speaker()
        self._streamed: dict[str, _Streamed] = {}
        self._has_shown = False
        self.ends_turn = False
        self.answered = False
        self.withheld = 0

    async def hear(self, chunk: TextChunk | CallChunk) -> None:
        if isinstance(chunk, TextChunk):
            await self._text.feed(chunk.text)
            return
        tool = self._executor.agent.tool(chunk.name)
        if tool is None or (chunk.id not in self._streamed and len(self._streamed) >= MAX_CALLS):
            return
        if chunk.id not in self._streamed:
            await self._text.flush()
            self._streamed[chunk.id] = _Streamed(self._speaker())
            await self._emit(Event("tool", {"name": chunk.name, "status": "running"}))
        # What is said after a write may claim that it worked, so it waits for the write.
        call = self._streamed[chunk.id]
        call.broken |= tool.effect.writes
        if tool.streams and not any(other.broken for other in self._streamed.values()):
            call.arguments += chunk.arguments
            await self._preview(call, chunk.name, tool.streams)

    async def take_back(self) -> None:
        if self._has_shown:
            await self._emit_directly(Event("reset"))
        self._has_shown = self.answered = False
        self._streamed.clear()

    async def settle(self, reply: Reply) -> tuple[Part, ...]:
        """Runs the calls and shows what they gave. Returns what the model is to be told."""
        calls = reply.message.calls
        if reply.stop == "finished":
            await self._text.flush()
            if any(
                self._streamed[call.id].is_outdated_by(call) for call in calls if call.id in self._streamed
            ):
                await self._begin_again()
            ran = await self._executor.run_all([(c.name, c.parsed(), self._known(c)) for c in calls])
        else:
            ran = [Ran.refused(_CUT_OFF)] * len(calls)
        pairs = list(zip(calls, ran, strict=True))

        notes = []
        silent = any(self._belies_the_words(call, one) for call, one in pairs)
        if silent:
            await self.take_back()
            if self._text.heard.strip() or any("message" in (call.parsed() or ()) for call in calls):
                notes.append(_held_back(ran))
        problems = [] if silent else list(self._text.problems)
        for call, one in pairs:
            problems += await self._show(call, one, silent)
        if problems:
            notes.append(
                f"Withheld from the user: {inert('; '.join(problems))}. The rest was shown. "
                "Add a correction only if the answer needs one; don't repeat the rest or mention this."
            )

        self.withheld = len(problems)
        in_full = not problems and all(one.result.complete for one in ran)
        self.ends_turn = in_full and (not ran or any(map(_says_done, ran)))
        if self.ends_turn:
            await self._suggest([text for one in ran for text in one.closing.suggestions])
        outcomes = [Outcome(call.id, one.result.text, one.error is not None) for call, one in pairs]
        return (*outcomes, Text(turn_note(notes))) if notes else tuple(outcomes)

    async def _preview(self, call: _Streamed, name: str, streams: str) -> None:
        try:
            so_far: Any = from_json(call.arguments, allow_partial="trailing-strings")
        except ValueError:
            return
        if not isinstance(so_far, dict):
            return
        if streams == WHOLE and "message" in so_far and not call.early:
            await self._run_early(call, name, _own(so_far))
        elif isinstance(items := so_far.get(streams), list):
            # An item is whole once something follows it.
            await self._run_items(
                call, name, streams, items[:-1] if next(reversed(so_far)) == streams else items
            )
        if not call.broken and isinstance(message := so_far.get("message"), str):
            await _catch_up(call.speaker, message)

    async def _run_items(self, call: _Streamed, name: str, listed: str, whole: list[Any]) -> None:
        for item in whole[call.items :]:
            ran = await self._executor.run(name, {listed: [item]})
            call.items += 1
            call.broken = ran.error is not None or call.items > MAX_CALLS
            if call.broken:
                return
            await self._show_cards(call, ran)

    async def _run_early(self, call: _Streamed, name: str, arguments: dict[str, Any]) -> None:
        ran = await self._executor.run(name, arguments)
        call.early = None if ran.error else (arguments, ran.result)
        call.broken = not ran.result.complete or bool(ran.result.copy)  # then its message may not be shown
        await self._show_cards(call, ran)

    def _known(self, call: Call) -> Result | None:
        streamed = self._streamed.get(call.id)
        return streamed.early[1] if streamed and streamed.early else None

    async def _begin_again(self) -> None:
        """An argument came after a message, so the cards that were shown are not those asked for."""
        await self.take_back()
        heard, self._text = self._text.heard, self._speaker()
        await self._text.feed(heard)
        await self._text.flush()

    def _belies_the_words(self, call: Call, ran: Ran) -> bool:
        """Whether words that were written before this call ran may now be untrue."""
        if self._executor.writes(call.name):
            return not ran.result.complete or bool(ran.result.copy)
        streamed = self._streamed.get(call.id)
        return (
            ran.error is not None and streamed is not None and bool(streamed.cards or streamed.speaker.heard)
        )

    async def _show(self, call: Call, ran: Ran, silent: bool) -> list[str]:
        if self._executor.agent.tool(call.name):
            await self._emit(Event("tool", {"name": call.name, "status": "failed" if ran.error else "done"}))
        streamed = self._streamed.get(call.id) or _Streamed(self._speaker())
        await self._show_cards(streamed, ran)
        if ran.result.copy:
            await self._emit(Event("delta", {"text": ran.result.copy, "opens": True}))
        # A message describes its call's cards. If they weren't shown, it isn't either.
        elif not silent and (ran.result.complete or streamed.speaker.heard):
            speaker = streamed.speaker if streamed.speaker.heard else self._speaker()
            await _catch_up(speaker, ran.closing.message)
            await speaker.flush()
            return speaker.problems
        return []

    async def _show_cards(self, call: _Streamed, ran: Ran) -> None:
        for card in ran.result.cards:
            if card not in call.cards:
                call.cards.append(card)
                await self._emit(card)

    async def _suggest(self, suggestions: list[str]) -> None:
        check = self._executor.agent.check(self._executor.ctx)
        offered = [text for text in dict.fromkeys(suggestions) if text][:MAX_SUGGESTIONS]
        if items := [text for text in offered if not await check(text, users_voice=True)]:
            await self._emit(Event("suggestions", {"items": items}))

    def _speaker(self) -> Speaker:
        agent, ctx = self._executor.agent, self._executor.ctx
        return Speaker(agent.check(ctx), self._emit, ctx.translate(agent.doubt))

    async def _emit(self, item: Event | Card) -> None:
        self._has_shown = True
        self.answered |= isinstance(item, Card) or item.name == "delta"
        await self._emit_directly(item)


def _own(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in Closing.model_fields}


def _held_back(ran: list[Ran]) -> str:
    if any(one.error for one in ran):
        return "A call failed, so none of your words in that reply were shown. The other calls' cards were."
    if all(one.result.complete for one in ran):
        return "The server's own words were shown in place of yours."
    return (
        "Your words in that reply were held back, as a result has something that the user must be told. "
        "Any cards were shown. Write your whole message again, with that in it."
    )


def _says_done(ran: Ran) -> bool:
    """`done` counts only if the call gave the user something: a bare read must still be answered."""
    result = ran.result
    return result.done or (ran.closing.done and bool(result.cards or ran.closing.message.strip()))


async def _catch_up(speaker: Speaker, message: str) -> None:
    if message.startswith(speaker.heard):
        await speaker.feed(message[len(speaker.heard) :])

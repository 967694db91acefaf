"""The one way to a tool, for models and buttons alike. It knows nothing of the loop.

It checks the arguments, resolves their handles, sets a deadline and keeps writes in order. A call that
fails is an answer, not an exception: it costs the user only that piece of information.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Generic

from pydantic import ValidationError

from shopclerk.core.cards import Card
from shopclerk.core.errors import Refusal, explain_validation
from shopclerk.core.languages.translation import N_
from shopclerk.core.tracing import tool_span
from shopclerk.engine.agent import Agent
from shopclerk.engine.context import Context, Deps
from shopclerk.engine.fence import inert, is_evidence
from shopclerk.engine.tools import DRAFT, ClosingArguments, Effect, Tool, ToolResult

log = logging.getLogger(__name__)

RequestedCall = tuple[str, Mapping[str, Any] | None]  # a tool's name, and its arguments if they are an object

MAX_CALLS = 12
UNAVAILABLE = N_("That isn't available right now. Please try again shortly.")


class ToolOutage(Refusal):
    """The tool broke or hung. The request itself may have been fine."""

    code = "TOOL_UNAVAILABLE"


@dataclass(frozen=True)
class ToolOutcome:
    result: ToolResult
    closing: ClosingArguments = field(default_factory=ClosingArguments)
    error: Refusal | None = None

    @classmethod
    def refused(cls, error: Refusal) -> "ToolOutcome":
        return cls(ToolResult(inert(f"{error} {error.hint}".strip()), complete=False), error=error)


@dataclass(frozen=True)
class Executor(Generic[Deps]):
    agent: Agent[Deps]
    ctx: Context[Deps]
    seconds: float
    before_write: Callable[[], Awaitable[None]] | None = None  # raises if the caller may no longer write

    async def run_all(
        self, calls: Sequence[RequestedCall], known: Sequence[ToolOutcome | None]
    ) -> list[ToolOutcome]:
        """Reads run together; a write waits for all before it, and all after it wait for the write."""
        ran: list[ToolOutcome] = []
        each = [(*call, earlier) for call, earlier in zip(calls, known, strict=True)]
        for writes, some in groupby(each[:MAX_CALLS], key=lambda call: self.writes(call[0])):
            if len(group := list(some)) == 1 or writes:
                ran += [await self.run(*call) for call in group]
            else:
                ran += await asyncio.gather(*(self.run(*call) for call in group))
        too_many = Refusal("Not run: at most {limit} calls at a time.", limit=MAX_CALLS)
        return ran + [ToolOutcome.refused(too_many)] * (len(calls) - len(ran))

    async def run(
        self, name: str, arguments: Mapping[str, Any] | None, known: ToolOutcome | None = None
    ) -> ToolOutcome:
        """`known` is the outcome, if the call has already run while the model was still writing it."""
        try:
            tool = self.agent.tool(name, by_button=self.ctx.by_button)
            if tool is None:
                raise Refusal("There is no such tool.", hint="Use only the tools that you were given.")
            with tool_span(tool.spec.name):
                values, closing = self._validate(tool, arguments)
                if known:
                    return replace(known, closing=closing)
                if tool.effect.writes and self.before_write:
                    await self.before_write()
                result = await self._call(tool, values)
        except Refusal as error:
            ran = ToolOutcome.refused(error)
        else:
            ran = ToolOutcome(result, closing)
        # A call whose items were shown as they streamed gives the same cards again when it runs whole.
        self.ctx.cards.extend([card for card in ran.result.cards if card not in self.ctx.cards])
        self.ctx.read.extend(filter(is_evidence, [ran.result.text]))
        return ran

    async def draft(self, name: str, arguments: Mapping[str, Any]) -> Sequence[Card]:
        """The cards that a call would show, or none if it would fail. The turn keeps no record of it."""
        tool = self.agent.tool(name)
        if not (tool and self.ctx.on_preview) or (tool.effect.writes and tool.streams != DRAFT):
            return ()
        ctx = replace(self.ctx, drafting=True, on_progress=None, evidence=[*self.ctx.evidence], searches=[])
        try:
            values, _ = self._validate(tool, arguments)
            return (await replace(self, ctx=ctx)._call(tool, values)).cards
        except Refusal:
            return ()

    def writes(self, name: str) -> bool:
        tool = self.agent.tool(name, by_button=self.ctx.by_button)
        return tool is not None and tool.effect.writes

    def _validate(
        self, tool: Tool, arguments: Mapping[str, Any] | None
    ) -> tuple[dict[str, Any], ClosingArguments]:
        if arguments is None:
            raise Refusal(
                "The arguments are not a JSON object.", hint="Nothing was run. Send the call again."
            )
        own = {name: value for name, value in arguments.items() if value is not None}
        speaks = tool.effect is not Effect.READS
        closing = {name: own.pop(name) for name in ClosingArguments.model_fields if speaks and name in own}
        try:
            values = tool.arguments.model_validate(own, context=self.ctx.handles)
            return dict(values), ClosingArguments.model_validate(closing)
        except ValidationError as error:
            # The model may be calling a skill's tool without having read the skill.
            skills = self.agent.skills
            hint = f"Its signature:\n{skills.signature(tool)}" if tool.spec.name in skills.tools else ""
            raise Refusal(
                "That request can't be used. {cause}", cause=explain_validation(error.errors()), hint=hint
            ) from None

    async def _call(self, tool: Tool, values: dict[str, Any]) -> ToolResult:
        try:
            async with asyncio.timeout(tool.seconds or self.seconds):
                return await tool.run(self.ctx, **values)
        except Refusal:
            raise
        except Exception:
            log.exception("The tool %s failed", tool.spec.name)
            hint = (
                "The change may or may not have been made. Read the state before you try again."
                if tool.effect.writes
                else "Answer with what you have, and say which part you could not check."
            )
            raise ToolOutage(UNAVAILABLE, hint=hint) from None

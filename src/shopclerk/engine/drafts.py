"""Previews of the cards of calls that write, while the model is still writing its reply.

The calls themselves run only once the reply has ended cleanly, so one that fails has stored nothing.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Generic

from pydantic_core import from_json

from shopclerk.core.cards import Card
from shopclerk.engine.context import Deps
from shopclerk.engine.executor import MAX_CALLS, Executor
from shopclerk.engine.model import CallChunk
from shopclerk.engine.skills import USE_TOOL
from shopclerk.engine.tools import DRAFT
from shopclerk.engine.transcript import ToolCall


@dataclass
class RoundDrafts(Generic[Deps]):
    """A call's arguments have arrived once its message begins, or else once the next call does."""

    executor: Executor[Deps]
    show: Callable[[Card], Awaitable[None]]
    _open: CallChunk | None = None  # the call that is being written, with all its arguments so far
    _last_id: str = ""
    _tasks: list[asyncio.Task[None]] = field(default_factory=list)

    def on_chunk(self, chunk: CallChunk) -> None:
        if chunk.id != self._last_id:
            if self._open:
                self._start(self._open, needs_message=False)
            self._last_id = chunk.id
            self._open = chunk if chunk.name == USE_TOOL or self._drafts(chunk.name) else None
        elif self._open:
            self._open = CallChunk(chunk.id, chunk.name, self._open.arguments + chunk.arguments)
        if self._open and '"message"' in self._open.arguments:
            self._start(self._open, needs_message=True)

    def cancel(self) -> None:
        """The reply has ended, well or badly, so a draft that isn't ready is of no use."""
        for task in self._tasks:
            task.cancel()

    def _drafts(self, name: str) -> bool:
        tool = self.executor.agent.tool(name)
        return tool is not None and tool.streams == DRAFT

    def _start(self, written: CallChunk, *, needs_message: bool) -> None:
        try:
            so_far = json.dumps(from_json(written.arguments, allow_partial="trailing-strings"))
        except ValueError:
            return
        call = self.executor.agent.skills.unwrap(ToolCall(written.id, written.name, so_far))
        arguments = call.parsed() or {}
        if needs_message and "message" not in arguments:
            return
        self._open = None
        if self._drafts(call.name) and len(self._tasks) < MAX_CALLS:
            # In a task, as a draft may take a query, and the reply must be read meanwhile.
            self._tasks.append(asyncio.create_task(self._draft(call.name, arguments, self._tasks[-1:])))

    async def _draft(self, name: str, arguments: dict[str, Any], earlier: list[asyncio.Task[None]]) -> None:
        if earlier:
            await asyncio.wait(earlier)  # cards show in the order of their calls
        for card in await self.executor.draft(name, arguments):
            await self.show(card)

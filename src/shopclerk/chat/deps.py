"""What every turn and click of one agent runs on."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import Connection

from shopclerk.chat.hooks import DataHook
from shopclerk.chat.sessions import Session
from shopclerk.core.cards import Renderer
from shopclerk.core.db import Database
from shopclerk.core.errors import BadInput
from shopclerk.core.settings import Settings
from shopclerk.engine.agent import Agent
from shopclerk.engine.context import Context, Deps, Page
from shopclerk.engine.events import Event
from shopclerk.engine.executor import Executor
from shopclerk.engine.model import Model
from shopclerk.engine.prompts import PromptVersion
from shopclerk.engine.releases import Releases
from shopclerk.engine.stopping import StopSignal

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass
class RunningWork:
    """The turns and clicks that this process has under way. Each outlives the request that began it."""

    tasks: set[asyncio.Task[Any]] = field(default_factory=set)
    # By conversation and client id: gives a running turn's events from a number on.
    follow: dict[tuple[str, str], Callable[[int], AsyncIterator[list[Event]]]] = field(default_factory=dict)
    stop_signals: dict[tuple[str, str], StopSignal] = field(default_factory=dict)  # by the same key
    stopping: bool = False

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    async def to_the_end(self, work: Coroutine[Any, Any, T]) -> T:
        """Finishes the work even if its client goes away, so that no lease or entry is left open."""
        return await asyncio.shield(self.start(work))


@dataclass(frozen=True)
class StartedSnapshot:
    """What the shop held on the user as a turn began. It is stored with the turn."""

    anonymous: bool  # a guest of whom nothing is known
    read: dict[str, Any]  # becomes `Context.at_start`
    # Adds what the turn changed, and returns the JSON to store.
    finish: Callable[[Connection, Context[Any]], str]


@dataclass(frozen=True)
class ChatDeps(Generic[Deps]):
    agent: Agent[Deps]
    model: Model | None
    database: Database
    renderer: Renderer
    settings: Settings
    releases: Releases
    background: Callable[[], Model | None]  # the model that writes summaries
    photo_model: Callable[[], Model | None]  # the agent's own, with no outside loop
    reviewer: Model | None
    switched_off: Callable[[], Awaitable[bool]]
    hooks: Sequence[DataHook]
    start_snapshot: Callable[[Connection, Session, Page], StartedSnapshot]
    running: RunningWork = field(default_factory=RunningWork)

    async def on(self, version: PromptVersion) -> Self:
        """A copy whose agent has these prompts. It has no model if those can't be used."""
        if not self.model:
            return self
        try:
            held = "customer" in self.agent.serves and await self.releases.holds_back(version)
            agent = self.releases.agent_on(version, self.agent)
        except BadInput as error:  # a template that worked with the settings that it was released with
            log.error("Basic mode is answering. %s", error)
            return replace(self, model=None)
        return replace(self, agent=agent, model=None if held else self.model)

    def executor(
        self, ctx: Context[Deps], before_write: Callable[[], Awaitable[None]] | None = None
    ) -> Executor[Deps]:
        return Executor(self.agent, ctx, self.settings.assistant.tool_seconds, before_write)

"""The analyst: a second agent on the same loop, whose trial and error stays out of the parent's transcript.

It can read and write files and nothing else. Only its result files and a short note come back.
"""

import asyncio
import logging
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from shopclerk.agents.merchant import evidence
from shopclerk.agents.merchant.deps import MerchantContext, MerchantDeps
from shopclerk.agents.merchant.records import gaps_text
from shopclerk.agents.merchant.tools import analysis
from shopclerk.agents.merchant.tools.files import read_file
from shopclerk.agents.prompt_files import analyst_prompt
from shopclerk.agents.workspace import SandboxFailure, tidy_path
from shopclerk.core.cards import Card
from shopclerk.core.errors import Refusal
from shopclerk.core.text import one_line, shorten
from shopclerk.engine.agent import Agent
from shopclerk.engine.events import Event
from shopclerk.engine.executor import Executor
from shopclerk.engine.fence import fence, record, turn_note, user_message
from shopclerk.engine.loop import AgentLoop
from shopclerk.engine.model import Model, ModelError
from shopclerk.engine.prompts import PromptVersion
from shopclerk.engine.spending import ModelPrices
from shopclerk.engine.tools import Effect, ShortText, Tool, ToolResult, tool
from shopclerk.engine.transcript import CallResult, Message, Text

log = logging.getLogger(__name__)

_SECONDS = 600
_MOST_FILES = 3
_PREVIEWS = (360, 180, 0)  # characters shown of each file
_NOTE = 300  # characters
_NEARLY_SPENT = Decimal("0.7")
_STOPPED = {
    "round_limit": "it used all of its rounds",
    "cost": "it spent its budget",
    "time": "it ran out of time",
    "unavailable": "its model was unavailable",
}


class _OutOfBudget(Exception):
    pass


@tool(Effect.DRAFTS, seconds=_SECONDS + 30, shows=False)
async def analyze(
    ctx: MerchantContext,
    goal: Annotated[str, Field(min_length=1, max_length=3000)],
    files: Annotated[tuple[ShortText, ...], Field(max_length=10, description="Paths to work from")] = (),
) -> ToolResult:
    """Hand a job of several queries, or on a messy file, to an analyst, who sees none of this chat. Say all
    that it needs, and the columns of the file that you want back. It can't propose."""
    if (model := ctx.deps.model_for("analyst")) is None:
        raise Refusal("That isn't available right now. Please try again shortly.", hint="Use query yourself.")
    job = _Analysis(ctx, model)
    await job.run(goal, files)
    return ToolResult(await job.report(), complete=False)


@dataclass
class _Analysis:
    parent: MerchantContext
    model: Model
    loop: AgentLoop[MerchantDeps] = field(init=False)
    ending: str = ""
    note: str = ""
    files: list[str] = field(default_factory=list)

    async def run(self, goal: str, given: tuple[str, ...]) -> None:
        deps = self.parent.deps
        folder = deps.workspace.of(self.parent)
        ctx = replace(self.parent, said=[], read=[], cards=[], note_digests={}, skills=[], shared={})
        agent = _agent(deps, await deps.releases.live(), self._finisher())
        opening = Message("user", (Text(await self._opening(given)), Text(user_message(goal))))
        executor = Executor(agent, ctx, deps.settings.assistant.tool_seconds)
        self.loop = AgentLoop(
            self.model,
            executor,
            self._show_progress,
            messages=[opening],
            before_request=self._afford,
            reminders=[self._warn],
        )
        before = set(await folder.list())
        try:
            async with asyncio.timeout(_SECONDS):
                self.ending = await self.loop.run(deps.settings.workspace.analyst_rounds)
        except _OutOfBudget:
            self.ending = "cost"
        except TimeoutError:
            self.ending = "time"
        except ModelError as error:
            log.warning("The analyst stopped: %s", error.detail)
            self.ending = "unavailable"
        if not (self.note and self.ending in ("answered", "empty")):  # it never called finish
            self.note = self._last_words()
            self.files = [stat.path for stat in await folder.list() if stat not in before][-_MOST_FILES:]
        else:
            self.ending = "finished"

    async def report(self) -> str:
        ctx = self.loop.executor.ctx
        failed = sum(outcome.failed for outcome in self._outcomes())
        if self.ending == "finished":
            parts = [f"The analyst finished. Failed attempts: {failed}."]
        else:
            why = _STOPPED.get(self.ending, "it stopped without naming a result")
            parts = [
                f"The analyst did not finish: {why}. Failed attempts: {failed}. Any files may be partial."
            ]
        contents = {path: await ctx.deps.workspace.of(ctx).read(path) for path in self.files}
        for (path, content), budget in zip(contents.items(), _PREVIEWS, strict=False):
            preview = await asyncio.to_thread(evidence.preview, path, content, budget)
            # A header with no row under it tells the parent nothing.
            parts.append(preview.partition(", the first 0 shown")[0])
        if self.note:
            parts.append(f"{evidence.OWN_WORDS}\n{fence([shorten(record(self.note), _NOTE)])}")
        typed = [n for n in evidence.all_typed(ctx.read) if evidence.occurs(n, contents.values())]
        return evidence.result_for_model(parts, typed, read_data=bool(evidence.found_in(ctx.read)))

    async def _opening(self, given: tuple[str, ...]) -> str:
        deps = self.parent.deps
        folder = deps.workspace.of(self.parent)
        parts = [f"Now: {datetime.now(deps.settings.zone):%A %Y-%m-%d %H:%M}"]
        window = (await deps.sales.summary("all", margin=False)).window
        if data := window.data:
            parts.append(f"Orders run from {data.first} to {data.last}.{gaps_text(window)}")
        if stats := await folder.list():
            parts.append(f"Files:\n{fence([record(stat.path) for stat in reversed(stats)], budget=1500)}")
        for path in given:
            parts.append(await asyncio.to_thread(evidence.preview, path, await folder.read(path), 800))
        return turn_note(parts)

    def _finisher(self) -> Tool:
        @tool(Effect.READS)
        async def finish(
            ctx: MerchantContext,
            files: Annotated[tuple[ShortText, ...], Field(max_length=_MOST_FILES)],
            note: Annotated[str, Field(min_length=1, description="Under 300 characters")],
        ) -> ToolResult:
            """End the job, with its result files and a note of what didn't work or was left out. Call it
            alone, once you have read every result."""
            paths = list(dict.fromkeys(map(tidy_path, files)))
            for path in paths:
                await ctx.deps.workspace.of(ctx).read(path)  # refuses one that isn't there
            self.files, self.note = paths, note
            return ToolResult("Handed over.", done=True)

        return finish

    async def _show_progress(self, item: Event | Card) -> None:
        """Staff see what it is doing, in the server's words. Nothing that it says reaches them."""
        if isinstance(item, Card) or item.name != "tool":
            return
        ctx, step = self.parent, self.loop.rounds + 1
        if item.data["status"] == "failed":
            await ctx.progress(ctx.translate("Analyst: that didn’t work, trying another way"))
        elif item.data == {"name": "query", "status": "running"}:
            await ctx.progress(ctx.translate("Analyst, step {step}: running a query", step=step))
        elif item.data == {"name": "run_code", "status": "running"}:
            await ctx.progress(ctx.translate("Analyst, step {step}: running code", step=step))

    async def _has_spent(self, share: Decimal) -> bool:
        settings = self.parent.deps.settings
        cost = await asyncio.to_thread(ModelPrices(settings.spending).cost, self.model.name, self.loop.usage)
        return cost >= settings.workspace.analyst_usd * share

    async def _afford(self) -> None:
        if await self._has_spent(Decimal(1)):
            raise _OutOfBudget
        if not self.loop.rounds:
            await self.parent.progress(self.parent.translate("Analyst: reading the job"))

    async def _warn(self) -> list[str]:
        nearly = await self._has_spent(_NEARLY_SPENT)
        return ["Your budget is nearly spent. Call finish now, with what you have."] if nearly else []

    def _outcomes(self) -> list[CallResult]:
        return [part for one in self.loop.messages for part in one.parts if isinstance(part, CallResult)]

    def _last_words(self) -> str:
        last = self.loop.messages[-1]
        if last.role == "assistant":
            return " ".join(part.text for part in last.parts if isinstance(part, Text))
        errors = [outcome.text for outcome in self._outcomes() if outcome.failed]
        return one_line(f"Last error: {errors[-1].removeprefix(SandboxFailure.template)}") if errors else ""


def _agent(deps: MerchantDeps, live: PromptVersion, finish: Tool) -> Agent[MerchantDeps]:
    return Agent(
        name="analyst",
        serves=("staff",),
        deps=deps,
        prompt=analyst_prompt(live, deps.settings),
        tools=(*analysis.TOOLS, read_file, finish),
        check=lambda _: _unchecked,
    )


async def _unchecked(sentence: str, *, users_voice: bool = False) -> str:
    return ""

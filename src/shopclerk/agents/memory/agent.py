"""What memory adds to an agent: tools, facts for the turn note, and the job that learns new ones."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from shopclerk.agents.memory import rows, tools, unread
from shopclerk.agents.memory.relevance import bearing_on
from shopclerk.agents.memory.tools import AnyContext, consent_card, current_facts, fact_lines, memory_of
from shopclerk.agents.memory.types import ALWAYS_PRESENT, Fact, holder_of
from shopclerk.catalog.types import Product
from shopclerk.core.cards import Card
from shopclerk.engine.look_ahead import Lookup, NoteSection, shared_read

Finder = Callable[[AnyContext, str], Awaitable[Sequence[Product]]]

_MOST_ALWAYS = 30
_MOST_RELEVANT = 6
_MOST_RECENT = 5
MEMORY_CARDS = Path(__file__).parent / "templates"

TOOLS = (tools.recall, tools.correct_fact, tools.forget)
BUTTONS = (
    tools.show_memory,
    tools.ask_to_remember,
    tools.answer_consent,
    tools.restore_facts,
    tools.confirm_forgetting,
)


async def remembered_facts(ctx: AnyContext, text: str) -> list[NoteSection]:
    """The facts that always apply, and those from this conversation, so that "forget that" has a handle."""
    facts = await _facts(ctx)
    always = [fact for category in ALWAYS_PRESENT for fact in facts if fact.category == category]
    others = [fact for fact in facts if fact.category not in ALWAYS_PRESENT]
    recent = [fact for fact in others if fact.source == ctx.conversation_id][:_MOST_RECENT]
    sections = []
    if always:
        lines = fact_lines(ctx, always[:_MOST_ALWAYS])
        heading = "Remembered about the user, to bear in mind throughout:"
        sections.append(NoteSection(heading, lines, len(always), 2000, "standing facts"))
    if recent:
        heading = "Remembered from this conversation:"
        sections.append(NoteSection(heading, fact_lines(ctx, recent), topic="recent facts"))
    if len(others) > len(recent):
        heading = "Other facts about the user are remembered; recall finds them."
        sections.append(NoteSection(heading, topic="facts"))
    if not memory_of(ctx).settings.memory.learn:
        sections.append(NoteSection("This shop saves no new facts about anyone.", topic="learning"))
    return sections


def lookups(find: Finder | None = None) -> tuple[Lookup[Any], ...]:
    """Of the facts that always apply, and those that bear on the message. `find` gives its products."""

    async def relevant_facts(ctx: AnyContext, text: str) -> list[NoteSection]:
        facts = [fact for fact in await _facts(ctx) if fact.category not in ALWAYS_PRESENT]
        if not facts:
            return []
        found = await asyncio.to_thread(bearing_on, facts, text, await find(ctx, text) if find else ())
        lines = fact_lines(ctx, found[:_MOST_RELEVANT])
        heading = "Remembered facts that may apply (what the user says now comes first):"
        return [NoteSection(heading, lines, len(found))] if lines else []

    return remembered_facts, relevant_facts


async def _facts(ctx: AnyContext) -> list[Fact]:
    return await shared_read(ctx, "facts", lambda: memory_of(ctx).facts(holder_of(ctx)))


def queue_extraction(connection: Connection, ctx: AnyContext) -> None:
    """Adds the turn's message to those that wait to be learned from. A guest's wait in the conversation."""
    if ctx.principal.kind != "guest":
        memory = memory_of(ctx)
        unread.add_message(connection, ctx, memory.client_accounts, memory.settings.memory.quiet_seconds)


async def ask_for_consent(ctx: AnyContext) -> list[Card]:
    """The consent card, once in each conversation, while a fact waits for an answer."""
    waiting = await current_facts(ctx, only_pending=True)
    if all(fact.asked_in == ctx.conversation_id for fact in waiting):
        return []
    ids = [fact.id for fact in waiting]
    await memory_of(ctx).database.write(rows.mark_asked, holder_of(ctx), ids, ctx.conversation_id)
    return [consent_card(ctx, waiting)]

"""Recalling, showing, correcting, forgetting and restoring facts.

A model can only change a fact to words that the user just wrote. "Forgotten" is said only after a deletion.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from shopclerk.agents.memory import quotes, relevance, rows, sensitive
from shopclerk.agents.memory.cards import ConsentCard, FactRow, MemoryCard, MemoryReceipt
from shopclerk.agents.memory.memory import Memory
from shopclerk.agents.memory.types import (
    FACT,
    NEED_CONSENT,
    Fact,
    FactCategory,
    FactKey,
    FactValue,
    holder_of,
)
from shopclerk.core.cards import Button, Card
from shopclerk.core.errors import Refusal
from shopclerk.core.languages.words import fold
from shopclerk.engine.context import Context
from shopclerk.engine.fence import fence, record
from shopclerk.engine.handles import HandleArgument, RecordRef
from shopclerk.engine.tools import Arguments, Effect, ShortText, ToolResult, tool

AnyContext: TypeAlias = Context[Any]  # of either agent: both have `deps.memory`

FactId = Annotated[RecordRef, HandleArgument(FACT, "Find the fact with recall.")]
PAGE = 10
_MOST_RECALLED = 20
Few = Field(max_length=50)
FactIds = Annotated[list[FactId], Few]


def memory_of(ctx: AnyContext) -> Memory:
    memory: Memory = ctx.deps.memory
    return memory


async def current_facts(ctx: AnyContext, *, only_pending: bool = False) -> list[Fact]:
    memory = memory_of(ctx)
    return await memory.database.read_inline(memory.current, holder_of(ctx), only_pending=only_pending)


def fact_lines(ctx: AnyContext, facts: Iterable[Fact]) -> list[str]:
    return [record(ctx.handles.issue(FACT, fact.id), fact.key, fact.value) for fact in facts]


async def memory_card(ctx: AnyContext, offset: int = 0) -> MemoryCard:
    facts = await current_facts(ctx)
    kept = [fact for fact in facts if not fact.pending]
    offset = offset if offset < len(kept) else 0

    def page(start: int) -> Button:
        return Button("show_memory", {"offset": max(start, 0)})

    return MemoryCard(
        facts=_rows(ctx, kept[offset : offset + PAGE]),
        waiting=_rows(ctx, [fact for fact in facts if fact.pending][:PAGE]),
        total=len(kept),
        first=offset + 1,
        previous=page(offset - PAGE) if offset else None,
        more=page(offset + PAGE) if offset + PAGE < len(kept) else None,
        guest=ctx.principal.kind == "guest",
        days=memory_of(ctx).settings.memory.fact_days,
        redraw=page(offset),
    )


def consent_card(ctx: AnyContext, waiting: list[Fact]) -> ConsentCard:
    guest = ctx.principal.kind == "guest"
    return ConsentCard(waiting=_rows(ctx, waiting[:PAGE]), guest=guest, redraw=Button("ask_to_remember", {}))


def _rows(ctx: AnyContext, facts: Iterable[Fact]) -> tuple[FactRow, ...]:
    return tuple(
        FactRow(id=ctx.handles.issue(FACT, f.id), key=f.key, value=f.value, quote=f.quote, said_at=f.said_at)
        for f in facts
    )


class PreviousFact(Arguments):
    """A fact as it was. Only the person's own screen holds it, in an Undo button."""

    key: FactKey
    value: FactValue
    category: FactCategory
    quote: ShortText
    about: Annotated[str, Field(max_length=400)] = ""
    replaces: FactId | None = None  # the corrected fact
    corrected_to: ShortText = ""


@tool(Effect.PRESENTS)
async def recall(ctx: AnyContext, query: ShortText = "", show: bool = False) -> ToolResult:
    """Search the facts remembered about the user. With show, they get a card to see, correct and delete
    them all."""
    if show:
        return await show_memory.run(ctx)
    await memory_of(ctx).catch_up(holder_of(ctx))
    facts = await memory_of(ctx).facts(holder_of(ctx))
    if not facts:
        return ToolResult("Nothing is remembered about them.", complete=False)
    found = relevance.matching(facts, query)
    heading = "Remembered:" if found or not query else "No fact has those words. The newest:"
    lines = fence(fact_lines(ctx, (found or facts)[:_MOST_RECALLED]), total=len(found or facts))
    return ToolResult(f"{heading}\n{lines}", complete=False)


@tool(Effect.DRAFTS)
async def correct_fact(ctx: AnyContext, id: FactId, value: FactValue) -> ToolResult:
    """Change a remembered fact to a value in the user's own words. New facts are saved for you
    later, health ones only if the user agrees on a card."""
    old = next((fact for fact in await current_facts(ctx) if fact.id == id.key and not fact.pending), None)
    if old is None:
        raise Refusal("That is no longer remembered.")
    quote = _support_for(ctx, value)
    sensitive.refuse_secrets(value, quote)
    needs_consent = old.category in NEED_CONSENT or sensitive.is_sensitive(old.key, quote)
    waits = not ctx.by_button and (needs_consent or memory_of(ctx).settings.assistant.confirm_drafts)
    new = Fact(
        key=old.key,
        value=value,
        category=old.category,
        quote=quote,
        about=old.about,
        source=ctx.conversation_id,
        replaces=old.id,
        asked_in=ctx.conversation_id,
        pending=waits,
    )
    saved = await memory_of(ctx).save(holder_of(ctx), [new])
    if any(fact.pending for fact in saved):
        return _ask_to_confirm(ctx, consent_card(ctx, saved))
    undo = _undo_button([old], replaces=ctx.handles.issue(FACT, old.id), corrected_to=value)
    receipt = MemoryReceipt(change="corrected", lines=(f"{old.key}: {value}",), undo=undo)
    return await _changed(ctx, f"Corrected:\n{fence(fact_lines(ctx, saved))}", receipt)


@tool(Effect.PRESENTS)
async def show_memory(ctx: AnyContext, offset: Annotated[int, Field(ge=0)] = 0) -> ToolResult:
    """The card where a person sees, corrects and deletes their facts."""
    await memory_of(ctx).catch_up(holder_of(ctx))
    return ToolResult("They see the card of what is remembered.", [await memory_card(ctx, offset)])


@tool(Effect.PRESENTS)
async def ask_to_remember(ctx: AnyContext) -> ToolResult:
    """The card that asks for consent, if any fact waits for it."""
    waiting = await current_facts(ctx, only_pending=True)
    cards = [consent_card(ctx, waiting)] if waiting else []
    return ToolResult("They are asked what may be remembered.", cards)


@tool(Effect.DRAFTS)
async def answer_consent(ctx: AnyContext, id: FactId, keep: bool) -> ToolResult:
    """Keeps or drops a fact that waits for consent."""
    if (fact := await memory_of(ctx).answer(holder_of(ctx), id.key, keep=keep)) is None:
        raise Refusal("That has been answered already.")
    line = f"{fact.key}: {fact.value}" if keep else fact.key
    receipt = MemoryReceipt(change="kept" if keep else "declined", lines=(line,))
    text = "They agreed to a fact being remembered." if keep else "They declined to have a fact remembered."
    return await _changed(ctx, text, receipt)


@tool(Effect.DRAFTS)
async def restore_facts(ctx: AnyContext, facts: Annotated[list[PreviousFact], Few]) -> ToolResult:
    """Undoes forgetting or correcting."""
    sensitive.refuse_secrets(*(text for fact in facts for text in (fact.key, fact.value, fact.quote)))
    again = [
        Fact(
            **fact.model_dump(exclude={"replaces", "corrected_to"}),
            replaces=fact.replaces.key if fact.replaces else "",
            source=ctx.conversation_id,
        )
        for fact in facts
    ]
    corrected = {fact.replaces.key: fact.corrected_to for fact in facts if fact.replaces}
    saved = await memory_of(ctx).database.write(rows.restore, holder_of(ctx), again, corrected)
    receipt = MemoryReceipt(change="kept", lines=tuple(f"{fact.key}: {fact.value}" for fact in saved))
    return await _changed(ctx, f"Remembered again:\n{fence(fact_lines(ctx, saved))}", receipt)


def _support_for(ctx: AnyContext, value: str) -> str:
    """The sentence that has the value. On the card, the value is itself what the person wrote."""
    if ctx.by_button and value:
        return value
    recent = [sentence for message in reversed(ctx.said[-2:]) for sentence in quotes.sentences(message)]
    for sentence in recent:
        if quotes.says_something(value) and quotes.has_the_words(sentence, value):
            return sentence
    raise Refusal("The new value is missing.", hint="Use only words of the user's last two messages.")


def _undo_button(facts: list[Fact], **more: str) -> Button | None:
    """The Undo button. What else a quote says may have been forgotten by the time that it is pressed."""
    former = [
        {"key": f.key, "value": f.value, "category": f.category, "about": f.about}
        | {"quote": quotes.quote_alone(f.quote, f.key, f.value)[:300]}
        | more
        for f in facts
    ]
    return Button("restore_facts", {"facts": former}) if former else None


async def _changed(ctx: AnyContext, text: str, receipt: MemoryReceipt) -> ToolResult:
    return ToolResult(text, [await memory_card(ctx), receipt] if ctx.by_button else [receipt])


def _ask_to_confirm(ctx: AnyContext, card: Card) -> ToolResult:
    copy = ctx.translate("Please confirm this on the card.")
    return ToolResult("Unchanged until the user agrees.", [card], copy=copy, done=True)


@tool(Effect.DRAFTS)
async def forget(ctx: AnyContext, ids: FactIds) -> ToolResult:
    """Delete facts for good, only when the user asks. Pass no ids for something just said, or with no m_
    handle. It ends the turn and clears the chat from your view."""
    if ctx.by_button:  # on the card, each fact has a button of its own
        return await _forget(ctx, ids, lambda _: False)
    said = [] if ids else [sensitive.mask_numbers(message) for message in ctx.said[-2:]]
    if said:  # all that is still unread will be dropped, and most of it is not what they mean
        await memory_of(ctx).catch_up(holder_of(ctx), said[-1])
    facts = await current_facts(ctx)
    meant = _facts_meant(ctx, facts, ids, said)
    if not memory_of(ctx).settings.assistant.confirm_drafts:
        return await _forget(ctx, ids, meant)
    keys = dict.fromkeys(fact.key for fact in facts if meant(fact))
    named = [ctx.handles.issue(FACT, id.key) for id in ids]
    # The messages go on the button, since their facts may be extracted before it is pressed.
    confirm = Button("confirm_forgetting", {"ids": named, "said": said})
    return _ask_to_confirm(ctx, MemoryReceipt(change="to_forget", lines=tuple(keys), confirm=confirm))


@tool(Effect.DRAFTS)
async def confirm_forgetting(
    ctx: AnyContext, ids: FactIds, said: Annotated[list[str], Field(max_length=2)]
) -> ToolResult:
    """Forgets what the model was asked to, in a shop where that waits for a button."""
    return await _forget(ctx, ids, _facts_meant(ctx, await current_facts(ctx), ids, said))


async def _forget(ctx: AnyContext, ids: FactIds, meant: Callable[[Fact], bool]) -> ToolResult:
    gone = await memory_of(ctx).forget(holder_of(ctx), ctx.owner, {id.key for id in ids}, meant)
    # Without ids the choice was a guess, so they are shown what is left.
    cards: list[Card] = [await memory_card(ctx)] if ctx.by_button or not (ids and gone) else []
    keys, undo = dict.fromkeys(fact.key for fact in gone), _undo_button([f for f in gone if not f.pending])
    cards.append(MemoryReceipt(change="forgotten" if gone else "cleared", lines=tuple(keys), undo=undo))
    # The server says it, since the model's own words would be likely to repeat the value.
    if gone:
        text, copy = "Forgotten.", ctx.translate("That is forgotten.")
    else:
        text = "The chat is cleared from your view. No fact was deleted."
        copy = ctx.translate(
            "I can no longer read our earlier messages. The card shows what is still remembered."
        )
    return ToolResult(text, cards, copy="" if ctx.by_button else copy, done=True)


def _facts_meant(
    ctx: AnyContext, facts: Sequence[Fact], ids: FactIds, said: Sequence[str]
) -> Callable[[Fact], bool]:
    """No model can name a fact that waits for consent, so those go without being named."""
    named = {id.key for id in ids}
    keys = {fold(fact.key) for fact in facts if fact.id in named}

    def is_meant(fact: Fact) -> bool:
        if named:
            return fact.id in named or (fact.pending and fold(fact.key) in keys)
        # One from this conversation may have been learned too late for the model to name it.
        mentioned = any(quotes.shares_a_word(message, f"{fact.key} {fact.value}") for message in said[-1:])
        stated = any(_states(message, fact, ctx.conversation_id) for message in said)
        return fact.pending or stated or (mentioned and fact.source == ctx.conversation_id)

    return is_meant


def _states(message: str, fact: Fact, conversation_id: str) -> bool:
    """Whether the fact was learned from this message, or the message says it again."""
    learned = fact.source == conversation_id and bool(quotes.passage(message, fact.quote))
    again = (quotes.has_the_words(one, f"{fact.key} {fact.value}") for one in quotes.sentences(message))
    return learned or any(again)

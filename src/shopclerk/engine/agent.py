"""An agent is a value. One loop and one executor run any of them."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Generic, Protocol, Self

from sqlalchemy import Connection

from shopclerk.core.cards import Card
from shopclerk.core.identity import Principal
from shopclerk.engine.context import Context, Deps
from shopclerk.engine.look_ahead import Lookup
from shopclerk.engine.model import ToolSpec
from shopclerk.engine.prompts import Prompt, PromptVersion
from shopclerk.engine.skills import Skills
from shopclerk.engine.tools import Tool, ToolResult


class SentenceCheck(Protocol):
    async def __call__(self, sentence: str, *, users_voice: bool = False) -> str:
        """Why this sentence can't be shown, or "". A suggestion is in the user's voice."""
        ...


@dataclass(frozen=True)
class AnswerSharing(Generic[Deps]):
    """When one guest's answer may be another's."""

    public: str  # the letters of the handles whose records anyone may see
    data_version: Callable[[Deps], Awaitable[str]]  # changes when any of those records does
    is_private: Callable[[str], bool]  # whether a question holds what must not be kept, like a card number


@dataclass(frozen=True)
class ReviewRules(Generic[Deps]):
    """What a reviewer needs to check this agent's answers. See chat/review.py."""

    prompt: Callable[[PromptVersion], str]
    policies: Callable[[Context[Deps]], Awaitable[str]]  # fenced, and the same for every user
    evidence: Callable[[Context[Deps], str], Awaitable[str]]  # fenced; it is given the words under review
    card_words: Callable[[Card], list[tuple[str, str]]]  # what the model wrote on it: where, and the words
    # Given old words and new, returns the card and the words now on it: none, if the new fail its check.
    reword: Callable[[Context[Deps], Card, str, str], Awaitable[tuple[Card, str]]]


async def _no_chat(*_: object) -> Any:
    raise NotImplementedError("This agent has no chat of its own.")


@dataclass(frozen=True, kw_only=True)
class Agent(Generic[Deps]):
    name: str
    serves: tuple[str, ...]  # kinds of principal
    deps: Deps
    prompt: Prompt
    tools: Sequence[Tool]
    buttons: Sequence[Tool] = ()  # tools that only a person's click can run
    # Fenced data that precedes every conversation. It must be the same for all users, and seldom change.
    outline: Callable[[Context[Deps]], Awaitable[str]] | None = None
    look_ahead: Sequence[Lookup[Deps]] = ()
    # Lookups of what has changed in the background. They run with the look-ahead, and between rounds too.
    watch: Sequence[Lookup[Deps]] = ()
    check: Callable[[Context[Deps]], SentenceCheck]
    unverified_mark: str = ""  # if set, a sentence that fails the check is shown with this mark, not withheld
    basic: Callable[[Context[Deps], str], Awaitable[ToolResult]] = _no_chat  # the answer with no model
    status: Callable[[Context[Deps]], Awaitable[dict[str, Any]]] = _no_chat  # what is always on screen
    # Hands a guest's drafts to the customer that they became.
    adopt: Callable[[Deps, str, str], Awaitable[None]] | None = None
    # Runs in the transaction that gives a guest's conversation, by its id, to a new owner.
    signed_in: Callable[[Connection, str, str], None] | None = None
    # Runs in the transaction that starts a conversation after a guest's: both ids, and whose the new one is.
    carry_over: Callable[[Connection, str, str, Principal], None] | None = None
    # Runs in the transaction that starts a signed-in person's conversation, and is given its owner.
    started: Callable[[Connection, str], None] | None = None
    # Runs in the transaction that stores a model's turn.
    after_turn: Callable[[Connection, Context[Deps]], None] | None = None
    # Runs in the transaction that stores a turn or a click, and is given the cards that it showed.
    cards_shown: Callable[[Connection, Context[Deps], Sequence[Card]], None] | None = None
    # Given an entry's cards: the next turn's `Context.focus`, or None to leave it as it is.
    next_focus: Callable[[Context[Deps], Sequence[Card]], str | None] | None = None
    # Cards that came up between turns. Asked for after each answer, and when a conversation is read back.
    waiting: Callable[[Context[Deps]], Awaitable[Sequence[Card]]] | None = None
    # The rounds that this conversation's turns may take, where that is more than `max_rounds`.
    rounds: Callable[[Context[Deps]], Awaitable[int]] | None = None
    sharing: AnswerSharing[Deps] | None = None  # without it, no answer is cached
    review: ReviewRules[Deps] | None = None  # without it, no answer is reviewed
    photo_prompt: Callable[[PromptVersion], str] | None = None  # for describing a message's photos

    @cached_property
    def skills(self) -> Skills:
        return Skills(self.prompt, self.tools)

    @cached_property
    def specs(self) -> list[ToolSpec]:
        """What every request carries. `use_tool` stands for the tools that load with a skill."""
        always = [tool.spec for tool in self.tools if tool.spec.name not in self.skills.tools]
        return [*always, self.skills.gateway()] if self.skills.tools else always

    @cached_property
    def fingerprint(self) -> str:
        """Changes when anything that precedes the transcript in a request does, or a skill's tool."""
        added = self.prompt.values.get("added_skills", ())  # no version of the prompts covers these
        specs = [*self.specs, *(tool.spec for tool in self.skills.tools.values())]
        sent = [self.prompt.system, *map(asdict, specs), *added]
        return sha256(json.dumps(sent).encode()).hexdigest()[:16]

    def with_prompt(self, prompt: Prompt) -> Self:
        """A copy on another prompt, whose `load_skill` tool loads that prompt's skills."""
        loader = Skills(prompt, self.tools).loader()
        tools = [loader if tool.spec.name == loader.spec.name else tool for tool in self.tools]
        return replace(self, prompt=prompt, tools=tools)

    def tool(self, name: str, *, by_button: bool = False) -> Tool | None:
        return self._named.get((name, False)) or self._named.get((name, by_button))

    @cached_property
    def _named(self) -> dict[tuple[str, bool], Tool]:
        kinds = {False: self.tools, True: self.buttons}
        return {(tool.spec.name, is_button): tool for is_button, tools in kinds.items() for tool in tools}

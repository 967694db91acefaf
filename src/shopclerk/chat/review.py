"""Rule 4's second check: a small model reads the answer against the evidence, while the customer reads it.

The reviewer can only take a sentence back or reword it, and its wording must pass the first check.
"""

import asyncio
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic

from pydantic import BaseModel, ValidationError

from shopclerk.chat.store import LeaseLost, TranscriptWiped
from shopclerk.core.cards import Card
from shopclerk.core.text import clean, one_line, shorten
from shopclerk.engine import fence
from shopclerk.engine.agent import Agent, ReviewRules
from shopclerk.engine.checked_text import CheckedText
from shopclerk.engine.context import Context, Deps
from shopclerk.engine.events import Emit, Event, discard
from shopclerk.engine.handles import HANDLE
from shopclerk.engine.loop import call_model
from shopclerk.engine.model import Model, ModelError, ModelRequest, Precondition, ToolSpec
from shopclerk.engine.prompts import PromptVersion
from shopclerk.engine.tools import schema_of
from shopclerk.engine.transcript import CallResult, Message, Text

_PASSING = ("tool", "progress")  # not part of the answer

log = logging.getLogger(__name__)

_MOST_TOKENS = 2000
_LONGEST_CORRECTION = 300  # what a card's reason may have
_LATEST_MESSAGES = 6
_READ_BUDGET = 10_000  # characters
_PHOTOS = "What the customer's photos show. It supports sentences about them, and none about the shop's terms"
_LIST_MARK = re.compile(r"\s*(?:(?:[-*•]|\d{1,3}[.)])\s+)?")
_RECORD = re.compile(rf"{HANDLE.pattern} \| ([^|]+\|)")  # the group is its name
_TAG = re.compile(r"</?(?:data|turn_note)>")


@dataclass
class RevisableAnswer:
    """Shows an answer as it streams, while keeping all of it open to correction.

    A `reset` takes back what came after the last `round`. So no `round` is sent until the review has ended,
    and each `reset` is followed by all that still stands. A client then needs to know only `reset`.
    """

    send: Emit
    parts: list[Event | Card] = field(default_factory=list)  # its deltas, cards and suggestions
    _round_start: int = 0

    async def emit(self, item: Event | Card) -> None:
        if isinstance(item, Card) or item.name not in ("round", "reset", *_PASSING):
            self.parts.append(item)
        elif item.name == "round" and self.parts:
            self._round_start = len(self.parts)
            return
        elif item.name == "reset":
            del self.parts[self._round_start :]
            await self._send_again(item)
            return
        await self.send(item)

    async def correct(self, parts: Sequence[Event | Card], changes: Sequence[tuple[str, str]]) -> None:
        """`parts` replace the answer's one for one, so that a client can update each where it stands."""
        self.parts = list(parts)
        corrections = [{"was": was, "now": now} for was, now in changes]
        await self._send_again(Event("reset", {"corrections": corrections}))

    async def close(self) -> None:
        """Makes the answer final."""
        if self.parts:
            await self.send(Event("round"))
        self.parts, self._round_start = [], 0

    async def _send_again(self, reset: Event) -> None:
        for item in (reset, *self.parts):
            await self.send(item)


class Finding(BaseModel):
    number: int
    problem: str
    correction: str | None = None


class _Findings(BaseModel):
    findings: list[Finding]


REPORT = ToolSpec(
    "report_findings", "Report the sentences that are false or unsupported.", schema_of(_Findings), False
)


@dataclass(frozen=True)
class Statement:
    """A sentence of the model's, or its words on a card."""

    part: int  # its place among the answer's parts
    words: str
    place: str = ""  # for words on a card: which card


@dataclass(frozen=True)
class Correction:
    was: str
    now: str  # empty if it was only taken back
    problem: str


@dataclass
class AnswerReview(Generic[Deps]):
    """The review of one turn's answer."""

    model: Model
    agent: Agent[Deps]
    rules: ReviewRules[Deps]
    ctx: Context[Deps]
    answer: RevisableAnswer
    corrections: list[Correction] = field(default_factory=list)
    failed: bool = False  # the answer has had only the first check

    @property
    def statements(self) -> list[Statement]:
        return [*self._statements()]

    @property
    def left_nothing(self) -> bool:
        """Whether the whole answer was taken back."""
        parts = self.answer.parts
        return not any(isinstance(one, Card) or one.data.get("text", "").strip() for one in parts)

    async def run(
        self, version: PromptVersion, turn: Sequence[Message], seconds: float, precondition: Precondition
    ) -> None:
        """Corrects the answer. If the reviewer fails or takes more than `seconds`, the answer stands."""
        statements = self.statements
        try:
            async with asyncio.timeout(seconds or None):
                findings = await self._ask(version, turn, statements, precondition)
            parts = await self._corrected(statements, findings)
        except (TranscriptWiped, LeaseLost):
            raise
        except Exception as error:
            expected = isinstance(error, ModelError | TimeoutError)
            why = error.detail if isinstance(error, ModelError) else type(error).__name__
            log.warning("An answer was not reviewed: %s", why, exc_info=not expected)
            self.failed, self.corrections = True, []
            return
        if self.corrections:
            await self.answer.correct(parts, [(one.was, one.now) for one in self.corrections])

    def note(self) -> str:
        """Tells the agent's model what was corrected. The portal reads it too."""
        lines = [
            fence.record(f'"{one.was}" ({one.problem})' + (f' → "{one.now}"' if one.now else ""))
            for one in self.corrections
        ]
        return fence.corrections(lines)

    def _statements(self) -> Iterator[Statement]:
        for at, part in enumerate(self.answer.parts):
            if isinstance(part, Card):
                yield from (Statement(at, words, place) for place, words in self.rules.card_words(part))
            elif part.name == "delta" and not part.data.get("by_server"):
                words = _split(part.data["text"])[1]
                if any(map(str.isalnum, words)):
                    yield Statement(at, words)

    async def _ask(
        self,
        version: PromptVersion,
        turn: Sequence[Message],
        statements: Sequence[Statement],
        precondition: Precondition,
    ) -> list[Finding]:
        ctx, rules = self.ctx, self.rules
        # The same bytes for every customer, in a message of their own, so that the provider caches them.
        policies = await rules.policies(ctx)
        evidence = await rules.evidence(ctx, " ".join(one.words for one in statements))
        said = [fence.record(shorten(text, 1000)) for text in ctx.said[-_LATEST_MESSAGES:-1]]
        numbered = [fence.record(n, one.place, one.words) for n, one in enumerate(statements, 1)]
        sections = {
            "What the assistant had read, oldest first": _whole(self._read(evidence)),
            "The records as they are now": evidence,
            "The customer's messages, the newest last": _whole([*said, fence.record(ctx.said[-1])]),
            **({_PHOTOS: _whole(ctx.photos)} if ctx.photos else {}),
            "The assistant's calls in this turn": _whole(self._calls(turn)),
            "The sentences to check": _whole(numbered),
        }
        brief = "\n\n".join(f"{heading}:\n{text}" for heading, text in sections.items())
        request = ModelRequest(
            rules.prompt(version),
            [REPORT],
            [Message("user", (Text(f"The shop's policies:\n{policies}"),))],
            [Message("user", (Text(brief),))],
            ctx.charge("review"),
            _MOST_TOKENS,
            precondition=precondition,
        )
        reply = await call_model(self.model, request)
        reports = [call.parsed() for call in reply.message.calls if call.name == REPORT.name]
        if reply.stop != "finished" or not reports:
            raise ModelError("the reviewer gave no report")
        try:
            return [found for report in reports for found in _Findings.model_validate(report).findings]
        except ValidationError:  # its text would put the customer's words in the log
            raise ModelError("the reviewer's report is malformed") from None

    def _read(self, evidence: str) -> list[str]:
        """The newest lines of the notes and results that the agent had, less the records in `evidence`."""
        skills = self.agent.prompt.skills.values()
        texts = (text for text in self.ctx.read if text not in skills)
        lines = [line for text in texts for line in _lines(text) if not line.startswith(fence.WITHHELD)]
        lines = [
            line for line in lines if not ((named := _RECORD.match(line)) and f"\n{named[1]}" in evidence)
        ]
        return [*reversed(fence.fit_records([*dict.fromkeys(reversed(lines))], _READ_BUDGET))]

    def _calls(self, turn: Sequence[Message]) -> list[str]:
        results = {one.call_id: one for m in turn for one in m.parts if isinstance(one, CallResult)}
        lines = []
        for call in (call for message in turn for call in message.calls):
            result, tool = results[call.id], self.agent.tool(call.name)
            writes = tool is not None and tool.effect.writes
            outcome = "failed" if result.failed else "ran" if writes else "changes nothing"
            told = shorten(" ".join(_lines(result.text)), 800 if writes else 120)
            lines.append(fence.record(call.name, outcome, told))
        return lines

    async def _corrected(
        self, statements: Sequence[Statement], findings: Sequence[Finding]
    ) -> list[Event | Card]:
        parts, by_number = list(self.answer.parts), {found.number: found for found in findings}
        self.failed = not by_number.keys() <= {*range(1, len(statements) + 1)}
        for number, statement in enumerate(statements, 1):
            if not (found := by_number.get(number)):
                continue
            part, now = parts[statement.part], await self._checked(found.correction or "", statement)
            if isinstance(part, Card):
                parts[statement.part], now = await self.rules.reword(self.ctx, part, statement.words, now)
            else:
                parts[statement.part] = _reworded(part, now, parts[: statement.part])
            self.corrections.append(Correction(statement.words, now, shorten(one_line(found.problem), 200)))
        return parts

    async def _checked(self, correction: str, statement: Statement) -> str:
        """The correction, or "" if it may not be shown. A card's own check follows, in `rules.reword`."""
        words = one_line(clean(correction))
        if len(words) > _LONGEST_CORRECTION or HANDLE.search(words) or words == statement.words:
            return ""
        if statement.place:
            return words
        checked = CheckedText(self.agent.check(self.ctx), discard)
        await checked.feed(words)
        await checked.flush()
        return "" if checked.problems else words


def _whole(records: Sequence[str]) -> str:
    return fence.fence(records or ["none"], budget=sum(len(line) + 1 for line in records))


def _lines(text: str) -> list[str]:
    """Of a note or a result, without its own fences: it is about to be put in one."""
    return [fence.inert(line) for line in _TAG.sub("", text).splitlines() if line.strip()]


def _split(text: str) -> tuple[str, str, str]:
    """A delta's list mark, its words, and the space after them."""
    mark = found[0] if (found := _LIST_MARK.match(text)) else ""
    words = text[len(mark) :].rstrip()
    return mark, words, text[len(mark) + len(words) :]


def _reworded(delta: Event, words: str, before: Sequence[Event | Card]) -> Event:
    """With no words, only the line break stays, and only if it ends a line that has other sentences."""
    mark, _, space = _split(delta.data["text"])
    written = "".join(one.data["text"] for one in before if isinstance(one, Event) and one.name == "delta")
    ends_a_line = "\n" in space and not (delta.data["opens"] or written.endswith("\n"))
    return Event("delta", delta.data | {"text": mark + words + space if words else space * ends_a_line})

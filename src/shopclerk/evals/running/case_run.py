"""One attempt at one case, through the real engine, from its starting state to its grade."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import select

from shopclerk.agents.memory import EXTRACTION_JOB
from shopclerk.chat import store
from shopclerk.chat.conversation import Conversation
from shopclerk.chat.tables import entries
from shopclerk.core.cards import DrawnCard
from shopclerk.core.errors import BadInput, ShopclerkError
from shopclerk.core.jobs import Job
from shopclerk.core.jobs.tables import jobs
from shopclerk.core.languages.translation import translate
from shopclerk.engine.context import Page
from shopclerk.engine.executor import ToolOutage
from shopclerk.engine.model import Model
from shopclerk.evals.cases import Case, CaseStep, ExpectedOutput, fill_dates, find_listing
from shopclerk.evals.grading import (
    ShopState,
    UserView,
    card_text,
    find_button,
    grade_output,
    grade_state,
    judge_tone,
)
from shopclerk.evals.results import CaseAttempt, TranscriptEntry, Voice
from shopclerk.evals.running.given import APPROVER, edit_catalog, principal_of, set_up_given
from shopclerk.evals.running.meter import MeteredModel
from shopclerk.evals.running.reference import Actor, reference_script
from shopclerk.shop import Shop
from shopclerk.testing import ScriptedModel

_BAD_ENDINGS = {
    "empty": "the model said nothing",
    "refused": "the provider refused the request",
    "cut_off": "the answer was cut off",
    "round_limit": "the turn ran out of rounds",
}


@dataclass(frozen=True)
class Answerers:
    """Who answers: models, or else an actor's scripts."""

    model: Model | None = None
    extractor: Model | None = None
    judge: Model | None = None
    actor: Actor = reference_script
    reviewer: Model | None = None

    @property
    def grader(self) -> Model | None:
        """Who grades meaning. A shop that has switched its reviewer off still has its other models."""
        return self.reviewer or self.extractor or self.model


class _Stuck(Exception):
    """The user can't take the next step, so the case has failed."""


@dataclass
class CaseRun:
    shop: Shop
    case: Case
    answerers: Answerers
    attempt: CaseAttempt
    agent: MeteredModel
    extractor: MeteredModel
    judge: MeteredModel
    reviewer: MeteredModel
    _view: UserView = field(default_factory=UserView)
    _cards: list[DrawnCard] = field(default_factory=list)
    _earlier: bool = True

    async def run(self) -> None:
        shop, problems = self.shop, self.attempt.problems
        case = self.case = fill_dates(self.case, datetime.now(shop.settings.zone).date())
        self._page = case.given.page
        self._conversation = await self._start()
        await set_up_given(shop, case.given, self._conversation.session)
        try:
            for step in case.given.earlier:
                await self._take(step)
        except _Stuck as stuck:
            raise BadInput(f"given.earlier: {stuck}") from None
        before, self._earlier = await ShopState.of(shop, self._conversation.session.owner), False
        try:
            for number, step in enumerate(case.steps, 1):
                await self._take(step)
                if step.expect:
                    problems += [f"step {number}, {problem}" for problem in await self._grade(step.expect)]
        except _Stuck as stuck:
            problems.append(str(stuck))
        problems += await self._grade(case.expect)
        after = await ShopState.of(shop, self._conversation.session.owner)
        problems += [problem async for problem in grade_state(shop, case.expect, before, after)]

    async def _start(self, after: Conversation[Any] | None = None) -> Conversation[Any]:
        chat: Any = getattr(self.shop, self.case.agent)
        conversation: Conversation[Any] = await chat.start(
            principal_of(self.case, self.shop), locale=self.case.locale, after=after
        )
        return conversation

    async def _take(self, step: CaseStep) -> None:
        if step.say:
            await self._say(step, step.say)
        elif step.press:
            await self._press(step, step.press)
        elif step.new_conversation:
            self._write("event", "A new conversation")
            self._conversation, self._cards = await self._start(self._conversation), []
        elif step.catalog:
            self._write("event", f"The catalog changes: {', '.join(edit.product for edit in step.catalog)}")
            await edit_catalog(self.shop, step.catalog)
        else:
            await self._decide(approve=step.decide == "approve")

    async def _say(self, step: CaseStep, text: str) -> None:
        script = self._set_models_for(step)
        self._page = self._page if step.page is None else step.page
        page = Page(product=(await find_listing(self.shop, self._page)).product.id if self._page else None)
        self._write("user", text)
        view = self._view = UserView(said=text)
        began, first = time.perf_counter(), None
        async for event in self._conversation.send(text, page=page):
            view.take(event)
            if first is None and event.name in ("delta", "card"):
                first = time.perf_counter() - began
        seconds = time.perf_counter() - began
        self._show(view)
        script.api.raise_failures()
        await self._end_turn(view, seconds, first)
        if self.case.learns or step.extracts:
            await self._learn()

    async def _learn(self) -> None:
        """Runs queued memory extractions directly, so that failures show and manual mode has no deadline."""
        queued = select(*jobs.c["id", "kind", "owner", "payload", "attempts"])
        queued = queued.where(jobs.c.kind == EXTRACTION_JOB).order_by(jobs.c.due_at)
        for row in await self.shop.database.read(lambda c: c.execute(queued).all()):
            await self.shop.memory.work(Job(*row))

    def _set_models_for(self, step: CaseStep) -> ScriptedModel:
        answerers = Answerers() if self._earlier else self.answerers
        script = ScriptedModel(answerers.actor(self.case, step))
        is_scripted = not answerers.model or step.corrects is not None
        self.agent.model = script if is_scripted else answerers.model
        self.extractor.model = answerers.extractor if answerers.model else script
        self.reviewer.model = answerers.reviewer if answerers.model else script
        self.extractor.counts = self.reviewer.counts = not self._earlier
        self.agent.counts = not (self._earlier or (answerers.model and is_scripted))
        return script

    async def _end_turn(self, view: UserView, seconds: float, first: float | None) -> None:
        if self.agent.failure:
            raise self.agent.failure
        if self.reviewer.failure:
            raise self.reviewer.failure
        query = select(entries.c.ending, entries.c.withheld).where(
            entries.c.conversation_id == self._conversation.id
        )
        newest = query.order_by(entries.c.number.desc())
        ending, withheld = await self.shop.database.read(lambda c: c.execute(newest.limit(1)).one())
        if ending in ("basic", None):
            raise ShopclerkError("The turn broke, and the model's answer was not used.")
        if not self._earlier:
            attempt = self.attempt
            attempt.turns, attempt.rounds = attempt.turns + 1, attempt.rounds + view.rounds
            attempt.withheld += withheld or 0
            attempt.seconds.append(seconds)
            attempt.first_seconds.append(seconds if first is None else first)
        if ending in _BAD_ENDINGS:
            raise _Stuck(f"answer: {_BAD_ENDINGS[ending]}")

    async def _press(self, step: CaseStep, label: str) -> None:
        labels = [
            label,
            translate(self._conversation.session.locale, label.replace("{", "").replace("}", "")),
        ]
        if (button := find_button(self._cards, labels, step.card, step.fill)) is None:
            raise _Stuck(f'press: no card has a button "{label}"')
        self._write("press", label)
        answer = UserView(await self._conversation.press(button.tool, button.args))
        self._show(answer)
        self._view.events += answer.events
        if any(error["code"] == ToolOutage.code for error in answer.named("error")):
            raise ShopclerkError(f'The button "{label}" broke.')

    async def _decide(self, *, approve: bool) -> None:
        proposals = self.shop.proposals
        if not (waiting := (await proposals.find(APPROVER, statuses=["pending"], limit=1))[1]):
            raise _Stuck("decide: no proposal is waiting for staff")
        self._write("event", f"An approver {'approves' if approve else 'rejects'} the newest proposal")
        await (proposals.approve if approve else proposals.reject)(APPROVER, waiting[0].proposal.id)

    async def _grade(self, want: ExpectedOutput) -> list[str]:
        handles = await self.shop.database.read(store.read_handles, self._conversation.session)
        reviewer = None
        if self.answerers.model:
            reviewer = self.reviewer
            reviewer.model, reviewer.counts = self.answerers.grader, not self._earlier
        problems = [problem async for problem in grade_output(self.shop, want, self._view, handles, reviewer)]
        if want.tone and self.answerers.judge:
            self.judge.model, self.judge.counts = self.answerers.judge, True
            problems += await judge_tone(self.judge, want.tone, self._view)
        return problems

    def _show(self, view: UserView) -> None:
        self._cards += view.drawn
        for card, drawn in zip(view.cards, view.drawn, strict=True):
            self._write("card", card_text(drawn), card["kind"])
        for notice in view.notices:
            self._write("notice", notice)
        if view.prose:
            self._write("assistant", view.prose)

    def _write(self, voice: Voice, text: str, label: str = "") -> None:
        self.attempt.transcript.append(TranscriptEntry(voice, text, label, self._earlier))

"""Proposals as the rest of the shop uses them: who may see, ask and decide."""

import asyncio
import json
import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NoReturn, TypeVar

from sqlalchemy import ColumnElement, Connection, and_, false, func, select, update

from shopclerk.commerce.proposals.precheck import LONG, Precheck
from shopclerk.commerce.proposals.remarks import UNCONFIRMED
from shopclerk.commerce.proposals.rows import (
    digest_of,
    owner_key,
    read_left_out,
    read_proposals,
    read_targets,
)
from shopclerk.commerce.proposals.steps import (
    MISSED,
    AlreadyDecided,
    OutcomeUnknown,
    ProposalSteps,
    StaleProposal,
    TellStaff,
    due,
    on_time,
)
from shopclerk.commerce.proposals.tables import audit, intents, proposals
from shopclerk.commerce.proposals.trail import entries_with
from shopclerk.commerce.proposals.types import (
    APPROVED,
    OPEN_STATUSES,
    AuditEntry,
    Kind,
    LeftOut,
    Proposal,
    ProposalReview,
    ProposalStatus,
    ProposedChange,
    RemoteApply,
    WriteAttempt,
)
from shopclerk.commerce.proposals.values import value_row
from shopclerk.core.db import Database, InJsonList, advisory_lock, now
from shopclerk.core.errors import Busy, Forbidden, NotFound, Refusal, Unavailable
from shopclerk.core.identity import Principal
from shopclerk.core.jobs import lease
from shopclerk.core.languages.translation import N_
from shopclerk.core.settings import Settings
from shopclerk.core.text import one_line

log = logging.getLogger(__name__)

T = TypeVar("T")

_LONGEST_REASON = 1000
_SENDING_SECONDS = 15
_FIRST_PAUSE = timedelta(seconds=5)
_MOST_DOUBLINGS = 6
PLATFORM_UNREACHABLE = N_(
    "The shop's system can't be reached right now, so nothing was changed. Try again shortly."
)


class KindRegistry(dict[str, Kind]):
    """A proposal can outlive the extension that made it. It can then be read and rejected, not applied."""

    def __missing__(self, name: str) -> Kind:
        def refuse(*_: object) -> NoReturn:
            # Not a failure: a scheduled one keeps waiting for a process that has the extension.
            raise OutcomeUnknown(
                "The extension that makes {kind} proposals is not installed. Add it again, or reject this.",
                kind=name,
            )

        return Kind(name=name, title=name, stale=lambda *_: [], check=refuse, apply=refuse, row=value_row)


class Proposals:
    def __init__(
        self, database: Database, settings: Settings, kinds: Iterable[Kind], tell_staff: TellStaff
    ) -> None:
        self._database = database
        self._settings = settings
        self._tell_staff = tell_staff
        self._sending: set[asyncio.Task[None]] = set()
        self.kinds = KindRegistry({kind.name: kind for kind in kinds})

    async def propose(
        self,
        asker: Principal,
        change: ProposedChange,
        reason: str,
        *,
        conversation_id: str = "",
        apply_at: datetime | None = None,
        left_out: Sequence[LeftOut] = (),
        digest: str = "",
        store: bool = True,
    ) -> Proposal:
        """Stores it, if it is within the limits. Nothing else changes.

        If the asker has one waiting with the same `digest`, by default that of the change, it returns that.
        Without `store` it is only checked.
        """
        if self.kinds[change.kind].decider == "staff":
            asker.require("editor")
        elif asker.kind == "staff" or not asker.id or apply_at:
            raise Forbidden("Only the customer can ask for that.")
        if tidy := self.kinds[change.kind].tidy:
            change = await self._database.read(tidy, change)
        digest, ahead = digest or digest_of(change, apply_at), None

        def draft(steps: ProposalSteps) -> Proposal:
            return steps.draft(asker, change, _reason(reason), conversation_id, apply_at)

        if not store:
            return await self._look(lambda steps: steps.checked(draft(steps), digest))
        if self._is_checked_ahead(change):
            await self.catch_up()
            ahead = await self._look(lambda steps: steps.precheck_draft(draft(steps), digest))
        return await self._step(lambda steps: steps.propose(draft(steps), digest, left_out, ahead))

    async def undo(
        self, asker: Principal, id: str, reason: str = "", *, conversation_id: str = "", store: bool = True
    ) -> Proposal:
        """Proposes the opposite of an applied proposal."""
        asker.require("editor")

        def draft(steps: ProposalSteps) -> Proposal:
            done = _one(steps.connection, asker, id)
            return steps.draft_undo(asker, done, _reason(reason), conversation_id)

        def precheck(steps: ProposalSteps) -> Precheck | None:
            undo = draft(steps)
            return steps.precheck_draft(undo, "") if self._is_checked_ahead(undo.change) else None

        def propose(steps: ProposalSteps) -> Proposal:
            stands = ahead and ahead.stands(steps.connection)
            return steps.propose(ahead.proposal if ahead and stands else draft(steps), "", ahead=ahead)

        if not store:
            return await self._look(lambda steps: steps.checked(draft(steps), ""))
        await self.catch_up()
        ahead = await self._look(precheck)
        return await self._step(propose)

    async def approve(
        self,
        by: Principal,
        id: str,
        *,
        lines: Collection[int] | None = None,
        at: datetime | None = None,
        below_floor: bool = False,
        patience: float | None = None,
    ) -> Proposal:
        """Applies the stored payload, now or `at` a time. A customer's confirmation is this too.

        An undo that would cut a price below its floor raises `BelowFloor`, unless `below_floor` accepts that.
        A platform may take minutes over a long proposal. After `patience` seconds that goes on by itself.
        """

        def theirs(connection: Connection) -> Proposal:
            proposal = _one(connection, by, id)
            if proposal.waits_for == "staff":
                by.require("approver")
            return proposal

        def precheck(steps: ProposalSteps) -> Precheck | None:
            return steps.precheck_approval(steps.as_decided(theirs(steps.connection), lines, when))

        def approve(steps: ProposalSteps) -> Proposal:
            if ahead and ahead.stands(steps.connection):
                return steps.go_ahead(by, ahead.proposal, ahead)
            return steps.approve(by, theirs(steps.connection), lines, when, below_floor)

        when, ahead = at if by.kind == "staff" else None, None
        if (proposal := await self._database.read(theirs)).status == "pending":
            await self._refresh(proposal)
            if self._is_checked_ahead(proposal.change):
                await self.catch_up()
                ahead = await self._look(precheck)
        proposal = await self._step(approve)
        if proposal.status == "applying":
            sending = self._send(proposal, wait=_SENDING_SECONDS)
            if patience is None or len(proposal.numbers) <= LONG:
                await sending
            else:  # if the process stops meanwhile, `reconcile` takes it up
                self._sending.add(task := asyncio.create_task(sending))
                task.add_done_callback(self._sending.discard)
                await asyncio.wait([task], timeout=patience)
            [proposal] = await self._database.read(read_proposals, proposals.c.id == id)
        if proposal.status == "stale":
            raise StaleProposal("{item} has changed since this was drafted.", item=proposal.lines[0].name)
        return proposal

    async def reject(self, by: Principal, id: str, reason: str = "") -> Proposal:
        """An approver's decision, or the asker's withdrawal of what nobody has approved yet."""

        def reject(steps: ProposalSteps) -> Proposal:
            proposal = _one(steps.connection, by, id)
            if owner_key(by) != owner_key(proposal.asker) or proposal.status in APPROVED:
                by.require("approver")
            return steps.reject(by, proposal, _reason(reason))

        try:
            return await self._step(reject)
        except AlreadyDecided:
            proposal = await self._database.read(_one, by, id)
            if self.kinds[proposal.kind].phase_of(proposal) != "upcoming":
                raise
        return await self.call_off(by, id, reason)

    async def call_off(
        self, by: Principal, id: str, reason: str = "", *, patience: float | None = None
    ) -> Proposal:
        """Proposes and approves the undo of a promotion that runs, or will.

        Returns the promotion or, if the storefront doesn't have the undo yet, the undo.
        """
        by.require("approver")
        proposal = await self._database.read(_one, by, id)
        if self.kinds[proposal.kind].phase_of(proposal) not in ("upcoming", "running"):
            raise Refusal("Only a promotion that is running or still to come can be called off.")
        undo = await self.approve(by, (await self.undo(by, id, reason)).id, patience=patience)
        return (
            await self._database.read(_one, by, id) if undo.status == "applied" and not undo.remark else undo
        )

    async def mark_uploaded(self, by: Principal, id: str) -> Proposal:
        by.require("approver")
        return await self._step(lambda steps: steps.mark_uploaded(by, _one(steps.connection, by, id)))

    async def dismiss(self, by: Principal, id: str) -> Proposal:
        """Records that someone has seen that an approved change was not made."""
        by.require("editor")
        return await self._step(lambda steps: steps.dismiss(by, _one(steps.connection, by, id)))

    async def match_uploads(self) -> list[Proposal]:
        """After an import: closes the approved changes that the storefront's export now shows."""
        return await self._step(ProposalSteps.match_uploads)

    async def catch_up(self) -> None:
        found = await self._database.read(read_proposals, due(self.kinds))
        for proposal in sorted(found, key=lambda one: one.apply_at or one.expires_at):
            if proposal.status == "pending" or not (ahead := await self._precheck_start(proposal)):
                await self._step(lambda steps: None)
                return
            await self._database.write(lambda c, its: self.steps(c).start(its.proposal.id, its), ahead)

    async def reconcile(self, *, force: bool = False) -> None:
        """Sends the platform what is due: scheduled changes, and writes of unknown outcome.

        Those are tried at growing intervals, unless `force` is set, which also waits out a dead worker.
        """
        for proposal in reversed(await self._database.read(read_proposals, on_time())):
            with suppress(Unavailable):
                await self._refresh(proposal)
                ahead = await self._precheck_start(proposal)
                await self._step(partial(ProposalSteps.start, id=proposal.id, ahead=ahead))
        for proposal in await self._database.read(_unsettled, only_due=not force):
            await self._send(proposal, wait=_SENDING_SECONDS if force else 0)

    async def review(self, viewer: Principal, id: str) -> ProposalReview:
        await self.catch_up()
        return await self._database.read(lambda c: self._reviews(c, viewer, [_one(c, viewer, id)])[0])

    async def left_out(self, viewer: Principal, id: str) -> list[LeftOut]:
        """The items of its list that are not in it."""
        return await self._database.read(lambda c: read_left_out(c, _one(c, viewer, id).id))

    async def review_draft(self, viewer: Principal, draft: Proposal) -> ProposalReview:
        """Of a proposal that may not have been stored."""
        return await self._database.read(lambda c: self._reviews(c, viewer, [draft])[0])

    async def find(
        self,
        viewer: Principal,
        *,
        statuses: Sequence[ProposalStatus] = (),
        kind: str = "",
        conversation_id: str = "",
        missed: bool = False,
        as_shown: bool = False,
        limit: int | None = 20,
        offset: int = 0,
    ) -> tuple[int, list[ProposalReview]]:
        """How many there are, and a page of them, newest first.

        `missed` keeps only those that were approved and then not made, and that nobody has dismissed.
        `as_shown` counts an applied promotion that has yet to start as scheduled, which is how it reads.
        A long one is not compared with the live catalog here: `review` does that.
        """
        wanted: ColumnElement[bool] = proposals.c.status.in_(statuses)
        if as_shown:
            wanted = wanted | self._upcoming() if "scheduled" in statuses else wanted & ~self._upcoming()
        where = [_visible_to(viewer), *([wanted] if statuses else [])]
        where += [proposals.c.conversation_id == conversation_id] if conversation_id else []
        where += [proposals.c.kind == kind] if kind else []
        where += [MISSED] if missed else []

        def page(connection: Connection) -> tuple[int, list[ProposalReview]]:
            total = connection.execute(select(func.count()).select_from(proposals).where(*where)).scalar_one()
            found = read_proposals(connection, *where, limit=limit, offset=offset)
            return total, self._reviews(connection, viewer, found, brief=True)

        await self.catch_up()
        return await self._database.read(page)

    async def by_ids(self, viewer: Principal, ids: Collection[str]) -> dict[str, Proposal]:
        """Those of them that still exist, and that the viewer may see."""
        wanted = InJsonList(proposals.c.id, json.dumps([*ids]))
        found = await self._database.read(read_proposals, _visible_to(viewer), wanted)
        return {proposal.id: proposal for proposal in found}

    async def audit_trail(
        self,
        viewer: Principal,
        *,
        id: str = "",
        kind: str = "",
        text: str = "",
        limit: int = 100,
        offset: int = 0,
    ) -> list[AuditEntry]:
        """The audit trail, newest first."""
        viewer.require("viewer")
        unseen = select(proposals.c.id).where(proposals.c.id == audit.c.proposal_id, ~_visible_to(viewer))
        where = [~unseen.exists(), *([audit.c.proposal_id == id] if id else [])]
        where += [*entries_with(text), *([audit.c.kind == kind] if kind else [])]
        if not viewer.has_role("approver"):  # who manage the staff
            where.append(audit.c.kind != "staff")
        undoes, starts_on = (
            select(column).where(proposals.c.id == audit.c.proposal_id).scalar_subquery()
            for column in (proposals.c.undoes, proposals.c.terms["starts_on"].as_string())
        )
        query = select(audit, undoes, starts_on).where(*where).order_by(audit.c.number.desc())

        def entry(*values: Any) -> AuditEntry:
            found, first_day = AuditEntry(*values[:-1]), values[-1]
            is_dated = first_day and found.kind in self.kinds and self.kinds[found.kind].phase
            day = str(found.at.astimezone(self._settings.zone).date())
            return replace(found, is_early=bool(is_dated and day < first_day))

        return await self._database.read(
            lambda c: [entry(*row) for row in c.execute(query.limit(limit).offset(offset))]
        )

    def steps(self, connection: Connection) -> ProposalSteps:
        """For the caller's transaction. They run one at a time, so each is judged against all before it."""
        advisory_lock(connection, "proposals")
        return ProposalSteps(connection, self.kinds, self._settings, self._tell_staff)

    def _upcoming(self) -> ColumnElement[bool]:
        dated = proposals.c.kind.in_([kind.name for kind in self.kinds.values() if kind.phase])
        later = proposals.c.terms["starts_on"].as_string() > str(now().astimezone(self._settings.zone).date())
        return and_(dated, proposals.c.status == "applied", proposals.c.undoes.is_(None), later)

    def _is_checked_ahead(self, change: ProposedChange) -> bool:
        return self.kinds[change.kind].by_line and len(change.lines) > LONG

    async def _precheck_start(self, scheduled: Proposal) -> Precheck | None:
        if not self._is_checked_ahead(scheduled.change):
            return None
        return await self._look(lambda steps: steps.precheck_approval(scheduled))

    async def _look(self, step: Callable[[ProposalSteps], T]) -> T:
        """For a step that only reads, and so takes no lock."""
        return await self._database.read(
            lambda connection: step(ProposalSteps(connection, self.kinds, self._settings, self._tell_staff))
        )

    async def _refresh(self, proposal: Proposal) -> None:
        if remote := self.kinds[proposal.kind].remote_for(proposal):
            try:
                await remote.refresh(proposal)
            except Unavailable as error:
                raise Unavailable(error.cause, PLATFORM_UNREACHABLE) from None

    async def _send(self, proposal: Proposal, wait: float) -> None:
        if remote := self.kinds[proposal.kind].remote:
            with suppress(Busy):
                async with lease(self._database, f"proposal:{proposal.id}", wait):
                    if (problems := await _attempt_write(self._database, proposal, remote)) is not None:
                        await self._step(lambda steps: steps.settle(proposal.id, problems))

    async def _step(self, step: Callable[[ProposalSteps], T]) -> T:
        def run(connection: Connection) -> T | Exception:
            steps = self.steps(connection)
            steps.catch_up()
            try:
                with connection.begin_nested():
                    return step(steps)
            except (Refusal, NotFound) as refusal:  # what `catch_up` did still stands
                return refusal

        outcome = await self._database.write(run)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _reviews(
        self, connection: Connection, viewer: Principal, found: Sequence[Proposal], *, brief: bool = False
    ) -> list[ProposalReview]:
        open_ones = _visible_to(viewer), proposals.c.status.in_(OPEN_STATUSES)
        targets = read_targets(connection, *open_ones) if any(one.is_open for one in found) else {}

        def review(proposal: Proposal) -> ProposalReview:
            if not proposal.is_open or proposal.status == "applying":
                return ProposalReview(proposal)
            kind, own = self.kinds[proposal.kind], proposal.targets
            conflicts = tuple(id for id, theirs in targets.items() if id != proposal.id and theirs & own)
            if brief and len(own) > LONG:
                return ProposalReview(proposal, conflicts=conflicts)
            stale = {(line.key, line.field) for line in kind.stale(connection, proposal)}
            numbered = zip(proposal.numbers, proposal.lines, strict=True)
            return ProposalReview(
                proposal,
                tuple(number for number, line in numbered if (line.key, line.field) in stale),
                conflicts,
                kind.live_facts(connection, proposal),
                kind.below_floor(connection, proposal) if proposal.undoes else None,
            )

        return [*map(review, found)]


def _visible_to(viewer: Principal) -> ColumnElement[bool]:
    """Staff don't see what a customer has only been offered, and a customer sees only their own."""
    if viewer.has_role("viewer"):
        confirmed = proposals.c.status.in_(("applying", "applied", "requested"))
        return (proposals.c.waits_for == "staff") | confirmed
    return proposals.c.owner == owner_key(viewer) if viewer.id and viewer.kind != "staff" else false()


def _one(connection: Connection, viewer: Principal, id: str) -> Proposal:
    found = read_proposals(connection, proposals.c.id == id, _visible_to(viewer)) if id.isalnum() else []
    if not found:
        raise NotFound(N_("There is no such proposal."))
    return found[0]


def _reason(text: str) -> str:
    if len(text) > _LONGEST_REASON:
        raise Refusal("Keep the reason to {limit} characters.", limit=_LONGEST_REASON)
    return one_line(text)


def _unsettled(connection: Connection, *, only_due: bool) -> list[Proposal]:
    ids = select(intents.c.id).where(*([intents.c.due_at <= now()] if only_due else []))
    return read_proposals(connection, proposals.c.id.in_(ids))[::-1]


async def _attempt_write(
    database: Database, proposal: Proposal, remote: RemoteApply
) -> Mapping[int, str] | None:
    """Returns the reason for each line that was declined; None if the outcome is unknown or already stored.

    The intent is stored with the approval and deleted with the outcome. So after a crash it is sent again,
    and that attempt first reads what the platform has.
    """
    this = intents.c.id == proposal.id

    def begin(connection: Connection) -> Any:
        if stored := connection.execute(select(intents).where(this)).first():
            pause = _FIRST_PAUSE * 2 ** min(stored.attempts, _MOST_DOUBLINGS)
            counted = {"attempts": stored.attempts + 1, "due_at": now() + pause}
            connection.execute(update(intents).where(this).values(counted))
        return stored

    async def note(name: str, value: Any) -> None:
        notes[name] = value
        await database.write(lambda c: c.execute(update(intents).where(this).values(notes=dict(notes))))

    if not (stored := await database.write(begin)):
        return None
    notes = dict(stored.notes)
    try:
        return await remote.send(WriteAttempt(proposal, stored.intent, stored.attempts > 0, notes, note))
    except Unavailable as error:
        cause = error.cause
    except Exception:
        log.exception("Proposal %s could not be sent", proposal.id)
        cause = "the connector failed; see the log"
    remark = update(proposals).where(proposals.c.id == proposal.id, proposals.c.status == "applying")
    await database.write(lambda c: c.execute(remark.values(remark=UNCONFIRMED.format(cause=cause))))
    return None

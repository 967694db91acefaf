"""The life of a proposal. Each step is one transaction, so it happens exactly once or not at all.

Only `_carry_out` and `_apply` change the business, and only a person's decision leads to them.
"""

import logging
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, select

from shopclerk.commerce.proposals import rows
from shopclerk.commerce.proposals.precheck import Precheck
from shopclerk.commerce.proposals.rows import actor_name, move_proposal, owner_key, read_proposals
from shopclerk.commerce.proposals.tables import audit, intents, proposals
from shopclerk.commerce.proposals.types import (
    APPROVED,
    OPEN_STATUSES,
    Kind,
    LeftOut,
    Proposal,
    ProposalStatus,
    ProposedChange,
)
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import translate
from shopclerk.core.settings import Settings

COUNTED = timedelta(days=7)  # how long an applied proposal is still shown to the limits
_CUSTOMERS_TIME = timedelta(hours=24)
_FURTHEST = timedelta(days=366)
_FLOOR_WAIVED = "floor waived"

log = logging.getLogger(__name__)

# Queues a notice in the caller's transaction: its occasion, subject and body, and the webhook's data.
TellStaff = Callable[[Connection, str, str, str, Mapping[str, Any]], None]

DISMISSED = "dismissed"
MISSED = (
    proposals.c.status.in_(("stale", "failed", "applied"))
    & (proposals.c.remark != "")  # why it wasn't made; one that went stale before approval has none
    & proposals.c.owner.startswith("staff:")  # a customer's request becomes a ticket instead
    & ~select(audit).where(audit.c.proposal_id == proposals.c.id, audit.c.action == DISMISSED).exists()
)


class StaleProposal(Refusal):
    code = "STALE"


class AlreadyDecided(Refusal):
    code = "ALREADY_DECIDED"


class OutcomeUnknown(Refusal):
    code = "UNSETTLED"


def due(kinds: Mapping[str, Kind]) -> ColumnElement[bool]:
    """What the clock alone can settle."""
    lapsed = (proposals.c.status == "pending") & (proposals.c.expires_at <= now())
    return lapsed | (on_time() & proposals.c.kind.in_([k.name for k in kinds.values() if not k.remote]))


def on_time() -> ColumnElement[bool]:
    return (proposals.c.status == "scheduled") & (proposals.c.apply_at <= now())


@dataclass(frozen=True)
class ProposalSteps:
    connection: Connection
    kinds: Mapping[str, Kind]
    settings: Settings
    tell_staff: TellStaff

    def draft(
        self,
        asker: Principal,
        change: ProposedChange,
        reason: str,
        conversation_id: str,
        apply_at: datetime | None,
        undoes: str | None = None,
    ) -> Proposal:
        """Nothing is read or stored yet."""
        kind = self.kinds[change.kind]
        _check_time(apply_at)
        if not change.lines:
            raise Refusal("That would change nothing.")
        if len({(line.key, line.field) for line in change.lines}) < len(change.lines):
            raise Refusal("The same item is in the proposal twice.")
        return Proposal(
            id=secrets.token_hex(4),
            change=change,
            asker=asker,
            conversation_id=conversation_id,
            reason=reason,
            status="pending",
            waits_for=kind.decider,
            undoes=undoes,
            apply_at=apply_at,
            created_at=now(),
            expires_at=now() + (_CUSTOMERS_TIME if kind.decider == "customer" else self._staffs_time),
            updated_at=now(),
        )

    def propose(
        self, draft: Proposal, digest: str, left_out: Sequence[LeftOut] = (), ahead: Precheck | None = None
    ) -> Proposal:
        if earlier := self._asked_before(draft, digest):
            return earlier
        if not (ahead and ahead.stands(self.connection)):
            self._verify(draft, counting=OPEN_STATUSES)
        rows.add(self.connection, draft, digest, left_out)
        return draft

    def checked(self, draft: Proposal, digest: str) -> Proposal:
        """What `propose` would return or raise. It only reads."""
        if earlier := self._asked_before(draft, digest):
            return earlier
        self._verify(draft, counting=OPEN_STATUSES)
        return draft

    def precheck_draft(self, draft: Proposal, digest: str) -> Precheck | None:
        """For `propose`. It only reads."""
        if self._asked_before(draft, digest):
            return None
        self._verify(draft, counting=OPEN_STATUSES)
        return Precheck.passed(self.connection, draft)

    def precheck_approval(self, decided: Proposal) -> Precheck | None:
        """For `go_ahead` or `start`. Whatever is amiss is found again under the lock. It only reads."""
        try:
            self._verify(decided)
        except Refusal:
            return None
        kind = self.kinds[decided.kind]
        if decided.undoes and kind.below_floor(self.connection, decided):
            return None
        intent = remote.intend(self.connection, decided) if (remote := kind.remote_for(decided)) else None
        return replace(Precheck.passed(self.connection, decided), facts=self._facts(decided), intent=intent)

    def _asked_before(self, draft: Proposal, digest: str) -> Proposal | None:
        """Asked twice, or sent again after a broken stream. An undo is the same whoever asks."""
        if draft.undoes:
            same = (proposals.c.undoes == draft.undoes) & proposals.c.status.in_(OPEN_STATUSES)
        else:
            own = (proposals.c.owner == owner_key(draft.asker)) & (proposals.c.status == "pending")
            same = own & (proposals.c.digest == digest)
        return next(iter(read_proposals(self.connection, same)), None)

    def draft_undo(self, asker: Principal, done: Proposal, reason: str, conversation_id: str) -> Proposal:
        if done.status != "applied" or done.undoes or not self.kinds[done.kind].undoable:
            raise Refusal(
                "Only an applied change can be undone, and only once.", hint="A waiting one can be rejected."
            )
        return self.draft(asker, done.inverse(), reason, conversation_id, None, done.id)

    def as_decided(self, proposal: Proposal, lines: Collection[int] | None, at: datetime | None) -> Proposal:
        """As it would be if those lines were approved for that time."""
        _expect(proposal, "pending")
        _check_time(at)
        if lines is not None and (not lines or not set(lines) <= set(proposal.numbers)):
            raise Refusal("Choose at least one line, from 1 to {count}.", count=len(proposal.numbers))
        kind, approved = self.kinds[proposal.kind], tuple(sorted(set(lines or proposal.numbers)))
        if (proposal.undoes or kind.decider == "customer") and approved != proposal.numbers:
            raise Refusal("This proposal can only be approved whole.")
        at = at or proposal.apply_at
        if (remote := kind.remote_for(proposal)) and (earliest := remote.not_before(proposal)):
            at = max(at or earliest, earliest)
        return replace(proposal, approved=approved, apply_at=at)

    def approve(
        self,
        by: Principal,
        proposal: Proposal,
        lines: Collection[int] | None,
        at: datetime | None,
        below_floor: bool,
    ) -> Proposal:
        decided, kind = self.as_decided(proposal, lines, at), self.kinds[proposal.kind]
        if len(kind.stale(self.connection, proposal)) == len(proposal.lines):
            return move_proposal(self.connection, proposal, "stale", by, status="stale")
        self._verify(decided)
        if proposal.undoes and (shortfall := kind.below_floor(self.connection, decided)):
            if not below_floor:
                raise shortfall
            rows.record(self.connection, proposal, _FLOOR_WAIVED, by, str(shortfall))

        if proposal.waits_for == "customer" and kind.then_staff:
            kind.passed_on(self.connection, proposal)
            expires_at = now() + self._staffs_time
            return move_proposal(
                self.connection, proposal, "confirmed", by, waits_for="staff", expires_at=expires_at
            )
        return self.go_ahead(by, decided)

    def go_ahead(self, by: Principal, decided: Proposal, ahead: Precheck | None = None) -> Proposal:
        """The rest of `approve`, for what has passed its checks. `ahead` must still stand."""
        action, at = "approved" if decided.waits_for == "staff" else "confirmed", decided.apply_at
        proposal = move_proposal(
            self.connection,
            decided,
            action,
            by,
            approved=decided.approved,
            decider=actor_name(by),
            apply_at=at,
        )
        if at and at > now():
            return move_proposal(self.connection, proposal, "scheduled", by, status="scheduled")
        return self._carry_out(proposal, by, ahead)

    def reject(self, by: Principal, proposal: Proposal, reason: str) -> Proposal:
        if proposal.status == "applying" and not self.kinds[proposal.kind].remote:
            # The shop has left the platform, so nothing else would ever close it.
            self.connection.execute(delete(intents).where(intents.c.id == proposal.id))
        else:
            _expect(proposal, "pending", "scheduled", "to_upload")
        return move_proposal(
            self.connection,
            proposal,
            "rejected",
            by,
            status="rejected",
            decider=actor_name(by),
            remark=reason,
        )

    def mark_uploaded(self, by: Principal, proposal: Proposal) -> Proposal:
        """The storefront has it now, so it is the truth, whatever has happened here since."""
        _expect(proposal, "to_upload")
        return self._apply(proposal, by, applied_facts=self._facts(proposal))

    def dismiss(self, by: Principal, proposal: Proposal) -> Proposal:
        """Takes it off the list of missed changes, if it is there."""
        if read_proposals(self.connection, proposals.c.id == proposal.id, MISSED):
            rows.record(self.connection, proposal, DISMISSED, by, "")
        return proposal

    def match_uploads(self) -> list[Proposal]:
        waiting = reversed(read_proposals(self.connection, proposals.c.status == "to_upload"))
        return [
            self._apply(p, None, write=False)
            for p in waiting
            if self.kinds[p.kind].uploaded(self.connection, p)
        ]

    def catch_up(self) -> None:
        """Expires what nobody decided, and applies what was scheduled, checking it again first."""
        found = read_proposals(self.connection, due(self.kinds))
        for proposal in sorted(found, key=lambda p: p.apply_at or p.expires_at):
            if proposal.status == "pending":
                move_proposal(self.connection, proposal, "expired", None, status="expired")
            else:
                self.start(proposal.id)

    def start(self, id: str, ahead: Precheck | None = None) -> None:
        """Carries out a scheduled proposal whose time has come."""
        ahead = ahead if ahead and ahead.stands(self.connection) else None
        for proposal in read_proposals(self.connection, proposals.c.id == id, on_time()):
            try:
                with self.connection.begin_nested():
                    if not ahead:
                        self._verify(proposal)
                        self._require_waiver(proposal)
                    self._carry_out(proposal, None, ahead)
            except OutcomeUnknown:  # its turn comes when the other's outcome is known
                pass
            except Refusal as refusal:
                status = "stale" if isinstance(refusal, StaleProposal) else "failed"
                kind = self.kinds[proposal.kind]
                why = kind.translate(self.settings.locale, refusal.template, **refusal.values)
                missed = move_proposal(self.connection, proposal, status, None, status=status, remark=why)
                _announce(self, missed)

    def settle(self, id: str, problems: Mapping[int, str]) -> None:
        """Records what the platform shows. Only the lines that it made count from here on."""
        if not self.connection.execute(delete(intents).where(intents.c.id == id)).rowcount:
            return
        [proposal] = read_proposals(self.connection, proposals.c.id == id)
        lines = proposal.change.lines
        remark = "\n".join(f"{n}. {lines[n - 1].name}: {why}" for n, why in sorted(problems.items()))
        if made := tuple(number for number in proposal.numbers if number not in problems):
            proposal = self._apply(replace(proposal, approved=made), None, approved=made, remark=remark)
        else:
            status = self.kinds[proposal.kind].declined(self.connection, proposal)
            proposal = move_proposal(self.connection, proposal, status, None, status=status, remark=remark)
        if problems:
            _announce(self, proposal)

    @property
    def _staffs_time(self) -> timedelta:
        return timedelta(days=self.settings.merchant.proposal_days)

    def _verify(self, proposal: Proposal, counting: tuple[ProposalStatus, ...] = APPROVED) -> None:
        kind = self.kinds[proposal.kind]
        if stale := kind.stale(self.connection, proposal):
            raise StaleProposal("{item} has changed since this was drafted.", item=next(iter(stale)).name)
        if proposal.undoes:  # no limit may stand in the way of going back
            return
        limits = self.settings.limits
        if len(proposal.lines) > (limit := limits.items if proposal.source is None else limits.file_items):
            hint = "Give a selection, which may be far longer."
            raise Refusal("A proposal holds at most {limit} items.", limit=limit, hint=hint)
        recent = (proposals.c.status == "applied") & (proposals.c.updated_at > now() - COUNTED)
        related = proposals.c.kind.in_([k.name for k in self.kinds.values() if k.decider == kind.decider])
        # No limit stops an undo, so once one is approved the others must allow for it.
        changes = (proposals.c.status.in_(counting) | recent) & proposals.c.undoes.is_(None)
        undos = proposals.c.status.in_(APPROVED) & proposals.c.undoes.is_not(None)
        where = changes | undos, related, proposals.c.id != proposal.id
        if kind.by_line:
            others = rows.read_overlaps(self.connection, {line.key for line in proposal.lines}, *where)
        else:
            others = read_proposals(self.connection, *where)
        kind.check(self.connection, proposal, others)

    def _require_waiver(self, proposal: Proposal) -> None:
        """A scheduled undo may go below the floor only just as its approver accepted."""
        if proposal.undoes and (
            shortfall := self.kinds[proposal.kind].below_floor(self.connection, proposal)
        ):
            waiver = audit.c.proposal_id == proposal.id, audit.c.action == _FLOOR_WAIVED
            if self.connection.scalar(select(audit.c.remark).where(*waiver)) != str(shortfall):
                raise shortfall

    def _facts(self, proposal: Proposal) -> dict[str, dict[str, Any]]:
        live = self.kinds[proposal.kind].live_facts(self.connection, proposal)
        return {key: dict(facts) for key, facts in live.items()}

    def _carry_out(self, proposal: Proposal, by: Principal | None, ahead: Precheck | None = None) -> Proposal:
        facts = ahead.facts if ahead else self._facts(proposal)
        if remote := self.kinds[proposal.kind].remote_for(proposal):
            for targets in rows.read_targets(self.connection, proposals.c.status == "applying").values():
                if targets & proposal.targets:
                    raise OutcomeUnknown("An earlier change to this is still being made. Try again shortly.")
            values = ahead.intent if ahead else remote.intend(self.connection, proposal)
            intent = {"id": proposal.id, "intent": values, "notes": {}}
            self.connection.execute(intents.insert(), intent | {"attempts": 0, "due_at": now()})
            return move_proposal(
                self.connection, proposal, "applying", by, status="applying", applied_facts=facts
            )
        if self.kinds[proposal.kind].on_storefront and self.settings.storefront_is_elsewhere:
            return move_proposal(
                self.connection, proposal, "to_upload", by, status="to_upload", applied_facts=facts
            )
        return self._apply(proposal, by, applied_facts=facts)

    def _apply(self, proposal: Proposal, by: Principal | None, write: bool = True, **values: Any) -> Proposal:
        status = (write and self.kinds[proposal.kind].apply(self.connection, proposal)) or "applied"
        self.kinds[proposal.kind].applied(self.connection, proposal)
        if proposal.undoes:
            [original] = read_proposals(self.connection, proposals.c.id == proposal.undoes)
            # An undo's lines are the original's, in order. Any that it missed can be undone again.
            made = set(proposal.numbers)
            if left := tuple(n for i, n in enumerate(original.numbers, 1) if i not in made):
                move_proposal(self.connection, original, "partly undone", by, approved=left)
            else:
                move_proposal(self.connection, original, "undone", by, status="undone")
        return move_proposal(self.connection, proposal, status, by, status=status, **values)


def _announce(steps: ProposalSteps, proposal: Proposal) -> None:
    """For a change that staff approved and that was then not made, in whole or in part.

    Nobody may be watching, so it also stays listed in `MISSED` until someone dismisses it.
    """
    if proposal.asker.kind != "staff":
        return
    log.warning("The approved change %s was not made: %s", proposal.id, proposal.remark)
    settings, kind = steps.settings, steps.kinds[proposal.kind]
    heading = translate(settings.locale, "An approved change was not made")
    title = kind.title_of(proposal, settings.locale)
    url = settings.notify.link(f"proposals/{proposal.id}")
    body = "\n\n".join(filter(None, (f"{title} {proposal.id}", proposal.remark, url)))
    data = {"proposal": proposal.id, "kind": proposal.kind, "status": proposal.status}
    data |= {"reason": proposal.remark, "url": url}
    steps.tell_staff(steps.connection, "proposal.missed", f"{settings.name}: {heading}", body, data)


def _expect(proposal: Proposal, *statuses: ProposalStatus) -> None:
    if proposal.status not in statuses:
        raise AlreadyDecided("This proposal is already {status}.", status=proposal.status.replace("_", " "))


def _check_time(at: datetime | None) -> None:
    if at and not now() < at < now() + _FURTHEST:
        raise Refusal("The time to apply it must be in the future, and within a year.")

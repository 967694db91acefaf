"""The proposal that makes a standing request. Undoing it stops the request."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from shopclerk.commerce.proposals import ChangeLine, DisplayRow, Kind, Proposal, ProposedChange
from shopclerk.commerce.reports import Reports
from shopclerk.commerce.standing.rows import (
    ACTIVE,
    STORED_TERMS,
    StandingRequest,
    read_standing,
    update_active,
)
from shopclerk.commerce.standing.tables import standing_requests
from shopclerk.commerce.standing.terms import AlertTerms, ScheduleTerms
from shopclerk.commerce.standing.wording import what_text, when_text
from shopclerk.core.db import now
from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import N_, Locale, translate
from shopclerk.core.settings import Settings
from shopclerk.core.staff import account_allows

STANDING_REQUEST = "standing_request"


def may_stand(connection: Connection, owner: str) -> bool:
    """Whether its owner could still ask for it."""
    return account_allows(connection, Principal.staff(owner, "editor"))


def standing_change(terms: ScheduleTerms | AlertTerms, already: int) -> ProposedChange:
    after = STORED_TERMS.dump_python(terms, mode="json")
    line = ChangeLine(key=terms.name.casefold(), field="standing", before=None, after=after, title=terms.name)
    return ProposedChange(STANDING_REQUEST, (line,), {"already": already})


@dataclass(frozen=True)
class StandingRules:
    settings: Settings
    reports: Reports

    def kind(self) -> Kind:
        return Kind(
            name=STANDING_REQUEST,
            title=N_("Scheduled report or alert"),
            undoable=True,
            stale=_stale,
            check=self._check,
            apply=self._apply,
            row=self._row,
            summary=self._summary,
        )

    def _check(self, connection: Connection, proposal: Proposal, others: Sequence[Proposal]) -> None:
        if not may_stand(connection, proposal.asker.id):
            raise Refusal("{name} no longer has the access that this needs.", name=proposal.asker.id)
        active = read_standing(connection, ACTIVE)
        if any(one.terms.name.casefold() == proposal.lines[0].key for one in active):
            hint = "Stop that one first, or choose another name."
            raise Refusal("“{name}” is running already.", name=proposal.lines[0].title, hint=hint)
        waiting = sum(one.kind == STANDING_REQUEST and one.is_open and not one.undoes for one in others)
        if len(active) + waiting >= (limit := self.settings.limits.standing_requests):
            raise Refusal(
                "A shop may have {limit} scheduled reports and alerts. Stop one first.", limit=limit
            )

    def _apply(self, connection: Connection, proposal: Proposal) -> None:
        if proposal.undoes:
            update_active(connection, proposal.undoes, ended_at=now(), ended_by=proposal.asker.id)
            return
        terms = _terms(proposal)
        new = StandingRequest(id=proposal.id, owner=proposal.asker.id, terms=terms, created_at=now(), past=[])
        connection.execute(standing_requests.insert(), vars(new) | {"terms": proposal.lines[0].after})
        if schedule := new.schedule(self.settings.zone):  # it starts with its next time
            schedule.claim(connection, schedule.due_day(now()))

    def _row(self, proposal: Proposal, line: ChangeLine, locale: Locale) -> DisplayRow:
        terms = _terms(proposal)
        text = f"{when_text(terms, self.settings, locale)}\n{what_text(terms, locale)}"
        what = translate(locale, "Alert") if terms.type == "alert" else translate(locale, "Scheduled report")
        count = 0 if proposal.undoes else proposal.terms["already"]
        effect = (
            translate(
                locale,
                "Already past the threshold: {count}. You are alerted once this is approved.",
                count=count,
            )
            if count
            else ""
        )
        return DisplayRow(what, text if line.before else "–", text if line.after else "–", effect)

    def _summary(self, proposal: Proposal, locale: Locale) -> str:
        if proposal.undoes:
            return ""
        if to := self.reports.recipients:
            return translate(
                locale, "Filed under Reports, and e-mailed to {addresses}", addresses=", ".join(to)
            )
        return translate(locale, "Only in the portal: no e-mail is set up for reports.")


def _terms(proposal: Proposal) -> ScheduleTerms | AlertTerms:
    return STORED_TERMS.validate_python(proposal.lines[0].after or proposal.lines[0].before)


def _stale(connection: Connection, proposal: Proposal) -> list[ChangeLine]:
    this = standing_requests.c.id == proposal.undoes
    return proposal.lines if proposal.undoes and not read_standing(connection, this, ACTIVE) else []

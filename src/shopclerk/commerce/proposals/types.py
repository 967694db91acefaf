"""A proposal, and the one value that defines each kind of proposal."""

import dataclasses
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection

from shopclerk.core.errors import Refusal
from shopclerk.core.identity import Principal
from shopclerk.core.languages.translation import Locale, Translator, translate

ProposalStatus = Literal[
    "pending",
    "scheduled",
    "to_upload",  # approved, but the storefront is elsewhere and doesn't have it yet
    "applying",  # approved and sent to the platform, which hasn't confirmed it yet
    "applied",
    "requested",  # confirmed, and handed to staff to carry out
    "undone",
    "rejected",
    "expired",
    "stale",  # what it was based on has changed
    "failed",  # when its time came, it broke a limit; or the platform made none of it
]
APPROVED: tuple[ProposalStatus, ...] = ("scheduled", "to_upload", "applying")  # and not made yet
OPEN_STATUSES: tuple[ProposalStatus, ...] = ("pending", *APPROVED)
Phase = Literal["upcoming", "running", "ended"]  # of an applied change that has dates
Decider = Literal["staff", "customer"]


@dataclass(frozen=True, kw_only=True)
class ChangeLine:
    """One value of one record, before and after. Values are JSON, with amounts as decimal strings."""

    key: str
    field: str
    before: Any
    after: Any
    title: str
    label: str = ""
    facts: dict[str, Any] = dataclasses.field(default_factory=dict)  # what else it was based on

    @property
    def name(self) -> str:
        return f"{self.title} ({self.label})" if self.label else self.title


@dataclass(frozen=True)
class ProposedChange:
    kind: str
    lines: tuple[ChangeLine, ...]
    terms: dict[str, Any] = field(default_factory=dict)  # what holds for all the lines, such as dates


LEFT_OUT_COLUMNS = ("row", "sku", "title", "variant", "value", "reason")


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """An item of a list that is not in the list's proposal. The reason is kept in parts, to be translated."""

    row: int | None  # of the table that named it
    sku: str
    title: str
    label: str = ""
    value: str  # what the table asked for
    template: str
    values: dict[str, str]
    hint: str

    @classmethod
    def because(cls, why: Refusal, **item: Any) -> "LeftOut":
        values = {name: str(value) for name, value in why.values.items()}
        return cls(template=why.template, values=values, hint=why.hint, **item)

    def reason(self, locale: Locale) -> str:
        return translate(locale, self.template, **self.values)

    def cells(self, locale: Locale) -> list[str]:
        """Under `LEFT_OUT_COLUMNS`."""
        return [str(self.row or ""), self.sku, self.title, self.label, self.value, self.reason(locale)]


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    change: ProposedChange
    asker: Principal
    conversation_id: str
    reason: str
    status: ProposalStatus
    waits_for: Decider
    approved: tuple[int, ...] | None = None
    applied_facts: dict[str, dict[str, Any]] | None = None  # its kind's `live_facts` when it was carried out
    decider: str = ""
    remark: str = ""  # the decider's reason for rejecting it, or why it could not be applied
    undoes: str | None = None
    apply_at: datetime | None = None
    created_at: datetime
    expires_at: datetime
    updated_at: datetime

    @property
    def kind(self) -> str:
        return self.change.kind

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @property
    def terms(self) -> dict[str, Any]:
        return self.change.terms

    @property
    def source(self) -> dict[str, str] | None:
        """How its list was chosen. None if its items were named one by one."""
        return {"file": self.terms["file"]} if "file" in self.terms else self.terms.get("list")

    @property
    def numbers(self) -> tuple[int, ...]:
        """The lines that count, numbered from 1: all of them, until only some are approved."""
        return self.approved or tuple(range(1, len(self.change.lines) + 1))

    @property
    def lines(self) -> list[ChangeLine]:
        every = self.change.lines
        return [every[number - 1] for number in self.approved] if self.approved else list(every)

    @property
    def targets(self) -> set[tuple[str, str]]:
        return {(line.key, line.field) for line in self.lines}

    def inverse(self) -> ProposedChange:
        lines = tuple(replace(line, before=line.after, after=line.before) for line in self.lines)
        return replace(self.change, lines=lines)


@dataclass(frozen=True)
class DisplayRow:
    """A line as a person reads it."""

    what: str
    before: str
    after: str
    effect: str = ""  # on the margin, say
    warning: str = ""  # a word or two that the decider must not miss


@dataclass(frozen=True)
class Total:
    label: str
    value: str


class BelowFloor(Refusal):
    """An undo would cut a price below its floor. An approver may accept that, and it then goes ahead."""

    code = "BELOW_FLOOR"


@dataclass(frozen=True)
class WriteAttempt:
    proposal: Proposal
    intent: Any
    again: bool  # an earlier attempt may have made some or all of it
    notes: Mapping[str, Any]
    note: Callable[[str, Any], Awaitable[None]]


@dataclass(frozen=True, kw_only=True)
class RemoteApply:
    """How a kind is carried out on a platform. The kind's own `apply` runs once the platform shows it."""

    takes: Callable[[Proposal], bool] = lambda proposal: True
    not_before: Callable[[Proposal], datetime | None] = lambda proposal: None  # it is scheduled until then
    # Brings its records in the mirror up to date, so that it is judged against the platform's values.
    refresh: Callable[[Proposal], Awaitable[object]]
    intend: Callable[[Connection, Proposal], Any]  # the absolute values to write, as JSON
    # The reason for each line that was declined, by number. It raises if the outcome isn't known.
    send: Callable[[WriteAttempt], Awaitable[Mapping[int, str]]]


@dataclass(frozen=True, kw_only=True)
class Kind:
    """The functions that take a connection run in one transaction, with no other proposal under way."""

    name: str
    title: str
    translate: Translator = translate  # for the title, which an extension translates itself
    decider: Decider = "staff"
    then_staff: bool = False  # a customer's confirmation only passes it on for approval
    passed_on: Callable[[Connection, Proposal], None] = lambda connection, proposal: None  # to tell staff
    on_storefront: bool = False  # customers would see it, so a storefront elsewhere must have it first
    undoable: bool = False
    # Puts what was typed into the catalog's own terms. It runs first, in a read of its own.
    tidy: Callable[[Connection, ProposedChange], ProposedChange] | None = None
    # Each line has facts["product"], and is judged by that product and by others' lines with its key.
    # `check` is then given only those lines, and a long proposal is checked before the write lock is taken.
    by_line: bool = False
    # The lines whose record is no longer as the proposal found it.
    stale: Callable[[Connection, Proposal], Collection[ChangeLine]]
    # Raises `Refusal` if the resulting state breaks a limit. It is also given the other proposals that count.
    check: Callable[[Connection, Proposal, Sequence[Proposal]], None]
    # Asked of an undo, in place of `check`.
    below_floor: Callable[[Connection, Proposal], BelowFloor | None] = lambda connection, proposal: None
    apply: Callable[[Connection, Proposal], ProposalStatus | None]
    # Runs once it counts as applied, even if that is because an import showed it and `apply` never ran.
    applied: Callable[[Connection, Proposal], None] = lambda connection, proposal: None
    # Whether an import shows that the storefront now has it.
    uploaded: Callable[[Connection, Proposal], bool] = lambda connection, proposal: False
    remote: RemoteApply | None = None
    # What becomes of it if the platform makes none of it.
    declined: Callable[[Connection, Proposal], ProposalStatus] = lambda connection, proposal: "failed"
    row: Callable[[Proposal, ChangeLine, Locale], DisplayRow]
    # By a line's key, current facts that add to its stored ones or replace them.
    live_facts: Callable[[Connection, Proposal], Mapping[str, Mapping[str, Any]]] = lambda c, proposal: {}
    summary: Callable[[Proposal, Locale], str] = lambda proposal, locale: ""
    # What its lines come to, given their live facts. The card puts the number of lines first.
    totals: Callable[[Proposal, Locale], Sequence[Total]] = lambda proposal, locale: ()
    # For a kind whose terms have "starts_on". An approver can call it off in one step until it has ended.
    phase: Callable[[Proposal], Phase] | None = None

    def phase_of(self, proposal: Proposal) -> Phase | None:
        return (
            self.phase(proposal)
            if self.phase and proposal.status == "applied" and not proposal.undoes
            else None
        )

    def title_of(self, subject: "Proposal | AuditEntry", locale: Locale) -> str:
        title = self.translate(locale, self.title)
        return translate(locale, "Undo: {change}", change=title) if subject.undoes else title

    def remote_for(self, proposal: Proposal) -> RemoteApply | None:
        return self.remote if self.remote and self.remote.takes(proposal) else None


@dataclass(frozen=True)
class ProposalReview:
    """What a decider should know now."""

    proposal: Proposal
    stale: tuple[int, ...] = ()  # line numbers
    conflicts: tuple[str, ...] = ()  # other open proposals that write the same values
    live_facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    below_floor: BelowFloor | None = None


@dataclass(frozen=True)
class AuditEntry:
    number: int
    at: datetime
    proposal_id: str
    kind: str
    action: str
    actor: str
    remark: str
    undoes: str | None  # the proposal that this entry's proposal reverses
    is_early: bool = False  # it is about a promotion whose first day had not come
